"""The stops of the learning-rate and iteration sliders, and sweeps: the run at each stop of one slider.

Every run of a sweep comes from the ordinary trainer, so it is exactly the start of the run that the same settings give.
"""

import math
from dataclasses import dataclass, replace

from logreg_core.optimizers import Optimizer
from logreg_lab.training.config import ITERATION_STOPS, LEARNING_RATE_TYPE, OptimizerConfig
from logreg_lab.training.iteration_limits import compute_iteration_limit
from logreg_lab.training.learning_rate import choose_learning_rate
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback, TrainingResult
from logreg_lab.training.rounding import list_log_stops
from logreg_lab.training.trainer import record_training

_RATE_DECADES = 5
_UNSTABLE_RATE_HEADROOM = 5  # the rate slider reaches at least this multiple of the unstable rate, if that is allowed
_AUTOMATIC_RATE_HEADROOM = 100  # if no rate is unstable, it reaches this multiple of the automatic rate

# Work is estimated rather than timed, so that the same settings give the same sweep on every machine.
_RATE_SWEEP_NANOSECONDS = 4e8
_ITERATION_SWEEP_NANOSECONDS = 1e8  # lower, because each new learning rate needs a new sweep
_MAX_ITERATION_NANOSECONDS = 8e4  # with slower iterations, a sweep's runs would be too short to be informative
# In place of an automatic count, the rates are compared after this many iterations, so that the slow ones lag behind.
_DEFAULT_HORIZON = 1_000


@dataclass(frozen=True)
class RateScale:
    """The learning rates that the slider offers for one problem and optimizer."""

    stops: tuple[float, ...]
    automatic_rate: float
    unstable_rate: float | None  # no higher rate can converge; None if there is no such limit


def compute_rate_scale(problem: Problem, optimizer: Optimizer) -> RateScale:
    """Return rates that range from far too slow to clearly unstable, whatever the scale of the data."""
    automatic_rate = choose_learning_rate(problem, optimizer)
    unstable_rate = optimizer.compute_divergence_rate(problem.reference) if problem.reference else math.inf
    has_limit = math.isfinite(unstable_rate)
    highest_rate = _UNSTABLE_RATE_HEADROOM * unstable_rate if has_limit else _AUTOMATIC_RATE_HEADROOM * automatic_rate
    highest_rate = min(max(highest_rate, LEARNING_RATE_TYPE.minimum * 10**_RATE_DECADES), LEARNING_RATE_TYPE.maximum)
    highest_exponent = math.ceil(math.log10(highest_rate))
    stops = list_log_stops(highest_exponent - _RATE_DECADES, highest_exponent)
    return RateScale(stops, automatic_rate, unstable_rate if has_limit else None)


def is_sweep_affordable(problem: Problem, optimizer: Optimizer) -> bool:
    """Return whether `problem` is small enough for a sweep to take a fraction of a second."""
    return optimizer.estimate_iteration_nanoseconds(*problem.train.X.shape) <= _MAX_ITERATION_NANOSECONDS


def train_rate_sweep(
    problem: Problem, optimizer_config: OptimizerConfig, progress: ProgressCallback | None = None
) -> list[TrainingResult]:
    """Return the start of the run at each stop of the rate slider, as far as the work budget allows."""
    rates = compute_rate_scale(problem, optimizer_config.optimizer).stops
    affordable = _count_affordable_iterations(problem, optimizer_config, _RATE_SWEEP_NANOSECONDS / len(rates))

    def train_rate(rate: float) -> TrainingResult:
        config = replace(optimizer_config, learning_rate=rate)
        if config.iterations:
            shortened_config = replace(config, iterations=min(config.iterations, affordable))
            return replace(record_training(problem, shortened_config, progress), optimizer_config=config)
        limit = min(_DEFAULT_HORIZON, affordable, compute_iteration_limit(problem, config))
        return record_training(problem, config, progress, limit)

    return [train_rate(rate) for rate in rates]


def train_iteration_sweep(
    problem: Problem, optimizer_config: OptimizerConfig, progress: ProgressCallback | None = None
) -> list[TrainingResult]:
    """Return the run for each of `ITERATION_STOPS` that the work budget allows."""
    affordable = _count_affordable_iterations(problem, optimizer_config, _ITERATION_SWEEP_NANOSECONDS)
    longest = record_training(problem, replace(optimizer_config, iterations=affordable), progress)
    return [truncate_training(longest, stop) for stop in ITERATION_STOPS if stop <= affordable]


def truncate_training(training: TrainingResult, iterations: int) -> TrainingResult:
    """Return the result of the same settings with only `iterations`, at which `training` must have stored theta."""
    run = training.run
    if iterations <= run.iterations:  # otherwise the run overflowed earlier
        is_kept = run.steps <= iterations
        costs = run.costs[: iterations + 1]
        run = replace(run, costs=costs, steps=run.steps[is_kept], path=run.path[is_kept], overflowed=False)
    return TrainingResult(training.problem, replace(training.optimizer_config, iterations=iterations), run)


def _count_affordable_iterations(problem: Problem, optimizer_config: OptimizerConfig, nanoseconds: float) -> int:
    """Return the highest of `ITERATION_STOPS` that is estimated to take at most `nanoseconds`, or else the lowest."""
    iteration_nanoseconds = optimizer_config.optimizer.estimate_iteration_nanoseconds(*problem.train.X.shape)
    return max((stop for stop in ITERATION_STOPS if stop * iteration_nanoseconds <= nanoseconds), default=1)
