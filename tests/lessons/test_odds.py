"""Lesson 3, against statsmodels' fit."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from logreg_lab.lessons import odds
from tests.lessons.lesson_reader import view_single_feature_lesson
from tests.lessons.tables import ONE_FEATURE, X
from tests.ui.oracle import approx_digits, approx_percent, approx_plotted, fit_statsmodels
from tests.ui.parsing import parse_numbers

W, B = fit_statsmodels(ONE_FEATURE).params


@pytest.fixture(scope="module", params=[1.5, 4.2])
def view(request):
    return view_single_feature_lesson(odds, ONE_FEATURE).move_sliders(request.param)


def get_increase(view):
    """Return the increase of the feature that the lesson's question states."""
    (increase,) = parse_numbers(view.question)
    return increase


def get_interval(view):
    """Return the feature's value before and after the increase."""
    return view.slider_values[0] + np.array([0, get_increase(view)])


def test_readouts_show_the_change_in_probability_odds_and_log_odds(view):
    z = W * get_interval(view) + B
    assert parse_numbers(view.get_readout("Probability")) == approx_percent(expit(z))
    assert parse_numbers(view.get_readout("Odds")) == approx_digits(np.exp(z), 4)
    assert parse_numbers(view.get_readout("Log-odds")) == approx_digits(z, 4)


def test_charts_mark_the_change_in_probability_odds_and_log_odds(view):
    x = get_interval(view)
    z = W * x + B
    for title, expected in {"Probability": expit(z), "Odds": np.exp(z), "Log-odds": z}.items():
        assert view.get_chart(title)["before and after"] == approx_plotted(np.column_stack([x, expected])), title


def test_commentary_gives_the_change_in_probability_odds_and_log_odds(view):
    z_change = W * get_increase(view)
    percentage_points, odds_ratio, log_odds_change = parse_numbers(view.commentary)
    assert percentage_points == approx_digits(100 * np.ptp(expit(W * get_interval(view) + B)), 2)
    assert [odds_ratio, log_odds_change] == approx_digits([np.exp(z_change), z_change], 4)


def test_answer_puts_the_largest_change_at_probability_one_half(view):
    largest_change, x = parse_numbers(view.answer)[:2]
    assert largest_change == approx_digits(100 * W * get_increase(view) / 4, 2)
    assert x == approx(-B / W, abs=0.1)


def test_binary_feature_is_reported_as_a_data_limitation():
    view = view_single_feature_lesson(odds, ONE_FEATURE.assign(size=(X > 4).astype(int)))
    assert "only two values" in view.content.data_limitation
