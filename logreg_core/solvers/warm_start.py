"""Fits that are close to a known one: the same rows under a hypothesis, or the data without some rows.

The known optimum gives a starting point and a Hessian, so a few quasi-Newton steps complete each fit.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.hypotheses import restrict_optimum
from logreg_core.objective import Objective, build_signed_blocks, compute_root_variance
from logreg_core.scaling import Scaler, fit_robust_scaler
from logreg_core.solvers.collinearity import CollinearityError
from logreg_core.solvers.exact import Fit, fit_exact
from logreg_core.solvers.quasi_newton import minimise_quasi_newton
from logreg_core.solvers.separation import SeparationError

Fold = tuple[Floats, Floats, Floats | None]  # X, y and any weights

_MAX_SCALED_VALUE = 1e4  # with a larger value in the data, the known Hessian may not hold even nearby
# The tolerance of a test's decrement is relative to Wald's χ², up to a cap, plus the total cost's rounding error.
_STATISTIC_TOLERANCE = 2e-10
_STATISTIC_CAP = 100
_TOTAL_ROUNDING_ERROR = 1e-16
_SUBSET_DECREMENT_TOLERANCE = 1e-12
_MIN_INFORMATION_RATIO = 1e-3  # of the least to the most information that remains without some rows, in any direction


def supports_warm_start(objective: Objective) -> bool:
    """Return whether every scaled value is small enough for the known optimum's Hessian to hold nearby."""
    return all(A.max() < _MAX_SCALED_VALUE and A.min() > -_MAX_SCALED_VALUE for A in objective.blocks)


@np.errstate(all="ignore")
def minimise_from_warm_start(
    objective: Objective, theta: Floats, covariance_factor: Floats, tolerance: float
) -> Floats | None:
    """Return the optimum that the rows of `covariance_factor` can reach from theta, or None on failure."""
    return minimise_quasi_newton(objective, theta, covariance_factor.T.dot(covariance_factor), tolerance)


def compute_likelihood_ratio_statistics(
    X: Floats, y: Floats, fit: Fit, hypotheses: Sequence[Floats], *, weights: Floats | None = None
) -> Iterator[float]:
    """Yield the increase in deviance from the unpenalised `fit` to the optimum under each of `hypotheses`.

    No hypothesis may involve b. A statistic is NaN if rounding error prevents the restricted fit.
    """
    scaler = fit_robust_scaler(X)
    objective = Objective(build_signed_blocks(X, y, scaler), weights=weights)
    theta = scaler.to_scaled(fit.theta)
    covariance_factor = scaler.to_scaled(fit.covariance_factor)
    can_warm_start = supports_warm_start(objective)
    min_total = objective.m * fit.cost
    for hypothesis in hypotheses:
        scaled_hypothesis = hypothesis / np.append(scaler.scale, 1)
        optimum = None
        if can_warm_start:
            start, free_directions, wald_statistic = restrict_optimum(theta, covariance_factor, scaled_hypothesis)
            tolerance = _STATISTIC_TOLERANCE * min(wald_statistic, _STATISTIC_CAP) + _TOTAL_ROUNDING_ERROR * min_total
            optimum = minimise_from_warm_start(objective, start, free_directions, tolerance)
        if optimum is None:
            cost = _compute_restricted_cost(X, y, weights, scaled_hypothesis, scaler)
        else:
            cost, _ = objective.compute_cost_and_gradient(optimum)
        yield float(np.maximum(0, 2 * (objective.m * cost - min_total)))


def _compute_restricted_cost(X: Floats, y: Floats, weights: Floats | None, hypothesis: Floats, scaler: Scaler) -> float:
    """Return the minimum cost under `hypothesis` by a full fit, or NaN if rounding error prevents that fit.

    The hypothesis is in scaled units, in which columns can be combined without one dominating the others.
    """
    is_constrained = hypothesis[:, :-1].any(axis=0)
    null_space = np.linalg.svd(hypothesis[:, :-1][:, is_constrained]).Vh[len(hypothesis) :]
    restricted_X = np.hstack([X[:, ~is_constrained], scaler.apply(X)[:, is_constrained] @ null_space.T])
    try:
        return fit_exact(restricted_X, y, weights=weights).cost
    except CollinearityError, SeparationError:  # the larger model has an optimum, so rounding error is the cause
        return math.nan


def fit_without_each_fold(folds: Sequence[Fold], fit: Fit) -> Iterator[Floats | None]:
    """Yield, for each fold, the unpenalised optimum theta of all the other folds. `fit` is that of all the folds.

    None means that the caller must run a full fit, as when one fold holds nearly all the information about a weight.
    """
    first_X = folds[0][0]
    scaler = fit_robust_scaler(first_X)
    objectives = [Objective(build_signed_blocks(X, y, scaler), weights=weights) for X, y, weights in folds]
    if not all(map(supports_warm_start, objectives)):
        yield from (None for _ in folds)
        return
    theta = scaler.to_scaled(fit.theta)
    whitening = scaler.to_scaled(fit.covariance_factor)
    # Each fold's gradient and Hessian, in coordinates in which the Hessian of all the folds is the identity.
    with np.errstate(all="ignore"):
        _, gradients, hessians = zip(*(fold.compute_totals_with_hessian(theta) for fold in objectives), strict=True)
        whitened_gradients = np.array(gradients) @ whitening.T
        whitened_hessians = whitening @ np.array(hessians) @ whitening.T
    total_hessian = whitened_hessians.sum(axis=0)

    for index in range(len(folds)):
        curvatures, directions = np.linalg.eigh(total_hessian - whitened_hessians[index])
        if not curvatures[0] > _MIN_INFORMATION_RATIO * curvatures[-1]:
            yield None
            continue
        factor = directions.T / np.sqrt(curvatures)[:, None]
        # The gradients sum to 0, so that of the other folds is minus this fold's. Start one Newton step along it.
        start = theta + factor @ whitened_gradients[index] @ factor @ whitening
        remaining = _merge_objectives(objectives[:index] + objectives[index + 1 :])
        optimum = minimise_from_warm_start(remaining, start, factor @ whitening, _SUBSET_DECREMENT_TOLERANCE)
        yield None if optimum is None else scaler.to_original(optimum)


def fit_without_cases(
    X: Floats, y: Floats, fit: Fit, row_sets: Sequence[Ints], *, weights: Floats | None = None
) -> Iterator[Floats | None]:
    """Yield, for each of `row_sets`, the unpenalised optimum theta without one case of each of its rows.

    `fit` is the optimum of all the cases, and `weights` are counts. None means that no unique optimum remains.
    """
    scaler = fit_robust_scaler(X)
    objective = Objective(build_signed_blocks(X, y, scaler))
    theta = scaler.to_scaled(fit.theta)
    whitening = scaler.to_scaled(fit.covariance_factor)
    can_warm_start = supports_warm_start(objective)
    for rows in row_sets:
        counts = np.ones(len(y)) if weights is None else weights.copy()
        counts[rows] -= 1
        optimum = None
        if can_warm_start:
            removed = np.hstack(build_signed_blocks(X[rows], y[rows], scaler))
            # Its squared spectral norm is the largest fraction of the information that is lost in any direction.
            root_information = whitening @ removed * compute_root_variance(theta @ removed)
            if 1 - np.linalg.norm(root_information, 2) ** 2 > _MIN_INFORMATION_RATIO:
                remaining = Objective(objective.blocks, weights=counts)
                optimum = minimise_from_warm_start(remaining, theta, whitening, _SUBSET_DECREMENT_TOLERANCE)
        yield _fit_unique_optimum(X, y, counts) if optimum is None else scaler.to_original(optimum)


def _fit_unique_optimum(X: Floats, y: Floats, weights: Floats) -> Floats | None:
    """Return theta from a full fit, or None if there is no unique optimum."""
    if not weights.any():
        return None
    try:
        return fit_exact(X, y, weights=weights).theta
    except CollinearityError, SeparationError:
        return None


def _merge_objectives(objectives: Sequence[Objective]) -> Objective:
    """Return the unpenalised objective of all the rows of `objectives`, without copying their blocks."""
    blocks = [A for objective in objectives for A in objective.blocks]
    weights = [objective.weights for objective in objectives if objective.weights is not None]
    return Objective(blocks, weights=np.hstack(weights) if weights else None)
