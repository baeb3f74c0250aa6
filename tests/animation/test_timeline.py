"""The frames that are selected from a run."""

import numpy as np
import pytest

from logreg_lab.animation.timeline import MAX_FRAMES, build_timeline
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import load_sample


@pytest.fixture(scope="module", params=[1, MAX_FRAMES - 1, MAX_FRAMES, MAX_FRAMES + 1, 50_000])
def training(request):
    problem = build_problem(load_sample("Simulated tumors"), ModelConfig())
    return train_model(problem, OptimizerConfig(0.1, request.param, start="poor"))


def test_frames_span_the_whole_run(training):
    iterations = build_timeline(training, 0.5).iterations
    assert iterations[[0, 1, -1]].tolist() == [0, 1, training.optimizer_config.iterations]


def test_frame_iterations_strictly_increase(training):
    assert (np.diff(build_timeline(training, 0.5).iterations) > 0).all()


def test_last_frame_has_the_accuracy_of_the_final_model(training):
    dataset = training.problem.dataset
    predictions = dataset.X @ training.theta[:-1] + training.theta[-1] >= 0
    assert build_timeline(training, 0.5).accuracies[-1] == pytest.approx(np.mean(predictions == dataset.y))
