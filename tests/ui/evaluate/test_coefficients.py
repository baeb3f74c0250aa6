"""The coefficient table in the view “What matters?”."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.ui.app import App
from tests.ui.evaluate.sessions import get_patient_split, open_short_run
from tests.ui.oracle import OTHER_PATIENTS, PATIENTS, TERMS, fit_statsmodels

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def app():
    return open_short_run(question="matters")


@pytest.fixture(scope="module")
def reference_fit():
    training_rows, _ = get_patient_split()
    return fit_statsmodels(training_rows)


def test_table_matches_statsmodels_on_the_training_rows(app, reference_fit):
    table = app.get_table("Term")
    assert list(table["Term"]) == [*TERMS, "intercept (b)"]
    assert list(table["Coefficient"]) == approx(reference_fit.params, abs=1e-6)
    assert list(table["Standard error"]) == approx(reference_fit.bse, abs=1e-6)
    assert list(table["p-value"]) == approx(reference_fit.pvalues, abs=1e-4)
    assert table[["Lower 95% limit", "Upper 95% limit"]].to_numpy() == approx(reference_fit.conf_int(), abs=1e-6)


def test_table_note_gives_the_training_row_count(app):
    assert "optimum on 54 training rows" in app.text


def test_table_names_the_reference_of_each_level(app):
    assert list(app.get_table("Term")["Compared with"].fillna("")) == ["", "", "east", "east", ""]


def test_numeric_columns_have_numeric_sort_keys(app):
    assert [dtype.kind for dtype in app.get_table("Term", raw=True).dtypes[2:]] == ["f"] * 6


def test_coefficients_follow_a_new_upload():
    app = open_short_run(question="matters").set_value("Held-out rows", 0).upload_file(OTHER_PATIENTS)
    assert list(app.get_table("Term")["Coefficient"]) == approx(fit_statsmodels(OTHER_PATIENTS).params, abs=1e-6)


def test_each_of_many_categories_names_its_reference():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"q{index}": rng.choice([f"a{index}", f"b{index}"], 300) for index in range(11)})
    app = App("Evaluate", question="matters").upload_file(table.assign(y=rng.integers(0, 2, 300)))
    assert list(app.get_table("Term")["Compared with"][:-1]) == [f"a{index}" for index in range(11)]


def test_level_only_in_held_out_rows_is_not_the_reference(reference_fit):
    _, held_out_rows = get_patient_split()
    # "annex" sorts first, so it would be the reference.
    patients = PATIENTS.assign(clinic=PATIENTS["clinic"].mask(PATIENTS.index == held_out_rows.index[0], "annex"))
    table = open_short_run(patients, question="matters").get_table("Term").set_index("Term")
    assert table["Compared with"].dropna().to_dict() == {"clinic=east": "west", "clinic=north": "west"}
    north, west = reference_fit.params[2:4]
    assert list(table["Coefficient"][2:4]) == approx([-west, north - west], abs=1e-6)


@pytest.mark.parametrize(
    ("query", "reason"),
    [({"l2": 1}, "penalty"), ({"data": "Six points"}, "no optimum exists")],
    ids=["penalised", "separated"],
)
def test_invalid_p_values_are_withheld_with_the_reason(query, reason):
    app = App("Evaluate", question="matters", **query)
    (notice,) = (notice for notice in app.notices if "withheld" in notice or "Use Firth" in notice)
    assert reason in notice
    assert "p-value" not in app.text.replace(notice, "")
