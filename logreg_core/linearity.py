"""Checks that the log-odds are linear in a column: the test for adding its powers, and its binned log-odds."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, override

import numpy as np

from logreg_core.arrays import Floats, Ints, split_row_blocks
from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.metrics import find_quantile_groups
from logreg_core.model import sigmoid
from logreg_core.objective import Objective, build_signed_blocks, compute_root_variance
from logreg_core.parallel import map_parallel
from logreg_core.scaling import fit_robust_scaler
from logreg_core.solvers.collinearity import CollinearityError
from logreg_core.solvers.exact import Fit, fit_exact
from logreg_core.solvers.extreme_values import has_extreme_values
from logreg_core.solvers.newton import FullNewton, Point, Step, evaluate_point
from logreg_core.solvers.newton_loop import run_newton
from logreg_core.solvers.separation import SeparationError
from logreg_core.solvers.warm_start import minimise_from_warm_start, supports_warm_start

MAX_DEGREE = 3
_MAX_ADDED_COLUMNS = MAX_DEGREE - 1
_BLOCK_CELLS = 300_000
# If the model's columns leave a smaller fraction of an added column's sum of squares, a full fit determines the rank.
_MIN_RESIDUAL_FRACTION = 1e-6
_DECREMENT_TOLERANCE = 1e-10  # Newton's decrement is about the error in χ²
_MAX_SHIFT_ITERATIONS = 200
_SHIFT_TOLERANCE = 1e-9


class AddedColumnsTest(NamedTuple):
    """A test of the hypothesis that columns added to a model have the weight 0."""

    test: ChiSquaredTest  # its `df` omits the added columns that are redundant
    is_separated: bool = False  # whether the larger model has no optimum


class ExtendedFit(NamedTuple):
    """A model's columns followed by the added columns that are not redundant, and their fit."""

    X: Floats
    fit: Fit | None  # None if the classes are separated


class BinnedShifts(NamedTuple):
    """How far the observed log-odds are from the model's, with one entry per bin of a column's values."""

    centres: Floats  # the mean value of the column
    shifts: Floats  # added to z, it makes the expected positives equal the observed. ±∞ if one class is absent
    standard_errors: Floats  # NaN where the shift is infinite
    counts: Floats  # the number of cases


def find_max_degree(values: Floats) -> int:
    """Return the highest power of `values`, up to `MAX_DEGREE`, that the lower powers do not determine."""
    for degree in range(MAX_DEGREE):
        values = values[values != values[0]]
        if not len(values):
            return degree
    return MAX_DEGREE


@np.errstate(over="ignore")
def build_power_columns(values: Floats, degrees: Sequence[int]) -> Floats:
    """Return a column for each of `degrees`: that power of `values`, after centering and scaling them.

    Together with the lower powers, they span the same space as raw powers, but are well conditioned at any offset.
    """
    scaled = fit_robust_scaler(values[:, None]).apply(values[:, None])[:, 0]
    return np.array([math.prod([scaled] * degree) for degree in degrees]).T


def fit_with_added_columns(X: Floats, added: Floats, fit_columns: Callable[[Floats], Fit]) -> ExtendedFit:
    """Apply `fit_columns` to the independent columns X, followed by those of `added` that are not redundant."""
    extended = np.hstack([X, added])
    while True:
        try:
            return ExtendedFit(extended, fit_columns(extended))
        except SeparationError:
            return ExtendedFit(extended, None)
        except CollinearityError as error:
            redundant = [index for index in error.redundant if index >= X.shape[1]]
            if not redundant:
                raise
            extended = np.delete(extended, redundant, axis=1)


class AddedColumnsTester:
    """Likelihood-ratio tests for adding up to two columns to the unpenalised `fit` of X and y.

    The signed rows are built once, with spare leading coordinates that each test overwrites.
    """

    def __init__(self, X: Floats, y: Floats, fit: Fit, *, weights: Floats | None = None) -> None:
        self._X, self._y, self._weights = X, y, weights
        scaler = fit_robust_scaler(X)
        self._row_blocks = split_row_blocks(len(X), X.shape[1], _BLOCK_CELLS)

        def build_block(rows: slice) -> Floats:
            A = np.hstack(build_signed_blocks(X[rows], y[rows], scaler))
            return np.vstack([np.zeros((_MAX_ADDED_COLUMNS, A.shape[1])), A])

        self._objective = Objective(map_parallel(build_block, self._row_blocks), weights=weights)
        self._can_warm_start = supports_warm_start(self._objective)
        self._theta = np.append(np.zeros(_MAX_ADDED_COLUMNS), scaler.to_scaled(fit.theta))
        self._whitening = scaler.to_scaled(fit.covariance_factor)
        self._min_total = self._objective.m * fit.cost
        with np.errstate(all="ignore"):
            self._variances = np.hstack([compute_root_variance(self._theta @ A) ** 2 for A in self._objective.blocks])
        if weights is not None:
            self._variances *= weights

    @np.errstate(all="ignore")
    def test_columns(self, added: Floats) -> AddedColumnsTest:
        """Return the test for the finite columns `added`, of shape (m, 1) or (m, 2)."""
        df, is_separated = added.shape[1], False
        total = self._minimise_from_fit(added) if self._can_warm_start else None
        if total is None:
            y, weights = self._y, self._weights
            extended, fit = fit_with_added_columns(self._X, added, lambda X: fit_exact(X, y, weights=weights))
            df, is_separated = extended.shape[1] - self._X.shape[1], fit is None
            total = _compute_total_infimum(extended, y, weights) if fit is None else self._objective.m * fit.cost
        chi2 = float(np.maximum(0, 2 * (self._min_total - total))) if df else 0.0
        return AddedColumnsTest(ChiSquaredTest(chi2, df), is_separated)

    def _minimise_from_fit(self, added: Floats) -> float | None:
        """Return the minimum total cost with the columns `added`, or None if that needs a full fit."""
        added_factor = self._store_residuals(added)
        if added_factor is None:
            return None
        # The residuals are orthogonal to the model's columns, so the Hessian at the known optimum is block diagonal.
        df = added.shape[1]
        factor = np.zeros((df + len(self._whitening), len(self._theta)))
        factor[:df, :df] = added_factor
        factor[df:, _MAX_ADDED_COLUMNS:] = self._whitening
        optimum = minimise_from_warm_start(self._objective, self._theta, factor, _DECREMENT_TOLERANCE)
        return None if optimum is None else self._objective.compute_totals(optimum)[0]

    def _store_residuals(self, added: Floats) -> Floats | None:
        """Write the part of `added` that is orthogonal to the model's columns into the spare coordinates.

        Orthogonality is under the variances f(1 − f) of the known optimum. Return the covariance factor of the added
        weights at that optimum, or None if the columns are nearly redundant.
        """
        df = added.shape[1]
        blocks = list(zip(self._objective.blocks, self._row_blocks, strict=True))
        norms = np.sqrt(np.einsum("i,ij,ij->j", self._variances, added, added) / self._variances.sum())

        def project_block(block: tuple[Floats, slice]) -> Floats:
            A, rows = block
            np.multiply(added[rows].T / norms[:, None], A[-1], out=A[:df])  # the last coordinate is the row's sign
            return np.asarray((A[:df] * self._variances[rows]) @ A[_MAX_ADDED_COLUMNS:].T)

        coefficients = np.sum(map_parallel(project_block, blocks), axis=0) @ self._whitening.T @ self._whitening

        def subtract_projection(block: tuple[Floats, slice]) -> Floats:
            A, rows = block
            A[:df] -= coefficients @ A[_MAX_ADDED_COLUMNS:]
            return np.asarray((A[:df] * self._variances[rows]) @ A[:df].T)

        hessian = np.sum(map_parallel(subtract_projection, blocks), axis=0)
        if np.isfinite(hessian).all():
            curvatures, directions = np.linalg.eigh(hessian)
            if curvatures[0] > _MIN_RESIDUAL_FRACTION * self._variances.sum():
                return np.asarray((directions / np.sqrt(curvatures)).T)
        return None


class _CostConvergenceNewton(FullNewton):
    """Newton's method that stops when the cost has converged, although theta may still be growing."""

    @override
    def has_converged(self, point: Point, step: Step, iteration: int) -> bool:
        return abs(step.decrement) < _DECREMENT_TOLERANCE


def _compute_total_infimum(X: Floats, y: Floats, weights: Floats | None) -> float:
    """Return the limit of the total cost on separated data, or NaN if floating point cannot determine it."""
    objective = Objective(build_signed_blocks(X, y, fit_robust_scaler(X)), weights=weights)
    if has_extreme_values(objective.blocks):
        return math.nan
    start = evaluate_point(objective, np.zeros(objective.n + 1))
    point, _, converged = run_newton(_CostConvergenceNewton(objective), start)
    return point.total if converged else math.nan


@np.errstate(all="ignore")
def compute_binned_shifts(
    values: Floats, z: Floats, y: Floats, bin_count: int, *, weights: Floats | None = None, is_sampled: bool = False
) -> BinnedShifts:
    """Compare the labels y with the logits z, in up to `bin_count` bins of `values` with about equally many cases.

    A bin's shift is the bias of a logistic regression with z as an offset, so it is adjusted for the other columns.
    With `is_sampled`, `weights` are sampling weights and not counts.
    """
    order = np.argsort(values)
    values, z, y = values[order], z[order], y[order]
    weights = np.ones(len(y)) if weights is None else weights[order]
    starts: Ints = np.flatnonzero(np.diff(values, prepend=-np.inf))
    if len(starts) > bin_count:
        starts = find_quantile_groups(values, weights, bin_count)

    summaries = []
    for rows in map(slice, starts, [*starts[1:], len(y)], strict=True):
        shift = _solve_shift(z[rows], y[rows], weights[rows])
        information = weights[rows] * compute_root_variance(z[rows] + shift) ** 2
        score_variance = weights[rows] @ information if is_sampled else information.sum()
        centre = np.average(values[rows], weights=weights[rows])
        summaries.append((centre, shift, np.sqrt(score_variance) / information.sum(), weights[rows].sum()))
    return BinnedShifts(*np.transpose(summaries))


def _solve_shift(z: Floats, y: Floats, weights: Floats) -> float:
    """Return the δ for which Σ weights × (g(z + δ) − y) is 0, by Newton's method within a shrinking bracket."""
    if y.min() == y.max():
        return math.inf if y[0] else -math.inf
    observed_log_odds = math.log(weights @ y) - math.log(weights @ (1 - y))
    low, high = observed_log_odds - z.max(), observed_log_odds - z.min()
    shift = np.clip(0.0, low, high)
    for _ in range(_MAX_SHIFT_ITERATIONS):
        probabilities = sigmoid(z + shift)
        gradient = weights @ (probabilities - y)
        step = gradient / (weights @ (probabilities * (1 - probabilities)))
        if abs(step) < _SHIFT_TOLERANCE:
            break
        low, high = (low, shift) if gradient > 0 else (shift, high)
        shift = shift - step if low < shift - step < high else (low + high) / 2
    return float(shift)
