/** @file The numbers beside the timeline: an editable iteration, and values such as the current frame's cost. */

import { appendElement, reserveWidth, setText } from "./dom.js";
import { defineTerm } from "./glossary.js";

/** @import { Payload } from "./types.js" */

const MIN_INPUT_LENGTH = 3;
const INPUT_PADDING_CH = 1.5;

/**
 * Parse a typed iteration, which may have commas or spaces between its thousands.
 * @param {string} text
 * @returns {{value: number, isWholeNumber: boolean}} `value` is NaN if `text` is no number. `isWholeNumber` is true
 *   only for plain digits.
 */
export function parseIteration(text) {
  const ungrouped = text.trim().replace(/[, ](?=\d{3}\b)/g, "");
  return { value: ungrouped ? Number(ungrouped) : NaN, isWholeNumber: /^\d+$/.test(ungrouped) };
}

/** The list of numbers. */
export class Readout {
  /** @type {string[]} */
  iterationLabels = [];
  /** @type {{element: HTMLElement, texts: string[]}[]} */
  #values = [];
  #isEditing = false;
  #iterationHeading;
  #input;
  #total;
  #valueList;

  /**
   * @param {Element} parent
   * @param {{onFocus: () => void, onSubmit: (text: string) => void}} callbacks For the iteration input.
   */
  constructor(parent, { onFocus, onSubmit }) {
    const list = appendElement(parent, "div", "lab-readout");
    const item = appendElement(list, "dl");
    this.#iterationHeading = appendElement(item, "dt", "", { textContent: "Iteration" });
    const definition = appendElement(item, "dd");
    this.#input = appendElement(definition, "input", "", {
      ariaLabel: "Iteration",
      title: "Type an iteration to go to it",
      inputMode: "numeric",
    });
    this.#total = appendElement(definition, "span", "lab-aside");
    this.#valueList = appendElement(list, "dl", "lab-readout-values");

    this.#input.addEventListener("focus", () => {
      onFocus();
      this.#input.select();
    });
    this.#input.addEventListener("input", () => {
      this.#isEditing = true;
    });
    this.#input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") this.#input.blur();
    });
    this.#input.addEventListener("blur", () => {
      if (!this.#isEditing) return;
      this.#isEditing = false;
      onSubmit(this.#input.value);
    });
  }

  /** @param {Payload} payload */
  load({ iterations, readout, colors = {}, glossary = {} }) {
    defineTerm(this.#iterationHeading, glossary.iteration);
    this.iterationLabels = iterations.map((iteration) => iteration.toLocaleString("en"));
    const lastLabel = this.iterationLabels[iterations.length - 1];
    this.#input.style.width = `${Math.max(MIN_INPUT_LENGTH, lastLabel.length) + INPUT_PADDING_CH}ch`;
    setText(this.#total, ` of ${lastLabel}`);
    this.#valueList.replaceChildren();
    this.#values = Object.entries(readout).map(([name, texts]) => {
      const item = appendElement(this.#valueList, "div");
      if (colors[name]) item.style.boxShadow = `0 0.2em ${colors[name]}`;
      defineTerm(appendElement(item, "dt", "", { textContent: name }), glossary[name.toLowerCase()]);
      const element = appendElement(item, "dd");
      reserveWidth(element, texts);
      return { element, texts };
    });
  }

  /** @param {number} frame */
  showFrame(frame) {
    const label = this.iterationLabels[frame];
    // A rerun must not replace text that is being typed, or clear its selection.
    if (!this.#isEditing && this.#input.value !== label) {
      this.#input.value = label;
      this.#input.defaultValue = label; // A capture serializes the attribute, not the property.
    }
    for (const { element, texts } of this.#values) setText(element, texts[frame]);
  }
}
