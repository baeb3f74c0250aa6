/** @file The entry point of the exported web page, page.html, which has no server. */

import { getElement } from "./dom.js";
import { Player } from "./player.js";

const player = new Player(getElement("player"), { stylesheet: getElement("player-style").textContent });
void player.load(JSON.parse(getElement("player-data").textContent));
