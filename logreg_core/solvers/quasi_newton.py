"""A quasi-Newton method for starting points near the optimum, where an estimate of the Hessian is available.

A gradient costs far less than a Hessian, so this evaluates only gradients, and corrects the estimate from the change in
the gradient over each step. It gives up as soon as the estimate proves unreliable.
"""

from typing import NamedTuple, override

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective import Objective
from logreg_core.solvers.newton import Step, compute_decrement, compute_newton_step, estimate_first_step_fraction
from logreg_core.solvers.newton_loop import NewtonMethod, run_newton

_MAX_ITERATIONS = 40
_MAX_TRIALS = 6  # step sizes per search
_MAX_SQUARED_STEP = 1000  # in scaled units. A longer step means that the estimate is unreliable
_MAX_TRACE_GROWTH = 200.0  # of the inverse Hessian. A cost that flattens more than this may have no optimum
_UPDATE_SIGNS = np.array([1.0, -1.0])


class _Point(NamedTuple):
    theta: Floats
    gradient: Floats  # m·∇J
    estimate: Floats  # of the inverse of m·∇²J, or under an L1 penalty of m·∇²J itself


class _QuasiNewton(NewtonMethod[_Point, Step]):
    """DFP on the inverse Hessian, or BFGS on the Hessian under an L1 penalty."""

    max_iterations = _MAX_ITERATIONS

    def __init__(self, objective: Objective, tolerance: float) -> None:
        self._objective = objective
        self._tolerance = tolerance
        self._has_l1 = objective.l1_strengths is not None

    @override
    def compute_direction(self, point: _Point, iteration: int) -> Step:
        if self._has_l1:
            vector = compute_newton_step(self._objective, point.theta, point.gradient, point.estimate)
        else:
            vector = point.estimate.dot(point.gradient)
        return Step(vector, compute_decrement(self._objective, vector, point.gradient, point.estimate))

    @override
    def has_converged(self, point: _Point, step: Step, iteration: int) -> bool:
        return step.decrement <= self._tolerance and self._is_plausible(step)

    @override
    def search_step_size(self, point: _Point, step: Step, iteration: int) -> _Point | None:
        if not self._is_plausible(step):
            return None
        vector, decrement = step
        estimate = point.estimate
        if iteration == 0 and not self._has_l1:
            fraction = estimate_first_step_fraction(self._objective, decrement)
            estimate = estimate / fraction
            vector = vector / fraction
            decrement /= fraction
        for _ in range(_MAX_TRIALS):
            theta = point.theta - vector
            gradient = self._objective.compute_total_gradient(theta)
            gradient_change = point.gradient - gradient
            if 0 < gradient_change.dot(vector) < 2 * decrement:  # a quadratic with these gradients has decreased
                if self._has_l1:
                    return _Point(theta, gradient, _apply_secant_update(estimate, vector, gradient_change))
                return _Point(theta, gradient, _apply_secant_update(estimate, gradient_change, vector))
            vector = vector / 2
            decrement /= 2
        return None

    def _is_plausible(self, step: Step) -> bool:
        """Return whether `step` is short enough, and its decrement in range, for the Hessian estimate to be trusted."""
        return 0 <= step.decrement < self._objective.m and step.vector.dot(step.vector) < _MAX_SQUARED_STEP


def _apply_secant_update(matrix: Floats, source: Floats, target: Floats) -> Floats:
    """Return `matrix` after the symmetric rank-two update that makes it map `source` to `target`."""
    vectors = np.array([target, matrix.dot(source)])
    return np.asarray(matrix + (vectors.T / (vectors.dot(source) * _UPDATE_SIGNS)).dot(vectors))


def minimise_quasi_newton(objective: Objective, theta: Floats, estimate: Floats, tolerance: float) -> Floats | None:
    """Return the optimum near theta, to a Newton decrement of `tolerance`, or None if `estimate` is unreliable.

    `estimate` approximates the inverse of m·∇²J, or under an L1 penalty m·∇²J itself. If the inverse is singular, the
    steps stay within its range, which restricts the optimum to that subspace.
    """
    start = _Point(theta, objective.compute_total_gradient(theta), estimate)
    point, step, converged = run_newton(_QuasiNewton(objective, tolerance), start)
    if not converged:
        return None
    if objective.l1_strengths is None and not point.estimate.trace() <= _MAX_TRACE_GROWTH * estimate.trace():
        return None
    return point.theta - step.vector
