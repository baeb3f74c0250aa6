"""The AUC's interval, and the calibration of the exact fit on rows that it was not fitted to."""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.inference import Estimate
from logreg_core.metrics import CalibrationCurve, RankedPredictions
from logreg_core.model import compute_logits
from logreg_lab.analysis.cross_validation import choose_fold_count, cross_validate
from logreg_lab.errors import InputError
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback
from logreg_lab.training.split import DataSplit

_MIN_GROUP_COUNT = 4
_MAX_GROUP_COUNT = 10
_MINORITY_CASES_PER_GROUP = 8


@dataclass(frozen=True, eq=False)
class Calibration:
    """The agreement of out-of-sample probabilities with the labels."""

    curve: CalibrationCurve
    slope: Estimate | None  # None if the predictions are constant, or separate the classes
    fold_count: int | None  # None for held-out rows
    separated_fold_count: int = 0


@dataclass(frozen=True, eq=False)
class PredictionChecks:
    """How well the exact fit ranks the rows, and how well its probabilities are calibrated."""

    training_auc: Estimate
    holdout_auc: Estimate | None = None
    cross_validated_auc: float | None = None  # the mean over the folds
    calibration: Calibration | None = None
    no_calibration_reason: str = ""


def choose_group_count(y: Floats, case_counts: Floats | None) -> int:
    """Return how many groups a plot of observed frequencies should have, so that each holds cases of both classes."""
    minority_count = np.bincount(y.astype(np.intp), case_counts, minlength=2).min()
    return int(np.clip(minority_count // _MINORITY_CASES_PER_GROUP, _MIN_GROUP_COUNT, _MAX_GROUP_COUNT))


def check_predictions(
    problem: Problem, fold_count: int | None, progress: ProgressCallback | None = None
) -> PredictionChecks:
    """Check the optimum on the held-out rows, or else by cross-validation. A `fold_count` of None is the default."""
    is_sampled = problem.dataset.is_sampled
    training_auc = _rank_rows(problem, problem.train).estimate_auc(is_sampled)
    if problem.holdout:
        predictions = _rank_rows(problem, problem.holdout)
        calibration = _measure_calibration(predictions, is_sampled)
        return PredictionChecks(training_auc, predictions.estimate_auc(is_sampled), calibration=calibration)
    try:
        validation = cross_validate(problem, fold_count or choose_fold_count(problem), progress)
    except InputError as error:
        return PredictionChecks(training_auc, no_calibration_reason=str(error))
    folds = validation.folds
    z, y, counts = (np.concatenate(arrays) for arrays in zip(*((f.z, f.y, f.counts) for f in folds), strict=True))
    predictions = RankedPredictions(z, y, weights=None if problem.train.weights is None else counts)
    calibration = _measure_calibration(predictions, is_sampled, len(folds), validation.separated_fold_count)
    mean_auc = float(np.mean([fold.auc for fold in folds]))
    return PredictionChecks(training_auc, cross_validated_auc=mean_auc, calibration=calibration)


def _rank_rows(problem: Problem, rows: DataSplit) -> RankedPredictions:
    return RankedPredictions(compute_logits(rows.X, problem.require_optimum().theta), rows.y, weights=rows.weights)


def _measure_calibration(
    predictions: RankedPredictions, is_sampled: bool, fold_count: int | None = None, separated_fold_count: int = 0
) -> Calibration:
    group_count = choose_group_count(predictions.y, None if is_sampled else predictions.counts.astype(np.float64))
    curve = predictions.compute_calibration(group_count, is_sampled)
    return Calibration(curve, predictions.estimate_calibration_slope(is_sampled), fold_count, separated_fold_count)
