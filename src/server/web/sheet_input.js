// A file input, with the options for reading a sheet.

import { createDiv, createElement, createField, createSelect } from "./dom.js";
/** @import { StatusMessage } from "./dom.js" */

const MAX_UPLOAD_MB = 256;

export class SheetInput {
  /** @type {File | undefined} A copy, so that every request sends the same bytes. */
  file;
  fileInput = createElement("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx,.xlsm",
    onchange: () => this.reload(),
  });
  #options = {
    worksheet: createElement("input"),
    encoding: createElement("input", { placeholder: "UTF-8" }),
    hidden: createSelect([
      ["", "refuse"],
      ["read", "read"],
      ["skip", "skip"],
    ]),
  };
  optionBar = createElement(
    "div",
    { className: "toolbar", hidden: true, onchange: () => this.reload() },
    createField("Worksheet", this.#options.worksheet),
    createField("Encoding", this.#options.encoding),
    createField("Hidden rows", this.#options.hidden),
  );
  #fileName = createElement("span");
  element = createDiv(
    "",
    createDiv("toolbar", createField("CSV or xlsx file", this.fileInput), this.#fileName),
    this.optionBar,
  );

  /**
   * @param {StatusMessage} status
   * @param {() => Promise<void>} load sends the file and shows the response
   */
  constructor(status, load) {
    this.status = status;
    this.load = load;
  }

  getParameters() {
    const entries = Object.entries(this.#options)
      .filter(([, { value }]) => value)
      .map(([key, { value }]) => [key, value]);
    return { name: this.file?.name, ...Object.fromEntries(entries) };
  }

  /** The surrounding controls are inert meanwhile, so that the response matches what they show. */
  reload() {
    const container = /** @type {HTMLElement} */ (this.element.parentElement);
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    return this.status.runAction("Reading…", async () => {
      container.inert = true;
      try {
        await this.#readChosenFile();
        this.#showFile();
        await this.load();
      } finally {
        container.inert = false;
        (document.getElementById(focused.id) ?? focused).focus({ preventScroll: true });
      }
    });
  }

  /** It clears the input, so that the same file can be chosen again after an edit. */
  async #readChosenFile() {
    const file = this.fileInput.files?.[0];
    this.fileInput.value = "";
    if (file && file.size > MAX_UPLOAD_MB << 20) {
      throw new Error(`${file.name} is too large; expected at most ${MAX_UPLOAD_MB} MB`);
    }
    this.file = file ? new File([await file.arrayBuffer()], file.name) : this.file;
  }

  /** @param {SheetInput | null} source of the file and the options; null clears them */
  assign(source) {
    this.file = source?.file;
    const values = source?.getParameters() ?? {};
    Object.entries(this.#options).forEach(([key, control]) => {
      control.value = values[key] ?? "";
    });
    this.#showFile();
  }

  #showFile() {
    this.#fileName.textContent = this.file?.name ?? "";
    this.optionBar.hidden = !this.file;
  }
}
