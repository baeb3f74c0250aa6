"""The Train page's introduction, and the text that names the model of each page."""

from xml.etree import ElementTree

import pytest
from pytest import approx

from logreg_lab.animation.orientation import build_orientation_html
from tests.helpers import read_dataset
from tests.ui.app import App
from tests.ui.oracle import TWO_FEATURES, ReferenceDescent, approx_percent, build_labels, fit_statsmodels


def get_introduction(app):
    (html,) = (element.proto.body for element in app.app_test.get("html") if '"lab-orientation"' in element.proto.body)
    return "".join(ElementTree.fromstring(html).itertext())


@pytest.fixture(scope="module")
def app():
    """The Train page after an upload. Tests must not change its settings."""
    return App(iterations=5).upload_file(TWO_FEATURES)


def test_introduction_describes_a_sample():
    assert get_introduction(App(iterations=5)).startswith("Each mark is a simulated tumor")


def test_introduction_describes_an_upload(app):
    assert "2 features and the class “benign” or “malignant”" in get_introduction(app)


def test_class_names_are_neither_markup_nor_terms():
    dataset = read_dataset("x,y\n1,cost\n2,<b>a</b>\n3,cost\n4,<b>a</b>\n", positive=("cost",))
    data_sentence = ElementTree.fromstring(build_orientation_html(dataset))[0]
    assert list(data_sentence) == []
    assert "“<b>a</b>” or “cost”" in data_sentence.text


def test_readout_shows_the_share_of_the_majority_class(app):
    positive_rate = build_labels(TWO_FEATURES).mean()
    assert app.get_readout("Baseline")[-1] == approx_percent(max(positive_rate, 1 - positive_rate))


@pytest.mark.slow
def test_offered_curve_fits_the_ring():
    app = App(data="Simulated ring", solver="newton")
    assert app.player_view["verdict"]["tone"] == "weak"
    app.click("Try a curve")
    assert app.query_params["degree"] == "2"
    assert app.player_view["verdict"]["tone"] == "good"


@pytest.mark.parametrize("page", ["Evaluate", "Predict"])
def test_page_names_its_model(page):
    expected = "This is the model from the Train page: predicting malignant · 200 rows · degree 2."
    assert expected in App(page, degree=2, solver="newton").text


@pytest.mark.parametrize(("query", "expected_count"), [({"iterations": 3}, 1), ({"solver": "newton"}, 0)], ids=str)
def test_predict_links_to_train_only_if_the_run_has_not_converged(query, expected_count):
    assert sum("Train page" in label for label in App("Predict", **query).link_labels) == expected_count


@pytest.mark.slow
def test_toggle_switches_firths_fit():
    app = App("Predict").set_value("Firth's fit", True)
    assert app.query_params == {"solver": "firth"}
    assert app.set_value("Firth's fit", False).query_params == {}


@pytest.mark.slow
def test_evaluate_downloads_the_unconverged_run_that_it_shows():
    app = App("Evaluate", rate=0.5, iterations=4, start="zeros").upload_file(TWO_FEATURES)
    expected = ReferenceDescent(TWO_FEATURES, 0.5, 4).thetas[-1]
    assert app.download_json("Download parameters")["w"] == approx(expected[:-1])


@pytest.mark.slow
def test_evaluate_downloads_standard_errors_once_the_run_has_converged():
    parameters = App("Evaluate", solver="newton").upload_file(TWO_FEATURES).download_json("Download parameters")
    assert parameters["standard_errors"]["w"] == approx(fit_statsmodels(TWO_FEATURES).bse[:-1])
