"""The findings and the details of the checks on predictions: the AUC's interval and the calibration."""

import math

from logreg_core.inference import Estimate
from logreg_lab.analysis.calibration import PredictionChecks
from logreg_lab.formatting import capitalize_first, format_percent, quote_text
from logreg_lab.plots.diagnostics import plot_calibration
from logreg_lab.report.blocks import Block, RowBlock, TableBlock
from logreg_lab.report.findings import Finding
from logreg_lab.report.number_formats import build_fixed_formatter
from logreg_lab.report.performance import build_separated_fold_warning
from logreg_lab.training.problem import Problem

NO_AUC_INTERVAL_REASON = "DeLong's method needs two cases of each class, and predictions that vary and overlap."
NO_SLOPE_REASON = "The predictions are all equal, or separate the classes."
_RANDOM_AUC = 0.5
_ACCEPTABLE_SLOPES = (0.9, 1.1)  # with many rows, even a slope in this range differs significantly from 1
_MAX_CONCLUSIVE_SLOPE_WIDTH = 1.0  # of an interval that contains 1
_format_auc = build_fixed_formatter(3)


def _format_estimate(estimate: Estimate, decimal_count: int) -> str:
    """Return text such as `0.679 (95% interval 0.619 to 0.739)`, or only the value if the interval is unknown."""
    value, low, high = map(build_fixed_formatter(decimal_count), estimate)
    return value if math.isnan(estimate.low) else f"{value} (95% interval {low} to {high})"


def describe_auc(problem: Problem, checks: PredictionChecks) -> Finding:
    """Give the AUC with its interval, on the held-out rows if there are any."""
    auc = checks.holdout_auc or checks.training_auc
    text = f"The AUC is {_format_estimate(auc, 3)} on the {'held-out' if problem.holdout else 'training'} rows"
    # An interval on the training rows is optimistic, so it is compared with random guessing after that is subtracted.
    optimism = 0.0
    if checks.cross_validated_auc is not None:
        text += f", and {_format_auc(checks.cross_validated_auc)} in cross-validation"
        optimism = max(0.0, auc.value - checks.cross_validated_auc)
    if math.isnan(auc.low):
        return Finding("inconclusive", f"{text}, with no interval. {NO_AUC_INTERVAL_REASON}")
    if auc.low - optimism <= _RANDOM_AUC:
        return Finding("warning", f"{text}, which is not clearly better than guessing.")
    return Finding("passed", f"{text}.")


def build_auc_details(problem: Problem, checks: PredictionChecks) -> list[Block]:
    """Return a table of the AUC on each set of rows."""
    estimates = {problem.train.describe_size("training"): checks.training_auc}
    if problem.holdout and checks.holdout_auc:
        estimates[problem.holdout.describe_size("held-out")] = checks.holdout_auc
    if checks.cross_validated_auc is not None:
        estimates["Cross-validation"] = Estimate(checks.cross_validated_auc, math.nan, math.nan)
    numbers = dict(
        zip(("AUC", "Lower 95% limit", "Upper 95% limit"), zip(*estimates.values(), strict=True), strict=True)
    )
    negative, positive = map(quote_text, problem.dataset.label.names)
    note = (
        f"The AUC is how often a case of {positive} gets a higher probability than a case of {negative}. Guessing "
        "scores 0.5. The interval is DeLong's, and does not allow for the optimism of the training rows."
    )
    if problem.dataset.is_sampled:
        note += " It allows for the sampling weights."
    return [
        TableBlock(
            "AUC intervals", {"Judged on": list(estimates), **numbers}, dict.fromkeys(numbers, _format_auc), note
        )
    ]


def _describe_rows(problem: Problem) -> str:
    """Return a phrase such as `on 50 held-out rows`."""
    if problem.holdout:
        return f"on {problem.holdout.describe_size('held-out')}"
    return "in cross-validation"


def describe_calibration(problem: Problem, checks: PredictionChecks) -> Finding:
    """Say whether the calibration slope shows probabilities that are too extreme or too cautious."""
    calibration = checks.calibration
    if calibration is None:
        return Finding("inconclusive", f"Calibration is not checked. {checks.no_calibration_reason}")
    rows, slope = _describe_rows(problem), calibration.slope
    if slope is None:
        return Finding("inconclusive", f"There is no calibration slope {rows}. {NO_SLOPE_REASON}")
    evidence = f"The calibration slope {rows} is {_format_estimate(slope, 2)}"
    lowest, highest = _ACCEPTABLE_SLOPES
    if slope.high < 1 and slope.value < lowest:
        return Finding("warning", f"{evidence}, below the ideal of 1, so the probabilities are too extreme.")
    if slope.low > 1 and slope.value > highest:
        return Finding("warning", f"{evidence}, above the ideal of 1, so the probabilities are too cautious.")
    if slope.high - slope.low > _MAX_CONCLUSIVE_SLOPE_WIDTH:
        return Finding("inconclusive", f"{evidence}, which is too uncertain to compare with the ideal of 1.")
    if slope.low <= 1 <= slope.high:
        return Finding("passed", f"{evidence}, which is consistent with the ideal of 1.")
    return Finding("passed", f"{evidence}, which is close to the ideal of 1.")


def build_calibration_details(problem: Problem, checks: PredictionChecks) -> list[Block]:
    """Return the calibration plot beside a table of its groups, or no block if calibration was not checked."""
    calibration = checks.calibration
    if calibration is None:
        return []
    curve = calibration.curve
    rows = capitalize_first(_describe_rows(problem))
    if calibration.fold_count:
        rows += f" with {calibration.fold_count} folds"
    chart_note = f"{rows}. The points should follow the line."
    chart = plot_calibration(curve, problem.dataset.label.names[1], chart_note)
    shares = {
        "Predicted": curve.predicted,
        "Observed": curve.observed,
        "Lower 95% limit": curve.low,
        "Upper 95% limit": curve.high,
    }
    formatters = dict.fromkeys(shares, format_percent) | {"Cases": build_fixed_formatter(0)}
    note = (
        "The rows are grouped by predicted probability, and the intervals are Wilson's. The slope is the weight of the "
        "predicted log-odds in a logistic regression of the actual classes on them. A slope below 1 usually means "
        "overfitting."
    )
    table = TableBlock("Calibration groups", {"Cases": curve.counts, **shares}, formatters, note)
    return [*build_separated_fold_warning(calibration.separated_fold_count), RowBlock([chart, table])]
