// Drafts a config from an uploaded sheet, as `gasurr init --from` does.

import { callApi } from "./api.js";
import { createGoalSelect } from "./config_form.js";
import { StatusMessage, createDiv, createElement, createParagraph, createTable, replaceChildren } from "./dom.js";
import { SheetInput } from "./sheet_input.js";

const ROLE_NAMES = { variable: "variable", goal: "objective", recorded: "recorded output", other: "not modelled" };

export class ConfigDraft {
  /** @type {Map<string, string>} "maximize" or "minimize", by column */
  #goals = new Map();
  #status = new StatusMessage();
  #result = createDiv("");
  sheet = new SheetInput(this.#status, () => this.#loadDraft());
  element = createDiv("", this.sheet.element, this.#status.element, this.#result);

  /** @param {(config: string) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.sheet.element.addEventListener(
      "change",
      ({ target }) => target === this.sheet.fileInput && this.#goals.clear(),
      { capture: true },
    );
  }

  async #loadDraft() {
    const listColumns = (/** @type {string} */ goal) =>
      [...this.#goals].filter(([, value]) => value === goal).map(([name]) => name);
    const parameters = {
      ...this.sheet.getParameters(),
      maximize: listColumns("maximize"),
      minimize: listColumns("minimize"),
    };
    this.onChange("");
    /** @type {Draft} */
    const draft = await callApi("draft", "", parameters, this.sheet.file);
    this.#goals = new Map(draft.columns.flatMap(({ name, goal }) => (goal ? [[name, goal]] : [])));
    const headings = ["column", "read as", "goal"].map((name) =>
      createElement("th", { scope: "col", className: "text" }, name),
    );
    replaceChildren(
      this.#result,
      createTable(
        "Columns",
        createElement("thead", {}, createElement("tr", {}, ...headings)),
        createElement("tbody", {}, ...draft.columns.map((column, index) => this.#createRow(column, index))),
      ),
      ...draft.questions.map((question) => createParagraph("warning", question)),
    );
    this.onChange(draft.config);
  }

  /**
   * @param {Draft["columns"][number]} column
   * @param {number} index
   */
  #createRow({ name, role, goal, is_numeric: isNumeric }, index) {
    const select = createGoalSelect(`goal of ${name}`, goal ?? "");
    select.id = `goal-${index}`;
    select.onchange = () => {
      this.#goals.set(name, select.value);
      this.sheet.reload();
    };
    return createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, name),
      createElement("td", { className: "short-text" }, ROLE_NAMES[role]),
      createElement("td", {}, isNumeric && select),
    );
  }
}
