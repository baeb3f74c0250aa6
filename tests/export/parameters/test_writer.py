"""What is written to a parameters file, and what survives reading it back."""

from dataclasses import replace

import numpy as np
import pytest

from logreg_core import cost
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.export.parameters import build_from_optimum, build_from_run, parse_parameters, serialize_parameters
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.export.models import MODEL_CONFIGS, fit_model
from tests.export.parameters.files import parse_document, read_document, to_document
from tests.helpers import SOURCE, make_patients, make_patients_with_markup, read_dataset

NUMERIC_PATIENTS = make_patients().drop(columns="clinic")


@pytest.fixture(scope="module")
def unfinished_document():
    problem = build_problem(read_dataset(NUMERIC_PATIENTS), ModelConfig())
    training = train_model(problem, OptimizerConfig(learning_rate=0.1, iterations=7))
    return to_document(build_from_run(training, SOURCE))


@pytest.fixture(scope="module", params=MODEL_CONFIGS)
def round_trip(request):
    """A problem, its exact model, and that model after it is saved at threshold 0.3 and loaded."""
    problem, model = fit_model(make_patients_with_markup(), request.param)
    return problem, model, parse_parameters(serialize_parameters(build_from_optimum(problem, SOURCE, 0.3)))


def test_saved_weights_apply_to_unscaled_values(unfinished_document):
    X = NUMERIC_PATIENTS[unfinished_document["terms"]]
    y = NUMERIC_PATIENTS["diagnosis"] == "malignant"
    expected = unfinished_document["training"]["cost"]
    assert cost(X, y, unfinished_document["w"], unfinished_document["b"]) == pytest.approx(expected, rel=1e-12)


def test_run_is_saved_without_standard_errors(unfinished_document):
    assert unfinished_document["standard_errors"] is None


def test_run_is_saved_with_its_convergence_status(unfinished_document):
    assert unfinished_document["training"]["verdict"] == "unfinished"


def test_loaded_model_gives_identical_z(round_trip):
    problem, model, loaded = round_trip
    np.testing.assert_array_equal(loaded.model.compute_z(problem.dataset.X), model.compute_z(problem.dataset.X))


def test_loaded_model_has_the_saved_threshold(round_trip):
    _, _, loaded = round_trip
    assert loaded.model.threshold == 0.3


def test_loaded_model_has_standard_errors_unless_penalized(round_trip):
    problem, _, loaded = round_trip
    assert (loaded.standard_errors is None) == bool(problem.model_config.l2)


def test_format_3_file_is_saved_again_unchanged():
    document = read_document(3)
    saved_again = to_document(parse_document(document))
    # The sign of each row of the covariance's root is arbitrary.
    actual_root = np.abs(np.concatenate(saved_again.pop("covariance_root")))
    expected_root = np.abs(np.concatenate(document.pop("covariance_root")))
    np.testing.assert_allclose(actual_root, expected_root)
    assert saved_again == document


def test_text_column_without_levels_is_read_back_as_text():
    notes = ColumnSchema("notes", role="left out", is_text=True)
    saved_model = replace(parse_document(read_document(3)), other_columns=(notes,))
    assert parse_document(to_document(saved_model)).other_columns == (notes,)
