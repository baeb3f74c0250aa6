"""Lesson 8, against the reference descent and statsmodels' covariance."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from logreg_lab.lessons import feature_scaling
from logreg_lab.lessons.feature_scaling import classify_scaling_effect
from tests.lessons.lesson_reader import LessonView, view_single_feature_lesson
from tests.lessons.tables import ONE_FEATURE, X, Y
from tests.ui.chart import Chart
from tests.ui.oracle import ReferenceDescent, approx_digits, approx_plotted
from tests.ui.parsing import parse_numbers

TABLE = ONE_FEATURE.assign(size=(X * 3).round(2))
LAST_FRAME_ITERATION = 100


class Answer(NamedTuple):
    """The numbers in the lesson's answer."""

    raw_count: float
    raw_rate: float
    scaled_count: float
    scaled_rate: float


class Run(NamedTuple):
    """One parameterization's last frame at its safe rate, and the reference descent."""

    view: LessonView
    chart: Chart
    readout_name: str
    reported_count: float
    expected: ReferenceDescent


def parse_answer(view):
    return Answer(*parse_numbers(view.answer))


def simulate_feature(deviation, weight, bias):
    """Return 300 rows whose feature has the standard `deviation`. `weight` applies to the standardized feature."""
    rng = np.random.default_rng(0)
    standardized = rng.normal(size=300)
    diagnosis = np.where(rng.random(300) < expit(weight * standardized + bias), "malignant", "benign")
    return pd.DataFrame({"size": (deviation * standardized).round(4), "diagnosis": diagnosis})


@pytest.fixture(scope="module")
def view():
    return view_single_feature_lesson(feature_scaling, TABLE)


@pytest.fixture(scope="module", params=["none", "standard"])
def run(request, view):
    """The `Run` of the unscaled or the standardized feature."""
    answer = parse_answer(view)
    title, readout_name, rate, count = {
        "none": ("Unscaled", "Cost, unscaled", answer.raw_rate, answer.raw_count),
        "standard": ("Standardised", "Cost, standardised", answer.scaled_rate, answer.scaled_count),
    }[request.param]
    last_frame = view.move_sliders(rate, LAST_FRAME_ITERATION)
    expected = ReferenceDescent(TABLE, rate, max(LAST_FRAME_ITERATION, int(count)), scaling=request.param)
    return Run(last_frame, last_frame.get_chart(title), readout_name, count, expected)


@pytest.fixture
def few_rates(monkeypatch):
    """Shorten the slider, which does not affect the answer."""
    monkeypatch.setattr(feature_scaling, "LEARNING_RATE_COUNT", 2)


def test_answer_counts_the_iterations_to_convergence(run):
    assert run.expected.find_convergence_iteration(TABLE) == run.reported_count


def test_cost_never_rises_at_the_safe_rate(run):
    assert (np.diff(run.expected.costs) < 1e-12).all()


def test_path_is_the_reference_descent(run):
    assert run.chart.lines[-1] == approx_plotted(run.expected.scaled_thetas[: LAST_FRAME_ITERATION + 1])


def test_readout_shows_the_cost_at_the_frame(run):
    assert run.view.get_readout(run.readout_name) == approx_digits(run.expected.costs[LAST_FRAME_ITERATION], 4)


def test_note_gives_the_elongation_of_the_valley(run):
    variances = np.linalg.eigvalsh(sm.Logit(Y, sm.add_constant(run.expected.X)).fit(disp=0).cov_params())
    assert parse_numbers(run.chart.note)[0] == approx_digits(np.sqrt(variances[1] / variances[0]), 2)


def test_answer_reports_a_speedup_for_a_feature_in_large_units(view):
    answer = parse_answer(view)
    assert answer.raw_count > 50 * answer.scaled_count
    assert view.answer.startswith("Yes. ")


def test_unscaled_run_overshoots_at_the_rate_that_suits_the_scaled_run(view):
    commentary = view.move_sliders(parse_answer(view).scaled_rate, LAST_FRAME_ITERATION).commentary
    assert commentary.startswith("The unscaled run overshoots")
    assert commentary.endswith("The standardised run has converged.")


@pytest.mark.usefixtures("few_rates")
def test_answer_reports_no_speedup_for_a_standardized_feature():
    view = view_single_feature_lesson(feature_scaling, ONE_FEATURE.assign(size=((X - X.mean()) / X.std()).round(3)))
    assert view.answer.startswith("Hardly")
    assert "no clear speed-up" in view.content.data_limitation


@pytest.mark.usefixtures("few_rates")
def test_answer_reports_a_speedup_for_different_iteration_counts_despite_nearly_round_contours():
    view = view_single_feature_lesson(feature_scaling, simulate_feature(deviation=0.55, weight=0.8, bias=0))
    answer = parse_answer(view)
    assert answer.raw_count >= 2 * answer.scaled_count
    assert view.answer.startswith("Yes. ")
    assert not view.content.data_limitation


@pytest.mark.parametrize(
    ("raw_count", "scaled_count", "expected"),
    [
        (26, 4, "faster"),
        (None, 40_000, "faster"),
        (3, 4, "similar"),
        (110, 100, "similar"),
        (0, 0, "similar"),
        (4, 9, "slower"),
        (900, None, "slower"),
        (None, None, "unknown"),
    ],
)
def test_scaling_effect_follows_the_iteration_counts(raw_count, scaled_count, expected):
    assert classify_scaling_effect(raw_count, scaled_count) == expected
