/** @file A trace that depends on two sliders, for which a frame per pair of values would be too much to send. */

import { clamp } from "../player/axes.js";

/** @import { Points } from "../player/types.js" */
/** @import { LinearCoordinate, LinearTrackSpec, LookupTable } from "./types.js" */

/**
 * Evaluate a sampled function, by linear interpolation inside the table and linear extrapolation outside it.
 * @param {LookupTable} table
 * @param {number} input
 */
export function evaluateTable({ from, step, values }, input) {
  const position = (input - from) / step;
  const index = clamp(Math.floor(position), 0, values.length - 2);
  return values[index] + (position - index) * (values[index + 1] - values[index]);
}

/**
 * @param {LinearCoordinate} coordinate
 * @param {number[]} sliderValues
 */
function computeCoordinates({ base, slopes, table }, sliderValues) {
  return base.map((intercept, pointIndex) => {
    const sum = sliderValues.reduce(
      (total, value, sliderIndex) => total + value * (slopes[sliderIndex]?.[pointIndex] ?? 0),
      intercept ?? NaN,
    );
    return table ? evaluateTable(table, sum) : sum;
  });
}

/** A track whose coordinates are linear in the sliders' values, optionally followed by a lookup table. */
export class LinearTrack {
  #spec;
  #sliders;

  /**
   * @param {number} traceIndex
   * @param {LinearTrackSpec} spec
   * @param {{value: number}[]} sliders
   */
  constructor(traceIndex, spec, sliders) {
    this.traceIndex = traceIndex;
    this.#spec = spec;
    this.#sliders = sliders;
  }

  /**
   * Return the points for the sliders' current values.
   * @returns {Points}
   */
  getPoints() {
    const sliderValues = this.#sliders.map((slider) => slider.value);
    return { x: computeCoordinates(this.#spec.x, sliderValues), y: computeCoordinates(this.#spec.y, sliderValues) };
  }
}
