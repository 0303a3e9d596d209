// The columns of a study, and trials as table rows.

import { createButton, createElement, createTable } from "./dom.js";
import { formatValue, getValue } from "./format.js";
import { openTrialDialog } from "./trial_dialog.js";
/** @import { Study } from "./study.js" */

/**
 * @param {string} name
 * @param {Column["getValue"]} getColumnValue
 * @param {Partial<Column>} [properties]
 * @returns {Column}
 */
export function createColumn(name, getColumnValue, properties = {}) {
  return { name, getValue: getColumnValue, isText: true, levels: null, log: false, isAxis: false, ...properties };
}

/** @param {Study} study */
export function listVariableColumns(study) {
  return study.schema.variables.map(({ name, kind, values, log }) => {
    const hasLabels = typeof values[0] === "string";
    return createColumn(name, (trial) => getValue(trial.x, name), {
      isText: hasLabels || kind === "other",
      levels: hasLabels ? values : null,
      log,
      isAxis: kind !== "other",
    });
  });
}

/** @param {Study} study */
export function listOutputColumns(study) {
  return study.schema.outputs.map(({ name }) =>
    createColumn(name, (trial) => getValue(trial.outputs, name), { isText: false, isAxis: true }),
  );
}

/** @param {Study} study */
export function createStateColumn(study) {
  const { best, front, suspected_outliers: outliers, schema } = study.summary;
  const frontIds = new Set(schema.outputs.filter((output) => output.is_objective).length > 1 ? front : []);
  return createColumn("status", (trial) =>
    [
      study.describeState(trial),
      frontIds.has(trial.trial) ? "Pareto-optimal" : trial.trial === best && "best",
      trial.infeasible && "infeasible",
      outliers.includes(trial.trial) && "suspected outlier",
      !trial.x && "incompatible with the config",
    ]
      .filter(Boolean)
      .join(", "),
  );
}

export const ID_COLUMN = createColumn("trial", (trial) => trial.trial);
export const NOTE_COLUMN = createColumn(
  "note",
  (trial) => [trial.reason, trial.note].filter(Boolean).join("; ") || null,
);

/**
 * @param {Column} column
 * @param {Node | string} [content]
 */
export function createHeading(column, content = column.name) {
  return createElement("th", { scope: "col", className: column.isText ? "text" : "" }, content);
}

/**
 * @param {Column} column
 * @param {Trial} trial
 * @param {number} [digits]
 */
export function createCell(column, trial, digits) {
  const className = column === NOTE_COLUMN ? "text long" : column.isText ? "short-text" : "";
  return createElement("td", { className }, formatValue(column.getValue(trial), digits));
}

/**
 * The first cell is a button that opens the trial's dialog.
 * @param {Study} study
 * @param {Trial} trial
 * @param {Column[]} columns
 * @param {string} tableName makes the button's id unique
 */
export function createTrialRow(study, trial, columns, tableName) {
  const button = createButton(trial.trial, () => openTrialDialog(study, trial.trial), "link");
  button.id = `${tableName}-${trial.trial}`;
  return createElement(
    "tr",
    { className: trial.trial === study.summary.best ? "best" : "" },
    createElement("th", { scope: "row" }, button),
    ...columns.map((column) => createCell(column, trial)),
  );
}

/**
 * @param {Study} study
 * @param {string} name
 * @param {Trial[]} trials
 * @param {Column[]} columns
 */
export function createTrialTable(study, name, trials, columns) {
  const headings = [ID_COLUMN, ...columns].map((column) => createHeading(column));
  return createTable(
    name,
    createElement("thead", {}, createElement("tr", {}, ...headings)),
    createElement(
      "tbody",
      {},
      ...trials.map((trial) => createTrialRow(study, trial, columns, name.replaceAll(" ", "-"))),
    ),
  );
}
