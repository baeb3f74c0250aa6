"""One step of gradient descent, and its arithmetic written out. Lesson 7 and "Check my code" both show it."""

from dataclasses import dataclass, replace
from functools import cached_property

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_core.model import compute_logits
from logreg_core.optimizers import BATCH_DESCENT
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import format_number, truncate_text
from logreg_lab.lessons.content import LessonSection, join_sentences
from logreg_lab.lessons.descent_variants import DescentVariant
from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.number_formats import build_significant_formatter
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import Problem

ROW_TABLE_NAME = "Rows"
SHOWN_DIGITS = 6
_MAX_SHOWN_ROWS = 200
_MAX_SHOWN_WEIGHTS = 4
# With more terms than this, the table puts them last, or they would push z, f and the error out of view.
_MAX_LEADING_TERMS = 2


@dataclass(frozen=True, eq=False)
class DescentStep:
    """A step on `problem` from `theta`. All parameters are for the scaled features that the descent works on."""

    problem: Problem
    theta: Floats

    @cached_property
    def gradient(self) -> Floats:
        """The gradient of the cost at `theta`."""
        _, gradient = self.problem.objective.compute_cost_and_gradient(self.theta)
        return gradient

    def compute_cost(self, theta: Floats) -> float:
        """Return the problem's cost at any `theta`."""
        cost, _ = self.problem.objective.compute_cost_and_gradient(theta)
        return cost

    def update_simultaneously(self, learning_rate: float) -> Floats:
        """Return theta after the lecture's update."""
        return self.theta - learning_rate * self.gradient

    def update_w_first(self, learning_rate: float) -> Floats:
        """Return theta after an update that computes ∂J/∂b when w has already changed."""
        return self._update_with(DescentVariant(update_order="w_first"), learning_rate)

    def update_as_linear_regression(self, learning_rate: float) -> Floats:
        """Return theta after the lecture's update with f = z."""
        return self._update_with(DescentVariant(omits_sigmoid=True), learning_rate)

    def _update_with(self, variant: DescentVariant, learning_rate: float) -> Floats:
        _, total_gradient = next(variant.generate_steps(self.problem.objective, self.theta, learning_rate))
        return self.theta - learning_rate * (total_gradient / self.problem.objective.m)


def build_plain_descent_config(
    model_config: ModelConfig, optimizer_config: OptimizerConfig, iterations: int | None = None
) -> OptimizerConfig:
    """Return `optimizer_config` with plain gradient descent as its solver, and with `iterations` if that is given.

    Raise `InputError` if `model_config` has an L1 penalty.
    """
    if model_config.l1:
        raise InputError(
            "This page uses plain gradient descent, and the L1 penalty has no gradient at 0.",
            SuggestedFix("Remove the L1 penalty", {ModelConfig.l1: 0.0}),
        )
    return replace(optimizer_config, solver=BATCH_DESCENT.name, iterations=iterations or optimizer_config.iterations)


def select_shown_parameters(problem: Problem) -> list[int]:
    """Return the indices in theta of the parameters that are written out: the first few weights, and then b."""
    weight_count = problem.objective.n
    return [*range(min(weight_count, _MAX_SHOWN_WEIGHTS)), weight_count]


def _build_row_table(step: DescentStep) -> dict[str, Floats]:
    """Return table columns with the first training rows' scaled terms, z, f, y and error."""
    rows = step.problem.train
    X = step.problem.scaler.apply(rows.X[:_MAX_SHOWN_ROWS])
    y = rows.y[:_MAX_SHOWN_ROWS]
    z = compute_logits(X, step.theta)
    f = sigmoid(z)
    terms = {f"x{number}": column for number, column in enumerate(X.T, start=1)}
    results = {"z": z, "f": f, "y": y, "f − y": f - y}
    if rows.weights is not None:
        results["weight c"] = rows.weights[:_MAX_SHOWN_ROWS]
    return terms | results if len(terms) <= _MAX_LEADING_TERMS else results | terms


def _describe_row_table(problem: Problem) -> str:
    """Return the caption of `_build_row_table`, as plain text that includes the user's column names."""
    term_names = [
        f"x{number} is {truncate_text(name)}."
        for number, name in enumerate(problem.terms.names[:_MAX_SHOWN_WEIGHTS], start=1)
        if name != f"x{number}"
    ]
    return join_sentences(
        *term_names,
        "" if problem.model_config.scaling == "none" else "The x values are scaled, as gradient descent uses them.",
        f"The table shows the first {_MAX_SHOWN_ROWS} rows." if len(problem.train.y) > _MAX_SHOWN_ROWS else "",
    )


def _format_latex_number(value: float) -> str:
    mantissa, _, exponent = f"{value:.{SHOWN_DIGITS}g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _format_latex_operand(value: float) -> str:
    """Format `value`, in parentheses if it is negative or has an exponent."""
    text = _format_latex_number(value)
    return f"({text})" if value < 0 or r"\times" in text else text


def _format_latex_symbol(index: int, problem: Problem) -> str:
    return "b" if index == problem.objective.n else f"w_{index + 1}"


def _format_gradient_equations(step: DescentStep) -> list[str]:
    """Return a line of aligned LaTeX for each shown parameter, with its derivative's formula and value."""
    problem = step.problem
    m = problem.train.case_count
    l2 = problem.model_config.l2
    row_weight = "" if problem.train.weights is None else r"c\,"
    equations = []
    for index in select_shown_parameters(problem):
        symbol = _format_latex_symbol(index, problem)
        formula = rf"\tfrac{{1}}{{{m}}} \textstyle\sum {row_weight}(f - y)"
        if index < problem.objective.n:
            formula += rf"\,x_{index + 1}"
            if l2:
                formula += rf" + \tfrac{{{_format_latex_operand(l2)}}}{{{m}}}\,{symbol}"
        equations.append(rf"\partial J / \partial {symbol} &= {formula} = {_format_latex_number(step.gradient[index])}")
    return equations


def _format_update_equations(step: DescentStep, learning_rate: float) -> list[str]:
    """Return a line of aligned LaTeX for each shown parameter, with the arithmetic of its update."""
    updated_theta = step.update_simultaneously(learning_rate)
    return [
        rf"{_format_latex_symbol(index, step.problem)} &:= {_format_latex_number(step.theta[index])} "
        rf"- {_format_latex_operand(learning_rate)} \cdot {_format_latex_operand(step.gradient[index])} "
        rf"= {_format_latex_number(updated_theta[index])}"
        for index in select_shown_parameters(step.problem)
    ]


def _describe_cost_change(step: DescentStep, learning_rate: float) -> str:
    """Give the cost before and after the step, and the number of weights that are not written out."""
    text_before = format_number(step.compute_cost(step.theta), SHOWN_DIGITS)
    text_after = format_number(step.compute_cost(step.update_simultaneously(learning_rate)), SHOWN_DIGITS)
    hidden_count = step.problem.objective.n - _MAX_SHOWN_WEIGHTS
    return join_sentences(
        f"The cost goes from {text_before} to {text_after}."
        if text_before != text_after
        else f"The cost stays at {text_before}, to {SHOWN_DIGITS} digits.",
        f"The other {hidden_count} weights follow the same rule." if hidden_count > 0 else "",
    )


def build_step_sections(step: DescentStep, learning_rate: float) -> list[LessonSection]:
    """Return the three stages of `step`: each row's error, the gradient and the update."""
    columns = _build_row_table(step)
    table = TableBlock(ROW_TABLE_NAME, columns, dict.fromkeys(columns, build_significant_formatter(SHOWN_DIGITS)))
    return [
        LessonSection("1. Compute each row's z, f = g(z) and error", table, note=_describe_row_table(step.problem)),
        LessonSection("2. Compute the gradient", formulas=_format_gradient_equations(step)),
        LessonSection(
            "3. Update all the parameters at once",
            formulas=_format_update_equations(step, learning_rate),
            note=_describe_cost_change(step, learning_rate),
        ),
    ]
