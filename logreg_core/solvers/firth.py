"""Firth's fit, which is finite on separated data. It minimises the cost F of firth_objective.py."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Bools, Floats, compute_column_norms, split_row_blocks
from logreg_core.inference import compute_z_standard_errors
from logreg_core.linalg import TINY
from logreg_core.model import compute_logits
from logreg_core.objective import compute_root_variance
from logreg_core.scaling import Scaler, sample_sorted_columns
from logreg_core.solvers.collinearity import CollinearityError, find_redundant_columns
from logreg_core.solvers.column_space import compute_moment_factor
from logreg_core.solvers.conditioning import MAX_NEGLIGIBLE_ROUNDING
from logreg_core.solvers.exact import Fit, fit_exact
from logreg_core.solvers.firth_newton import minimise_firth_cost
from logreg_core.solvers.firth_objective import FirthObjective
from logreg_core.solvers.multistart import is_penalty_dominant
from logreg_core.solvers.quasi_newton import minimise_quasi_newton
from logreg_core.validation import validate_weighted_data

_VALUE_ROUNDING = 1e-15  # the relative error of a stored value
_MIN_INDEPENDENT_RESIDUAL = 1e-3  # a standardised column with a smaller residual on the earlier ones is checked
_SKEWED_RATIO = 3.0  # of a column's standard deviation to its median deviation, which is 1.5 for a normal distribution
_START_DECREMENT_TOLERANCE = 1.0  # a start needs to be only within about one standard error
_RIDGE_START_L2 = 0.1
_LARGE_START_FACTOR = 4  # under separation, other minima lie at several times the weights of the first
_MAX_SWAPPED_COLUMNS = 4
_MIN_RESTART_CURVATURE = 1e-10  # a restart that ends on a more nearly singular information is discarded
_MIN_IMPROVEMENT = 1e-4  # in F, for a later minimum to replace an earlier one


@np.errstate(all="ignore")
def fit_firth(X: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None) -> Fit:
    """Return the w and b that maximise the likelihood times Jeffreys' prior. They are finite even on separated data.

    The penalised log-likelihood is log L + ½ log det I, where I is the Fisher information (Firth, 1993).

    Args:
        X: Features, of shape (m, n).
        y: Labels, 0 or 1, of shape (m,).
        weights: The number of cases that each row represents, of shape (m,).

    Returns:
        The fit. Its `cost` is J at the optimum, without Firth's penalty.

    Raises:
        CollinearityError: The optimum is not unique.
        FloatingPointError: No starting point converged.
        ValueError: An argument has the wrong shape or an invalid value.
    """
    X, y, weights = validate_weighted_data(X, y, weights)
    case_count = len(y) if weights is None else weights.sum()
    positive_count = y.sum() if weights is None else weights @ y
    objective, standard_scaler = _build_whitened_objective(X, y, weights, case_count)
    median_scaler = _fit_median_scaler(X, fallback=standard_scaler)
    is_skewed = standard_scaler.scale > _SKEWED_RATIO * median_scaler.scale
    has_skewed_column = bool(is_skewed.any())
    start = _find_first_start(objective, positive_count, case_count, has_skewed_column)
    fits = list(_generate_local_fits(objective, start[None], min_curvature=0.0))

    # F is not convex, so where it may have other local minima, search from more starts.
    may_be_separated = not fits or is_penalty_dominant(fits[0], case_count)
    if 0 < positive_count < case_count and (may_be_separated or has_skewed_column):
        ridge_theta = fit_exact(median_scaler.apply(X), y, l2=_RIDGE_START_L2, weights=weights).theta
        starts = _build_swapped_starts(ridge_theta, fits[0], median_scaler, is_skewed) if fits else []
        if may_be_separated:
            starts += [np.zeros_like(ridge_theta), ridge_theta]
            starts += [_LARGE_START_FACTOR * median_scaler.to_scaled(fit.theta) for fit in fits]
        if starts:
            # These coordinates do not mix columns, so an extreme value dominates only its own.
            unmixed = FirthObjective(X, y, weights, median_scaler, objective.identity)
            fits += _generate_local_fits(unmixed, np.unique(starts, axis=0), _MIN_RESTART_CURVATURE)
    if not fits:
        raise FloatingPointError("Firth's fit did not settle.")
    return _select_best_fit(fits, case_count)


def _build_whitened_objective(
    X: Floats, y: Floats, weights: Floats | None, case_count: float
) -> tuple[FirthObjective, Scaler]:
    """Return F in coordinates in which the columns are orthonormal, with the intercept first, and X's standard scaler.

    Raises `CollinearityError` if some columns are redundant.
    """
    m, n = X.shape
    R, scaler = compute_moment_factor(X, weights)
    intercept_last = [*range(1, n + 1), 0]
    rounding_errors = np.abs(scaler.centre) / scaler.scale * _VALUE_ROUNDING
    has_small_residual = np.abs(R.diagonal()).min() < _MIN_INDEPENDENT_RESIDUAL
    if has_small_residual or rounding_errors.max(initial=0) > MAX_NEGLIGIBLE_ROUNDING:
        redundant = find_redundant_columns(R[:, intercept_last], rounding_errors)
        if redundant:
            raise CollinearityError(redundant, max(m, round(case_count)), n)
    basis = np.asarray(np.linalg.inv(R)).T[:, intercept_last]
    return FirthObjective(X, y, weights, scaler, basis), scaler


def _fit_median_scaler(X: Floats, fallback: Scaler) -> Scaler:
    """Return the median of a sample of rows, and the median of the nonzero absolute deviations from it.

    `fit_robust_scaler` does not suit, since its mean deviation includes any value up to `EXTREME_DISTANCE`.
    A column that is constant in the sample gets the scale of `fallback`.
    """
    columns = sample_sorted_columns(X)
    row_count = columns.shape[1]
    centre = columns[:, row_count // 2]
    deviations = np.sort(np.abs(columns - centre[:, None]))
    zero_counts = np.add.reduce(deviations == 0, axis=1)
    scale = deviations[np.arange(len(centre)), (zero_counts + row_count - 1) // 2]
    return Scaler(centre, np.where(scale > 0, scale, fallback.scale))


def _find_first_start(
    objective: FirthObjective, positive_count: float, case_count: float, has_skewed_column: bool
) -> Floats:
    """Return a rough unpenalised optimum in whitened coordinates, or else Firth's fit of the model with only b."""
    probability = (positive_count + 0.5) / (case_count + 1)
    null_theta: Floats = np.log(probability / (1 - probability)) / objective.basis[0, -1] * objective.identity[0]
    if has_skewed_column:
        return null_theta
    inverse_hessian = objective.identity / (case_count * probability * (1 - probability))
    theta = minimise_quasi_newton(objective.unpenalised, null_theta, inverse_hessian, _START_DECREMENT_TOLERANCE)
    return null_theta if theta is None else theta


def _generate_local_fits(objective: FirthObjective, starts: Floats, min_curvature: float) -> Iterator[Fit]:
    """Yield the fit to which each start converges.

    A fit is skipped unless every eigenvalue of its information, scaled to a unit diagonal, exceeds `min_curvature`.
    """
    for first in range(0, len(starts), objective.max_stack_size):
        thetas, totals = minimise_firth_cost(objective, starts[first : first + objective.max_stack_size])
        for theta in thetas[np.isfinite(totals)]:
            total_loss, _, information = objective.unpenalised.compute_totals_with_hessian(theta)
            scales = np.sqrt(information.diagonal() + TINY)
            curvatures, directions = np.linalg.eigh(objective.damp_information(information) / scales / scales[:, None])
            if curvatures[0] > min_curvature:
                covariance_factor = (directions / np.sqrt(curvatures)).T / scales @ objective.basis
                yield Fit(
                    theta=theta @ objective.basis,
                    cost=float(total_loss / objective.unpenalised.m),
                    standard_errors=compute_column_norms(covariance_factor),
                    covariance_factor=covariance_factor,
                )


def _build_swapped_starts(ridge_theta: Floats, fit: Fit, scaler: Scaler, is_skewed: Bools) -> list[Floats]:
    """Return starts, in the units of `scaler`, that exchange one skewed column's weight between two estimates.

    An extreme value adds most to det I while its row's probability is near 0.5, so it can hold its weight near 0
    against all the other rows. That can happen in `fit`, but not in `ridge_theta`. Where the two differ by more than a
    standard error, either weight may give the lower F.
    """
    firth_theta = scaler.to_scaled(fit.theta)
    differences = np.abs(ridge_theta - firth_theta)[:-1] / scaler.scale
    distances = np.where(is_skewed, differences / compute_column_norms(fit.covariance_factor)[:-1], 0.0)
    columns = [j for j in np.argsort(-distances)[:_MAX_SWAPPED_COLUMNS] if distances[j] > 1]
    if not columns:
        return []
    masks = np.eye(len(ridge_theta), dtype=bool)[columns]
    return [ridge_theta, *np.where(masks, firth_theta, ridge_theta), *np.where(masks, ridge_theta, firth_theta)]


def _select_best_fit(fits: Sequence[Fit], case_count: float) -> Fit:
    """Return the fit with the lowest F, preferring the earlier of two that are nearly equal."""
    best = fits[0]
    for fit in fits[1:]:
        improvement = (best.cost - fit.cost) * case_count + _compute_penalty(best) - _compute_penalty(fit)
        if improvement > _MIN_IMPROVEMENT:
            best = fit
    return best


def _compute_penalty(fit: Fit) -> float:
    """Return Firth's penalty, −½ log det I."""
    return float(np.linalg.slogdet(fit.covariance_factor).logabsdet)


def build_augmented_data(
    X: Floats, y: Floats, fit: Fit, *, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Return the X, y and weights whose unpenalised optimum is Firth's `fit`.

    They are the given rows, followed by the same rows with the opposite label. Each gains half its leverage in weight.
    """
    counts = np.ones(len(y)) if weights is None else weights

    def compute_root_leverages(rows: slice) -> Floats:
        root_variances = compute_root_variance(compute_logits(X[rows], fit.theta))
        return root_variances * compute_z_standard_errors(X[rows], fit.covariance_factor)

    root_leverages = np.concatenate([compute_root_leverages(rows) for rows in split_row_blocks(*X.shape)])
    added_counts = np.maximum(counts * root_leverages**2 / 2, TINY)
    return np.vstack([X, X]), np.append(y, 1 - y), np.append(counts + added_counts, added_counts)
