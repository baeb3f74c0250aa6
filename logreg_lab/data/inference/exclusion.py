"""Decide which columns are not features by default: ids, dates, free text, and constant or empty columns."""

import re

import numpy as np

from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile

MAX_LEVELS = 30
MIN_ID_DIGITS = 8  # distinct integers that all have the same length, of at least this many digits, are ids
MIN_ID_ROWS = 20
# A spreadsheet counts days from 1900. These are the years 2000 to 2039.
DAY_NUMBER_RANGE = (36_526, 51_136)
MAX_DAY_SPAN = 1_500

_CODE_NAMES = re.compile(
    r"(\b|user|cust|customer|patient|pat|emp)id$|\b(zip|zipcode|postcode|(zip|postal) code)$|"
    r"^(idno|seqn|mrn|(case|resp|subj|hh|person)id)$"
)
_ID_NAMES = re.compile(
    r"^(unnamed.*|id .*|idx|index|row|rownames?|obs|case|patient|subject|n|#)$|\b(id|uuid|key|no|nr|num|number|code)$"
)
_MONEY_NAMES = re.compile(r"salary|income|price|amount|wage|pay|cost|balance|revenue")
_DATE_NAMES = re.compile(r"\b(date|datum|dob|visit|day|born|created)$")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][a-z]{3,9}\.?[ -]\d{2,4}|"
    r"[a-z]{3,9}\.? \d\d?,? \d{4}|\d{4}-\d\d|\d\d?:\d\d(:\d\d)?)([ t].*)?"
)
CONSTANT, MOSTLY_EMPTY, ROW_NUMBERS = "constant", "mostly empty", "row numbers"


def is_tick_box(column: ColumnProfile) -> bool:
    """Return whether `column` is a checkbox: one mark, or an empty cell."""
    return column.has_at_most(2) and column.levels.is_tick_box


def is_margin_note(table: TableProfile, column: ColumnProfile) -> bool:
    """Return whether `column` holds ticks under no name, in a table that has names."""
    return not column.has_header and is_tick_box(column) and any(other.has_header for other in table.columns)


def find_exclusion_reason(table: TableProfile, column: ColumnProfile, is_grouped: bool = False) -> str | None:
    """Return why `column` is not a feature by default, or None. If `is_grouped`, each row may have its own level."""
    if column.metadata.declared_type == "date":
        return "dates"
    if column.metadata.is_index:
        return "the index"
    if column.is_numeric and not (column.metadata.is_always_category and table.is_category(column)):
        if np.count_nonzero(column.lacks_number) > len(table) / 2:
            return MOSTLY_EMPTY
        samples = (profile.written_values for profile in (column.sample, column))
        if not any(np.fmin.reduce(values) < np.fmax.reduce(values) for values in samples):
            return CONSTANT
        return _classify_integers(table, column)

    if is_tick_box(column):  # the sample may have missed its few ticks
        return "ticks in a column with no name" if is_margin_note(table, column) else None
    levels = column.sample.levels
    filled_count = levels.row_counts.sum()
    if filled_count < len(column.sample.cells) / 2:
        return "empty" if column.has_at_most(0) else MOSTLY_EMPTY
    if column.has_at_most(1):
        return CONSTANT
    if levels.row_counts[[bool(_DATE.fullmatch(name.casefold())) for name in levels.names]].sum() > filled_count / 2:
        return "dates"
    has_id_name = _ID_NAMES.search(column.name_words)
    if len(levels.names) > max(2, filled_count / 2) and (has_id_name or not is_grouped):
        return "ids" if has_id_name else "ids or free text"
    return None if column.has_at_most(MAX_LEVELS) else f"more than {MAX_LEVELS} different values"


def _classify_integers(table: TableProfile, column: ColumnProfile) -> str | None:
    """Return the exclusion reason if the numeric `column` holds dates, ids or row numbers, or None for a quantity."""
    values, name = column.sample.written_values[~column.sample.lacks_number], column.name_words
    if not len(values) or (values % 1).any() or column.units.accepted or column.metadata.unit:
        return None
    low, high = np.nanmin(column.written_values), np.nanmax(column.written_values)
    is_money = bool(_MONEY_NAMES.search(name))
    are_day_numbers = DAY_NUMBER_RANGE[0] <= low and high <= DAY_NUMBER_RANGE[1] and high - low < MAX_DAY_SPAN
    if (are_day_numbers and not is_money) or (low > 10_000 and _DATE_NAMES.search(name)):
        return "dates"
    if _CODE_NAMES.search(name) and high - low > 1:
        return "ids"
    if len(np.unique(values)) < 0.9 * len(values):
        return None
    steps = np.diff(column.written_values[:1000])
    counts_up = bool((steps == 1).sum() >= 0.9 * min(999, len(values) - 1))
    if _ID_NAMES.search(name):
        return ROW_NUMBERS if counts_up else "ids"
    has_one_length = low >= 10 ** (MIN_ID_DIGITS - 1) and len(f"{low:.0f}") == len(f"{high:.0f}")
    if has_one_length and len(values) >= MIN_ID_ROWS and not is_money and (values % 10).any():
        return "ids"
    if column is not table.columns[0]:
        return None
    # A short 1, 2, 3, ... under a name of its own may be hours or doses. A long one numbers the rows.
    if counts_up and (len(values) >= 30 or not name) and not 1800 <= low <= high <= 2100:
        return ROW_NUMBERS
    is_unnamed_index = not name and table.columns[-1].has_header  # as pandas and R write it, perhaps shuffled
    return "ids" if is_unnamed_index or (not name and np.median(values) >= 100_000) else None
