"""Convert a sheet's stored values to text, and derive a column's declared type from them."""

import datetime
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CellError

from logreg_lab.number_grammar import AMBIGUOUS_PATTERN
from logreg_lab.readers.grid import CellType
from logreg_lab.readers.table import ColumnMetadata
from logreg_lab.readers.typed_columns import DURATION_UNIT, SECONDS_PER_DURATION_UNIT

_UNIFORM_COLUMN_METADATA = {
    CellType.NUMBER: ColumnMetadata("number"),
    CellType.DATE: ColumnMetadata("date"),
    CellType.CLOCK_TIME: ColumnMetadata("date"),
    CellType.DURATION: ColumnMetadata("number", DURATION_UNIT),
}
# calamine returns a time of 24 hours or more as ISO 8601 text from .ods, and as a timestamp just after the epoch from
# an Excel cell whose format has no brackets.
_ISO_DURATION_PATTERN = re.compile(r"(-?)PT([0-9]{1,9})H([0-9]{1,2})M([0-9]{1,2}(?:\.[0-9]+)?)S")
_EXCEL_EPOCH = datetime.datetime(1899, 12, 31)
_MAX_EXCEL_DURATION = datetime.timedelta(days=60)


def convert_cell(value: object) -> tuple[str, CellType]:
    """Return the text and the type of one of calamine's cell values."""
    match value:
        case float():
            return _format_number(value), CellType.NUMBER
        case str() if match := _ISO_DURATION_PATTERN.fullmatch(value):
            sign, *parts = match.groups()
            hours, minutes, seconds = (float(sign + part) for part in parts)
            return convert_cell(datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds))
        case str():
            return value, CellType.TEXT if value.strip() else CellType.EMPTY
        case bool():
            return str(value).upper(), CellType.TEXT
        case int():
            return str(value), CellType.NUMBER
        case datetime.timedelta():
            return (
                f"{_format_number(value.total_seconds() / SECONDS_PER_DURATION_UNIT)} {DURATION_UNIT}",
                CellType.DURATION,
            )
        case datetime.datetime(tzinfo=None) if _EXCEL_EPOCH < value < _EXCEL_EPOCH + _MAX_EXCEL_DURATION:
            return convert_cell(value - _EXCEL_EPOCH)
        case datetime.time():
            return str(value), CellType.CLOCK_TIME
        case CellError():
            return value.value, CellType.TEXT
        case _:
            return str(value), CellType.DATE


def _format_number(value: float) -> str:
    """Return the shortest text that parses back to `value`."""
    return repr(value).removesuffix(".0")


def declare_column_type(cells: pa.Array, cell_types: NDArray[np.int8]) -> tuple[pa.Array, ColumnMetadata]:
    """Return a column's data cells in their final form, and the type that they all have, if there is one."""
    if (cell_types == CellType.DURATION).any():
        cells, cell_types = _convert_clock_times(cells, cell_types)
    distinct_types = {CellType(code) for code in np.unique(cell_types).tolist()} - {CellType.EMPTY}
    if len(distinct_types) == 1 and (metadata := _UNIFORM_COLUMN_METADATA.get(distinct_types.pop())):
        cells = pc.if_else(cell_types == CellType.EMPTY, "", cells)
        if metadata.unit:
            cells = pc.replace_substring(cells, f" {metadata.unit}", "")
        return cells, metadata
    # A stored number has one value, so among typed text 1.234 becomes 1.2340, which cannot be read as 1234.
    is_stored_number = np.isin(cell_types, (CellType.NUMBER, CellType.DURATION))
    is_ambiguous = pc.and_(is_stored_number, pc.match_substring_regex(cells, f"^{AMBIGUOUS_PATTERN}(?: |$)"))
    padded_cells = pc.replace_substring_regex(cells, r"(\.[0-9]+)", r"\10")
    return pc.if_else(is_ambiguous, padded_cells, cells), ColumnMetadata()


def _convert_clock_times(cells: pa.Array, cell_types: NDArray[np.int8]) -> tuple[pa.Array, NDArray[np.int8]]:
    """Rewrite the clock times as durations. In a column of durations, they are the values under 24 hours."""
    is_clock_time = cell_types == CellType.CLOCK_TIME
    durations = [
        datetime.datetime.combine(_EXCEL_EPOCH, datetime.time.fromisoformat(text)) - _EXCEL_EPOCH
        for text in cells.filter(is_clock_time).to_pylist()
    ]
    texts = pa.array([convert_cell(duration)[0] for duration in durations], pa.string())
    return pc.replace_with_mask(cells, is_clock_time, texts), np.where(is_clock_time, CellType.DURATION, cell_types)
