"""The test for added powers and the binned log-odds, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

from logreg_core import fit_exact
from logreg_core.hypotheses import adjust_p_values
from logreg_core.linearity import AddedColumnsTester, build_power_columns, compute_binned_shifts, find_max_degree


def simulate_curved_data(row_count=300):
    """Return two columns of multiples of 1/64, which an offset does not round, and labels that curve in the first."""
    rng = np.random.default_rng(0)
    X = np.round(64 * rng.normal(size=(row_count, 2))) / 64
    return X, (rng.random(row_count) < expit(0.4 * X[:, 0] ** 2 + X[:, 1] - 0.5)).astype(float)


def fit_glm(X, y, **options):
    return sm.GLM(y, X, family=sm.families.Binomial(), **options).fit(tol=1e-13)


def compute_expected_statistic(X, y, added):
    design = sm.add_constant(X)
    return fit_glm(design, y).deviance - fit_glm(np.column_stack([design, added]), y).deviance


def run_power_test(X, y, degrees=(2, 3)):
    return AddedColumnsTester(X, y, fit_exact(X, y)).test_columns(build_power_columns(X[:, 0], degrees))


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (2.0**30, 1), (0, 2.0**-400), (2.0**20, 2.0**400)])
def test_statistic_matches_statsmodels_at_any_offset_and_scale(offset, scale):
    X, y = simulate_curved_data()
    expected = compute_expected_statistic(X, y, X[:, :1] ** [2, 3])
    assert run_power_test((X + offset) * scale, y).test.chi2 == approx(expected, rel=1e-6)


def test_each_test_is_independent_of_the_previous_one():
    X, y = simulate_curved_data(70_000)  # more than one block
    tester = AddedColumnsTester(X, y, fit_exact(X, y))
    tester.test_columns(build_power_columns(X[:, 0], (2, 3)))
    result = tester.test_columns(build_power_columns(X[:, 1], (2,)))
    assert result.test.chi2 == approx(compute_expected_statistic(X, y, X[:, 1] ** 2), abs=1e-6)


def test_square_that_is_already_a_column_is_not_counted():
    X, y = simulate_curved_data()
    X = np.column_stack([X, X[:, 0] ** 2])
    test = run_power_test(X, y).test
    assert (test.chi2, test.df) == approx((compute_expected_statistic(X, y, X[:, 0] ** 3), 1))


def test_powers_that_separate_the_classes_remove_the_whole_deviance():
    X, _ = simulate_curved_data()
    y = (np.abs(X[:, 0]) > 1).astype(float)
    assert run_power_test(X, y).test.chi2 == approx(fit_glm(sm.add_constant(X), y).deviance)


def test_level_with_one_class_gives_the_limit_of_the_statistic():
    X = np.repeat([0.0, 1, 2], 10)[:, None]
    y = np.array([1] * 5 + [0] * 15 + [1] * 5 + [0] * 5, float)
    expected = fit_glm(sm.add_constant(X), y).deviance - 40 * np.log(2)  # 20 rows remain, each with probability 1/2
    (test, is_separated) = run_power_test(X, y, degrees=(2,))
    assert (test.chi2, is_separated) == (approx(expected), True)


@pytest.mark.parametrize(("values", "expected"), [([5, 5], 0), ([1, 2, 1], 1), ([1, 2, 3, 1], 2), (range(9), 3)])
def test_max_degree_is_one_less_than_the_number_of_distinct_values(values, expected):
    assert find_max_degree(np.array(values, float)) == expected


def test_binned_shifts_match_a_regression_with_an_offset():
    X, y = simulate_curved_data()
    values, z = X[:, 0].round().clip(-1, 1), 3 * X[:, 1] - 9
    expected = fit_glm((values[:, None] == [-1, 0, 1]).astype(float), y, offset=z + 9)
    bins = compute_binned_shifts(values, z, y, bin_count=4)
    assert np.array([bins.shifts - 9, bins.standard_errors]) == approx(np.array([expected.params, expected.bse]), 1e-5)


def test_bin_with_one_class_has_an_infinite_shift():
    bins = compute_binned_shifts(np.repeat([0.0, 1, 2], 2), np.zeros(6), np.array([0.0, 0, 0, 1, 1, 1]), bin_count=4)
    assert bins.shifts.tolist() == [-np.inf, 0, np.inf]


def test_adjusted_p_values_match_statsmodels():
    p_values = np.array([0.04, 0.001, 0.6, 0.03, 0.7])
    assert adjust_p_values(p_values) == approx(multipletests(p_values, method="holm")[1])
