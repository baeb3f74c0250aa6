"""Parquet's declared types and size limits."""

import datetime
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.readers.table import ColumnMetadata
from tests.readers.files import CELLS, FRAME, capture_bytes, read_cells, read_content


def write_column(values, **options):
    """Return a Parquet file whose only column, x, has `values`."""
    return capture_bytes(partial(pq.write_table, pa.table({"x": values})), **options)


@pytest.mark.parametrize(
    ("values", "cells", "metadata"),
    [
        (pa.array([1.234, 950, np.nan, None]), ["1.234", "950", "", ""], ColumnMetadata("number")),
        (pa.array([0.1], pa.float32()), ["0.1"], ColumnMetadata("number")),
        (pa.array([0.5], pa.float16()), ["0.5"], ColumnMetadata("number")),
        (pa.array([2**60]), [str(2**60)], ColumnMetadata("number")),
        (pa.array([Decimal("1.250")]), ["1.250"], ColumnMetadata("number")),
        (pa.array(["Total", None]), ["Total", ""], ColumnMetadata()),
        (pa.array([True, False]), ["true", "false"], ColumnMetadata()),
        (pa.array([[1], [2, 3]]), ["[1]", "[2, 3]"], ColumnMetadata()),
        (pa.array([{"a": "b", "c": ["d"]}]), ["{'a': 'b', 'c': ['d']}"], ColumnMetadata()),
        (pa.array([[("a", "b")]], pa.map_(pa.string(), pa.string())), ["[('a', 'b')]"], ColumnMetadata()),
        (pa.array(["1", None]).dictionary_encode(), ["1", ""], ColumnMetadata("category", is_always_category=True)),
        (pa.array([datetime.date(2024, 5, 1)]), ["2024-05-01"], ColumnMetadata("date")),
        (pa.array([0], pa.timestamp("ms")), ["1970-01-01 00:00:00.000"], ColumnMetadata("date")),
        *(
            (
                pa.array([30 * 3600, -1800, None], pa.duration("s")).cast(pa.duration(unit)),
                ["30", "-0.5", ""],
                ColumnMetadata("number", "h"),
            )
            for unit in ("s", "ms", "us", "ns")
        ),
    ],
    ids=lambda value: str(value.type) if isinstance(value, pa.Array) else "",
)
def test_column_has_its_declared_type(values, cells, metadata):
    (column,) = read_content(write_column(values)).columns
    assert column.cells.to_pylist() == cells
    assert column.metadata == metadata


def test_pandas_categorical_of_numbers_is_a_category():
    table = read_content(capture_bytes(FRAME.astype({"age": "category"}).to_parquet))
    assert table.get_column("age").metadata.declared_type == "category"


def test_unnamed_pandas_index_is_dropped():
    assert read_cells(capture_bytes(FRAME.set_axis(FRAME["age"].to_numpy()).to_parquet)) == CELLS


@pytest.mark.parametrize("index", [pd.Index([5, 7, 6]), pd.RangeIndex(5, 8)])
def test_named_pandas_index_is_marked(index):
    table = read_content(capture_bytes(FRAME[:3].set_axis(index.rename("id")).to_parquet))
    assert [column.name for column in table.columns if column.metadata.is_index] == ["id"]
    assert table.get_column("id").cells.to_pylist() == [str(value) for value in index]


LONG_TEXT = "x" * 10_000
REPEATED_TEXT = pa.array([LONG_TEXT] * 200)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (REPEATED_TEXT, {}),
        (REPEATED_TEXT, {"row_group_size": 20}),
        (REPEATED_TEXT.cast(pa.large_string()), {}),
        (REPEATED_TEXT.cast(pa.string_view()), {}),
        (REPEATED_TEXT.dictionary_encode(), {}),
        (REPEATED_TEXT.cast(pa.binary(len(LONG_TEXT))), {}),
        (REPEATED_TEXT, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
        (pa.array([[{"a": LONG_TEXT}] * 200]), {}),
        (pa.array([[0] * 200_000]), {}),
    ],
    ids=["string", "row groups", "large string", "view", "dictionary", "fixed width", "delta", "nested", "numbers"],
)
def test_decoded_size_is_limited_before_reading(values, options, monkeypatch):
    content = write_column(values, **options)
    monkeypatch.setattr(limits, "UNPACKED_SIZE", limits.Limit(1, "MB unpacked"))
    monkeypatch.delattr(pq.ParquetFile, "read")
    with pytest.raises(InputError, match="1 MB unpacked"):
        read_content(content)


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_strings_are_read_in_any_encoding(encoding):
    assert read_cells(write_column(["ab", "ac"], use_dictionary=False, column_encoding=encoding)) == {"x": ["ab", "ac"]}


def test_row_count_is_limited_before_reading(monkeypatch):
    content = write_column(pa.repeat(True, 5_000_001))
    monkeypatch.delattr(pq.ParquetFile, "read")
    with pytest.raises(InputError, match="5,000,000 rows"):
        read_content(content)


def test_column_count_is_limited():
    table = pa.table({f"x{index}": [0] for index in range(2001)})
    with pytest.raises(InputError, match="2,000 columns"):
        read_content(capture_bytes(partial(pq.write_table, table)))


def test_truncated_file_is_rejected():
    with pytest.raises(InputError, match="damaged"):
        read_content(capture_bytes(FRAME.to_parquet)[:-100])


def test_file_without_rows_is_rejected():
    with pytest.raises(InputError, match="no rows"):
        read_content(capture_bytes(FRAME[:0].to_parquet))
