import assert from "node:assert/strict";
import { test } from "node:test";

import { compareCells } from "../../logreg_lab/frontend/shell/table_sort.js";

function sortCells(cells, direction) {
  return cells
    .map(([textContent, value]) => ({ textContent, dataset: { value } }))
    .sort((a, b) => compareCells(a, b, direction))
    .map((cell) => cell.textContent);
}

test("numbers sort by their unrounded value", () => {
  const larger = ["1,000", "1000.2"];
  const smaller = ["9", "9.4"];
  assert.deepEqual(sortCells([larger, smaller], 1), ["9", "1,000"]);
});

test("text sorts alphabetically", () => {
  assert.deepEqual(sortCells([["b"], ["a"]], 1), ["a", "b"]);
});

test("blank cells sort last in both directions", () => {
  const cells = [[""], ["1", "1"], ["2", "2"]];
  assert.deepEqual(sortCells(cells, 1), ["1", "2", ""]);
  assert.deepEqual(sortCells(cells, -1), ["2", "1", ""]);
});
