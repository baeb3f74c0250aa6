import numpy as np
import pytest
import statsmodels.api as sm

from logreg_core import cost, fit_exact, gradient_descent
from logreg_core.objective import Objective
from logreg_core.optimizers import BATCH_DESCENT, OPTIMIZERS, MiniBatch
from tests.core.helpers import compute_theta_gradient
from tests.core.oracles import append_ones
from tests.helpers import make_random_data

BATCH_SIZES = [1, 7, 50, 500]
NEWTON_STARTS = [3, -40, 1e30]


def list_batches(batch_size):
    """Return the batches of three epochs over 50 rows, shuffled for each epoch with seed 5."""
    rng = np.random.default_rng(5)
    return [rows for _ in range(3) for rows in np.split(rng.permutation(50), range(batch_size, 50, batch_size))]


def run_mini_batches(X, y, batch_size):
    """Return a mini-batch run over the batches of `list_batches`, at rate 0.2 with l2 = 2."""
    iterations = len(list_batches(batch_size))
    return gradient_descent(X, y, 0.2, iterations, l2=2, solver="minibatch", batch_size=batch_size, seed=5)


@pytest.mark.parametrize("seed", range(10))
def test_stable_rate_never_increases_the_cost(seed):
    X, y = make_random_data(seed)
    X = X * [1, 30, 0.1] + 5
    l2 = float(seed)
    stable_rate = BATCH_DESCENT.compute_stable_rate(Objective.from_data(X, y, l2).compute_max_curvatures())
    run = gradient_descent(X, y, 0.999 * stable_rate, 300, w=X[0], l2=l2)
    assert (np.diff(run.costs) < 1e-12).all()


@pytest.mark.parametrize("l2", [0, 3])
def test_momentum_follows_its_formula(l2):
    X, y = make_random_data(0)
    theta, velocity = np.zeros((2, 4))
    for _ in range(40):
        velocity = 0.9 * velocity + compute_theta_gradient(X, y, theta, l2=l2)
        theta = theta - 0.5 * velocity
    np.testing.assert_allclose(gradient_descent(X, y, 0.5, 40, l2=l2, solver="momentum").path[-1], theta, rtol=1e-10)


@pytest.mark.parametrize("l2", [0, 3])
def test_adam_follows_its_formula(l2):
    X, y = make_random_data(0)
    theta, mean, mean_square = np.zeros((3, 4))
    for t in range(1, 41):
        gradient = compute_theta_gradient(X, y, theta, l2=l2)
        mean = 0.9 * mean + 0.1 * gradient
        mean_square = 0.999 * mean_square + 0.001 * gradient**2
        theta = theta - 0.5 * (mean / (1 - 0.9**t)) / (np.sqrt(mean_square / (1 - 0.999**t)) + 1e-8)
    np.testing.assert_allclose(gradient_descent(X, y, 0.5, 40, l2=l2, solver="adam").path[-1], theta, rtol=1e-10)


@pytest.mark.parametrize("solver", ["momentum", "adam", "newton"])
def test_update_is_a_pure_function_of_its_arguments(solver):
    optimizer = OPTIMIZERS[solver]
    objective = Objective.from_data(*make_random_data(0))

    def update(theta, state):
        _, gradient = objective.compute_cost_and_gradient(theta)
        return optimizer.update_parameters(objective, theta, gradient, 0.5, state)

    theta, state = update(np.zeros(4), optimizer.create_state(objective))
    first, _ = update(theta, state)
    repeated, _ = update(theta, state)
    np.testing.assert_array_equal(repeated, first)


@pytest.mark.parametrize("batch_size", BATCH_SIZES)
def test_mini_batches_are_reshuffled_for_each_epoch(batch_size):
    X, y = make_random_data(1, 50)
    expected_path = [np.zeros(4)]
    for rows in list_batches(batch_size):
        theta = expected_path[-1]
        l2_gradient = np.append(2 * theta[:-1] / 50, 0)
        expected_path.append(theta - 0.2 * (compute_theta_gradient(X[rows], y[rows], theta) + l2_gradient))
    np.testing.assert_allclose(run_mini_batches(X, y, batch_size).path, expected_path, atol=1e-13)


@pytest.mark.parametrize("batch_size", BATCH_SIZES)
def test_mini_batch_run_records_the_cost_of_all_rows(batch_size):
    X, y = make_random_data(1, 50)
    run = run_mini_batches(X, y, batch_size)
    np.testing.assert_allclose(run.costs, [cost(X, y, theta[:-1], theta[-1], l2=2) for theta in run.path])


@pytest.mark.parametrize("batch_size", BATCH_SIZES)
def test_processed_row_count_includes_short_batches(batch_size):
    expected = np.cumsum([0, *map(len, list_batches(batch_size))]).tolist()
    optimizer = MiniBatch(batch_size)
    assert [optimizer.count_rows_processed(50, iterations) for iterations in range(len(expected))] == expected


def test_epoch_of_tiny_weighted_steps_sums_to_the_gradient():
    X, y = make_random_data(2, 60)
    weights = np.random.default_rng(0).integers(1, 30, 60)
    run = gradient_descent(X, y, 1e-9, 6, weights=weights, solver="minibatch", batch_size=10)
    expected = -6e-9 * compute_theta_gradient(X, y, np.zeros(4), weights=weights)
    np.testing.assert_allclose(run.path[-1], expected, rtol=1e-6)


def test_mini_batch_run_over_budget_measures_costs_only_at_stored_steps(monkeypatch):
    monkeypatch.setattr("logreg_core.run._MEASUREMENT_NANOSECONDS", 1e7)  # so that 4,000 rows exceed it
    X, y = make_random_data(3, 4_000, 2)
    run = gradient_descent(X, y, 0.1, 3_000, solver="minibatch")
    assert np.flatnonzero(~np.isnan(run.costs)).tolist() == run.steps.tolist()
    assert len(run.steps) < 1_500
    assert run.steps[-1] == 3_000
    assert run.costs[-1] == pytest.approx(cost(X, y, run.w, run.b))


def test_seed_determines_the_batches():
    first, repeated, other = (next(MiniBatch(5, seed).generate_batches(100)).tolist() for seed in (1, 1, 2))
    assert first == repeated
    assert first != other


def test_newton_steps_match_statsmodels():
    X, y = make_random_data(4)
    model = sm.Logit(y, append_ones(X))
    expected = np.zeros(4)
    for theta in gradient_descent(X, y, 1, 5, solver="newton").path:
        np.testing.assert_allclose(theta, expected, atol=1e-12)
        expected = expected - np.linalg.solve(model.hessian(expected), model.score(expected))


@pytest.mark.parametrize("start", NEWTON_STARTS)
def test_newton_never_increases_the_cost(start):
    run = gradient_descent(*make_random_data(5), 1, 150, w=[start] * 3, solver="newton")
    assert (np.diff(run.costs) < 1e-12).all()


@pytest.mark.parametrize("start", NEWTON_STARTS)
def test_newton_converges_from_any_start(start):
    X, y = make_random_data(5)
    run = gradient_descent(X, y, 1, 150, w=[start] * 3, solver="newton")
    np.testing.assert_allclose(run.path[-1], fit_exact(X, y).theta, atol=1e-9)
