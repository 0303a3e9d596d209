// The profiler's control for one variable.

import { createDiv, createElement, createParagraph, createSelect } from "./dom.js";
import { formatValue } from "./format.js";

const SLIDER_STEP_COUNT = 200;

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(value: Value) => void} showValue null for an inactive variable
 */

/**
 * @param {Variable} variable
 * @param {(value: Value) => void} onInput
 * @returns {Control}
 */
function createNumberControl({ name, min, max, step, log }, onInput) {
  const levelCount = step && !log ? Math.round((max - min) / step) : Infinity;
  const stepCount = Math.min(levelCount, SLIDER_STEP_COUNT);
  const toScale = log ? Math.log : Number;
  const fromScale = log ? Math.exp : Number;
  const span = toScale(max) - toScale(min);
  const slider = createElement("input", { type: "range", max: String(stepCount), ariaLabel: name });
  const number = createElement("input", { type: "number", step: "any", ariaLabel: `value of ${name}` });
  slider.oninput = () =>
    onInput(Number(fromScale(toScale(min) + (span * slider.valueAsNumber) / (stepCount || 1)).toPrecision(12)));
  number.onchange = () => Number.isFinite(number.valueAsNumber) && onInput(number.valueAsNumber);
  /** @type {Value} */
  let shownValue = null;
  // While it is operated, the thumb may pass values that a step or a constraint rejects.
  let isOperated = false;

  /** @param {Value} value */
  function showValue(value) {
    shownValue = value;
    slider.disabled = number.disabled = value === null;
    number.value = slider.ariaValueText = formatValue(value);
    if (typeof value === "number" && !isOperated) {
      slider.valueAsNumber = (stepCount * (toScale(value) - toScale(min))) / (span || 1);
    }
  }

  slider.onpointerdown = slider.onkeydown = () => {
    isOperated = true;
  };
  slider.onpointerup = slider.onblur = () => {
    isOperated = false;
    showValue(shownValue);
  };
  return { element: createDiv("number-control", number, slider), showValue };
}

/**
 * @param {Variable} variable
 * @param {(value: Value) => void} onInput
 * @returns {Control}
 */
function createChoiceControl({ name, values }, onInput) {
  const select = createSelect(
    values.map((value) => ["", String(value)]),
    { ariaLabel: name },
  );
  select.onchange = () => onInput(values[select.selectedIndex]);
  return {
    element: select,
    showValue(value) {
      select.disabled = value === null;
      select.selectedIndex = values.findIndex((candidate) => candidate === value);
    },
  };
}

/** @returns {Control} */
function createFixedControl() {
  const element = createParagraph("");
  return {
    element,
    showValue(value) {
      element.textContent = `${formatValue(value)} (cannot be changed here)`;
    },
  };
}

/**
 * @param {Variable} variable
 * @param {(value: Value) => void} onInput
 */
export function createVariableControl(variable, onInput) {
  if (!variable.is_adjustable) {
    return createFixedControl();
  }
  return variable.kind === "number" ? createNumberControl(variable, onInput) : createChoiceControl(variable, onInput);
}
