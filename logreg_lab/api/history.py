"""Read the (w, b) history of a user's own loop, and compare its updates with those of gradient descent."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective import Objective
from logreg_core.optimizers import BATCH_DESCENT
from logreg_core.run import Run, record_run
from logreg_lab.limits import MAX_MAGNITUDE

_RATE_DIGITS = 6  # an inferred learning rate is rounded to this many significant digits
_MIN_RELATIVE_GRADIENT = 1e-6  # a smaller component, relative to the largest, may be rounding error
# An update is correct if its error is within the sum of these fractions:
_STEP_TOLERANCE = 1e-4  # of the correct update
_GRADIENT_TOLERANCE = 1e-6  # of the largest possible update, which allows for float32 and for clipped probabilities
_ROUNDING_TOLERANCE = 8  # of the parameter, in units of the machine epsilon of the history's type


@dataclass(frozen=True)
class Mismatch:
    """The first update of a history that differs from the update of gradient descent at the same parameters."""

    iteration: int  # the index of the entry that the update produced
    parameter_index: int  # in theta
    expected_change: float
    actual_change: float


def read_history(history: Iterable[Any], feature_count: int) -> Floats:
    """Return theta for each (w, b) in `history`, with the shape (entries, feature_count + 1).

    w may be a row or a column vector, and b an array of one element. The values may be NaN or infinite.
    """
    if not isinstance(history, Iterable):
        raise ValueError(f"history must be a list of (w, b) pairs, not {type(history).__name__}.")
    entries = list(history)
    if len(entries) < 2:
        raise ValueError("history needs at least two (w, b) pairs: the start, and then one for each iteration.")
    path = np.array([_read_entry(entry, index, feature_count) for index, entry in enumerate(entries)])
    if _has_aliased_weights(entries):
        raise ValueError(
            "The entries of history hold the same array w, so they cannot show how it changed. An update in place, "
            "such as w -= ..., overwrites the earlier values. Record a copy: history.append((w.copy(), b))."
        )
    return path


def _read_entry(entry: Any, index: int, feature_count: int) -> Floats:
    try:
        w, b = (np.asarray(value, np.float64) for value in entry)
    except TypeError, ValueError:
        raise ValueError(f"history[{index}] must be a pair (w, b) of the feature weights and the bias.") from None
    if w.size != feature_count or w.squeeze().ndim > 1:
        raise ValueError(
            f"w in history[{index}] must have one weight per column of X, {feature_count}, not shape {w.shape}. "
            "Each entry is (w, b), in that order."
        )
    if b.size != 1:
        raise ValueError(f"b in history[{index}] must be one number, not an array of shape {b.shape}.")
    return np.append(w, b)


def _has_aliased_weights(entries: list[Any]) -> bool:
    """Return whether there are several entries after the start, and their w are all one list or views of one array."""
    weights = [w for w, _ in entries[1:]]
    return len(weights) > 1 and all(
        (isinstance(first, list) and first is second) or np.shares_memory(first, second)
        for first, second in pairwise(weights)
    )


def find_bias_column(X: Floats, path: Floats) -> int | None:
    """Return the index of the column of ones whose weight serves as the bias because b stays 0, or None."""
    (indices,) = (X == 1).all(axis=0).nonzero()
    return int(indices[0]) if len(indices) and X.shape[1] > 1 and not path[:, -1].any() else None


@np.errstate(all="ignore")
def infer_learning_rate(objective: Objective, path: Floats) -> float | None:
    """Return the learning rate that explains the size of the first update in `path`, or None if it has no size.

    Each parameter gives an estimate. The median is used, so that one wrong component does not affect the result.
    """
    _, gradient = objective.compute_cost_and_gradient(path[0])
    rates = np.abs((path[1] - path[0]) / gradient)
    is_significant = np.abs(gradient) > _MIN_RELATIVE_GRADIENT * np.abs(gradient).max()
    rates = rates[is_significant & np.isfinite(rates) & (rates > 0)]
    if not len(rates):
        return None
    # Of two middle values, take that of the earlier parameter, which a non-simultaneous update usually leaves correct.
    is_middle = np.isin(rates, np.sort(rates)[[(len(rates) - 1) // 2, len(rates) // 2]])
    return float(f"{rates[is_middle][0]:.{_RATE_DIGITS}g}")


@np.errstate(all="ignore")
def find_first_mismatch(objective: Objective, path: Floats, learning_rate: float) -> Mismatch | None:
    """Return the first update in `path` that gradient descent would not have made, or None.

    Each update is checked from the entry before it. Comparing whole paths would blame a correct loop at an unstable
    learning rate, which amplifies rounding error.
    """
    is_float32 = np.array_equal(path[:, :-1].astype(np.float32), path[:, :-1], equal_nan=True)
    rounding_error = _ROUNDING_TOLERANCE * np.finfo(np.float32 if is_float32 else np.float64).eps
    max_gradient = sum(np.abs(block).sum(axis=1) for block in objective.blocks) / objective.m
    fixed_tolerances = _GRADIENT_TOLERANCE * learning_rate * max_gradient
    for iteration, (theta, next_theta) in enumerate(pairwise(path), 1):
        expected = -learning_rate * objective.compute_cost_and_gradient(theta)[1]
        if not np.isfinite(theta + expected).all():
            break
        actual = next_theta - theta
        tolerances = fixed_tolerances + _STEP_TOLERANCE * np.abs(expected) + rounding_error * np.abs(theta)
        is_correct = np.abs(actual - expected) <= tolerances  # false for NaN
        if not is_correct.all():
            index = int(is_correct.argmin())
            return Mismatch(iteration, index, float(expected[index]), float(actual[index]))
    return None


def add_omitted_start(objective: Objective, path: Floats, learning_rate: float | None) -> Floats:
    """Return `path` with a first row of zeros, if its first entry is the result of one correct update from zeros."""
    extended_path = np.vstack([np.zeros_like(path[0]), path])
    learning_rate = learning_rate or infer_learning_rate(objective, extended_path)
    if not (learning_rate and path[0].any()) or find_first_mismatch(objective, extended_path[:3], learning_rate):
        return path
    return extended_path


def record_path(objective: Objective, path: Floats, learning_rate: float) -> Run:
    """Return `path` as a run, which ends before the first entry that is NaN or overflows."""
    iterates = (
        (theta, objective.compute_totals(theta)[0] if (np.abs(theta) <= MAX_MAGNITUDE).all() else np.inf)
        for theta in path
    )
    return record_run(objective, BATCH_DESCENT, learning_rate, iterates, len(path) - 1, callback=None)
