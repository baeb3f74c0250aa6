"""A fitted model: everything that prediction needs, without the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints, split_row_blocks
from logreg_core.inference import Z_95, compute_z_standard_errors
from logreg_core.model import compute_logits, sigmoid
from logreg_lab.data.schema import ColumnSchema, Label
from logreg_lab.training.support import Combination
from logreg_lab.training.terms import Terms

_VARIANCE_EPSILON = 1e-6  # added to the variance of ranks, which is 0 for a constant column


@dataclass(frozen=True, eq=False)
class InputRanges:
    """The minimum, mean and maximum of each input over the training rows."""

    minimum: Floats
    mean: Floats
    maximum: Floats

    @property
    def is_indicator(self) -> Bools:
        """Whether each input runs from 0 to 1, as the inputs of a category do."""
        return np.asarray((self.minimum == 0) & (self.maximum == 1))

    def is_out_of_range(self, X: Floats) -> Bools:
        """Return whether each value in the rows of inputs `X` is outside its training range."""
        return (self.minimum > X) | (self.maximum < X)

    def select_plot_inputs(
        self, inputs: Floats | None = None, y: Floats | None = None, weights: Floats | None = None
    ) -> tuple[int, int]:
        """Return the indices of the two inputs to plot by default. Indicators and constants are the last choice.

        Given rows and more than two inputs, these are the input that best predicts `y` and the one that adds most to
        it. The selection uses ranks, so that an outlier cannot decide it.
        """
        if inputs is None or y is None or len(self.mean) <= 2:
            equal_scores = np.zeros(len(self.mean))
            first = self._select_best_input(equal_scores)
            return first, self._select_best_input(equal_scores, excluded_index=first)
        covariance = np.cov([_compute_ranks(column) for column in (*inputs.T, y)], aweights=weights, bias=True)
        first = self._select_best_input(_compute_explained_variances(covariance))
        # Regress the first input out of the others and of y.
        covariance -= np.outer(covariance[first], covariance[first]) / (covariance[first, first] + _VARIANCE_EPSILON)
        return first, self._select_best_input(_compute_explained_variances(covariance), excluded_index=first)

    def _select_best_input(self, scores: Floats, excluded_index: int = -1) -> int:
        """Return the index with the highest score, avoiding `excluded_index`, then constants, then indicators."""
        is_excluded = np.arange(len(scores)) == excluded_index
        is_constant = self.minimum == self.maximum
        return int(np.lexsort([-scores, self.is_indicator, is_constant, is_excluded])[0])


def _compute_ranks(values: Floats) -> Ints:
    """Return twice the mid-rank of each value, up to a constant. Tied values have equal ranks."""
    ordered = np.sort(values)
    return np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")


def _compute_explained_variances(covariance: Floats) -> Floats:
    """Return the variance of the last variable in `covariance` that each of the others explains on its own."""
    return np.asarray(covariance[-1, :-1] ** 2 / (covariance.diagonal()[:-1] + _VARIANCE_EPSILON))


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A model's schema, terms and parameters. Its methods take rows of inputs in original units."""

    label: Label
    features: tuple[ColumnSchema, ...]
    terms: Terms
    ranges: InputRanges
    theta: Floats  # one weight for each term, then b
    threshold: float = 0.5
    covariance_factor: Floats | None = None  # F such that F.T @ F is the covariance of theta, if that is known
    unsupported: tuple[Combination, ...] = ()  # levels and combinations of levels with no training rows

    @np.errstate(all="ignore")
    def compute_z(self, X: Floats) -> Floats:
        """Return the logit z of each row of `X`. It is NaN where a row is too extreme to compute."""
        return np.concatenate([compute_logits(block, self.theta) for block in self._generate_term_blocks(X)])

    def compute_probability_interval(self, X: Floats) -> Floats | None:
        """Return the 95% interval of each row's probability, with shape (2, rows): lower bounds, then upper bounds.

        The bounds are NaN where z is. Return None if the covariance is unknown.
        """
        if self.covariance_factor is None:
            return None
        with np.errstate(all="ignore"):
            blocks = self._generate_term_blocks(X)
            errors = np.concatenate([compute_z_standard_errors(block, self.covariance_factor) for block in blocks])
            z_bounds = self.compute_z(X) + np.outer([-Z_95, Z_95], errors)
        return np.where(np.isnan(z_bounds), np.nan, sigmoid(np.nan_to_num(z_bounds)))

    def _generate_term_blocks(self, X: Floats) -> Iterator[Floats]:
        """Yield the term matrix of `X` in blocks of rows, to bound the memory used."""
        for rows in split_row_blocks(len(X), len(self.theta)):
            yield self.terms.build_matrix(X[rows])
