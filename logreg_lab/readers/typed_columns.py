"""Build a `Table` from the typed columns of a DataFrame, or a Parquet, Stata or SPSS file, which have no layout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.readers.table import Column, ColumnMetadata, Table, make_unique_names
from logreg_lab.readers.text import clean_text

# Every duration has this unit, whatever its size, so that the files for training and for scoring agree.
DURATION_UNIT = "h"
SECONDS_PER_DURATION_UNIT = 3600
CATEGORY_METADATA = ColumnMetadata("category", is_always_category=True)
NUMBER_METADATA = ColumnMetadata("number")
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def build_table(columns: Sequence[Column], format_name: str) -> Table:
    """Return the table of `columns`, whose names are as in the file. Every row is a data row."""
    row_count = len(columns[0].cells) if columns else 0
    if not row_count:
        raise InputError("The file has no rows of data.")
    names = make_unique_names([clean_text(column.name) for column in columns])
    renamed = tuple(
        Column(name, column.cells, metadata=column.metadata) for name, column in zip(names, columns, strict=True)
    )
    source_rows = pa.table([column.cells for column in columns], [column.name for column in columns])
    return assemble_table(renamed, row_count, source_rows, f"{format_name} data")


def assemble_table(columns: tuple[Column, ...], row_count: int, source_rows: pa.Table, origin: str) -> Table:
    """Return the table of `columns`, which have unique names. `origin` begins its description."""
    return Table(
        columns=columns,
        line_numbers=np.arange(1, row_count + 1),
        is_misaligned=np.zeros(row_count, dtype=bool),
        source_rows=source_rows,
        is_data_row=np.ones(row_count, dtype=bool),
        skipped_lines=(),
        description=f"{origin}, with its first row as line 1",
    )


def apply_declared_type(values: pa.Array) -> tuple[pa.Array, ColumnMetadata]:
    """Return `values`, with durations as numbers in `DURATION_UNIT`, and what their Arrow type declares."""
    if pa.types.is_dictionary(values.type):
        return values, CATEGORY_METADATA
    if pa.types.is_duration(values.type):
        ticks_per_unit = _TICKS_PER_SECOND[values.type.unit] * SECONDS_PER_DURATION_UNIT
        ticks = values.cast(pa.int64()).cast(pa.float64(), safe=False)
        return pc.divide(ticks, float(ticks_per_unit)), ColumnMetadata("number", unit=DURATION_UNIT)
    if pa.types.is_temporal(values.type):
        return values, ColumnMetadata("date")
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type) or pa.types.is_decimal(values.type):
        return values, NUMBER_METADATA
    return values, ColumnMetadata()


def cast_to_text(values: pa.Array) -> pa.Array:
    """Return `values` as strings, with "" for null."""
    try:
        texts = values.cast(pa.string())
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, structs and bytes that are not UTF-8
        texts = pa.array([None if value is None else str(value) for value in values.to_pylist()], pa.string())
    return texts.fill_null("")


def check_dimensions(row_count: int, column_count: int, subject: str = "The file") -> None:
    """Raise `InputError` if a full table of these dimensions is over a limit."""
    limits.ROWS.check_amount(row_count, subject, "Use a sample of its rows.")
    action = "Keep only the rows and columns that you need."
    limits.check_table_size(row_count, column_count, row_count * column_count, subject, action)


def check_unpacked_size(byte_count: float) -> None:
    """Raise `InputError` if `byte_count` bytes of decoded data are over the limit."""
    limits.UNPACKED_SIZE.check_amount(byte_count / limits.MEGABYTE, "The file", "Use a sample of its rows.")


def make_corrupt_file_error(format_name: str) -> InputError:
    """Return the error for a file that its library cannot read."""
    return InputError(f"The {format_name} file is damaged, or of a version that cannot be read. Save the table as CSV.")


@contextmanager
def translate_arrow_errors(format_name: str) -> Iterator[None]:
    """Turn the errors that a corrupt file or corrupt metadata causes into `InputError`."""
    try:
        yield
    except InputError:
        raise
    except pa.ArrowException, OSError, ValueError, OverflowError, KeyError, TypeError:
        raise make_corrupt_file_error(format_name) from None
