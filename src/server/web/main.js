// The router. A URL ends in #/STUDY/PAGE/TRIAL, or in any prefix of that.

import { callApi } from "./api.js";
import { createButton, createElement, createParagraph, getErrorMessage, replaceChildren } from "./dom.js";
import { formatRoute } from "./format.js";
import { createLabPage } from "./lab_page.js";
import { createMonitorPage } from "./monitor_page.js";
import { ProfilerPage } from "./profiler_page.js";
import { createReportPage } from "./report_view.js";
import { hasUnsavedEdits } from "./result_editor.js";
import { createStudiesPage } from "./studies_page.js";
import { Study } from "./study.js";
import { TrialsPage } from "./trials_page.js";
/** @import { SheetInput } from "./sheet_input.js" */

/** @type {Map<string, (study: Study) => Page>} */
const PAGE_FACTORIES = new Map([
  ["monitor", createMonitorPage],
  ["trials", (study) => new TrialsPage(study)],
  ["explore", (study) => new ProfilerPage(study)],
  ["lab", createLabPage],
  ["report", createReportPage],
]);

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** The pages of one study. A page that is not shown keeps its state, such as unsaved results. */
class Workspace {
  /** @type {Map<string, Page>} */
  #pages = new Map();
  /** @type {Page | undefined} */
  #currentPage;
  #banner = createElement("p", { className: "message error", role: "alert" });
  #links = new Map([...PAGE_FACTORIES.keys()].map((name) => [name, createElement("a", {}, name)]));

  /**
   * @param {Study} study
   * @param {Catalog} catalog
   */
  constructor(study, catalog) {
    this.study = study;
    this.#links.forEach((link, name) => {
      link.href = formatRoute(study.name, name);
    });
    replaceChildren(
      header,
      catalog.is_directory && createElement("a", { href: "#/" }, "Studies"),
      createElement("h1", {}, study.name),
      createElement("nav", {}, ...this.#links.values()),
    );
    replaceChildren(main, this.#banner);
    study.addEventListener("change", () => {
      this.#banner.textContent = study.error && `${study.error}\nThis page may be out of date. It keeps retrying.`;
      this.#currentPage?.update();
    });
  }

  /**
   * @param {string} requestedName
   * @param {string} [trialId]
   */
  showPage(requestedName, trialId) {
    const name = PAGE_FACTORIES.has(requestedName) ? requestedName : "monitor";
    const page = (this.#currentPage =
      this.#pages.get(name) ?? (PAGE_FACTORIES.get(name) ?? createMonitorPage)(this.study));
    if (!this.#pages.has(name)) {
      this.#pages.set(name, page);
      main.append(page.element);
    }
    this.#pages.forEach((other) => {
      other.element.hidden = other !== page;
    });
    this.#links.forEach((link, linkName) => {
      link.ariaCurrent = linkName === name ? "page" : null;
    });
    document.title = `${this.study.name} · ${name} · gasurr`;
    if (trialId) {
      page.selectTrial?.(trialId);
    }
    page.update();
    return page;
  }
}

/** @type {Workspace | null} */
let workspace = null;

/** @type {SheetInput | null} The sheet of a new study, until its lab page shows it. */
let initialSheet = null;

/**
 * @param {string} name
 * @param {SheetInput | null} sheet
 */
function openNewStudy(name, sheet) {
  initialSheet = sheet;
  location.hash = formatRoute(name, "lab");
}

async function showRoute() {
  const [requestedName, pageName, trialId] = location.hash.split("/").slice(1).map(decodeURIComponent);
  if (!workspace || workspace.study.name !== requestedName) {
    if (workspace && hasUnsavedEdits() && !confirm("Discard the results that are not saved?")) {
      location.hash = formatRoute(workspace.study.name, "lab");
      return;
    }
    workspace?.study.close();
    workspace = null;
    replaceChildren(header, createElement("h1", {}, createElement("a", { href: "#/" }, "gasurr")));
    replaceChildren(main, createParagraph("loading", "Loading…"));
    /** @type {Catalog} */
    const catalog = await callApi("studies", "", {});
    const name = catalog.is_directory ? requestedName : catalog.studies[0];
    if (!name) {
      document.title = "gasurr";
      replaceChildren(main, createStudiesPage(catalog, openNewStudy));
      return;
    }
    workspace = new Workspace(await Study.open(name), catalog);
    if (name !== requestedName) {
      history.replaceState(null, "", formatRoute(name));
    }
  }
  const page = workspace.showPage(pageName, trialId);
  if (initialSheet) {
    page.previewSheet?.(initialSheet);
    initialSheet = null;
  }
}

// Navigations are sequential, so that a slow one cannot replace a later one.
let navigation = Promise.resolve();
function navigate() {
  navigation = navigation.then(showRoute).catch((error) => {
    workspace?.study.close();
    workspace = null;
    replaceChildren(
      main,
      createParagraph("message error", getErrorMessage(error)),
      createButton("Try again", navigate),
    );
  });
}

addEventListener("hashchange", navigate);
addEventListener("beforeunload", (event) => hasUnsavedEdits() && event.preventDefault());
navigate();
