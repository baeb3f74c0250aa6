/** @file The playback state: the current frame, the clock, and seeking. This module does not use the DOM. */

import { clamp } from "./axes.js";
import { Timeline } from "./timeline.js";

/** How long playback from the start stays on the first frame. */
const START_DELAY_MS = 250;
/** The clock advances by at most this much per screen refresh, so that a stall or a hidden tab skips no frames. */
const MAX_TICK_MS = 100;

/** Return whether the user's system asks for no animation. */
export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/**
 * @typedef {object} PlaybackListener
 * @property {(position: number) => void} onPositionChange
 * @property {(isPlaying: boolean) => void} onPlayingChange
 */

/** Moves through a timeline. Until `load` is called there is nothing to show, and seeking and playing do nothing. */
export class Playback {
  timeline = new Timeline([0], [0]);
  isLoaded = false;
  time = 0;
  frame = 0;
  speed = 1;
  isPlaying = false;
  /** Whether the last frame was reached by seeking rather than by playing. */
  hasSkippedToEnd = false;
  /**
   * An iteration that was requested but is not a frame of the current timeline.
   * @type {number | null}
   */
  pendingIteration = null;
  #listener;
  #animationFrameId = 0;

  /** @param {PlaybackListener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** The iteration that is shown, or that will be once the server has sent it. */
  get targetIteration() {
    return this.pendingIteration ?? this.timeline.iterations[this.frame];
  }

  get isAtEnd() {
    return this.frame === this.timeline.lastFrame;
  }

  /**
   * Replace the timeline. The caller must then seek or resume.
   * @param {Timeline} timeline
   */
  load(timeline) {
    this.timeline = timeline;
    this.isLoaded = true;
  }

  /**
   * Show `position` without pausing.
   * @param {number} position
   * @param {number} [time] Required if `position` is fractional.
   */
  show(position, time = this.timeline.times[position]) {
    if (!this.isLoaded) return;
    this.frame = this.timeline.roundToFrame(position);
    this.time = time;
    this.#listener.onPositionChange(position);
  }

  /**
   * Show the position at `time` without pausing.
   * @param {number} time
   */
  showTime(time) {
    this.show(this.timeline.getPositionAtTime(time), time);
  }

  /**
   * Pause at `frame`, limited to the timeline.
   * @param {number} frame
   */
  seekFrame(frame) {
    this.hasSkippedToEnd = frame >= this.timeline.lastFrame;
    this.pendingIteration = null;
    this.pause();
    this.show(clamp(frame, 0, this.timeline.lastFrame));
  }

  seekEnd() {
    this.seekFrame(this.timeline.lastFrame);
  }

  /**
   * Pause at `iteration`. If it is not a frame, pause at `fallbackFrame` and record it as `pendingIteration`.
   * @param {number} iteration
   * @param {number} [fallbackFrame]
   */
  seekIteration(iteration, fallbackFrame = this.timeline.findFrameAtOrBefore(iteration)) {
    const frame = this.timeline.iterations.indexOf(iteration);
    if (frame === -1) {
      this.seekFrame(fallbackFrame);
      this.pendingIteration = iteration;
    } else {
      this.seekFrame(frame);
    }
  }

  /**
   * Continue playing from `iteration`, which may be fractional.
   * @param {number} iteration
   */
  resumeFrom(iteration) {
    this.showTime(this.timeline.getTimeOfIteration(iteration));
    if (!this.isPlaying && !this.isAtEnd) this.play();
  }

  /** Play from the current time, or from the start if the last frame is shown. */
  play() {
    if (!this.isLoaded) return;
    if (this.isAtEnd) this.show(0);
    this.hasSkippedToEnd = false;
    this.pendingIteration = null;
    this.#setPlaying(true);

    let remainingDelayMs = this.time === 0 ? START_DELAY_MS : 0;
    /** @type {number | undefined} */
    let previousTimestamp;
    /** @param {number} timestamp */
    const handleTick = (timestamp) => {
      const elapsedMs = Math.min(timestamp - (previousTimestamp ?? timestamp), MAX_TICK_MS);
      previousTimestamp = timestamp;
      remainingDelayMs -= elapsedMs;
      if (remainingDelayMs < 0) this.#advance(elapsedMs);
      if (this.isAtEnd) this.pause();
      else this.#animationFrameId = requestAnimationFrame(handleTick);
    };
    this.#animationFrameId = requestAnimationFrame(handleTick);
  }

  pause() {
    this.#setPlaying(false);
  }

  /** @param {boolean} isPlaying */
  #setPlaying(isPlaying) {
    cancelAnimationFrame(this.#animationFrameId);
    this.isPlaying = isPlaying;
    this.#listener.onPlayingChange(isPlaying);
  }

  /** @param {number} elapsedMs */
  #advance(elapsedMs) {
    const time = Math.min(this.timeline.duration, this.time + (elapsedMs / 1000) * this.speed);
    const position = this.timeline.getPositionAtTime(time);
    this.show(prefersReducedMotion() ? Math.floor(position) : position, time);
  }
}
