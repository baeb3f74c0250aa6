"""Measure and summarize the runs of a race."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logreg_lab.training.result import TrainingResult

NEAR_OPTIMUM_FRACTION = 0.99  # of the decrease from the initial cost to the optimal cost
_UNCONVERGED_HEADINGS = {
    "unfinished": "Not converged yet",
    "hovering": "Hovering around the optimum",
    "unstable": "Unstable",
    "separated": "No optimum to reach",
}


class ConvergedRun(NamedTuple):
    """The name of a converged run, and the iteration at which it converged."""

    iteration: int
    name: str


def get_finish_iteration(training: TrainingResult) -> int:
    """Return the iteration at which the run converged, or its last iteration if it did not converge."""
    return training.run.iterations if training.convergence_iteration is None else training.convergence_iteration


def count_rows_processed(training: TrainingResult, iterations: int | None) -> float:
    """Return how many rows the optimizer reads in its first `iterations`, or NaN if `iterations` is None."""
    if iterations is None:
        return math.nan
    return training.run.optimizer.count_rows_processed(len(training.problem.train.y), iterations)


def find_near_optimum_iteration(training: TrainingResult) -> int | None:
    """Return the first iteration that achieves `NEAR_OPTIMUM_FRACTION` of the possible decrease in cost, or None.

    An unstable run gives None, because it only passes the optimum.
    """
    costs, optimal_cost = training.run.costs, training.problem.optimal_cost
    if optimal_cost is None or training.status == "unstable":
        return None
    max_excess = (1 - NEAR_OPTIMUM_FRACTION) * (costs[0] - optimal_cost)
    iterations = np.flatnonzero(costs - optimal_cost <= max_excess)
    return int(iterations[0]) if len(iterations) else None


def rank_converged_runs(runs: Sequence[TrainingResult], names: Sequence[str]) -> list[ConvergedRun]:
    """Return the runs that converged, the fastest first."""
    return sorted(
        ConvergedRun(get_finish_iteration(training), name)
        for training, name in zip(runs, names, strict=True)
        if training.status == "converged"
    )


def describe_race_result(runs: Sequence[TrainingResult], names: Sequence[str]) -> str:
    """Return one sentence for each convergence status that occurs, which lists the runs with that status."""
    converged_names = [converged.name for converged in rank_converged_runs(runs, names)]
    converged_heading = "Converged, in this order" if len(converged_names) > 1 else "Converged"
    groups = {converged_heading: converged_names}
    for status, heading in _UNCONVERGED_HEADINGS.items():
        groups[heading] = [name for training, name in zip(runs, names, strict=True) if training.status == status]
    return " ".join(f"{heading}: {'; '.join(group)}." for heading, group in groups.items() if group)
