"""Lesson 9, against one step of gradient descent written out here."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from logreg_lab.lessons import vectorization
from tests.helpers import read_dataset
from tests.lessons.lesson_reader import LessonView
from tests.lessons.tables import Y
from tests.ui.oracle import TWO_FEATURES, approx_digits, build_inputs
from tests.ui.parsing import parse_numbers

INPUTS = build_inputs(TWO_FEATURES)
STANDARDIZED_X = (INPUTS - INPUTS.mean(axis=0)) / INPUTS.std(axis=0)


def view_lesson():
    """Build the lesson with only two row counts besides the data's own, and return its view."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(vectorization, "ROW_COUNTS", (10, 300))
        return LessonView.from_content(vectorization.build_lesson(read_dataset(TWO_FEATURES)))


def compute_expected_theta(w, b, learning_rate):
    """Return theta after one step of gradient descent from `w` and `b`."""
    errors = expit(STANDARDIZED_X @ w + b) - Y
    return np.append(w, b) - learning_rate * np.append(errors @ STANDARDIZED_X, errors.sum()) / len(Y)


@pytest.fixture(scope="module")
def view():
    return view_lesson()


@pytest.fixture
def step_arguments(view):
    """The w, b and learning rate that the lesson says it uses."""
    learning_rate, _, w, b, _ = parse_numbers(view.content.data_description)
    return np.full(2, w), b, learning_rate


def test_slider_starts_at_the_row_count_of_the_data(view):
    assert view.slider_values == [90]


def test_every_implementation_is_timed(view):
    assert view.get_chart("Time").legend == ["Loops", "Vectors", "scikit-learn"]


def test_commentary_gives_the_updated_parameters(view, step_arguments):
    assert parse_numbers(view.commentary)[:2] == approx_digits(compute_expected_theta(*step_arguments)[[0, 2]], 8)


def test_implementations_agree(view):
    max_difference = parse_numbers(view.commentary.replace("to the last digit", "0"))[2]
    assert max_difference < 1e-12


@pytest.mark.parametrize("implementation", vectorization.IMPLEMENTATIONS.values())
def test_displayed_source_runs_standalone_and_gives_the_expected_step(implementation, step_arguments):
    namespace = {}
    exec(vectorization.format_source_code(implementation), namespace)
    w, b = namespace[implementation.__name__](STANDARDIZED_X, Y, *step_arguments)
    assert np.append(w, b) == approx(compute_expected_theta(*step_arguments), rel=1e-12)


def test_missing_scikit_learn_is_not_timed(monkeypatch):
    monkeypatch.setattr(vectorization, "find_spec", lambda _: None)
    view = view_lesson()
    assert view.get_chart("Time").legend == ["Loops", "Vectors"]
    assert "not installed" in view.content.explanation
