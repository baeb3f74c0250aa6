/** @file The state of point editing: the selected tool, and the edits that the server has not acknowledged yet. */

import { PointLayer } from "./point_layer.js";
import { PointToolbar } from "./point_toolbar.js";

/** @import { PlayerPanel, ModelLine } from "./panel.js" */
/** @import { SendEvent } from "./types.js" */

/**
 * @typedef {object} PointSet The rows that can be edited. The arrays have one item for each row.
 * @property {{name: string, color: string}[]} classes
 * @property {boolean} has_one_feature Whether the vertical axis shows the class and not a feature.
 * @property {number[]} lines The line numbers, which identify the rows.
 * @property {number[]} labels
 * @property {number[]} x
 * @property {Record<string, number[]>} y_by_panel It has a key for each panel that can edit.
 * @property {number} next_line A line number above all that exist or that Undo can restore.
 */

/**
 * @typedef {object} PointEditorSpec `logreg_lab/ui/views/train/point_editor.py` writes it.
 * @property {string} data_id Identifies the file, the features and the label.
 * @property {string} revision Identifies the edited rows.
 * @property {[string, number]} last_edit The editor id and the number of the last edit that the server has handled.
 * @property {string} reason Why the points cannot be edited, or "".
 * @property {boolean} needs_switch Whether the tools are hidden until the user turns them on.
 * @property {boolean} allows_empty_class
 * @property {boolean} can_undo
 * @property {boolean} can_reset
 * @property {string} warning
 * @property {PointSet | null} points Null if there is a `reason`.
 */

/** @typedef {{x: number, y: number}} Position In the data's units. */
/** @typedef {Position & {line: number, label: number}} Point */
/** @typedef {(Point & {kind: "add" | "move" | "remove"}) | {kind: "undo" | "reset"}} Edit */
/** @typedef {{editor_id: string, data_id: string, edits: (Edit & {number: number})[]}} EditEvent */
/** @typedef {{kind: "add", label: number} | {kind: "move" | "remove"}} Tool */

/** Unacknowledged edits are sent again after this long, and then after twice as long each time. */
const RESEND_DELAY_MS = 2000;
const MAIN_PANEL_KEY = "boundary";
const EDITABLE_PANEL_KEYS = [MAIN_PANEL_KEY, "sigmoid"];
/** @type {Tool} */
const DEFAULT_TOOL = { kind: "add", label: 1 };
const TEXT_INPUT_SELECTOR = "input:not([type=range]), textarea, [contenteditable]";

/** Turns the user's actions on the plots into numbered edits. Python applies them and fits the model. */
export class PointEditor {
  /** @type {PointEditorSpec | null} */
  spec = null;
  /** @type {Tool | null} */
  tool = null;
  /** Whether the user has turned on the tools for data that `needs_switch`. */
  isSwitchedOn = false;
  /** The instruction or the explanation that is shown on the plot. */
  hint = "";
  /** @type {EditEvent["edits"]} */
  pendingEdits = [];
  #id = Math.random().toString(36);
  #editCount = 0;
  #nextLine = 0;
  #resendTimerId = 0;
  /** @type {Map<PlayerPanel, {layer: PointLayer, toolbar: PointToolbar}>} */
  #controls = new Map();
  /** The id of the last run that a change of the rows caused. */
  #editedRunId = "";
  /** @type {Map<string, ModelLine | null>} */
  #modelLines = new Map();
  /** @type {Map<string, ModelLine | null>} */
  #previousModelLines = new Map();
  #sendEvent;

  /**
   * @param {SendEvent} sendEvent
   * @param {AbortSignal} signal Ends the editor's listeners and timers.
   */
  constructor(sendEvent, signal) {
    this.#sendEvent = sendEvent;
    addEventListener("keydown", (event) => this.#handleKeyDown(event), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#resendTimerId));
  }

  /** Whether the tools are shown. */
  get isEnabled() {
    return Boolean(this.spec?.points) && (this.isSwitchedOn || !this.spec?.needs_switch);
  }

  /**
   * Show the tools on `panels`, which have loaded the run `runId`. Return whether an edit caused that run.
   * @param {PointEditorSpec | undefined} spec
   * @param {PlayerPanel[]} panels
   * @param {string} runId
   */
  load(spec, panels, runId) {
    if (!spec) return false;
    const previous = this.spec;
    this.spec = spec;
    if (spec.data_id !== previous?.data_id) {
      this.#resetForNewData();
    } else if (spec.revision !== previous.revision) {
      this.#editedRunId = runId;
      this.#previousModelLines = new Map(this.#modelLines);
    }
    const [editorId, lastNumber] = spec.last_edit;
    this.pendingEdits = this.pendingEdits.filter(({ number }) => editorId !== this.#id || number > lastNumber);
    if (!spec.points) this.pendingEdits = [];
    this.#nextLine = Math.max(this.#nextLine, spec.points?.next_line ?? 0);

    const isEditedRun = runId === this.#editedRunId;
    const editablePanels = panels.filter((panel) => EDITABLE_PANEL_KEYS.includes(panel.spec.key));
    for (const panel of editablePanels) {
      this.#modelLines.set(panel.spec.key, panel.getModelLine());
      if (isEditedRun) panel.showPreviousLine(this.#previousModelLines.get(panel.spec.key) ?? null);
    }
    this.#controls = new Map(editablePanels.map((panel) => [panel, this.#getOrCreateControls(panel)]));
    this.#render();
    return isEditedRun;
  }

  /**
   * Return the points of the panel `key` as they will be after the pending edits.
   * @param {string} key
   * @returns {Point[]}
   */
  getPoints(key) {
    if (!this.spec?.points) return [];
    const { lines, labels, x, y_by_panel } = this.spec.points;
    const y = y_by_panel[key];
    const points = new Map(
      lines.map((line, index) => [line, { line, label: labels[index], x: x[index], y: y[index] }]),
    );
    for (const edit of this.pendingEdits) {
      if (edit.kind === "remove") points.delete(edit.line);
      else if ("line" in edit) points.set(edit.line, edit);
    }
    return [...points.values()];
  }

  /** Show the tools, or explain why the points cannot be edited. */
  switchOn() {
    if (this.spec?.reason) {
      this.showHint(this.hint === this.spec.reason ? "" : this.spec.reason);
    } else {
      this.isSwitchedOn = true;
      this.selectTool(DEFAULT_TOOL);
    }
  }

  /** @param {Tool | null} tool */
  selectTool(tool) {
    this.tool = tool;
    this.showHint(this.#describeTool());
  }

  /** @param {string} text */
  showHint(text) {
    this.hint = text;
    this.#render();
  }

  /**
   * @param {number} label
   * @param {Position} position
   */
  addPoint(label, position) {
    this.submitEdit({ ...position, kind: "add", line: this.#nextLine++, label });
  }

  /** @param {Point} point */
  removePoint(point) {
    const classSize = this.getPoints(MAIN_PANEL_KEY).filter(({ label }) => label === point.label).length;
    if (classSize > 1 || this.spec?.allows_empty_class) this.submitEdit({ ...point, kind: "remove" });
    else this.showHint("This is the last point of its class, and the model needs both classes.");
  }

  /** @param {Edit} edit */
  submitEdit(edit) {
    this.pendingEdits.push({ ...edit, number: ++this.#editCount });
    this.showHint("");
    this.#sendPendingEdits(RESEND_DELAY_MS);
  }

  /**
   * Send all unacknowledged edits, because Streamlit can drop an event when another one follows it.
   * @param {number} resendDelayMs
   */
  #sendPendingEdits(resendDelayMs) {
    clearTimeout(this.#resendTimerId);
    if (!this.spec || !this.pendingEdits.length) return;
    this.#sendEvent("edit", { editor_id: this.#id, data_id: this.spec.data_id, edits: [...this.pendingEdits] });
    this.#resendTimerId = setTimeout(() => this.#sendPendingEdits(2 * resendDelayMs), resendDelayMs);
  }

  #resetForNewData() {
    this.pendingEdits = [];
    this.isSwitchedOn = false;
    this.#nextLine = 0;
    // On a touch screen, a tap that was meant to stop a scroll must not add a point.
    const startsWithTool = this.spec?.allows_empty_class || !matchMedia("(pointer: coarse)").matches;
    this.tool = this.isEnabled && startsWithTool ? DEFAULT_TOOL : null;
    this.hint = this.#describeTool();
  }

  #describeTool() {
    const { tool } = this;
    if (tool?.kind === "add") return `Click to add a point: ${this.spec?.points?.classes[tool.label].name}.`;
    if (tool?.kind === "move") return "Drag a point to move it.";
    if (tool) return "Click a point to remove it.";
    return this.isEnabled ? "To edit the points, first choose a tool below." : "";
  }

  /** @param {PlayerPanel} panel */
  #getOrCreateControls(panel) {
    return this.#controls.get(panel) ?? { layer: new PointLayer(panel, this), toolbar: new PointToolbar(panel, this) };
  }

  #render() {
    for (const [{ spec }, { layer, toolbar }] of this.#controls) {
      const isShown = spec.key === MAIN_PANEL_KEY || Boolean(this.spec?.points?.y_by_panel[spec.key]);
      layer.render(isShown);
      toolbar.render(isShown);
    }
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    const isUndoKey = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
    const isTyping = event.target instanceof Element && event.target.matches(TEXT_INPUT_SELECTOR);
    if (!isUndoKey || isTyping || !this.isEnabled) return;
    event.preventDefault();
    if (this.spec?.can_undo || this.pendingEdits.length) this.submitEdit({ kind: "undo" });
  }
}
