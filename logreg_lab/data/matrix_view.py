"""View columns as one matrix without copying them. pandas often stores a frame's floats side by side in one block."""

from collections.abc import Sequence

import numpy as np

from logreg_core.arrays import Floats


class _AdjacentColumns:
    """Exposes the memory of `columns` through numpy's array interface, and keeps all of them alive."""

    def __init__(self, columns: Sequence[Floats]) -> None:
        first = columns[0]
        self._columns = tuple(columns)
        self.__array_interface__ = {
            "version": 3,
            "typestr": first.dtype.str,
            "shape": (len(first), len(columns)),
            "strides": (first.itemsize, first.nbytes),
            "data": (first.ctypes.data, True),  # the address, and that it is read-only
        }


def view_adjacent_columns(columns: Sequence[Floats]) -> Floats | None:
    """Return a read-only, column-major view of `columns`, or None unless each begins where the previous one ends."""
    first = columns[0]
    for index, column in enumerate(columns):
        has_same_layout = column.flags.c_contiguous and (column.shape, column.dtype) == (first.shape, first.dtype)
        if not has_same_layout or column.ctypes.data != first.ctypes.data + index * first.nbytes:
            return None
    return np.asarray(_AdjacentColumns(columns))
