/** @file A labelled slider with discrete stops and an optional Play button. */

import { appendButton, appendElement, setButtonIcon, setText } from "../player/dom.js";
import { findNearestIndex } from "./indexing.js";

/** @import { SliderSpec } from "./types.js" */

/** How long playing takes from the first stop to the last. */
const PLAY_DURATION_MS = 5000;

/** One slider of a lesson. */
export class Slider {
  /** The index of the current stop. It is fractional only while the slider plays. */
  position = 0;
  #animationFrameId = 0;
  /** @type {HTMLButtonElement | null} */
  #playButton = null;
  #onMove;
  #valueLabel;
  #input;

  /**
   * @param {Element} parent
   * @param {SliderSpec} spec
   * @param {() => void} onMove Called after each move by the user or by playing.
   */
  constructor(parent, spec, onMove) {
    this.spec = spec;
    this.stopCount = spec.values.length;
    this.#onMove = onMove;
    const container = appendElement(parent, "div", "lab-slider");
    if (spec.is_playable) this.#playButton = appendButton(container, "lab-icon lab-play", () => this.#togglePlaying());
    const label = appendElement(container, "label");
    const heading = appendElement(label, "span");
    appendElement(heading, "span", "", { textContent: spec.label });
    this.#valueLabel = appendElement(heading, "strong");
    const range = { type: "range", min: "0", max: String(this.#lastIndex), ariaLabel: spec.label };
    this.#input = appendElement(label, "input", "", range);
    this.#input.addEventListener("input", () => this.#seek(this.#input.valueAsNumber));
    this.pause();
    this.setPosition(spec.initial_index);
  }

  /** The index of the current stop, rounded down. */
  get index() {
    return Math.floor(this.position);
  }

  get value() {
    return this.spec.values[this.index];
  }

  get isPlaying() {
    return this.#animationFrameId !== 0;
  }

  get #lastIndex() {
    return this.stopCount - 1;
  }

  /**
   * Move to `position`, or to the last stop if that comes first, without calling `onMove`.
   * @param {number} position
   */
  setPosition(position) {
    this.position = Math.min(this.#lastIndex, position);
    const text = this.spec.texts[this.index];
    this.#input.value = String(this.index);
    this.#input.ariaValueText = text;
    setText(this.#valueLabel, text);
  }

  /**
   * Pause at the stop nearest to `value`.
   * @param {number} value
   */
  seekValue(value) {
    this.#seek(findNearestIndex(this.spec.values, value));
  }

  pause() {
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = 0;
    if (this.#playButton) setButtonIcon(this.#playButton, "play", "Play");
  }

  /** @param {number} index */
  #seek(index) {
    this.pause();
    this.setPosition(index);
    this.#onMove();
  }

  #togglePlaying() {
    if (this.isPlaying) this.#seek(this.index);
    else this.#play();
  }

  #play() {
    const startIndex = this.index === this.#lastIndex ? 0 : this.index;
    /** @type {number | undefined} */
    let startTimestamp;
    /** @param {number} timestamp */
    const handleTick = (timestamp) => {
      startTimestamp ??= timestamp;
      this.setPosition(startIndex + (this.#lastIndex * (timestamp - startTimestamp)) / PLAY_DURATION_MS);
      this.#onMove();
      if (this.position < this.#lastIndex) this.#animationFrameId = requestAnimationFrame(handleTick);
      else this.pause();
    };
    if (this.#playButton) setButtonIcon(this.#playButton, "pause", "Pause");
    this.#animationFrameId = requestAnimationFrame(handleTick);
  }
}
