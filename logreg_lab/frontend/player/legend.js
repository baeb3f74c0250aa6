/** @file One legend for several charts. */

import { appendElement, createElement } from "./dom.js";

/** @import { Trace } from "./types.js" */

/** Plotly's default `legendrank`. */
const DEFAULT_RANK = 1000;

/**
 * The character for each Plotly marker symbol.
 * @type {Record<string, string>}
 */
const MARKER_GLYPHS = {
  circle: "●",
  "circle-open": "○",
  square: "■",
  "square-open": "□",
  "triangle-up": "▲",
  "triangle-up-open": "△",
  "triangle-down": "▼",
  "triangle-down-open": "▽",
  cross: "✚",
  diamond: "◆",
  "diamond-open": "◇",
  star: "★",
  "star-open": "☆",
};

/**
 * Return the label and the trace of each legend entry: markers before lines, and otherwise by `legendrank`.
 * Traces with the same label share an entry.
 * @param {Trace[]} traces
 * @returns {[string, Trace][]}
 */
export function selectLegendEntries(traces) {
  const rankedTraces = traces.toSorted((a, b) => (a.legendrank ?? DEFAULT_RANK) - (b.legendrank ?? DEFAULT_RANK));
  /** @type {Map<string, Trace>} */
  const tracesByLabel = new Map();
  for (const trace of rankedTraces) {
    const label = trace.meta || trace.name;
    if (label) tracesByLabel.set(label, trace);
  }
  const entries = [...tracesByLabel];
  return [...entries.filter(([, trace]) => trace.marker), ...entries.filter(([, trace]) => !trace.marker)];
}

/**
 * Replace the content of `legend` with the entries for `traces`.
 * @param {Element} legend
 * @param {Trace[]} traces
 */
export function renderLegend(legend, traces) {
  legend.replaceChildren();
  for (const [label, trace] of selectLegendEntries(traces)) {
    appendElement(legend, "span").append(createSwatch(trace), unescapeHtml(label));
  }
}

/** @param {Trace} trace */
function createSwatch({ marker, line }) {
  const swatch = createElement("i");
  if (marker) {
    swatch.style.color = marker.color;
    swatch.textContent = MARKER_GLYPHS[marker.symbol];
  } else if (line) {
    swatch.style.color = line.color;
    swatch.className = `lab-line lab-${line.dash}`;
  }
  return swatch;
}

/**
 * Return the plain text of a trace name, which Python has escaped for Plotly.
 * @param {string} html
 */
function unescapeHtml(html) {
  return new DOMParser().parseFromString(html, "text/html").body.textContent;
}
