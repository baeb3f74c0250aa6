"""The terms that the weights multiply: the inputs themselves, their powers and their products."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from logreg_core import Scaler, fit_scaler
from logreg_core.arrays import Floats
from logreg_core.polynomial import Term, build_interaction_terms, build_polynomial_terms, count_terms, expand_terms
from logreg_core.scaling import Scaling, compute_max_distances, fit_robust_scaler
from logreg_lab import limits
from logreg_lab.data.config import TextPairs
from logreg_lab.data.schema import ColumnSchema, get_input_indices, get_input_names, get_numeric_input_indices
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text

PRIME_NOTE = "A prime (′) marks a column that is centred and scaled before its powers are taken."

_SUPERSCRIPTS = {1: "", 2: "²", 3: "³", 4: "⁴", 5: "⁵", 6: "⁶"}
# Distances are measured from a column's median, in units of its robust spread.
_MAX_DISTANCE_FOR_MEAN = 1e4  # a more distant value pulls the mean away from all other rows, so the median is used
_MAX_POWER_OF_DISTANCE = 1e240  # a larger term would risk overflow in the solvers
# Powers of an unscaled column are usable if its mean is within this many standard deviations of 0, and its standard
# deviation is within this range. Far from 0, a column's powers are nearly collinear.
_MAX_RAW_CENTER = 2
_MIN_RAW_SCALE = 1e-6
_MAX_RAW_SCALE = 1e6


@dataclass(frozen=True, eq=False)
class Terms:
    """The mapping from inputs to terms.

    Term k is the product of `(input[j] - scaler.centre[j]) / scaler.scale[j]` over the indices j in `factors[k]`.
    """

    input_names: tuple[str, ...]
    scaler: Scaler
    factors: tuple[Term, ...]
    dropped: tuple[Term, ...] = ()  # terms that were removed because they are collinear with the others

    @property
    def degree(self) -> int:
        """The largest number of factors in a term."""
        return max(map(len, self.factors))

    @property
    def has_scaled_inputs(self) -> bool:
        """Whether any input is centered or scaled before the products are taken. Its name then has a prime."""
        return not self.scaler.is_identity

    @property
    def names(self) -> list[str]:
        """The display name of each term, such as `age′² × size′`."""
        bases = [f"{name}′" if self.is_input_scaled(index) else name for index, name in enumerate(self.input_names)]
        return [
            " × ".join(bases[index] + _SUPERSCRIPTS[power] for index, power in Counter(term).items())
            for term in self.factors
        ]

    @property
    def parameter_names(self) -> list[str]:
        """The display name of each element of theta."""
        return [*(f"w: {name}" for name in self.names), "b"]

    def is_input_scaled(self, index: int) -> bool:
        """Return whether the input at `index` is centered or scaled before the products are taken."""
        return bool(self.scaler.centre[index] != 0 or self.scaler.scale[index] != 1)

    def drop_terms(self, indices: Collection[int]) -> Terms:
        """Return a copy in which the terms at `indices` are moved to `dropped`."""
        kept = tuple(term for index, term in enumerate(self.factors) if index not in indices)
        return replace(self, factors=kept, dropped=(*self.dropped, *(self.factors[index] for index in indices)))

    def build_matrix(self, X: Floats) -> Floats:
        """Return the (rows, terms) matrix for the rows of inputs `X`, or `X` itself if its columns are the terms."""
        return expand_terms(self.scaler.apply(X), self.factors)

    @np.errstate(all="ignore")
    def build_finite_matrix(self, X: Floats) -> Floats:
        """Like `build_matrix`, but raise InputError on overflow, which rows outside the training data can cause."""
        matrix = self.build_matrix(X)
        if not np.isfinite(matrix).all():
            most_extreme_index = np.abs(self.scaler.apply(X)).max(axis=0).argmax()
            raise _build_extreme_value_error(self.input_names[most_extreme_index], self.degree)
        return matrix


def build_terms(
    X: Floats,
    features: tuple[ColumnSchema, ...],
    degree: int,
    scaling: Scaling,
    weights: Floats | None,
    interactions: TextPairs = (),
    powers: Mapping[str, int] = frozendict(),
) -> Terms:
    """Return the polynomial and interaction terms for the training inputs `X`.

    `powers` gives single numeric features a degree of their own. Raise InputError if the terms exceed a size limit or
    would overflow.
    """
    factors = _build_factors(X, features, degree, interactions, powers)
    input_names = tuple(get_input_names(features))
    return Terms(input_names, _fit_input_scaler(X, input_names, factors, scaling, weights), factors)


def _build_factors(
    X: Floats, features: tuple[ColumnSchema, ...], degree: int, interactions: TextPairs, powers: Mapping[str, int]
) -> tuple[Term, ...]:
    """Return each term's input indices. If a size limit is exceeded, the error names the setting that caused it."""
    row_count, input_count = X.shape
    numeric_indices = get_numeric_input_indices(features)
    term_count = count_terms(input_count, len(numeric_indices), degree)
    subject = f"Degree {degree}, with {term_count:,} terms,"
    advice = "Lower the degree, or choose fewer features."
    limits.TERMS.check_amount(term_count, subject, advice)

    factors = build_polynomial_terms(input_count, numeric_indices, degree)
    input_indices = get_input_indices(features)
    for column, column_degree in powers.items():
        factors += tuple((input_indices[column].start,) * power for power in range(degree + 1, column_degree + 1))
        subject = f"The model with powers of {quote_text(column)}, of {len(factors):,} terms,"
        limits.TERMS.check_amount(len(factors), subject, advice)
    for first, second in interactions:
        products = build_interaction_terms(factors, input_indices[first], input_indices[second])
        factors = tuple(dict.fromkeys([*factors, *products]))
        subject = f"The model with {quote_text(first)} × {quote_text(second)}, of {len(factors):,} terms,"
        advice = "Remove an interaction, or choose features with fewer levels."
        limits.TERMS.check_amount(len(factors), subject, advice)
    limits.CELLS.check_amount(len(factors) * row_count, f"{subject} measured as rows × terms,", advice)
    return factors


def _fit_input_scaler(
    X: Floats, input_names: tuple[str, ...], factors: tuple[Term, ...], scaling: Scaling, weights: Floats | None
) -> Scaler:
    """Return the scaler that is applied before the products are taken. It changes only the inputs that have powers.

    Even if `scaling` is "none", such an input is standardized if its raw powers would be numerically unusable.
    """
    center, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
    squared_indices = [term[0] for term in factors if term == (term[0], term[0])]
    if not squared_indices:
        return Scaler(center, scale)
    columns = X[:, squared_indices]
    fitted = fit_scaler(columns, "standard" if scaling == "none" else scaling, weights=weights)
    medians = fit_robust_scaler(columns).centre
    max_distances = compute_max_distances(columns)
    for position, index in enumerate(squared_indices):
        max_term_degree = max(len(term) for term in factors if index in term)
        if max_distances[position] > _MAX_POWER_OF_DISTANCE ** (1 / max_term_degree):
            raise _build_extreme_value_error(input_names[index], max(term.count(index) for term in factors))
        if scaling == "none" and _are_raw_powers_usable(fitted.centre[position], fitted.scale[position]):
            continue
        is_mean_usable = max_distances[position] <= _MAX_DISTANCE_FOR_MEAN
        center[index] = fitted.centre[position] if is_mean_usable else medians[position]
        scale[index] = fitted.scale[position]
    return Scaler(center, scale)


def _are_raw_powers_usable(mean: float, standard_deviation: float) -> bool:
    """Return whether a column is near enough to 0, and of moderate enough scale, to be raised to powers unscaled."""
    return abs(mean) <= _MAX_RAW_CENTER * standard_deviation and _MIN_RAW_SCALE < standard_deviation < _MAX_RAW_SCALE


def _build_extreme_value_error(input_name: str, degree: int) -> InputError:
    return InputError(
        f"{quote_text(input_name)} has a value too far from the rest for degree {degree}. "
        "Correct it, or lower the degree."
    )
