"""Check the cells that would be treated as missing: dashes that may be values, and blanks that cost many rows."""

import numpy as np
import pyarrow.compute as pc

from logreg_core.arrays import Bools
from logreg_lab.data.cells.missing import find_cells
from logreg_lab.data.cells.words import is_dash
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.exclusion import is_tick_box
from logreg_lab.data.inference.label import MAX_CLASSES
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import suggest_exclude, suggest_keep, suggest_missing
from logreg_lab.errors import AmbiguousInputError, SuggestedFix
from logreg_lab.formatting import format_count, quote_text

MIN_DASH_COUNT = 3
MIN_DASH_SHARE = 0.1  # a share of dashes that would be unusually high for missing values
MAX_GAP_TO_ZERO = 0.1  # of a column's range, for zero to be a natural value of it
MIN_GROUP_ROWS = 4


def check_dashes(table: TableProfile, column: ColumnProfile) -> None:
    """Raise `AmbiguousInputError` if the dashes in `column` could mean zero or none instead of a missing value."""
    is_count = table.config.holds_case_counts(column.name)  # there, even one dash would drop a whole group
    is_category = table.is_category(column) and not is_count
    if is_category and not column.has_at_most(MAX_CLASSES):
        return
    is_dashed = find_cells(column.cells, column.levels.indices < 0 if is_category else column.lacks_number, is_dash)
    dash_count = int(np.count_nonzero(is_dashed))
    if dash_count < (1 if is_count else MIN_DASH_COUNT) or column.has_at_most(0):
        return
    are_common = dash_count >= MIN_DASH_SHARE * len(table)
    if is_category:
        is_doubtful = are_common and column.levels.find_index("no") is None and column.levels.find_index("neg") is None
    else:
        low, high = column.value_range
        has_accounting_format = pc.any(pc.match_substring_regex(column.cells.filter(is_dashed), r"[$€£¥]|  ")).as_py()
        is_zero_natural = low <= MAX_GAP_TO_ZERO * (high - low)
        is_doubtful = not (column.values == 0).any() and (has_accounting_format or are_common or is_zero_natural)
    if is_doubtful or is_count:
        meaning = "“none”" if is_category else "zero"
        raise AmbiguousInputError(
            f"{quote_text(column.name)} has “-” in {format_count(dash_count, 'row')}. "
            f"Does it mean {meaning}, or “not recorded”?",
            SuggestedFix(f"It means {meaning}", {ColumnConfig.zero: ((column.name, "-"),)}),
            suggest_missing(column.name, ["-"], "It means not recorded"),
        )


def check_blank_cells(
    table: TableProfile, label: ColumnProfile, features: list[ColumnProfile], blank_rows: dict[str, Bools]
) -> None:
    """Raise `AmbiguousInputError` if blanks would drop over half of all rows, or of one class.

    `blank_rows` maps each feature's name to its blank rows. Empty rows in a table of tick boxes also raise it.
    """
    _check_empty_rows(table, label, features)
    config = table.config
    if not any(rows.any() and not config.is_confirmed(name) for name, rows in blank_rows.items()):
        return
    groups = {"rows": np.ones(len(table), dtype=bool)}
    if not config.counts_events and label.has_at_most(MAX_CLASSES):
        levels = label.levels
        groups = {"rows": levels.indices >= 0}
        for index, level in enumerate(levels.names):
            groups[f"rows with {quote_text(level)} in {quote_text(label.name)}"] = levels.indices == index
    is_dropped = np.any([*blank_rows.values()], axis=0)
    for description, rows in groups.items():
        costliest = max(blank_rows, key=lambda name: (blank_rows[name] & rows).sum())
        dropped_count, row_count = (is_dropped & rows).sum(), rows.sum()
        if row_count >= MIN_GROUP_ROWS and dropped_count > row_count / 2 and not config.is_confirmed(costliest):
            raise AmbiguousInputError(
                f"Blank cells would drop {dropped_count:,} of the {row_count:,} {description}. "
                f"{quote_text(costliest)} is blank in {(blank_rows[costliest] & rows).sum():,} of them. "
                "What should be done?",
                suggest_exclude(costliest, f"Leave out {quote_text(costliest)}"),
                SuggestedFix("Fill in the blanks", {ColumnConfig.impute: True}),
                suggest_keep(costliest, "Drop those rows"),
            )


def _check_empty_rows(table: TableProfile, label: ColumnProfile, features: list[ColumnProfile]) -> None:
    """Raise `AmbiguousInputError` if a table of only tick boxes has skipped rows, which may be cases with no tick."""
    skipped_count = int((~table.table.is_data_row).sum())
    if not skipped_count or table.config.is_confirmed(label.name):
        return
    if all(map(is_tick_box, (label, *features))) and not any(column.is_numeric for column in table.columns):
        raise AmbiguousInputError(
            f"{format_count(skipped_count, 'row')} would be skipped as empty or as notes, "
            f"but a case with no box ticked "
            "looks the same. If they are cases, add a column that numbers the rows.",
            suggest_keep(label.name, "They are not cases"),
        )
