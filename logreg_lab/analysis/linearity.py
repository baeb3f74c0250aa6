"""Whether the log-odds are linear in each numeric feature: a test for its square and cube, and its binned log-odds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.hypotheses import ChiSquaredTest, adjust_p_values
from logreg_core.inference import Z_95
from logreg_core.linearity import (
    AddedColumnsTest,
    AddedColumnsTester,
    build_power_columns,
    compute_binned_shifts,
    find_max_degree,
    fit_with_added_columns,
)
from logreg_core.model import compute_logits
from logreg_core.objective import compute_root_variance
from logreg_core.solvers.collinearity import CollinearityError
from logreg_lab.analysis.calibration import choose_group_count
from logreg_lab.analysis.hypotheses import SIGNIFICANCE_LEVEL, run_hypothesis_tests, select_test_method
from logreg_lab.analysis.progress import collect_with_progress
from logreg_lab.analysis.validity import explain_missing_standard_errors
from logreg_lab.data.schema import get_numeric_input_indices
from logreg_lab.errors import InputError
from logreg_lab.training.optimum import fit_optimum
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback

type LinearityVerdict = Literal["curved", "possibly curved", "slightly curved", "no clear curve"]

# A cube depends on the few most extreme rows of a skewed feature, where the χ² approximation gives too small a p-value.
_CLEAR_EVIDENCE_LEVEL = 0.01
_MIN_IMPORTANT_DEPARTURE = 0.1  # in log-odds. A smaller curve changes a typical row's odds by less than about 10%
_CURVE_POINT_COUNT = 50


class NumericFeature(NamedTuple):
    """A feature with at least three distinct training values, so that its effect could be curved."""

    column: str
    input_index: int
    degree: int  # its highest power in the model
    max_degree: int  # the highest power that its distinct values allow, up to the cube


@dataclass(frozen=True)
class LinearityTest:
    """The test for adding the powers that one feature lacks, up to its `max_degree`."""

    feature: NumericFeature
    test: ChiSquaredTest  # with 0 degrees of freedom if no power is missing
    is_separated: bool  # whether the model with the powers has no optimum
    adjusted_p_value: float  # by Holm's method, over all the features that were tested. NaN if this one was not
    departure: float  # the estimated root mean square change in the log-odds, with each row weighted by f(1 − f)

    @property
    def verdict(self) -> LinearityVerdict:
        """What the test shows, after allowing for the number of tests and the size of the departure."""
        if not self.adjusted_p_value < SIGNIFICANCE_LEVEL:
            return "no clear curve"
        if self.departure < _MIN_IMPORTANT_DEPARTURE:
            return "slightly curved"
        return "curved" if self.adjusted_p_value < _CLEAR_EVIDENCE_LEVEL else "possibly curved"


@dataclass(frozen=True, eq=False)
class BinnedLogOdds:
    """A feature's observed and modelled log-odds, with the other inputs at their means."""

    bin_centres: Floats
    observed: Floats  # ±∞ for a bin that has only one class
    half_widths: Floats  # of the 95% intervals
    case_counts: Floats
    curve_values: Floats
    curve_log_odds: Floats


def list_numeric_features(problem: Problem) -> list[NumericFeature]:
    """Return the features whose effect could be curved, in the order of the dataset."""
    terms = problem.terms
    powers = [term for term in (*terms.factors, *terms.dropped) if len(set(term)) == 1]
    degrees = {term[0]: len(term) for term in sorted(powers, key=len)}
    features = [
        NumericFeature(terms.input_names[index], index, degrees[index], find_max_degree(problem.train.inputs[:, index]))
        for index in get_numeric_input_indices(problem.dataset.features)
    ]
    return [feature for feature in features if feature.max_degree > 1]


def run_linearity_tests(problem: Problem, progress: ProgressCallback | None = None) -> list[LinearityTest]:
    """Test each feature of `list_numeric_features`. Return no tests if `problem` has no valid standard errors."""
    if explain_missing_standard_errors(problem) or not (features := list_numeric_features(problem)):
        return []
    train, fit = problem.train, problem.require_optimum()
    test_columns: Callable[[Floats], AddedColumnsTest] = partial(_test_by_full_fit, problem)
    if select_test_method(problem) == "likelihood ratio":
        test_columns = AddedColumnsTester(train.X, train.y, fit, weights=train.weights).test_columns
    results = collect_with_progress(
        (_test_feature(problem, feature, test_columns) for feature in features), len(features), progress
    )

    p_values = np.array([test.p_value if test.df else math.nan for test, _ in results])
    is_tested = ~np.isnan(p_values)
    p_values[is_tested] = adjust_p_values(p_values[is_tested])
    # χ² is about Σ f(1 − f) × (the change in z)², of which `df` is expected from noise.
    variances = compute_root_variance(compute_logits(train.X, fit.theta)) ** 2
    information = float(np.average(variances, weights=train.weights)) * train.case_count
    return [
        LinearityTest(feature, test, is_separated, p_value, math.sqrt(max(0.0, test.chi2 - test.df) / information))
        for feature, (test, is_separated), p_value in zip(features, results, p_values.tolist(), strict=True)
    ]


def _test_feature(
    problem: Problem, feature: NumericFeature, test_columns: Callable[[Floats], AddedColumnsTest]
) -> AddedColumnsTest:
    """Apply `test_columns` to the powers that `feature` lacks. χ² is NaN if floating point cannot determine it."""
    degrees = range(feature.degree + 1, feature.max_degree + 1)
    if not degrees:
        return AddedColumnsTest(ChiSquaredTest(0.0, 0))
    failure = AddedColumnsTest(ChiSquaredTest(math.nan, len(degrees)))
    powers = build_power_columns(problem.train.inputs[:, feature.input_index], degrees)
    if not np.isfinite(powers).all():
        return failure
    try:
        return test_columns(powers)
    except CollinearityError, InputError:  # the model without the powers has an optimum, so the cause is rounding
        return failure


def _test_by_full_fit(problem: Problem, added: Floats) -> AddedColumnsTest:
    """Refit with the columns `added`, and test their weights by the method that is valid for `problem`."""
    train = problem.train
    X, fit = fit_with_added_columns(
        train.X, added, lambda X: fit_optimum(replace(train, X=X), None, problem.model_config)
    )
    hypothesis = np.eye(X.shape[1] + 1)[train.X.shape[1] : -1]
    if fit is None or fit.standard_errors is None:
        return AddedColumnsTest(ChiSquaredTest(math.nan, len(hypothesis)), is_separated=True)
    (test,) = run_hypothesis_tests(replace(problem, train=replace(train, X=X), optimum=fit), [hypothesis])
    return AddedColumnsTest(test)


def compute_binned_log_odds(problem: Problem, input_index: int) -> BinnedLogOdds:
    """Return the log-odds along the numeric input at `input_index`. Raise InputError if there is no optimum."""
    train, theta = problem.train, problem.require_optimum().theta
    bins = compute_binned_shifts(
        train.inputs[:, input_index],
        compute_logits(train.X, theta),
        train.y,
        choose_group_count(train.y, train.frequency_weights),
        weights=train.weights,
        is_sampled=train.has_sampling_weights,
    )

    def compute_model_log_odds(values: Floats) -> Floats:
        inputs = np.tile(problem.ranges.mean, (len(values), 1))
        inputs[:, input_index] = values
        return compute_logits(problem.terms.build_matrix(inputs), theta)

    curve_values = np.linspace(bins.centres[0], bins.centres[-1], _CURVE_POINT_COUNT)
    return BinnedLogOdds(
        bin_centres=bins.centres,
        observed=compute_model_log_odds(bins.centres) + bins.shifts,
        half_widths=Z_95 * bins.standard_errors,
        case_counts=bins.counts,
        curve_values=curve_values,
        curve_log_odds=compute_model_log_odds(curve_values),
    )
