"""The view “Can the model be trusted?”, and its section of the report."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve

from logreg_core.sampling import assign_folds, sample_held_out_rows
from tests.analysis.oracles import compute_slope_interval
from tests.analysis.survey import SURVEY, compute_deviance_difference, fit_statsmodels
from tests.report.report_page import ReportPage
from tests.ui.evaluate.sessions import open_survey
from tests.ui.oracle import approx_plotted

pytestmark = pytest.mark.slow

OBSERVED_TRACE = "observed, with 95% interval"


def simulate_doses():
    """Return 400 rows with six doses, whose log-odds are U-shaped."""
    rng = np.random.default_rng(0)
    dose = rng.choice([0.5, 1.5, 2.5, 3.5, 4.5, 5.5], 400)
    return pd.DataFrame({"dose": dose, "left": (rng.random(400) < expit(0.4 * (dose - 3) ** 2 - 1)).astype(int)})


DOSES = simulate_doses()


@pytest.fixture(scope="module")
def expanded_view():
    app = open_survey("trusted")
    for label in ("Show each feature", "Show the rows", "Show the plot"):
        app.set_value(label, True)
    return app


def test_details_are_not_sent_until_requested():
    assert open_survey("trusted").chart_count == 0


def test_linearity_table_matches_statsmodels(expanded_view):
    terms = "age + spend + plan + sex"
    expected = compute_deviance_difference(terms, f"{terms} + I((age / 50) ** 2) + I((age / 50) ** 3)")
    assert expanded_view.get_table("Numeric feature").set_index("Numeric feature").loc["age", "χ²"] == approx(expected)


def test_cooks_distances_match_statsmodels(expanded_view):
    distances, _ = fit_statsmodels().get_influence().cooks_distance
    expected = np.sort(distances)[::-1][:5]
    assert list(expanded_view.get_table("Line")["Cook's distance"]) == approx(expected, rel=0.005)


def test_line_numbers_allow_for_dropped_and_held_out_rows():
    table = SURVEY.assign(age=SURVEY["age"].mask(SURVEY.index < 3))
    complete = table.dropna()
    training = complete[~sample_held_out_rows(complete["left"].to_numpy(float), 0.25, 0)]
    distances, _ = fit_statsmodels(table=training).get_influence().cooks_distance
    app = open_survey("trusted", table, held_out=25).set_value("Show the rows", True)
    assert list(app.get_table("Line")["Line"]) == list(training.index[np.argsort(-np.asarray(distances))[:5]] + 2)


def test_calibration_slope_uses_held_out_rows_if_there_are_any():
    is_held_out = sample_held_out_rows(SURVEY["left"].to_numpy(float), 0.25, 0)
    held_out = SURVEY[is_held_out]
    z = logit(fit_statsmodels(table=SURVEY[~is_held_out]).predict(held_out).to_numpy())
    slope, _, low, high, _ = open_survey("trusted", held_out=25).get_numbers_after("slope on 100 held-out rows is")
    assert [slope, low, high] == approx(compute_slope_interval(z, held_out["left"].to_numpy()), abs=0.0051)


def test_calibration_plot_matches_sklearn(expanded_view):
    y = SURVEY["left"].to_numpy(float)
    fold_indices, probabilities = assign_folds(y, 5, 0), np.empty(len(y))
    for is_held_out in (fold_indices == fold for fold in range(5)):
        probabilities[is_held_out] = fit_statsmodels(table=SURVEY[~is_held_out]).predict(SURVEY[is_held_out])
    observed, predicted = calibration_curve(y, probabilities, n_bins=10, strategy="quantile")
    assert expanded_view.get_chart("Calibration")[OBSERVED_TRACE] == approx_plotted(
        np.column_stack([predicted, observed])
    )


def test_report_has_the_table_of_influential_rows(expanded_view):
    expected = list(expanded_view.get_table("Line")["Line"])
    report = ReportPage(open_survey("trusted").download_file("Download the report"))
    assert list(report.read_csv("most-influential-rows").index) == expected


def test_plot_of_a_single_feature_shows_its_empirical_log_odds():
    chart = open_survey("trusted", DOSES).set_value("Show each feature", True).get_chart("Log-odds by dose")
    shares = DOSES.groupby("dose")["left"].mean()
    assert chart[OBSERVED_TRACE] == approx_plotted(np.column_stack([shares.index, logit(shares)]))


def test_button_adds_the_powers_of_a_curved_feature():
    app = open_survey("trusted", DOSES).click("Add powers of dose")
    assert "The model already has the powers of “dose”" in app.text


def test_penalised_model_says_why_linearity_is_not_tested():
    assert "Linearity is not tested. A penalty shrinks the weights" in open_survey("trusted", l2=1).text
