"""Lesson 3, "Reading the output": one increase in the feature, seen as probability, odds and log-odds."""

from collections.abc import Callable

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number, format_probability, quote_text
from logreg_lab.lessons.content import (
    DragTarget,
    LessonContent,
    Slider,
    format_elementwise,
    ignore_float_errors,
    join_sentences,
)
from logreg_lab.lessons.parameter_grid import build_parameter_grid, round_down_to_tick
from logreg_lab.lessons.single_feature import SingleFeatureData
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.sigmoid import build_probability_axis
from logreg_lab.plots.style import (
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_marker_style,
    build_model_line_style,
    build_trace,
    compute_padded_range,
    with_opacity,
)

# The upper limit of the odds axis.
_MAX_CHARTED_ODDS = 20
# z is clipped to this before odds are plotted, which keeps the off-chart values finite.
_MAX_PLOTTED_Z = 20


def _compute_clipped_odds(z: Floats) -> Floats:
    return np.exp(z.clip(max=_MAX_PLOTTED_Z))


def _choose_intervals(low: float, high: float) -> tuple[Floats, float]:
    """Return the round starting values for the slider, and a round increase that stays within `low` to `high`."""
    increase = float(10 ** np.floor(np.log10((high - low) / 6)))
    step = round_down_to_tick((high - low) / 80)
    return step * np.arange(np.ceil(low / step), np.floor((high - increase) / step) + 1), increase


def _plot_probability_odds_and_log_odds(scene: Scene, theta: Floats, x: Floats) -> list[Panel]:
    """Plot the model as probability, odds and log-odds, each with a band as tall as the change in that quantity.

    `x` has shape (frames, 2): the feature's value before and after the increase.
    """
    x_range = compute_padded_range(scene.ranges[[0, 2], 0], 0.03)
    x_axis = build_axis(scene.format_input_name(0), x_range)
    curve_x = np.linspace(*x_range, 200)
    curve_z = scene.compute_z(curve_x[:, None], theta)
    z = scene.compute_z(x.reshape(-1, 1), theta).reshape(x.shape)
    left_edge = np.full(len(x), curve_x[0])
    band_x = np.column_stack([left_edge, x, left_edge])

    def plot_scale(title: str, note: str, y_axis: PlotlySpec, transform: Callable[[Floats], Floats]) -> Panel:
        y = transform(z)
        fill = {"fill": "toself", "fillcolor": with_opacity(OPTIMUM_COLOR, 0.35)}
        band = build_trace(name="the change", **build_line_style(OPTIMUM_COLOR, 0.5)) | fill
        markers = build_trace(name="before and after", **build_marker_style(OPTIMUM_COLOR, 6))
        traces: list[PlotlySpec | AnimatedTrace] = [
            build_trace(curve_x, transform(curve_z), hover="%{x:.4g}: %{y:.4g}", **build_model_line_style()),
            AnimatedTrace.from_frames(band, band_x, y[:, [0, 0, 1, 1]]),
            AnimatedTrace.from_frames(markers, x, y),
        ]
        return Panel(title, traces, build_layout(x_axis, y_axis), note)

    max_odds = min(_MAX_CHARTED_ODDS, float(np.exp(curve_z.max())))
    odds_axis = build_axis("odds", compute_padded_range([0, max_odds]))
    z_axis = build_axis("z", compute_padded_range(curve_z))
    return [
        plot_scale(
            "Probability",
            "The probability f is between 0 and 1.",
            build_probability_axis(scene.class_names[1]),
            sigmoid,
        ),
        plot_scale("Odds", "The odds are f / (1 − f).", odds_axis, _compute_clipped_odds),
        plot_scale("Log-odds", "The log of the odds is z itself.", z_axis, np.asarray),
    ]


def _format_percentage_points(change: float) -> str:
    return f"{format_number(100 * abs(change), 2)} percentage points"


def _format_changes(formatter: Callable[[float], str], values: Floats) -> list[str]:
    """Format each row of `values` as "before → after"."""
    return [f"{formatter(before)} → {formatter(after)}" for before, after in values.tolist()]


def _describe_frame(probability_change: float, odds: float, z_change: float) -> str:
    """Describe how the feature's increase changes the probability, the odds and the log-odds."""
    direction = "rises" if z_change >= 0 else "falls"
    remark = " (off the chart)" if odds > _MAX_CHARTED_ODDS else ""
    return (
        f"The probability {direction} by {_format_percentage_points(probability_change)}. The odds{remark} are "
        f"multiplied by {format_number(np.exp(z_change))}. The log-odds change by {format_number(z_change)}."
    )


def _describe_uneven_changes(probability_changes: Floats, start_texts: list[str]) -> str:
    """Say where the probability changes most and least, or return an empty string if it always changes equally."""
    largest = np.abs(probability_changes).argmax()
    smallest = np.abs(probability_changes).argmin()
    if largest == smallest:
        return ""
    largest_change, smallest_change = (
        f"{_format_percentage_points(probability_changes[index])} at x = {start_texts[index]}"
        for index in (largest, smallest)
    )
    return f"The probability does not: it changes by {largest_change} and by {smallest_change}."


@ignore_float_errors
def build_lesson(data: SingleFeatureData) -> LessonContent:
    """Build the lesson from the exact fit to `data`."""
    model = data.fit.model
    low, mean, high = data.scene.ranges[:, 0]
    if np.isin(data.fit.problem.train.X, [low, high]).all():
        starts = np.array([low])
        increase = high - low
        data_limitation = f"{quote_text(data.name)} has only two values, so there is only one increase to show."
    else:
        starts, increase = _choose_intervals(low, high)
        data_limitation = data.describe_flat_fit()

    x = np.column_stack([starts, starts + increase])
    z = model.compute_z(x.reshape(-1, 1)).reshape(x.shape)
    probabilities = sigmoid(z)
    odds = np.exp(z)
    probability_changes = probabilities[:, 1] - probabilities[:, 0]
    z_change = model.theta[0] * increase
    grid = build_parameter_grid(data)

    def format_x(value: float) -> str:
        return grid.format_feature_value(value - grid.origin)

    panels = _plot_probability_odds_and_log_odds(data.scene, model.theta, x)
    negative, positive = map(quote_text, model.label.names)
    return LessonContent(
        question=f"{quote_text(data.name)} rises by {format_number(increase)}. Does the probability change by the same "
        "amount wherever it starts? Do the odds?",
        answer=join_sentences(
            _describe_uneven_changes(probability_changes, [format_x(start) for start in starts]),
            f"The odds are always multiplied by {format_number(np.exp(z_change))}, and the log-odds always change by "
            f"{format_number(z_change)}, which is {format_number(increase)} × w. That is what a weight means.",
        ),
        instruction="Drag the slider, and watch the height of the shaded band in each chart.",
        sliders=[Slider(data.name, starts, mean, format_x)],
        drag_targets=[DragTarget(panel_index, x_slider_index=0) for panel_index in range(len(panels))],
        readouts={
            "Probability": _format_changes(format_probability, probabilities),
            "Odds": _format_changes(format_number, odds),
            "Log-odds": _format_changes(format_number, z),
        },
        commentary=format_elementwise(_describe_frame, probability_changes, odds.max(axis=1), z_change),
        panels=panels,
        explanation=f"f is the probability that y = 1, given x. So f = 0.7 means 70% for {positive} and 30% for "
        f"{negative}: odds of 7 to 3. The logarithm of the odds undoes the sigmoid, and gives back the straight line.",
        formulas=[r"f &= P(y = 1 \mid x;\, w, b)", r"\log \frac{f}{1 - f} &= wx + b"],
        data_description=f"The curve is the best fit. {data.describe_rows(mention_pooling=False)}",
        data_limitation=data_limitation,
    )
