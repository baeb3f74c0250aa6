"""Boolean row masks over Arrow tables of text, applied without copying where possible."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools
from logreg_lab.readers.table import to_bool_array


def find_blank_cells(cells: pa.ChunkedArray) -> Bools:
    """Return which `cells` are empty or whitespace."""
    return to_bool_array(pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)))


def find_blank_rows(cells: pa.Table) -> Bools:
    """Return which rows have only blank cells."""
    return _match_rows(cells, lambda _, column: find_blank_cells(column))


def find_equal_rows(cells: pa.Table, row: list[str]) -> Bools:
    """Return which rows of `cells` equal `row`."""
    return _match_rows(cells, lambda index, column: to_bool_array(pc.equal(column, row[index])))


def _match_rows(cells: pa.Table, predicate: Callable[[int, pa.ChunkedArray], Bools]) -> Bools:
    """Return the rows whose cells all satisfy `predicate`. Each column is tested only on the remaining candidates."""
    is_match = predicate(0, cells[0]) if cells.num_columns else np.ones(len(cells), dtype=bool)
    (candidates,) = is_match.nonzero()
    for index in range(1, cells.num_columns):
        is_match[candidates] = predicate(index, cells[index].take(candidates))
        candidates = candidates[is_match[candidates]]
    return is_match


def to_indexer(mask: Bools) -> slice | Bools:
    """Return `mask` as a slice if its true values are contiguous, so that indexing makes no copy."""
    start = int(mask.argmax())
    contiguous = slice(start, start + np.count_nonzero(mask))
    return contiguous if mask[contiguous].all() else mask


def filter_rows(cells: pa.Table, mask: Bools) -> pa.Table:
    """Return the rows of `cells` where `mask` is true."""
    indexer = to_indexer(mask)
    return cells[indexer] if isinstance(indexer, slice) else cells.filter(mask)
