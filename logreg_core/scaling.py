"""Feature scaling, and the conversion of parameters between scaled and original units."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats, split_row_blocks
from logreg_core.parallel import map_parallel
from logreg_core.validation import find_weighted_rows, validate_features

Scaling = Literal["standard", "range", "none"]
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)

# A value is extreme if it is this many robust scales from the median. It then dominates any sum of squares.
EXTREME_DISTANCE = 1e6

_ROBUST_SAMPLE_ROWS = 300
_CONCENTRATION_RATIO = 0.001  # of a central value's deviation to the mean deviation. A lower one suggests an extreme
_TIE_TOLERANCE = 1e-15  # a smaller deviation, relative to the centre, is rounding error
_MIN_RELATIVE_SCALE = 1e-303  # relative to the largest deviation, so that every scaled value is finite
_STATISTICS_BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Scaler:
    """The per-column transformation scaled = (x − centre) / scale, as returned by `fit_scaler`.

    Attributes:
        centre: The value that becomes 0 in each column, of shape (n,).
        scale: The positive difference that becomes 1 in each column, of shape (n,).
    """

    centre: Floats
    scale: Floats

    @property
    def is_identity(self) -> bool:
        """Whether the transformation leaves every value unchanged."""
        return not self.centre.any() and bool((self.scale == 1).all())

    def apply(self, X: Floats) -> Floats:
        """Return the scaled rows of X, of shape (m, n). X is not modified, but the identity returns it uncopied."""
        if self.is_identity:
            return X
        scaled = X - self.centre
        scaled /= self.scale
        return scaled

    def to_original(self, theta: Floats) -> Floats:
        """Convert parameters for scaled rows to those that give the same z on the original rows.

        theta has shape (n + 1,), or (k, n + 1) for a stack. The result has the same shape.
        """
        w = theta[..., :-1] / self.scale
        b = theta[..., -1:] - (w @ self.centre)[..., None]
        return np.concatenate([w, b], axis=-1)

    def to_scaled(self, theta: Floats) -> Floats:
        """Convert parameters for the original rows to those that give the same z on scaled rows.

        theta has shape (n + 1,), or (k, n + 1) for a stack. The result has the same shape.
        """
        w = theta[..., :-1]
        b = theta[..., -1:] + (w @ self.centre)[..., None]
        return np.concatenate([w * self.scale, b], axis=-1)


def fit_scaler(X: ArrayLike, scaling: Scaling = "standard", *, weights: ArrayLike | None = None) -> Scaler:
    """Return the scaler for the columns of X. A constant column gets the scale 1.

    Args:
        X: Features, of shape (m, n).
        scaling: "standard" gives mean 0 and population standard deviation 1, "range" gives −1 to 1, and "none"
            leaves the values as they are.
        weights: The number of cases that each row represents, of shape (m,).

    Raises:
        ValueError: An argument has the wrong shape or an invalid value.
    """
    X = validate_features(X)
    rows, weights = find_weighted_rows(weights, len(X))
    if scaling not in SCALINGS:
        raise ValueError(f"scaling must be one of {', '.join(SCALINGS)}, not {scaling!r}.")
    if scaling == "none":
        return Scaler(np.zeros(X.shape[1]), np.ones(X.shape[1]))
    minimum, mean, maximum, deviation = compute_column_statistics(X[rows], weights)
    if scaling == "range":
        return _build_range_scaler(minimum, maximum)
    return Scaler(mean, np.where(minimum < maximum, deviation, 1.0))


def _build_range_scaler(minimum: Floats, maximum: Floats) -> Scaler:
    """Return the scaler that maps each range to −1 to 1. Halving first avoids overflow."""
    return Scaler(minimum / 2 + maximum / 2, np.where(minimum < maximum, maximum / 2 - minimum / 2, 1.0))


def compute_column_statistics(X: Floats, weights: Floats | None = None) -> Floats:
    """Return a (4, n) array of each column's minimum, mean, maximum and population standard deviation."""

    def summarise_block(rows: slice) -> Floats:
        columns = X[rows].T.copy()  # numpy is slow to reduce across short rows
        minimum, maximum = columns.min(axis=1), columns.max(axis=1)
        block_weights = np.ones(columns.shape[1]) if weights is None else weights[rows]
        mean, deviation = _compute_moments(columns, _build_range_scaler(minimum, maximum), block_weights)
        return np.array([minimum, maximum, mean, deviation, np.full(len(mean), block_weights.sum())])

    summaries = map_parallel(summarise_block, split_row_blocks(len(X), X.shape[1], _STATISTICS_BLOCK_CELLS))
    minima, maxima, means, deviations, case_counts = np.stack(summaries, axis=-1)
    minimum, maximum = minima.min(axis=1), maxima.max(axis=1)
    # The variance is the variance between the blocks' means, plus the mean variance within a block.
    mean, between = _compute_moments(means, _build_range_scaler(minimum, maximum), case_counts[0])
    within = np.hypot.reduce(deviations * np.sqrt(case_counts / case_counts[0].sum()), axis=1)
    return np.array([minimum, mean, maximum, np.hypot(between, within)])


def _compute_moments(columns: Floats, range_scaler: Scaler, weights: Floats) -> tuple[Floats, Floats]:
    """Return the weighted mean and standard deviation along axis 1 of `columns`, which is overwritten.

    The values are first mapped to −1 to 1, so that neither overflow nor cancellation depends on their units.
    """
    fractions = weights / weights.sum()
    columns -= range_scaler.centre[:, None]
    columns /= range_scaler.scale[:, None]
    mean = columns @ fractions
    columns -= mean[:, None]
    deviation = np.sqrt(np.square(columns, out=columns) @ fractions)
    return range_scaler.centre + mean * range_scaler.scale, deviation * range_scaler.scale


def sample_sorted_columns(X: Floats) -> Floats:
    """Return the columns of a few hundred evenly spaced rows, each sorted, in an array of shape (n, rows)."""
    columns = X[:: 1 + len(X) // _ROBUST_SAMPLE_ROWS].T.copy()
    columns.sort()
    return columns


def fit_robust_scaler(X: Floats) -> Scaler:
    """Return a fast scaler that ignores extreme values: the median and mean absolute deviation of a sample of rows."""
    columns = sample_sorted_columns(X)
    row_count = columns.shape[1]
    centre = columns[:, row_count // 2]
    deviations = np.abs(columns - centre[:, None])
    scale = np.add.reduce(deviations, axis=1) / row_count
    # Where the central values are concentrated relative to the mean deviation, an extreme value may dominate it.
    central_deviations = deviations[:, (row_count - 1) * 3 // 8]
    (concentrated,) = (central_deviations <= _CONCENTRATION_RATIO * scale).nonzero()
    if len(concentrated):
        scale[concentrated] = _compute_trimmed_scale(deviations[concentrated], centre[concentrated])
        for j in (scale == 0).nonzero()[0]:  # the sample is constant, so use the rows that differ from it
            nonzero_deviations = np.abs(X[X[:, j] != centre[j], j] - centre[j])
            if len(nonzero_deviations):
                scale[j] = _compute_trimmed_scale(nonzero_deviations[None], centre[j, None])[0]
            else:
                scale[j] = 1.0
    return Scaler(centre, scale)


def _compute_trimmed_scale(deviations: Floats, centre: Floats) -> Floats:
    """Return the mean along axis 1 of `deviations`, counting extreme ones as 0. They are sorted in place."""
    deviations.sort()
    row_count = deviations.shape[1]
    # The typical deviation is the lower quartile of those that exceed rounding error.
    tie_counts = np.add.reduce(deviations <= _TIE_TOLERANCE * np.abs(centre[:, None]), axis=1)
    typical = deviations[np.arange(len(centre)), (3 * tie_counts + row_count - 1) // 4]
    is_ordinary = deviations / EXTREME_DISTANCE <= typical[:, None]
    scale: Floats = np.add.reduce(deviations * is_ordinary, axis=1) / row_count
    return np.maximum(scale, _MIN_RELATIVE_SCALE * deviations[:, -1])


def compute_max_distances(X: Floats) -> Floats:
    """Return the distance of each column's farthest value from its median, in robust scales."""
    scaler = fit_robust_scaler(X)
    with np.errstate(over="ignore"):
        return np.asarray(np.maximum(X.max(axis=0) - scaler.centre, scaler.centre - X.min(axis=0)) / scaler.scale)


def compute_weighted_median(values: Floats, weights: Floats) -> float:
    """Return the median of `values`, each repeated `weights` times."""
    order = np.argsort(values)
    cumulative_weights = np.cumsum(weights[order])
    half = cumulative_weights[-1] / 2
    middle = order[[cumulative_weights.searchsorted(half), cumulative_weights.searchsorted(half, "right")]]
    return float(values[middle].mean())
