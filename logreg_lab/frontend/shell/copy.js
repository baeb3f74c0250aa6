/** @file A Streamlit component: a button that copies code to the clipboard. */

/** How long the button shows the outcome. */
const FEEDBACK_DURATION_MS = 1500;

/**
 * Copy `text`, and return whether that succeeded. `navigator.clipboard` is unavailable over a classroom's plain HTTP.
 * @param {string} text
 */
function copyText(text) {
  /** @param {ClipboardEvent} event */
  const handleCopy = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", handleCopy);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", handleCopy);
  return isCopied;
}

/**
 * Create or update the button.
 * @param {{parentElement: HTMLElement, data: {code: string}}} args
 */
export default function renderCopyButton({ parentElement, data }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(document.createElement("button"));
  const resetLabel = () => {
    button.textContent = "Copy";
  };
  button.className = "lab-copy";
  resetLabel();
  // Assigned rather than added, so that it replaces the handler of the previous render.
  button.onclick = () => {
    button.textContent = copyText(data.code) ? "Copied" : "Select and copy it";
    setTimeout(resetLabel, FEEDBACK_DURATION_MS);
  };
}
