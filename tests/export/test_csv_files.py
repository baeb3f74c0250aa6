"""The history and the training rows as CSV."""

import io

import numpy as np
import pandas as pd
import pytest

from logreg_lab.export import csv_files
from logreg_lab.export.csv_files import build_history_csv, build_training_rows_csv
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.export.models import fit_model, parse_csv, predict_rows
from tests.helpers import make_patients, make_patients_with_markup, read_dataset


@pytest.fixture(scope="module")
def long_training():
    """A run that is too long for the parameters of every iteration to be recorded."""
    problem = build_problem(read_dataset(make_patients()), ModelConfig())
    return train_model(problem, OptimizerConfig(learning_rate=0.001, iterations=12_000))


@pytest.fixture(scope="module")
def history(long_training):
    return pd.read_csv(io.BytesIO(build_history_csv(long_training)))


def test_history_has_the_cost_of_every_iteration(history, long_training):
    np.testing.assert_array_equal(history["cost"], long_training.run.costs)


def test_history_ends_with_the_final_parameters(history, long_training):
    np.testing.assert_array_equal(history.iloc[-1, 2:], long_training.theta)


def test_history_has_the_parameters_of_the_first_10000_iterations(history):
    assert history["b"][:10_001].notna().all()


def test_history_has_parameters_only_where_they_were_recorded(history, long_training):
    np.testing.assert_array_equal(history.dropna()["iteration"], long_training.run.steps)


def test_oversized_history_omits_the_rows_without_parameters(history, long_training, monkeypatch):
    monkeypatch.setattr(csv_files, "_MAX_HISTORY_CELLS", 1000)
    shortened_history = pd.read_csv(io.BytesIO(build_history_csv(long_training)))
    np.testing.assert_array_equal(shortened_history, history.dropna())


def test_no_exported_csv_cell_starts_with_an_equals_sign():
    table = make_patients_with_markup()
    problem, model = fit_model(table, ModelConfig())
    rows = [
        *parse_csv(build_history_csv(train_model(problem, OptimizerConfig()))),
        *parse_csv(build_training_rows_csv(problem)),
        *predict_rows(model, table),
    ]
    cells = [cell for row in rows for cell in row]
    assert any("=cmd" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)
