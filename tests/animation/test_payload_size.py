"""The size of what the browser receives is bounded."""

from functools import cache

import pytest

from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.frame_text import build_frame_text
from logreg_lab.animation.panels import build_scene, plot_training_contours, plot_training_cost
from logreg_lab.animation.payload import PlayerPanel, encode_payload
from logreg_lab.animation.timeline import build_timeline
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.probability_histogram import plot_probability_histogram
from logreg_lab.plots.sigmoid import plot_sigmoid_by_feature, plot_sigmoid_by_z
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import make_dataset, make_random_data


@cache
def measure_payload_size(row_count, iterations):
    """Return the length of the payload with every kind of animated panel."""
    problem = build_problem(make_dataset(*make_random_data(0, row_count, 2)), ModelConfig())
    training = train_model(problem, OptimizerConfig(0.1, iterations, start="poor"))
    timeline = build_timeline(training, 0.5)
    points = PointSample.from_rows(problem.train.inputs, problem.train.y)
    scene = build_scene(problem.build_model(training.theta), points)
    panels = [
        plot_sigmoid_by_feature(scene, timeline.thetas, 0),
        plot_sigmoid_by_z(scene, timeline.thetas),
        plot_decision_boundary(scene, timeline.thetas, (0, 1)),
        plot_probability_histogram(scene, timeline.thetas),
        plot_training_cost(training, timeline, "linear", None),
        plot_training_contours(training, compute_cost_surface(training, (0, 1)), timeline.path),
    ]
    return len(encode_payload([PlayerPanel("", panel) for panel in panels], build_frame_text(training, timeline)))


@pytest.mark.slow
def test_payload_does_not_grow_with_the_row_count():
    assert measure_payload_size(60_000, 600) < 1.15 * measure_payload_size(600, 600)


@pytest.mark.slow
def test_payload_does_not_grow_with_the_iteration_count():
    assert measure_payload_size(600, 60_000) < 1.15 * measure_payload_size(600, 600)
