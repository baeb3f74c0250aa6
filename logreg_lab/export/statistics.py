"""The entries that `--statistics` and `--folds` add to the parameters file. docs/formats.md documents the keys."""

import math
from typing import Any

from logreg_core.inference import LikelihoodSummary
from logreg_lab.analysis.contrasts import LogOddsRatio
from logreg_lab.analysis.cross_validation import CrossValidationResult
from logreg_lab.analysis.hypotheses import select_test_method
from logreg_lab.analysis.inference import InferenceResult, describe_withheld_ends
from logreg_lab.analysis.validity import explain_missing_likelihood, explain_missing_standard_errors
from logreg_lab.export.diagnostics import (
    list_withheld_diagnostics,
    serialize_diagnostics,
    serialize_number,
    serialize_test,
)
from logreg_lab.report.diagnostics import Diagnostics
from logreg_lab.report.odds_ratios import OddsRatioAnalysis, explain_missing_odds_ratios
from logreg_lab.training.problem import Problem
from logreg_lab.training.term_features import format_feature_group


def serialize_statistics(analysis: OddsRatioAnalysis, diagnostics: Diagnostics) -> dict[str, Any]:
    """Return the `statistics`, `intervals` and `withheld` entries."""
    problem, inference = analysis.problem, analysis.inference
    term_names = problem.terms.names
    statistics: dict[str, Any] = {}
    if inference.likelihood:
        statistics |= _serialize_likelihood(inference.likelihood)
    if inference.tests:
        key = "wald" if select_test_method(problem) == "robust Wald" else "likelihood_ratio"
        statistics[key] = {format_feature_group(group): serialize_test(test) for group, test in inference.tests.items()}
    if inference.variance_inflation is not None:
        statistics["vif"] = dict(zip(term_names, inference.variance_inflation.tolist(), strict=True))
    statistics["odds_ratios"] = _serialize_odds_ratios(analysis)
    statistics |= serialize_diagnostics(problem, diagnostics)

    intervals = None
    if inference.intervals is not None:
        weight_intervals = inference.intervals[:-1]  # the last row is the bias's
        intervals = {
            name: [serialize_number(low), serialize_number(high)]
            for name, (low, high) in zip(term_names, weight_intervals, strict=True)
        }
    return {
        "statistics": statistics,
        "intervals": intervals,
        "withheld": [
            *_list_withheld_reasons(problem, inference),
            *explain_missing_odds_ratios(analysis),
            *list_withheld_diagnostics(problem, diagnostics),
        ],
    }


def serialize_withheld_statistics(reason: str) -> dict[str, Any]:
    """Return the entries of `serialize_statistics` for a run that has no valid statistics, because of `reason`."""
    return {"statistics": None, "intervals": None, "withheld": [reason]}


def serialize_cross_validation(validation: CrossValidationResult, threshold: float) -> dict[str, Any]:
    """Return the `cross_validation` entry, with the classification metrics at `threshold`."""
    metrics = {
        key: {"mean": float(values.mean()), "sd": float(values.std(ddof=1)), "by_fold": values.tolist()}
        for key, values in validation.compute_metrics(threshold).items()
    }
    return {
        "cross_validation": {"folds": len(validation.folds), "separated": validation.separated_fold_count, **metrics}
    }


def _serialize_likelihood(likelihood: LikelihoodSummary) -> dict[str, float]:
    return {
        "deviance": likelihood.deviance,
        "null_deviance": likelihood.null_deviance,
        "aic": likelihood.aic,
        "bic": likelihood.bic,
        "mcfadden_r2": likelihood.mcfadden_r2,
        "nagelkerke_r2": likelihood.nagelkerke_r2,
    }


def _serialize_odds_ratios(analysis: OddsRatioAnalysis) -> dict[str, Any]:
    """Return an entry for each input. A feature with powers has one whose ratios are None, as they would vary."""
    entries: dict[str, Any] = {}
    for ratios, row in analysis.rows:
        if ratios.shape == "curve":
            entries[ratios.feature.column] = dict.fromkeys(("per", "adjusted", "crude"))
        elif row.input_name:
            adjusted, crude = _serialize_estimate(row.adjusted), _serialize_estimate(row.crude)
            entries[row.input_name] = {"per": ratios.amount, "adjusted": adjusted, "crude": crude}
    return entries


def _serialize_estimate(estimate: LogOddsRatio | None) -> list[float | None] | None:
    """Return the ratio and its bounds, with None for one that is withheld or overflows."""
    return None if estimate is None else [ratio if math.isfinite(ratio) else None for ratio in estimate.ratios]


def _list_withheld_reasons(problem: Problem, inference: InferenceResult) -> list[str]:
    """Return a message for each group of statistics that is omitted because it is invalid for `problem`."""
    reasons = []
    if reason := explain_missing_standard_errors(problem):
        reasons.append(f"No intervals or tests. {reason}")
    if reason := explain_missing_likelihood(problem):
        reasons.append(f"No deviance, AIC, BIC or R². {reason}")
    if reason := describe_withheld_ends(problem, inference):
        reasons.append(reason)
    return reasons
