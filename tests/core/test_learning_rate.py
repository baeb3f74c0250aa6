import numpy as np
import pytest

from logreg_core import DivergenceWarning, fit_exact, gradient_descent
from logreg_core.optimizers import OPTIMIZERS
from tests.helpers import SIX_X, SIX_Y, make_patients, make_random_data

UNSCALED_X = make_patients()[["size", "age"]].to_numpy()
UNSCALED_Y = (make_patients()["diagnosis"] == "malignant").to_numpy(float)


def compute_lipschitz_constant(X, weights):
    """Return the gradient's Lipschitz constant, from the spectral norm of the weighted design matrix."""
    design = np.column_stack([X, np.ones(len(X))]) * np.sqrt(weights)[:, None]
    return np.linalg.norm(design, 2) ** 2 / (4 * weights.sum())


def test_default_rate_is_0_1_where_that_is_safe():
    assert gradient_descent(SIX_X, SIX_Y).learning_rate == 0.1


@pytest.mark.parametrize(("row_count", "column_count"), [(50, 3), (6, 100_000)])
def test_default_rate_is_just_below_the_lipschitz_bound(row_count, column_count):
    X, y = make_random_data(0, row_count, column_count)
    weights = np.arange(1.0, row_count + 1)
    run = gradient_descent(30 * X, y, iterations=1, weights=weights)
    assert run.learning_rate == pytest.approx(0.9 * 2 / compute_lipschitz_constant(30 * X, weights))


@pytest.mark.parametrize("l2", [0, 1e7])
def test_default_rate_never_increases_the_cost_on_unscaled_data(l2):
    assert np.diff(gradient_descent(UNSCALED_X, UNSCALED_Y, l2=l2).costs).max() < 1e-12


@pytest.mark.parametrize("solver", OPTIMIZERS)
def test_every_solver_lowers_the_cost_at_its_default_rate(solver):
    assert gradient_descent(UNSCALED_X, UNSCALED_Y, solver=solver).costs[-1] < np.log(2)


def test_default_rate_is_an_error_when_the_curvature_overflows():
    with pytest.raises(ValueError, match="X is too large"):
        gradient_descent(1e200 * UNSCALED_X, UNSCALED_Y)


@pytest.mark.parametrize("solver", ["descent", "minibatch", "momentum"])
def test_explicit_rate_that_increases_the_cost_warns(solver):
    with pytest.warns(DivergenceWarning, match=r"learning_rate=0.1 is too high: the cost rose from 0.693"):
        gradient_descent(UNSCALED_X, UNSCALED_Y, 0.1, solver=solver)


def test_limit_cycle_below_the_initial_cost_warns():
    with pytest.warns(DivergenceWarning, match="still oscillating"):
        gradient_descent([[1], [2], [3], [4]], [0, 1, 0, 1], 2, 500, w=[20])


def test_divergence_warning_is_attributed_to_the_calling_file():
    with pytest.warns(DivergenceWarning) as caught:
        gradient_descent(UNSCALED_X, UNSCALED_Y, 0.1)
    assert caught[0].filename == __file__


def test_high_rate_that_converges_does_not_warn(recwarn):
    gradient_descent(SIX_X, SIX_Y, 3, l2=0.01)
    assert not recwarn.list


def test_mini_batch_noise_at_a_safe_rate_does_not_warn(recwarn):
    X, y = make_random_data(0)
    optimum = fit_exact(X, y)
    gradient_descent(X, y, 0.1, 50, optimum.w, optimum.b, solver="minibatch")
    assert not recwarn.list
