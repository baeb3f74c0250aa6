"""Formatters for the statistics in tables and sentences."""

import math
from collections.abc import Callable
from typing import Any

from logreg_core.hypotheses import ChiSquaredTest
from logreg_lab.formatting import format_count, format_number, format_probability

type Formatter = Callable[[Any], str]

_MIN_P_VALUE = 0.0001  # a smaller p-value is shown as this bound
_BORDERLINE_P_RANGE = (0.045, 0.055)  # two digits would not show on which side of 0.05 these are
_FIXED_POINT_RANGE = (1e-3, 1e6)  # a coefficient outside this range is shown in scientific notation
_NEAR_ONE_DISTANCE = 0.1  # an odds ratio this close to 1 gets extra digits
_MAX_ODDS_RATIO_DIGITS = 12
_MIN_SHORT_P_VALUE = 0.001
_MAX_RATIO_DECIMALS = 12
_FIXED_RATIO_RANGE = (0.1, 10)  # an odds ratio outside this range has a fixed number of significant digits
_EXTREME_PROBABILITY = 0.005  # a probability this close to 0 or 1 gets an extra decimal


def build_fixed_formatter(decimal_count: int) -> Formatter:
    """Return a formatter that writes `decimal_count` decimals, and NaN as "undefined"."""

    def format_fixed(value: float) -> str:
        return "undefined" if math.isnan(value) else f"{value:z,.{decimal_count}f}".replace("-", "−")

    return format_fixed


def build_significant_formatter(digits: int) -> Formatter:
    """Return a formatter that writes `digits` significant digits."""
    return lambda value: format_number(value, digits)


def format_p_value(p_value: float) -> str:
    """Format `p_value` for a table cell."""
    return f"< {_MIN_P_VALUE}" if p_value < _MIN_P_VALUE else f"{p_value:.4f}"


def format_short_p_value(p_value: float) -> str:
    """Format `p_value` with three decimals, as journals print it. NaN becomes an empty string."""
    if math.isnan(p_value):
        return ""
    return f"< {_MIN_SHORT_P_VALUE}" if p_value < _MIN_SHORT_P_VALUE else f"{p_value:.3f}"


def format_p_statement(p_value: float) -> str:
    """Format `p_value` for a sentence, such as `p = 0.03`."""
    if p_value < _MIN_P_VALUE:
        return f"p < {_MIN_P_VALUE}"
    low, high = _BORDERLINE_P_RANGE
    return f"p = {p_value:.4f}" if low < p_value < high else f"p = {p_value:.2g}"


def format_chi_squared(test: ChiSquaredTest) -> str:
    """Format `test` for a sentence, such as `χ² = 8.95 on 1 degree of freedom, p = 0.0028`."""
    return f"χ² = {test.chi2:,.2f} on {format_count(test.df, 'degree')} of freedom, {format_p_statement(test.p_value)}"


def format_coefficient(value: float) -> str:
    """Format a weight or its standard error with six decimals, or in scientific notation if it is extreme."""
    low, high = _FIXED_POINT_RANGE
    text = f"{value:.6f}" if value == 0 or low <= abs(value) < high else f"{value:.4e}"
    return text.replace("-", "−")


def format_odds_ratio(ratio: float, digits: int = 4) -> str:
    """Format `ratio` with `digits` significant digits, or with more if it is close to 1.

    An odds ratio per small unit, such as one dollar, may differ from 1 only in the sixth digit.
    """
    distance = abs(ratio - 1)
    if 0 < distance < _NEAR_ONE_DISTANCE:
        digits = min(_MAX_ODDS_RATIO_DIGITS, digits - 1 - math.floor(math.log10(distance)))
    return format_number(ratio, digits) if ratio < math.inf else "over 1e308"


def format_ratio_with_interval(ratio: float, low: float, high: float) -> str:
    """Format an odds ratio as in `1.93 (1.56 to 2.39)`. A NaN bound is withheld, and two mean no interval.

    Near 1 it takes as many decimals as keep the bounds apart from the ratio, or a lone ratio apart from 1.
    """
    has_interval = not (math.isnan(low) and math.isnan(high))
    others = {low, high} if has_interval else {1.0}
    others = {other for other in others - {ratio} if other >= _FIXED_RATIO_RANGE[0]}
    for decimal_count in range(2, _MAX_RATIO_DECIMALS + 1):
        if all(round(other, decimal_count) != round(ratio, decimal_count) for other in others):
            break
    ratio_text, low_text, high_text = (_format_ratio(value, decimal_count) for value in (ratio, low, high))
    return f"{ratio_text} ({low_text} to {high_text})" if has_interval else ratio_text


def _format_ratio(ratio: float, decimal_count: int) -> str:
    if math.isnan(ratio):
        return "withheld"
    low, high = _FIXED_RATIO_RANGE
    if low <= ratio < high:
        return f"{ratio:.{decimal_count}f}"
    if ratio < low:
        return format_number(ratio, 2) if ratio else "under 1e−308"
    return f"{ratio:.1f}" if ratio < high**2 else format_odds_ratio(float(f"{ratio:.3g}"), 3)


def format_precise_probability(probability: float) -> str:
    """Format a percentage with an extra decimal near 0 and 1, where single cases and rare outcomes often lie."""
    if min(probability, 1 - probability) >= _EXTREME_PROBABILITY:
        return format_probability(probability)
    if probability < 0.0001:
        return "under 0.01%"
    if probability > 0.9999:
        return "over 99.99%"
    return f"{probability:.2%}"
