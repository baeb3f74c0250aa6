"""The conditions under which a setting applies."""

import pytest

from logreg_lab.training.config import OptimizerConfig


@pytest.mark.parametrize(
    ("config", "expected"),
    [(OptimizerConfig(), False), (OptimizerConfig(start="random"), True), (OptimizerConfig(solver="minibatch"), True)],
)
def test_seed_applies_only_to_a_random_start_or_mini_batches(config, expected):
    assert OptimizerConfig.seed.is_applicable(lambda setting: setting.get_value(config)) == expected


def test_setting_without_a_condition_always_applies():
    assert OptimizerConfig.iterations.is_applicable(lambda setting: setting.default)
