"""The parameters from which a run starts."""

import numpy as np
import pytest

from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.initialization import compute_initial_theta
from logreg_lab.training.problem import build_problem, rescale_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import make_dataset, make_random_data


@pytest.mark.parametrize(
    "optimizer_config",
    [
        OptimizerConfig(start="poor"),
        OptimizerConfig(start="random", seed=3),
        OptimizerConfig(start="typed", initial_w=(1, 2), initial_b=-8),
    ],
    ids=lambda config: config.start,
)
def test_start_is_the_same_model_under_every_scaling(tumors, optimizer_config):
    problems = [rescale_problem(tumors, scaling) for scaling in ("standard", "range", "none")]
    thetas = [problem.scaler.to_original(compute_initial_theta(problem, optimizer_config)) for problem in problems]
    np.testing.assert_allclose(thetas[:2], thetas[1:])


def test_start_whose_penalty_would_overflow_is_replaced_by_zeros():
    X, y = make_random_data(2, 40, 2)
    problem = build_problem(make_dataset(X * [1e-200, 1], y), ModelConfig("none", l2=1))
    training = train_model(problem, OptimizerConfig(start="poor"))
    assert training.run.costs[0] == pytest.approx(np.log(2))
    assert training.status == "converged"
