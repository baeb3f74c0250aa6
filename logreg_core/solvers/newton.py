"""Newton's method with the exact Hessian and step halving. Costs and derivatives are totals: m·J, m·∇J and m·∇²J."""

import math
from typing import NamedTuple, override

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.linalg import damp_hessian, solve_damped
from logreg_core.objective import Objective
from logreg_core.parallel import map_parallel
from logreg_core.solvers.l1 import compute_l1_step
from logreg_core.solvers.newton_loop import NewtonMethod, backtrack_step

DAMPING_ITERATION = 12  # a fit that takes this long may have a direction whose curvature is only rounding error
_L1_DAMPING = 1e-12  # makes the Hessian positive definite, as the L1 step requires
_MIN_FIRST_STEP_FRACTION = 0.4

# The convergence test, which takes a pass over the rows, starts when the decrement per case is below this.
_DECREMENT_TOLERANCE = 1e-9
_LOGIT_TOLERANCE = 1e-6  # converged: the step changes no row's z by this much
# Also converged: the steps have stopped shrinking, and are small enough to be rounding error.
_ROUNDING_DECREMENT = 1e-14
_ROUNDING_LOGIT_CHANGE = 0.01


class Point(NamedTuple):
    """A theta, with the total cost, gradient and Hessian there."""

    theta: Floats
    total: float
    gradient: Floats
    hessian: Floats


class Step(NamedTuple):
    """The vector to subtract from theta, and Newton's decrement: twice the predicted decrease in the total cost."""

    vector: Floats
    decrement: float


class Minimum(NamedTuple):
    """An optimum and its total cost, with the Hessian H diagonalised: directionsᵀ H directions = diag(curvatures)."""

    theta: Floats
    total: float
    curvatures: Floats  # ascending
    directions: Floats


class FullNewton(NewtonMethod[Point, Step]):
    """Newton's method on `objective`, which evaluates the exact Hessian at every point."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self._previous_logit_change = math.inf

    @override
    def compute_direction(self, point: Point, iteration: int) -> Step:
        objective = self.objective
        is_damped = iteration >= DAMPING_ITERATION
        vector = compute_newton_step(objective, point.theta, point.gradient, point.hessian, is_damped)
        decrement = compute_decrement(objective, vector, point.gradient, point.hessian)
        # Under L1, lengthening a step from nonzero weights would overshoot the exact zeros that it ends on.
        if iteration == 0 and (objective.l1_strengths is None or not np.count_nonzero(point.theta[:-1])):
            vector /= estimate_first_step_fraction(objective, decrement)
        return Step(vector, decrement)

    @override
    def has_converged(self, point: Point, step: Step, iteration: int) -> bool:
        if not step.decrement < _DECREMENT_TOLERANCE * self.objective.m:
            return False
        logit_change = compute_max_logit_change(self.objective, step.vector)
        has_stalled = self._previous_logit_change <= logit_change < _ROUNDING_LOGIT_CHANGE
        self._previous_logit_change = logit_change
        return logit_change < _LOGIT_TOLERANCE or (has_stalled and step.decrement < _ROUNDING_DECREMENT)

    @override
    def search_step_size(self, point: Point, step: Step, iteration: int) -> Point:
        return search_along_step(self.objective, point, step.vector)


def evaluate_point(objective: Objective, theta: Floats) -> Point:
    """Return theta with the total cost, gradient and Hessian there."""
    return Point(theta, *objective.compute_totals_with_hessian(theta))


def compute_newton_step(
    objective: Objective, theta: Floats, gradient: Floats, hessian: Floats, is_damped: bool = False
) -> Floats:
    """Return the vector to subtract from theta: hessian⁻¹ gradient, or its equivalent under an L1 penalty.

    A singular `hessian` is damped even if `is_damped` is false.
    """
    if objective.l1_strengths is not None:
        return compute_l1_step(theta, gradient, damp_hessian(hessian, _L1_DAMPING), objective.l1_strengths)
    if is_damped:
        return solve_damped(hessian, gradient)
    try:
        return np.asarray(np.linalg.solve(hessian, gradient))
    except np.linalg.LinAlgError:
        return solve_damped(hessian, gradient)


def search_along_step(objective: Objective, point: Point, step: Floats) -> Point:
    """Return the point at theta − `step`, after halving the step until the cost does not increase."""
    next_point, _ = backtrack_step(lambda trial: evaluate_point(objective, point.theta - trial), step, point.total)
    return next_point


def compute_decrement(objective: Objective, step: Floats, gradient: Floats, hessian: Floats) -> float:
    """Return Newton's decrement, stepᵀ H step. Without an L1 penalty it equals stepᵀ gradient, and H is not used."""
    if objective.l1_strengths is None:
        return float(step.dot(gradient))
    return float(step.dot(hessian.dot(step)))


def estimate_first_step_fraction(objective: Objective, decrement: float) -> float:
    """Return the fraction of the distance to the optimum that a step from equal probabilities covers.

    Linear discriminant analysis shows that it is about 1 − R², and R² is the decrement per case.
    """
    return max(1 - decrement / objective.m, _MIN_FIRST_STEP_FRACTION)


def compute_max_logit_change(objective: Objective, step: Floats) -> float:
    """Return the most that `step` changes any row's z."""
    return max(map_parallel(lambda A: float(np.maximum.reduce(np.abs(step.dot(A)))), objective.blocks))
