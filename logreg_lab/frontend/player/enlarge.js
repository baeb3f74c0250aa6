/** @file Enlarges one chart to fill the window. The player and the lesson board both use it, with player.css. */

import { appendButton, setButtonIcon } from "./dom.js";

/** @import { Chart } from "./chart.js" */

/** The value of a root element's `data-focus` when no chart is enlarged. Otherwise it is the key of that chart. */
export const NO_FOCUS = "none";

/**
 * Make `root` fill the window, or return it to its position in the page.
 * @param {HTMLElement} root
 * @param {boolean} fillsWindow
 */
export function setFillsWindow(root, fillsWindow) {
  // A popover is drawn above the whole page, whatever the stacking contexts of its ancestors.
  if (fillsWindow !== Boolean(root.popover)) root.popover = fillsWindow ? "manual" : null;
  if (fillsWindow) root.togglePopover(true);
}

/** The button in a chart's heading that enlarges the chart, and then closes it. */
export class EnlargeButton {
  #chart;
  #button;

  /**
   * @param {Chart} chart
   * @param {() => void} onToggle
   */
  constructor(chart, onToggle) {
    this.#chart = chart;
    this.#button = appendButton(chart.heading, "lab-icon", onToggle);
  }

  /** @param {boolean} isEnlarged */
  setEnlarged(isEnlarged) {
    this.#chart.element.classList.toggle("lab-enlarged", isEnlarged);
    if (isEnlarged) setButtonIcon(this.#button, "close", "Back to all panels", "Esc");
    else setButtonIcon(this.#button, "enlarge", `Enlarge: ${this.#chart.spec.title}`);
  }
}
