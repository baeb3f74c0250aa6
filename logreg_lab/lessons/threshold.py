"""Lesson 4, "The boundary": the threshold moves the decision boundary, and trades one kind of mistake for the other."""

from dataclasses import replace

import numpy as np

from logreg_core import logit
from logreg_core.arrays import Floats
from logreg_core.metrics import RankedPredictions
from logreg_lab.animation.panels import build_scene, is_boundary_misleading
from logreg_lab.formatting import format_number, format_percent, quote_text
from logreg_lab.lessons.content import DragTarget, LessonContent, Slider, format_elementwise, ignore_float_errors
from logreg_lab.lessons.shared_plots import extract_boundary_line
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.probability_histogram import plot_probability_histogram
from logreg_lab.plots.scene import Scene
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.split import DataSplit

# The question asks what happens when the threshold is lowered from 0.5 to this.
_LOWERED_THRESHOLD = 0.2
# If the rows' probabilities span less than this, most thresholds put all the rows on one side.
_MIN_PROBABILITY_RANGE = 0.2


def _plot_boundary(scene: Scene, theta: Floats, input_indices: tuple[int, int], thresholds: Floats) -> Panel:
    """Plot the boundary for each threshold over the model's fixed probability shading."""
    # f = t where z − logit(t) = 0, so a threshold is equivalent to a change of the bias.
    shifted_thetas = np.tile(theta, (len(thresholds), 1))
    shifted_thetas[:, -1] -= logit(thresholds)
    line = extract_boundary_line(plot_decision_boundary(scene, shifted_thetas, input_indices))
    panel = plot_decision_boundary(scene, theta[None], input_indices)
    *background, _fixed_line = panel.build_static_figure()["data"]
    return replace(panel, traces=[*background, line])


def _plot_histogram(scene: Scene, theta: Floats, thresholds: Floats) -> Panel:
    """Plot each class's probabilities, with a vertical line at each frame's threshold."""
    panel = plot_probability_histogram(scene, theta[None])
    *histograms, threshold_line = panel.build_static_figure()["data"]
    moving_line = AnimatedTrace.from_frames(threshold_line, thresholds[:, None], np.array(threshold_line["y"]))
    note = scene.append_sample_size("Rows to the right of the threshold are predicted positive.")
    return replace(panel, traces=[*histograms, moving_line], note=note)


def _format_case_count(count: float) -> str:
    """Format a count of cases, which is fractional if the rows have sampling weights."""
    return f"{count:,}" if isinstance(count, int) else f"{count:,.1f}"


def _describe_answer(model: FittedModel, predictions: RankedPredictions) -> str:
    """Describe how the boundary and the error counts change from a threshold of 0.5 to `_LOWERED_THRESHOLD`."""
    before = predictions.compute_confusion_matrix(0.5)
    after = predictions.compute_confusion_matrix(_LOWERED_THRESHOLD)
    movement = (
        "The boundary slides without turning" if model.terms.degree == 1 else "The boundary moves outwards or inwards"
    )
    return (
        f"{movement}, from z = 0 to z = {format_number(float(logit(_LOWERED_THRESHOLD)), 3)}, and w and b stay "
        f"the same. Missed {quote_text(model.label.names[1])} rows go from "
        f"{_format_case_count(before.false_negatives)} to {_format_case_count(after.false_negatives)}, "
        "and false alarms from "
        f"{_format_case_count(before.false_positives)} to {_format_case_count(after.false_positives)}."
    )


def _describe_data_limitation(model: FittedModel, probabilities: Floats, input_indices: tuple[int, int]) -> str:
    """Return why the data cannot show a boundary line that moves, or an empty string if it can."""
    input_count = len(model.terms.input_names)
    if np.ptp(probabilities) < _MIN_PROBABILITY_RANGE:
        first, last = map(format_percent, probabilities[[0, -1]])
        return f"This model gives every row a probability from {first} to {last}, so it hardly tells the classes apart."
    if input_count == 1:
        return "With one feature the boundary is only a point on its axis. A line needs two features."
    if model.ranges.is_indicator[input_indices[0]]:
        return "With only categories, no row lies between 0 and 1 on either axis. A line needs numeric features."
    if is_boundary_misleading(model.ranges):
        return f"With {input_count} inputs the boundary cannot be drawn. A line needs exactly two."
    return ""


@ignore_float_errors
def build_lesson(
    model: FittedModel, rows: DataSplit, points: PointSample, input_indices: tuple[int, int]
) -> LessonContent:
    """Build the lesson for `model`, counting mistakes on `rows` and charting `points` over the two `input_indices`."""
    thresholds = np.union1d(np.arange(1, 100) / 100, [model.threshold])
    predictions = RankedPredictions(np.nan_to_num(model.compute_z(rows.inputs)), rows.y, weights=rows.weights)
    matrices = [predictions.compute_confusion_matrix(threshold) for threshold in thresholds]

    scene = replace(build_scene(model, points), hides_outliers=True, threshold=0.5)
    panels = [_plot_histogram(scene, model.theta, thresholds)]
    if not is_boundary_misleading(model.ranges):
        panels.insert(0, _plot_boundary(scene, model.theta, input_indices, thresholds))

    negative, positive = map(quote_text, model.label.names)
    return LessonContent(
        question=f"Lower the threshold from 0.5 to {_LOWERED_THRESHOLD}. Does the boundary turn or slide, and which "
        "kind of mistake gets rarer?",
        answer=_describe_answer(model, predictions),
        instruction="Drag the threshold.",
        sliders=[Slider("Threshold", thresholds, model.threshold)],
        drag_targets=[DragTarget(panel_index=len(panels) - 1, x_slider_index=0)],
        readouts={
            "Boundary at z": format_elementwise(format_number, logit(thresholds), 3),
            "Missed positives": [_format_case_count(matrix.false_negatives) for matrix in matrices],
            "False alarms": [_format_case_count(matrix.false_positives) for matrix in matrices],
            "Accuracy": [format_percent(matrix.accuracy) for matrix in matrices],
        },
        commentary=[
            f"This threshold finds {format_percent(matrix.sensitivity)} of the {positive} rows, and wrongly flags "
            f"{format_percent(1 - matrix.specificity)} of the {negative} ones."
            for matrix in matrices
        ],
        panels=panels,
        explanation="The model predicts 1 where f is at least the threshold t. The decision boundary is where f equals "
        "t, which for t = 0.5 is where z = 0. Choose t by how much each kind of mistake matters to you.",
        formulas=[r"&f \ge t \iff w \cdot x + b \ge \log \frac{t}{1 - t}"],
        data_description=f"This is the Train page's model, on {rows.describe_size('training')}. The slider does not "
        "change that model's threshold.",
        data_limitation=_describe_data_limitation(model, predictions.probabilities, input_indices),
    )
