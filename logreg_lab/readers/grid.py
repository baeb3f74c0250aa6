"""The cells of a text file or a sheet, before the table among them is located."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import pyarrow as pa

from logreg_core.arrays import Ints


class CellType(IntEnum):
    """How a workbook stores a cell."""

    EMPTY = 0
    TEXT = 1
    NUMBER = 2
    DATE = 3
    CLOCK_TIME = 4
    DURATION = 5


class MergedRange(NamedTuple):
    """A merged cell: its first and last lines, and the column that holds its value, all from 1."""

    first_line: int
    last_line: int
    column_number: int


@dataclass(frozen=True, eq=False)
class Grid:
    """Every row of a file or sheet. In a sheet's grid, each column's name is its number, from 1."""

    cells: pa.Table  # all text; short rows are padded with ""
    line_numbers: Ints  # where each row starts in the file, from 1
    row_widths: Ints  # the number of cells in each row as written
    description: str
    separator: str | None = None
    is_first_cell_quoted: bool = False  # in all of a text file's first records
    cell_types: pa.Table | None = None  # a `CellType` for each of a sheet's cells
    merged_ranges: Sequence[MergedRange] = ()
    hidden_rows: Sequence[range] = ()  # of line numbers
    hidden_columns: Collection[str] = ()
