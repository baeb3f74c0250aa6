import numpy as np
import pytest
from pytest import approx

from logreg_core import fit_exact, sigmoid
from logreg_core.hypotheses import compute_wald_statistic
from logreg_core.solvers.warm_start import compute_likelihood_ratio_statistics, fit_without_each_fold
from tests.core.oracles import fit_statsmodels
from tests.helpers import make_random_data

REMOVED_COLUMNS = [[0], [3], [1, 2], [0, 1, 2, 3]]
HYPOTHESES = [np.eye(5)[columns] for columns in REMOVED_COLUMNS]
FOLD_INDICES = np.arange(300) % 4


def make_hypothesis_data(seed, effect):
    """Return X, the same columns in random units, and y, on which column 0 has the weight `effect`."""
    rng = np.random.default_rng(seed)
    X, _ = make_random_data(seed, 300, 4)
    y = (rng.random(300) < sigmoid(effect * X[:, 0] - X[:, 1])).astype(float)
    return X, (X + 100) * 10.0 ** rng.integers(-5, 5, 4), y


def assert_fold_fits_match_statsmodels(X, y, folds_without_optimum):
    """Check that the fit without each fold is None for `folds_without_optimum`, and otherwise matches statsmodels."""
    folds = [(X[index == FOLD_INDICES], y[index == FOLD_INDICES], None) for index in range(4)]
    thetas = list(fit_without_each_fold(folds, fit_exact(X, y)))
    assert {index for index, theta in enumerate(thetas) if theta is None} == folds_without_optimum
    for index in set(range(4)) - folds_without_optimum:
        rows = index != FOLD_INDICES
        assert thetas[index] == approx(fit_statsmodels(X[rows], y[rows]).params, abs=1e-7)


@pytest.mark.parametrize("effect", [0, 1, 8])
@pytest.mark.parametrize("seed", range(5))
def test_likelihood_ratio_statistic_matches_a_refit(seed, effect):
    X, converted_X, y = make_hypothesis_data(seed, effect)
    full_likelihood = fit_statsmodels(X, y).llf
    reduced_likelihoods = [fit_statsmodels(np.delete(X, columns, axis=1), y).llf for columns in REMOVED_COLUMNS]
    statistics = compute_likelihood_ratio_statistics(converted_X, y, fit_exact(converted_X, y), HYPOTHESES)
    assert list(statistics) == approx(2 * (full_likelihood - np.array(reduced_likelihoods)), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("effect", [0, 1, 8])
@pytest.mark.parametrize("seed", range(5))
def test_wald_statistic_matches_statsmodels(seed, effect):
    X, converted_X, y = make_hypothesis_data(seed, effect)
    fit = fit_exact(converted_X, y)
    reference = fit_statsmodels(X, y)
    expected = [reference.wald_test(hypothesis, scalar=True).statistic for hypothesis in HYPOTHESES]
    assert [compute_wald_statistic(fit, hypothesis) for hypothesis in HYPOTHESES] == approx(expected, rel=1e-5)


@pytest.mark.parametrize("value", [3e3, 1e7, -1e12])
def test_likelihood_ratio_statistic_is_accurate_with_an_extreme_value(value):
    X, y = make_random_data(1)
    X[0, 0] = value
    fit = fit_exact(X, y)
    expected = [2 * len(y) * (fit_exact(np.delete(X, j, axis=1), y).cost - fit.cost) for j in range(3)]
    assert list(compute_likelihood_ratio_statistics(X, y, fit, np.eye(4)[:3, None])) == approx(expected, abs=1e-6)


def test_fit_without_a_fold_is_none_where_the_rest_is_separated():
    X, y = make_random_data(3, 300)
    positives_of_fold_0 = np.flatnonzero((y == 1) & (FOLD_INDICES == 0))
    negatives_of_fold_1 = np.flatnonzero((y == 0) & (FOLD_INDICES == 1))
    X[:, 2] = 0
    X[[*positives_of_fold_0[:2], *negatives_of_fold_1[:2]], 2] = 1
    assert_fold_fits_match_statsmodels(X, y, folds_without_optimum={0, 1})


def test_fit_without_a_fold_is_none_where_the_rest_has_a_constant_column():
    X, y = make_random_data(3, 300)
    X[:, 2] = (FOLD_INDICES == 3) & (np.arange(300) < 60)
    assert_fold_fits_match_statsmodels(X, y, folds_without_optimum={3})
