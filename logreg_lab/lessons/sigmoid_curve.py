"""Lesson 2, "The sigmoid": w sets the curve's steepness, and b shifts it sideways."""

import numpy as np

from logreg_core import sigmoid
from logreg_lab.formatting import format_number
from logreg_lab.lessons.content import LessonContent, format_elementwise, ignore_float_errors, join_sentences
from logreg_lab.lessons.parameter_grid import build_parameter_grid
from logreg_lab.lessons.parametric_traces import build_parametric_trace, build_z_coordinate
from logreg_lab.lessons.shared_plots import plot_adjustable_curve
from logreg_lab.lessons.single_feature import SingleFeatureData
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.sigmoid import build_sigmoid_trace
from logreg_lab.plots.style import NEUTRAL_COLOR, build_axis, build_layout, build_line_style

# The initial |w|, per standard deviation of the feature. It gives a gentle curve that the student can steepen.
_INITIAL_STANDARDIZED_WEIGHT = 0.8
_Z_AXIS_LIMIT = 10


def _plot_rows_on_sigmoid(data: SingleFeatureData, origin: float) -> Panel:
    """Plot each row at (z, g(z)) on the fixed sigmoid, where z follows the sliders."""
    x = data.points.inputs[:, 0] - origin
    rows = [
        build_parametric_trace(trace, build_z_coordinate(trace["x"]), build_z_coordinate(trace["x"], sigmoid))
        for trace in data.scene.build_class_traces(x, x, "g(%{x:.3g}) = %{y:.3f}")
    ]
    curve = build_sigmoid_trace(_Z_AXIS_LIMIT) | build_line_style(NEUTRAL_COLOR, 2) | {"meta": "the sigmoid g"}
    layout = build_layout(
        build_axis("z", (-_Z_AXIS_LIMIT, _Z_AXIS_LIMIT)), build_axis("g(z)", (-0.08, 1.08), dtick=0.25)
    )
    note = data.scene.build_note("The sigmoid never changes. w and b only move the rows along it.")
    return Panel("The sigmoid", [curve, *rows], layout, note)


def _describe_frame(w: float) -> str:
    """Describe whether the curve rises or falls at `w`, and how far one unit of b shifts it."""
    if w == 0:
        return "With w = 0 the feature has no effect: every row has z = b, and gets the same f."
    trend, direction = ("rises", "left") if w > 0 else ("falls", "right")
    shift = format_number(1 / abs(w), 3)
    return f"With this w the curve {trend}. Adding 1 to b moves it {shift} to the {direction}."


@ignore_float_errors
def build_lesson(data: SingleFeatureData) -> LessonContent:
    """Build the lesson with sliders for w and b around the exact fit to `data`."""
    grid = build_parameter_grid(data)
    target_w = np.copysign(_INITIAL_STANDARDIZED_WEIGHT / grid.scaler.scale[0], grid.optimum[0])
    initial_w = float(grid.w.flat[np.abs(grid.w - target_w).argmin()])
    initial_b = -initial_w * grid.scaler.centre[0]  # the curve crosses 0.5 at the feature's mean
    sign, direction = ("positive", "left") if initial_w > 0 else ("negative", "right")

    def format_crossing(w: float, b: float) -> str:
        return grid.format_feature_value(-b / w) if w else "no single x"

    return LessonContent(
        question=f"Keep w {sign}, and raise b. Does the curve move left, move right, or get steeper?",
        answer=f"It moves {direction}, and keeps its shape. It crosses 0.5 where z = 0, at x = −b / w, so at "
        f"w = {format_number(initial_w)} adding 1 to b moves it by {format_number(1 / abs(initial_w), 3)}. "
        "Only w makes it steeper.",
        instruction="Drag b, and then w.",
        sliders=grid.build_sliders(initial_w, initial_b),
        readouts={
            "Crosses 0.5 at x = −b / w": format_elementwise(format_crossing, grid.w, grid.b),
            "Slope there = w / 4": format_elementwise(format_number, grid.w / 4),
        },
        commentary=format_elementwise(_describe_frame, grid.w),
        panels=[
            _plot_rows_on_sigmoid(data, grid.origin),
            plot_adjustable_curve(
                data.scene, data.points, grid.origin, "These are the same values of f, plotted against the feature."
            ),
        ],
        explanation="The model works in two stages. A straight line gives each row a score z, which can be any number. "
        "The sigmoid then squeezes z into a value between 0 and 1: exactly 0.5 at z = 0, and never quite 0 or 1.",
        formulas=[r"z &= wx + b", r"f &= g(z) = \frac{1}{1 + e^{-z}}"],
        data_description=join_sentences(data.describe_rows(mention_pooling=False), grid.describe_origin()),
        data_limitation=data.describe_flat_fit(),
    )
