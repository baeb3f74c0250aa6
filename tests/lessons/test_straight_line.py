"""Lesson 1, against numpy's least squares and statsmodels' logistic fit."""

from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx

from logreg_lab.lessons import straight_line
from tests.lessons.lesson_reader import LessonView, get_plotted_rows, view_single_feature_lesson
from tests.lessons.tables import ONE_FEATURE, X
from tests.ui.oracle import approx_digits, approx_plotted, build_labels, compute_probabilities, fit_statsmodels
from tests.ui.parsing import parse_numbers

FAR_RIGHT = 99


class Case(NamedTuple):
    sizes: np.ndarray
    added_class: str
    view: LessonView


class ExpectedFrame:
    """The reference fits to the rows that the chart draws, with the slider nearest to `position`."""

    def __init__(self, case, position):
        self.view = case.view.move_sliders(position)
        self.chart = self.view.get_chart("Two fits")
        self.rows = get_plotted_rows(self.chart)
        self.added_x = self.chart.markers[0, 0]
        all_rows = self.rows.copy()
        all_rows.loc[len(all_rows)] = self.added_x, case.added_class
        self.line = np.polyfit(all_rows["size"], build_labels(all_rows), 1)
        self.theta = fit_statsmodels(all_rows).params
        self.cuts = np.array([(0.5 - self.line[1]) / self.line[0], -self.theta[1] / self.theta[0]])
        self.is_correct = (np.polyval(self.line, self.rows["size"]) >= 0.5) == build_labels(self.rows)


@pytest.fixture(scope="module", params=[(X, "malignant"), (7 - X, "benign")], ids=["rising", "falling"])
def case(request):
    """The lesson on a feature whose larger values are positive, or on its mirror image."""
    sizes, added_class = request.param
    return Case(sizes, added_class, view_single_feature_lesson(straight_line, ONE_FEATURE.assign(size=sizes)))


@pytest.fixture(scope="module")
def frames(case):
    """The `ExpectedFrame` at the slider's first value and at its last."""
    return ExpectedFrame(case, 0), ExpectedFrame(case, FAR_RIGHT)


def test_chart_shows_fifteen_rows_of_the_table(case, frames):
    for frame in frames:
        assert len(frame.rows) == 15
        assert np.isin(frame.rows["size"].round(2), case.sizes.round(2)).all()


def test_added_row_follows_the_slider(case, frames):
    for frame in frames:
        expected = [[frame.view.slider_values[0], case.added_class == "malignant"]]
        assert frame.chart.markers == approx(np.array(expected), rel=1e-3)


def test_readouts_show_where_each_fit_crosses_one_half(frames):
    for frame in frames:
        assert [frame.view.get_readout("Line crosses"), frame.view.get_readout("Curve crosses")] == approx_digits(
            frame.cuts, 4
        )


def test_line_is_the_least_squares_fit(frames):
    for frame in frames:
        x, f = frame.chart["straight line"].T
        assert f == approx_plotted(np.polyval(frame.line, x))


def test_curve_is_the_logistic_fit(frames):
    for frame in frames:
        x, f = frame.chart["logistic curve"].T
        assert f == approx_plotted(compute_probabilities(x[:, None], frame.theta))


def test_newly_misclassified_rows_are_reported(frames):
    first, last = frames
    expected_sizes = last.rows["size"][first.is_correct & ~last.is_correct]
    rings = last.chart["now misclassified by the line"]
    assert len(expected_sizes) > 0
    assert sorted(rings[rings[:, 1] >= 0, 0]) == approx_plotted(sorted(expected_sizes))
    assert parse_numbers(last.view.commentary)[0] == len(expected_sizes)


def test_answer_names_the_side_on_which_the_line_overshoots(case, frames):
    _, last = frames
    assert ("an f above 1" if np.polyval(last.line, last.added_x) > 1 else "an f below 0") in case.view.answer


def test_answer_gives_the_shift_of_each_cut_point(case, frames):
    first, last = frames
    assert parse_numbers(case.view.answer)[:2] == approx_digits(np.abs(last.cuts - first.cuts), 2)


@pytest.mark.slow
def test_line_also_moves_more_on_separated_rows():
    table = ONE_FEATURE.assign(diagnosis=np.where(np.median(X) < X, "malignant", "benign"))
    view = view_single_feature_lesson(straight_line, table)
    line_shift, curve_shift = parse_numbers(view.answer)[:2]
    assert line_shift > 5 * curve_shift
    assert view.answer.startswith("The line changes more. ")
    assert not view.content.data_limitation
