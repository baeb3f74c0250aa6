"""Decide which of the words beside a column's numbers are units, and which unit the column is in."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools
from logreg_lab.data.cells.numbers import ParsedNumbers
from logreg_lab.data.cells.units import is_currency, is_measurement_unit, may_be_unit, normalize_unit
from logreg_lab.readers.table import to_bool_array

MIN_UNKNOWN_UNIT_SHARE = 0.9  # of the numbers, for a word that is not in the table of units
MIN_KNOWN_UNIT_SHARE = 0.8  # of the words beside numbers
MAX_CODE_COUNT = 10  # a few whole numbers with one letter attached, such as 3g and 4g, are names


@dataclass(frozen=True, eq=False)
class UnitUsage:
    """The units in a column, each under its commonest spelling with its row count, the commonest first."""

    accepted: dict[str, int] = field(default_factory=dict)
    stray: dict[str, int] = field(default_factory=dict)  # known units on a minority of the numbers
    is_rejected: Bools | None = None  # the rows whose number has a word that is not an accepted unit


def find_units(cells: pa.Array, parsed: ParsedNumbers, chosen_unit: str | None) -> UnitUsage:
    """Return which words beside the numbers in `cells` are accepted as units, and which rows have another word.

    Currencies are always accepted, known units if most numbers have one, and one unknown word if nearly all have it.
    With `chosen_unit`, that unit and every known one are accepted.
    """
    notation = parsed.notation
    if notation is None or len(notation.units) == 1:
        return UnitUsage()
    keys = [normalize_unit(unit, [*notation.units, chosen_unit or ""]) for unit in notation.units]
    row_counts = np.bincount(notation.unit_indices, minlength=len(keys)).tolist()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for unit, key, row_count in zip(notation.units, keys, row_counts, strict=True):
        if unit and row_count:
            spellings[key][key.upper() if unit in ("C", "F") else unit] += row_count
    totals = {key: counts.total() for key, counts in spellings.items()}
    currencies, known = set(filter(is_currency, totals)), set(filter(is_measurement_unit, totals))

    if chosen_unit:
        accepted = currencies | known | {normalize_unit(chosen_unit)}
    else:
        is_plain_zero = (parsed.values == 0) & (notation.unit_indices == 0)  # zero needs no unit
        digit_cells = cells.filter(to_bool_array(pc.match_substring_regex(cells, r"\d")) & ~is_plain_zero)
        if _are_short_codes(digit_cells):
            known = {key for key in known if not all(len(unit) == 1 and unit.isalpha() for unit in spellings[key])}
        word_count = sum(totals[key] for key in totals.keys() - currencies)
        if sum(totals[key] for key in known) > max(len(digit_cells) / 2, MIN_KNOWN_UNIT_SHARE * word_count):
            accepted = currencies | known
        elif len(totals) == 1 and word_count >= MIN_UNKNOWN_UNIT_SHARE * len(digit_cells):
            accepted = currencies | set(filter(may_be_unit, totals))
        else:
            accepted = currencies

    def count_rows(selected: set[str]) -> dict[str, int]:
        """Return the row count of each `selected` unit key under its commonest spelling, the commonest first."""
        counts = Counter({spellings[key].most_common(1)[0][0]: totals[key] for key in totals if key in selected})
        return dict(counts.most_common())

    is_rejected = np.array([bool(key) and key not in accepted for key in keys])[notation.unit_indices]
    return UnitUsage(count_rows(accepted), count_rows(known - accepted), is_rejected)


def _are_short_codes(digit_cells: pa.Array) -> bool:
    """Return whether `digit_cells` are like 3g and 4g: few distinct values, with no decimals or spaced units."""
    distinct = pc.unique(digit_cells)
    return len(distinct) <= MAX_CODE_COUNT and not pc.any(pc.match_substring_regex(distinct, r"\d[.,\s]+\w")).as_py()
