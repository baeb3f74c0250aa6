/** @file Finds the frame and the texts that belong to the sliders' current stops. */

/** @import { TextTable } from "./types.js" */

/**
 * Return the frame position for the sliders, in row-major order. Only the last slider contributes a fraction.
 * @param {{position: number, index: number, stopCount: number}[]} sliders
 */
export function computeFramePosition(sliders) {
  let framePosition = 0;
  for (const slider of sliders) {
    const offset = slider === sliders.at(-1) ? slider.position : slider.index;
    framePosition = framePosition * slider.stopCount + offset;
  }
  return framePosition;
}

/**
 * @param {TextTable} table
 * @param {{index: number}[]} sliders
 */
export function lookUpText({ texts, indices, strides }, sliders) {
  const offset = sliders.reduce((total, slider, dimension) => total + slider.index * strides[dimension], 0);
  return texts[indices ? indices[offset] : offset];
}

/**
 * Return the index of the first element of `values` that is nearest to `target`.
 * @param {number[]} values
 * @param {number} target
 */
export function findNearestIndex(values, target) {
  const distances = values.map((value) => Math.abs(value - target));
  return distances.indexOf(Math.min(...distances));
}
