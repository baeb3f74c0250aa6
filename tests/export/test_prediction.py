"""Scoring a file: every row is kept, with the right probability or with the reason for none."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from logreg_lab.errors import InputError
from logreg_lab.export.parameters import build_from_optimum, parse_parameters, serialize_parameters
from logreg_lab.training.config import ModelConfig
from tests.data.ambiguous_tables import PLAIN, fit_reference_theta
from tests.export.code_examples import compile_python_function
from tests.export.models import fit_model, predict_probabilities, predict_rows
from tests.helpers import SOURCE, make_patients

AGES = PLAIN["age"]
FRACTIONS = AGES / 100
PERCENTAGES = AGES.map("{}%".format)
SIZE = 2.5  # of each new row
IRREGULAR_ROWS = [
    ["id", "Clinic", "age", "size", "probability"],
    ["007", " WEST", "61", "4.20", "a,b"],
    ["=1+1", "east", "?", "-1.5", ""],
    ["@x", "south", "50", "2", "-"],
    ["010", "east", "30", "1", 'say "hi"\nthere'],
]
CODED_TABLE = PLAIN.assign(smoker=1 + np.arange(120) % 2, site=1 + np.arange(120) % 3)
VALUE_LABELS = {"smoker": {1: "No", 2: "Yes"}, "site": {1: "east", 2: "north", 3: "west", 9: "refused"}}


def fit_and_reload(source):
    """Return the exact model of the table `source`, after a round trip through a parameters file."""
    problem, _ = fit_model(source, ModelConfig())
    return parse_parameters(serialize_parameters(build_from_optimum(problem, SOURCE))).model


def fit_with_column(name, cells):
    """Return a model of two features: `size`, and `cells` under `name`."""
    return fit_and_reload(PLAIN.assign(age=cells).rename(columns={"age": name}))


def make_new_rows(name, cells):
    return pd.DataFrame({"size": SIZE, name: cells})


def compute_expected_probabilities(training_values, new_values):
    """Return an independent fit's probabilities for `new_values` of the second feature."""
    size_weight, weight, b = fit_reference_theta(PLAIN.assign(age=training_values))
    return expit(SIZE * size_weight + weight * np.array(new_values) + b)


@pytest.fixture(scope="module")
def patient_model():
    return fit_model(make_patients(), ModelConfig())[1]


@pytest.fixture(scope="module")
def size_model():
    return fit_model(make_patients()[["size", "diagnosis"]], ModelConfig())[1]


@pytest.fixture(scope="module")
def irregular_predictions(patient_model):
    """The rows of the predictions file for `IRREGULAR_ROWS`, header first."""
    stream = io.StringIO()
    csv.writer(stream).writerows(IRREGULAR_ROWS)
    return predict_rows(patient_model, stream.getvalue())


def test_added_column_gets_a_suffix_if_the_input_has_its_name(irregular_predictions):
    assert irregular_predictions[0][5:] == ["probability_2", "prediction", "not_scored_because"]


def test_input_cells_are_kept_with_formulas_escaped(irregular_predictions):
    expected = [[f"'{cell}" if cell.startswith(("=", "@")) else cell for cell in row] for row in IRREGULAR_ROWS]
    assert [row[:5] for row in irregular_predictions] == expected


def test_features_are_matched_by_name(irregular_predictions, patient_model):
    assert float(irregular_predictions[1][5]) == pytest.approx(expit(patient_model.theta @ [4.2, 61, 0, 1, 1]))


def test_each_row_has_a_class_or_a_reason(irregular_predictions):
    assert [row[6:] for row in irregular_predictions[1:]] == [
        ["malignant", ""],
        ["", "“age” is missing"],
        ["", "“clinic” is not a value seen in training"],
        ["benign", ""],
    ]


def test_file_without_a_feature_is_refused(patient_model):
    with pytest.raises(InputError, match="no column “age”"):
        predict_rows(patient_model, "size,clinic\n1,east\n")


@pytest.mark.parametrize(
    ("text", "is_scored"),
    [
        ("size\nunknown\n10\n12\n", [False, True, True]),
        ("size,age\n10,40\nsize,age\n12,50\n", [True, False, True]),
        ("size,age\n10mm,40y\n12,50\n", [False, True]),
        ("size,age,y,notes,more\n10,40\n", [True]),
        ("size,age\n10,\n\n,\n12,50\n,\n", [True, False, True, False]),
        ("size,age\n,\n12,50\n,\n", [False, True, False]),
        ("size\n\n10\n\n12\n", [False, True, False, True]),
        ("size,age\n10,40\n45\n12,50\n", [True, False, True]),
        ('size\n10\n""\n12\n', [True, False, True]),
    ],
)
def test_small_file_keeps_its_unscored_rows(size_model, text, is_scored):
    assert np.isfinite(predict_probabilities(size_model, text)).tolist() == is_scored


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("age_years", ["6 months"], [0.5]),
        ("Age at entry (months)", ["3 yrs", "40", "6 months"], [36, 40, 6]),
        ("Body weight in kg", ["500 g"], [0.5]),
        ("income", ["$54", "$60"], [54, 60]),
        ("age", ["6 months", "9 months", "40"], [np.nan, np.nan, 40]),
    ],
)
def test_cells_are_converted_to_the_unit_in_the_column_name(name, cells, values):
    actual = predict_probabilities(fit_with_column(name, AGES), make_new_rows(name, cells))
    np.testing.assert_allclose(actual, compute_expected_probabilities(AGES, values), rtol=1e-6)


@pytest.mark.parametrize(
    ("training_cells", "cell", "value"),
    [(PERCENTAGES, "45%", 0.45), (PERCENTAGES, "0.45", 0.45), (FRACTIONS, "45%", 0.45), (PERCENTAGES, "150%", 1.5)],
)
def test_percentage_is_equivalent_to_a_fraction(training_cells, cell, value):
    actual = predict_probabilities(fit_with_column("x", training_cells), make_new_rows("x", [cell]))
    np.testing.assert_allclose(actual, compute_expected_probabilities(FRACTIONS, [value]), rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "training_cells", "cell", "expected_reason"),
    [
        ("age", AGES, "6 months", "has a unit"),
        ("sales", AGES, "2 million", "has a unit"),
        ("exercise_week", AGES, "5 hours", "has a unit"),
        ("sleep in the last 7 days", AGES, "40 hours", "has a unit"),
        ("dose per kg", AGES, "5 mg", "has a unit"),
        ("age_years", AGES, "5 kg", "is not a number in “years”"),
        ("fat", AGES, "45%", "has a % sign"),
        ("fat", PERCENTAGES, "45", "lacks the % sign"),
    ],
)
def test_number_on_an_unknown_scale_is_not_scored(name, training_cells, cell, expected_reason):
    _, row = predict_rows(fit_with_column(name, training_cells), make_new_rows(name, [cell]))
    probability, _, reason = row[-3:]
    assert probability == ""
    assert f"“{name}” {expected_reason}" in reason


@pytest.mark.parametrize("levels", [["No", "Yes"], ["east", "west"]])
def test_codes_are_not_scored_by_a_model_fitted_on_words(levels):
    _, *rows = predict_rows(fit_with_column("x", np.resize(levels, 120)), make_new_rows("x", [1, 2]))
    assert {row[-1] for row in rows} == {f"“x” has a code, but the model was fitted on words, such as “{levels[1]}”"}


@pytest.mark.slow
class TestModelFittedOnValueLabels:
    @pytest.fixture(scope="class")
    @staticmethod
    def model():
        stream = io.BytesIO()
        CODED_TABLE.to_stata(stream, write_index=False, value_labels=VALUE_LABELS)
        return fit_and_reload(stream.getvalue())

    @pytest.fixture(scope="class")
    @staticmethod
    def expected():
        smoker, site = CODED_TABLE["smoker"], CODED_TABLE["site"]
        inputs = PLAIN[["size", "age"]].assign(smoker=smoker == 2, north=site == 2, west=site == 3)
        *w, b = fit_reference_theta(inputs.assign(diagnosis=PLAIN["diagnosis"]))
        return expit(inputs.to_numpy(float) @ w + b)

    def test_codes_are_scored(self, model, expected):
        np.testing.assert_allclose(predict_probabilities(model, CODED_TABLE), expected, rtol=1e-6)

    def test_labels_are_scored(self, model, expected):
        np.testing.assert_allclose(predict_probabilities(model, CODED_TABLE.replace(VALUE_LABELS)), expected, rtol=1e-6)

    def test_generated_python_scores_codes(self, model, expected):
        assert compile_python_function(model)(CODED_TABLE.iloc[0]) == pytest.approx(expected[0])

    def test_rows_with_shifted_codes_are_not_scored(self, model):
        recoded_table = CODED_TABLE.assign(smoker=CODED_TABLE["smoker"] - 1)
        assert np.isnan(predict_probabilities(model, recoded_table)).all()
