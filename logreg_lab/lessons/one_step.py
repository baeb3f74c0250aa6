"""Lesson 7, "One step, worked": one update of a training run, beside the two rules that it is often confused with."""

from dataclasses import replace

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.animation.panels import build_scene, is_boundary_misleading
from logreg_lab.formatting import format_number
from logreg_lab.lessons.content import (
    DragTarget,
    LessonContent,
    LessonSection,
    Slider,
    format_elementwise,
    ignore_float_errors,
    join_sentences,
)
from logreg_lab.lessons.shared_plots import extract_boundary_line, plot_sweep
from logreg_lab.lessons.worked_step import SHOWN_DIGITS, DescentStep, build_step_sections, select_shown_parameters
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.probability_histogram import plot_probability_histogram
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.style import (
    HOLDOUT_COLOR,
    NEUTRAL_COLOR,
    PlotlySpec,
    build_axis,
    build_line_style,
    build_log_axis,
    build_trace,
    compute_padded_range,
)
from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.number_formats import build_significant_formatter
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.rounding import round_significant

# A smaller relative increase of the cost is rounding error.
_MIN_COST_INCREASE = 1e-10
_LOGISTIC_NAME = "after the logistic step"
_LINEAR_NAME = "after the linear step"


def _choose_learning_rates(training: TrainingResult) -> Floats:
    """Return the run's own rate, and round rates from far below the stable rate to far above it."""
    run_rate = training.run.learning_rate
    stable_rate = training.run.optimizer.compute_stable_rate(training.problem.max_curvatures)
    spaced_rates = np.geomspace(min(run_rate, stable_rate / 100), max(run_rate, 12 * stable_rate), 40)
    return np.unique([run_rate, *(round_significant(rate, round, 1) for rate in spaced_rates)])


def _build_before_style() -> PlotlySpec:
    """Return the dashed line style of the model before the step."""
    return build_line_style(NEUTRAL_COLOR, 2, "dash") | {"name": "before", "meta": "before the step"}


def _build_linear_style() -> PlotlySpec:
    """Return the dotted line style of the model after linear regression's step."""
    return build_line_style(HOLDOUT_COLOR, 3, "dot") | {"name": _LINEAR_NAME, "meta": _LINEAR_NAME}


def _plot_boundary_change(
    scene: Scene, theta: Floats, logistic_thetas: Floats, linear_thetas: Floats, input_indices: tuple[int, int]
) -> Panel:
    """Plot the boundary after each rule's step, with a frame for each learning rate, over the boundary for `theta`."""
    panel = plot_decision_boundary(scene, logistic_thetas, input_indices)
    line_before = extract_boundary_line(plot_decision_boundary(scene, theta[None], input_indices)).get_last_frame()
    linear_line = extract_boundary_line(plot_decision_boundary(scene, linear_thetas, input_indices))
    lines: list[PlotlySpec | AnimatedTrace] = [
        line_before | _build_before_style(),
        extract_boundary_line(panel, _LOGISTIC_NAME),
        replace(linear_line, trace=linear_line.trace | _build_linear_style()),
    ]
    return replace(panel, traces=[*panel.traces[:-1], *lines])


def _compute_histogram_outline(scene: Scene, theta: Floats) -> Floats:
    """Return the x and the y of one line around both classes' histograms at `theta`."""
    negative, positive, _ = plot_probability_histogram(scene, theta[None]).build_static_figure()["data"]
    return np.array([np.append(negative[axis], positive[axis][::-1]) for axis in "xy"])


def _plot_histogram_change(scene: Scene, theta: Floats, logistic_thetas: Floats, linear_thetas: Floats) -> Panel:
    """Plot each class's probabilities after the step, with outlines of those before it and after the linear step."""
    panel = plot_probability_histogram(scene, logistic_thetas)
    x, y = _compute_histogram_outline(scene, theta)
    linear_y = np.array([_compute_histogram_outline(scene, linear_theta)[1] for linear_theta in linear_thetas])
    linear_outline = AnimatedTrace.from_frames(build_trace() | _build_linear_style(), x, linear_y)
    return replace(panel, traces=[*panel.traces, build_trace(x, y) | _build_before_style(), linear_outline])


def _plot_costs(learning_rates: Floats, cost_before: float, costs: Floats, linear_costs: Floats) -> Panel:
    """Plot the cost after each rule's step against the learning rate."""
    bottom = min(costs.min(), linear_costs.min())
    top = cost_before + 0.4 * (cost_before - bottom)
    return plot_sweep(
        "Cost after the step",
        "If the two rules took the same step, these curves would be the same.",
        x_axis=build_log_axis("learning rate α (log scale)", learning_rates, 0.02),
        y_axis=build_axis("cost J", compute_padded_range([bottom, top])),
        x=learning_rates,
        curves={_LOGISTIC_NAME: costs, _LINEAR_NAME: linear_costs},
        marked_indices=np.arange(len(learning_rates)),
        reference_levels={"before the step": cost_before},
    )


def _describe_answer(step: DescentStep, learning_rate: float) -> str:
    """Return the answer to whether logistic and linear regression take the same step."""
    logistic = step.update_simultaneously(learning_rate)
    linear = step.update_as_linear_regression(learning_rate)
    verdict = "Here it does, by coincidence" if np.array_equal(logistic, linear) else "No"
    index = int(np.abs(logistic - linear).argmax())
    return (
        f"{verdict}. Logistic regression has f = g(z) and linear regression has f = z, so their errors f − y differ. "
        f"At α = {format_number(learning_rate)}, {_format_parameter_name(index, step)} becomes "
        f"{format_number(logistic[index], SHOWN_DIGITS)} in logistic regression and "
        f"{format_number(linear[index], SHOWN_DIGITS)} in linear regression."
    )


def _format_parameter_name(index: int, step: DescentStep) -> str:
    return "b" if index == len(step.theta) - 1 else f"w{index + 1}"


def _describe_frame(cost_before: float, cost_after: float, is_lowest: bool) -> str:
    """Describe the step's effect on the cost. `is_lowest` means that no other learning rate gives a lower one."""
    if cost_after > cost_before * (1 + _MIN_COST_INCREASE):
        return "The logistic step is too long. It overshoots the minimum, and the cost goes up."
    decrease = format_number(max(cost_before - cost_after, 0), 3)
    remark = ", the most of any α on the slider" if is_lowest else ""
    return f"The logistic step lowers the cost by {decrease}{remark}."


def _build_rule_comparison(step: DescentStep, learning_rate: float) -> TableBlock:
    """Return a table of the parameters and the cost before `step`, and after it under each of three update rules."""
    thetas = {
        "Before": step.theta,
        "Correct update": step.update_simultaneously(learning_rate),
        "Updating w first": step.update_w_first(learning_rate),
        "Linear regression": step.update_as_linear_regression(learning_rate),
    }
    indices = select_shown_parameters(step.problem)
    row_names = [*(_format_parameter_name(index, step) for index in indices), "cost J"]
    columns = {name: [*theta[indices], step.compute_cost(theta)] for name, theta in thetas.items()}
    formatters = dict.fromkeys(columns, build_significant_formatter(SHOWN_DIGITS))
    note = (
        "Updating w first is a common mistake: ∂J/∂b is then computed from the new w, so the step does not follow the "
        "gradient, even if its cost is lower. Linear regression uses f = w·x + b in place of f = g(w·x + b)."
    )
    return TableBlock("Three rules", {"Value": row_names} | columns, formatters, note)


@ignore_float_errors
def build_lesson(
    training: TrainingResult, iteration: int, points: PointSample, input_indices: tuple[int, int], threshold: float
) -> LessonContent:
    """Build the lesson for the step from `iteration` of `training`, which must be plain gradient descent.

    The boundary at `threshold` is drawn with `points` over the two inputs at `input_indices`.
    """
    problem = training.problem
    step = DescentStep(problem, training.run.path[iteration])
    learning_rates = _choose_learning_rates(training)
    updated_thetas = np.array([step.update_simultaneously(rate) for rate in learning_rates])
    cost_before = step.compute_cost(step.theta)
    costs = np.array([step.compute_cost(theta) for theta in updated_thetas])
    linear_thetas = np.array([step.update_as_linear_regression(rate) for rate in learning_rates])
    linear_costs = np.array([step.compute_cost(theta) for theta in linear_thetas])

    model = problem.build_model(training.path[iteration], threshold)
    scene = replace(build_scene(model, points), hides_outliers=True)
    thetas_after = problem.scaler.to_original(updated_thetas), problem.scaler.to_original(linear_thetas)
    if is_boundary_misleading(model.ranges):
        change_panel = _plot_histogram_change(scene, model.theta, *thetas_after)
    else:
        change_panel = _plot_boundary_change(scene, model.theta, *thetas_after, input_indices)

    w_formula = r"w &:= w - \alpha\, \tfrac{1}{m} \textstyle\sum (f - y)\, x"
    if problem.model_config.l2:
        w_formula += r" - \alpha \tfrac{\lambda}{m} w"
    return LessonContent(
        question="The update rule looks exactly like linear regression's. Does it take the same step?",
        answer=_describe_answer(step, training.run.learning_rate),
        instruction="Drag α to lengthen the step, and compare the solid line with the dotted one.",
        sliders=[Slider("Learning rate α for this step", learning_rates, training.run.learning_rate)],
        drag_targets=[DragTarget(panel_index=1, x_slider_index=0)],
        readouts={
            "Cost before": format_number(cost_before),
            "After the logistic step": format_elementwise(format_number, costs),
            "After the linear step": format_elementwise(format_number, linear_costs),
        },
        commentary=format_elementwise(_describe_frame, cost_before, costs, costs == costs.min()),
        panels=[
            replace(change_panel, title=f"One step from iteration {iteration:,}"),
            _plot_costs(learning_rates, cost_before, costs, linear_costs),
        ],
        explanation="Each row adds its error f − y, times its x, to the gradient of w. Compute every derivative from "
        "the old w and b, and only then update them all. The full calculation is below.",
        formulas=[w_formula, r"b &:= b - \alpha\, \tfrac{1}{m} \textstyle\sum (f - y)"],
        data_description=join_sentences(
            f"This is plain gradient descent on {problem.train.describe_size('training')}.",
            "" if problem.model_config.scaling == "none" else "w and b are for the scaled features.",
        ),
        data_limitation="" if step.gradient.any() else "The start is already the optimum, so a step changes nothing.",
        sections=[
            *build_step_sections(step, training.run.learning_rate),
            LessonSection(
                "4. Compare it with two other updates", _build_rule_comparison(step, training.run.learning_rate)
            ),
        ],
    )
