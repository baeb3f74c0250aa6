"""Write down what was inferred about each column as its `ColumnSchema`."""

from dataclasses import replace
from typing import cast

import numpy as np

from logreg_core.arrays import Bools
from logreg_core.naming import format_list
from logreg_lab.data.cells.words import BLANK_LEVEL
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.schema import ColumnSchema, Role
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text


def describe_feature(table: TableProfile, column: ColumnProfile, rows: Bools) -> ColumnSchema:
    """Return the schema of a feature. A category has only the levels that occur in `rows`."""
    labels = column.metadata.value_labels if column.metadata.has_label_cells else {}
    if not table.is_category(column):
        magnitudes, codes = _measure_magnitudes(column), tuple(labels.items())
        return replace(column.number_schema, separator=table.table.separator, magnitudes=magnitudes, codes=codes)
    levels = column.levels
    names = [name for name, count in zip(levels.names, levels.count_rows(rows), strict=True) if count]
    if (levels.indices[rows] < 0).any() and BLANK_LEVEL not in names:
        names.append(BLANK_LEVEL)
    if (reference := dict(table.config.reference).get(column.name)) is not None:
        index = levels.find_index(reference)
        first = reference if index is None else levels.names[index]
        if first not in names:
            available = format_list([*map(quote_text, names)], max_items=12)
            raise InputError(
                f"{quote_text(column.name)} has no level {quote_text(reference)} in the usable rows. "
                f"It has {available}."
            )
        names.sort(key=lambda name: name != first)
    indices = {code: levels.find_index(label) for code, label in labels.items()}
    return ColumnSchema(
        column.name,
        tuple(names),
        original_name=column.original_name,
        decimal_mark=column.options.decimal_mark,
        separator=table.table.separator,
        missing=column.options.missing,
        codes=tuple((code, levels.names[index]) for code, index in indices.items() if index is not None),
    )


def describe_other_columns(
    table: TableProfile, label: ColumnProfile, exclusion_reasons: dict[str, str]
) -> tuple[ColumnSchema, ...]:
    """Return the schemas of the label, the counts or weights, and the columns that are left out, in table order."""
    roles = {name: cast(Role, setting.label) for setting, name in table.config.grouping.items()}
    schemas = []
    for column in table.columns:
        if column.name in exclusion_reasons:
            reason, is_text = exclusion_reasons[column.name], not column.is_numeric
            schemas.append(ColumnSchema(column.name, role="left out", exclusion_reason=reason, is_text=is_text))
        elif column is label and not table.config.counts_events:
            schemas.append(ColumnSchema(column.name, column.levels.names, "label", missing=column.options.missing))
        elif column is label or column.name in roles:
            schemas.append(replace(column.number_schema, role=roles.get(column.name, "label")))
    return tuple(schemas)


def _measure_magnitudes(column: ColumnProfile) -> tuple[float, float] | None:
    """Return the smallest nonzero and the largest absolute value in `column`, or None if it has no nonzero number.

    A smallest value of at most 1 may come from the sample alone.
    """
    low, high = column.value_range
    if np.isnan(low) or low == high == 0:
        return None
    # A number with two readings is at least 1, so the exact minimum of a plain column matters only above 1.
    for profile in (column.sample, column):
        if low > 0 and profile is column:
            return low, high
        magnitudes = np.abs(profile.values)
        smallest = float(magnitudes.min(initial=np.inf, where=magnitudes > 0))
        if smallest <= 1 and column.values is column.written_values:
            break
    return smallest, max(-low, high)
