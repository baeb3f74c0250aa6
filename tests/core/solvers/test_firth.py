import numpy as np
import pytest
from firthmodels import FirthLogisticRegression
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.datasets import load_breast_cancer

from logreg_core import CollinearityError, SeparationError, fit_exact, fit_firth
from logreg_core.cancellation import install_cancellation_check
from logreg_core.solvers.firth import build_augmented_data
from tests.core.helpers import make_quasi_separated_data
from tests.core.oracles import append_ones, compute_penalised_deviance
from tests.helpers import make_random_data


@pytest.mark.parametrize("seed", range(6))
def test_fit_of_separated_data_matches_firthmodels(seed):
    X, y = make_quasi_separated_data(seed)
    with pytest.raises(SeparationError):
        fit_exact(X, y)
    expected = FirthLogisticRegression(max_iter=200, gtol=1e-8, xtol=1e-8).fit(X, y)
    assert fit_firth(X, y).theta == approx(np.append(expected.coef_, expected.intercept_), abs=1e-6)


@pytest.mark.slow
def test_penalised_score_vanishes_on_separated_data_with_large_counts():
    for seed in range(30):
        X, _ = make_random_data(seed, 60, 4)
        y = (X[:, 0] > 0).astype(float)
        counts = np.random.default_rng(seed).integers(1, 10**6, 60)
        A = append_ones(X)
        z = A @ fit_firth(X, y, weights=counts).theta
        variances = counts * expit(z) * expit(-z)
        covariance = np.linalg.inv(A.T * variances @ A)
        leverages = variances * (A @ covariance * A).sum(axis=1)
        score = A.T @ (counts * np.where(y, expit(-z), -expit(z)) + leverages * (0.5 - expit(z)))
        assert score @ covariance @ score == approx(0, abs=1e-10), seed


@pytest.mark.parametrize(
    ("row_count", "extreme_count", "value"),
    [(200, 1, 1e3), (200, 1, 1e9), (60, 1, 300), (200, 5, 1e3), (3000, 1, 1e5), (40, 1, 1e12)],
)
def test_fit_finds_the_lower_of_the_two_minima_that_extreme_values_cause(row_count, extreme_count, value):
    rng = np.random.default_rng(row_count)
    X = rng.normal(size=(row_count, 2))
    y = (rng.random(row_count) < expit(X @ [2, -1])).astype(float)
    X[np.flatnonzero(y)[:extreme_count], 0] = value

    def find_local_minimum(scales):
        return minimize(lambda theta: compute_penalised_deviance(X, y, theta * scales), [2, -1, 0]).fun

    ordinary_minimum = find_local_minimum([1, 1, 1])
    tiny_weight_minimum = find_local_minimum([1 / value, 1, 1])
    assert abs(ordinary_minimum - tiny_weight_minimum) > 1
    deviance = compute_penalised_deviance(X, y, fit_firth(X, y).theta)
    assert deviance == approx(min(ordinary_minimum, tiny_weight_minimum), abs=1e-5)


def test_wisconsin_fit_is_a_lower_minimum_than_firthmodels_finds_from_zero():
    X, y = load_breast_cancer(return_X_y=True)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    theta = fit_firth(X, y).theta
    from_zero = FirthLogisticRegression(max_iter=500).fit(X, y)
    from_zero_deviance = compute_penalised_deviance(X, y, np.append(from_zero.coef_, from_zero.intercept_))
    assert compute_penalised_deviance(X, y, theta) < from_zero_deviance - 4
    correction = FirthLogisticRegression(max_iter=500).fit(X, y, offset=X @ theta[:-1] + theta[-1])
    assert correction.coef_ == approx(0, abs=1e-4)


def test_two_by_two_table_gains_half_a_case_per_cell():
    fit = fit_firth([[0], [0], [1], [1]], [0, 1, 0, 1], weights=[7, 3, 0, 5])
    probabilities = np.array([3.5 / 11, 5.5 / 6])
    variances = 1 / (np.array([10, 5]) * probabilities * (1 - probabilities))
    assert (fit.b, fit.b + fit.w[0]) == approx(logit(probabilities), abs=1e-8)
    assert fit.standard_errors == approx(np.sqrt([variances.sum(), variances[0]]))


def test_weighted_fit_equals_that_of_repeated_rows():
    X, y = make_quasi_separated_data(2, 3000)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    expected = fit_firth(X.repeat(counts, axis=0), y.repeat(counts))
    assert fit_firth(X, y, weights=counts).theta == approx(expected.theta, abs=1e-7)


def test_fit_is_equivariant_under_a_change_of_units():
    X, y = make_quasi_separated_data(3)
    scales = np.array([1e-9, 1e7, 3])
    converted_X = (X + np.array([0, 2e4, -5])) * scales
    assert fit_firth(converted_X, y).w * scales == approx(fit_firth(X, y).w, rel=1e-6)


def test_fit_is_the_unpenalised_optimum_of_the_augmented_data():
    X, y = make_quasi_separated_data(4)
    fit = fit_firth(X, y)
    augmented_X, augmented_y, weights = build_augmented_data(X, y, fit)
    assert weights.sum() == approx(len(y) + len(fit.theta))
    assert fit_exact(augmented_X, augmented_y, weights=weights).theta == approx(fit.theta, abs=1e-6)


def test_redundant_columns_raise_a_collinearity_error_that_lists_them():
    X, y = make_quasi_separated_data(0)
    with pytest.raises(CollinearityError) as caught:
        fit_firth(np.column_stack([X, X[:, 0] - 2 * X[:, 2], np.full(len(y), 7)]), y)
    assert caught.value.redundant == {3: (0, 2), 4: ()}


def test_cancellation_check_can_abort_the_fit():
    def cancel():
        raise InterruptedError

    with install_cancellation_check(cancel), pytest.raises(InterruptedError):
        fit_firth(*make_quasi_separated_data(0))
