"""The import summary: what was done with a file, in plain sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.data.cells.numbers import find_ambiguous_cells
from logreg_lab.data.cells.units import PERCENT, is_convertible
from logreg_lab.data.cells.words import UNTICKED_LEVEL
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.formatting import describe_lines, format_count, quote_text
from logreg_lab.readers.table import Table
lazy from logreg_lab.data.inference.profile import ColumnProfile
lazy from logreg_lab.data.inference.table_profile import TableProfile, profile_table

MAX_LISTED_MERGES = 8


def summarize_reading(table: Table) -> list[str]:
    """Describe the file's format, and the rows and columns that were skipped or hidden."""
    sentences = [f"Read as {table.description}."]
    if table.skipped_lines:
        sentences.append(f"Skipped as titles or notes: {describe_lines(table.skipped_lines)}.")
    if table.hidden_lines:
        sentences.append(f"Hidden in the workbook, and read like the other rows: {describe_lines(table.hidden_lines)}.")
    if hidden_names := [quote_text(column.name) for column in table.columns if column.metadata.is_hidden]:
        sentences.append(
            f"Hidden in the workbook, and read like the other columns: {format_list(hidden_names, max_items=12)}."
        )
    return sentences


def summarize_import(table: Table, config: ColumnConfig, dataset: Dataset) -> list[str]:
    """Describe how `dataset` was built from `table` under `config`."""
    profile = profile_table(table, config.resolve_columns(table))
    features = [(profile.get_column(feature.column), feature) for feature in dataset.features]
    label, (negative, positive) = dataset.label, dataset.label.classes
    sentences = summarize_reading(table)
    if any(feature.levels is None and feature.decimal_mark == "comma" for feature in dataset.features):
        sentences.append("The decimal mark is a comma.")
    sentences += [sentence for column, _ in features if (sentence := _describe_decimal_mark(column))][:1]
    sentences += _describe_missing_values(profile)
    for column, feature in features:
        if feature.levels is None:
            sentences += _describe_numbers(column, feature)
    sentences += _describe_rows(dataset)
    sentences.append(
        f"Label {quote_text(label.column)}: {dataset.count_cases(1):,} {quote_text(positive)} (positive), "
        f"{dataset.count_cases(0):,} {quote_text(negative)} (negative)."
    )
    if dataset.groups is None:
        sentences += _describe_levels(profile.get_column(label.column), table.source_noun)
    for column, feature in features:
        if feature.levels:
            sentences += _describe_levels(column, table.source_noun)
    return [*sentences, *dataset.notes, *_describe_columns(dataset)]


def _describe_decimal_mark(column: ColumnProfile) -> str:
    """Return a sentence on how a number such as 1,234 in `column` was read, or "" if that is not in doubt."""
    sample = column.sample
    if column.options.is_mark_chosen or not column.is_numeric or column.metadata.declared_type == "number":
        return ""
    if column.options.decimal_mark == "point" and sample.parsed.notation is None:
        return ""
    rows = np.flatnonzero(find_ambiguous_cells(sample.cells) & ~sample.lacks_number).tolist()
    if not rows or (column.options.decimal_mark == "point" and "," not in sample.get_cell(rows[0])):
        return ""
    return (
        f"{quote_text(sample.get_cell(rows[0]))} in {quote_text(column.name)} was read as "
        f"{sample.written_values[rows[0]]:.15g}. If that is wrong, choose the decimal mark."
    )


def _describe_missing_values(table: TableProfile) -> Iterator[str]:
    """Yield sentences on the user's missing-value and zero codes, and on each code or drop value that has no match."""
    for column in table.included_columns:
        name, options = quote_text(column.name), column.options
        if matched := [quote_text(value) for value in options.missing if value not in column.unmatched_missing]:
            yield f"In {name}, read {format_list(matched)} as not recorded."
        if column.unmatched_missing:
            unmatched = format_list([*map(quote_text, column.unmatched_missing)])
            yield f"No cell in {name} matches {unmatched}, given as a code for “not recorded”."
        if options.zeros:
            meaning = "a level" if table.is_category(column) else "0"
            yield f"In {name}, read {format_list([*map(quote_text, options.zeros)])} as {meaning}."
    for column_name, value in table.config.drop:
        if not table.get_column(column_name).find_rows(value).any():
            yield f"No cell in {quote_text(column_name)} matches {quote_text(value)}, so no row is dropped for it."


def _describe_numbers(column: ColumnProfile, feature: ColumnSchema) -> Iterator[str]:
    """Yield sentences on how the numeric `column` was read: percentages, units, limits and imputed blanks."""
    name, notation = quote_text(column.name), column.parsed.notation
    if feature.percent:
        yield f"{name} was read as percentages, so that 45% is 0.45."
    elif feature.unit and (column.units.accepted or column.metadata.unit):
        others = [unit for unit in column.units.accepted if unit not in (feature.unit, PERCENT)]
        converted = [quote_text(unit) for unit in others if is_convertible(unit, feature.unit)]
        conversion = f", converting {format_list(converted)}" if converted else ""
        yield f"{name} was read as numbers in {quote_text(feature.unit)}{conversion}."
    if notation and feature.limits in ("limit", "half") and (count := int(np.count_nonzero(notation.limit_signs))):
        meaning = (
            "the limit" if feature.limits == "limit" else "half of the limit after “<”, and otherwise as the limit"
        )
        yield f"In {name}, read {format_count(count, 'cell')} with a limit as {meaning}."
    if feature.fill is not None and (count := int(column.is_blank.sum())):
        yield f"In {name}, filled {format_count(count, 'blank')} with the training rows' median."


def _describe_rows(dataset: Dataset) -> Iterator[str]:
    """Yield sentences on the numbers of used and dropped rows, any counts or weights, and why rows were dropped."""
    row_count = len(dataset.y) if dataset.groups is None else int(dataset.groups[-1]) + 1
    yield f"{format_count(row_count, 'row')} used, {dataset.rows_dropped:,} dropped."
    for role, name in dataset.grouping.items():
        if dataset.is_sampled:
            yield f"They are weighted by {quote_text(name)}, so the standard errors are robust ones."
        else:
            yield (
                f"They stand for {format_count(dataset.count_cases(), 'case')}, with the {role} in {quote_text(name)}."
            )
    yield from describe_dropped_rows(dataset)


def describe_dropped_rows(dataset: Dataset) -> Iterator[str]:
    """Yield a sentence for each reason why rows are not in `dataset`, with their line numbers."""
    for reason, lines in dataset.dropped.items():
        yield f"{format_count(len(lines), 'row')} dropped because {reason}: {describe_lines(lines.tolist())}."


def _describe_levels(column: ColumnProfile, source_noun: str) -> Iterator[str]:
    """Yield sentences on how the categorical `column` was read: declared codes, NA, tick boxes, merged spellings."""
    name, levels = quote_text(column.name), column.levels
    if column.metadata.declared_type == "category" and column.is_numeric:
        yield f"The {source_noun} declares the codes in {name} to be categories."
    if levels.find_index("NA") is not None:
        yield f"In {name}, read “NA” as a code like the others, not as a blank."
    if levels.is_tick_box:
        yield f"{name} was read as a tick box, where an empty cell means no."
    merges = [
        f"{format_list([quote_text(text) for text in spellings if text != level], max_items=4)} as {quote_text(level)}"
        for level, spellings in zip(levels.names, levels.spellings, strict=True)
        if len(spellings) > 1 and level != UNTICKED_LEVEL
    ]
    if merges:
        unlisted_count = len(merges) - MAX_LISTED_MERGES
        more = f"; and likewise for {format_count(unlisted_count, 'more value')}" if unlisted_count > 0 else ""
        yield f"In {name}, read {'; '.join(merges[:MAX_LISTED_MERGES])}{more}."


def describe_excluded_columns(schemas: Sequence[ColumnSchema]) -> Iterator[str]:
    """Yield a sentence for each reason why some of `schemas` are left out, with their names."""
    for reason in dict.fromkeys(schema.exclusion_reason for schema in schemas if schema.exclusion_reason):
        names = [quote_text(schema.column) for schema in schemas if schema.exclusion_reason == reason]
        yield f"Left out ({reason}): {format_list(names, max_items=12)}."


def describe_dropped_terms(notes: Sequence[str]) -> list[str]:
    """Return a sentence for each of the `notes` on collinear terms that are not in the model."""
    return [f"Left out: {note}" for note in notes]


def _describe_columns(dataset: Dataset) -> Iterator[str]:
    """Yield sentences on the excluded columns of `dataset`, on whether each interaction applies, and on powers."""
    yield from describe_excluded_columns(dataset.other_columns)
    for pair in dataset.interactions:
        both = " and ".join(map(quote_text, pair))
        yield (
            f"The model has an interaction of {both}."
            if pair in dataset.pairs
            else f"{both} cannot interact: one is not a feature."
        )
    for column, degree in dataset.powers.items():
        yield f"{quote_text(column)} has powers up to degree {degree}."
