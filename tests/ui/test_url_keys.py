"""Every URL key, as a literal. A failure here means that links which users have shared would stop working."""

import pytest

from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.animation.config import PlayerConfig
from logreg_lab.config.setting import list_settings
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.race_config import RaceConfig
from logreg_lab.ui.state.app_config import AppConfig, QuestionConfig
from logreg_lab.ui.state.sample_link import EditConfig

# fmt: off
URL_KEYS = {
    AppConfig: [
        "data", "columns", "threshold", "start_for", "step", "my_iteration", "my_cost", "my_w", "my_b", "my_dw",
        "my_db", "my_accuracy", "sliders",
    ],
    PlayerConfig: ["at", "focus", "third", "along", "x", "y", "scale", "across", "up"],
    SimulationConfig: ["noise", "data_seed"],
    EditConfig: ["edits"],
    QuestionConfig: ["question"],
    RaceConfig: ["race", "race_at"],
    ModelConfig: ["scaling", "degree", "l2", "l1", "held_out", "split_seed"],
    OptimizerConfig: ["rate", "iterations", "solver", "batch_size", "start", "seed", "w", "b"],
    EvaluationConfig: ["folds", "miss_cost", "alarm_cost", "sensitivity"],
}
# fmt: on


@pytest.mark.parametrize("config_class", URL_KEYS)
def test_url_keys_are_unchanged(config_class):
    assert sorted(setting.url_key for setting in list_settings(config_class)) == sorted(URL_KEYS[config_class])
