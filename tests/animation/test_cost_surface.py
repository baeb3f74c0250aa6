"""The contours of the cost."""

import numpy as np
import pytest

from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import load_sample


@pytest.mark.parametrize("model_config", [ModelConfig(), ModelConfig("none"), ModelConfig(l2=20)])
def test_cost_along_each_contour_equals_its_level(model_config):
    problem = build_problem(load_sample("Simulated tumors"), model_config)
    surface = compute_cost_surface(train_model(problem, OptimizerConfig(iterations=5)), (0, 2))
    assert len(surface.contours) >= 10
    for level, vertices in surface.contours:
        for w, b in vertices[np.isfinite(vertices[:, 0])][::7]:
            cost, _ = problem.objective.compute_cost_and_gradient(np.array([w, surface.center[1], b]))
            assert cost == pytest.approx(level, rel=0.04)
