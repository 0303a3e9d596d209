// The trial table, which sorts and filters, and its parallel-coordinates plot.

import {
  StatusMessage,
  createButton,
  createDiv,
  createElement,
  createField,
  createParagraph,
  createSelect,
  createTable,
  replaceChildren,
} from "./dom.js";
import { formatValue } from "./format.js";
import { ParallelPlot, getPosition } from "./parallel_plot.js";
import {
  ID_COLUMN,
  NOTE_COLUMN,
  createHeading,
  createStateColumn,
  createTrialRow,
  listOutputColumns,
  listVariableColumns,
} from "./trial_table.js";
/** @import { Study } from "./study.js" */

const PAGE_SIZE = 50;
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Trials without a value come last in either direction, and numbers come before text.
 * @param {Trial[]} trials in the order of their creation
 * @param {Column} column
 * @param {number} direction
 */
function sortTrials(trials, column, direction) {
  if (column === ID_COLUMN) {
    return direction > 0 ? trials : trials.toReversed();
  }
  const keyed = trials.map((trial) => {
    const key = column.getValue(trial);
    return { trial, key, group: typeof key === "number" ? 0 : key === null ? 2 : 1 };
  });
  keyed.sort(
    (a, b) =>
      a.group - b.group ||
      direction * (a.group === 0 ? Number(a.key) - Number(b.key) : collator.compare(String(a.key), String(b.key))),
  );
  return keyed.map(({ trial }) => trial);
}

export class TrialsPage {
  /** @type {Map<string, [number, number]>} by column name */
  #ranges = new Map();
  #sort = { index: 0, direction: -1 };
  #pageIndex = 0;
  #plot = new ParallelPlot((column, range) => this.#setRange(column.name, range));
  #search = createElement("input", {
    type: "search",
    placeholder: "label, status or note",
    oninput: () => this.#applyFilters(),
  });
  #rangeColumn = createSelect([], { onchange: () => this.#showRange() });
  #rangeInputs = [0, 1].map(() =>
    createElement("input", { type: "number", step: "any", oninput: () => this.#readRange() }),
  );
  #head = createElement("thead");
  #body = createElement("tbody");
  #pager = createDiv("toolbar");
  #downloadStatus = new StatusMessage();
  #emptyState = createParagraph("empty", "There are no trials yet.");
  #content = createDiv(
    "",
    this.#plot.element,
    createDiv(
      "toolbar",
      createField("Search", this.#search),
      createField("Range of", this.#rangeColumn),
      createField("from", this.#rangeInputs[0]),
      createField("to", this.#rangeInputs[1]),
      createButton("Clear filters", () => this.#clearFilters()),
      ...["xlsx", "csv"].map((format) =>
        createButton(`Export all as ${format}`, () =>
          this.#downloadStatus.runAction("Writing…", () => this.study.downloadSheet(`trials.${format}`)),
        ),
      ),
    ),
    this.#downloadStatus.element,
    createDiv("trial-list", createTable("Trials", this.#head, this.#body)),
    this.#pager,
  );
  element = createDiv("", this.#emptyState, this.#content);

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    this.#body.onpointerleave = () => this.#plot.highlightTrial(null);
    let drawnWidth = 0;
    new ResizeObserver(
      ([
        {
          contentRect: { width },
        },
      ]) => {
        if (drawnWidth && width && width !== drawnWidth) {
          requestAnimationFrame(() => this.update());
        }
        drawnWidth = width;
      },
    ).observe(this.element);
  }

  update() {
    const { trials, schema } = this.study;
    this.#content.hidden = trials.length === 0;
    this.#emptyState.hidden = trials.length > 0;
    const variables = listVariableColumns(this.study);
    const outputs = listOutputColumns(this.study);
    const columns = [ID_COLUMN, createStateColumn(this.study), ...outputs, ...variables, NOTE_COLUMN];
    const axes = [...outputs, ...variables].filter((column) => column.isAxis);
    const matches = trials.filter((trial) => this.#matchesFilters(trial, columns));
    this.#plot.draw(
      axes,
      trials,
      new Set(matches),
      this.#ranges,
      outputs[
        Math.max(
          schema.outputs.findIndex((output) => output.is_objective),
          0,
        )
      ],
    );
    this.#showRangeColumns([...outputs, ...variables].filter((column) => !column.isText));
    this.#showTable(columns, sortTrials(matches, columns[this.#sort.index] ?? ID_COLUMN, this.#sort.direction));
  }

  /**
   * @param {Trial} trial
   * @param {Column[]} columns
   */
  #matchesFilters(trial, columns) {
    const query = this.#search.value.trim().toLowerCase();
    const isInRange = (/** @type {Column} */ column) => {
      const range = column.isAxis && this.#ranges.get(column.name);
      return !range || (range[0] <= getPosition(column, trial) && getPosition(column, trial) <= range[1]);
    };
    return (
      columns.every(isInRange) &&
      (!query ||
        columns.some((column) => {
          const value = column.getValue(trial);
          return typeof value !== "number" && formatValue(value).toLowerCase().includes(query);
        }))
    );
  }

  /**
   * @param {Column[]} columns
   * @param {Trial[]} trials
   */
  #showTable(columns, trials) {
    const pageCount = Math.max(Math.ceil(trials.length / PAGE_SIZE), 1);
    this.#pageIndex = Math.min(this.#pageIndex, pageCount - 1);
    replaceChildren(
      this.#head,
      createElement("tr", {}, ...columns.map((column, index) => this.#createSortHeading(column, index))),
    );
    replaceChildren(
      this.#body,
      ...trials.slice(this.#pageIndex * PAGE_SIZE, (this.#pageIndex + 1) * PAGE_SIZE).map((trial) => {
        const row = createTrialRow(this.study, trial, columns.slice(1), "trials");
        ["pointerenter", "focusin"].forEach((type) =>
          row.addEventListener(type, () => this.#plot.highlightTrial(trial)),
        );
        return row;
      }),
    );
    const createPageButton = (/** @type {string} */ text, /** @type {number} */ index) =>
      pageCount > 1 &&
      Object.assign(
        createButton(text, () => {
          this.#pageIndex = index;
          this.update();
        }),
        { id: `page-${text}`, disabled: index < 0 || index >= pageCount },
      );
    replaceChildren(
      this.#pager,
      createPageButton("Previous", this.#pageIndex - 1),
      createPageButton("Next", this.#pageIndex + 1),
      createElement(
        "span",
        { className: "note" },
        `${trials.length} of ${this.study.trials.length} trials match. Page ${this.#pageIndex + 1} of ${pageCount}.`,
      ),
    );
  }

  /**
   * @param {Column} column
   * @param {number} index
   */
  #createSortHeading(column, index) {
    const direction = this.#sort.index === index ? this.#sort.direction : 0;
    const button = createButton(column.name, () => {
      this.#sort = { index, direction: -direction || 1 };
      this.#applyFilters();
    });
    button.id = `sort-${index}`;
    return Object.assign(createHeading(column, button), {
      ariaSort: direction ? (direction > 0 ? "ascending" : "descending") : null,
    });
  }

  /** @param {Column[]} columns */
  #showRangeColumns(columns) {
    const { options } = this.#rangeColumn;
    if (columns.length !== options.length || columns.some(({ name }, index) => name !== options[index].value)) {
      replaceChildren(this.#rangeColumn, ...columns.map(({ name }) => new Option(name, name)));
    }
  }

  #showRange() {
    const range = this.#ranges.get(this.#rangeColumn.value);
    this.#rangeInputs.forEach((input, end) => {
      input.value = range && Number.isFinite(range[end]) ? formatValue(range[end]) : "";
    });
  }

  #readRange() {
    const [low, high] = this.#rangeInputs.map((input) => input.valueAsNumber);
    this.#ranges.delete(this.#rangeColumn.value);
    if (!Number.isNaN(low) || !Number.isNaN(high)) {
      this.#ranges.set(this.#rangeColumn.value, [
        Number.isNaN(low) ? -Infinity : low,
        Number.isNaN(high) ? Infinity : high,
      ]);
    }
    this.#applyFilters();
  }

  /**
   * @param {string} name
   * @param {[number, number] | null} range
   */
  #setRange(name, range) {
    this.#ranges.delete(name);
    if (range) {
      this.#ranges.set(name, range);
    }
    if ([...this.#rangeColumn.options].some((option) => option.value === name)) {
      this.#rangeColumn.value = name;
    }
    this.#showRange();
    this.#applyFilters();
  }

  #clearFilters() {
    this.#ranges.clear();
    this.#search.value = "";
    this.#showRange();
    this.#applyFilters();
  }

  #applyFilters() {
    this.#pageIndex = 0;
    this.update();
  }
}
