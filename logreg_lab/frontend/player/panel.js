/** @file A chart with the player's controls: buttons to enlarge and swap it, menus, and a clickable plot area. */

import { Chart } from "./chart.js";
import { appendElement } from "./dom.js";
import { EnlargeButton } from "./enlarge.js";
import { getPointerFractions } from "./plotly_compat.js";
import { appendSwapButtons } from "./swap_buttons.js";

/** @import { MenuSpec, PanelSpec, Points, SendEvent } from "./types.js" */

/** @typedef {{points: Points, axisTitle: string}} ModelLine The model's last line, and its horizontal axis's title. */

/** The legend label that `build_model_line_style` in plots/style.py gives the model's line. */
const MODEL_LINE_LABEL = "the model";
const PREVIOUS_LINE_TRACE = {
  name: "before the edit",
  mode: "lines",
  line: { color: "#888C94", width: 2, dash: "dash" },
  hoverinfo: "skip",
};

/**
 * @typedef {object} PanelCallbacks
 * @property {() => void} onToggleEnlarged
 * @property {(key: string) => void} onSwap Receives the key of the panel to show instead of this one.
 * @property {SendEvent | null} sendEvent Null without a server; the panel then has no menus and ignores clicks.
 */

/** One panel of the player. */
export class PlayerPanel extends Chart {
  #sendEvent;
  #enlargeButton;
  /** The names and options of the current menus, as JSON. */
  #menuSignature = "";

  /**
   * @param {Element} parent
   * @param {PanelSpec} spec
   * @param {PanelCallbacks} callbacks
   */
  constructor(parent, spec, { onToggleEnlarged, onSwap, sendEvent }) {
    super(parent, spec);
    this.#sendEvent = sendEvent;
    appendSwapButtons(this.heading, spec.key, onSwap, sendEvent !== null);
    this.#enlargeButton = new EnlargeButton(this, onToggleEnlarged);
    this.plot.addEventListener("click", (event) => this.#handlePlotClick(event));
  }

  /**
   * @override
   * @param {PanelSpec} spec
   */
  load(spec) {
    const clickable = spec.clickable && this.#sendEvent !== null;
    const note = clickable ? `${spec.note} Click to start there.` : spec.note;
    super.load({ ...spec, clickable, note });
    this.plot.classList.toggle("lab-clickable", clickable);
    if (this.#sendEvent) this.#loadMenus(spec.menus);
  }

  /**
   * Return the boundary or the curve at the end of the run, or null if the panel has no line that the model moves.
   * @returns {ModelLine | null}
   */
  getModelLine() {
    const { data, layout, tracks } = this.spec;
    const index = tracks.findIndex(({ trace }) => data[trace].meta === MODEL_LINE_LABEL);
    if (index === -1) return null;
    const points = this.tracks[index].getPoints(tracks[index].ends.length - 1);
    return { points, axisTitle: JSON.stringify(layout.xaxis.title) };
  }

  /**
   * Draw `line` faintly until the next load, unless it belongs to another horizontal axis.
   * @param {ModelLine | null} line
   */
  showPreviousLine(line) {
    if (!line || line.axisTitle !== this.getModelLine()?.axisTitle) return;
    const data = this.spec.data.filter(({ name, mode }) => mode !== "lines" || name !== PREVIOUS_LINE_TRACE.name);
    this.spec = { ...this.spec, data: [...data, { ...PREVIOUS_LINE_TRACE, ...line.points }] };
  }

  /** @param {boolean} isEnlarged */
  setEnlarged(isEnlarged) {
    this.#enlargeButton.setEnlarged(isEnlarged);
  }

  /**
   * Show the menus. Unchanged ones keep their elements, so that they stay open or focused.
   * @param {MenuSpec[]} menus
   */
  #loadMenus(menus) {
    const signature = JSON.stringify(menus.map(({ name, options }) => [name, options]));
    if (signature !== this.#menuSignature) {
      this.#menuSignature = signature;
      this.footer.replaceChildren();
      for (const menu of menus) this.#appendMenu(menu);
    }
    this.footer.querySelectorAll("select").forEach((select, index) => {
      select.selectedIndex = menus[index].selected_index;
    });
  }

  /** @param {MenuSpec} menu */
  #appendMenu({ name, options }) {
    const select = appendElement(this.footer, "select", "", { title: name, ariaLabel: name });
    for (const option of options) appendElement(select, "option", "", { textContent: option });
    select.addEventListener("change", () => this.#sendEvent?.("menu", { name, selected_index: select.selectedIndex }));
  }

  /** @param {MouseEvent} event */
  #handlePlotClick(event) {
    const pointer = getPointerFractions(this.plot, event);
    if (!this.spec.clickable || !pointer) return;
    const fractions = [pointer.x, pointer.y];
    if (fractions.every((fraction) => fraction >= 0 && fraction <= 1)) this.#sendEvent?.("click", fractions);
  }
}
