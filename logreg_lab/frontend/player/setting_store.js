/**
 * @file The state of each setting that has a slider. Its sliders, the player and the page's host all share it.
 *
 * `logreg_lab/animation/sliders.py` writes the host's part. A setting's name is its key in the URL.
 */

/**
 * @typedef {object} Scale The part of a slider that depends on the data.
 * @property {string[]} stops They replace the setting's own.
 * @property {string} automatic_text The value that an empty text stands for.
 * @property {number | null} unstable_from The value above which the track is marked as unstable.
 */

/**
 * @typedef {object} SettingState
 * @property {string} label
 * @property {string} help
 * @property {string} placeholder The name of the automatic value, or "" if the default is a fixed number.
 * @property {string} default_text That fixed number, or "".
 * @property {string[]} stops The values at which a slider stops, in ascending order.
 * @property {string} suffix The unit that follows a number on screen, such as "%".
 * @property {boolean} is_integer
 * @property {string} text As typed, or "" for the default.
 * @property {number | null} value The number in `text`, or null if that is empty or invalid.
 * @property {number} edit_id A slider increments it whenever it changes `text`.
 * @property {Scale | null} scale
 * @property {boolean} accepts_text If false, only the stops can be chosen.
 * @property {string | null} used_text The value in the player's run, "" if it has none, or null without a player.
 * @property {string | null} draft The stop under a slider's thumb during a drag.
 * @property {boolean} is_approached Set each time that the pointer or the focus reaches a slider.
 */

/** @typedef {(name: string, changes: Partial<SettingState>) => void} SettingListener */

const EVENT_TYPE = "lab-setting-change";

/** @type {SettingState} */
const EMPTY_STATE = {
  label: "",
  help: "",
  placeholder: "",
  default_text: "",
  stops: [],
  suffix: "",
  is_integer: false,
  text: "",
  value: null,
  edit_id: 0,
  scale: null,
  accepts_text: true,
  used_text: null,
  draft: null,
  is_approached: false,
};

// The states are global so that the browser tests can read the stops.
const globals = /** @type {{labSettings?: Map<string, SettingState>}} */ (globalThis);
globals.labSettings ??= new Map();
const statesByName = globals.labSettings;

/** @param {string} name */
export function getSetting(name) {
  return statesByName.get(name) ?? EMPTY_STATE;
}

/**
 * Apply `changes` to the setting `name`, and call the listeners.
 * @param {string} name
 * @param {Partial<SettingState>} changes
 */
export function updateSetting(name, changes) {
  statesByName.set(name, { ...getSetting(name), ...changes });
  dispatchEvent(new CustomEvent(EVENT_TYPE, { detail: { name, changes } }));
}

/**
 * Call `listener` after each update of any setting, until `signal` is aborted.
 * @param {SettingListener} listener
 * @param {AbortSignal} [signal]
 */
export function subscribeToSettings(listener, signal) {
  /** @param {Event} event */
  const handleChange = (event) => {
    const { name, changes } = /** @type {CustomEvent} */ (event).detail;
    listener(name, changes);
  };
  addEventListener(EVENT_TYPE, handleChange, { signal });
}
