import assert from "node:assert/strict";
import { test } from "node:test";

import { formatSliderStops, parseSliderStops } from "../../logreg_lab/frontend/lessons/address.js";
import { computeFramePosition, findNearestIndex, lookUpText } from "../../logreg_lab/frontend/lessons/indexing.js";
import { evaluateTable, LinearTrack } from "../../logreg_lab/frontend/lessons/linear_track.js";

const SQUARES = { from: 1, step: 1, values: [1, 4, 9] };
const SLIDER_SPECS = [
  { values: [0.1, 0.1 * 3, 1], initial_index: 0 },
  { values: [-6, 0, 6], initial_index: 1 },
];

function createSlider(position, stopCount) {
  return { position, index: Math.floor(position), stopCount };
}

test("only the last slider gives the frame position a fraction", () => {
  assert.equal(computeFramePosition([createSlider(2.5, 3), createSlider(4.25, 10)]), 24.25);
});

test("a text with stride 0 ignores that slider", () => {
  const table = { texts: ["a", "b", "c"], strides: [1, 0] };
  assert.equal(lookUpText(table, [createSlider(1, 3), createSlider(7, 10)]), "b");
});

test("findNearestIndex finds the nearest of unevenly spaced values", () => {
  assert.equal(findNearestIndex([0.1, 1, 10], 5), 1);
});

test("a table is interpolated between its entries", () => {
  assert.equal(evaluateTable(SQUARES, 2.5), 6.5);
});

test("a table is extrapolated beyond both ends", () => {
  assert.equal(evaluateTable(SQUARES, 0), -2);
  assert.equal(evaluateTable(SQUARES, 4), 14);
});

test("a linear track combines the sliders' values", () => {
  const x = { base: [1, 2], slopes: [[10, 20], null] };
  const y = { base: [0, 0], slopes: [null, [1, 0.5]], table: SQUARES };
  const track = new LinearTrack(0, { x, y }, [{ value: 3 }, { value: 2 }]);
  assert.deepEqual(track.getPoints(), { x: [31, 62], y: [4, 1] });
});

test("a null base breaks a linear track's line", () => {
  const coordinate = { base: [null], slopes: [[1]] };
  assert.deepEqual(new LinearTrack(0, { x: coordinate, y: coordinate }, [{ value: 1 }]).getPoints().x, [NaN]);
});

test("a repeated text is looked up through its index", () => {
  assert.equal(lookUpText({ texts: ["a", "b"], indices: [1, 1, 0], strides: [1] }, [createSlider(1, 3)]), "b");
});

test("the URL has the sliders' values without rounding error", () => {
  assert.equal(formatSliderStops(SLIDER_SPECS, [1, 0]), "0.3,-6");
});

test("the URL has no values for the initial stops", () => {
  assert.equal(formatSliderStops(SLIDER_SPECS, [0, 1]), "");
});

for (const [text, expected] of Object.entries({ "0.9,-100": [2, 0], 0.3: [1, 1], "": [0, 1], "1,high": [0, 1] })) {
  test(`the URL's text "${text}" selects the stops ${expected}`, () => {
    assert.deepEqual(parseSliderStops(SLIDER_SPECS, text), expected);
  });
}
