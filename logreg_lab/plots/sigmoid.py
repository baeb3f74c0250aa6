"""Plot the sigmoid curve over the observed outcomes, against one feature or against z."""

from dataclasses import replace

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample, describe_off_chart_rows, drop_outliers
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.style import (
    PROBABILITY_TICKS,
    PlotlySpec,
    build_axis,
    build_highlight_trace,
    build_layout,
    build_model_line_style,
    build_trace,
    compute_padded_range,
    escape_label,
)

_FEATURE_CURVE_POINTS = 100
_Z_CURVE_POINTS = 121
_MIN_Z_RANGE = (-4, 4)  # wide enough to show the S shape
_OUTCOME_JITTER = 0.04  # without it, hundreds of rows would hide each other


def plot_sigmoid_by_feature(scene: Scene, thetas: Floats, input_index: int) -> Panel:
    """Plot the probability against the input at `input_index`, for each row of `thetas`."""
    name = scene.format_input_name(input_index)
    hover = f"{name}: %{{x:.4g}}"
    traces: list[PlotlySpec | AnimatedTrace] = []
    for sample in scene.samples:
        traces += scene.build_outcome_traces(sample.inputs[:, input_index], hover, sample)

    x_range = scene.compute_axis_range(input_index)
    x = np.linspace(*x_range, _FEATURE_CURVE_POINTS)
    curve = build_trace(hover=f"{hover}<br>probability %{{y:.3f}}", **build_model_line_style())
    z = scene.compute_z_slice({input_index: x}, thetas)
    traces.append(replace(AnimatedTrace.from_frames(curve, x, z), has_logit_y=True))

    if scene.points and scene.points.groups is None:
        traces += scene.build_batch_rings(scene.points.inputs[:, input_index], scene.points.y, scene.points)
    if scene.case is not None:
        case_probability = float(sigmoid(_compute_final_z(scene, scene.case, thetas)))
        traces.append(build_highlight_trace(scene.case[input_index], case_probability, "this case"))

    slice_note = f"{scene.fixed_inputs_note.capitalize()}." if len(scene.input_names) > 1 else ""
    layout = build_layout(build_axis(name, x_range), build_probability_axis(scene.class_names[1]))
    return Panel(
        "Sigmoid fit", traces, layout, scene.build_note(slice_note, scene.describe_off_chart_rows(input_index))
    )


def plot_sigmoid_by_z(scene: Scene, thetas: Floats) -> Panel:
    """Plot each row at its logit z, for each row of `thetas`. This works for any number of features.

    A row is drawn at its observed outcome. If the scene has a case, whose outcome is unknown, the case and all rows
    are drawn on the curve instead.
    """
    sample_logits = [scene.compute_z(sample.inputs, thetas) for sample in scene.samples]
    case_z = None if scene.case is None else _compute_final_z(scene, scene.case, thetas)
    visible_logits = [np.array(_MIN_Z_RANGE), *(drop_outliers(z[-1]) for z in sample_logits)]
    if case_z is not None:
        visible_logits.append(np.array([case_z]))
    z_range = compute_padded_range(np.concatenate(visible_logits))

    traces: list[PlotlySpec | AnimatedTrace] = [build_sigmoid_trace(max(map(abs, z_range)))]
    for sample, z in zip(scene.samples, sample_logits, strict=True):
        traces += _build_row_traces(scene, sample, z)
    notes = []
    if case_z is not None:
        traces.append(build_highlight_trace(case_z, float(sigmoid(case_z)), "this case"))
        notes.append("Every row lies on the curve.")
    if sample_logits:
        notes.append(describe_off_chart_rows([(np.hstack(sample_logits)[-1], z_range)]))
    layout = build_layout(build_axis("z = w·x + b", z_range), build_probability_axis(scene.class_names[1]))
    return Panel("Sigmoid fit", traces, layout, scene.build_note(*notes))


def build_probability_axis(positive_class: str) -> PlotlySpec:
    """Return an axis from 0 to 1 for the probability of `positive_class`."""
    return build_axis(f"P({escape_label(positive_class, 22)})", (-0.08, 1.08), tickvals=PROBABILITY_TICKS)


def build_sigmoid_trace(max_z: float) -> PlotlySpec:
    """Return the curve g(z) from `-max_z` to `max_z`. Its points are densest near 0, where it bends."""
    z = np.sinh(np.linspace(-1, 1, _Z_CURVE_POINTS) * np.arcsinh(max_z))
    return build_trace(z, sigmoid(z), hover="g(%{x:.3g}) = %{y:.4g}", **build_model_line_style())


def _compute_final_z(scene: Scene, case: Floats, thetas: Floats) -> float:
    """Return the logit of one row of inputs in the last frame."""
    return float(scene.compute_z(case[None], thetas)[-1, 0])


def _build_row_traces(scene: Scene, sample: PointSample, z: Floats) -> list[AnimatedTrace]:
    """Return the traces that move the rows of `sample` to their logits `z`, of shape (frames, rows)."""
    hover = "z = %{x:.3g}"
    row_count = len(sample.y)
    if sample.groups is None:
        jitter = np.random.default_rng(0).uniform(-_OUTCOME_JITTER, _OUTCOME_JITTER, row_count)
    else:
        jitter = np.zeros(row_count)
    # The static traces are built with the row indices as x, which reveals the rows that each trace draws.
    row_indices = np.arange(row_count, dtype=float)
    if scene.case is None:
        static_traces = scene.build_outcome_traces(row_indices, hover, sample)
    else:
        static_traces = scene.build_class_traces(row_indices, row_indices, hover, sample)

    traces = []
    for trace in static_traces:
        rows = trace["x"].astype(int)
        y = trace["y"] + jitter[rows] if scene.case is None else sigmoid(z[:, rows])
        traces.append(AnimatedTrace.from_frames(trace | {"cliponaxis": True}, z[:, rows], y))
    if sample.groups is None:
        traces += scene.build_batch_rings(z, sample.y + jitter, sample)
    return traces
