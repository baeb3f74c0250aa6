/** @file The text above the panels: a sentence about the current frame, and the verdict on the run. */

import { appendButton, appendElement, setText } from "./dom.js";
import { defineTerm, installTermTooltip } from "./glossary.js";

/** @import { Payload, Verdict } from "./types.js" */

/** The narration box. Its alternative texts share one grid cell, so that its size is the same in every frame. */
export class Narration {
  /** @type {number[]} */
  #sentenceIndexByFrame = [];
  #showsVerdictEarly = false;
  #element;
  #sentences;
  #goal;
  #verdictPrefix;
  #verdictStatus;
  #verdictText;
  #fixButton;

  /**
   * @param {Element} parent
   * @param {() => void} onApplyFix
   */
  constructor(parent, onApplyFix) {
    this.#element = appendElement(parent, "div", "lab-narration");
    const column = appendElement(this.#element, "div");
    this.#sentences = appendElement(column, "div", "lab-stack");
    const secondLine = appendElement(column, "div", "lab-stack lab-second-line");
    this.#goal = appendElement(secondLine, "p", "lab-purpose");
    const verdict = appendElement(secondLine, "p", "lab-verdict", { role: "status" });
    this.#verdictPrefix = appendElement(verdict, "span");
    this.#verdictStatus = appendElement(verdict, "strong");
    this.#verdictText = appendElement(verdict, "span");
    this.#fixButton = appendButton(this.#element, "lab-fix", onApplyFix);
    installTermTooltip();
  }

  /**
   * @param {Payload} payload
   * @param {Verdict} verdict
   * @param {boolean} canApplyFix
   */
  load({ goal, sentences, sentence_indices, glossary = {} }, verdict, canApplyFix) {
    this.#sentenceIndexByFrame = sentence_indices;
    this.#showsVerdictEarly = verdict.shows_early;
    this.#sentences.replaceChildren();
    for (const [heading, remainder] of sentences) {
      const paragraph = appendElement(this.#sentences, "p");
      appendElement(paragraph, "strong", "", { textContent: heading });
      paragraph.append(` ${remainder}`);
    }
    setText(this.#goal, goal);
    setText(this.#verdictPrefix, verdict.shows_early ? "In the end: " : "");
    setText(this.#verdictStatus, `${verdict.kind[0].toUpperCase()}${verdict.kind.slice(1)}`);
    defineTerm(this.#verdictStatus, glossary[verdict.kind]);
    setText(this.#verdictText, `. ${verdict.message}`);
    setText(this.#fixButton, verdict.fix ?? "");
    this.#fixButton.hidden = !(verdict.fix && canApplyFix);
    this.#element.dataset.verdict = verdict.kind;
    this.#element.dataset.tone = verdict.tone ?? "neutral";
  }

  /** @param {number} frame */
  showFrame(frame) {
    for (const [index, sentence] of [...this.#sentences.children].entries()) {
      sentence.classList.toggle("lab-current-sentence", index === this.#sentenceIndexByFrame[frame]);
    }
    const isLastFrame = frame === this.#sentenceIndexByFrame.length - 1;
    this.#element.classList.toggle("lab-shows-verdict", this.#showsVerdictEarly || isLastFrame);
  }
}
