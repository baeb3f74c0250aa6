"""Read a pandas DataFrame. Its dtypes are the declared types, and its numbers are passed on as numbers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Floats
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.renaming import rename_columns, restore_original_names
from logreg_lab.readers.table import Column, ColumnMetadata, Table, make_unique_names
from logreg_lab.readers.text import MAX_EXACT_INTEGER, clean_text, normalize_text
from logreg_lab.readers.typed_columns import (
    CATEGORY_METADATA,
    NUMBER_METADATA,
    apply_declared_type,
    assemble_table,
    cast_to_text,
    check_dimensions,
)

DATA_FRAME_NAME = "DataFrame"
_NO_SOURCE_ROWS = pa.table({})  # only a file's rows are copied to an output
_NUMERIC_KINDS = "fiu"
_MAX_ROWS_TO_COPY = 1_000  # up to here, one copy of a numeric frame is faster than a Series for each column

type _Cells = tuple[pa.Array, ColumnMetadata]


def read_data_frame(frame: pd.DataFrame, options: ReadOptions) -> Table:
    """Return the table in `frame`, without its index. Raise `InputError` if it is over a size limit.

    If `options` has expected columns and `frame` has them all, its other columns are not read.
    """
    labels = tuple(map(str, frame.columns.tolist()))
    names_by_index = _select_columns(labels, options.expected_columns, options.rename)
    check_dimensions(len(frame), len(names_by_index), f"The {DATA_FRAME_NAME}")
    converted = _convert_columns(frame, list(names_by_index))
    columns = tuple(
        Column(name, cells, metadata=metadata)
        for name, (cells, metadata) in zip(names_by_index.values(), converted, strict=True)
    )
    table = assemble_table(columns, len(frame), _NO_SOURCE_ROWS, f"a {DATA_FRAME_NAME}")
    return rename_columns(replace(table, decimal_mark=options.decimal, source_noun=DATA_FRAME_NAME), options.rename)


@lru_cache(maxsize=16)  # a service scores many small frames with the same columns
def _select_columns(
    labels: tuple[str, ...], expected_names: tuple[str, ...], renames: tuple[tuple[str, str], ...]
) -> dict[int, str]:
    """Return the unique name of each column to read, by its index in `labels`.

    Raise `InputError` if an expected name is repeated, unless its copies are expected too.
    """
    names = make_unique_names([*map(clean_text, labels)])
    keys = [*map(normalize_text, names)]
    required_names = [*restore_original_names(expected_names, renames), *(old_name for old_name, _ in renames)]
    required_keys = {*map(normalize_text, required_names)}
    for label, name, key in zip(labels, names, keys, strict=True):
        is_unexpected_copy = name != clean_text(label) and key not in required_keys
        if is_unexpected_copy and clean_text(label) in expected_names:
            raise InputError(
                f"The {DATA_FRAME_NAME} has more than one column named {quote_text(clean_text(label))}. "
                "Drop or rename those that are not the model's feature."
            )
    if not expected_names or not required_keys.issubset(keys):
        return dict(enumerate(names))
    return {index: name for index, name in enumerate(names) if keys[index] in required_keys}


def _convert_columns(frame: pd.DataFrame, indices: Sequence[int]) -> list[_Cells]:
    """Return the cells and the metadata of the columns at `indices`."""
    if len(frame) <= _MAX_ROWS_TO_COPY and all(map(_is_numpy_number, set(frame.dtypes.tolist()))):
        numbers = np.ascontiguousarray(frame.to_numpy(np.float64).T)
        if _are_within_exact_range(numbers):
            return [(pa.array(numbers[index]), NUMBER_METADATA) for index in indices]
    selected = set(indices)
    return [_convert_series(series) for index, (_, series) in enumerate(frame.items()) if index in selected]


def _is_numpy_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in _NUMERIC_KINDS


def _convert_series(series: pd.Series[Any]) -> _Cells:
    dtype = series.dtype
    if _is_numpy_number(dtype):
        numbers = series.to_numpy(np.float64)
        if dtype.kind == "f" or _are_within_exact_range(numbers):
            return pa.array(numbers), NUMBER_METADATA
    if isinstance(dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        texts = _format_objects(dtype.categories).take(pa.array(codes, mask=codes < 0))
        return texts.fill_null(""), CATEGORY_METADATA

    values, metadata = apply_declared_type(_convert_to_arrow(series))
    if pa.types.is_boolean(values.type):
        values = pc.if_else(values, str(True), str(False))
    if metadata.declared_type == "number":
        cells = values.cast(pa.float64(), safe=False).fill_null(np.nan)
        if not pa.types.is_integer(values.type) or _are_within_exact_range(cells.to_numpy()):
            return cells, metadata
    return cast_to_text(values), metadata


def _convert_to_arrow(series: pd.Series[Any]) -> pa.Array:
    """Return `series` with the Arrow type of its values, or as text if they have none, as in a mixed column."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(np.asarray(series))
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        values = pa.array(series, from_pandas=True)
        if not isinstance(values.type, pa.BaseExtensionType):  # periods and intervals
            return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return pc.if_else(series.isna().to_numpy(), "", _format_objects(series))


def _format_objects(values: pd.Series[Any] | pd.Index[Any]) -> pa.Array:
    """Return `str` of each of `values`. A lone surrogate, which UTF-8 cannot hold, becomes a question mark."""
    return pa.array([str(value).encode(errors="replace") for value in values], pa.string())


def _are_within_exact_range(numbers: Floats) -> bool:
    """Return whether none of `numbers` is so large that float64 would merge an integer code with its neighbours."""
    return not ((numbers >= MAX_EXACT_INTEGER) | (numbers <= -MAX_EXACT_INTEGER)).any()
