"""The view “How well does it predict?”, against scikit-learn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics

from tests.analysis.survey import SURVEY, fit_statsmodels
from tests.report.report_page import ReportPage
from tests.ui.app import App
from tests.ui.evaluate.sessions import ITERATIONS, LEARNING_RATE, get_patient_split, open_short_run, open_survey
from tests.ui.oracle import (
    OTHER_PATIENTS,
    PATIENTS,
    TERMS,
    ReferenceDescent,
    approx_digits,
    approx_percent,
    approx_plotted,
    assert_boundary,
    assert_rows_drawn,
    build_inputs,
    build_labels,
    compute_probabilities,
)
from tests.ui.parsing import parse_numbers

pytestmark = pytest.mark.slow

THRESHOLD = 0.42
MORE_TOGGLE = "Show more"
SURVEY_Y = SURVEY["left"].to_numpy()


def compute_final_theta(table, learning_rate=LEARNING_RATE):
    return ReferenceDescent(table, learning_rate, ITERATIONS).thetas[-1]


def assert_metrics(app, rows, theta, threshold=0.5):
    """Assert that the displayed metrics equal scikit-learn's for `theta` on `rows`."""
    y = build_labels(rows)
    probabilities = compute_probabilities(build_inputs(rows), theta)
    predicted = probabilities >= threshold
    expected = {
        "Accuracy": approx_percent(metrics.accuracy_score(y, predicted)),
        "Baseline": approx_percent(max(y.mean(), 1 - y.mean())),
        "Sensitivity": approx_percent(metrics.recall_score(y, predicted)),
        "Specificity": approx_percent(metrics.recall_score(y, predicted, pos_label=0)),
        "Precision": approx_percent(metrics.precision_score(y, predicted)),
        "AUC": approx(metrics.roc_auc_score(y, probabilities), abs=0.00051),
        "F1": approx(metrics.f1_score(y, predicted), abs=0.00051),
        "Log-loss": approx_digits(metrics.log_loss(y, probabilities), 4),
        "Brier score": approx_digits(metrics.brier_score_loss(y, probabilities), 4),
    }
    assert {name: app.get_metric(name) for name in expected} == expected


@dataclass(frozen=True)
class EvaluatedView:
    """The view at THRESHOLD, with independently computed values for the rows that it evaluates."""

    app: App
    rows: pd.DataFrame
    rows_name: str
    theta: np.ndarray
    y: np.ndarray
    probabilities: np.ndarray


@pytest.fixture(scope="module", params=["held-out rows", "training rows"])
def view(request):
    training_rows, rows = get_patient_split()
    app = open_short_run().set_value(MORE_TOGGLE, True).set_value("Threshold", THRESHOLD)
    if request.param == "training rows":  # the held-out rows are the default
        app.set_value("Judge on", request.param)
        rows = training_rows
    theta = compute_final_theta(training_rows)
    probabilities = compute_probabilities(build_inputs(rows), theta)
    return EvaluatedView(app, rows, f"{len(rows)} {request.param}", theta, build_labels(rows), probabilities)


def test_metrics_match_sklearn(view):
    assert_metrics(view.app, view.rows, view.theta, THRESHOLD)
    rates = {view.app.get_metric(name) for name in ("Accuracy", "Sensitivity", "Specificity", "Precision", "F1")}
    assert len(rates) == 5  # otherwise two swapped metrics could pass


def test_metrics_title_names_the_evaluated_rows(view):
    assert f"On {view.rows_name}" in view.app.text


def test_sensitivity_names_the_positive_class(view):
    assert view.app.text.index("of “malignant” are found") < view.app.text.index("of “benign” are found")


def test_confusion_matrix_matches_sklearn(view):
    counts = metrics.confusion_matrix(view.y, view.probabilities >= THRESHOLD).ravel()
    assert len(set(counts)) == 4  # otherwise two swapped cells could pass
    true_negatives, false_positives, false_negatives, true_positives = counts
    chart = view.app.get_chart("Confusion matrix")
    assert chart.axis_titles == ("predicted", "actual")
    assert chart.cells == {
        ("benign", "benign"): f"{true_negatives} true negatives",
        ("malignant", "benign"): f"{false_positives} false positives",
        ("benign", "malignant"): f"{false_negatives} false negatives",
        ("malignant", "malignant"): f"{true_positives} true positives",
    }


def test_confusion_matrix_note_names_the_evaluated_rows(view):
    assert view.rows_name in view.app.get_chart("Confusion matrix").note


def test_roc_curve_matches_sklearn(view):
    false_positive_rates, true_positive_rates, _ = metrics.roc_curve(
        view.y, view.probabilities, drop_intermediate=False
    )
    chart = view.app.get_chart("ROC curve")
    assert chart.axis_titles == ("1 − specificity", "sensitivity")
    assert chart.curve == approx_plotted(np.column_stack([false_positive_rates, true_positive_rates]))


def test_roc_curve_marks_the_threshold(view):
    predicted = view.probabilities >= THRESHOLD
    expected = [[predicted[view.y == 0].mean(), predicted[view.y == 1].mean()]]
    assert view.app.get_chart("ROC curve")["threshold"] == approx_plotted(expected)


def get_plotted_input_indices(chart):
    return [TERMS.index(title) for title in chart.axis_titles]


def test_boundary_plot_draws_the_evaluated_rows(view):
    chart = view.app.get_chart("Decision boundary")
    assert_rows_drawn(chart, view.rows, *build_inputs(view.rows)[:, get_plotted_input_indices(chart)].T)


def test_boundary_is_at_the_threshold(view):
    chart = view.app.get_chart("Decision boundary")
    training_rows, _ = get_patient_split()

    def predict(points):
        X = np.tile(build_inputs(training_rows).mean(axis=0), (len(points), 1))
        X[:, get_plotted_input_indices(chart)] = points
        return compute_probabilities(X, view.theta)

    assert_boundary(chart, predict, THRESHOLD)


def test_metrics_update_with_the_learning_rate_holdout_and_data():
    training_rows, held_out_rows = get_patient_split()
    app = open_short_run().set_value(MORE_TOGGLE, True)
    assert_metrics(app, held_out_rows, compute_final_theta(training_rows))
    app.open_page("Train").set_value("Learning rate α", 2.0).open_page("Evaluate")
    assert_metrics(app, held_out_rows, compute_final_theta(training_rows, learning_rate=2))
    app.set_value("Held-out rows", 0)
    assert_metrics(app, PATIENTS, compute_final_theta(PATIENTS, learning_rate=2))
    app.upload_file(OTHER_PATIENTS)
    assert_metrics(app, OTHER_PATIENTS, compute_final_theta(OTHER_PATIENTS, learning_rate=2))


def test_held_out_slider_holds_out_the_share_that_it_shows():
    app = App("Evaluate", iterations=5).upload_file(PATIENTS).set_value("Held-out rows", 0.3)
    assert app.get_value("Held-out rows") == 0.3
    assert app.query_params["held_out"] == "30"
    assert "On 27 held-out rows" in app.text


def test_saved_input_ranges_exclude_the_held_out_rows():
    training_rows, _ = get_patient_split()
    X = build_inputs(training_rows)
    saved_inputs = open_short_run(page="Train").download_json("Download parameters")["inputs"]
    ranges = np.array([[entry[key] for entry in saved_inputs] for key in ("minimum", "mean", "maximum")])
    assert ranges == approx(np.array([X.min(axis=0), X.mean(axis=0), X.max(axis=0)]))


@pytest.mark.parametrize(("page", "query"), [("Evaluate", {}), ("Predict", {}), ("Learn", {"step": "4. The boundary"})])
def test_unfinished_run_shows_a_warning_until_it_converges(page, query):
    app = App(page, iterations=3, **query)
    assert app.notices[0].startswith("Unfinished. After 3 iterations")
    assert app.click("Use automatic iterations").notices == []


@pytest.fixture(scope="module")
def survey_view():
    return open_survey("predicts").set_value(MORE_TOGGLE, True)


@pytest.fixture(scope="module")
def survey_probabilities():
    return fit_statsmodels().predict()


def test_further_charts_are_not_sent_until_requested(survey_view):
    assert open_survey("predicts").chart_count == survey_view.chart_count - 2


def test_report_has_the_further_metrics(survey_probabilities):
    report = ReportPage(open_survey("predicts").download_file("Download the report"))
    assert report.read_csv("more-metrics")["Value"].to_dict() == approx(
        {
            "F1": metrics.f1_score(SURVEY_Y, survey_probabilities >= 0.5),
            "Log-loss": metrics.log_loss(SURVEY_Y, survey_probabilities),
            "Brier score": metrics.brier_score_loss(SURVEY_Y, survey_probabilities),
        }
    )


def test_precision_recall_curve_marks_the_threshold(survey_view, survey_probabilities):
    predicted = survey_probabilities >= 0.5
    expected = [[predicted[SURVEY_Y == 1].mean(), SURVEY_Y[predicted].mean()]]
    assert survey_view.get_chart("Precision and recall")["threshold"] == approx_plotted(expected)


def test_precision_recall_note_gives_the_average_precision(survey_view, survey_probabilities):
    expected = metrics.average_precision_score(SURVEY_Y, survey_probabilities)
    assert parse_numbers(survey_view.get_chart("Precision and recall").note)[-1] == approx(expected, abs=0.00051)


def test_lift_curve_is_correct_at_the_top_decile(survey_view, survey_probabilities):
    top_decile_y = SURVEY_Y[np.argsort(-survey_probabilities)[:40]]
    chart = survey_view.get_chart("Lift")
    assert chart.curve[39] == approx_plotted([0.1, top_decile_y.mean() / SURVEY_Y.mean()])
    assert parse_numbers(chart.note)[-1] == approx(top_decile_y.sum() / SURVEY_Y.sum(), abs=0.0051)


def test_error_costs_give_a_threshold_with_its_total_cost(survey_probabilities):
    miss_count = (SURVEY_Y[survey_probabilities < 0.2] == 1).sum()
    alarm_count = (SURVEY_Y[survey_probabilities >= 0.2] == 0).sum()
    app = open_survey("predicts").set_value("Cost of a missed", 20).set_value("Cost of a false", 5)
    expected = [0.2, 400, miss_count, alarm_count, 20 * miss_count + 5 * alarm_count]
    assert app.get_numbers_after("least at threshold")[:5] == expected


def test_button_applies_the_recommended_threshold():
    app = open_survey("predicts", miss_cost=20, alarm_cost=5)
    assert app.click("Use 0.2").get_value("Threshold") == 0.2


def test_required_sensitivity_gives_the_highest_threshold_that_meets_it(survey_probabilities):
    app = open_survey("predicts").set_value("Sensitivity required", 90)
    threshold = app.get_numbers_after("use threshold")[0]
    found_count = (survey_probabilities[SURVEY_Y == 1] >= threshold).sum()
    assert found_count / SURVEY_Y.sum() >= 0.9
    assert (found_count - 1) / SURVEY_Y.sum() < 0.9


def test_cross_validation_is_off_by_default(survey_view):
    assert "From fold to fold" not in survey_view.text


@pytest.fixture(scope="module")
def cross_validated_view():
    return open_survey("predicts", held_out=25).click("Cross-validate")


def test_cross_validation_is_recorded_in_the_url(cross_validated_view):
    assert cross_validated_view.query_params["folds"] == "5"


def test_cross_validation_excludes_the_held_out_rows(cross_validated_view):
    assert "300 training rows, in 5 folds" in cross_validated_view.get_chart("From fold to fold").note


def test_cross_validation_table_summarizes_the_plotted_folds(cross_validated_view):
    aucs = cross_validated_view.get_chart("From fold to fold")["one fold"][:5, 0]
    table = cross_validated_view.get_table("Measure").set_index("Measure")
    assert list(table.loc["AUC"]) == approx([aucs.mean(), aucs.std(ddof=1), aucs.min(), aucs.max()])
