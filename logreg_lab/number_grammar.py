"""The one grammar of written numbers. The patterns are valid both in Python's `re` and in Arrow's RE2."""

import math
import re
import unicodedata
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Floats

type DecimalMark = Literal["point", "comma"]

DECIMAL_MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
OTHER_MARK: dict[DecimalMark, DecimalMark] = {"point": "comma", "comma": "point"}
DASH_PATTERN = "[−–—‐]"
# Exactly the numbers that have one value under a decimal point and another under a decimal comma, such as 1,234.
AMBIGUOUS_PATTERN = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}(?:[eE][+-]?[0-9]+)?"


def get_thousands_pattern(decimal_mark: DecimalMark) -> str:
    """Return the character class of the thousands separators that are valid beside `decimal_mark`."""
    return f"[{DECIMAL_MARKS[OTHER_MARK[decimal_mark]]} '’]"


def get_number_pattern(decimal_mark: DecimalMark) -> str:
    """Return the pattern of a signed number, with optional thousands separators (Western or Indian) and exponent."""
    decimal, thousands = f"[{DECIMAL_MARKS[decimal_mark]}]", f"[{DECIMAL_MARKS[OTHER_MARK[decimal_mark]]}]"
    western = f"[1-9][0-9]{{0,2}}(?:{get_thousands_pattern(decimal_mark)}[0-9]{{3}})+"
    indian = f"[1-9][0-9]?(?:{thousands}[0-9]{{2}})+{thousands}[0-9]{{3}}"
    return f"[+-]?(?:(?:[0-9]+|{western}|{indian})(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][+-]?[0-9]+)?"


_COMPILED = {
    mark: (re.compile(get_number_pattern(mark)), re.compile(get_thousands_pattern(mark))) for mark in OTHER_MARK
}


def parse_number(text: str, decimal_mark: DecimalMark) -> float:
    """Return the value of `text` under `decimal_mark`, or NaN if it is not exactly one number."""
    number_pattern, thousands_pattern = _COMPILED[decimal_mark]
    if not text.isascii():
        text = re.sub(DASH_PATTERN, "-", unicodedata.normalize("NFKC", text))
    text = text.strip()
    if not number_pattern.fullmatch(text):
        return math.nan
    return float(thousands_pattern.sub("", text).replace(",", "."))


def parse_unambiguous_number(text: str) -> float:
    """Return the value of a number with a decimal point, or with a decimal comma that cannot be a thousands separator.

    Return NaN for any other `text`, including `1,234`.
    """
    point_value, comma_value = parse_number(text, "point"), parse_number(text, "comma")
    if math.isnan(point_value):
        return comma_value
    return math.nan if "," in text and not math.isnan(comma_value) else point_value


def parse_number_array(texts: pa.Array, decimal_mark: DecimalMark) -> Floats:
    """Return the value of each of `texts`, or NaN for a non-number. They must be trimmed and normalized already."""
    is_number = pc.match_substring_regex(texts, f"^(?:{get_number_pattern(decimal_mark)})$")
    ungrouped = pc.replace_substring_regex(texts.filter(is_number), get_thousands_pattern(decimal_mark), "")
    values = np.full(len(texts), np.nan)
    values[is_number.to_numpy(zero_copy_only=False)] = pc.replace_substring(ungrouped, ",", ".").cast(pa.float64())
    return values


def get_customary_mark(separator: str | None, character: str) -> DecimalMark | None:
    """Return the decimal mark that custom implies for a number such as 1,234 or 1.234, which contains `character`.

    `separator` is the name of the file's cell separator. Return None if no convention decides.
    """
    if separator == "comma":
        return "point"
    if separator == "semicolon":  # semicolons separate the cells because commas are the decimal mark
        return "comma" if character == "," else None
    return "point" if character == "." else None
