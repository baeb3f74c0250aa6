"""Describe the points that the player's editor can change. frontend/player/point_editor.js declares the keys."""

import numpy as np

from logreg_lab.animation.menus import TrainingMenus
from logreg_lab.animation.payload import PlayerPanel, encode_narration, encode_payload
from logreg_lab.data.canvas import CANVAS_RANGE
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.editing import MAX_EDITABLE_COLUMNS, MAX_EDITABLE_ROWS, is_editable
from logreg_lab.formatting import quote_text
from logreg_lab.plots.boundary import jitter_classes
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.points import MAX_HOLDOUT_POINTS, MAX_POINTS, drop_outliers
from logreg_lab.plots.sigmoid import build_probability_axis
from logreg_lab.plots.style import (
    CLASS_COLORS,
    AxisRange,
    PlotlySpec,
    build_axis,
    build_class_style,
    build_layout,
    build_trace,
    compute_padded_range,
    escape_label,
)
from logreg_lab.readers.table import Table
from logreg_lab.training.problem import Problem

_MAX_FEATURES = 2
# An axis keeps its range from before the edits while the points span at least this fraction of it.
_MIN_FILLED_FRACTION = 0.1


def explain_uneditable(table: Table, problem: Problem, menus: TrainingMenus, is_edited: bool) -> str:
    """Return why a position on a plot cannot define a row of `table`, or an empty string if it can.

    A table that `is_edited` may have grown past the limits on its size.
    """
    dataset = problem.dataset
    holdout_count = len(problem.holdout.y) if problem.holdout else 0
    if dataset.weights is not None:
        return "These points cannot be edited, because each stands for a count or has a weight."
    if len(dataset.features) > _MAX_FEATURES:
        return "A click gives only two values. To edit points, choose one or two features on the Data page."
    if any(feature.levels is not None or feature.unit or feature.percent for feature in dataset.features):
        return "A click gives only plain numbers. Edit categories and values with units on the Data page."
    if (len(problem.train.y) > MAX_POINTS and not is_edited) or holdout_count > MAX_HOLDOUT_POINTS:
        return "These points cannot be edited, because the plot shows only some of the rows."
    if not (is_edited or is_editable(table)):
        return f"Only tables of up to {MAX_EDITABLE_ROWS:,} rows and {MAX_EDITABLE_COLUMNS} columns can be edited."
    if menus.boundary and menus.boundary[0].selected_index != 0:  # a histogram, or swapped axes
        return f"To edit points, choose {quote_text(menus.boundary[0].option_titles[0])} in this plot's first menu."
    return ""


def compute_axis_ranges(dataset: Dataset) -> dict[str, AxisRange]:
    """Return the axis range that the Train page gives each input of `dataset`, by name."""
    return {name: compute_padded_range(drop_outliers(x)) for name, x in zip(dataset.names, dataset.X.T, strict=True)}


def select_fixed_ranges(dataset: Dataset, unedited: Dataset | None) -> dict[int, AxisRange]:
    """Return the axis ranges from before the edits that still suit `dataset`, by input index.

    With them, an edit on a plot does not move the axes. `unedited` is None for the blank canvas.
    """
    previous_ranges = compute_axis_ranges(unedited) if unedited else dict.fromkeys(dataset.names, CANVAS_RANGE)
    fixed_ranges = {}
    for index, name in enumerate(dataset.names):
        if name not in previous_ranges:
            continue
        low, high = previous_ranges[name]
        values = drop_outliers(dataset.X[:, index])
        is_legible = unedited is None or np.ptp(values) >= _MIN_FILLED_FRACTION * (high - low)
        if is_legible and low <= values.min() and values.max() <= high:
            fixed_ranges[index] = low, high
    return fixed_ranges


def describe_points(dataset: Dataset, problem: Problem | None, has_sigmoid_axis: bool) -> PlotlySpec:
    """Return each row's line number, class and position in each panel that can edit it.

    `problem` is None for a canvas without a model. `has_sigmoid_axis` is false if the sigmoid is plotted against z.
    """
    assert dataset.lines is not None
    has_one_feature = len(dataset.features) == 1
    if has_one_feature and problem:
        heights = {"boundary": np.empty(len(dataset.y))}
        for is_in_split in (problem.holdout_counts == 0, problem.holdout_counts > 0):
            heights["boundary"][is_in_split] = jitter_classes(dataset.y[is_in_split])
        if has_sigmoid_axis:
            heights["sigmoid"] = dataset.y
    else:
        heights = {"boundary": dataset.X[:, 1]}
    return {
        "classes": [
            {"name": name, "color": color} for name, color in zip(dataset.label.names, CLASS_COLORS, strict=True)
        ],
        "has_one_feature": has_one_feature,
        "lines": dataset.lines.tolist(),
        "labels": dataset.y.astype(int).tolist(),
        "x": dataset.X[:, 0].tolist(),
        "y_by_panel": {key: y.tolist() for key, y in heights.items()},
    }


def build_canvas_payload(points: Dataset, run_id: str) -> str:
    """Return the player's payload for a canvas that has `points` but no model. It has the panels of a training run."""
    x_axis, y_axis = (build_axis(escape_label(name), CANVAS_RANGE) for name in points.names)
    traces = []
    for label, name in enumerate(points.label.names):
        x, y = points.X[points.y == label].T
        traces.append(build_trace(x, y, escape_label(name), **build_class_style(label, len(points.y))))
    sigmoid_layout = build_layout(x_axis, build_probability_axis(points.label.names[1]))
    cost_layout = build_layout(build_axis("iteration", (0, 100)), build_axis("cost J", (0, 1)))
    contour_layout = build_layout(build_axis("w", (-1, 1)), build_axis("b", (-1, 1)))
    empty_note = "This plot stays empty until there is a model, which needs a point of each class."
    panels = {
        "sigmoid": Panel("Sigmoid fit", [], sigmoid_layout, empty_note),
        "boundary": Panel("Decision boundary", traces, build_layout(x_axis, y_axis), "Draw your points here."),
        "cost": Panel("Cost", [], cost_layout, empty_note),
        "contours": Panel("Cost contours", [], contour_layout, empty_note),
    }
    script = {
        "run": run_id,
        "iterations": [0],
        "times": [0],
        "readout": {},
        "goal": "",
        **encode_narration(
            [("Draw your own data.", "Click on the decision boundary plot. The buttons below it choose the class.")]
        ),
    }
    return encode_payload([PlayerPanel(key, panel) for key, panel in panels.items()], script)
