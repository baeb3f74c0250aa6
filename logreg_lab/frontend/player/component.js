/** @file The entry point of the player as a Streamlit component. */

import { defineComponent } from "./component_lifecycle.js";
import { Player } from "./player.js";

/** @import { PlayerData, SendEvent } from "./types.js" */

/**
 * @typedef {object} ComponentArguments
 * @property {HTMLElement} parentElement It contains the component's style element.
 * @property {PlayerData} data
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

/** @param {() => ComponentArguments} getArgs */
function createInstance(getArgs) {
  /** @type {SendEvent} */
  const sendEvent = (name, value) => {
    const { data, setTriggerValue } = getArgs();
    if (data.events?.includes(name)) setTriggerValue(name, value);
  };
  const { parentElement } = getArgs();
  const stylesheet = parentElement.querySelector("style")?.textContent ?? "";
  const player = new Player(parentElement, { stylesheet, sendEvent });
  return { update: () => void player.load(getArgs().data), destroy: () => player.destroy() };
}

export default defineComponent(createInstance);
