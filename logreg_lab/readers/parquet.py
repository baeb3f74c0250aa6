"""Read a Parquet file with Arrow. The decoded size is measured first, since dictionary encoding can hide gigabytes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq  # slow to import, and most files are text

from logreg_lab import limits
from logreg_lab.readers.table import Column, Table
from logreg_lab.readers.typed_columns import (
    CATEGORY_METADATA,
    apply_declared_type,
    build_table,
    cast_to_text,
    check_dimensions,
    check_unpacked_size,
    translate_arrow_errors,
)

# Decoded bytes per value. A BYTE_ARRAY has this offset in addition to its content.
_VALUE_WIDTHS = {"BOOLEAN": 1, "INT32": 4, "INT64": 8, "INT96": 8, "FLOAT": 4, "DOUBLE": 8, "BYTE_ARRAY": 4}
_UNNAMED_INDEX_PREFIX = "__index_level_"


def read_parquet(content: bytes) -> Table:
    """Return the table in a Parquet file, with the types that it and its pandas metadata declare."""
    with translate_arrow_errors("Parquet"):
        file = pq.ParquetFile(pa.BufferReader(content))
        check_dimensions(file.metadata.num_rows, file.metadata.num_columns)
        _check_decoded_size(content, file.metadata)
        stored = file.read([name for name in file.schema_arrow.names if not name.startswith(_UNNAMED_INDEX_PREFIX)])
        stored, index_names, categorical_names = _apply_pandas_metadata(stored, file.schema_arrow.pandas_metadata or {})
        columns = [
            _convert_column(name, values.combine_chunks(), name in categorical_names, name in index_names)
            for name, values in zip(stored.column_names, stored.columns, strict=True)
        ]
    return build_table(columns, "Parquet")


def _apply_pandas_metadata(stored: pa.Table, metadata: dict[str, Any]) -> tuple[pa.Table, set[str], set[str]]:
    """Return `stored` with any named RangeIndex as a column, and the names of its index and categorical columns."""
    index_names = set()
    for index in metadata.get("index_columns", ()):
        if isinstance(index, str):
            index_names.add(index)
        elif index["name"] is not None and len(range(index["start"], index["stop"], index["step"])) == len(stored):
            name = str(index["name"])
            if name not in stored.column_names:
                index_names.add(name)
                stored = stored.append_column(name, pa.array(np.arange(index["start"], index["stop"], index["step"])))
    categorical_names = {
        column.get("field_name", column["name"])
        for column in metadata.get("columns", ())
        if column["pandas_type"] == "categorical"
    }
    return stored, index_names, categorical_names


def _convert_column(name: str, values: pa.Array, is_categorical: bool, is_index: bool) -> Column:
    """Return `values` as a column of text with its declared type."""
    values, metadata = apply_declared_type(values)
    if is_categorical:
        metadata = CATEGORY_METADATA
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    return Column(name, cast_to_text(values), metadata=replace(metadata, is_index=is_index))


def _check_decoded_size(content: bytes, metadata: Any) -> None:
    """Raise `InputError` as soon as the file is known to decode to more than the limit."""
    row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_unpacked_size(sum(row_group.total_byte_size for row_group in row_groups))
    leaves = [metadata.schema.column(index) for index in range(metadata.num_columns)]
    byte_count = sum(
        row_group.column(index).num_values * _VALUE_WIDTHS.get(leaf.physical_type, leaf.length)
        for row_group in row_groups
        for index, leaf in enumerate(leaves)
    )
    check_unpacked_size(byte_count)
    for index, leaf in enumerate(leaves):
        if leaf.physical_type == "BYTE_ARRAY":
            for batch in _iterate_bounded_batches(content, metadata, index):
                byte_count += sum(map(_measure_string_bytes, batch.columns))
                check_unpacked_size(byte_count)


def _iterate_bounded_batches(content: bytes, metadata: Any, leaf_index: int) -> Iterator[pa.RecordBatch]:
    """Yield a string column in batches that cannot exceed the size limit: dictionary-encoded, or else short."""
    path = metadata.schema.column(leaf_index).path
    plain_file = pq.ParquetFile(pa.BufferReader(content), metadata=metadata)
    dictionary_file = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=[leaf_index])
    for group_index in range(metadata.num_row_groups):
        chunk = metadata.row_group(group_index).column(leaf_index)
        file, batch_size = dictionary_file, limits.ROWS.maximum
        if any(encoding.startswith("DELTA") for encoding in chunk.encodings):  # Arrow cannot read these as dictionaries
            max_value_bytes = max(1, chunk.total_uncompressed_size)
            file, batch_size = plain_file, max(1, limits.UNPACKED_SIZE.maximum * limits.MEGABYTE // max_value_bytes)
        yield from file.iter_batches(batch_size, [group_index], [path], use_threads=False)


def _measure_string_bytes(values: pa.Array) -> int:
    """Return the size of the strings in `values` as if every dictionary entry were written out wherever it is used."""
    if isinstance(values, pa.DictionaryArray):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices), min_count=0).as_py())
    if isinstance(values, pa.StructArray):
        return sum(map(_measure_string_bytes, values.flatten()))
    if pa.types.is_nested(values.type):
        return _measure_string_bytes(values.values)
    return int(values.nbytes)
