"""Assign each column its role: the user's choices, completed by inference."""

from dataclasses import replace
from typing import Any

from logreg_lab.data.config import GROUPING_SETTINGS, ColumnConfig
from logreg_lab.data.inference.exclusion import ROW_NUMBERS, find_exclusion_reason
from logreg_lab.data.inference.grouping import find_redundancy_reason
from logreg_lab.data.inference.label import infer_label
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile, profile_table
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.readers.table import Table

LABEL, FEATURE, LEFT_OUT = "label", "feature", "left out"
ROLES = (FEATURE, LEFT_OUT, LABEL, *(setting.label for setting in GROUPING_SETTINGS))
BY_CHOICE = "by choice"


def select_label(table: TableProfile) -> ColumnProfile:
    """Return the chosen label, or else the inferred one."""
    config = table.config
    if config.label is not None:
        return table.get_column(config.label)
    if config.counts_events:
        raise InputError("Choose the label: the column that counts the events.", ColumnConfig.label)
    return infer_label(table, (*config.exclude, *config.grouping.values(), *(config.features or ())))


def select_features(table: TableProfile, label: ColumnProfile | None) -> tuple[list[ColumnProfile], dict[str, str]]:
    """Return the feature columns, and for each column without a role the reason that it is left out."""
    config = table.config
    grouping_roles = {name: setting.label for setting, name in config.grouping.items()}
    claims = [
        *grouping_roles.items(),
        *((name, "a feature") for name in config.features or ()),
        *((name, LEFT_OUT) for name in config.exclude),
    ]
    for name, role in claims:
        if label and name == label.name:
            raise InputError(f"{quote_text(name)} cannot be both the label and {role}.", ColumnConfig.label)
    if conflicts := grouping_roles.keys() & set(config.features or ()):
        raise InputError(
            f"{quote_text(min(conflicts))} cannot be both a feature and the {grouping_roles[min(conflicts)]}."
        )

    def find_reason(column: ColumnProfile) -> str | None:
        if column.name in config.exclude:
            return BY_CHOICE
        if config.features is not None:
            return None if column.name in config.features else BY_CHOICE
        if column.name in (*config.categorical, *config.numeric, *dict(config.reference), *config.keep):
            return None
        redundancy = find_redundancy_reason(table, column, label) if grouping_roles else None
        return redundancy or find_exclusion_reason(table, column, bool(grouping_roles) and not config.weight)

    candidates = [column for column in table.columns if column is not label and column.name not in grouping_roles]
    reasons = {column.name: find_reason(column) for column in candidates}
    if all(reasons.values()):  # with no other feature, 1, 2, 3, ... is a measurement after all
        reasons |= {name: None for name, reason in reasons.items() if reason == ROW_NUMBERS}
    profiles = {column.name: column for column in candidates}
    features = [profiles[name] for name in dict.fromkeys(config.features or reasons) if not reasons[name]]
    return features, {name: reason for name, reason in reasons.items() if reason}


def assign_role(table: Table, config: ColumnConfig, name: str, role: str, label_name: str | None) -> ColumnConfig:
    """Return `config` with the column `name` in `role`. `label_name` is the current label, chosen or inferred."""
    features = config.features and tuple(other for other in config.features if other != name)
    released: dict[str, Any] = {setting.name: None for setting, column in config.grouping.items() if column == name}
    exclude = tuple(other for other in config.exclude if other != name)
    config = replace(config, label=label_name, features=features, exclude=exclude, **released)
    if role == LABEL or name == label_name:
        config = replace(config, label=name if role == LABEL else None, positive=None, negative=None, rename_class=())
    if role == LABEL:
        return config
    if role == LEFT_OUT:
        return replace(config, exclude=(*exclude, name))
    if role == FEATURE:
        profile = profile_table(table, config)
        label = profile.get_column(config.label) if config.label else None
        current = [column.name for column in select_features(profile, label)[0]]
        extended = tuple(column.name for column in table.columns if column.name in (*current, name))
        return config if name in current else replace(config, features=extended)
    changes: dict[str, Any] = {setting.name: name if setting.label == role else None for setting in GROUPING_SETTINGS}
    if role in (ColumnConfig.trials.label, ColumnConfig.failures.label):
        changes |= {ColumnConfig.positive.name: None, ColumnConfig.negative.name: None}
    return replace(config, **changes)
