/** @file An invisible Streamlit component that gives a slider the part of its state that depends on the data. */

import { getSetting, updateSetting } from "./setting_store.js";

/** @import { Scale } from "./setting_store.js" */

/**
 * Store the scale until Streamlit unmounts the component, as it does if the data has an error.
 * @param {{data: {name: string, state: {scale: Scale}}}} args
 */
export default function storeScale({ data: { name, state } }) {
  updateSetting(name, state);
  return () => getSetting(name).scale === state.scale && updateSetting(name, { scale: null });
}
