"""Lesson 8, "Feature scaling": the same descent on a feature in its own units, and on the feature standardized."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from logreg_core import Scaler, fit_exact
from logreg_core.arrays import Floats
from logreg_core.convergence import ReferenceOptimum, find_convergence_iteration
from logreg_core.descent import run_descent
from logreg_core.objective import Objective
from logreg_core.optimizers import BATCH_DESCENT
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_count, format_number, quote_text
from logreg_lab.lessons.content import LessonContent, Slider, format_elementwise, ignore_float_errors
from logreg_lab.lessons.shared_plots import (
    Contours,
    build_optimum_marker,
    build_run_traces,
    plot_contour_map,
    select_frame_iterations,
)
from logreg_lab.lessons.single_feature import SingleFeatureData
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.style import (
    HOLDOUT_COLOR,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_marker_style,
    build_trace,
    compute_padded_range,
)
from logreg_lab.training.rounding import round_significant

type ScalingEffect = Literal["faster", "slower", "similar", "unknown"]

# The limit when the iterations to convergence are counted.
MAX_COUNTED_ITERATIONS = 20_000
# The number of learning rates on the slider, before rounding merges some.
LEARNING_RATE_COUNT = 40
_ANIMATED_ITERATIONS = 100
_FRAME_ITERATIONS = select_frame_iterations(_ANIMATED_ITERATIONS, max_count=40)
# Every run starts at zeros, where f = 0.5.
_INITIAL_COST = float(np.log(2))
# A smaller increase of the cost is rounding error.
_MIN_COST_INCREASE = 1e-9
# The safe learning rate is this fraction of the largest stable one.
_SAFE_RATE_FRACTION = 0.9
# Iteration counts within this factor of each other are similar.
_MIN_SPEEDUP = 1.5
# The unscaled cost cannot be computed if the standard deviation, its inverse, or |mean| / deviation exceeds this.
_MAX_UNIT_RATIO = 1e12
# Added to the Hessian's diagonal so that its Cholesky factor exists.
_HESSIAN_JITTER = 1e-12
# A valley that is longer than this many times its width is magnified across its width.
_MAX_DRAWN_ELONGATION = 12

_ANSWERS: dict[ScalingEffect, str] = {
    "faster": "Yes",
    "slower": "Yes, but here scaling makes it slower",
    "similar": "Hardly at all, on this data",
    "unknown": "This data gives no clear answer",
}


@dataclass(frozen=True, eq=False)
class _Parameterization:
    """The cost of `data` as a function of w and b, with the feature in particular units."""

    name: str
    color: str
    dash: str
    data: SingleFeatureData
    scaler: Scaler  # standardizes the feature from these units

    @cached_property
    def X(self) -> Floats:
        """The feature in these units."""
        return self.data.X * self.scaler.scale + self.scaler.centre

    @cached_property
    def objective(self) -> Objective:
        return Objective.from_data(self.X, self.data.y, weights=self.data.counts)

    @cached_property
    def elongation(self) -> float:
        """The ratio of length to width of the contours near the optimum."""
        to_standardized = np.column_stack([self.scaler.to_scaled(basis_vector) for basis_vector in np.eye(2)])
        hessian_root = np.linalg.cholesky(self.data.hessian + _HESSIAN_JITTER * np.eye(2)).T
        return float(np.linalg.cond(hessian_root @ to_standardized))

    @cached_property
    def safe_rate(self) -> float:
        """A round learning rate just below the largest that is stable everywhere."""
        stable_rate = BATCH_DESCENT.compute_stable_rate(self.objective.compute_max_curvatures())
        return round_significant(_SAFE_RATE_FRACTION * stable_rate)

    def count_iterations_to_converge(self, reference: ReferenceOptimum) -> int | None:
        """Return the iterations to converge at the safe rate, or None past `MAX_COUNTED_ITERATIONS`."""
        theta = np.zeros(2)
        completed = 0
        while completed < MAX_COUNTED_ITERATIONS:
            # Each chunk doubles the total, so a run that converges early is not continued for long.
            chunk_size = min(max(completed, 100), MAX_COUNTED_ITERATIONS - completed)
            run = run_descent(self.objective, theta, self.safe_rate, chunk_size)
            theta = run.path[-1]
            if reference.is_reached(self.scaler.to_scaled(theta)):
                return completed + find_convergence_iteration(
                    replace(run, path=self.scaler.to_scaled(run.path)), reference
                )
            completed += chunk_size
        return None


@dataclass(frozen=True, eq=False)
class _Runs:
    """The descents from zeros in one parameterization, with one row for each learning rate."""

    parameterization: _Parameterization
    paths: Floats  # shape (rates, iterations + 1, 2)
    costs: Floats  # shape (rates, iterations + 1)


def classify_scaling_effect(raw_count: int | None, scaled_count: int | None) -> ScalingEffect:
    """Compare the iterations needed without and with scaling. None means more than `MAX_COUNTED_ITERATIONS`."""
    if raw_count is None and scaled_count is None:
        return "unknown"
    raw, scaled = (math.inf if count is None else count for count in (raw_count, scaled_count))
    if raw > _MIN_SPEEDUP * scaled:
        return "faster"
    if scaled > _MIN_SPEEDUP * raw:
        return "slower"
    return "similar"


def _require_moderate_units(data: SingleFeatureData) -> None:
    """Raise `InputError` if the feature's scale or mean is too extreme for the unscaled cost to be computed."""
    mean = data.scaler.centre[0]
    deviation = data.scaler.scale[0]
    if not 1 / _MAX_UNIT_RATIO < deviation < _MAX_UNIT_RATIO or abs(mean) > _MAX_UNIT_RATIO * deviation:
        raise InputError(f"In the units of {quote_text(data.name)} the cost is too narrow a valley to compute.")


def _choose_learning_rates(*safe_rates: float) -> Floats:
    """Return the `safe_rates`, and round rates from a tenth of the lowest up to the highest."""
    spaced_rates = np.geomspace(min(safe_rates) / 10, max(safe_rates) * 0.9, LEARNING_RATE_COUNT)
    return np.unique([*safe_rates, *(round_significant(rate, round, 1) for rate in spaced_rates)])


def _run_descents(parameterization: _Parameterization, learning_rates: Floats) -> _Runs:
    """Run `_ANIMATED_ITERATIONS` of gradient descent from zeros at each of `learning_rates`."""
    runs = [run_descent(parameterization.objective, np.zeros(2), rate, _ANIMATED_ITERATIONS) for rate in learning_rates]
    return _Runs(parameterization, np.array([run.path for run in runs]), np.array([run.costs for run in runs]))


def _plot_paths(runs: _Runs, standardized_contours: Contours) -> Panel:
    """Plot the descents over the cost's contours, in a view that holds both zeros and the optimum."""
    parameterization = runs.parameterization
    magnification = round_significant(max(1.0, parameterization.elongation / _MAX_DRAWN_ELONGATION), round, 1)
    is_w_steeper = np.abs(parameterization.X).max() > 1
    aspect_ratio = magnification if is_w_steeper else 1 / magnification  # the drawn length of w's unit over b's
    note = f"The valley is {format_number(parameterization.elongation, 2)} times as long as it is wide."
    if magnification > 1:
        note += f" The {'w' if is_w_steeper else 'b'} axis is magnified {format_number(magnification)}× to show it."

    to_original = parameterization.scaler.to_original
    optimum = to_original(parameterization.data.optimum)
    axis_scales = np.array([aspect_ratio, 1])
    half_widths = max(0.8 * np.abs(optimum * axis_scales).max(), 0.5) / axis_scales
    corners = optimum / 2 + np.outer([-1, 1], half_widths)
    contours = [(level, to_original(line)) for level, line in standardized_contours]
    overlays: list[PlotlySpec | AnimatedTrace] = [
        build_optimum_marker(optimum),
        build_trace([0], [0], "start", **build_marker_style(NEUTRAL_COLOR, 11, "circle-open")),
        *build_run_traces(runs.paths[..., 0], runs.paths[..., 1], _FRAME_ITERATIONS, "", parameterization.color),
    ]
    panel = plot_contour_map(parameterization.name, note, contours, corners, overlays)
    x_axis = panel.layout["xaxis"] | {"scaleanchor": "y", "scaleratio": aspect_ratio}
    return replace(panel, layout=panel.layout | {"xaxis": x_axis})


def _plot_costs(all_runs: list[_Runs], min_cost: float) -> Panel:
    """Plot the cost against the iteration for each parameterization."""
    floor_style = build_line_style(OPTIMUM_COLOR, 1.5, "dot")
    traces: list[PlotlySpec | AnimatedTrace] = [
        build_trace([0, _ANIMATED_ITERATIONS], [min_cost, min_cost], "lowest possible cost", **floor_style)
    ]
    iterations = np.arange(_ANIMATED_ITERATIONS + 1.0)
    for runs in all_runs:
        style = runs.parameterization
        # Diverging costs are clipped above the chart, because browsers are slow to draw a very long dashed line.
        costs = runs.costs.clip(max=2 * _INITIAL_COST)
        traces += build_run_traces(iterations, costs, _FRAME_ITERATIONS, style.name.lower(), style.color, style.dash)
    top_cost = _INITIAL_COST + max(0.5 * (_INITIAL_COST - min_cost), 0.02)
    x_axis = build_axis("iteration", compute_padded_range([0, _ANIMATED_ITERATIONS], 0.03))
    y_axis = build_axis("cost J", compute_padded_range([min_cost, top_cost]))
    return Panel("Cost", traces, build_layout(x_axis, y_axis), "Both runs have the same start and α.")


def _describe_states(runs: _Runs, reference: ReferenceOptimum) -> NDArray[Any]:
    """Return whether each run is descending, overshooting or converged at each frame's iteration, as a phrase."""
    increase_counts = np.cumsum(np.diff(runs.costs, prepend=np.inf) > _MIN_COST_INCREASE, axis=1)
    # A run is overshooting if its cost has increased during the second half of its iterations so far.
    is_overshooting = increase_counts[:, _FRAME_ITERATIONS] > increase_counts[:, _FRAME_ITERATIONS // 2]
    states = np.where(is_overshooting, "overshoots the minimum, again and again", "has not converged yet").astype(
        object
    )
    thetas = runs.parameterization.scaler.to_scaled(runs.paths[:, _FRAME_ITERATIONS])
    states[np.apply_along_axis(reference.is_reached, -1, thetas)] = "has converged"
    return states


def _describe_frame(raw_state: str, scaled_state: str, iteration: int) -> str:
    if iteration == 0:
        return "Both runs start at w = 0 and b = 0."
    return f"The unscaled run {raw_state}. The standardised run {scaled_state}."


def _format_iterations_at_rate(count: int | None, learning_rate: float) -> str:
    """Return text such as "26 iterations at α = 0.5". A `count` of None exceeds `MAX_COUNTED_ITERATIONS`."""
    iterations = (
        f"more than {MAX_COUNTED_ITERATIONS:,} iterations" if count is None else format_count(count, "iteration")
    )
    return f"{iterations} at α = {format_number(learning_rate)}"


@ignore_float_errors
def build_lesson(data: SingleFeatureData) -> LessonContent:
    """Build the lesson. Raise `InputError` if the feature separates the classes, or has extreme units."""
    data.require_optimum()
    _require_moderate_units(data)
    raw = _Parameterization("Unscaled", HOLDOUT_COLOR, "dash", data, data.scaler)
    scaled = _Parameterization("Standardised", MODEL_COLOR, "solid", data, Scaler(np.zeros(1), np.ones(1)))
    learning_rates = _choose_learning_rates(raw.safe_rate, scaled.safe_rate)
    raw_runs = _run_descents(raw, learning_rates)
    scaled_runs = _run_descents(scaled, learning_rates)

    min_cost = float(data.compute_costs(data.optimum))
    contours = data.compute_contours(min_cost + max(_INITIAL_COST - min_cost, 0.05) * np.geomspace(0.03, 40, 11))
    # The runs use the pooled rows, so their optimum differs slightly from that of `data.fit`.
    pooled_fit = fit_exact(raw.X, data.y, weights=data.counts)
    reference = ReferenceOptimum.from_fit(pooled_fit, raw.X, scaled.objective, data.scaler)
    raw_count = raw.count_iterations_to_converge(reference)
    scaled_count = scaled.count_iterations_to_converge(reference)
    effect = classify_scaling_effect(raw_count, scaled_count)
    no_speedup = f"Standardising {quote_text(data.name)} gives gradient descent no clear speed-up."
    return LessonContent(
        question="The feature is rescaled to mean 0 and standard deviation 1. Does that change how many iterations "
        "gradient descent needs?",
        answer=f"{_ANSWERS[effect]}. Each run uses its highest safe learning rate. To converge, the unscaled run needs "
        f"{_format_iterations_at_rate(raw_count, raw.safe_rate)}, and the standardised run needs "
        f"{_format_iterations_at_rate(scaled_count, scaled.safe_rate)}. Both head for the same curve.",
        instruction="Raise α, and see which run stays stable.",
        sliders=[
            Slider("Learning rate α", learning_rates, raw.safe_rate),
            Slider("Iteration", _FRAME_ITERATIONS, _ANIMATED_ITERATIONS, str, is_playable=True),
        ],
        readouts={
            "Cost, unscaled": format_elementwise(format_number, raw_runs.costs[:, _FRAME_ITERATIONS]),
            "Cost, standardised": format_elementwise(format_number, scaled_runs.costs[:, _FRAME_ITERATIONS]),
            "Lowest possible": format_number(min_cost),
        },
        commentary=format_elementwise(
            _describe_frame,
            _describe_states(raw_runs, reference),
            _describe_states(scaled_runs, reference),
            _FRAME_ITERATIONS,
        ),
        panels=[
            _plot_paths(raw_runs, contours),
            _plot_paths(scaled_runs, contours),
            _plot_costs([raw_runs, scaled_runs], min_cost),
        ],
        explanation="Without scaling, the cost is a long, narrow valley. α must be small enough for its steep sides, "
        "so progress along the valley is slow. Standardising the features makes the cost more like a bowl.",
        formulas=[r"x &:= \frac{x - \mu}{\sigma}"],
        data_description=f"{data.describe_rows()} The feature's mean μ is {format_number(data.scaler.centre[0])}, and "
        f"its standard deviation σ is {format_number(data.scaler.scale[0])}.",
        data_limitation="" if effect == "faster" else no_speedup,
    )
