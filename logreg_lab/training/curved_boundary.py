"""Check whether a higher polynomial degree would classify the training rows clearly better."""

import math
from dataclasses import replace

import numpy as np

from logreg_core.polynomial import count_terms
from logreg_core.sampling import sample_rows
from logreg_lab import limits
from logreg_lab.config.setting import diff_configs
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import get_numeric_input_indices
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import format_number
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.fixes import SEPARATION_L2
from logreg_lab.training.problem import Problem, build_problem
from logreg_lab.training.split import DataSplit

# These three bound the time of the check, whatever the size of the data.
_MAX_DEGREE = 3
_MAX_ROWS = 2000
_MAX_TERMS = 30
_MIN_CASES_PER_TERM = 5
# A degree is offered only if it corrects both of these fractions: of all the cases, and of the misclassified ones.
_MIN_ACCURACY_GAIN = 0.04
_MIN_ERROR_REDUCTION = 0.2
_MIN_BIC_DECREASE = 6  # by convention, "strong evidence"


def suggest_curved_boundary(problem: Problem) -> SuggestedFix | None:
    """Return a change to the lowest degree that fits clearly better than `problem`, or None if there is none.

    Added terms always fit the training rows better, so the gain must also lower the Bayesian information criterion.
    """
    degrees = _list_candidate_degrees(problem)
    if not degrees:
        return None
    dataset = _sample_training_rows(problem)
    # Firth's fit is slow to compute, and classifies almost as the plain one does.
    model_config = replace(problem.model_config, holdout_fraction=0.0, firth=False)
    try:
        current = _build_solvable_problem(dataset, model_config)
        for degree in degrees:
            curved = _build_solvable_problem(dataset, replace(model_config, degree=degree))
            if _is_clearly_better(curved, current):
                return _build_fix(problem.model_config, curved.model_config)
    except InputError:  # for example, a value is too extreme to be raised to a power
        return None
    return None


def _list_candidate_degrees(problem: Problem) -> list[int]:
    """Return the higher degrees that add terms, but few enough for the rows and for a quick check."""
    row_count, input_count = problem.train.inputs.shape
    numeric_count = len(get_numeric_input_indices(problem.dataset.features))
    max_terms = min(_MAX_TERMS, problem.train.case_count / _MIN_CASES_PER_TERM, limits.CELLS.maximum / row_count)
    degrees = range(problem.model_config.degree + 1, _MAX_DEGREE + 1)
    return [degree for degree in degrees if input_count < count_terms(input_count, numeric_count, degree) <= max_terms]


def _sample_training_rows(problem: Problem) -> Dataset:
    """Return a dataset of at most about `_MAX_ROWS` of the training rows."""
    train_counts = problem.dataset.case_counts - problem.holdout_counts
    rows = np.flatnonzero(train_counts)[sample_rows(problem.train.y, _MAX_ROWS)]
    sample_counts = np.zeros_like(train_counts)
    sample_counts[rows] = train_counts[rows]
    return problem.dataset.select_cases(sample_counts)


def _build_solvable_problem(dataset: Dataset, model_config: ModelConfig) -> Problem:
    """Return the problem for `model_config`, with an L2 penalty if it would otherwise have no optimum."""
    problem = build_problem(dataset, model_config)
    return problem if problem.optimum else problem.rebuild(replace(model_config, l2=SEPARATION_L2))


def _is_clearly_better(curved: Problem, current: Problem) -> bool:
    error_rate = _compute_error_rate(current)
    accuracy_gain = error_rate - _compute_error_rate(curved)
    if accuracy_gain < max(_MIN_ACCURACY_GAIN, _MIN_ERROR_REDUCTION * error_rate):
        return False
    return _compute_bic(current) - _compute_bic(curved) > _MIN_BIC_DECREASE


def _compute_error_rate(problem: Problem) -> float:
    train, fit = problem.train, problem.require_optimum()
    is_misclassified = (train.X @ fit.w + fit.b >= 0) != train.y
    return float(np.average(is_misclassified, weights=train.weights))


def _compute_bic(problem: Problem) -> float:
    """Return the Bayesian information criterion of the optimum. Lower is better."""
    theta = problem.require_optimum().theta
    sample_size = _compute_effective_sample_size(problem.train)
    return 2 * sample_size * problem.train.compute_cost(theta) + len(theta) * math.log(sample_size)


def _compute_effective_sample_size(train: DataSplit) -> float:
    """Return the number of cases or, under sampling weights, Kish's effective sample size."""
    if train.weights is None or train.has_frequency_weights:
        return train.case_count
    return float(train.weights.sum() ** 2 / np.square(train.weights).sum())


def _build_fix(before: ModelConfig, curved: ModelConfig) -> SuggestedFix:
    after = replace(before, degree=curved.degree)
    details = f"degree {after.degree}"
    if curved.l2 != before.l2 and not before.firth:  # Firth's fit always exists, and takes no other penalty
        after = replace(after, l2=curved.l2)
        details += f", λ = {format_number(after.l2)}"
    return SuggestedFix(f"Try a curve ({details})", diff_configs(before, after))
