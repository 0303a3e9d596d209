// A parallel-coordinates plot. Dragging along an axis selects a range.

import { createDiv, createParagraph } from "./dom.js";
import { formatValue } from "./format.js";

const MAX_LINE_COUNT = 600; // each of the matching and of the other trials
const COLOR_COUNT = 5;
const HEIGHT = 260;
const TOP = 36;
const BOTTOM = HEIGHT - 26;
const MISSING_Y = HEIGHT - 6;
const MIN_AXIS_SPACING = 84;
const MAX_TICK_COUNT = 12;
const CHARACTER_WIDTH = 7.5;
const MIN_DRAG_PIXELS = 4;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function createSvgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
}

/**
 * A number, or the index of a category; NaN where the trial has neither.
 * @param {Column} column
 * @param {Trial} trial
 */
export function getPosition(column, trial) {
  const value = column.getValue(trial);
  const position = column.levels ? column.levels.indexOf(value) : value;
  return typeof position === "number" && !(column.levels && position < 0) ? position : NaN;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} maxCount
 */
function sampleEvenly(items, maxCount) {
  const stride = Math.ceil(items.length / maxCount);
  return items.filter((_, index) => index % stride === 0);
}

class Axis {
  low = Infinity;
  high = -Infinity;

  /**
   * @param {Column} column
   * @param {Trial[]} trials
   */
  constructor(column, trials) {
    this.column = column;
    const positions = column.levels ? [0, column.levels.length - 1] : trials.map((trial) => getPosition(column, trial));
    for (const position of positions.filter(Number.isFinite)) {
      this.low = Math.min(this.low, position);
      this.high = Math.max(this.high, position);
    }
    const isLog = column.log && this.low > 0;
    this.toScale = isLog ? Math.log : Number;
    this.fromScale = isLog ? Math.exp : Number;
    this.span = this.toScale(this.high) - this.toScale(this.low);
  }

  /** @param {number} position */
  toPixel(position) {
    const clamped = Math.min(Math.max(position, this.low), this.high);
    const fraction = this.span ? (this.toScale(clamped) - this.toScale(this.low)) / this.span : 0.5;
    return Number.isNaN(position) ? MISSING_Y : BOTTOM - fraction * (BOTTOM - TOP);
  }

  /** @param {number} pixel */
  fromPixel(pixel) {
    return this.fromScale(this.toScale(this.low) + (this.span * (BOTTOM - pixel)) / (BOTTOM - TOP));
  }

  /** @returns {[number, string][]} */
  listTicks() {
    return this.column.levels
      ? sampleEvenly(
          this.column.levels.map((level, index) => [index, String(level)]),
          MAX_TICK_COUNT,
        )
      : [...new Set([this.low, this.high])].map((value) => [value, formatValue(value, 4)]);
  }
}

export class ParallelPlot {
  /** @type {Axis[]} */
  #axes = [];
  #spacing = MIN_AXIS_SPACING;
  #highlight = createSvgElement("path", { class: "highlight" });
  #svg = createSvgElement("svg", {
    class: "parallel",
    role: "img",
    height: HEIGHT,
    "aria-label": "Parallel coordinates of the trials in the table",
  });
  #caption = createParagraph("note");
  element = createDiv("", createDiv("scroll", this.#svg), this.#caption);
  #isDragging = false;

  /** @param {(column: Column, range: [number, number] | null) => void} onSelectRange */
  constructor(onSelectRange) {
    this.onSelectRange = onSelectRange;
  }

  /**
   * @param {Column[]} columns
   * @param {Trial[]} trials
   * @param {Set<Trial>} matches
   * @param {Map<string, [number, number]>} ranges by column name
   * @param {Column | undefined} colorColumn
   */
  draw(columns, trials, matches, ranges, colorColumn) {
    if (this.#isDragging) {
      return;
    }
    this.#axes = columns.map((column) => new Axis(column, trials)).filter((axis) => axis.low <= axis.high);
    this.#spacing = Math.max(MIN_AXIS_SPACING, Math.floor(this.element.clientWidth / this.#axes.length));
    this.#svg.setAttribute("width", String(this.#spacing * this.#axes.length || 0));
    const getColorValue = (/** @type {Trial} */ trial) => (colorColumn ? getPosition(colorColumn, trial) : NaN);
    const colored = sampleEvenly(
      [...matches]
        .filter((trial) => !Number.isNaN(getColorValue(trial)))
        .sort((a, b) => getColorValue(a) - getColorValue(b)),
      MAX_LINE_COUNT,
    );
    const getQuantile = (/** @type {number} */ color) =>
      colored.filter((_, rank) => Math.floor((COLOR_COUNT * rank) / colored.length) === color);
    this.#svg.replaceChildren(
      this.#createLines(
        "filtered",
        trials.filter((trial) => !matches.has(trial)),
      ),
      this.#createLines(
        "no-result",
        [...matches].filter((trial) => Number.isNaN(getColorValue(trial))),
      ),
      ...Array.from({ length: COLOR_COUNT }, (_, color) => this.#createLines(`quantile-${color}`, getQuantile(color))),
      this.#highlight,
      ...this.#axes.map((axis, index) => this.#createAxis(axis, index, ranges.get(axis.column.name))),
    );
    this.#caption.textContent =
      "Drag along an axis to filter, and click it to clear. A line below an axis has no value there." +
      (colorColumn ? ` From blue to orange: ${colorColumn.name}, low to high.` : "") +
      (trials.length > MAX_LINE_COUNT ? " With this many trials, an even sample is drawn." : "");
  }

  /** @param {Trial | null} trial */
  highlightTrial(trial) {
    this.#highlight.setAttribute("d", trial ? this.#formatPath(trial) : "");
  }

  /** @param {Trial} trial */
  #formatPath(trial) {
    return `M${this.#axes.map((axis, index) => `${(index + 0.5) * this.#spacing} ${axis.toPixel(getPosition(axis.column, trial)).toFixed(1)}`).join("L")}`;
  }

  /**
   * @param {string} className
   * @param {Trial[]} trials
   */
  #createLines(className, trials) {
    return createSvgElement("path", {
      class: className,
      d: sampleEvenly(trials, MAX_LINE_COUNT)
        .map((trial) => this.#formatPath(trial))
        .join(""),
    });
  }

  /**
   * @param {string} text
   * @param {number} y
   * @param {string} className
   */
  #createLabel(text, y, className) {
    const maxLength = Math.floor(this.#spacing / CHARACTER_WIDTH) - 1;
    return createSvgElement(
      "text",
      { y, class: className },
      text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text,
      createSvgElement("title", {}, text),
    );
  }

  /**
   * @param {Axis} axis
   * @param {number} index
   * @param {[number, number] | undefined} range
   */
  #createAxis(axis, index, range) {
    const brush = createSvgElement("path", {
      class: "brush",
      d: range ? `M0 ${axis.toPixel(range[0]) + 2}V${axis.toPixel(range[1]) - 2}` : "",
    });
    const handle = createSvgElement("rect", {
      class: "handle",
      x: -20,
      width: 40,
      y: TOP - 12,
      height: BOTTOM - TOP + 24,
    });
    handle.addEventListener("pointerdown", (event) => this.#trackDrag(event, axis, handle, brush));
    return createSvgElement(
      "g",
      { transform: `translate(${(index + 0.5) * this.#spacing})` },
      createSvgElement("path", { class: "axis", d: `M0 ${TOP}V${BOTTOM}` }),
      brush,
      this.#createLabel(axis.column.name, 14, "name"),
      ...axis.listTicks().map(([position, text]) => this.#createLabel(text, axis.toPixel(position) + 4, "")),
      handle,
    );
  }

  /**
   * @param {PointerEvent} start
   * @param {Axis} axis
   * @param {SVGElement} handle
   * @param {SVGElement} brush
   */
  #trackDrag(start, axis, handle, brush) {
    const getY = (/** @type {PointerEvent} */ event) => event.clientY - this.#svg.getBoundingClientRect().top;
    const startY = getY(start);
    let endY = startY;
    this.#isDragging = true;
    handle.setPointerCapture(start.pointerId);
    handle.onpointermove = (event) => brush.setAttribute("d", `M0 ${startY}V${(endY = getY(event))}`);
    handle.onpointerup = handle.onpointercancel = () => {
      this.#isDragging = false;
      const [low, high] = [Math.max(startY, endY), Math.min(startY, endY)].map((y) => axis.fromPixel(y));
      this.onSelectRange(axis.column, Math.abs(endY - startY) < MIN_DRAG_PIXELS ? null : [low, high]);
    };
  }
}
