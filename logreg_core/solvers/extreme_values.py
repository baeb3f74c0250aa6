"""Newton's method for data with extreme values, such as a phone number typed into a column of sizes.

An extreme row's signed logit u is a small difference of huge products, and its curvature dominates that of all the
other rows. So u is stored beside theta, and each step is solved in coordinates that include the extreme rows' u.
"""

from functools import partial
from typing import NamedTuple, override

import numpy as np

from logreg_core.arrays import Floats, compute_sum_of_squares
from logreg_core.linalg import solve_damped
from logreg_core.model import sigmoid, softplus
from logreg_core.objective import Objective, compute_root_variance
from logreg_core.parallel import map_parallel
from logreg_core.scaling import EXTREME_DISTANCE
from logreg_core.solvers.newton import Minimum, Point, evaluate_point
from logreg_core.solvers.newton_loop import NewtonMethod, backtrack_step, run_newton

_MAX_ORDINARY_VALUE = 1e3  # once any value is extreme, every row with a larger scaled value is treated as extreme
_MAX_ITERATIONS = 10_000  # an extreme row's u changes by about 1 per iteration, and may need to change by hundreds
_MAX_EXTRAPOLATION = 1e-5 / _MAX_ORDINARY_VALUE  # in theta, so that each term of an ordinary row's z changes by 1e-5
_BOUNDARY_FRACTION = 0.999  # of its distance from u = 0, the most that an extreme row may move in one step, plus 1

# Converged: the step changes neither the extreme rows' u, relatively, nor the ordinary rows' cost per case.
_LOGIT_TOLERANCE = 1e-7
_DECREMENT_TOLERANCE = 1e-15
# Also converged: so many searches have stalled that only rounding error is left, as with nearly redundant columns.
_STALL_HALVINGS = 10
_MAX_STALLS = 30

_SATURATED_LOGIT = -10  # a row with a lower u is classified correctly with near certainty
_LOGIT_ROUNDING_ERROR = 1e-14  # relative to the sum of the absolute products in u


def has_extreme_values(blocks: list[Floats]) -> bool:
    """Return whether any scaled value in `blocks` exceeds `EXTREME_DISTANCE`."""

    def has_extreme_value(A: Floats) -> bool:
        # The sum of squares is faster than the maximum, and nearly always decisive.
        return compute_sum_of_squares(A) > EXTREME_DISTANCE**2 and bool(np.abs(A).max() > EXTREME_DISTANCE)

    return any(map_parallel(has_extreme_value, blocks))


def equilibrate_blocks(blocks: list[Floats]) -> list[Floats]:
    """Return `blocks` with each data row, and then each column, divided by its largest absolute value.

    That changes neither which columns are redundant nor whether the classes are separated.
    """
    blocks = [A / np.abs(A).max(axis=0) for A in blocks]
    column_maxima = np.max([np.abs(A).max(axis=1) for A in blocks], axis=0)
    column_maxima[column_maxima == 0] = 1.0
    return [A / column_maxima[:, None] for A in blocks]


class _Coordinates(NamedTuple):
    """Coordinates phi, from which u = rows @ phi and theta = basis @ phi follow without cancellation."""

    rows: Floats
    basis: Floats
    phi: Floats


def _choose_coordinates(extreme_rows: Floats, theta: Floats, u: Floats) -> _Coordinates:
    """Return coordinates in which extreme rows' u replace some parameters, found by Gaussian elimination.

    Each pivot is the entry that most exceeds its row's u, until no entry is extreme relative to its row's u.
    """
    row_count = len(extreme_rows)
    tableau = np.vstack([extreme_rows, np.eye(len(theta))])
    phi = theta.copy()
    is_available = np.ones(len(theta), dtype=bool)
    while True:
        ratios = np.abs(tableau[:row_count]) * is_available / (1 + np.abs(u))[:, None]
        i, j = np.unravel_index(ratios.argmax(), ratios.shape)
        if not ratios[i, j] > _MAX_ORDINARY_VALUE:
            return _Coordinates(tableau[:row_count], tableau[row_count:], phi)
        multipliers = tableau[:, j] / tableau[i, j]
        tableau -= np.outer(multipliers, tableau[i])
        tableau[:, j] = multipliers
        phi[j] = u[i]
        is_available[j] = False


class _ExtrapolatedObjective:
    """An objective that extrapolates from its last pass over the data while theta has barely changed.

    Most steps change only the extreme rows' u, so this avoids most passes over the ordinary rows.
    """

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._anchor = evaluate_point(objective, np.zeros(objective.n + 1))

    def evaluate(self, theta: Floats) -> Point:
        """Return the total cost, gradient and Hessian at theta."""
        change = theta - self._anchor.theta
        if np.abs(change).max() > _MAX_EXTRAPOLATION:
            self._anchor = evaluate_point(self._objective, theta)
            return self._anchor
        _, total, gradient, hessian = self._anchor
        return Point(theta, total + float(gradient @ change), gradient + hessian @ change, hessian)


class _Point(NamedTuple):
    ordinary: Point  # theta, with the totals of the ordinary rows and the penalty
    u: Floats  # of the extreme rows
    total: float  # of all the rows


class _Step(NamedTuple):
    coordinates: _Coordinates
    vector: Floats  # to subtract from phi
    hessian: Floats  # of all the rows, with respect to phi


class _ExtremeValueNewton(NewtonMethod[_Point, _Step]):
    """Newton's method in coordinates that are chosen again at each point."""

    max_iterations = _MAX_ITERATIONS

    def __init__(self, objective: Objective) -> None:
        masks = [np.abs(A).max(axis=0) > _MAX_ORDINARY_VALUE for A in objective.blocks]
        extreme = objective.select_rows(masks)
        self.extreme_rows = np.hstack(extreme.blocks).T
        self._extreme_weights = np.ones(extreme.row_count) if extreme.weights is None else extreme.weights
        self._ordinary = _ExtrapolatedObjective(objective.select_rows([~mask for mask in masks]))
        self._case_count = objective.m
        self._stall_count = 0

    def evaluate(self, theta: Floats, u: Floats) -> _Point:
        """Return the point at theta, where the extreme rows have the signed logits u."""
        ordinary = self._ordinary.evaluate(theta)
        return _Point(ordinary, u, ordinary.total + float(self._extreme_weights @ softplus(u)))

    @override
    def compute_direction(self, point: _Point, iteration: int) -> _Step:
        rows, basis, phi = _choose_coordinates(self.extreme_rows, point.ordinary.theta, point.u)
        root_variances = (np.sqrt(self._extreme_weights) * compute_root_variance(point.u))[:, None]
        # Rescale each coordinate, so that the Hessian neither overflows nor underflows.
        scales = np.abs(np.vstack([basis, root_variances * rows])).max(axis=0)
        rows = rows / scales
        basis = basis / scales
        weighted_rows = root_variances * rows
        hessian = basis.T @ point.ordinary.hessian @ basis + weighted_rows.T @ weighted_rows
        gradient = point.ordinary.gradient @ basis + self._extreme_weights * sigmoid(point.u) @ rows
        return _Step(_Coordinates(rows, basis, phi * scales), solve_damped(hessian, gradient), hessian)

    @override
    def has_converged(self, point: _Point, step: _Step, iteration: int) -> bool:
        if self._stall_count > _MAX_STALLS:
            return True
        logit_changes = np.abs(step.coordinates.rows @ step.vector)
        if not (logit_changes < _LOGIT_TOLERANCE * (1 + np.abs(point.u))).all():
            return False
        theta_change = step.coordinates.basis @ step.vector
        return bool(theta_change @ point.ordinary.hessian @ theta_change < _DECREMENT_TOLERANCE * self._case_count)

    @override
    def search_step_size(self, point: _Point, step: _Step, iteration: int) -> _Point:
        # A saturated row has no curvature, so Newton's step ignores the steep loss beyond u = 0. Stop short of it.
        logit_increases = -step.coordinates.rows @ step.vector
        overshoot = (logit_increases / (1 + _BOUNDARY_FRACTION * np.abs(point.u))).max()
        vector = step.vector / max(1.0, overshoot)
        next_point, halving_count = backtrack_step(partial(self._take_step, step.coordinates), vector, point.total)
        if halving_count > _STALL_HALVINGS:
            self._stall_count += 1
        return next_point

    def _take_step(self, coordinates: _Coordinates, vector: Floats) -> _Point:
        """Return the point at `coordinates.phi` − `vector`."""
        phi = coordinates.phi - vector
        return self.evaluate(coordinates.basis @ phi, coordinates.rows @ phi)


def minimise_with_extreme_values(objective: Objective) -> Minimum:
    """Minimise `objective` on data with extreme values. Requires a finite optimum and no L1 penalty."""
    method = _ExtremeValueNewton(objective)
    start = method.evaluate(np.zeros(objective.n + 1), np.zeros(len(method.extreme_rows)))
    point, step, _ = run_newton(method, start)
    final = method.search_step_size(point, step, method.max_iterations)
    theta = _keep_saturated_rows_correct(method.extreme_rows, final.ordinary.theta, final.u)
    curvatures, directions = np.linalg.eigh(step.hessian)
    return Minimum(theta, point.total, curvatures, step.coordinates.basis @ directions)


def _keep_saturated_rows_correct(extreme_rows: Floats, theta: Floats, u: Floats) -> Floats:
    """Return theta adjusted so that saturated rows stay correctly classified when z comes from rounded weights."""
    rounding_errors = _LOGIT_ROUNDING_ERROR * np.abs(extreme_rows) @ np.abs(theta)
    safe_u = np.where(u < _SATURATED_LOGIT, np.minimum(u, -rounding_errors), u)
    coordinates = _choose_coordinates(extreme_rows, theta, safe_u)
    return np.asarray(coordinates.basis @ coordinates.phi)
