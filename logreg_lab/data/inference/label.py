"""Decide which column is the label."""

import re
from collections.abc import Collection

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.exclusion import CONSTANT, find_exclusion_reason, is_margin_note
from logreg_lab.data.inference.positive_class import is_class_word
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.formatting import format_count, quote_text

MAX_CLASSES = 20
MAX_CLASSES_BY_POSITION = 6  # for a column that is a candidate only because it is first or last
MAX_STRAY_SHARE = 0.05
MAX_SUGGESTIONS = 6

_OUTCOME_NAMES = re.compile(
    r"\b(label|target|outcome|y|loan status)$|^((is|has|was) )?(churn(ed)?|surviv(ed|al)|admit(ted)?|malignant|died|"
    r"death|fraud|spam|exited|attrition|approved|purchased|converted|subscribed|cancell?ed|passed)$"
)
# These name an outcome in one table and a feature in another.
_POSSIBLE_OUTCOME_NAMES = re.compile(
    r"\b(diagnosis|response|result|class|disease status)$|"
    r"^((is|has|was) )?(num|defau(lt|t)|left|deposit|pass|status|disease|stroke|species)$"
)
_DEMOGRAPHIC_NAMES = re.compile(r"\b(sexe?|gender|male|female|year)$")


def has_outcome_name(column: ColumnProfile) -> bool:
    """Return whether the name of `column` is typical of a label."""
    return bool(_OUTCOME_NAMES.search(column.name_words) or _POSSIBLE_OUTCOME_NAMES.search(column.name_words))


def infer_label(table: TableProfile, assigned_names: Collection[str] = ()) -> ColumnProfile:
    """Return the only evident label among the columns that are not in `assigned_names`.

    Raise `AmbiguousInputError` if the user must choose, and `InputError` if there is no candidate.
    """
    columns = [column for column in table.columns if column.name not in assigned_names and not column.has_at_most(0)]
    ranked, is_evident = _rank_candidates(table, columns)
    candidates = list(dict.fromkeys([*ranked, *_find_single_class_outcome(table, columns, ranked)]))
    if not candidates:
        message = (
            "No column has two classes, such as 0 and 1. Choose the label. "
            "If it counts events, also choose the column of trials."
        )
        raise InputError(message, ColumnConfig.label, ColumnConfig.trials, ColumnConfig.failures)
    if len(candidates) == 1 and (is_evident or candidates[0].has_at_most(1)):
        return candidates[0]
    shown = candidates[:MAX_SUGGESTIONS]
    descriptions = [
        f"{quote_text(column.name)} ({format_count(len(column.levels.names), 'value')})" for column in shown
    ]
    single_class_notes = [
        f" {quote_text(column.name)} has only {quote_text(column.levels.names[0])}, and a label needs two classes."
        for column in candidates
        if column.has_at_most(1)
    ]
    raise AmbiguousInputError(
        f"Which column is the label, the one to predict? The {table.table.source_noun} does not say. "
        f"The likeliest are {format_list(descriptions)}." + "".join(single_class_notes[:1]),
        *(SuggestedFix(f"Predict {quote_text(column.name)}", {ColumnConfig.label: column.name}) for column in shown),
        ColumnConfig.label,
    )


def _find_single_class_outcome(
    table: TableProfile, columns: list[ColumnProfile], ranked: list[ColumnProfile]
) -> list[ColumnProfile]:
    """Return a constant first or last column, unless a name points to another label.

    It may be an outcome of which the file has only one class, so its role must not pass silently to another column.
    """
    if ranked and has_outcome_name(ranked[0]):
        return []
    return [column for column in _find_end_columns(table, columns) if column.has_at_most(1)]


def _find_end_columns(table: TableProfile, columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the last and then the first of `columns`, ignoring ids and notes. Labels usually stand there."""
    ends = (
        next((column for column in order if find_exclusion_reason(table, column) in (None, CONSTANT)), None)
        for order in (columns[::-1], columns)
    )
    return [column for column in ends if column]


def _has_two_classes(column: ColumnProfile) -> bool:
    """Return whether `column` has two values, apart from a few stray ones."""
    counts = np.sort(column.levels.row_counts)
    return len(counts) == 2 or bool(len(counts) > 2 and counts[:-2].sum() <= max(1, MAX_STRAY_SHARE * counts.sum()))


def _rank_candidates(table: TableProfile, columns: list[ColumnProfile]) -> tuple[list[ColumnProfile], bool]:
    """Return the possible labels, likeliest first, and whether a name or a position supports any of them."""
    discrete = [
        column
        for column in columns
        if column.has_at_most(MAX_CLASSES) and len(column.levels.names) <= max(3, len(table) / 2)
        if len(column.levels.names) > 1 or has_outcome_name(column) or is_class_word(column.levels.names[0])
    ]
    named = [c for c in discrete if _OUTCOME_NAMES.search(c.name_words) or c.levels.find_index("malignant") is not None]
    possibly_named = [c for c in discrete if _POSSIBLE_OUTCOME_NAMES.search(c.name_words)]
    discrete = [c for c in discrete if c.levels.row_counts.sum() >= len(table) / 2 and not is_margin_note(table, c)]
    binary = [column for column in discrete if _has_two_classes(column)]
    if not (named or possibly_named or binary):
        return [], False

    end_columns = _find_end_columns(table, columns)
    last = end_columns[0] if end_columns else None
    ends = [
        column
        for column in end_columns
        if column in discrete and (column in binary or len(column.levels.names) <= MAX_CLASSES_BY_POSITION)
        if column is last or not _DEMOGRAPHIC_NAMES.search(column.name_words)
    ]
    binary_ends = [column for column in ends if column in binary]
    named_binary = [column for column in named if column in binary]
    flags = [column for column in binary if not _DEMOGRAPHIC_NAMES.search(column.name_words)]
    if last and (last in named or (last in possibly_named and last in binary and not named_binary)):
        return [last] if last in discrete else [], True
    if named_binary:
        return named_binary + [column for column in named if column not in binary and column in ends], True
    if any(column in binary for column in possibly_named):
        return named + possibly_named + binary_ends, True
    if named or possibly_named:
        return named + possibly_named + ends + flags, True
    if last and last in binary and not last.has_header:  # without names, the last position is the convention
        return binary_ends, True
    return ends + (flags or binary), bool(binary_ends)
