"""A run is unstable only if it stays unstable when it is continued."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from logreg_core.descent import run_descent
from logreg_core.optimizers import OPTIMIZERS
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.explanation import describe_training
from logreg_lab.training.initialization import compute_initial_theta
from logreg_lab.training.learning_rate import compute_max_safe_rate
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import make_dataset, make_random_data

SHORT_MOMENTUM_RUN = OptimizerConfig(None, 20, solver="momentum", start="zeros")


@pytest.fixture(scope="module")
def random_problems():
    """Twelve small problems, each with its optimum according to scikit-learn."""
    problems = []
    for seed in range(12):
        X, y = make_random_data(seed, 60, 2)
        model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10).fit(X, y)
        problems.append((build_problem(make_dataset(X, y), ModelConfig()), np.append(model.coef_, model.intercept_)))
    return problems


def test_momentum_stopped_during_its_overshoot_is_unfinished(tumors):
    assert train_model(tumors, SHORT_MOMENTUM_RUN).status == "unfinished"


def test_explanation_says_that_the_overshoot_is_temporary(tumors):
    assert "dies down if the run continues" in describe_training(train_model(tumors, SHORT_MOMENTUM_RUN))


def test_progress_does_not_count_iterations_beyond_the_requested_run(tumors):
    reported = []
    train_model(tumors, SHORT_MOMENTUM_RUN, lambda completed, *_: reported.append(completed))
    assert max(reported) == 20


@pytest.mark.slow
@pytest.mark.parametrize("iterations", [200, None])
def test_limit_cycle_around_an_attracting_optimum_is_unstable(iterations):
    # On many datasets the outcome at this rate depends on rounding. On this one the run enters a cycle of period 3.
    problem = build_problem(make_dataset(*make_random_data(2, 60, 2)), ModelConfig())
    learning_rate = 0.9 * OPTIMIZERS["momentum"].compute_divergence_rate(problem.reference)
    training = train_model(problem, OptimizerConfig(learning_rate, iterations, solver="momentum", start="poor"))
    assert training.status == "unstable"
    assert "overshoots" in describe_training(training)


@pytest.mark.slow
@pytest.mark.parametrize("solver", OPTIMIZERS)
def test_run_that_converges_when_continued_is_never_unstable(random_problems, solver):
    statuses = []
    for seed, (problem, optimal_theta) in enumerate(random_problems):
        rng = np.random.default_rng(seed)
        learning_rate = compute_max_safe_rate(problem, OPTIMIZERS[solver]) * rng.uniform(0.5, 4)
        start = rng.choice(["zeros", "poor", "random"])
        config = OptimizerConfig(learning_rate, solver=solver, start=start, batch_size=60)
        initial_theta = compute_initial_theta(problem, config)
        iterations = 30 if solver == "newton" else 600
        long_run = run_descent(problem.objective, initial_theta, learning_rate, iterations, optimizer=config.optimizer)
        if np.allclose(problem.scaler.to_original(long_run.path[-1]), optimal_theta, atol=1e-4):
            statuses += [train_model(problem, replace(config, iterations=count)).status for count in (1, 3, 8, 20, 50)]
    assert statuses
    assert "unstable" not in statuses
