"""The decision boundary plot."""

import numpy as np
import pytest

from logreg_core import sigmoid
from logreg_lab.animation.panels import build_scene
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.helpers import load_sample


@pytest.mark.parametrize(("degree", "tolerance"), [(1, 1e-12), (3, 0.02)])
def test_boundary_is_where_the_probability_equals_the_threshold(degree, tolerance):
    problem = build_problem(load_sample("Simulated moons"), ModelConfig(degree=degree, l2=0.1))
    model = problem.build_model(problem.optimum.theta, threshold=0.3)
    panel = plot_decision_boundary(build_scene(model, None), model.theta[None], (0, 1))
    boundary = panel.build_static_figure()["data"][-1]
    vertices = np.column_stack([boundary["x"], boundary["y"]])[np.isfinite(boundary["x"])]
    assert len(vertices) >= 2
    assert sigmoid(model.compute_z(vertices)) == pytest.approx(0.3, abs=tolerance)
