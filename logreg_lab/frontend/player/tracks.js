/** @file The points of an animated trace. Python computes the frames, and this module interpolates between them. */

import { clamp, getAxisSpan, interpolateOnAxis } from "./axes.js";

/** @import { Axis, Layout, PackedArray, Points, TrackSpec } from "./types.js" */

// Squared distances, in units of the plot area's width and height.
/** A point that is farther than this from the other outline has no counterpart on it. */
const MAX_SQUARED_DISTANCE = 0.01;
/** A segment that ends farther than this from a point is skipped without computing the projection. */
const MAX_SQUARED_ENDPOINT_DISTANCE = 0.015;

/**
 * Decode an array. Values that are the same in every frame are sent once, and are repeated here up to `length`.
 * @param {PackedArray} packed
 * @param {number} length
 */
export function unpackArray({ origin, size, bytes }, length) {
  const binary = atob(bytes.replaceAll("-", "+").replaceAll("_", "/"));
  const octets = new Uint8Array(binary.length);
  for (let index = 0; index < octets.length; index++) octets[index] = binary.charCodeAt(index);
  const offsets = size === 4 ? new Float32Array(octets.buffer) : new Float64Array(octets.buffer);
  const values = new Float64Array(length);
  for (let index = 0; index < length; index++) values[index] = origin + offsets[index % offsets.length];
  return values;
}

/**
 * Project each point onto the nearest segment of `outline`. A point with no segment nearby keeps its coordinates.
 * @param {Points} points
 * @param {Points} outline
 * @param {Layout} layout
 * @returns {Points}
 */
export function projectOntoOutline(points, outline, layout) {
  const width = getAxisSpan(layout.xaxis);
  const height = getAxisSpan(layout.yaxis);
  const x = points.x.slice();
  const y = points.y.slice();
  for (let index = 0; index < x.length; index++) {
    let minSquaredDistance = MAX_SQUARED_DISTANCE;
    for (let end = 1; end < outline.x.length; end++) {
      const offsetX = (points.x[index] - outline.x[end]) / width;
      const offsetY = (points.y[index] - outline.y[end]) / height;
      const isNear = offsetX * offsetX + offsetY * offsetY < MAX_SQUARED_ENDPOINT_DISTANCE; // False for NaN.
      if (!isNear) continue;
      const segmentX = (outline.x[end - 1] - outline.x[end]) / width;
      const segmentY = (outline.y[end - 1] - outline.y[end]) / height;
      const squaredLength = segmentX * segmentX + segmentY * segmentY;
      const fraction = clamp((offsetX * segmentX + offsetY * segmentY) / squaredLength, 0, 1);
      const squaredDistance = (offsetX - fraction * segmentX) ** 2 + (offsetY - fraction * segmentY) ** 2;
      if (squaredDistance < minSquaredDistance) {
        minSquaredDistance = squaredDistance;
        x[index] = outline.x[end] + fraction * segmentX * width;
        y[index] = outline.y[end] + fraction * segmentY * height;
      }
    }
  }
  return { x, y };
}

/**
 * Interpolate one coordinate of all points. If the lengths differ, the trace is a path that grows at its tip.
 * @param {Axis} axis
 * @param {Points["x"]} start
 * @param {Points["x"]} end
 * @param {number} fraction
 */
function interpolateCoordinates(axis, start, end, fraction) {
  if (start.length === end.length) {
    return start.map((value, index) => interpolateOnAxis(axis, value, end[index], fraction));
  }
  const tip = interpolateOnAxis(axis, start[start.length - 1], end[end.length - 1], fraction);
  return [...start, tip];
}

/** A track whose points are given for each frame. */
export class KeyframeTrack {
  #spec;
  #layout;
  #x;
  #y;
  /** @type {{halfFrame: number, points: Points} | null} */
  #cachedProjection = null;

  /**
   * @param {TrackSpec} spec
   * @param {Layout} layout
   */
  constructor(spec, layout) {
    const pointCount = Math.max(...spec.ends);
    this.traceIndex = spec.trace;
    this.#spec = spec;
    this.#layout = layout;
    this.#x = unpackArray(spec.x, pointCount);
    this.#y = unpackArray(spec.y, pointCount);
  }

  /**
   * Return the points at `position`, a frame index that may be fractional.
   * @param {number} position
   * @returns {Points}
   */
  getPoints(position) {
    const points = this.#getStoredPoints(position);
    return this.#spec.has_logit_y ? { x: points.x, y: points.y.map((z) => 1 / (1 + Math.exp(-z))) } : points;
  }

  /**
   * @param {number} position
   * @returns {Points}
   */
  #getStoredPoints(position) {
    if (this.#spec.skips_interpolation) return this.#getFrame(Math.round(position));
    const frame = Math.floor(position);
    const fraction = position - frame;
    if (!fraction) return this.#getFrame(frame);
    const previous = this.#getFrame(frame);
    const next = this.#getFrame(frame + 1);
    if (!this.#spec.has_unpaired_points) return this.#interpolate(previous, next, fraction);
    // The points of the two frames do not correspond, so those of the nearer frame move towards the other outline.
    if (fraction > 0.5) return this.#interpolate(next, this.#getProjection(position, next, previous), 1 - fraction);
    return this.#interpolate(previous, this.#getProjection(position, previous, next), fraction);
  }

  /**
   * @param {number} frame
   * @returns {Points}
   */
  #getFrame(frame) {
    const start = this.#spec.starts[frame];
    const end = this.#spec.ends[frame];
    if (start < end) return { x: this.#x.subarray(start, end), y: this.#y.subarray(start, end) };
    return { x: [NaN], y: [NaN] };
  }

  /**
   * Return `points` projected onto `outline`. The result is cached, since it is constant for half a frame.
   * @param {number} position
   * @param {Points} points
   * @param {Points} outline
   */
  #getProjection(position, points, outline) {
    const halfFrame = Math.ceil(2 * position);
    if (this.#cachedProjection?.halfFrame !== halfFrame) {
      this.#cachedProjection = { halfFrame, points: projectOntoOutline(points, outline, this.#layout) };
    }
    return this.#cachedProjection.points;
  }

  /**
   * @param {Points} start
   * @param {Points} end
   * @param {number} fraction
   */
  #interpolate(start, end, fraction) {
    return {
      x: interpolateCoordinates(this.#layout.xaxis, start.x, end.x, fraction),
      y: interpolateCoordinates(this.#layout.yaxis, start.y, end.y, fraction),
    };
  }
}
