"""Benchmark Firth's fit, the per-feature tests, cross-validation and the diagnostics against other libraries.

Each peer runs at the loosest tolerance that agrees with our result to 1e-6, and the fastest peer is reported.
"""

from functools import partial

import numpy as np
import statsmodels.api as sm
from firthmodels import FirthLogisticRegression
from scipy.special import expit
from scipy.stats import norm, rankdata
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.simulated_data import simulate_data
from benchmarks.timing import report_speedup
from logreg_core import fit_firth
from logreg_core.model import compute_row_losses
from logreg_core.sampling import assign_folds
from logreg_core.solvers.profile import ProfileLikelihood
from logreg_lab.analysis.cross_validation import cross_validate
from logreg_lab.analysis.hypotheses import build_feature_hypotheses, run_hypothesis_tests
from logreg_lab.analysis.inference import compute_inference
from logreg_lab.analysis.odds_ratios import compute_odds_ratios
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import ColumnSchema, Label
from logreg_lab.report.diagnostics import run_diagnostics
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem

SIZES = [(400, 5), (7_000, 20), (200_000, 10)]
FIRTH_SIZES = [(80, 3), (2_000, 10), (100_000, 10)]
FOLD_COUNT = 5
SPEEDUP_GOAL = 2


def compare_with_peers(title, ours, peers):
    """Report the speedup of `ours` over `peers`, each of which is a function of its tolerance."""
    expected = ours()
    implementations = {"ours": ours}
    for name, peer in peers.items():
        for tolerance in 10.0 ** -np.arange(2, 12):
            if np.allclose(peer(tolerance), expected, rtol=1e-6, atol=1e-6):
                implementations[name] = partial(peer, tolerance)
                break
    assert len(implementations) > 1, f"No peer matches our result for: {title}"
    report_speedup(title, implementations, SPEEDUP_GOAL)


def standardize(X, reference=None):
    """Standardize `X` with the column means and standard deviations of `reference`, or its own."""
    reference = X if reference is None else reference
    return (X - reference.mean(axis=0)) / reference.std(axis=0)


def simulate_separated_data(m, n):
    """Return standardized data whose last column marks a rare category with only positive rows."""
    X, y = simulate_data(m, n)
    X[:, -1] = 0
    X[np.flatnonzero(y)[:10], -1] = 1
    return standardize(X), y


def run_our_firth(X, y, with_intervals):
    """Return Firth's parameters, or the bounds of their profile intervals."""
    fit = fit_firth(X, y)
    return np.array([*ProfileLikelihood(X, y, fit).generate_interval_bounds()]) if with_intervals else fit.theta


def run_firthmodels(X, y, with_intervals, tolerance):
    """Return what `run_our_firth` returns, computed by firthmodels."""
    model = FirthLogisticRegression(max_iter=200, gtol=tolerance, xtol=tolerance).fit(X, y)
    if with_intervals:
        return model.conf_int(method="pl", max_iter=200, tol=tolerance).ravel()
    return np.append(model.coef_, model.intercept_)


def benchmark_firth():
    """Time Firth's fit, with and without profile intervals."""
    for m, n in FIRTH_SIZES:
        for title, with_intervals in (("Firth's fit", False), ("Firth's fit and profile intervals", True)):
            args = (*simulate_separated_data(m, n), with_intervals)
            compare_with_peers(
                f"{title}, {m:,} × {n}", partial(run_our_firth, *args), {"firthmodels": partial(run_firthmodels, *args)}
            )


def fit_sklearn(solver, X, y, tolerance, start=None, l2=0):
    """Return theta from a scikit-learn solver, warm-started from `start` if given."""
    model = LogisticRegression(alpha=l2, solver=solver, tol=tolerance, max_iter=300, warm_start=True)
    if start is not None:
        model.coef_, model.intercept_ = start[None, :-1].copy(), start[-1:].copy()
    return np.append(model.fit(X, y).coef_, model.intercept_)


def fit_statsmodels(X, y, tolerance, start=None):
    """Return theta from statsmodels, warm-started from `start` unless its undamped steps diverge from there."""
    model = sm.Logit(y, np.column_stack([X, np.ones(len(X))]), check_rank=False)
    result = model.fit(start, disp=0, tol=tolerance, skip_hessian=True, warn_convergence=False)
    return result.params if start is None or result.mle_retvals["converged"] else fit_statsmodels(X, y, tolerance)


# The peers are called directly and warm-started, which is faster than their pipelines and cross_validate.
SOLVERS = {
    "lbfgs": partial(fit_sklearn, "lbfgs"),
    "newton-cholesky": partial(fit_sklearn, "newton-cholesky"),
    "statsmodels": fit_statsmodels,
}


def make_dataset(X, y):
    """Wrap the arrays in a `Dataset`, with NaN replaced by column medians."""
    features, is_missing = tuple(ColumnSchema(f"x{j}") for j in range(X.shape[1])), np.isnan(X)
    dataset = Dataset(X, y, Label("y", ("1",), ("0",)), features, filled=is_missing if is_missing.any() else None)
    return dataset.impute_medians(np.ones(len(y)))


def compute_deviance(X, y, theta):
    """Return twice the summed log loss at `theta`."""
    return 2 * compute_row_losses(X @ theta[:-1] + theta[-1], y).sum()


def run_our_tests(dataset):
    """Fit the full model, and return each feature's likelihood-ratio statistic."""
    problem = build_problem(dataset, ModelConfig())
    return [test.chi2 for test in run_hypothesis_tests(problem, [*build_feature_hypotheses(problem).values()])]


def run_peer_tests(solve, X, y, tolerance):
    """Return what `run_our_tests` returns, by refitting with `solve` without each feature."""
    X = standardize(X)
    theta = solve(X, y, tolerance)
    reduced_problems = ((np.delete(X, j, axis=1), np.delete(theta, j)) for j in range(X.shape[1]))
    return np.array(
        [compute_deviance(x, y, solve(x, y, tolerance, start)) for x, start in reduced_problems]
    ) - compute_deviance(X, y, theta)


def benchmark_feature_tests():
    """Time the likelihood-ratio test of every feature."""
    for m, n in SIZES:
        X, y = simulate_data(m, n)
        peers = {name: partial(run_peer_tests, solve, X, y) for name, solve in SOLVERS.items()}
        compare_with_peers(f"A test for each feature, {m:,} × {n}", partial(run_our_tests, make_dataset(X, y)), peers)


def run_our_cross_validation(problem):
    """Return the log loss and AUC of each fold."""
    fold_metrics = cross_validate(problem, FOLD_COUNT).compute_metrics(0.5)
    return [fold_metrics["log_loss"], fold_metrics["auc"]]


def run_peer_cross_validation(solve, X, y, tolerance):
    """Return what `run_our_cross_validation` returns, by refitting with `solve`."""
    fold_indices, theta, fold_metrics = assign_folds(y, FOLD_COUNT, 0), None, []
    for is_held_out in (fold_indices == k for k in range(FOLD_COUNT)):
        train, test = X[~is_held_out], X[is_held_out]
        if np.isnan(train).any():
            imputer = SimpleImputer(strategy="median")
            train, test = imputer.fit_transform(train), imputer.transform(test)
        theta, test = solve(standardize(train), y[~is_held_out], tolerance, theta), standardize(test, train)
        fold_metrics.append(
            [
                compute_deviance(test, y[is_held_out], theta) / 2 / is_held_out.sum(),
                roc_auc_score(y[is_held_out], test @ theta[:-1]),
            ]
        )
    return np.transpose(fold_metrics)


def benchmark_cross_validation():
    """Time cross-validation, on complete data and with imputation and a penalty."""
    for m, n in SIZES:
        X, y = simulate_data(m, n)
        peers = {name: partial(run_peer_cross_validation, solve, X, y) for name, solve in SOLVERS.items()}
        dataset = make_dataset(X, y)
        compare_with_peers(
            f"{FOLD_COUNT} folds, {m:,} × {n}",
            lambda d=dataset: run_our_cross_validation(build_problem(d, ModelConfig())),
            peers,
        )
        X = X.copy()
        X[::7, :2] = np.nan
        peers = {
            name: partial(run_peer_cross_validation, partial(SOLVERS[name], l2=1), X, y) for name in [*SOLVERS][:2]
        }
        dataset, title = make_dataset(X, y), f"{FOLD_COUNT} folds with blanks and a penalty, {m:,} × {n}"
        compare_with_peers(
            title, lambda d=dataset: run_our_cross_validation(build_problem(d, ModelConfig(l2=1))), peers
        )


def run_our_diagnostics(dataset):
    """Fit the model, and return the crude weights, linearity tests, influence, AUC interval and calibration slope."""
    problem = build_problem(dataset, ModelConfig())
    odds_ratios = compute_odds_ratios(problem, compute_inference(problem, include_tests=False))
    tests, rows, checks = run_diagnostics(problem, FOLD_COUNT, lambda function, *args, **_: function(*args))
    return np.hstack(
        [
            [ratios.comparisons[0].crude.log_ratio / ratios.amount for ratios in odds_ratios],
            [result.test.chi2 for result in tests],
            rows.cooks_distances,
            rows.thetas_without_each[:, :-1].ravel(),
            rows.theta_without_all[:-1],
            checks.training_auc,
            checks.calibration.slope.value,
        ]
    )


def compute_delong_interval(z, y):
    """Return the AUC and the bounds of its interval, from mid-ranks."""
    ranks, is_positive = rankdata(z), y == 1
    positive, negative = (
        (ranks[rows] - rankdata(z[rows])) / np.count_nonzero(~rows) for rows in (is_positive, ~is_positive)
    )
    error = np.sqrt(positive.var(ddof=1) / len(positive) + negative.var(ddof=1) / len(negative))
    return positive.mean() + norm.ppf(0.975) * error * np.array([0, -1, 1])


def run_peer_diagnostics(X, y, tolerance):
    """Return what `run_our_diagnostics` returns, from warm-started statsmodels fits and plain numpy formulas."""
    scales, X = X.std(axis=0), standardize(X)
    fit = partial(fit_statsmodels, tolerance=tolerance)
    theta = fit(X, y)
    crude_weights = [fit(column[:, None], y)[0] for column in X.T]
    deviance = compute_deviance(X, y, theta)
    extended_matrices = (np.column_stack([column**2, column**2 * column, X]) for column in X.T)
    statistics = [
        deviance - compute_deviance(x, y, fit(x, y, start=np.append([0, 0], theta))) for x in extended_matrices
    ]

    design = np.column_stack([X, np.ones(len(X))])
    z = design @ theta
    probabilities = expit(z)
    variances = probabilities * (1 - probabilities)
    leverages = variances * np.vecdot(design @ np.linalg.inv(design.T * variances @ design), design)
    distances = (y - probabilities) ** 2 / variances * leverages / (len(theta) * (1 - leverages) ** 2)
    top_rows = np.argsort(-distances)[:5]
    refits = [fit(np.delete(X, rows, axis=0), np.delete(y, rows), start=theta) for rows in [*top_rows, top_rows]]

    fold_indices, held_out_z = assign_folds(y, FOLD_COUNT, 0), np.empty(len(y))
    for is_held_out in (fold_indices == k for k in range(FOLD_COUNT)):
        held_out_z[is_held_out] = design[is_held_out] @ fit(X[~is_held_out], y[~is_held_out], start=theta)
    slope, _ = fit(held_out_z[:, None], y, start=np.array([1.0, 0.0]))
    refit_weights = (np.array(refits)[:, :-1] / scales).ravel()
    return np.hstack(
        [crude_weights / scales, statistics, distances[top_rows], refit_weights, compute_delong_interval(z, y), slope]
    )


def benchmark_diagnostics():
    """Time the crude odds ratios together with every check on the model."""
    for m, n in SIZES:
        X, y = simulate_data(m, n)
        compare_with_peers(
            f"Crude odds ratios and all the checks, {m:,} × {n}",
            partial(run_our_diagnostics, make_dataset(X, y)),
            {"statsmodels": partial(run_peer_diagnostics, X, y)},
        )


def main():
    benchmark_firth()
    benchmark_feature_tests()
    benchmark_cross_validation()
    benchmark_diagnostics()
