"""Check whether a table's rows are groups of cases, or carry sampling weights."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise, permutations, product
from typing import Any

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.config.setting import Setting
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.exclusion import find_exclusion_reason
from logreg_lab.data.inference.grouping import holds_counts, is_sampling_weight, restates_counts
from logreg_lab.data.inference.label import has_outcome_name, infer_label
from logreg_lab.data.inference.outcomes import check_count_notation, convert_proportions, may_hold_thousands
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import suggest_exclude, suggest_keep
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.formatting import format_number, quote_text

type EventPair = tuple[ColumnProfile, Setting[Any], ColumnProfile]  # events, then trials or failures with their column

# In a larger table, only a column with a typical name is examined.
MAX_ROWS_FOR_COUNTS, MAX_COLUMNS_FOR_COUNTS = 20_000, 12
MAX_ROWS_FOR_EVENTS, MAX_COLUMNS_FOR_EVENTS = 300, 8
MAX_CONTINGENCY_ROWS = 12
MAX_EVENT_COLUMNS = 20
MAX_SUGGESTIONS = 4
MAX_COUNTED_CLASSES = 6

_COUNT_PREFIX = r"((n|no|nr|num|number|count|total) (of )?|n(?=[a-z]{3}))?"  # n dead, number of cases, ncases
_COUNT_NAMES = re.compile(
    r"n|#|counts?|cnt|freq(uency|uencies)?|number|total|anzahl|häufigkeit|effectifs?|frecuencia|fweight|"
    rf"{_COUNT_PREFIX}(cases|obs(ervations)?|people|persons|patients|subjects|respondents|customers)"
)
_TRIAL_NAMES = re.compile(
    r"[nm]|ni|number|(group|sample|batch) size|"
    rf"{_COUNT_PREFIX}(tot(al)?|trials?|tested|exposed|examined|at risk|attempts|applicants|applied|sent|visitors|"
    r"sessions|impressions|"
    r"population|patients|subjects|treated|insects|beetles|seeds|shots|cases)"
)
_EVENT_NAMES = re.compile(
    rf"[yrkx]|{_COUNT_PREFIX}(yes|events?|success(es)?|dead|deaths?|died|killed|cases|positives?|pos|admit(ted)?|"
    r"accepted|passed|wins?|won|above|diseased?|sick|infected|affected|respond(ed|ers)|cured|"
    r"germinated|clicks|conversions|converted|defects|defective|hits|made|using|present|true)"
)
_FAILURE_NAMES = re.compile(
    rf"{_COUNT_PREFIX}(no|not? ?\w+ed|not \w+|non ?\w+s|notusing|fail(ures?|ed|s)?|alive|living|"
    r"surviv(ed|ors)|controls?|negatives?|neg|rejected|loss(es)?|lost|below|healthy|unaffected|misses|absent|false)"
)


def _get_unassigned_columns(table: TableProfile) -> list[ColumnProfile]:
    """Return the columns that may still turn out to be counts or weights."""
    if table.config.grouping:
        return []
    return [column for column in table.included_columns if not table.config.is_confirmed(column.name)]


def check_event_columns(table: TableProfile) -> None:
    """Ask about events out of trials, or beside failures. This precedes the label's inference."""
    pairs = _find_event_pairs(table)[:MAX_SUGGESTIONS]
    if not pairs:
        return
    fixes = []
    for events, role, other in pairs:
        relation = "out of" if role is ColumnConfig.trials else "beside"
        text = f"{quote_text(events.name)} {relation} {quote_text(other.name)}"
        fixes.append(SuggestedFix(text, {ColumnConfig.label: events.name, role: other.name}))
    names = tuple(dict.fromkeys(column.name for events, _, other in pairs for column in (events, other)))
    raise AmbiguousInputError(
        f"Is each row a group of cases? {format_list([*map(quote_text, names)])} "
        f"look like counts of events and of cases.",
        *fixes,
        SuggestedFix("No, each row is one case", {ColumnConfig.keep: names}),
    )


def _has_evident_label(table: TableProfile) -> bool:
    """Return whether a column of two classes, each in more than one row, is clearly the label."""
    with suppress(InputError):
        name = table.config.label
        label = table.get_column(name) if name else infer_label(table, table.config.exclude)
        is_evident = bool(name or label is table.columns[-1] or has_outcome_name(label))
        is_binary = label.has_at_most(2) and len(table) > 2
        return is_evident and is_binary and label.name_words not in ("r", "k", "events", "successes")
    return False


def _pair_columns(events: ColumnProfile, other: ColumnProfile) -> EventPair | None:
    """Return `events` and `other` with the role that `other` could have, if any."""
    if (events.values % 1 > 0).any():
        is_proportion = convert_proportions(events.values, other.values) is not None
        return (events, ColumnConfig.trials, other) if is_proportion else None
    if events.value_range[0] < 0 or events.has_at_most(1):
        return None
    if _FAILURE_NAMES.fullmatch(other.name_words):
        return events, ColumnConfig.failures, other
    return None if (events.values > other.values).any() else (events, ColumnConfig.trials, other)


def _find_event_pairs(table: TableProfile) -> list[EventPair]:
    """Return the pairs of columns that may be events with their trials or failures.

    They are found by name or, in a small table, by a column of their ratio, as a contingency table, or as neighbours.
    """
    config = table.config
    columns = [] if config.positive or config.negative else _get_unassigned_columns(table)
    named_partners = [
        column
        for column in columns
        if _TRIAL_NAMES.fullmatch(column.name_words) or _FAILURE_NAMES.fullmatch(column.name_words)
        if holds_counts(column)
    ]
    is_small = len(table) <= MAX_ROWS_FOR_EVENTS and len(table.columns) <= MAX_COLUMNS_FOR_EVENTS
    if not (named_partners or is_small) or _has_evident_label(table):
        return []
    # Events usually stand to the right of the features.
    candidates = [c for c in columns[::-1] if config.label in (None, c.name) and c.is_numeric][:MAX_EVENT_COLUMNS]

    def pair_all(column_pairs: Iterable[tuple[ColumnProfile, ...]]) -> list[EventPair]:
        """Return the `EventPair` for each (events, other) of `column_pairs` that can be one."""
        paired = (_pair_columns(events, other) for events, other in column_pairs if events in candidates)
        return [pair for pair in paired if pair and pair[0] is not pair[2]]

    if pairs := pair_all(product(candidates, named_partners)):
        return [
            pair for pair in pairs if _EVENT_NAMES.fullmatch(pair[0].name_words) or not holds_counts(pair[0])
        ] or pairs
    if not is_small:
        return []
    count_columns = [column for column in columns if holds_counts(column)]
    fraction_columns = [column for column in columns if column.is_numeric and (column.values % 1 > 0).any()]
    with_ratio = [
        pair
        for pair in pair_all(permutations(count_columns, 2))
        if any(restates_counts(column, pair[2].values, pair[0].values) for column in fraction_columns)
    ]
    neighbours = [pair for pair in pairwise(columns) if all(column in count_columns for column in pair)]
    neighbours = [pair for pair in neighbours if config.label or pair[1] is columns[-1]]
    adjacent = pair_all(
        ordered for pair in neighbours for ordered in (pair[::-1], pair) if not ordered[0].has_at_most(5)
    )
    contingency = [pair for pair in _find_contingency_pairs(table, columns, count_columns) if pair[0] in candidates]
    return with_ratio or contingency + [pair for pair in adjacent if pair not in contingency]


def _find_contingency_pairs(
    table: TableProfile, columns: list[ColumnProfile], count_columns: list[ColumnProfile]
) -> list[EventPair]:
    """Return both orders of the two count columns in a table such as 2 × 2, whose first column names each row."""
    if (
        not 2 <= len(table) <= MAX_CONTINGENCY_ROWS
        or len(columns) < 3
        or columns[1:] != count_columns[1 - len(columns) :]
    ):
        return []
    row_names, first, second, *totals = columns
    if len(row_names.levels.names) < len(table) or (row_names.is_numeric and len(table) > 2):
        return []
    if not all(np.array_equal(total.values, first.values + second.values) for total in totals):
        return []
    return [(first, ColumnConfig.failures, second), (second, ColumnConfig.failures, first)]


def check_count_columns(table: TableProfile, label: ColumnProfile) -> None:
    """Ask about a column that may say how many cases each row stands for, or hold sampling weights."""
    for column in _get_unassigned_columns(table):
        if column is label:
            continue
        name = quote_text(column.name)
        as_count = SuggestedFix("Yes, it is a count", {ColumnConfig.count: column.name})
        as_weight = SuggestedFix("Yes, weight the rows by it", {ColumnConfig.weight: column.name})
        if column.metadata.is_weight:
            question = f"The file is weighted by {name} (WEIGHT BY). Is it a count of cases, or a sampling weight?"
            fixes = [as_weight] if (column.values % 1 > 0).any() else [as_count, as_weight]
        elif is_sampling_weight(column):
            question, fixes = f"Is {name} a sampling weight? Its name suggests so.", [as_weight]
        elif label.has_at_most(MAX_COUNTED_CLASSES) and _is_count(table, column, label):
            check_count_notation(table, column)
            total = format_number(float(np.nansum(column.values)))
            question = f"Does {name} count the cases in each row? The {len(table):,} rows would then stand for {total}."
            fixes = [as_weight] if (column.values % 1 > 0).any() else [as_count]
        else:
            continue
        raise AmbiguousInputError(
            question, *fixes, suggest_keep(column.name, "No, it is a measurement"), suggest_exclude(column.name)
        )


def _is_count(table: TableProfile, column: ColumnProfile, label: ColumnProfile) -> bool:
    """Return whether `column` may count each row's cases: rows that agree in the other columns differ in `label`."""
    row_count = len(table)
    is_named = bool(_COUNT_NAMES.fullmatch(column.name_words)) and column.is_numeric and not (column.values < 0).any()
    is_small = row_count <= MAX_ROWS_FOR_COUNTS and len(table.columns) <= MAX_COLUMNS_FOR_COUNTS
    if not (is_named or (is_small and (holds_counts(column) or may_hold_thousands(column)))):
        return False
    patterns, key_count = np.zeros(row_count, dtype=np.intp), 0
    for other in table.included_columns:
        if other in (column, label) or find_exclusion_reason(table, other, is_grouped=True):
            continue
        if not restates_counts(other, column.values):
            indices = other.cells.dictionary_encode(null_encoding="encode").indices.to_numpy()
            patterns, key_count = np.unique(patterns * row_count + indices, return_inverse=True)[1], key_count + 1
            if patterns.max() > 0.85 * row_count:
                return False
    classes = label.levels.indices + 1
    cell_patterns = np.unique(patterns * (classes.max() + 1) + classes) // (classes.max() + 1)
    paired_share = (np.bincount(cell_patterns)[patterns] > 1).mean()
    if is_named:
        return bool(key_count and paired_share >= 0.3)
    is_each_cell_once = len(cell_patterns) == row_count >= 4
    return bool(key_count and is_each_cell_once and paired_share >= (0.5 if row_count >= 6 else 0.75))
