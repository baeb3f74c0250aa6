"""What the player shows for each stop of a slider."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import log_loss

from logreg_lab.animation.menus import build_training_menus
from logreg_lab.animation.panels import sample_points
from logreg_lab.animation.sweep_payload import build_sweep_payload
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import record_training
from tests.helpers import make_dataset, make_random_data, run_textbook_descent
from tests.ui.chart import Chart

X, y = make_random_data(1, 80, 2)
RATES = [0.001, 0.2, 2, 6.6, 100]
ITERATIONS = 60
FRAME = 1


@pytest.fixture(scope="module")
def sweep():
    problem = build_problem(make_dataset(X, y), ModelConfig(scaling="none"))
    trainings = [record_training(problem, OptimizerConfig(rate, ITERATIONS)) for rate in RATES]
    menus = build_training_menus(trainings[0], (0, 1), {})
    points = sample_points(problem.train)
    return json.loads(build_sweep_payload(OptimizerConfig.learning_rate, trainings, points, menus, 0.5))


def get_moving_points(sweep, key, track_index):
    """Return the points that a track of the panel `key` has in `FRAME`, as one (x, y) row each."""
    (panel,) = (panel for panel in sweep["panels"] if panel["key"] == key)
    trace = Chart.from_player_panel(panel, FRAME).traces[panel["tracks"][track_index]["trace"]]
    return np.column_stack([trace["x"], trace["y"]])


def run_expected_descent(iterations=ITERATIONS):
    return run_textbook_descent(X, y, RATES[FRAME], iterations)


def test_cost_curve_is_that_of_the_stops_rate(sweep):
    expected = [log_loss(y, expit(X @ w + b)) for w, b in map(run_expected_descent, range(ITERATIONS + 1))]
    assert get_moving_points(sweep, "cost", 0)[:, 1] == approx(expected, rel=1e-5)


def test_contour_path_is_that_of_the_stops_rate(sweep):
    expected = np.array([w for w, _ in map(run_expected_descent, range(ITERATIONS + 1))])
    assert get_moving_points(sweep, "contours", 0) == approx(expected, abs=1e-5)


def test_boundary_is_that_of_the_last_iteration(sweep):
    w, b = run_expected_descent()
    assert get_moving_points(sweep, "boundary", -1) @ w + b == approx([0, 0], abs=1e-4)


def test_outcomes_run_from_too_slow_to_diverging(sweep):
    headings = [heading for _, heading, _ in sweep["outcomes"]]
    assert headings == ["Too slow:", "Nearly there:", "Converges:", "Oscillates:", "Diverges:"]
