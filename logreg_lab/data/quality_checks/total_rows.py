"""Check grouped data for rows that are the sum of other rows, whatever they are called."""

from collections.abc import Iterator

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.outcomes import Outcomes
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import describe_cells, suggest_keep
from logreg_lab.errors import AmbiguousInputError, SuggestedFix
from logreg_lab.formatting import describe_lines, quote_text

MAX_KEY_COLUMNS = 12
MAX_ROW_COUNT = 10_000  # a longer table was not assembled by hand or as a pivot table
MIN_TOTAL_CASES = 10  # smaller counts add up by chance


def check_total_rows(table: TableProfile, features: list[ColumnProfile], outcomes: Outcomes, is_usable: Bools) -> None:
    """Ask about a level of a category if each of its rows is the sum of two or more other rows."""
    config = table.config
    if outcomes.weights is None or config.weight or len(table) > MAX_ROW_COUNT or len(features) > MAX_KEY_COLUMNS:
        return
    markers = [column for column in features if table.is_category(column) and not config.is_confirmed(column.name)]
    if not markers:
        return
    counts = np.round(np.column_stack([outcomes.y, 1 - outcomes.y]) * outcomes.weights[:, None])
    is_counted = np.isfinite(counts).all(axis=1)
    for name, value in config.drop:
        is_counted &= ~table.get_column(name).find_rows(value)
    counts[~is_counted] = 0
    keys = [
        _hash_values(c.levels.indices if table.is_category(c) else c.values, seed) for seed, c in enumerate(features)
    ]
    # In a table of counts, each class has totals of its own.
    class_key = None if config.counts_events else _hash_values(outcomes.y, len(features))
    for is_total in _find_totals(counts, is_counted, keys, class_key):
        for column in markers:
            indices = column.levels.indices
            total_levels = np.setdiff1d(indices[is_total & is_usable], indices[is_counted & ~is_total])
            rows = np.isin(indices, total_levels) & is_usable
            if counts[rows].sum() >= MIN_TOTAL_CASES and (is_usable & ~rows).any():
                raise _build_question(table, column, rows, total_levels)


def _hash_values(values: Ints | Floats, seed: int) -> Ints:
    """Give each distinct value a random integer, so that a sum over several columns identifies a combination."""
    distinct, indices = np.unique(values, return_inverse=True)
    hashes: Ints = np.random.default_rng(seed).integers(2**58, size=len(distinct))[indices]
    return hashes


def _find_totals(counts: Floats, is_counted: Bools, keys: list[Ints], class_key: Ints | None) -> Iterator[Bools]:
    """Yield the rows that are totals: of the whole table, within one key, across one key, and of the rows above."""
    all_keys = np.sum(keys, axis=0)
    for key in (0 * all_keys, *keys, *(all_keys - key for key in keys)):
        groups = np.unique(key if class_key is None else key + class_key, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(groups, side)[groups] for side in counts.T])
        is_half = (2 * counts == sums).all(axis=1) & is_counted
        nonzero_counts = np.bincount(groups, counts.any(axis=1))[groups]
        if (is_half & (nonzero_counts > 2)).any():  # two equal rows are also each half of their group
            yield is_half
    if class_key is None:
        yield _find_running_subtotals(counts)


def _find_running_subtotals(counts: Floats) -> Bools:
    """Return the rows that equal the sum of the two or more rows since the previous such row."""
    is_subtotal, event_sum, failure_sum, run_length = np.zeros(len(counts), dtype=bool), 0.0, 0.0, 0
    for row, (events, failures) in enumerate(counts.tolist()):
        if run_length > 1 and (events, failures) == (event_sum, failure_sum):
            is_subtotal[row], event_sum, failure_sum, run_length = True, 0.0, 0.0, 0
        elif events or failures:
            event_sum, failure_sum, run_length = event_sum + events, failure_sum + failures, run_length + 1
    return is_subtotal


def _build_question(
    table: TableProfile, column: ColumnProfile, rows: Bools, level_indices: Ints
) -> AmbiguousInputError:
    """Return the question whether `rows`, which have the levels `level_indices` of `column`, are totals to drop."""
    values = [column.levels.names[index] if index >= 0 else "" for index in level_indices]
    return AmbiguousInputError(
        f"{quote_text(column.name)} has {describe_cells(column, rows)} on "
        f"{describe_lines(table.table.line_numbers[rows].tolist())}, where the counts are the sum of other rows. "
        "Are those rows totals? As groups, they would count the same cases twice.",
        SuggestedFix("Yes, drop the totals", {ColumnConfig.drop: tuple((column.name, value) for value in values)}),
        suggest_keep(column.name, "No, they are groups"),
    )
