"""Make the inferred columns of a pinned model explicit, so that a newer data file gives the same model."""

from dataclasses import dataclass, replace

from logreg_lab.analysis.config import PinnedModel
from logreg_lab.data.config import ColumnConfig, TextPairs, Texts
from logreg_lab.errors import InputError
from logreg_lab.readers.table import Table

# `logreg-lab predict` imports this module, but infers nothing.
lazy from logreg_lab.data.inference.roles import select_features, select_label
lazy from logreg_lab.data.inference.table_profile import profile_table


@dataclass(frozen=True)
class OriginalColumnConfigs:
    """The column settings of a saved model, for the file that it was fitted to."""

    saved: ColumnConfig  # as the user set them
    resolved: ColumnConfig  # with the label, classes, features, reference levels and units that were inferred


def resolve_pinned(table: Table, pinned: PinnedModel, current: ColumnConfig) -> PinnedModel:
    """Return `pinned` with the label and features that it has on `table`, the file that it was pinned on.

    Column settings equal to the `current` model's stay as they are, so that the two models remain equal.
    """
    if pinned.column_config == current:
        return pinned
    try:
        label, features = _infer_columns(table, pinned.column_config)
    except InputError:  # the comparison of the models reports it
        return pinned
    column_config = replace(pinned.column_config.resolve_columns(table), label=label, features=features)
    return replace(pinned, column_config=column_config)


def transfer_pinned(table: Table, pinned: PinnedModel, original: OriginalColumnConfigs) -> PinnedModel:
    """Return `pinned` for `table`, which is not the file that it was pinned on, with nothing left to infer.

    Raise `InputError` if `table` lacks one of its features.
    """
    if pinned.column_config == original.saved:
        return replace(pinned, column_config=original.resolved)
    column_config = _inherit_label(pinned.column_config, original)
    feature_names = column_config.features or _infer_original_features(table, column_config, original)
    configured_columns = _get_configured_columns(column_config) | _get_configured_columns(original.saved)

    def select_unconfigured_pairs(pairs: TextPairs) -> TextPairs:
        return tuple((column, value) for column, value in pairs if column not in configured_columns)

    column_config = replace(
        column_config,
        features=tuple(table.get_column(name).name for name in feature_names),
        reference=column_config.reference + select_unconfigured_pairs(original.resolved.reference),
        unit=column_config.unit + select_unconfigured_pairs(original.resolved.unit),
    )
    return replace(pinned, column_config=column_config)


def _inherit_label(column_config: ColumnConfig, original: OriginalColumnConfigs) -> ColumnConfig:
    """Give `column_config` the saved model's label and classes, unless it sets different ones."""
    saved, resolved = original.saved, original.resolved
    if column_config.label not in (None, resolved.label):
        return column_config
    has_same_classes = (
        column_config.positive == saved.positive
        and column_config.negative == saved.negative
        and column_config.grouping == saved.grouping
    )
    if has_same_classes:
        return replace(column_config, label=resolved.label, positive=resolved.positive, negative=resolved.negative)
    return replace(column_config, label=resolved.label)


def _infer_original_features(table: Table, column_config: ColumnConfig, original: OriginalColumnConfigs) -> Texts:
    """Infer the features that `column_config` gave on the original file, for a parameters file that omits them.

    Each was either a feature of the saved model or excluded from it, so no other column of `table` is a candidate.
    """
    saved_features = original.resolved.features or ()
    candidate_names = (
        *saved_features,
        *original.saved.exclude,
        *_get_configured_columns(column_config),
        column_config.label or "",
    )
    candidates = {table.find_column(name) for name in candidate_names}
    other_names = tuple(column.name for column in table.columns if column not in candidates)
    kept_names = column_config.keep
    if original.saved.features is None:  # both models inferred these, whatever inference on `table` would give
        kept_names += tuple(set(saved_features) - _get_configured_columns(original.saved))
    restricted_config = replace(column_config, exclude=(*column_config.exclude, *other_names), keep=kept_names)
    _, features = _infer_columns(table, restricted_config)
    return features


def _infer_columns(table: Table, column_config: ColumnConfig) -> tuple[str, Texts]:
    """Return the names of the label and the features that `column_config` gives on `table`."""
    profile = profile_table(table, column_config.resolve_columns(table))
    label = select_label(profile)
    features, _ = select_features(profile, label)
    return label.name, tuple(feature.name for feature in features)


def _get_configured_columns(column_config: ColumnConfig) -> set[str]:
    """Return the columns whose encoding or inclusion `column_config` sets explicitly."""
    return {*column_config.categorical, *column_config.keep, *dict(column_config.reference), *dict(column_config.unit)}
