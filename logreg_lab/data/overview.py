"""The schema as the Data page shows it, with a histogram for each column, and the list of dropped rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.naming import format_list
from logreg_lab import limits
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.roles import BY_CHOICE, FEATURE, LABEL, LEFT_OUT, select_features, select_label
from logreg_lab.data.inference.table_profile import TableProfile, profile_table
from logreg_lab.data.schema import ColumnType
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_count, format_number, truncate_text
from logreg_lab.number_grammar import DECIMAL_MARKS
from logreg_lab.readers.table import Table
from logreg_lab.readers.text import MISSING_MARKERS

HISTOGRAM_BINS = 12
MAX_LISTED_LEVELS = 4


@dataclass(frozen=True)
class ColumnOverview:
    """One row of the Data page's table of columns."""

    name: str
    role: str
    type: ColumnType
    missing_count: int
    histogram: list[int]  # of a sample of the rows; for a category, of its commonest levels
    values: str  # the range or the levels, or why the column is left out
    notation: str  # the decimal mark, unit and missing-value codes


def describe_columns(table: Table, config: ColumnConfig, dataset: Dataset | None) -> list[ColumnOverview]:
    """Describe each column. Without `dataset`, as while a question is open, show the roles as far as they are known."""
    profile = profile_table(table, config)
    label, exclusion_reasons = _find_roles(profile, dataset)
    roles = {name: setting.label for setting, name in config.grouping.items()}
    roles |= dict.fromkeys(exclusion_reasons, LEFT_OUT)
    references = (
        {feature.column: feature.levels[0] for feature in dataset.features if feature.levels} if dataset else {}
    )

    def describe(column: ColumnProfile) -> ColumnOverview:
        role = LABEL if column is label else roles.get(column.name, FEATURE)
        is_category = profile.is_category(column) or (role == LABEL and not config.counts_events)
        missing_count, histogram, values = _summarize_levels(column) if is_category else _summarize_numbers(column)
        if column.name in references:
            values += f"; reference {truncate_text(references[column.name], 16)}"
        if column.name in exclusion_reasons:
            values = f"Left out: {exclusion_reasons[column.name]}"
        column_type: ColumnType = "category" if is_category else "number"
        notation = _describe_notation(column, is_category)
        return ColumnOverview(column.name, role, column_type, missing_count, histogram, values, notation)

    return [describe(column) for column in profile.columns]


def _find_roles(table: TableProfile, dataset: Dataset | None) -> tuple[ColumnProfile | None, dict[str, str]]:
    """Return the label, or None if undecided, and each excluded column's reason. Without `dataset`, infer them."""
    if dataset:
        return table.get_column(dataset.label.column), dataset.left_out
    try:
        label = select_label(table)
    except InputError:
        label = None
    try:
        return label, select_features(table, label)[1]
    except InputError:
        return label, dict.fromkeys(table.config.exclude, BY_CHOICE)


def _describe_notation(column: ColumnProfile, is_category: bool) -> str:
    """Return a short list of the decimal mark, unit, missing-value codes and zero codes that `column` uses."""
    parts, schema = [], None if is_category else column.number_schema
    if schema and schema.decimal_mark:
        has_decimals = pc.any(pc.match_substring(column.sample.cells, DECIMAL_MARKS[schema.decimal_mark])).as_py()
        if has_decimals or schema.has_thousands_separator:
            parts.append(f"decimal {schema.decimal_mark}")
    if schema and (schema.percent or schema.unit):
        parts.append("45% is 0.45" if schema.percent else f"in {truncate_text(schema.unit or '', 12)}")
    for description, values in (("missing", column.options.missing), ("zero", column.options.zeros)):
        if values:
            parts.append(f"{description}: {', '.join(truncate_text(value, 12) for value in values)}")
    return "; ".join(parts)


def _summarize_numbers(column: ColumnProfile) -> tuple[int, list[int], str]:
    """Return the missing count, the histogram of a sample, and the range as text, for the numeric `column`."""
    sample, missing_count = column.sample.values[~column.sample.lacks_value], int(column.lacks_value.sum())
    if not len(sample):
        return missing_count, [], ""
    histogram = np.histogram((sample - sample.min()) / (np.ptp(sample) or 1), HISTOGRAM_BINS, (0, 1))[0]
    return missing_count, histogram.tolist(), " to ".join(map(format_number, column.value_range))


def _summarize_levels(column: ColumnProfile) -> tuple[int, list[int], str]:
    """Return the missing count, the counts of the commonest levels, and the levels or their number as text."""
    if not column.has_at_most(limits.TERMS.maximum):  # normalizing every cell of an id column would be slow
        is_blank = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(column.cells)), pa.array(MISSING_MARKERS))
        return pc.sum(is_blank).as_py(), [], f"over {limits.TERMS.maximum} values"
    levels = column.levels
    counts, names = levels.row_counts, [truncate_text(name, 16) for name in levels.names]
    histogram = counts if len(counts) <= HISTOGRAM_BINS else np.sort(counts)[::-1][:HISTOGRAM_BINS]
    values = format_list(names) if len(names) <= MAX_LISTED_LEVELS else format_count(len(names), "value")
    return int((levels.indices < 0).sum()), histogram.tolist(), values


def list_dropped_rows(table: Table, dataset: Dataset) -> pa.Table:
    """Return each dropped row's line number, the reason, and its cells, in file order."""
    lines = np.concatenate([*dataset.dropped.values()])
    reason_indices = np.repeat(np.arange(len(dataset.dropped)), [len(own) for own in dataset.dropped.values()])
    order = np.argsort(lines)
    rows = np.searchsorted(table.line_numbers, lines[order])
    arrays = [pa.array(lines[order]), pa.array([*dataset.dropped]).take(reason_indices[order])]
    names = ["Line", "Dropped because", *(column.name for column in table.columns)]
    return pa.Table.from_arrays([*arrays, *(column.cells.take(rows) for column in table.columns)], names)
