/**
 * @file Types of the JSON that Python sends to the player. This module has no runtime code.
 *
 * `logreg_lab/animation/payload.py` writes the panels and the narration. The Train and Compare views write the rest.
 */

/**
 * @typedef {object} Axis The keys of a Plotly axis that the player reads.
 * @property {[number, number]} range The limits; their base-10 logarithms on a log axis.
 * @property {string} [type] "log" on a logarithmic axis.
 * @property {object} [title]
 */

/** @typedef {{xaxis: Axis, yaxis: Axis}} Layout The keys of a Plotly layout that the player reads. */

/**
 * @typedef {object} Trace The keys of a Plotly scatter trace that the player reads.
 * @property {string} [mode] "markers" or "lines".
 * @property {string} [name]
 * @property {string} [meta] The label in the shared legend, if it differs from `name`.
 * @property {number} [legendrank]
 * @property {{color: string, size: number | number[], symbol: string}} [marker]
 * @property {{color: string, width: number, dash: string}} [line]
 */

/** @typedef {{x: Float64Array | number[], y: Float64Array | number[]}} Points NaN coordinates break a line. */

/**
 * @typedef {object} Track The source of an animated trace's points.
 * @property {number} traceIndex The index of the trace in its panel.
 * @property {(position: number) => Points} getPoints `position` is a frame index, which may be fractional.
 */

/**
 * @typedef {object} PackedArray
 * @property {number} origin The number to add to each decoded value.
 * @property {number} size Bytes per value: 4 or 8.
 * @property {string} bytes Little-endian floats in URL-safe base64.
 */

/**
 * @typedef {object} TrackSpec Frame k has the points from `starts[k]` up to, but excluding, `ends[k]`.
 * @property {number} trace The index of the trace in its panel.
 * @property {PackedArray} x
 * @property {PackedArray} y
 * @property {number[]} starts
 * @property {number[]} ends
 * @property {boolean} has_unpaired_points Whether the points of consecutive frames do not correspond by index.
 * @property {boolean} skips_interpolation Whether the trace jumps from frame to frame without interpolation.
 * @property {boolean} has_logit_y Whether `y` holds logits, which are interpolated and then drawn as probabilities.
 */

/** @typedef {{name: string, options: string[], selected_index: number}} MenuSpec `selected_index` is an index into `options`. */

/**
 * @typedef {object} PanelSpec
 * @property {string} key The panel's name in the URL.
 * @property {string} title
 * @property {string} note
 * @property {MenuSpec[]} menus
 * @property {Trace[]} data
 * @property {Layout} layout
 * @property {TrackSpec[]} tracks
 * @property {boolean} clickable Whether a click on the plot sets the starting parameters.
 */

/**
 * @typedef {object} ModelSpec The model's formula. `w` and `b` hold one formatted number per frame.
 * @property {string} positive_class The name of the positive class.
 * @property {{name: string, w: string[]}[]} terms
 * @property {string} omitted_terms A summary of the omitted terms, or "".
 * @property {string[]} b
 * @property {string} prime_note The explanation of primed feature names, or "".
 */

/**
 * @typedef {object} MathSpec The content of "Cost J and update rule".
 * @property {boolean} l1
 * @property {boolean} l2
 * @property {string[]} rule The optimizer's update formulas as trusted HTML. Empty for plain gradient descent.
 * @property {string} values The row count and the hyperparameters.
 * @property {string} units A sentence about the feature scaling.
 */

/**
 * @typedef {object} Payload Everything that depends on the training run.
 * @property {string} run The run's id.
 * @property {boolean} [is_partial] Whether training is still in progress, so that a longer payload will follow.
 * @property {PanelSpec[]} panels
 * @property {number[]} iterations The iteration of each frame.
 * @property {number[]} times The playback time of each frame, in seconds.
 * @property {Record<string, string[]>} readout For each readout, its text in each frame.
 * @property {Record<string, string>} [colors] The underline color of each readout.
 * @property {Record<string, string>} [glossary] The definition of each term, by its name in lower case.
 * @property {string} goal The sentence that is shown until the verdict replaces it.
 * @property {[string, string][]} sentences The distinct narration sentences, as a bold heading and the remainder.
 * @property {number[]} sentence_indices For each frame, an index into `sentences`.
 * @property {ModelSpec} [model] Absent in a race.
 * @property {MathSpec} [formulas] Absent in a race.
 */

/**
 * @typedef {object} Sweep A slider's preview, in which frame k is the end of the run at `stops[k]`.
 * @property {string[]} stops
 * @property {PanelSpec[]} panels In the same order as the run's.
 * @property {number[]} iterations
 * @property {Record<string, string[]>} readout
 * @property {ModelSpec} model
 * @property {[string, string, string][]} outcomes Each run's convergence status, a bold heading and the remainder.
 */

/**
 * @typedef {object} SliderView A slider's relation to the run on screen.
 * @property {string} used_text The value that the run used, or "" if it has none to show.
 * @property {number} edit_id The last edit of the setting that the run reflects. See setting_store.js.
 * @property {string | null} sweep_url The URL of a `Sweep`, or null if the data is too large for one.
 */

/**
 * @typedef {object} Verdict
 * @property {string} kind The convergence status, such as "converged".
 * @property {string} message
 * @property {"good" | "neutral" | "weak"} [tone] For a converged run, how its accuracy compares with the baseline.
 * @property {boolean} shows_early Whether to show the verdict before playback reaches the last frame.
 * @property {string | null} fix The label of the suggested fix.
 */

/** @typedef {"png" | "gif"} CaptureKind A PNG of the current frame, or a GIF of the whole run. */

/**
 * @typedef {object} Arrangement
 * @property {string} focus The key of the enlarged panel, or "none".
 * @property {string} third The panel in the third column when only three fit: "cost", "contours" or "surface".
 */

/**
 * @typedef {object} View Everything that can change without a new payload.
 * @property {string} title
 * @property {string} focus See `Arrangement`.
 * @property {string} third See `Arrangement`.
 * @property {Verdict} verdict
 * @property {number | null} at The paused iteration in the URL, or null to play the whole run.
 * @property {boolean} is_from_url False if `at` only echoes the player's own report.
 * @property {{id: string, kind: CaptureKind}[]} [requests] Captures to make, each once.
 * @property {Record<string, SliderView>} [sliders] By the setting's name. Absent if the run cannot be changed.
 * @property {import("./point_editor.js").PointEditorSpec} [point_editor] Absent where points cannot be edited.
 */

/**
 * @typedef {object} PlayerData
 * @property {string} payload A `Payload` as JSON, so that an unchanged one is recognized without parsing.
 * @property {View} view
 * @property {string[]} [events] The events that the server handles.
 */

/**
 * @typedef {object} ServerEvents The value of each event that the player sends to the server.
 * @property {Arrangement} arrange
 * @property {string} at Typed text that is not an iteration of this run.
 * @property {number[]} click The clicked point, as fractions of the plot area from its bottom left.
 * @property {import("./point_editor.js").EditEvent} edit
 * @property {{data_urls: string[], frame_duration_ms: number}} gif The frames of a GIF as data URLs, and their duration.
 * @property {string | null} fix The id of the run whose suggested fix was clicked.
 * @property {{name: string, selected_index: number}} menu
 * @property {{run: string | null, iteration: number | null}} position
 */

/** @typedef {<Name extends keyof ServerEvents>(name: Name, value: ServerEvents[Name]) => void} SendEvent */

export {};
