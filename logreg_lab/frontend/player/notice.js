/** @file A message that stays on screen until it is dismissed, even if the page changes. */

import { appendButton, appendElement } from "./dom.js";
import { applyThemeVariables } from "./theme.js";

/** @import { Theme } from "./theme.js" */

/** Remove the current notice, if there is one. */
export function dismissNotice() {
  document.querySelector(".lab-notice")?.remove();
}

/**
 * Show `text` in place of the current notice. It has its own copy of the style sheet, because it outlives the player.
 * @param {string} text
 * @param {Theme} theme
 */
export function showNotice(text, theme) {
  dismissNotice();
  const notice = appendElement(document.body, "div", "lab-notice", { role: "alert", popover: "manual" });
  applyThemeVariables(notice, theme);
  appendElement(notice, "style", "", { textContent: theme.stylesheet });
  appendElement(notice, "span", "", { textContent: text });
  appendButton(notice, "", dismissNotice, "Dismiss");
  notice.showPopover();
}
