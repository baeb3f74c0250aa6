"""The table of odds ratios, its units, its plot and its downloads in the view “What matters?”."""

import numpy as np
import pytest
from pytest import approx

from logreg_lab.analysis import inference
from tests.analysis.survey import SURVEY, fit_statsmodels
from tests.ui.app import App
from tests.ui.evaluate.sessions import open_survey
from tests.ui.oracle import approx_plotted

pytestmark = pytest.mark.slow

ADJUSTED_TITLE = "Adjusted odds ratio (95% CI)"
FIT = fit_statsmodels()
AGE_RATIOS = np.exp(5 * np.array([FIT.params["age"], *FIT.conf_int().loc["age"]]))
AGE_TEXT = "{:.2f} ({:.2f} to {:.2f})".format(*AGE_RATIOS)


@pytest.fixture(scope="module")
def app():
    return open_survey("matters").set_value("Change the units", True).set_value("age, per", 5)


def test_table_lists_each_level_and_unit(app):
    assert list(app.get_table_text("Variable")["Level or unit"]) == [
        "per 5",
        "per 10",
        "basic",
        "plus",
        "top",
        "f",
        "m",
    ]


def test_table_has_the_ratio_for_the_chosen_amount(app):
    assert app.get_table_text("Variable")[ADJUSTED_TITLE][0] == AGE_TEXT


def test_sentence_reads_out_the_leading_ratio(app):
    ratio = np.exp(FIT.params["sex[T.m]"])
    assert f"Where “sex” is m, the odds of “left = 1” are {ratio:.2f} times those where it is f," in app.text


def test_plot_has_the_units_of_the_table(app):
    chart = app.get_chart("Adjusted odds ratios")
    ratio, position = chart.markers[0]
    assert chart.get_tick_label("y", position) == "age: per 5"
    assert [ratio, *chart.curve[:2, 0]] == approx_plotted(AGE_RATIOS)


def test_csv_has_unrounded_numbers(app):
    assert app.download_csv("CSV").filter(like="Adjusted").iloc[0].tolist() == approx(AGE_RATIOS, rel=1e-6)


def test_document_has_the_displayed_ratio(app):
    assert AGE_TEXT in app.download_file("Markdown").decode()


def test_parameters_file_has_the_chosen_amount(app):
    assert app.download_json("Download parameters")["choices"]["per"] == [["age", "5"]]


def test_invalid_amount_keeps_the_previous_one(app):
    assert "must be a number above 0, not “five”" in app.set_value("age, per", "five").text
    assert app.get_table_text("Variable")[ADJUSTED_TITLE][0] == AGE_TEXT


def test_link_to_a_sample_has_the_chosen_amount():
    query = App("Evaluate", question="matters").set_value("Change the units", True).set_value("Age", 25).query_params
    assert "per 25" in list(App("Evaluate", **query).get_table_text("Variable")["Level or unit"])


def test_document_has_the_crude_ratios_that_the_page_defers(monkeypatch):
    monkeypatch.setattr(inference, "MAX_FAST_NANOSECONDS", 0)
    app = open_survey("matters")
    assert app.get_table_text("Variable").filter(like="Crude").columns.empty
    assert "Crude odds ratio" in app.download_file("Markdown").decode()


def test_input_shows_the_default_amount_of_a_percentage_in_points():
    app = open_survey("matters", SURVEY.assign(age=SURVEY["age"].astype(str) + "%"))
    assert app.set_value("Change the units", True).find_widget("age, per").placeholder == "10"
