"""Stratified cross-validation of the exact fit, on the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Floats, Ints, select_rows
from logreg_core.metrics import RankedPredictions
from logreg_core.model import compute_logits
from logreg_core.sampling import assign_folds, split_counts_into_folds
from logreg_core.solvers.warm_start import fit_without_each_fold
from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.data.dataset import Dataset
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem, build_problem
from logreg_lab.training.result import ProgressCallback
from logreg_lab.training.split import DataSplit

MIN_FOLD_COUNT = 2
DEFAULT_FOLD_COUNT = 5


class FoldCases(NamedTuple):
    """The cases of a dataset that belong to one fold. A row with a count can be divided among folds."""

    row_indices: Ints
    case_counts: Floats  # one per entry of `row_indices`


class MinorityClass(NamedTuple):
    """The rarer class of the training rows. Its case count is the largest possible number of stratified folds."""

    case_count: int
    name: str


@dataclass(frozen=True, eq=False)
class CrossValidationResult:
    """The out-of-sample predictions for each fold."""

    folds: list[RankedPredictions]  # each from the model fitted to all the other folds
    separated_fold_count: int  # folds that used Firth's fit, because the other folds had no optimum

    def compute_metrics(self, threshold: float) -> dict[str, Floats]:
        """Return each metric's value in each fold. The keys are those of the parameters file."""
        matrices = [fold.compute_confusion_matrix(threshold) for fold in self.folds]
        return {
            "accuracy": np.array([matrix.accuracy for matrix in matrices]),
            "sensitivity": np.array([matrix.sensitivity for matrix in matrices]),
            "specificity": np.array([matrix.specificity for matrix in matrices]),
            "auc": np.array([fold.auc for fold in self.folds]),
            "log_loss": np.array([fold.log_loss for fold in self.folds]),
            "brier": np.array([fold.brier for fold in self.folds]),
        }


def find_minority_class(problem: Problem) -> MinorityClass:
    """Return the class with fewer training cases. Sampling weights do not count as cases."""
    train = problem.train
    weights = train.weights if train.has_frequency_weights else None
    case_counts = np.bincount(train.y.astype(np.intp), weights, minlength=2)
    return MinorityClass(int(case_counts.min()), problem.dataset.label.names[case_counts.argmin()])


def choose_fold_count(problem: Problem) -> int:
    """Return the default number of folds, or fewer if the minority class has too few cases for it."""
    return max(MIN_FOLD_COUNT, min(DEFAULT_FOLD_COUNT, find_minority_class(problem).case_count))


def split_folds(dataset: Dataset, fold_count: int, seed: int) -> list[FoldCases]:
    """Divide the cases of `dataset` at random into folds with the same class proportions."""
    folds = []
    if dataset.is_counted:
        for case_counts in split_counts_into_folds(dataset.y, dataset.case_counts, fold_count, seed):
            row_indices = np.flatnonzero(case_counts)
            folds.append(FoldCases(row_indices, case_counts[row_indices]))
    else:
        fold_by_row = assign_folds(dataset.y, fold_count, seed)
        for fold_index in range(fold_count):
            row_indices = np.flatnonzero(fold_by_row == fold_index)
            folds.append(FoldCases(row_indices, np.ones(len(row_indices))))
    return folds


def count_held_out_cases(dataset: Dataset, fold: FoldCases) -> Floats:
    """Return how many cases of each row of `dataset` are in `fold`: the `holdout_counts` for `build_problem`."""
    return np.bincount(fold.row_indices, fold.case_counts, minlength=len(dataset.y)).astype(float)


def cross_validate(
    problem: Problem, fold_count: int, progress: ProgressCallback | None = None
) -> CrossValidationResult:
    """Predict each fold of the training rows from the exact fit of the other folds.

    The scaling, the imputed medians and the choice of terms also come from the other folds alone.
    Raise InputError if a class has fewer than `fold_count` cases.
    """
    _check_fold_count(problem, fold_count)
    dataset = replace(problem.dataset, may_score_others=False)
    if problem.holdout:
        dataset = dataset.select_cases(dataset.case_counts - problem.holdout_counts)
    folds = split_folds(dataset, fold_count, problem.model_config.split_seed)

    fold_predictions = []
    separated_fold_count = 0
    for fold, predictions in zip(folds, _predict_with_warm_starts(problem, dataset, folds), strict=True):
        if predictions is None:
            predictions, is_separated = _predict_from_scratch(dataset, problem.model_config, fold)
            if is_separated:
                separated_fold_count += 1
        fold_predictions.append(predictions)
        if progress:
            progress(len(fold_predictions), fold_count)
    return CrossValidationResult(fold_predictions, separated_fold_count)


def _check_fold_count(problem: Problem, fold_count: int) -> None:
    """Raise InputError if the minority class has fewer than `fold_count` training cases."""
    max_folds, class_name = find_minority_class(problem)
    if fold_count <= max_folds:
        return
    message = (
        f"Each of the {fold_count} folds needs a case of each class, and the training rows have "
        f"{format_count(max_folds, 'case')} of {quote_text(class_name)}."
    )
    if max_folds < MIN_FOLD_COUNT:
        raise InputError(message)
    raise InputError(message, SuggestedFix(f"Use {max_folds} folds", {EvaluationConfig.folds: max_folds}))


def _predict_with_warm_starts(
    problem: Problem, dataset: Dataset, folds: list[FoldCases]
) -> Iterator[RankedPredictions | None]:
    """Yield each fold's predictions from a refit that starts at the full optimum, or None if that is not possible.

    This reuses the term matrix of `problem`. That leaks nothing only if there is no penalty, so that scaling cannot
    change the fit, and no imputed value.
    """
    config, fit = problem.model_config, problem.optimum
    has_imputed_values = dataset.filled is not None and dataset.filled.any()
    if fit is None or config.is_penalized or config.firth or has_imputed_values:
        for _ in folds:
            yield None
        return
    fold_data = [_select_fold_data(problem.train, fold) for fold in folds]
    for (X, y, weights), theta in zip(fold_data, fit_without_each_fold(fold_data, fit), strict=True):
        yield None if theta is None else RankedPredictions(compute_logits(X, theta), y, weights=weights)


def _select_fold_data(train: DataSplit, fold: FoldCases) -> tuple[Floats, Floats, Floats | None]:
    """Return the term matrix, labels and weights of `fold`."""
    if train.weights is None:
        weights = None
    elif train.has_frequency_weights:
        weights = fold.case_counts
    else:
        weights = train.weights[fold.row_indices]
    return select_rows(train.X, fold.row_indices), train.y[fold.row_indices], weights


def _predict_from_scratch(dataset: Dataset, config: ModelConfig, fold: FoldCases) -> tuple[RankedPredictions, bool]:
    """Return the predictions for `fold`, and whether the other folds were separated, so that Firth's fit was used."""
    holdout_counts = count_held_out_cases(dataset, fold)
    problem = build_problem(dataset, config, holdout_counts)
    is_separated = problem.optimum is None
    if is_separated:
        problem = build_problem(dataset, replace(config, firth=True), holdout_counts)
    holdout = problem.holdout
    assert holdout
    z = compute_logits(holdout.X, problem.require_optimum().theta)
    return RankedPredictions(z, holdout.y, weights=holdout.weights), is_separated
