"""Linear algebra for the solvers.

A block is an array of shape (columns, rows): it holds consecutive rows of the data, transposed.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.parallel import map_parallel

TINY = 1e-300  # added to or imposed on a non-negative value that must not be 0

# BLAS starts its own threads on larger products. They spin while they wait, which is very slow on a busy machine.
_MAX_PRODUCT_OPERATIONS = 400_000
# A product is not split if it has fewer columns, or if each part would have no more rows.
_MIN_SPLIT_COLUMNS = 16
_MIN_SPLIT_ROWS = 64
_MAX_PARTITIONS = 16  # each has its own partial sum, so this bounds their memory
_SOLVE_DAMPING = 1e-14  # relative to the diagonal


def partition_blocks[T](blocks: Sequence[T]) -> list[Sequence[T]]:
    """Distribute `blocks` round-robin into a few partitions, each of which is one parallel task."""
    return [blocks[start::_MAX_PARTITIONS] for start in range(min(_MAX_PARTITIONS, len(blocks)))]


def compute_gram(A: Floats) -> Floats:
    """Return the Gram matrix A Aᵀ of one block."""
    column_count, row_count = A.shape
    if column_count >= _MIN_SPLIT_COLUMNS:
        part_rows = _MAX_PRODUCT_OPERATIONS // column_count**2
        if _MIN_SPLIT_ROWS < part_rows < row_count:
            return _compute_gram_in_parts(A, part_rows)
    gram: Floats = A.dot(A.T)
    return gram


def _compute_gram_in_parts(A: Floats, part_rows: int) -> Floats:
    """Return A Aᵀ as a sum of products over `part_rows` rows each, which are too small for BLAS to start threads."""
    remainder = A.shape[1] % part_rows
    head = A[:, :remainder]
    parts = A[:, remainder:].reshape(len(A), -1, part_rows).swapaxes(0, 1)
    return np.asarray(np.add.reduce(parts @ parts.swapaxes(1, 2)) + head.dot(head.T))


def compute_total_gram[T](items: Sequence[T], to_block: Callable[[T], Any] = np.asarray) -> Floats:
    """Return Σ A Aᵀ over the blocks A = to_block(item), computed in parallel."""
    if len(items) == 1:
        return compute_gram(to_block(items[0]))

    def sum_partition(partition: Sequence[T]) -> Floats:
        return np.asarray(sum(compute_gram(to_block(item)) for item in partition))

    return np.asarray(sum(map_parallel(sum_partition, partition_blocks(items))))


def compute_r_factor(blocks: Iterable[Floats], column_count: int) -> Floats:
    """Return the square upper-triangular R of the QR factorisation of the rows that `blocks` hold."""
    R = np.zeros((column_count, column_count))
    for A in blocks:
        R = np.asarray(np.linalg.qr(np.vstack([R, A.T]), mode="r"))
    return R


def _add_to_diagonal(matrix: Floats, increment: Floats | float) -> Floats:
    """Return a copy of `matrix` with `increment` added to its diagonal."""
    result = matrix.copy()
    result.ravel()[:: len(matrix) + 1] += increment
    return result


def is_well_conditioned(matrix: Floats, min_ratio: float) -> bool:
    """Return whether the smallest eigenvalue of the symmetric `matrix` exceeds `min_ratio` times its trace."""
    trace = sum(matrix.diagonal().tolist())
    try:
        np.linalg.cholesky(_add_to_diagonal(matrix, -min_ratio * trace))  # faster than computing eigenvalues
    except np.linalg.LinAlgError:
        return False
    return True


def damp_hessian(hessian: Floats, damping: float) -> Floats:
    """Return a positive definite copy of `hessian`, whose diagonal is larger by the fraction `damping`."""
    return _add_to_diagonal(hessian, damping * hessian.diagonal() + TINY)


def solve_damped(hessian: Floats, gradient: Floats) -> Floats:
    """Solve hessian @ step = gradient, where `hessian` may be singular to rounding error."""
    hessian = damp_hessian(hessian, _SOLVE_DAMPING)
    scales = np.sqrt(hessian.diagonal())  # without a unit diagonal, the pivots may be chosen badly
    return np.asarray(np.linalg.solve(hessian / scales / scales[:, None], gradient / scales) / scales)


def solve_stacked(matrices: Floats, right_sides: Floats) -> Floats:
    """Solve a stack of symmetric systems. If any matrix is singular, all are solved with the pseudoinverse."""
    try:
        return np.asarray(np.linalg.solve(matrices, right_sides))
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.pinv(np.nan_to_num(matrices), hermitian=True) @ right_sides)
