// The profiler: controls for a point, the predictions there, and a slice along each variable.

import {
  StatusMessage,
  createButton,
  createDiv,
  createElement,
  createParagraph,
  getErrorMessage,
  replaceChildren,
  updatePlots,
} from "./dom.js";
import { formatCount, formatProbability, formatValue, getValue } from "./format.js";
import { createVariableControl } from "./variable_control.js";
/** @import { Study } from "./study.js" */

const MIN_RESULT_COUNT = 2;
const MIN_RELIABLE_RESULT_COUNT = 10;

/**
 * Rounds to the second significant digit of the interval's width.
 * @param {number} value
 * @param {[number, number]} interval
 */
function formatEstimate(value, [lower, upper]) {
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(upper - lower)) + 2;
  return formatValue(value, Math.min(Math.max(digits || 0, 2), 6));
}

/**
 * @param {Output} output
 * @param {Prediction} prediction
 */
function createPredictionTile(
  output,
  { mean, interval, observation_interval: observed, feasibility_probability: probability },
) {
  const formatInterval = (/** @type {[number, number]} */ ends) =>
    ends.map((end) => formatEstimate(end, interval)).join(" to ");
  const lines =
    mean === null
      ? ["no model: it needs two numeric results"]
      : [
          `true value: ${formatInterval(interval)}`,
          `one result: ${formatInterval(observed)}`,
          output.is_constrained && `meets its limit: ${formatProbability(probability)}`,
        ];
  return createDiv(
    "tile",
    createDiv("note", `${output.name} (${output.description})`),
    createElement("strong", {}, mean === null ? "–" : formatEstimate(mean, interval)),
    ...lines.map((line) => line && createDiv("note", line)),
  );
}

export class ProfilerPage {
  /** @type {Profile | null} */
  #profile = null;
  #pendingRequests = Promise.resolve();
  #hasRequestedPoint = false;
  /**
   * A drag starts each move from one point, so that a mixture keeps its proportions.
   * @type {{name: string, start?: Values, value: Value, isQueued: boolean} | null}
   */
  #drag = null;
  #schemaText = "";
  /** @type {{control: ReturnType<typeof createVariableControl>, plots: HTMLElement}[]} */
  #cards = [];
  #tiles = createDiv("tiles");
  #cardGrid = createDiv("profiler-grid");
  #status = new StatusMessage();
  #queueStatus = new StatusMessage();
  #modelNote = createElement("span", { className: "note" });
  #refitButton = createButton("Update the model", () => this.#requestPoint(() => this.#profile?.x));
  #emptyState = createParagraph("empty", `The profiler needs at least ${MIN_RESULT_COUNT} results.`);
  #content = createDiv(
    "",
    createDiv(
      "profiler-summary",
      this.#tiles,
      createDiv(
        "toolbar",
        createButton("Queue this point as a trial", () => this.#queuePoint(), "primary"),
        createButton("Reset to the best trial", () => this.#requestPoint(() => undefined)),
        this.#refitButton,
        this.#modelNote,
      ),
      this.#queueStatus.element,
    ),
    this.#cardGrid,
    createParagraph(
      "note",
      "The 95% intervals are those of the true value, as in the plots, and of one new result. " +
        "A diamond is the point shown, a dashed line is a limit, and a gap violates a constraint.",
    ),
  );
  element = createDiv("profiler", this.#emptyState, this.#content, this.#status.element);

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
  }

  #countResults() {
    return this.study.trials.filter((trial) => trial.state === "done").length;
  }

  update() {
    const schemaText = JSON.stringify(this.study.schema);
    if (schemaText !== this.#schemaText) {
      this.#schemaText = schemaText;
      this.#profile = null;
      this.#hasRequestedPoint = false;
      this.#createCards();
    }
    this.#emptyState.hidden = this.#countResults() >= MIN_RESULT_COUNT;
    this.#showModelNote();
    // A refit after each result would slow a run, and interrupt a drag.
    if (this.#emptyState.hidden && !(this.#hasRequestedPoint && this.study.summary.live)) {
      this.#requestPoint(() => this.#profile?.x);
    }
  }

  /** @param {string} id */
  selectTrial(id) {
    this.#requestPoint(() => this.study.findTrial(id)?.x ?? undefined);
  }

  #createCards() {
    const { variables } = this.study.schema;
    this.#cards = variables.map((variable) => ({
      control: createVariableControl(variable, (value) => this.#requestMove(variable.name, value)),
      plots: createDiv(""),
    }));
    replaceChildren(
      this.#cardGrid,
      ...this.#cards.map(({ control, plots }, index) =>
        createElement(
          "section",
          { className: "card" },
          createElement("h3", { title: variables[index].description }, variables[index].name),
          control.element,
          plots,
        ),
      ),
    );
  }

  /** @param {() => Values | undefined} getPoint undefined for the best trial's */
  #requestPoint(getPoint) {
    this.#drag = null;
    this.#hasRequestedPoint = true;
    this.#sendRequest(() => {
      this.#status.show("Fitting the model…", "loading");
      return { x: getPoint() };
    });
  }

  /**
   * Moves that arrive during a request are merged into one.
   * @param {string} name
   * @param {Value} value
   */
  #requestMove(name, value) {
    const drag = (this.#drag = this.#drag?.name === name ? this.#drag : { name, value, isQueued: false });
    drag.value = value;
    this.#queueStatus.show("");
    if (!drag.isQueued) {
      drag.isQueued = true;
      this.#sendRequest(() => {
        drag.isQueued = false;
        drag.start ??= this.#profile?.x;
        return { x: drag.start, variable: name, value: drag.value };
      });
    }
  }

  /** @param {() => object} getParameters is called once the previous request has returned */
  #sendRequest(getParameters) {
    this.#pendingRequests = this.#pendingRequests
      .then(async () => this.#showProfile(await this.study.callMethod("profile", getParameters())))
      .catch((error) => this.#status.show(getErrorMessage(error), "error"));
  }

  /** @param {Profile} profile */
  #showProfile(profile) {
    const { variables, outputs } = this.study.schema;
    this.#profile = profile;
    replaceChildren(
      this.#tiles,
      ...outputs.map((output, index) => createPredictionTile(output, profile.predictions[index])),
      outputs.some((output) => output.is_constrained) &&
        createDiv(
          "tile",
          createDiv("note", "Probability of meeting all limits"),
          createElement("strong", {}, formatProbability(profile.feasibility_probability)),
        ),
    );
    this.#cards.forEach(({ control, plots }, index) => {
      const value = getValue(profile.x, variables[index].name);
      control.showValue(value);
      updatePlots(plots, profile.plots.map((svgs) => svgs[index] ?? "").join(""));
      if (value === null) {
        plots.append(createParagraph("note", `Inactive: ${variables[index].description}`));
      }
    });
    this.#status.show(profile.notice ?? "");
    this.#showModelNote();
  }

  #showModelNote() {
    const count = this.#profile?.result_count ?? 0;
    this.#content.hidden = !this.#profile;
    this.#refitButton.hidden = count === this.#countResults();
    this.#modelNote.textContent =
      `The model has ${formatCount(count, "result")}` +
      (count < MIN_RELIABLE_RESULT_COUNT ? ", too few for reliable predictions." : ".");
  }

  #queuePoint() {
    return this.#queueStatus.runAction("Queueing…", async () => {
      await this.#pendingRequests; // the click may have completed a typed value
      const [{ trial }] = await this.study.applyChange("queue", { x: this.#profile?.x });
      const { schema, live } = this.study.summary;
      return `Queued as trial ${trial}. ${
        !schema.has_objective
          ? "It is listed under Lab."
          : live
            ? "The run evaluates it after its current trials."
            : "The next `gasurr run` evaluates it."
      }`;
    });
  }
}
