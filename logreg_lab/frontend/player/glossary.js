/** @file Shows the definition of a term on hover, focus and tap. animation/glossary.py has the definitions. */

import { appendElement } from "./dom.js";

const TERM_CLASS = "lab-term";
const TOOLTIP_ID = "lab-definition";
const WINDOW_MARGIN_PX = 8;

/**
 * Make `element` a term with `definition`, or plain text if that is undefined.
 * @param {HTMLElement} element
 * @param {string | undefined} definition
 */
export function defineTerm(element, definition) {
  element.classList.toggle(TERM_CLASS, Boolean(definition));
  element.ariaDescription = definition ?? null;
  if (definition) element.tabIndex = 0;
  else element.removeAttribute("tabindex");
}

/**
 * Show `tooltip` directly below `term`, or above it if there is no room, so that the pointer can move onto it.
 * @param {HTMLElement} tooltip
 * @param {Element} term
 */
function showTooltip(tooltip, term) {
  tooltip.textContent = term.getAttribute("aria-description");
  tooltip.togglePopover(true);
  const { left, top, bottom } = term.getBoundingClientRect();
  const maxLeft = document.documentElement.clientWidth - tooltip.offsetWidth - WINDOW_MARGIN_PX;
  const fitsBelow = bottom + tooltip.offsetHeight <= innerHeight;
  tooltip.style.left = `${Math.max(0, Math.min(left, maxLeft))}px`;
  tooltip.style.top = `${fitsBelow ? bottom : top - tooltip.offsetHeight}px`;
}

/** Add the one tooltip that serves every term in the document, unless it exists. */
export function installTermTooltip() {
  if (document.getElementById(TOOLTIP_ID)) return;
  const tooltip = appendElement(document.body, "div", "", { id: TOOLTIP_ID, role: "tooltip", popover: "manual" });
  const hideTooltip = () => tooltip.togglePopover(false);
  /** @param {Event} event */
  const updateTooltip = ({ target }) => {
    if (target === tooltip) return;
    const term = target instanceof Element ? target.closest(`.${TERM_CLASS}`) : null;
    if (term) showTooltip(tooltip, term);
    else hideTooltip();
  };
  const options = { capture: true, passive: true };
  for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, updateTooltip, options);
  for (const type of ["focusout", "scroll", "popstate"]) addEventListener(type, hideTooltip, options);
  addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip(), options);
}
