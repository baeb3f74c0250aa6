"""The two representations of a column's cells: text, or the float64 numbers of a DataFrame.

Numeric cells are never parsed. Only those that name a level or appear in a message are formatted as text. Among them,
NaN is an empty cell, and null is a cell that the user has declared to be missing.
"""

import pyarrow as pa
import pyarrow.compute as pc

MISSING_CELL = "?"  # unlike an empty cell, it cannot be the unchecked level of a checkbox
_NUMBER_TYPE = pa.float64()


def has_numeric_cells(cells: pa.Array) -> bool:
    """Return whether `cells` are numbers instead of text."""
    return bool(cells.type == _NUMBER_TYPE)


def format_cells(cells: pa.Array) -> pa.Array:
    """Return `cells` as text."""
    if not has_numeric_cells(cells):
        return cells
    return pc.if_else(pc.is_nan(cells), "", cells.cast(pa.string())).fill_null(MISSING_CELL)


def encode_cells(cells: pa.Array) -> pa.DictionaryArray:
    """Return the distinct `cells` as text, with each row's index among them."""
    return format_dictionary(cells.dictionary_encode(null_encoding="encode"))


def format_dictionary(encoded: pa.DictionaryArray) -> pa.DictionaryArray:
    """Return the dictionary-encoded cells `encoded` with their distinct values as text."""
    if not has_numeric_cells(encoded.dictionary):
        return encoded
    return pa.DictionaryArray.from_arrays(encoded.indices, format_cells(encoded.dictionary), safe=False)
