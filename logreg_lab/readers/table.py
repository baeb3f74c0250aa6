"""The result of reading a file: named columns of cells, with the metadata that the file declares."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Ints
from logreg_core.naming import format_list
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.number_grammar import DecimalMark
from logreg_lab.readers.text import normalize_text

type DeclaredType = Literal["number", "category", "date"]


@dataclass(frozen=True)
class ColumnMetadata:
    """What the file declares about one column. A text file declares nothing."""

    # "number": every non-empty cell is a stored number, written with a decimal point and no thousands separators.
    declared_type: DeclaredType | None = None
    unit: str | None = None  # of a declared number, such as "h" for a duration
    value_labels: Mapping[str, str] = field(default_factory=dict)  # normalized stored code -> its label
    has_label_cells: bool = False  # whether the cells hold the labels instead of the stored codes
    is_weight: bool = False  # SPSS's WEIGHT BY variable
    is_index: bool = False  # a named pandas index in a Parquet file
    is_hidden: bool = False  # hidden in the workbook
    is_always_category: bool = False  # a pandas Categorical, unlike an SPSS variable, which may be nominal by default


@dataclass(frozen=True, eq=False)
class Column:
    """One column's cells. In text, an empty cell is "", never null. Only a DataFrame has numeric cells (cells.py)."""

    name: str
    cells: pa.Array
    has_header: bool = True  # False if `name` was generated, as in column_3
    metadata: ColumnMetadata = field(default_factory=ColumnMetadata)
    original_name: str | None = None  # the name in the file, if the user has renamed the column
    cache: dict[str, object] = field(default_factory=dict, repr=False)  # values derived from `cells` by later stages


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows of a file."""

    columns: tuple[Column, ...]
    line_numbers: Ints  # of each data row in the file, from 1
    is_misaligned: Bools  # the data rows whose cells do not line up with the columns
    source_rows: pa.Table  # every row below the header as written, including notes and empty rows
    is_data_row: Bools  # which of `source_rows` are data rows
    skipped_lines: tuple[int, ...]  # titles, notes and summary rows
    description: str  # the format, encoding, separator and header, for the import summary
    separator: str | None = None  # a key of `SEPARATORS`, for a text file with more than one column
    decimal_mark: DecimalMark | None = None  # the user's choice
    hidden_lines: tuple[int, ...] = ()  # the data rows that are hidden in the workbook
    source_noun: str = "file"  # what error messages call the origin of the rows

    def __len__(self) -> int:
        return len(self.line_numbers)

    def find_column(self, name: str) -> Column | None:
        """Return the column called `name`: exactly, else in any letter case, else by its name before a rename."""
        matches = [column for column in self.columns if column.name == name]
        if not matches:
            key = normalize_text(name)
            matches = [column for column in self.columns if normalize_text(column.name) == key] or [
                column
                for column in self.columns
                if column.original_name and normalize_text(column.original_name) == key
            ]
        return matches[0] if len(matches) == 1 else None

    def get_column(self, name: str) -> Column:
        """Like `find_column`, but raise `InputError` if no column matches `name`."""
        if column := self.find_column(name):
            return column
        names = format_list([quote_text(column.name) for column in self.columns], max_items=30)
        raise InputError(f"The {self.source_noun} has no column {quote_text(name)}. It has {names}.")


def make_unique_names(names: list[str]) -> list[str]:
    """Replace each empty name by `column_N`, and add a suffix such as `_2` to each repeated name."""
    original_names, copy_counts, unique_names = set(names), Counter[str](), dict[str, None]()
    for index, original_name in enumerate(names):
        name = stem = original_name or f"column_{index + 1}"
        while name in unique_names or (name != original_name and name in original_names):
            copy_counts[stem] += 1
            name = f"{stem}_{copy_counts[stem] + 1}"
        unique_names[name] = None
    return list(unique_names)


def to_bool_array(flags: pa.Array | pa.ChunkedArray) -> Bools:
    """Convert an Arrow boolean array to a writable numpy array."""
    return np.array(flags.to_numpy(zero_copy_only=False), dtype=bool)
