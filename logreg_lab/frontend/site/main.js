/** @file The entry point of every page of the exported site. */

import { getElement } from "../player/dom.js";
import { startLessonPage } from "./lesson_page.js";
import { loadData, loadScript } from "./loading.js";
import { PlayerHost } from "./player_host.js";
import { showLoadError } from "./stage.js";
import { startTrainPage } from "./train_page.js";

/** @import { TrainPageData } from "./train_page.js" */

/** @param {HTMLSelectElement} menu Each option's value is the path of a page. */
function enablePageMenu(menu) {
  menu.addEventListener("change", () => location.assign(menu.value));
  // Back can restore the page with the entry that led away from it.
  addEventListener("pageshow", () => {
    for (const option of menu.options) option.selected = option.defaultSelected;
  });
}

/** Load Plotly after the next paint, because running it would otherwise delay the poster. */
async function loadPlotly() {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  await loadScript(getElement("plotly-link").getAttribute("href") ?? "");
}

/** @param {{kind: string, path: string} & TrainPageData} pageData The Train page has no `path`, and other pages have only that. */
function startPage(pageData) {
  const { kind, path } = pageData;
  if (kind === "train") return startTrainPage(pageData);
  if (kind === "lesson") return startLessonPage(path);
  return new PlayerHost(() => loadData(path)).showRun();
}

const pageMenu = document.getElementById("page-menu");
if (pageMenu instanceof HTMLSelectElement) enablePageMenu(pageMenu);
const pageData = document.getElementById("page-data");
if (pageData) Promise.all([loadPlotly(), startPage(JSON.parse(pageData.textContent))]).catch(showLoadError);
