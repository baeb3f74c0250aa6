"""The generated scikit-learn script reproduces the exact optimum."""

import codecs
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from logreg_lab.export.csv_files import build_training_rows_csv
from logreg_lab.export.sklearn_script import TRAINING_ROWS_FILE, generate_sklearn_script
from logreg_lab.training.config import ModelConfig
from tests.export.models import MODEL_CONFIGS, fit_model
from tests.helpers import make_patients, make_patients_with_markup

ROW_WEIGHTS = 1 + np.arange(120) % 7


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    """A function that runs a problem's script beside its training rows, and returns the script's theta."""
    monkeypatch.chdir(tmp_path)

    def run(problem):
        # The app's download may start with a byte-order mark.
        (tmp_path / TRAINING_ROWS_FILE).write_bytes(codecs.BOM_UTF8 + build_training_rows_csv(problem))
        namespace = {}
        exec(generate_sklearn_script(problem), namespace)
        return [*namespace["w"], namespace["b"]]

    return run


@pytest.mark.parametrize("model_config", MODEL_CONFIGS)
def test_script_reproduces_the_optimum_despite_a_duplicate_column(run_script, model_config):
    table = make_patients_with_markup()
    problem, model = fit_model(table.assign(copy=table.iloc[:, 0]), model_config, label=table.columns[-1])
    np.testing.assert_allclose(run_script(problem), model.theta, rtol=1e-6)


def test_script_reproduces_the_optimum_with_powers_of_one_feature(run_script):
    problem, model = fit_model(make_patients(), ModelConfig(), power=(("age", "3"),))
    np.testing.assert_allclose(run_script(problem), model.theta, rtol=1e-6)


@pytest.mark.parametrize(
    ("degree", "scale", "sigma", "l2"),
    [(6, 0.001, 2, 0), (6, 50_000, 0.7, 0), (6, 1, 1.5, 0.01), (4, 50_000, 0.7, 1), (6, 50_000, 1.5, 100)],
)
def test_script_reproduces_the_optimum_of_unscaled_high_degrees(run_script, degree, scale, sigma, l2):
    rng = np.random.default_rng(0)
    skewed = rng.lognormal(0, sigma, 300)
    uniform = rng.uniform(0, 90, 300)
    y = rng.random(300) < expit(0.5 * np.log(skewed) + (uniform - 45) / 60)
    table = pd.DataFrame({"a": scale * skewed, "b": uniform, "y": y})
    problem, model = fit_model(table, ModelConfig(scaling="none", degree=degree, l2=l2))
    np.testing.assert_allclose(run_script(problem), model.theta, rtol=1e-6)


@pytest.mark.parametrize("l1", [1e-6, 0.1, 5.0, 100.0, 1e9])
@pytest.mark.parametrize(
    "model_config",
    [ModelConfig(), ModelConfig(scaling="range", degree=2, l2=2.0), ModelConfig(scaling="none", degree=4)],
)
def test_l1_script_reproduces_the_optimum(run_script, model_config, l1):
    problem, model = fit_model(make_patients(), replace(model_config, l1=l1))
    np.testing.assert_allclose(run_script(problem), model.theta, rtol=1e-6)


def test_l1_script_bias_is_the_label_log_odds_when_every_weight_is_zero(run_script):
    problem, _ = fit_model(make_patients(), ModelConfig(l1=100.0))
    *w, b = run_script(problem)
    assert w == [0] * len(w)
    assert b == pytest.approx(logit(problem.train.y.mean()), rel=1e-9)


def test_l1_script_is_deterministic(run_script):
    problem, _ = fit_model(make_patients(), ModelConfig(l1=2.0))
    assert run_script(problem) == run_script(problem)


@pytest.mark.parametrize("role", ["count", "weight"])
@pytest.mark.parametrize(
    "model_config",
    [*MODEL_CONFIGS, ModelConfig(l2=4.0), ModelConfig(degree=4), ModelConfig(l1=3.0), ModelConfig(l1=1e4)],
)
def test_script_applies_row_weights(run_script, role, model_config):
    problem, model = fit_model(make_patients().assign(k=ROW_WEIGHTS), model_config, **{role: "k"})
    np.testing.assert_allclose(run_script(problem), model.theta, rtol=1e-6)


@pytest.mark.parametrize("column_settings", [{}, {"count": "k"}], ids=str)
def test_firth_script_returns_to_the_same_local_minimum_from_a_perturbed_start(run_script, column_settings):
    table = make_patients().assign(k=ROW_WEIGHTS)
    table.loc[table["size"].idxmax(), "size"] *= 100  # the outlier creates a second local minimum, near w = 0
    problem, model = fit_model(table, ModelConfig(firth=True), as_is=True, **column_settings)
    assert model.theta[0] > 0.05
    perturbed_problem = replace(problem, optimum=replace(problem.optimum, theta=1.1 * model.theta))
    np.testing.assert_allclose(run_script(perturbed_problem), model.theta, rtol=1e-5)
