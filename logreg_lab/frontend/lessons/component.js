/** @file The entry point of the lesson board as a Streamlit component. */

import { defineComponent } from "../player/component_lifecycle.js";
import { LessonBoard } from "./board.js";

/**
 * @typedef {object} ComponentData
 * @property {string | null} payload As in `BoardData`, or null if it is the same as in the previous render.
 * @property {string} payload_id
 * @property {string} step
 */

/**
 * @typedef {object} ComponentArguments
 * @property {HTMLElement} parentElement
 * @property {ComponentData} data
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

let latestPayload = "";

/** @param {() => ComponentArguments} getArgs */
function createInstance(getArgs) {
  /** @param {string} text */
  const sendSliders = (text) => getArgs().setTriggerValue("sliders", { payload_id: getArgs().data.payload_id, text });
  const board = new LessonBoard(getArgs().parentElement, sendSliders);
  const update = () => {
    const { payload, step } = getArgs().data;
    latestPayload = payload ?? latestPayload;
    void board.load({ payload: latestPayload, step });
  };
  return { update, destroy: () => board.destroy() };
}

export default defineComponent(createInstance);
