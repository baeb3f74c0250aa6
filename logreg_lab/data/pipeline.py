"""Build a `Dataset` from a `Table`: infer the schema, encode the rows, and run the quality checks in order."""

from dataclasses import replace

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints
from logreg_core.naming import format_list
from logreg_lab import limits
from logreg_lab.data.cells.words import BLANK_LEVEL
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.encoding import (
    MISALIGNED_REASON,
    RowFilter,
    build_input_matrix,
    describe_missing,
    explain_unusable_cells,
    filter_rows,
    map_columns,
)
from logreg_lab.data.inference.columns import describe_feature, describe_other_columns
from logreg_lab.data.inference.exclusion import CONSTANT, MOSTLY_EMPTY
from logreg_lab.data.inference.outcomes import Outcomes, read_outcomes
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.roles import select_features, select_label
from logreg_lab.data.inference.table_profile import TableProfile, check_decimal_mark, is_in_use, profile_table
from logreg_lab.data.matrix_view import view_adjacent_columns
from logreg_lab.data.quality_checks.blanks import check_blank_cells, check_dashes
from logreg_lab.data.quality_checks.cell_values import (
    check_limits,
    check_mixed_units,
    check_plain_numbers,
    check_unreadable_cells,
)
from logreg_lab.data.quality_checks.declared_levels import check_declared_levels
from logreg_lab.data.quality_checks.derived_columns import check_derived_columns
from logreg_lab.data.quality_checks.detached_values import check_detached_values
from logreg_lab.data.quality_checks.grouping import check_count_columns, check_event_columns
from logreg_lab.data.quality_checks.missing_codes import check_category_codes, check_number_codes
from logreg_lab.data.quality_checks.total_rows import check_total_rows
from logreg_lab.data.schema import ColumnSchema, get_input_names
from logreg_lab.data.term_choices import get_interactions, parse_powers
from logreg_lab.errors import AmbiguousInputError, InputError
from logreg_lab.formatting import quote_text
from logreg_lab.readers.cells import has_numeric_cells
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.table import Table


def build_dataset(table: Table, config: ColumnConfig | None = None) -> Dataset:
    """Return the training data in `table`. Raise `AmbiguousInputError` where the user must decide how to read it."""
    config = (config or ColumnConfig()).resolve_columns(table, strict=True)
    _check_structure(table, config)
    profile = profile_table(table, config)
    label, columns, exclusion_reasons = _assign_roles(profile)
    mostly_empty = [column for column in profile.columns if exclusion_reasons.get(column.name) == MOSTLY_EMPTY]
    notes = _check_cells(profile, columns, mostly_empty)

    reasons = _find_incomplete_rows(profile, label, columns)
    complete = filter_rows(reasons, len(table))
    if not complete.is_usable.any():
        commonest = max(complete.rejected, key=lambda reason: complete.rejected[reason].sum())
        raise InputError(
            f"No row is complete. The commonest reason is that {commonest}. Choose fewer features.",
            ColumnConfig.exclude,
        )
    outcomes = read_outcomes(profile, label, complete.is_usable)
    rows = filter_rows(complete.rejected | outcomes.reasons, len(table))
    check_total_rows(profile, columns, outcomes, rows.is_usable)

    schemas = map_columns(lambda column: describe_feature(profile, column, rows.is_usable), columns, len(table))
    features = tuple(schema for schema in schemas if schema.input_names)
    exclusion_reasons |= {schema.column: CONSTANT for schema in schemas if not schema.input_names}
    _check_model_size(features, exclusion_reasons, int(np.count_nonzero(rows.is_usable)))
    dataset = _encode_rows(profile, features, outcomes, rows)
    notes += check_detached_values(profile, dataset)
    check_derived_columns(profile, dataset)
    return replace(dataset, other_columns=describe_other_columns(profile, label, exclusion_reasons), notes=notes)


def _check_structure(table: Table, config: ColumnConfig) -> None:
    """Raise `InputError` if `table` has no rows or under two columns, or `config` has several grouping columns."""
    if not len(table):
        raise InputError("No rows are left.")
    if len(table.columns) < 2:
        message = f"Only one column was found ({table.description}). A label and a feature are needed."
        raise InputError(message, ReadOptions.separator)
    if len(config.grouping) > 1:
        roles = format_list([f"{quote_text(name)} ({setting.label})" for setting, name in config.grouping.items()])
        raise InputError(f"Only one column can say how many cases a row stands for, but there are {roles}.")


def _assign_roles(table: TableProfile) -> tuple[ColumnProfile, list[ColumnProfile], dict[str, str]]:
    """Return the label, the features, and the reason for each column that is left out."""
    for column in table.columns:  # first, since the roles depend on the numbers
        if is_in_use(column.name, table.config) and column.is_numeric:
            check_decimal_mark(table, column)
    check_event_columns(table)
    label = select_label(table)
    check_count_columns(table, label)
    features, exclusion_reasons = select_features(table, label)
    limits.TERMS.check_amount(len(features), "The model", "Choose fewer features.")
    for column in (label, *features):
        check_decimal_mark(table, column)
    return label, features, exclusion_reasons


def _check_cells(
    table: TableProfile, features: list[ColumnProfile], mostly_empty: list[ColumnProfile]
) -> tuple[str, ...]:
    """Run the single-column checks, which raise `AmbiguousInputError`. Return a note for each suppressed question."""
    notes = []
    count_columns = [column for column in table.columns if table.config.holds_case_counts(column.name)]
    for column in (*count_columns, *features, *mostly_empty):
        checks = [check_dashes]
        if column in count_columns:
            checks.append(check_limits)
        elif column in features and table.is_category(column):
            if not column.has_at_most(limits.TERMS.maximum + 1):
                limits.TERMS.check_amount(
                    np.inf, f"{quote_text(column.name)}, with a term for each value,", "Leave it out."
                )
            checks += [check_category_codes, check_declared_levels]
        elif column in features:
            checks += [check_mixed_units, check_plain_numbers, check_limits, check_unreadable_cells, check_number_codes]
        for check in checks:
            try:
                check(table, column)
            except AmbiguousInputError as question:
                if not table.config.is_confirmed(column.name):
                    raise
                notes.append(f"You chose to skip this question: {question}")
    return tuple(notes)


def _find_incomplete_rows(table: TableProfile, label: ColumnProfile, features: list[ColumnProfile]) -> dict[str, Bools]:
    """Return the rows that cannot be used, by reason."""
    reasons = {MISALIGNED_REASON: table.table.is_misaligned}
    for name, value in table.config.drop:
        reasons[f"{quote_text(name)} is {quote_text(value)}"] = table.get_column(name).find_rows(value)
    blank_rows = {}

    def explain_column(column: ColumnProfile) -> dict[str, Bools]:
        is_unusable = column.levels.indices < 0 if table.is_category(column) else column.lacks_value
        return explain_unusable_cells(column.name, column.cells, is_unusable, "a number")

    for column, own_reasons in zip(features, map_columns(explain_column, features, len(table)), strict=True):
        if own_reasons and table.config.impute:
            del own_reasons[describe_missing(column.name)]
        elif own_reasons:
            blank_rows[column.name] = own_reasons[describe_missing(column.name)]
        reasons |= own_reasons
    check_blank_cells(table, label, features, blank_rows)
    return reasons


def _check_model_size(features: tuple[ColumnSchema, ...], exclusion_reasons: dict[str, str], row_count: int) -> None:
    """Raise `InputError` if there is no feature, or the model is over the limit on terms or on cells."""
    if not features:
        excluded = format_list([f"{quote_text(name)} ({reason})" for name, reason in exclusion_reasons.items()])
        raise InputError(f"Choose at least one feature. Left out: {excluded}.", ColumnConfig.features)
    input_count = len(get_input_names(features))
    limits.TERMS.check_amount(input_count, "The model", "Choose fewer features, or categories with fewer levels.")
    limits.CELLS.check_amount(input_count * row_count, "The model's size (rows × terms)", "Choose fewer features.")


def _encode_rows(
    table: TableProfile, features: tuple[ColumnSchema, ...], outcomes: Outcomes, row_filter: RowFilter
) -> Dataset:
    """Return the `Dataset` of the usable rows. A row with both events and failures becomes one row for each class."""
    config, line_numbers, is_usable = table.config, table.table.line_numbers, row_filter.is_usable
    rows: Ints | slice = slice(None) if is_usable.all() else np.flatnonzero(is_usable)
    y, weights, groups = outcomes.y[rows], None if outcomes.weights is None else outcomes.weights[rows], None
    if weights is not None and config.counts_events:
        counts = np.round(np.column_stack([1 - y, y]) * weights[:, None])
        groups, classes = counts.nonzero()
        rows, y, weights = np.flatnonzero(is_usable)[groups], classes.astype(float), counts[groups, classes]
    elif weights is not None and config.weight:
        weights = weights / weights.mean()
    X = _build_inputs(table, features, rows)
    dataset = Dataset(
        X,
        y,
        outcomes.label,
        features,
        dropped={reason: line_numbers[rejected] for reason, rejected in row_filter.rejected.items()},
        grouping={setting.json_key: name for setting, name in config.grouping.items()},
        weights=weights,
        groups=groups,
        filled=np.isnan(X) if config.impute else None,
        interactions=get_interactions(config),
        powers=parse_powers(config, features),
        lines=line_numbers[rows],
    )
    return dataset.impute_medians(np.broadcast_to(1.0, len(y)) if weights is None else weights)


def _build_inputs(table: TableProfile, features: tuple[ColumnSchema, ...], rows: Ints | slice) -> Floats:
    """Return X for `rows`. Where a DataFrame already stores exactly that matrix, X is a read-only view of it."""
    columns = [table.get_column(feature.column) for feature in features]
    values = map_columns(lambda pair: _get_values(*pair)[rows], [*zip(columns, features, strict=True)], len(table))
    are_stored_numbers = all(has_numeric_cells(column.cells) and not table.is_category(column) for column in columns)
    view = view_adjacent_columns(values) if are_stored_numbers else None
    return build_input_matrix(features, values) if view is None else view


def _get_values(column: ColumnProfile, feature: ColumnSchema) -> Floats:
    """Return each row's number, or the index of its level in `feature.levels`."""
    if feature.levels is None:
        return column.values
    indices = {level: index for index, level in enumerate(feature.levels)}
    return np.array([indices.get(name, np.nan) for name in (*column.levels.names, BLANK_LEVEL)])[column.levels.indices]
