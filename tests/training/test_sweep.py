"""The stops of the sliders, and the runs that preview them."""

from dataclasses import replace

import numpy as np
import pytest

from logreg_core.optimizers import BATCH_DESCENT, OPTIMIZERS
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.sweep import compute_rate_scale, is_sweep_affordable, train_iteration_sweep, train_rate_sweep
from logreg_lab.training.trainer import train_model
from tests.helpers import make_dataset, make_random_data


def build_unscaled_problem(unit, row_count=200):
    X, y = make_random_data(0, row_count, 2)
    return build_problem(make_dataset(unit * X, y), ModelConfig(scaling="none"))


@pytest.mark.parametrize("unit", [1, 300, 1e9])
def test_rate_scale_reaches_far_to_both_sides_of_the_unstable_rate(unit):
    scale = compute_rate_scale(build_unscaled_problem(unit), BATCH_DESCENT)
    assert 1000 * scale.stops[0] < scale.unstable_rate < scale.stops[-1] / 4


@pytest.mark.parametrize(("factor", "expected"), [(0.9, "converged"), (1.1, "unstable")])
def test_unstable_rate_is_where_descent_stops_converging(tumors, factor, expected):
    rate = factor * compute_rate_scale(tumors, BATCH_DESCENT).unstable_rate
    assert train_model(tumors, OptimizerConfig(rate, 500)).status == expected


@pytest.mark.parametrize("solver", OPTIMIZERS)
def test_rate_sweep_equals_the_chaotic_run_bit_for_bit(tumors, solver):
    config = OptimizerConfig(iterations=30, solver=solver, start="poor")
    previewed = train_rate_sweep(tumors, config)[-1].run
    released = train_model(tumors, replace(config, learning_rate=100)).run
    np.testing.assert_array_equal(previewed.path, released.path)


@pytest.mark.slow
def test_rate_sweep_until_converged_is_the_start_of_each_run(tumors):
    config = OptimizerConfig(start="poor")
    runs = {training.run.learning_rate: training.run for training in train_rate_sweep(tumors, config)}
    for rate, expected_iterations in [(0.1, 1000), (50, 100)]:
        released = train_model(tumors, replace(config, learning_rate=rate)).run
        np.testing.assert_array_equal(runs[rate].path, released.path[: expected_iterations + 1])


@pytest.mark.parametrize("solver", ["descent", "minibatch"])
def test_iteration_sweep_equals_the_shorter_run(tumors, solver):
    config = OptimizerConfig(40, solver=solver)
    runs = {training.run.iterations: training.run for training in train_iteration_sweep(tumors, config)}
    np.testing.assert_array_equal(runs[70].costs, train_model(tumors, replace(config, iterations=70)).run.costs)


def test_large_data_has_no_sweep():
    assert not is_sweep_affordable(build_unscaled_problem(1, row_count=40_000), BATCH_DESCENT)
