import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from logreg_core import cost, gradient, sigmoid
from logreg_core.objective import Objective
from logreg_lab.lessons import step_implementations
from tests.core.helpers import compute_theta_gradient
from tests.helpers import make_random_data

W = np.array([0.3, -1, 2])
B = 0.1
EXTREME_LOSSES = [(-50, np.exp(-50)), (60, 60), (800, 800), (1e200, 1e200), (-800, 0)]


def compute_central_differences(function, theta):
    return [(function(theta + step) - function(theta - step)) / 2e-6 for step in 1e-6 * np.eye(len(theta))]


def test_sigmoid_is_exact_in_both_tails():
    z = np.array([-np.inf, -1e308, -700, -40, -1e-9, 0, 3, 40, 800, np.inf])
    np.testing.assert_allclose(sigmoid(z), expit(z), rtol=1e-15)


@pytest.mark.parametrize("row_count", [1, 7, 10_001])
def test_cost_matches_scikit_learn(row_count):
    X, y = make_random_data(row_count, row_count)
    assert cost(X, y, W, B) == pytest.approx(log_loss(y, expit(X @ W + B), labels=[0, 1]), rel=1e-11)


@pytest.mark.parametrize("row_count", [1, 7, 10_001])
def test_gradient_matches_its_formula(row_count):
    X, y = make_random_data(row_count, row_count)
    np.testing.assert_allclose(gradient(X, y, W, B)[0], X.T @ (expit(X @ W + B) - y) / row_count, rtol=1e-10)


@pytest.mark.parametrize("row_count", [1, 2048])
@pytest.mark.parametrize(("z", "loss"), EXTREME_LOSSES)
def test_cost_and_gradient_are_exact_at_extreme_logits(z, loss, row_count):
    X, y = np.ones((row_count, 1)), np.zeros(row_count)
    assert cost(X, y, [z], 0) == pytest.approx(loss, rel=1e-13, abs=0)
    assert gradient(X, y, [z], 0)[1] == pytest.approx(expit(z), rel=1e-13, abs=0)


@pytest.mark.parametrize("row_count", [1, 2048])
@pytest.mark.parametrize(("z", "loss"), EXTREME_LOSSES)
def test_objective_is_exact_at_extreme_logits(z, loss, row_count):
    objective = Objective.from_data(np.ones((row_count, 1)), np.zeros(row_count))
    actual_cost, actual_gradient = objective.compute_cost_and_gradient(np.array([z, 0.0]))
    assert actual_cost == pytest.approx(loss, rel=1e-13, abs=0)
    assert actual_gradient[1] == pytest.approx(expit(z), rel=1e-13, abs=0)


@pytest.mark.parametrize("row_count", [1, 7, 1023, 1031, 150_001])
@pytest.mark.parametrize("weight_scale", [1, 500])
def test_objective_matches_cost_and_gradient_at_every_block_shape(row_count, weight_scale):
    X, y = make_random_data(row_count, row_count)
    theta = np.append(weight_scale * W, B)
    actual_cost, actual_gradient = Objective.from_data(X, y, l2=2.5).compute_cost_and_gradient(theta)
    assert actual_cost == pytest.approx(cost(X, y, theta[:-1], B, l2=2.5), rel=1e-11)
    np.testing.assert_allclose(actual_gradient, compute_theta_gradient(X, y, theta, l2=2.5), rtol=1e-10, atol=1e-15)


@pytest.mark.parametrize("l2", [0, 7.5])
@pytest.mark.parametrize("seed", range(4))
def test_gradient_matches_finite_differences(seed, l2):
    X, y = make_random_data(seed, 40)
    theta = np.random.default_rng(seed).normal(size=4)
    expected = compute_central_differences(lambda point: cost(X, y, point[:-1], point[-1], l2=l2), theta)
    np.testing.assert_allclose(compute_theta_gradient(X, y, theta, l2=l2), expected, atol=1e-8)


@pytest.mark.parametrize("l2", [0, 7.5])
@pytest.mark.parametrize("seed", range(4))
def test_hessian_matches_finite_differences(seed, l2):
    X, y = make_random_data(seed, 40)
    theta = np.random.default_rng(seed).normal(size=4)
    expected = compute_central_differences(lambda point: compute_theta_gradient(X, y, point, l2=l2), theta)
    np.testing.assert_allclose(Objective.from_data(X, y, l2).compute_hessian(theta), expected, atol=1e-8)


def test_l2_penalty_excludes_the_bias():
    X, y = make_random_data(0, 50, 2)
    assert cost(X, y, [1, 2], 9, l2=4) - cost(X, y, [1, 2], 9) == pytest.approx(4 / 100 * 5)


def test_lesson_loop_step_at_rate_1_subtracts_the_gradient():
    X, y = make_random_data(3, 30)
    theta = np.array([1.0, -2, 0.5, 0.3])
    next_theta = np.append(*step_implementations.step_with_loops(X, y, theta[:-1], theta[-1], 1.0))
    np.testing.assert_allclose(theta - next_theta, compute_theta_gradient(X, y, theta), rtol=1e-12)
