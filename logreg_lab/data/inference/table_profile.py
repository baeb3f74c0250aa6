"""The profiles of a table's columns under the user's choices, each with its decimal mark."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import cast

import numpy as np
import pyarrow.compute as pc

from logreg_core.parallel import map_parallel
from logreg_lab.data.cells.numbers import find_ambiguous_cells
from logreg_lab.data.config import LIMIT_RULES, ColumnConfig
from logreg_lab.data.encoding import map_columns
from logreg_lab.data.inference.decimal_mark import DecimalEvidence, count_decimal_evidence, infer_decimal_mark
from logreg_lab.data.inference.profile import CellOptions, ColumnProfile, sample_cells
from logreg_lab.data.schema import LimitRule
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.formatting import quote_text
from logreg_lab.number_grammar import DECIMAL_MARKS, DecimalMark
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.table import Column, Table

MIN_PARALLEL_ROWS = 20_000
MAX_NOMINAL_LEVELS = 30  # a nominal variable with more distinct numbers is a measurement


@dataclass(frozen=True, eq=False)
class TableProfile:
    """A table, the user's choices about it, and the profile of each column."""

    table: Table
    config: ColumnConfig
    columns: tuple[ColumnProfile, ...]

    def __len__(self) -> int:
        return len(self.table)

    def get_column(self, name: str) -> ColumnProfile:
        """Return the profile of the column called `name`."""
        return self.columns[self.table.columns.index(self.table.get_column(name))]

    @property
    def included_columns(self) -> list[ColumnProfile]:
        """The columns that the user has not excluded. Only these may influence how another column is read."""
        return [column for column in self.columns if column.name not in self.config.exclude]

    def is_category(self, column: ColumnProfile) -> bool:
        """Return whether `column` is categorical: because of its cells, the user's choice or the file's declaration."""
        if column.name in (*self.config.categorical, *dict(self.config.reference)) or not column.is_numeric:
            return True
        if column.metadata.declared_type != "category" or column.name in self.config.numeric:
            return False
        return column.metadata.is_always_category or (
            column.has_at_most(MAX_NOMINAL_LEVELS) and not column.has_at_most(2)
        )

    def describe_cell(self, column: ColumnProfile, row: int) -> str:
        """Return a phrase that gives the line, text and column of one cell."""
        return (
            f"Line {self.table.line_numbers[row]:,} has {quote_text(column.get_cell(row))} in {quote_text(column.name)}"
        )


def profile_table(table: Table, config: ColumnConfig) -> TableProfile:
    """Profile each column of `table`. `config` must use the table's own column names."""
    marks = _infer_decimal_marks(table, config)
    profiles = tuple(
        _get_profile(column, _get_cell_options(column.name, mark, table, config))
        for column, mark in zip(table.columns, marks, strict=True)
    )
    profile = TableProfile(table, config, profiles)
    if len(table) > MIN_PARALLEL_ROWS:
        map_parallel(
            ColumnProfile.precompute, profile.included_columns[::-1]
        )  # the label is slowest, and is usually last
    return profile


def is_in_use(name: str, config: ColumnConfig) -> bool:
    """Return whether the column `name` may end up in the model."""
    if name == config.label or name in config.grouping.values():
        return True
    return name not in config.exclude and (config.features is None or name in config.features)


def check_decimal_mark(table: TableProfile, column: ColumnProfile) -> None:
    """Ask for the decimal mark if the file does not settle it and `column` has a number that depends on it."""
    if column.options.decimal_mark is None:
        ask_decimal_mark(table, column)


def ask_decimal_mark(table: TableProfile, column: ColumnProfile) -> None:
    """Raise `AmbiguousInputError` about the first number in `column` that is like 1,234, if there is one."""
    rows = np.flatnonzero(find_ambiguous_cells(column.cells))[:1].tolist()
    if not rows:
        return
    cell = column.get_cell(rows[0]).strip()
    as_fraction, as_thousands = cell.replace(",", "."), cell.replace(",", "").replace(".", "")
    marks = ("comma", "point") if "," in cell else ("point", "comma")
    raise AmbiguousInputError(
        f"{table.describe_cell(column, rows[0])}, which could be {as_fraction} or {as_thousands}."
        f"{_describe_rare_notation(table, column)} Choose the decimal mark.",
        SuggestedFix(f"It is {as_fraction}", {ReadOptions.decimal: marks[0]}),
        SuggestedFix(f"It is {as_thousands}", {ReadOptions.decimal: marks[1]}),
    )


def _describe_rare_notation(table: TableProfile, column: ColumnProfile) -> str:
    """Return a sentence on the first number in `column` whose mark is unambiguous, as a possible typo, or ""."""
    notation = column.parsed.notation
    rows = np.flatnonzero(notation.has_mark & ~notation.is_ambiguous)[:1].tolist() if notation else []
    return f" {table.describe_cell(column, rows[0])}, which may be a typo." if rows else ""


def _get_cached[T](column: Column, name: str, key: Hashable, compute: Callable[[], T]) -> T:
    """Return `compute()`, reusing the value that `column` holds under `name` if it was computed for the same `key`."""
    entry = cast(tuple[Hashable, T] | None, column.cache.get(name))
    if entry is None or entry[0] != key:
        entry = column.cache[name] = key, compute()
    return entry[1]


def _get_profile(column: Column, options: CellOptions) -> ColumnProfile:
    """Return the profile of `column` under `options`. It is cached on `column`, as is the parsing that it reuses."""
    base_options = CellOptions(options.decimal_mark, options.is_mark_chosen)
    base = _get_cached(column, "base profile", base_options, lambda: ColumnProfile(column, base_options))
    return (
        base if options == base_options else _get_cached(column, "profile", options, lambda: base.with_options(options))
    )


def _get_cell_options(name: str, mark: DecimalMark | None, table: Table, config: ColumnConfig) -> CellOptions:
    limit_rule = dict(config.limit).get(name)
    if limit_rule not in (None, *LIMIT_RULES):
        raise InputError(
            f"For limits in {quote_text(name)}, the rule must be “limit”, “half” or “drop”, "
            f"not {quote_text(str(limit_rule))}."
        )
    return CellOptions(
        mark,
        table.decimal_mark is not None,
        dict(config.unit).get(name),
        cast(LimitRule | None, limit_rule),
        config.get_values(ColumnConfig.missing, name),
        config.get_values(ColumnConfig.zero, name),
    )


def _infer_decimal_marks(table: Table, config: ColumnConfig) -> list[DecimalMark | None]:
    """Return each column's mark. The columns that are in use pool their evidence."""
    text_columns = [column for column in table.columns if not column.metadata.declared_type]
    marks: dict[Column, DecimalMark | None]
    if table.decimal_mark:
        marks = dict.fromkeys(text_columns, table.decimal_mark)
    elif table.separator == "comma" and not any(map(_has_comma, text_columns)):
        marks = {}
    else:
        evidence = dict(zip(text_columns, map_columns(_get_decimal_evidence, text_columns, len(table)), strict=True))
        pooled = sum((evidence[column] for column in text_columns if is_in_use(column.name, config)), DecimalEvidence())
        marks = {}
        for column, own in evidence.items():
            others = pooled - own if is_in_use(column.name, config) else pooled
            marks[column] = infer_decimal_mark(own, others, table.separator)
    return [marks.get(column, "point") for column in table.columns]


def _has_comma(column: Column) -> bool:
    """Return whether any sampled cell of `column` contains a comma."""
    return bool(pc.any(pc.match_substring(sample_cells(column.cells), DECIMAL_MARKS["comma"])).as_py())


def _get_decimal_evidence(column: Column) -> DecimalEvidence:
    return _get_cached(column, "decimal evidence", None, lambda: count_decimal_evidence(sample_cells(column.cells)))
