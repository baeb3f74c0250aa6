"""Choose a learning rate, and estimate how many iterations it needs."""

import math

from logreg_core.optimizers import Optimizer
from logreg_lab.training.config import LEARNING_RATE_TYPE
from logreg_lab.training.iteration_limits import compute_iteration_budget
from logreg_lab.training.problem import Problem
from logreg_lab.training.rounding import round_significant

# The number of iterations in which the error shrinks by a factor of e. This is slow enough to follow in the animation.
_ANIMATION_TIME_CONSTANT = 1 / 0.007
_MIN_BUDGET_FOR_SLOW_RATE = 100_000  # iterations; a smaller budget means that the data set is large
_MAX_RATE_WITHOUT_OPTIMUM = 1.0


def compute_max_safe_rate(problem: Problem, optimizer: Optimizer) -> float:
    """Return a learning rate just below the limit up to which `optimizer` is stable from any starting point."""
    return min(optimizer.compute_max_safe_rate(problem.max_curvatures), LEARNING_RATE_TYPE.maximum)


def choose_learning_rate(problem: Problem, optimizer: Optimizer) -> float:
    """Return the automatic learning rate: the highest safe one, unless the run would then end too soon to watch."""
    safe_rate = compute_max_safe_rate(problem, optimizer)
    reference = problem.reference
    if reference is None:
        return round_significant(min(safe_rate, _MAX_RATE_WITHOUT_OPTIMUM), digits=1)
    if compute_iteration_budget(problem) >= _MIN_BUDGET_FOR_SLOW_RATE:
        time_constant = _ANIMATION_TIME_CONSTANT
    else:
        # A slow run would take too long. The condition number gives the highest rate that never overshoots.
        time_constant = reference.max_curvature / reference.min_curvature
    paced_rate = optimizer.compute_rate_for_time_constant(reference, time_constant)
    if safe_rate < paced_rate:
        return round_significant(safe_rate)
    return round_significant(paced_rate, digits=1)


def estimate_required_iterations(problem: Problem, optimizer: Optimizer, learning_rate: float | None = None) -> float:
    """Estimate the iterations to convergence, at the automatic rate by default. Without an optimum, return infinity."""
    if problem.reference is None:
        return math.inf
    return optimizer.estimate_iterations(problem.reference, learning_rate or choose_learning_rate(problem, optimizer))
