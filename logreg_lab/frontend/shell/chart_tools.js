/** @file Draws a static chart in the page, enlarges it, or saves it as an image. */

import { GRID_COLOR, PLOTLY_CONFIG, TRANSPARENT } from "../player/chart.js";
import { appendButton, appendElement, createElement, setButtonIcon } from "../player/dom.js";
import { getPlotly, waitForPlotly } from "../player/plotly_compat.js";

/**
 * @typedef {object} ChartSpec What ui/components/charts.py sends. Sizes are in pixels.
 * @property {{name?: string}[]} data Plotly's traces.
 * @property {{margin: object, legend?: object, yaxis2?: object}} layout
 * @property {string} title
 * @property {string} note
 * @property {string[]} title_lines The title, wrapped for an image and escaped for Plotly.
 * @property {string[]} note_lines
 * @property {string} file_stem
 * @property {number} height In the page.
 * @property {number} min_height 0 unless the chart needs a certain height for its rows.
 */

const FONT_SIZE_PX = 12;
/** A narrower chart omits the labels on its right, such as a forest plot's numbers, to leave room for the plot. */
const MIN_WIDTH_FOR_RIGHT_LABELS_PX = 500;
const IMAGE_FORMATS = /** @type {const} */ (["svg", "png"]);

// The dimensions of an image, in pixels. A PNG is 2,160 pixels wide, which is 7.2 inches at 300 dpi.
const IMAGE_WIDTH = 720;
const IMAGE_PLOT_HEIGHT = 440;
const IMAGE_MARGIN = 20;
const PNG_SCALE = 3;
const TITLE_LINE_HEIGHT = 24;
const NOTE_LINE_HEIGHT = 17;
const LEGEND_HEIGHT = 30;

const IMAGE_TEXT_COLOR = "#1a1a1a";
const IMAGE_GRID_COLOR = "#e3e3e3";

/** An enlarged chart is laid out at about this width and then scaled, so that its text and its markers grow too. */
const ENLARGED_LAYOUT_WIDTH = 800;

/** @param {string} gridColor */
function buildTemplate(gridColor) {
  const axis = { gridcolor: gridColor, ticklabelstandoff: 4 };
  return { layout: { xaxis: axis, yaxis: axis } };
}

/**
 * Draw `chart` in the element `plot`, with that element's font and text color.
 * @param {HTMLElement} plot
 * @param {ChartSpec} chart
 * @param {number} width
 * @param {number} height
 */
export function drawFigure(plot, { data, layout }, width, height) {
  const { color, fontFamily } = getComputedStyle(plot);
  const style = {
    template: buildTemplate(GRID_COLOR),
    font: { color, family: fontFamily, size: FONT_SIZE_PX },
    paper_bgcolor: TRANSPARENT,
    plot_bgcolor: TRANSPARENT,
    yaxis2: { ...layout.yaxis2, showticklabels: width >= MIN_WIDTH_FOR_RIGHT_LABELS_PX },
  };
  // `react` is faster, but it positions the legend for the previous top margin, so the legend must wrap as before.
  const legendSignature = JSON.stringify([width, data.map(({ name }) => name)]);
  const method = legendSignature === plot.dataset.legendSignature ? "react" : "newPlot";
  plot.dataset.legendSignature = legendSignature;
  getPlotly()[method](plot, data, { ...layout, ...style, width, height }, PLOTLY_CONFIG);
}

/**
 * Return the layout of a saved image, which is the same in both themes.
 * @param {ChartSpec} chart
 */
function buildImageLayout({ layout, title_lines, note_lines, min_height }) {
  const headerHeight = 2 * IMAGE_MARGIN + TITLE_LINE_HEIGHT * title_lines.length + NOTE_LINE_HEIGHT * note_lines.length;
  const height = headerHeight + (min_height ? min_height + LEGEND_HEIGHT : IMAGE_PLOT_HEIGHT);
  const title = {
    text: `<b>${title_lines.join("<br>")}</b>`,
    font: { size: 18 },
    subtitle: { text: note_lines.join("<br>"), font: { size: 13 } },
    x: IMAGE_MARGIN / IMAGE_WIDTH,
    y: 1 - (IMAGE_MARGIN + (TITLE_LINE_HEIGHT * title_lines.length) / 2) / height,
    yanchor: "middle",
  };
  return {
    ...layout,
    title,
    width: IMAGE_WIDTH,
    height,
    template: buildTemplate(IMAGE_GRID_COLOR),
    font: { family: "Arial, Helvetica, sans-serif", size: 14, color: IMAGE_TEXT_COLOR },
    paper_bgcolor: "white",
    plot_bgcolor: "white",
    margin: { ...layout.margin, t: headerHeight, l: 4 * IMAGE_MARGIN, r: IMAGE_MARGIN, b: 3 * IMAGE_MARGIN },
    // Below the plot, where a legend of several rows cannot reach the title.
    legend: { ...layout.legend, x: 0.5, xanchor: "center", yref: "container", y: 0.01, yanchor: "bottom" },
  };
}

/**
 * Download `chart` as an image, which the browser renders without any request.
 * @param {ChartSpec} chart
 * @param {"svg" | "png"} format
 */
async function saveImage(chart, format) {
  await waitForPlotly();
  const layout = buildImageLayout(chart);
  const options = { format, width: layout.width, height: layout.height, scale: format === "png" ? PNG_SCALE : 1 };
  const href = await getPlotly().toImage({ data: chart.data, layout }, options);
  createElement("a", { href, download: `${chart.file_stem}.${format}` }).click();
}

/**
 * Show a chart in a modal dialog that fills the window.
 * @param {HTMLElement} parent The dialog inherits its theme.
 * @param {() => ChartSpec} getChart
 */
export async function openDialog(parent, getChart) {
  await waitForPlotly();
  const { title, note, min_height } = getChart();
  const dialog = appendElement(parent, "dialog", "lab-chart-dialog", { ariaLabel: title });
  const header = appendElement(dialog, "div", "lab-chart-tools");
  appendElement(header, "strong", "", { textContent: title });
  appendSaveButtons(header, getChart)();
  const closeButton = appendButton(header, "", () => dialog.close());
  setButtonIcon(closeButton, "close", "Close", "Esc");
  appendElement(dialog, "p", "", { textContent: note });
  const viewport = appendElement(dialog, "div", "lab-chart-viewport", { tabIndex: 0, role: "group", ariaLabel: title });
  const plot = appendElement(viewport, "div");

  const resizeObserver = new ResizeObserver(() => {
    const { clientWidth, clientHeight } = viewport;
    if (!clientWidth) return; // The dialog has closed, or a rerun has removed it.
    const scale = Math.max(1, Math.min(clientWidth / ENLARGED_LAYOUT_WIDTH, clientHeight / (min_height || 1)));
    const width = Math.floor(clientWidth / scale);
    Object.assign(plot.style, { width: `${width}px`, transform: `scale(${scale})` });
    drawFigure(plot, getChart(), width, Math.max(min_height, Math.floor(clientHeight / scale)));
  });
  dialog.addEventListener("close", () => {
    resizeObserver.disconnect();
    getPlotly().purge(plot);
    dialog.remove();
  });
  dialog.showModal();
  closeButton.focus();
  resizeObserver.observe(viewport);
}

/**
 * Append a button for each image format. Return a function that labels them with the chart's current title.
 * @param {HTMLElement} parent
 * @param {() => ChartSpec} getChart
 */
export function appendSaveButtons(parent, getChart) {
  const buttons = IMAGE_FORMATS.map((format) => {
    return appendButton(parent, "", () => void saveImage(getChart(), format), format.toUpperCase());
  });
  return () => {
    const { title } = getChart();
    for (const button of buttons) {
      Object.assign(button, {
        title: `Save as ${button.textContent}`,
        ariaLabel: `Save as ${button.textContent}: ${title}`,
      });
    }
  };
}
