"""Every page renders on ordinary data and settings, and on extreme ones."""

import pandas as pd
import pytest

from logreg_lab.data.canvas import CANVAS_NAME
from logreg_lab.data.samples import SAMPLES
from logreg_lab.training import iteration_limits
from tests.data.ambiguous_tables import QUESTIONS
from tests.helpers import make_patients, make_patients_with_markup, make_random_data
from tests.lessons.fast_lessons import shorten_lessons
from tests.lessons.lesson_reader import LessonView
from tests.ui.app import App

pytestmark = pytest.mark.slow

ALL_LESSONS = range(1, 11)
LESSONS_THAT_USE_THE_RUN = (4, 7)  # the others fit their own models, whatever the settings are
CODE_CHECK_LESSON = 11


@pytest.fixture(autouse=True)
def shorten_computations(monkeypatch):
    """Lower the iteration limit of automatic runs, and give the lessons' sliders fewer values."""
    monkeypatch.setattr(iteration_limits, "MAX_ITERATIONS", 5_000)
    shorten_lessons(monkeypatch)


def assert_all_pages_render(app, lessons=ALL_LESSONS):
    assert "predicting" in app.open_page("Train").text
    assert "rows used" in app.open_page("Data").text
    assert "exact optimum" in app.open_page("Compare").text
    prediction_text = app.open_page("Predict").text
    assert "z = " in prediction_text or "too large" in prediction_text
    assert "Which threshold?" in app.open_page("Evaluate").text
    importance_text = app.set_value("Question", "matters").text
    assert "Coefficients" in importance_text or "no optimum exists" in importance_text
    app.open_page("Learn")
    for lesson in lessons:
        app.open_lesson(lesson)
        assert app.notices or LessonView.from_app(app).question, lesson
    app.open_lesson(CODE_CHECK_LESSON).set_value("Printed after iteration", 2).set_value("Cost J", "0.5")
    assert not app.get_table("Value").empty


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != CANVAS_NAME])
def test_pages_render_each_sample(name):
    assert_all_pages_render(App(data=name))


@pytest.mark.parametrize(
    "query",
    [
        {"rate": "100", "l2": "1000", "iterations": "1000"},
        {"rate": "100", "scaling": "none", "held_out": "30"},
        {"iterations": "1", "start": "zeros", "threshold": "0.9"},
        {"degree": "6", "l2": "1", "held_out": "50", "start": "random", "iterations": "300"},
        {"data": "Six points", "degree": "4", "held_out": "50"},
        {"data": "Six points", "solver": "firth", "folds": "3"},
        {"columns": "--interaction 'Tumor size (mm)' 'Age (years)'", "folds": "4", "sensitivity": "100"},
        {"start": "typed", "w": "1e30, -1e30", "iterations": "10"},
        {"rate": "fast", "degree": "99", "data": "none", "start": "typed", "w": "nan"},
    ],
    ids=str,
)
def test_pages_render_extreme_settings(query):
    assert_all_pages_render(App(**query), LESSONS_THAT_USE_THE_RUN)


def make_table_with_extreme_units():
    X, y = make_random_data(0)
    return pd.DataFrame(X * [1e-30, 1e40, 1] + [0, 0, 1.7e12]).assign(y=y)


UNUSUAL_FILES = {
    "markup in names": make_patients_with_markup(),
    "names that Streamlit reserves": make_patients().set_axis(["_index", "_pos:0", "0", "diagnosis"], axis=1),
    "a huge cell": "x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n1e99,1\n",
    "tiny cells": "x,z,y\n1e-200,3,0\n2e-200,1,1\n3e-200,2,0\n4e-200,7,1\n5e-200,1e-200,1\n1e-201,4,1\n6e-200,5,0\n",
    "two rows": "x,y\n1,0\n2,1\n",
    "no signal": "x,y\n1,0\n1,1\n2,0\n2,1\n",
    "categories only": make_patients()[["clinic", "diagnosis"]],
    "extreme units": make_table_with_extreme_units(),
}


def upload_on_data_page(content, **query):
    return App("Data", **query).upload_file(content)


@pytest.mark.parametrize("name", UNUSUAL_FILES)
def test_pages_render_unusual_data(name):
    app = upload_on_data_page(UNUSUAL_FILES[name])
    assert app.open_page("Train").text.startswith("mine.csv")
    assert_all_pages_render(app)


@pytest.mark.parametrize("question", ["count", "trials", "weight", "fill"])
def test_pages_render_grouped_weighted_or_imputed_data(question):
    table, _, answer, _ = QUESTIONS[question]
    assert_all_pages_render(upload_on_data_page(table, held_out=25).click(answer))


@pytest.mark.parametrize("name", ["a huge cell", "tiny cells"])
@pytest.mark.parametrize("l2", [0, 1])
def test_pages_render_extreme_cells_without_scaling(name, l2):
    app = upload_on_data_page(UNUSUAL_FILES[name], scaling="none", l2=l2, iterations=50)
    assert_all_pages_render(app, LESSONS_THAT_USE_THE_RUN)
