/** @file Types of the JSON that Python sends to the lesson board. This module has no runtime code. */

/** @import { PanelSpec, Trace } from "../player/types.js" */

/**
 * @typedef {object} SliderSpec
 * @property {string} label
 * @property {number[]} values The value at each stop.
 * @property {string[]} texts Each value, formatted.
 * @property {number} initial_index The index of the initial stop.
 * @property {boolean} is_playable Whether the slider represents time, and has a Play button.
 */

/**
 * @typedef {object} TextTable A text for each combination of slider stops, as a flattened array.
 * @property {string[]} texts
 * @property {number[]} [indices] If present, this is the flattened array, of indices into the distinct `texts`.
 * @property {number[]} strides One per slider; 0 if the text does not depend on that slider.
 */

/**
 * @typedef {object} DragSpec Dragging in a panel moves one or two sliders.
 * @property {number} panel The index of the panel.
 * @property {number} x_slider The index of the slider that follows the x axis.
 * @property {number | null} y_slider The index of the slider that follows the y axis.
 */

/**
 * @typedef {object} LookupTable A function sampled at equal intervals.
 * @property {number} from The first input.
 * @property {number} step The interval between inputs.
 * @property {number[]} values
 */

/**
 * @typedef {object} LinearCoordinate One coordinate of each point: `table(base + Σ slider value × slopes[slider])`.
 * @property {(number | null)[]} base Null, which is NaN in Python, breaks a line.
 * @property {((number | null)[] | null)[]} slopes For each slider, a coefficient per point, or null if all are 0.
 * @property {LookupTable} [table] The identity if absent.
 */

/** @typedef {{x: LinearCoordinate, y: LinearCoordinate}} LinearTrackSpec */

/** @typedef {Omit<PanelSpec, "data"> & {data: (Trace & {linear_tracks?: LinearTrackSpec})[]}} BoardPanelSpec */

/**
 * @typedef {object} BoardPayload The panels have a frame per combination of stops; the last slider varies fastest.
 * @property {string} question
 * @property {string} answer
 * @property {string} instruction The text in place of the commentary until a slider has moved.
 * @property {SliderSpec[]} sliders
 * @property {DragSpec[]} drag_targets
 * @property {(TextTable & {name: string})[]} readouts
 * @property {TextTable} commentary
 * @property {BoardPanelSpec[]} panels
 * @property {number[]} widths The panels' relative widths.
 */

/**
 * @typedef {object} BoardData
 * @property {string} payload A `BoardPayload` as JSON.
 * @property {string} step The lesson's title.
 */

export {};
