"""Convert the edits made on a plot to changes of a table's rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.editing import EditableRow, EditableRows, make_inferences_explicit
from logreg_lab.number_grammar import DECIMAL_MARKS
from logreg_lab.readers.table import Table

# A coordinate has enough decimals for this many positions along its axis, which is about one per pixel.
_MIN_AXIS_POSITIONS = 300
# A number such as 1.234 can also be read as 1234, so it gets one more decimal.
_AMBIGUOUS_DECIMAL_COUNT = 3


@dataclass(frozen=True)
class CoordinateFormat:
    """The column of one coordinate, and the notation of its cells."""

    column_index: int
    decimal_count: int
    decimal_mark: str

    def format_cell(self, value: float) -> str:
        """Return the cell text for `value`."""
        return f"{value:z.{self.decimal_count}f}".replace(".", self.decimal_mark)


@dataclass(frozen=True)
class PointFormat:
    """How a point is written as a row of one table."""

    coordinates: tuple[CoordinateFormat, ...]  # one for each feature
    class_cells: tuple[tuple[str, ...], ...]  # for each class, a row that is empty except for its label

    def add_point(self, rows: EditableRows, line_number: int, label: int, position: Sequence[float]) -> EditableRows:
        """Return `rows` with a last row of the class `label` at `position`, unless `line_number` is not the highest."""
        if rows and line_number <= rows[-1].line_number:
            return rows
        return *rows, self._set_position(EditableRow(line_number, self.class_cells[label]), position)

    def move_point(self, rows: EditableRows, line_number: int, position: Sequence[float]) -> EditableRows:
        """Return `rows` with the row `line_number` at `position`. Its other cells are kept."""
        return tuple(self._set_position(row, position) if row.line_number == line_number else row for row in rows)

    def _set_position(self, row: EditableRow, position: Sequence[float]) -> EditableRow:
        cells = list(row.cells)
        for coordinate, value in zip(self.coordinates, position, strict=False):  # one feature has no second coordinate
            cells[coordinate.column_index] = coordinate.format_cell(value)
        return replace(row, cells=tuple(cells))


def build_point_format(table: Table, dataset: Dataset, axis_spans: Sequence[float]) -> PointFormat:
    """Return the format of new points in `table`. `axis_spans` has the length of each feature's axis."""
    column_names = [column.name for column in table.columns]
    coordinates = tuple(
        CoordinateFormat(
            column_names.index(feature.column), _count_decimals(span), DECIMAL_MARKS[feature.decimal_mark or "point"]
        )
        for feature, span in zip(dataset.features, axis_spans, strict=True)
    )
    label_cells = (_find_label_cell(table, dataset, label) for label in (0, 1))
    class_cells = (tuple(cell if name == dataset.label.column else "" for name in column_names) for cell in label_cells)
    return PointFormat(coordinates, tuple(class_cells))


def build_editing_config(column_config: ColumnConfig, table: Table, dataset: Dataset) -> ColumnConfig:
    """Return `column_config` with choices under which a point raises no question and changes no role or type."""
    # A declared category with two values is read as numbers, and a third value would change that.
    declared_categories = [
        feature.column
        for feature in dataset.features
        if table.get_column(feature.column).metadata.declared_type == "category"
    ]
    numeric = tuple(dict.fromkeys([*column_config.numeric, *declared_categories]))
    explicit = make_inferences_explicit(column_config, dataset)
    # A canvas without a model has both features in `dataset`, whichever of them were chosen.
    return replace(explicit, features=column_config.features or explicit.features, numeric=numeric, as_is=True)


def _count_decimals(axis_span: float) -> int:
    """Return the number of decimals of a coordinate on an axis of length `axis_span`."""
    decimal_count = max(0, math.ceil(math.log10(_MIN_AXIS_POSITIONS / axis_span)))
    return decimal_count + 1 if decimal_count == _AMBIGUOUS_DECIMAL_COUNT else decimal_count


def _find_label_cell(table: Table, dataset: Dataset, label: int) -> str:
    """Return the label cell of a row of the class `label`, or the value of that class if it has no row.

    The two can differ: an empty cell may stand for "no".
    """
    assert dataset.lines is not None
    line_numbers = dataset.lines[dataset.y == label]
    if not len(line_numbers):
        return dataset.label.classes[label]
    row_index = int(np.argmax(table.line_numbers == line_numbers[0]))
    return str(table.get_column(dataset.label.column).cells[row_index].as_py())
