"""The convergence status of a run, and its explanation."""

import numpy as np
import pytest
from scipy.special import expit

from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.explanation import describe_training
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.core.oracles import fit_high_precision, fit_statsmodels
from tests.helpers import make_dataset, make_patients, make_random_data, read_dataset
from tests.training.helpers import train_with_fix

FOUR_ROWS = "x,y\n1,0\n2,1\n3,0\n4,1\n"


@pytest.mark.parametrize(
    ("csv_text", "learning_rate", "iterations", "expected_status", "expected_text"),
    [
        (FOUR_ROWS, 0.5, 2000, "converged", "reached this model's lowest cost, 0.5869"),
        (FOUR_ROWS, 0.5, 10, "unfinished", "the cost is 0.6522 and the lowest possible is 0.5869"),
        ("x,y\n41,0\n42,1\n43,0\n44,1\n", 0.001, 10_000, "unfinished", "0.6927"),
        (FOUR_ROWS, 2, 500, "unstable", "Rate 2 overshoots"),
        (FOUR_ROWS, 2, 501, "unstable", "Rate 2 overshoots"),
        ("x,y\n1,0\n2,0\n2,1\n3,1\n", 0.5, 5000, "separated", "quasi-complete"),
        ("x,y\n500,1\n1000,0\n", 0.01, 1, "separated", "completely separated by “x”"),
    ],
)
def test_gradient_descent_outcome_is_classified(csv_text, learning_rate, iterations, expected_status, expected_text):
    problem = build_problem(read_dataset(csv_text), ModelConfig("none"))
    training = train_model(problem, OptimizerConfig(learning_rate, iterations))
    assert training.status == expected_status
    assert expected_text in describe_training(training)


@pytest.mark.parametrize(
    ("optimizer_config", "expected_status", "expected_text"),
    [
        (OptimizerConfig(solver="minibatch"), "hovering", "because each step follows only 32 rows"),
        (OptimizerConfig(solver="minibatch", batch_size=1), "hovering", "only 1 row."),
        (OptimizerConfig(solver="minibatch", batch_size=200), "converged", "lowest cost"),
        (OptimizerConfig(0.01, 100, solver="minibatch", batch_size=1), "unfinished", "still off by"),
        (OptimizerConfig(20.0, solver="minibatch", batch_size=1), "unstable", "Rate 20 overshoots"),
        (OptimizerConfig(None, 40, solver="momentum"), "unfinished", "After 40 iterations"),
        (OptimizerConfig(40.0, solver="momentum"), "unstable", "Rate 40 overshoots"),
        (OptimizerConfig(None, 60, solver="adam"), "unfinished", "After 60 iterations"),
        (OptimizerConfig(solver="momentum"), "converged", "lowest cost"),
        (OptimizerConfig(solver="adam"), "converged", "lowest cost"),
        (OptimizerConfig(solver="newton"), "converged", "lowest cost"),
    ],
)
def test_minibatch_momentum_adam_and_newton_outcomes_are_classified(
    tumors, optimizer_config, expected_status, expected_text
):
    training = train_model(tumors, optimizer_config)
    assert training.status == expected_status
    assert expected_text in describe_training(training)


def test_convergence_iteration_is_the_first_within_both_tolerances():
    problem = build_problem(read_dataset(make_patients()), ModelConfig())
    training = train_model(problem, OptimizerConfig(0.5, 500))
    X = np.column_stack([problem.train.X, np.ones(120)])
    probability_errors = np.abs(expit(X @ training.path.T) - expit(X @ problem.optimum.theta)[:, None]).max(axis=0)
    expected = fit_statsmodels(problem.train.X, problem.train.y)
    parameter_errors = (np.abs(training.path - expected.params) / expected.bse).max(axis=1)
    assert training.convergence_iteration == np.argmax((probability_errors <= 0.001) & (parameter_errors <= 0.01))
    assert training.convergence_iteration > np.argmax(probability_errors <= 0.001)


@pytest.mark.parametrize("scaling", ["standard", "range", "none"])
@pytest.mark.parametrize("l2", [0, 30])
def test_parameter_tolerance_applies_in_original_units(scaling, l2):
    X, y = make_random_data(0, 400, 1)
    problem = build_problem(make_dataset(X * 5 + 40, y), ModelConfig(scaling, l2=l2))
    theta, standard_errors = fit_high_precision(problem.train.X, y, l2 * problem.scaler.scale**2)
    # This direction hardly changes any probability. It is scaled to move the worst parameter by one standard error.
    direction = np.array([-1 / problem.train.X.mean(), 1])
    direction /= np.abs(direction / standard_errors).max()
    for distance, expected_status in ((0.009, "converged"), (0.011, "unfinished")):
        w, b = theta + distance * direction
        training = train_model(problem, OptimizerConfig(1e-12, 1, start="typed", initial_w=(w,), initial_b=b))
        parameter_errors = problem.reference.compute_parameter_errors(training.run.path[-1])
        assert parameter_errors.max() == pytest.approx(distance, rel=1e-3)
        assert training.status == expected_status


@pytest.fixture(scope="module")
def rare_event_run():
    """A short run on 2 events in 9,000 rows, where the probabilities converge long before the weights.

    It is paired with statsmodels' fit of the same rows.
    """
    X, y = np.random.default_rng(0).normal(size=(9_000, 1)), np.zeros(9_000)
    y[np.argsort(X[:, 0])[[3_500, 6_500]]] = 1
    training = train_model(build_problem(make_dataset(X, y), ModelConfig()), OptimizerConfig(7.0, 400))
    return training, fit_statsmodels(X, y)


def test_run_with_only_its_probabilities_converged_is_unfinished(rare_event_run):
    training, _ = rare_event_run
    assert training.status == "unfinished"
    assert "Every probability is within 0.001 of the optimum's, but " in describe_training(training)


def test_explanation_gives_the_largest_parameter_error(rare_event_run):
    training, expected = rare_event_run
    largest_error = np.max(np.abs(training.theta - expected.params) / expected.bse)
    assert f"is {largest_error:.2g} standard errors" in describe_training(training)


@pytest.mark.slow
def test_fix_for_rare_events_converges_the_weights(rare_event_run):
    training, expected = rare_event_run
    fixed = train_with_fix(training)
    assert fixed.status == "converged"
    np.testing.assert_array_less(np.abs(fixed.theta - expected.params), 0.01 * expected.bse)
