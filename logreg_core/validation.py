"""Input validation. Each function converts a caller's argument to its internal type, or raises `ValueError`."""

import math
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Bools, Floats, compute_sum_of_squares

_MAX_ROW_WEIGHT = 1e100


def _convert_to_floats(values: ArrayLike, name: str) -> Floats:
    """Return `values` as a float64 array, copied only if necessary. Errors call the argument `name`."""
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None


def _is_finite(values: Floats) -> bool:
    """Return whether all `values` are finite. The sum of squares is faster, but overflows on huge finite values."""
    return math.isfinite(compute_sum_of_squares(values)) or bool(np.isfinite(values).all())


def validate_logits(z: ArrayLike) -> Floats:
    """Return z as an array of floats, which may be infinite but not NaN."""
    z = np.asarray(z, np.float64)
    if math.isnan(compute_sum_of_squares(z)):
        raise ValueError("z must not be NaN.")
    return z


def validate_features(X: ArrayLike) -> Floats:
    """Return X as a finite (m, n) array with at least one row."""
    X = _convert_to_floats(X, "X")
    if X.ndim != 2:
        raise ValueError(f"X must have shape (m, n), not {X.shape}. For one feature, use X.reshape(-1, 1).")
    if not len(X):
        raise ValueError("X has no rows.")
    if not _is_finite(X):
        i, j = np.argwhere(~np.isfinite(X))[0]
        raise ValueError(f"X must be finite, but X[{i}, {j}] is {X[i, j]}.")
    return X


def validate_data(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Return X as a finite (m, n) array, and y as an (m,) array of 0 and 1."""
    X = validate_features(X)
    y = _convert_to_floats(y, "y")
    if y.shape != (len(X),):
        raise ValueError(f"y must have shape ({len(X)},), one label per row of X, not {y.shape}.")
    if np.count_nonzero(y != y.astype(bool)):
        i = np.flatnonzero((y != 0) & (y != 1))[0]
        raise ValueError(f"y must hold only 0 and 1, but y[{i}] is {y[i]:g}.")
    return X, y


def validate_weights(weights: ArrayLike, row_count: int) -> Floats:
    """Return the row weights as a non-negative (row_count,) array with at least one positive value."""
    weights = _convert_to_floats(weights, "weights")
    if weights.shape != (row_count,):
        raise ValueError(f"weights must have shape ({row_count},), one for each row, not {weights.shape}.")
    if not 0 <= weights.min() <= weights.max() <= _MAX_ROW_WEIGHT or not weights.any():
        raise ValueError("weights must be numbers from 0 to 1e100, and not all 0.")
    return weights


def validate_case_counts(weights: ArrayLike | None, row_count: int) -> tuple[Floats | float, float]:
    """Return the number of cases that each row represents (1.0 if `weights` is None), and their sum m."""
    if weights is None:
        return 1.0, row_count
    counts = validate_weights(weights, row_count)
    return counts, float(counts.sum())


def find_weighted_rows(weights: ArrayLike | None, row_count: int) -> tuple[Bools | slice, Floats | None]:
    """Validate `weights`, and return an index of the rows whose weight is positive, and those weights."""
    if weights is None:
        return slice(None), None
    weights = validate_weights(weights, row_count)
    rows = slice(None) if weights.all() else weights > 0
    return rows, weights[rows]


def validate_weighted_data(
    X: ArrayLike, y: ArrayLike, weights: ArrayLike | None
) -> tuple[Floats, Floats, Floats | None]:
    """Return the validated X, y and `weights`, without the rows of weight 0."""
    X, y = validate_data(X, y)
    rows, weights = find_weighted_rows(weights, len(y))
    return X[rows], y[rows], weights


def validate_parameters(w: ArrayLike | None, b: float, column_count: int) -> tuple[Floats, float]:
    """Return w as a finite (column_count,) array, which is zero if w is None, and b as a finite float."""
    w = np.zeros(column_count) if w is None else _convert_to_floats(w, "w")
    bias = _convert_to_floats(b, "b")
    if w.shape != (column_count,):
        raise ValueError(f"w must have shape ({column_count},), one weight per column of X, not {w.shape}.")
    if bias.ndim:
        raise ValueError(f"b must be one number, not an array of shape {bias.shape}.")
    if not (_is_finite(w) and math.isfinite(bias)):
        raise ValueError("w and b must be finite.")
    return w, float(bias)


def validate_penalty(strength: float, name: str) -> float:
    """Return the penalty `strength` as a finite, non-negative float. Errors call the argument `name`."""
    if not 0 <= strength < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or more, not {strength}.")
    return float(strength)


def validate_integer(value: int, name: str, minimum: int = 0) -> int:
    """Return `value` as an int of at least `minimum`. Errors call the argument `name`."""
    if not isinstance(value, Integral) or value < minimum:
        raise ValueError(f"{name} must be a whole number, {minimum} or more, not {value!r}.")
    return int(value)
