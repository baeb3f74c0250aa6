"""Plot the cost against the iteration."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_lab.plots.panel import AnimatedTrace, Panel, build_trail
from logreg_lab.plots.style import (
    HOLDOUT_COLOR,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_log_axis,
    build_marker_style,
    build_model_line_style,
    build_trace,
    compute_padded_range,
    with_opacity,
)

CostScale = Literal["linear", "log iterations", "log cost", "log both"]
COST_SCALES: tuple[CostScale, ...] = get_args(CostScale)
COST_HOVER = "iteration %{customdata:,}<br>cost %{y:.15~g}"

_LOG_X_SCALES = ("log iterations", "log both")
_LOG_Y_SCALES = ("log cost", "log both")
_LOG_ZERO_POSITION = 0.5  # the position of iteration 0 on a logarithmic axis
_X_PADDING = 0.025
_MAX_UNSAMPLED_POINTS = 601  # a longer run is sampled
_SAMPLES_PER_SPACING = 120  # for each of logarithmic and linear spacing
_MAX_PREVIOUS_COST_RATIO = 2  # a previous run extends the y axis to at most this multiple of the highest cost
_MAX_SWEEP_COST_RATIO = 2  # a sweep's diverging runs extend it to at most this multiple of the initial cost


@dataclass(frozen=True, eq=False)
class PreviousRun:
    """The cost curve of an earlier run, which is drawn in gray for comparison."""

    name: str
    iterations: Ints
    costs: Floats


@dataclass(frozen=True, eq=False)
class CostCurves:
    """One cost curve for each frame. Both arrays have the shape (frames, points)."""

    iterations: Ints
    costs: Floats


def plot_cost_history(
    costs: Floats,
    optimal_cost: float | None,
    frame_iterations: Ints,
    scale: CostScale,
    holdout_costs: Floats | None,
    note: str,
    previous_run: PreviousRun | None = None,
) -> Panel:
    """Plot `costs`, which has one element for each iteration, as a curve that grows with each frame.

    `holdout_costs` has one element for each of `frame_iterations`.
    """
    last_iteration = len(costs) - 1
    iterations = np.union1d(select_plotted_iterations(costs), frame_iterations)
    plotted_costs = costs[iterations]
    preview_style = build_line_style(with_opacity(MODEL_COLOR, 0.25), 1.5)
    traces: list[PlotlySpec | AnimatedTrace] = [_build_cost_curve(iterations, plotted_costs, scale, "", preview_style)]
    visible_costs = [plotted_costs]

    if previous_run:
        if scale in _LOG_X_SCALES:
            last_iteration = max(last_iteration, int(previous_run.iterations[-1]))
        style = build_line_style(with_opacity(NEUTRAL_COLOR, 0.55), 2)
        traces.append(_build_cost_curve(previous_run.iterations, previous_run.costs, scale, previous_run.name, style))
        previous_costs = previous_run.costs[previous_run.iterations <= last_iteration]
        visible_costs.append(previous_costs.clip(max=_MAX_PREVIOUS_COST_RATIO * plotted_costs.max()))

    if optimal_cost is not None:
        legend_name = "lowest possible cost" if holdout_costs is None else "lowest training cost"
        traces.append(build_optimum_trace(last_iteration, optimal_cost, scale) | {"meta": legend_name})
        visible_costs.append(np.array([optimal_cost]))

    line, tip = _build_training_traces("this run" if holdout_costs is None else "training rows")
    x = compute_iteration_positions(iterations, scale)
    traces += build_trail(line, tip, x, plotted_costs, np.searchsorted(iterations, frame_iterations))

    if holdout_costs is not None:
        traces += _build_holdout_trail(frame_iterations, holdout_costs, scale)
        visible_costs.append(holdout_costs)
    return Panel("Cost", traces, build_cost_layout(last_iteration, np.concatenate(visible_costs), scale), note)


def plot_cost_sweep(
    curves: CostCurves, holdout_curves: CostCurves | None, optimal_cost: float | None, scale: CostScale
) -> Panel:
    """Plot a whole cost curve in each frame. The last always fits the y axis, and a diverging one may leave it."""
    last_iteration = int(curves.iterations.max())
    traces: list[PlotlySpec | AnimatedTrace] = []
    visible_costs = []
    if optimal_cost is not None:
        traces.append(build_optimum_trace(last_iteration, optimal_cost, scale))
        visible_costs.append(np.array([optimal_cost]))
    for series, (line, tip) in ((curves, _build_training_traces("")), (holdout_curves, _build_holdout_traces())):
        if series is None:
            continue
        x = compute_iteration_positions(series.iterations, scale)
        traces.append(AnimatedTrace.from_frames(line, x, series.costs))
        traces.append(AnimatedTrace.from_frames(tip, x[:, -1:], series.costs[:, -1:]))
        visible_costs += [series.costs[-1], series.costs.ravel().clip(max=_MAX_SWEEP_COST_RATIO * series.costs[0, 0])]
    return Panel("Cost", traces, build_cost_layout(last_iteration, np.concatenate(visible_costs), scale))


def select_plotted_iterations(costs: Floats) -> Ints:
    """Return the iterations to plot, omitting those whose cost is NaN because it was not measured.

    A long run is sampled in adjacent pairs, so that an oscillating cost still looks like one.
    """
    measured = np.flatnonzero(~np.isnan(costs))
    if len(measured) <= _MAX_UNSAMPLED_POINTS:
        return measured
    last_iteration = len(costs) - 1
    log_spaced = np.geomspace(1, last_iteration, _SAMPLES_PER_SPACING)
    evenly_spaced = np.linspace(1, last_iteration, _SAMPLES_PER_SPACING)
    indices = np.searchsorted(measured, np.concatenate([log_spaced, evenly_spaced]).round())
    return measured[np.union1d(indices - 1, indices)]


def compute_iteration_positions(iterations: Ints, scale: CostScale) -> Floats:
    """Return the x coordinate of each iteration. Only iteration 0 on a logarithmic axis differs from its number."""
    return np.maximum(iterations, _LOG_ZERO_POSITION if scale in _LOG_X_SCALES else 0.0)


def build_cost_layout(last_iteration: int, costs: Floats, scale: CostScale) -> PlotlySpec:
    """Return a layout whose axes cover the iterations up to `last_iteration` and all of `costs`."""
    x_ends = _compute_x_ends(last_iteration, scale)
    if scale in _LOG_X_SCALES:
        ticks = _choose_log_ticks(last_iteration)
        x_axis = build_log_axis("iteration (log scale)", x_ends, _X_PADDING)
        x_axis |= {"tickvals": [_LOG_ZERO_POSITION, *ticks], "ticktext": ["0", *(f"{tick:,}" for tick in ticks)]}
    else:
        tick_step = 1 if last_iteration < 6 else None  # Plotly would label fractions of an iteration
        x_axis = build_axis("iteration", compute_padded_range(x_ends, _X_PADDING), dtick=tick_step)
    if scale in _LOG_Y_SCALES:
        return build_layout(x_axis, build_log_axis("cost J", costs))
    return build_layout(x_axis, build_axis("cost J", compute_padded_range(costs)))


def build_optimum_trace(last_iteration: int, cost: float, scale: CostScale) -> PlotlySpec:
    """Return a horizontal dashed line at the optimal `cost`."""
    style = build_line_style(OPTIMUM_COLOR, 1.5, "dash")
    return build_trace(_compute_x_ends(last_iteration, scale), [cost, cost], "optimum", "optimum %{y:.15~g}", **style)


def _compute_x_ends(last_iteration: int, scale: CostScale) -> Floats:
    """Return the x coordinates of the start and the end of a run. They differ even if it has no iterations."""
    return compute_iteration_positions(np.array([0, max(last_iteration, 1)]), scale)


def _choose_log_ticks(last_iteration: int) -> list[int]:
    """Return the iterations to label on a logarithmic axis. Some may lie beyond `last_iteration`."""
    if last_iteration <= 20:
        return [1, 2, 5, 10, 20]
    exponent_step = 2 if last_iteration >= 100_000 else 1
    return [10**exponent for exponent in range(0, 7, exponent_step)]


def _build_cost_curve(iterations: Ints, costs: Floats, scale: CostScale, name: str, style: PlotlySpec) -> PlotlySpec:
    """Return a static trace of `costs` against `iterations`. It has a legend entry only if `name` is not empty."""
    hover = f"{name}<br>{COST_HOVER}" if name else COST_HOVER
    x = compute_iteration_positions(iterations, scale)
    return build_trace(x, costs, name, hover, customdata=iterations, **style)


def _build_training_traces(name: str) -> tuple[PlotlySpec, PlotlySpec]:
    """Return the line of the training cost and the marker at its tip, without their points."""
    return build_trace(name=name, **build_model_line_style(2.5)), build_trace(**build_marker_style(MODEL_COLOR))


def _build_holdout_traces(**line_options: Any) -> tuple[PlotlySpec, PlotlySpec]:
    """Return the line of the held-out cost and the marker at its tip, without their points."""
    style = build_line_style(HOLDOUT_COLOR, dash="dot")
    line = build_trace(name="held-out rows", meta="held-out cost", **line_options, **style)
    return line, build_trace(**build_marker_style(HOLDOUT_COLOR, 9, "square"))


def _build_holdout_trail(frame_iterations: Ints, costs: Floats, scale: CostScale) -> list[AnimatedTrace]:
    """Return the growing line of the held-out `costs`, one for each frame, and the marker at its tip."""
    line, tip = _build_holdout_traces(hover=COST_HOVER, customdata=frame_iterations)
    x = compute_iteration_positions(frame_iterations, scale)
    return build_trail(line, tip, x, costs, np.arange(len(frame_iterations)))
