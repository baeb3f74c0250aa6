"""Plot the weights and the costs against the strength λ of a penalty."""

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import (
    DASH_STYLES,
    HOLDOUT_COLOR,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    SERIES_COLORS,
    AxisRange,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_log_axis,
    build_marker_style,
    build_trace,
    compute_padded_range,
    escape_label,
    with_opacity,
)

_MAX_LEGEND_ENTRIES = 5
_MAX_VALIDATION_COST_RATIO = 2  # the y axis extends to at most this multiple of the highest training cost


def plot_weight_paths(
    strengths: Floats, weights: Floats, names: list[str], current_strength: float, note: str
) -> Panel:
    """Plot `weights`, of shape (strengths, terms). The terms that shrink last are named, and the others are gray."""
    magnitudes = np.abs(weights)
    shares = magnitudes / np.maximum(magnitudes.sum(axis=1, keepdims=True), 1e-300)
    ranking = np.argsort(-shares.sum(axis=0), kind="stable").tolist()
    traces = []
    for rank, index in enumerate(ranking):
        if rank < _MAX_LEGEND_ENTRIES:
            legend_name = escape_label(names[index], 22)
            style = build_line_style(SERIES_COLORS[rank], 2.5, DASH_STYLES[rank])
        else:
            legend_name = ""
            style = build_line_style(with_opacity(NEUTRAL_COLOR, 0.55), 1)
        hover = f"{escape_label(names[index])}<br>λ = %{{x:.3~g}}<br>weight %{{y:.4g}}"
        traces.append(build_trace(strengths, weights[:, index], legend_name, hover, legendrank=rank, **style))
    traces.reverse()  # the named terms are drawn on top
    y_range = compute_padded_range(np.append(weights, 0))
    traces += _build_current_strength_traces(strengths, current_strength, y_range)
    return Panel("Weights for each λ", traces, _build_strength_layout(strengths, "weight", y_range), note)


def plot_penalty_costs(
    strengths: Floats,
    training_costs: Floats,
    validation_costs: Floats,
    validation_name: str,
    best_strength: float,
    current_strength: float,
) -> Panel:
    """Plot the training and validation costs. The validation cost of a badly overfitted model may be off the chart."""
    hover = "λ = %{x:.3~g}<br>cost %{y:.4g}"
    best_cost = validation_costs[strengths == best_strength]
    clipped_costs = validation_costs.clip(max=_MAX_VALIDATION_COST_RATIO * training_costs.max())
    y_range = compute_padded_range(np.concatenate([training_costs, best_cost, clipped_costs]))
    traces = [
        build_trace(strengths, training_costs, "training rows", hover, **build_line_style(MODEL_COLOR)),
        build_trace(strengths, validation_costs, validation_name, hover, **build_line_style(HOLDOUT_COLOR, dash="dot")),
        build_trace([best_strength], best_cost, "lowest", hover, **build_marker_style(OPTIMUM_COLOR, 13, "star")),
        *_build_current_strength_traces(strengths, current_strength, y_range),
    ]
    layout = _build_strength_layout(strengths, "cost J", y_range)
    return Panel("Cost for each λ", traces, layout, "These costs leave out the penalty term. Lower is better.")


def _build_current_strength_traces(strengths: Floats, current_strength: float, y_range: AxisRange) -> list[PlotlySpec]:
    """Return a vertical line at `current_strength`, or no trace if that is off the chart."""
    if not strengths[0] <= current_strength <= strengths[-1]:
        return []
    return [build_trace([current_strength] * 2, y_range, "λ in use", **build_line_style(NEUTRAL_COLOR, 1.5, "dash"))]


def _build_strength_layout(strengths: Floats, y_title: str, y_range: AxisRange) -> PlotlySpec:
    return build_layout(build_log_axis("λ (log scale)", strengths, 0.02), build_axis(y_title, y_range))
