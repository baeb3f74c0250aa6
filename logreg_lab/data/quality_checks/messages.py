"""Phrases and suggested fixes that several checks share."""

from collections.abc import Iterable

from logreg_core.arrays import Bools, Ints
from logreg_core.naming import format_list
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.errors import SuggestedFix
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.readers.cells import format_cells


def describe_cells(column: ColumnProfile, rows: Bools | Ints, max_count: int = 3) -> str:
    """List the commonest cells of `column` in `rows`, each with its row count."""
    cells = column.cells.filter(rows) if rows.dtype == bool else column.cells.take(rows)
    counts = sorted(format_cells(cells).value_counts().to_pylist(), key=lambda entry: -entry["counts"])
    return format_list(
        [f"{quote_text(entry['values'])} ({format_count(entry['counts'], 'row')})" for entry in counts], max_count
    )


def suggest_missing(column_name: str, values: Iterable[str], text: str = "Yes, it means not recorded") -> SuggestedFix:
    """Return the answer that treats `values` in the column as missing."""
    return SuggestedFix(text, {ColumnConfig.missing: tuple((column_name, value) for value in values)})


def suggest_keep(column_name: str, text: str = "No, it is a real value") -> SuggestedFix:
    """Return the answer that uses the column as it is written."""
    return SuggestedFix(text, {ColumnConfig.keep: (column_name,)})


def suggest_exclude(column_name: str, text: str = "Leave it out") -> SuggestedFix:
    """Return the answer that leaves the column out of the model."""
    return SuggestedFix(text, {ColumnConfig.exclude: (column_name,)})
