/** @file The entry point of a setting's slider as a Streamlit component. It sends the edits of the player's copy too. */

import { defineComponent } from "./component_lifecycle.js";
import { SettingSlider } from "./setting_slider.js";
import { getSetting, subscribeToSettings, updateSetting } from "./setting_store.js";

/** @import { SettingState } from "./setting_store.js" */

/**
 * @typedef {object} ComponentArguments
 * @property {HTMLElement} parentElement
 * @property {{name: string, state: Partial<SettingState> & {edit_id: number}}} data
 * @property {(name: string, value: unknown) => void} setStateValue
 */

/** @param {() => ComponentArguments} getArgs */
function createInstance(getArgs) {
  const { parentElement, data } = getArgs();
  const { name } = data;
  const abortController = new AbortController();
  updateSetting(name, data.state); // The store may have the edit ids of an earlier session.
  new SettingSlider(parentElement, name, abortController.signal);
  subscribeToSettings((changedName, { edit_id = 0, text }) => {
    const { data, setStateValue } = getArgs();
    if (changedName === name && edit_id > data.state.edit_id) setStateValue("edit", { id: edit_id, text });
  }, abortController.signal);

  const update = () => {
    const { state } = getArgs().data;
    const isOutdated = state.edit_id < getSetting(name).edit_id;
    if (!isOutdated) updateSetting(name, state);
  };
  return { update, destroy: () => abortController.abort() };
}

export default defineComponent(createInstance);
