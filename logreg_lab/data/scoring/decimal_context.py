"""Decide which decimal mark applies to a column that is being scored."""

from dataclasses import dataclass

from logreg_lab.data.schema import ColumnSchema
from logreg_lab.number_grammar import DecimalMark

SEPARATOR_MARKS: dict[str | None, DecimalMark] = {"comma": "point", "semicolon": "comma"}


@dataclass(frozen=True)
class DecimalContext:
    """What is known about the decimal mark of a column to score."""

    mark: DecimalMark | None = None
    is_declared: bool = False  # by the user, or because the file stores numbers
    separator: str | None = None
    has_conflict: bool = False  # the saved mark is not known to hold for a file with this separator
    likely_mark: DecimalMark | None = None  # the saved mark, where that separator implies no other


def get_decimal_context(feature: ColumnSchema, separator: str | None) -> DecimalContext:
    """Return what the saved `feature` implies about the decimal mark in a file with `separator`."""
    separator_mark = SEPARATOR_MARKS.get(separator)
    if feature.decimal_mark is None:
        return DecimalContext(separator=separator)
    if separator == feature.separator or separator_mark == feature.decimal_mark:
        return DecimalContext(feature.decimal_mark)
    if separator is None or (separator_mark is None and feature.has_thousands_separator):
        return DecimalContext(feature.decimal_mark)
    return DecimalContext(has_conflict=True, likely_mark=None if separator_mark else feature.decimal_mark)
