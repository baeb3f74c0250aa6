"""The fix that is suggested for a run that does not converge."""

import numpy as np
import pytest

from logreg_core.optimizers import OPTIMIZERS
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.fixes import find_fix
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import load_sample, make_dataset, make_random_data
from tests.training.helpers import make_badly_scaled_dataset, train_with_fix

# Every optimizer is tested on these seeds, which between them give each status that it can have.
SHARED_SEEDS = (0, 1, 2, 4, 37)
# The other seeds are divided among the optimizers.
DIVIDED_SEEDS = [seed for seed in range(70) if seed not in SHARED_SEEDS]


def train_with_random_settings(solver, seed):
    """Return a run of `solver` on a badly scaled dataset, with the data and all other settings drawn from `seed`."""
    rng = np.random.default_rng(seed)
    dataset = make_badly_scaled_dataset(rng, seed)
    model_config = ModelConfig(
        scaling=rng.choice(["standard", "range", "none"]),
        degree=int(rng.choice([1, 1, 2])),
        l2=rng.choice([0, 0, 0.5]),
        l1=rng.choice([0, 0, 0, 0.7]),
    )
    problem = build_problem(dataset, model_config)
    *w, b = rng.normal(size=len(problem.terms.factors) + 1)
    optimizer_config = OptimizerConfig(
        solver=solver,
        start=rng.choice(["poor", "zeros", "random", "typed"]),
        learning_rate=10 ** rng.uniform(-5, 2),
        iterations=int(rng.choice([3, 50, 800])),
        batch_size=int(rng.choice([1, 8])),
        seed=seed,
        initial_w=tuple(w),
        initial_b=b,
    )
    return train_model(problem, optimizer_config)


@pytest.mark.slow
@pytest.mark.parametrize(("solver_index", "solver"), list(enumerate(OPTIMIZERS)), ids=list(OPTIMIZERS))
def test_suggested_fix_converges_from_every_status(solver_index, solver):
    statuses = set()
    for seed in (*SHARED_SEEDS, *DIVIDED_SEEDS[solver_index :: len(OPTIMIZERS)]):
        training = train_with_random_settings(solver, seed)
        statuses.add(training.status)
        if training.status != "converged":
            assert train_with_fix(training).status == "converged", f"seed {seed}"
    assert {"unfinished", "separated"} <= statuses
    if solver != "newton":
        assert "unstable" in statuses
    assert ("hovering" in statuses) == OPTIMIZERS[solver].is_noisy


@pytest.mark.parametrize(
    ("optimizer_config", "expected_prefix"),
    [
        (OptimizerConfig(None, 5), "Use automatic iterations"),
        (OptimizerConfig(1e-6), "Use rate"),
        (OptimizerConfig(100.0), "Use rate"),
        (OptimizerConfig(solver="minibatch"), "Use all the rows at each step"),
        (OptimizerConfig(None, 5, solver="adam"), "Use automatic iterations"),
        (OptimizerConfig(100.0, solver="momentum"), "Use rate"),
        (OptimizerConfig(1e-4, 20, solver="newton"), "Use rate 1"),
    ],
)
def test_fix_describes_the_optimizer_change(tumors, optimizer_config, expected_prefix):
    assert find_fix(train_model(tumors, optimizer_config)).description.startswith(expected_prefix)


def test_fix_for_slow_unscaled_descent_is_to_standardize():
    problem = build_problem(load_sample("Simulated tumors"), ModelConfig("none"))
    fix = find_fix(train_model(problem, OptimizerConfig(solver="descent")))
    assert fix.description.startswith("Standardise the features")


def test_fix_for_separated_data_is_a_penalty():
    problem = build_problem(load_sample("Six points"), ModelConfig())
    assert find_fix(train_model(problem, OptimizerConfig())).description.startswith("Add a penalty (λ = 1)")


def test_fix_replaces_a_start_whose_cost_is_huge():
    X, y = make_random_data(0, 60, 2)
    problem = build_problem(make_dataset(X * [1e-20, 1], y), ModelConfig("none", l2=1))
    training = train_model(problem, OptimizerConfig(None, 5, start="poor"))
    assert find_fix(training).description == "Start from zeros, use automatic iterations"
    assert train_with_fix(training).status == "converged"


@pytest.mark.parametrize(
    ("unit", "expected_description"), [(10, "Use automatic iterations"), (1e4, "Use Newton's method")]
)
def test_fix_keeps_the_scaling_of_a_penalized_model(unit, expected_description):
    X, y = make_random_data(0, 60, 2)
    problem = build_problem(make_dataset(X * [unit, 1], y), ModelConfig("none", l2=5))
    training = train_model(problem, OptimizerConfig(None, 5))
    fix = find_fix(training)
    assert ModelConfig.scaling not in fix.changes
    assert fix.description == expected_description
    assert train_with_fix(training).status == "converged"
