"""Comparison of two models of one table on the same rows, with a χ² test if they are nested."""

import math
from dataclasses import dataclass, replace

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.solvers.column_space import ColumnSpace
from logreg_lab.analysis.hypotheses import run_hypothesis_tests
from logreg_lab.analysis.validity import NUMERICAL_FAILURE_REASON, explain_missing_standard_errors
from logreg_lab.data.dataset import Dataset
from logreg_lab.errors import InputError
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem, build_problem
from logreg_lab.training.result import ProgressCallback

MODEL_NAMES = ("pinned", "current")


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """The pinned model and the current model, both fitted to the rows that they share."""

    problems: tuple[Problem, Problem]  # in the order of MODEL_NAMES
    excluded_case_count: int  # cases that only one of the models could use
    test: ChiSquaredTest | None = None  # of the terms that the larger model adds
    no_test_reason: str = ""

    @property
    def larger_index(self) -> int:
        """The index in `problems` of the model with more terms. The current model wins a tie."""
        pinned, current = self.problems
        return int(len(current.terms.factors) >= len(pinned.terms.factors))


def compare_models(
    pinned_dataset: Dataset, pinned_config: ModelConfig, current: Problem, progress: ProgressCallback | None = None
) -> ModelComparison:
    """Fit both models to their shared rows, with the current model's held-out split, and test their difference.

    Raise InputError if they predict different things, or if either has no optimum.
    """
    pinned_counts = _count_shared_cases(pinned_dataset, current.dataset)
    current_counts = _count_shared_cases(current.dataset, pinned_dataset)
    pinned_y, current_y = pinned_dataset.y[pinned_counts > 0], current.dataset.y[current_counts > 0]
    if (
        pinned_dataset.label.column != current.dataset.label.column
        or pinned_dataset.grouping != current.dataset.grouping
        or not np.array_equal(pinned_y, current_y)
    ):
        raise InputError("The two models differ in the label, its classes or the weights, so they cannot be compared.")
    if len(np.unique(pinned_y)) < 2:
        raise InputError("The rows that both models can use do not hold both classes.")

    pinned_only_count = int((pinned_dataset.case_counts - pinned_counts).sum())
    current_only_count = int((current.dataset.case_counts - current_counts).sum())
    if pinned_only_count:
        pinned_dataset = pinned_dataset.select_cases(pinned_counts)
    current_config = current.model_config
    pinned = build_problem(
        pinned_dataset,
        replace(pinned_config, holdout_fraction=current_config.holdout_fraction, split_seed=current_config.split_seed),
    )
    if current_only_count:
        current = build_problem(current.dataset.select_cases(current_counts), current_config)

    comparison = ModelComparison((pinned, current), pinned_only_count + current_only_count)
    for name, problem in zip(MODEL_NAMES, comparison.problems, strict=True):
        if problem.optimum is None:
            raise InputError(f"The {name} model has no fit to compare. {problem.no_optimum_reason}")
    return _add_nested_test(comparison, progress)


def _count_shared_cases(dataset: Dataset, other: Dataset) -> Floats:
    """Return the case count of each row of `dataset`, or 0 if `other` lacks that line of the file."""
    assert dataset.lines is not None
    assert other.lines is not None
    return dataset.case_counts * np.isin(dataset.lines, other.lines)


def _add_nested_test(comparison: ModelComparison, progress: ProgressCallback | None) -> ModelComparison:
    """Return `comparison` with the test of the smaller model against the larger, or the reason why there is none."""
    larger = comparison.problems[comparison.larger_index]
    smaller = comparison.problems[1 - comparison.larger_index]
    if reason := explain_missing_standard_errors(larger) or explain_missing_standard_errors(smaller):
        return replace(comparison, no_test_reason=reason)
    if smaller.model_config.firth != larger.model_config.firth:
        return replace(comparison, no_test_reason="Only one of them is Firth's fit.")
    span = ColumnSpace.from_columns(larger.train.X, smaller.train.X)
    if not span.contains_all:
        return replace(comparison, no_test_reason="A test needs one model to be the other with extra terms.")
    hypothesis = span.build_hypothesis(
        removed=np.arange(len(larger.terms.factors)), substitutes=np.arange(len(smaller.terms.factors))
    )
    (test,) = run_hypothesis_tests(larger, [hypothesis], progress)
    if math.isnan(test.chi2):
        return replace(comparison, no_test_reason=NUMERICAL_FAILURE_REASON)
    return replace(comparison, test=test)
