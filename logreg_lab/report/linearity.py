"""The finding, the table and the plots of the linearity check."""

import math
from collections.abc import Sequence

from logreg_core.naming import format_list
from logreg_lab.analysis.hypotheses import select_test_method
from logreg_lab.analysis.linearity import BinnedLogOdds, LinearityTest, NumericFeature, list_numeric_features
from logreg_lab.analysis.validity import NUMERICAL_FAILURE_REASON, explain_missing_standard_errors
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.plots.diagnostics import plot_binned_log_odds
from logreg_lab.plots.panel import Panel
from logreg_lab.report.blocks import Block, TableBlock
from logreg_lab.report.findings import Finding
from logreg_lab.report.number_formats import build_fixed_formatter, format_p_statement, format_p_value
from logreg_lab.training.problem import Problem

_MAX_NAMED_FEATURES = 4


def sort_by_evidence(tests: Sequence[LinearityTest]) -> list[LinearityTest]:
    """Return `tests` from the strongest evidence of a curve to the weakest, followed by those that have no p-value."""
    tested = [result for result in tests if not math.isnan(result.adjusted_p_value)]
    untested = [result for result in tests if math.isnan(result.adjusted_p_value)]
    return [*sorted(tested, key=lambda result: (result.test.p_value, -result.test.chi2)), *untested]


def rank_numeric_features(problem: Problem, tests: Sequence[LinearityTest]) -> list[NumericFeature]:
    """Return the features that have a plot, in the order of `sort_by_evidence` if there are `tests`."""
    return [result.feature for result in sort_by_evidence(tests)] or list_numeric_features(problem)


def describe_linearity(problem: Problem, tests: Sequence[LinearityTest]) -> Finding:
    """Name the features that need powers, or else say what the `tests` found."""
    if reason := explain_missing_standard_errors(problem):
        return Finding("inconclusive", f"Linearity is not tested. {reason}")
    if not tests:
        return Finding("passed", "No feature is a number with three or more values, so no effect can be curved.")
    ranked = sort_by_evidence(tests)
    if curved := [result for result in ranked if result.verdict == "curved"]:
        subject = "effect of {} curves" if len(curved) == 1 else "effects of {} curve"
        evidence = f" (adjusted {format_p_statement(curved[0].adjusted_p_value)})" if len(curved) == 1 else ""
        return Finding("warning", f"The {subject.format(_list_columns(curved))} more than the model allows{evidence}.")
    if possible := [result for result in ranked if result.verdict == "possibly curved"]:
        evidence = f"adjusted {format_p_statement(possible[0].adjusted_p_value)}"
        return Finding("inconclusive", f"There is weak evidence of a curve for {_list_columns(possible)} ({evidence}).")
    if failed := [result for result in ranked if math.isnan(result.test.chi2)]:
        return Finding("inconclusive", f"No curve was found, but {_list_columns(failed)} could not be tested.")
    if slight := [result for result in ranked if result.verdict == "slightly curved"]:
        return Finding(
            "passed",
            f"So many rows reveal a slight curve for {_list_columns(slight)}, "
            "but it changes a typical row's odds by less than 10%.",
        )
    tested = [result for result in ranked if result.test.df]
    if not tested:
        return Finding("passed", f"The model already has the powers of {_list_columns(tests)} that this check adds.")
    subject = _list_columns(tested) if len(tested) == 1 else f"any of {format_count(len(tested), 'numeric feature')}"
    text = f"There is no clear evidence that the model misses a curve in the effect of {subject}."
    if powered := [result for result in ranked if result.feature.degree > 1 and not result.test.df]:
        text += f" It has powers of {_list_columns(powered)}."
    return Finding("passed", text)


def _list_columns(tests: Sequence[LinearityTest]) -> str:
    return format_list([quote_text(result.feature.column) for result in tests], _MAX_NAMED_FEATURES)


def explain_missing_statistic(result: LinearityTest) -> str:
    """Return why `result` has no χ², or "" if it has one."""
    if not math.isnan(result.test.chi2):
        return ""
    return "With its powers, the classes are separated." if result.is_separated else NUMERICAL_FAILURE_REASON


def _summarize_test(result: LinearityTest) -> str:
    """Return the text of the table's Finding column."""
    if reason := explain_missing_statistic(result):
        return reason
    if not result.test.df:
        return "has its powers"
    if result.is_separated:
        return f"{result.verdict}; the powers separate the classes, so p is rough"
    return result.verdict


def build_linearity_tables(problem: Problem, tests: Sequence[LinearityTest]) -> list[Block]:
    """Return the table of `tests`, or no block if there are none."""
    if not tests:
        return []
    ranked = sort_by_evidence(tests)
    columns = {
        "Numeric feature": [result.feature.column for result in ranked],
        "χ²": [result.test.chi2 if result.test.df else math.nan for result in ranked],
        "df": [result.test.df for result in ranked],
        "p-value": [result.test.p_value if result.test.df else math.nan for result in ranked],
        "Adjusted p": [result.adjusted_p_value for result in ranked],
        "Finding": [_summarize_test(result) for result in ranked],
    }
    formatters = {"χ²": build_fixed_formatter(2), "df": str, "p-value": format_p_value, "Adjusted p": format_p_value}
    note = (
        "The model takes the log-odds to change along a straight line in each feature that has no powers. Each row is "
        f"the {select_test_method(problem)} test for adding that feature's square and cube. The adjusted p allows for "
        "making several tests (Holm's method)."
    )
    return [TableBlock("Linearity tests", columns, formatters, note)]


def plot_linearity(problem: Problem, column: str, binned: BinnedLogOdds) -> Panel:
    """Plot the observed and the modelled log-odds along the feature `column`."""
    note = "The points should follow the line."
    if len(problem.dataset.features) > 1:
        note += " Both are adjusted for the other features."
    curve = (binned.curve_values, binned.curve_log_odds)
    bins = (binned.bin_centres, binned.observed, binned.half_widths, binned.case_counts)
    return plot_binned_log_odds(column, problem.dataset.label.names, curve, bins, note)
