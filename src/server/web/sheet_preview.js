// An uploaded sheet as a table, with each row's effect and each invalid cell's error.

import { createDiv, createElement, createSelect, createTable } from "./dom.js";
import { EFFECT_NAMES } from "./format.js";

const AUTOMATIC = "automatic";

/**
 * @param {SheetRow} row
 * @param {CellError[]} errors of the whole sheet
 * @param {number} columnCount
 */
function createRow(row, errors, columnCount) {
  const rowErrors = errors.filter((error) =>
    error.row_ranges.some(([first, last]) => first <= row.number && row.number <= last),
  );
  const createMessages = (/** @type {CellError[]} */ selected) =>
    selected.map(({ message }) => createDiv("cell-error", message));
  const cells = Array.from({ length: columnCount }, (_, column) => {
    const messages = createMessages(rowErrors.filter((error) => error.column === column));
    return createElement(
      "td",
      { className: messages.length ? "text long invalid" : "short-text" },
      row.cells[column],
      ...messages,
    );
  });
  const effect = [
    row.effect && (EFFECT_NAMES[row.effect] ?? row.effect),
    row.changes,
    row.outside && "outside the space",
  ];
  return createElement(
    "tr",
    { className: row.effect === "corrected" ? "corrected" : "" },
    createElement("th", { scope: "row" }, String(row.number)),
    createElement(
      "td",
      { className: "short-text effect" },
      effect.filter(Boolean).join(": "),
      ...createMessages(rowErrors.filter((error) => error.column === null || error.column >= columnCount)),
    ),
    ...cells,
  );
}

/**
 * @param {string} heading the column's name in the sheet
 * @param {number} index
 * @param {string[]} targets
 * @param {Map<string, string>} columnMap
 * @param {() => void} onChange
 */
function createMappingSelect(heading, index, targets, columnMap, onChange) {
  // A prefix keeps names apart from the value AUTOMATIC.
  const options = targets.map((name) => /** @type {[string, string]} */ ([`=${name}`, name]));
  const select = createSelect([[AUTOMATIC, "by its name"], ["=", "not at all"], ...options], {
    id: `column-map-${index}`,
    ariaLabel: `Read the column ${heading}`,
    value: columnMap.has(heading) ? `=${columnMap.get(heading)}` : AUTOMATIC,
  });
  select.onchange = () => {
    if (select.value === AUTOMATIC) {
      columnMap.delete(heading);
    } else {
      columnMap.set(heading, select.value.slice(1));
    }
    onChange();
  };
  return select;
}

/**
 * @param {SheetImport} preview
 * @param {string[]} targets the names under which a column can be read
 * @param {Map<string, string>} columnMap from a column to its target; the table edits it
 * @param {() => void} onMapChange
 */
export function createSheetPreview({ rows, errors, header_index: headerIndex }, targets, columnMap, onMapChange) {
  const columnCount = Math.max(...rows.map((row) => row.cells.length));
  const headings = Array.from({ length: columnCount }, (_, index) => {
    const heading = rows[headerIndex]?.cells[index];
    return createElement(
      "th",
      { scope: "col", className: "text" },
      heading && createMappingSelect(heading, index, targets, columnMap, onMapChange),
    );
  });
  const rowElements = rows.map((row) => createRow(row, errors, columnCount));
  rowElements[headerIndex]?.classList.add("best");
  const table = createTable(
    "The uploaded sheet",
    createElement(
      "thead",
      {},
      createElement("tr", {}, createElement("th", { className: "text", colSpan: 2 }, "Read this column"), ...headings),
    ),
    createElement("tbody", {}, ...rowElements),
  );
  table.classList.add("sheet");
  return table;
}
