"""The result of training, and the callback that reports progress towards it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from logreg_core import Run
from logreg_core.arrays import Floats
from logreg_core.convergence import ConvergenceStatus, classify_convergence, find_convergence_iteration
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.problem import Problem


@dataclass(frozen=True, eq=False)
class TrainingResult:
    """One run of an optimizer on a problem."""

    problem: Problem
    optimizer_config: OptimizerConfig  # as requested; `run` has the optimizer and the learning rate that were used
    run: Run  # in scaled units
    stabilizes_later: bool = False  # the run looks unstable so far, but its continuation does not

    @cached_property
    def status(self) -> ConvergenceStatus:
        """How the run ended, compared with the exact optimum."""
        return "unfinished" if self.stabilizes_later else classify_convergence(self.run, self.problem.reference)

    @cached_property
    def convergence_iteration(self) -> int | None:
        """The iteration from which the run stayed within the tolerances, or None if it did not converge."""
        reference = self.problem.reference
        if reference is None or self.status != "converged":
            return None
        return find_convergence_iteration(self.run, reference)

    @cached_property
    def misclassified_count(self) -> int:
        """The number of training rows that end on the wrong side of z = 0, or exactly on it."""
        theta = self.run.path[-1]
        with np.errstate(all="ignore"):
            # The blocks are signed so that a correctly classified row has a negative logit.
            return sum(int(np.count_nonzero(theta.dot(block) >= 0)) for block in self.problem.objective.blocks)

    @cached_property
    def path(self) -> Floats:
        """The recorded parameters in original units, one row for each of `run.steps`."""
        with np.errstate(all="ignore"):  # a diverged run can overflow if a feature's scale is tiny
            return self.problem.scaler.to_original(self.run.path)

    @property
    def theta(self) -> Floats:
        """The final parameters in original units: one weight for each term, then b."""
        return np.asarray(self.path[-1])


class ProgressCallback(Protocol):
    """Called periodically during a long computation, which it can cancel by raising an exception.

    If it is given, `get_partial_result` returns the result of the iterations that are complete.
    """

    def __call__(
        self, completed: int, total: int, get_partial_result: Callable[[], TrainingResult] | None = None, /
    ) -> None: ...
