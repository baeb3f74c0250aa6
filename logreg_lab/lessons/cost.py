"""Lesson 5, "The cost": the rows' losses average to a cost that no choice of w and b can push below the optimum."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_core.model import compute_logits, compute_row_losses, softplus
from logreg_lab.formatting import format_number, format_percent
from logreg_lab.lessons.content import (
    DragTarget,
    LessonContent,
    format_elementwise,
    ignore_float_errors,
    join_sentences,
)
from logreg_lab.lessons.parameter_grid import ParameterGrid, build_parameter_grid
from logreg_lab.lessons.parametric_traces import ParametricCoordinate, build_parametric_trace, build_z_coordinate
from logreg_lab.lessons.shared_plots import build_optimum_marker, plot_adjustable_curve, plot_contour_map
from logreg_lab.lessons.single_feature import SingleFeatureData
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import (
    CLASS_COLORS,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    build_axis,
    build_layout,
    build_line_style,
    build_marker_style,
    build_trace,
    with_opacity,
)

# The loss of predicting f = 0.5. A row with a higher loss is misclassified.
_COIN_TOSS_LOSS = float(np.log(2))
# A cost within this of `_COIN_TOSS_LOSS` counts as equal to it.
_COST_TOLERANCE = 1e-9
_MAX_CHARTED_LOSS = 6
# A z at which the sigmoid rounds to 1.
_SATURATED_Z = 40.0


def _plot_residuals(data: SingleFeatureData, origin: float) -> Panel:
    """Plot the adjustable curve, with a vertical segment from each row's label to the curve."""
    x = data.points.inputs[:, 0]

    def interleave(at_label: ArrayLike, at_curve: ArrayLike, at_gap: float) -> Floats:
        """Return three values per row: its segment's two ends, and the gap before the next segment."""
        return np.column_stack([np.broadcast_to(part, len(x)) for part in (at_label, at_curve, at_gap)]).ravel()

    # The whole trace passes through the sigmoid, so a label of 0 or 1 is given as a saturated z.
    label_z = np.where(data.points.y == 1, _SATURATED_Z, -_SATURATED_Z)
    segment_y = ParametricCoordinate(
        constant=interleave(label_z, 0.0, np.nan),
        w_coefficient=interleave(0.0, x - origin, 0.0),
        b_coefficient=interleave(0.0, 1.0, 0.0),
        transform=sigmoid,
    )
    line = build_trace(**build_line_style(with_opacity(NEUTRAL_COLOR, 0.45), 1))
    segments = build_parametric_trace(line, ParametricCoordinate(interleave(x, x, np.nan)), segment_y)
    return plot_adjustable_curve(data.scene, data.points, origin, "Grey lines show each row's error.", [segments])


def _plot_losses(data: SingleFeatureData, origin: float) -> Panel:
    """Plot each class's loss against f, with the rows moving along those two curves."""
    x = data.points.inputs[:, 0] - origin
    z = np.linspace(-7, 7, 141)
    class_traces = data.scene.build_class_traces(x, x, "f = %{x:.3f}<br>loss %{y:.3g}")
    traces = []
    # The loss is softplus(z) for y = 0, and softplus(−z) for y = 1.
    for label, sign, name, dash in [(0, 1, "−log(1 − f)", "dash"), (1, -1, "−log f", "solid")]:
        class_x = class_traces[label]["x"]
        loss = ParametricCoordinate(w_coefficient=sign * class_x, b_coefficient=sign, transform=softplus)
        style = build_line_style(CLASS_COLORS[label], 1.5, dash)
        traces.append(build_trace(sigmoid(z), softplus(sign * z), name, **style))
        traces.append(build_parametric_trace(class_traces[label], build_z_coordinate(class_x, sigmoid), loss))
    layout = build_layout(build_axis("f", (-0.04, 1.04), dtick=0.25), build_axis("loss", (-0.25, _MAX_CHARTED_LOSS)))
    note = data.scene.build_note(f"A loss above {_MAX_CHARTED_LOSS} is off the chart.")
    return Panel("Each row's loss", traces, layout, note)


def _plot_cost_contours(data: SingleFeatureData, grid: ParameterGrid, max_cost: float) -> Panel:
    """Plot the cost's contours over the sliders' ranges, with a marker at the sliders' current values."""
    min_cost = data.fit.training_cost
    # The cost is nearly quadratic, so quadratically spaced levels give evenly spaced contours.
    levels = min_cost + np.linspace(0.05, 1, 13) ** 2 * (max_cost - min_cost)
    contours = [(level, grid.scaler.to_original(line)) for level, line in data.compute_contours(levels)]
    corners = np.array([[grid.w.min(), grid.b.min()], [grid.w.max(), grid.b.max()]])
    marker = build_trace(name="your w and b", **build_marker_style(MODEL_COLOR, 14, "diamond"))
    overlays = [] if data.fit.is_separated else [build_optimum_marker(grid.optimum)]
    overlays.append(
        build_parametric_trace(marker, ParametricCoordinate(w_coefficient=1), ParametricCoordinate(b_coefficient=1))
    )
    return plot_contour_map("The cost J", "Drag here to set both w and b.", contours, corners, overlays)


def _describe_answer(data: SingleFeatureData, grid: ParameterGrid) -> str:
    """Return the answer to whether any w and b cost less than the exact fit."""
    if data.fit.is_separated:
        return "Here you can always do better: scale w and b up together, and the cost keeps falling."
    rows = data.fit.problem.train
    counts = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    losses = compute_row_losses(compute_logits(rows.X, data.fit.model.theta), rows.y)
    misclassified_counts = np.where(losses > _COIN_TOSS_LOSS, counts, 0.0)
    share_of_rows = format_percent(misclassified_counts.sum() / counts.sum())
    share_of_cost = format_percent(float(misclassified_counts @ losses / (counts @ losses)))
    w, b = map(format_number, grid.optimum)
    return (
        f"No. The cost is a bowl with one lowest point, at w = {w}, b = {b}. Even there {share_of_rows} of "
        f"the rows are misclassified, and they make up {share_of_cost} of the cost."
    )


def _describe_frames(data: SingleFeatureData, costs: Floats) -> NDArray[Any]:
    """Return a sentence for each of `costs` that compares it with log 2 and with the minimum cost."""
    sentences_by_bound = [
        (_COIN_TOSS_LOSS + _COST_TOLERANCE, "This equals guessing f = 0.5 for every row, which costs log 2."),
        (_COIN_TOSS_LOSS - _COST_TOLERANCE, "This is better than guessing f = 0.5. Now reduce the largest losses."),
    ]
    if not data.fit.is_separated:
        min_cost = data.fit.training_cost
        sentences_by_bound += [
            (1.01 * min_cost, "This is within 1% of the lowest cost."),
            (1.001 * min_cost, "This is within 0.1% of the lowest cost, about as close as these sliders get."),
        ]
    sentences = np.full(
        costs.shape, "This is worse than guessing f = 0.5 for every row, which costs log 2.", dtype=object
    )
    for bound, sentence in sentences_by_bound:
        sentences[costs < bound] = sentence
    return sentences


@ignore_float_errors
def build_lesson(data: SingleFeatureData) -> LessonContent:
    """Build the lesson with sliders for w and b around the exact fit to `data`."""
    grid = build_parameter_grid(data)
    class_losses = data.compute_class_losses(grid.standardized_thetas)
    costs = class_losses.sum(axis=-1) / data.counts.sum()
    min_cost_text = format_number(data.fit.training_cost)
    return LessonContent(
        question=f"The fitted curve has a cost of {min_cost_text}. Can you find a w and b with a lower cost?",
        answer=_describe_answer(data, grid),
        instruction="Drag w and b, or drag the diamond in the chart of the cost.",
        sliders=grid.build_sliders(initial_w=0, initial_b=0),
        drag_targets=[DragTarget(panel_index=2, x_slider_index=0, y_slider_index=1)],
        readouts={
            "Σ −log f": format_elementwise(format_number, class_losses[..., 1]),
            "+ Σ −log(1 − f)": format_elementwise(format_number, class_losses[..., 0]),
            f"÷ {data.fit.problem.train.case_count:,} = cost J": format_elementwise(format_number, costs),
            "Lowest possible": "none" if data.fit.is_separated else min_cost_text,
        },
        commentary=_describe_frames(data, costs),
        panels=[
            _plot_residuals(data, grid.origin),
            _plot_losses(data, grid.origin),
            _plot_cost_contours(data, grid, costs.max()),
        ],
        explanation="A row's loss is minus the log of the probability that the model gave to its true class. A "
        "confident, correct prediction costs almost nothing; a confident, wrong one costs without limit. The cost J is "
        "the mean loss.",
        formulas=[r"J &= \frac{1}{m} \sum \big[ -y \log f - (1 - y) \log(1 - f) \big]"],
        data_description=join_sentences(data.describe_rows(), grid.describe_origin()),
        data_limitation=data.describe_separation(),
    )
