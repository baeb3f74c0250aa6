"""Blocks that show how well a model predicts: metrics, curves and cross-validation."""

import numpy as np

from logreg_core.metrics import RankedPredictions
from logreg_lab.analysis.cross_validation import CrossValidationResult
from logreg_lab.data.schema import Label
from logreg_lab.formatting import capitalize_first, format_count, format_number, format_percent, quote_text
from logreg_lab.plots.metrics import (
    plot_confusion_matrix,
    plot_fold_metrics,
    plot_lift_curve,
    plot_precision_recall,
    plot_roc_curve,
)
from logreg_lab.plots.panel import Panel
from logreg_lab.report.blocks import Block, Metric, MetricsBlock, RowBlock, TableBlock, TextBlock
from logreg_lab.report.model_description import describe_fit_method
from logreg_lab.report.number_formats import build_fixed_formatter, build_significant_formatter
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.problem import Problem
from logreg_lab.training.split import DataSplit

TRAINING_OPTIMISM_NOTE = "The model has seen these rows, so it may do worse on new ones."
# By the keys of `CrossValidationResult.compute_metrics`, in display order.
METRIC_TITLES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "log_loss": "Log-loss",
    "brier": "Brier score",
}
_PLOTTED_METRICS = ("auc", "accuracy", "sensitivity", "specificity")  # from 0 to 1, with higher being better
_format_three_decimals = build_fixed_formatter(3)


def select_evaluation_rows(problem: Problem) -> tuple[DataSplit, str]:
    """Return the held-out rows, or the training rows if there are none, with a name such as "50 held-out rows"."""
    if problem.holdout:
        return problem.holdout, problem.holdout.describe_size("held-out")
    return problem.train, problem.train.describe_size("training")


def score_rows(model: FittedModel, rows: DataSplit) -> RankedPredictions:
    """Return the predictions of `model` for `rows`, paired with their labels."""
    return RankedPredictions(model.compute_z(rows.inputs), rows.y, weights=rows.weights)


def describe_performance(problem: Problem, predictions: RankedPredictions, threshold: float, rows_name: str) -> str:
    """Summarize the AUC and the accuracy of `predictions`, which are for the rows of `select_evaluation_rows`."""
    matrix = predictions.compute_confusion_matrix(threshold)
    text = (
        f"On {rows_name}, the model's AUC is {_format_three_decimals(predictions.auc)}. At threshold {threshold:g} it "
        f"classifies {format_percent(matrix.accuracy)} of them correctly, while always predicting the more common "
        f"class scores {format_percent(matrix.majority_rate)}."
    )
    return text if problem.holdout else f"{text} {TRAINING_OPTIMISM_NOTE}"


def build_metrics_block(
    problem: Problem, predictions: RankedPredictions, threshold: float, rows_name: str
) -> MetricsBlock:
    """Return the main metrics of `predictions` at `threshold`, titled with `rows_name`."""
    negative, positive = map(quote_text, problem.dataset.label.names)
    matrix = predictions.compute_confusion_matrix(threshold)
    metrics = [
        Metric("Accuracy", matrix.accuracy, format_percent, "classified correctly"),
        Metric("Baseline", matrix.majority_rate, format_percent, "accuracy with no model", "Majority-class rate"),
        Metric("AUC", predictions.auc, _format_three_decimals, "guessing scores 0.5"),
        Metric("Sensitivity", matrix.sensitivity, format_percent, f"of {positive} are found"),
        Metric("Specificity", matrix.specificity, format_percent, f"of {negative} are found"),
        Metric("Precision", matrix.precision, format_percent, f"of {positive} predictions are right"),
    ]
    title = f"On {rows_name}, weighted" if problem.dataset.is_sampled else f"On {rows_name}"
    return MetricsBlock("Metrics", title, metrics)


def plot_main_charts(label: Label, predictions: RankedPredictions, threshold: float, rows_name: str) -> list[Panel]:
    """Plot the confusion matrix at `threshold`, and the ROC curve with that threshold marked."""
    matrix = predictions.compute_confusion_matrix(threshold)
    note = f"{rows_name}."
    return [plot_confusion_matrix(matrix, label.names, note), plot_roc_curve(predictions, matrix, note)]


def build_further_blocks(predictions: RankedPredictions, threshold: float, rows_name: str) -> list[Block]:
    """Return the less common metrics, and the precision and lift curves with `threshold` marked on each."""
    matrix = predictions.compute_confusion_matrix(threshold)
    gains = predictions.compute_gains()
    metrics = [
        Metric("F1", matrix.f1, build_significant_formatter(3), "combines precision and sensitivity"),
        Metric("Log-loss", predictions.log_loss, format_number, "the cost; lower is better"),
        Metric("Brier score", predictions.brier, format_number, "mean squared error; lower is better"),
    ]
    note = f"{rows_name}."
    return [
        MetricsBlock("More metrics", "More metrics, on the same rows", metrics),
        RowBlock([plot_precision_recall(gains, matrix, note), plot_lift_curve(gains, matrix, note)]),
    ]


def describe_cross_validation(problem: Problem, validation: CrossValidationResult, threshold: float) -> str:
    """Summarize the mean and the range of the AUC and the accuracy over the folds."""
    metrics = validation.compute_metrics(threshold)
    auc, accuracy = metrics["auc"], metrics["accuracy"]
    opening = "In cross-validation on the training rows" if problem.holdout else "On rows that it has not seen"
    positive_rate = float(np.average(problem.train.y, weights=problem.train.weights))
    return (
        f"{opening}, the model's AUC is {auc.mean():.3f} ({auc.min():.3f} to {auc.max():.3f} over {len(auc)} folds), "
        f"and its accuracy {format_percent(accuracy.mean())} "
        f"({format_percent(accuracy.min())} to {format_percent(accuracy.max())}). "
        f"Always predicting the more common class scores {format_percent(max(positive_rate, 1 - positive_rate))}."
    )


def build_separated_fold_warning(separated_fold_count: int) -> list[Block]:
    """Return a warning that some folds were predicted by Firth's fit, or no block if none were."""
    if not separated_fold_count:
        return []
    folds = format_count(separated_fold_count, "fold")
    return [TextBlock(f"For {folds}, the other rows had no optimum, so Firth's fit was used.", "warning")]


def build_cross_validation_blocks(problem: Problem, validation: CrossValidationResult, threshold: float) -> list[Block]:
    """Return a summary, a warning if any fold needed Firth's fit, and a chart and a table of the folds' metrics."""
    metrics = validation.compute_metrics(threshold)
    chart = plot_fold_metrics(
        {METRIC_TITLES[key]: metrics[key] for key in _PLOTTED_METRICS},
        f"{problem.train.describe_size('training')}, in {len(validation.folds)} folds.",
    )
    values = np.array([metrics[key] for key in METRIC_TITLES])
    summaries = {
        "Mean": values.mean(axis=1),
        "SD": values.std(axis=1, ddof=1),
        "Lowest": values.min(axis=1),
        "Highest": values.max(axis=1),
    }
    table = TableBlock(
        "Cross-validation",
        {"Measure": list(METRIC_TITLES.values()), **summaries},
        dict.fromkeys(summaries, _format_three_decimals),
        f"{capitalize_first(describe_fit_method(problem))}, at threshold {threshold:g}. Each fold has the classes in "
        "the same proportions. Scaling and the filling of blanks are learnt from the other folds.",
    )
    return [
        TextBlock(describe_cross_validation(problem, validation, threshold)),
        *build_separated_fold_warning(validation.separated_fold_count),
        RowBlock([chart, table]),
    ]
