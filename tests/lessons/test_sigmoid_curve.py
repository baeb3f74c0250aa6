"""Lesson 2, against scipy's sigmoid."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from logreg_lab.lessons import sigmoid_curve
from tests.lessons.lesson_reader import view_single_feature_lesson
from tests.lessons.tables import ONE_FEATURE, X, Y, approx_interpolated
from tests.ui.oracle import approx_digits
from tests.ui.parsing import parse_numbers


@pytest.fixture(scope="module", params=[(0.9, -3), (-0.3, 1.2)], ids=["rising", "falling"])
def targets(request):
    """The w and b that the sliders are moved to."""
    return request.param


@pytest.fixture(scope="module")
def view(targets):
    return view_single_feature_lesson(sigmoid_curve, ONE_FEATURE).move_sliders(*targets)


def test_sliders_have_values_near_the_targets(view, targets):
    assert view.slider_values == approx(targets, abs=0.06)


def test_readouts_give_the_x_and_slope_at_probability_one_half(view):
    w, b = view.slider_values
    assert [view.get_readout("Crosses"), view.get_readout("Slope")] == approx_digits([-b / w, w / 4], 4)


def test_commentary_gives_the_shift_per_unit_of_bias(view):
    w, _ = view.slider_values
    assert parse_numbers(view.commentary)[-1] == approx_digits(1 / abs(w), 3)
    assert ("left" in view.commentary) == (w > 0)


def test_curve_follows_the_sliders(view):
    w, b = view.slider_values
    x, f = view.get_chart("Your curve").curve.T
    assert f == approx_interpolated(expit(w * x + b))


def test_rows_move_along_the_sigmoid(view):
    w, b = view.slider_values
    z = w * X[Y == 0] + b
    assert view.get_chart("The sigmoid")["benign"] == approx_interpolated(np.column_stack([z, expit(z)]))


def test_feature_far_from_zero_is_measured_from_a_nearby_origin():
    view = view_single_feature_lesson(sigmoid_curve, ONE_FEATURE.assign(size=X + 2000)).move_sliders(0.8, -0.6)
    (origin,) = parse_numbers(view.content.data_description.partition("x is counted from")[2])
    w, b = view.slider_values
    x, f = view.get_chart("Your curve").curve.T
    assert f == approx_interpolated(expit(w * (x - origin) + b))
    assert view.get_readout("Crosses") == approx(origin - b / w, abs=1e-3)


def test_uninformative_feature_is_reported():
    view = view_single_feature_lesson(sigmoid_curve, "x,y\n1,0\n1,1\n2,0\n2,1\n3,0\n3,1\n")
    assert "nearly flat" in view.content.data_limitation
