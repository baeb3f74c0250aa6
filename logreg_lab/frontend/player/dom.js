/** @file Helpers that build and update DOM elements. Text from users is only ever assigned to `textContent`. */

const ICON_PATHS = {
  play: "M7 4v16l13-8z",
  pause: "M6 4h4v16H6zm8 0h4v16h-4z",
  back: "M15.5 4.5 8 12l7.5 7.5 2-2L12 12l5.5-5.5z",
  forward: "M8.5 4.5 16 12l-7.5 7.5-2-2L12 12 6.5 6.5z",
  restart: "M12 5V1.5L7 6l5 4.5V7.5a5.5 5.5 0 1 1-5.5 5.5H4a8 8 0 1 0 8-8z",
  end: "M16 5h3v14h-3zM5 5l10 7-10 7z",
  enlarge: "M4 4h6v2H6v4H4zm10 0h6v6h-2V6h-4zM4 14h2v4h4v2H4zm14 0h2v6h-6v-2h4z",
  close: "M6.4 5 12 10.6 17.6 5 19 6.4 13.4 12l5.6 5.6-1.4 1.4-5.6-5.6L6.4 19 5 17.6l5.6-5.6L5 6.4z",
};

/** The mean width of a character of a formatted number, in `ch`. Points, commas and signs are narrower than digits. */
const MEAN_CHARACTER_WIDTH_CH = 0.87;

/** @typedef {keyof typeof ICON_PATHS} IconName */

/**
 * Return the element with this `id`, which the page must have.
 * @param {string} id
 */
export function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element with the id "${id}".`);
  return element;
}

/**
 * Create an element with the given properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * Create an element and append it to `parent`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [className]
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function appendElement(parent, tag, className = "", properties = {}) {
  const element = createElement(tag, properties);
  element.className = className;
  return parent.appendChild(element);
}

/**
 * Append a button to `parent`.
 * @param {Element} parent
 * @param {string} className
 * @param {() => void} onClick
 * @param {string} [text]
 */
export function appendButton(parent, className, onClick, text = "") {
  const button = appendElement(parent, "button", className, { textContent: text });
  button.addEventListener("click", () => onClick());
  return button;
}

/**
 * Set a button's icon, accessible label and tooltip.
 * @param {HTMLButtonElement} button
 * @param {IconName} icon
 * @param {string} label
 * @param {string} [shortcut] The keyboard shortcut to mention in the tooltip.
 */
export function setButtonIcon(button, icon, label, shortcut) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICON_PATHS[icon]}"/></svg>`;
  button.ariaLabel = label;
  button.title = shortcut ? `${label} (${shortcut})` : label;
}

/**
 * Set an element's text if it differs. Assigning the same text would still invalidate the layout.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent === text) return;
  const node = element.firstChild;
  // Replacing the node would make the browser match the page's `:has()` selectors again, which takes a whole frame.
  if (text && node instanceof Text && !node.nextSibling) node.data = text;
  else element.textContent = text;
}

/**
 * Make an element as wide as the longest of `texts`, so that its neighbors do not move when its text changes.
 * @param {HTMLElement} element
 * @param {string[]} texts
 */
export function reserveWidth(element, texts) {
  const maxLength = Math.max(...texts.map((text) => text.length));
  element.style.minWidth = `${MEAN_CHARACTER_WIDTH_CH * maxLength}ch`;
}
