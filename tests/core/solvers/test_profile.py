"""Profile intervals and likelihood-ratio tests of Firth's fit, against firthmodels and a multi-start scipy search."""

from pathlib import Path

import numpy as np
import pytest
from firthmodels import FirthLogisticRegression
from pytest import approx
from scipy.stats import chi2

from logreg_core import fit_firth
from logreg_core.solvers.profile import ProfileLikelihood
from tests.core.helpers import compute_profile_intervals, make_quasi_separated_data
from tests.core.oracles import compute_penalised_deviance, minimise_penalised_deviance
from tests.helpers import SIX_X, SIX_Y, make_random_data

CRITICAL_VALUE = chi2.isf(0.05, 1)


def make_completely_separated_data(seed):
    """Return X and y: the six-point example for `seed` 0, or else random rows labelled by the sign of column 0."""
    if seed == 0:
        return np.array(SIX_X), np.array(SIX_Y)
    X, _ = make_random_data(seed, 25, 2)
    return X, (X[:, 0] > 0).astype(float)


@pytest.fixture(scope="module")
def multimodal_data():
    """Forty simulated rows, completely separated, on which the profile nearest the fit gives too narrow an interval."""
    table = np.loadtxt(Path(__file__).with_name("data") / "separated_profile.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


@pytest.fixture(scope="module")
def multimodal_intervals(multimodal_data):
    return compute_profile_intervals(*multimodal_data)


def compute_profile_statistic(X, y, index, value):
    """Return the penalised likelihood-ratio χ² for theta[index] = value, from several starts."""
    theta = fit_firth(X, y).theta
    rng = np.random.default_rng(0)
    starts = [scale * theta * rng.uniform(0.7, 1.3, len(theta)) for scale in np.geomspace(0.5, 12, 8)]
    with np.errstate(all="ignore"):
        minimum = np.nanmin([minimise_penalised_deviance(X, y, start, {index: value}) for start in starts])
    return minimum - compute_penalised_deviance(X, y, theta)


@pytest.mark.parametrize("seed", range(6))
def test_intervals_match_firthmodels(seed):
    X, y = make_quasi_separated_data(seed)
    expected = FirthLogisticRegression(max_iter=200, gtol=1e-8, xtol=1e-8).fit(X, y)
    assert compute_profile_intervals(X, y) == approx(expected.conf_int(method="pl", max_iter=200, tol=1e-8), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_bounds_under_complete_separation_have_the_critical_statistic(seed):
    X, y = make_completely_separated_data(seed)
    theta = fit_firth(X, y).theta
    min_deviance = compute_penalised_deviance(X, y, theta)
    assert min_deviance == approx(minimise_penalised_deviance(X, y, np.zeros_like(theta), {}), abs=1e-6)
    for index, (low, high) in enumerate(compute_profile_intervals(X, y)):
        assert low < theta[index] < high
        for bound in (low, high):
            deviance = min(minimise_penalised_deviance(X, y, scale * theta, {index: bound}) for scale in (0, 1, 4))
            assert deviance - min_deviance == approx(CRITICAL_VALUE, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("index", range(3))
def test_bounds_of_a_multimodal_profile_have_the_critical_statistic(multimodal_data, multimodal_intervals, index):
    statistics = [compute_profile_statistic(*multimodal_data, index, bound) for bound in multimodal_intervals[index]]
    assert statistics == approx([CRITICAL_VALUE] * 2, abs=1e-3)


def test_unconfirmed_bound_is_nan(multimodal_data, multimodal_intervals, monkeypatch):
    monkeypatch.setattr("logreg_core.solvers.profile._MAX_ROUNDS", 1)  # no round is left to confirm a bound that moved
    intervals = compute_profile_intervals(*multimodal_data)
    is_unconfirmed = np.isnan(intervals)
    assert is_unconfirmed.any()
    assert intervals[~is_unconfirmed] == approx(multimodal_intervals[~is_unconfirmed])


def test_weighted_intervals_equal_those_of_repeated_rows():
    X, y = make_quasi_separated_data(2, 3000)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    expected = compute_profile_intervals(X.repeat(counts, axis=0), y.repeat(counts))
    assert compute_profile_intervals(X, y, weights=counts.astype(float)) == approx(expected, abs=1e-6)


def test_intervals_are_equivariant_under_a_change_of_units():
    X, y = make_quasi_separated_data(3)
    scales = np.array([1e-9, 1e7, 3])
    converted_intervals = compute_profile_intervals((X + np.array([0, 2e4, -5])) * scales, y)
    assert converted_intervals[:-1] * scales[:, None] == approx(compute_profile_intervals(X, y)[:-1], rel=1e-6)


def test_likelihood_ratio_statistic_keeps_tested_terms_in_the_penalty():
    X, y = make_quasi_separated_data(1)
    fit = fit_firth(X, y)
    tested_columns = [[2], [0, 1]]
    hypotheses = [np.eye(4)[columns] for columns in tested_columns]
    statistics = ProfileLikelihood(X, y, fit).compute_likelihood_ratio_statistics(hypotheses)
    deviances = [minimise_penalised_deviance(X, y, fit.theta, dict.fromkeys(columns, 0)) for columns in tested_columns]
    assert list(statistics) == approx(np.array(deviances) - compute_penalised_deviance(X, y, fit.theta), abs=1e-6)


def test_likelihood_ratio_statistic_uses_the_lowest_minimum(multimodal_data):
    X, y = multimodal_data
    (statistic,) = ProfileLikelihood(X, y, fit_firth(X, y)).compute_likelihood_ratio_statistics([np.eye(3)[-1:]])
    assert statistic == approx(compute_profile_statistic(X, y, 2, 0.0), abs=1e-3)
