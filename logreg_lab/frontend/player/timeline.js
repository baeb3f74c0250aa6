/**
 * @file Conversions between the measures of progress through a run.
 *
 * - A *frame* is the index of a state that Python has sent. A long run has fewer frames than iterations.
 * - A *position* is a frame index that may be fractional.
 * - A *time* is in seconds of playback at normal speed.
 */

/**
 * Interpolate linearly in a table, as `numpy.interp` does. Outside the table, return the nearest end's output.
 * @param {number} value
 * @param {number[]} inputs In ascending order.
 * @param {number[]} outputs
 */
export function interpolate(value, inputs, outputs) {
  const upper = inputs.findIndex((input) => input > value);
  if (upper === -1) return outputs[outputs.length - 1];
  if (upper === 0) return outputs[0];
  const lower = upper - 1;
  const rise = outputs[upper] - outputs[lower];
  return outputs[lower] + (rise * (value - inputs[lower])) / (inputs[upper] - inputs[lower]);
}

/** The time and the iteration of each frame of a run. */
export class Timeline {
  #frames;

  /**
   * @param {number[]} times
   * @param {number[]} iterations
   */
  constructor(times, iterations) {
    this.times = times;
    this.iterations = iterations;
    this.lastFrame = times.length - 1;
    this.duration = times[this.lastFrame];
    this.lastIteration = iterations[this.lastFrame];
    this.#frames = [...times.keys()];
  }

  /** @param {number} time */
  getPositionAtTime(time) {
    return interpolate(time, this.times, this.#frames);
  }

  /**
   * Return the iteration at `time`, which is fractional between frames.
   * @param {number} time
   */
  getIterationAtTime(time) {
    return interpolate(time, this.times, this.iterations);
  }

  /** @param {number} iteration */
  getTimeOfIteration(iteration) {
    return interpolate(iteration, this.iterations, this.times);
  }

  /**
   * Return the last frame that is not after `iteration`.
   * @param {number} iteration
   */
  findFrameAtOrBefore(iteration) {
    return this.iterations.findLastIndex((frameIteration) => frameIteration <= iteration);
  }

  /**
   * Return the frame nearest to `position`. The last frame, which shows the verdict, is only reached at the very end.
   * @param {number} position
   */
  roundToFrame(position) {
    return position === this.lastFrame ? position : Math.min(Math.round(position), this.lastFrame - 1);
  }
}
