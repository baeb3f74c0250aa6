"""The Learn page: navigation, the data that each lesson gets, and the lessons that follow the sidebar's settings.

The content of the other lessons is tested without the app, in `tests/lessons`.
"""

import math
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.metrics import confusion_matrix

from logreg_lab.lessons import course, vectorization
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from logreg_lab.ui.components import lesson_board
from logreg_lab.ui.state.app_config import LESSON_TITLES
from logreg_lab.ui.tasks.page_tasks import PageTasks
from tests.helpers import load_sample
from tests.lessons.fast_lessons import shorten_lessons
from tests.lessons.lesson_reader import LessonView
from tests.lessons.tables import SEPARATED_CSV, Y
from tests.ui.app import App
from tests.ui.oracle import (
    CLASSES,
    OTHER_TWO_FEATURES,
    START,
    START_QUERY,
    TWO_FEATURES,
    ReferenceDescent,
    approx_digits,
    approx_percent,
    approx_plotted,
    assert_boundary,
    assert_rows_drawn,
    build_inputs,
    compute_probabilities,
    fit_statsmodels,
)
from tests.ui.parsing import parse_numbers

pytestmark = pytest.mark.slow

LEARNING_RATE = 0.7
ITERATIONS = 30
ROW_COUNT = len(TWO_FEATURES)
INPUTS = build_inputs(TWO_FEATURES)
TRAINED_THETA = ReferenceDescent(TWO_FEATURES, LEARNING_RATE, ITERATIONS, START).thetas[-1]
FIRST_PANEL_TITLES = [
    "Two fits to the same rows",
    "The sigmoid",
    "Probability",
    "Decision boundary",
    "Your curve",
    "Log loss",
    "One step from iteration 0",
    "Unscaled",
    "Time for one step",
    "Decision boundary",
]


def open_lesson(number, table=TWO_FEATURES, **settings):
    query = {"step": number, "rate": LEARNING_RATE, "iterations": ITERATIONS} | START_QUERY | settings
    return App(**query).upload_file(table).open_page("Learn")


class LessonVisit(NamedTuple):
    url_title: str | None
    notices: list
    view: LessonView


class TestCourseOnDefaultData:
    @pytest.fixture(scope="class")
    @classmethod
    def visits(cls):
        """Each lesson as it appears when a student keeps pressing Next."""
        app = App().open_page("Learn")
        visits = []
        for _ in LESSON_TITLES[:-1]:
            visits.append(LessonVisit(app.query_params.get("step"), app.notices, LessonView.from_app(app)))
            app.click("Next")
        return visits

    def test_next_opens_the_lessons_in_order(self, visits):
        assert [visit.view.panel_titles[0] for visit in visits] == FIRST_PANEL_TITLES

    def test_next_puts_the_lesson_in_the_url(self, visits):
        assert [visit.url_title for visit in visits[1:]] == list(LESSON_TITLES[1:-1])

    def test_lessons_without_the_app_have_the_same_answers(self, visits):
        problem = build_problem(load_sample("Simulated tumors"), ModelConfig())
        inputs = course.TrainingInputs(train_model(problem, OptimizerConfig(start="poor")))
        for lesson in (course.LESSONS[0], course.THRESHOLD_LESSON, course.ONE_STEP_LESSON):
            content, _ = course.build_encoded_lesson(lesson.build, *lesson.select_arguments(inputs))
            assert content.answer == visits[course.LESSONS.index(lesson)].view.answer

    def test_every_lesson_asks_a_question(self, visits):
        assert [visit.view.question[-1] for visit in visits] == ["?"] * len(visits)

    def test_no_lesson_reports_a_data_limitation(self, visits):
        assert [notice for visit in visits for notice in visit.notices] == []


@pytest.mark.parametrize(
    ("step", "button", "expected"),
    [
        ("check", "Previous", "10. Overfitting"),
        ("10", "Next", "Check my code"),
        ("10", "Continue to", "Check my code"),
        ("2", "Check my code", "Check my code"),
    ],
)
def test_button_opens_its_lesson(monkeypatch, step, button, expected):
    shorten_lessons(monkeypatch)
    app = App(step=step, iterations=1).open_page("Learn").click(button)
    assert app.get_value("Step") == expected
    assert app.query_params == {"step": expected, "iterations": "1"}


@pytest.mark.parametrize(("step", "expected"), [("2. The sigmoid", "2. The sigmoid"), ("3", "3. Reading the output")])
def test_url_selects_a_lesson_by_title_or_number(step, expected):
    app = App(step=step, iterations=1).open_page("Learn")
    assert app.get_value("Step") == expected
    assert not app.notices


@pytest.mark.parametrize(
    ("step", "table", "expected_notice", "sample"),
    [
        (5, SEPARATED_CSV, "separates the classes", "simulated tumors"),
        (10, "x,y\n1,0\n2,1\n", "at least two rows", "simulated moons"),
    ],
    ids=["data limitation", "input error"],
)
def test_unsuitable_data_gets_an_offer_of_a_suitable_sample(monkeypatch, step, table, expected_notice, sample):
    shorten_lessons(monkeypatch)
    app = App(step=step, iterations=1).upload_file(table).open_page("Learn")
    assert expected_notice in app.notices[0]
    assert not app.click(f"See it on the {sample}").notices
    assert LessonView.from_app(app).answer


class TestSliderValuesInTheUrl:
    @pytest.fixture
    def app(self):
        return App("Learn", step=2, sliders="0.1,-3", iterations=1)

    def test_next_lesson_does_not_inherit_them(self, app):
        assert "sliders" not in app.click("Next").query_params

    def test_returning_to_the_lesson_restores_them(self, app):
        assert app.click("Next").click("Previous").query_params["sliders"] == "0.1,-3"

    def test_other_data_clears_them(self, app):
        assert "sliders" not in app.upload_file(TWO_FEATURES).query_params

    def test_invalid_text_is_reported(self):
        assert "numbers with commas between" in App("Learn", step=2, sliders="0.1,high").notices[0]


def test_next_lesson_is_built_once_before_it_is_opened(monkeypatch):
    monkeypatch.setattr(lesson_board, "_MAX_PREFETCH_CELLS", math.inf)
    monkeypatch.setattr(PageTasks, "is_other_session_active", lambda _tasks: False)
    built_lessons = SimpleQueue()
    monkeypatch.setattr(course, "encode_lesson", lambda content: built_lessons.put(content.question) or "{}")
    app = App("Learn", step=2)
    built_lessons.get(timeout=30)
    assert "Do the odds?" in built_lessons.get(timeout=30)
    app.click("Next")
    assert built_lessons.empty()


def test_single_feature_lesson_follows_a_new_upload():
    app = open_lesson(5)
    first_answer = LessonView.from_app(app).answer
    second_answer = LessonView.from_app(app.upload_file(OTHER_TWO_FEATURES)).answer
    for answer, table in [(first_answer, TWO_FEATURES), (second_answer, OTHER_TWO_FEATURES)]:
        assert parse_numbers(answer)[:2] == approx_digits(fit_statsmodels(table[["size", "diagnosis"]]).params, 4)


def test_vectorization_lesson_shows_the_source_of_each_implementation(monkeypatch):
    shorten_lessons(monkeypatch)
    app = App(step=9, iterations=1).open_page("Learn")
    for implementation in vectorization.IMPLEMENTATIONS.values():
        assert app.get_code(implementation.__name__).strip() == vectorization.format_source_code(implementation).strip()


class Confusion(NamedTuple):
    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int


def compute_confusion(threshold):
    return Confusion(*confusion_matrix(Y, compute_probabilities(INPUTS, TRAINED_THETA) >= threshold).ravel())


@pytest.fixture(scope="module")
def threshold_view():
    return LessonView.from_app(open_lesson(4, threshold=0.35))


def test_threshold_slider_starts_at_the_model_threshold(threshold_view):
    assert threshold_view.slider_values == [0.35]


def test_threshold_answer_compares_the_mistakes_at_two_thresholds(threshold_view):
    before = compute_confusion(0.5)
    after = compute_confusion(0.2)
    expected = [before.false_negatives, after.false_negatives, before.false_positives, after.false_positives]
    assert parse_numbers(threshold_view.answer)[2:] == expected


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.83])
class TestThresholdSlider:
    @pytest.fixture
    def view(self, threshold_view, threshold):
        return threshold_view.move_sliders(threshold)

    def test_readouts_count_the_mistakes(self, view, threshold):
        expected = compute_confusion(threshold)
        assert view.get_readout("Missed") == expected.false_negatives
        assert view.get_readout("False alarms") == expected.false_positives
        accuracy = (expected.true_negatives + expected.true_positives) / ROW_COUNT
        assert view.get_readout("Accuracy") == approx_percent(accuracy)

    def test_readout_gives_z_at_the_boundary(self, view, threshold):
        assert view.get_readout("Boundary at z") == approx(logit(threshold), abs=0.005)

    def test_commentary_gives_the_positive_rate_of_each_class(self, view, threshold):
        expected = compute_confusion(threshold)
        rates = [expected.true_positives / Y.sum(), expected.false_positives / (ROW_COUNT - Y.sum())]
        assert parse_numbers(view.commentary) == approx_percent(rates)

    def test_boundary_is_at_the_threshold(self, view, threshold):
        chart = view.get_chart("Decision boundary")
        assert_boundary(chart, lambda inputs: compute_probabilities(inputs, TRAINED_THETA), threshold)

    def test_histogram_marks_the_threshold(self, view, threshold):
        assert view.get_chart("Predicted")["threshold"][:, 0] == approx_plotted([threshold, threshold])


def test_selected_training_row_shows_its_true_class_and_prediction():
    app = open_lesson(4).set_value("Follow one row", True)
    z = INPUTS @ TRAINED_THETA[:-1] + TRAINED_THETA[-1]
    predictions = np.where(z >= 0, "malignant", "benign")
    for true_class in CLASSES:
        # A misclassified row shows whether the true and the predicted class are mixed up.
        row = int(np.flatnonzero((TWO_FEATURES["diagnosis"] == true_class) & (predictions != true_class))[0])
        app.set_value("Follow training row", row + 1)
        assert f"This row really is {true_class}" in app.text
        assert app.get_metric("Probability of malignant") == approx_percent(expit(z[row]))
        assert app.get_metric("Prediction, at threshold 0.5") == predictions[row]
        assert app.get_chart("Decision boundary")["this case"] == approx_plotted(INPUTS[[row]])
    assert_rows_drawn(app.get_chart("Sigmoid fit"), TWO_FEATURES, z, expit(z))


class TestWithTooManyInputsForABoundary:
    EXTRA_INPUTS = np.random.default_rng(0).normal(size=(ROW_COUNT, 3)).round(2)

    @pytest.fixture(scope="class")
    @classmethod
    def app(cls):
        table = TWO_FEATURES.assign(**dict(zip("pqr", cls.EXTRA_INPUTS.T, strict=True)))
        return App(rate=LEARNING_RATE, start="zeros", step=4).upload_file(table).open_page("Learn")

    def test_threshold_lesson_shows_only_the_histogram(self, app):
        view = LessonView.from_app(app.open_lesson(4)).move_sliders(0.2)
        assert "With 5 inputs" in app.notices[0]
        assert view.panel_titles == ["Predicted probabilities"]
        assert view.get_chart("Predicted")["threshold"][:, 0] == approx_plotted([0.2, 0.2])

    def test_one_step_lesson_shows_the_change_in_the_histogram(self, app):
        chart = LessonView.from_app(app.open_lesson(7)).get_chart("One step from iteration 0")
        inputs = np.column_stack([INPUTS, self.EXTRA_INPUTS])
        design = np.column_stack([(inputs - inputs.mean(0)) / inputs.std(0), np.ones(ROW_COUNT)])
        probabilities = expit(design @ (-LEARNING_RATE * design.T @ (0.5 - Y) / ROW_COUNT))
        assert len(chart.lines) == 2
        for label, outline in enumerate(chart.lines):
            counts, _ = np.histogram(probabilities[label == Y], 20, (0, 1))
            assert abs(outline[1:-1:2, 1]) == approx_plotted(counts / sum(label == Y))
        assert {x for x, height in chart["before"].round(2) if height} == {0.5, 0.55}


class WorkedStep:
    """Lesson 7 at one iteration, and the reference values for that step."""

    def __init__(self, iteration, l2):
        self.iteration = iteration
        self.l2 = l2
        self.app = open_lesson(7, l2=l2).set_value("From iteration", iteration)
        self.view = LessonView.from_app(self.app)
        self.run = ReferenceDescent(TWO_FEATURES, LEARNING_RATE, ITERATIONS, START, l2=l2)
        self.costs = self.run.costs[iteration : iteration + 2]
        self.before, self.after = self.run.scaled_thetas[iteration : iteration + 2]
        self.gradient = (self.before - self.after) / LEARNING_RATE
        self.z = self.run.X @ self.before[:-1] + self.before[-1]

    @property
    def after_w_first(self):
        """Theta after a step that updates w first, and then b from the new w."""
        w = self.after[:-1]
        b = self.before[-1]
        return np.append(w, b - LEARNING_RATE * np.mean(expit(self.run.X @ w + b) - Y))

    @property
    def after_linear_regression(self):
        """Theta after a step with the error of linear regression, z − y."""
        design = np.column_stack([self.run.X, np.ones(ROW_COUNT)])
        total_gradient = design.T @ (self.z - Y) + self.l2 * self.before * [1, 1, 0]
        return self.before - LEARNING_RATE * total_gradient / ROW_COUNT


@pytest.fixture(scope="module", params=[(0, 0), (6, 8)], ids=["first step", "later step with L2"])
def step(request):
    """The `WorkedStep` at iteration 0 without a penalty, or at iteration 6 with an L2 penalty."""
    return WorkedStep(*request.param)


def test_worked_step_tabulates_each_row_error(step):
    table = step.app.get_table("x1")
    f = expit(step.z)
    assert list(table) == ["x1", "x2", "z", "f", "y", "f − y"]
    assert table.to_numpy() == approx_plotted(np.column_stack([step.run.X, step.z, f, Y, f - Y]))


def test_worked_step_shows_the_gradient_equations(step):
    equations = [parse_numbers(line) for line in step.app.formulas if r"\partial" in line]
    mean = [1, ROW_COUNT]
    penalty = [step.l2, ROW_COUNT] if step.l2 else []
    assert [numbers[:-1] for numbers in equations] == [mean + penalty, mean + penalty, mean]
    assert [numbers[-1] for numbers in equations] == approx_digits(step.gradient, 6)


def test_worked_step_shows_the_update_equations(step):
    equations = [parse_numbers(line.partition(":=")[2]) for line in step.app.formulas if r"\cdot" in line]
    expected = np.column_stack([step.before, [LEARNING_RATE] * 3, step.gradient, step.after])
    assert np.array(equations) == approx_digits(expected, 6)


def test_worked_step_gives_the_change_in_cost(step):
    assert step.app.get_numbers_after("The cost goes from") == approx_digits(step.costs, 6)


def test_worked_step_compares_three_update_rules(step):
    thetas = step.app.get_table("Value").iloc[:3, 1:].to_numpy(float).T
    assert thetas == approx(np.array([step.before, step.after, step.after_w_first, step.after_linear_regression]))


def test_one_step_readouts_show_the_costs(step):
    linear_cost = step.app.get_table("Value")["Linear regression"].iloc[-1]
    readouts = [step.view.get_readout(name) for name in ("Cost before", "After the logistic", "After the linear")]
    assert readouts == approx_digits([*step.costs, linear_cost], 4)


def test_one_step_answer_gives_the_parameter_that_differs_most_from_linear_regression(step):
    index = np.abs(step.after - step.after_linear_regression).argmax()
    expected = [step.after[index], step.after_linear_regression[index]]
    assert parse_numbers(step.view.answer)[-2:] == approx_digits(expected, 6)


def test_one_step_chart_shows_the_boundary_after_linear_regression(step):
    points = step.view.get_chart("One step")["after the linear step"]
    standardized = (points - INPUTS.mean(axis=0)) / INPUTS.std(axis=0)
    *w, b = step.after_linear_regression
    assert standardized @ w + b == approx([0, 0], abs=1e-4)


def test_one_step_slider_changes_the_learning_rate(step):
    view = step.view.move_sliders(4)
    expected = ReferenceDescent(TWO_FEATURES, view.slider_values[0], 1, step.run.thetas[step.iteration], l2=step.l2)
    chart = view.get_chart(f"One step from iteration {step.iteration}")
    assert view.get_readout("After the logistic") == approx_digits(expected.costs[1], 4)
    assert_boundary(chart, lambda inputs: compute_probabilities(inputs, expected.thetas[1]))


def test_worked_step_uses_plain_descent_whatever_the_settings():
    app = open_lesson(7, solver="adam", l1=2)
    assert "no gradient at 0" in app.notices[0]
    assert "not the method that is chosen" in app.click("Remove the L1 penalty").notices[0]
    expected_cost = ReferenceDescent(TWO_FEATURES, LEARNING_RATE, 1, START).costs[1]
    assert LessonView.from_app(app).get_readout("After the logistic") == approx_digits(expected_cost, 4)
