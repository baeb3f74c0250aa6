"""Plot observed frequencies against a model: the calibration of its probabilities, and a feature's binned log-odds."""

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.metrics import CalibrationCurve
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import (
    CLASS_COLORS,
    HOLDOUT_COLOR,
    NEUTRAL_COLOR,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_marker_style,
    build_model_line_style,
    build_trace,
    compute_padded_range,
    escape_label,
)

_OBSERVED_NAME = "observed, with 95% interval"
_ONE_CLASS_SYMBOLS = ("triangle-down", "triangle-up")
_ONE_CLASS_MARGIN = 0.12  # of the range of the other values: the distance at which an infinite log-odds is drawn
_MAX_HALF_WIDTH = 5  # in log-odds. A longer interval may extend beyond the axis


def plot_calibration(curve: CalibrationCurve, positive_class: str, note: str) -> Panel:
    """Plot the observed share of positives against the mean predicted probability, for each group of rows."""
    hover = "predicted %{x:.3f}<br>observed %{y:.3f}<br>%{customdata:,.0f} cases"
    highest = float(max(curve.high.max(), curve.predicted.max()))
    traces = [
        build_trace([0, highest], [0, highest], "perfect", **build_line_style(NEUTRAL_COLOR, 1, "dash")),
        *_build_observed_traces(curve.predicted, curve.observed, curve.low, curve.high, curve.counts, hover),
    ]
    axis_range = compute_padded_range([0, highest], 0.04)
    x_axis = build_axis("predicted probability", axis_range)
    y_axis = build_axis(f"share that is {escape_label(positive_class, 22)}", axis_range)
    return Panel("Calibration", traces, build_layout(x_axis, y_axis), note)


def plot_binned_log_odds(
    column: str,
    class_names: tuple[str, str],
    curve: tuple[Floats, Floats],
    bins: tuple[Floats, Floats, Floats, Floats],
    note: str,
) -> Panel:
    """Plot the model's log-odds along the feature `column`, and the observed log-odds in bins of its values.

    `curve` holds x and y. `bins` holds each bin's centre, log-odds, interval half-width and number of cases. A bin with
    only one class has infinite log-odds, and is drawn as a triangle beyond all the other values.
    """
    is_finite = np.isfinite(bins[1])
    x, y, half_widths, counts = (values[is_finite] for values in bins)
    hover = "%{x:.4g}<br>log-odds %{y:.2f}<br>%{customdata:,.0f} cases"
    traces = [
        build_trace(*curve, "model", **build_model_line_style(2.5)),
        *_build_observed_traces(x, y, y - half_widths, y + half_widths, counts, hover),
    ]
    visible_widths = np.fmin(half_widths, _MAX_HALF_WIDTH)
    visible = [*curve[1], *(y - visible_widths), *(y + visible_widths)]
    edges = compute_padded_range(visible, _ONE_CLASS_MARGIN)
    for label, log_odds in enumerate((-np.inf, np.inf)):
        centres = bins[0][bins[1] == log_odds]
        if len(centres):
            name = f"only {escape_label(class_names[label], 22)}"
            style = build_marker_style(CLASS_COLORS[label], 10, _ONE_CLASS_SYMBOLS[label])
            traces.append(build_trace(centres, np.full(len(centres), edges[label]), name, "%{x:.4g}", **style))
            visible.append(edges[label])
    x_axis = build_axis(escape_label(column), compute_padded_range(bins[0]))
    y_axis = build_axis("log-odds", compute_padded_range(visible))
    return Panel(f"Log-odds by {column}", traces, build_layout(x_axis, y_axis), note)


def _build_observed_traces(
    x: Floats, y: Floats, low: Floats, high: Floats, counts: Floats, hover: str
) -> list[PlotlySpec]:
    """Return a vertical segment from `low` to `high` and a marker at `y`, for each `x`."""
    segments = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    return [
        build_trace(x.repeat(3), segments, **build_line_style(HOLDOUT_COLOR, 1.5)),
        build_trace(x, y, _OBSERVED_NAME, hover, customdata=counts, **build_marker_style(HOLDOUT_COLOR, 9)),
    ]
