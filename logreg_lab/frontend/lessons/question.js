/** @file A lesson's opening question, with an answer that the student can reveal. */

import { appendButton, appendElement, setText } from "../player/dom.js";

/** The question box. */
export class Question {
  #answer;
  #toggleButton;

  /**
   * @param {Element} parent
   * @param {{question: string, answer: string}} texts
   * @param {boolean} isAnswerVisible
   */
  constructor(parent, { question, answer }, isAnswerVisible) {
    const container = appendElement(parent, "div", "lab-narration");
    const column = appendElement(container, "div");
    const paragraph = appendElement(column, "p", "lab-question");
    appendElement(paragraph, "strong", "", { textContent: "Predict: " });
    paragraph.append(question);
    this.#answer = appendElement(column, "p", "lab-answer", { textContent: answer });
    this.#toggleButton = appendButton(container, "lab-link", () => this.#setAnswerVisible(!this.isAnswerVisible));
    this.#setAnswerVisible(isAnswerVisible);
  }

  get isAnswerVisible() {
    return !this.#answer.hidden;
  }

  /** @param {boolean} isVisible */
  #setAnswerVisible(isVisible) {
    this.#answer.hidden = !isVisible;
    this.#toggleButton.ariaExpanded = String(isVisible);
    setText(this.#toggleButton, isVisible ? "Hide the answer" : "Show the answer");
  }
}
