"""The view “Which model is better?”, against statsmodels."""

import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from tests.analysis.survey import ALL_TERMS, INTERACTION_TERMS, SURVEY, compute_deviance_difference, fit_statsmodels
from tests.ui.evaluate.sessions import add_interaction, open_survey

pytestmark = pytest.mark.slow

FEATURES_WITHOUT_SPEND = ["age", "plan", "sex"]
SURVEY_WITH_BLANKS = SURVEY.assign(spend=SURVEY["spend"].mask(SURVEY.index % 25 == 0))


def pin_model(table=SURVEY):
    """Open the comparison view on `table`, pin the model, and return the app."""
    return open_survey("better", table).click("Pin this model")


@pytest.fixture(scope="module")
def nested_app():
    """The comparison of the pinned model with the same model plus the interaction sex × plan."""
    return add_interaction(pin_model(), "sex", "plan")


def test_nested_models_get_a_likelihood_ratio_test(nested_app):
    expected = [compute_deviance_difference(ALL_TERMS, INTERACTION_TERMS), 2]
    assert nested_app.get_numbers_after("too large to be chance (χ² =")[:2] == approx(expected, abs=0.005)


def test_measures_match_statsmodels(nested_app):
    pinned_fit, current_fit = fit_statsmodels(), fit_statsmodels(INTERACTION_TERMS)
    table = nested_app.get_table("Measure").set_index("Measure")
    assert list(table.loc["AIC"]) == approx([pinned_fit.aic, current_fit.aic])
    assert table.loc["AUC", "Current"] == approx(roc_auc_score(SURVEY["left"], current_fit.predict()))


def open_non_nested_comparison():
    return add_interaction(pin_model(), "sex", "plan").set_value("Features", FEATURES_WITHOUT_SPEND)


def test_non_nested_models_get_no_likelihood_ratio_test():
    assert "A test needs one model to be the other with extra terms" in open_non_nested_comparison().text


@pytest.fixture(scope="module")
def penalised_app():
    return pin_model().set_value("Features", FEATURES_WITHOUT_SPEND).set_value("L2 penalty", 1)


def test_penalised_model_gets_no_likelihood_comparison(penalised_app):
    assert "A penalty" in penalised_app.text
    assert "AIC" not in list(penalised_app.get_table("Measure")["Measure"])


def test_summary_lists_the_changes(penalised_app):
    assert "an L2 penalty of 1 (standard scaling), and drops “spend”" in penalised_app.text


def test_going_back_restores_the_pinned_model():
    app = open_non_nested_comparison().set_value("L2 penalty", 1).click("Go back to the pinned")
    assert "Pinned. Now change it" in app.text
    assert "l2" not in app.query_params


def test_models_are_compared_on_the_rows_that_both_can_use():
    app = pin_model(SURVEY_WITH_BLANKS).set_value("Features", FEATURES_WITHOUT_SPEND)
    assert "the same 384 training rows. That leaves out 16 rows" in app.text
    expected = compute_deviance_difference(f"{ALL_TERMS} - spend", table=SURVEY_WITH_BLANKS.dropna())
    assert app.get_numbers_after("model (χ² =")[0] == approx(expected, abs=0.005)


def test_new_upload_clears_the_pin():
    app = pin_model(SURVEY_WITH_BLANKS).open_page("Train").upload_file(SURVEY).open_page("Evaluate")
    assert "Pin this model" in app.button_labels
