"""Parse and format the numbers that users type.

The app uses text fields with this parser, because a browser's number input silently turns `3,5` into 35.
"""

import math
import re

from logreg_lab.number_grammar import DECIMAL_MARKS, parse_number, parse_unambiguous_number

# Whitespace, semicolons, brackets, and any comma that cannot be a decimal mark.
_LIST_SEPARATOR = re.compile(r"[\s;\[\]()]+|,(?=[\s\])]|$)")


def parse_number_input(text: str, is_integer: bool = False) -> float:
    """Parse a number with either decimal mark. Return NaN if `text` is invalid or ambiguous.

    `1,234` is ambiguous and `1.234` is 1.234. If `is_integer`, the mark in both is read as a thousands separator.
    """
    if not is_integer:
        return parse_unambiguous_number(text)
    candidates = [parse_number(text, mark) for mark in DECIMAL_MARKS]
    return max((value for value in candidates if not math.isnan(value)), key=abs, default=math.nan)


def find_ambiguous_values(text: str) -> list[float]:
    """Return both values of `text` if its comma could be a thousands separator or a decimal mark, or else no value."""
    values = [parse_number(text, mark) for mark in DECIMAL_MARKS]
    return values if "," in text and not any(map(math.isnan, values)) else []


def parse_number_list(text: str, count: int) -> list[float]:
    """Parse a list of numbers as Python prints it or as people type it. An invalid item gives NaN.

    The expected `count` decides whether `1,5` is one number or two. The result may have another length.
    """
    tokens = [token for token in _LIST_SEPARATOR.split(text) if token]
    if len(tokens) != count:
        tokens = [part for token in tokens for part in token.split(",") if part]
    return [parse_number_input(token) for token in tokens]


def format_number_input(value: float) -> str:
    """Return `value` as text for an input field, without binary rounding noise."""
    return f"{value:.15g}"
