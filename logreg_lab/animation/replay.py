"""Recompute the iterations of a run that its record or its animation does not keep."""

from dataclasses import replace
from itertools import islice

import numpy as np

from logreg_core import Run
from logreg_core.arrays import Floats, Ints
from logreg_core.descent import generate_descent_iterates
from logreg_lab.training.result import TrainingResult

STEP_RADIUS = 10  # iterations on each side of a pause that the player can step to without a server round trip


def get_step_window(iteration: int | None, last_iteration: int) -> Ints:
    """Return the consecutive iterations within `STEP_RADIUS` of `iteration`, or none if it is None."""
    if iteration is None:
        return np.arange(0)
    return np.arange(max(0, iteration - STEP_RADIUS), min(last_iteration, iteration + STEP_RADIUS) + 1)


def _replay_parameters(training: TrainingResult, iterations: Ints) -> Floats:
    """Return theta, in scaled units, at each of the ascending `iterations`."""
    run, objective = training.run, training.problem.objective
    # An optimizer with state (momentum, Adam, the batch order) can only be replayed from iteration 0.
    index = np.searchsorted(run.steps, iterations[0], "right") - 1 if run.optimizer.is_monotonic else 0
    iterates = generate_descent_iterates(objective, run.path[index], run.learning_rate, run.optimizer)
    offsets = iterations - run.steps[index]
    path = np.array([theta for theta, _ in islice(iterates, offsets[0], offsets[-1] + 1)])
    return np.asarray(path[offsets - offsets[0]])


@np.errstate(all="ignore")
def replay_missing_iterations(training: TrainingResult, iterations: Ints) -> Run:
    """Return `training.run` with theta and the cost at each of `iterations`: a copy if any of them was missing."""
    run = training.run
    missing = np.setdiff1d(iterations, run.steps)
    if not len(missing):
        return run
    path, costs = _replay_parameters(training, missing), run.costs.copy()
    for iteration, theta in zip(missing, path, strict=True):
        if np.isnan(costs[iteration]):  # a mini-batch run measures the cost only at `run.steps`
            costs[iteration] = training.problem.objective.compute_cost_and_gradient(theta)[0]
    indices = np.searchsorted(run.steps, missing)
    return replace(
        run, costs=costs, steps=np.insert(run.steps, indices, missing), path=np.insert(run.path, indices, path, axis=0)
    )
