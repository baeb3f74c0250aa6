"""Check for codes that mean "not recorded" and that lie too close to the real values to be found as detached."""

import re

import numpy as np
import pyarrow.compute as pc

from logreg_core.arrays import Floats
from logreg_core.naming import format_list
from logreg_lab.config.number_input import format_number_input
from logreg_lab.data.inference.levels import CONTINENTS, REGION_CODES
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import describe_cells, suggest_keep, suggest_missing
from logreg_lab.errors import AmbiguousInputError
from logreg_lab.formatting import format_number, quote_text
from logreg_lab.readers.cells import has_numeric_cells
from logreg_lab.readers.text import is_number_text, normalize_text

MAX_CODES_PER_END = 4
MIN_SPIKE_COUNT = 5
MIN_SPIKE_RATIO = 3  # of a code's count to the count of a typical value
MAX_SHORT_SCALE = 5

# One repeated digit, or nines that end in 7 or 8: 9, 77, 8888, 998, 99.9. Also their negatives, and -1.
_CODE_FORM = re.compile(r"-1|-?(?:[789]|([5-9])\1+|9+[78]|99+\.9+)")
_PLACE_NAMES = re.compile(r"\b(country|nation(ality)?|continent|region|market|territory|iso ?2?|land|pays|pa[ií]s)\b")


def check_number_codes(table: TableProfile, column: ColumnProfile) -> None:
    """Ask about a value at either end of the numeric `column` that has the form or the value label of a code."""
    codes = _find_labelled_codes(column) or _find_customary_codes(column)
    if not codes:
        return
    is_code = np.isin(column.values, codes)
    others, texts = column.values[~is_code], [*map(format_number_input, codes)]
    labels = [quote_text(column.metadata.value_labels[text]) for text in texts if text in column.metadata.value_labels]
    label_note = f", labelled {format_list(labels)}" if labels else ""
    raise AmbiguousInputError(
        f"{quote_text(column.name)} has {describe_cells(column, is_code, 6)}{label_note}, "
        f"while its other values run from "
        f"{format_number(np.nanmin(others))} to {format_number(np.nanmax(others))}. Does that mean “not recorded”?",
        suggest_missing(column.name, texts),
        suggest_keep(column.name),
    )


def _find_labelled_codes(column: ColumnProfile) -> list[float]:
    """Return the labelled values that lie beyond a numeric scale. A scale may have a label at each of its two ends."""
    labelled = sorted(float(code) for code in column.metadata.value_labels if is_number_text(code))
    if not labelled or column.metadata.has_label_cells:
        return []
    present = np.unique(column.values[~column.lacks_value])
    unlabelled = np.setdiff1d(present, labelled)
    if len(unlabelled) < 2:
        return []
    step = np.diff(unlabelled).max()
    below, above = [v for v in labelled[::-1] if v < unlabelled[0]], [v for v in labelled if v > unlabelled[-1]]
    if below and above and max(unlabelled[0] - below[0], above[0] - unlabelled[-1]) <= step:
        below, above = below[1:], above[1:]  # those two are the ends of the scale
    return sorted(value for value in (*below, *above) if value in present and value != 0)


def _find_customary_codes(column: ColumnProfile) -> list[float]:
    """Return the values at either end of `column` that have a code's form, such as 999 or -1, and stand apart."""
    if not any(_CODE_FORM.fullmatch(format_number_input(value)) for value in column.value_range):
        return []
    distinct, counts = np.unique(column.values[~column.lacks_value], return_counts=True)
    is_suspect = np.zeros(len(distinct), dtype=bool)
    for order in (range(len(distinct)), range(len(distinct) - 1, -1, -1)):
        for k in order[:MAX_CODES_PER_END]:
            if not _CODE_FORM.fullmatch(format_number_input(distinct[k])):
                break
            is_suspect[k] = True
    if np.count_nonzero(~is_suspect) < 2:
        return []
    others = np.repeat(distinct[~is_suspect], counts[~is_suspect])
    typical_count = float(np.median(counts[~is_suspect]))
    suspects = zip(distinct[is_suspect].tolist(), counts[is_suspect].tolist(), strict=True)
    codes = [code for code, count in suspects if _is_code(code, count, others, typical_count)]
    return codes if set(codes) & set(column.value_range) else []


def _is_code(code: float, count: int, others: Floats, typical_count: float) -> bool:
    """Return whether `code`, which fills `count` cells, is too far from the sorted `others` to be a real value."""
    low, high = others[0], others[-1]
    gap = max(code - high, low - code)
    if count == 1:
        return bool(abs(code) >= 999 and gap > 5 * (high - low))
    if 0 < code <= 9:  # beside a short scale, and not in the thinning tail of a count
        is_scale = low >= 0 and high <= MAX_SHORT_SCALE and not (others % 1).any() and np.mean(others == high) >= 0.05
        return bool(is_scale and count > 2 and gap > 2)
    if code == -1:  # an ordinary value of a short scale
        return bool(low >= 0 and high > 10)
    if code < 0 <= low:
        return True
    is_spike = count >= max(MIN_SPIKE_COUNT, MIN_SPIKE_RATIO * typical_count)
    return bool(gap > (0.5 if is_spike else 2) * others.std())


def check_category_codes(table: TableProfile, column: ColumnProfile) -> None:
    """Ask about a level of the categorical `column` that is unlike the others and may mean "not recorded"."""
    _check_numbers_among_words(column)
    _check_na_level(table, column)


def _check_numbers_among_words(column: ColumnProfile) -> None:
    """Raise `AmbiguousInputError` if a minority of the cells in a `column` of words are numbers, such as 999."""
    levels = column.levels
    numeric = [k for k, name in enumerate(levels.names) if is_number_text(normalize_text(name))]
    words = [name for name in levels.names if not any(map(str.isdigit, name))]
    if not numeric or len(words) < max(2, len(numeric)) or len(words) + len(numeric) < len(levels.names):
        return
    is_numeric = np.isin(levels.indices, numeric)
    if is_numeric.mean() < 0.5:
        raise AmbiguousInputError(
            f"{quote_text(column.name)} has {describe_cells(column, is_numeric)} among words such as "
            f"{format_list([*map(quote_text, words[:2])])}. Does that mean “not recorded”?",
            suggest_missing(column.name, [levels.names[k] for k in numeric]),
            suggest_keep(column.name),
        )


def _check_na_level(table: TableProfile, column: ColumnProfile) -> None:
    """Raise `AmbiguousInputError` if NA is a level of `column` and could be either a place or a missing value.

    It is a place beside region codes. Beside country codes, a name such as `country` makes it one, unless a numeric
    column has NA too.
    """
    levels = column.levels
    index = levels.find_index("NA")
    if index is None or any(map(REGION_CODES.fullmatch, levels.names)):
        return
    has_continents = any(map(CONTINENTS.search, levels.names))
    numeric_columns = (
        other for other in table.included_columns if other.is_numeric and not has_numeric_cells(other.cells)
    )
    is_na_missing = any(pc.any(pc.equal(other.cells, "NA")).as_py() for other in numeric_columns)
    if has_continents or is_na_missing or not _PLACE_NAMES.search(column.name_words):
        kind = "regions, where it may be North America" if has_continents else "codes like it"
        others = format_list([quote_text(level) for k, level in enumerate(levels.names) if k != index], max_items=3)
        raise AmbiguousInputError(
            f"{quote_text(column.name)} has {describe_cells(column, levels.indices == index)} among {kind}: {others}. "
            "Does that mean “not recorded”?",
            suggest_missing(column.name, ["NA"]),
            suggest_keep(column.name),
        )
