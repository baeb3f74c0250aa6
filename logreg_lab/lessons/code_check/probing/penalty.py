"""Explains the part of a result that depends on λ: the result with λ, minus the result with λ = 0."""

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number
from logreg_lab.lessons.code_check.causes import Cause, Difference
from logreg_lab.lessons.code_check.probing.decomposition import LOOSE_TOLERANCE, fit_coefficients, is_near
from logreg_lab.lessons.code_check.probing.formulas import ProbeBatch

_NEGLIGIBLE_PENALTY = 1e-5
_PENALIZED_BIAS = Difference(Cause.PENALIZED_BIAS, "has a penalty on b")
_UNKNOWN_PENALTY = Difference(Cause.WRONG_PENALTY, "has a penalty of another form")
MISSING_PENALTY = Difference(Cause.MISSING_PENALTY, "has no penalty, whatever λ is")


def has_penalty(penalties: Floats) -> bool:
    """Return whether any of `penalties` is larger than a rounding error."""
    return bool((np.abs(penalties) > _NEGLIGIBLE_PENALTY).any())


def _name_penalty_factor(factor: float, data_factor: float, batch: ProbeBatch) -> list[Difference]:
    """Name a `factor` on the penalty. A `data_factor` that scales the whole result has been reported already."""
    m = batch.y.shape[1]
    if is_near(factor, 1) or is_near(factor, data_factor):
        return []
    if factor < 0:
        sign = Difference(Cause.FLIPPED_SIGN, "subtracts the penalty, which should be added")
        return [sign, *_name_penalty_factor(-factor, data_factor, batch)]
    if is_near(factor, m**2):
        return [Difference(Cause.MISPLACED_PARENTHESES, "has a penalty that is multiplied by m, as in lambda_ / 2 * m")]
    descriptions = {
        2: "is twice what it should be",
        1 / 2: "is half of what it should be",
        m: "is not divided by m, or is added once for each row",
        2 * m: "is not divided by m, and is twice what it should be",
        1 / m: "is divided by m twice",
        m / batch.column_count: "is divided by the number of columns in place of m",
    }
    description = next(
        (description for named_factor, description in descriptions.items() if is_near(factor, named_factor)),
        f"is {format_number(factor)} times what it should be",
    )
    return [Difference(Cause.WRONG_PENALTY, f"has a penalty that {description}")]


def _find_other_form(penalties: Floats, forms: dict[str, Floats]) -> list[Difference]:
    """Return the difference that names the first of `forms` proportional to `penalties`, or an unknown penalty."""
    for description, values in forms.items():
        if fit_coefficients(values[:, None], penalties, LOOSE_TOLERANCE):
            return [Difference(Cause.WRONG_PENALTY, f"has a penalty that is proportional to {description}")]
    return [_UNKNOWN_PENALTY]


def explain_cost_penalty(batch: ProbeBatch, penalties: Floats, data_factor: float) -> list[Difference]:
    """Return how `penalties`, the cost's penalty per unit of λ/m for each probe, differ from the correct Σ w² / 2."""
    w = batch.w[:, 0]
    coefficients = fit_coefficients(np.column_stack([w, batch.b]) ** 2 / 2, penalties, LOOSE_TOLERANCE)
    if coefficients is None:
        forms = {
            "Σ w, without squares": w.sum(axis=1),
            "(Σ w)², with the square outside the sum": w.sum(axis=1) ** 2,
            "Σ |w|": np.abs(w).sum(axis=1),
            "the norm of w, not its square": np.linalg.norm(w, axis=1),
        }
        return _find_other_form(penalties, forms)
    *weight_coefficients, bias_coefficient = coefficients
    differences = [_PENALIZED_BIAS] if bias_coefficient else []
    factors = [coefficient for coefficient in weight_coefficients if coefficient]
    if len(factors) == 1 and weight_coefficients[-1]:
        differences.append(Difference(Cause.OVERWRITTEN_SUM, "has only the last weight in its penalty"))
    elif len(factors) < len(weight_coefficients):
        index = weight_coefficients.index(0)
        differences.append(Difference(Cause.MISSING_PENALTY, f"leaves w{index + 1} out of its penalty"))
    if not all(is_near(factor, factors[0]) for factor in factors):
        return [*differences, _UNKNOWN_PENALTY]
    return differences + _name_penalty_factor(factors[0], data_factor, batch) if factors else differences


def explain_gradient_penalty(batch: ProbeBatch, penalties: Floats, data_factor: float, index: int) -> list[Difference]:
    """Return how `penalties`, the penalty in gradient entry `index` per unit of λ/m, differ from w (or 0 for b)."""
    w = batch.w[:, 0]
    if index == w.shape[1]:
        return [_PENALIZED_BIAS] if has_penalty(penalties) else []
    if not has_penalty(penalties):
        return [MISSING_PENALTY]
    if coefficients := fit_coefficients(w[:, index, None], penalties, LOOSE_TOLERANCE):
        return _name_penalty_factor(coefficients[0], data_factor, batch)
    forms = {
        "Σ w, not to each weight alone": w.sum(axis=1),
        "w²": w[:, index] ** 2,
        "Σ w²": (w**2).sum(axis=1),
        "|w|": np.abs(w[:, index]),
        "the sign of w": np.sign(w[:, index]),
        "λ alone, without w": np.ones(len(w)),
    }
    return _find_other_form(penalties, forms)
