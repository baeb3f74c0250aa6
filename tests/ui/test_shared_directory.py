"""Files from the shared data directory, and the URLs that carry their column settings."""

import pytest
from pytest import approx

from logreg_lab.data.samples import DATA_DIRECTORY_VARIABLE
from tests.data.ambiguous_tables import CASES, DOSES, PLAIN, fit_reference_theta
from tests.ui.app import App

GROUPED_DOSES_QUERY = {"data": "doses.csv", "columns": "--label killed --trials n"}


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    directory = tmp_path / "class"
    (directory / "answers").mkdir(parents=True)
    DOSES.to_csv(directory / "doses.csv", index=False)
    for name in ("week 1.csv", ".draft.csv", "answers/a.csv", "../private.csv"):
        PLAIN.to_csv(directory / name, index=False)
    (directory / "shortcut.csv").symlink_to(tmp_path / "private.csv")
    (directory / "notes.txt").write_text("")
    monkeypatch.setenv(DATA_DIRECTORY_VARIABLE, str(directory))
    return directory


def download_theta(app):
    parameters = app.download_json("Download parameters")
    return [*parameters["w"], parameters["b"]]


def test_selected_file_is_written_to_the_url():
    assert App("Data").set_value("Data", "week 1.csv").query_params == {"data": "week 1.csv"}


def test_url_opens_a_shared_file():
    assert download_theta(App(data="week 1.csv")) == approx(fit_reference_theta(PLAIN), rel=1e-4)


@pytest.mark.parametrize("name", ["../private.csv", "shortcut.csv", ".draft.csv", "answers/a.csv", "{}/week 1.csv"])
def test_url_cannot_open_an_unlisted_file(data_directory, name):
    app = App(data=name.format(data_directory), iterations=1)
    assert "is not used" in app.notices[0]
    assert app.download_json("Download parameters")["source"]["name"] == "Simulated tumors"


@pytest.mark.slow
def test_answer_to_a_question_is_written_to_the_url():
    app = App(data="doses.csv")
    assert "group of cases" in app.notices[0]
    assert app.click("“killed” out of “n”").query_params == GROUPED_DOSES_QUERY


def test_url_with_an_answer_raises_no_question():
    app = App(**GROUPED_DOSES_QUERY)
    assert app.notices == []
    assert download_theta(app) == approx(fit_reference_theta(CASES), rel=1e-4)


def test_column_settings_in_the_url_follow_the_selected_file():
    app = App("Data", **GROUPED_DOSES_QUERY)
    assert app.set_value("Data", "Six points").query_params == {"data": "Six points"}
    assert app.set_value("Data", "doses.csv").query_params == GROUPED_DOSES_QUERY


@pytest.mark.slow
def test_url_restores_every_kind_of_column_setting():
    app = App("Data", data="week 1.csv", iterations=5)
    app.set_value("Positive class", "benign").set_value("Fill in blanks", True).set_value("First row", "column names")
    app.set_value("Column", "age").set_value("Values that mean", "-9; 50").exclude_columns("size")
    expected = app.open_page("Train").download_json("Download parameters")
    assert expected["features"][0]["missing"] == ["-9", "50"]
    assert App(**app.query_params).download_json("Download parameters") == expected


@pytest.mark.slow
def test_column_settings_of_an_upload_stay_out_of_the_url():
    app = App("Data", **GROUPED_DOSES_QUERY).upload_file(PLAIN).exclude_columns("age")
    assert app.query_params == {"data": "Your file"}


@pytest.mark.slow
def test_unreadable_file_leaves_the_sample_usable():
    app = App(data="notes.txt")
    assert "empty" in app.notices[0]
    assert app.click("Keep using").query_params == {}
    assert "200 rows used" in app.text


@pytest.mark.parametrize(
    ("columns", "expected"), [("--count Nope", "no column “Nope”"), ("--label 'x", "damaged"), ("--help", "damaged")]
)
def test_invalid_column_settings_in_the_url_are_reported(columns, expected):
    assert expected in App(columns=columns, iterations=1).notices[0]
