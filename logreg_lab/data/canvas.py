"""The blank canvas: a sample that starts with no rows, and that stays in use while it cannot be fitted."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from logreg_lab.data.dataset import Dataset
from logreg_lab.data.editing import get_editable_rows, replace_rows
from logreg_lab.data.schema import ColumnSchema, Label
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table
from logreg_lab.readers.table import Table

CANVAS_NAME = "Blank canvas"
CANVAS_CONTENT = b"x1,x2,y\n"
CANVAS_RANGE = (0.0, 10.0)  # of both axes
MISSING_CLASS_MESSAGE = "The blank canvas needs a point of each class. Add points on the Train page."

_CLASS_CELLS = ("0", "1")


def read_canvas_table(content: bytes, options: ReadOptions) -> Table:
    """Return the table with the header `content` and no rows. `read_table` requires a row, so one is read first.

    Of `options`, only the column names apply, because the canvas always has three columns with decimal points.
    """
    table = read_table(content + b"0,0,0\n", ReadOptions(rename=options.rename))
    return replace(replace_rows(table, ()), description=table.description)


def has_both_classes(table: Table) -> bool:
    """Return whether the label of the canvas `table` has two or more values."""
    return len(set(table.columns[-1].cells.to_pylist()) - {""}) >= len(_CLASS_CELLS)


def read_canvas_points(table: Table) -> Dataset:
    """Return the rows of the canvas `table` that can be drawn. Unlike `build_dataset`, this needs no class."""
    points = []
    for row in get_editable_rows(table):
        x1, x2, label = row.cells
        with suppress(ValueError):
            points.append((float(x1), float(x2), _CLASS_CELLS.index(label), row.line_number))
    values = np.reshape(points, (-1, 4))
    values = values[np.isfinite(values).all(axis=1)]
    *feature_names, label_name = (column.name for column in table.columns)
    return Dataset(
        X=values[:, :2],
        y=values[:, 2],
        label=Label(label_name, positive=_CLASS_CELLS[1:], negative=_CLASS_CELLS[:1]),
        features=tuple(map(ColumnSchema, feature_names)),
        lines=values[:, 3].astype(np.intp),
    )
