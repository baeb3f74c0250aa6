"""Training on rows with frequency weights or sampling weights."""

import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from logreg_core.metrics import RankedPredictions
from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.timeline import build_timeline
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import make_patients, read_dataset


def make_grouped_table():
    """Return 30 groups with `ill` events in `n` trials. Some have no trials, and some have no age."""
    rng = np.random.default_rng(5)
    table = make_patients(m=30).drop(columns="diagnosis").assign(n=rng.integers(0, 40, 30))
    return table.assign(ill=rng.binomial(table["n"], table["size"] / 7), age=table["age"].mask(table.index % 7 == 0))


def convert_to_counts(grouped):
    """Return two rows for each group, one for each class `y`, with the number of cases in `k`."""
    features = grouped[["size", "age", "clinic"]]
    failures = features.assign(y=0, k=grouped["n"] - grouped["ill"])
    events = features.assign(y=1, k=grouped["ill"])
    return pd.concat([failures, events]).sort_index(kind="stable").reset_index(drop=True)


GROUPED = make_grouped_table()
COUNTED = convert_to_counts(GROUPED)
# The same cases in each layout: the table, and the column config that reads it.
LAYOUTS = {
    "one row per case": (COUNTED.loc[COUNTED.index.repeat(COUNTED["k"])].drop(columns="k"), {}),
    "count": (COUNTED, {"count": "k"}),
    "trials": (GROUPED, {"label": "ill", "trials": "n"}),
    "failures": (GROUPED.assign(n=GROUPED["n"] - GROUPED["ill"]), {"label": "ill", "failures": "n"}),
}


@cache
def compute_results(layout, model_config, impute):
    """Return, by name, every kind of result that depends on the weights."""
    table, column_settings = LAYOUTS[layout]
    problem = build_problem(read_dataset(table, impute=impute, **column_settings), model_config)
    training = train_model(problem, OptimizerConfig(0.4, 60, start="poor"))
    split = problem.holdout or problem.train
    z = problem.build_model(training.theta).compute_z(split.inputs)
    predictions = RankedPredictions(z, split.y, weights=split.weights)
    return {
        "path": training.path,
        "costs": training.run.costs,
        "optimum": problem.optimum.theta,
        "covariance": problem.optimum.covariance_factor.T @ problem.optimum.covariance_factor,
        "ranges": [problem.ranges.minimum, problem.ranges.mean, problem.ranges.maximum],
        "held-out costs": build_timeline(training, 0.4).holdout_costs if problem.holdout else 0,
        "case counts": [problem.train.case_count, split.case_count],
        "metrics": [predictions.auc, predictions.log_loss, predictions.brier],
        "confusion matrix": list(vars(predictions.compute_confusion_matrix(0.4)).values()),
        "calibration": predictions.compute_calibration().observed,
        "contour levels": [level for level, _ in compute_cost_surface(training, (0, 1)).contours],
    }


@pytest.mark.parametrize("layout", ["count", "trials", "failures"])
@pytest.mark.parametrize(
    "model_config", [ModelConfig(), ModelConfig("range", 2, 5.0), ModelConfig(l2=3, holdout_fraction=0.3, split_seed=2)]
)
@pytest.mark.parametrize("impute", [False, True])
def test_frequency_weights_give_the_results_of_one_row_per_case(layout, model_config, impute):
    actual = compute_results(layout, model_config, impute)
    for name, expected in compute_results("one row per case", model_config, impute).items():
        np.testing.assert_allclose(actual[name], expected, rtol=1e-6, atol=1e-10, err_msg=name)


def test_memory_does_not_grow_with_the_counts():
    dataset = read_dataset(COUNTED.assign(k=COUNTED["k"] * 10**9), count="k")
    tracemalloc.start()
    try:
        problem = build_problem(dataset, ModelConfig(holdout_fraction=0.25))
        training = train_model(problem, OptimizerConfig())
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 20e6
    assert training.status == "converged"
    assert problem.holdout.case_count == pytest.approx(dataset.count_cases() / 4)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("weight_scale", [1e-3, 1, 5e4])
def test_sampling_weights_of_any_scale_give_robust_standard_errors(weight_scale):
    table = make_patients().drop(columns="clinic")
    weights = np.random.default_rng(0).lognormal(size=120)
    X = sm.add_constant(table[["size", "age"]], prepend=False)
    y = table["diagnosis"] == "malignant"
    expected = sm.GLM(y, X, sm.families.Binomial(), var_weights=weights).fit(cov_type="HC0", tol=1e-13)
    fit = build_problem(read_dataset(table.assign(w=weight_scale * weights), weight="w"), ModelConfig()).optimum
    assert list(fit.theta) == pytest.approx(list(expected.params), rel=1e-6)
    assert list(fit.standard_errors) == pytest.approx(list(expected.bse), rel=1e-6)
