import assert from "node:assert/strict";
import { test } from "node:test";

import { clearUnchangedPixels } from "../../logreg_lab/frontend/player/capture.js";
import { scaleTrace } from "../../logreg_lab/frontend/player/chart.js";
import { buildPathData, buildPlaceholderPoints } from "../../logreg_lab/frontend/player/plotly_compat.js";

test("a NaN starts a new subpath", () => {
  const points = { x: [0, 1, NaN, 2, 3], y: [4, 5, NaN, 6, 7] };
  const formatPoint = (x, y) => `${x},${y}`;
  assert.equal(buildPathData(points, formatPoint), "M0,4L1,5M2,6L3,7");
});

test("each marker has a placeholder inside the axes", () => {
  const layout = { xaxis: { range: [0, 4] }, yaxis: { range: [0, 4], type: "log" } };
  assert.deepEqual(buildPlaceholderPoints({ mode: "markers" }, layout, 4), { x: [1, 2, 3, 1], y: [10, 1000, 100, 10] });
});

test("scaleTrace scales a copy of the marker sizes and the line width", () => {
  const trace = Object.freeze({ marker: Object.freeze({ size: [1, 2] }), line: Object.freeze({ width: 3 }) });
  assert.deepEqual(scaleTrace(trace, 2), { marker: { size: [2, 4] }, line: { width: 6 } });
});

test("pixels that equal the previous frame's become transparent", () => {
  const pixels = Uint32Array.of(7, 9);
  clearUnchangedPixels(pixels, Uint32Array.of(7, 8));
  assert.deepEqual([...pixels], [0, 9]);
});

test("the previous frame is updated with the changed pixels", () => {
  const previousPixels = Uint32Array.of(7, 8);
  clearUnchangedPixels(Uint32Array.of(7, 9), previousPixels);
  assert.deepEqual([...previousPixels], [7, 9]);
});
