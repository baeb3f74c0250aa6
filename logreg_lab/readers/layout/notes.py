"""Find the rows at either end of a table's body that are not data: units, notes and summaries."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Ints
from logreg_lab.readers.layout.row_sample import RowSample
from logreg_lab.readers.layout.summaries import TOTAL, find_statistic, has_summary_layout, matches_statistic

_MEASUREMENT_PATTERN = re.compile(r"[<>≤≥]=? ?\d.{0,20}|\d[\d.,]* ?[a-zµμ°]{1,6}(/\w+)?")  # with a limit or a unit
_PROSE_PATTERN = re.compile(r"^[#*]|: |\S+ \S+ \S")  # a comment, a caption, or three words


def exclude_notes(
    cells: pa.Table, is_body_row: Bools, sample: RowSample, grid_indices: Ints, expected_indices: Sequence[int]
) -> Bools:
    """Return `is_body_row` without the notes and summaries at either end of the body.

    `grid_indices` locates the rows of `sample` in `cells`. `expected_indices` are the columns that a model needs, if
    the file is read for scoring.
    """

    def is_candidate(index: int) -> bool:
        """Return whether a row of `sample` is a note or is headed like a summary."""
        return _is_note(sample, index, expected_indices) or find_statistic(sample, index) is not None

    def is_skipped(index: int) -> bool:
        """Return whether a candidate is not data, given the rows that are known to be."""
        statistic = find_statistic(sample, index)
        if statistic is None or _is_note(sample, index, expected_indices):
            return True
        columns = [int(column) for column in np.flatnonzero(sample.is_number[index] & sample.is_numeric_column)]
        if _could_be_scored(sample, index, expected_indices):
            if statistic is not TOTAL:
                return False
            columns = [column for column in columns if column in expected_indices]
        elif has_summary_layout(sample, index, is_data_row[grid_indices]):
            return True
        return matches_statistic(sample.rows[index], statistic, columns, cells, is_data_row)

    body = np.flatnonzero(is_body_row[grid_indices]).tolist()
    trailing = list(takewhile(is_candidate, reversed(body)))
    leading = list(takewhile(is_candidate, body[: len(body) - len(trailing)]))
    is_data_row = is_body_row.copy()
    is_data_row[grid_indices[leading + trailing]] = False
    # From the data outwards, so that a total includes a level called "Average" above it.
    for index in [*reversed(leading), *reversed(trailing)]:
        is_data_row[grid_indices[index]] = not is_skipped(index)
    return is_data_row


def _could_be_scored(sample: RowSample, index: int, expected_indices: Sequence[int]) -> bool:
    """Return whether a row fills all the expected columns, or its heading may be a level of one of them."""
    if not expected_indices:
        return False
    is_complete = sample.is_filled[index, expected_indices].all()
    return bool(is_complete or sample.get_first_filled_column(index) in expected_indices)


def _is_note(sample: RowSample, index: int, expected_indices: Sequence[int]) -> bool:
    """Return whether a row holds units or a remark. A row with a cell in an expected column is judged by itself."""
    is_expected_filled = sample.is_filled[index, list(expected_indices)]
    if is_expected_filled.any():
        is_single_first_cell = np.flatnonzero(sample.is_filled[index]).tolist() == [0]
        is_prose = not sample.is_number[index, 0] and _PROSE_PATTERN.search(sample.keys[index][0]) is not None
        return is_single_first_cell and is_prose and not is_expected_filled.all()
    if sample.is_number[index].any() or sample.repeated_level_counts[index] or sample.is_used_column.sum() < 2:
        return False
    if any(map(_MEASUREMENT_PATTERN.fullmatch, sample.keys[index])):
        return False
    return bool(sample.type_mismatch_counts[index] or not sample.is_wide_row[index] or not sample.is_word[index].any())
