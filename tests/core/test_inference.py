import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import chi2
from statsmodels.stats.outliers_influence import variance_inflation_factor

from logreg_core import fit_exact
from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.inference import LikelihoodSummary, apply_robust_covariance, compute_variance_inflation
from tests.core.oracles import append_ones, fit_statsmodels
from tests.helpers import make_random_data


@pytest.mark.parametrize("df", [1, 2, 3, 10, 57, 500])
def test_chi_squared_p_value_matches_scipy(df):
    statistics = [0, 1e-9, 0.3, df, 2 * df + 5, 900, 1e7, np.inf]
    p_values = [ChiSquaredTest(statistic, df).p_value for statistic in statistics]
    assert p_values == approx(chi2.sf(statistics, df), rel=1e-10, abs=1e-300)


@pytest.mark.parametrize("seed", range(3))
def test_weighted_likelihood_summary_matches_statsmodels_on_repeated_rows(seed):
    X, y = make_random_data(seed)
    counts = np.random.default_rng(seed).integers(1, 5, len(y))
    summary = LikelihoodSummary.from_fit(fit_exact(X, y, weights=counts), y, weights=counts)
    expected = fit_statsmodels(X.repeat(counts, axis=0), y.repeat(counts))
    cox_snell_r2 = 1 - np.exp(-expected.llr / expected.nobs)
    max_cox_snell_r2 = 1 - np.exp(2 * expected.llnull / expected.nobs)
    assert summary.deviance == approx(-2 * expected.llf, rel=1e-6)
    assert summary.null_deviance == approx(-2 * expected.llnull, rel=1e-6)
    assert summary.aic == approx(expected.aic, rel=1e-6)
    assert summary.bic == approx(expected.bic, rel=1e-6)
    assert summary.mcfadden_r2 == approx(expected.prsquared, rel=1e-6)
    assert summary.nagelkerke_r2 == approx(cox_snell_r2 / max_cox_snell_r2, rel=1e-6)


@pytest.mark.filterwarnings("ignore:The design matrix is poorly conditioned")
@pytest.mark.parametrize("noise", [1, 1e-4])
def test_variance_inflation_matches_statsmodels_in_any_units(noise):
    X, _ = make_random_data(0, n=4)
    X[:, 3] = X[:, 0] + noise * X[:, 3]
    counts = np.random.default_rng(0).integers(1, 5, len(X))
    expected = [variance_inflation_factor(append_ones(X.repeat(counts, axis=0)), j) for j in range(4)]
    assert compute_variance_inflation((X + 2000) * [1e-6, 1, 1e9, 5], weights=counts) == approx(expected, rel=1e-6)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("weight_scale", [1e-6, 1, 1e6])
def test_robust_covariance_matches_statsmodels_at_any_weight_scale(weight_scale):
    X, y = make_random_data(3, 3000)
    X = X * [1, 50, 0.1] + 20
    weights = np.random.default_rng(3).lognormal(size=len(y))
    expected = sm.GLM(y, append_ones(X), sm.families.Binomial(), var_weights=weights).fit(tol=1e-12, cov_type="HC0")
    fit = fit_exact(X, y, weights=weight_scale * weights)
    robust = apply_robust_covariance(fit, X, y, weights=weight_scale * weights)
    np.testing.assert_allclose(robust.standard_errors, expected.bse, rtol=1e-6)
    np.testing.assert_allclose(robust.covariance_factor.T @ robust.covariance_factor, expected.cov_params(), rtol=1e-5)
