"""Each slider position of the site has the run that the trainer gives for the same settings."""

import pytest

from logreg_lab.export.parameters import build_from_run, serialize_parameters
from logreg_lab.site import run_grid
from logreg_lab.site.data import load_sample, train_default_run
from logreg_lab.training import iteration_limits
from logreg_lab.training.trainer import train_model

pytestmark = pytest.mark.slow


def test_every_position_has_the_parameters_file_of_a_separate_run(monkeypatch):
    monkeypatch.setattr(run_grid, "_ITERATION_STOPS", (1, 5, 30))
    monkeypatch.setattr(run_grid, "_RATE_STOP_STRIDE", 1)
    monkeypatch.setattr(iteration_limits, "_BUDGET_NANOSECONDS", 5e7)  # shortens the test for transient instability
    data = load_sample("Wisconsin tumors")
    grid = run_grid.train_run_grid(train_default_run(data, "range"))
    trainings = [training for row in grid.trainings for training in row]
    expected = [train_model(training.problem, training.optimizer_config) for training in trainings]

    def serialize(training):
        return serialize_parameters(build_from_run(training, data.source))

    assert list(map(serialize, trainings)) == list(map(serialize, expected))
    assert any(training.stabilizes_later for training in expected)
