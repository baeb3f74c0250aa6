/** @file Reports the paused iteration to the server, so that the URL and the exports match the screen. */

/** @import { SendEvent, ServerEvents } from "./types.js" */

/** A burst of steps within this time makes one request, and one entry in the browser's history. */
export const REPORT_DELAY_MS = 250;

/** Debounces reports, and skips one that the URL already has. An iteration of null means that the whole run plays. */
export class PositionReporter {
  #sendEvent;
  #getRunId;
  /** @type {ServerEvents["position"] | null} */
  #pendingReport = null;
  /**
   * The iteration that the URL has or is about to have, or undefined if that is unknown.
   * @type {number | null | undefined}
   */
  #urlIteration;
  #timerId = 0;

  /**
   * @param {SendEvent} sendEvent
   * @param {() => string | null} getRunId
   */
  constructor(sendEvent, getRunId) {
    this.#sendEvent = sendEvent;
    this.#getRunId = getRunId;
  }

  /** Whether the user has paused at an iteration. */
  get isPaused() {
    return Number.isInteger(this.#pendingReport ? this.#pendingReport.iteration : this.#urlIteration);
  }

  /**
   * Report `iteration` after `REPORT_DELAY_MS`, unless a later report replaces it.
   * @param {number | null} iteration
   */
  schedule(iteration) {
    this.cancel();
    this.#pendingReport = { run: this.#getRunId(), iteration };
    this.#timerId = setTimeout(() => this.flush(), REPORT_DELAY_MS);
  }

  /** Send the scheduled report now. */
  flush() {
    const report = this.#pendingReport;
    this.cancel();
    if (!report || report.iteration === this.#urlIteration) return;
    this.#urlIteration = report.iteration;
    this.#sendEvent("position", report);
  }

  /** Discard the scheduled report. */
  cancel() {
    clearTimeout(this.#timerId);
    this.#pendingReport = null;
  }

  /**
   * Discard the scheduled report, and record the iteration that the URL now has.
   * @param {number | null | undefined} urlIteration
   */
  reset(urlIteration) {
    this.cancel();
    this.#urlIteration = urlIteration;
  }

  /**
   * Send typed text for the server to parse and put in the URL.
   * @param {string} text
   */
  sendText(text) {
    this.reset(undefined);
    this.#sendEvent("at", text);
  }
}
