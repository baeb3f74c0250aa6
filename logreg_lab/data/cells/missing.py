"""Find the cells that are missing: by a customary marker, or by a value that the user has named."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Floats
from logreg_lab.data.cells.words import is_dash, is_missing_marker, join_words
from logreg_lab.number_grammar import parse_unambiguous_number
from logreg_lab.readers.cells import encode_cells
from logreg_lab.readers.text import normalize_text

RANGE_SEPARATOR = ".."


def find_cells(cells: pa.Array, among: Bools, predicate: Callable[[str], bool]) -> Bools:
    """Return the rows in `among` whose normalized cell satisfies `predicate`, called once per distinct cell."""
    rows = among.copy()
    if among.any():
        encoded = encode_cells(cells.filter(among))
        matches = np.array([predicate(normalize_text(text)) for text in encoded.dictionary.to_pylist()])
        rows[among] = matches[encoded.indices.to_numpy()]
    return rows


def find_blank_cells(cells: pa.Array, among: Bools) -> Bools:
    """Return the rows in `among` that are empty or hold a marker such as NA."""
    return find_cells(cells, among, is_missing_marker)


def find_named_texts(cells: pa.Array, among: Bools, texts: Iterable[str]) -> Bools:
    """Return the rows in `among` that hold one of `texts`, in any spelling. One dash stands for all dashes."""
    keys = {join_words(normalize_text(text)) for text in texts}
    includes_dash = any(map(is_dash, keys))
    return find_cells(cells, among, lambda key: join_words(key) in keys or (includes_dash and is_dash(key)))


def parse_ranges(texts: Iterable[str]) -> list[tuple[float, float]]:
    """Return the closed interval of each of `texts` that is a number, `LOW..HIGH`, `LOW..` or `..HIGH`."""
    ranges = []
    for text in texts:
        low_text, separator, high_text = text.partition(RANGE_SEPARATOR)
        low = -math.inf if not low_text else parse_unambiguous_number(low_text)
        high = low if not separator else math.inf if not high_text else parse_unambiguous_number(high_text)
        if low <= high and (math.isfinite(low) or math.isfinite(high)):
            ranges.append((low, high))
    return ranges


def find_named_numbers(values: Floats, written_values: Floats, texts: Iterable[str]) -> Bools:
    """Return the rows whose entry of `values` equals a number, or lies in a range, that is given in `texts`.

    A single number also matches `written_values`, from before unit conversion, so that 999 matches `999 mm`.
    """
    rows = np.zeros(len(values), dtype=bool)
    for low, high in parse_ranges(texts):
        rows |= (low <= values) & (values <= high)
        if low == high:
            rows |= written_values == low
    return rows
