"""Array type aliases, and helpers for processing large arrays in blocks."""

import math

import numpy as np
from numpy.typing import NDArray

from logreg_core.parallel import map_parallel

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

MAX_EXACT_INTEGER = 2**53  # float64 represents every integer up to this one

_CACHE_CELLS = 80_000  # values that stay in a core's cache while they are processed
_MIN_BLOCK_ROWS = 512
_ROW_ALIGNMENT = 64  # a block's row count is a multiple of this, except in the last block
_TEMPORARY_COLUMNS = 3  # allowance for the per-row temporaries of a computation on a block
_DOT_LENGTH = 4096  # values per dot product. Above 10,000, BLAS would start its own threads


def split_row_blocks(row_count: int, column_count: int, max_cells: int = _CACHE_CELLS) -> list[slice]:
    """Split the rows into similarly sized blocks of up to about `max_cells` values each."""
    max_rows = max(_MIN_BLOCK_ROWS, max_cells // (column_count + _TEMPORARY_COLUMNS))
    if row_count <= max_rows:
        return [slice(0, row_count)]
    block_count = 2 * math.ceil(row_count / max_rows / 2)  # even, so that two cores finish together
    block_rows = _ROW_ALIGNMENT * math.ceil(row_count / block_count / _ROW_ALIGNMENT)
    return [slice(start, min(start + block_rows, row_count)) for start in range(0, row_count, block_rows)]


def select_rows(X: Floats, rows: Bools | Ints | slice) -> Floats:
    """Return `X[rows]`, in column-major order if X is. A slice gives a view, and anything else a copy."""
    if isinstance(rows, slice) or not X.flags.f_contiguous:
        return X[rows]
    indices = np.flatnonzero(rows) if rows.dtype == bool else rows
    return X.T.take(indices, axis=1).T


def compute_column_norms(matrix: Floats) -> Floats:
    """Return the Euclidean norm of each column, without the overflow or underflow of summing squares."""
    return np.asarray(np.hypot.reduce(matrix, initial=0.0))


def compute_sum_of_squares(values: Floats) -> float:
    """Return the sum of the squared `values`, which is finite unless a value is non-finite or huge.

    This is the fastest pass over an array, so callers use it as a first test for NaN and for large values.
    """
    flat = values.ravel("K")
    if len(flat) <= _DOT_LENGTH:
        return float(np.vdot(flat, flat))
    remainder = len(flat) % _DOT_LENGTH
    segments = flat[remainder:].reshape(-1, _DOT_LENGTH)

    def sum_block(rows: slice) -> float:
        return float(np.vecdot(segments[rows], segments[rows]).sum())

    with np.errstate(all="ignore"):
        block_sums = map_parallel(sum_block, split_row_blocks(len(segments), _DOT_LENGTH))
    return sum(block_sums) + compute_sum_of_squares(flat[:remainder])
