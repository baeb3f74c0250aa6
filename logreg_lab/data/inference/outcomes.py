"""Read each row's outcome: one case, a count of cases, events among trials, or a case with a sampling weight."""

from dataclasses import dataclass, field

import numpy as np

from logreg_core.arrays import Bools, Floats
from logreg_lab.data.cells.numbers import find_ambiguous_cells
from logreg_lab.data.encoding import explain_unusable_cells
from logreg_lab.data.inference.classes import infer_classes
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile, ask_decimal_mark
from logreg_lab.data.schema import Label
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text

MAX_CASES = 1e15  # whole numbers are exact up to here


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcome of each row of the table."""

    label: Label
    y: Floats  # the share of the row's cases that are positive
    weights: Floats | None = None
    reasons: dict[str, Bools] = field(default_factory=dict)  # the rows that have no usable outcome


def read_outcomes(table: TableProfile, label_column: ColumnProfile, is_complete: Bools) -> Outcomes:
    """Read the label and any counts or weights. The classes are inferred from the `is_complete` rows."""
    config = table.config
    if name := config.trials or config.failures:
        return _read_events(table, label_column, table.get_column(name), is_complete)
    weights, reasons = None, dict[str, Bools]()
    if name := config.count or config.weight:
        weights, reasons = _read_counts_or_weights(table, table.get_column(name), is_count=bool(config.count))
        reasons[f"{quote_text(name)} is 0"] = weights == 0
        is_complete = is_complete & (weights > 0)
    label = infer_classes(label_column, is_complete, config)
    classes = dict.fromkeys(label.positive, 1.0) | dict.fromkeys(label.negative, 0.0)
    levels = label_column.levels
    y = np.array([*(classes.get(level, np.nan) for level in levels.names), np.nan])[levels.indices]
    reasons |= explain_unusable_cells(label_column.name, label_column.cells, np.isnan(y), "one of the chosen classes")
    return Outcomes(label, y, weights, reasons)


def convert_proportions(proportions: Floats, trials: Floats) -> Floats | None:
    """Return the event counts that `proportions` (or percentages) of `trials` imply.

    Return None if `proportions` are all whole numbers, are out of range, or do not give whole counts within rounding.
    """
    if not (proportions % 1 > 0).any() or np.fmin.reduce(proportions) < 0 or np.fmax.reduce(proportions) > 100:
        return None
    scale, tolerance = (1, 0.0051) if np.fmax.reduce(proportions) <= 1 else (100, 0.00051)
    unrounded = proportions / scale * trials
    events: Floats = np.round(unrounded)
    return None if (np.abs(unrounded - events) > tolerance * trials).any() else events


def may_hold_thousands(column: ColumnProfile) -> bool:
    """Return whether `column` has fractions, and they are all like 1.250, which may be 1,250."""
    if not column.is_numeric or column.options.is_mark_chosen or column.metadata.declared_type == "number":
        return False
    has_fraction = column.values % 1 > 0
    return bool(has_fraction.any() and find_ambiguous_cells(column.cells.filter(has_fraction)).all())


def check_count_notation(table: TableProfile, column: ColumnProfile) -> None:
    """Ask for the decimal mark if the other mark would make whole numbers of the counts in `column`."""
    if may_hold_thousands(column):
        ask_decimal_mark(table, column)


def _reject_rows(table: TableProfile, column: ColumnProfile, is_invalid: Bools, problem: str) -> None:
    """Raise `InputError` if any row `is_invalid`, naming the first such cell of `column` and its `problem`."""
    if is_invalid.any():
        raise InputError(f"{table.describe_cell(column, int(is_invalid.argmax()))}, {problem}.")


def _read_counts_or_weights(
    table: TableProfile, column: ColumnProfile, is_count: bool
) -> tuple[Floats, dict[str, Bools]]:
    """Return the values of `column`, and its unusable rows by reason. Raise `InputError` for an invalid number."""
    values = column.values
    _reject_rows(table, column, values < 0, "which cannot be below 0")
    if is_count:
        check_count_notation(table, column)
        _reject_rows(table, column, values % 1 > 0, "but a count is a whole number")
        _reject_rows(table, column, np.nancumsum(values) > MAX_CASES, "which brings the cases past the limit of 1e15")
    return values, explain_unusable_cells(column.name, column.cells, column.lacks_value, "a number")


def _read_events(table: TableProfile, column: ColumnProfile, other: ColumnProfile, is_complete: Bools) -> Outcomes:
    """Return the outcomes for the event counts or proportions in `column`, with the trials or failures in `other`."""
    config, name = table.config, quote_text(column.name)
    if config.positive or config.negative:
        raise InputError(f"{name} counts events, so it has no positive or negative values to choose.")
    other_counts, other_reasons = _read_counts_or_weights(table, other, is_count=True)
    converted = convert_proportions(column.values, other_counts) if config.trials else None
    events, reasons = _read_counts_or_weights(table, column, is_count=converted is None)
    events = events if converted is None else converted
    trials = other_counts if config.trials else events + other_counts
    _reject_rows(table, column, events > trials, f"which is more than that row's trials in {quote_text(other.name)}")
    is_usable = is_complete & (trials > 0) & ~np.isnan(events)
    if not 0 < events[is_usable].sum() < trials[is_usable].sum():
        raise InputError(f"{name} counts all of the usable cases or none. Two classes are needed.")
    negative = other.name if config.failures else f"not {column.name}"
    label = Label(column.name, (column.name,), (negative,), config.rename_class)
    return Outcomes(
        label, events / np.maximum(trials, 1), trials, reasons | other_reasons | {"it has no trials": trials == 0}
    )
