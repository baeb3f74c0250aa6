"""Downloading an analysis, and restoring it from its parameters file."""

import json
from typing import NamedTuple

import pytest
from pytest import approx

from tests.analysis.commands import run_command
from tests.analysis.survey import INTERACTION_TERMS, SURVEY, fit_statsmodels, simulate_survey
from tests.report.report_page import ReportPage
from tests.ui.app import App
from tests.ui.evaluate.sessions import add_interaction, open_survey

pytestmark = pytest.mark.slow


class Downloads(NamedTuple):
    parameters: bytes
    report: bytes


@pytest.fixture(scope="module")
def downloads():
    """The files of an analysis with held-out rows, folds, error costs, a pinned model and a typed case."""
    app = open_survey("better", held_out=20, threshold=0.3, folds=3, miss_cost=4).click("Pin this model")
    add_interaction(app, "sex", "plan").open_page("Predict").set_value("age", 33).open_page("Evaluate")
    return Downloads(app.download_file("Download parameters"), app.download_file("Download the report"))


def assert_analysis_restored(app, downloads):
    assert "Restored “parameters.json”." in app.text
    assert "anew" not in app.text
    assert app.open_page("Evaluate").download_file("Download the report") == downloads.report


def test_parameters_file_uploaded_after_the_data_restores_the_analysis(downloads):
    app = App(l2=3).upload_file(SURVEY).upload_file(downloads.parameters, name="parameters.json")
    assert_analysis_restored(app, downloads)


def test_parameters_file_uploaded_first_waits_for_matching_data(downloads):
    app = App("Data", l2=3).upload_file(downloads.parameters, "A parameters file", "parameters.json")
    assert "upload “mine.csv”" in app.notices[0]
    app.upload_file(SURVEY.rename(columns={"left": "y"}))
    assert "no column “left”" in app.notices[0]
    assert_analysis_restored(app.upload_file(SURVEY), downloads)


@pytest.mark.parametrize(
    "expected",
    ["“age” is 33", "adds “sex” × “plan”", "over 3 folds", "costs 4"],
    ids=["case", "pinned-model", "cross-validation", "costs"],
)
def test_report_includes_the_optional_analysis(downloads, expected):
    assert expected in ReportPage(downloads.report).text


def test_embedded_command_reproduces_the_apps_report(downloads, tmp_path):
    page = ReportPage(downloads.report)
    SURVEY.to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "parameters.json").write_bytes(page.files["parameters.json"])
    run_command(tmp_path, page.command_args)
    assert (tmp_path / "report.html").read_bytes() == downloads.report


def test_analysis_restored_onto_a_newer_file_is_refitted():
    original = add_interaction(open_survey("matters"), "sex", "plan")
    saved = original.open_page("Train").download_file("Download parameters")
    newer_survey = simulate_survey(7)
    app = App().upload_file(newer_survey, name="newer.csv").open_page("Predict").upload_file(saved, "A parameters file")
    app.click("Restore its settings")
    assert "fitted anew to “newer.csv”" in app.text
    assert app.query_params["solver"] == "newton"
    deviance = app.open_page("Evaluate").set_value("Question", "matters").get_metric("Deviance")
    assert deviance == approx(fit_statsmodels(INTERACTION_TERMS, newer_survey).deviance, abs=0.005)


@pytest.mark.parametrize("simulation", [{"noise": "35", "data_seed": "3"}, {}])
def test_parameters_file_restores_the_noise_and_the_seed(simulation):
    query = {"data": "Simulated ring", "iterations": "5"}
    original = App(**query, **simulation)
    expected_cost = original.get_readout("Cost").tolist()
    restored = App(**query, data_seed=8).upload_file(original.download_file("Download parameters"))
    assert restored.query_params == query | simulation
    assert restored.get_readout("Cost").tolist() == expected_cost


def test_restored_seed_keeps_the_edits():
    saved = App(iterations=5, data_seed=3).download_file("Download parameters")
    query = App(iterations=5, edits="5~202_30_60_benign").upload_file(saved).query_params
    assert (query["data_seed"], query["edits"]) == ("3", "5~202_30_60_benign")


def test_parameters_file_with_an_invalid_seed_gives_a_message():
    parameters = App(iterations=5, data_seed=3).download_json("Download parameters")
    parameters["source"]["simulation"]["seed"] = -1
    assert "source.simulation.seed" in App(iterations=5).upload_file(json.dumps(parameters, indent=1)).text


def test_parameters_file_of_a_sample_restores_its_url():
    query = {"data": "Simulated ring", "degree": "2", "start": "zeros", "rate": "0.25", "columns": "--exclude x2"}
    saved = App(**query).download_file("Download parameters")
    assert App().upload_file(saved).query_params == query
