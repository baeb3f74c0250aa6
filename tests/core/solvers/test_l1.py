import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from logreg_core import CollinearityError, cost, fit_exact, gradient, gradient_descent
from tests.helpers import SIX_X, SIX_Y, make_random_data

SOLVER_RATES = [("descent", 1), ("momentum", 0.5), ("adam", 0.05), ("newton", 1)]


def assert_fit_is_optimal(X, y, l1, l2=0.0):
    """Fit X and y exactly, and check the Karush–Kuhn–Tucker conditions, which are necessary and sufficient."""
    fit = fit_exact(X, y, l1=l1, l2=l2)
    dj_dw, dj_db = gradient(X, y, fit.w, fit.b, l2=l2)
    relative_gradient = dj_dw * len(y) / l1
    is_nonzero = fit.w != 0
    np.testing.assert_allclose(relative_gradient[is_nonzero], -np.sign(fit.w[is_nonzero]), atol=1e-5)
    assert (np.abs(relative_gradient[~is_nonzero]) <= 1 + 1e-6).all()
    assert abs(dj_db) < 1e-9
    assert fit.cost == pytest.approx(cost(X, y, fit.w, fit.b, l1=l1, l2=l2))
    assert fit.standard_errors is None


def make_repeated_column_data():
    """Return X and y, where the last column is the negative of the most predictive one."""
    X, y = make_random_data(1)
    return np.column_stack([X, -X[:, np.abs(fit_exact(X, y).w).argmax()]]), y


@pytest.mark.parametrize(("l1", "l2", "must_be_sparse"), [(0.5, 0, False), (15, 0, True), (15, 20, True)])
def test_l1_fit_matches_scikit_learn(l1, l2, must_be_sparse):
    X, y = make_random_data(0, 200, 8)
    weights = np.random.default_rng(0).integers(1, 3, 200)
    fit = fit_exact(X, y, l1=l1, l2=l2, weights=weights)
    expected = LogisticRegression(alpha=l1 + l2, l1_ratio=l1 / (l1 + l2), solver="saga", tol=1e-12, max_iter=100_000)
    expected.fit(X, y, weights)
    np.testing.assert_allclose(fit.theta, np.append(expected.coef_, expected.intercept_), atol=1e-7)
    np.testing.assert_array_equal(fit.w == 0, expected.coef_[0] == 0)
    if must_be_sparse:
        assert 0 < np.count_nonzero(fit.w) < 8


@pytest.mark.parametrize("seed", range(40))
def test_l1_fit_is_optimal_on_random_problems(seed):
    rng = np.random.default_rng(seed)
    X, y = make_random_data(seed, rng.choice([15, 80, 30_000]), rng.choice([1, 6, 40]))
    y[:2] = 0, 1
    if X.shape[1] > 1:  # add a dependent column and a constant one
        X[:, 0] = rng.normal(size=2) @ X.T[1:3]
        X[:, 3] = 7
    X = X * 10.0 ** rng.integers(-2, 3, X.shape[1]) + rng.choice([0, 100])
    assert_fit_is_optimal(X, y, l1=10 ** rng.uniform(-2, 2))


def test_separated_data_has_an_l1_optimum():
    assert_fit_is_optimal(SIX_X, SIX_Y, l1=0.01)


def test_strong_penalty_leaves_only_the_bias():
    X, y = make_random_data(1)
    fit = fit_exact(X, y, l1=1e4)
    assert fit.w.tolist() == [0, 0, 0]
    assert fit.b == pytest.approx(np.log(y.mean() / (1 - y.mean())))


def test_repeated_column_with_nonzero_weight_is_rejected():
    with pytest.raises(CollinearityError, match=r"X\[:, 3\] repeats"):
        fit_exact(*make_repeated_column_data(), l1=1)


@pytest.mark.parametrize(("l1", "l2"), [(1e3, 0), (1, 1)])
def test_repeated_column_is_accepted_when_the_optimum_is_unique(l1, l2):
    assert_fit_is_optimal(*make_repeated_column_data(), l1, l2)


@pytest.mark.parametrize(("solver", "learning_rate"), SOLVER_RATES)
def test_full_batch_optimizers_reach_the_l1_optimum_with_its_exact_zeros(solver, learning_rate):
    X, y = make_random_data(0, 200, 8)
    fit = fit_exact(X, y, l1=9)
    run = gradient_descent(X, y, learning_rate, 500, np.ones(8), l1=9, solver=solver)
    assert (fit.w == 0).any()
    np.testing.assert_allclose(run.path[-1], fit.theta, atol=1e-7)
    np.testing.assert_array_equal(run.w == 0, fit.w == 0)


@pytest.mark.parametrize(("solver", "learning_rate"), SOLVER_RATES)
def test_recorded_cost_includes_the_l1_penalty(solver, learning_rate):
    X, y = make_random_data(0, 200, 8)
    run = gradient_descent(X, y, learning_rate, 1, np.ones(8), l1=9, solver=solver)
    assert run.costs[0] == pytest.approx(cost(X, y, np.ones(8), 0, l1=9))
