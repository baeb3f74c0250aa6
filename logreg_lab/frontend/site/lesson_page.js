/** @file A lesson's page. */

import { SLIDERS_URL_KEY } from "../lessons/address.js";
import { LessonBoard } from "../lessons/board.js";
import { getElement } from "../player/dom.js";
import { writeQuery } from "./address.js";
import { loadData } from "./loading.js";
import { redrawOnThemeChange, revealPlots } from "./stage.js";

/** @param {string} path The data file with the board's `BoardData`. */
export async function startLessonPage(path) {
  const board = new LessonBoard(getElement("stage"), (text) => writeQuery({ [SLIDERS_URL_KEY]: text }));
  const data = await loadData(path);
  await board.load(data);
  revealPlots();
  redrawOnThemeChange(() => board.load(data));
}
