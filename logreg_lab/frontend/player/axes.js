/** @file Arithmetic on linear and logarithmic axes. */

/** @import { Axis } from "./types.js" */

/**
 * Limit `value` to the interval from `min` to `max`.
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export function clamp(value, min, max) {
  return Math.max(min, Math.min(max, value));
}

/**
 * Return the length of the axis's range.
 * @param {Axis} axis
 */
export function getAxisSpan({ range: [low, high] }) {
  return high - low;
}

/**
 * Return the data value at `fraction` of the axis's length.
 * @param {Axis} axis
 * @param {number} fraction
 */
export function getAxisValue(axis, fraction) {
  const coordinate = axis.range[0] + fraction * getAxisSpan(axis);
  return axis.type === "log" ? 10 ** coordinate : coordinate;
}

/**
 * Return the value that the axis draws at `fraction` of the distance from `start` to `end`.
 * @param {Axis} axis
 * @param {number} start
 * @param {number} end
 * @param {number} fraction
 */
export function interpolateOnAxis(axis, start, end, fraction) {
  return axis.type === "log" ? start * (end / start) ** fraction : start + (end - start) * fraction;
}
