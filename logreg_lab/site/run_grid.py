"""Train the run at every combination of the two sliders' stops."""

from dataclasses import dataclass, replace
from itertools import takewhile

from logreg_core.optimizers import BATCH_DESCENT
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.sweep import RateScale, compute_rate_scale, truncate_training
from logreg_lab.training.trainer import mark_transient_instability, record_training

_ITERATION_STOPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000)
_MAX_RUN_NANOSECONDS = 2e8  # of estimated work, which shortens the iteration slider on a large table
_RATE_STOP_STRIDE = 2  # the site has every second stop of the app's slider


@dataclass(frozen=True, eq=False)
class RunGrid:
    """The runs of plain gradient descent for one problem. `trainings[i][j]` is at rate i and iteration count j."""

    rate_scale: RateScale
    iteration_stops: tuple[int, ...]
    initial_iterations: int  # the stop that is used until the user moves the iteration slider
    trainings: list[list[TrainingResult]]


def train_run_grid(default_run: TrainingResult) -> RunGrid:
    """Return the grid around `default_run`, whose learning rate and iteration count are among the stops if possible."""
    problem = default_run.problem
    rate_scale = compute_rate_scale(problem, BATCH_DESCENT)
    rates = tuple(sorted({*rate_scale.stops[::_RATE_STOP_STRIDE], rate_scale.automatic_rate}))
    counts = _list_affordable_stops(problem)
    initial_count = counts[-1]
    if default_run.run.optimizer is BATCH_DESCENT:
        initial_count = min(initial_count, default_run.run.iterations)
    counts = tuple(sorted({*counts, initial_count}))
    trainings = [_train_prefixes(default_run, rate, counts) for rate in rates]
    return RunGrid(replace(rate_scale, stops=rates), counts, initial_count, trainings)


def _list_affordable_stops(problem: Problem) -> tuple[int, ...]:
    iteration_nanoseconds = BATCH_DESCENT.estimate_iteration_nanoseconds(*problem.train.X.shape)
    return tuple(stop for stop in _ITERATION_STOPS if stop == 1 or stop * iteration_nanoseconds <= _MAX_RUN_NANOSECONDS)


def _train_prefixes(default_run: TrainingResult, learning_rate: float, counts: tuple[int, ...]) -> list[TrainingResult]:
    """Return what `train_model` gives for each of the ascending iteration `counts`, from a single run."""
    config = replace(default_run.optimizer_config, learning_rate=learning_rate, iterations=counts[-1])
    longest = record_training(default_run.problem, config)
    trainings = [truncate_training(longest, count) for count in counts]
    # Testing a run for transient instability can take seconds. If one passes, so does each of its prefixes.
    unstable = [training for training in trainings if training.status == "unstable"]
    transient_count = len(unstable)
    if unstable and not _is_transient(unstable[-1]):
        transient_count = len(list(takewhile(_is_transient, unstable[:-1])))
    transient = unstable[:transient_count]
    return [replace(training, stabilizes_later=True) if training in transient else training for training in trainings]


def _is_transient(training: TrainingResult) -> bool:
    return mark_transient_instability(training).stabilizes_later
