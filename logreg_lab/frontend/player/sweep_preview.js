/** @file Shows, while a slider is dragged, the run at the stop under its thumb. Python has computed all of those runs. */

import { appendElement, setText } from "./dom.js";
import { prefersReducedMotion } from "./playback.js";
import { getSetting, subscribeToSettings, updateSetting } from "./setting_store.js";
import { SweepLoader } from "./sweep_loader.js";

/** @import { SettingState } from "./setting_store.js" */
/** @import { SliderView, Sweep } from "./types.js" */

/** The plots move from one stop to the next with this time constant. */
const EASING_TIME_MS = 40;
/** They snap to a stop from within this fraction of the distance between stops. */
const SNAP_DISTANCE = 0.02;
const NO_SWEEP_OUTCOME = ["", "Release to train with this value.", "The plots still show the current run."];

/**
 * @typedef {object} PreviewListener
 * @property {(sweep: Sweep) => void} onOpen The player must load `sweep` in place of its run.
 * @property {(frame: number) => void} onFrameChange The numbers must show this frame of the sweep.
 * @property {(position: number) => void} onPositionChange The plots must show this position, which may be fractional.
 * @property {() => void} onClose The player must show its run again.
 */

/** The preview opens with a drag. After the release it stays open until the new run arrives. */
export class SweepPreview {
  /** @type {Record<string, SliderView>} */
  #views = {};
  /** @type {Map<string, SweepLoader>} */
  #loaders = new Map();
  /** @type {{name: string, sweep: Sweep} | null} */
  #shown = null;
  #position = 0;
  #targetFrame = 0;
  #animationFrameId = 0;
  #listener;
  #statusParent;
  #status;
  #heading;
  #remainder;

  /**
   * @param {Element} statusParent The element that the status line covers.
   * @param {AbortSignal} signal Ends all activity.
   * @param {PreviewListener} listener
   */
  constructor(statusParent, signal, listener) {
    this.#listener = listener;
    this.#statusParent = statusParent;
    this.#status = appendElement(statusParent, "div", "lab-sweep-status", { role: "status" });
    const sentence = appendElement(this.#status, "p");
    this.#heading = appendElement(sentence, "strong");
    this.#remainder = appendElement(sentence, "span");
    subscribeToSettings((name, changes) => this.#handleSettingChange(name, changes), signal);
    signal.addEventListener("abort", () => {
      this.reset();
      this.abortRequests();
      this.#clearUsedTexts(Object.keys(this.#views));
    });
  }

  get isOpen() {
    return this.#shown !== null;
  }

  /**
   * Return whether the open preview is newer than the run that came with `views`, and is still of the same data.
   * @param {Record<string, SliderView>} views
   */
  supersedes(views) {
    if (!this.#shown) return false;
    const { name } = this.#shown;
    const { draft, edit_id } = getSetting(name);
    const view = views[name];
    return view?.sweep_url === this.#views[name].sweep_url && (draft !== null || edit_id > view.edit_id);
  }

  /** Close the preview without calling `onClose`. */
  reset() {
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = 0;
    this.#shown = null;
    this.#statusParent.classList.remove("lab-covered");
  }

  /**
   * Use the sweeps of the run that the player has loaded. A drag that is in progress opens the preview again.
   * @param {Record<string, SliderView>} views
   */
  load(views) {
    this.#clearUsedTexts(Object.keys(this.#views).filter((name) => !(name in views)));
    this.#views = views;
    for (const [name, { sweep_url }] of Object.entries(views)) {
      if (!this.#loaders.has(name)) this.#loaders.set(name, new SweepLoader(() => this.#update()));
      this.#loaders.get(name)?.setUrl(sweep_url);
    }
    for (const [name, { used_text }] of Object.entries(views)) {
      updateSetting(name, { used_text, is_approached: getSetting(name).draft !== null });
    }
    this.#update();
  }

  /** @param {string[]} names The settings for which the player no longer has a run. */
  #clearUsedTexts(names) {
    for (const name of names) updateSetting(name, { used_text: null });
  }

  /** Fetch the missing sweeps soon, ahead of any drag. */
  schedulePrefetch() {
    for (const name of Object.keys(this.#views)) this.#loaders.get(name)?.schedulePrefetch();
  }

  /** Stop fetching sweeps, so that the server is free for the user's change. */
  abortRequests() {
    for (const loader of this.#loaders.values()) loader.abort();
  }

  /**
   * @param {string} name
   * @param {Partial<SettingState>} changes
   */
  #handleSettingChange(name, changes) {
    if (changes.is_approached || changes.draft) this.#loaders.get(name)?.require();
    if (changes.draft === null && "edit_id" in changes) this.abortRequests();
    if ("draft" in changes) this.#update();
  }

  /**
   * Return whether the user has changed the setting `name` since the run on screen was requested.
   * @param {string} name
   */
  #isEditPending(name) {
    return getSetting(name).edit_id > this.#views[name].edit_id;
  }

  #update() {
    const names = Object.keys(this.#views);
    const name = names.find((candidate) => getSetting(candidate).draft !== null);
    if (name === undefined) {
      if (!(this.#shown && this.#isEditPending(this.#shown.name))) this.#close();
      return;
    }
    // Each sweep depends on the other slider's value.
    const isStale = names.some((other) => other !== name && this.#isEditPending(other));
    const sweep = isStale ? null : this.#loaders.get(name)?.sweep;
    const frame = sweep?.stops.indexOf(getSetting(name).draft ?? "") ?? -1;
    if (sweep && frame !== -1) {
      this.#showFrame(name, sweep, frame);
    } else {
      this.#close();
      this.#showStatus(NO_SWEEP_OUTCOME);
    }
  }

  #close() {
    const wasOpen = this.isOpen;
    this.reset();
    if (wasOpen) this.#listener.onClose();
  }

  /** @param {string[]} outcome */
  #showStatus([kind, heading, remainder]) {
    this.#statusParent.classList.toggle("lab-covered", true);
    this.#status.dataset.kind = kind;
    setText(this.#heading, heading);
    setText(this.#remainder, ` ${remainder}`);
  }

  /**
   * @param {string} name
   * @param {Sweep} sweep
   * @param {number} frame
   */
  #showFrame(name, sweep, frame) {
    if (sweep !== this.#shown?.sweep) {
      this.#shown = { name, sweep };
      this.#position = frame;
      this.#listener.onOpen(sweep);
    }
    this.#targetFrame = frame;
    this.#listener.onFrameChange(frame);
    this.#showStatus(sweep.outcomes[frame]);
    if (!this.#animationFrameId) this.#requestDraw(performance.now());
  }

  /** @param {number} previousTime */
  #requestDraw(previousTime) {
    this.#animationFrameId = requestAnimationFrame(() => {
      const time = performance.now();
      const distance = (this.#position - this.#targetFrame) * Math.exp((previousTime - time) / EASING_TIME_MS);
      const hasArrived = Math.abs(distance) < SNAP_DISTANCE || prefersReducedMotion();
      this.#position = this.#targetFrame + (hasArrived ? 0 : distance);
      this.#animationFrameId = 0;
      this.#listener.onPositionChange(this.#position);
      if (!hasArrived) this.#requestDraw(time);
    });
  }
}
