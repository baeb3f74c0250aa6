/** @file The player's copies of the sidebar's sliders. They are shown while the sidebar is out of view. */

import { appendElement } from "./dom.js";
import { SettingSlider } from "./setting_slider.js";

/** In a narrower window, Streamlit's sidebar covers the plots. */
const MIN_SIDE_BY_SIDE_WIDTH_PX = 768;
const OPEN_SIDEBAR_SELECTOR = '[data-testid="stSidebar"][data-collapsed="false"]';

/** Return whether the page shows Streamlit's sidebar beside the plots. */
function isSidebarInView() {
  const sidebar = document.querySelector(OPEN_SIDEBAR_SELECTOR);
  return innerWidth >= MIN_SIDE_BY_SIDE_WIDTH_PX && Boolean(sidebar?.checkVisibility());
}

/** The sliders exist only while they are shown, so that the page has no second control with the same name. */
export class PlayerSliders {
  /** @type {string[]} */
  #names = [];
  /** @type {AbortController | null} */
  #abortController = null;
  #element;

  /** @param {Element} parent */
  constructor(parent) {
    this.#element = appendElement(parent, "div", "lab-settings", { hidden: true });
  }

  /** @param {string[]} names The settings to show, or none. */
  load(names) {
    this.#names = names;
    this.updateVisibility();
  }

  /** Create or remove the sliders, after a change that may have shown or hidden them. */
  updateVisibility() {
    const fillsWindow = this.#element.closest("[popover]") !== null;
    const isHidden = !this.#names.length || (!fillsWindow && isSidebarInView());
    this.#element.hidden = isHidden;
    if (isHidden) {
      this.#abortController?.abort();
      this.#abortController = null;
    } else if (!this.#abortController) {
      this.#abortController = new AbortController();
      for (const name of this.#names) new SettingSlider(this.#element, name, this.#abortController.signal);
    }
  }
}
