"""Lesson 10, against scikit-learn's polynomial features and penalized fit."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import log_loss
from sklearn.preprocessing import PolynomialFeatures

from logreg_lab.errors import InputError
from logreg_lab.lessons import overfitting
from tests.helpers import load_sample, read_dataset
from tests.lessons.lesson_reader import LessonView, get_plotted_rows
from tests.ui.oracle import (
    TWO_FEATURES,
    approx_digits,
    approx_plotted,
    build_inputs,
    build_labels,
    compute_probabilities,
    fit_sklearn_l2,
    split_rows,
)
from tests.ui.parsing import parse_numbers

DEGREE = 2
L2 = 1


def fit_polynomial(rows, degree, l2):
    """Return a function that maps inputs to the reference fit's probabilities."""
    X = build_inputs(rows)

    def expand(inputs):
        return PolynomialFeatures(round(degree), include_bias=False).fit_transform((inputs - X.mean(0)) / X.std(0))

    theta = fit_sklearn_l2(expand(X), build_labels(rows), l2)
    return lambda inputs: compute_probabilities(expand(inputs), theta)


def compute_expected_costs(split, degree, l2):
    """Return the reference fit's cost on the training rows and on the held-out rows."""
    predict = fit_polynomial(split[0], degree, l2)
    return [log_loss(build_labels(rows), predict(build_inputs(rows))) for rows in split]


def assert_cost_curves(chart, compute_costs):
    """Assert that the training and held-out costs at each x of `chart` equal `compute_costs(x)`."""
    settings, training_costs = chart["training cost"].T
    costs = np.column_stack([training_costs, chart["held-out cost"][:, 1]])
    assert len(settings) > 5
    assert costs == approx_plotted([compute_costs(setting) for setting in settings])


@pytest.fixture(scope="module")
def view():
    content = overfitting.build_lesson(read_dataset(TWO_FEATURES), (0, 1))
    return LessonView.from_content(content).move_sliders(DEGREE, L2)


@pytest.fixture(scope="module")
def split(view):
    """The training rows that the chart draws, and the other rows."""
    return split_rows(TWO_FEATURES, get_plotted_rows(view.get_chart("Decision boundary"))["size"])


@pytest.fixture(scope="module")
def moons_view():
    return LessonView.from_content(overfitting.build_lesson(load_sample("Simulated moons"), (0, 1)))


@pytest.mark.slow
class TestOnPatients:
    def test_description_gives_the_sizes_of_the_split(self, view, split):
        assert parse_numbers(view.content.data_description)[:2] == [len(rows) for rows in split]

    def test_held_out_rows_are_drawn_separately(self, view, split):
        _, holdout = split
        sizes = view.get_chart("Decision boundary")["benign, held out"][:, 0]
        assert sorted(sizes) == approx_plotted(sorted(holdout["size"][build_labels(holdout) == 0]))

    def test_readouts_show_the_costs(self, view, split):
        costs = [view.get_readout("Training cost"), view.get_readout("Held-out cost")]
        assert costs == approx_digits(compute_expected_costs(split, DEGREE, L2), 3)

    def test_readout_counts_the_weights(self, view):
        assert view.get_readout("Number of weights") == 5

    def test_boundary_is_at_probability_one_half(self, view, split):
        boundary = view.get_chart("Decision boundary")["boundary"]
        assert len(boundary) > 10
        assert fit_polynomial(split[0], DEGREE, L2)(boundary) == approx(0.5, abs=0.01)  # it is traced on a grid

    def test_training_cost_does_not_have_the_color_of_the_boundary(self, view):
        boundary_color = view.get_chart("Decision boundary").get_color("boundary")
        assert view.get_chart("Cost by degree").get_color("training cost") != boundary_color

    def test_costs_by_degree_match_scikit_learn(self, view, split):
        assert_cost_curves(view.get_chart("Cost by degree"), partial(compute_expected_costs, split, l2=L2))

    def test_costs_by_penalty_match_scikit_learn(self, view, split):
        assert_cost_curves(view.get_chart("Cost by penalty"), partial(compute_expected_costs, split, DEGREE))


@pytest.mark.slow
class TestOnMoons:
    @pytest.mark.parametrize(
        ("degree", "expected"),
        [(1, "This is underfitting"), (3, "This is the best degree"), (6, "This is overfitting")],
    )
    def test_commentary_classifies_the_degree(self, moons_view, degree, expected):
        assert moons_view.move_sliders(degree, 0).commentary.startswith(expected)

    def test_answer_says_that_a_higher_degree_helps_up_to_a_point(self, moons_view):
        assert moons_view.answer.startswith("It does, but only up to a point. ")

    def test_recommended_penalty_halves_the_held_out_cost(self, moons_view):
        *_, penalty, penalized_cost = parse_numbers(moons_view.answer)
        assert moons_view.move_sliders(6, penalty).get_readout("Held-out cost") == penalized_cost
        assert penalized_cost < moons_view.move_sliders(6, 0).get_readout("Held-out cost") / 2


def test_table_too_small_to_hold_out_a_row_is_rejected(monkeypatch):
    monkeypatch.setattr(overfitting, "L2_PENALTIES", (1.0,))
    with pytest.raises(InputError, match="at least two rows"):
        overfitting.build_lesson(read_dataset("x,y\n1,0\n2,1\n"), (0, 0))
