"""The interval and the feature contributions of a typed case, against statsmodels."""

import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from tests.analysis.survey import INTERACTION_TERMS, SURVEY, fit_statsmodels
from tests.ui.evaluate.sessions import add_interaction, open_survey
from tests.ui.oracle import approx_percent

pytestmark = pytest.mark.slow

CASE = {"age": 95, "spend": 30, "plan": "top", "sex": "m"}  # the oldest customer in the survey is 79


def type_case():
    """Open the Predict page for the survey model with an interaction, enter `CASE`, and return the app."""
    app = add_interaction(open_survey("matters"), "sex", "plan").open_page("Predict")
    for name, value in CASE.items():
        app.set_value(name, value)
    return app


def get_displayed_probability(app):
    """Return the probability, the confidence level and the two bounds."""
    return app.get_numbers_after("“left = 1” is")


@pytest.fixture(scope="module")
def app():
    return type_case()


@pytest.fixture(scope="module")
def reference_fit():
    return fit_statsmodels(INTERACTION_TERMS)


@pytest.fixture(scope="module")
def expected(reference_fit):
    """The statsmodels prediction for `CASE`, with its confidence interval."""
    return reference_fit.get_prediction(pd.DataFrame([CASE])).summary_frame().iloc[0]


def test_interval_matches_statsmodels(app, expected):
    probability, _, low, high = get_displayed_probability(app)
    assert [probability, low, high] == approx_percent(expected[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy())


def test_value_outside_the_training_range_gets_a_warning(app):
    assert "extrapolation" in app.notices[0]


def test_contribution_is_measured_from_the_mean(app, reference_fit):
    contributions = app.get_table("Feature").set_index("Feature")["Adds to z"]
    assert contributions["age"] == approx(reference_fit.params["age"] * (CASE["age"] - SURVEY["age"].mean()), rel=1e-4)


def test_contributions_sum_to_the_prediction(app, expected):
    contributions = app.get_table("Feature")["Adds to z"]
    assert len(contributions) == 5  # four features and the interaction
    baseline_z = app.get_numbers_after("at its mean, z is")[0]
    assert expit(baseline_z + contributions.sum()) == approx(expected["mean"], abs=1e-3)


def test_interval_in_a_scored_file_matches_statsmodels(expected):
    app = add_interaction(open_survey("matters"), "sex", "plan").open_page("Predict")
    app.upload_file(pd.DataFrame([CASE]), "Upload rows").set_value("Add 95% intervals", True)
    assert app.download_csv("Download pred")["probability_low"][0] == approx(expected["mean_ci_lower"], rel=1e-4)


def test_loaded_model_has_an_interval_even_if_the_current_run_has_none():
    app = type_case()
    probability, _, low, high = get_displayed_probability(app)
    saved = app.open_page("Evaluate").download_file("Download parameters")
    app.open_page("Train").set_value("Iterations", 1).open_page("Predict")
    assert "no interval. The run has not converged" in app.text
    app.upload_file(saved, "A parameters file")
    assert get_displayed_probability(app) == [probability, 0.95, low, high]
