/**
 * @file Everything in the page that patches a browser API or depends on Streamlit's undocumented DOM.
 *
 * The public APIs of Streamlit 1.69 do not replace the two patches:
 * - `bind="query-params"` writes the URL with `history.replaceState`, so Back would no longer undo a change. It also
 *   drops the keys that no widget binds, such as the paused iteration, when the page changes.
 * - `persist_state` keeps a widget's value across pages, but `st.file_uploader` does not have it, and no API tells the
 *   page that a message is still unprocessed.
 *
 * tests/browser/test_concurrent_interactions.py and test_error_visibility.py fail if Streamlit breaks an assumption.
 */

/** A navigation link waits for at most this long after the last message to the server. */
const NAVIGATION_TIMEOUT_MS = 5000;
const POLL_INTERVAL_MS = 20;
const NAVIGATION_LINK_SELECTOR = "[data-testid$=NavLink], [data-testid=stTopNavDropdownLink]";
const UPLOAD_SPINNER_SELECTOR = "[data-testid=stFileChipIconSpinner]";
/** Error banners, except those among the notices, which are sticky and so always visible. */
const ERROR_BANNER_SELECTOR = "[class*=st-key-banner_error_]:not(.st-key-notices *)";

/** @typedef {{lastSentAt: number}} MessageState The time of the last message that no rerun has processed, or 0. */

/**
 * Patch `history.pushState` so that one user action makes one history entry.
 *
 * Streamlit drops the query when the page changes, and the app then restores it, which would make two entries. With
 * the patch, a change of page keeps the query, and a URL that only differs in its encoding replaces the current entry.
 */
export function patchHistoryPushState() {
  const pushState = history.pushState.bind(history);
  // After several quick steps of Back, the reruns of the pages that were passed still arrive. Pushing their URLs
  // would erase the forward history.
  let isTraversingHistory = false;
  /** @param {Event} event */
  const recordLastAction = (event) => {
    isTraversingHistory = event.type === "popstate";
  };
  for (const type of ["popstate", "click", "input", "drop"]) {
    addEventListener(type, recordLastAction, { capture: true });
  }

  history.pushState = (state, unused, url) => {
    const current = new URL(location.href);
    const next = new URL(url ?? current, current);
    if (next.pathname !== current.pathname) {
      if (isTraversingHistory) return;
      next.search ||= current.search;
      pushState(state, unused, next);
    } else if (String(next.searchParams) === String(current.searchParams)) {
      history.replaceState(state, unused, next);
    } else {
      pushState(state, unused, next);
    }
  };
}

/**
 * Patch `WebSocket.prototype.send`, and delay each click on a navigation link until a rerun has begun since then.
 *
 * A change of page discards the old page's widgets, and with them an upload or an entry that no rerun has read yet.
 * @param {MessageState} messageState The caller sets `lastSentAt` to 0 on each rerun.
 */
export function deferNavigationUntilRerun(messageState) {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    messageState.lastSentAt = Date.now();
    send.call(this, message);
  };

  let timerId = 0;
  /** @param {HTMLElement} link */
  const clickWhenProcessed = (link) => {
    if (document.querySelector(UPLOAD_SPINNER_SELECTOR)) messageState.lastSentAt = Date.now();
    const isWaiting = Date.now() - messageState.lastSentAt < NAVIGATION_TIMEOUT_MS;
    if (isWaiting) timerId = setTimeout(clickWhenProcessed, POLL_INTERVAL_MS, link);
    else link.click();
  };
  /** @param {MouseEvent} event */
  const interceptClick = (event) => {
    if (!event.isTrusted || !(event.target instanceof Element)) return;
    const link = event.target.closest(NAVIGATION_LINK_SELECTOR);
    if (!link) return;
    event.preventDefault();
    event.stopPropagation();
    clearTimeout(timerId);
    // The first check is delayed too, so that a text input which this click has blurred can send its value.
    timerId = setTimeout(clickWhenProcessed, POLL_INTERVAL_MS, link);
  };
  addEventListener("click", interceptClick, { capture: true });
}

/** When a rerun ends, scroll to an error banner that it has added above the viewport. */
export function scrollToNewErrors() {
  const app = document.querySelector("[data-test-script-state]");
  if (!app) return;
  /** @param {Element} banner */
  const getBannerKey = (banner) => banner.className.match(/st-key-banner_error_\S+/)?.[0];
  let previousKeys = new Set();

  const checkBanners = () => {
    if (app.getAttribute("data-test-script-state") !== "notRunning") return;
    const banners = [...document.querySelectorAll(ERROR_BANNER_SELECTOR)];
    const newBanner = banners.find((banner) => !previousKeys.has(getBannerKey(banner)));
    previousKeys = new Set(banners.map(getBannerKey));
    if (!newBanner) return;
    const headerBottom = document.querySelector("[data-testid=stHeader]")?.getBoundingClientRect().bottom ?? 0;
    if (newBanner.getBoundingClientRect().top < headerBottom) newBanner.scrollIntoView({ block: "center" });
  };
  const observer = new MutationObserver(() => requestAnimationFrame(checkBanners));
  observer.observe(app, { attributeFilter: ["data-test-script-state"] });
}
