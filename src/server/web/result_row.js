// One trial's row in the result editor.

import { createButton, createDiv, createElement, createSelect, replaceChildren } from "./dom.js";
import { formatValue, getValue } from "./format.js";
import { isOpenTrial } from "./study.js";

/** @param {Trial} trial */
function createStateSelect(trial) {
  /** @type {[string, string][]} */
  const finishedStates = [
    ["done", "done"],
    ["failed", "failed"],
    ["abandoned", "abandoned"],
  ];
  const ariaLabel = `status of ${trial.trial}`;
  // An open trial without a status is done once it has all its results.
  return isOpenTrial(trial)
    ? createSelect([["", "automatic"], ...finishedStates], { ariaLabel })
    : createSelect(finishedStates, { ariaLabel, value: trial.state });
}

export class ResultRow {
  #messageCell = createElement("td", { className: "text long" });

  /**
   * @param {Trial} trial the version that the edits are based on
   * @param {Output[]} outputs
   * @param {HTMLElement[]} leadingCells
   */
  constructor(trial, outputs, leadingCells) {
    this.trial = trial;
    this.outputInputs = outputs.map(({ name, curve_length: curveLength }) => {
      const value = curveLength ? null : getValue(trial.outputs, name);
      return createElement("input", {
        value: typeof value === "number" ? String(value) : formatValue(value),
        placeholder: curveLength ? `${curveLength} numbers` : "",
        className: "result",
        ariaLabel: `${name} of ${trial.trial}`,
        autocomplete: "off",
        spellcheck: false,
      });
    });
    /** In the order of the sheet's columns after `trial`. */
    this.controls = [
      ...this.outputInputs,
      createStateSelect(trial),
      createElement("input", { ariaLabel: `new note on ${trial.trial}`, autocomplete: "off" }),
    ];
    this.initialValues = this.controls.map((control) => control.value);
    this.element = createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, trial.trial),
      ...leadingCells,
      ...this.controls.map((control) => createElement("td", {}, control)),
      this.#messageCell,
    );
  }

  /** @param {number} index of a control */
  isEdited(index) {
    return this.controls[index].value.trim() !== this.initialValues[index].trim();
  }

  hasEdits() {
    return this.controls.some((_, index) => this.isEdited(index));
  }

  /** Whether saving would replace something that is stored. */
  isCorrection() {
    return (
      !isOpenTrial(this.trial) ||
      this.outputInputs.some((_, index) => this.isEdited(index) && this.initialValues[index])
    );
  }

  /** The index of an input whose stored value was deleted, which a sheet cannot express; or -1. */
  findClearedInput() {
    return this.outputInputs.findIndex((input, index) => this.isEdited(index) && !input.value.trim());
  }

  /** An output that was not edited is blank, which keeps the stored value and its spelling. */
  listSheetCells() {
    return [
      this.trial.trial,
      ...this.controls.map((control, index) =>
        index < this.outputInputs.length && !this.isEdited(index) ? "" : control.value.trim(),
      ),
    ];
  }

  /** @param {ResultRow} source */
  copyEdits(source) {
    source.controls.forEach((control, index) => {
      if (source.isEdited(index)) {
        this.controls[index].value = control.value;
      }
    });
  }

  clearErrors() {
    this.controls.forEach((control) => {
      control.ariaInvalid = null;
    });
    this.#messageCell.replaceChildren();
  }

  /**
   * @param {number} index of a control; any other marks none
   * @param {string} message
   */
  showError(index, message) {
    if (this.controls[index]) {
      this.controls[index].ariaInvalid = "true";
    }
    this.#messageCell.append(createDiv("cell-error", message));
  }

  /**
   * @param {Trial} current
   * @param {(keepsEdits: boolean) => void} resolve
   */
  showConflict(current, resolve) {
    const values = Object.entries(current.outputs)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => `${name} ${formatValue(value, 15)}`);
    replaceChildren(
      this.#messageCell,
      createDiv(
        "cell-error",
        `Conflict: this trial was changed elsewhere, and is now ${[current.state, ...values].join(", ")}.`,
      ),
      createDiv(
        "toolbar",
        createButton("Use the stored values", () => resolve(false)),
        createButton("Keep my edits", () => resolve(true)),
      ),
    );
  }
}
