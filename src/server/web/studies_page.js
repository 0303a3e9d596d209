// The studies of a directory, and the creation of a new one.

import { callApi } from "./api.js";
import { ConfigDraft } from "./config_draft.js";
import { createConfigForm } from "./config_form.js";
import { StatusMessage, createButton, createDiv, createElement, createField, createParagraph } from "./dom.js";
import { formatRoute } from "./format.js";
/** @import { SheetInput } from "./sheet_input.js" */

/** @param {(name: string, sheet: SheetInput | null) => void} onCreate */
function createNewStudySection(onCreate) {
  const status = new StatusMessage();
  const name = createElement("input", { required: true });
  const config = createElement("textarea", { spellcheck: false, wrap: "off" });
  const showConfig = (/** @type {string} */ text) => {
    config.value = text;
    name.value ||= draft.sheet.file?.name.replace(/\.[^.]*$/, "") ?? "";
  };
  const draft = new ConfigDraft(showConfig);
  const form = createElement(
    "form",
    { hidden: true },
    createField("Config, which you may edit", config),
    createDiv(
      "toolbar",
      createField("Name", name),
      createElement("button", { className: "primary" }, "Create the study"),
    ),
    status.element,
  );
  const sources = [draft.element, createConfigForm(showConfig)];
  sources.forEach((source) => {
    source.hidden = true;
  });
  const buttons = ["From a spreadsheet", "From a form"].map((text, index) =>
    createButton(text, () => {
      sources.forEach((source, other) => {
        source.hidden = other !== index;
      });
      buttons.forEach((button, other) => {
        button.ariaPressed = String(other === index);
      });
      form.hidden = false;
    }),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    status.runAction("Creating…", async () => {
      const fileName = /\.ya?ml$/i.test(name.value) ? name.value : `${name.value.trim()}.yaml`;
      await callApi("create", fileName, { config: config.value });
      onCreate(fileName, draft.element.hidden || !draft.sheet.file ? null : draft.sheet);
    });
  };
  return createElement(
    "section",
    { className: "new-study" },
    createElement("h2", {}, "New study"),
    createDiv("toolbar", ...buttons),
    ...sources,
    form,
  );
}

/**
 * @param {Catalog} catalog
 * @param {Parameters<typeof createNewStudySection>[0]} onCreate gets the sheet that the config was drafted from
 */
export function createStudiesPage({ studies }, onCreate) {
  return createDiv(
    "",
    createElement("h2", {}, "Studies"),
    studies.length === 0 && createParagraph("empty", "This directory has no study yet. Create one below."),
    createElement(
      "ul",
      { className: "studies" },
      ...studies.map((name) => createElement("li", {}, createElement("a", { href: formatRoute(name) }, name))),
    ),
    createNewStudySection(onCreate),
  );
}
