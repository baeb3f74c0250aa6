"""Apply the user's edits to a small table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.readers.table import Table

MAX_EDITABLE_ROWS = 1_000
MAX_EDITABLE_COLUMNS = 100


@dataclass(frozen=True)
class EditableRow:
    """One row of cell texts, with its line number in the file."""

    line_number: int
    cells: tuple[str, ...]
    is_misaligned: bool = False


type EditableRows = tuple[EditableRow, ...]


def is_editable(table: Table) -> bool:
    """Return whether `table` is small enough for the row editor."""
    return len(table) <= MAX_EDITABLE_ROWS and len(table.columns) <= MAX_EDITABLE_COLUMNS


def get_editable_rows(table: Table) -> EditableRows:
    """Return the rows of `table` in the form that the row editor changes."""
    cells = zip(*(column.cells.to_pylist() for column in table.columns), strict=True)
    return tuple(map(EditableRow, table.line_numbers.tolist(), cells, table.is_misaligned.tolist(), strict=True))


def apply_edits(rows: EditableRows, column_count: int, edits: dict[str, Any]) -> EditableRows:
    """Apply the `edited_rows`, `added_rows` and `deleted_rows` in `edits`. Rows and cells are keyed by index."""

    def edit_row(row: EditableRow, cells: dict[str, str | None] | None) -> EditableRow:
        if not cells:
            return row
        return EditableRow(row.line_number, tuple(cells.get(str(j), cell) or "" for j, cell in enumerate(row.cells)))

    kept = [edit_row(row, edits["edited_rows"].get(i)) for i, row in enumerate(rows) if i not in edits["deleted_rows"]]
    added = enumerate(edits["added_rows"], 1 + (rows[-1].line_number if rows else 0))
    return (*kept, *(edit_row(EditableRow(line_number, ("",) * column_count), cells) for line_number, cells in added))


def make_inferences_explicit(column_config: ColumnConfig, dataset: Dataset) -> ColumnConfig:
    """Return `column_config` with the label, features and classes of `dataset`, so that an edit cannot change them."""
    label = dataset.label
    feature_names = tuple(feature.column for feature in dataset.features)
    column_config = replace(column_config, label=label.column, features=feature_names)
    if dataset.groups is None:
        column_config = replace(column_config, positive=label.positive, negative=label.negative)
    return column_config


def replace_rows(table: Table, rows: EditableRows) -> Table:
    """Return `table` with `rows` in place of its own."""
    arrays = [pa.array([row.cells[j] for row in rows], pa.string()) for j in range(len(table.columns))]
    return replace(
        table,
        columns=tuple(
            replace(column, cells=cells, cache={}) for column, cells in zip(table.columns, arrays, strict=True)
        ),
        line_numbers=np.array([row.line_number for row in rows], dtype=np.intp),
        is_misaligned=np.array([row.is_misaligned for row in rows], dtype=bool),
        source_rows=pa.Table.from_arrays(arrays, table.source_rows.column_names),
        is_data_row=np.ones(len(rows), dtype=bool),
        description=f"{table.description}, then edited here",
    )
