"""Powers of a single feature, through the Python API, the CLI and the app, against statsmodels."""

import json

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from logreg_lab import InputError, fit_model, load_model
from logreg_lab.cli import main
from tests.helpers import make_patients
from tests.ui.app import App

PATIENTS = make_patients(m=300)
NEW_PATIENTS = make_patients(seed=1, m=20)
CENTERED_AGE = "((age - 55) / 10)"


def fit_statsmodels(extra_terms):
    """Fit the three features of PATIENTS and the formula terms `extra_terms`."""
    rows = PATIENTS.assign(y=(PATIENTS["diagnosis"] == "malignant").astype(int))
    return smf.logit(f"y ~ size + age + clinic + {extra_terms}", rows).fit(disp=0, tol=1e-12)


def build_age_powers(degree):
    return " + ".join(f"I({CENTERED_AGE} ** {power})" for power in range(2, degree + 1))


@pytest.mark.parametrize("scaling", ["standard", "range", "none"])
@pytest.mark.parametrize("degree", [2, 4])
def test_saved_model_predicts_like_statsmodels(degree, scaling, tmp_path):
    fit_model(PATIENTS, power={"age": degree}, scaling=scaling).save(tmp_path / "model.json")
    probabilities = load_model(tmp_path / "model.json").predict_proba(NEW_PATIENTS)[:, 1]
    np.testing.assert_allclose(probabilities, fit_statsmodels(build_age_powers(degree)).predict(NEW_PATIENTS), 1e-6)


def test_other_features_keep_their_own_units(tmp_path):
    PATIENTS.to_csv(tmp_path / "rows.csv", index=False)
    main(["fit", str(tmp_path / "rows.csv"), "--power", "AGE", "2", "-o", str(tmp_path / "model.json")])
    parameters = json.loads((tmp_path / "model.json").read_bytes())
    weights = dict(zip(parameters["terms"], parameters["w"], strict=True))
    assert weights["size"] == approx(fit_statsmodels(build_age_powers(2)).params["size"])


def list_terms(tmp_path, **keywords):
    fit_model(PATIENTS, output=tmp_path / "model.json", exclude="clinic", **keywords)
    return json.loads((tmp_path / "model.json").read_bytes())["terms"]


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"power": {"age": 3}}, ["size", "age′", "age′²", "age′³"]),
        ({"power": [("age", 3), ("age", 1)]}, ["size", "age"]),
        ({"power": {"clinic": 2}}, ["size", "age"]),
        ({"power": {"age": 3}, "degree": 2}, ["size′", "age′", "size′²", "size′ × age′", "age′²", "age′³"]),
        (
            {"power": {"age": 2}, "interaction": ("size", "age")},
            ["size", "age′", "age′²", "size × age′", "size × age′²"],
        ),
    ],
)
def test_model_has_each_requested_term_once(keywords, expected, tmp_path):
    assert list_terms(tmp_path, **keywords) == expected


@pytest.mark.parametrize("degree", [0, 7, 2.5, "two"])
def test_invalid_degree_is_refused(degree):
    with pytest.raises(InputError, match="The degree of “age” must be a whole number from 1 to 6"):
        fit_model(PATIENTS, power={"age": degree})


def test_powers_of_a_category_are_refused():
    with pytest.raises(InputError, match="“clinic” is a category"):
        fit_model(PATIENTS, power={"clinic": 2})


def open_with_age_squared():
    app = App("Data", solver="newton").upload_file(PATIENTS)
    return app.set_value("Add powers of one feature", "age")


@pytest.mark.slow
def test_train_page_shows_the_cost_with_the_added_power():
    expected_cost = -fit_statsmodels(build_age_powers(2)).llf / len(PATIENTS)
    assert open_with_age_squared().open_page("Train").get_readout("Cost")[-1] == approx(expected_cost, abs=1e-5)


@pytest.mark.slow
def test_powers_can_be_removed_on_the_data_page():
    app = open_with_age_squared().click("Remove the powers of age")
    assert app.open_page("Train").get_readout("Cost")[-1] == approx(-fit_statsmodels("1").llf / len(PATIENTS), abs=1e-5)
