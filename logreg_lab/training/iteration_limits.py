"""The upper bounds on a run whose iteration count is automatic.

They count estimated work rather than elapsed time, so the same settings give the same run on every machine.
"""

import math

from logreg_core.optimizers import BATCH_DESCENT, NEWTON, MiniBatch, Optimizer
from logreg_lab.limits import MAX_ITERATIONS
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.problem import Problem
from logreg_lab.training.rounding import round_significant

_BUDGET_NANOSECONDS = 5e9
_MIN_CONVERGENCE_CHECKS = 20  # every budget allows this many checks, however slow an iteration is
_EXPLORATORY_BUDGET_DIVISOR = 5  # users who try out learning rates, or no scaling, get a result this much sooner
_NEWTON_ITERATIONS = 1_000  # at its automatic learning rate, Newton's method converges well before this

# A run that cannot converge gets only enough iterations to show how it behaves.
_SEPARATED_ITERATIONS = 1_000
_DIVERGENT_ITERATIONS = 100
_TOO_SLOW_ITERATIONS = 10_000
_TOO_SLOW_FACTOR = 20  # a run is too slow if it is estimated to need this many times its limit
_MIN_MINIBATCH_ITERATIONS = 1_000
_MAX_MINIBATCH_ITERATIONS = 20_000
_MIN_OSCILLATING_ITERATIONS = 20_000


def compute_iteration_budget(problem: Problem, optimizer: Optimizer = BATCH_DESCENT) -> int:
    """Return the number of iterations that `optimizer` is estimated to complete in about five seconds."""
    iteration_nanoseconds = optimizer.estimate_iteration_nanoseconds(*problem.train.X.shape)
    affordable = round_significant(_BUDGET_NANOSECONDS / iteration_nanoseconds)
    return int(min(MAX_ITERATIONS, max(_MIN_CONVERGENCE_CHECKS * optimizer.check_interval, affordable)))


def compute_iteration_limit(problem: Problem, optimizer_config: OptimizerConfig) -> int:
    """Return the maximum number of iterations for a run until convergence with `optimizer_config`."""
    optimizer = optimizer_config.optimizer
    has_automatic_rate = not optimizer_config.learning_rate
    if optimizer is NEWTON and has_automatic_rate:
        return _NEWTON_ITERATIONS
    budget = compute_iteration_budget(problem, optimizer)
    if has_automatic_rate and problem.model_config.scaling != "none":
        return budget
    return max(_MIN_CONVERGENCE_CHECKS * optimizer.check_interval, budget // _EXPLORATORY_BUDGET_DIVISOR)


def reduce_iteration_limit(problem: Problem, optimizer: Optimizer, learning_rate: float, limit: int) -> int:
    """Return `limit`, or a lower one if the run is not expected to converge at `learning_rate`."""
    reference = problem.reference
    if reference is None:
        return min(limit, _SEPARATED_ITERATIONS)
    if learning_rate > optimizer.compute_divergence_rate(reference):
        return min(limit, _DIVERGENT_ITERATIONS)
    required = optimizer.estimate_iterations(reference, learning_rate)
    if isinstance(optimizer, MiniBatch):  # it never settles, so it only needs to approach the optimum
        approach = min(max(required, _MIN_MINIBATCH_ITERATIONS), _MAX_MINIBATCH_ITERATIONS)
        return min(limit, int(round_significant(approach, math.ceil)))
    if not optimizer.is_monotonic:  # it may oscillate indefinitely
        limit = int(round_significant(min(max(2 * required, _MIN_OSCILLATING_ITERATIONS), limit)))
    if required < _TOO_SLOW_FACTOR * limit:
        return limit
    return min(limit, _TOO_SLOW_ITERATIONS)
