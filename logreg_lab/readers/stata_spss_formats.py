"""Interpret the display formats that make a Stata or SPSS number a date or a duration.

pyreadstat converts only a fixed list of date formats, and wraps a duration at 24 hours.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Floats
from logreg_lab.readers.table import ColumnMetadata
from logreg_lab.readers.typed_columns import DURATION_UNIT, SECONDS_PER_DURATION_UNIT

# %t and a letter for the period, then any display details. %d is the old spelling of %td; %tg is a plain number.
_STATA_DATE_PATTERN = re.compile(r"%-?(?:t(?P<period>[cCdwmqhyb])|d)(?P<details>.*)")
_STATA_CLOCK_PATTERN = re.compile(r"(?:[Hh][Hh]|MM|mm|SS|ss|\.s+|[ap]\.?m\.?|!.|[^a-z])+", re.IGNORECASE)
_STATA_EPOCH_YEAR = 1960
_STATA_WEEKS_PER_YEAR = 52
_STATA_MONTHS_PER_PERIOD = {"m": 1, "q": 3, "h": 6}
# A clock format on larger values shows the time of day of a timestamp.
_STATA_MAX_DURATION_MS = 366 * 24 * 3600 * 1000
_SPSS_EPOCH = np.datetime64("1582-10-14T00:00:00")
_SPSS_TIMESTAMP_PATTERN = re.compile("DATETIME|YMDHMS")
_SPSS_DATE_PATTERN = re.compile(".?DATE|.+YR")
_SPSS_DURATION_PATTERN = re.compile(".?TIME")
_SPSS_CALENDAR_NAME_PATTERN = re.compile("WKDAY|MONTH")  # 1 to 7 and 1 to 12, displayed as names
_MAX_DATE_OFFSET = 1e15  # larger values would overflow numpy's dates


def apply_display_format(values: pa.Array, display_format: str) -> tuple[pa.Array, ColumnMetadata]:
    """Return numeric `values` as dates in ISO form, as hours or unchanged, and the type that results."""
    if stata_format := _STATA_DATE_PATTERN.fullmatch(display_format):
        return _convert_stata_dates(values, stata_format["period"] or "d", stata_format["details"])
    format_name = display_format.rstrip("0123456789.")
    if _SPSS_DURATION_PATTERN.fullmatch(format_name):
        return _convert_durations(_to_floats(values))
    if _SPSS_TIMESTAMP_PATTERN.fullmatch(format_name):
        return _format_dates(values, _add_offsets(_SPSS_EPOCH, _to_offsets(values), "s"), "s")
    if _SPSS_DATE_PATTERN.fullmatch(format_name):
        return _format_dates(values, _add_offsets(_SPSS_EPOCH, _to_offsets(values), "s"), "D")
    return values, ColumnMetadata("category" if _SPSS_CALENDAR_NAME_PATTERN.fullmatch(format_name) else "number")


def _convert_stata_dates(values: pa.Array, period: str, details: str) -> tuple[pa.Array, ColumnMetadata]:
    """Convert counts of `period` since the start of 1960. A week, month, quarter or half-year becomes its first day."""
    offsets = _to_offsets(values)
    epoch = np.datetime64(str(_STATA_EPOCH_YEAR))
    match period:
        case "c" | "C" if _STATA_CLOCK_PATTERN.fullmatch(details) and (np.abs(offsets) < _STATA_MAX_DURATION_MS).all():
            return _convert_durations(_to_floats(values) / 1000)
        case "c" | "C":
            return _format_dates(values, _add_offsets(epoch, offsets, "ms"), "s")
        case "d":
            return _format_dates(values, _add_offsets(epoch, offsets, "D"), "D")
        case "w":
            years, weeks = np.divmod(offsets, _STATA_WEEKS_PER_YEAR)
            return _format_dates(values, _add_offsets(_add_offsets(epoch, years, "Y"), 7 * weeks, "D"), "D")
        case "m" | "q" | "h":
            return _format_dates(values, _add_offsets(epoch, _STATA_MONTHS_PER_PERIOD[period] * offsets, "M"), "D")
        case _:  # a year, or a day of a business calendar that is not in the file
            return values, ColumnMetadata("date")


def _to_floats(values: pa.Array) -> Floats:
    """Return `values` with NaN for null."""
    return np.asarray(values.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _to_offsets(values: pa.Array) -> np.ndarray:
    """Return `values` as integers that can be added to a numpy date, with 0 for null."""
    return np.floor(np.nan_to_num(_to_floats(values)).clip(-_MAX_DATE_OFFSET, _MAX_DATE_OFFSET)).astype(np.int64)


def _add_offsets(start: np.datetime64 | np.ndarray, offsets: np.ndarray, unit: str) -> np.ndarray:
    """Return the dates that lie `offsets` after `start`, counted in the numpy time `unit`."""
    return np.asarray(start.astype(f"M8[{unit}]") + offsets.astype(f"m8[{unit}]"))


def _convert_durations(seconds: Floats) -> tuple[pa.Array, ColumnMetadata]:
    """Return `seconds` in the unit of all durations."""
    return pa.array(seconds / SECONDS_PER_DURATION_UNIT, from_pandas=True), ColumnMetadata("number", DURATION_UNIT)


def _format_dates(values: pa.Array, dates: np.ndarray, resolution: str) -> tuple[pa.Array, ColumnMetadata]:
    """Return `dates` as text at a numpy `resolution`, with null wherever `values` has it."""
    texts = pc.replace_substring(pa.array(np.datetime_as_string(dates.astype(f"M8[{resolution}]"))), "T", " ")
    return pc.if_else(values.is_valid(), texts, None), ColumnMetadata("date")
