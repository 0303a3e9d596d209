// The lab loop: ask for a batch, and enter or upload its results.

import { StatusMessage, createButton, createDiv, createElement, createField, createParagraph } from "./dom.js";
import { formatCount } from "./format.js";
import { ResultEditor, hasUnsavedEdits } from "./result_editor.js";
import { SheetUpload } from "./sheet_upload.js";
import { isOpenTrial } from "./study.js";
import { listVariableColumns } from "./trial_table.js";
/** @import { Study } from "./study.js" */

const REPEAT_COUNT = 3;
const MAX_EDITOR_ROWS = 400;

/**
 * @param {Study} study
 * @param {number} count
 */
async function askBatch(study, count) {
  const { trials, stopped, fallbacks } = await study.applyChange("ask", { count });
  return [
    `Opened ${formatCount(trials.length, "trial")}.`,
    stopped && (stopped === "budget" ? "The budget is exhausted." : "The search space is exhausted."),
    fallbacks && `${fallbacks.count} are random, because a model fit failed: ${fallbacks.cause}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Study} study */
async function repeatBest(study) {
  const trials = await study.applyChange("repeat", { count: REPEAT_COUNT });
  return `Opened ${formatCount(trials.length, "replicate")} of the best points.`;
}

/** @param {Study} study */
function createAskForm(study) {
  const status = new StatusMessage();
  const count = createElement("input", {
    type: "number",
    min: "1",
    step: "1",
    required: true,
    valueAsNumber: study.schema.batch,
  });
  const form = createElement(
    "form",
    { className: "toolbar" },
    createField("Trials", count),
    createElement("button", { className: "primary" }, "Ask for a batch"),
    createButton("Repeat the top three", () => status.runAction("Opening…", () => repeatBest(study))),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    status.runAction("Choosing the points…", () => askBatch(study, count.valueAsNumber));
  };
  return createDiv("", form, status.element);
}

/**
 * @param {Study} study
 * @returns {Page}
 */
export function createLabPage(study) {
  const upload = new SheetUpload(study);
  const downloadStatus = new StatusMessage();
  const downloadButton = createButton("Download the workbook", () =>
    downloadStatus.runAction("Writing…", () => study.downloadSheet("batch.xlsx", { pending: true })),
  );
  const hint = createParagraph("note");
  let editor = new ResultEditor(study, listVariableColumns(study));
  let editorSchema = JSON.stringify(study.schema);

  function update() {
    if (editorSchema !== JSON.stringify(study.schema) && !hasUnsavedEdits()) {
      const previous = editor.element;
      editor = new ResultEditor(study, listVariableColumns(study));
      editorSchema = JSON.stringify(study.schema);
      previous.replaceWith(editor.element);
    }
    const trials = study.trials.filter((trial) => isOpenTrial(trial) && !trial.by_run);
    editor.showTrials(trials.slice(0, MAX_EDITOR_ROWS));
    downloadButton.hidden = trials.length === 0;
    hint.textContent =
      trials.length === 0
        ? "No trial is open. To correct a finished one, select it under Trials."
        : `${formatCount(trials.length, "open trial")}${trials.length > MAX_EDITOR_ROWS ? `, of which ${MAX_EDITOR_ROWS} are shown` : ""}. ` +
          "Type the results, or paste cells from a spreadsheet. The status “abandoned” withdraws a trial.";
  }

  const element = createDiv(
    "",
    createElement("h2", {}, "Next experiments"),
    createAskForm(study),
    createDiv("toolbar spread", createElement("h2", {}, "Enter results"), downloadButton),
    hint,
    downloadStatus.element,
    editor.element,
    createElement("h2", {}, "Upload a sheet"),
    createParagraph(
      "note",
      "A filled-in workbook, or earlier results. Nothing is saved until you confirm the preview.",
    ),
    upload.element,
  );
  return { element, update, previewSheet: (sheet) => upload.previewSheet(sheet) };
}
