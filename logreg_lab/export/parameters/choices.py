"""Convert between an `AnalysisConfig` and the `choices` object of the parameters file."""

import json
from dataclasses import replace
from typing import Any

from logreg_lab.analysis.config import PinnedModel
from logreg_lab.config.setting import Setting, SettingChanges, apply_changes, list_settings
from logreg_lab.config.value_types import (
    BooleanType,
    ChoiceType,
    NameListType,
    NameType,
    NumberListType,
    PairListType,
    ValueType,
)
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.export.analysis_config import CONFIG_CLASSES, AnalysisConfig, find_nondefault_settings
from logreg_lab.export.pinned import OriginalColumnConfigs
from logreg_lab.training.fitted_model import FittedModel

# Only reading needs msgspec.
lazy from logreg_lab.export.parameters.validation import DamagedFileError, convert_value

_SETTINGS_BY_KEY = {setting.json_key: setting for setting in list_settings(*CONFIG_CLASSES)}


def serialize_analysis_config(analysis_config: AnalysisConfig) -> dict[str, Any]:
    """Return the `choices` object for `analysis_config`. The threshold is not in it: it is saved with the model."""
    choices = _serialize_settings(analysis_config.settings)
    if analysis_config.case:
        choices["case"] = dict(analysis_config.case)
    if pinned := analysis_config.pinned:
        choices["pinned"] = _serialize_settings(find_nondefault_settings(pinned.model_config, pinned.column_config))
    return choices


def restore_analysis_config(
    choices: object, model: FittedModel, grouping: dict[str, str], *, is_same_file: bool
) -> AnalysisConfig:
    """Return the configuration that repeats the analysis behind `model`. Raise `InputError` if `choices` is invalid.

    `grouping` is the entry of that name in the training record. On another data file, inference could select other
    columns or classes, so unless `is_same_file`, everything that was inferred for `model` becomes an explicit setting.
    """
    saved = replace(_parse_choices(choices), threshold=model.threshold)
    if is_same_file:
        return saved
    grouping_settings = _parse_settings(grouping, "training.grouping")
    counts_events = ColumnConfig.trials in grouping_settings or ColumnConfig.failures in grouping_settings
    inferred_settings = _get_inferred_settings(model, has_classes=not counts_events)
    resolved = replace(saved, settings={**saved.settings, **inferred_settings, **grouping_settings})
    original = OriginalColumnConfigs(saved.build_config(ColumnConfig), resolved.build_config(ColumnConfig))
    return replace(resolved, original=original)


def restore_simulation(entry: object) -> SimulationConfig:
    """Return the settings in `entry`, the object `source.simulation`. Raise `DamagedFileError` if one is invalid."""
    values = convert_value(entry, dict[str, Any], "source.simulation")
    changes = {
        setting: _parse_value(values[setting.name], setting.value_type, f"source.simulation.{setting.name}")
        for setting in list_settings(SimulationConfig)
        if setting.name in values
    }
    return apply_changes(SimulationConfig(), changes)


def _get_inferred_settings(model: FittedModel, *, has_classes: bool) -> SettingChanges:
    """Return the settings that give the label, classes, features, reference levels and units of `model`."""
    settings: dict[Setting[Any], Any] = {
        ColumnConfig.label: model.label.column,
        ColumnConfig.positive: model.label.positive if has_classes else (),
        ColumnConfig.negative: model.label.negative if has_classes else (),
        ColumnConfig.features: tuple(feature.column for feature in model.features),
        ColumnConfig.reference: tuple(
            (feature.column, feature.levels[0]) for feature in model.features if feature.levels
        ),
        ColumnConfig.unit: tuple((feature.column, feature.unit) for feature in model.features if feature.unit),
    }
    return {setting: value for setting, value in settings.items() if value}


def _serialize_settings(settings: SettingChanges) -> dict[str, Any]:
    return {setting.json_key: value for setting, value in settings.items()}


def _parse_choices(choices: object) -> AnalysisConfig:
    """Return the configuration in the `choices` object. Raise `DamagedFileError` if an entry is invalid."""
    entries = dict(convert_value(choices, dict[str, Any], "choices"))
    case = convert_value(entries.pop("case", {}), dict[str, str], "choices.case")
    pinned = None
    if "pinned" in entries:
        pinned_config = AnalysisConfig(_parse_settings(entries.pop("pinned"), "choices.pinned"))
        pinned = PinnedModel(pinned_config.build_config(ColumnConfig), pinned_config.model_config)
    return AnalysisConfig(_parse_settings(entries, "choices"), case=tuple(case.items()), pinned=pinned)


def _parse_settings(entries: object, key_path: str) -> SettingChanges:
    """Return the settings in the JSON object `entries`, which is found at `key_path`."""
    settings = {}
    for key, value in convert_value(entries, dict[str, Any], key_path).items():
        if key not in _SETTINGS_BY_KEY:
            raise DamagedFileError(f"{key_path}.{key}", "no setting has this name")
        setting = _SETTINGS_BY_KEY[key]
        settings[setting] = _parse_value(value, setting.value_type, f"{key_path}.{key}")
    return settings


def _parse_value(value: object, value_type: ValueType, key_path: str) -> Any:
    """Return the JSON `value` as a value of `value_type`."""
    match value_type:
        case PairListType():
            return convert_value(value, tuple[tuple[str, str], ...], key_path)
        case NameListType():
            return convert_value(value, tuple[str, ...], key_path)
        case NameType():
            return convert_value(value, str, key_path)
        case BooleanType():
            return convert_value(value, bool, key_path)
        case ChoiceType():
            if value not in value_type.options.values():
                options = ", ".join(map(json.dumps, value_type.options.values()))
                raise DamagedFileError(key_path, f"expected one of {options}")
            return _parse_as_user_input(value, value_type, key_path)
        case NumberListType():
            numbers = convert_value(value, tuple[float, ...], key_path)
            return _parse_as_user_input(numbers, replace(value_type, length=len(numbers)), key_path)
        case _:
            return _parse_as_user_input(convert_value(value, float, key_path), value_type, key_path)


def _parse_as_user_input(value: object, value_type: ValueType, key_path: str) -> Any:
    """Format `value` and parse it again, so that it passes the same range checks as a value that a user typed."""
    try:
        return value_type.parse_text(value_type.format_value(value))
    except ValueError as requirement:
        raise DamagedFileError(key_path, f"expected {requirement}") from None
