"""Lesson 10, "Overfitting": a high polynomial degree fits the training rows' noise, and an L2 penalty prevents that."""

from dataclasses import replace

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.naming import format_list
from logreg_lab.animation.panels import build_scene, sample_points
from logreg_lab.data.dataset import Dataset
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_number, quote_text
from logreg_lab.lessons.content import DragTarget, LessonContent, Slider, format_elementwise, ignore_float_errors
from logreg_lab.lessons.exact_fit import ExactFit, fit_optimum, select_subset
from logreg_lab.lessons.shared_plots import plot_sweep
from logreg_lab.limits import MAX_DEGREE
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import NEUTRAL_COLOR, build_axis, build_log_axis
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.split import DataSplit

# The sample on which a degree can be too low as well as too high.
RECOMMENDED_SAMPLE = "Simulated moons"
L2_PENALTIES = (0.00001, 0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
_DEGREES = np.arange(1, MAX_DEGREE + 1)
_HOLDOUT_FRACTION = 0.5
# With many more rows than this, even the highest degree would not overfit.
_MAX_ROWS = 400
# A held-out cost is clearly worse than the best one from this ratio up.
_MIN_WORSE_RATIO = 1.15
# The cost axis covers no more than this range.
_COST_AXIS_LIMITS = (0.01, 300)


def _compute_holdout_cost(fit: ExactFit) -> float:
    # Each fit has its own split object, because the split's terms depend on the degree.
    assert fit.problem.holdout is not None
    return fit.problem.holdout.compute_cost(fit.model.theta)


def _plot_boundaries(fits: list[ExactFit], holdout: DataSplit) -> Panel:
    """Plot one fit's decision boundary in each frame.

    The fits have different terms, but a boundary plot takes one set of terms. So each fit's z is treated as a term,
    and frame k has a weight of 1 on term k and 0 on the others.
    """

    def compute_all_z(inputs: Floats) -> Floats:
        return np.nan_to_num(np.column_stack([fit.model.compute_z(inputs) for fit in fits]))

    scene = replace(
        build_scene(fits[0].model, sample_points(fits[0].problem.train)),
        holdout_points=sample_points(holdout),
        hides_outliers=True,
        is_nonlinear=True,
        expand_terms=compute_all_z,
    )
    return plot_decision_boundary(scene, np.eye(len(fits), len(fits) + 1), (0, len(scene.input_names) - 1))


def _plot_costs(training_costs: Floats, holdout_costs: Floats) -> list[Panel]:
    """Plot the costs against the degree, and against the penalty. Both arrays have shape (degrees, penalties)."""
    penalties = np.array(L2_PENALTIES)
    degree_indices, penalty_indices = np.indices(training_costs.shape).reshape(2, -1)
    costs = {"training cost": training_costs, "held-out cost": holdout_costs}
    y_axis = build_log_axis("cost, without the penalty", np.clip([training_costs, holdout_costs], *_COST_AXIS_LIMITS))
    training_color = NEUTRAL_COLOR  # the model's usual color is taken by the boundary
    by_degree = plot_sweep(
        "Cost by degree",
        "λ is fixed at its slider's value.",
        x_axis=build_axis("degree", (0.7, MAX_DEGREE + 0.3), dtick=1),
        y_axis=y_axis,
        x=_DEGREES.astype(float),
        curves={name: values.T[penalty_indices] for name, values in costs.items()},
        marked_indices=degree_indices,
        first_color=training_color,
    )
    by_penalty = plot_sweep(
        "Cost by penalty",
        "The degree is fixed at its slider's value.",
        x_axis=build_log_axis("λ", penalties),
        y_axis=y_axis,
        x=penalties,
        curves={name: values[degree_indices] for name, values in costs.items()},
        marked_indices=penalty_indices,
        first_color=training_color,
    )
    return [by_degree, by_penalty]


def _format_penalty(l2: float) -> str:
    return f"{l2:.5f}".rstrip("0").rstrip(".")


def _describe_frame(
    training_cost: float, holdout_cost: float, best_training_cost: float, best_holdout_cost: float, is_best_degree: bool
) -> str:
    """Describe one fit as good, underfitted or overfitted, relative to the fit with the lowest held-out cost."""
    if holdout_cost == best_holdout_cost:
        return "This is the lowest held-out cost on these sliders."
    if holdout_cost < _MIN_WORSE_RATIO * best_holdout_cost:
        return "This is a good fit: the held-out cost is near the lowest on these sliders."
    if training_cost >= best_training_cost:
        return "This is underfitting: the model is too simple to follow even the training rows."
    if is_best_degree:
        return "This is the best degree at this λ. Another λ does better still."
    return "This is overfitting: it fits the training rows better than the best model does, and new rows worse."


def _describe_answer(training_costs: Floats, holdout_costs: Floats, is_overfitted: bool) -> str:
    """Describe how the costs change with the degree at the weakest penalty, and which penalty helps."""
    best_degree = _DEGREES[holdout_costs[:, 0].argmin()]
    if not is_overfitted:
        verdict = "Here the highest degree does little harm."
    elif best_degree == 1:
        verdict = "No."
    else:
        verdict = "It does, but only up to a point."
    answer = (
        f"{verdict} The training cost goes from {format_number(training_costs[0, 0], 3)} to "
        f"{format_number(training_costs[-1, 0], 3)}. The held-out cost is lowest at degree {best_degree} "
        f"({format_number(holdout_costs[:, 0].min(), 3)})"
    )
    if best_degree < MAX_DEGREE:
        answer += f", and is {format_number(holdout_costs[-1, 0], 3)} by degree {MAX_DEGREE}"
    answer += "."
    best_penalty_index = holdout_costs[-1].argmin()
    if is_overfitted and best_penalty_index > 0:
        penalty = _format_penalty(L2_PENALTIES[best_penalty_index])
        answer += (
            f" At that degree, a penalty of λ = {penalty} brings it to {format_number(holdout_costs[-1].min(), 3)}."
        )
    return answer


@ignore_float_errors
def build_lesson(dataset: Dataset, input_indices: tuple[int, ...]) -> LessonContent:
    """Build the lesson on the one or two distinct inputs at `input_indices`.

    Raise `InputError` if `dataset` has too few rows to hold any out.
    """
    subset = select_subset(dataset, tuple(dict.fromkeys(input_indices)), _MAX_ROWS)
    fits = [
        fit_optimum(subset, ModelConfig(degree=degree, l2=l2, holdout_fraction=_HOLDOUT_FRACTION))
        for degree in _DEGREES.tolist()
        for l2 in L2_PENALTIES
    ]
    problem = fits[0].problem
    if problem.holdout is None:
        raise InputError("It needs at least two rows of a class, so that one can be held out.")

    shape = (len(_DEGREES), len(L2_PENALTIES))
    training_costs = np.reshape([fit.training_cost for fit in fits], shape)
    holdout_costs = np.reshape([_compute_holdout_cost(fit) for fit in fits], shape)
    weight_counts = np.reshape([len(fit.model.theta) - 1 for fit in fits], shape)
    best_index = holdout_costs.argmin()
    is_overfitted = bool(holdout_costs[-1, 0] > _MIN_WORSE_RATIO * holdout_costs[:, 0].min())
    no_overfitting = f"On this data even degree {MAX_DEGREE} does about as well on held-out rows as any other."
    feature_names = format_list([quote_text(name) for name in subset.names])
    return LessonContent(
        question="A higher degree fits the training rows better. Does it also do better on rows that it has not seen?",
        answer=_describe_answer(training_costs, holdout_costs, is_overfitted),
        instruction=f"Drag the degree up to {MAX_DEGREE}. Then raise λ.",
        sliders=[Slider("Degree", _DEGREES, 1), Slider("Penalty λ", np.array(L2_PENALTIES), 0, _format_penalty)],
        drag_targets=[DragTarget(panel_index=1, x_slider_index=0), DragTarget(panel_index=2, x_slider_index=1)],
        readouts={
            "Number of weights": format_elementwise(str, weight_counts[:, :1]),
            "Training cost": format_elementwise(format_number, training_costs, 3),
            "Held-out cost": format_elementwise(format_number, holdout_costs, 3),
        },
        commentary=format_elementwise(
            _describe_frame,
            training_costs,
            holdout_costs,
            training_costs.flat[best_index],
            holdout_costs.flat[best_index],
            holdout_costs == holdout_costs.min(axis=0),
        ),
        panels=[_plot_boundaries(fits, problem.holdout), *_plot_costs(training_costs, holdout_costs)],
        panel_widths=(3, 2, 2),
        explanation="Powers and products of the features let the boundary curve, and with enough of them it learns the "
        "noise. Only held-out rows, which are not used in training, reveal that. The penalty adds a cost for large "
        "weights, which smooths the boundary.",
        formulas=[r"&J + \frac{\lambda}{2m} \sum w_j^2"],
        data_description=f"Each model is fitted to {problem.train.describe_size()} of {feature_names}, and tested on "
        f"{problem.holdout.describe_size('other')}.",
        data_limitation="" if is_overfitted else no_overfitting,
    )
