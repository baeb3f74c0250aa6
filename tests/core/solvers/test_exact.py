import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from logreg_core import fit_exact
from logreg_core.inference import WaldInference
from tests.core.oracles import fit_statsmodels
from tests.helpers import make_random_data


def make_penalty_data(kind):
    """Return X and y of the given `kind`: "ordinary", "large", "separated", "duplicated" or "wide"."""
    shapes = {"large": (30_000, 3), "wide": (12, 30)}
    X, y = make_random_data(4, *shapes.get(kind, (100, 3)))
    if kind == "duplicated":
        return np.column_stack([X, X[:, 0]]), y
    X = X * 3 + 1
    if kind == "separated":
        y = (X[:, 0] > 1).astype(float)
    return X, y


@pytest.mark.parametrize(
    ("row_count", "column_count"), [(30, 1), (200, 2), (500, 12), (3_000, 120), (20_000, 3), (60_000, 6)]
)
def test_fit_matches_statsmodels(row_count, column_count):
    X, y = make_random_data(row_count, row_count, column_count)
    fit = fit_exact(X, y)
    inference = WaldInference(fit.theta, fit.standard_errors)
    expected = fit_statsmodels(X, y)
    np.testing.assert_allclose(fit.theta, expected.params, rtol=1e-8)
    np.testing.assert_allclose(fit.standard_errors, expected.bse, rtol=1e-6)
    np.testing.assert_allclose(inference.p_values, expected.pvalues, rtol=1e-3, atol=1e-12)
    np.testing.assert_allclose(np.column_stack([inference.low, inference.high]), expected.conf_int(), atol=1e-6)
    assert fit.cost == pytest.approx(-expected.llf / row_count, rel=1e-10)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (3, 2020), (3600, 1.7e9), (1, 1.7e9), (1e6, 1.7e12)])
def test_fit_is_equivariant_under_a_change_of_units(scale, shift):
    X, y = make_random_data(1)
    converted_X = X * [scale, 1, 1] + [shift, 0, 0]
    expected = fit_statsmodels((converted_X - [shift, 0, 0]) / [scale, 1, 1], y)
    conversion = np.diag([1 / scale, 1, 1, 1])
    conversion[3, 0] = -shift / scale
    expected_covariance = conversion @ expected.cov_params() @ conversion.T
    fit = fit_exact(converted_X, y)
    np.testing.assert_allclose(fit.theta, conversion @ expected.params, rtol=1e-6)
    np.testing.assert_allclose(fit.standard_errors, np.sqrt(expected_covariance.diagonal()), rtol=1e-6)


def test_fit_of_nearly_collinear_columns_matches_statsmodels():
    X, y = make_random_data(2, n=2)
    fit = fit_exact(np.column_stack([X[:, 0], X[:, 0] + 1e-6 * X[:, 1]]), y)
    expected = fit_statsmodels(X, y)
    assert fit.w[1] == pytest.approx(expected.params[1] * 1e6, rel=1e-6)
    assert fit.standard_errors[1] == pytest.approx(expected.bse[1] * 1e6, rel=1e-6)


@pytest.mark.parametrize("l2", [0.01, 1, 300])
@pytest.mark.parametrize("kind", ["ordinary", "large", "separated", "duplicated", "wide"])
def test_l2_fit_matches_scikit_learn(kind, l2):
    X, y = make_penalty_data(kind)
    expected = LogisticRegression(alpha=l2, solver="newton-cholesky", tol=1e-13).fit(X, y)
    fit = fit_exact(X, y, l2=l2)
    np.testing.assert_allclose(fit.theta, np.append(expected.coef_, expected.intercept_), rtol=1e-6, atol=1e-9)
    assert fit.standard_errors is None
