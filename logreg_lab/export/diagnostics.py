"""The checks on a model, as entries under `statistics` in the parameters file. docs/formats.md documents the keys."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.hypotheses import ChiSquaredTest
from logreg_lab.analysis.calibration import Calibration, PredictionChecks
from logreg_lab.analysis.hypotheses import select_test_method
from logreg_lab.analysis.influence import INFLUENTIAL_ROW_COUNT, InfluentialRows
from logreg_lab.analysis.validity import explain_missing_influence, explain_missing_standard_errors
from logreg_lab.formatting import quote_text
from logreg_lab.report.calibration import NO_AUC_INTERVAL_REASON, NO_SLOPE_REASON
from logreg_lab.report.diagnostics import Diagnostics, compute_events_per_parameter
from logreg_lab.report.linearity import explain_missing_statistic
from logreg_lab.training.problem import Problem


def serialize_number(value: float) -> float | None:
    """Return `value`, or None for NaN, which JSON cannot represent."""
    return None if math.isnan(value) else float(value)


def serialize_test(test: ChiSquaredTest) -> dict[str, float | None]:
    """Return the `chi2`, `df` and `p` of `test`."""
    return {"chi2": serialize_number(test.chi2), "df": test.df, "p": serialize_number(test.p_value)}


def _serialize_numbers(values: Iterable[float]) -> list[float | None]:
    return [serialize_number(value) for value in values]


def serialize_diagnostics(problem: Problem, diagnostics: Diagnostics) -> dict[str, Any]:
    """Return an entry for each check that is valid for `problem`."""
    tests, rows, checks = diagnostics
    entries: dict[str, Any] = {}
    if not explain_missing_standard_errors(problem):
        entries["linearity"] = {result.feature.column: serialize_test(result.test) for result in tests}
        entries["linearity_test"] = select_test_method(problem)
    if rows:
        entries |= _serialize_influence(problem, rows)
    entries["auc"] = _serialize_numbers(checks.training_auc)
    if checks.holdout_auc:
        entries["holdout_auc"] = _serialize_numbers(checks.holdout_auc)
    if checks.calibration:
        entries["calibration"] = _serialize_calibration(checks.calibration)
    entries["events_per_parameter"] = compute_events_per_parameter(problem)
    return entries


def _serialize_influence(problem: Problem, rows: InfluentialRows) -> dict[str, Any]:
    """Return the entries on influence. A row's distance is repeated for each case that it counts."""
    train = problem.train
    case_counts = 1 if train.weights is None else train.weights[rows.row_indices].clip(max=INFLUENTIAL_ROW_COUNT)
    distances = rows.cooks_distances.repeat(np.intp(case_counts))[:INFLUENTIAL_ROW_COUNT]
    influential_rows = [
        {
            "line": int(rows.line_numbers[index]),
            "y": int(train.y[row]),
            "cooks_distance": serialize_number(rows.cooks_distances[index]),
            "leverage": serialize_number(rows.leverages[index]),
            "without": _serialize_theta(rows.thetas_without_each[index]),
        }
        for index, row in enumerate(rows.row_indices)
    ]
    return {
        "cooks_distance": _serialize_numbers(distances),
        "influential_rows": influential_rows,
        "without_influential_rows": _serialize_theta(rows.theta_without_all),
    }


def _serialize_theta(theta: Floats) -> dict[str, Any] | None:
    """Return w and b, or None if `theta` is NaN because no unique optimum exists."""
    return None if np.isnan(theta).any() else {"w": theta[:-1].tolist(), "b": float(theta[-1])}


def _serialize_calibration(calibration: Calibration) -> dict[str, Any]:
    curve = calibration.curve
    return {
        "folds": calibration.fold_count,
        "slope": _serialize_numbers(calibration.slope) if calibration.slope else None,
        "cases": curve.counts.tolist(),
        "predicted": curve.predicted.tolist(),
        "observed": np.column_stack([curve.observed, curve.low, curve.high]).tolist(),
    }


def list_withheld_diagnostics(problem: Problem, diagnostics: Diagnostics) -> list[str]:
    """Return a message for each figure that `serialize_diagnostics` omits or gives as null."""
    reasons = [
        f"No linearity test for {quote_text(result.feature.column)}. {reason}"
        for result in diagnostics.linearity_tests
        if (reason := explain_missing_statistic(result))
    ]
    if reason := explain_missing_standard_errors(problem):
        reasons.append(f"No linearity tests or Cook's distances. {reason}")
    elif reason := explain_missing_influence(problem):
        reasons.append(f"No Cook's distances. {reason}")
    return reasons + _list_withheld_prediction_checks(diagnostics.prediction_checks)


def _list_withheld_prediction_checks(checks: PredictionChecks) -> list[str]:
    reasons = []
    if any(auc and math.isnan(auc.low) for auc in (checks.training_auc, checks.holdout_auc)):
        reasons.append(f"No interval for the AUC. {NO_AUC_INTERVAL_REASON}")
    if checks.calibration is None:
        reasons.append(f"No calibration. {checks.no_calibration_reason}")
    elif checks.calibration.slope is None:
        reasons.append(f"No calibration slope. {NO_SLOPE_REASON}")
    return reasons
