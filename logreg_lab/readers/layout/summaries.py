"""Recognize a summary row: one that is headed by the name of a statistic, with evidence that it is not data."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Floats
from logreg_lab.number_grammar import DECIMAL_MARKS
from logreg_lab.readers.layout.masks import filter_rows
from logreg_lab.readers.layout.row_sample import RowSample, parse_under_both_marks

_MIN_SUMMARIZED_ROWS = 2
_MAX_VERIFIED_COLUMNS = 6  # each is parsed in full
_RELATIVE_TOLERANCE = 1e-9


class Statistic(NamedTuple):
    """A statistic that a summary row may hold."""

    heading_pattern: str
    compute: Callable[[Floats], float]
    is_ambiguous: bool = False  # its heading is also a name or a code, such as Max or SD


TOTAL = Statistic(r"(grand |sub)?totals?|sum|summe", np.sum)
_STATISTICS = (
    TOTAL,
    Statistic("mean|average", np.mean),
    Statistic("median", np.median),
    Statistic("min(imum)?", np.min, is_ambiguous=True),
    Statistic("max(imum)?", np.max, is_ambiguous=True),
    Statistic("std?|sd", lambda values: float(np.std(values, ddof=1)), is_ambiguous=True),
    Statistic("count", len, is_ambiguous=True),
)


def find_statistic(sample: RowSample, index: int) -> Statistic | None:
    """Return the statistic that the first filled cell of a row names. A value that recurs in its column is a level."""
    column = sample.get_first_filled_column(index)
    heading = sample.keys[index][column]
    statistic = _match_statistic(heading)
    if not statistic or sum(row[column] == heading for row in sample.keys) > 1:
        return None
    if statistic.is_ambiguous and not sample.is_numeric_column[column]:
        adjacent_headings = [sample.keys[other][column] for other in (index - 1, index + 1) if 0 <= other < len(sample)]
        if not any(map(_match_statistic, adjacent_headings)):
            return None
    return statistic


def _match_statistic(heading: str) -> Statistic | None:
    """Return the statistic that `heading` names."""
    return next((entry for entry in _STATISTICS if re.fullmatch(rf"({entry.heading_pattern})\W*", heading)), None)


def has_summary_layout(sample: RowSample, index: int, is_data: Bools) -> bool:
    """Return whether a row's heading is in a numeric column, or it has no value in a column that the data fills.

    `is_data` marks the rows of `sample` that are data.
    """
    if sample.is_numeric_column[sample.get_first_filled_column(index)]:
        return True
    is_full_column = sample.is_filled[is_data].all(axis=0) & sample.is_present[is_data].any(axis=0)
    return bool((is_full_column & ~sample.is_present[index]).any())


def matches_statistic(
    row: list[str], statistic: Statistic, columns: Sequence[int], cells: pa.Table, is_data_row: Bools
) -> bool:
    """Return whether the numbers of `row` in `columns` are the `statistic` of the data rows of `cells`."""
    outcomes = []
    for column in columns[:_MAX_VERIFIED_COLUMNS]:
        data_cells = filter_rows(cells.select([column]), is_data_row)[0].combine_chunks()
        # A constant is its own mean, median and extreme, so it is evidence only of a total.
        if statistic is TOTAL or len(data_cells.unique()) > 1:
            outcomes.append(_matches_column(row[column], statistic, data_cells))
    if statistic is TOTAL:  # a row of totals may also hold overall rates
        return any(outcomes) and sum(outcomes) >= len(outcomes) / 2
    return bool(outcomes) and all(outcomes)


def _matches_column(cell: str, statistic: Statistic, data_cells: pa.Array) -> bool:
    """Return whether `cell` is the `statistic` of `data_cells`, as rounded, under either decimal mark."""
    readings = parse_under_both_marks(pa.concat_arrays([pa.array([cell]), data_cells]))
    for mark, values in zip(DECIMAL_MARKS.values(), readings, strict=True):
        written_value, data_values = values[0], values[1:][np.isfinite(values[1:])]
        if len(data_values) < _MIN_SUMMARIZED_ROWS:
            continue
        decimal_count = sum(map(str.isdigit, cell.partition(mark)[2]))
        with np.errstate(all="ignore"):  # an overflow is a mismatch
            error = abs(statistic.compute(data_values) - written_value)
        if np.isfinite(error) and error <= 0.5 * 10.0**-decimal_count + _RELATIVE_TOLERANCE * abs(written_value):
            return True
    return False
