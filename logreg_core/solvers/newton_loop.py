"""The iteration that every Newton-type solver shares: direction, convergence test, step-size search.

Each solver is a `NewtonMethod` that supplies those three stages:

    newton.py            the exact Hessian, with or without an L1 penalty
    quasi_newton.py      an approximate Hessian, updated from gradients
    extreme_values.py    coordinates that keep their precision on data with extreme values
    firth_newton.py      Firth's cost, for a stack of starting points at once

starting_point.py, separation.py, profile.py and multistart.py define variants of those.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Protocol

from logreg_core.arrays import Floats
from logreg_core.cancellation import check_cancellation

DESCENT_TOLERANCE = 1e-12  # a smaller relative increase in the cost is rounding error
_MAX_HALVINGS = 60


class NewtonMethod[Point, Step](ABC):
    """The stages of one Newton-type solver. An instance may keep state, so it serves one run.

    A `Point` holds the parameters and what has been evaluated there. A `Step` holds the full step proposed from it.
    """

    max_iterations = 600

    @abstractmethod
    def compute_direction(self, point: Point, iteration: int) -> Step:
        """Return the full step from `point`. `iteration` counts from 0."""

    @abstractmethod
    def has_converged(self, point: Point, step: Step, iteration: int) -> bool:
        """Return whether `step` is the last one needed."""

    @abstractmethod
    def search_step_size(self, point: Point, step: Step, iteration: int) -> Point | None:
        """Return the next point along `step`, or None to abandon the run."""


class NewtonResult[Point, Step](NamedTuple):
    """The last point of a run, and the step proposed there, which has not been taken."""

    point: Point
    step: Step
    converged: bool


def run_newton[Point, Step](method: NewtonMethod[Point, Step], point: Point) -> NewtonResult[Point, Step]:
    """Iterate from `point` until `method` converges, abandons the run or reaches its `max_iterations`."""
    iteration = 0
    while True:
        check_cancellation()
        step = method.compute_direction(point, iteration)
        if method.has_converged(point, step, iteration):
            return NewtonResult(point, step, converged=True)
        is_last_iteration = iteration + 1 >= method.max_iterations
        next_point = None if is_last_iteration else method.search_step_size(point, step, iteration)
        if next_point is None:
            return NewtonResult(point, step, converged=False)
        point = next_point
        iteration += 1


class _HasTotal(Protocol):
    @property
    def total(self) -> float: ...


def is_descent(new_total: float, old_total: float) -> bool:
    """Return whether the non-negative cost has not increased by more than rounding error. NaN gives False."""
    return new_total <= old_total * (1 + DESCENT_TOLERANCE)


def backtrack_step[Point: _HasTotal](
    take_step: Callable[[Floats], Point], step: Floats, total: float
) -> tuple[Point, int]:
    """Halve `step` until the cost at `take_step(step)` is no higher than `total`.

    Returns that point, or the last one tried, and the number of halvings.
    """
    point = take_step(step)
    halving_count = 0
    while not is_descent(point.total, total) and halving_count + 1 < _MAX_HALVINGS:
        step = step / 2
        halving_count += 1
        point = take_step(step)
    return point, halving_count
