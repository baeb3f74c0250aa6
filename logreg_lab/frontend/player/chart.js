/** @file A titled Plotly chart with animated traces. The player and the lesson board both use it. */

import { appendElement, setText } from "./dom.js";
import {
  buildPlaceholderPoints,
  countTrackElements,
  createSvgUpdater,
  getPlotly,
  getTraceUid,
} from "./plotly_compat.js";
import { KeyframeTrack } from "./tracks.js";

/** @import { PlotElement } from "./plotly_compat.js" */
/** @import { Axis, PanelSpec, Points, Trace, Track } from "./types.js" */

/** @typedef {{traces: Trace[], layout: object, json: string}} Figure `json` has the other two. */

export const PLOTLY_CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
export const TRANSPARENT = "rgba(0,0,0,0)";
export const GRID_COLOR = "rgba(128,128,128,0.16)";
const MAX_TICK_COUNT = 7;
/** Above this font size, markers and lines grow in proportion to the text. */
const BASE_FONT_SIZE_PX = 13;

/**
 * Return the factor by which markers and lines grow in a chart whose text has `fontSize`.
 * @param {number} fontSize
 */
export function getMarkerScale(fontSize) {
  return Math.max(1, fontSize / BASE_FONT_SIZE_PX);
}

/**
 * Return a copy of `trace` with its marker sizes and line width multiplied by `factor`.
 * @param {Trace} trace
 * @param {number} factor
 */
export function scaleTrace(trace, factor) {
  const { marker, line } = trace;
  const scaled = { ...trace };
  if (marker) {
    const size = Array.isArray(marker.size) ? marker.size.map((value) => value * factor) : marker.size * factor;
    scaled.marker = { ...marker, size };
  }
  if (line) scaled.line = { ...line, width: line.width * factor };
  return scaled;
}

/**
 * @param {Axis} axis
 * @param {number} fontSize
 */
function styleAxis(axis, fontSize) {
  return { nticks: MAX_TICK_COUNT, ...axis, gridcolor: GRID_COLOR, title: { ...axis.title, font: { size: fontSize } } };
}

/** A chart that draws its tracks at any frame position, either quickly or completely. */
export class Chart {
  /** @type {PanelSpec} */
  spec;
  /** @type {Track[]} */
  tracks = [];
  #position = 0;
  /** Cached, because reading the element's width in every frame would force a layout. */
  #isVisible = false;
  #isFastPathReady = false;
  /**
   * The figure that last had placeholders, while it is still the one drawn, and the elements that it then had.
   * @type {{json: string, elements: string} | null}
   */
  #placeholders = null;
  /** @type {((position: number) => void) | null} */
  #updateSvg = null;
  #title;
  #note;
  #resizeObserver = new ResizeObserver(() => this.#handleResize());

  /**
   * @param {Element} parent
   * @param {PanelSpec} spec
   */
  constructor(parent, spec) {
    this.spec = spec;
    this.element = appendElement(parent, "section", "lab-panel");
    this.element.dataset.panel = spec.key;
    this.heading = appendElement(this.element, "div", "lab-heading");
    this.#title = appendElement(this.heading, "strong");
    this.#note = appendElement(this.element, "div", "lab-note");
    /** @type {PlotElement} */
    this.plot = appendElement(this.element, "div", "lab-chart");
    this.footer = appendElement(this.element, "div", "lab-menus");
    this.#resizeObserver.observe(this.plot);
  }

  /**
   * Set the content. It is drawn by the next call of `drawFrame` or `redraw`.
   * @param {PanelSpec} spec
   */
  load(spec) {
    this.spec = spec;
    this.tracks = spec.tracks.map((track) => new KeyframeTrack(track, spec.layout));
    setText(this.#title, spec.title);
    setText(this.#note, spec.note);
    this.invalidate();
  }

  /** Make the next frame check whether Plotly must redraw, for example after a change of theme or size. */
  invalidate() {
    this.#isFastPathReady = false;
  }

  /** Measure and return whether the style sheet currently shows this chart. Hidden charts are not drawn. */
  updateVisibility() {
    this.#isVisible = this.plot.clientWidth > 0;
    return this.#isVisible;
  }

  /**
   * Draw the tracks at `position` on the fast path. Hover labels are wrong until the next `redraw`.
   * @param {number} position
   */
  drawFrame(position) {
    this.#position = position;
    if (!this.#isVisible) return;
    if (!this.#isFastPathReady) this.#prepareFastPath();
    if (this.#updateSvg) this.#updateSvg(position);
    else this.#drawWithPlotly(this.#buildFigure(), (track) => track.getPoints(position));
  }

  /**
   * Give Plotly the real points at `position`, so that its hover labels are correct.
   * @param {number} [position] By default, the position last drawn.
   */
  redraw(position = this.#position) {
    this.#position = position;
    this.invalidate();
    if (this.updateVisibility()) this.#drawWithPlotly(this.#buildFigure(), (track) => track.getPoints(position));
  }

  /** Remove the chart and release Plotly's resources. */
  destroy() {
    this.#resizeObserver.disconnect();
    getPlotly().purge(this.plot);
    this.element.remove();
  }

  #handleResize() {
    const { layout, clientWidth, clientHeight } = this.plot;
    if (layout?.width !== clientWidth || layout?.height !== clientHeight) this.redraw();
  }

  /** Give the fast path its SVG elements. Those that Plotly drew last are kept if only the tracks' points differ. */
  #prepareFastPath() {
    const figure = this.#buildFigure();
    const pointCounts = this.tracks.map((track) => track.getPoints(this.#position).x.length);
    const markerCounts = this.tracks.map(({ traceIndex }, index) => {
      return [traceIndex, figure.traces[traceIndex].mode === "markers" ? pointCounts[index] : 0];
    });
    const describeElements = () => JSON.stringify([markerCounts, countTrackElements(this.plot, this.tracks)]);
    const isReusable = figure.json === this.#placeholders?.json && describeElements() === this.#placeholders.elements;
    if (!isReusable) {
      this.#drawWithPlotly(figure, ({ traceIndex }, index) => {
        return buildPlaceholderPoints(figure.traces[traceIndex], this.spec.layout, pointCounts[index]);
      });
      this.#placeholders = { json: figure.json, elements: describeElements() };
    }
    this.#updateSvg = createSvgUpdater(this.plot, this.tracks);
    this.#isFastPathReady = true;
  }

  /**
   * Return Plotly's traces and layout for the current size and theme, without the tracks' points.
   * @returns {Figure}
   */
  #buildFigure() {
    const style = getComputedStyle(this.plot);
    const fontSize = Number.parseFloat(style.fontSize);
    const scale = getMarkerScale(fontSize);
    const traces = this.spec.data.map((trace, index) => ({ ...scaleTrace(trace, scale), uid: getTraceUid(index) }));
    const layout = {
      ...this.spec.layout,
      xaxis: styleAxis(this.spec.layout.xaxis, fontSize),
      yaxis: styleAxis(this.spec.layout.yaxis, fontSize),
      width: this.plot.clientWidth,
      height: this.plot.clientHeight,
      margin: { l: 4 * fontSize, r: fontSize, t: fontSize / 2, b: 3.2 * fontSize, pad: 1 },
      font: { color: style.color, family: style.fontFamily, size: fontSize },
      showlegend: false,
      paper_bgcolor: TRANSPARENT,
      plot_bgcolor: TRANSPARENT,
    };
    return { traces, layout, json: JSON.stringify([traces, layout]) };
  }

  /**
   * @param {Figure} figure
   * @param {(track: Track, index: number) => Points} getPoints
   */
  #drawWithPlotly({ traces, layout, json }, getPoints) {
    if (json !== this.#placeholders?.json) this.#placeholders = null;
    for (const [index, track] of this.tracks.entries())
      Object.assign(traces[track.traceIndex], getPoints(track, index));
    getPlotly().react(this.plot, traces, layout, PLOTLY_CONFIG);
  }
}
