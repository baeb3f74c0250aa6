"""Row weights: integer weights must act like repeated rows, and fractional ones must match other libraries."""

from dataclasses import astuple
from typing import NamedTuple

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from logreg_core import CollinearityError, SeparationError, cost, fit_exact, fit_scaler, gradient_descent
from logreg_core.convergence import ReferenceOptimum
from logreg_core.objective import Objective
from tests.core.helpers import compute_theta_gradient
from tests.core.oracles import append_ones
from tests.helpers import make_random_data

THETA = np.array([0.3, -1, 2, 0.1])
TABLE_X = [[0], [0], [1], [1]]
TABLE_Y = [0, 1, 0, 1]
WEIGHT_SCALES = [1e-6, 1, 1e6]


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None


def make_weighted_rows(seed, row_count=60):
    """Return rows with integer weights. The first has weight 0, and values that would spoil any result."""
    X, y = make_random_data(seed, row_count)
    counts = np.random.default_rng(seed).integers(0, 6, row_count)
    counts[:2] = 0, 3
    X[0] = 1e9
    return Rows(X, y, counts)


def repeat_rows(rows):
    return Rows(rows.X.repeat(rows.weights, axis=0), rows.y.repeat(rows.weights), None)


def make_fractional_rows():
    X, y = make_random_data(3, 3000)
    return Rows(X * [1, 50, 0.1] + 20, y, np.random.default_rng(3).lognormal(size=3000))


@pytest.fixture(scope="module", params=[60, 2_000, 90_000])  # the largest spans two blocks without its zero weights
def equivalent_rows(request):
    """A pair of `Rows` with the same cases: one with integer weights, and one with repeated rows."""
    weighted = make_weighted_rows(request.param, request.param)
    return weighted, repeat_rows(weighted)


def assert_same_result(compute, equivalent_rows):
    """Check that `compute(X, y, weights)` gives the same values on the weighted rows as on the repeated ones."""
    actual, expected = (compute(*rows) for rows in equivalent_rows)
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("l2", [0, 4])
def test_weighted_exact_fit_equals_that_of_repeated_rows(equivalent_rows, l2):
    actual, expected = (fit_exact(X, y, l2=l2, weights=weights) for X, y, weights in equivalent_rows)
    np.testing.assert_allclose([*actual.theta, actual.cost], [*expected.theta, expected.cost], rtol=1e-8, atol=1e-11)
    np.testing.assert_allclose(
        np.hypot.reduce(actual.covariance_factor), np.hypot.reduce(expected.covariance_factor), rtol=1e-6
    )


@pytest.mark.parametrize("l2", [0, 4])
@pytest.mark.parametrize("initial_w", [THETA[:-1], [900, 0, 0]])
def test_weighted_descent_equals_that_of_repeated_rows(equivalent_rows, initial_w, l2):
    def compute_history(X, y, weights):
        run = gradient_descent(X, y, 0.3, 5, initial_w, l2=l2, weights=weights)
        return np.append(run.costs, run.path[-1])

    assert_same_result(compute_history, equivalent_rows)


@pytest.mark.parametrize("scaling", ["standard", "range"])
def test_weighted_scaler_equals_that_of_repeated_rows(equivalent_rows, scaling):
    assert_same_result(lambda X, _, weights: astuple(fit_scaler(X, scaling, weights=weights)), equivalent_rows)


@pytest.mark.parametrize("l2", [0, 4])
def test_weighted_cost_equals_that_of_repeated_rows(equivalent_rows, l2):
    assert_same_result(lambda X, y, weights: cost(X, y, THETA[:-1], THETA[-1], l2=l2, weights=weights), equivalent_rows)


@pytest.mark.parametrize("l2", [0, 4])
def test_weighted_gradient_equals_that_of_repeated_rows(equivalent_rows, l2):
    def compute_gradient(X, y, weights):
        return compute_theta_gradient(X, y, THETA, l2=l2, weights=weights)

    assert_same_result(compute_gradient, equivalent_rows)


@pytest.mark.parametrize("l2", [0, 4])
def test_weighted_curvature_equals_that_of_repeated_rows(equivalent_rows, l2):
    def compute_curvatures(X, y, weights):
        return Objective.from_data(X, y, l2, weights).compute_max_curvatures()

    assert_same_result(compute_curvatures, equivalent_rows)


def test_weighted_reference_optimum_equals_that_of_repeated_rows():
    def measure_reference(X, y, weights):
        scaler = fit_scaler(X, weights=weights)
        objective = Objective.from_data(scaler.apply(X), y, weights=weights)
        reference = ReferenceOptimum.from_fit(fit_exact(X, y, weights=weights), X, objective, scaler)
        errors = [reference.compute_probability_error(np.ones(4)), *reference.compute_parameter_errors(np.ones(4))]
        return [reference.min_curvature, reference.max_curvature, *errors]

    rows = make_weighted_rows(0)
    positive_rows = [array[rows.weights > 0] for array in rows]
    assert measure_reference(*positive_rows) == pytest.approx(measure_reference(*repeat_rows(rows)))


@pytest.mark.parametrize("value", [1e12, -1e12, 1e100, -1e100])
def test_weighted_extreme_value_equals_repeated_rows(value):
    rows = make_weighted_rows(1)
    rows.X[1, 0] = value
    actual, expected = (fit_exact(X, y, weights=weights) for X, y, weights in (rows, repeat_rows(rows)))
    np.testing.assert_allclose(actual.theta, expected.theta, rtol=1e-6)
    np.testing.assert_allclose(actual.standard_errors, expected.standard_errors, rtol=1e-6)


@pytest.mark.parametrize(
    "counts",
    [(9, 2, 4, 7), (9e12, 2e12, 4e12, 7e12), (3e9, 2, 4e9, 7), (3e9, 1e9, 4, 7), (4, 7, 3e9, 1e9), (8e9, 3, 4, 7)],
)
def test_two_by_two_table_has_the_closed_form_fit(counts):
    a, b, c, d = counts
    fit = fit_exact(TABLE_X, TABLE_Y, weights=counts)
    np.testing.assert_allclose(fit.theta, [logit(d / (c + d)) - np.log(b / a), np.log(b / a)], rtol=1e-6)
    np.testing.assert_allclose(fit.standard_errors**2, [1 / a + 1 / b + 1 / c + 1 / d, 1 / a + 1 / b], rtol=1e-5)


def test_separation_error_counts_each_row_by_its_weight():
    with pytest.raises(SeparationError, match="1,700 rows are perfectly predicted"):
        fit_exact(TABLE_X, TABLE_Y, weights=[5, 3, 0, 1700])


@pytest.mark.parametrize(
    ("weights", "error", "message"),
    [([5, 0, 2, 0], SeparationError, "same class"), ([5, 3, 0, 0], CollinearityError, "is constant")],
)
def test_rows_of_weight_zero_do_not_create_an_optimum(weights, error, message):
    with pytest.raises(error, match=message):
        fit_exact(TABLE_X, TABLE_Y, weights=weights)


@pytest.mark.parametrize("scale", WEIGHT_SCALES)
def test_fractional_weights_match_statsmodels(scale):
    X, y, weights = make_fractional_rows()
    fit = fit_exact(X, y, weights=scale * weights)
    expected = sm.GLM(y, append_ones(X), sm.families.Binomial(), freq_weights=weights).fit(tol=1e-12)
    np.testing.assert_allclose(fit.theta, expected.params, rtol=1e-6)
    np.testing.assert_allclose(fit.standard_errors * scale**0.5, expected.bse, rtol=1e-6)


@pytest.mark.parametrize("scale", WEIGHT_SCALES)
def test_fractional_weights_with_l2_match_scikit_learn(scale):
    X, y, weights = make_fractional_rows()
    fit = fit_exact(X, y, l2=10 * scale, weights=scale * weights)
    expected = LogisticRegression(alpha=10, solver="newton-cholesky", tol=1e-12).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(fit.theta, np.append(expected.coef_, expected.intercept_), rtol=1e-6)
