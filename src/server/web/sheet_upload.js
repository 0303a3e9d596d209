// Uploads a sheet twice: as a dry run for the preview, and again once it is confirmed.

import { ApiError } from "./api.js";
import { StatusMessage, createButton, createDiv, createElement, createParagraph, replaceChildren } from "./dom.js";
import { formatCount, formatEffects, formatSavedImport, listImportWarnings } from "./format.js";
import { SheetInput } from "./sheet_input.js";
import { createSheetPreview } from "./sheet_preview.js";
/** @import { Study } from "./study.js" */

export class SheetUpload {
  /** @type {Map<string, string>} */
  #columnMap = new Map();
  #status = new StatusMessage();
  #preview = createDiv("");
  #replicate = createElement("input", { type: "checkbox" });
  #sheet = new SheetInput(this.#status, () => this.#loadPreview());
  element = createDiv("", this.#sheet.element, this.#status.element, this.#preview);

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    this.#sheet.optionBar.append(createElement("label", {}, this.#replicate, " Add duplicates as replicates"));
  }

  /** @param {SheetInput} source */
  async previewSheet(source) {
    this.#sheet.assign(source);
    await this.#sheet.reload();
    this.element.scrollIntoView();
  }

  async #loadPreview() {
    const { file } = this.#sheet;
    const parameters = {
      ...this.#sheet.getParameters(),
      replicate: this.#replicate.checked,
      map: [...this.#columnMap].map((entry) => entry.join("=")),
    };
    try {
      const preview = await this.study.callMethod("tell", { ...parameters, correct: true, dry_run: true }, file);
      replaceChildren(
        this.#preview,
        ...this.#createConfirmation(file, parameters, preview),
        this.#createTable(preview),
      );
    } catch (error) {
      const details = error instanceof ApiError ? error.details : null;
      replaceChildren(
        this.#preview,
        details && this.#createTable(details),
        createButton("Cancel", () => this.#cancel()),
      );
      throw error;
    }
  }

  /** @param {SheetImport} preview */
  #createTable(preview) {
    const { variables, outputs } = this.study.schema;
    const targets = ["trial", ...[...variables, ...outputs].map(({ name }) => name), "status", "note"];
    return (
      preview.rows.length > 0 &&
      createDiv(
        "",
        createSheetPreview(preview, targets, this.#columnMap, () => this.#sheet.reload()),
        preview.rows.length < preview.row_count &&
          createParagraph(
            "note",
            `${preview.rows.length} of ${preview.row_count} rows are shown: the first, and those that need attention.`,
          ),
      )
    );
  }

  /**
   * @param {File | undefined} file
   * @param {object} parameters
   * @param {SheetImport & {told: Told}} preview
   */
  #createConfirmation(file, parameters, { told, versions }) {
    const allowCorrections = createElement("input", { type: "checkbox" });
    const confirm = () =>
      this.#status.runAction("Saving…", async () => {
        if (told.corrected && !allowCorrections.checked) {
          throw new Error("This sheet changes stored results. Tick the box to allow that, or cancel.");
        }
        const saved = await this.study
          .applyChange("tell", { ...parameters, correct: allowCorrections.checked, versions }, file)
          .catch(async (error) => {
            if (error instanceof ApiError && error.details) {
              await this.#loadPreview(); // the study has changed since the preview
            }
            throw error;
          });
        this.#cancel();
        return formatSavedImport(saved.told);
      });
    return [
      createParagraph("conclusion", `${file?.name} is not saved yet (${formatEffects(told)}).`),
      ...listImportWarnings(told).map((warning) => createParagraph("warning", warning)),
      createDiv(
        "toolbar",
        told.corrected > 0 &&
          createElement("label", {}, allowCorrections, ` Change ${formatCount(told.corrected, "stored result")}`),
        createButton("Confirm and save", confirm, "primary"),
        createButton("Cancel", () => this.#cancel()),
      ),
    ];
  }

  #cancel() {
    this.#columnMap.clear();
    this.#sheet.assign(null);
    this.#replicate.checked = false;
    replaceChildren(this.#preview);
    this.#status.show("");
    this.#sheet.fileInput.focus();
  }
}
