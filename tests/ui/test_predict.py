"""The Predict page: one typed case, a whole file, a loaded parameters file, and the model as code."""

import codecs
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from tests.ui.app import App
from tests.ui.oracle import (
    OTHER_PATIENTS,
    PATIENTS,
    ReferenceDescent,
    approx_digits,
    approx_percent,
    approx_plotted,
    assert_boundary,
    build_inputs,
    compute_probabilities,
    fit_statsmodels,
)
from tests.ui.parsing import parse_numbers

pytestmark = pytest.mark.slow

RUN_QUERY = {"rate": 0.5, "iterations": 40, "start": "zeros"}
THETA = ReferenceDescent(PATIENTS, 0.5, 40).thetas[-1]
LIKELY_CASE = {"size": 5.3, "age": 38, "clinic": "west"}
UNLIKELY_CASE = {"size": 3.4, "age": 61, "clinic": "north"}
NEW_ROWS = OTHER_PATIENTS[["clinic", "age", "size"]][:25]  # not in the training file's column order


def open_predict_page(**query):
    return App(**RUN_QUERY | query).upload_file(PATIENTS).open_page("Predict")


def enter_case(app, case):
    for label, value in case.items():
        app.set_value(label, value)
    return app


def encode_case(case):
    return build_inputs(pd.DataFrame([case]))[0]


def get_class_probabilities(app):
    return app.get_metric("Probability of malignant"), app.get_metric("Probability of benign")


def parse_arithmetic_numbers(app):
    """Return the numbers in the line that computes z, and those in the line that computes the probability."""
    return [parse_numbers(line) for line in app.get_code("f = 1 /").replace("− ", "−").splitlines()]


def assert_new_rows_scored(app, theta, threshold):
    """Check the download and the preview against the probabilities that `theta` gives for `NEW_ROWS`."""
    probabilities = compute_probabilities(build_inputs(NEW_ROWS), theta)
    is_positive = probabilities >= threshold
    assert 0 < is_positive.mean() < 1
    for table in (app.download_csv("Download predictions"), app.get_table("probability")):
        assert table[list(NEW_ROWS)].to_numpy().tolist() == NEW_ROWS.to_numpy().tolist()
        assert list(table["probability"]) == approx(probabilities)
        assert list(table["prediction"]) == list(np.where(is_positive, "malignant", "benign"))


def assert_python_code_uses_theta(app, theta):
    namespace = {}
    exec(app.get_code("def probability"), namespace)
    actual = [namespace["probability"](row) for row in NEW_ROWS.to_dict("records")]
    assert actual == approx(compute_probabilities(build_inputs(NEW_ROWS), theta))


# The module-scoped apps are shared, so the tests that take one must not change its state.


@pytest.fixture(scope="module")
def initial_app():
    return open_predict_page()


@pytest.fixture(scope="module")
def likely_case_app():
    return enter_case(open_predict_page(), LIKELY_CASE)


@pytest.fixture(scope="module")
def scored_file_app():
    return open_predict_page().upload_file(NEW_ROWS.assign(town="Zürich"), "Upload rows")


@pytest.fixture(scope="module")
def parameters_file():
    """The exact fit of `OTHER_PATIENTS`, saved at threshold 0.3."""
    return App("Evaluate", threshold=0.3).upload_file(OTHER_PATIENTS).download_file("Download parameters")


@pytest.fixture(scope="module")
def saved_theta():
    return fit_statsmodels(OTHER_PATIENTS).params


@pytest.fixture(scope="module")
def loaded_model_app(parameters_file):
    app = open_predict_page().upload_file(parameters_file, "A parameters file", "saved.json")
    return enter_case(app.upload_file(NEW_ROWS, "Upload rows"), LIKELY_CASE)


class TestTypedCase:
    def test_case_defaults_to_the_training_means(self, initial_app):
        assert float(initial_app.get_value("size")) == round(PATIENTS["size"].mean(), 1)
        assert float(initial_app.get_value("age")) == round(PATIENTS["age"].mean())

    def test_contribution_chart_does_not_magnify_the_rounding_of_the_means(self):
        low, high = App().open_page("Predict").get_chart("What each feature adds").get_axis_range("x")
        assert low < -0.5
        assert high > 0.5

    def test_both_classes_have_a_probability(self, likely_case_app):
        probability = compute_probabilities(encode_case(LIKELY_CASE), THETA)
        assert get_class_probabilities(likely_case_app) == approx_percent((probability, 1 - probability))

    def test_likely_case_is_predicted_positive(self, likely_case_app):
        assert compute_probabilities(encode_case(LIKELY_CASE), THETA) >= 0.5
        assert likely_case_app.get_metric("Prediction, at threshold 0.5") == "malignant"

    def test_threshold_changes_only_the_predicted_class(self):
        probability = compute_probabilities(encode_case(UNLIKELY_CASE), THETA)
        assert 0.1 <= probability < 0.5
        app = enter_case(open_predict_page(), UNLIKELY_CASE)
        for threshold, expected_class in ((0.5, "benign"), (0.1, "malignant")):
            app.set_value("Threshold", threshold)
            assert get_class_probabilities(app) == approx_percent((probability, 1 - probability))
            assert app.get_metric(f"Prediction, at threshold {threshold}") == expected_class

    def test_arithmetic_lists_each_product_in_z(self, likely_case_app):
        x = encode_case(LIKELY_CASE)
        *w, b = THETA
        z_numbers, _ = parse_arithmetic_numbers(likely_case_app)
        assert z_numbers == approx_digits([b, *np.column_stack([w, x]).ravel(), x @ w + b], 5)

    def test_arithmetic_ends_with_the_probability(self, likely_case_app):
        _, probability_numbers = parse_arithmetic_numbers(likely_case_app)
        assert probability_numbers[-1] == approx_digits(compute_probabilities(encode_case(LIKELY_CASE), THETA), 6)

    def test_arithmetic_combines_the_smallest_terms_of_a_long_model(self):
        z_numbers, _ = parse_arithmetic_numbers(enter_case(open_predict_page(degree=3), LIKELY_CASE))
        b, *factors, remainder, z = z_numbers
        products = np.reshape(factors, (6, 2)).prod(axis=1)
        assert abs(b) > 0.1
        assert b + products.sum() + remainder == approx(z, abs=0.001)
        assert np.abs(products).min() > abs(remainder) / 5  # the mean of the five combined terms

    def test_case_has_three_charts(self, likely_case_app):
        assert likely_case_app.chart_count == 3  # the contributions, the sigmoid and the boundary

    def test_case_is_marked_on_the_sigmoid(self, likely_case_app):
        z = encode_case(LIKELY_CASE) @ THETA[:-1] + THETA[-1]
        chart = likely_case_app.get_chart("Sigmoid fit")
        assert chart["this case"] == approx_plotted([[z, expit(z)]])
        assert chart.curve[:, 1] == approx_plotted(expit(chart.curve[:, 0]))

    def test_case_is_marked_beside_the_boundary(self, likely_case_app):
        chart = likely_case_app.get_chart("Decision boundary")
        assert chart.get_axis_title("x") == "size"
        assert chart.get_axis_title("y") == "age"
        assert chart["this case"] == approx_plotted([encode_case(LIKELY_CASE)[:2]])

    def test_boundary_holds_the_other_inputs_at_the_values_of_the_case(self, likely_case_app):
        x = encode_case(LIKELY_CASE)
        *w, b = THETA
        chart = likely_case_app.get_chart("Decision boundary")
        assert_boundary(chart, lambda points: expit(points @ w[:2] + x[2:] @ w[2:] + b))

    def test_extrapolation_warning_starts_beyond_the_training_range(self):
        app = open_predict_page().set_value("age", PATIENTS["age"].max())
        assert "Outside the training range" not in app.text
        shown_range = app.set_value("age", 120).get_numbers_after("Outside the training range of “age”")
        assert shown_range == [PATIENTS["age"].min(), PATIENTS["age"].max()]

    def test_either_decimal_mark_is_accepted(self):
        app = enter_case(open_predict_page(), {"size": "3,5", "age": "−1.25"})
        assert app.get_chart("Decision boundary")["this case"] == approx_plotted([[3.5, -1.25]])

    def test_typed_text_survives_a_change_of_model(self):
        app = open_predict_page().set_value("size", "3,5").set_value("Held-out rows", 20)
        assert app.open_page("Train").open_page("Predict").get_value("size") == "3,5"

    def test_ambiguous_number_is_refused(self):
        app = open_predict_page().set_value("age", "1,234")
        assert "“1,234” cannot be used" in app.notices[-1]
        assert app.chart_count == 0

    def test_extreme_probability_is_never_rounded_to_0_or_1(self):
        app = open_predict_page()
        for size in (25, 100, 1e6):
            app.set_value("size", size)
            assert get_class_probabilities(app) == ("over 99.99%", "under 0.01%")
            assert "= 1 − " in app.get_code("f = 1 /")


class TestFileOfRows:
    def test_long_list_of_required_columns_ends_with_a_count(self):
        extra_columns = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 12)).round(2)).add_prefix("v")
        app = App().upload_file(PATIENTS.join(extra_columns)).open_page("Predict")
        assert "by name: size, age, clinic, v0, v1 and 10 more." in app.text

    def test_rows_are_scored_by_the_current_run(self, scored_file_app):
        assert "25 rows scored" in scored_file_app.text
        assert_new_rows_scored(scored_file_app, THETA, 0.5)

    def test_download_with_accents_has_a_byte_order_mark_for_excel(self, scored_file_app):
        content = scored_file_app.download_file("Download predictions")
        assert content.startswith(codecs.BOM_UTF8)
        assert content.decode().count("Zürich") == len(NEW_ROWS)

    def test_rows_are_scored_again_after_each_change_of_model(self):
        app = open_predict_page().upload_file(NEW_ROWS, "Upload rows")
        app.set_value("Threshold", 0.25)
        assert_new_rows_scored(app, THETA, 0.25)
        app.open_page("Train").set_value("Learning rate α", 2.0).open_page("Predict")
        assert_new_rows_scored(app, ReferenceDescent(PATIENTS, 2, 40).thetas[-1], 0.25)
        app.open_page("Train").upload_file(OTHER_PATIENTS).open_page("Predict")
        assert_new_rows_scored(app, ReferenceDescent(OTHER_PATIENTS, 2, 40).thetas[-1], 0.25)

    def test_scored_row_is_out_of_range_if_any_value_is(self):
        rows = PATIENTS[:5].assign(size=[3, 9, 3, 0.1, 9], age=[50, 50, 120, 120, None])  # the last is not scored
        app = open_predict_page().upload_file(rows, "Upload rows")
        assert app.get_numbers_after("Outside the range of the training data") == [3]


class TestLoadedModel:
    def test_case_is_scored_with_the_saved_weights(self, loaded_model_app, saved_theta):
        expected = compute_probabilities(encode_case(LIKELY_CASE), saved_theta)
        assert loaded_model_app.get_metric("Probability of malignant") == approx_percent(expected)

    def test_rows_are_scored_at_the_saved_threshold(self, loaded_model_app, saved_theta):
        assert_new_rows_scored(loaded_model_app, saved_theta, 0.3)

    def test_threshold_control_shows_the_saved_threshold(self, loaded_model_app):
        assert loaded_model_app.get_value("Threshold") == 0.3

    def test_python_code_has_the_saved_weights(self, loaded_model_app, saved_theta):
        assert_python_code_uses_theta(loaded_model_app, saved_theta)

    def test_boundary_chart_omits_the_current_data(self, loaded_model_app):
        assert loaded_model_app.get_chart("Decision boundary").legend == ["boundary", "this case"]

    def test_exact_fit_gives_no_warning(self, loaded_model_app):
        assert not loaded_model_app.notices

    def test_unfinished_run_gives_a_warning(self):
        content = App(iterations=3).download_file("Download parameters")
        app = App().open_page("Predict").upload_file(content, "A parameters file")
        assert app.notices == ["These parameters come from a run that was unfinished."]

    def test_threshold_change_applies_only_to_the_loaded_model(self, parameters_file, saved_theta):
        app = open_predict_page(threshold=0.6).upload_file(parameters_file, "A parameters file")
        app.upload_file(NEW_ROWS, "Upload rows").set_value("Threshold", 0.8)
        assert app.get_value("Threshold") == 0.8
        assert_new_rows_scored(app, saved_theta, 0.8)
        app.click("Use the model from Train")
        assert app.get_value("Threshold") == "0.6"
        assert_new_rows_scored(app, THETA, 0.6)

    def test_invalid_file_leaves_the_loaded_model_in_use(self, parameters_file):
        app = App().open_page("Predict").upload_file(parameters_file, "A parameters file")
        app.upload_file("{}", "A parameters file")
        assert "no format version" in app.text
        assert "the saved file" in app.text


class TestModelCode:
    def test_python_code_has_the_weights_of_the_run(self, initial_app):
        assert_python_code_uses_theta(initial_app, THETA)

    def test_formula_reads_the_cells_that_its_heading_names(self, initial_app):
        assert "for size in A2, age in B2, clinic in C2." in initial_app.text
        assert set(re.findall(r"\b[A-Z]2\b", initial_app.get_code("EXP("))) == {"A2", "B2", "C2"}
