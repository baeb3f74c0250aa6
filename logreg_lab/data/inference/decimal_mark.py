"""Decide a column's decimal mark, in such a way that no single cell can switch it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_lab.data.cells.numbers import parse_notation
from logreg_lab.number_grammar import DecimalMark, get_customary_mark

# Evidence overrides the default mark only with this many cells, or with this share of a short column's numbers.
# One changed cell moves the margin by at most 2, so it can raise a question but cannot switch the mark.
MIN_EVIDENCE_COUNT = 3
DECISIVE_EVIDENCE_SHARE = 0.25
# Evidence below this share of the cells that it would reinterpret may consist of typos.
MAX_TYPO_SHARE = 0.03


@dataclass(frozen=True)
class DecimalEvidence:
    """Counts of cells by the decimal marks that they allow."""

    number_count: int = 0
    point_count: int = 0  # valid only with a decimal point, such as 3.5 or 1,234,567
    comma_count: int = 0
    ambiguous_count: int = 0  # such as 1,234
    ambiguous_character: str = ""  # the point or comma in the first of those
    looks_grouped: bool = False

    def __add__(self, other: DecimalEvidence) -> DecimalEvidence:
        """Pool the unambiguous cells of two columns."""
        return DecimalEvidence(
            max(self.number_count, other.number_count),
            self.point_count + other.point_count,
            self.comma_count + other.comma_count,
        )

    def __sub__(self, other: DecimalEvidence) -> DecimalEvidence:
        """Remove one column's cells from pooled evidence."""
        return DecimalEvidence(
            self.number_count, self.point_count - other.point_count, self.comma_count - other.comma_count
        )


def count_decimal_evidence(cells: pa.Array) -> DecimalEvidence:
    """Count the evidence in `cells`. A column that is mostly text, such as a list of options, gives none."""
    parsed = parse_notation(cells, "point")
    notation, number_count = parsed.notation, int(np.isfinite(parsed.values).sum())
    assert notation
    if not number_count or number_count < pc.sum(pc.match_substring_regex(cells, r"\d")).as_py() / 2:
        return DecimalEvidence()
    ambiguous_cells = cells.filter(notation.is_ambiguous)
    comma_count, ambiguous_count = int(notation.uses_other_mark.sum()), len(ambiguous_cells)
    point_count = int(notation.has_mark.sum()) - comma_count - ambiguous_count
    if not ambiguous_count:
        return DecimalEvidence(number_count, point_count, comma_count)
    first_cell = ambiguous_cells[0].as_py()
    # Whoever writes 950 without decimals does not pad 12.5 to 12.500. Dollars and pounds have no three decimals.
    has_padded_cell = pc.any(pc.match_substring_regex(ambiguous_cells, r"0\D*$")).as_py()
    looks_grouped = (has_padded_cell and number_count > notation.has_mark.sum()) or bool({*"$£"} & {*first_cell})
    character = "," if "," in first_cell else "."
    return DecimalEvidence(number_count, point_count, comma_count, ambiguous_count, character, bool(looks_grouped))


def choose_mark_from_evidence(evidence: DecimalEvidence, default_mark: DecimalMark | None) -> DecimalMark | None:
    """Return the decimal mark that `evidence` settles, or `default_mark` if `evidence` is neutral or supports it.

    Return None if both marks are common, or if `evidence` opposes `default_mark` too weakly to settle the mark.
    """
    leading_mark: DecimalMark = "point" if evidence.point_count > evidence.comma_count else "comma"
    minority_count, majority_count = sorted((evidence.point_count, evidence.comma_count))
    margin = majority_count - minority_count
    if minority_count >= max(MIN_EVIDENCE_COUNT, MAX_TYPO_SHARE * majority_count):
        return None
    if not margin or leading_mark == default_mark:
        return default_mark
    min_margin = max(MIN_EVIDENCE_COUNT, MAX_TYPO_SHARE * evidence.ambiguous_count)
    return leading_mark if margin >= min(min_margin, DECISIVE_EVIDENCE_SHARE * evidence.number_count) else None


def infer_decimal_mark(own: DecimalEvidence, others: DecimalEvidence, separator: str | None) -> DecimalMark | None:
    """Return a column's decimal mark, or None if it is undecided.

    The column's `own` evidence comes first, then that of the `others` in use, then the usual mark for `separator`.
    """
    customary_mark = get_customary_mark(separator, own.ambiguous_character)
    if own.looks_grouped and separator != "comma":
        customary_mark = None
    return choose_mark_from_evidence(own, choose_mark_from_evidence(others, customary_mark))
