"""Recommended decision thresholds, from the costs of the two errors or from a required sensitivity."""

import math
from typing import NamedTuple

from logreg_core.metrics import ConfusionMatrix, RankedPredictions, compute_min_cost_threshold
from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.data.schema import Label
from logreg_lab.formatting import format_count, format_number, format_percent, quote_text

# A threshold must be strictly between 0 and 1, also when it is written with _MAX_THRESHOLD_DIGITS digits.
_MIN_THRESHOLD = 1e-300
_MAX_THRESHOLD = 1 - 1e-15
_MAX_THRESHOLD_DIGITS = 15
_MAX_ROUNDING_SHARE = 0.45  # of a range's width: how far rounding may move a threshold from the range's middle
_COST_DIGITS = 6


class ThresholdRecommendation(NamedTuple):
    """A threshold, with sentences that give the reason for it and its results."""

    threshold: float
    explanation: str


def format_threshold(threshold: float) -> str:
    """Format a recommended threshold without losing any of its digits."""
    return f"{threshold:.{_MAX_THRESHOLD_DIGITS}g}"


def recommend_thresholds(
    label: Label, predictions: RankedPredictions, current_threshold: float, config: EvaluationConfig, rows_name: str
) -> list[ThresholdRecommendation]:
    """Return a recommendation if `config` has non-default costs, and another if it has a required sensitivity."""
    positive_name = quote_text(label.names[1])
    recommendations = []
    default_costs = (EvaluationConfig.miss_cost.default, EvaluationConfig.alarm_cost.default)
    if (config.miss_cost, config.alarm_cost) != default_costs:
        recommendations.append(_recommend_by_cost(positive_name, predictions, current_threshold, config, rows_name))
    if config.sensitivity and predictions.compute_confusion_matrix(current_threshold).positives:
        recommendations.append(_recommend_by_sensitivity(positive_name, predictions, config.sensitivity, rows_name))
    return recommendations


def _recommend_by_cost(
    positive_name: str,
    predictions: RankedPredictions,
    current_threshold: float,
    config: EvaluationConfig,
    rows_name: str,
) -> ThresholdRecommendation:
    """Return the threshold with the lowest expected cost, explained by comparison with `current_threshold`."""
    exact = compute_min_cost_threshold(config.miss_cost, config.alarm_cost)
    # Keep three significant digits of the distance to 0 or to 1, whichever is nearer.
    decimal_count = 2 - math.floor(math.log10(min(exact, 1 - exact)))
    threshold = min(round(exact, decimal_count), _MAX_THRESHOLD)

    def format_total_cost(matrix: ConfusionMatrix) -> str:
        total = config.miss_cost * matrix.false_negatives + config.alarm_cost * matrix.false_positives
        return format_number(total, _COST_DIGITS)

    matrix = predictions.compute_confusion_matrix(threshold)
    text = (
        f"If missing a case of {positive_name} costs {format_number(config.miss_cost, _COST_DIGITS)} and a false alarm "
        f"{format_number(config.alarm_cost, _COST_DIGITS)}, the expected cost is least at threshold "
        f"{format_threshold(threshold)}. On {rows_name} that misses {matrix.false_negatives:,.0f} and raises "
        f"{format_count(round(matrix.false_positives), 'false alarm')}, at a cost of {format_total_cost(matrix)}"
    )
    if threshold != current_threshold:
        current_cost = format_total_cost(predictions.compute_confusion_matrix(current_threshold))
        text += f", against {current_cost} at {current_threshold:g}"
    return ThresholdRecommendation(threshold, f"{text}.")


def _recommend_by_sensitivity(
    positive_name: str, predictions: RankedPredictions, sensitivity: float, rows_name: str
) -> ThresholdRecommendation:
    """Return a round threshold among the highest that achieve `sensitivity`, with its results on `predictions`."""
    rounded = _round_within_range(*predictions.find_threshold_range(sensitivity))
    threshold = min(max(rounded, _MIN_THRESHOLD), _MAX_THRESHOLD)
    matrix = predictions.compute_confusion_matrix(threshold)
    text = (
        f"To find {100 * sensitivity:g}% of {positive_name}, use threshold {format_threshold(threshold)}. "
        f"On {rows_name} it finds {format_percent(matrix.sensitivity)}, with a specificity of "
        f"{format_percent(matrix.specificity)}. On new rows it may find fewer."
    )
    return ThresholdRecommendation(threshold, text)


def _round_within_range(low: float, high: float) -> float:
    """Return the number with the fewest digits that is well inside (low, high], or `high` if there is none.

    The margin makes a model that differs only by rounding error classify the same rows as positive.
    """
    middle = (low + high) / 2
    for digits in range(1, _MAX_THRESHOLD_DIGITS + 1):
        rounded = float(f"{middle:.{digits}g}")
        if abs(rounded - middle) < _MAX_ROUNDING_SHARE * (high - low):
            return rounded
    return high
