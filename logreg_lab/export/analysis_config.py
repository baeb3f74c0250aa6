"""All the settings behind a model and its analysis: what is needed to repeat the analysis on a data file."""

from dataclasses import dataclass, replace
from typing import Any

from logreg_lab.analysis.config import EvaluationConfig, PinnedModel
from logreg_lab.config.setting import Setting, SettingChanges, apply_changes, diff_configs, list_settings
from logreg_lab.config.value_types import NameListType
from logreg_lab.data.config import GROUPING_SETTINGS, ColumnConfig, TextPairs
from logreg_lab.data.source import Source
from logreg_lab.export.pinned import OriginalColumnConfigs, resolve_pinned, transfer_pinned
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.table import Table
from logreg_lab.training.config import FIRTH_SOLVER, ModelConfig, OptimizerConfig

CONFIG_CLASSES = (ReadOptions, ColumnConfig, ModelConfig, OptimizerConfig, EvaluationConfig)
DEFAULT_THRESHOLD = 0.5

_CLASS_SETTINGS = (ColumnConfig.positive, ColumnConfig.negative)
_LABEL_DEPENDENT_SETTINGS = (*_CLASS_SETTINGS, ColumnConfig.rename_class, ColumnConfig.features)


@dataclass(frozen=True, eq=False)
class AnalysisConfig:
    """The explicit settings of an analysis, with its threshold, its example case and its pinned model."""

    settings: SettingChanges  # of any of `CONFIG_CLASSES`; a setting that is absent has its default
    threshold: float = DEFAULT_THRESHOLD
    case: TextPairs = ()  # (column, text) as typed on the Predict page
    pinned: PinnedModel | None = None
    original: OriginalColumnConfigs | None = None  # set if this is for a file other than the one it was saved from

    @classmethod
    def from_configs(
        cls,
        source: Source,
        model_config: ModelConfig,
        optimizer_config: OptimizerConfig | None,
        evaluation_config: EvaluationConfig,
    ) -> AnalysisConfig:
        """Collect the settings that differ from their defaults. `optimizer_config` is None for an exact fit.

        The optimizer's settings are included even at their defaults, because the app has different defaults.
        """
        settings = find_nondefault_settings(model_config, source.options, source.column_config, evaluation_config)
        if optimizer_config is not None:
            for setting in list_settings(OptimizerConfig):
                value = setting.get_value(optimizer_config)
                if value not in (None, ()):
                    settings[setting] = value
        return cls(settings, case=evaluation_config.case, pinned=evaluation_config.pinned)

    @property
    def model_config(self) -> ModelConfig:
        """The model's settings, including whether the solver selects Firth's fit."""
        return self.build_config(ModelConfig).with_solver(self.settings.get(OptimizerConfig.solver))

    @property
    def evaluation_config(self) -> EvaluationConfig:
        """The evaluation's settings, including the example case and the pinned model."""
        return replace(self.build_config(EvaluationConfig), case=self.case, pinned=self.pinned)

    def build_config[Config](self, config_class: type[Config]) -> Config:
        """Return an instance of `config_class`, one of `CONFIG_CLASSES`, with its settings applied."""
        return apply_changes(config_class(), self.settings)

    def bind_to_table(self, table: Table) -> AnalysisConfig:
        """Return this config with any pinned model's features listed. Raise `InputError` if `table` lacks one."""
        if self.pinned is None:
            return self
        if self.original:
            return replace(self, pinned=transfer_pinned(table, self.pinned, self.original), original=None)
        return replace(self, pinned=resolve_pinned(table, self.pinned, self.build_config(ColumnConfig)))

    def apply_overrides(self, overrides: SettingChanges) -> AnalysisConfig:
        """Return a copy with `overrides` applied, and without the settings that they invalidate.

        An override replaces the current value, except that a cumulative list, such as `--exclude`, is extended.
        """
        invalidated = self._find_invalidated_settings(overrides)
        settings = {setting: value for setting, value in self.settings.items() if setting not in invalidated}
        for setting, value in overrides.items():
            settings[setting] = (*settings.get(setting, ()), *value) if _is_cumulative(setting) else value
        return replace(self, settings=settings)

    def _find_invalidated_settings(self, overrides: SettingChanges) -> set[Setting[Any]]:
        """Return the settings whose current values depend on, or conflict with, one of `overrides`."""
        invalidated: set[Setting[Any]] = set()
        current_label = self.settings.get(ColumnConfig.label)
        if overrides.get(ColumnConfig.label, current_label) != current_label:
            invalidated.update(_LABEL_DEPENDENT_SETTINGS)
        for related_settings in (_CLASS_SETTINGS, GROUPING_SETTINGS):
            if any(setting in overrides for setting in related_settings):
                invalidated.update(related_settings)
        if OptimizerConfig.solver in overrides:
            invalidated.update(list_settings(OptimizerConfig))
        return invalidated


def find_nondefault_settings(model_config: ModelConfig, *other_configs: object) -> dict[Setting[Any], Any]:
    """Return the settings of the configs that differ from their defaults. Firth's fit is expressed as a solver."""
    settings: dict[Setting[Any], Any] = {}
    for config in (*other_configs, model_config):
        settings |= diff_configs(type(config)(), config)
    if model_config.firth:
        settings[OptimizerConfig.solver] = FIRTH_SOLVER
    return settings


def _is_cumulative(setting: Setting[Any]) -> bool:
    """Return whether `setting` is a list that is empty by default. A list that is inferred by default is replaced."""
    return isinstance(setting.value_type, NameListType) and setting.default == ()
