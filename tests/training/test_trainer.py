"""The automatic choice between gradient descent and Newton's method."""

import numpy as np
import pytest

from logreg_core import cost
from logreg_lab.training import iteration_limits
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.explanation import describe_training
from logreg_lab.training.fixes import find_fix
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.core.oracles import fit_statsmodels
from tests.helpers import load_sample, make_dataset, make_random_data
from tests.training.helpers import make_badly_scaled_dataset, make_near_collinear_data


@pytest.fixture(scope="module")
def near_collinear_problem():
    return build_problem(make_dataset(*make_near_collinear_data(2e-4)), ModelConfig())


@pytest.fixture(scope="module")
def separable_moons():
    return build_problem(load_sample("Simulated moons"), ModelConfig(degree=6, holdout_fraction=0.5))


def count_misclassified(training):
    train = training.problem.train
    predictions = train.X @ training.theta[:-1] + training.theta[-1] > 0
    return int((predictions != train.y).sum())


def test_automatic_run_converges_on_near_collinear_columns(near_collinear_problem):
    training = train_model(near_collinear_problem, OptimizerConfig(start="poor"))
    expected = fit_statsmodels(*make_near_collinear_data(2e-4), 1e-6)
    assert training.status == "converged"
    np.testing.assert_array_less(np.abs(training.theta - expected.params), 1e-4 * expected.bse)


def test_newton_fallback_on_large_data_names_the_row_count(monkeypatch):
    monkeypatch.setattr(iteration_limits, "_BUDGET_NANOSECONDS", 1)
    problem = build_problem(load_sample("Wisconsin tumors"), ModelConfig())
    assert "each of its steps reads all 569 rows" in describe_training(train_model(problem, OptimizerConfig()))


def test_newton_fallback_names_the_near_collinear_columns(near_collinear_problem):
    training = train_model(near_collinear_problem, OptimizerConfig(start="poor"))
    assert describe_training(training).endswith(
        "It used Newton's method: plain gradient descent would take too long, "
        "because “x0” and “x1” carry nearly the same information."
    )


@pytest.mark.slow
@pytest.mark.parametrize("solver", [None, "automatic"])
@pytest.mark.parametrize("explicit_setting", [{"learning_rate": 0.5}, {"iterations": 50}])
def test_explicit_setting_disables_the_newton_fallback(near_collinear_problem, explicit_setting, solver):
    training = train_model(near_collinear_problem, OptimizerConfig(solver=solver, **explicit_setting))
    assert training.run.optimizer.name == "descent"
    assert training.status == "unfinished"
    assert find_fix(training).description == "Use Newton's method"


@pytest.mark.parametrize(
    ("sample_name", "model_config"),
    [
        ("Simulated tumors", ModelConfig()),
        ("Wisconsin tumors", ModelConfig("range")),
        ("Simulated moons", ModelConfig(degree=3)),
    ],
)
def test_automatic_run_uses_gradient_descent_where_it_converges(sample_name, model_config):
    training = train_model(build_problem(load_sample(sample_name), model_config), OptimizerConfig(start="poor"))
    assert training.run.optimizer.name == "descent"
    assert training.status == "converged"
    assert "It used" not in describe_training(training)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_automatic_run_converges_on_ill_conditioned_data(seed):
    rng = np.random.default_rng(seed)
    X, y = make_near_collinear_data(10 ** -rng.uniform(4, 8), seed, int(rng.choice([40, 400])))
    if seed % 3 == 1:  # an extreme value
        X[0, 2] = rng.choice([-1, 1]) * 10.0 ** rng.choice([7, 14, 60])
    if seed % 3 == 2:  # very different units, and a large offset
        X = X * 10.0 ** rng.integers(-6, 7, 3) + [0, 0, 1e6]
    problem = build_problem(make_dataset(X, y), ModelConfig(rng.choice(["standard", "none"])))
    assert train_model(problem, OptimizerConfig(start=rng.choice(["poor", "zeros", "random"]))).status == "converged"


@pytest.mark.slow
def test_default_settings_converge_wherever_an_optimum_exists():
    for seed in range(40):
        problem = build_problem(make_badly_scaled_dataset(np.random.default_rng(seed), seed), ModelConfig())
        expected_status = "converged" if problem.optimum else "separated"
        assert train_model(problem, OptimizerConfig(start="poor")).status == expected_status, f"seed {seed}"


@pytest.mark.slow
@pytest.mark.parametrize(("holdout_fraction", "seed"), [(0.5, 0), (0.3, 0), (0.5, 1), (0.2, 2)])
def test_l2_penalty_corrects_degree_six_overfitting_on_the_moons(holdout_fraction, seed):
    dataset = load_sample("Simulated moons")

    def compute_costs(**settings):
        problem = build_problem(dataset, ModelConfig(holdout_fraction=holdout_fraction, split_seed=seed, **settings))
        *w, b = train_model(problem, OptimizerConfig(start="poor")).theta
        return [cost(split.X, split.y, w, b) for split in (problem.train, problem.holdout)]

    cubic_train_cost, cubic_holdout_cost = compute_costs(degree=3)
    overfitted_train_cost, overfitted_holdout_cost = compute_costs(degree=6)
    _, penalized_holdout_cost = compute_costs(degree=6, l2=1)
    assert overfitted_train_cost < 0.75 * cubic_train_cost
    assert overfitted_holdout_cost > 2 * cubic_holdout_cost
    assert cubic_holdout_cost < 0.4
    assert penalized_holdout_cost < 0.4


def test_descent_on_separable_data_reports_its_misclassified_rows(separable_moons):
    training = train_model(separable_moons, OptimizerConfig(solver="descent"))
    count = count_misclassified(training)
    assert count > 0
    assert f"has not found that boundary yet: it stopped with {count} rows on the wrong side" in describe_training(
        training
    )


def test_automatic_run_separates_separable_data(separable_moons):
    training = train_model(separable_moons, OptimizerConfig())
    assert count_misclassified(training) == 0
    assert "not got there" not in describe_training(training)


def test_run_stops_when_rounding_error_prevents_progress():
    X, y = make_random_data(0, 60, 2)
    dataset = make_dataset(X.round(2) + np.array([1.7e12, 0]), y)
    training = train_model(build_problem(dataset, ModelConfig()), OptimizerConfig())
    assert training.status == "converged"
    assert training.run.optimizer.name == "descent"
    assert training.run.iterations < 10_000
