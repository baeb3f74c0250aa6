"""Explain why no optimum exists, in terms of the user's categories and their levels.

The solver can only name 0/1 terms, and a category's reference level has no term.
"""

from collections.abc import Iterator

import numpy as np

from logreg_core import CollinearityError, SeparationError, fit_exact
from logreg_core.arrays import Bools, Floats, Ints
from logreg_core.naming import format_list
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import ColumnSchema, get_input_indices
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.training.split import DataSplit

_MAX_LISTED_LEVELS = 8


def describe_separation(error: SeparationError, dataset: Dataset, train: DataSplit, term_names: list[str]) -> str:
    """Return sentences that name the levels and terms that separate the classes in `train`."""
    causes: list[str] = []
    is_remaining = np.ones(len(train.y), dtype=bool)
    # Removing the rows of one level can leave a level of another category with a single class.
    while _has_both_classes(train.y[is_remaining]):
        levels = list(_find_single_class_levels(dataset, train, is_remaining))
        if not levels:
            break
        descriptions, row_masks = zip(*levels, strict=True)
        lead = "Among the other rows, the" if causes else "The"
        causes.append(
            f"{lead} class is always the same where {format_list([*descriptions], max_items=_MAX_LISTED_LEVELS)}."
        )
        is_remaining &= ~np.any(row_masks, axis=0)
    if not causes:
        return error.describe(term_names)
    if error.complete:
        return " ".join([error.describe(term_names), *causes])
    if cause := _describe_remaining_cause(train.X[is_remaining], train.y[is_remaining], term_names):
        causes.append(f"Among the other rows, {cause[0].lower()}{cause[1:]}.")
    separation_type = "quasi-complete separation" if is_remaining.any() else "complete separation"
    return " ".join([*causes, f"So no optimum exists ({separation_type}): w grows for ever."])


def _has_both_classes(y: Floats) -> bool:
    return bool(0 < y.sum() < len(y))


def _decode_categories(
    features: tuple[ColumnSchema, ...], inputs: Floats
) -> Iterator[tuple[str, tuple[str, ...], Ints]]:
    """Yield each categorical feature's column name, its levels, and the index of each row's level."""
    for feature, indices in zip(features, get_input_indices(features).values(), strict=True):
        if feature.levels:
            level_indices = inputs[:, indices.start : indices.stop] @ np.arange(1, len(indices) + 1)
            yield feature.column, feature.levels, level_indices.astype(np.intp)


def _find_single_class_levels(dataset: Dataset, train: DataSplit, is_remaining: Bools) -> Iterator[tuple[str, Bools]]:
    """Yield a description and a row mask for each level whose remaining rows are all of one class."""
    for column, levels, level_indices in _decode_categories(dataset.features, train.inputs):
        row_counts = np.bincount(level_indices[is_remaining])
        positive_counts = np.bincount(level_indices[is_remaining], train.y[is_remaining])
        has_single_class = (row_counts > 0) & ((positive_counts == 0) | (positive_counts == row_counts))
        for index in np.flatnonzero(has_single_class):
            is_in_level = level_indices == index
            class_name = dataset.label.classes[bool(positive_counts[index])]
            cases = _describe_cases(train, is_remaining & is_in_level, class_name)
            yield f"{quote_text(column)} is {quote_text(levels[index])} ({cases})", is_in_level


def _describe_cases(train: DataSplit, is_selected: Bools, class_name: str) -> str:
    """Return a phrase such as `3 rows, all “benign”` for the selected rows."""
    if train.frequency_weights is None:
        count, noun = int(is_selected.sum()), "row"
    else:
        count, noun = int(train.frequency_weights[is_selected].sum()), "case"
    quantifier = "all " if count > 1 else ""
    return f"{format_count(count, noun)}, {quantifier}{quote_text(class_name)}"


def _describe_remaining_cause(X: Floats, y: Floats, term_names: list[str]) -> str:
    """Return the solver's description of what separates the classes in these rows, or an empty string."""
    if not _has_both_classes(y):
        return ""
    try:
        fit_exact(X, y)
    except CollinearityError as error:
        kept = [index for index in range(len(term_names)) if index not in error.redundant]
        return _describe_remaining_cause(X[:, kept], y, [term_names[index] for index in kept])
    except SeparationError as error:
        return error.describe_cause(term_names)
    return ""
