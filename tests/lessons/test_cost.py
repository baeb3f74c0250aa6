"""Lesson 5, against scikit-learn's log loss and statsmodels' fit."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from logreg_lab.lessons import cost
from tests.lessons.lesson_reader import view_single_feature_lesson
from tests.lessons.tables import ONE_FEATURE, SEPARATED_CSV, X, Y, approx_interpolated
from tests.ui.oracle import approx_digits, approx_plotted, compute_cost, fit_statsmodels
from tests.ui.parsing import parse_numbers

OPTIMUM = fit_statsmodels(ONE_FEATURE).params


@pytest.fixture(scope="module")
def view():
    """The cost lesson on `ONE_FEATURE`, with the sliders near w = 0.6 and b = −1.5."""
    return view_single_feature_lesson(cost, ONE_FEATURE).move_sliders(0.6, -1.5)


@pytest.fixture(scope="module")
def probabilities(view):
    w, b = view.slider_values
    return expit(w * X + b)


@pytest.fixture(scope="module")
def losses(probabilities):
    return -np.log(np.where(Y, probabilities, 1 - probabilities))


def test_readouts_sum_the_losses_of_each_class(view, losses):
    assert [view.get_readout("Σ −log f"), view.get_readout("+ Σ")] == approx_digits([losses @ Y, losses @ (1 - Y)], 4)


def test_cost_readout_follows_the_sliders(view):
    assert view.get_readout("÷ 90") == approx_digits(compute_cost(ONE_FEATURE, np.array(view.slider_values)), 4)


def test_lowest_cost_is_that_of_the_optimum(view):
    assert view.get_readout("Lowest") == approx_digits(compute_cost(ONE_FEATURE, OPTIMUM), 4)


def test_answer_gives_the_optimum(view):
    assert parse_numbers(view.answer)[:2] == approx_digits(OPTIMUM, 4)


def test_rows_are_drawn_at_their_losses(view, probabilities, losses):
    expected = np.column_stack([probabilities, losses])[Y == 1]
    assert view.get_chart("Each row's loss")["malignant"] == approx_interpolated(expected)


def test_segments_join_each_label_to_the_curve(view, probabilities):
    segment_ends = view.get_chart("Your curve").lines[0][:, 1]
    assert segment_ends == approx_interpolated(np.column_stack([Y, probabilities]).ravel())


def test_contour_plot_marks_the_slider_values(view):
    assert view.get_chart("The cost J")["your w and b"] == approx_plotted([view.slider_values])


def test_contour_plot_marks_the_optimum(view):
    assert view.get_chart("The cost J")["optimum"] == approx_plotted([OPTIMUM])


def test_contours_are_labelled_with_their_costs(view):
    chart = view.get_chart("The cost J")
    sampled = slice(0, 400, 40)
    expected = [compute_cost(ONE_FEATURE, theta) for theta in chart.lines[0][sampled]]
    assert expected == approx(chart.get_hover_values()[sampled], rel=0.01)


@pytest.mark.parametrize(("theta", "expected"), [((-0.3, -2), "worse than guessing"), (OPTIMUM, "within")])
def test_commentary_compares_the_cost_with_log_2_or_the_minimum(view, theta, expected):
    assert expected in view.move_sliders(*theta).commentary


@pytest.mark.slow
def test_pooled_rows_with_a_rare_class_give_the_exact_results_to_four_digits():
    sizes = np.random.default_rng(0).normal(20, 4, 3000).round(4)
    is_rare = np.isin(np.arange(3000), np.argsort(sizes)[[-1, -2, -3, -4, -900]])
    table = pd.DataFrame({"size": sizes, "diagnosis": np.where(is_rare, "malignant", "benign")})
    optimum = fit_statsmodels(table).params
    view = view_single_feature_lesson(cost, table).move_sliders(*optimum)
    assert "uses 3,000 rows" in view.content.data_description
    assert "grouped together" in view.content.data_description
    assert parse_numbers(view.answer)[:2] == approx_digits(optimum, 4)
    assert view.get_readout("÷ 3,000") == approx_digits(compute_cost(table, np.array(view.slider_values)), 4)


def test_counted_rows_cost_the_same_as_repeated_rows():
    table = ONE_FEATURE.assign(size=X.round())
    counted_table = table.value_counts().reset_index()
    view = view_single_feature_lesson(cost, counted_table, label="diagnosis", count="count").move_sliders(0.6, -1.5)
    assert view.get_readout("÷ 90") == approx_digits(compute_cost(table, np.array(view.slider_values)), 4)


def test_separation_is_reported():
    assert "separates the classes" in view_single_feature_lesson(cost, SEPARATED_CSV).content.data_limitation
