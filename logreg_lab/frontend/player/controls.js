/** @file The playback controls: the buttons, the timeline slider, the iteration input and the keyboard shortcuts. */

import { clamp } from "./axes.js";
import { appendButton, appendElement, setButtonIcon } from "./dom.js";
import { prefersReducedMotion } from "./playback.js";
import { parseIteration, Readout } from "./readout.js";

/** @import { IconName } from "./dom.js" */
/** @import { Playback } from "./playback.js" */
/** @import { PositionReporter } from "./position.js" */
/** @import { Payload } from "./types.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4];
/** Elements that handle the shortcut keys themselves. */
const KEY_HANDLING_SELECTOR =
  "input, select, textarea, [role=slider], [role=menu], [role=listbox], [role=dialog], [role=application]";
/** Elements that the space bar activates. */
const ACTIVATABLE_SELECTOR = "button, select, a, summary";

/** Translates the user's actions into calls of `Playback`, and reports the resulting iteration to the server. */
export class PlaybackControls {
  #playback;
  #reporter;
  #hasServer;
  #playButton;
  #slider;
  #readout;

  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  #shortcuts = {
    Home: () => this.#pauseAtFrame(0),
    End: () => this.#jumpToEnd(),
    ArrowLeft: (event) => this.#handleArrowKey(event, -1),
    ArrowRight: (event) => this.#handleArrowKey(event, 1),
    " ": () => this.#togglePlaying(),
  };

  /**
   * @param {Element} parent
   * @param {Playback} playback
   * @param {PositionReporter | null} reporter Null if the URL does not hold the position.
   * @param {boolean} hasServer Whether iterations that are not frames can be requested.
   */
  constructor(parent, playback, reporter, hasServer) {
    this.#playback = playback;
    this.#reporter = reporter;
    this.#hasServer = hasServer;
    const bar = appendElement(parent, "div", "lab-bar");
    const row = appendElement(bar, "div", "lab-controls");

    /** @type {(onClick: () => void, icon: IconName, label: string, shortcut?: string) => void} */
    const appendIconButton = (onClick, icon, label, shortcut) =>
      setButtonIcon(appendButton(row, "lab-icon", onClick), icon, label, shortcut);
    appendIconButton(() => this.#restart(), "restart", "Restart");
    appendIconButton(() => this.#step(-1), "back", "Step back", "←");
    this.#playButton = appendButton(row, "lab-icon lab-play", () => this.#togglePlaying());
    appendIconButton(() => this.#step(1), "forward", "Step forward", "→");
    appendIconButton(() => this.#jumpToEnd(), "end", "Jump to the end", "End");

    this.#slider = this.#appendSlider(row);
    this.#appendSpeedMenu(row);
    this.#readout = new Readout(bar, {
      onFocus: () => this.pauseIfPlaying(),
      onSubmit: (text) => this.#submitIteration(text),
    });
    this.showPlaying(false);
  }

  /** @param {Payload} payload */
  load(payload) {
    this.#slider.max = String(payload.times.at(-1));
    this.#readout.load(payload);
  }

  /**
   * @param {number} frame
   * @param {number} time
   */
  showFrame(frame, time) {
    this.#slider.value = String(time);
    this.#slider.ariaValueText = `Iteration ${this.#readout.iterationLabels[frame]}`;
    this.#readout.showFrame(frame);
  }

  /** @param {boolean} isPlaying */
  showPlaying(isPlaying) {
    if (isPlaying) setButtonIcon(this.#playButton, "pause", "Pause", "space");
    else setButtonIcon(this.#playButton, "play", "Play", "space");
  }

  /** Pause as the Pause button does. */
  pauseIfPlaying() {
    if (this.#playback.isPlaying) this.#pauseAtFrame(this.#playback.frame);
  }

  /**
   * Run the shortcut for a key, unless the focused element uses that key itself.
   * @param {KeyboardEvent} event
   * @param {Node | null} lastClicked The target of the last pointer press.
   */
  handleKeyDown(event, lastClicked) {
    const { key, target } = event;
    const shortcut = this.#shortcuts[key];
    if (!shortcut || event.altKey || event.ctrlKey || event.metaKey) return;
    if (target instanceof HTMLElement && target.matches(ACTIVATABLE_SELECTOR) && target.contains(lastClicked)) {
      // It only has the focus because it was clicked, and the space bar would activate it again.
      target.blur();
    } else if (target instanceof Element && this.#isKeyHandledBy(target, key)) {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    shortcut(event);
  }

  /**
   * @param {Element} element
   * @param {string} key
   */
  #isKeyHandledBy(element, key) {
    if (element === this.#slider) return false;
    if (key === " " && element.closest(ACTIVATABLE_SELECTOR)) return true;
    return element.closest(KEY_HANDLING_SELECTOR) !== null;
  }

  /** @param {Element} parent */
  #appendSlider(parent) {
    const properties = { type: "range", min: "0", step: "any", value: "0", ariaLabel: "Timeline" };
    const slider = appendElement(parent, "input", "", properties);
    slider.addEventListener("input", () => {
      const position = this.#playback.timeline.getPositionAtTime(slider.valueAsNumber);
      this.#pauseAtFrame(Math.round(position));
    });
    return slider;
  }

  /** @param {Element} parent */
  #appendSpeedMenu(parent) {
    const menu = appendElement(parent, "select", "", { ariaLabel: "Speed", title: "Speed" });
    for (const speed of SPEEDS) menu.add(new Option(`${speed}×`, String(speed), false, speed === this.#playback.speed));
    menu.addEventListener("change", () => {
      this.#playback.speed = Number(menu.value);
    });
  }

  /** @param {number} frame */
  #pauseAtFrame(frame) {
    this.#playback.seekFrame(frame);
    if (this.#playback.isLoaded) this.#reporter?.schedule(this.#playback.targetIteration);
  }

  #play() {
    this.#playback.play();
    this.#reporter?.schedule(null);
  }

  #togglePlaying() {
    if (this.#playback.isPlaying) this.pauseIfPlaying();
    else this.#play();
  }

  #restart() {
    this.#pauseAtFrame(0);
    if (!prefersReducedMotion()) this.#play();
  }

  #jumpToEnd() {
    this.#playback.seekEnd();
    this.#reporter?.schedule(null);
  }

  /**
   * A held key moves by frames rather than by iterations, so that it crosses a long run in seconds.
   * @param {KeyboardEvent} event
   * @param {number} direction
   */
  #handleArrowKey(event, direction) {
    if (event.repeat) this.#pauseAtFrame(this.#playback.frame + direction);
    else this.#step(direction);
  }

  /**
   * Move by one iteration, which the server computes if necessary. Without a server, move by one frame.
   * @param {number} direction 1 or -1.
   */
  #step(direction) {
    const playback = this.#playback;
    if (!playback.isLoaded || !this.#hasServer) {
      this.#pauseAtFrame(playback.frame + direction);
      return;
    }
    const iteration = clamp(playback.targetIteration + direction, 0, playback.timeline.lastIteration);
    playback.seekIteration(iteration, playback.frame);
    this.#reporter?.schedule(iteration);
  }

  /**
   * Go to a typed iteration. Any other text goes to the server, which parses it or explains what is wrong with it.
   * Without a server, go to the last frame that is not after it.
   * @param {string} text
   */
  #submitIteration(text) {
    const playback = this.#playback;
    const { value, isWholeNumber } = parseIteration(text);
    const nearestFrame = value >= 0 ? playback.timeline.findFrameAtOrBefore(value) : playback.frame;
    if (!this.#hasServer) {
      this.#pauseAtFrame(nearestFrame);
    } else if (playback.isLoaded && isWholeNumber && value <= playback.timeline.lastIteration) {
      playback.seekIteration(value);
      this.#reporter?.schedule(value);
      this.#reporter?.flush();
    } else {
      playback.seekFrame(nearestFrame);
      this.#reporter?.sendText(text);
    }
  }
}
