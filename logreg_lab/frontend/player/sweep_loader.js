/** @file Fetches the sweep of one slider, and keeps it while its URL stays the same. */

/** @import { Sweep } from "./types.js" */

/** A sweep is prefetched once the run has stayed the same for this long, so that quick changes cause no work. */
const PREFETCH_DELAY_MS = 700;

/** Holds the sweep at the current URL, and never one from an earlier URL. */
export class SweepLoader {
  /** @type {Sweep | null} */
  sweep = null;
  /** @type {string | null} */
  #url = null;
  /** @type {AbortController | null} */
  #request = null;
  #isNeeded = false;
  #timerId = 0;
  #onLoad;

  /** @param {() => void} onLoad */
  constructor(onLoad) {
    this.#onLoad = onLoad;
  }

  /**
   * Change the URL, and drop the sweep of the previous one.
   * @param {string | null} url Null if there is no sweep.
   */
  setUrl(url) {
    if (url === this.#url) return;
    this.abort();
    this.#url = url;
    this.sweep = null;
  }

  /** Fetch the sweep after a delay, unless the server is busy. */
  schedulePrefetch() {
    clearTimeout(this.#timerId);
    this.#timerId = setTimeout(() => this.#fetchSweep(), PREFETCH_DELAY_MS);
  }

  /** Fetch the sweep now. Unlike a prefetch, a busy server does not decline this. */
  require() {
    this.#isNeeded = true;
    void this.#fetchSweep();
  }

  /** Stop any request, so that the server stops computing. */
  abort() {
    clearTimeout(this.#timerId);
    this.#request?.abort();
    this.#request = null;
    this.#isNeeded = false;
  }

  async #fetchSweep() {
    if (!this.#url || this.sweep || this.#request) return;
    const request = new AbortController();
    const isPrefetch = !this.#isNeeded;
    this.#request = request;
    /** @type {Sweep | null} */
    const sweep = await fetch(this.#url, { signal: request.signal, headers: isPrefetch ? { "X-Prefetch": "1" } : {} })
      .then((response) => (response.status === 200 ? response.json() : null))
      .catch(() => null); // The sliders work without a sweep.
    if (request.signal.aborted) return;
    this.#request = null;
    this.sweep = sweep;
    if (sweep) this.#onLoad();
    else if (isPrefetch && this.#isNeeded) void this.#fetchSweep();
  }
}
