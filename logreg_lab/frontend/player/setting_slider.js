/** @file The slider of a setting, with its typed value and a checkbox for the automatic value. */

import { appendElement, setText } from "./dom.js";
import { defineTerm, installTermTooltip } from "./glossary.js";
import { getSetting, subscribeToSettings, updateSetting } from "./setting_store.js";
import { interpolate } from "./timeline.js";

/** A burst of key presses ends after this long, and is then one change and one entry in the browser's history. */
const KEY_BURST_TIMEOUT_MS = 600;

/**
 * Return the index of the stop to which a key moves the thumb. A small move from between two stops reaches the next.
 * @param {number} previousPosition
 * @param {number} position Where the browser has moved the thumb.
 */
export function findStopAfterKey(previousPosition, position) {
  if (Math.abs(position - previousPosition) > 1) return Math.round(position);
  return position > previousPosition ? Math.floor(previousPosition) + 1 : Math.ceil(previousPosition) - 1;
}

/**
 * Return `text` with thousands separators and its unit, or unchanged if it is not a plain number.
 * @param {string} text
 * @param {{is_integer: boolean, suffix: string}} format Only an integer is grouped, since a comma can be a decimal mark.
 */
export function formatSettingText(text, { is_integer, suffix }) {
  if (is_integer && /^\d+$/.test(text)) return BigInt(text).toLocaleString("en-US") + suffix;
  return /^[\d.]+$/.test(text) ? text + suffix : text;
}

/** Shows one setting of the store. A drag sets its `draft`, and only the release changes its `text`. */
export class SettingSlider {
  #name;
  #label;
  #textInput;
  #rangeInput;
  #automaticLabel;
  #automaticText;
  #checkbox;
  /** The thumb's index among the stops, which is fractional for a typed value. */
  #position = 0;
  #isPointerDown = false;
  #isTyping = false;
  #commitTimerId = 0;

  /**
   * @param {Element} parent
   * @param {string} name
   * @param {AbortSignal} signal Removes the slider.
   */
  constructor(parent, name, signal) {
    this.#name = name;
    this.element = appendElement(parent, "div", "lab-setting");
    this.element.dataset.setting = name;
    this.#label = appendElement(this.element, "span", "lab-setting-label");
    this.#textInput = appendElement(this.element, "input", "", { type: "text", autocomplete: "off" });
    this.#rangeInput = appendElement(this.element, "input", "", { type: "range", min: "0", step: "any" });
    this.#automaticLabel = appendElement(this.element, "label");
    this.#checkbox = appendElement(this.#automaticLabel, "input", "", { type: "checkbox" });
    this.#automaticText = appendElement(this.#automaticLabel, "span");
    appendElement(this.element, "span", "lab-setting-unstable", { textContent: "unstable" });

    installTermTooltip();
    this.#addTextListeners();
    this.#addRangeListeners(signal);
    subscribeToSettings((changedName) => changedName === name && this.#render(), signal);
    signal.addEventListener("abort", () => {
      this.#cancelDraft();
      this.element.remove();
    });
    this.#render();
  }

  get #stops() {
    const { scale, stops } = getSetting(this.#name);
    return scale?.stops ?? stops;
  }

  /** The value that an empty text stands for, or "" if that is unknown. */
  get #fallbackText() {
    const { default_text, used_text, scale } = getSetting(this.#name);
    return default_text || (used_text ?? scale?.automatic_text ?? "");
  }

  #addTextListeners() {
    const input = this.#textInput;
    const commitTypedText = () => {
      if (!this.#isTyping) return;
      this.#isTyping = false;
      this.#commit(input.value.trim());
    };
    input.addEventListener("input", () => {
      this.#isTyping = true;
    });
    input.addEventListener("focus", () => {
      this.#render();
      input.select();
    });
    input.addEventListener("blur", () => {
      commitTypedText();
      this.#render();
    });
    input.addEventListener("keydown", ({ key }) => key === "Enter" && commitTypedText());
    this.#checkbox.addEventListener("change", () => {
      this.#commit(this.#checkbox.checked ? "" : this.#fallbackText || this.#stops[Math.round(this.#position)]);
    });
  }

  /** @param {AbortSignal} signal */
  #addRangeListeners(signal) {
    const input = this.#rangeInput;
    const reportApproach = () => updateSetting(this.#name, { is_approached: true });
    input.addEventListener("pointerenter", reportApproach);
    input.addEventListener("focus", reportApproach);
    input.addEventListener("pointerdown", ({ button }) => {
      this.#isPointerDown = button === 0;
      clearTimeout(this.#commitTimerId);
    });
    input.addEventListener("input", () => this.#moveThumb(input.valueAsNumber));
    input.addEventListener("blur", () => !this.#isPointerDown && this.#commitDraft());
    input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") this.#commitDraft();
      if (key === "Escape") this.#cancelDraft();
    });
    /** @param {PointerEvent} event */
    const releasePointer = ({ type }) => {
      if (!this.#isPointerDown) return;
      this.#isPointerDown = false;
      // The browser cancels a touch that turns out to scroll the page.
      if (type === "pointercancel") this.#cancelDraft();
      else this.#commitDraft();
    };
    addEventListener("pointerup", releasePointer, { signal, capture: true });
    addEventListener("pointercancel", releasePointer, { signal, capture: true });
  }

  /** @param {number} position */
  #moveThumb(position) {
    const index = this.#isPointerDown ? Math.round(position) : findStopAfterKey(this.#position, position);
    const draft = this.#stops[index];
    if (draft === undefined || draft === getSetting(this.#name).draft) return;
    updateSetting(this.#name, { draft });
    if (this.#isPointerDown) return;
    clearTimeout(this.#commitTimerId);
    this.#commitTimerId = setTimeout(() => this.#commitDraft(), KEY_BURST_TIMEOUT_MS);
  }

  #commitDraft() {
    const { draft, default_text } = getSetting(this.#name);
    if (draft === null) this.#render();
    else this.#commit(draft === default_text ? "" : draft);
  }

  #cancelDraft() {
    clearTimeout(this.#commitTimerId);
    if (getSetting(this.#name).draft !== null) updateSetting(this.#name, { draft: null });
  }

  /** @param {string} text */
  #commit(text) {
    clearTimeout(this.#commitTimerId);
    const state = getSetting(this.#name);
    // The host parses the text. Until it replies, this value only positions the thumb.
    const edit = { text, value: Number(text) || null, edit_id: state.edit_id + 1 };
    updateSetting(this.#name, text === state.text ? { draft: null } : { ...edit, draft: null });
  }

  #render() {
    const state = getSetting(this.#name);
    const { label, help, placeholder, text, draft, accepts_text } = state;
    // The text is edited without separators: a digit appended to "1,000" would make its comma a decimal mark.
    const isEditing = document.activeElement === this.#textInput;
    const shownText = isEditing ? (draft ?? text) : formatSettingText(draft ?? text, state);
    setText(this.#label, label);
    defineTerm(this.#label, help || undefined);
    Object.assign(this.#textInput, { ariaLabel: label, readOnly: !accepts_text });
    this.#textInput.placeholder = formatSettingText(this.#fallbackText, state) || placeholder;
    // An update must not replace text that is being typed, or clear its selection.
    if (!this.#isTyping && this.#textInput.value !== shownText) this.#textInput.value = shownText;

    this.#automaticLabel.toggleAttribute("hidden", !(placeholder && accepts_text));
    setText(this.#automaticText, placeholder);
    Object.assign(this.#checkbox, { checked: !shownText, ariaLabel: `${label}: ${placeholder}` });
    this.#renderTrack();
  }

  #renderTrack() {
    const { label, placeholder, value, draft, scale } = getSetting(this.#name);
    const stopValues = this.#stops.map(Number);
    const lastIndex = stopValues.length - 1;
    /** @param {number} number */
    const findPosition = (number) => interpolate(number, stopValues, [...stopValues.keys()]);
    const shownValue = draft ?? value ?? (this.#fallbackText || scale?.automatic_text);
    // The thumb of an unknown automatic value is in the middle, where it suggests neither extreme.
    this.#position = shownValue === undefined ? lastIndex / 2 : (findPosition(Number(shownValue)) ?? 0);

    const input = this.#rangeInput;
    input.max = String(lastIndex);
    if (!this.#isPointerDown) input.value = String(this.#position);
    input.ariaLabel = `${label} slider`;
    input.ariaValueText = String(draft ?? value ?? `${this.#fallbackText} ${placeholder}`.trim());

    const unstablePosition = findPosition(scale?.unstable_from ?? Infinity);
    this.element.style.setProperty("--lab-unstable-from", String(unstablePosition / lastIndex));
    const hasUnstableRange = this.element.classList.toggle("lab-has-unstable-range", unstablePosition < lastIndex);
    input.ariaDescription = hasUnstableRange ? `Unstable from ${this.#stops[Math.ceil(unstablePosition)]}` : null;
  }
}
