/** @file Does for the player what the server does in the app: gives it the run, and keeps its state in the URL. */

import { getElement } from "../player/dom.js";
import { Player } from "../player/player.js";
import { readQuery, writeQuery } from "./address.js";
import { redrawOnThemeChange, revealPlots, showLoadError } from "./stage.js";

/** @import { Payload, SendEvent, ServerEvents, View } from "../player/types.js" */

/** @typedef {{payload: Payload, view: Pick<View, "title" | "verdict" | "sliders">}} Run */

const DEFAULT_FOCUS = "none";
const DEFAULT_THIRD = "cost";

/**
 * Return the part of the view that the URL holds. A value that `payload` cannot show gives the default.
 * @param {Payload} payload
 */
function readViewState({ panels, iterations }) {
  const focus = readQuery("focus");
  const at = Number.parseInt(readQuery("at"), 10);
  return {
    focus: panels.some(({ key }) => key === focus) ? focus : DEFAULT_FOCUS,
    third: readQuery("third") === "contours" ? "contours" : DEFAULT_THIRD,
    at: iterations.findLast((iteration) => iteration <= at) ?? null,
  };
}

/**
 * Hosts the page's player.
 * @template {Run} LoadedRun
 */
export class PlayerHost {
  /**
   * The run that the URL selects, or null if it has not been loaded.
   * @type {LoadedRun | null}
   */
  run = null;
  /** Incremented by each `showRun`, so that a call that was waiting for its files can tell it is stale. */
  #generation = 0;
  #loadRun;
  #player;

  /** @param {() => Promise<LoadedRun>} loadRun Returns the run that the URL selects. */
  constructor(loadRun) {
    this.#loadRun = loadRun;
    const stylesheet = getElement("player-style").textContent;
    /** @type {SendEvent} */
    const sendEvent = (name, value) => this.#handleEvent(name, value);
    this.#player = new Player(getElement("stage"), { stylesheet, sendEvent, isStatic: true });
    addEventListener("popstate", () => this.showRun());
    redrawOnThemeChange(() => this.showRun({ isFromUrl: false }));
  }

  /**
   * Show what the URL selects.
   * @param {{isFromUrl?: boolean}} [options] `isFromUrl` is false if the URL only echoes the player's own position.
   */
  async showRun({ isFromUrl = true } = {}) {
    const generation = ++this.#generation;
    try {
      const run = await this.#loadRun();
      if (generation !== this.#generation) return;
      this.run = run;
      const view = { ...run.view, ...readViewState(run.payload), is_from_url: isFromUrl };
      await this.#player.load({ payload: JSON.stringify(run.payload), view });
      revealPlots();
    } catch (error) {
      if (generation !== this.#generation) return;
      this.run = null;
      showLoadError(error);
    }
  }

  /**
   * @param {keyof ServerEvents} name
   * @param {unknown} value
   */
  #handleEvent(name, value) {
    if (name === "position") {
      const { run, iteration } = /** @type {ServerEvents["position"]} */ (value);
      if (run !== this.run?.payload.run) return;
      writeQuery({ at: String(iteration ?? "") });
    } else if (name === "arrange") {
      const { focus, third } = /** @type {ServerEvents["arrange"]} */ (value);
      writeQuery({ focus: focus === DEFAULT_FOCUS ? "" : focus, third: third === DEFAULT_THIRD ? "" : third });
    }
    void this.showRun({ isFromUrl: false });
  }
}
