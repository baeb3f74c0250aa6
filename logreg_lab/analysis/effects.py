"""How the predicted probability depends on each feature, with the other features held at their means."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_core.polynomial import Term
from logreg_lab.analysis.hypotheses import compute_redundant_term_span
from logreg_lab.analysis.models import build_exact_model
from logreg_lab.data.schema import ColumnSchema, get_input_indices
from logreg_lab.formatting import format_number
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.problem import Problem
from logreg_lab.training.support import Combination, find_seen_levels, match_unsupported
from logreg_lab.training.term_features import TermFeatures

MAX_PARTNER_VALUES = 5  # lines in the plot of a feature that has an interaction
_TYPICAL_QUANTILES = (0.1, 0.5, 0.9)
_GRID_SIZE = 61
_GRID_MARGIN = 3  # the grid extends at most this many typical ranges past the typical values, to exclude outliers
_MIN_LABEL_DIGITS = 4
_MAX_LABEL_DIGITS = 16
_MIN_DEPENDENCY_COEFFICIENT = 1e-6  # a smaller standardised coefficient in a linear dependency is rounding error


@dataclass(frozen=True, eq=False)
class FeatureValues:
    """Selected values of one feature."""

    inputs: Floats  # shape (values, the feature's inputs)
    labels: list[str]


@dataclass(frozen=True, eq=False)
class PredictedProbabilities:
    """Probabilities over a feature's values and its partner's, with NaN where a combination has no training rows."""

    probabilities: Floats  # shape (the partner's values or 1, the feature's values)
    intervals: Floats | None  # shape (2, *probabilities.shape): the lower and upper 95% bounds


@dataclass(frozen=True, eq=False)
class FeatureEffect:
    """The predicted probability as one feature varies."""

    feature: ColumnSchema
    typical_values: FeatureValues  # a category's levels, or a number's rounded 10th, 50th and 90th percentiles
    at_typical_values: PredictedProbabilities
    grid: Floats | None  # evenly spaced values, for a number with more than two values
    on_grid: PredictedProbabilities | None
    partner: str  # the first feature that it interacts with, or ""
    partner_labels: list[str]  # of the partner's typical values, or [""]
    is_collinear: bool  # whether the other features partly determine it
    unsupported: tuple[Combination, ...]  # omitted from the plot, because they have no training rows

    @property
    def probability_range(self) -> float:
        """The largest change in probability across the typical values, at any one value of the partner."""
        probabilities = self.at_typical_values.probabilities
        return float(np.nanmax(np.fmax.reduce(probabilities, axis=1) - np.fmin.reduce(probabilities, axis=1)))


def compute_effects(problem: Problem) -> list[FeatureEffect]:
    """Return the effect, under the exact fit, of each feature that varies in the training rows."""
    dataset = problem.dataset
    model = build_exact_model(problem)
    input_indices = get_input_indices(dataset.features)
    collinear_columns = _find_collinear_columns(problem)
    typical_values: dict[str, FeatureValues] = {}
    grids: dict[str, Floats | None] = {}
    for feature in dataset.features:
        column = feature.column
        typical_values[column], grids[column] = _select_feature_values(problem, feature, input_indices[column])

    def predict_over_inputs(column: str, inputs: Floats, partner: str) -> PredictedProbabilities:
        """Predict for each row of `inputs` of `column` and each typical value of `partner`, the rest at their means."""
        partner_inputs = typical_values[partner].inputs[:MAX_PARTNER_VALUES] if partner else np.empty((1, 0))
        X = np.tile(model.ranges.mean, (len(partner_inputs), len(inputs), 1))
        X[:, :, input_indices[column]] = inputs
        if partner:
            X[:, :, input_indices[partner]] = partner_inputs[:, None]
        return _predict_supported(model, X)

    def build_effect(feature: ColumnSchema) -> FeatureEffect:
        column = feature.column
        grid = grids[column]
        partner = next((other for pair in dataset.pairs if column in pair for other in pair if other != column), "")
        return FeatureEffect(
            feature=feature,
            typical_values=typical_values[column],
            at_typical_values=predict_over_inputs(column, typical_values[column].inputs, partner),
            grid=grid,
            on_grid=None if grid is None else predict_over_inputs(column, grid[:, None], partner),
            partner=partner,
            partner_labels=typical_values[partner].labels if partner else [""],
            is_collinear=column in collinear_columns,
            unsupported=tuple(
                combination for combination in model.unsupported if dict(combination).keys() <= {column, partner}
            ),
        )

    return [build_effect(feature) for feature in dataset.features if len(typical_values[feature.column].labels) > 1]


def _predict_supported(model: FittedModel, X: Floats) -> PredictedProbabilities:
    """Predict for `X`, of shape (partner values, feature values, inputs), with NaN for unsupported combinations."""
    shape = X.shape[:2]
    rows = X.reshape(-1, X.shape[2])
    probabilities = sigmoid(np.nan_to_num(model.compute_z(rows)))
    for mask in match_unsupported(model.features, model.unsupported, rows).values():
        probabilities[mask] = np.nan
    intervals = model.compute_probability_interval(rows)
    if intervals is not None:
        intervals = np.where(np.isnan(probabilities), np.nan, intervals).reshape(2, *shape)
    return PredictedProbabilities(probabilities.reshape(shape), intervals)


def _select_feature_values(
    problem: Problem, feature: ColumnSchema, indices: range
) -> tuple[FeatureValues, Floats | None]:
    """Return the typical values of `feature`, whose inputs are at `indices`, and a grid if it is continuous."""
    if not feature.levels:
        return _select_numeric_values(problem, indices.start)
    seen = np.flatnonzero(find_seen_levels(problem.ranges.mean[indices]))
    indicators = np.eye(len(feature.levels))[seen, 1:]  # the reference level has no input
    return FeatureValues(indicators, [feature.levels[index] for index in seen]), None


def _select_numeric_values(problem: Problem, input_index: int) -> tuple[FeatureValues, Floats | None]:
    """Return the typical values of a numeric input, and a grid if it has more than two values."""
    minimum, maximum = problem.ranges.minimum[input_index], problem.ranges.maximum[input_index]
    values, weights = problem.train.sample_input(input_index)
    if ((values == minimum) | (values == maximum)).all():
        return _label_numbers(np.unique([minimum, maximum])), None

    low, median, high = np.quantile(values, _TYPICAL_QUANTILES, weights=weights, method="inverted_cdf")
    if low == high:
        low, high = minimum, maximum
    decimal_count = 1 - math.floor(math.log10(high - low))  # two significant digits of the typical range
    rounded = [round(float(value), decimal_count) + 0.0 for value in (low, median, high)]  # + 0.0 turns -0.0 into 0.0
    margin = _GRID_MARGIN * (high - low)
    grid = np.linspace(max(minimum, low - margin), min(maximum, high + margin), _GRID_SIZE)
    return _label_numbers(np.unique(rounded)), grid


def _label_numbers(values: Floats) -> FeatureValues:
    """Label `values` with the fewest significant digits that keep them distinct."""
    for digits in range(_MIN_LABEL_DIGITS, _MAX_LABEL_DIGITS + 1):
        labels = [format_number(value, digits) for value in values.tolist()]
        if len(set(labels)) == len(labels):
            break
    return FeatureValues(values[:, None], labels)


def find_term_dependencies(problem: Problem) -> dict[Term, set[Term]]:
    """Return the model's terms that each dropped term is a linear combination of. A constant term has none."""
    terms = problem.terms
    if not terms.dropped:
        return {}
    # One row per dropped term, and one column per kept term.
    depends_on = np.abs(compute_redundant_term_span(problem).coefficients) > _MIN_DEPENDENCY_COEFFICIENT
    return {term: set(compress(terms.factors, row)) for term, row in zip(terms.dropped, depends_on, strict=True)}


def _find_collinear_columns(problem: Problem) -> set[str]:
    """Return the features that have a term in a linear dependency. A constant term does not count as one."""
    dependencies = find_term_dependencies(problem)
    involved = tuple(term for dropped, kept in dependencies.items() if kept for term in (dropped, *kept))
    return {column for group in TermFeatures.from_terms(problem.dataset.features, involved).groups for column in group}
