/** @file The panel with the rotatable 3-D cost surface. `logreg_lab/plots/surface.py` writes its content. */

import { clamp } from "./axes.js";
import { getMarkerScale } from "./chart.js";
import { PlayerPanel } from "./panel.js";
import { createProjection, interpolatePoint, isInsideCube } from "./projection.js";
import { appendSvgElement, drawAxes, drawMesh, formatClippedPolyline } from "./surface_drawing.js";

/** @import { Camera, Point3, Projection } from "./projection.js" */
/** @import { SurfaceAxis } from "./surface_drawing.js" */
/** @import { Trace } from "./types.js" */

/** @typedef {Trace & {points: Point3[], is_animated?: boolean, points_per_frame?: number}} SurfaceTrace */
/** @typedef {{data: SurfaceTrace[], layout: {axes: SurfaceAxis[], mesh: Point3[][]}}} SurfaceSpec */

const MIN_ELEVATION_DEGREES = 5;
const MAX_ELEVATION_DEGREES = 80;
const DEGREES_PER_PIXEL = 0.5;
/** The space around the cube for the axes' texts, in units of the font size. */
const MARGIN_EM = { left: 3.8, right: 2, top: 0.5, bottom: 2.5 };
const TIP_RADIUS_PX = 5.5;

/**
 * The change of the azimuth and of the elevation for each key, in degrees.
 * @type {Record<string, [number, number]>}
 */
const KEY_ROTATIONS = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

/**
 * The outline of each marker symbol, for a radius of 1.
 * @type {Record<string, string>}
 */
const MARKER_PATHS = {
  circle: "M1,0A1,1 0 1 1 -1,0A1,1 0 1 1 1,0",
  star: "M0,-1.4L.82,1.13L-1.33,-.43H1.33L-.82,1.13Z",
};

/**
 * Shared by all instances, so that it outlives a panel that a new payload replaces, and so that captures use it.
 * @type {Camera}
 */
const camera = { azimuth: 335, elevation: 30 };

/**
 * Return an animated path at `position`. It grows by a point per frame, or in a sweep is a whole run in each frame.
 * @param {SurfaceTrace} trace
 * @param {number} position
 */
export function getPathPoints({ points, points_per_frame }, position) {
  const frame = Math.floor(position);
  const pointCount = points_per_frame ?? 1;
  const [previous, next] = [frame, Math.ceil(position)].map((index) =>
    points.slice(index * pointCount, (index + 1) * pointCount),
  );
  const current = previous.map((point, index) => interpolatePoint(point, next[index], position - frame));
  return points_per_frame ? current : [...points.slice(0, frame + 1), ...current];
}

/**
 * Move `marker` to `point`, or hide it if that is outside the cube.
 * @param {Element} marker
 * @param {Point3} point
 * @param {number} radius
 * @param {Projection} project
 */
function moveMarker(marker, point, radius, project) {
  const { x, y } = project(point);
  marker.setAttribute("transform", isInsideCube(point) ? `translate(${x} ${y}) scale(${radius})` : "scale(0)");
}

/** The surface is a layer that is redrawn only for a new camera, size or payload. A frame changes only the path. */
export class SurfacePanel extends PlayerPanel {
  #surfaceLayer = appendSvgElement(this.plot, "svg", { "aria-hidden": "true" });
  #pathLayer = appendSvgElement(this.plot, "svg", { "aria-hidden": "true" });
  /** @type {((position: number) => void)[]} */
  #pathUpdaters = [];
  #position = 0;
  #isStale = true;
  #animationFrameId = 0;

  /** @param {ConstructorParameters<typeof PlayerPanel>} args */
  constructor(...args) {
    super(...args);
    // As a slider, it receives the arrow keys that would otherwise step through the run.
    const ariaLabel = "Rotation of the cost surface";
    Object.assign(this.plot, { role: "slider", tabIndex: 0, ariaLabel, ariaValueMin: "0", ariaValueMax: "360" });
    this.#describeCamera();
    this.plot.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    this.plot.addEventListener("pointerdown", (event) => this.#startDrag(event));
    this.plot.addEventListener("mousedown", (event) => event.preventDefault()); // A drag does not take the focus.
  }

  /** @override */
  invalidate() {
    this.#isStale = true;
  }

  /**
   * @override
   * @param {number} position
   */
  drawFrame(position) {
    this.#position = position;
    if (this.#isStale) this.#drawSurface();
    for (const updatePath of this.#pathUpdaters) updatePath(position);
  }

  /** @override */
  redraw(position = this.#position) {
    this.invalidate();
    this.drawFrame(position);
  }

  #drawSurface() {
    this.#isStale = false;
    this.#pathUpdaters = [];
    if (!this.updateVisibility()) return;
    const { data, layout } = /** @type {SurfaceSpec} */ (/** @type {unknown} */ (this.spec));
    const fontSize = Number.parseFloat(getComputedStyle(this.plot).fontSize);
    const project = createProjection(camera, {
      left: MARGIN_EM.left * fontSize,
      top: MARGIN_EM.top * fontSize,
      width: this.plot.clientWidth - (MARGIN_EM.left + MARGIN_EM.right) * fontSize,
      height: this.plot.clientHeight - (MARGIN_EM.top + MARGIN_EM.bottom) * fontSize,
    });
    this.#surfaceLayer.replaceChildren();
    this.#pathLayer.replaceChildren();
    drawMesh(this.#surfaceLayer, layout.mesh, project);
    drawAxes(this.#surfaceLayer, layout.axes, project, fontSize);
    for (const trace of data) this.#drawTrace(trace, project, getMarkerScale(fontSize));
  }

  /**
   * @param {SurfaceTrace} trace
   * @param {Projection} project
   * @param {number} scale
   */
  #drawTrace(trace, project, scale) {
    const { points, line, marker, name = "", is_animated } = trace;
    if (marker) {
      const [symbol, variant] = marker.symbol.split("-");
      const attributes = { d: MARKER_PATHS[symbol], fill: variant === "open" ? "none" : marker.color };
      const element = appendSvgElement(this.#pathLayer, "path", { ...attributes, stroke: marker.color });
      element.dataset.name = name;
      moveMarker(element, points[0], (scale * Number(marker.size)) / 2, project);
    }
    if (!line) return;
    const style = { fill: "none", stroke: line.color, "stroke-width": scale * line.width };
    if (!is_animated) {
      appendSvgElement(this.#surfaceLayer, "path", { ...style, d: formatClippedPolyline(points, project) });
      return;
    }
    const trail = appendSvgElement(this.#pathLayer, "path", { ...style, class: "lab-trail" });
    const tip = appendSvgElement(this.#pathLayer, "path", {
      d: MARKER_PATHS.circle,
      fill: line.color,
      class: "lab-tip",
    });
    this.#pathUpdaters.push((position) => {
      const path = getPathPoints(trace, position);
      trail.setAttribute("d", formatClippedPolyline(path, project));
      moveMarker(tip, path[path.length - 1], scale * TIP_RADIUS_PX, project);
    });
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    const rotation = KEY_ROTATIONS[event.key];
    if (!rotation || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.#rotateCamera(...rotation);
  }

  /** @param {PointerEvent} startEvent */
  #startDrag(startEvent) {
    if (!startEvent.isPrimary || startEvent.button) return;
    let previous = startEvent;
    this.plot.setPointerCapture(startEvent.pointerId);
    // Assigned rather than added, so that it replaces the handler of the previous drag.
    this.plot.onpointermove = (event) => {
      if (!event.isPrimary || !this.plot.hasPointerCapture(event.pointerId)) return;
      const [deltaX, deltaY] = [event.clientX - previous.clientX, event.clientY - previous.clientY];
      previous = event;
      this.#rotateCamera(DEGREES_PER_PIXEL * deltaX, DEGREES_PER_PIXEL * deltaY);
    };
  }

  /**
   * @param {number} azimuthChange
   * @param {number} elevationChange
   */
  #rotateCamera(azimuthChange, elevationChange) {
    camera.azimuth = (((camera.azimuth + azimuthChange) % 360) + 360) % 360;
    camera.elevation = clamp(camera.elevation + elevationChange, MIN_ELEVATION_DEGREES, MAX_ELEVATION_DEGREES);
    this.#describeCamera();
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = requestAnimationFrame(() => this.redraw());
  }

  #describeCamera() {
    const [azimuth, elevation] = [camera.azimuth, camera.elevation].map(Math.round);
    this.plot.ariaValueNow = String(azimuth);
    this.plot.ariaValueText = `Turned ${azimuth}°, seen from ${elevation}° above`;
  }
}
