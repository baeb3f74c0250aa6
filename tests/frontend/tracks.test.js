import assert from "node:assert/strict";
import { test } from "node:test";

import { getAxisValue } from "../../logreg_lab/frontend/player/axes.js";
import { KeyframeTrack, projectOntoOutline, unpackArray } from "../../logreg_lab/frontend/player/tracks.js";

const LINEAR_AXIS = { range: [0, 100] };
const LOG_AXIS = { range: [0, 2], type: "log" };
const LAYOUT = { xaxis: LINEAR_AXIS, yaxis: LINEAR_AXIS };

function packArray(offsets, origin = 0, ArrayType = Float64Array) {
  const bytes = Buffer.from(ArrayType.from(offsets).buffer).toString("base64url");
  return { origin, size: ArrayType.BYTES_PER_ELEMENT, bytes };
}

function createTrack({ x, y, starts, ends, layout = LAYOUT, ...flags }) {
  return new KeyframeTrack({ trace: 0, x: packArray(x), y: packArray(y), starts, ends, ...flags }, layout);
}

function toArrays({ x, y }) {
  return { x: [...x], y: [...y] };
}

const MOVING_POINT = { x: [0, 8], y: [1, 100], starts: [0, 1], ends: [1, 2] };

test("unpackArray adds float32 offsets to the origin in double precision", () => {
  assert.deepEqual([...unpackArray(packArray([0, 0.5], 1e12, Float32Array), 2)], [1e12, 1e12 + 0.5]);
});

test("unpackArray decodes the URL-safe characters of base64", () => {
  const packed = packArray([1.99999, -1e300, 0.49]);
  assert.match(packed.bytes, /-.*_|_.*-/);
  assert.deepEqual([...unpackArray(packed, 3)], [1.99999, -1e300, 0.49]);
});

test("unpackArray repeats values that were sent once", () => {
  assert.deepEqual([...unpackArray(packArray([1, 2]), 6)], [1, 2, 1, 2, 1, 2]);
});

test("a whole position gives that frame's points", () => {
  assert.deepEqual(toArrays(createTrack(MOVING_POINT).getPoints(1)), { x: [8], y: [100] });
});

test("a fractional position interpolates linearly", () => {
  assert.deepEqual(toArrays(createTrack(MOVING_POINT).getPoints(0.25)), { x: [2], y: [25.75] });
});

test("logits are interpolated before the sigmoid is applied", () => {
  const track = createTrack({ ...MOVING_POINT, y: [-100, 300], has_logit_y: true });
  assert.equal(track.getPoints(0.25).y[0], 0.5);
});

test("a log axis interpolates geometrically", () => {
  const track = createTrack({ ...MOVING_POINT, layout: { xaxis: LINEAR_AXIS, yaxis: LOG_AXIS } });
  assert.equal(track.getPoints(0.5).y[0], 10);
});

test("a track that snaps shows the nearest frame", () => {
  assert.deepEqual(toArrays(createTrack({ ...MOVING_POINT, skips_interpolation: true }).getPoints(0.6)), {
    x: [8],
    y: [100],
  });
});

test("a path grows at its tip", () => {
  const track = createTrack({ x: [0, 1, 3], y: [9, 5, 1], starts: [0, 0], ends: [2, 3] });
  assert.deepEqual(toArrays(track.getPoints(0.5)), { x: [0, 1, 2], y: [9, 5, 3] });
});

test("an empty frame gives one NaN point", () => {
  const track = createTrack({ x: [1], y: [1], starts: [0, 0], ends: [0, 1] });
  assert.deepEqual(toArrays(track.getPoints(0)), { x: [NaN], y: [NaN] });
});

test("unpaired outlines are interpolated from the nearer frame", () => {
  // A horizontal line moves from y = 0 to y = 4, and is traced with two points and then with three.
  const track = createTrack({
    x: [0, 8, 0, 4, 8],
    y: [0, 0, 4, 4, 4],
    starts: [0, 2],
    ends: [2, 5],
    has_unpaired_points: true,
  });
  assert.deepEqual([...track.getPoints(0.25).y], [1, 1]);
  assert.deepEqual([...track.getPoints(0.75).y], [3, 3, 3]);
});

test("projectOntoOutline leaves a distant point where it is", () => {
  const points = { x: [90], y: [90] };
  assert.deepEqual(projectOntoOutline(points, { x: [0, 8], y: [0, 0] }, LAYOUT), points);
});

test("projectOntoOutline does not bridge a gap in the outline", () => {
  const points = { x: [4], y: [1] };
  assert.deepEqual(projectOntoOutline(points, { x: [0, NaN, 8], y: [0, NaN, 0] }, LAYOUT), points);
});

test("getAxisValue undoes the logarithm of a log axis", () => {
  assert.equal(getAxisValue(LOG_AXIS, 0.5), 10);
});
