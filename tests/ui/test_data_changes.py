"""An upload, a question or an edit never loses the data and the settings that were in use."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from tests.helpers import make_patients, to_bytes
from tests.readers.files import write_workbook
from tests.ui.app import App

pytestmark = pytest.mark.slow

AMBIGUOUS_LABEL = (
    make_patients(1).drop(columns="diagnosis").assign(kind=np.arange(120) % 3 // 2, smoker=np.arange(120) % 2)
)


def upload_on_data_page(content, **query):
    # These tests read the exact fit, so one iteration of gradient descent is enough.
    return App("Data", iterations=1, question="better", **query).upload_file(content)


def download_model(app):
    """Return the exact-fit file without its "choices", which can differ for one model. Ends on the Data page."""
    parameters = app.download_exact_fit()
    app.open_page("Data")
    del parameters["choices"]
    return parameters


def test_failed_upload_keeps_the_previous_analysis():
    app = upload_on_data_page(make_patients(), rate="0.7").exclude_columns("clinic")
    expected = download_model(app)
    assert expected["terms"] == ["size", "age"]
    assert "no rows of data" in app.upload_file("a,b\n", name="broken.csv").text
    assert download_model(app) == expected
    assert app.query_params["rate"] == "0.7"
    assert "120 rows used" in app.click("Keep using “mine.csv”").text


def test_previous_file_stays_in_use_until_a_question_is_answered():
    app = App(iterations=1).upload_file(make_patients()).upload_file(AMBIGUOUS_LABEL, name="new.csv")
    assert "Which column is the label" in app.notices[0]
    assert download_model(app)["source"]["name"] == "mine.csv"
    model = download_model(app.click("Predict “kind”"))
    assert model["label"]["column"] == "kind"
    assert "smoker" in model["terms"]
    assert model["source"] == {"name": "new.csv", "sha256": hashlib.sha256(to_bytes(AMBIGUOUS_LABEL)).hexdigest()}


def test_ambiguous_reupload_replaces_the_missing_upload_notice_with_its_question():
    (notice,) = App(data="Your file", iterations=1).upload_file(AMBIGUOUS_LABEL).notices
    assert "Which column is the label" in notice


def test_new_file_inherits_no_column_settings():
    app = upload_on_data_page(make_patients()).set_value("Positive class", "benign").exclude_columns("age", "clinic")
    model = download_model(app.upload_file(make_patients(1)))
    assert model["label"]["positive"] == ["malignant"]
    assert "age" in model["terms"]


def test_consecutive_questions_are_answered_on_the_page():
    rows = "".join(f"{number},250\t{'abc'[number % 3]}\n" for number in range(1, 13))
    app = upload_on_data_page(f"x\ty\n{rows}")
    assert "has 3 values" in app.click("It is 1.250").text
    app.set_value("Positive values", ["a"]).set_value("Negative values", ["b"])
    assert "8 rows used, 4 dropped" in app.text
    assert download_model(app)["inputs"][0]["minimum"] == 1.25


def test_read_option_keeps_the_column_settings():
    app = upload_on_data_page(make_patients()).set_value("Positive class", "benign").exclude_columns("size", "clinic")
    expected = download_model(app)
    assert download_model(app.set_value("Decimal mark", "point")) == expected
    assert "Only one column" in app.set_value("Separator", "tab").text
    assert download_model(app.set_value("Separator", "comma")) == expected


def test_sheet_menu_stays_after_a_failed_read():
    table = make_patients()
    app = upload_on_data_page(write_workbook([["a", "b"]], [list(table), *table.to_numpy().tolist()]))
    assert "no rows of data" in app.set_value("Sheet", "sheet: S0").text
    assert "120 rows used" in app.set_value("Sheet", "sheet: S1").text


def test_edited_rows_are_read_in_the_notation_of_their_file():
    rows = "".join(f"{number},5;{'0%' if number % 3 else '100%'}\n" for number in range(1, 10))
    app = upload_on_data_page(f"Ward 3\ndose;relapse\n{rows}")
    app.edit_rows({0: {"0": "3,75"}}, added=[{"0": "?", "1": "0%"}, {"0": "20", "1": "100%"}], deleted=[1])
    assert "separator: semicolon, header on line 2, then edited here" in app.text
    assert "9 rows used, 1 dropped" in app.text
    assert "“dose” is missing: line 12" in app.text
    model = download_model(app)
    assert model["inputs"][0]["mean"] == np.mean([3.75, *np.arange(3.5, 10), 20])
    assert model["source"]["edited"]


def test_undoing_edits_also_undoes_later_column_settings():
    app = upload_on_data_page(make_patients())
    expected = download_model(app)
    app.edit_rows(added=[{"0": "3", "1": "50", "2": "east", "3": "unsure"}])
    app.set_value("Positive values", ["malignant", "unsure"]).exclude_columns("age", "clinic")
    assert download_model(app)["training"]["rows_used"] == 121
    assert download_model(app.click("Undo all edits")) == expected


def test_edit_beyond_the_row_limit_can_be_undone():
    app = upload_on_data_page(make_patients(m=1000))
    assert "1,001 rows used" in app.edit_rows(added=[{"0": "3", "1": "50", "2": "east", "3": "benign"}]).text
    assert "1,000 rows used" in app.click("Undo all edits").text


def test_deleting_every_row_can_be_undone():
    app = upload_on_data_page(pd.DataFrame({"x": [1.5, 2.5, 3.5], "y": [0, 1, 0]}))
    assert app.edit_rows(deleted=[0, 1, 2]).notices == ["No rows are left."]
    assert "3 rows used" in app.click("Undo all edits").text
