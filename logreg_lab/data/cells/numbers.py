"""Split cells such as `<1.234,5 mg` into a number and the notation around it."""

import string
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools, Floats, Ints, compute_sum_of_squares
from logreg_lab.data.cells.units import PERCENT, is_currency, is_measurement_unit, normalize_unit, repair_currency_sign
from logreg_lab.limits import MAX_MAGNITUDE
from logreg_lab.number_grammar import (
    AMBIGUOUS_PATTERN,
    DASH_PATTERN,
    DECIMAL_MARKS,
    OTHER_MARK,
    DecimalMark,
    parse_number_array,
)
from logreg_lab.readers.cells import has_numeric_cells
from logreg_lab.readers.table import to_bool_array

_NON_DIGITS = string.ascii_letters + string.punctuation + string.whitespace
_PROBE_ROW_COUNT = 300  # a cast that fails is slow, so it is tried on this many rows first
_UNIT_CHARACTER = r"[A-Za-z$\x{80}-\x{ffff}]"
_DEGREE_PATTERN = r"(?:[°o]|deg(?:rees?)?\.?)\s*"  # NFKC turns º into o
# This only locates the digits. Whether they form a number is decided by `number_grammar`.
_CELL_PATTERN = (
    rf"^(?P<limit>[<>≤≥]?)=?\s*(?P<sign>[+-]?)(?P<prefix>(?:{_UNIT_CHARACTER}+\.?)?)\s*"
    r"(?P<digits>[+-]?[.,]?\d(?:[\d.,'’ ]*\d)?[.,]?(?:[eE][+-]?\d+)?)(?P<tail>-| ?\+|)"
    rf"(?P<gap>\s*)(?P<suffix>%|(?:{_UNIT_CHARACTER}+[/.]?)+(?:m[23])?|m[23]|)$"
)


@dataclass(frozen=True, eq=False)
class Notation:
    """What stands around each row's number."""

    units: tuple[str, ...]  # the distinct units as written, after "" for a plain number
    unit_indices: Ints
    limit_signs: Ints  # -1 for <3, 1 for >3 and 90+, otherwise 0
    uses_other_mark: Bools  # the number is valid only under the decimal mark that was not requested
    has_thousands_separator: Bools  # a point or comma that is not the decimal mark
    has_trailing_minus: Bools
    is_ambiguous: Bools  # the number has another value under the other decimal mark
    has_mark: Bools  # the number contains a point or a comma


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    """Each row's number as written, whatever its unit. NaN where a cell has no number."""

    values: Floats
    notation: Notation | None = None  # None if every number is plain and uses the requested decimal mark
    is_complete: bool = False  # True only if `values` is known to have no NaN


def parse_numbers(cells: pa.Array, decimal_mark: DecimalMark) -> ParsedNumbers:
    """Parse `cells`, which may be dictionary-encoded. `decimal_mark` decides the numbers that are valid under both."""
    if has_numeric_cells(cells):
        numbers = cells.to_numpy(zero_copy_only=False)
        is_complete = is_within_magnitude_limit(numbers)
        return ParsedNumbers(numbers if is_complete else discard_oversized(numbers), is_complete=is_complete)
    if isinstance(cells, pa.DictionaryArray):
        values = _cast_plain_numbers(cells.dictionary, decimal_mark)
        values = None if values is None else values.take(cells.indices.to_numpy())
    else:
        values = _cast_plain_numbers(cells, decimal_mark)
    return parse_notation(cells, decimal_mark) if values is None else ParsedNumbers(values)


def find_ambiguous_cells(cells: pa.Array) -> Bools:
    """Return which of `cells` hold a number such as 1,234, whose value depends on the decimal mark."""
    return to_bool_array(
        pc.match_substring_regex(cells, rf"^[^\d.,]*(?:\D\.)?\s*{AMBIGUOUS_PATTERN}(?:[^\d.,]\D*[23]?)?$")
    )


def is_within_magnitude_limit(values: Floats) -> bool:
    """Return whether `values` are certain, by one fast pass, to have no NaN and nothing beyond `MAX_MAGNITUDE`."""
    return compute_sum_of_squares(values) <= MAX_MAGNITUDE**2 / 2


def discard_oversized(values: Floats) -> Floats:
    """Replace infinite values and those beyond `MAX_MAGNITUDE` by NaN."""
    if is_within_magnitude_limit(values):
        return values
    return np.where(np.abs(values) <= MAX_MAGNITUDE, values, np.nan)


def _cast_plain_numbers(cells: pa.Array, decimal_mark: DecimalMark) -> Floats | None:
    """Parse with Arrow's cast, or return None unless every cell with a digit is a plain number."""
    if not len(cells):
        return np.empty(0)
    if decimal_mark == "comma":
        *index_buffers, text = cells.buffers()
        swapped = pa.py_buffer(bytes(text).translate(bytes.maketrans(b",.", b".,")))
        cells = pa.Array.from_buffers(cells.type, len(cells), [*index_buffers, swapped], offset=cells.offset)
    for prepare_cells in (_remove_empty_cells, _remove_words):  # the faster one first
        with suppress(pa.ArrowInvalid):
            for part in (cells[:_PROBE_ROW_COUNT], cells):
                values = pc.cast(prepare_cells(part), pa.float64())
            return discard_oversized(values.to_numpy(zero_copy_only=False))
    return None


def _set_nulls(cells: pa.Array, is_null: pa.Array) -> pa.Array:
    """Return `cells` with null where `is_null` is true. Unlike `pc.if_else`, this does not copy the text."""
    return pa.StructArray.from_arrays([cells], ["cells"], mask=is_null.fill_null(True)).flatten()[0]


def _remove_empty_cells(cells: pa.Array) -> pa.Array:
    """Return `cells` with null in place of each empty one."""
    return _set_nulls(cells, pc.equal(pc.binary_length(cells), 0))


def _remove_words(cells: pa.Array) -> pa.Array:
    """Return `cells` trimmed, with null in place of each that has only ASCII letters, punctuation and whitespace."""
    return _set_nulls(pc.ascii_trim_whitespace(cells), pc.equal(pc.ascii_ltrim(cells, _NON_DIGITS), ""))


def parse_notation(cells: pa.Array, decimal_mark: DecimalMark) -> ParsedNumbers:
    """Like `parse_numbers`, but always with a `Notation`. Each distinct cell is parsed once."""
    encoded = cells.dictionary_encode()
    texts, rows = encoded.dictionary, encoded.indices.to_numpy()
    is_decorated = to_bool_array(pc.match_substring_regex(texts, r"[^\d.,-]|.-"))
    digits = texts
    units, unit_indices, limit_signs = [""], np.zeros(len(texts), np.intp), np.zeros(len(texts), np.int8)
    has_trailing_minus = np.zeros(len(texts), dtype=bool)
    if is_decorated.any():
        own_digits, units, unit_indices[is_decorated], limit_signs[is_decorated], has_trailing_minus[is_decorated] = (
            _split_decorated_cells(texts.filter(is_decorated))
        )
        digits = pc.replace_with_mask(texts, pa.array(is_decorated), own_digits)

    values = parse_number_array(digits, decimal_mark)
    has_other_character = to_bool_array(pc.match_substring(digits, DECIMAL_MARKS[OTHER_MARK[decimal_mark]]))
    has_mark = has_other_character | to_bool_array(pc.match_substring(digits, DECIMAL_MARKS[decimal_mark]))
    has_thousands_separator = has_other_character & ~np.isnan(values)
    uses_other_mark = has_mark & np.isnan(values)
    values[uses_other_mark] = parse_number_array(digits.filter(uses_other_mark), OTHER_MARK[decimal_mark])
    values = discard_oversized(np.where(has_trailing_minus, -values, values))
    is_number = ~np.isnan(values)
    is_ambiguous = to_bool_array(pc.match_substring_regex(digits, f"^{AMBIGUOUS_PATTERN}$"))
    flags = (uses_other_mark, has_thousands_separator, has_trailing_minus, is_ambiguous, has_mark)
    notation = Notation(
        tuple(units),
        (unit_indices * is_number)[rows],
        (limit_signs * is_number)[rows],
        *((flag & is_number)[rows] for flag in flags),
    )
    return ParsedNumbers(values[rows], notation)


def _split_decorated_cells(cells: pa.Array) -> tuple[pa.Array, list[str], Ints, Ints, Bools]:
    """Return each cell's signed digits ("" if it is no number), the units, and the fields of `Notation` for them."""
    texts = pc.utf8_trim_whitespace(pc.utf8_normalize(pc.replace_substring(cells, "\0", ""), "NFKC"))
    texts = pc.replace_substring_regex(texts, DASH_PATTERN, "-")
    texts = pc.replace_substring_regex(texts, r"^\(\s*(.*\d.*?)\s*\)$", r"-\1")  # an accountant's negative
    texts = pc.replace_substring_regex(texts, rf"(?i)(\d)\s*{_DEGREE_PATTERN}([CF])$", r"\1°\2")
    texts = pc.replace_substring_regex(texts, r"(?i)(\d[.,]\d+|\d )\s*([CF])$", r"\1°\2")
    texts = pc.replace_substring_regex(texts, r"(\d)[.,]-", r"\1")  # a price with no cents, as in 99,-
    limit, sign, prefix, digits, tail, gap, suffix = (
        part.fill_null("") for part in pc.extract_regex(texts, _CELL_PATTERN).flatten()
    )
    forms = pc.binary_join_element_wise(prefix, gap, suffix, "|").dictionary_encode()
    form_units = [_find_unit(*form.split("|")) for form in forms.dictionary.to_pylist()]
    units = {unit: index for index, unit in enumerate(dict.fromkeys(["", *filter(None, form_units)]))}
    unit_indices = np.array([-1 if unit is None else units[unit] for unit in form_units])[forms.indices.to_numpy()]

    def match(part: pa.Array, pattern: str) -> Bools:
        return to_bool_array(pc.match_substring_regex(part, pattern))

    signed_digits = pc.binary_join_element_wise(sign, digits, "")
    has_trailing_minus = match(tail, "-")
    is_valid = (unit_indices >= 0) & ~(
        has_trailing_minus & (match(signed_digits, "^[+-]") | match(suffix, "^[A-Za-z]"))
    )
    limit_signs = (match(limit, "[>≥]") | match(tail, r"\+")).astype(np.intp) - match(limit, "[<≤]")
    return pc.if_else(is_valid, signed_digits, ""), list(units), unit_indices.clip(0), limit_signs, has_trailing_minus


def _find_unit(prefix: str, gap: str, suffix: str) -> str | None:
    """Return the unit as written, "" if there is none, or None for the letters of a code such as PC 17599 or 12AB."""
    prefix, suffix = repair_currency_sign(prefix), repair_currency_sign(suffix)
    if prefix:
        are_currencies = all(is_currency(normalize_unit(text)) for text in (prefix, suffix or prefix))
        return suffix or prefix if are_currencies else None
    key = normalize_unit(suffix)
    is_code = suffix.isupper() and not (
        gap or suffix in ("C", "F", PERCENT) or is_currency(key) or is_measurement_unit(key)
    )
    return None if is_code else suffix
