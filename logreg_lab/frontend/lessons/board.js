/** @file The lesson board: a question, sliders, readouts and charts. The payload covers every slider stop. */

import { Chart } from "../player/chart.js";
import { appendElement, setText } from "../player/dom.js";
import { EnlargeButton, NO_FOCUS, setFillsWindow } from "../player/enlarge.js";
import { renderLegend } from "../player/legend.js";
import { waitForPlotly } from "../player/plotly_compat.js";
import { formatSliderStops, parseSliderStops, SLIDERS_URL_KEY } from "./address.js";
import { enableDragging } from "./drag.js";
import { computeFramePosition, lookUpText } from "./indexing.js";
import { LinearTrack } from "./linear_track.js";
import { Question } from "./question.js";
import { Slider } from "./slider.js";

/** @import { BoardData, BoardPanelSpec, BoardPayload, TextTable } from "./types.js" */

/** After this long without a slider move, Plotly redraws the charts and the sliders' stops are reported. */
const REDRAW_DELAY_MS = 300;

/**
 * Append and return an element for one of `texts`. The longest is also added, invisibly, so that the layout does not
 * change during a drag.
 * @param {Element} parent
 * @param {string[]} texts
 */
function appendFixedSizeText(parent, texts) {
  const longestText = texts.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
  appendElement(parent, "span", "lab-sizer", { textContent: longestText, ariaHidden: "true" });
  return appendElement(parent, "span", "lab-commentary-text");
}

/** Shows one lesson at a time. Moving a slider never waits for the server. */
export class LessonBoard {
  #payloadJson = "";
  #lesson = "";
  /** @type {Question | null} */
  #question = null;
  /** @type {Slider[]} */
  #sliders = [];
  /** @type {Chart[]} */
  #charts = [];
  /** @type {EnlargeButton[]} */
  #enlargeButtons = [];
  /**
   * The readouts and the commentary. `initialText` replaces the table's text until a slider has moved.
   * @type {{element: Element, table: TextTable, initialText: string}[]}
   */
  #textFields = [];
  #hasSliderMoved = false;
  #isPointerDown = false;
  /** The sliders' stops as the URL has them, or is about to. */
  #reportedStops = "";
  /** @type {Element | null} */
  #scrollContainer = null;
  /** @type {Element | null} */
  #legend = null;
  /** Incremented by each `load` and by `destroy`, so that a load that was waiting for Plotly can tell it is stale. */
  #generation = 0;
  #redrawTimerId = 0;
  #abortController = new AbortController();
  #root;
  #onSlidersChange;

  /**
   * @param {Element} parent
   * @param {(text: string) => void} onSlidersChange Receives the new text for the URL's `SLIDERS_URL_KEY`, once for
   *   each drag, playback or burst of keys. The board reads that key itself, but never writes it.
   */
  constructor(parent, onSlidersChange) {
    this.#onSlidersChange = onSlidersChange;
    this.#root = appendElement(parent, "div", "lab-player lab-board");
    this.#root.dataset.focus = NO_FOCUS;
    this.#addWindowListeners();
  }

  /**
   * Show `data`. Streamlit calls this after every rerun, often with the same payload.
   * @param {BoardData} data
   */
  async load({ payload: payloadJson, step: lesson }) {
    const generation = ++this.#generation;
    await waitForPlotly();
    const isNewPayload = payloadJson !== this.#payloadJson;
    const wouldInterruptDrag = !isNewPayload && this.#isPointerDown;
    if (generation !== this.#generation || wouldInterruptDrag) return;

    if (lesson !== this.#lesson) {
      this.#scrollContainer = this.#root.closest("section");
      this.#scrollContainer?.scrollTo(0, 0);
    }
    if (isNewPayload) this.#render(JSON.parse(payloadJson), lesson);
    this.#payloadJson = payloadJson;
    this.#lesson = lesson;
    this.#root.dataset.step = lesson;
    this.#updateTexts();
    this.#redrawCharts();
  }

  /** Remove the board, with its timers and listeners. */
  destroy() {
    this.#generation++;
    this.#abortController.abort();
    this.#scrollContainer?.scrollTo(0, 0); // The page after the last lesson also starts at its top.
    this.#clear();
    this.#root.remove();
  }

  #addWindowListeners() {
    const options = { signal: this.#abortController.signal, capture: true };
    addEventListener("pointerdown", (event) => this.#handlePointerDown(event), options);
    // The release is handled as it bubbles, after it has made the last move of a drag.
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => this.#handlePointerUp(), { ...options, capture: false });
    }
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#setFocus(NO_FOCUS), options);
    addEventListener("popstate", () => this.#handleHistoryNavigation(), options);
  }

  /** @param {PointerEvent} event */
  #handlePointerDown({ target, button }) {
    this.#isPointerDown = button === 0 && target instanceof Node && this.#root.contains(target);
    if (!this.#isPointerDown) this.#reportStops();
  }

  #handlePointerUp() {
    this.#isPointerDown = false;
    this.#reportStops();
  }

  #handleHistoryNavigation() {
    this.#applyUrlStops();
    this.#updateTexts();
    this.#redrawCharts();
  }

  /** Move the sliders to the stops that the URL gives. */
  #applyUrlStops() {
    const text = new URLSearchParams(location.search).get(SLIDERS_URL_KEY) ?? "";
    const specs = this.#sliders.map((slider) => slider.spec);
    for (const [sliderIndex, stopIndex] of parseSliderStops(specs, text).entries()) {
      this.#sliders[sliderIndex].pause();
      this.#sliders[sliderIndex].setPosition(stopIndex);
    }
    this.#reportedStops = this.#formatStops();
    this.#hasSliderMoved = this.#reportedStops !== "";
  }

  #formatStops() {
    return formatSliderStops(
      this.#sliders.map((slider) => slider.spec),
      this.#sliders.map((slider) => slider.index),
    );
  }

  /** Report the sliders' stops if they have changed, unless a slider is still moving. */
  #reportStops() {
    const stops = this.#formatStops();
    const isMoving = this.#isPointerDown || this.#sliders.some((slider) => slider.isPlaying);
    if (isMoving || stops === this.#reportedStops) return;
    this.#reportedStops = stops;
    this.#onSlidersChange(stops);
  }

  /** @param {string} focus The key of the chart to enlarge, or `NO_FOCUS`. */
  #setFocus(focus) {
    this.#root.dataset.focus = focus;
    for (const [index, chart] of this.#charts.entries())
      this.#enlargeButtons[index].setEnlarged(chart.spec.key === focus);
    setFillsWindow(this.#root, focus !== NO_FOCUS);
    const shownCharts = this.#charts.filter((chart) => [NO_FOCUS, chart.spec.key].includes(focus));
    const traces = shownCharts.flatMap((chart) => chart.spec.data);
    if (this.#legend) renderLegend(this.#legend, traces);
  }

  /** @param {Chart} chart */
  #toggleEnlarged({ spec }) {
    this.#setFocus(this.#root.dataset.focus === spec.key ? NO_FOCUS : spec.key);
    this.#redrawCharts();
  }

  #clear() {
    clearTimeout(this.#redrawTimerId);
    for (const slider of this.#sliders) slider.pause();
    for (const chart of this.#charts) chart.destroy();
    this.#textFields = [];
    this.#root.replaceChildren();
  }

  /**
   * @param {BoardPayload} payload
   * @param {string} lesson
   */
  #render(payload, lesson) {
    const isAnswerVisible = lesson === this.#lesson && Boolean(this.#question?.isAnswerVisible);
    this.#clear();
    const content = appendElement(this.#root, "div", "lab-content");
    this.#question = new Question(content, payload, isAnswerVisible);

    const bar = appendElement(content, "div", "lab-bar");
    const sliderList = appendElement(bar, "div", "lab-sliders");
    this.#sliders = payload.sliders.map((spec) => new Slider(sliderList, spec, () => this.#handleSliderMove()));
    this.#applyUrlStops();
    const readoutList = appendElement(bar, "dl", "lab-readout");
    for (const readout of payload.readouts) {
      const item = appendElement(readoutList, "div");
      appendElement(item, "dt", "", { textContent: readout.name });
      this.#addTextField(appendElement(item, "dd", "lab-fixed-size"), readout);
    }
    this.#addTextField(
      appendElement(content, "p", "lab-fixed-size lab-commentary"),
      payload.commentary,
      payload.instruction,
    );

    this.#renderCharts(appendElement(content, "div", "lab-panels"), payload);
    const footer = appendElement(content, "div", "lab-footer");
    this.#legend = appendElement(footer, "div", "lab-legend");
    this.#setFocus(NO_FOCUS);
  }

  /**
   * @param {Element} parent
   * @param {TextTable} table
   * @param {string} [initialText]
   */
  #addTextField(parent, table, initialText = "") {
    const element = appendFixedSizeText(parent, [initialText, ...table.texts]);
    this.#textFields.push({ element, table, initialText });
  }

  /**
   * @param {HTMLElement} grid
   * @param {BoardPayload} payload
   */
  #renderCharts(grid, { panels, widths, drag_targets }) {
    grid.style.setProperty("--lab-widths", widths.map((width) => `minmax(0, ${width}fr)`).join(" "));
    this.#charts = panels.map((panel) => this.#createChart(grid, panel));
    this.#enlargeButtons = this.#charts.map((chart) => new EnlargeButton(chart, () => this.#toggleEnlarged(chart)));
    for (const { panel, x_slider, y_slider } of drag_targets) {
      enableDragging(this.#charts[panel], this.#sliders[x_slider], y_slider === null ? null : this.#sliders[y_slider]);
    }
  }

  /**
   * @param {Element} grid
   * @param {BoardPanelSpec} spec
   */
  #createChart(grid, spec) {
    const chart = new Chart(grid, spec);
    chart.load(spec);
    for (const [traceIndex, { linear_tracks }] of spec.data.entries()) {
      if (linear_tracks) chart.tracks.push(new LinearTrack(traceIndex, linear_tracks, this.#sliders));
    }
    return chart;
  }

  #handleSliderMove() {
    this.#hasSliderMoved = true;
    this.#updateTexts();
    const position = computeFramePosition(this.#sliders);
    for (const chart of this.#charts) {
      if (chart.tracks.length) chart.drawFrame(position);
    }
    clearTimeout(this.#redrawTimerId);
    this.#redrawTimerId = setTimeout(() => {
      this.#redrawCharts();
      this.#reportStops();
    }, REDRAW_DELAY_MS);
  }

  #updateTexts() {
    this.#root.classList.toggle("lab-initial", !this.#hasSliderMoved);
    for (const { element, table, initialText } of this.#textFields) {
      const showsInitialText = initialText !== "" && !this.#hasSliderMoved;
      setText(element, showsInitialText ? initialText : lookUpText(table, this.#sliders));
    }
  }

  #redrawCharts() {
    clearTimeout(this.#redrawTimerId);
    const position = computeFramePosition(this.#sliders);
    for (const chart of this.#charts) chart.redraw(position);
  }
}
