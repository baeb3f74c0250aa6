"""Lesson 6, "Why not squared error?": from a confident, wrong start, descent stalls on squared error only."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_core.model import compute_logits, compute_row_losses
from logreg_lab.formatting import format_number, format_percent
from logreg_lab.lessons.content import LessonContent, Slider, format_elementwise, ignore_float_errors
from logreg_lab.lessons.shared_plots import build_optimum_marker, build_run_traces, select_frame_iterations
from logreg_lab.lessons.single_feature import LossFunction, SingleFeatureData
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.style import (
    HOLDOUT_COLOR,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    PlotlySpec,
    build_axis,
    build_layout,
    build_marker_style,
    build_trace,
    with_opacity,
)

# The |z| that each start gives to a row at the feature's mean. A larger value is a more confident start.
START_MAGNITUDES = np.arange(1, 25) / 2
_ITERATIONS = 300
_FRAME_ITERATIONS = select_frame_iterations(_ITERATIONS, max_count=50)
# Squared error has no exact solver here, so its minimum is located with this many iterations of descent.
_SEARCH_ITERATIONS = 2_000
# Progress is the fraction of the way from a start's cost down to the minimum cost.
_NEAR_MINIMUM_PROGRESS = 0.95
_STALLED_PROGRESS = 0.1
# Progress is capped just below 1, so that it is displayed as "over 99.9%" and never as exactly 100%.
_MAX_PROGRESS = 1 - 1e-9
# A run is not described as stalled before this iteration.
_MIN_STALLED_ITERATION = 20
_COST_DIGITS = 3


@dataclass(frozen=True)
class _CostFunction:
    name: str
    loss: LossFunction
    loss_derivative: Callable[[Floats, Floats], Floats]  # maps f and y to the derivative of the loss by z
    learning_rate: float


_LOG_LOSS = _CostFunction("Log loss", compute_row_losses, loss_derivative=lambda f, y: f - y, learning_rate=1.0)
_SQUARED_ERROR = _CostFunction(
    "Squared error",
    loss=lambda z, y: (sigmoid(z) - y) ** 2 / 2,
    loss_derivative=lambda f, y: (f - y) * f * (1 - f),
    # At f = ½ the factor f (1 − f) is ¼. With four times the rate, both costs take the same first step from zeros.
    learning_rate=4.0,
)


@dataclass(frozen=True, eq=False)
class _DescentResults:
    """The descents on one cost function from every start."""

    panel: Panel
    costs: Floats  # shape (starts, frame iterations)
    min_cost: float
    progress: Floats  # with the shape of `costs`
    initial_slope: float  # the gradient's norm at the most confident start

    @property
    def final_progress(self) -> float:
        """The progress from the most confident start, at the last iteration."""
        return float(self.progress[-1, -1])


def _compute_gradients(data: SingleFeatureData, cost: _CostFunction, thetas: Floats) -> Floats:
    """Return the gradient of `cost` at each row of `thetas`."""
    f = sigmoid(compute_logits(data.X, thetas).T)
    errors = data.counts * cost.loss_derivative(f, data.y) / data.counts.sum()
    return np.column_stack([errors @ data.X, errors.sum(axis=1)])


def _compute_paths(data: SingleFeatureData, cost: _CostFunction, starts: Floats, iterations: int) -> Floats:
    """Run gradient descent from each row of `starts`. The result has shape (starts, iterations + 1, 2)."""
    thetas = [starts]
    for _ in range(iterations):
        thetas.append(thetas[-1] - cost.learning_rate * _compute_gradients(data, cost, thetas[-1]))
    return np.stack(thetas, axis=1)


def _build_wrong_starts(data: SingleFeatureData) -> Floats:
    """Return a start for each of `START_MAGNITUDES`, with w and b of the opposite signs to the optimum's."""
    w_sign, b_sign = np.where(data.optimum < 0, 1, -1)
    return np.outer(START_MAGNITUDES, [w_sign / 4, b_sign])


def _build_surface_grid(optimum: Floats, farthest_start: Floats) -> Floats:
    """Return a grid of (w, b) that contains `optimum` and `farthest_start`. Axis 0 varies b, and axis 1 varies w."""
    half_widths = np.maximum(1.15 * np.abs(farthest_start), np.array([2.5, 1.3]) * np.abs(optimum)).clip(min=7)
    return np.stack(np.meshgrid(*np.linspace(-half_widths, half_widths, 61).T), axis=-1)


def _find_minimum(data: SingleFeatureData, cost: _CostFunction, best_grid_point: Floats, path_ends: Floats) -> Floats:
    """Return the lowest point found on `cost`. Squared error is not convex, so several candidates are compared."""
    candidates = np.array([data.optimum, best_grid_point])
    if cost is not _LOG_LOSS:
        candidates = _compute_paths(data, cost, candidates, _SEARCH_ITERATIONS)[:, -1]
    candidates = np.vstack([candidates, path_ends])
    return np.asarray(candidates[data.compute_costs(candidates, cost.loss).argmin()])


def _plot_surface(cost: _CostFunction, grid: Floats, grid_costs: Floats, minimum: Floats, paths: Floats) -> Panel:
    """Plot the cost surface, with the descent from each start."""
    w = grid[0, :, 0]
    b = grid[:, 0, 1]
    level_step = float(np.ptp(grid_costs)) / 14
    surface = {
        "type": "contour",
        "x": w,
        "y": b,
        "z": grid_costs.round(5),
        "colorscale": [[0, with_opacity(HOLDOUT_COLOR, 0.02)], [1, with_opacity(HOLDOUT_COLOR, 0.1)]],
        "contours": {"start": grid_costs.min() + level_step / 3, "end": grid_costs.max(), "size": level_step},
        "line": {"color": with_opacity(NEUTRAL_COLOR, 0.7), "width": 0.7},
        "showscale": False,
        "hovertemplate": "cost %{z:.3g}<extra></extra>",
    }
    start_marker = build_trace(name="start", **build_marker_style(MODEL_COLOR, 11, "circle-open"))
    frame_starts = np.repeat(paths[:, 0], len(_FRAME_ITERATIONS), axis=0)
    traces: list[PlotlySpec | AnimatedTrace] = [
        surface,
        build_optimum_marker(minimum),
        AnimatedTrace.from_frames(start_marker, frame_starts[:, :1], frame_starts[:, 1:]),
        *build_run_traces(paths[..., 0], paths[..., 1], _FRAME_ITERATIONS, "descent"),
    ]
    layout = build_layout(
        build_axis("w", (w[0], w[-1]), showgrid=False), build_axis("b", (b[0], b[-1]), showgrid=False)
    )
    note = f"The learning rate is {cost.learning_rate:g}."
    if cost is _LOG_LOSS:
        note += " Where the lines are far apart, the cost is flat."
    return Panel(cost.name, traces, layout, note)


def _run_descents(data: SingleFeatureData, cost: _CostFunction, starts: Floats, grid: Floats) -> _DescentResults:
    """Run gradient descent on `cost` from each of `starts`, and plot the paths on its surface over `grid`."""
    paths = _compute_paths(data, cost, starts, _ITERATIONS)
    grid_costs = data.compute_costs(grid, cost.loss)
    minimum = _find_minimum(data, cost, grid.reshape(-1, 2)[grid_costs.argmin()], paths[:, -1])
    frame_costs = data.compute_costs(paths[:, _FRAME_ITERATIONS], cost.loss)
    start_costs = frame_costs[:, :1]
    min_cost = float(data.compute_costs(minimum, cost.loss))
    possible_decrease = np.maximum(start_costs - min_cost, np.finfo(float).tiny)
    return _DescentResults(
        panel=_plot_surface(cost, grid, grid_costs, minimum, paths),
        costs=frame_costs,
        min_cost=min_cost,
        progress=((start_costs - frame_costs) / possible_decrease).clip(0, _MAX_PROGRESS),
        initial_slope=float(np.hypot(*_compute_gradients(data, cost, starts)[-1])),
    )


def _describe_progress(progress: float, iteration: int) -> str:
    if progress >= _NEAR_MINIMUM_PROGRESS:
        return "is at or near the minimum"
    if progress < _STALLED_PROGRESS and iteration >= _MIN_STALLED_ITERATION:
        return "has hardly moved"
    return "is still going down"


def _describe_frame(log_loss_progress: float, squared_error_progress: float, iteration: int) -> str:
    if iteration == 0:
        return "Both runs start from the same wrong model."
    return (
        f"With the log loss, gradient descent {_describe_progress(log_loss_progress, iteration)}. "
        f"With squared error, it {_describe_progress(squared_error_progress, iteration)}."
    )


@ignore_float_errors
def build_lesson(data: SingleFeatureData) -> LessonContent:
    """Build the lesson on the standardized feature. Raise `InputError` if the feature separates the classes."""
    data.require_optimum()
    starts = _build_wrong_starts(data)
    grid = _build_surface_grid(data.optimum, starts[-1])
    log_loss = _run_descents(data, _LOG_LOSS, starts, grid)
    squared = _run_descents(data, _SQUARED_ERROR, starts, grid)
    steeper_cost = "The log loss does" if log_loss.initial_slope > squared.initial_slope else "Here squared error does"
    shows_stall = squared.final_progress < _STALLED_PROGRESS and log_loss.final_progress >= _NEAR_MINIMUM_PROGRESS
    return LessonContent(
        question="The model starts out confident but wrong. Which cost function corrects it faster?",
        answer=f"{steeper_cost}. At the most confident start, the slope of the log loss is "
        f"{format_number(log_loss.initial_slope, 2)}, and that of squared error is "
        f"{format_number(squared.initial_slope, 2)}. After {_ITERATIONS} iterations, the log loss has dropped "
        f"{format_percent(log_loss.final_progress)} of the way to its minimum, and squared error has dropped "
        f"{format_percent(squared.final_progress)} of the way.",
        instruction="Make the start more confident. Then press Play to watch both runs.",
        sliders=[
            Slider("Confidence of the wrong start", START_MAGNITUDES, 2, lambda z: f"|z| = {z:g}"),
            Slider("Iteration", _FRAME_ITERATIONS, _ITERATIONS, str, is_playable=True),
        ],
        readouts={
            f"{cost.name} (minimum {format_number(results.min_cost, _COST_DIGITS)})": format_elementwise(
                format_number, results.costs, _COST_DIGITS
            )
            for cost, results in ((_LOG_LOSS, log_loss), (_SQUARED_ERROR, squared))
        },
        commentary=format_elementwise(_describe_frame, log_loss.progress, squared.progress, _FRAME_ITERATIONS),
        panels=[log_loss.panel, squared.panel],
        explanation="Squared error stops growing once f is at 0 or 1, so it has flat regions and is not "
        "convex. Its gradient has an extra factor f (1 − f), which is nearly 0 when the model is confident, even if "
        "it is wrong. The gradient of the log loss has no such factor.",
        formulas=[
            r"\text{log loss: } \partial / \partial z &= f - y",
            r"\tfrac12 (f - y)^2 \text{: } \partial / \partial z &= (f - y)\, f\, (1 - f)",
        ],
        data_description=f"{data.describe_rows()} The feature is standardised, and |z| is the starting score of a "
        "row at its mean. The two learning rates would give the same first step from w = 0 and b = 0.",
        data_limitation=""
        if shows_stall
        else "On this feature, squared error does not get stuck where the log loss succeeds.",
    )
