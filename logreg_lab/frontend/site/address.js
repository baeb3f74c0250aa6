/** @file The URL's query, which holds the state of a page under the same keys as in the app. */

/** @param {string} key */
export function readQuery(key) {
  return new URLSearchParams(location.search).get(key) ?? "";
}

/**
 * Apply `changes` to the query as one step of Back. An empty value removes its key.
 * @param {Record<string, string>} changes
 * @param {{replacesEntry?: boolean}} [options] `replacesEntry` corrects the current step instead of adding one.
 */
export function writeQuery(changes, { replacesEntry = false } = {}) {
  const url = new URL(location.href);
  const changedEntries = Object.entries(changes).filter(([key, value]) => value !== readQuery(key));
  if (!changedEntries.length) return;
  for (const [key, value] of changedEntries) {
    if (value) url.searchParams.set(key, value);
    else url.searchParams.delete(key);
  }
  if (replacesEntry) history.replaceState(null, "", url);
  else history.pushState(null, "", url);
}
