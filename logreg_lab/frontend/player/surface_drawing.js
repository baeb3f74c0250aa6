/** @file Draws the parts of the 3-D cost surface as SVG, which needs no WebGL and which captures can embed. */

import { clipSegment } from "./projection.js";

/** @import { Point3, Projection } from "./projection.js" */

/** @typedef {{x: number, y: number}} Point2 */
/** @typedef {{title: string, ticks: {fraction: number, label: string}[]}} SurfaceAxis */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
// Distances from an axis to the centers of its texts, and between two tick labels, in units of the font size.
const TICK_OFFSET_EM = { x: 1.5, y: 1 };
const TITLE_OFFSET_EM = { x: 3.5, y: 2.6 };
const MIN_TICK_SPACING_EM = { x: 2.6, y: 1.1 };
const COLOR_COUNT = 32;
const FLOOR_CORNERS = [
  [0, 0, 0],
  [1, 0, 0],
  [1, 1, 0],
  [0, 1, 0],
];

/**
 * Create an SVG element and append it to `parent`.
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function appendSvgElement(parent, tag, attributes) {
  const element = document.createElementNS(SVG_NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return parent.appendChild(element);
}

/** @param {Point2} point */
function formatPoint({ x, y }) {
  return `${Math.round(10 * x) / 10},${Math.round(10 * y) / 10}`;
}

/**
 * Return the SVG path data of the polyline through `points`.
 * @param {Point3[]} points
 * @param {Projection} project
 */
function formatPolyline(points, project) {
  return `M${points.map(project).map(formatPoint).join("L")}`;
}

/**
 * Return the SVG path data of the parts of a polyline that are inside the cube. A null x breaks the line.
 * @param {Point3[]} points
 * @param {Projection} project
 */
export function formatClippedPolyline(points, project) {
  let pathData = "";
  for (let index = 1; index < points.length; index++) {
    const [start, end] = [points[index - 1], points[index]];
    const segment = start[0] !== null && end[0] !== null && clipSegment(start, end);
    if (segment) pathData += formatPolyline(segment, project);
  }
  return pathData;
}

/**
 * Draw `mesh`, colored by height. Cells of one color that show the same side share a path, which is much faster.
 * The cost is convex, so its underside can cover its upper side, but never the reverse.
 * @param {Element} parent
 * @param {Point3[][]} mesh Its rows ascend in y, and its columns in x.
 * @param {Projection} project
 */
export function drawMesh(parent, mesh, project) {
  const vertices = mesh.map((row) => row.map(project));
  const texts = vertices.map((row) => row.map(formatPoint));
  const upperSide = Array.from({ length: COLOR_COUNT }, () => "");
  const underside = [...upperSide];
  for (let row = 1; row < mesh.length; row++) {
    for (let column = 1; column < mesh[row].length; column++) {
      /** @type {<Value>(grid: Value[][]) => Value[]} */
      const getCorners = (grid) => [
        grid[row - 1][column - 1],
        grid[row - 1][column],
        grid[row][column],
        grid[row][column - 1],
      ];
      const [a, b, c, d] = getCorners(vertices);
      const signedArea = (c.x - a.x) * (d.y - b.y) - (c.y - a.y) * (d.x - b.x);
      const height = getCorners(mesh).reduce((sum, point) => sum + point[2], 0) / 4;
      // The square root separates the heights in the valley.
      const colorIndex = Math.round((COLOR_COUNT - 1) * Math.sqrt(height));
      (signedArea < 0 ? upperSide : underside)[colorIndex] += `M${getCorners(texts).join("L")}Z`;
    }
  }
  const group = appendSvgElement(parent, "g", { class: "lab-mesh" });
  for (const [colorIndex, d] of [...upperSide.entries(), ...underside.entries()]) {
    if (d) appendSvgElement(group, "path", { d, fill: getHeightColor(colorIndex / (COLOR_COUNT - 1)) });
  }
}

/**
 * Draw the floor, and the x and y axes on its two nearest edges. The cost axis rises from its leftmost corner.
 * @param {Element} parent
 * @param {SurfaceAxis[]} axes
 * @param {Projection} project
 * @param {number} fontSize
 */
export function drawAxes(parent, axes, project, fontSize) {
  const [[nearX, nearY]] = FLOOR_CORNERS.toSorted((a, b) => project(a).depth - project(b).depth);
  const [[leftX, leftY]] = FLOOR_CORNERS.toSorted((a, b) => project(a).x - project(b).x);
  appendSvgElement(parent, "path", { class: "lab-floor", d: `${formatPolyline(FLOOR_CORNERS, project)}Z` });
  drawAxis(parent, axes[0], (fraction) => [fraction, nearY, 0], project, fontSize);
  drawAxis(parent, axes[1], (fraction) => [nearX, fraction, 0], project, fontSize);
  drawAxis(parent, axes[2], (fraction) => [leftX, leftY, fraction], project, fontSize);
}

/**
 * Return a color from dark blue at the level 0 to pale blue at 1.
 * @param {number} level
 */
function getHeightColor(level) {
  return `hsl(${Math.round(250 - 50 * level)} 60% ${Math.round(52 + 32 * level)}%)`;
}

/**
 * Draw an axis with its texts on the side away from the cube. A label that would overlap the previous is omitted.
 * @param {Element} parent
 * @param {SurfaceAxis} axis
 * @param {(fraction: number) => Point3} getPoint
 * @param {Projection} project
 * @param {number} fontSize
 */
function drawAxis(parent, { title, ticks }, getPoint, project, fontSize) {
  const [start, middle, end] = [0, 0.5, 1].map((fraction) => project(getPoint(fraction)));
  const cubeCenter = project([0.5, 0.5, 0.5]);
  const angle = Math.atan2(end.y - start.y, end.x - start.x);
  const side = Math.sign((middle.x - cubeCenter.x) * Math.sin(angle) - (middle.y - cubeCenter.y) * Math.cos(angle));
  /** @type {(point: Point2, offset: Point2) => Point2} */
  const offsetPoint = ({ x, y }, offset) => ({
    x: x + side * offset.x * fontSize * Math.sin(angle),
    y: y - side * offset.y * fontSize * Math.cos(angle),
  });

  const group = appendSvgElement(parent, "g", { class: "lab-axis" });
  appendSvgElement(group, "path", { d: formatPolyline([getPoint(0), getPoint(1)], project) });
  let previous = { x: Infinity, y: Infinity };
  for (const { fraction, label } of ticks) {
    const point = project(getPoint(fraction));
    const overlapsX = Math.abs(point.x - previous.x) < MIN_TICK_SPACING_EM.x * fontSize;
    const overlapsY = Math.abs(point.y - previous.y) < MIN_TICK_SPACING_EM.y * fontSize;
    if (overlapsX && overlapsY) continue;
    previous = point;
    appendSvgElement(group, "circle", { cx: point.x, cy: point.y, r: 1.5 });
    appendSvgElement(group, "text", offsetPoint(point, TICK_OFFSET_EM)).textContent = label;
  }
  const { x, y } = offsetPoint(middle, TITLE_OFFSET_EM);
  const uprightDegrees = (Math.atan(Math.tan(angle)) * 180) / Math.PI;
  const transform = `translate(${x} ${y}) rotate(${uprightDegrees})`;
  appendSvgElement(group, "text", { transform }).textContent = title;
}
