/** @file The part of a page that holds the player or the lesson board, with its poster and its error message. */

import { getElement, setText } from "../player/dom.js";

const LOAD_ERROR = "Part of this page could not be loaded. Check your connection, and reload the page.";

/** @param {unknown} error */
export function showLoadError(error) {
  console.error(error);
  setText(getElement("message"), LOAD_ERROR);
}

/** Remove the poster and any error message, after the plots have been drawn. */
export function revealPlots() {
  document.getElementById("poster")?.remove();
  setText(getElement("message"), "");
}

/**
 * Call `redraw` when the system changes between its light and dark themes, because Plotly copies the text color.
 * @param {() => void} redraw
 */
export function redrawOnThemeChange(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
