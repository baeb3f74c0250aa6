"""A curved boundary is suggested only where it helps clearly."""

from dataclasses import replace

import numpy as np
import pytest

from logreg_lab.config.setting import apply_changes
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.curved_boundary import suggest_curved_boundary
from logreg_lab.training.problem import build_problem
from tests.helpers import load_sample, make_dataset, make_random_data


def suggest_changes(dataset, **settings):
    fix = suggest_curved_boundary(build_problem(dataset, ModelConfig(**settings)))
    return fix and fix.changes


def make_disc_dataset(row_count, noise):
    """Return points whose class is 1 within a circle, after `noise` is added to the squared radius."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, 2))
    return make_dataset(X, (np.square(X).sum(axis=1) + rng.normal(0, noise, row_count) < 1.4).astype(float))


@pytest.mark.parametrize(("sample", "expected_degree"), [("Simulated ring", 2), ("Simulated moons", 3)])
def test_lowest_helpful_degree_is_suggested(sample, expected_degree):
    assert suggest_changes(load_sample(sample)) == {ModelConfig.degree: expected_degree}


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        ("Simulated tumors", {}),
        ("Wisconsin tumors", {}),
        ("Simulated ring", {"degree": 2}),
        ("Simulated ring", {"l2": 1e4}),
    ],
    ids=["linear", "nearly linear", "curved already", "the penalty would flatten it"],
)
def test_nothing_is_suggested_without_a_clear_gain(sample, settings):
    assert suggest_changes(load_sample(sample), **settings) is None


@pytest.mark.parametrize("row_count", [60, 200])
def test_nothing_is_suggested_for_random_labels(row_count):
    generators = map(np.random.default_rng, range(10))
    datasets = [make_dataset(rng.normal(size=(row_count, 2)), rng.integers(0, 2, row_count)) for rng in generators]
    assert [suggest_changes(dataset) for dataset in datasets] == [None] * 10


def test_nothing_is_suggested_if_there_would_be_too_many_terms():
    X, _ = make_random_data(0, 400, 8)
    assert suggest_changes(make_dataset(X, np.abs(X[:, 0] - X[:, 0].mean()) < X[:, 0].std())) is None


def test_suggestion_has_an_optimum_even_if_the_curve_separates_the_classes():
    dataset = make_disc_dataset(150, noise=0)
    assert build_problem(dataset, apply_changes(ModelConfig(), suggest_changes(dataset))).optimum is not None


def test_firths_fit_is_not_given_a_second_penalty():
    assert suggest_changes(make_disc_dataset(150, noise=0), firth=True) == {ModelConfig.degree: 2}


def test_large_table_is_judged_from_a_sample():
    assert suggest_changes(make_disc_dataset(9000, noise=0.5), holdout_fraction=0.2) == {ModelConfig.degree: 2}


def test_counts_of_cases_are_evidence():
    cells = make_dataset(np.repeat([[1.0], [2.0], [3.0], [4.0], [5.0]], 2, axis=0), np.tile([0, 1], 5))
    counts = np.array([90.0, 10, 30, 70, 10, 90, 30, 70, 90, 10])
    assert suggest_changes(replace(cells, weights=counts)) == {ModelConfig.degree: 2}
