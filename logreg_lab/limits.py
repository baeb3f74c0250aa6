"""The size limits on inputs, and the checks that enforce them."""

from dataclasses import dataclass

from logreg_lab.errors import InputError

# Decimal, as in Streamlit's uploader. On Windows the uploader accepts 5% more, which `check_file_size` then rejects.
MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limit:
    """An inclusive upper bound, with the unit that its error message names."""

    maximum: int
    unit: str

    def check_amount(self, amount: float, subject: str, advice: str) -> None:
        """Raise InputError if `amount` exceeds the limit. The message starts with `subject` and ends with `advice`."""
        if amount > self.maximum:
            raise InputError(f"{subject} is over the limit of {self.maximum:,} {self.unit}. {advice}")


FILE_SIZE = Limit(200, "MB (200 million bytes)")
UNPACKED_SIZE = Limit(500, "MB unpacked")
ROWS = Limit(5_000_000, "rows")
COLUMNS = Limit(2_000, "columns")
TERMS = Limit(500, "terms")
CELLS = Limit(100_000_000, "cells")
EMPTY_CELLS = Limit(2_000_000, "empty cells")
EMPTY_CELLS_PER_FILLED_CELL = 20  # allowed in addition to `EMPTY_CELLS`

MAX_ITERATIONS = 1_000_000
MAX_DEGREE = 6
MAX_MAGNITUDE = 1e100  # squares and sums of squares of such values stay finite


def check_file_size(byte_count: int = 0, row_count: int = 0) -> None:
    """Raise InputError if a file has too many bytes or too many rows."""
    subject, advice = "The file", "Use a sample of its rows."
    FILE_SIZE.check_amount(byte_count / MEGABYTE, subject, advice)
    ROWS.check_amount(row_count, subject, advice)


def check_table_size(row_count: float, column_count: float, filled_count: int, subject: str, advice: str) -> None:
    """Raise InputError if a table with `filled_count` non-empty cells is too wide, too large or too sparse."""
    cell_count = row_count * column_count
    COLUMNS.check_amount(column_count, subject, advice)
    CELLS.check_amount(cell_count, subject, advice)
    EMPTY_CELLS.check_amount(cell_count - EMPTY_CELLS_PER_FILLED_CELL * filled_count, subject, advice)
