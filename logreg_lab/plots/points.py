"""Select the rows that a scatter plot shows, and describe those that it omits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.sampling import sample_rows
from logreg_lab.formatting import format_count
from logreg_lab.plots.style import AxisRange

MAX_POINTS = 600  # keeps the size of the browser's payload independent of the size of the data
MAX_HOLDOUT_POINTS = 200

# An outlier lies more than a number of interdecile ranges beyond the nearer decile. A small sample gets a wider fence,
# because its deciles are unreliable.
_OUTLIER_FENCE = 2
_SMALL_SAMPLE_OUTLIER_FENCE = 6
_SMALL_SAMPLE_SIZE = 50


@dataclass(frozen=True, eq=False)
class PointSample:
    """The rows that are drawn as points."""

    inputs: Floats
    y: Floats
    weights: Floats | None
    groups: Ints | None  # rows with the same number are the events and the failures of one table row
    total_count: int  # the number of rows before sampling
    axis_ranges: Mapping[int, AxisRange] = field(default_factory=dict)  # by input index; others follow the values

    @classmethod
    def from_rows(
        cls,
        inputs: Floats,
        y: Floats,
        weights: Floats | None = None,
        groups: Ints | None = None,
        max_points: int = MAX_POINTS,
    ) -> PointSample:
        """Sample up to about `max_points` rows. The two rows of a group are kept or omitted together."""
        if groups is None:
            rows = sample_rows(y, max_points)
        else:
            sampled_groups = groups[sample_rows(y, max_points // 2)]
            rows = np.flatnonzero(np.isin(groups, sampled_groups))
            _, groups = np.unique(groups[rows], return_inverse=True)
        return cls(inputs[rows], y[rows], None if weights is None else weights[rows], groups, len(y))


def drop_outliers(values: Floats) -> Floats:
    """Return `values` without those that would compress the rest into a corner of the chart."""
    low = np.quantile(values, 0.1, method="higher")
    high = np.quantile(values, 0.9, method="lower")
    if low > high:  # only with two values
        return values
    if low == high:  # most values are equal, so the remaining ones define the range
        others = values[values != low]
        if len(others) < 3 or len(others) == len(values):
            return values
        return np.append(drop_outliers(others), low)
    fence = _OUTLIER_FENCE if len(values) > _SMALL_SAMPLE_SIZE else _SMALL_SAMPLE_OUTLIER_FENCE
    margin = fence * (high - low)
    return values[(values >= low - margin) & (values <= high + margin)]


def describe_off_chart_rows(axes: Sequence[tuple[Floats, AxisRange]]) -> str:
    """Return a note that counts the rows outside any axis range, or an empty string. `axes` has (values, range)."""
    is_off_chart = np.any([(values < low) | (values > high) for values, (low, high) in axes], axis=0)
    count = int(is_off_chart.sum())
    return f"{format_count(count, 'far row')} off the chart." if count else ""


def describe_sample_size(*samples: PointSample) -> str:
    """Return a note on how many rows are shown, or an empty string if all are."""
    shown_count = sum(len(sample.y) for sample in samples)
    total_count = sum(sample.total_count for sample in samples)
    return f"Showing {shown_count:,} of {total_count:,} rows." if shown_count < total_count else ""
