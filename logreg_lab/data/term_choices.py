"""Validate the terms that the user adds to the features: interactions, and powers of a single feature."""

from logreg_lab import limits
from logreg_lab.config.value_types import NumberType
from logreg_lab.data.config import ColumnConfig, TextPairs
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import quote_text

_DEGREE_TYPE = NumberType(1, limits.MAX_DEGREE, is_integer=True)


def get_interactions(config: ColumnConfig) -> TextPairs:
    """Return the distinct pairs in `config.interaction`. Raise `InputError` if a column is paired with itself."""
    for first, second in config.interaction:
        if first == second:
            raise InputError(f"{quote_text(first)} cannot interact with itself. For its square, add its powers.")
    return tuple({frozenset(pair): pair for pair in config.interaction}.values())


def parse_powers(config: ColumnConfig, features: tuple[ColumnSchema, ...]) -> dict[str, int]:
    """Return the degree that `config.power` gives each of `features`, if it is above 1. A column's last pair wins.

    Raise `InputError` if a degree is invalid, or is above 1 for a category.
    """
    degrees = {column: _parse_degree(column, text) for column, text in dict(config.power).items()}
    powers = {}
    for feature in features:
        degree = degrees.get(feature.column, 1)
        if degree == 1:
            continue
        if feature.levels is not None:
            fix = SuggestedFix("Use it without powers", {ColumnConfig.power: ((feature.column, "1"),)})
            raise InputError(f"{quote_text(feature.column)} is a category, so it has no powers.", fix)
        powers[feature.column] = degree
    return powers


def _parse_degree(column: str, text: str) -> int:
    try:
        return int(_DEGREE_TYPE.parse_text(text))
    except ValueError as requirement:
        raise InputError(f"The degree of {quote_text(column)} must be {requirement}, not {quote_text(text)}.") from None
