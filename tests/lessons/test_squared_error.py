"""Lesson 6, against descents that use numerical gradients."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit

from logreg_lab.errors import InputError
from logreg_lab.lessons import squared_error
from tests.lessons.lesson_reader import view_single_feature_lesson
from tests.lessons.tables import ONE_FEATURE, SEPARATED_CSV, X, Y
from tests.ui.oracle import approx_digits, approx_plotted

STANDARDIZED_X = (X - X.mean()) / X.std()
ITERATIONS = 300
MOST_CONFIDENT = 99


def compute_log_loss(theta):
    z = theta[0] * STANDARDIZED_X + theta[1]
    return np.mean(np.logaddexp(0, z) - Y * z)


def compute_squared_error(theta):
    return np.mean((expit(theta[0] * STANDARDIZED_X + theta[1]) - Y) ** 2) / 2


class ExpectedDescent:
    """The reference descent and minimum for one cost, from the start that its chart draws."""

    def __init__(self, chart, compute_cost, learning_rate):
        self.chart = chart
        self.compute_cost = compute_cost
        self.minimum = minimize(compute_cost, [1, 0], tol=1e-10)
        (theta,) = chart["start"]
        self.path = [theta]
        for _ in range(ITERATIONS):
            differences = [compute_cost(theta + step) - compute_cost(theta - step) for step in 1e-6 * np.eye(2)]
            theta = theta - learning_rate * np.array(differences) / 2e-6
            self.path.append(theta)
        start_cost = compute_cost(self.path[0])
        self.progress = (start_cost - compute_cost(theta)) / (start_cost - self.minimum.fun)


@pytest.fixture(scope="module")
def view():
    return view_single_feature_lesson(squared_error, ONE_FEATURE).move_sliders(MOST_CONFIDENT, ITERATIONS)


@pytest.fixture(scope="module")
def descents(view):
    return {
        "log loss": ExpectedDescent(view.get_chart("Log loss"), compute_log_loss, 1),
        "squared": ExpectedDescent(view.get_chart("Squared error"), compute_squared_error, 4),
    }


@pytest.fixture(params=["log loss", "squared"])
def cost_name(request):
    return request.param


def test_path_is_gradient_descent_on_the_cost(descents, cost_name):
    expected = descents[cost_name]
    assert expected.chart["descent"] == approx_plotted(expected.path)


def test_optimum_marker_is_at_the_minimum(descents, cost_name):
    expected = descents[cost_name]
    assert expected.chart["optimum"][0] == approx(expected.minimum.x, abs=1e-3)


def test_surface_height_equals_the_cost(descents, cost_name):
    expected = descents[cost_name]
    surface = expected.chart.traces[0]
    assert surface["z"][7][40] == approx(expected.compute_cost([surface["x"][40], surface["y"][7]]), abs=1e-5)


def test_readout_shows_the_cost(view, descents, cost_name):
    expected = descents[cost_name]
    assert view.get_readout(cost_name.capitalize()) == approx_digits(expected.compute_cost(expected.path[-1]), 3)


def test_log_loss_descent_reaches_the_minimum(view, descents):
    assert descents["log loss"].progress > 0.999
    assert "the log loss has dropped over 99.9% of the way" in view.answer


def test_squared_error_descent_stalls(view, descents):
    assert descents["squared"].progress < 0.01
    assert "With squared error, it has hardly moved" in view.commentary


def test_less_confident_start_does_not_stall(view):
    assert "hardly" not in view.move_sliders(1).commentary


def test_answer_names_the_log_loss_as_the_steeper_cost(view):
    assert view.answer.startswith("The log loss does. ")


def test_separated_rows_are_rejected():
    with pytest.raises(InputError, match="separates the classes"):
        view_single_feature_lesson(squared_error, SEPARATED_CSV)


def test_extreme_value_is_rejected():
    with pytest.raises(InputError, match="so extreme"):
        view_single_feature_lesson(squared_error, "x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n1e99,1\n")
