"""Decide whether a column holds numbers or categories, where the file does not declare it."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Floats
from logreg_lab.data.cells.levels import ZERO_PADDED
from logreg_lab.data.cells.missing import find_blank_cells
from logreg_lab.data.cells.words import NO_WORDS, YES_WORDS, is_yes_no
from logreg_lab.readers.text import normalize_text

if TYPE_CHECKING:
    from logreg_lab.data.inference.profile import ColumnProfile

MAX_GRADE_COUNT = 12  # levels of a scale such as 0, 1, ... 10+
MIN_GRADE_SHARE = 0.05
MAX_SHORT_SCALE = 5

_MEASUREMENT_NAMES = re.compile(
    r"\b(age|hours?|hrs?|min(ute)?s?|sec(ond)?s?|time|days?|weeks?|months?|years?|duration|count|score|size|weight|"
    r"height|length|distance|dose|amount|price|income|salary|pressure|rate|temp(erature)?|[cmk]m|[mk]g)\b"
)
_GROUP_NAMES = re.compile(
    r"\b(code|id|region|state|county|district|area|site|cent(re|er)|clinic|ward|branch|store|school|dept|department|"
    r"type|group|category)$"
)
_ALPHANUMERIC_CODE = re.compile(r"[A-Za-z][\w./# -]*\d[A-Za-z]?|\d+-?[a-cA-JLN-Z]\d*")  # not the amounts 50K or 54y
_APPROXIMATION = re.compile(
    r"(about|approx|around|c\.|ca\b|circa|est|over|under|above|below|less|more|up to|at least|m[ai][nx])"
)


def has_zero_padded_codes(cells: pa.Array, name_words: str) -> bool:
    """Return whether leading zeros mark codes, as in 007, and not a fixed-width measurement, as in 08, 09, 10."""
    texts = pc.utf8_trim_whitespace(cells)
    padded = texts.filter(pc.match_substring_regex(texts, f"^{ZERO_PADDED.pattern}$")).to_pylist()
    if len(padded) < 2 or pc.any(pc.match_substring_regex(texts, r"^[+-]?\d*[.,]\d+$|^-\d+$")).as_py():
        return False
    integers = texts.filter(pc.ascii_is_decimal(texts)).to_pylist()
    width = max(map(len, padded))
    if any(len(cell) != width for cell in integers) and len(padded) < max(3, 0.05 * len(integers)):  # typos
        return False
    if _GROUP_NAMES.search(name_words):
        return True
    if _MEASUREMENT_NAMES.search(name_words):
        return False
    # A measurement is padded only as far as its larger values need.
    is_sequence = width == 2 or (width == 3 and len(set(integers)) > 12 and not min(padded).startswith("00"))
    return len(padded) == len(integers) or not is_sequence


def holds_numbers(column: ColumnProfile) -> bool:
    """Return whether `column` is mostly numbers. Stray words do not change that, but codes and grades such as 3+ do."""
    sample = column.sample
    if sample.has_padded_codes:
        return False
    values, is_number = sample.written_values, ~sample.lacks_number
    if (notation := sample.parsed.notation) is not None:
        is_exact = is_number & (notation.limit_signs == 0) & ~(notation.has_trailing_minus & np.isnan(sample.values))
        is_short_scale = is_exact.any() and np.ptp(values[is_exact]) <= MAX_SHORT_SCALE
        is_top_coded = pc.any(pc.match_substring_regex(sample.cells, r"\d ?\+")).as_py()
        if not is_exact.any() or (is_short_scale and not (values[is_exact] % 1).any()):
            is_number = is_exact  # bands or grades, such as 0, 1, 2, >2
        elif is_top_coded and sample.has_at_most(MAX_GRADE_COUNT):
            is_number = is_exact
    if not is_number.any() or (np.isin(values[is_number], (0, 1)).all() and _has_yes_or_no(column)):
        return False
    if (is_number | find_blank_cells(sample.cells, ~is_number)).all():
        return True

    levels = sample.levels
    words = {name: count for name, count in zip(levels.names, levels.count_rows(~is_number), strict=True) if count}
    if _are_alphanumeric_codes(words, values[is_number]):
        return False
    stray_units = tuple(sample.units.stray)
    grade_count = sum(count for word, count in words.items() if count > 1 and _is_grade(word, stray_units))
    if len(levels.names) <= MAX_GRADE_COUNT and grade_count > MIN_GRADE_SHARE * len(values):
        return False
    distinct_count = len(levels.names) - len(words)
    if distinct_count <= MAX_SHORT_SCALE and max(words.values(), default=0) > max(3, 0.2 * len(values)):  # 2, 4, more
        return False
    return bool(is_number.sum() >= sum(words.values()) or distinct_count > 3 * len(words))


def _has_yes_or_no(column: ColumnProfile) -> bool:
    """Return whether a `column` of 0s and 1s is a tick box or has words such as `yes`. A sample could miss those."""
    if not column.sample.has_at_most(5) or not column.lacks_number.any() or not column.has_at_most(5):
        return False
    keys = {normalize_text(text) for spellings in column.levels.spellings for text in spellings}
    return column.levels.is_tick_box or (is_yes_no(keys) and any(map(str.isalpha, keys & {*YES_WORDS, *NO_WORDS})))


def _are_alphanumeric_codes(word_counts: dict[str, int], numbers: Floats) -> bool:
    """Return whether cells such as PC 17599 or V45 are too many among `numbers` to be typos."""
    code_count = sum(
        count
        for word, count in word_counts.items()
        if _ALPHANUMERIC_CODE.fullmatch(word) and not _APPROXIMATION.match(word.casefold())
    )
    are_serial_numbers = not (numbers % 1).any() and np.median(numbers) >= 10_000
    return code_count >= max(3, (0.01 if are_serial_numbers else 0.05) * len(numbers))


def _is_grade(word: str, units: tuple[str, ...]) -> bool:
    """Return whether `word` is like 3+ or >5 years, and not a measurement in one of `units`, such as 6 months."""
    return any(map(str.isdigit, word)) and not (word[0].isdigit() and word.endswith(units))
