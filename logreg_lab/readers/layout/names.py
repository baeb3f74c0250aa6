"""Derive column names from a header row, and match them to the names that a model expects."""

import re
from collections.abc import Collection, Sequence

from logreg_lab.readers.table import make_unique_names
from logreg_lab.readers.text import clean_text, normalize_text

_GENERATED_NAME_PATTERN = re.compile(r"column_[1-9][0-9]*")


def make_column_names(header_cells: Sequence[str]) -> list[str]:
    """Return a unique name for each cell. An empty cell's name gives its position, whatever the other columns hold."""
    return make_unique_names([clean_text(cell) for cell in header_cells])


def locate_columns(header_cells: Sequence[str], names: Collection[str]) -> list[int]:
    """Return the index of the column for each of `names` that `header_cells` has: exactly, else in any letter case."""
    column_names = make_column_names(header_cells)
    exact_indices = {name: index for index, name in enumerate(column_names)}
    normalized_indices = {normalize_text(name): index for index, name in enumerate(column_names)}
    indices = (exact_indices.get(name, normalized_indices.get(normalize_text(name))) for name in names)
    return [index for index in indices if index is not None]


def has_all_names(header_cells: Sequence[str], names: Collection[str]) -> bool:
    """Return whether `header_cells` has a column for each of `names`, and at least one of them is written out."""
    indices = locate_columns(header_cells, names)
    return len(indices) == len(names) and any(header_cells[index].strip() for index in indices)


def are_generated_names(names: Collection[str]) -> bool:
    """Return whether `names` are those of a file without a header."""
    return bool(names) and all(map(_GENERATED_NAME_PATTERN.fullmatch, names))
