"""Statistics of a grid's first and last rows: which columns are numeric, and how much each row resembles data."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools, Floats
from logreg_lab.number_grammar import DASH_PATTERN, parse_number_array
from logreg_lab.readers.text import MISSING_MARKERS

_MAX_LEVEL_COUNT = 10  # of repeated values in a categorical column
_MIN_REPEATED_SHARE = 0.6  # of the cells in a categorical column
# (pattern, replacement): remove what may surround a number, so that the number grammar recognizes it.
_AFFIX_REWRITES = (
    (DASH_PATTERN, "-"),
    (r"^\s*\((.*\d.*)\)\s*$", r"-\1"),  # an accounting negative
    (r"^[\s\x00]*([+-]?)[$€£¥]?\s*|\s*[$€£¥%]?[\s\x00]*$", r"\1"),
    (r"^(\d+[.,][\d.,]*\d)-$", r"-\1"),
)


def parse_under_both_marks(cells: pa.Array) -> tuple[Floats, Floats]:
    """Return each cell's value with a decimal point and with a decimal comma, ignoring currency and percent signs."""
    has_affix = pc.match_substring_regex(cells, "[^0-9.,]")
    texts = pc.utf8_normalize(cells.filter(has_affix), "NFKC")
    for pattern, replacement in _AFFIX_REWRITES:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    texts = pc.replace_with_mask(cells, has_affix, texts)
    return parse_number_array(texts, "point"), parse_number_array(texts, "comma")


class RowSample:
    """Non-blank rows of equal length, with masks per cell, per row and per column, and counts per row."""

    def __init__(self, rows: list[list[str]]) -> None:
        """Compute the statistics of `rows`."""
        self.rows = rows
        self.keys = [[cell.strip().casefold() for cell in row] for row in rows]
        point_values, comma_values = parse_under_both_marks(
            pa.array([cell for row in rows for cell in row], pa.string())
        )
        self.point_values = point_values.reshape(len(rows), -1)
        self.is_number: Bools = (np.isfinite(point_values) | np.isfinite(comma_values)).reshape(len(rows), -1)
        self.is_filled: Bools = np.array([[bool(key) for key in row] for row in self.keys])
        self.is_present: Bools = np.array([[key not in MISSING_MARKERS for key in row] for row in self.keys])
        self.is_word: Bools = self.is_present & ~self.is_number

        self.is_wide_row = self._find_wide_rows()
        number_counts = self.is_number[self.is_wide_row].sum(axis=0)
        word_counts = self.is_word[self.is_wide_row].sum(axis=0)
        # One word may be the column's name.
        self.is_numeric_column: Bools = (number_counts > 0) & (number_counts >= word_counts - 1)
        self.is_used_column: Bools = self.is_filled[self.is_wide_row].mean(axis=0) >= 0.5

        is_categorical, is_repeated = self._find_categorical_cells()
        self.repeated_level_counts = (is_categorical & is_repeated).sum(axis=1)
        self.unique_level_counts = (is_categorical & ~is_repeated).sum(axis=1)
        self.number_counts = (self.is_number & self.is_numeric_column).sum(axis=1)
        self.type_mismatch_counts = (self.is_word & self.is_numeric_column).sum(axis=1)

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self.rows)

    def get_first_filled_column(self, index: int) -> int:
        """Return the column of the first filled cell in the row at `index`."""
        return int(self.is_filled[index].argmax())

    def _find_wide_rows(self) -> Bools:
        """Return which rows have over half as many filled cells as a typical data row."""
        filled_counts = self.is_filled.sum(axis=1)
        data_counts = filled_counts[self.is_number.any(axis=1)] if self.is_number.any() else filled_counts
        frequencies = Counter[int](data_counts.tolist())
        typical_count = max(frequencies, key=lambda count: (count * frequencies[count], count))
        return np.asarray(filled_counts > typical_count / 2)

    def _find_categorical_cells(self) -> tuple[Bools, Bools]:
        """Return which cells are in a column of few, repeated values, and which cells recur in their column.

        In such a column, a cell that recurs is evidence of data, and a unique cell is evidence of a name.
        """
        # Identical rows without a number count once, or a repeated header would be evidence of data.
        has_numeric_column = self.is_numeric_column.any()
        distinct_rows = {
            tuple(row) if has_numeric_column and not self.is_number[index].any() else index: row
            for index, row in enumerate(self.keys)
        }
        frequencies = [Counter(column) for column in zip(*distinct_rows.values(), strict=True)]
        is_repeated = np.array([[frequencies[index][key] > 1 for index, key in enumerate(row)] for row in self.keys])
        has_few_levels = [sum(count > 1 for count in counts.values()) <= _MAX_LEVEL_COUNT for counts in frequencies]
        is_mostly_repeated = is_repeated[self.is_wide_row].mean(axis=0) > _MIN_REPEATED_SHARE
        is_categorical = self.is_present & has_few_levels & is_mostly_repeated
        for index, counts in enumerate(frequencies):  # a checkbox's name recurs if its option's text marks the rows
            if len(counts) == 2 and "" in counts and max(counts)[0].isalpha():
                is_categorical[self.is_filled[:, index].argmax(), index] = False
        return is_categorical, is_repeated
