// A study's trials, kept up to date by polling.

import { callApi, downloadFile } from "./api.js";
import { getErrorMessage } from "./dom.js";

// Reading a changed store blocks a run's commit, so a slow update is followed by a longer interval.
const MIN_INTERVAL_MS = 500;
const MAX_INTERVAL_MS = 1000;
const INTERVAL_PER_UPDATE_TIME = 40;

/** Dispatches "change" when the store, the config or `error` has changed. */
export class Study extends EventTarget {
  /** @type {Trial[]} */
  trials = [];
  /** Of the latest poll; empty if it succeeded. */
  error = "";
  #pendingRefresh = Promise.resolve();
  #isClosed = false;

  /**
   * @param {string} name
   * @param {Changes} summary
   */
  constructor(name, summary) {
    super();
    this.name = name;
    this.summary = summary;
    this.trials = summary.trials;
    this.#pollUntilClosed();
  }

  /** @param {string} name */
  static async open(name) {
    return new Study(name, await callApi("changes", name, {}));
  }

  get schema() {
    return this.summary.schema;
  }

  close() {
    this.#isClosed = true;
  }

  /**
   * @param {string} route
   * @param {object} parameters
   * @param {Blob} [file]
   */
  callMethod(route, parameters, file) {
    return callApi(route, this.name, parameters, file);
  }

  /**
   * The same for a write. Whatever its outcome, the trials are current afterwards.
   * @type {Study["callMethod"]}
   */
  applyChange(route, parameters, file) {
    return this.callMethod(route, parameters, file).finally(() => this.refresh());
  }

  /**
   * @param {string} route
   * @param {object} [parameters]
   */
  downloadSheet(route, parameters) {
    return downloadFile(route, this.name, parameters);
  }

  /** @param {string | null} id */
  findTrial(id) {
    return this.trials.find((trial) => trial.trial === id);
  }

  /** @param {Trial} trial */
  describeState(trial) {
    return trial.state === "pending" && trial.by_run ? (this.summary.live ? "running" : "queued") : trial.state;
  }

  /** Requests are sequential, since each response extends the previous one. */
  refresh() {
    this.#pendingRefresh = this.#pendingRefresh.then(() => this.#fetchChanges());
    return this.#pendingRefresh;
  }

  async #fetchChanges() {
    const { revision, prefix_count, prefix_hash } = this.summary;
    const previousError = this.error;
    try {
      /** @type {Changes | null} */
      const changes = await this.callMethod("changes", { revision, prefix_count, prefix_hash });
      if (changes) {
        this.trials = this.trials.slice(0, changes.first_index).concat(changes.trials);
        this.summary = changes;
      }
      this.error = "";
    } catch (error) {
      this.error = getErrorMessage(error);
    }
    if (this.summary.revision !== revision || this.error !== previousError) {
      this.dispatchEvent(new Event("change"));
    }
  }

  async #pollUntilClosed() {
    let interval = MIN_INTERVAL_MS;
    while (!this.#isClosed) {
      await new Promise((resolve) => setTimeout(resolve, interval));
      const startTime = performance.now();
      if (!document.hidden && !this.#isClosed) {
        await this.refresh();
      }
      const duration = performance.now() - startTime;
      interval = Math.min(MIN_INTERVAL_MS + INTERVAL_PER_UPDATE_TIME * duration, MAX_INTERVAL_MS);
    }
  }
}

/** @param {Trial} trial */
export function isOpenTrial(trial) {
  return trial.state === "pending" || trial.state === "lost";
}
