/**
 * @file Python wraps this file in parentheses and calls it from an inline script, so it must be one function.
 * It must not contain a less-than sign, for which Streamlit's HTML sanitizer may remove the script.
 */

/**
 * Click the download button that has the Streamlit key `key`, as soon as Streamlit has rendered it.
 * @param {string} key
 */
// biome-ignore lint/correctness/noUnusedVariables: The inline script calls it.
function clickDownloadButton(key) {
  const TIMEOUT_MS = 30_000;
  const POLL_INTERVAL_MS = 15;
  const deadline = Date.now() + TIMEOUT_MS;
  const pollForButton = () => {
    const button = document.querySelector(`.st-key-${key} button`);
    if (button instanceof HTMLElement) button.click();
    else if (deadline > Date.now()) setTimeout(pollForButton, POLL_INTERVAL_MS);
  };
  pollForButton();
}
