/**
 * @file Everything that depends on Plotly's undocumented structure, or on Streamlit's copy of Plotly.
 *
 * `Plotly.react` takes longer than one screen refresh, so animation has a fast path: Plotly draws placeholder points
 * once, and each frame then rewrites the SVG elements that it created for them.
 */

import { clamp, getAxisValue } from "./axes.js";

/** @import { Layout, Points, Trace, Track } from "./types.js" */

/**
 * @typedef {object} Plotly The part of Plotly's API in use.
 * @property {(plot: HTMLElement, data: object[], layout: object, config: object) => void} react
 * @property {(plot: HTMLElement, data: object[], layout: object, config: object) => void} newPlot
 * @property {(plot: HTMLElement) => void} purge
 * @property {(figure: object, options: object) => Promise<string>} toImage Resolves to a data URL.
 */

/** @typedef {{c2p?: (value: number, clip: boolean) => number}} InternalAxis `c2p` converts a value to pixels. */

/**
 * @typedef {object} PlotProperties The properties that Plotly adds to the element in which it draws.
 * @property {Trace[]} [data]
 * @property {{width: number, height: number}} [layout]
 * @property {{xaxis?: InternalAxis, yaxis?: InternalAxis}} [_fullLayout]
 */

/** @typedef {HTMLElement & PlotProperties} PlotElement */

const POLL_INTERVAL_MS = 20;
/** Pixel coordinates are limited to this, because a diverging run exceeds the range that SVG can draw. */
const MAX_PIXEL_COORDINATE = 1e6;
/** The placeholder points lie on a grid of this many positions per axis, all inside the plot area. */
const PLACEHOLDER_GRID_SIZE = 3;

/** Return the global Plotly object, which exists once `waitForPlotly` has resolved. */
export function getPlotly() {
  return /** @type {Plotly} */ (Reflect.get(window, "Plotly"));
}

/** Resolve when Plotly is available. It is loaded separately, and makes itself global. */
export async function waitForPlotly() {
  while (!getPlotly()) await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
}

/**
 * Return the plot area's rectangle in the viewport, or undefined if nothing is drawn.
 * @param {HTMLElement} plot
 */
export function getPlotArea(plot) {
  return plot.querySelector(".nsewdrag")?.getBoundingClientRect();
}

/**
 * Return the pointer's position as fractions of the plot area from its bottom left, or null if nothing is drawn.
 * @param {HTMLElement} plot
 * @param {MouseEvent} event
 */
export function getPointerFractions(plot, { clientX, clientY }) {
  const area = getPlotArea(plot);
  if (!area) return null;
  return { x: (clientX - area.left) / area.width, y: (area.bottom - clientY) / area.height };
}

/**
 * Return points inside the axes, for which Plotly creates every SVG element that a trace of `pointCount` points needs.
 * @param {Trace} trace
 * @param {Layout} layout
 * @param {number} pointCount
 * @returns {Points}
 */
export function buildPlaceholderPoints(trace, layout, pointCount) {
  const length = trace.mode === "markers" ? pointCount : PLACEHOLDER_GRID_SIZE;
  /** @param {number} index */
  const getFraction = (index) => (1 + (index % PLACEHOLDER_GRID_SIZE)) / (PLACEHOLDER_GRID_SIZE + 1);
  return {
    x: Array.from({ length }, (_, index) => getAxisValue(layout.xaxis, getFraction(index))),
    // A different order from x, so that the points are not collinear.
    y: Array.from({ length }, (_, index) => getAxisValue(layout.yaxis, getFraction(2 * index))),
  };
}

/**
 * Return the SVG path data of a polyline. A NaN in `x` starts a new subpath.
 * @param {Points} points
 * @param {(x: number, y: number) => string} formatPoint
 */
export function buildPathData({ x, y }, formatPoint) {
  let pathData = "";
  let command = "M";
  for (let index = 0; index < x.length; index++) {
    if (Number.isNaN(x[index])) {
      command = "M";
    } else {
      pathData += command + formatPoint(x[index], y[index]);
      command = "L";
    }
  }
  return pathData;
}

/**
 * @param {HTMLElement} plot
 * @param {Track} track
 */
function findTrackElements(plot, track) {
  return plot.querySelectorAll(`.scatterlayer .trace-${track.traceIndex} path`);
}

/**
 * Return the number of SVG elements that each of `tracks` has. Plotly makes none for points that it cannot show.
 * @param {HTMLElement} plot
 * @param {Track[]} tracks
 */
export function countTrackElements(plot, tracks) {
  return tracks.map((track) => findTrackElements(plot, track).length);
}

/**
 * Return a function that moves the placeholders in `plot` to the points of `tracks` at a frame position.
 * Return null if Plotly's structure is not the expected one.
 * @param {PlotElement} plot
 * @param {Track[]} tracks
 * @returns {((position: number) => void) | null}
 */
export function createSvgUpdater(plot, tracks) {
  const convertX = plot._fullLayout?.xaxis?.c2p;
  const convertY = plot._fullLayout?.yaxis?.c2p;
  const targets = tracks.map((track) => ({
    track,
    hasMarkers: plot.data?.[track.traceIndex].mode === "markers",
    paths: findTrackElements(plot, track),
  }));
  if (!convertX || !convertY || targets.some(({ paths }) => !paths.length)) return null;

  /** @param {number} pixel */
  const formatPixel = (pixel) => clamp(pixel, -MAX_PIXEL_COORDINATE, MAX_PIXEL_COORDINATE).toFixed(1);
  /** @type {(x: number, y: number) => string} */
  const formatPoint = (x, y) => `${formatPixel(convertX(x, true))},${formatPixel(convertY(y, true))}`;

  return (position) => {
    for (const { track, hasMarkers, paths } of targets) {
      const points = track.getPoints(position);
      if (hasMarkers) {
        paths.forEach((marker, index) => {
          marker.setAttribute("transform", `translate(${formatPoint(points.x[index], points.y[index])})`);
        });
      } else {
        const pathData = buildPathData(points, formatPoint);
        for (const path of paths) path.setAttribute("d", pathData); // A filled line has two paths.
      }
    }
  };
}

/**
 * Return the `uid` to give a trace, from which Plotly derives the class name that `createSvgUpdater` selects.
 * @param {number} traceIndex
 */
export function getTraceUid(traceIndex) {
  return `-${traceIndex}`;
}
