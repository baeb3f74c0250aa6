import assert from "node:assert/strict";
import { test } from "node:test";

import { clipSegment, createProjection } from "../../logreg_lab/frontend/player/projection.js";
import { getPathPoints } from "../../logreg_lab/frontend/player/surface.js";

const VIEWPORT = { left: 10, top: 20, width: 300, height: 200 };
const DIAGONAL = [0, 0.25, 0.5, 1].map((value) => [value, value, value]);
const CUBE_CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [bits & 1, (bits >> 1) & 1, bits >> 2]);

function isInViewport({ x, y }) {
  return x > 9.99 && x < 310.01 && y > 19.99 && y < 220.01;
}

test("the cube fits the viewport from every direction", () => {
  for (let azimuth = 0; azimuth < 360; azimuth += 15) {
    for (const elevation of [5, 30, 80]) {
      const corners = CUBE_CORNERS.map(createProjection({ azimuth, elevation }, VIEWPORT));
      assert.ok(corners.every(isInViewport), `azimuth ${azimuth}, elevation ${elevation}`);
    }
  }
});

test("a higher cost is drawn higher", () => {
  const project = createProjection({ azimuth: 40, elevation: 30 }, VIEWPORT);
  assert.ok(project([0.2, 0.7, 0.9]).y < project([0.2, 0.7, 0.1]).y);
});

test("a segment that crosses the cube is cut at its faces", () => {
  assert.deepEqual(clipSegment([-1, 0.5, 0], [3, 0.5, 1]), [
    [0, 0.5, 0.25],
    [1, 0.5, 0.5],
  ]);
});

test("a segment that passes a corner of the cube is omitted", () => {
  assert.equal(clipSegment([-1, 0.5, 0.5], [0.5, 2, 0.5]), null);
});

test("a segment that is parallel to a face and outside it is omitted", () => {
  assert.equal(clipSegment([0.2, 0.5, 2], [0.8, 0.5, 2]), null);
});

test("a run's path ends between two frames' points", () => {
  assert.deepEqual(getPathPoints({ points: DIAGONAL }, 1.5), [DIAGONAL[0], DIAGONAL[1], [0.375, 0.375, 0.375]]);
});

test("a sweep's frame has only its own run", () => {
  assert.deepEqual(getPathPoints({ points: DIAGONAL, points_per_frame: 2 }, 1), DIAGONAL.slice(2));
});
