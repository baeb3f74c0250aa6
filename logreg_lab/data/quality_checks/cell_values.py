"""Check the notation in a numeric column: mixed units, detection limits, and cells that are not numbers."""

from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from logreg_core.arrays import Bools
from logreg_core.naming import format_list
from logreg_lab.data.cells.units import (
    PERCENT,
    find_unit_in_name,
    is_convertible,
    is_measurement_unit,
    list_likely_units,
    normalize_unit,
)
from logreg_lab.data.config import LIMIT_RULES, ColumnConfig
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import describe_cells, suggest_exclude, suggest_keep, suggest_missing
from logreg_lab.errors import AmbiguousInputError, SuggestedFix
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.readers.cells import format_cells

MAX_UNIT_SUGGESTIONS = 4
MIN_UNREADABLE_COUNT = 5
MIN_UNREADABLE_SHARE = 0.1
MAX_LISTED_WORDS = 5


def _suggest_unit(column: ColumnProfile, unit: str, written_units: Collection[str], action: str) -> SuggestedFix:
    """Return the fix that reads `column` in `unit`. Its text starts with `action` if all `written_units` convert."""
    if all(is_convertible(written, unit) for written in written_units):
        text = f"{action} {quote_text(unit)}"
    else:
        text = f"Use {quote_text(unit)} and drop the rows that do not convert"
    return SuggestedFix(text, {ColumnConfig.unit: ((column.name, unit),)})


def _find_plain_numbers(column: ColumnProfile) -> Bools:
    """Return the rows with a number but no unit. Zero needs none."""
    notation = column.parsed.notation
    return (np.abs(column.parsed.values) > 0) & (notation is None or notation.unit_indices == 0)


def check_mixed_units(table: TableProfile, column: ColumnProfile) -> None:
    """Ask which unit a column should be in if its cells have several."""
    units = column.units.accepted
    if len(units) > 1 and not column.options.unit:
        counts = format_list([f"{quote_text(unit)} ({format_count(count, 'row')})" for unit, count in units.items()])
        plain_count = int(_find_plain_numbers(column).sum())
        plain_note = (
            f" Its {format_count(plain_count, 'plain number')} will be read in that unit." if plain_count else ""
        )
        raise AmbiguousInputError(
            f"{quote_text(column.name)} mixes units: {counts}. Which unit should be used?{plain_note}",
            *(_suggest_unit(column, unit, units, "Convert all to") for unit in list(units)[:MAX_UNIT_SUGGESTIONS]),
            suggest_exclude(column.name),
        )


def check_plain_numbers(table: TableProfile, column: ColumnProfile) -> None:
    """Raise `AmbiguousInputError` to ask for the unit of the plain numbers in `column`, if other cells have a unit."""
    notation, accepted = column.parsed.notation, column.units.accepted
    units = [unit for unit in accepted or column.units.stray if is_measurement_unit(normalize_unit(unit))]
    if notation is None or not units or column.options.unit:
        return
    is_plain = _find_plain_numbers(column)
    named_unit = find_unit_in_name(column.name)
    if not is_plain.any() or (accepted and named_unit and normalize_unit(named_unit) == normalize_unit(units[0])):
        return
    named_units = [named_unit] if named_unit and is_convertible(units[0], named_unit) else []
    likely_units = {normalize_unit(unit): unit for unit in [*named_units, *accepted, *list_likely_units(units)]}
    fixes = [_suggest_unit(column, unit, units, "They are in") for unit in likely_units.values()]
    fixes = fixes[:MAX_UNIT_SUGGESTIONS]
    if not accepted:
        fixes.append(suggest_keep(column.name, "Drop the rows with units"))
    elif PERCENT in accepted:
        fixes.append(suggest_keep(column.name, "Drop the rows with plain numbers"))
    raise AmbiguousInputError(
        f"{quote_text(column.name)} mixes plain numbers, "
        f"such as {quote_text(column.get_cell(int(is_plain.argmax())))}, with "
        f"units: {describe_cells(column, notation.unit_indices > 0)}. Which unit are the plain numbers in?",
        *fixes,
    )


def check_limits(table: TableProfile, column: ColumnProfile) -> None:
    """Ask what cells such as <3 and 90+ count as."""
    notation = column.parsed.notation
    if (
        notation is None
        or column.options.limits
        or not (is_limit := (notation.limit_signs != 0) & ~column.lacks_number).any()
    ):
        return
    has_lower_limit = (notation.limit_signs[is_limit] < 0).any()
    rules = {rule: text for rule, text in LIMIT_RULES.items() if has_lower_limit or rule != "half"}
    raise AmbiguousInputError(
        f"{quote_text(column.name)} has limits in place of measurements: {describe_cells(column, is_limit)}. "
        "How should they be read?",
        *(SuggestedFix(text, {ColumnConfig.limit: ((column.name, rule),)}) for rule, text in rules.items()),
    )


def check_unreadable_cells(table: TableProfile, column: ColumnProfile) -> None:
    """Raise `AmbiguousInputError` if many cells of the numeric `column` are neither numbers nor blank."""
    min_count = max(MIN_UNREADABLE_COUNT, MIN_UNREADABLE_SHARE * len(column.cells))
    if np.count_nonzero(column.lacks_number) < min_count:
        return
    is_unreadable = column.lacks_number & ~column.is_blank
    if np.count_nonzero(is_unreadable) < min_count:
        return
    words = pc.unique(format_cells(column.cells.filter(is_unreadable))).to_pylist()
    fixes = [suggest_missing(column.name, words, "Treat them as blank")] if len(words) <= MAX_LISTED_WORDS else []
    raise AmbiguousInputError(
        f"{quote_text(column.name)} has cells that cannot be read as numbers: "
        f"{describe_cells(column, is_unreadable)}. Losing so many rows could bias the model. What should be done?",
        suggest_exclude(column.name),
        *fixes,
        suggest_keep(column.name, "Drop those rows"),
    )
