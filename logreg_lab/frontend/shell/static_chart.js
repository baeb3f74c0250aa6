/** @file A Streamlit component: a chart with its title, its note and the buttons that save or enlarge it. */

import { defineComponent } from "../player/component_lifecycle.js";
import { appendButton, appendElement, setButtonIcon, setText } from "../player/dom.js";
import { getPlotly, waitForPlotly } from "../player/plotly_compat.js";
import { appendSaveButtons, drawFigure, openDialog } from "./chart_tools.js";

/** @import { ChartSpec } from "./chart_tools.js" */

/** @typedef {{parentElement: HTMLElement, data: {chart: string}}} ComponentArguments `chart` is a `ChartSpec` as JSON. */

/**
 * Plotly takes about 0.1 s for a chart, so it is drawn only while it is in view, and only if it has changed.
 * `st.plotly_chart` would draw every chart twice.
 * @param {() => ComponentArguments} getArgs
 */
function createChart(getArgs) {
  /** @returns {ChartSpec} A new copy, because Plotly modifies the figures that it draws. */
  const parseChart = () => JSON.parse(getArgs().data.chart);
  const card = appendElement(getArgs().parentElement, "div", "lab-static-chart");
  const header = appendElement(card, "div", "lab-chart-tools");
  const title = appendElement(header, "strong");
  const labelSaveButtons = appendSaveButtons(header, parseChart);
  const enlargeButton = appendButton(header, "", () => void openDialog(card, parseChart));
  const note = appendElement(card, "p");
  const plot = appendElement(card, "div", "lab-static-plot", { role: "img" });

  let isInView = false;
  let drawnSignature = "";
  const drawIfNeeded = async () => {
    await waitForPlotly();
    if (!isInView || !plot.clientWidth) return;
    const signature = `${plot.clientWidth} ${getComputedStyle(plot).color} ${getArgs().data.chart}`;
    if (signature === drawnSignature) return;
    drawnSignature = signature;
    drawFigure(plot, parseChart(), plot.clientWidth, plot.clientHeight);
  };
  const resizeObserver = new ResizeObserver(drawIfNeeded);
  const intersectionObserver = new IntersectionObserver((entries) => {
    isInView = Boolean(entries.at(-1)?.isIntersecting);
    void drawIfNeeded();
  });
  resizeObserver.observe(plot);
  intersectionObserver.observe(card);

  const update = () => {
    const chart = parseChart();
    setText(title, chart.title);
    setText(note, chart.note);
    labelSaveButtons();
    setButtonIcon(enlargeButton, "enlarge", `Enlarge: ${chart.title}`);
    plot.ariaLabel = chart.title;
    plot.style.height = `${chart.height}px`;
    void drawIfNeeded();
  };
  const destroy = () => {
    isInView = false;
    resizeObserver.disconnect();
    intersectionObserver.disconnect();
    if (drawnSignature) getPlotly().purge(plot);
    card.remove();
  };
  return { update, destroy };
}

export default defineComponent(createChart);
