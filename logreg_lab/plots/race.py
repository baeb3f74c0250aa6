"""Plot several runs at once. Each has its own color, and a marker of its own shape at its tip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_lab.plots.cost import (
    COST_HOVER,
    CostScale,
    build_cost_layout,
    build_optimum_trace,
    compute_iteration_positions,
)
from logreg_lab.plots.panel import AnimatedTrace, Panel, build_trail, join_notes
from logreg_lab.plots.style import (
    SERIES_COLORS,
    PlotlySpec,
    build_fill_style,
    build_line_style,
    build_marker_style,
    build_trace,
    with_opacity,
)

_SCALE: CostScale = "log both"
_TIP_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross")
# The dashed lines are those whose colors some readers confuse with another.
_DASH_STYLES = ("solid", "solid", "solid", "dash", "solid", "dashdot")
# Oscillating runs get thin lines. Large oscillations are drawn underneath, where they hide no other run, and small
# ones on top. All other runs have the z-order 0.
_OSCILLATING_Z_ORDERS = {"unstable": -1, "hovering": 1}
_MAX_COST_RATIO = 10  # the y axis extends to at most this multiple of a run's initial cost

# On the logarithmic axis, the later oscillations of an unstable run are too close together to draw as a line.
_MAX_UNSTABLE_LINE_ITERATION = 20
_BAND_WINDOW_RATIO = 1.2  # the band at an iteration covers the costs within this factor of that iteration
_BAND_OPACITY = 0.25
RECENT_STEP_COUNT = 2  # of an unstable run, on the contours
_UNSTABLE_PATH_NOTE = f"Of an unstable run, only the first step and the last {RECENT_STEP_COUNT} steps are drawn."


@dataclass(frozen=True, eq=False)
class RunSeries:
    """The plotted points of one run."""

    index: int  # selects the color, the symbol and the position in the legend
    name: str
    iterations: Ints  # the iteration of each point
    values: Floats  # costs, or positions on the contour plot
    status: str  # the convergence status
    all_costs: Floats  # at every iteration, plotted or not; NaN where it was not measured

    def find_point_indices(self, frame_iterations: Ints) -> Ints:
        """Return the index of the last point that the run has reached in each frame."""
        return np.searchsorted(self.iterations, frame_iterations, "right") - 1


def plot_race_costs(runs: Sequence[RunSeries], frame_iterations: Ints, optimal_costs: Sequence[float]) -> Panel:
    """Plot the runs' costs on logarithmic axes. A diverging run leaves the chart instead of flattening the others."""
    last_iteration = int(frame_iterations[-1])
    traces: list[PlotlySpec | AnimatedTrace] = [
        build_optimum_trace(last_iteration, cost, _SCALE) | {"meta": "lowest cost"} for cost in optimal_costs
    ]
    note = "The sooner a curve reaches the lowest cost, the better."
    tips = []
    for run in _sort_by_z_order(runs):
        x = compute_iteration_positions(run.iterations, _SCALE)
        line, tip = _build_run_trail(run, x, run.values, frame_iterations, COST_HOVER)
        line_length = int(np.searchsorted(run.iterations, _MAX_UNSTABLE_LINE_ITERATION, "right"))
        if run.status == "unstable" and line_length < len(run.iterations):
            line = replace(line, ends=line.ends.clip(max=line_length))
            traces.append(_build_cost_band(run, line_length - 1, frame_iterations))
            note = "An unstable run's cost jumps up and down within its shaded band."
        traces.append(line)
        tips.append(tip)
    lowest = min([*optimal_costs, *(run.values.min() for run in runs)])
    highest = max(min(run.values.max(), _MAX_COST_RATIO * run.values[0]) for run in runs)
    layout = build_cost_layout(last_iteration, np.array([lowest, highest]), _SCALE)
    return Panel("Cost", [*traces, *tips], layout, note)


def add_race_paths(
    contour_panel: Panel, runs: Sequence[RunSeries], points: Sequence[tuple[Floats, Floats]], frame_iterations: Ints
) -> Panel:
    """Return `contour_panel` with each run's path through its (x, y) `points` in place of the panel's own path.

    The whole path of an unstable run would cover the chart, so it shows only its first step and its latest ones.
    """
    points_by_run = dict(zip(runs, points, strict=True))
    lines: list[PlotlySpec | AnimatedTrace] = []
    tips = []
    for run in _sort_by_z_order(runs):
        line, tip = _build_run_trail(run, *points_by_run[run], frame_iterations, "iteration %{customdata:,}")
        if run.status == "unstable":
            lines.append(replace(line, ends=line.ends.clip(max=2)))
            line = _select_recent_steps(line, run)
            tip = replace(tip, skips_interpolation=True)
        lines.append(line)
        tips.append(tip)
    *background, optimum = (trace for trace in contour_panel.traces if not isinstance(trace, AnimatedTrace))
    has_unstable_run = any(run.status == "unstable" for run in runs)
    note = join_notes(_UNSTABLE_PATH_NOTE if has_unstable_run else "", contour_panel.note)
    return replace(contour_panel, traces=[*background, *lines, *tips, optimum], note=note)


def _sort_by_z_order(runs: Sequence[RunSeries]) -> list[RunSeries]:
    return sorted(runs, key=lambda run: _OSCILLATING_Z_ORDERS.get(run.status, 0))


def _build_run_trail(run: RunSeries, x: Floats, y: Floats, frame_iterations: Ints, hover: str) -> list[AnimatedTrace]:
    """Return the growing line of `run` through `x` and `y`, and the marker at its tip."""
    color = SERIES_COLORS[run.index]
    if run.status in _OSCILLATING_Z_ORDERS:
        line_style = build_line_style(color, 2)
    else:
        line_style = build_line_style(color, 3, _DASH_STYLES[run.index])
    tip_style = build_marker_style(color, 12, _TIP_SYMBOLS[run.index])
    line = build_trace(hover=f"{run.name}<br>{hover}", customdata=run.iterations, **line_style)
    tip = build_trace(name=run.name, legendrank=run.index, **tip_style)
    return build_trail(line, tip, x, y, run.find_point_indices(frame_iterations))


def _select_recent_steps(line: AnimatedTrace, run: RunSeries) -> AnimatedTrace:
    """Return the last `RECENT_STEP_COUNT` steps of `line` in each frame. Its hover labels would be misaligned."""
    starts = np.searchsorted(run.iterations, run.iterations[line.ends - 1] - RECENT_STEP_COUNT)
    trace = build_trace(**build_line_style(SERIES_COLORS[run.index], 2))
    return replace(line, trace=trace, starts=starts, skips_interpolation=True)


def _build_cost_band(run: RunSeries, first_index: int, frame_iterations: Ints) -> AnimatedTrace:
    """Return a growing band from the point at `first_index` on, between the lowest and the highest nearby cost."""
    iterations = run.iterations[first_index:]
    windows = [
        run.all_costs[round(iteration / _BAND_WINDOW_RATIO) : round(iteration * _BAND_WINDOW_RATIO) + 1]
        for iteration in iterations.tolist()
    ]
    # The outline runs back along the top and forward along the bottom, so each frame is a slice around its middle.
    x = np.concatenate([iterations[::-1], iterations]).astype(float)
    y = np.array([*map(np.nanmax, reversed(windows)), *map(np.nanmin, windows)])
    counts = np.searchsorted(iterations, frame_iterations, "right")
    color = SERIES_COLORS[run.index]
    trace = build_trace(**build_fill_style(with_opacity(color, _BAND_OPACITY)) | build_line_style(color, 1))
    return AnimatedTrace(trace, x, y, len(iterations) - counts, len(iterations) + counts, skips_interpolation=True)
