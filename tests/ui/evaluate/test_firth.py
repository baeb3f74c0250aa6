"""Firth's fit of a separated table in the app, against the firthmodels package."""

import pytest
from pytest import approx

from tests.analysis.survey import SEPARATED_SURVEY, fit_firthmodels
from tests.ui.app import App
from tests.ui.evaluate.sessions import add_interaction

pytestmark = pytest.mark.slow


@pytest.fixture
def app():
    """The Train page, after its suggested fix for the separated survey was accepted."""
    return App(question="matters").upload_file(SEPARATED_SURVEY).click("Use Firth's fit")


def test_firth_is_not_suggested_for_a_sample():
    assert "Use Firth's fit" not in App(data="Six points").button_labels


def test_suggested_run_converges_to_the_reference_weights(app):
    reference_fit, _ = fit_firthmodels()
    assert app.player_view["verdict"]["kind"] == "converged"
    assert app.download_json("Download parameters")["w"] == approx(reference_fit.coef_, abs=1e-4)


def test_coefficient_table_has_the_profile_intervals(app):
    _, intervals = fit_firthmodels()
    table = app.open_page("Evaluate").get_table("Term")
    assert table[["Lower 95% limit", "Upper 95% limit"]].to_numpy(float) == approx(intervals, abs=1e-5)


def test_adding_an_interaction_keeps_firths_fit(app):
    assert "Firth's fit on" in add_interaction(app.open_page("Evaluate"), "age", "sex").text


def test_lessons_omit_firths_penalty():
    plain, firth = (App("Learn", step=7, solver=solver) for solver in ("automatic", "firth"))
    assert plain.formulas
    assert firth.formulas == plain.formulas
    assert "leave Firth's penalty out" in firth.text
