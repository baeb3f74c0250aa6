/** @file The buttons that switch between the three views of the cost: its curve, its contours and its 3-D surface. */

import { appendButton } from "./dom.js";

/** @typedef {{key: string, text: string, className: string}} SwapTarget `lab-swap` is hidden where four panels fit. */

const COST = { key: "cost", text: "Show cost", className: "lab-swap" };
const CONTOURS = { key: "contours", text: "Show contours", className: "lab-swap" };

/**
 * The buttons of each panel, by its key.
 * @type {Record<string, SwapTarget[]>}
 */
const SWAP_TARGETS = {
  cost: [CONTOURS, { key: "surface", text: "3-D", className: "lab-swap" }],
  contours: [COST, { key: "surface", text: "3-D", className: "lab-dimensions" }],
  surface: [COST, { key: "contours", text: "2-D", className: "lab-dimensions" }],
};

/**
 * Append the buttons that replace the panel `panelKey` with another.
 * @param {Element} heading
 * @param {string} panelKey
 * @param {(key: string) => void} onSwap
 * @param {boolean} hasServer Without a server, the surface is offered only if the payload already has it.
 */
export function appendSwapButtons(heading, panelKey, onSwap, hasServer) {
  for (const { key, text, className } of SWAP_TARGETS[panelKey] ?? []) {
    const button = appendButton(heading, `lab-link ${className}`, () => onSwap(key), text);
    button.classList.toggle("lab-requires-surface", key === "surface" && !hasServer);
  }
}
