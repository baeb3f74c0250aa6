/** @file The buttons of the point editor, in a panel's footer. */

import { appendButton, appendElement, createElement } from "./dom.js";
import { styleMarker } from "./point_layer.js";

/** @import { PlayerPanel } from "./panel.js" */
/** @import { PointEditor, Tool } from "./point_editor.js" */

const CLASS_LABELS = [0, 1];

/** Selects the editor's tool, and has Undo and Reset. While editing is off, it shows only the switch. */
export class PointToolbar {
  #element = createElement("div", { className: "lab-point-tools", role: "group", ariaLabel: "Edit the points" });
  /** @type {{tool: Tool, button: HTMLButtonElement}[]} */
  #toolButtons = [];
  #panel;
  #editor;
  #switchButton;
  #tools;
  #undoButton;
  #resetButton;

  /**
   * @param {PlayerPanel} panel
   * @param {PointEditor} editor
   */
  constructor(panel, editor) {
    this.#panel = panel;
    this.#editor = editor;
    this.#switchButton = appendButton(this.#element, "", () => this.#switchOn(), "Edit points");
    this.#tools = appendElement(this.#element, "div");
    appendElement(this.#tools, "span", "", { textContent: "Add" });
    for (const label of CLASS_LABELS) appendElement(this.#appendToolButton({ kind: "add", label }), "i");
    this.#appendToolButton({ kind: "move" }, "Move");
    this.#appendToolButton({ kind: "remove" }, "Remove");
    this.#undoButton = this.#appendCommandButton("undo", "Undo", "Undo the last edit (Ctrl+Z)");
    this.#resetButton = this.#appendCommandButton("reset", "Reset", "Remove all edits");
  }

  /** @param {boolean} isShown */
  render(isShown) {
    const { spec, isEnabled, pendingEdits } = this.#editor;
    // The panel empties its footer when its menus change.
    if (!this.#element.isConnected) this.#panel.footer.append(this.#element);
    this.#element.hidden = !isShown;
    this.#switchButton.hidden = isEnabled;
    this.#switchButton.title = spec?.reason || "Add, move and remove rows. The file itself does not change.";
    this.#tools.hidden = !isEnabled;
    if (!spec?.points) return;
    for (const { tool, button } of this.#toolButtons) {
      button.ariaPressed = String(this.#isSelected(tool));
      if (tool.kind !== "add") continue;
      const { name, color } = spec.points.classes[tool.label];
      button.title = `Add a point: ${name}`;
      button.ariaLabel = button.title;
      styleMarker(/** @type {HTMLElement} */ (button.firstChild), tool.label, color);
    }
    // Unlike `disabled`, this keeps the keyboard focus on the button.
    this.#undoButton.ariaDisabled = String(!spec.can_undo && !pendingEdits.length);
    this.#resetButton.ariaDisabled = String(!spec.can_reset && !pendingEdits.length);
  }

  #switchOn() {
    this.#editor.switchOn();
    this.#toolButtons.find(({ tool }) => this.#isSelected(tool))?.button.focus();
  }

  /** @param {Tool} tool */
  #isSelected(tool) {
    return JSON.stringify(tool) === JSON.stringify(this.#editor.tool);
  }

  /**
   * @param {Tool} tool
   * @param {string} [text]
   */
  #appendToolButton(tool, text) {
    const button = appendButton(this.#tools, "", () => this.#selectTool(tool), text);
    this.#toolButtons.push({ tool, button });
    return button;
  }

  /** @param {Tool} tool */
  #selectTool(tool) {
    // On a touch screen a second tap turns the tool off, so that the plot ignores taps again.
    const isTurningOff = this.#isSelected(tool) && matchMedia("(pointer: coarse)").matches;
    this.#editor.selectTool(isTurningOff ? null : tool);
  }

  /**
   * @param {"undo" | "reset"} kind
   * @param {string} text
   * @param {string} title
   */
  #appendCommandButton(kind, text, title) {
    const submitCommand = () => {
      if (button.ariaDisabled !== "true") this.#editor.submitEdit({ kind });
    };
    const button = appendButton(this.#tools, "lab-command", submitCommand, text);
    button.title = title;
    return button;
  }
}
