"""Newton's method on Firth's cost F, for a stack of starting points at once."""

from typing import NamedTuple, override

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints
from logreg_core.linalg import solve_stacked
from logreg_core.solvers.firth_objective import FirthObjective, FirthPoints
from logreg_core.solvers.newton_loop import DESCENT_TOLERANCE, NewtonMethod, run_newton

_STEP_TOLERANCE = 1e-6  # converged: the step is shorter than this, in standard errors
_ROUNDING_DECREMENT = 1e-28  # relative to F, it is added to the squared tolerance
# A step with a smaller decrement cannot overshoot, and may gain less than F's rounding error, so F may rise by 1.
_SAFE_DECREMENT = 1e-4
# The factors on the step size after a rejected and an accepted step.
_STEP_SHRINKAGE = 0.25
_STEP_GROWTH = 2


class Stack(NamedTuple):
    """The starts that have not converged yet."""

    points: FirthPoints
    indices: Ints  # among the original starts
    step_sizes: Floats  # the fraction of its next step that each will try


class StackedSteps(NamedTuple):
    """A proposed step for each point of a stack."""

    vectors: Floats  # to add to theta
    max_totals: Floats  # the highest F at which the step is accepted
    is_converged: Bools


class StackedNewton(NewtonMethod[Stack, StackedSteps]):
    """The convergence test and the step-size search for a stack. A subclass supplies the direction.

    Each iteration evaluates one trial per point. A point whose trial is rejected stays, and tries a shorter step next.
    """

    def __init__(self, objective: FirthObjective, starts: Floats) -> None:
        self.objective = objective
        self._starts = starts
        self._final_thetas = np.full_like(starts, np.nan)
        self._final_totals = np.full(len(starts), np.nan)

    @np.errstate(all="ignore")
    def solve(self) -> tuple[Floats, Floats]:
        """Return the final theta and F from each start. Both are NaN for a start that did not converge."""
        start_count = len(self._starts)
        initial = Stack(self.objective.evaluate(self._starts), np.arange(start_count), np.ones(start_count))
        stack, steps, _ = run_newton(self, initial)
        self._store_converged(stack, steps)
        return self._final_thetas, self._final_totals

    @override
    def has_converged(self, point: Stack, step: StackedSteps, iteration: int) -> bool:
        return bool(step.is_converged.all())

    @override
    def search_step_size(self, point: Stack, step: StackedSteps, iteration: int) -> Stack:
        current, indices, step_sizes = point
        vectors, max_totals, is_converged = step
        if is_converged.any():
            self._store_converged(point, step)
            is_active = ~is_converged
            current = FirthPoints(*(field[is_active] for field in current))
            indices, step_sizes = indices[is_active], step_sizes[is_active]
            vectors, max_totals = vectors[is_active], max_totals[is_active]

        trial = self.objective.evaluate(current.theta + step_sizes[:, None] * vectors)
        is_rejected = ~(trial.total <= max_totals)  # also true for NaN
        if is_rejected.any():
            for trial_field, current_field in zip(trial, current, strict=True):
                trial_field[is_rejected] = current_field[is_rejected]
        step_sizes = np.where(is_rejected, _STEP_SHRINKAGE * step_sizes, np.minimum(1, _STEP_GROWTH * step_sizes))
        return Stack(trial, indices, step_sizes)

    def _store_converged(self, stack: Stack, steps: StackedSteps) -> None:
        """Record the final theta and F of each point in `stack` that `steps` marks as converged."""
        indices = stack.indices[steps.is_converged]
        self._final_thetas[indices] = (stack.points.theta + steps.vectors)[steps.is_converged]
        self._final_totals[indices] = stack.points.total[steps.is_converged]


def add_rounding_margin(totals: Floats) -> Floats:
    """Return the highest values of F that equal `totals` to rounding error."""
    return np.asarray(totals + DESCENT_TOLERANCE * (1 + np.abs(totals)))


class _FirthMinimiser(StackedNewton):
    """The direction towards a local minimum of F."""

    def __init__(self, objective: FirthObjective, starts: Floats, projections: Floats | None, tolerance: float) -> None:
        super().__init__(objective, starts)
        self._projections = projections
        self._tolerance = tolerance

    @override
    def compute_direction(self, point: Stack, iteration: int) -> StackedSteps:
        _, totals, gradients, hessians = point.points
        if self._projections is not None:
            projections = self._projections[point.indices]
            gradients = np.matvec(projections, gradients)
            hessians = projections @ hessians @ projections + (self.objective.identity - projections)
        vectors = -solve_stacked(hessians, gradients[..., None])[..., 0]
        decrements = -np.vecdot(vectors, gradients)  # the squared length, in standard errors
        max_totals = add_rounding_margin(totals)
        max_totals[decrements < _SAFE_DECREMENT] += 1
        is_converged = decrements < self._tolerance**2 + _ROUNDING_DECREMENT * np.abs(totals)
        return StackedSteps(vectors, max_totals, is_converged)


def minimise_firth_cost(
    objective: FirthObjective, starts: Floats, projections: Floats | None = None, tolerance: float = _STEP_TOLERANCE
) -> tuple[Floats, Floats]:
    """Return the local minimum theta and F from each start. Both are NaN for a start that did not converge.

    Args:
        objective: Firth's cost.
        starts: The starting thetas, of shape (k, p).
        projections: For each start, the projection onto the directions in which it may move, of shape (k, p, p).
        tolerance: The step length, in standard errors, below which a start has converged.
    """
    return _FirthMinimiser(objective, starts, projections, tolerance).solve()
