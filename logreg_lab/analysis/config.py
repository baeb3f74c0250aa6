"""The settings that control how a fitted model is evaluated."""

from dataclasses import dataclass

from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import NumberType
from logreg_lab.data.config import ColumnConfig, TextPairs
from logreg_lab.training.config import ModelConfig

_ERROR_COST_TYPE = NumberType(1e-6, 1e9, range_description="from 0.000001 to 1e9")


@dataclass(frozen=True)
class PinnedModel:
    """The configuration of a second model of the same table, to compare the current model with."""

    column_config: ColumnConfig
    model_config: ModelConfig


@dataclass(frozen=True)
class EvaluationConfig:
    """The optional analyses: cross-validation, threshold recommendations, a single case and a pinned model."""

    folds: Setting[int | None] = Setting(
        None,
        NumberType(2, 50, is_integer=True),
        "Folds",
        json_key="folds",
        url_key="folds",
        flag="--folds",
        placeholder="no cross-validation",
        help="Cross-validation fits the model that many times, and judges each fit on the rows that it did not see.",
    )
    miss_cost: Setting[float] = Setting(
        1.0, _ERROR_COST_TYPE, "Cost of a missed positive", json_key="miss_cost", url_key="miss_cost"
    )
    alarm_cost: Setting[float] = Setting(
        1.0, _ERROR_COST_TYPE, "Cost of a false alarm", json_key="alarm_cost", url_key="alarm_cost"
    )
    sensitivity: Setting[float | None] = Setting(
        None,
        NumberType(1, 100, is_percent=True),
        "Sensitivity required, in %",
        json_key="sensitivity",
        url_key="sensitivity",
        placeholder="none",
        help="The share of the positives that must be found.",
    )
    case: TextPairs = ()  # (column, typed text) for the features of a single case
    pinned: PinnedModel | None = None
