/** @file The geometry of the 3-D view: an orthographic camera on the unit cube, and clipping to that cube. */

/** @typedef {number[]} Point3 The x, y and z of a point, which are from 0 to 1 inside the cube. */
/** @typedef {{azimuth: number, elevation: number}} Camera In degrees. At 0 and 0, it looks along the y axis. */
/** @typedef {{left: number, top: number, width: number, height: number}} Viewport In pixels. */
/** @typedef {(point: Point3) => {x: number, y: number, depth: number}} Projection A larger depth is farther away. */

/** The drawn height of the cube, relative to its width. */
const HEIGHT_RATIO = 0.8;
/** The limit of the ratio between the horizontal and the vertical scale, in either direction. */
const MAX_STRETCH = 1.5;
const RADIANS_PER_DEGREE = Math.PI / 180;

/**
 * Return the projection at which the cube fits `viewport`. Its scale is independent of the azimuth.
 * @param {Camera} camera
 * @param {Viewport} viewport
 * @returns {Projection}
 */
export function createProjection({ azimuth, elevation }, { left, top, width, height }) {
  const sinAzimuth = Math.sin(azimuth * RADIANS_PER_DEGREE);
  const cosAzimuth = Math.cos(azimuth * RADIANS_PER_DEGREE);
  const depthFactor = Math.sin(elevation * RADIANS_PER_DEGREE);
  const heightFactor = HEIGHT_RATIO * Math.cos(elevation * RADIANS_PER_DEGREE);
  const maxScaleX = width / Math.SQRT2;
  const maxScaleY = height / (Math.SQRT2 * depthFactor + heightFactor);
  const scaleX = Math.min(maxScaleX, MAX_STRETCH * maxScaleY);
  const scaleY = Math.min(maxScaleY, MAX_STRETCH * maxScaleX);
  return ([x, y, z]) => {
    const depth = (x - 0.5) * sinAzimuth + (y - 0.5) * cosAzimuth;
    return {
      x: left + width / 2 + scaleX * ((x - 0.5) * cosAzimuth - (y - 0.5) * sinAzimuth),
      y: top + height / 2 - scaleY * (depth * depthFactor + (z - 0.5) * heightFactor),
      depth,
    };
  };
}

/**
 * Return the point at `fraction` of the distance from `start` to `end`.
 * @param {Point3} start
 * @param {Point3} end
 * @param {number} fraction
 */
export function interpolatePoint(start, end, fraction) {
  return start.map((value, axis) => value + (end[axis] - value) * fraction);
}

/**
 * Return whether `point` is in the unit cube.
 * @param {Point3} point
 */
export function isInsideCube(point) {
  return point.every((value) => value >= 0 && value <= 1);
}

/**
 * Return the ends of the part of a segment that is inside the cube, or null if none is (the Liang-Barsky algorithm).
 * @param {Point3} start
 * @param {Point3} end
 */
export function clipSegment(start, end) {
  if (isInsideCube(start) && isInsideCube(end)) return [start, end];
  let entryFraction = 0;
  let exitFraction = 1;
  for (const [axis, value] of start.entries()) {
    const change = end[axis] - value;
    if (change) {
      const crossings = [-value / change, (1 - value) / change];
      entryFraction = Math.max(entryFraction, Math.min(...crossings));
      exitFraction = Math.min(exitFraction, Math.max(...crossings));
    } else if (value < 0 || value > 1) {
      return null;
    }
  }
  if (entryFraction > exitFraction) return null;
  return [interpolatePoint(start, end, entryFraction), interpolatePoint(start, end, exitFraction)];
}
