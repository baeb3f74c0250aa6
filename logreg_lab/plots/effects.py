"""Plot the features' contributions, their odds ratios, and the predicted probability as each feature varies."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_lab.formatting import truncate_text
from logreg_lab.plots.panel import Panel, join_notes
from logreg_lab.plots.style import (
    CLASS_COLORS,
    DASH_STYLES,
    HOLDOUT_COLOR,
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_class_style,
    build_fill_style,
    build_layout,
    build_line_style,
    build_log_axis,
    build_marker_style,
    build_trace,
    compute_padded_range,
    escape_label,
    with_opacity,
)

_MAX_ROWS = 40  # features or terms in one chart
_MAX_LEVELS = 16
_MAX_LOG_ODDS_RATIO = 230  # exp(230) is about 1e100
_ALWAYS_VISIBLE_RATIOS = (0.9, 1.1)
_MAX_FEATURE_LENGTH = 24  # characters
_MIN_SIGNED_EXTENT = 0.5  # on each side of 0, so that negligible values do not fill the chart
_SERIES_COLORS = (MODEL_COLOR, HOLDOUT_COLOR, CLASS_COLORS[1], CLASS_COLORS[0], OPTIMUM_COLOR)
_SERIES_SYMBOLS = ("square", "circle", "triangle-up", "diamond", "triangle-down")
_SERIES_SPREAD = 0.6  # the fraction of a level's row over which its series are offset from each other
_FULL_AXIS_PROBABILITY = 0.7  # an axis that must show a higher probability extends to 100%
_WHOLE_PERCENT_PROBABILITY = 0.06  # an axis that ends above this has ticks without decimals


def plot_feature_bars(
    title: str,
    names: Sequence[str],
    values: Floats,
    axis_title: str,
    note: str,
    is_signed: bool = False,
    **axis_overrides: Any,
) -> Panel:
    """Plot one horizontal bar from 0 for each feature. If `is_signed`, a bar has the color of the class it favors."""
    shown_names, values = names[:_MAX_ROWS], values[:_MAX_ROWS]
    rows = np.arange(len(shown_names), dtype=float)
    colors = CLASS_COLORS if is_signed else (MODEL_COLOR, MODEL_COLOR)
    traces = [build_trace([0, 0], [-1, len(rows)], **build_line_style(NEUTRAL_COLOR, 1))]
    for is_selected, color in zip((values < 0, values >= 0), colors, strict=True):
        ends = values[is_selected]
        attributes = build_line_style(color, 15) | {"hover": "%{customdata:.4g}", "customdata": ends.repeat(3)}
        traces.append(_build_segments(np.zeros(len(ends)), ends, rows[is_selected], attributes))
    always_visible = (-_MIN_SIGNED_EXTENT, _MIN_SIGNED_EXTENT) if is_signed else (0,)
    x_axis = build_axis(axis_title, compute_padded_range([*always_visible, *values], 0.03), **axis_overrides)
    y_axis = _build_category_axis(shown_names, max_length=26) | {"showgrid": False}
    layout = build_layout(x_axis, y_axis, height=_compute_height(len(rows)))
    return Panel(title, traces, layout, join_notes(note, _describe_truncation(names, "features")))


def plot_odds_ratios(
    title: str, names: Sequence[tuple[str, str]], log_ratios: Floats, texts: Sequence[str], note: str
) -> Panel:
    """Plot a forest plot on a log axis, with `names` (a feature and a level) on its left and `texts` on its right.

    Each row of `log_ratios` is an estimate with its lower and upper bound. A NaN bound is not drawn.
    """
    labels = [f"{truncate_text(feature, _MAX_FEATURE_LENGTH)}: {level}" for feature, level in names[:_MAX_ROWS]]
    rows = np.arange(len(labels), dtype=float)
    ratios, lower, upper = np.exp(log_ratios[:_MAX_ROWS].T.clip(-_MAX_LOG_ODDS_RATIO, _MAX_LOG_ODDS_RATIO))
    traces = [
        # Plotly draws an axis only if a trace uses it.
        build_trace([1, 1], [-1, len(rows)], yaxis="y2", **build_line_style(NEUTRAL_COLOR, 1, "dash")),
        _build_segments(lower, upper, rows, build_line_style(MODEL_COLOR)),
        build_trace(ratios, rows, hover="odds ratio %{x:.4g}", **build_marker_style(MODEL_COLOR, 9, "square")),
    ]
    visible = np.concatenate([lower, ratios, upper, _ALWAYS_VISIBLE_RATIOS])
    x_axis = build_log_axis("odds ratio (log scale)", visible[~np.isnan(visible)])
    text_axis = _build_category_axis(texts[:_MAX_ROWS], max_length=40)
    text_axis |= {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "array"}
    y_axis = _build_category_axis(labels, max_length=48)
    layout = build_layout(x_axis, y_axis, yaxis2=text_axis, height=_compute_height(len(rows), min_height=130))
    return Panel(title, traces, layout, join_notes(note, _describe_truncation(names, "ratios")))


def plot_numeric_effect(
    name: str,
    x: Floats,
    probabilities: Floats,
    intervals: Floats | None,
    series_names: Sequence[str],
    positive_class: str,
    observed: tuple[Floats, Floats] | None = None,
) -> Panel:
    """Plot the predicted probability against the numeric feature `name`.

    `probabilities` has the shape (series, len(x)), and `intervals` the shape (2, series, len(x)). `observed` has the
    feature values and the labels of data rows to draw.
    """
    traces = []
    if intervals is not None:
        for lower, upper, color in zip(*intervals, _SERIES_COLORS, strict=False):
            style = build_fill_style(with_opacity(color, 0.18))
            traces.append(build_trace(np.append(x, x[::-1]), np.append(lower, upper[::-1]), **style))
    for curve, series_name, color, dash in zip(probabilities, series_names, _SERIES_COLORS, DASH_STYLES, strict=False):
        style = build_line_style(color, dash=dash)
        traces.append(build_trace(x, curve, escape_label(series_name, 24), "%{x:.4g}: %{y:.1%}", **style))
    labels = None
    if observed:
        values, labels = observed
        for label in (0, 1):
            class_values = values[labels == label]
            style = build_class_style(label, row_count=300)
            traces.append(build_trace(class_values, np.full(len(class_values), label), cliponaxis=False, **style))
    x_axis = build_axis(escape_label(name, 36), compute_padded_range(x, 0.02))
    y_axis = _build_autoscaled_probability_axis(positive_class, probabilities, intervals, labels)
    return Panel(name, traces, build_layout(x_axis, y_axis))


def plot_categorical_effect(
    name: str,
    levels: Sequence[str],
    probabilities: Floats,
    intervals: Floats | None,
    series_names: Sequence[str],
    positive_class: str,
) -> Panel:
    """Plot the predicted probability at each level of the categorical feature `name`.

    `probabilities` has the shape (series, levels), and `intervals` the shape (2, series, levels). A NaN is not drawn.
    """
    shown = _select_levels(probabilities)
    series_count = len(probabilities)
    traces = []
    series = zip(series_names[:series_count], _SERIES_COLORS, _SERIES_SYMBOLS, strict=False)
    for index, (series_name, color, symbol) in enumerate(series):
        offset = (index - (series_count - 1) / 2) * _SERIES_SPREAD / series_count
        rows: Floats = np.arange(len(shown), dtype=float) + offset
        if intervals is not None:
            lower, upper = intervals[:, index, shown]
            traces.append(_build_segments(lower, upper, rows, build_line_style(color, 2)))
        style = build_marker_style(color, 9, symbol)
        traces.append(
            build_trace(probabilities[index, shown], rows, escape_label(series_name, 24), "%{x:.1%}", **style)
        )

    x_axis = _build_autoscaled_probability_axis(positive_class, probabilities, intervals)
    y_axis = _build_category_axis([levels[index] for index in shown.tolist()], max_length=20)
    # Each further series needs half a row for each level, and one row for its legend entry.
    row_count = (len(shown) + 1) * (series_count + 1) // 2 + series_count - 1
    layout = build_layout(x_axis, y_axis, height=_compute_height(row_count, min_height=230))
    note = f"The {len(shown)} highest and lowest of {len(levels)} levels." if len(shown) < len(levels) else ""
    return Panel(name, traces, layout, note)


def _select_levels(probabilities: Floats) -> Ints:
    """Return the indices of all levels or, if there are too many, of those with the most extreme probabilities."""
    level_count = probabilities.shape[1]
    if level_count <= _MAX_LEVELS:
        return np.arange(level_count)
    means = np.ma.masked_invalid(probabilities).mean(axis=0).filled(np.nanmedian(probabilities))
    descending = np.argsort(-means)
    return np.concatenate([descending[: _MAX_LEVELS // 2], descending[-_MAX_LEVELS // 2 :]])


def _build_segments(starts: Floats, ends: Floats, rows: Floats, attributes: PlotlySpec) -> PlotlySpec:
    """Return one trace with a horizontal segment in each of `rows`. A NaN separates each segment from the next."""
    x = np.column_stack([starts, ends, np.full(len(rows), np.nan)]).ravel()
    return build_trace(x, rows.repeat(3), **attributes)


def _build_category_axis(names: Sequence[str], max_length: int) -> PlotlySpec:
    """Return a y axis with one row for each name, from top to bottom."""
    labels = [escape_label(name, max_length) for name in names]
    return build_axis("", (len(names) - 0.4, -0.6), tickvals=np.arange(len(names)), ticktext=labels)


def _build_autoscaled_probability_axis(positive_class: str, *arrays: Floats | None) -> PlotlySpec:
    """Return an axis from 0 to the highest probability in `arrays`, or to 100% if that is near."""
    highest = max(1e-6, *(float(np.fmax.reduce(array, axis=None)) for array in arrays if array is not None))
    if highest > _FULL_AXIS_PROBABILITY:
        highest = 1.0
    tick_format = ".0%" if highest > _WHOLE_PERCENT_PROBABILITY else ".2~%"
    title = f"P({escape_label(positive_class, 22)})"
    return build_axis(title, (-0.04 * highest, 1.04 * highest), tickformat=tick_format)


def _compute_height(row_count: int, min_height: int = 180) -> int:
    """Return the height in pixels of a chart with `row_count` labeled rows."""
    return max(min_height, 80 + 24 * row_count)


def _describe_truncation(names: Sequence[object], plural_noun: str) -> str:
    """Return a note that only the first `_MAX_ROWS` of `names` are plotted, or an empty string if all are."""
    return f"The first {_MAX_ROWS} of {len(names)} {plural_noun}." if len(names) > _MAX_ROWS else ""
