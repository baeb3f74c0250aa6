"""Charts and traces that several lessons use. A frame is one combination of a lesson's slider values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats, Ints
from logreg_lab.lessons.parametric_traces import ParametricCoordinate, build_parametric_trace, build_z_coordinate
from logreg_lab.plots.contours import plot_cost_contours
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.sigmoid import build_probability_axis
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
    build_model_line_style,
    build_trace,
)

# Each contour is its cost and an array of (w, b) points, in which a row of NaN separates disconnected pieces.
type Contours = list[tuple[float, Floats]]


def plot_sweep(
    title: str,
    note: str,
    *,
    x_axis: PlotlySpec,
    y_axis: PlotlySpec,
    x: Floats,
    curves: Mapping[str, Floats],
    marked_indices: Ints,
    reference_levels: Mapping[str, float] | None = None,
    first_color: str = MODEL_COLOR,
) -> Panel:
    """Plot up to three curves against the values `x` of a setting, with a marker on each at the slider's value.

    Each of `curves` has one row per frame, or a single row for all frames. Frame k marks the point at
    `marked_indices[k]`. `reference_levels` are drawn as fixed horizontal lines.
    """
    traces: list[PlotlySpec | AnimatedTrace] = [
        build_trace(x[[0, -1]], [level, level], name, **build_line_style(NEUTRAL_COLOR, 2, "dash"))
        for name, level in (reference_levels or {}).items()
    ]
    styles = [(first_color, "solid", "circle"), (HOLDOUT_COLOR, "dot", "diamond"), (OPTIMUM_COLOR, "dash", "star")]
    frame_count = len(marked_indices)
    for (name, values), (color, dash, symbol) in zip(curves.items(), styles, strict=False):
        y = np.broadcast_to(values, (frame_count, len(x)))
        hover = f"{name}<br>%{{x:.4~g}}: %{{y:.4~g}}"
        line = build_trace(name=name, hover=hover, **build_line_style(color, 2.5, dash))
        marker = build_trace(hover=hover, **build_marker_style(color, 12, symbol))
        marked_y = y[np.arange(frame_count), marked_indices, None]
        traces.append(AnimatedTrace.from_frames(line, x, y))
        traces.append(AnimatedTrace.from_frames(marker, x[marked_indices, None], marked_y))
    return Panel(title, traces, build_layout(x_axis, y_axis), note)


def plot_adjustable_curve(
    scene: Scene, points: PointSample, origin: float, note: str, background: Sequence[PlotlySpec] = ()
) -> Panel:
    """Plot the rows and the curve f = g(w (x − origin) + b), which follows the sliders for w and b."""
    x_range = scene.compute_axis_range(0)
    x = np.linspace(*x_range, 160)
    line = build_trace(hover="f = %{y:.3f}", **build_model_line_style()) | {"meta": "your curve"}
    curve = build_parametric_trace(line, ParametricCoordinate(x), build_z_coordinate(x - origin, sigmoid))
    rows = scene.build_outcome_traces(points.inputs[:, 0], "%{x:.4g}", points)
    layout = build_layout(build_axis(scene.format_input_name(0), x_range), build_probability_axis(scene.class_names[1]))
    return Panel("Your curve", [*background, *rows, curve], layout, scene.build_note(note))


def build_optimum_marker(optimum: Floats) -> PlotlySpec:
    """Return a star at the point `optimum`, large enough to stay visible behind a marker that reaches it."""
    style = build_marker_style(OPTIMUM_COLOR, 20, "star")
    return build_trace(optimum[:1], optimum[1:], "optimum", "optimum: %{x:.4g}, %{y:.4g}", **style)


def plot_contour_map(
    title: str, note: str, contours: Contours, corners: Floats, overlays: Sequence[PlotlySpec | AnimatedTrace]
) -> Panel:
    """Plot `overlays` over cost contours. `corners` holds the chart's lowest (w, b) and its highest."""
    center = corners.mean(axis=0)
    half_widths = np.ptp(corners, axis=0) / 2
    base = plot_cost_contours(contours, corners[:1], center, half_widths, ["w", "b"], is_center_optimal=False)
    contour_lines, contour_labels, *_ = base.traces
    return Panel(title, [contour_lines, contour_labels, *overlays], base.layout, note)


def select_frame_iterations(last_iteration: int, max_count: int) -> Ints:
    """Return 0 and at most `max_count` log-spaced iterations from 1 to `last_iteration`."""
    return np.unique(np.append(0, np.geomspace(1, last_iteration, max_count).round()).astype(np.intp))


def build_run_traces(
    x: Floats, y: Floats, frame_iterations: Ints, name: str, color: str = MODEL_COLOR, dash: str = "solid"
) -> list[AnimatedTrace]:
    """Return a growing line and a marker at its tip, for several descent runs.

    `x` and `y` broadcast to shape (runs, iterations + 1). The frames go through `frame_iterations` for the first run,
    then for the second, and so on.
    """
    x, y = np.broadcast_arrays(x, y)
    run_count, point_count = x.shape
    starts = np.repeat(np.arange(run_count) * point_count, len(frame_iterations))
    ends = starts + np.tile(frame_iterations, run_count) + 1
    line = build_trace(name=name, **build_line_style(color, 1.8, dash))
    marker = build_trace(**build_marker_style(color))
    return [
        AnimatedTrace(line, x.ravel(), y.ravel(), starts, ends),
        AnimatedTrace.from_frames(marker, x[:, frame_iterations].reshape(-1, 1), y[:, frame_iterations].reshape(-1, 1)),
    ]


def extract_boundary_line(boundary_panel: Panel, legend_label: str = "") -> AnimatedTrace:
    """Return the boundary line of a decision boundary panel, labelled `legend_label` or else with its own name."""
    line = boundary_panel.traces[-1]
    assert isinstance(line, AnimatedTrace)
    return replace(line, trace=line.trace | {"meta": legend_label or line.trace["name"]})
