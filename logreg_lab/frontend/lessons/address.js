/** @file The sliders' positions in the URL, such as `?sliders=0.25,-6`. They are values, in the sliders' order. */

import { findNearestIndex } from "./indexing.js";

/** @import { SliderSpec } from "./types.js" */

/** `AppConfig.lesson_sliders` declares the same key. */
export const SLIDERS_URL_KEY = "sliders";
/** This many digits tell any two stops apart, and omit the rounding error in a value such as 0.1 × 3. */
const VALUE_DIGITS = 12;

/**
 * Return the URL's text for the stops at `indices`. It is empty if they are the initial stops.
 * @param {SliderSpec[]} specs
 * @param {number[]} indices
 */
export function formatSliderStops(specs, indices) {
  if (specs.every((spec, slider) => indices[slider] === spec.initial_index)) return "";
  return specs.map((spec, slider) => Number(spec.values[indices[slider]].toPrecision(VALUE_DIGITS))).join(",");
}

/**
 * Return the index of each slider's nearest stop to its value in `text`, or of its initial stop if it has no value.
 * @param {SliderSpec[]} specs
 * @param {string} text
 */
export function parseSliderStops(specs, text) {
  const values = text.split(",").map((item) => Number(item.trim() || NaN));
  if (!values.every(Number.isFinite)) values.length = 0;
  return specs.map((spec, slider) =>
    slider < values.length ? findNearestIndex(spec.values, values[slider]) : spec.initial_index,
  );
}
