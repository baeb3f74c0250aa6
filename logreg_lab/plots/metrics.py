"""Plot the quality of predictions: the confusion matrix, threshold curves and cross-validation folds."""

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.metrics import ConfusionMatrix, GainsCurve, RankedPredictions
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import (
    HOLDOUT_COLOR,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_fill_style,
    build_highlight_trace,
    build_layout,
    build_line_style,
    build_marker_style,
    build_trace,
    compute_padded_range,
    escape_label,
    with_opacity,
)

_UNIT_RANGE = (-0.04, 1.04)
_MAX_CURVE_POINTS = 800
_RANDOM_BASELINE_NAME = "random guessing"
# The closed outline of a confusion matrix cell around its center: the x offsets, then the y offsets.
_CELL_OUTLINE = 0.48 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])


def plot_confusion_matrix(confusion: ConfusionMatrix, class_names: tuple[str, str], note: str) -> Panel:
    """Plot the four counts. The larger a cell's share of its actual class, the darker it is."""
    cells = {
        (0, 0): (confusion.true_negatives, confusion.negatives, "true negatives"),
        (1, 0): (confusion.false_positives, confusion.negatives, "false positives"),
        (0, 1): (confusion.false_negatives, confusion.positives, "false negatives"),
        (1, 1): (confusion.true_positives, confusion.positives, "true positives"),
    }
    traces, annotations = [], []
    for (predicted, actual), (count, class_count, name) in cells.items():
        color = MODEL_COLOR if predicted == actual else OPTIMUM_COLOR
        opacity = round(0.08 + 0.42 * count / max(class_count, 1), 3)
        style = build_fill_style(with_opacity(color, opacity))
        traces.append(build_trace(_CELL_OUTLINE[0] + predicted, _CELL_OUTLINE[1] + actual, **style))
        text = f'<span style="font-size:22px"><b>{count:,.0f}</b></span><br>{name}'
        annotations.append({"x": predicted, "y": actual, "text": text, "showarrow": False})
    ticks = {"tickvals": [0, 1], "ticktext": [escape_label(name, 14) for name in class_names], "showgrid": False}
    x_axis = build_axis("predicted", (-0.5, 1.5), **ticks)
    y_axis = build_axis("actual", (1.5, -0.5), tickangle=-90, **ticks)
    return Panel("Confusion matrix", traces, build_layout(x_axis, y_axis, annotations=annotations), note)


def plot_roc_curve(predictions: RankedPredictions, confusion: ConfusionMatrix, note: str) -> Panel:
    """Plot the ROC curve, and mark the threshold that gives `confusion`."""
    traces = [
        _build_baseline_trace([0, 1], _RANDOM_BASELINE_NAME),
        _build_roc_trace(predictions, "", build_line_style(MODEL_COLOR)),
        build_highlight_trace(1 - confusion.specificity, confusion.sensitivity, "threshold"),
    ]
    return Panel("ROC curve", traces, _build_roc_layout(), note)


def plot_roc_comparison(predictions_by_name: dict[str, RankedPredictions], note: str) -> Panel:
    """Plot the ROC curves of exactly two models. The first is dotted, and is drawn on top."""
    (first_name, first_predictions), (second_name, second_predictions) = predictions_by_name.items()
    traces = [
        _build_baseline_trace([0, 1], _RANDOM_BASELINE_NAME),
        _build_roc_trace(second_predictions, second_name, build_line_style(MODEL_COLOR)),
        _build_roc_trace(first_predictions, first_name, build_line_style(HOLDOUT_COLOR, dash="dot")),
    ]
    return Panel("ROC curves", traces, _build_roc_layout() | {"height": 330}, note)


def plot_precision_recall(gains: GainsCurve, confusion: ConfusionMatrix, note: str) -> Panel:
    """Plot precision against recall, and mark the threshold that gives `confusion`."""
    shown = _select_curve_points(gains.predicted_positive_rate, gains.sensitivity)
    # The curve is a step function. A straight line between two points would imply a precision that no threshold gives.
    x = np.append(0, gains.sensitivity[shown]).repeat(2)[1:-1]
    y = gains.precision[shown].repeat(2)
    traces = [
        _build_baseline_trace([confusion.prevalence] * 2, _RANDOM_BASELINE_NAME),
        build_trace(x, y, hover="sensitivity %{x:.3f}<br>precision %{y:.3f}", **build_line_style(MODEL_COLOR)),
        build_highlight_trace(confusion.sensitivity, confusion.precision, "threshold"),
    ]
    layout = build_layout(build_axis("recall (sensitivity)", _UNIT_RANGE), build_axis("precision", _UNIT_RANGE))
    return Panel("Precision and recall", traces, layout, f"{note} Average precision {gains.average_precision:.3f}.")


def plot_lift_curve(gains: GainsCurve, confusion: ConfusionMatrix, note: str) -> Panel:
    """Plot lift against the share of cases predicted positive, and mark the threshold that gives `confusion`."""
    shown = _select_curve_points(gains.predicted_positive_rate, gains.sensitivity)
    x, y = gains.predicted_positive_rate[shown], gains.lift[shown]
    threshold_lift = confusion.precision / (confusion.prevalence or np.nan)
    traces = [
        _build_baseline_trace([1, 1], _RANDOM_BASELINE_NAME),
        build_trace(x, y, hover="the top %{x:.1%}<br>lift %{y:.2f}", **build_line_style(MODEL_COLOR)),
        build_highlight_trace(confusion.predicted_positive_rate, threshold_lift, "threshold"),
    ]
    x_axis = build_axis("share of cases, most probable first", _UNIT_RANGE, tickformat=".0%")
    y_axis = build_axis("lift", (0, 1.1 * float(np.fmax.reduce(y, initial=1))))
    top_decile_recall = np.interp(0.1, np.append(0, gains.predicted_positive_rate), np.append(0, gains.sensitivity))
    note = f"{note} The most probable tenth holds {top_decile_recall:.0%} of the positives."
    return Panel("Lift", traces, build_layout(x_axis, y_axis), note)


def plot_fold_metrics(fold_values_by_metric: dict[str, Floats], note: str) -> Panel:
    """Plot each metric's value in every cross-validation fold, and its mean. All metrics must range from 0 to 1."""
    values = np.array([*fold_values_by_metric.values()])
    metric_count, fold_count = values.shape
    rows = np.arange(metric_count)
    y = rows[:, None] + np.linspace(-0.2, 0.2, fold_count)  # offset, so that equal values stay visible
    fold_style = build_marker_style(with_opacity(MODEL_COLOR, 0.75), 8)
    mean_style = build_marker_style(OPTIMUM_COLOR, 13, "diamond")
    traces = [
        build_trace(values.ravel(), y.ravel(), "one fold", "%{x:.3f}", **fold_style),
        build_trace(values.mean(axis=1), rows, "mean", "mean %{x:.3f}", **mean_style),
    ]
    y_axis = build_axis("", (metric_count - 0.5, -0.5), tickvals=rows, ticktext=[*fold_values_by_metric])
    return Panel("From fold to fold", traces, build_layout(build_axis("", compute_padded_range(values)), y_axis), note)


def _select_curve_points(x: Floats, y: Floats) -> Ints:
    """Return the indices of at most `_MAX_CURVE_POINTS` evenly spread points. Both `x` and `y` must ascend to 1."""
    if len(x) <= _MAX_CURVE_POINTS:
        return np.arange(len(x))
    indices = np.searchsorted(x + y, np.linspace(0, 2, _MAX_CURVE_POINTS))
    return np.unique(indices.clip(max=len(x) - 1))


def _build_baseline_trace(y_ends: list[float], name: str) -> PlotlySpec:
    """Return a dashed reference line from x = 0 to x = 1."""
    return build_trace([0, 1], y_ends, name, **build_line_style(NEUTRAL_COLOR, 1, "dash"))


def _build_roc_trace(predictions: RankedPredictions, name: str, style: PlotlySpec) -> PlotlySpec:
    x, y = predictions.false_positive_rates, predictions.true_positive_rates
    shown = _select_curve_points(x, y)
    return build_trace(x[shown], y[shown], name, "1 − specificity %{x:.3f}<br>sensitivity %{y:.3f}", **style)


def _build_roc_layout() -> PlotlySpec:
    return build_layout(build_axis("1 − specificity", _UNIT_RANGE), build_axis("sensitivity", _UNIT_RANGE))
