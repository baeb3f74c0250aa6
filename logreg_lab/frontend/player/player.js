/** @file The player: panels on one timeline, with narration, controls and readouts. Python computes every frame. */

import { exportCapture } from "./capture.js";
import { PlaybackControls } from "./controls.js";
import { appendButton, appendElement, setText } from "./dom.js";
import { NO_FOCUS, setFillsWindow } from "./enlarge.js";
import { renderLegend } from "./legend.js";
import { ModelEquation } from "./model_equation.js";
import { Narration } from "./narration.js";
import { PlayerPanel } from "./panel.js";
import { Playback, prefersReducedMotion } from "./playback.js";
import { PlayerSliders } from "./player_sliders.js";
import { waitForPlotly } from "./plotly_compat.js";
import { PointEditor } from "./point_editor.js";
import { PositionReporter } from "./position.js";
import { SurfacePanel } from "./surface.js";
import { SweepPreview } from "./sweep_preview.js";
import { readTheme } from "./theme.js";
import { Timeline } from "./timeline.js";

/** @import { Arrangement, CaptureKind, PanelSpec, Payload, PlayerData, SendEvent, Sweep, View } from "./types.js" */

/** The panels are redrawn by Plotly after this long without a new frame. */
const REDRAW_DELAY_MS = 450;

/**
 * @typedef {object} PlayerOptions
 * @property {string} stylesheet The player's CSS, which captures embed.
 * @property {SendEvent | null} [sendEvent] Null without a server.
 * @property {boolean} [isStatic] Whether `sendEvent` only keeps the URL current, with no server behind it.
 * @property {boolean} [isSlide] Whether this is an off-screen copy for a capture, which takes no input.
 */

/**
 * @typedef {object} PlaybackSnapshot The state of playback before a load.
 * @property {number} targetIteration
 * @property {number} exactIteration Fractional between frames.
 * @property {boolean} isPlaying
 * @property {boolean} isWaitingForFrames Whether playback has reached the end of a run that is still being trained.
 */

/**
 * The root element has these attributes, on which tests and benchmarks wait:
 * - `data-run-id`: the id of the run that is shown.
 * - `data-run`: how many payloads of finished runs have been loaded.
 * - `data-animating`: present from a fast-path frame until Plotly has redrawn the panels.
 * - `data-previewing`: present while the panels show a slider's sweep instead of the run.
 */
export class Player {
  /**
   * The id of the run that is shown, or null before the first load and after `destroy`.
   * @type {string | null}
   */
  runId = null;
  playback = new Playback({
    onPositionChange: (position) => this.#drawPosition(position),
    onPlayingChange: (isPlaying) => this.controls.showPlaying(isPlaying),
  });
  /** @type {PlaybackControls} */
  controls;
  /** @type {{payloadJson: string, payload: Payload, view: View} | null} */
  #loaded = null;
  /**
   * The argument of the last `load`, which a slider's preview may have deferred.
   * @type {PlayerData | null}
   */
  #latestData = null;
  /**
   * The playback that a slider's preview has interrupted.
   * @type {PlaybackSnapshot | null}
   */
  #interruptedPlayback = null;
  /** @type {Arrangement} */
  #arrangement = { focus: NO_FOCUS, third: "cost" };
  /** @type {PlayerPanel[]} */
  #panels = [];
  /** @type {Set<string>} */
  #handledRequestIds = new Set();
  /** @type {Node | null} */
  #lastClicked = null;
  /** Incremented by each `load` and by `destroy`, so that a load that was waiting for Plotly can tell it is stale. */
  #generation = 0;
  #redrawTimerId = 0;
  #abortController = new AbortController();
  #resizeObserver = new ResizeObserver(() => this.#fitToWindow());
  #stylesheet;
  #isSlide;
  #sendUrlEvent;
  #reporter;
  #preview;
  #content;
  #sliders;
  #pointEditor;
  #caption;
  #narration;
  #equation;
  #grid;
  #legend;
  #gifButton;
  #status;

  /**
   * @param {Element} parent
   * @param {PlayerOptions} options
   */
  constructor(parent, { stylesheet, sendEvent = null, isStatic = false, isSlide = false }) {
    /** @type {SendEvent} */
    const sendToServer = (name, value) => {
      this.#preview.abortRequests();
      sendEvent?.(name, value);
    };
    this.sendEvent = sendEvent && !isStatic ? sendToServer : null;
    this.#sendUrlEvent = sendEvent;
    this.#stylesheet = stylesheet;
    this.#isSlide = isSlide;
    this.#reporter = sendEvent ? new PositionReporter(sendEvent, () => this.runId) : null;
    this.#pointEditor = this.sendEvent && new PointEditor(this.sendEvent, this.#abortController.signal);

    this.root = appendElement(parent, "div", isSlide ? "lab-player lab-slide" : "lab-player");
    const content = appendElement(this.root, "div", "lab-content");
    this.#content = content;
    this.#caption = appendElement(content, "p", "lab-caption");
    this.#narration = new Narration(content, () => sendEvent?.("fix", this.runId));
    this.#preview = this.#createPreview(content.querySelector(".lab-narration") ?? content);
    this.controls = new PlaybackControls(content, this.playback, this.#reporter, this.sendEvent !== null);
    this.#equation = new ModelEquation(content);
    this.#sliders = new PlayerSliders(content);
    this.#grid = appendElement(content, "div", "lab-panels");
    const footer = appendElement(content, "div", "lab-footer");
    this.#legend = appendElement(footer, "div", "lab-legend");
    // These buttons replace the page's Export menu where it is unavailable: offline, or behind an enlarged panel.
    const exportButtons = appendElement(
      footer,
      "div",
      this.sendEvent ? "lab-export-buttons lab-when-enlarged" : "lab-export-buttons",
    );
    appendButton(exportButtons, "lab-link", () => this.#startCapture("png"), "Save this frame");
    this.#gifButton = appendButton(exportButtons, "lab-link", () => this.#startCapture("gif"), "Save as GIF");
    this.#status = appendElement(content, "div", "lab-status", { role: "status" });

    if (!isSlide) this.#addWindowListeners();
  }

  /**
   * Show `data`. Streamlit calls this after every rerun, often with the same payload.
   * @param {PlayerData} data
   */
  async load(data) {
    const { payload: payloadJson, view, events = [] } = data;
    const sliderViews = (!this.#isSlide && view.sliders) || {};
    const generation = ++this.#generation;
    this.#latestData = data;
    await waitForPlotly();
    if (generation !== this.#generation || this.#preview.supersedes(sliderViews)) return;

    const previous = this.#loaded;
    const wasPreviewing = this.#interruptedPlayback !== null;
    const snapshot = this.#interruptedPlayback ?? this.#takePlaybackSnapshot();
    this.#interruptedPlayback = null;
    this.#preview.reset();
    this.#setPreviewing(false);
    const isNewPayload = payloadJson !== previous?.payloadJson;
    /** @type {Payload} */
    const payload = isNewPayload ? JSON.parse(payloadJson) : previous.payload;
    const isNewRun = payload.run !== this.runId;
    this.#loaded = { payloadJson, payload, view };
    this.runId = payload.run;

    if (isNewPayload || wasPreviewing) this.#loadPayload(payload);
    this.#sliders.load(Object.keys(sliderViews));
    const isEditedRun = this.#pointEditor?.load(view.point_editor, this.#panels, payload.run);
    setText(this.#caption, view.title);
    this.#gifButton.hidden = !events.includes("gif");
    this.#narration.load(payload, view.verdict, this.sendEvent !== null);
    // Only a changed value applies. An unchanged one may be lagging behind the user's last click.
    if (view.focus !== previous?.view.focus) this.#arrangement.focus = view.focus;
    if (view.third !== previous?.view.third) this.#arrangement.third = view.third;
    this.#applyArrangement();

    const hasUrlChanged = view.is_from_url && view.at !== previous?.view.at;
    if (isNewRun) this.#applyUrlIteration(view.at, null, isEditedRun);
    else if (hasUrlChanged) this.#applyUrlIteration(view.at, snapshot);
    else this.#restorePlayback(snapshot);

    const { dataset } = this.root;
    dataset.runId = payload.run;
    if (isNewPayload && !payload.is_partial) dataset.run = String(Number(dataset.run ?? 0) + 1);
    this.#handleCaptureRequests(view);
    this.#preview.load(sliderViews);
    // An edit of the points is usually followed by another, whose refit must not wait for a sweep.
    if (!isEditedRun) this.#preview.schedulePrefetch();
  }

  /**
   * Return an empty player for a capture.
   * @param {Element} parent
   */
  createSlide(parent) {
    return new Player(parent, { stylesheet: this.#stylesheet, isSlide: true });
  }

  /**
   * Show the run and the arrangement that `source` shows, paused at the start.
   * @param {Player} source
   */
  async loadCopyOf(source) {
    if (!source.#loaded) throw new Error("The source player has no payload.");
    const { payloadJson, view } = source.#loaded;
    await this.load({ payload: payloadJson, view: { ...view, ...source.#arrangement, at: 0, requests: [] } });
  }

  /**
   * Show a progress message, or hide it if `text` is empty.
   * @param {string} text
   */
  showStatus(text) {
    setText(this.#status, text);
  }

  /** Remove the player, with its timers and listeners. */
  destroy() {
    this.#generation++;
    this.runId = null;
    this.playback.pause();
    this.#reporter?.cancel();
    this.#abortController.abort();
    this.#sliders.load([]);
    this.#resizeObserver.disconnect();
    clearTimeout(this.#redrawTimerId);
    for (const panel of this.#panels) panel.destroy();
    this.root.remove();
  }

  #addWindowListeners() {
    const options = { signal: this.#abortController.signal, capture: true };
    addEventListener("keydown", (event) => this.#handleKeyDown(event), options);
    addEventListener("pointerdown", (event) => this.#handlePointerDown(event), options);
    addEventListener("focusin", (event) => this.#flushPositionIfOutside(event), options);
    this.#resizeObserver.observe(this.root);
    this.#resizeObserver.observe(document.documentElement);
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    if (event.key === "Escape" && this.#arrangement.focus !== NO_FOCUS) this.#rearrange({ focus: NO_FOCUS });
    else if (!this.#preview.isOpen) this.controls.handleKeyDown(event, this.#lastClicked);
  }

  /** @param {PointerEvent} event */
  #handlePointerDown(event) {
    this.#lastClicked = event.target instanceof Node ? event.target : null;
    this.#flushPositionIfOutside(event);
    // A press on one of the page's other controls may start a rerun, which must not compete with a sweep.
    if (event.target instanceof Element && !event.target.closest(".lab-player, .lab-setting")) {
      this.#preview.abortRequests();
      this.#preview.schedulePrefetch();
    }
  }

  /**
   * Report the position now if the user turns to a control outside the player, such as Export, which depends on it.
   * @param {Event} event
   */
  #flushPositionIfOutside({ target }) {
    const isInside = target instanceof Node && this.root.contains(target);
    if (!isInside) this.#reporter?.flush();
  }

  /** @param {Payload} payload */
  #loadPayload(payload) {
    this.playback.load(new Timeline(payload.times, payload.iterations));
    this.controls.load(payload);
    this.#equation.load(payload);
    const specs = payload.panels;
    const hasSamePanels =
      specs.length === this.#panels.length && specs.every(({ key }, index) => key === this.#panels[index].spec.key);
    if (!hasSamePanels) {
      for (const panel of this.#panels) panel.destroy();
      this.#panels = specs.map((spec) => this.#createPanel(spec));
    }
    this.root.dataset.panels = String(specs.length);
    for (const [index, panel] of this.#panels.entries()) panel.load(specs[index]);
  }

  /** @param {PanelSpec} spec */
  #createPanel(spec) {
    const { key } = spec;
    const PanelClass = key === "surface" ? SurfacePanel : PlayerPanel;
    return new PanelClass(this.#grid, spec, {
      onToggleEnlarged: () => this.#rearrange({ focus: this.#arrangement.focus === key ? NO_FOCUS : key }),
      onSwap: (third) => this.#rearrange({ third }),
      sendEvent: this.sendEvent,
    });
  }

  /** @param {Element} statusParent */
  #createPreview(statusParent) {
    return new SweepPreview(statusParent, this.#abortController.signal, {
      onOpen: (sweep) => this.#loadSweep(sweep),
      onFrameChange: (frame) => {
        this.controls.showFrame(frame, this.playback.time);
        this.#equation.showFrame(frame);
      },
      onPositionChange: (position) => {
        for (const panel of this.#panels) panel.drawFrame(position);
      },
      onClose: () => this.#latestData && void this.load(this.#latestData),
    });
  }

  /**
   * Give the plots and the numbers the frames of `sweep`. Everything else stays that of the run, until the next `load`.
   * @param {Sweep} sweep
   */
  #loadSweep({ panels, iterations, readout, model }) {
    if (!this.#loaded) return;
    const { payload } = this.#loaded;
    this.#interruptedPlayback ??= this.#takePlaybackSnapshot();
    this.playback.pause();
    clearTimeout(this.#redrawTimerId);
    this.#setPreviewing(true);
    this.controls.load({ ...payload, iterations, readout });
    this.#equation.load({ ...payload, model });
    for (const [index, { data, layout, tracks }] of panels.entries()) {
      this.#panels[index].load({ ...payload.panels[index], data, layout, tracks });
    }
  }

  /**
   * During a preview, everything but the sliders is inert, and keeps its height even if its text would wrap differently.
   * @param {boolean} isPreviewing
   */
  #setPreviewing(isPreviewing) {
    const rows = /** @type {HTMLElement[]} */ ([...this.#content.children]);
    const heights = rows.map((row) => (isPreviewing ? `${row.getBoundingClientRect().height}px` : ""));
    for (const [index, row] of rows.entries()) {
      row.style.height = heights[index];
      row.inert = isPreviewing && !row.matches(".lab-settings, .lab-narration");
    }
    this.root.toggleAttribute("data-previewing", isPreviewing);
  }

  /** @returns {PlaybackSnapshot} */
  #takePlaybackSnapshot() {
    const { playback } = this;
    const isTraining = Boolean(this.#loaded?.payload.is_partial);
    return {
      targetIteration: playback.targetIteration,
      exactIteration: playback.timeline.getIterationAtTime(playback.time),
      isPlaying: playback.isPlaying,
      isWaitingForFrames: isTraining && playback.isAtEnd && !this.#reporter?.isPaused,
    };
  }

  /**
   * Pause at the URL's iteration, or play if it has none.
   * @param {number | null} urlIteration
   * @param {PlaybackSnapshot | null} snapshot Where to play from, or null to play from the start.
   * @param {boolean} [showsEnd] Whether to show the last frame instead of playing.
   */
  #applyUrlIteration(urlIteration, snapshot, showsEnd = false) {
    const { playback } = this;
    this.#reporter?.reset(urlIteration);
    if (urlIteration !== null) {
      playback.seekIteration(urlIteration);
    } else if (showsEnd || prefersReducedMotion()) {
      playback.seekEnd();
    } else if (snapshot) {
      playback.resumeFrom(snapshot.exactIteration);
    } else {
      playback.seekFrame(0);
      playback.play();
    }
  }

  /**
   * Continue as before the load, on a timeline that may have other frames of the same run.
   * @param {PlaybackSnapshot} snapshot
   */
  #restorePlayback({ targetIteration, exactIteration, isPlaying, isWaitingForFrames }) {
    const { playback } = this;
    if (isWaitingForFrames && (prefersReducedMotion() || playback.hasSkippedToEnd)) playback.seekEnd();
    else if (isPlaying || isWaitingForFrames) playback.resumeFrom(exactIteration);
    else playback.seekIteration(targetIteration);
  }

  /** @param {View} view */
  #handleCaptureRequests({ requests = [] }) {
    for (const { id, kind } of requests) {
      if (this.#handledRequestIds.has(id)) continue;
      this.#handledRequestIds.add(id);
      this.#startCapture(kind);
    }
  }

  /** @param {CaptureKind} kind */
  #startCapture(kind) {
    void exportCapture(this, kind, readTheme(this.root, this.#stylesheet));
  }

  /**
   * Apply the user's change at once, and send it to the server for the URL.
   * @param {Partial<Arrangement>} changes
   */
  #rearrange(changes) {
    Object.assign(this.#arrangement, changes);
    this.#applyArrangement();
    this.playback.showTime(this.playback.time);
    this.#sendUrlEvent?.("arrange", { ...this.#arrangement });
  }

  #applyArrangement() {
    const { root } = this;
    const { focus, third } = this.#arrangement;
    root.dataset.focus = focus;
    root.dataset.third = third;
    for (const panel of this.#panels) {
      panel.setEnlarged(panel.spec.key === focus);
      panel.invalidate();
    }
    setFillsWindow(root, focus !== NO_FOCUS && !this.#isSlide);
    this.#fitToWindow();
  }

  /** Extend the player to the bottom of the window, and build the legend of the panels that fit. */
  #fitToWindow() {
    if (!this.#loaded) return;
    this.#sliders.updateVisibility();
    const scrollTop = this.root.closest("section")?.scrollTop ?? scrollY;
    const offsetTop = Math.round(this.root.getBoundingClientRect().top + scrollTop);
    this.root.style.setProperty("--lab-offset-top", `${offsetTop}px`);
    const visibleTraces = this.#panels.flatMap((panel) => (panel.updateVisibility() ? panel.spec.data : []));
    renderLegend(this.#legend, visibleTraces);
  }

  /** @param {number} position */
  #drawPosition(position) {
    if (this.#interruptedPlayback) return;
    const { frame, time } = this.playback;
    this.controls.showFrame(frame, time);
    this.#narration.showFrame(frame);
    this.#equation.showFrame(frame);
    for (const panel of this.#panels) panel.drawFrame(position);
    if (this.#isSlide) return;
    this.root.toggleAttribute("data-animating", true);
    clearTimeout(this.#redrawTimerId);
    this.#redrawTimerId = setTimeout(() => this.#redrawPanels(), REDRAW_DELAY_MS);
  }

  #redrawPanels() {
    for (const panel of this.#panels) panel.redraw();
    this.root.removeAttribute("data-animating");
  }
}
