"""Select the iterations of a run that the animation shows, and compute each frame's time and metrics."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from logreg_core import logit, sigmoid
from logreg_core.arrays import Floats, Ints, split_row_blocks
from logreg_core.model import compute_logits, is_positive
from logreg_core.objective import Objective
from logreg_core.optimizers import MiniBatch
from logreg_core.parallel import map_parallel
from logreg_core.run import select_log_spaced_indices
from logreg_lab.animation.replay import get_step_window, replay_missing_iterations
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.split import DataSplit

MAX_FRAMES = 180
MAX_DURATION_SECONDS = 8.5
TIME_DECIMALS = 9  # enough to separate consecutive iterations at the end of the longest run

# A run of a few iterations gets a shorter animation.
_BASE_DURATION_SECONDS = 2
_SECONDS_PER_ITERATION = 0.6
# The shares of the duration that follow the changes in the cost, the probabilities and the logarithm of the iteration.
_PACING_WEIGHTS = np.array([0.35, 0.35, 0.3])
_PACING_ROWS = 200  # the approximate number of rows whose probabilities set the pace
_LOG_PACING_COST_RATIO = 100  # if the cost grows by more than this factor, its logarithm sets the pace
_ACCURACY_BLOCK_CELLS = 250_000  # bounds the size of the (rows, frames) matrix of logits
_MAX_HOLDOUT_COST = 1e200  # keeps the axis range of a diverged run finite


@dataclass(frozen=True, eq=False)
class Timeline:
    """The frames of an animation. Each array has one element or row for each frame."""

    iterations: Ints
    times: Floats  # in seconds
    path: Floats  # theta in scaled units
    thetas: Floats  # theta in original units
    costs: Floats
    holdout_costs: Floats | None
    accuracies: Floats  # on the training rows


def build_timeline(training: TrainingResult, threshold: float) -> Timeline:
    """Return at most `MAX_FRAMES` frames of the run. Accuracies use the probability `threshold`."""
    run = training.run
    indices = select_log_spaced_indices(run.steps, MAX_FRAMES)
    iterations = run.steps[indices]
    return build_timeline_from_path(training, threshold, iterations, run.path[indices], run.costs[iterations])


def add_step_frames(timeline: Timeline, training: TrainingResult, threshold: float, iteration: int | None) -> Timeline:
    """Return `timeline` with frames for `iteration` and its neighbors. The existing frames keep their times."""
    missing = np.setdiff1d(get_step_window(iteration, training.run.iterations), timeline.iterations)
    if not len(missing):
        return timeline
    run = replay_missing_iterations(training, missing)
    path = run.path[np.searchsorted(run.steps, missing)]
    added = build_timeline_from_path(training, threshold, missing, path, run.costs[missing])
    added = replace(added, times=np.interp(missing, timeline.iterations, timeline.times))
    return _merge_timelines(timeline, added)


def compute_duration(iterations: int) -> float:
    """Return the length in seconds of the animation of a run with this many `iterations`."""
    return min(MAX_DURATION_SECONDS, _BASE_DURATION_SECONDS + _SECONDS_PER_ITERATION * iterations)


def compute_batch_indices(training: TrainingResult, timeline: Timeline) -> Ints | None:
    """Return the rows of the mini-batch that follows each frame, or None if every step uses all the rows.

    The shape is (frames, batch size). The short last batch of an epoch is padded by repeating its rows.
    """
    optimizer, row_count = training.run.optimizer, len(training.problem.train.y)
    if not isinstance(optimizer, MiniBatch) or optimizer.batch_size >= row_count:
        return None
    batches = optimizer.generate_batches(row_count)
    skip_counts = np.diff(timeline.iterations, prepend=-1) - 1
    frame_batches = [next(islice(batches, skip_count, None)) for skip_count in skip_counts.tolist()]
    return np.array([np.resize(batch, optimizer.batch_size) for batch in frame_batches])


def _merge_timelines(timeline: Timeline, added: Timeline) -> Timeline:
    """Insert the frames of `added` into `timeline`, in order of iteration."""
    indices = np.searchsorted(timeline.iterations, added.iterations)
    holdout_costs = None
    if timeline.holdout_costs is not None and added.holdout_costs is not None:
        holdout_costs = np.insert(timeline.holdout_costs, indices, added.holdout_costs)
    return Timeline(
        iterations=np.insert(timeline.iterations, indices, added.iterations),
        times=np.insert(timeline.times, indices, added.times),
        path=np.insert(timeline.path, indices, added.path, axis=0),
        thetas=np.insert(timeline.thetas, indices, added.thetas, axis=0),
        costs=np.insert(timeline.costs, indices, added.costs),
        holdout_costs=holdout_costs,
        accuracies=np.insert(timeline.accuracies, indices, added.accuracies),
    )


@np.errstate(all="ignore")  # a diverged run can overflow
def build_timeline_from_path(
    training: TrainingResult, threshold: float, iterations: Ints, path: Floats, costs: Floats
) -> Timeline:
    """Return a frame for each of `iterations`, given its theta in scaled units and its training cost."""
    problem = training.problem
    thetas = problem.scaler.to_original(path)
    return Timeline(
        iterations=iterations,
        times=_compute_frame_times(problem.train, iterations, thetas, costs),
        path=path,
        thetas=thetas,
        costs=costs,
        holdout_costs=compute_holdout_costs(problem.holdout, thetas) if problem.holdout else None,
        accuracies=_compute_accuracies(problem.train, thetas, threshold),
    )


def _compute_frame_times(train: DataSplit, iterations: Ints, thetas: Floats, costs: Floats) -> Floats:
    """Return each frame's time in seconds. The more the plots change between two frames, the longer the interval."""
    sampled_X = train.X[:: 1 + len(train.y) // _PACING_ROWS]
    probabilities = sigmoid(np.nan_to_num(compute_logits(sampled_X, thetas)))
    if costs.max() > _LOG_PACING_COST_RATIO * costs[0]:
        costs = np.log1p(costs)
    changes = np.abs([np.diff(costs), np.abs(np.diff(probabilities)).mean(axis=0), np.diff(np.log1p(iterations))])
    intervals = _PACING_WEIGHTS @ (changes / np.maximum(changes.sum(axis=1, keepdims=True), 1e-300))
    return np.append(0, compute_duration(iterations[-1]) * intervals.cumsum() / intervals.sum())


def compute_holdout_costs(holdout: DataSplit, thetas: Floats) -> Floats:
    """Return the cost of the `holdout` rows at each of `thetas`, which are in original units."""
    objective = Objective.from_data(holdout.X, holdout.y, weights=holdout.weights)
    return np.array([objective.compute_cost_and_gradient(theta)[0] for theta in thetas]).clip(max=_MAX_HOLDOUT_COST)


def _compute_accuracies(split: DataSplit, thetas: Floats, threshold: float) -> Floats:
    """Return the weighted accuracy on `split` at each of `thetas`."""
    z_threshold = float(logit(threshold))  # the sigmoid is increasing, so it need not be evaluated

    def count_correct(rows: slice) -> Floats:
        predictions = is_positive(compute_logits(split.X[rows], thetas), z_threshold)
        is_correct = (predictions == split.y[rows, None].astype(bool)).view(np.uint8)
        if split.weights is None:
            return np.asarray(is_correct.sum(axis=0, dtype=np.uint32))
        return np.asarray(split.weights[rows] @ is_correct)

    blocks = split_row_blocks(len(split.y), len(thetas) + split.X.shape[1], _ACCURACY_BLOCK_CELLS)
    correct_counts = np.sum(map_parallel(count_correct, blocks), axis=0)
    return np.asarray(correct_counts / (len(split.y) if split.weights is None else split.weights.sum()))
