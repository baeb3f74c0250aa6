/** @file Loads Plotly and the data files that `Resources.add_data` in logreg_lab/site/resources.py writes. */

import { appendElement } from "../player/dom.js";

/** @type {Map<string, Promise<any>>} */
const dataByPath = new Map();

/**
 * Run the script at `path`, and return its element.
 * @param {string} path
 * @returns {Promise<HTMLScriptElement>}
 */
export function loadScript(path) {
  return new Promise((resolve, reject) => {
    const script = appendElement(document.head, "script", "", { src: path });
    script.addEventListener("load", () => resolve(script));
    script.addEventListener("error", () => reject(new Error(`${path} could not be loaded.`)));
  });
}

/** @param {string} path */
async function readData(path) {
  const script = await loadScript(path);
  script.remove();
  const compressed = await fetch(`data:application/gzip;base64,${script.dataset.gzip}`);
  return new Response(compressed.body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Return the value in the data file at `path`. A file is requested again only if it failed to load.
 * @param {string} path
 */
export function loadData(path) {
  const data = dataByPath.get(path) ?? readData(path);
  dataByPath.set(path, data);
  data.catch(() => dataByPath.delete(path));
  return data;
}
