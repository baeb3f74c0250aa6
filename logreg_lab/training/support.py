"""The levels, and combinations of levels, that have no training rows.

The data does not determine a probability for them: the formula's value depends on the reference level or the penalty.
A numeric feature with exactly two values counts as having those two levels.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints
from logreg_core.naming import format_list
from logreg_lab.data.schema import ColumnSchema, get_input_indices
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_number, quote_text
from logreg_lab.training.term_features import TermFeatures
from logreg_lab.training.terms import Terms

type Level = str | float  # a category's level, or one value of a two-valued numeric feature
type Combination = tuple[tuple[str, Level], ...]  # (column, level) for one feature or several

FILE_KEY = "unsupported"
_MIN_SHARE = 1e-12  # a smaller share of the training rows is rounding error
_PROBE_ROWS = 64  # enough to reject most continuous columns without reading them in full
_MAX_LISTED_CONDITIONS = 3  # in a sentence; when there are more, the last one counts the rest


def find_seen_levels(input_means: Floats) -> Bools:
    """Return whether each level of a category, the reference first, has training rows, given its inputs' means."""
    return np.append(1 - input_means.sum(), input_means) > _MIN_SHARE


def _find_unseen_levels(features: tuple[ColumnSchema, ...], input_means: Floats) -> Iterator[Combination]:
    """Yield a one-level combination for each level of a category that has no training rows."""
    for feature, indices in zip(features, get_input_indices(features).values(), strict=True):
        if feature.levels:
            for level_index in np.flatnonzero(~find_seen_levels(input_means[indices])):
                yield ((feature.column, feature.levels[level_index]),)


def _find_two_values(values: Floats) -> tuple[float, ...]:
    """Return the distinct `values` if there are at most two, and otherwise an empty tuple."""
    if len(np.unique(values[:_PROBE_ROWS])) > 2:
        return ()
    low, high = float(values.min()), float(values.max())
    return tuple(sorted({low, high})) if ((values == low) | (values == high)).all() else ()


def _match_level(feature: ColumnSchema, level: Level, inputs: Floats) -> Bools:
    """Return which rows of `inputs`, the feature's own columns, are at `level`."""
    if feature.levels is None:
        return np.asarray(inputs[:, 0] == level)
    level_index = feature.levels.index(str(level))
    if level_index == 0:  # the reference level has no input
        return np.asarray(~inputs.any(axis=1))
    return np.asarray(inputs[:, level_index - 1] == 1)


def _split_inputs(features: tuple[ColumnSchema, ...], X: Floats) -> dict[str, Floats]:
    """Return a view of each feature's columns of inputs `X`."""
    return {column: X[:, indices.start : indices.stop] for column, indices in get_input_indices(features).items()}


def _encode_levels(feature: ColumnSchema, levels: Sequence[Level], inputs: Floats) -> Ints:
    """Return each row's index in `levels`."""
    codes = np.zeros(len(inputs), dtype=np.intp)
    for code, level in enumerate(levels[1:], 1):
        codes[_match_level(feature, level, inputs)] = code
    return codes


def _find_empty_cells(
    columns: Sequence[str], levels: dict[str, Sequence[Level]], codes: dict[str, Ints]
) -> Iterator[Combination]:
    """Yield the cells of the contingency table of `columns` that have no rows."""
    is_empty = np.ones([len(levels[column]) for column in columns], dtype=bool)
    is_empty[tuple(codes[column] for column in columns)] = False
    for cell in np.argwhere(is_empty).tolist():
        yield tuple((column, levels[column][code]) for column, code in zip(columns, cell, strict=True))


def find_unsupported(
    features: tuple[ColumnSchema, ...], terms: Terms, input_means: Floats, train_inputs: Floats, all_inputs: Floats
) -> tuple[Combination, ...]:
    """Return the levels with no training rows, then the empty cells of features that some term multiplies.

    `all_inputs` includes the held-out rows. A combination that contains a smaller unsupported one is omitted.
    """
    unsupported = [*_find_unseen_levels(features, input_means)]
    train_by_column = _split_inputs(features, train_inputs)
    all_by_column = _split_inputs(features, all_inputs)
    levels: dict[str, Sequence[Level]] = {}
    for feature in features:
        column = feature.column
        levels[column] = feature.levels or _find_two_values(train_by_column[column][:, 0])
        if len(levels[column]) == 1:
            values = _find_two_values(all_by_column[column][:, 0])
            unsupported += [((column, value),) for value in values if value not in levels[column]]

    products = dict.fromkeys(TermFeatures.from_terms(features, (*terms.factors, *terms.dropped)).groups)
    crossed = [columns for columns in products if len(columns) > 1 and all(levels[column] for column in columns)]
    crossed_columns = {column for columns in crossed for column in columns}
    codes = {
        feature.column: _encode_levels(feature, levels[feature.column], train_by_column[feature.column])
        for feature in features
        if feature.column in crossed_columns
    }
    for columns in sorted(crossed, key=len):
        smaller = [set(known) for known in unsupported if all(column in columns for column, _ in known)]
        cells = _find_empty_cells(columns, levels, codes)
        unsupported += [cell for cell in cells if not any(known.issubset(cell) for known in smaller)]
    return tuple(unsupported)


def match_unsupported(
    features: tuple[ColumnSchema, ...], unsupported: Sequence[Combination], X: Floats
) -> dict[Combination, Bools]:
    """Return the mask of the rows of inputs `X` in each of the `unsupported` combinations that has any."""
    by_column = {feature.column: feature for feature in features}
    inputs = _split_inputs(features, X)
    pairs = {pair for combination in unsupported for pair in combination}
    level_masks = {(column, level): _match_level(by_column[column], level, inputs[column]) for column, level in pairs}
    masks = {}
    for combination in unsupported:
        mask = np.all([level_masks[pair] for pair in combination], axis=0)
        if mask.any():
            masks[combination] = mask
    return masks


def describe_unsupported(*combinations: Combination) -> str:
    """Return a clause such as: there are no training rows where “plan” is “top” and “sex” is “m”."""

    def describe_level(column: str, level: Level) -> str:
        return f"{quote_text(column)} is {quote_text(level) if isinstance(level, str) else format_number(level, 15)}"

    conditions = [format_list([describe_level(*pair) for pair in combination]) for combination in combinations]
    if len(conditions) > _MAX_LISTED_CONDITIONS:
        listed_count = _MAX_LISTED_CONDITIONS - 1
        conditions[listed_count:] = [f"any of {len(conditions) - listed_count:,} more such conditions holds"]
    return "there are no training rows where " + ", or where ".join(conditions)


def explain_unsupported_rows(
    features: tuple[ColumnSchema, ...], unsupported: Sequence[Combination], X: Floats
) -> dict[str, Bools]:
    """Return the rows of inputs `X` that must not be scored, as a mask for each reason."""
    masks = match_unsupported(features, unsupported, X)
    return {describe_unsupported(combination): mask for combination, mask in masks.items()}


def check_supported(features: tuple[ColumnSchema, ...], unsupported: Sequence[Combination], case: Floats) -> None:
    """Raise InputError if `case`, one row of inputs, is in one of the `unsupported` combinations."""
    if masks := match_unsupported(features, unsupported, case[None]):
        raise InputError(f"This case has no probability, because {describe_unsupported(*masks)}.")


def serialize_unsupported(unsupported: Sequence[Combination]) -> dict[str, Any]:
    """Return the entry to merge into a parameters file. It is empty if nothing is unsupported."""
    return {FILE_KEY: [dict(combination) for combination in unsupported]} if unsupported else {}


def parse_unsupported(
    document: dict[str, Any], features: tuple[ColumnSchema, ...], input_means: Floats
) -> tuple[Combination, ...]:
    """Read the entry of a parameters file. Without one, single levels are inferred from `input_means`.

    Raise InputError if the entry is not a list of levels of `features`.
    """
    if FILE_KEY not in document:
        return tuple(_find_unseen_levels(features, input_means))
    levels = {feature.column: feature.levels for feature in features}

    def is_valid_level(column: str, level: Any) -> bool:
        if category_levels := levels.get(column):
            return level in category_levels
        return column in levels and type(level) in (int, float) and abs(level) <= sys.float_info.max

    entries = document[FILE_KEY]
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and entry and all(is_valid_level(*pair) for pair in entry.items()) for entry in entries
    ):
        raise InputError(f"The parameters file is damaged: {quote_text(FILE_KEY)} must list levels of the features.")
    return tuple(tuple(entry.items()) for entry in entries)
