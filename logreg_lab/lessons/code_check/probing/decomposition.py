"""Expresses a function's results in named terms, and reads the mistakes off the terms and their coefficients."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number
from logreg_lab.lessons.code_check.causes import Cause, Difference, explain_factor
from logreg_lab.lessons.code_check.probing import formulas
from logreg_lab.lessons.code_check.probing.formulas import ProbeBatch, Variant

# The residuals allowed in a fit, relative to the largest result. The second allows for an ε in a logarithm.
TIGHT_TOLERANCE = 2e-5
LOOSE_TOLERANCE = 1e-3
_COEFFICIENT_TOLERANCE = 5e-3
_MIN_FITTED_RESULTS = 10
_COST_TERM_NAMES = ("y log f", "(1 − y) log(1 − f)")
_GRADIENT_TERM_NAMES = ("f", "y")

# A cause, and the causes that come with it and are no separate mistakes.
_IMPLIED_CAUSES = {
    Cause.BROADCASTING: [Cause.MISSING_MEAN],
    Cause.SQUARED_ERROR: [Cause.FACTOR_OF_TWO],
    # The clipped log loss of a predicted class is a multiple of its squared error.
    Cause.THRESHOLDED_PROBABILITY: [Cause.SQUARED_ERROR, Cause.CONSTANT_FACTOR],
}


@dataclass(frozen=True)
class Decomposition:
    """The `differences` that account for one entry of a result, and the `factor` by which they scale it."""

    differences: list[Difference]
    factor: float = 1


def is_near(first: float, second: float) -> bool:
    """Return whether two fitted coefficients are equal, to the precision of a fit."""
    return math.isclose(first, second, rel_tol=_COEFFICIENT_TOLERANCE)


def fit_coefficients(basis: Floats, actual: Floats, tolerance: float) -> list[float] | None:
    """Return the coefficients that combine the columns of `basis` into `actual`, or None if there are none.

    Rows where `basis` is not finite are ignored. A column that contributes less than the tolerance gets exactly 0.
    """
    is_defined = np.isfinite(basis).all(axis=1)
    basis, actual = basis[is_defined], actual[is_defined]
    if len(actual) < _MIN_FITTED_RESULTS or not np.isfinite(actual).all() or not actual.any():
        return None
    coefficients = np.linalg.lstsq(basis, actual)[0]
    max_error = tolerance * np.abs(actual).max()
    if np.abs(basis @ coefficients - actual).max() > max_error:
        return None
    is_negligible = np.abs(basis * coefficients).max(axis=0) <= 2 * max_error
    return [float(coefficient) for coefficient in np.where(is_negligible, 0, coefficients)]


def name_factor(factor: float, batch: ProbeBatch) -> list[Difference]:
    """Return the differences that multiply a mean over the rows of `batch` by `factor`."""
    _, m, feature_count = batch.X.shape
    tolerance = _COEFFICIENT_TOLERANCE * abs(factor)
    named = explain_factor(1, factor, tolerance, row_count=m, column_count=batch.column_count)
    if named is not None:
        return named
    if factor < 0:
        return name_factor(-1, batch) + name_factor(-factor, batch)
    if is_near(factor, feature_count) or is_near(factor, batch.column_count):
        return [Difference(Cause.MISPLACED_STATEMENT, "is counted once for each feature")]
    if is_near(factor, m**2):
        return [Difference(Cause.MISSING_MEAN, "is multiplied by m, not divided by it")]
    if is_near(factor, m**2 / 2):
        return [Difference(Cause.MISPLACED_PARENTHESES, "has 1/2*m, which multiplies by m")]
    if is_near(factor, m**-2):
        return [Difference(Cause.REPEATED_MEAN, "is divided by m three times")]
    divisor = round(m / factor)
    if divisor > 1 and math.isclose(factor, m / divisor, rel_tol=TIGHT_TOLERANCE):
        return [Difference(Cause.WRONG_ROW_COUNT, f"is divided by {divisor} when m is {m}")]
    return [Difference(Cause.CONSTANT_FACTOR, f"is {format_number(factor)} times what it should be")]


def _name_coefficients(
    first: float, second: float, term_names: tuple[str, str], batch: ProbeBatch
) -> Decomposition | None:
    """Name the differences that give the two terms the coefficients `first` and `second` in place of 1 and 1."""
    if not first and not second:
        return None
    if is_near(first, second):
        return Decomposition(name_factor(first, batch), first)
    if not first or not second:
        missing_term = Difference(Cause.MISSING_TERM, f"lacks the term with {term_names[1 if first else 0]}")
        return Decomposition([missing_term, *name_factor(first or second, batch)], first or second)
    differences = []
    if first * second < 0:
        description = f"has the wrong sign on {term_names[0 if first < 0 else 1]} alone"
        differences.append(
            Difference(Cause.FLIPPED_SIGN, f"{description}, as when parentheses do not cover both terms")
        )
    elif first < 0:
        differences += name_factor(-1, batch)
    smaller, larger = sorted([abs(first), abs(second)])
    if is_near(larger, smaller * batch.y.shape[1]):
        differences.append(Difference(Cause.MISPLACED_PARENTHESES, "applies 1/m to only one of its two terms"))
    elif not is_near(smaller, larger):
        name, factor = (term_names[1], second) if is_near(abs(first), 1) else (term_names[0], first)
        for difference in name_factor(abs(factor), batch):
            differences.append(Difference(difference.cause, f"{difference.description}, in the term with {name}"))
        return Decomposition(differences)
    return Decomposition(differences + name_factor(smaller, batch), smaller)


def _list_variant_sets(variants: Sequence[Variant], size: int) -> Iterator[tuple[Variant, ...]]:
    """Yield each set of `size` variants that belong to different stages."""
    return (chosen for chosen in combinations(variants, size) if len({item.stage for item in chosen}) == size)


def _fit_common_factor(terms: Floats, actual: Floats, tolerance: float, batch: ProbeBatch) -> Decomposition | None:
    """Explain `actual` as one factor times the sum of the columns of `terms`, or return None if none fits."""
    coefficients = fit_coefficients(terms.sum(axis=1, keepdims=True), actual, tolerance)
    return Decomposition(name_factor(coefficients[0], batch), coefficients[0]) if coefficients else None


def _fit_separate_terms(
    terms: Floats, actual: Floats, tolerance: float, batch: ProbeBatch, term_names: tuple[str, str]
) -> Decomposition | None:
    """Fit a coefficient for each term or, failing that, a common factor and a constant."""
    if coefficients := fit_coefficients(terms, actual, tolerance):
        return _name_coefficients(coefficients[0], coefficients[1], term_names, batch)
    coefficients = fit_coefficients(np.column_stack([terms.sum(axis=1), np.ones(len(terms))]), actual, tolerance)
    if not coefficients or not all(coefficients):
        return None
    factor, constant = coefficients
    offset = Difference(Cause.CONSTANT_OFFSET, f"is off by the constant {format_number(constant)}")
    return Decomposition([offset, *name_factor(factor, batch)], factor)


def decompose_entry(batch: ProbeBatch, actual: Floats, index: int | None, max_variants: int) -> Decomposition | None:
    """Return the simplest account of the results `actual` for the probes of `batch`, or None if there is none.

    `index` is the entry of the gradient that `actual` holds, with the bias last, or None for the cost. At most
    `max_variants` stages of the formula are varied at once.
    """
    feature_index = None if index == batch.X.shape[-1] else index
    if index is None:
        formula, variants, term_names = formulas.COST_FORMULA, formulas.COST_VARIANTS, _COST_TERM_NAMES
    else:
        formula, term_names = formulas.GRADIENT_FORMULA, _GRADIENT_TERM_NAMES
        variants = formulas.BIAS_GRADIENT_VARIANTS if feature_index is None else formulas.WEIGHT_GRADIENT_VARIANTS
    tolerance = LOOSE_TOLERANCE if index is None else TIGHT_TOLERANCE

    # Separate coefficients count as one more mistake, so they are tried after a common factor with one more variant.
    simpler_candidates: list[tuple[tuple[Variant, ...], Floats]] = []
    for size in range(max_variants + 1):
        candidates = []
        for chosen in _list_variant_sets(variants, size):
            terms = formulas.apply_variants(formula, chosen).compute_terms(batch, feature_index)
            if fit := _fit_common_factor(terms, actual, tolerance, batch):
                return Decomposition([variant.difference for variant in chosen] + fit.differences, fit.factor)
            candidates.append((chosen, terms))
        for chosen, terms in simpler_candidates:
            if fit := _fit_separate_terms(terms, actual, tolerance, batch, term_names):
                return Decomposition([variant.difference for variant in chosen] + fit.differences, fit.factor)
        simpler_candidates = candidates
    return None


def remove_implied(differences: Sequence[Sequence[Difference]]) -> list[list[Difference]]:
    """Return each entry's `differences` without those that follow from another difference of any entry."""
    causes = {difference.cause for entry in differences for difference in entry}
    implied_causes = {implied for cause in causes for implied in _IMPLIED_CAUSES.get(cause, [])}
    return [[difference for difference in entry if difference.cause not in implied_causes] for entry in differences]
