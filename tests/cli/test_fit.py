"""The parameters file that `logreg-lab fit` writes."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.formula.api as smf

from logreg_core import gradient_descent
from tests.data.ambiguous_tables import QUESTIONS, fit_reference_theta
from tests.helpers import make_patients, run_textbook_descent

PATIENTS = make_patients()
IS_MALIGNANT = PATIENTS["diagnosis"] == "malignant"


@pytest.fixture
def run_fit(run_command):
    """A function that runs `fit` with the given arguments, and returns the parameters file as a JSON document."""

    def run(arguments):
        result = run_command(f"fit {arguments}")
        assert result.exit_status == 0, result.stderr
        return json.loads(result.stdout)

    return run


def fit_statsmodels(formula_terms):
    """Return statsmodels' logit fit of a malignant diagnosis in `PATIENTS` on `formula_terms`."""
    return smf.logit(f"I(1 * (diagnosis == 'malignant')) ~ {formula_terms}", PATIENTS).fit(disp=0)


def get_theta(document):
    return [*document["w"], document["b"]]


def test_exact_fit_agrees_with_statsmodels(run_fit):
    expected = fit_statsmodels("size + age + clinic").params.iloc[[3, 4, 1, 2, 0]]
    np.testing.assert_allclose(get_theta(run_fit("patients.csv")), expected, rtol=1e-7)


def test_standard_error_agrees_with_statsmodels(run_fit):
    expected = fit_statsmodels("size + age + clinic").bse["Intercept"]
    assert run_fit("patients.csv")["standard_errors"]["b"] == pytest.approx(expected, rel=1e-6)


def test_column_flags_ignore_letter_case(run_fit):
    document = run_fit("patients.csv --reference Clinic WEST --exclude AGE")
    expected = fit_statsmodels("size + C(clinic, Treatment('west'))").params.iloc[[3, 1, 2, 0]]
    assert document["terms"] == ["size", "clinic=east", "clinic=north"]
    np.testing.assert_allclose(get_theta(document), expected, rtol=1e-7)


def test_output_flag_leaves_standard_output_empty(run_command):
    result = run_command("fit patients.csv -o model.json")
    assert result.exit_status == 0
    assert result.stdout == ""


def test_source_file_is_recorded(run_fit):
    sha256 = hashlib.sha256(Path("patients.csv").read_bytes()).hexdigest()
    assert run_fit("./patients.csv")["source"] == {"name": "patients.csv", "sha256": sha256}


def test_learning_rate_selects_descent_from_zeros(run_fit):
    document = run_fit("patients.csv --feature size --scaling none --learning-rate 0.05 --iterations 30")
    w, b = run_textbook_descent(PATIENTS[["size"]], IS_MALIGNANT, 0.05, 30)
    assert document["training"]["solver"] == "descent"
    np.testing.assert_allclose(get_theta(document), [*w, b])


@pytest.mark.parametrize("solver", ["minibatch", "momentum", "adam", "newton"])
class TestSolverFlag:
    @pytest.fixture
    def document(self, run_fit, solver):
        """The parameters file of four iterations of `solver`, with a batch size, a seed and an L1 penalty."""
        flags = f"--solver {solver} --learning-rate 0.3 --iterations 4 --batch-size 7 --seed 3 --l1 2"
        return run_fit(f"patients.csv --feature size --feature age {flags}")

    def test_weights_agree_with_the_python_api(self, document, solver):
        X = PATIENTS[["size", "age"]].to_numpy()
        scaled_X = (X - X.mean(axis=0)) / X.std(axis=0)
        run = gradient_descent(scaled_X, IS_MALIGNANT, 0.3, 4, l1=2, solver=solver, batch_size=7, seed=3)
        assert document["w"] == pytest.approx(run.w / X.std(axis=0))

    def test_only_the_settings_that_apply_are_recorded(self, document, solver):
        expected = {"solver": solver, "l1": 2, "iterations": 4, "batch_size": None, "seed": None}
        if solver == "minibatch":
            expected |= {"batch_size": 7, "seed": 3}
        assert {key: document["training"].get(key) for key in expected} == expected


@pytest.mark.parametrize("name", QUESTIONS)
def test_suggested_flags_give_the_fit_of_the_unambiguous_table(run_command, run_fit, name):
    table, question, answer, resolved_table = QUESTIONS[name]
    table.to_csv("ambiguous.csv", index=False)
    result = run_command("fit ambiguous.csv")
    message, *fixes = result.stderr.splitlines()
    assert result.exit_status == 1
    assert question in message

    (fix,) = (line for line in fixes if line.startswith(f"  {answer}"))
    flags = fix.rpartition(": ")[2]
    assert get_theta(run_fit(f"ambiguous.csv {flags}")) == pytest.approx(fit_reference_theta(resolved_table), rel=1e-6)
