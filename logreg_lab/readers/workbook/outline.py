"""What is known about a sheet before calamine loads its cells, and what calamine does not report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook

from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_cell_reference, quote_text
from logreg_lab.readers.grid import MergedRange

type CellAddress = tuple[int, int]  # row number and column number, from 1


@dataclass(frozen=True, eq=False)
class SheetOutline:
    """A sheet's size and structure."""

    load_sheet: Callable[[], CalamineSheet]
    addresses: Sequence[CellAddress]  # of the filled cells, or only of a corner that encloses them
    filled_count: int
    number_count: int
    merged_ranges: Sequence[MergedRange] = ()
    uncalculated_cell: CellAddress | None = None  # a formula whose result is not in the file
    hidden_rows: Sequence[range] = ()  # of row numbers
    hidden_columns: Sequence[range] = ()  # of column numbers

    def check_size(self, sheet_name: str) -> None:
        """Raise `InputError` if the sheet is over a limit. calamine allocates its whole bounding rectangle."""
        addresses = np.array(self.addresses or [(1, 1)], dtype=float)
        farthest_address = addresses[(addresses / np.median(addresses, axis=0)).max(axis=1).argmax()]
        height, width = addresses.max(axis=0)
        subject = (
            f"The sheet {quote_text(sheet_name)}, "
            f"which reaches cell {format_cell_reference(*map(int, farthest_address))},"
        )
        action = "Delete the far cells, or save the table as CSV."
        limits.check_table_size(height, width, self.filled_count, subject, action)


class Workbook(Protocol):
    """An open workbook of any format."""

    calamine_workbook: CalamineWorkbook  # valid for the sheets' names and visibility

    def read_outline(self, sheet_name: str) -> SheetOutline:
        """Return the outline of one sheet."""


def is_rust_panic(error: BaseException) -> bool:
    """Return whether `error` is a panic in calamine, whose exception class cannot be imported."""
    return type(error).__name__ == "PanicException"


def read_rows(sheet: CalamineSheet, max_row_count: int | None = None) -> list[Sequence[object]]:
    """Return the values of `sheet` from its first filled row, with spreadsheet errors preserved."""
    start, rows = sheet.start[0] if sheet.start else 0, list[Sequence[object]]()
    stop = None if max_row_count is None else start + max_row_count
    try:
        rows.extend(islice(sheet.iter_rows(preserve_errors=True), start, stop))
    except BaseException as error:
        if not (isinstance(error, OverflowError | ValueError) or is_rust_panic(error)):
            raise
        raise InputError(
            f"Row {start + len(rows) + 1:,} of the sheet {quote_text(sheet.name)} "
            f"has a date or duration that is out of "
            "range. Correct it, or give the cell a number format."
        ) from None
    return rows
