// One trial: its point, its stderr, and an editor for its result.

import { createButton, createDiv, createElement, createParagraph, getErrorMessage, replaceChildren } from "./dom.js";
import { formatRoute, formatValue } from "./format.js";
import { ResultEditor, hasUnsavedEdits } from "./result_editor.js";
import { isOpenTrial } from "./study.js";
/** @import { Study } from "./study.js" */

const STDERR_INTERVAL_MS = 1000;

/**
 * @param {Study} study
 * @param {Trial} trial
 */
function createDetails(study, trial) {
  const computedNames = study.schema.outputs
    .filter((output) => !output.is_measured || output.curve_length)
    .map(({ name }) => name);
  const computedOutputs = Object.entries(trial.outputs).filter(([name]) => computedNames.includes(name));
  /** @type {[string, Value][]} */
  const entries = [
    ["status", study.describeState(trial)],
    ...Object.entries(trial.x ?? {}),
    ...computedOutputs,
    ["proposer", trial.proposer],
    ["reason", trial.reason],
    ["note", trial.note ?? null],
  ];
  return entries
    .filter(([, value]) => value !== null)
    .map(([name, value]) =>
      createDiv("", createElement("dt", {}, name), createElement("dd", {}, formatValue(value, 15))),
    );
}

/**
 * Shows the tail of the trial's stderr, until the trial finishes or the dialog closes.
 * @param {Study} study
 * @param {string} id
 * @param {HTMLElement} section
 */
async function followStderr(study, id, section) {
  const output = createElement("pre", { className: "stderr", tabIndex: 0 });
  replaceChildren(section, createElement("h3", {}, "stderr"), output);
  for (let isOpen = true; isOpen && section.isConnected;) {
    const trial = study.findTrial(id);
    isOpen = trial !== undefined && isOpenTrial(trial);
    const text =
      (await study.callMethod("stderr", { trial: id }).catch(getErrorMessage)) ??
      "This trial has no stderr file. Only a `command` objective has one for each trial.";
    if (text !== output.textContent) {
      output.textContent = text;
      output.scrollTop = output.scrollHeight;
    }
    await new Promise((resolve) => setTimeout(resolve, STDERR_INTERVAL_MS));
  }
}

/**
 * @param {Study} study
 * @param {string} id
 */
export function openTrialDialog(study, id) {
  const details = createElement("dl");
  const stderrSection = createElement("section");
  const editor = new ResultEditor(study, []);
  const exploreLink = createElement(
    "a",
    { href: formatRoute(study.name, "explore", id), onclick: () => dialog.close() },
    "Explore around this point",
  );
  /** @type {HTMLDialogElement} */
  const dialog = createElement(
    "dialog",
    { ariaLabel: `Trial ${id}` },
    createDiv(
      "toolbar spread",
      createElement("h2", {}, `Trial ${id}`),
      createButton("Close", () => dialog.requestClose()),
    ),
    details,
    createParagraph("", exploreLink),
    stderrSection,
    createElement("h3", {}, "Result"),
    editor.element,
  );

  function update() {
    const trial = study.findTrial(id);
    if (trial) {
      replaceChildren(details, ...createDetails(study, trial));
      exploreLink.hidden = !trial.x;
      editor.showTrials([trial]);
    }
  }

  const openerId = document.activeElement?.id ?? "";
  study.addEventListener("change", update);
  dialog.oncancel = (event) => {
    if (hasUnsavedEdits(dialog) && !confirm("Discard the edits that are not saved?")) {
      event.preventDefault();
    }
  };
  dialog.onclose = () => {
    study.removeEventListener("change", update);
    dialog.remove();
    document.getElementById(openerId)?.focus(); // an update may have replaced the opener
  };
  document.body.append(dialog);
  update();
  dialog.showModal();
  if (study.findTrial(id)?.by_run) {
    followStderr(study, id, stderrSection);
  }
}
