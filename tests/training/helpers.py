"""Difficult datasets, and helpers, that the training tests share."""

from functools import cache

import numpy as np

from logreg_lab.config.setting import apply_changes
from logreg_lab.training.fixes import find_fix
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.core.oracles import fit_statsmodels
from tests.helpers import make_dataset, make_random_data


def make_near_collinear_data(noise, seed=0, row_count=300):
    """Return X and y, where column 1 is a multiple of column 0 plus `noise`."""
    X, y = make_random_data(seed, row_count, 3)
    X[:, 1] = 0.17 * X[:, 0] + noise * np.random.default_rng(seed + 1).normal(size=row_count)
    return X, y


@cache
def make_extreme_value_dataset(magnitude, side):
    """Return 25 rows with one value of that `magnitude`: on its own class's side if `side` is 1, else opposite."""
    X, y = make_random_data(2, 25, 2)
    weight_sign = np.sign(fit_statsmodels(X[1:], y[1:]).params[0])
    X[0, 0] = magnitude * side * weight_sign * (2 * y[0] - 1)
    return make_dataset(X, y)


def make_badly_scaled_dataset(rng, seed):
    """Return a dataset of random shape, with random units and offsets. Every fifth `seed` gives skewed columns."""
    X, y = make_random_data(seed, rng.choice([12, 60, 300]), rng.integers(1, 5))
    y[:2] = 0, 1
    if seed % 5 == 0:
        X = np.exp(X)
    units = 10.0 ** rng.integers(-2, 4, X.shape[1])
    return make_dataset(X * units + rng.choice([0, 50, 2000]), y)


def train_with_fix(training):
    """Return the run that results from applying the suggested fix for `training`."""
    changes = find_fix(training).changes
    problem = build_problem(training.problem.dataset, apply_changes(training.problem.model_config, changes))
    return train_model(problem, apply_changes(training.optimizer_config, changes))
