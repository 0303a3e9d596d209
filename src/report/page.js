// Makes the tables of trials sortable. Rows beyond the first tbody are in a hidden one, since a
// browser takes seconds to lay out thousands.

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Cells without a value come last in either direction.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} heading
 * @param {number} direction
 */
function sortRows(rows, heading, direction) {
  const isText = heading.classList.contains("text");
  const keyed = rows.map((row) => {
    const text = row.cells[heading.cellIndex].textContent.trim();
    const number = parseFloat(text);
    return { row, text, number, isBlank: isText ? text === "" : Number.isNaN(number) };
  });
  keyed.sort(
    (a, b) =>
      Number(a.isBlank) - Number(b.isBlank) ||
      direction * (isText ? collator.compare(a.text, b.text) : a.number - b.number || 0),
  );
  return keyed.map(({ row }) => row);
}

/**
 * @param {string} text
 * @param {() => void} onClick
 */
function createButton(text, onClick) {
  const element = document.createElement("button");
  element.textContent = text;
  element.addEventListener("click", onClick);
  return element;
}

/** @param {Element} section */
export function makeSortable(section) {
  const [visibleBody, hiddenBody] = section.querySelectorAll("tbody");
  const rows = [...visibleBody.rows, ...(hiddenBody?.rows ?? [])];
  const headings = [...section.querySelectorAll("tr")[0].cells];
  let sortedRows = rows;
  let visibleCount = visibleBody.rows.length;

  function renderRows() {
    const fragment = document.createDocumentFragment();
    sortedRows.slice(0, visibleCount).forEach((row) => fragment.append(row));
    visibleBody.replaceChildren(fragment);
  }

  for (const heading of headings) {
    heading.replaceChildren(
      createButton(heading.textContent, () => {
        const ascending = heading.ariaSort !== "ascending";
        headings.forEach((other) => {
          other.ariaSort = null;
        });
        heading.ariaSort = ascending ? "ascending" : "descending";
        sortedRows = sortRows(rows, heading, ascending ? 1 : -1);
        renderRows();
      }),
    );
  }
  if (hiddenBody) {
    const note = document.createElement("p");
    note.className = "note";
    note.textContent = `The first ${visibleCount} of ${rows.length} in this order are shown.`;
    const button = createButton(`Show all ${rows.length}`, () => {
      visibleCount = rows.length;
      renderRows();
      note.remove();
      button.remove();
    });
    section.append(note, button);
  }
}

document.querySelectorAll(".trials").forEach(makeSortable);

addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((details) => {
    details.open = true;
  });
});
