"""Read new cells as a numeric feature. A cell that could be on two scales gets no value."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools, Floats
from logreg_core.naming import format_list
from logreg_lab.data.cells.missing import find_blank_cells, find_named_texts
from logreg_lab.data.cells.numbers import ParsedNumbers, find_ambiguous_cells, parse_numbers
from logreg_lab.data.cells.units import PERCENT, find_unit_in_name, is_convertible, normalize_unit
from logreg_lab.data.encoding import convert_numbers, describe_missing, find_missing_numbers
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.scoring.decimal_context import DecimalContext
from logreg_lab.data.scoring.result import FeatureValues
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.number_grammar import DECIMAL_MARKS, OTHER_MARK, DecimalMark, get_customary_mark
from logreg_lab.readers.table import to_bool_array

# A reading is plausible within this factor of the training magnitudes. The two readings of 1,234 differ by 1,000.
DECIMAL_MARK_MARGIN = 30
NARROW_MARGIN = 2  # for a reading that the saved decimal mark also speaks against
PERCENT_MARGIN = 2


def _is_plausible(values: Floats, feature: ColumnSchema, margin: float = DECIMAL_MARK_MARGIN) -> Bools:
    """Return which of `values` lie within `margin` times the training magnitudes."""
    (smallest, largest), magnitudes = feature.magnitudes or (0, math.inf), np.abs(values)
    return (magnitudes >= smallest / margin) & (magnitudes <= largest * margin)


def read_numbers(cells: pa.Array, feature: ColumnSchema, context: DecimalContext) -> FeatureValues:
    """Read `cells` as the numeric `feature`, in its unit and on its scale."""
    name = quote_text(feature.column)
    if feature.unit is None and not feature.percent:
        feature = replace(feature, unit=find_unit_in_name(feature.column))
    mark = context.mark or "point"
    parsed, values, reasons = _convert_cells(cells, feature, context, mark)
    is_missing = np.zeros(len(cells), dtype=bool)
    if not context.is_declared:
        resolved, is_unresolved = _resolve_ambiguous_numbers(cells, values, feature, context)
        reasons[f"{name} has a number such as 1,234 that can be read in two ways: choose the decimal mark"] = (
            is_unresolved
        )
        if feature.missing:  # a code such as 9.999 lies far from the training values, and is no ambiguous number
            is_missing = is_unresolved & find_missing_numbers(cells, parsed, values, feature.missing)
        values = resolved
    if feature.missing:
        is_missing |= find_missing_numbers(cells, parsed, values, feature.missing)
    if feature.zeros:
        values = np.where(find_named_texts(cells, np.isnan(values), feature.zeros), 0, values)
    is_missing |= find_blank_cells(cells, np.isnan(values))
    if is_missing.any():
        values = np.where(is_missing, np.nan if feature.fill is None else feature.fill, values)
    is_unusable = np.isnan(values)
    expected = f"a number in {quote_text(feature.unit)}" if feature.unit else "a number"
    reasons = {describe_missing(feature.column): is_missing, **reasons, f"{name} is not {expected}": is_unusable}
    reasons = {reason: rows & is_unusable for reason, rows in reasons.items()} if is_unusable.any() else {}
    return FeatureValues(values, reasons, tuple(_describe_conversions(feature, parsed, is_missing)))


def _describe_conversions(feature: ColumnSchema, parsed: ParsedNumbers, is_missing: Bools) -> Iterator[str]:
    """Yield a sentence if units were converted to that of `feature`, and one if blanks were imputed."""
    name, target = quote_text(feature.column), feature.unit
    if target and parsed.notation:
        others = [unit for unit in parsed.notation.units[1:] if normalize_unit(unit) != normalize_unit(target)]
        if converted := [quote_text(unit) for unit in others if is_convertible(unit, target)]:
            yield f"{name} was read as numbers in {quote_text(target)}, converting {format_list(converted)}."
    if feature.fill is not None and is_missing.any():
        yield f"In {name}, filled {format_count(int(is_missing.sum()), 'blank')} with the training rows' median."


def _convert_cells(
    cells: pa.Array, feature: ColumnSchema, context: DecimalContext, mark: DecimalMark
) -> tuple[ParsedNumbers, Floats, dict[str, Bools]]:
    """Return the parsed `cells` and their values under `mark`, with reasons for those on an unknown scale."""
    parsed, name = parse_numbers(cells, mark), quote_text(feature.column)
    # Among numbers such as 3,161, a 3,16 is a typo and not a number with a decimal comma.
    rejects_other_mark = context.is_declared or (feature.has_thousands_separator and context.mark is not None)
    values = convert_numbers(parsed, feature, not rejects_other_mark)
    notation, reasons = parsed.notation, dict[str, Bools]()
    if notation and feature.unit is None:
        has_unit = np.array([unit not in ("", PERCENT) for unit in notation.units])[notation.unit_indices]
        reasons[f"{name} has a unit, and the model does not know the unit of its training values"] = has_unit
    if feature.percent or (notation and PERCENT in notation.units):
        # 45% is 0.45 to those who write shares as fractions, and 45 to those who write percentage points.
        other_feature = replace(feature, unit=None, percent=not feature.percent)
        fractions = np.where(np.isnan(values), convert_numbers(parsed, other_feature, not rejects_other_mark), np.nan)
        is_fraction = _is_fraction(np.abs(fractions), feature)
        values = np.where(is_fraction, fractions, values)
        problem = "lacks the % sign that it had" if feature.percent else "has a % sign, which it lacked"
        reasons[f"{name} {problem} in training"] = ~np.isnan(fractions)
    return parsed, values, reasons


def get_max_plain_fraction(feature: ColumnSchema) -> float:
    """Return the bound below which a plain number is a fraction, for a `feature` that was trained on percentages.

    Below it, the number as percentage points would be implausibly small, and further from the training values.
    """
    smallest, largest = feature.magnitudes or (0, 0)
    return min(100 * smallest / PERCENT_MARGIN, math.sqrt(100 * smallest * largest))


def _is_fraction(magnitudes: Floats, feature: ColumnSchema) -> Bools:
    """Return which `magnitudes` are certainly fractions on the training scale of `feature`.

    They come from cells that lack the % sign of the training cells, or that have one where those had none.
    """
    if feature.percent:
        return magnitudes < get_max_plain_fraction(feature)
    smallest, largest = feature.magnitudes or (0, math.inf)
    lower_bound = max(PERCENT_MARGIN * largest / 100, math.sqrt(smallest * largest / 100))
    return (magnitudes > lower_bound) & (largest <= 1)


def _resolve_ambiguous_numbers(
    cells: pa.Array, values: Floats, feature: ColumnSchema, context: DecimalContext
) -> tuple[Floats, Bools]:
    """Return `values` with a reading, or NaN, for each cell such as 1,234. Also return the rows that became NaN."""
    rows = np.abs(values) > 0
    if context.mark:  # then only an implausible value is in doubt
        rows &= ~_is_plausible(values, feature)
    if rows.any():
        rows[rows] = find_ambiguous_cells(cells.filter(rows))
    if not rows.any():
        return values, rows
    own_cells, first = cells.filter(rows), values[rows]
    second = _convert_cells(own_cells, feature, context, OTHER_MARK[context.mark or "point"])[1]
    is_first_plausible, is_second_plausible = _is_plausible(first, feature), _is_plausible(second, feature)
    if context.mark:
        chosen = np.where(is_second_plausible, np.nan, first)
    else:
        chosen = np.full(len(first), np.nan)
        if context.likely_mark:
            likely, unlikely = (first, second) if context.likely_mark == "point" else (second, first)
            chosen = np.where(_is_plausible(unlikely, feature, NARROW_MARGIN), np.nan, likely)
        for mark, character in () if context.has_conflict else DECIMAL_MARKS.items():
            if get_customary_mark(context.separator, character) == mark:
                has_character = to_bool_array(pc.match_substring(own_cells, character))
                chosen = np.where(has_character, first if mark == "point" else second, chosen)
        chosen = np.where(
            is_first_plausible == is_second_plausible, chosen, np.where(is_first_plausible, first, second)
        )
    values = values.copy()
    values[rows] = chosen
    return values, rows & np.isnan(values)
