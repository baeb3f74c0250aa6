/** @file Sorts a report table when one of its column headers is clicked. */

/** @typedef {{textContent: string, dataset: {value?: string}}} Cell `data-value` is the number before rounding. */

/**
 * Compare two cells by number, and then by text. Blank cells sort last in both directions.
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction 1 for ascending, or -1 for descending.
 */
export function compareCells(a, b, direction) {
  const blankOrder = Number(a.textContent === "") - Number(b.textContent === "");
  if (blankOrder) return blankOrder;
  const numericOrder = Number(a.dataset.value) - Number(b.dataset.value); // NaN for text cells.
  return direction * (numericOrder || a.textContent.localeCompare(b.textContent));
}

/**
 * If the click is on a column header, sort by that column. A second click reverses the order.
 * @param {MouseEvent} event
 */
export function handleTableClick({ target }) {
  const header = target instanceof Element ? target.closest(".table:not(.grouped) th") : null;
  const body = header?.closest("table")?.tBodies[0];
  if (!(header instanceof HTMLTableCellElement) || !body) return;
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const sibling of header.parentElement?.children ?? []) sibling.ariaSort = null;
  header.ariaSort = direction === 1 ? "ascending" : "descending";
  const column = header.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], direction)));
}
