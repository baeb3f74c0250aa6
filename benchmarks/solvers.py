"""Benchmark gradient descent, the exact fit and the L1 fit against other implementations."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from benchmarks.simulated_data import simulate_data
from benchmarks.timing import report_speedup
from logreg_core import fit_exact, fit_scaler, gradient_descent

# Rows, features, steps and the goal.
DESCENT_CASES = [
    (300, 3, 5000, 3),
    (20_000, 5, 500, 2.5),
    (400_000, 8, 100, 4),
    (1_000_000, 2, 100, 4),
    (1_000_000, 30, 100, 2.5),
    (5_000, 240, 200, 1),
    (20_000, 240, 100, 1),
]
# Rows, terms, the kind of data and the goal.
EXACT_CASES = [
    (300, 3, "correlated", 3),
    (2_000, 30, "correlated", 3),
    (20_000, 5, "correlated", 3),
    (50_000, 20, "categorical", 3),
    (100_000, 8, "rare", 3),
    (100_000, 8, "weighted", 3),
    (300_000, 10, "correlated", 4),
    (1_000_000, 2, "correlated", 4),
    (1_000_000, 30, "correlated", 4),
    (20_000, 300, "independent", 1),
    (20_000, 300, "correlated", 1),
    (20_000, 300, "categorical", 1),
]
L1_CASES = [(300, 10), (20_000, 30), (300_000, 10), (20_000, 300)]


def run_textbook_loop(X, y, learning_rate, iterations):
    """Return w and the costs from the lecture's numpy loop."""
    m, w, b, costs = len(y), np.zeros(X.shape[1]), 0.0, []
    for _ in range(iterations):
        f = 1 / (1 + np.exp(-(X @ w + b)))
        costs.append(-np.mean(y * np.log(f) + (1 - y) * np.log(1 - f)))
        error = f - y
        w, b = w - learning_rate * (X.T @ error) / m, b - learning_rate * np.mean(error)
    return w, costs


def benchmark_descent():
    """Check that `gradient_descent` matches the textbook loop, then compare their times."""
    for m, n, iterations, goal in DESCENT_CASES:
        X, y = simulate_data(m, n)
        X = fit_scaler(X).apply(X)
        ours, peer = (
            partial(solver, X, y, min(0.3, 3 / n), iterations) for solver in (gradient_descent, run_textbook_loop)
        )
        run, (w, costs) = ours(), peer()
        np.testing.assert_allclose(run.w, w, rtol=1e-9)
        np.testing.assert_allclose(run.costs[:-1], costs, rtol=1e-11)
        report_speedup(f"Descent, {m:,} × {n}, {iterations:,} steps", {"ours": ours, "textbook loop": peer}, goal)


def fit_sklearn(solver, X, y, weights, l1, tolerance):
    """Return theta from a scikit-learn solver."""
    model = LogisticRegression(alpha=l1, l1_ratio=1 if l1 else 0, solver=solver, tol=tolerance, max_iter=300)
    return np.append(model.fit(X, y, weights).coef_, model.intercept_)


def fit_lbfgs(X, y, weights, l1, tolerance):
    """Return theta from lbfgs. It needs standardized columns to reach six digits, so its time includes that step."""
    mean, scale = X.mean(axis=0), X.std(axis=0)
    theta = fit_sklearn("lbfgs", (X - mean) / scale, y, weights, l1, tolerance)
    return np.append(theta[:-1] / scale, theta[-1] - theta[:-1] / scale @ mean)


def fit_statsmodels(X, y, weights, l1, tolerance):
    """Return theta from statsmodels."""
    X = np.column_stack([X, np.ones(len(X))])
    if weights is None:
        return sm.Logit(y, X).fit(disp=0, tol=tolerance).params
    return sm.GLM(y, X, sm.families.Binomial(), freq_weights=weights).fit(tol=tolerance).params


def fit_glum(X, y, weights, l1, tolerance):
    """Return theta from glum."""
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(family="binomial", alpha=l1 / len(y), l1_ratio=1, gradient_tol=tolerance)
    model.fit(X, y, weights)
    return np.append(model.coef_, model.intercept_)


OPTIONAL_PEERS = {"glum": fit_glum} if find_spec("glum") else {}
PEERS = {
    "lbfgs": fit_lbfgs,
    "newton-cholesky": partial(fit_sklearn, "newton-cholesky"),
    "statsmodels": fit_statsmodels,
    **OPTIONAL_PEERS,
}
L1_PEERS = {solver: partial(fit_sklearn, solver) for solver in ("newton-cd", "newton-cd-gram")} | OPTIONAL_PEERS


def compare_with_peers(peers, title, goal, X, y, weights=None, l1=0.0):
    """Report the speedup of `fit_exact` over `peers`.

    Each peer runs at the loosest tolerance that gets every scaled weight right to 1e-6 of the largest.
    """
    implementations, scaler = {"ours": partial(fit_exact, X, y, weights=weights, l1=l1)}, fit_scaler(X)
    theta = scaler.to_scaled(implementations["ours"]().theta)
    for name, peer in peers.items():
        for tolerance in 10.0 ** -np.arange(3, 12):
            implementation = partial(peer, X, y, weights, l1, tolerance)
            if np.abs(scaler.to_scaled(implementation()) - theta).max() < 1e-6 * np.abs(theta).max():
                implementations[name] = implementation
                break
    report_speedup(title, implementations, goal)  # which fails if no peer agrees with ours


def benchmark_exact_fit():
    """Time the unpenalized fit."""
    for m, n, kind, goal in EXACT_CASES:
        weights = np.random.default_rng(0).integers(1, 20, m).astype(float) if kind == "weighted" else None
        compare_with_peers(PEERS, f"Exact fit, {m:,} × {n}, {kind}", goal, *simulate_data(m, n, kind=kind), weights)


def benchmark_l1_fit():
    """Time the fit with an L1 penalty."""
    for m, n in L1_CASES:
        X, y = simulate_data(m, n)
        compare_with_peers(L1_PEERS, f"L1 fit, {m:,} × {n}", 2, fit_scaler(X).apply(X), y, l1=np.sqrt(m) / 2)


def main():
    if "glum" not in PEERS:
        print("| glum is not installed, so the exact and L1 fits are compared without it | | | | |", flush=True)
    benchmark_descent()
    benchmark_exact_fit()
    benchmark_l1_fit()
