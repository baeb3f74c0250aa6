import numpy as np
import pytest

from logreg_core import DivergenceWarning, cost, gradient_descent
from tests.helpers import SIX_X, SIX_Y, make_random_data, run_textbook_descent


@pytest.fixture(scope="module")
def long_run():
    return gradient_descent(SIX_X, SIX_Y, 0.1, 20_001)


@pytest.fixture
def overflowed_run():
    with pytest.warns(DivergenceWarning, match="overflowed"):
        return gradient_descent(SIX_X, SIX_Y, 100, 1000, l2=10)


def test_six_point_example_matches_reference_costs_and_parameters():
    run = gradient_descent(SIX_X, SIX_Y, learning_rate=0.1, iterations=10_000)
    assert run.costs[:2] == pytest.approx([np.log(2), 0.684610468560574], rel=1e-14)
    assert [*run.w, run.b] == pytest.approx([5.28123029, 5.07815608, -14.22240998], abs=1e-8)
    assert len(run.costs) == 10_001


@pytest.mark.parametrize("seed", range(5))
def test_descent_matches_the_textbook_loop(seed):
    X, y = make_random_data(seed)
    initial_w = [1.0, -1, 2]
    run = gradient_descent(X, y, 0.3, 200, initial_w, -1)
    expected = np.append(*run_textbook_descent(X, y, 0.3, 200, initial_w, -1))
    np.testing.assert_allclose(run.path[-1], expected, rtol=1e-10)


def test_descent_does_not_modify_its_arguments():
    X, y = make_random_data(0)
    original_X = X.copy()
    initial_w = np.array([1.0, -1, 2])
    gradient_descent(X, y, 0.3, 200, initial_w, -1)
    np.testing.assert_array_equal(X, original_X)
    assert initial_w.tolist() == [1, -1, 2]


def test_long_run_stores_every_cost(long_run):
    assert len(long_run.costs) == 20_002


def test_long_run_subsamples_its_path_and_keeps_the_last_step(long_run):
    assert len(long_run.path) < 11_000
    assert long_run.steps[-1] == 20_001


def test_subsampled_path_stays_aligned_with_the_costs(long_run):
    *w, b = long_run.path[-9]
    assert cost(SIX_X, SIX_Y, w, b) == pytest.approx(long_run.costs[long_run.steps[-9]], rel=1e-12)


def test_overflow_stops_the_run_early(overflowed_run):
    assert overflowed_run.overflowed
    assert 0 < overflowed_run.iterations < 1000


def test_overflowed_run_records_only_finite_values(overflowed_run):
    assert np.isfinite(overflowed_run.costs).all()
    assert np.isfinite(overflowed_run.path).all()
