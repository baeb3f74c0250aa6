"""Format numbers and names for use in sentences."""

import math
from collections.abc import Sequence
from string import ascii_uppercase

from logreg_core.naming import format_list

_MAX_SCANNED_LENGTH = 1000  # `truncate_text` ignores later characters, so that a huge cell costs no time
_MAX_QUOTED_LENGTH = 60
_MAX_LISTED_LINES = 8
_SCIENTIFIC_NOTATION_FROM = 1e10
_PROBABILITY_MARGIN = 1e-9  # the distance from 0 and 1 at which probabilities are clipped for display


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun` in the singular or the regular plural, as in `1,200 rows`."""
    suffix = "" if count == 1 else "s"
    return f"{count:,} {noun}{suffix}"


def truncate_text(text: str, max_length: int = 40) -> str:
    """Return `text` on one line with at most `max_length` characters.

    The ellipsis replaces the middle, because long names tend to differ at their ends.
    """
    printable = "".join(character if character.isprintable() else " " for character in text[:_MAX_SCANNED_LENGTH])
    line = " ".join(printable.split())
    if len(line) <= max_length:
        return line
    head_length = max_length // 2
    tail_length = max_length - head_length - 1
    return f"{line[:head_length]}…{line[-tail_length:]}"


def capitalize_first(text: str) -> str:
    """Capitalize the first character. Unlike `str.capitalize`, this leaves the others unchanged."""
    return text[:1].upper() + text[1:]


def quote_text(text: str) -> str:
    """Return `text` in typographic quotes, truncated if it is long."""
    return f"“{truncate_text(text, _MAX_QUOTED_LENGTH)}”"


def format_number(value: float, digits: int = 4) -> str:
    """Return `value` with `digits` significant digits. Integer parts of up to ten digits are written in full.

    NaN is written as "undefined".
    """
    if math.isnan(value):
        return "undefined"
    is_written_in_full = 10**digits <= abs(value) < _SCIENTIFIC_NOTATION_FROM
    text = f"{value:,.0f}" if is_written_in_full else f"{value:.{digits}g}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


def format_percent(fraction: float) -> str:
    """Return `fraction` as a percentage with one decimal. Only exactly 0 and 1 are shown as 0.0% and 100.0%.

    NaN is written as "undefined".
    """
    if math.isnan(fraction):
        return "undefined"
    if 0 < fraction < 0.0005:
        return "under 0.1%"
    if 0.9995 <= fraction < 1:
        return "over 99.9%"
    return f"{fraction:.1%}"


def format_probability(probability: float) -> str:
    """Return a predicted probability as a percentage. It is never 0% or 100%, even if it was rounded to 0 or 1."""
    return format_percent(min(max(probability, _PROBABILITY_MARGIN), 1 - _PROBABILITY_MARGIN))


def format_cell_reference(row: int, column: int) -> str:
    """Return the spreadsheet reference, such as `AB12`, of a 1-based `row` and `column`."""
    letters = ""
    while column:
        column, letter_index = divmod(column - 1, len(ascii_uppercase))
        letters = ascii_uppercase[letter_index] + letters
    return f"{letters}{row}"


def describe_lines(line_numbers: Sequence[int]) -> str:
    """Return `line 3`, or `lines 3, 5 and 8`. A long list is abbreviated."""
    noun = "lines" if len(line_numbers) > 1 else "line"
    return f"{noun} {format_list([str(line_number) for line_number in line_numbers], max_items=_MAX_LISTED_LINES)}"


def format_signed_term(value: float, digits: int) -> str:
    """Format `value` as a later term of a sum, such as `+ 1.5` or `− 2`."""
    sign = "−" if value < 0 else "+"
    return f"{sign} {format_number(abs(value), digits)}"
