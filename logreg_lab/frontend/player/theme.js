/** @file Copies the player's appearance to elements outside it, which do not inherit Streamlit's CSS variables. */

const THEME_VARIABLES = ["--st-text-color", "--st-background-color", "--st-primary-color", "--st-font"];

/**
 * @typedef {object} Theme A snapshot that stays valid after the player has left the page.
 * @property {string} stylesheet The player's CSS.
 * @property {[string, string][]} variables The name and value of each CSS variable.
 */

/**
 * @param {Element} element
 * @param {string} stylesheet
 * @returns {Theme}
 */
export function readTheme(element, stylesheet) {
  const style = getComputedStyle(element);
  return { stylesheet, variables: THEME_VARIABLES.map((name) => [name, style.getPropertyValue(name)]) };
}

/**
 * @param {HTMLElement} element
 * @param {Theme} theme
 */
export function applyThemeVariables(element, theme) {
  for (const [name, value] of theme.variables) element.style.setProperty(name, value);
}
