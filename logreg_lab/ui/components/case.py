"""The prediction for one case, traced from its inputs through z to a probability and a class."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_core.model import is_positive
from logreg_lab.animation.panels import build_scene, is_boundary_misleading, plot_model_boundary
from logreg_lab.formatting import format_number, format_signed_term
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.sigmoid import plot_sigmoid_by_z
from logreg_lab.report.blocks import Block
from logreg_lab.report.number_formats import format_precise_probability
from logreg_lab.report.single_case import OVERFLOW_MESSAGE, build_extrapolation_warning
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.terms import PRIME_NOTE
from logreg_lab.ui.components.blocks import render_blocks
from logreg_lab.ui.components.charts import render_chart_row
from logreg_lab.ui.components.text import escape_markdown

_CHART_HEIGHT = 280  # pixels
_MAX_LISTED_TERMS = 6  # the sum for z combines the smaller terms into one
_Z_DIGITS = 5
_PROBABILITY_DIGITS = 6
_SATURATED_Z = 13  # from this |z| on, `_PROBABILITY_DIGITS` cannot show how far the probability is from 1
_UNDERFLOW_Z = 700  # e^−z underflows a float a little above this


def render_case(
    model: FittedModel, points: PointSample | None, case: Floats, extra_blocks: Sequence[Block] = ()
) -> None:
    """Draw the prediction for `case`, one row of inputs, then `extra_blocks`, the charts and the arithmetic.

    The charts include `points`, a sample of the training rows, unless it is None.
    """
    z = float(model.compute_z(case[None])[0])
    if not np.isfinite(z):
        st.warning(OVERFLOW_MESSAGE)
        return
    _render_prediction_metrics(model, float(sigmoid(z)))
    with st.container():
        render_blocks([*build_extrapolation_warning(model, case), *extra_blocks], "about the case")
    _render_case_charts(model, points, case)
    lines = [
        f"z = {_format_weighted_sum(model, case, z)} = {format_number(z, _Z_DIGITS)}",
        f"f = 1 / (1 + e^−z) = {_format_sigmoid(z)}",
    ]
    st.code("\n".join(lines), language=None, wrap_lines=True)
    if model.terms.has_scaled_inputs:
        st.caption(PRIME_NOTE)


def _render_prediction_metrics(model: FittedModel, probability: float) -> None:
    negative_name, positive_name = model.label.names
    predicted_name = positive_name if is_positive(probability, model.threshold) else negative_name
    with st.container(horizontal=True, gap="medium"):
        for name, value in ((positive_name, probability), (negative_name, 1 - probability)):
            st.metric(escape_markdown(f"Probability of {name}"), format_precise_probability(value), width="content")
        st.metric(f"Prediction, at threshold {model.threshold:g}", escape_markdown(predicted_name), width="content")


def _render_case_charts(model: FittedModel, points: PointSample | None, case: Floats) -> None:
    """Draw `case` on the sigmoid and, unless a two-input view would mislead, beside the decision boundary."""
    panels = [plot_sigmoid_by_z(build_scene(model, points, case), model.theta[None])]
    if not is_boundary_misleading(model.ranges):
        if points:
            input_indices = model.ranges.select_plot_inputs(points.inputs, points.y, points.weights)
        else:
            input_indices = model.ranges.select_plot_inputs()
        panels.append(plot_model_boundary(model, points, input_indices, case))
    render_chart_row(panels, "case", _CHART_HEIGHT)


def _format_weighted_sum(model: FittedModel, case: Floats, z: float) -> str:
    """Return `z` as the bias, plus the largest products of a weight and a term, plus the sum of the others."""
    x = model.terms.build_matrix(case[None])[0]
    w, b = model.theta[:-1], model.theta[-1]
    listed_indices = np.sort(np.argsort(-np.abs(w * x), kind="stable")[:_MAX_LISTED_TERMS])
    parts = [format_number(b, _Z_DIGITS)]
    for index in listed_indices:
        parts.append(f"{format_signed_term(w[index], _Z_DIGITS)} × {format_number(x[index], _Z_DIGITS)}")
    if len(listed_indices) < len(w):
        remainder = z - b - w[listed_indices] @ x[listed_indices]
        parts.append(f"{format_signed_term(remainder, _Z_DIGITS)} (the rest)")
    return " ".join(parts)


def _format_sigmoid(z: float) -> str:
    """Return the sigmoid of `z` as text that is never rounded to exactly 0 or 1."""
    if abs(z) < _SATURATED_Z:
        return format_number(float(sigmoid(z)), _PROBABILITY_DIGITS)
    if abs(z) < _UNDERFLOW_Z:
        tail = format_number(float(sigmoid(-abs(z))), _PROBABILITY_DIGITS)
    else:
        tail = f"e^−{format_number(abs(z), _Z_DIGITS)}"
    return f"1 − {tail}" if z > 0 else tail
