"""The ranking and the effect plots in the view “What matters?”, against statsmodels."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from logreg_lab.analysis import inference
from tests.analysis.survey import (
    ALL_TERMS,
    FEATURES,
    SURVEY,
    compute_deviance_difference,
    encode_inputs,
    fit_statsmodels,
)
from tests.ui.evaluate.sessions import add_interaction, open_survey
from tests.ui.oracle import approx_percent, approx_plotted
from tests.ui.parsing import parse_numbers

pytestmark = pytest.mark.slow


def predict_at_means(fit, inputs):
    """Return statsmodels' probabilities, lower bounds and upper bounds. Inputs not in `inputs` are at their means."""
    given = pd.DataFrame(inputs)
    rows = np.tile(fit.model.exog.mean(axis=0), (len(given), 1))
    for name, values in given.items():
        rows[:, fit.model.exog_names.index(name)] = values
    summary = fit.get_prediction(rows, transform=False).summary_frame()
    return summary[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy().T


@pytest.fixture(scope="module")
def app():
    return open_survey("matters")


@pytest.fixture(scope="module")
def reference_fit():
    return fit_statsmodels()


@pytest.fixture(scope="module")
def expected_statistics():
    """Each feature's likelihood-ratio statistic, in descending order."""
    statistics = pd.Series({name: compute_deviance_difference(f"{ALL_TERMS} - {name}") for name in FEATURES})
    return statistics.sort_values(ascending=False)


@pytest.mark.parametrize("is_downloaded", [False, True], ids=["displayed", "downloaded"])
def test_table_ranks_the_features_by_their_tests(app, expected_statistics, is_downloaded):
    table = app.download_csv("Feature tests") if is_downloaded else app.get_table("Feature")
    assert list(table["Feature"]) == list(expected_statistics.index)
    assert list(table["χ²"]) == approx(list(expected_statistics))


def test_summary_names_the_most_important_feature(app, expected_statistics):
    assert f"“{expected_statistics.index[0]}” matters most" in app.text


def test_summary_names_the_insignificant_features(app):
    assert "no clear evidence that “plan” and “spend”" in app.text


def test_measures_of_fit_match_statsmodels(app, reference_fit):
    expected = [reference_fit.deviance, reference_fit.aic, reference_fit.bic_llf]
    assert [app.get_metric(name) for name in ("Deviance", "AIC", "BIC")] == approx(expected, abs=0.005)


def test_numeric_effect_plot_matches_statsmodels_over_the_data_range(app, reference_fit):
    chart = app.get_chart("age")
    ages, probabilities = chart.curve.T
    assert [ages[0], ages[-1]] == [18, 79]
    expected = predict_at_means(reference_fit, {"age": ages})
    assert probabilities == approx_plotted(expected[0])
    assert chart.band == approx_plotted(expected[1:])


def test_numeric_effect_sentence_spans_the_10th_to_the_90th_percentile(app, reference_fit):
    numbers = parse_numbers(app.get_chart("age").note)
    ages, probabilities = numbers[:2], numbers[2:4]
    assert ages == approx(np.quantile(SURVEY["age"], [0.1, 0.9]), abs=1)
    assert probabilities == approx_percent(predict_at_means(reference_fit, {"age": ages})[0])


def test_two_valued_number_is_described_as_two_groups(reference_fit):
    table = SURVEY.assign(sex=(SURVEY["sex"] == "m").astype(int)).rename(columns={"sex": "male"})
    women, men = predict_at_means(reference_fit, {"sex[T.m]": [0, 1]})[0]
    expected = f"is {men:.1%} in the group with male = 1, against {women:.1%} in the group with male = 0."
    assert expected in open_survey("matters", table).get_chart("male").note


def test_only_the_leading_effect_plots_are_shown_at_first():
    app = open_survey("matters")
    chart_count = app.chart_count
    assert app.set_value("Show 1 more", True).chart_count == chart_count + 1


def test_categorical_effect_plot_matches_statsmodels_at_each_level(app, reference_fit):
    chart = app.get_chart("plan")
    expected = predict_at_means(reference_fit, {"plan[T.plus]": [0, 1, 0], "plan[T.top]": [0, 0, 1]})
    assert [chart.get_tick_label("y", y) for y in chart.markers[:, 1]] == ["basic", "plus", "top"]
    assert chart.markers[:, 0] == approx_plotted(expected[0])
    assert chart.curve[:, 0] == approx_plotted(expected[1:].T.ravel())


def test_low_variance_inflation_gets_no_warning(app):
    assert "variance inflation (VIF) is" not in app.text


def test_high_variance_inflation_gets_a_warning():
    table = SURVEY.assign(spend=SURVEY["age"] + SURVEY.index % 7)
    max_vif = np.linalg.inv(encode_inputs(table).corr()).diagonal().max()
    numbers = open_survey("matters", table).get_numbers_after("variance inflation (VIF) is")
    assert numbers[:2] == approx([max_vif, max_vif**0.5], rel=0.05)


@pytest.fixture(scope="module")
def penalised_app():
    return open_survey("matters", l2=1e-6)


def test_penalised_model_shows_coefficients_without_standard_errors(penalised_app, reference_fit):
    table = penalised_app.get_table("Term").set_index("Term")
    assert list(table) == ["Compared with", "Coefficient"]
    assert table.loc["age", "Coefficient"] == approx(reference_fit.params["age"], rel=1e-5)


def test_penalised_model_explains_its_missing_tests(penalised_app):
    assert "χ²" not in penalised_app.text
    assert sum("penal" in notice for notice in penalised_app.notices) == 2


def test_penalised_model_ranks_features_by_their_effect(penalised_app):
    assert penalised_app.get_table("Feature")["Feature"][0] == "age"


@pytest.fixture
def slow_inference_app(monkeypatch):
    monkeypatch.setattr(inference, "MAX_FAST_NANOSECONDS", 0)
    return open_survey("matters")


def test_slow_feature_tests_run_only_on_request(slow_inference_app, expected_statistics):
    assert "χ²" not in slow_inference_app.get_table("Feature")
    assert "p-value" in slow_inference_app.get_table("Term")  # Wald p-values need no refit
    table = slow_inference_app.click("Test each feature").get_table("Feature").set_index("Feature")
    assert table.loc["sex", "χ²"] == approx(expected_statistics["sex"])


def test_changed_model_needs_a_new_request_for_slow_feature_tests(slow_inference_app):
    slow_inference_app.click("Test each feature")
    assert "Test each feature" in add_interaction(slow_inference_app, "sex", "plan").button_labels


@pytest.fixture(scope="module")
def interaction_app():
    return add_interaction(open_survey("matters"), "age", "sex")


@pytest.mark.parametrize(("legend_entry", "is_male"), [("sex = f", 0), ("sex = m", 1)])
def test_interaction_has_a_line_for_each_level(interaction_app, legend_entry, is_male):
    ages, probabilities = interaction_app.get_chart("age")[legend_entry].T
    inputs = {"age": ages, "sex[T.m]": is_male, "age:sex[T.m]": ages * is_male}
    assert probabilities == approx_plotted(predict_at_means(fit_statsmodels(f"{ALL_TERMS} + age:sex"), inputs)[0])


def test_url_does_not_name_the_interacting_columns_of_an_upload(interaction_app):
    assert "age" not in json.dumps(interaction_app.query_params)


def test_interaction_can_be_removed():
    app = add_interaction(open_survey("matters"), "age", "sex")
    assert "age × sex=m" in list(app.get_table("Term")["Term"])
    assert "age × sex=m" not in list(app.click("Remove age × sex").get_table("Term")["Term"])
