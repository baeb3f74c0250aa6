from typing import NamedTuple

import numpy as np
import pytest

from logreg_core.solvers.newton_loop import NewtonMethod, backtrack_step, run_newton


class SquareRootNewton(NewtonMethod):
    """Solves x² = 2."""

    def compute_direction(self, point, iteration):
        return (point**2 - 2) / (2 * point)

    def has_converged(self, point, step, iteration):
        return abs(step) < 1e-12

    def search_step_size(self, point, step, iteration):
        return point - step


class Trial(NamedTuple):
    total: float


def test_run_stops_at_convergence():
    result = run_newton(SquareRootNewton(), 1.0)
    assert result.converged
    assert result.point == pytest.approx(np.sqrt(2), abs=1e-12)


def test_run_at_the_iteration_limit_returns_the_last_point_with_its_step():
    method = SquareRootNewton()
    method.max_iterations = 2
    assert run_newton(method, 1.0) == (1.5, 0.25 / 3, False)


def test_failed_step_size_search_abandons_the_run(monkeypatch):
    monkeypatch.setattr(SquareRootNewton, "search_step_size", lambda *_: None)
    assert run_newton(SquareRootNewton(), 1.0) == (1.0, -0.5, False)


def test_backtracking_halves_the_step_until_the_cost_does_not_increase():
    point, halving_count = backtrack_step(lambda step: Trial((1 - step) ** 2), 12.0, total=1.0)
    assert point.total == 0.25
    assert halving_count == 3


def test_backtracking_terminates_on_a_nan_cost():
    point, _ = backtrack_step(lambda step: Trial(np.nan), 1.0, total=1.0)
    assert np.isnan(point.total)
