"""Apply a schema: convert cells to numbers, and features to the matrix X. Training and scoring share this code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools, Floats
from logreg_core.parallel import map_parallel
from logreg_lab.data.cells.missing import find_blank_cells, find_named_numbers, find_named_texts
from logreg_lab.data.cells.numbers import ParsedNumbers, discard_oversized
from logreg_lab.data.cells.units import PERCENT, get_conversion, is_currency, normalize_unit
from logreg_lab.data.schema import ColumnSchema, get_input_indices, get_input_names
from logreg_lab.formatting import quote_text
from logreg_lab.readers.cells import format_cells

MISALIGNED_REASON = "its cells do not line up with the columns"
MIN_THREADED_ROWS = 1_000  # for fewer, handing a column to another thread takes longer than processing it
# The factors for a cell below a limit, a plain cell, and a cell above a limit.
LIMIT_FACTORS = {"limit": (1, 1, 1), "half": (0.5, 1, 1), "drop": (np.nan, 1, np.nan)}


@dataclass(frozen=True, eq=False)
class RowFilter:
    """Which rows are usable, and each other row under the first reason against it."""

    is_usable: Bools
    rejected: dict[str, Bools]


def map_columns[T, R](function: Callable[[T], R], columns: Sequence[T], row_count: int) -> list[R]:
    """Return `function(column)` for each of `columns`, in parallel if `row_count` is large enough to gain by it."""
    return map_parallel(function, columns) if row_count >= MIN_THREADED_ROWS else [*map(function, columns)]


def filter_rows(reasons: dict[str, Bools], row_count: int) -> RowFilter:
    """Reject each row for the first of `reasons` that applies to it."""
    is_usable, rejected = np.ones(row_count, dtype=bool), {}
    for reason, rows in reasons.items():
        if (new_rows := rows & is_usable).any():
            rejected[reason] = new_rows
            is_usable &= ~rows
    return RowFilter(is_usable, rejected)


def explain_unusable_cells(name: str, cells: pa.Array, is_unusable: Bools, expected: str) -> dict[str, Bools]:
    """Split the `is_unusable` rows by reason: the cell is missing, or it is not the `expected` kind of value."""
    if not is_unusable.any():
        return {}
    is_blank = find_blank_cells(cells, is_unusable)
    return {describe_missing(name): is_blank, f"{quote_text(name)} is not {expected}": is_unusable & ~is_blank}


def describe_missing(name: str) -> str:
    """Return the reason shown for a row that has no value in column `name`."""
    return f"{quote_text(name)} is missing"


def attach_unit(cells: pa.Array, unit: str | None) -> pa.Array:
    """Write the `unit` that a file declares after each number, so that it converts like a written one."""
    return pc.replace_substring_regex(format_cells(cells), r"\d$", rf"\0 {unit}") if unit else cells


def get_unit_conversion(unit: str, schema: ColumnSchema) -> tuple[float, float]:
    """Return the factor and offset for a number written with `unit`, or NaN for both if `schema` does not allow it.

    A percentage stays in percentage points.
    """
    key = normalize_unit(unit, [schema.unit or ""])
    if key == PERCENT:
        return (1, 0) if schema.percent is not False else (np.nan, np.nan)
    if not unit:
        return (np.nan, np.nan) if schema.percent and schema.unit != PERCENT else (1, 0)
    if schema.unit is None and is_currency(key) and not schema.percent:
        return 1, 0
    return get_conversion(key, normalize_unit(schema.unit or ""))


def convert_numbers(parsed: ParsedNumbers, schema: ColumnSchema, accepts_other_mark: bool) -> Floats:
    """Return each row's value in the unit of `schema`, or NaN where the schema does not accept the cell's notation."""
    notation, written = parsed.notation, parsed.values
    if notation is None and not schema.percent:
        return written
    units, unit_indices = (notation.units, notation.unit_indices) if notation else (("",), 0)
    factors, offsets = np.array([get_unit_conversion(unit, schema) for unit in units], dtype=float).T
    is_percent = np.array([unit == PERCENT or bool(schema.percent) for unit in units])
    if notation:
        written = written * np.take(LIMIT_FACTORS[schema.limits or "drop"], notation.limit_signs + 1)
        if not accepts_other_mark:
            written[notation.uses_other_mark] = np.nan
        if not schema.has_trailing_minus:
            written[notation.has_trailing_minus & ~notation.has_mark] = np.nan  # 2- may be a grade or a typo
    values = written * factors[unit_indices] + offsets[unit_indices]
    if is_percent.any():
        values = np.where(is_percent[unit_indices], np.where(written == 0, 0, values / 100), values)
    return discard_oversized(values)


def find_missing_numbers(cells: pa.Array, parsed: ParsedNumbers, values: Floats, missing: tuple[str, ...]) -> Bools:
    """Return the rows that `missing` names: plain numbers by their converted `values`, and other cells as text."""
    is_number = ~np.isnan(parsed.values)
    if parsed.notation:
        is_number &= parsed.notation.limit_signs == 0
    is_text = ~is_number | np.isnan(values)
    return (is_number & find_named_numbers(values, parsed.values, missing)) | find_named_texts(cells, is_text, missing)


def build_input_matrix(features: tuple[ColumnSchema, ...], values: list[Floats]) -> Floats:
    """Return X from each feature's numbers or level indices. It is column-major, as the solvers need it."""
    X = np.empty((len(values[0]), len(get_input_names(features))), order="F")
    input_indices = [*get_input_indices(features).values()]

    def fill_feature(k: int) -> None:
        inputs, levels = X[:, input_indices[k].start : input_indices[k].stop].T, features[k].levels
        inputs[:] = values[k] if levels is None else values[k] == np.arange(1, len(levels))[:, None]

    map_columns(fill_feature, range(len(features)), len(X))
    return X
