"""The exact optimum of the cost, by Newton's method with checks for separation and collinearity."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats, compute_column_norms
from logreg_core.objective import Objective, build_signed_blocks
from logreg_core.scaling import Scaler, fit_robust_scaler
from logreg_core.solvers.conditioning import Conditioning, compute_l1_hessian, compute_moments, condition_columns
from logreg_core.solvers.extreme_values import equilibrate_blocks, has_extreme_values, minimise_with_extreme_values
from logreg_core.solvers.newton import Minimum
from logreg_core.solvers.separation import (
    SeparationError,
    build_separation_error,
    find_separating_direction,
    minimise_until_separated,
)
from logreg_core.solvers.starting_point import draw_subsample, find_starting_point, is_wide_data
from logreg_core.validation import validate_penalty, validate_weighted_data

# Ratios to the largest curvature, below which a direction's curvature is:
_FLAT_RATIO = 1e-8  # low enough to suggest separation
_UNMEASURABLE_RATIO = 1e-14  # rounding error


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of `fit_exact` or `fit_firth`, in the units of the given columns.

    Attributes:
        theta: The parameters (w_1, ..., w_n, b), of shape (n + 1,).
        cost: J at theta.
        standard_errors: One for each parameter of theta. None under an L1 or L2 penalty, where they do not apply, and
            where the cost is so flat in some direction that floating point cannot measure them.
        covariance_factor: A matrix F of shape (n + 1, n + 1) for which Fᵀ F is the inverse of m·∇²J. Without a
            penalty, that is theta's covariance.
    """

    theta: Floats
    cost: float
    standard_errors: Floats | None
    covariance_factor: Floats

    @property
    def w(self) -> Floats:
        """The feature weights, of shape (n,)."""
        return self.theta[:-1]

    @property
    def b(self) -> float:
        """The bias."""
        return float(self.theta[-1])


def fit_exact(X: ArrayLike, y: ArrayLike, *, l2: float = 0.0, l1: float = 0.0, weights: ArrayLike | None = None) -> Fit:
    """Return the w and b that minimise the cost J. The columns need no scaling.

    Args:
        X: Features, of shape (m, n).
        y: Labels, 0 or 1, of shape (m,).
        l2: The strength of the penalty (l2/2m) Σ w², on the weights of the columns as given.
        l1: The strength of the penalty (l1/m) Σ |w|, likewise.
        weights: The number of cases that each row represents, of shape (m,).

    Raises:
        SeparationError: No optimum exists.
        CollinearityError: The optimum is not unique.
        ValueError: An argument has the wrong shape or an invalid value.
    """
    X, y, weights = validate_weighted_data(X, y, weights)
    # The tolerances assume rows that count once, so the weights are normalised to a mean of 1.
    mean_weight = 1.0
    if weights is not None:
        mean_weight = float(weights.mean())
        weights = weights / mean_weight
    l2 = validate_penalty(l2, "l2") / mean_weight
    l1 = validate_penalty(l1, "l1") / mean_weight
    if not 0 < np.count_nonzero(y) < len(y):
        raise SeparationError(columns=(), complete=True, row_count=round(len(y) * mean_weight))

    with np.errstate(all="ignore"):
        objective, scaler = _build_scaled_objective(X, y, weights, l2, l1)
        if l1 or not has_extreme_values(objective.blocks):
            minimum = _minimise_or_raise(objective, X, y, scaler, mean_weight)
        else:
            if not l2:  # only to check that a unique optimum exists
                equilibrated = Objective(equilibrate_blocks(objective.blocks), weights=weights)
                _minimise_or_raise(equilibrated, X, y, scaler, mean_weight)
            minimum = minimise_with_extreme_values(objective)
        return _build_fit(minimum, objective, scaler, mean_weight)


def _build_scaled_objective(
    X: Floats, y: Floats, weights: Floats | None, l2: float, l1: float
) -> tuple[Objective, Scaler]:
    """Return the same problem on scaled columns, where it is well conditioned, and the scaler."""
    scaler = fit_robust_scaler(X)
    if l2:  # with a smaller scale, the penalty's curvature would dominate that of the rows
        scaler = Scaler(scaler.centre, np.maximum(scaler.scale, math.sqrt(l2 / len(y))))
    scaled_l2 = l2 / scaler.scale / scaler.scale if l2 else 0.0
    scaled_l1 = l1 / scaler.scale if l1 else 0.0
    return Objective(build_signed_blocks(X, y, scaler), scaled_l2, weights, scaled_l1), scaler


def _minimise_or_raise(objective: Objective, X: Floats, y: Floats, scaler: Scaler, mean_weight: float) -> Minimum:
    """Minimise `objective`, or raise if it has no unique optimum. This may change the basis of its rows in place."""
    start, (basis, rounding_error) = _prepare_newton(objective, y, scaler, mean_weight)
    point, step, separating_direction = minimise_until_separated(objective, start, rounding_error)
    theta = point.theta - step
    hessian = point.hessian if objective.l1_strengths is None else compute_l1_hessian(objective, point, theta)
    curvatures, directions = np.linalg.eigh(hessian)

    if separating_direction is None and not objective.is_penalised and curvatures[0] < _FLAT_RATIO * curvatures[-1]:
        # The separated rows may be so saturated that Newton's method converged before it checked them.
        separating_direction = find_separating_direction(objective.blocks, point.theta, step, rounding_error)
    if separating_direction is not None:
        margin_gains = np.concatenate([-separating_direction.dot(A) for A in objective.blocks])
        scaled_direction = separating_direction if basis is None else basis @ separating_direction
        counts = np.ones(len(y)) if objective.weights is None else objective.weights * mean_weight
        raise build_separation_error(X, y, scaled_direction[:-1], margin_gains, counts)

    if basis is None:
        return Minimum(theta, point.total, curvatures, directions)
    return Minimum(basis.dot(theta), point.total, curvatures, basis.dot(directions))


def _prepare_newton(objective: Objective, y: Floats, scaler: Scaler, mean_weight: float) -> tuple[Floats, Conditioning]:
    """Condition the rows of `objective` in place, and return a starting theta and the coordinates that it is in."""
    sample = draw_subsample(objective)
    is_wide = sample is None and is_wide_data(objective)
    wide_moments = compute_moments(objective, is_wide=True) if is_wide else None
    conditioning = Conditioning(basis=None, rounding_error=0.0)
    if not objective.is_penalised:
        moments = compute_moments(sample or objective, is_wide=False) if wide_moments is None else wide_moments
        conditioning = condition_columns(objective, sample, moments, scaler, round(len(y) * mean_weight))
    return find_starting_point(objective, y, conditioning.basis, sample, wide_moments), conditioning


def _build_fit(minimum: Minimum, objective: Objective, scaler: Scaler, mean_weight: float) -> Fit:
    """Convert `minimum` back to the original units of the columns and the weights."""
    min_measurable = _UNMEASURABLE_RATIO * minimum.curvatures[-1]
    root_curvatures = np.sqrt(mean_weight * np.maximum(minimum.curvatures, min_measurable))
    scaled_factor = (minimum.directions / root_curvatures).T
    converted = scaler.to_original(np.concatenate([scaled_factor, minimum.theta[None]]))
    covariance_factor = converted[:-1]
    has_standard_errors = not objective.is_penalised and minimum.curvatures[0] > min_measurable
    return Fit(
        theta=converted[-1].copy(),
        cost=minimum.total / objective.row_count,
        standard_errors=compute_column_norms(covariance_factor) if has_standard_errors else None,
        covariance_factor=covariance_factor,
    )
