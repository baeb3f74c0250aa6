"""Blocks that compare the pinned model with the current one."""

import math
from collections.abc import Sequence

import numpy as np

from logreg_core.metrics import RankedPredictions
from logreg_core.naming import format_list
from logreg_lab.analysis.comparison import MODEL_NAMES, ModelComparison, compare_models
from logreg_lab.analysis.config import PinnedModel
from logreg_lab.analysis.cross_validation import CrossValidationResult, cross_validate
from logreg_lab.analysis.hypotheses import SIGNIFICANCE_LEVEL
from logreg_lab.analysis.inference import compute_likelihood_measures
from logreg_lab.analysis.models import build_exact_model
from logreg_lab.analysis.validity import explain_missing_likelihood
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.formatting import format_count
from logreg_lab.plots.metrics import plot_roc_comparison
from logreg_lab.readers.table import Table
from logreg_lab.report.blocks import Block, RowBlock, TableBlock, TextBlock
from logreg_lab.report.coefficients import INTERCEPT_LABEL, NULL_DEVIANCE_LABEL, build_likelihood_metrics
from logreg_lab.report.inputs import CROSS_VALIDATING_MESSAGE, ReportInputs, TaskRunner
from logreg_lab.report.model_description import list_model_components
from logreg_lab.report.number_formats import build_fixed_formatter, format_chi_squared, format_coefficient
from logreg_lab.report.performance import METRIC_TITLES, TRAINING_OPTIMISM_NOTE, score_rows, select_evaluation_rows
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback

_MIN_AIC_DIFFERENCE = 2  # by the usual rule of thumb, a smaller difference favours neither model
_AIC_PHRASE = "AIC, which charges for each extra weight,"
_COLUMN_TITLES = [name.capitalize() for name in MODEL_NAMES]
_CROSS_VALIDATED_METRICS = ("auc", "accuracy", "log_loss")
# The current model may be refitted to fewer rows here, so it must not evict the result in its own slot, "current".
_VALIDATION_SLOTS = ("pinned", "shared")


def build_comparison_section(inputs: ReportInputs, run_task: TaskRunner) -> list[Block]:
    """Fit the pinned model and compare it with the current one. Raise InputError if they cannot be compared."""
    pinned, fold_count = inputs.evaluation_config.pinned, inputs.evaluation_config.folds
    assert pinned
    comparison = run_task(
        _compare_with_pinned, inputs.table, pinned, inputs.problem, slot="pinned", description="Comparing the models"
    )
    validations = []
    if fold_count:
        validations = [
            run_task(cross_validate, problem, fold_count, slot=slot, description=CROSS_VALIDATING_MESSAGE)
            for slot, problem in zip(_VALIDATION_SLOTS, comparison.problems, strict=True)
        ]
    return build_comparison_blocks(comparison, inputs.threshold, validations)


def _compare_with_pinned(
    table: Table, pinned: PinnedModel, current: Problem, progress: ProgressCallback
) -> ModelComparison:
    """Build the dataset of `pinned` from `table`, and return the comparison of that model with `current`."""
    pinned_dataset = build_dataset(table, pinned.column_config.resolve_columns(table))
    return compare_models(pinned_dataset, pinned.model_config, current, progress)


def build_comparison_blocks(
    comparison: ModelComparison, threshold: float, validations: Sequence[CrossValidationResult] = ()
) -> list[Block]:
    """Return the conclusion, then both models' measures, ROC curves and coefficients.

    `validations` is empty, or has one result for each model.
    """
    predictions = []
    for problem in comparison.problems:
        rows, _ = select_evaluation_rows(problem)
        predictions.append(score_rows(build_exact_model(problem), rows))
    _, current = comparison.problems
    _, rows_name = select_evaluation_rows(current)

    measures = _collect_measures(comparison, predictions, threshold, validations)
    value_columns = dict(zip(_COLUMN_TITLES, np.array(list(measures.values()), dtype=float).T, strict=True))
    table = TableBlock(
        "Comparison",
        {"Measure": list(measures), **value_columns},
        dict.fromkeys(value_columns, _format_measure),
        _describe_measures(comparison, rows_name, is_cross_validated=bool(validations)),
    )
    chart = plot_roc_comparison(dict(zip(MODEL_NAMES, predictions, strict=True)), f"{rows_name}.")
    return [
        TextBlock(f"{_describe_changes(comparison)} {_describe_conclusion(comparison)}".strip()),
        RowBlock([table, chart]),
        _build_coefficient_comparison(comparison),
    ]


def _describe_changes(comparison: ModelComparison) -> str:
    """Say what the current model adds and drops, or return "" if both have the same components."""
    pinned, current = map(list_model_components, comparison.problems)
    changes = []
    if added := [component for component in current if component not in pinned]:
        changes.append(f"adds {format_list(added)}")
    if dropped := [component for component in pinned if component not in current]:
        changes.append(f"drops {format_list(dropped)}")
    return f"Compared with the pinned model, the current one {', and '.join(changes)}." if changes else ""


def _describe_conclusion(comparison: ModelComparison) -> str:
    """Say which model is better, by the nested test and by AIC, as far as each is valid."""
    test = comparison.test
    if test is None:
        text = f"No test of the difference applies. {comparison.no_test_reason}"
    elif not test.df:
        return "The two models make the same predictions."
    elif test.p_value < SIGNIFICANCE_LEVEL:
        larger = MODEL_NAMES[comparison.larger_index]
        text = f"The {larger} model fits better, and the gain is too large to be chance ({format_chi_squared(test)})."
    else:
        smaller = MODEL_NAMES[1 - comparison.larger_index]
        text = f"The extra terms bring no clear gain, so prefer the {smaller} model ({format_chi_squared(test)})."

    pinned, current = map(compute_likelihood_measures, comparison.problems)
    if pinned is None or current is None:
        return text
    difference = abs(pinned.aic - current.aic)
    if difference < _MIN_AIC_DIFFERENCE:
        return f"{text} {_AIC_PHRASE} favours neither: the two differ by only {difference:.1f}."
    favoured = "current" if current.aic < pinned.aic else "pinned"
    return f"{text} {_AIC_PHRASE} favours the {favoured} model, by {difference:,.1f}."


def _collect_measures(
    comparison: ModelComparison,
    predictions: Sequence[RankedPredictions],
    threshold: float,
    validations: Sequence[CrossValidationResult],
) -> dict[str, list[float]]:
    """Return the pinned and the current model's value of each measure that is valid for both."""
    measures: dict[str, list[float]] = {
        "Parameters": [len(problem.terms.factors) + 1 for problem in comparison.problems]
    }
    pinned, current = map(compute_likelihood_measures, comparison.problems)
    if pinned and current:
        for first, second in zip(build_likelihood_metrics(pinned), build_likelihood_metrics(current), strict=True):
            if first.name != NULL_DEVIANCE_LABEL:  # it is the same for both
                measures[first.name] = [first.value, second.value]
    measures["AUC"] = [ranked.auc for ranked in predictions]
    measures["Accuracy"] = [ranked.compute_confusion_matrix(threshold).accuracy for ranked in predictions]
    measures["Log-loss"] = [ranked.log_loss for ranked in predictions]
    if validations:
        fold_metrics = [validation.compute_metrics(threshold) for validation in validations]
        for key in _CROSS_VALIDATED_METRICS:
            measures[f"{METRIC_TITLES[key]}, cross-validated"] = [metrics[key].mean() for metrics in fold_metrics]
    return measures


def _format_measure(value: float) -> str:
    """Format a cell of a column that mixes parameter counts, deviances and rates."""
    if value >= 2 and value % 1 == 0:
        decimal_count = 0  # a parameter count
    elif value >= 10:
        decimal_count = 2  # a deviance, AIC or BIC
    else:
        decimal_count = 3
    return build_fixed_formatter(decimal_count)(value)


def _describe_measures(comparison: ModelComparison, rows_name: str, is_cross_validated: bool) -> str:
    """Return the note under the table of measures: which rows they come from, and why any are missing."""
    pinned, current = comparison.problems
    sentences = [f"Both are fitted to the same {current.train.describe_size('training')}."]
    if comparison.excluded_case_count:
        noun = "case" if current.train.has_frequency_weights else "row"
        excluded = format_count(comparison.excluded_case_count, noun)
        sentences.append(f"That leaves out {excluded} that only one of them could use.")
    if current.holdout:
        sentences.append(f"AUC, accuracy and log-loss are on {rows_name}.")
    elif not is_cross_validated:
        sentences.append(TRAINING_OPTIMISM_NOTE)
    if reason := explain_missing_likelihood(pinned) or explain_missing_likelihood(current):
        sentences.append(f"Deviance, AIC, BIC and R² are left out. {reason}")
        sentences.append("A lower log-loss is better.")
    else:
        sentences.append("Lower is better for deviance, AIC, BIC and log-loss, and higher for R², AUC and accuracy.")
    return " ".join(sentences)


def _build_coefficient_comparison(comparison: ModelComparison) -> TableBlock:
    """Return a table of both models' coefficients, with an empty cell where a model lacks the term."""
    term_names = list(dict.fromkeys(name for problem in comparison.problems for name in problem.terms.names))
    value_columns = {}
    for title, problem in zip(_COLUMN_TITLES, comparison.problems, strict=True):
        fit = problem.require_optimum()
        weight_by_name = dict(zip(problem.terms.names, fit.w.tolist(), strict=True))
        value_columns[title] = np.array([*(weight_by_name.get(name, math.nan) for name in term_names), fit.b])
    return TableBlock(
        "Both models' coefficients",
        {"Term": [*term_names, INTERCEPT_LABEL], **value_columns},
        dict.fromkeys(value_columns, format_coefficient),
        "These are the weights w and the bias b. A blank means that the model does not have that term.",
    )
