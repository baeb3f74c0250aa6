"""The record of a descent: its costs, its path, and whether it overflowed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.objective import Objective
from logreg_core.optimizers import BATCH_DESCENT, MiniBatch, Optimizer

FULL_PATH_ITERATIONS = 10_000  # up to this iteration, every theta is stored
_PATH_SPACING_DIVISOR = 1000  # later ones are stored 0.1% apart, so that a long run takes little memory
_MAX_TOTAL_COST = 1e150  # a run overflows at this m·J, which can still be squared and plotted
_MAX_CALLBACK_NANOSECONDS = 5e6  # of estimated work between two calls of the callback
_MEASUREMENT_NANOSECONDS = 1e9  # of estimated work on measuring a mini-batch run's costs
_MIN_MEASUREMENTS = 100

type Iterate = tuple[Floats, float]  # theta, and the total cost m·J there
# Called periodically with the iteration, theta and a function that builds the run so far. True stops the run.
type ProgressCallback = Callable[[int, Floats, Callable[[], Run]], bool]


@dataclass(frozen=True, eq=False)
class Run:
    """The result of `gradient_descent`.

    Attributes:
        optimizer: The update rule.
        learning_rate: The rate that was used.
        costs: `costs[i]` is J after i updates, so the shape is (iterations + 1,). Mini-batches do not give J, which
            takes a separate pass over the data, so a mini-batch run has costs only at `steps`, and NaN between.
        steps: The ascending iterations at which theta was stored, of shape (k,), including the first and the last.
        path: `path[j]` is theta after `steps[j]` updates, so the shape is (k, n + 1).
        overflowed: Whether the run stopped early, because the next update left the range of floating point.
    """

    optimizer: Optimizer
    learning_rate: float
    costs: Floats
    steps: Ints
    path: Floats
    overflowed: bool

    @property
    def w(self) -> Floats:
        """The final feature weights, of shape (n,)."""
        return self.path[-1, :-1]

    @property
    def b(self) -> float:
        """The final bias."""
        return float(self.path[-1, -1])

    @property
    def iterations(self) -> int:
        """The number of updates that were completed."""
        return len(self.costs) - 1


def select_log_spaced_indices(steps: Ints, max_count: int) -> Ints:
    """Return up to `max_count` indices into `steps`: consecutive at first, where a run changes most, then sparser."""
    if len(steps) <= max_count:
        return np.arange(len(steps))
    targets = np.geomspace(1, steps[-1], max_count - 1) * (1 - 1e-12)  # rounding must not push one past an integer
    indices = np.searchsorted(steps, targets)
    return np.append(0, np.maximum(indices, np.arange(1, max_count)))


def _generate_callback_iterations(objective: Objective, optimizer: Optimizer) -> Iterator[int]:
    """Yield the iterations at which to call the callback. The slower an iteration is, the closer together they are."""
    max_interval = 1
    if optimizer.check_interval > 1:
        nanoseconds = optimizer.estimate_iteration_nanoseconds(objective.row_count, objective.n)
        max_interval = max(1, int(_MAX_CALLBACK_NANOSECONDS / nanoseconds))
    iteration = min(optimizer.check_interval, 3 * max_interval)
    while True:
        yield iteration
        iteration += min(max_interval, 10 + iteration // 100 * 10)  # about 10% apart, in multiples of 10


@np.errstate(all="ignore")
def record_run(
    objective: Objective,
    optimizer: Optimizer,
    learning_rate: float,
    iterates: Iterator[Iterate],
    iterations: int,
    callback: ProgressCallback | None,
) -> Run:
    """Consume the start and up to `iterations` updates from `iterates`, and return their record."""
    totals = np.empty(iterations + 1)
    theta, totals[0] = next(iterates)
    stored_thetas = {0: theta}
    completed = 0
    overflowed = False
    next_stored = 1
    callback_iterations = _generate_callback_iterations(objective, optimizer)
    next_callback = next(callback_iterations)

    def build_run() -> Run:
        thetas = stored_thetas | {completed: theta}
        costs = totals[: completed + 1] / objective.m
        return Run(optimizer, learning_rate, costs, np.array([*thetas]), np.array([*thetas.values()]), overflowed)

    for iteration, (next_theta, total) in zip(range(1, iterations + 1), iterates, strict=False):
        if not total < _MAX_TOTAL_COST:  # also true for NaN
            overflowed = True
            break
        completed = iteration
        theta = next_theta
        totals[iteration] = total
        if iteration == next_stored:
            stored_thetas[iteration] = theta
            next_stored += 1 if iteration < FULL_PATH_ITERATIONS else iteration // _PATH_SPACING_DIVISOR
        if callback and iteration == next_callback:
            if callback(iteration, theta, build_run):
                break
            next_callback = next(callback_iterations)
    run = build_run()
    return _measure_full_costs(run, objective) if isinstance(optimizer, MiniBatch) else run


def _measure_full_costs(run: Run, objective: Objective) -> Run:
    """Return a mini-batch `run` with J over all the rows in place of its estimated costs.

    Only as many steps as the work budget allows are measured and kept. The cost of every other iteration is NaN.
    """
    nanoseconds = BATCH_DESCENT.estimate_iteration_nanoseconds(objective.row_count, objective.n)
    max_count = max(_MIN_MEASUREMENTS, int(_MEASUREMENT_NANOSECONDS / nanoseconds))
    indices = select_log_spaced_indices(run.steps, max_count)
    steps, path = run.steps[indices], run.path[indices]
    totals = [objective.compute_totals(theta)[0] for theta in path]
    costs = np.full(len(run.costs), np.nan)
    costs[steps] = np.minimum(totals, _MAX_TOTAL_COST) / objective.m
    return replace(run, costs=costs, steps=steps, path=path)
