"""Decide when a run whose iteration count is automatic stops."""

import math

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.optimizers import NEWTON, Optimizer
from logreg_lab.training.iteration_limits import compute_iteration_budget
from logreg_lab.training.problem import Problem

# A run continues to this fraction of the convergence tolerances, so that the digits on screen are final. The tighter
# factor applies where iterations are cheap.
_TIGHT_TOLERANCE_FACTOR = 0.001
_LOOSE_TOLERANCE_FACTOR = 0.1
_MIN_BUDGET_FOR_TIGHT_TOLERANCE = 5_000  # iterations
_STALL_TOLERANCE = 1e-14  # a smaller relative change in every parameter is rounding error
_NEGLIGIBLE_TOTAL_LOSS = 0.05  # summed over the rows


class StoppingCriterion:
    """The stopping test of one run. It keeps state between checks, so each run needs its own instance."""

    def __init__(self, problem: Problem, optimizer: Optimizer, initial_theta: Floats) -> None:
        self._problem = problem
        self._optimizer = optimizer
        are_iterations_cheap = compute_iteration_budget(problem) >= _MIN_BUDGET_FOR_TIGHT_TOLERANCE
        self._tolerance_factor = _TIGHT_TOLERANCE_FACTOR if are_iterations_cheap else _LOOSE_TOLERANCE_FACTOR
        self._previous_iteration = 0
        self._previous_theta = initial_theta
        self._previous_total_loss = math.inf

    def should_stop(self, iteration: int, theta: Floats) -> bool:
        """Return whether the run should stop at `theta`. It is checked at most once per `optimizer.check_interval`."""
        if iteration < self._previous_iteration + self._optimizer.check_interval:
            return False
        has_stalled = self._has_stalled(theta)
        self._previous_iteration = iteration
        self._previous_theta = theta
        if has_stalled:
            return True
        if reference := self._problem.reference:
            return reference.is_reached(theta, tolerance_factor=self._tolerance_factor)
        return self._optimizer is NEWTON and self._has_reached_loss_infimum(theta)

    def _has_stalled(self, theta: Floats) -> bool:
        """Return whether rounding error prevents progress towards the tighter stopping tolerance."""
        if self._optimizer is NEWTON:
            return theta is self._previous_theta  # its update returns its argument if no step lowers the cost
        is_unchanged = (np.abs(theta - self._previous_theta) <= _STALL_TOLERANCE * np.abs(theta)).all()
        reference = self._problem.reference
        return bool(is_unchanged and reference is not None and reference.is_reached(theta))

    def _has_reached_loss_infimum(self, theta: Floats) -> bool:
        """Return whether the loss on separated data is within `_NEGLIGIBLE_TOTAL_LOSS` of its infimum.

        Newton's method would otherwise keep growing the weights long after the plots have stopped changing. An unknown
        infimum is estimated by the loss at the previous call, so each call records the loss.
        """
        total_loss = self._problem.objective.compute_totals(theta)[0]
        decrease = self._previous_total_loss - total_loss
        self._previous_total_loss = total_loss
        if self._problem.is_separable:
            return total_loss < _NEGLIGIBLE_TOTAL_LOSS
        return decrease < _NEGLIGIBLE_TOTAL_LOSS  # under quasi-complete separation the infimum is not 0
