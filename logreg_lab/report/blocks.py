"""The block types that an analysis is presented in. The app, the CLI and the HTML report each render all of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from logreg_lab.data.csv_writer import to_csv
from logreg_lab.plots.panel import Panel
from logreg_lab.report.number_formats import Formatter

# "info" says what is omitted and why. "warning" says why a result should not be trusted.
# Each style is also a CSS class in page.css.
type TextStyle = Literal["plain", "heading", "item", "note", "info", "warning"]


@dataclass(frozen=True)
class TextBlock:
    """A paragraph, heading or list item of plain text, with no markup."""

    text: str
    style: TextStyle = "plain"


@dataclass(frozen=True, eq=False)
class TableBlock:
    """A table. A column that has a formatter holds numbers, with NaN for an empty cell. Any other holds text."""

    name: str
    columns: Mapping[str, Any]
    formatters: Mapping[str, Formatter] = field(default_factory=dict)
    note: str = ""
    # Whether adjacent rows with the same first cell form a group. It shows that cell once, and cannot be sorted.
    is_grouped: bool = False
    csv_columns: Mapping[str, Any] | None = None  # replace `columns` in the CSV, where a cell shows several numbers

    @property
    def file_name(self) -> str:
        """The name of the table's CSV download."""
        return f"{self.name.lower().replace(' ', '-')}.csv"

    def format_rows(self) -> list[tuple[str, ...]]:
        """Return the rows with every cell as display text."""
        first, *others = map(self._format_column, self.columns)
        if self.is_grouped:
            first = ["" if cell == previous else cell for previous, cell in pairwise(["", *first])]
        return list(zip(first, *others, strict=True))

    def _format_column(self, name: str) -> list[str]:
        """Return the cells of the column `name` as display text. A NaN becomes an empty string."""
        cells = self.columns[name]
        if name not in self.formatters:
            return list(cells)
        return ["" if math.isnan(cell) else self.formatters[name](cell) for cell in cells]

    def to_csv(self) -> bytes:
        """Return the table as CSV, with the numbers at full precision."""
        columns = self.csv_columns or self.columns
        return to_csv(pa.table({name: pa.array(cells, from_pandas=True) for name, cells in columns.items()}))


class Metric(NamedTuple):
    """A named number, with a short explanation."""

    name: str
    value: float
    formatter: Formatter
    description: str
    csv_name: str = ""  # replaces `name` in the CSV download

    @property
    def text(self) -> str:
        """The formatted value."""
        return self.formatter(self.value)


@dataclass(frozen=True, eq=False)
class MetricsBlock:
    """A group of metrics under a title."""

    name: str  # of the CSV download
    title: str
    metrics: Sequence[Metric]

    @property
    def table(self) -> TableBlock:
        """The metrics as a table, for the CSV download."""
        columns = {
            "Measure": [metric.csv_name or metric.name for metric in self.metrics],
            "Value": [float(metric.value) for metric in self.metrics],
            "Meaning": [metric.description for metric in self.metrics],
        }
        return TableBlock(self.name, columns)


@dataclass(frozen=True, eq=False)
class RowBlock:
    """Blocks laid out side by side if there is room, wrapping after `column_count` of them."""

    blocks: Sequence[Block]
    column_count: int = 2


type Block = TextBlock | TableBlock | MetricsBlock | Panel | RowBlock
