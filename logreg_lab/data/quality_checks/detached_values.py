"""Check for detached values: missing-value codes, typos and unit errors, by one rule that needs no list.

A group of rows is detached if it lies at either end of a numeric column, beyond a gap wider than the whole range of
the remaining values. The user is asked only if the group moves a weight by more than one standard error.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from logreg_core import Fit, SeparationError, fit_exact
from logreg_core.arrays import Floats, Ints, compute_column_norms, select_rows
from logreg_core.scaling import fit_robust_scaler
from logreg_lab.config.number_input import format_number_input
from logreg_lab.data.cells.missing import RANGE_SEPARATOR
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.inference.profile import get_sample_rows
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import describe_cells, suggest_exclude, suggest_keep, suggest_missing
from logreg_lab.data.schema import get_input_indices
from logreg_lab.errors import AmbiguousInputError
from logreg_lab.formatting import describe_lines, format_number, quote_text

MAX_DETACHED_SHARE = 0.25
CHANCE_GAP_ROWS = 15  # the required gap is wider by this over the row count, since few rows leave gaps by chance
MIN_CORE_VALUES = 8  # distinct values, below which the range of the remaining rows says little
MIN_CLUSTER_VALUES = 4  # distinct values on each side, for a column that is split between two scales
MIN_UPPER_ROWS = 10  # above a gap that is abrupt, but narrower than the range below it
MIN_GAP_RATIO = 8  # of an abrupt gap to those before it
DESIGNED_COUNT_RATIO = 0.75
MIN_GAP_SHARE = 0.25  # of an abrupt gap to the range below it
MAX_SHIFT = 1.0  # standard errors
REFIT_PENALTY = 0.01  # L2, on scaled inputs, so that separated or collinear rows still have an optimum
SCREENING_ROW_COUNT = 10_000
MAX_REFITTED_GROUPS = 4
MAX_LISTED_VALUES = 4
REMARKABLE_GAP = 20  # ranges of the remaining values, beyond which a group is reported even if it moves no weight


@dataclass(frozen=True, eq=False)
class DetachedGroup:
    """The rows of a dataset whose value in `column` lies outside `low` to `high`, the range of the other rows."""

    column: str
    input_index: int
    rows: Ints
    low: float
    high: float


def check_detached_values(table: TableProfile, dataset: Dataset) -> tuple[str, ...]:
    """Ask about a detached group that moves a weight. Return a sentence about each far group that is used as it is."""
    input_indices, groups = get_input_indices(dataset.features), []
    for feature in dataset.features:
        if feature.levels is None:
            j = input_indices[feature.column].start
            if core := find_core_range(dataset.X[:, j], table.get_column(feature.column).value_range):
                rows = np.flatnonzero((dataset.X[:, j] < core[0]) | (dataset.X[:, j] > core[1]))
                groups.append(DetachedGroup(feature.column, j, rows, *core))
    doubtful = [group for group in groups if not table.config.is_confirmed(group.column)]
    if doubtful and (influential := _find_influential_group(dataset, doubtful)):
        raise _build_question(table, dataset, influential)
    return tuple(filter(None, (_describe_far_cells(table, dataset, group) for group in groups)))


def find_core_range(values: Floats, bounds: tuple[float, float]) -> tuple[float, float] | None:
    """Return the range of `values` without its detached groups, or None if it has none. `bounds` encloses `values`."""
    sample = np.sort(values[get_sample_rows(len(values))])
    core = (
        _find_connected_range(values, sample, bounds)
        or _find_connected_log_range(sample, bounds)
        or _find_main_cluster(sample, bounds)
        or _find_dense_range(sample, bounds)
    )
    if core is None:
        return None
    counts = np.unique(sample[(core[0] <= sample) & (sample <= core[1])], return_counts=True)[1]
    group_count = len(sample) - counts.sum()
    # In a column that is mostly one value, such as 0, the rows that give the range its width must outnumber the group.
    if counts.max() > len(sample) / 2 and counts.sum() - counts.max() < group_count:
        return None
    # Among a few settings of an experiment, such as doses, a far one is about as common as the others.
    is_designed = len(counts) < MIN_CORE_VALUES and len(np.unique(sample)) == len(counts) + 1
    return None if is_designed and group_count > max(1, DESIGNED_COUNT_RATIO * counts.mean()) else core


def _find_connected_range(values: Floats, sample: Floats, bounds: tuple[float, float]) -> tuple[float, float] | None:
    """Return the range of `values` that no wide gap separates from their middle half, or None if it covers them all.

    The range grows on the sorted `sample` first, so that all `values` are visited only if `bounds` lie far outside it.
    """
    tail_count = int(np.ceil(MAX_DETACHED_SHARE * (len(sample) + 1))) - 1
    gap_factor = 1 + CHANCE_GAP_ROWS / len(sample)
    distinct = np.unique(sample)
    low, high = _extend_range(distinct, sample[tail_count], sample[-1 - tail_count], gap_factor)
    if 2 * low - high <= bounds[0] and bounds[1] <= 2 * high - low:
        return None
    distinct = np.union1d(distinct, values[(values < low) | (values > high)])
    low, high = _extend_range(distinct, low, high, gap_factor)
    return (low, high) if low > distinct[0] or high < distinct[-1] else None


def _find_connected_log_range(sample: Floats, bounds: tuple[float, float]) -> tuple[float, float] | None:
    """Return the range without low values that are detached on a log scale, such as 0.03 among 14 to 80, or None."""
    positive = sample[sample > 0]
    if bounds[0] < 0 or len(np.unique(positive)) < MIN_CORE_VALUES:
        return None
    logs = np.log(positive)
    core = _find_connected_range(logs, logs, (logs[0], logs[-1]))
    if core is None or core[0] == logs[0]:
        return None
    low = float(positive[np.searchsorted(logs, core[0])])
    return (low, bounds[1]) if np.mean(sample < low) <= MAX_DETACHED_SHARE else None  # zeros count as below it


def _extend_range(distinct: Floats, low: float, high: float, gap_factor: float) -> tuple[float, float]:
    """Extend `low` to `high` over each of the sorted `distinct` values within `gap_factor` times its own width."""
    while True:
        reach = gap_factor * (high - low)
        start, stop = np.searchsorted(distinct, low - reach), np.searchsorted(distinct, high + reach, "right")
        if (distinct[start], distinct[stop - 1]) != (low, high):
            low, high = distinct[start], distinct[stop - 1]
            continue
        inside_count = stop - start
        if inside_count == len(distinct) or inside_count >= max(2, min(MIN_CORE_VALUES, len(distinct) / 2)):
            return float(low), float(high)
        # As in a column that is mostly zeros, the range is too narrow to judge by, so it takes the nearest value.
        gap_below = low - distinct[start - 1] if start else np.inf
        gap_above = distinct[stop] - high if stop < len(distinct) else np.inf
        low, high = (distinct[start - 1], high) if gap_below < gap_above else (low, distinct[stop])


def _find_main_cluster(sample: Floats, bounds: tuple[float, float]) -> tuple[float, float] | None:
    """Return the range of the larger of two clusters whose gap is wider than both together, as with m beside cm."""
    distinct = np.unique(sample)
    if len(distinct) < 2 * MIN_CLUSTER_VALUES:
        return None
    k = int(np.diff(distinct).argmax())
    below, above = float(distinct[k]), float(distinct[k + 1])
    if min(k + 1, len(distinct) - k - 1) < MIN_CLUSTER_VALUES:
        return None
    if above - below <= (1 + CHANCE_GAP_ROWS / len(sample)) * (below - bounds[0] + bounds[1] - above):
        return None
    return (bounds[0], below) if sample[len(sample) // 2] <= below else (above, bounds[1])


def _find_dense_range(sample: Floats, bounds: tuple[float, float]) -> tuple[float, float] | None:
    """Return the range below an abrupt gap with many rows above it, as when some rows are multiplied by 10.

    A skewed column thins out gradually, so each of its gaps is about as wide as those before it.
    """
    distinct, row_count = np.unique(sample), len(sample)
    gaps, interquartile_range = np.diff(distinct), sample[3 * row_count // 4] - sample[row_count // 4]
    upper_counts = row_count - np.searchsorted(sample, distinct[:-1], "right")
    is_candidate = (gaps > np.maximum(interquartile_range, MIN_GAP_SHARE * (distinct[:-1] - distinct[0]))) & (
        upper_counts >= MIN_UPPER_ROWS
    )
    for k in np.flatnonzero(is_candidate & (upper_counts <= MAX_DETACHED_SHARE * row_count)):
        if not interquartile_range or not MIN_CLUSTER_VALUES <= k < len(gaps) - MIN_CLUSTER_VALUES:
            continue
        is_abrupt = gaps[k] >= MIN_GAP_RATIO * np.median(gaps[k - MIN_CLUSTER_VALUES : k])
        if is_abrupt and distinct[-1] - distinct[k] > 2 * (distinct[k] - distinct[0]):
            return bounds[0], float(distinct[k])
    return None


def _find_influential_group(dataset: Dataset, groups: list[DetachedGroup]) -> DetachedGroup | None:
    """Return a group that moves a weight by more than `MAX_SHIFT`. A long table is first screened on a subsample."""
    detached_rows = np.unique(np.concatenate([group.rows for group in groups]))
    other_rows = np.delete(np.arange(len(dataset.y)), detached_rows)
    if not len(other_rows):
        return None
    weights = np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights
    if len(other_rows) > 2 * SCREENING_ROW_COUNT:
        subsample = np.sort(np.random.default_rng(0).choice(other_rows, SCREENING_ROW_COUNT, replace=False))
        scaled_weights = weights.copy()
        scaled_weights[subsample] *= len(other_rows) / len(subsample)
        if not _compare_fits(dataset, groups, subsample, scaled_weights):
            return None
    return _compare_fits(dataset, groups, other_rows, weights)


def _compare_fits(
    dataset: Dataset, groups: list[DetachedGroup], base_rows: Ints, weights: Floats
) -> DetachedGroup | None:
    """Return a group whose rows, added to `base_rows`, move a weight by over `MAX_SHIFT` standard errors, or None.

    All `groups` are added together first, and then the likeliest ones one at a time.
    """
    scaler = fit_robust_scaler(select_rows(dataset.X, base_rows[:: 1 + len(base_rows) // SCREENING_ROW_COUNT]))

    def fit_with(added: list[DetachedGroup]) -> Fit:
        rows = np.unique(np.concatenate([base_rows, *(group.rows for group in added)]))
        X = scaler.apply(select_rows(dataset.X, rows))
        return fit_exact(X, dataset.y[rows], l2=REFIT_PENALTY, weights=weights[rows])

    try:
        base = fit_with([])
    except SeparationError:  # the detached rows hold a whole class, which is for the check of derived columns
        return None
    standard_errors = compute_column_norms(base.covariance_factor)[:-1]

    def measure_shifts(added: list[DetachedGroup]) -> Floats:
        """Return how many standard errors each weight moves when the `added` groups join the base rows."""
        return np.abs(fit_with(added).w - base.w) / standard_errors

    shifts = measure_shifts(groups)
    if not shifts.max() > MAX_SHIFT:
        return None
    likeliest = sorted(groups, key=lambda group: -shifts[group.input_index])[:MAX_REFITTED_GROUPS]
    return next((group for group in likeliest if len(groups) == 1 or measure_shifts([group]).max() > MAX_SHIFT), None)


def _get_table_rows(table: TableProfile, dataset: Dataset, rows: Ints) -> Ints:
    """Return the distinct indices in `table` of the `rows` of `dataset`."""
    assert dataset.lines is not None
    return np.unique(np.searchsorted(table.table.line_numbers, dataset.lines[rows]))


def _format_exactly(value: float) -> str:
    """Return `value` as text that parses back to the same float."""
    return format_number_input(value) if float(format_number_input(value)) == value else repr(float(value))


def _build_question(table: TableProfile, dataset: Dataset, group: DetachedGroup) -> AmbiguousInputError:
    """Return the question whether to treat the values of `group` as missing, keep them or exclude the column."""
    column, rows = table.get_column(group.column), _get_table_rows(table, dataset, group.rows)
    distinct = np.unique(dataset.X[group.rows, group.input_index])
    values = [*map(_format_exactly, distinct)]
    if len(distinct) > MAX_LISTED_VALUES:
        below, above = distinct[distinct < group.low], distinct[distinct > group.high]
        values = [RANGE_SEPARATOR + _format_exactly(value) for value in below[-1:]]
        values += [_format_exactly(value) + RANGE_SEPARATOR for value in above[:1]]
    if notation := column.parsed.notation:  # a cell such as <40 matches only as text
        values += pc.unique(column.cells.take(rows[notation.limit_signs[rows] != 0])).to_pylist()
    return AmbiguousInputError(
        f"{quote_text(column.name)} has {describe_cells(column, rows, MAX_LISTED_VALUES)} on "
        f"{describe_lines(table.table.line_numbers[rows].tolist())}, far from its other values, which run from "
        f"{format_number(group.low)} to {format_number(group.high)}. "
        f"That changes the model by more than a standard error. "
        "Is it a code for “not recorded”, a typo, or another unit? If you know the right value, correct the file.",
        suggest_missing(column.name, values, "Yes, treat it as not recorded"),
        suggest_keep(column.name),
        suggest_exclude(column.name, "Leave the column out"),
    )


def _describe_far_cells(table: TableProfile, dataset: Dataset, group: DetachedGroup) -> str:
    """Return a warning about the cells of `group` that are very far out or were not tested, or "" if none is due."""
    values = dataset.X[group.rows, group.input_index]
    is_far = np.maximum(group.low - values, values - group.high) > REMARKABLE_GAP * (group.high - group.low)
    if table.config.is_confirmed(group.column):  # it was not tested, so it is always reported
        is_far[:] = True
    elif not is_far.any() or np.count_nonzero(is_far) > max(2, 0.05 * len(dataset.y)):
        return ""
    first, *others = _get_table_rows(table, dataset, group.rows[is_far]).tolist()
    also = f" See also {describe_lines(table.table.line_numbers[others].tolist())}." if others else ""
    return (
        f"{table.describe_cell(table.get_column(group.column), first)}, which is far beyond the column's other values."
        f"{also} Check for a typo: one such cell can decide the fit."
    )
