/** @file The Train page. It selects one of the runs that logreg_lab/site/train_page.py has computed and encoded. */

import { findNearestIndex } from "../lessons/indexing.js";
import { createElement, getElement } from "../player/dom.js";
import { getSetting, subscribeToSettings, updateSetting } from "../player/setting_store.js";
import { readQuery, writeQuery } from "./address.js";
import { loadData } from "./loading.js";
import { PlayerHost } from "./player_host.js";

/** @import { Run } from "./player_host.js" */
/** @import { SettingState } from "../player/setting_store.js" */
/** @import { Layout, PanelSpec, Payload, Sweep, Verdict } from "../player/types.js" */

/**
 * @typedef {object} TrainPageData
 * @property {Record<string, string>} scalings The path of each scaling's `ScalingIndex`. The first is the default.
 * @property {string} title
 * @property {string} file_name The name of the parameters file.
 */

/**
 * @typedef {object} EncodedRun
 * @property {Payload} payload It has no id and no panels. The run plays the first frames of a longer run's panels.
 * @property {Layout} cost_layout
 * @property {Verdict} verdict
 * @property {string} parameters The text of the parameters file.
 */

/**
 * @typedef {object} SliderData
 * @property {Pick<SettingState, "stops">} state
 * @property {string} initial_text The stop that is used if only the other slider has been moved.
 * @property {string} automatic_text The value in the automatic run, or "" if that run used another method.
 */

/**
 * @typedef {object} ScalingIndex
 * @property {PanelSpec[]} panels Those of the automatic run.
 * @property {EncodedRun} automatic_run The run that is shown until a slider is moved.
 * @property {Record<string, SliderData>} sliders
 * @property {string[]} rate_paths The path of a `RateFile` for each rate.
 * @property {string[]} rate_sweep_paths The path of the rate slider's `Sweep` for each iteration count.
 */

/**
 * @typedef {object} RateFile
 * @property {PanelSpec[]} panels Those of the longest run.
 * @property {EncodedRun[]} runs One for each iteration count.
 * @property {Sweep} sweep The iteration slider's. A panel has no `data` if that is the same as in `panels`.
 */

const SLIDER_NAMES = ["rate", "iterations"];

/** @type {WeakMap<Sweep, string>} */
const urlsBySweep = new WeakMap();

/**
 * Return a URL from which the player can fetch `sweep`.
 * @param {Sweep} sweep
 * @param {PanelSpec[]} sharedPanels They supply what the sweep's panels omit.
 */
function getSweepUrl(sweep, sharedPanels) {
  const panels = sweep.panels.map((panel, index) => ({ ...sharedPanels[index], ...panel }));
  const url = urlsBySweep.get(sweep) ?? URL.createObjectURL(new Blob([JSON.stringify({ ...sweep, panels })]));
  urlsBySweep.set(sweep, url);
  return url;
}

/**
 * Return the index of the stop that is nearest to `text` on a logarithmic scale, or of the initial one.
 * @param {SliderData} slider
 * @param {string} text
 */
function findStopIndex({ state: { stops }, initial_text }, text) {
  const logarithm = Math.log(Number(text));
  if (!Number.isFinite(logarithm)) return stops.indexOf(initial_text);
  return findNearestIndex(stops.map(Number).map(Math.log), logarithm);
}

/**
 * Return the whole payload of `run`.
 * @param {EncodedRun} run
 * @param {PanelSpec[]} sharedPanels
 * @param {string} runId
 */
function buildPayload({ payload, cost_layout }, sharedPanels, runId) {
  const panels = sharedPanels.map((panel) => (panel.key === "cost" ? { ...panel, layout: cost_layout } : panel));
  return { ...payload, panels, run: runId };
}

/**
 * Return the slider position that the URL selects. The URL and the sliders are set to the stops that are used.
 * @param {ScalingIndex} index
 */
function applySliderPosition({ sliders }) {
  const isAutomatic = SLIDER_NAMES.every((name) => !readQuery(name));
  return SLIDER_NAMES.map((name) => {
    const slider = sliders[name];
    const stopIndex = findStopIndex(slider, readQuery(name));
    const text = isAutomatic ? "" : slider.state.stops[stopIndex];
    writeQuery({ [name]: text }, { replacesEntry: true });
    updateSetting(name, { ...slider.state, text, value: Number(text) || null });
    return { stopIndex, text, view: { used_text: text || slider.automatic_text, edit_id: getSetting(name).edit_id } };
  });
}

/**
 * Load the run that the URL selects.
 * @param {TrainPageData} pageData
 * @param {HTMLSelectElement} scalingMenu
 * @returns {Promise<Run & {parameters: string}>}
 */
async function loadRun(pageData, scalingMenu) {
  const { scalings, title } = pageData;
  scalingMenu.selectedIndex = Math.max(0, Object.keys(scalings).indexOf(readQuery("scaling")));
  const scaling = scalingMenu.value;
  /** @type {ScalingIndex} */
  const index = await loadData(scalings[scaling]);
  // Another scaling has other stops, which a call that was overtaken must not write to the URL.
  if (scaling !== scalingMenu.value) return loadRun(pageData, scalingMenu);

  const [rate, iterations] = applySliderPosition(index);
  /** @type {[RateFile, Sweep]} */
  const [rateFile, rateSweep] = await Promise.all([
    loadData(index.rate_paths[rate.stopIndex]),
    loadData(index.rate_sweep_paths[iterations.stopIndex]),
  ]);
  const run = rate.text ? rateFile.runs[iterations.stopIndex] : index.automatic_run;
  const panels = rate.text ? rateFile.panels : index.panels;
  const sliders = {
    rate: { ...rate.view, sweep_url: getSweepUrl(rateSweep, rateFile.panels) },
    iterations: { ...iterations.view, sweep_url: getSweepUrl(rateFile.sweep, rateFile.panels) },
  };
  return {
    payload: buildPayload(run, panels, [scaling, rate.text, iterations.text].join()),
    view: { title, verdict: run.verdict, sliders },
    parameters: run.parameters,
  };
}

/** @param {TrainPageData} pageData */
export async function startTrainPage(pageData) {
  const scalingMenu = /** @type {HTMLSelectElement} */ (getElement("scaling-menu"));
  const downloadButton = /** @type {HTMLButtonElement} */ (getElement("download"));
  const host = new PlayerHost(() => loadRun(pageData, scalingMenu));
  let latestUpdate = host.showRun();

  /** @param {Record<string, string>} changes */
  const changeRun = (changes) => {
    writeQuery({ ...changes, at: "" });
    latestUpdate = host.showRun();
  };
  subscribeToSettings((name, { text = "", edit_id }) => edit_id && changeRun({ [name]: text }));
  scalingMenu.addEventListener("change", () =>
    changeRun({ scaling: scalingMenu.selectedIndex ? scalingMenu.value : "" }),
  );
  downloadButton.addEventListener("click", async () => {
    await latestUpdate; // The click may have released a slider, whose run is still loading.
    if (!host.run) return;
    const href = URL.createObjectURL(new Blob([host.run.parameters], { type: "application/json" }));
    createElement("a", { href, download: pageData.file_name }).click();
  });
  scalingMenu.disabled = false;
  downloadButton.disabled = false;
}
