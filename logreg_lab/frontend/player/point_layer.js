/** @file The point editor's input on one plot, and the markers that it draws until the refitted run arrives. */

import { clamp, getAxisSpan, getAxisValue } from "./axes.js";
import { appendElement, setText } from "./dom.js";
import { getPlotArea, getPointerFractions } from "./plotly_compat.js";

/** @import { PlayerPanel } from "./panel.js" */
/** @import { Point, PointEditor, Position } from "./point_editor.js" */

/** @typedef {{x: number, y: number}} Fractions A position as fractions of the plot area from its bottom left. */

/** A press that travels farther than this is a drag or a scroll. */
const DRAG_THRESHOLD_PX = 6;
/** How near a point the pointer must be. With the Add tool it must be on the point, since a click there adds one. */
const PICK_RADIUS_PX = { add: 6, mouse: 14, touch: 24 };
/** Positions stay this far inside the plot area, so that rounding cannot put a point outside the axes. */
const EDGE_FRACTION = 0.005;
const KEY_STEP_FRACTION = 0.02;
const SHIFT_STEP_FACTOR = 5;
const HINT_DIGITS = 3;
/** @type {Record<string, Fractions>} */
const KEY_DIRECTIONS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowDown: { x: 0, y: -1 },
  ArrowUp: { x: 0, y: 1 },
};
const KEYBOARD_HINT = "The arrow keys move the cursor, and Enter uses the selected tool there.";

/**
 * Give `element` the shape and the color of the points of the class `label`.
 * @param {HTMLElement} element
 * @param {number} label
 * @param {string} color
 */
export function styleMarker(element, label, color) {
  element.className = `lab-marker lab-class-${label}`;
  element.style.background = color;
}

/** @param {Fractions} fractions */
function clampToPlot({ x, y }) {
  return { x: clamp(x, EDGE_FRACTION, 1 - EDGE_FRACTION), y: clamp(y, EDGE_FRACTION, 1 - EDGE_FRACTION) };
}

/** A layer above a plot. It takes the keyboard focus, while pointer events pass through it to the plot. */
export class PointLayer {
  #isShown = false;
  /** @type {{event: PointerEvent, isDragging: boolean} | null} */
  #press = null;
  /**
   * The point that is being moved.
   * @type {Point | null}
   */
  #heldPoint = null;
  /**
   * The position of the pointer or of the keyboard's cursor, or null if neither is on the plot.
   * @type {Fractions | null}
   */
  #cursor = null;
  #panel;
  #editor;
  #element;
  #markers;
  #hint;

  /**
   * @param {PlayerPanel} panel
   * @param {PointEditor} editor
   */
  constructor(panel, editor) {
    this.#panel = panel;
    this.#editor = editor;
    const { plot } = panel;
    this.#element = appendElement(plot, "div", "lab-point-layer", { role: "application" });
    this.#element.ariaLabel = `Points of the plot: ${panel.spec.title}. ${KEYBOARD_HINT}`;
    this.#markers = appendElement(this.#element, "div");
    this.#hint = appendElement(this.#element, "p", "lab-point-hint", { role: "status" });

    plot.addEventListener("pointerdown", (event) => this.#handlePointerDown(event));
    plot.addEventListener("pointermove", (event) => this.#handlePointerMove(event));
    plot.addEventListener("pointerup", (event) => this.#handlePointerUp(event));
    plot.addEventListener("pointercancel", () => this.#cancelGesture());
    plot.addEventListener("pointerleave", () => this.#cancelGesture());
    // Only a touch that holds a point is kept from scrolling the page.
    plot.addEventListener("touchstart", (event) => this.#heldPoint && event.preventDefault(), { passive: false });
    this.#element.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    this.#element.addEventListener("focus", () => this.#showKeyboardCursor());
    this.#element.addEventListener("blur", () => this.#cancelGesture());
  }

  get #tool() {
    return this.#isShown && this.#editor.isEnabled ? this.#editor.tool : null;
  }

  /** @param {boolean} isShown */
  render(isShown) {
    const { spec, hint } = this.#editor;
    this.#isShown = isShown;
    this.#element.hidden = !isShown;
    this.#element.tabIndex = this.#tool ? 0 : -1;
    this.#panel.plot.dataset.tool = this.#tool?.kind ?? "";
    setText(this.#hint, hint || (spec?.warning ?? ""));
    this.#hint.classList.toggle("lab-awaits-tool", this.#editor.isEnabled && !this.#editor.tool);
    this.#drawMarkers();
  }

  /** @param {PointerEvent} event */
  #handlePointerDown(event) {
    const tool = this.#tool;
    const cursor = this.#locatePointer(event);
    if (!tool || !cursor || event.button !== 0 || !event.isPrimary) return;
    event.preventDefault(); // Plotly would cover the page for a drag of its own.
    this.#panel.plot.setPointerCapture(event.pointerId);
    this.#press = { event, isDragging: false };
    this.#cursor = cursor;
    const isTouch = event.pointerType === "touch";
    const canDrag = tool.kind === "move" || (tool.kind === "add" && !isTouch);
    this.#heldPoint = canDrag ? this.#findNearestPoint(this.#getPickRadius(event)) : null;
  }

  /** @param {PointerEvent} event */
  #handlePointerMove(event) {
    if (!this.#tool || !event.isPrimary) return;
    const press = this.#press;
    if (press) {
      const distance = Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY);
      press.isDragging ||= distance > DRAG_THRESHOLD_PX;
    }
    const pointer = this.#heldPoint ? getPointerFractions(this.#panel.plot, event) : this.#locatePointer(event);
    this.#cursor = pointer && clampToPlot(pointer);
    this.#drawMarkers();
  }

  /** @param {PointerEvent} event */
  #handlePointerUp(event) {
    const press = this.#press;
    if (!press || !event.isPrimary) return;
    const isSwipe = press.isDragging && !this.#heldPoint && event.pointerType === "touch";
    const isClickWithMove = !press.isDragging && this.#tool?.kind === "move";
    if (!press.isDragging) this.#heldPoint = null;
    this.#press = null;
    if (!isSwipe && !isClickWithMove) this.#applyTool(this.#getPickRadius(event));
    this.#cancelGesture();
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    const direction = KEY_DIRECTIONS[event.key];
    if (direction) this.#moveCursor(direction, event.shiftKey ? SHIFT_STEP_FACTOR : 1);
    else if (event.key === "Enter" || event.key === " ") this.#applyTool(Infinity);
    else if (event.key === "Escape") this.#heldPoint = null;
    else return;
    event.preventDefault();
    this.#drawMarkers();
  }

  #showKeyboardCursor() {
    this.#cursor ??= { x: 0.5, y: 0.5 };
    this.#editor.showHint(KEYBOARD_HINT);
  }

  /**
   * @param {Fractions} direction
   * @param {number} stepCount
   */
  #moveCursor(direction, stepCount) {
    const { x, y } = this.#cursor ?? { x: 0.5, y: 0.5 };
    const step = stepCount * KEY_STEP_FRACTION;
    this.#cursor = clampToPlot({ x: x + direction.x * step, y: y + direction.y * step });
    const position = this.#toPosition(this.#cursor);
    const values = this.#editor.spec?.points?.has_one_feature ? [position.x] : [position.x, position.y];
    this.#editor.showHint(values.map((value) => Number(value.toPrecision(HINT_DIGITS))).join(", "));
  }

  #cancelGesture() {
    this.#press = null;
    this.#heldPoint = null;
    this.#cursor = null;
    this.#drawMarkers();
  }

  /**
   * Drop the held point at the cursor, or else add, remove or pick up a point there.
   * @param {number} radiusPx
   */
  #applyTool(radiusPx) {
    const tool = this.#tool;
    const heldPoint = this.#heldPoint;
    if (!tool || !this.#cursor) return;
    this.#heldPoint = null;
    if (heldPoint) {
      this.#editor.submitEdit({ ...heldPoint, ...this.#toPosition(this.#cursor, heldPoint.label), kind: "move" });
    } else if (tool.kind === "add") {
      this.#editor.addPoint(tool.label, this.#toPosition(this.#cursor, tool.label));
    } else {
      const point = this.#findNearestPoint(radiusPx);
      if (point && tool.kind === "remove") this.#editor.removePoint(point);
      else this.#heldPoint = point;
    }
  }

  /** @param {PointerEvent} event */
  #getPickRadius({ pointerType }) {
    if (this.#tool?.kind === "add") return PICK_RADIUS_PX.add;
    return pointerType === "touch" ? PICK_RADIUS_PX.touch : PICK_RADIUS_PX.mouse;
  }

  /**
   * Return the pointer's position, or null if it is outside the plot area.
   * @param {PointerEvent} event
   */
  #locatePointer(event) {
    const pointer = getPointerFractions(this.#panel.plot, event);
    const isInside = pointer && [pointer.x, pointer.y].every((fraction) => fraction >= 0 && fraction <= 1);
    return isInside ? clampToPlot(pointer) : null;
  }

  /**
   * Return the point that is nearest to the cursor and within `radiusPx` of it, or null.
   * @param {number} radiusPx
   */
  #findNearestPoint(radiusPx) {
    const area = getPlotArea(this.#panel.plot);
    if (!area || !this.#cursor) return null;
    let nearestPoint = null;
    let minDistance = radiusPx;
    for (const point of this.#editor.getPoints(this.#panel.spec.key)) {
      const { x, y } = this.#toFractions(point);
      const distance = Math.hypot((x - this.#cursor.x) * area.width, (y - this.#cursor.y) * area.height);
      if (distance > minDistance) continue;
      nearestPoint = point;
      minDistance = distance;
    }
    return nearestPoint;
  }

  /**
   * Convert `fractions` to the data's units. With one feature, a point of the class `label` has that as its height.
   * @param {Fractions} fractions
   * @param {number} [label]
   * @returns {Position}
   */
  #toPosition({ x, y }, label = 0) {
    const { xaxis, yaxis } = this.#panel.spec.layout;
    return {
      x: getAxisValue(xaxis, x),
      y: this.#editor.spec?.points?.has_one_feature ? label : getAxisValue(yaxis, y),
    };
  }

  /** @param {Position} position */
  #toFractions({ x, y }) {
    const { xaxis, yaxis } = this.#panel.spec.layout;
    return { x: (x - xaxis.range[0]) / getAxisSpan(xaxis), y: (y - yaxis.range[0]) / getAxisSpan(yaxis) };
  }

  /** Draw the pending edits, and a preview of what the tool would do at the cursor. */
  #drawMarkers() {
    this.#markers.replaceChildren();
    const tool = this.#tool;
    if (!tool) return;
    for (const edit of this.#editor.pendingEdits) {
      if (edit.kind === "remove") this.#appendMarker(this.#toFractions(edit), "lab-removed");
      else if ("line" in edit) this.#appendPoint(edit, edit.label);
    }
    if (!this.#cursor) return;
    const hasKeyboardFocus = document.activeElement === this.#element;
    if (hasKeyboardFocus) this.#appendMarker(this.#cursor, "lab-cursor");
    if (this.#heldPoint) {
      this.#appendMarker(this.#toFractions(this.#heldPoint), "lab-target");
      this.#appendPoint(this.#toPosition(this.#cursor, this.#heldPoint.label), this.#heldPoint.label);
    } else if (tool.kind === "add") {
      this.#appendPoint(this.#toPosition(this.#cursor, tool.label), tool.label).classList.add("lab-preview");
    } else {
      const point = this.#findNearestPoint(hasKeyboardFocus ? Infinity : PICK_RADIUS_PX.mouse);
      if (point) this.#appendMarker(this.#toFractions(point), "lab-target");
    }
  }

  /**
   * @param {Position} position
   * @param {number} label
   */
  #appendPoint(position, label) {
    const marker = this.#appendMarker(this.#toFractions(position), "");
    styleMarker(marker, label, this.#editor.spec?.points?.classes[label].color ?? "");
    return marker;
  }

  /**
   * @param {Fractions} fractions
   * @param {string} className
   */
  #appendMarker({ x, y }, className) {
    const layer = this.#element.getBoundingClientRect();
    const area = getPlotArea(this.#panel.plot) ?? layer;
    const marker = appendElement(this.#markers, "i", className);
    marker.style.left = `${area.left - layer.left + x * area.width}px`;
    marker.style.top = `${area.bottom - layer.top - y * area.height}px`;
    return marker;
  }
}
