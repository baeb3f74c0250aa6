"""Lesson 1, "Why not a line?": one distant row moves a least-squares line, but hardly moves the logistic curve."""

from dataclasses import dataclass, replace

import numpy as np

from logreg_core import fit_scaler, sigmoid
from logreg_core.arrays import Bools, Floats
from logreg_core.model import compute_logits
from logreg_lab.animation.panels import build_scene
from logreg_lab.data.dataset import Dataset
from logreg_lab.formatting import format_count, format_number, quote_text
from logreg_lab.lessons.content import (
    DragTarget,
    LessonContent,
    Slider,
    format_elementwise,
    ignore_float_errors,
    join_sentences,
)
from logreg_lab.lessons.exact_fit import ExactFit, fit_optimum
from logreg_lab.lessons.single_feature import SingleFeatureData
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.style import (
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_class_style,
    build_layout,
    build_line_style,
    build_marker_style,
    build_trace,
    compute_padded_range,
    with_opacity,
)
from logreg_lab.training.config import ModelConfig

# The added row's distance beyond the largest value in each frame, as a multiple of the feature's range.
ADDED_ROW_DISTANCES = np.linspace(0, 3, 46)
# The number of rows taken from the class with the lower feature values, and from the class with the higher ones.
_LOWER_CLASS_ROW_COUNT = 9
_UPPER_CLASS_ROW_COUNT = 6
# The data demonstrates the lesson if the line's cut point moves this many times as far as the curve's.
_MIN_SHIFT_RATIO = 2
# Fractions of the feature's range: a shift that is too small to report, and one that counts as having stopped.
_NEGLIGIBLE_SHIFT = 1e-5
_SETTLED_SHIFT = 0.01
# A y coordinate below the chart, for markers that a frame does not show.
_HIDDEN_Y = -9.0


@dataclass(frozen=True, eq=False)
class _OutlierFits:
    """The least-squares and logistic fits to a few rows and one added outlier. Arrays have one row per frame."""

    rows: Dataset  # without the added row
    added_label: int
    added_x: Floats
    first_fit: ExactFit  # the logistic fit in the first frame
    line_thetas: Floats
    curve_thetas: Floats

    @property
    def line_cuts(self) -> Floats:
        """The x at which the line crosses 0.5."""
        return (0.5 - self.line_thetas[:, 1]) / self.line_thetas[:, 0]

    @property
    def curve_cuts(self) -> Floats:
        """The x at which the logistic curve crosses 0.5."""
        return -self.curve_thetas[:, 1] / self.curve_thetas[:, 0]

    @property
    def is_newly_misclassified(self) -> Bools:
        """Whether the line misclassifies each row that it classified correctly in the first frame."""
        is_correct = (compute_logits(self.rows.X, self.line_thetas).T >= 0.5) == self.rows.y
        return np.asarray(is_correct[0] & ~is_correct)


def _select_representative_rows(dataset: Dataset) -> tuple[Dataset, int]:
    """Return a few rows spread over each class's range, and the label of the class with the higher mean."""
    x = dataset.X[:, 0]
    y = dataset.y
    weights = np.ones(len(y)) if dataset.weights is None else dataset.weights
    means = [np.average(x[y == label], weights=weights[y == label]) for label in (0, 1)]
    upper_label = int(means[1] >= means[0])
    values = []
    labels = []
    for label, max_count in ((1 - upper_label, _LOWER_CLASS_ROW_COUNT), (upper_label, _UPPER_CLASS_ROW_COUNT)):
        quantiles = np.linspace(0.05, 0.95, min(max_count, dataset.count_cases(label)))
        values.append(np.quantile(x[y == label], quantiles, weights=weights[y == label], method="inverted_cdf"))
        labels.append(np.full(len(quantiles), float(label)))
    rows = Dataset(np.concatenate(values)[:, None], np.concatenate(labels), dataset.label, dataset.features)
    return rows, upper_label


def _fit_least_squares(dataset: Dataset) -> Floats:
    """Return the slope and intercept of the least-squares line of y on the only feature."""
    scaler = fit_scaler(dataset.X)
    standardized_slope = scaler.apply(dataset.X)[:, 0] @ dataset.y / len(dataset.y)
    return scaler.to_original(np.array([standardized_slope, dataset.y.mean()]))


def _fit_models_with_outlier(dataset: Dataset) -> _OutlierFits:
    """Fit a line and a logistic curve to a few rows of `dataset`, plus a row at each of `ADDED_ROW_DISTANCES`."""
    rows, label = _select_representative_rows(dataset)
    added_x = rows.X.max() + ADDED_ROW_DISTANCES * np.ptp(rows.X)
    datasets = [replace(rows, X=np.append(rows.X, [[x]], axis=0), y=np.append(rows.y, label)) for x in added_x]
    fits = [fit_optimum(extended, ModelConfig()) for extended in datasets]
    line_thetas = np.array([_fit_least_squares(extended) for extended in datasets])
    curve_thetas = np.array([fit.model.theta for fit in fits])
    return _OutlierFits(rows, label, added_x, fits[0], line_thetas, curve_thetas)


def _build_fit_traces(name: str, x: Floats, f: Floats, cuts: Floats, color: str, dash: str) -> list[AnimatedTrace]:
    """Return a fit's values `f` in each frame, and a dotted vertical line where they cross 0.5."""
    fit_line = build_trace(name=name, hover="f = %{y:.3f}", **build_line_style(color, 3, dash))
    cut_line = build_trace(hover="crosses 0.5 at %{x:.4g}", **build_line_style(color, 1.5, "dot"))
    return [
        AnimatedTrace.from_frames(fit_line, x, f),
        AnimatedTrace.from_frames(cut_line, np.nan_to_num(cuts)[:, None], np.array([-0.3, 0.5])),
    ]


def _plot_fits(outlier_fits: _OutlierFits) -> Panel:
    points = PointSample.from_rows(outlier_fits.rows.X, outlier_fits.rows.y)
    scene = build_scene(outlier_fits.first_fit.model, points)
    row_x = points.inputs[:, 0]
    x_range = compute_padded_range([row_x.min(), outlier_fits.added_x[-1]], 0.03)
    # The curve bends among the rows, so it needs more points there.
    x = np.union1d(np.linspace(*x_range, 20), np.linspace(*compute_padded_range(row_x, 0.3), 120))
    line_f = outlier_fits.line_thetas[:, :1] * x + outlier_fits.line_thetas[:, 1:]
    curve_f = sigmoid(scene.compute_z(x[:, None], outlier_fits.curve_thetas))

    added_style = build_class_style(outlier_fits.added_label, 1)
    added_style["marker"]["size"] = 22
    added_row = build_trace(hover="the added row: %{x:.4g}", **added_style)
    rings = build_trace(name="now misclassified by the line", **build_marker_style(OPTIMUM_COLOR, 24, "circle-open"))
    traces: list[PlotlySpec | AnimatedTrace] = [
        build_trace(x_range, [0.5, 0.5], **build_line_style(with_opacity(NEUTRAL_COLOR, 0.6), 1)),
        *_build_fit_traces("straight line", x, line_f, outlier_fits.line_cuts, OPTIMUM_COLOR, "dash"),
        *_build_fit_traces("logistic curve", x, curve_f, outlier_fits.curve_cuts, MODEL_COLOR, "solid"),
        *scene.build_class_traces(row_x, points.y, "%{x:.4g}"),
        AnimatedTrace.from_frames(
            added_row, outlier_fits.added_x[:, None], np.array([outlier_fits.added_label], float)
        ),
        AnimatedTrace.from_frames(rings, row_x, np.where(outlier_fits.is_newly_misclassified, points.y, _HIDDEN_Y)),
    ]
    x_axis = build_axis(scene.format_input_name(0), x_range)
    y_axis = build_axis("f(x)", (-0.25, 1.5), tickvals=[0, 0.5, 1])
    note = "The large marker is the added row. Dotted lines show where each fit crosses 0.5."
    return Panel("Two fits to the same rows", traces, build_layout(x_axis, y_axis), note)


def _describe_outcome(outlier_fits: _OutlierFits) -> tuple[str, str]:
    """Return the answer to which fit moves more, and why the data cannot show that (empty if it can)."""
    line_cuts = outlier_fits.line_cuts
    curve_cuts = outlier_fits.curve_cuts
    if not np.isfinite(np.append(line_cuts, curve_cuts)).all():
        return (
            "Neither fit crosses 0.5 at a clear point here.",
            "This feature says so little about the class that the fits do not cross 0.5.",
        )
    feature_range = np.ptp(outlier_fits.rows.X)
    line_shift = abs(line_cuts[-1] - line_cuts[0])
    curve_shift = abs(curve_cuts[-1] - curve_cuts[0])
    is_negligible = curve_shift <= _NEGLIGIBLE_SHIFT * feature_range
    shifts = (
        f"With the row at the far right, the line's decision boundary has moved by {format_number(line_shift, 2)}, and "
        f"the curve's by {'almost nothing' if is_negligible else format_number(curve_shift, 2)}."
    )
    if line_shift <= _MIN_SHIFT_RATIO * curve_shift:
        return shifts, "On this feature the line does not move clearly more than the curve."
    overshoot = "above 1" if outlier_fits.added_label else "below 0"
    has_settled = abs(curve_cuts[-1] - curve_cuts[len(curve_cuts) // 2]) < _SETTLED_SHIFT * feature_range
    answer = join_sentences(
        "The line changes more.",
        shifts,
        f"Least squares counts an f {overshoot} as an error, so the line tilts towards a row that was already correct.",
        "The curve levels off, and then the row no longer affects it." if has_settled else "",
    )
    return answer, ""


def _describe_frame(misclassified_count: int, f_at_added_row: float) -> str:
    """Describe the line's new misclassifications, and its value at the added row."""
    if misclassified_count:
        errors = f"The line now misclassifies {format_count(misclassified_count, 'row')} that it got right before."
    else:
        errors = "The line has made no new mistakes."
    remark = "" if 0 <= f_at_added_row <= 1 else ", which cannot be a probability"
    return f"{errors} At the added row it gives f = {format_number(f_at_added_row, 3)}{remark}."


def _describe_rows(outlier_fits: _OutlierFits, case_count: int) -> str:
    row_count = len(outlier_fits.rows.y)
    rows = "all rows"
    if row_count < case_count:
        rows = f"{row_count} of the {case_count:,} rows, spread across each class,"
    return join_sentences(
        f"This lesson uses {rows} and one added row.",
        "The classes do not overlap here, so a small penalty keeps the curve from becoming a step."
        if outlier_fits.first_fit.is_separated
        else "",
    )


@ignore_float_errors
def build_lesson(data: SingleFeatureData) -> LessonContent:
    """Build the lesson from a few representative rows of `data`."""
    dataset = data.fit.problem.dataset
    outlier_fits = _fit_models_with_outlier(dataset)
    answer, data_limitation = _describe_outcome(outlier_fits)
    slopes, intercepts = outlier_fits.line_thetas.T
    return LessonContent(
        question=f"One {quote_text(dataset.label.names[outlier_fits.added_label])} row moves far to the right, "
        "away from the other class. Which changes more, the straight line or the logistic curve?",
        answer=answer,
        instruction="Drag the added row to the right.",
        sliders=[Slider(f"The added row's {data.name}", outlier_fits.added_x, outlier_fits.added_x[0])],
        drag_targets=[DragTarget(panel_index=0, x_slider_index=0)],
        readouts={
            "Line crosses 0.5 at": format_elementwise(format_number, outlier_fits.line_cuts),
            "Curve crosses 0.5 at": format_elementwise(format_number, outlier_fits.curve_cuts),
        },
        commentary=format_elementwise(
            _describe_frame, outlier_fits.is_newly_misclassified.sum(axis=1), slopes * outlier_fits.added_x + intercepts
        ),
        panels=[_plot_fits(outlier_fits)],
        explanation="The label y is 0 or 1, and both fits predict 1 where f ≥ 0.5. A line goes below 0 and above 1, "
        "so it cannot be a probability. Logistic regression passes a line through the sigmoid g, which stays between "
        "0 and 1.",
        formulas=[r"\text{line: } f &= wx + b", r"\text{curve: } f &= g(wx + b)"],
        data_description=_describe_rows(outlier_fits, dataset.count_cases()),
        data_limitation=data_limitation,
    )
