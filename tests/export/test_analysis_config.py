"""How flags override the settings of a saved analysis."""

import pytest

from logreg_lab.data.config import ColumnConfig
from logreg_lab.export.analysis_config import AnalysisConfig
from logreg_lab.training.config import OptimizerConfig


def apply_overrides(settings, overrides):
    return AnalysisConfig(settings).apply_overrides(overrides).settings


def test_override_extends_the_excluded_columns():
    settings = apply_overrides({ColumnConfig.exclude: ("a",)}, {ColumnConfig.exclude: ["b"]})
    assert settings == {ColumnConfig.exclude: ("a", "b")}


def test_override_replaces_the_features():
    settings = apply_overrides({ColumnConfig.features: ("a",)}, {ColumnConfig.features: ("b",)})
    assert settings == {ColumnConfig.features: ("b",)}


def test_same_label_keeps_the_classes():
    saved = {ColumnConfig.label: "y", ColumnConfig.positive: ("yes",)}
    assert apply_overrides(saved, {ColumnConfig.label: "y"}) == saved


@pytest.mark.parametrize(
    ("saved", "overrides"),
    [
        pytest.param({ColumnConfig.label: "y", ColumnConfig.positive: ("yes",)}, {ColumnConfig.label: "z"}, id="label"),
        pytest.param({ColumnConfig.negative: ("no",)}, {ColumnConfig.positive: ("no",)}, id="classes"),
        pytest.param({ColumnConfig.count: "n"}, {ColumnConfig.weight: "n"}, id="grouping"),
        pytest.param({OptimizerConfig.learning_rate: 0.5}, {OptimizerConfig.solver: "adam"}, id="solver"),
    ],
)
def test_override_drops_the_settings_that_it_invalidates(saved, overrides):
    assert apply_overrides(saved, overrides) == overrides
