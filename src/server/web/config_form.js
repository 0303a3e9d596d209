// A short form that writes a config. The server validates the result.

import { createButton, createDiv, createElement, createField, createSelect } from "./dom.js";

/**
 * A YAML scalar that stays text.
 * @param {string} text
 */
function quoteText(text) {
  return /^[A-Za-z]\w*$/.test(text) && !/^(null|true|false|yes|no|on|off)$/i.test(text) ? text : JSON.stringify(text);
}

/**
 * One item of a YAML list, without the keys whose value is empty.
 * @param {Record<string, string>} entries
 */
function formatItem(entries) {
  return `  - {${Object.entries(entries)
    .filter(([, value]) => value)
    .map((entry) => entry.join(": "))
    .join(", ")}}\n`;
}

/** @typedef {{fields: HTMLElement[], name: HTMLInputElement, format: () => string}} FormRow */

/** @param {string} label */
function createNumberInput(label) {
  return createElement("input", { type: "number", step: "any", ariaLabel: label });
}

/**
 * @param {number} number
 * @returns {FormRow}
 */
function createVariableRow(number) {
  const name = createElement("input", { ariaLabel: `name of variable ${number}` });
  const type = createSelect(
    [
      ["real", "number"],
      ["integer", "integer"],
      ["categorical", "categories"],
    ],
    { ariaLabel: `type of variable ${number}` },
  );
  const [min, max, step] = ["min", "max", "step"].map((key) => createNumberInput(`${key} of variable ${number}`));
  const labels = createElement("input", {
    size: 36,
    placeholder: "THF; toluene; 1,4-dioxane",
    ariaLabel: `categories of variable ${number}`,
  });
  const numberFields = [createField("Min", min), createField("Max", max), createField("Step (optional)", step)];
  const labelsField = Object.assign(createField("Categories, separated by semicolons", labels), { hidden: true });
  type.onchange = () => {
    labelsField.hidden = type.value !== "categorical";
    numberFields.forEach((field) => {
      field.hidden = !labelsField.hidden;
    });
  };
  const listLabels = () =>
    labels.value
      .split(";")
      .map((label) => label.trim())
      .filter(Boolean)
      .map(quoteText);
  return {
    name,
    fields: [createField("Variable", name), createField("Type", type), ...numberFields, labelsField],
    format: () =>
      formatItem({
        name: quoteText(name.value.trim()),
        type: type.value,
        ...(labelsField.hidden
          ? { min: min.value, max: max.value, step: step.value }
          : { values: `[${listLabels().join(", ")}]` }),
      }),
  };
}

/**
 * @param {string} ariaLabel
 * @param {string} value
 */
export function createGoalSelect(ariaLabel, value) {
  return createSelect(
    [
      ["maximize", "maximise"],
      ["minimize", "minimise"],
      ["", "none"],
    ],
    { ariaLabel, value },
  );
}

/**
 * @param {number} number
 * @returns {FormRow}
 */
function createOutputRow(number) {
  const name = createElement("input", { ariaLabel: `name of output ${number}` });
  const goal = createGoalSelect(`goal of output ${number}`, number === 1 ? "maximize" : "");
  const [min, max] = ["min", "max"].map((key) => createNumberInput(`${key} of output ${number}`));
  return {
    name,
    fields: [
      createField("Output", name),
      createField("Goal", goal),
      createField("At least (optional)", min),
      createField("At most (optional)", max),
    ],
    format: () => formatItem({ name: quoteText(name.value.trim()), goal: goal.value, min: min.value, max: max.value }),
  };
}

/**
 * A row without a name is left out of the config.
 * @param {string} buttonText
 * @param {(number: number) => FormRow} createRow
 */
function createRowList(buttonText, createRow) {
  /** @type {FormRow[]} */
  const rows = [];
  const container = createDiv("");
  const addRow = () => {
    const row = createRow(rows.length + 1);
    rows.push(row);
    container.append(createDiv("toolbar", ...row.fields));
    row.name.focus();
  };
  addRow();
  return {
    element: createDiv("form-rows", container, createButton(buttonText, addRow)),
    format: () =>
      rows
        .filter(({ name }) => name.value.trim())
        .map((row) => row.format())
        .join(""),
  };
}

/** @param {(config: string) => void} onChange */
export function createConfigForm(onChange) {
  const variables = createRowList("Add a variable", createVariableRow);
  const outputs = createRowList("Add an output", createOutputRow);
  const batch = createElement("input", { type: "number", min: "1", value: "8" });
  const element = createDiv("", variables.element, outputs.element, createField("Experiments in a batch", batch));
  element.oninput = element.onchange = () =>
    onChange(`variables:\n${variables.format()}\noutputs:\n${outputs.format()}\nbatch: ${batch.value || 1}\n`);
  return element;
}
