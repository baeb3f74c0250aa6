/** @file The model's equation with the current frame's weights, and the pop-up with the cost and the update rule. */

import { appendButton, appendElement, reserveWidth, setText } from "./dom.js";
import { formatFormulaList } from "./formulas.js";

/** @import { MathSpec, ModelSpec, Payload } from "./types.js" */

/** The font size of `.lab-aside` in player.css, in em. */
const NOTE_FONT_SCALE = 0.82;

/**
 * Rewrite a signed number for the start of a sum: "+ 2" becomes "2", and "− 2" becomes "−2".
 * @param {string} text
 */
export function formatLeadingTerm(text) {
  return text.replace(/^\+ | /, "");
}

/**
 * Return, for each frame, how many characters shorter the coefficients are in total than in the longest frame.
 * A coefficient counts as no shorter than its final text, since that much width is reserved for it.
 * @param {string[][]} coefficientTexts For each coefficient, its text in each frame.
 */
export function computePaddingLengths(coefficientTexts) {
  const totalLengths = coefficientTexts[0].map((_, frame) =>
    coefficientTexts.reduce((sum, texts) => sum + Math.max(texts[frame].length, texts[texts.length - 1].length), 0),
  );
  const maxLength = Math.max(...totalLengths);
  return totalLengths.map((length) => maxLength - length);
}

/** The line that shows the equation. It is hidden in a race, which has several models. */
export class ModelEquation {
  /** @type {{element: HTMLElement, texts: string[]}[]} */
  #coefficients = [];
  /** @type {number[]} */
  #paddingLengths = [];
  /** @type {HTMLElement | null} */
  #note = null;
  #element;
  #equation;
  #toggleButton;
  #popup;

  /** @param {Element} parent */
  constructor(parent) {
    this.#element = appendElement(parent, "div", "lab-model");
    this.#equation = appendElement(this.#element, "p", "lab-formula");
    this.#toggleButton = appendButton(this.#element, "lab-link", () => this.#togglePopup(), "Cost J and update rule");
    this.#toggleButton.ariaExpanded = "false";
    this.#popup = appendElement(this.#element, "div", "lab-formulas", { hidden: true });
    this.#popup.addEventListener("click", () => {
      const isSelectingText = !getSelection()?.isCollapsed;
      if (!isSelectingText) this.#togglePopup();
    });
  }

  /** @param {Payload} payload */
  load({ model, formulas }) {
    this.#coefficients = [];
    this.#note = null;
    this.#element.hidden = !model;
    if (!model || !formulas) return;
    this.#renderEquation(model);
    this.#renderPopup(formulas, model.positive_class);
  }

  /** @param {number} frame */
  showFrame(frame) {
    for (const { element, texts } of this.#coefficients) setText(element, texts[frame]);
    // The padding keeps the total width constant, so that the line wraps at the same word in every frame.
    if (this.#note) this.#note.style.marginRight = `calc(${this.#paddingLengths[frame]}ch / ${NOTE_FONT_SCALE})`;
  }

  #togglePopup() {
    this.#popup.hidden = !this.#popup.hidden;
    this.#toggleButton.ariaExpanded = String(!this.#popup.hidden);
  }

  /** @param {ModelSpec} model */
  #renderEquation(model) {
    this.#equation.replaceChildren();
    this.#appendText(`P(${model.positive_class}) = f = g(w·x + b) =`);
    for (const [index, { name, w }] of model.terms.entries()) {
      if (index === 0) this.#appendTerm("g(", w.map(formatLeadingTerm), ` × ${name}`);
      else this.#appendTerm("", w, ` × ${name}`);
    }
    if (model.omitted_terms) this.#appendText(model.omitted_terms);
    this.#appendTerm("", model.b, ")");
    this.#note = this.#appendText(model.prime_note || "in the data's own units", "lab-aside");
    this.#paddingLengths = computePaddingLengths(this.#coefficients.map(({ texts }) => texts));
  }

  /**
   * @param {string} text
   * @param {string} [className]
   */
  #appendText(text, className = "") {
    return appendElement(this.#equation, "span", className, { textContent: text });
  }

  /**
   * @param {string} prefix
   * @param {string[]} texts The coefficient in each frame.
   * @param {string} suffix
   */
  #appendTerm(prefix, texts, suffix) {
    const term = this.#appendText(prefix);
    const element = appendElement(term, "b", "lab-coefficient");
    // Reserving the longest text instead of the last would leave gaps in the final equation.
    reserveWidth(element, texts.slice(-1));
    term.append(suffix);
    this.#coefficients.push({ element, texts });
  }

  /**
   * @param {MathSpec} spec
   * @param {string} positiveClass
   */
  #renderPopup(spec, positiveClass) {
    const definitions = `The sums are over the rows, and y is 1 for ${positiveClass}, else 0. Here ${spec.values}.`;
    this.#popup.replaceChildren();
    appendElement(this.#popup, "dl", "", { innerHTML: formatFormulaList(spec) });
    appendElement(this.#popup, "p", "", { textContent: definitions });
    appendElement(this.#popup, "p", "", { textContent: spec.units });
  }
}
