"""The banner of a converged run compares its accuracy with the majority-class baseline."""

from dataclasses import replace

import numpy as np
import pytest

from logreg_lab.animation.verdict import build_verdict
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.helpers import make_dataset


def train_with_positives(positive_count, weights=None):
    """Return a converged run on 100 rows, of which the first `positive_count` are positive."""
    y = (np.arange(100) < positive_count).astype(int)
    dataset = make_dataset(np.random.default_rng(0).normal(size=(100, 1)), y)
    problem = build_problem(replace(dataset, weights=weights), ModelConfig())
    return train_model(problem, OptimizerConfig(solver="newton"))


@pytest.mark.parametrize(
    ("accuracy", "fix_label", "expected_tone", "expected_text"),
    [
        (0.9, None, "good", "accuracy beats the 60.0% baseline"),
        (0.9, "Try a curve", "neutral", "more curved boundary"),
        (0.63, None, "weak", "barely beats the 60.0% baseline"),
        (0.6, None, "weak", "does not beat the 60.0% baseline"),
    ],
)
def test_verdict_classifies_the_accuracy(accuracy, fix_label, expected_tone, expected_text):
    verdict = build_verdict(train_with_positives(40), accuracy, fix_label)
    assert verdict["tone"] == expected_tone
    assert expected_text in verdict["message"]


def test_baseline_counts_weighted_cases():
    training = train_with_positives(40, weights=np.where(np.arange(100) < 40, 3.0, 1.0))
    assert "the 66.7% baseline" in build_verdict(training, 0.5)["message"]


def test_rare_class_is_not_judged_by_accuracy_alone():
    assert "With a rare class" in build_verdict(train_with_positives(5), 0.95)["message"]


def test_converged_verdict_leaves_the_cost_to_the_narration():
    assert "reached this model's lowest cost. " in build_verdict(train_with_positives(40), 0.9)["message"]
