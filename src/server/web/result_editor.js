// A grid for typing or pasting results. It saves them as a sheet, so `tell`'s rules apply.

import { ApiError } from "./api.js";
import { StatusMessage, createButton, createDiv, createElement, createTable, replaceChildren } from "./dom.js";
import { formatCount, formatSavedImport, formatValue } from "./format.js";
import { ResultRow } from "./result_row.js";
/** @import { Study } from "./study.js" */

const FIRST_DATA_ROW_NUMBER = 2;
const FULL_PRECISION = 15;

/** @param {string[][]} rows */
function formatCsv(rows) {
  return rows.map((cells) => `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\n`).join("");
}

/** @param {ParentNode} root */
export function hasUnsavedEdits(root = document) {
  return root.querySelector(".result-editor.edited") !== null;
}

export class ResultEditor {
  /** @type {Map<string, ResultRow>} */
  #rows = new Map();
  /** @type {Trial[]} */
  #trials = [];
  #isSaving = false;
  #body = createElement("tbody");
  #status = new StatusMessage();

  /**
   * @param {Study} study
   * @param {Column[]} columns shown before the inputs
   */
  constructor(study, columns) {
    this.study = study;
    this.columns = columns;
    this.outputs = study.schema.outputs.filter((output) => output.is_measured);
    const headings = [
      { name: "trial", isText: true },
      ...columns,
      ...this.outputs.map(({ name }) => ({ name, isText: false })),
      { name: "status", isText: true },
      { name: "add a note", isText: true },
    ].map(({ name, isText }) => createElement("th", { scope: "col", className: isText ? "text" : "" }, name));
    this.form = createElement(
      "fieldset",
      {},
      createTable(
        "Results",
        createElement("thead", {}, createElement("tr", {}, ...headings, createElement("td"))),
        this.#body,
      ),
      createDiv(
        "toolbar",
        createButton("Save", () => this.#save(), "primary"),
        createButton("Discard edits", () => this.#discardEdits()),
      ),
    );
    this.element = createDiv("result-editor", this.form, this.#status.element);
    this.#body.oninput = () => this.#updateEditedClass();
    this.#body.onpaste = (event) => this.#pasteCells(event);
    this.#body.onkeydown = (event) => this.#handleKey(event);
  }

  /**
   * A row with edits stays, even if its trial has changed or is no longer listed.
   * @param {Trial[]} trials
   */
  showTrials(trials) {
    this.#trials = trials;
    if (this.#isSaving) {
      return;
    }
    const listed = new Map(trials.map((trial) => [trial.trial, trial]));
    for (const [id, row] of this.#rows) {
      const current = listed.get(id) ?? this.study.findTrial(id);
      if (!row.hasEdits() && !listed.has(id)) {
        row.element.remove();
        this.#rows.delete(id);
      } else if (current && current.version !== row.trial.version) {
        this.#handleChangedTrial(row, current);
      }
    }
    trials
      .filter((trial) => !this.#rows.has(trial.trial))
      .forEach((trial) => this.#body.append(this.#createRow(trial).element));
    this.form.hidden = this.#rows.size === 0;
    this.#updateEditedClass();
  }

  /** @param {Trial} trial */
  #createRow(trial) {
    const cells = this.columns.map((column) =>
      createElement(
        "td",
        { className: column.isText ? "short-text" : "" },
        formatValue(column.getValue(trial), FULL_PRECISION),
      ),
    );
    const row = new ResultRow(trial, this.outputs, cells);
    this.#rows.set(trial.trial, row);
    return row;
  }

  /**
   * @param {ResultRow} row
   * @param {Trial} current
   */
  #handleChangedTrial(row, current) {
    const replaceRow = (/** @type {boolean} */ keepsEdits) => {
      const replacement = this.#createRow(current);
      row.element.replaceWith(replacement.element);
      if (keepsEdits) {
        replacement.copyEdits(row);
      }
    };
    if (!row.hasEdits()) {
      replaceRow(false);
      return;
    }
    row.showConflict(current, (keepsEdits) => {
      replaceRow(keepsEdits);
      this.showTrials(this.#trials);
      this.#status.show(keepsEdits ? "Save replaces the stored values with your edits." : "");
      this.#rows.get(current.trial)?.controls[0].focus();
    });
  }

  #listEditedRows() {
    return [...this.#rows.values()].filter((row) => row.hasEdits());
  }

  #updateEditedClass() {
    this.element.classList.toggle("edited", this.#listEditedRows().length > 0);
  }

  #discardEdits() {
    this.#rows.clear();
    replaceChildren(this.#body);
    this.showTrials(this.#trials);
    this.#status.show("");
  }

  /**
   * The rows from the event's own on, and the index of its output; -1 for any other control.
   * @param {Event} event
   */
  #locateInput({ target }) {
    const rows = [...this.#rows.values()];
    const rowIndex = rows.findIndex((row) => row.element.contains(/** @type {Node} */ (target)));
    return { rows: rows.slice(rowIndex), index: rows[rowIndex].outputInputs.findIndex((input) => input === target) };
  }

  /**
   * Enter moves down a column, as in a spreadsheet, and from the last row to Save.
   * @param {KeyboardEvent} event
   */
  #handleKey(event) {
    const { rows, index } = this.#locateInput(event);
    if (event.key === "Enter" && index >= 0) {
      event.preventDefault();
      const saveButton = /** @type {HTMLElement} */ (this.form.querySelector(".primary"));
      (rows[1]?.outputInputs[index] ?? saveButton).focus();
    }
  }

  /** @param {ClipboardEvent} event */
  #pasteCells(event) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const { rows, index } = this.#locateInput(event);
    if (index < 0 || !/[\t\n]/.test(text)) {
      return;
    }
    event.preventDefault();
    const block = text
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)
      .map((line) => line.split("\t"));
    const columnCount = this.outputs.length - index;
    if (block.length > rows.length || block.some((cells) => cells.length > columnCount)) {
      this.#status.show(
        `Nothing was pasted: from this cell on there are only ${formatCount(rows.length, "row")} ` +
          `and ${formatCount(columnCount, "result column")}.`,
        "error",
      );
      return;
    }
    block.forEach((cells, r) =>
      cells.forEach((cell, c) => {
        rows[r].outputInputs[index + c].value = cell;
      }),
    );
    this.#status.show(`Pasted ${formatCount(block.length, "row")}. They are not saved yet.`);
    this.#updateEditedClass();
  }

  #save() {
    return this.#status.runAction("Saving…", async () => {
      const rows = this.#listEditedRows();
      this.#rows.forEach((row) => row.clearErrors());
      this.#isSaving = this.form.inert = true;
      try {
        const told = await this.#sendRows(rows);
        rows.forEach((row) => {
          row.element.remove();
          this.#rows.delete(row.trial.trial);
        });
        return formatSavedImport(told);
      } finally {
        this.#isSaving = this.form.inert = false;
        this.showTrials(this.#trials);
        /** @type {HTMLElement | null} */ (
          this.form.querySelector("[aria-invalid]") ?? this.form.querySelector(".primary")
        )?.focus();
      }
    });
  }

  /**
   * @param {ResultRow[]} rows
   * @returns {Promise<Told>}
   */
  async #sendRows(rows) {
    const clearedRow = rows.find((row) => row.findClearedInput() >= 0);
    clearedRow?.showError(
      clearedRow.findClearedInput(),
      "A stored value cannot be deleted. Correct it, or abandon the trial.",
    );
    if (rows.length === 0 || clearedRow) {
      throw new Error(clearedRow ? "Nothing was saved. Fix the marked cell." : "There are no edits to save.");
    }
    const header = ["trial", ...this.outputs.map(({ name }) => name), "status", "note"];
    const parameters = {
      name: "the table",
      correct: rows.some((row) => row.isCorrection()),
      versions: Object.fromEntries(rows.map(({ trial }) => [trial.trial, trial.version])),
    };
    try {
      return (
        await this.study.applyChange(
          "tell",
          parameters,
          new Blob([formatCsv([header, ...rows.map((row) => row.listSheetCells())])]),
        )
      ).told;
    } catch (error) {
      const cellErrors = (error instanceof ApiError && error.details?.errors) || [];
      for (const { message, column, row_ranges: ranges } of cellErrors) {
        ranges
          .flatMap(([first, last]) => rows.slice(first - FIRST_DATA_ROW_NUMBER, last - FIRST_DATA_ROW_NUMBER + 1))
          .forEach((row) => row.showError((column ?? 0) - 1, message));
      }
      throw cellErrors.length ? new Error("Nothing was saved. Fix the marked cells.") : error;
    }
  }
}
