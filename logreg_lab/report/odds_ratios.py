"""The table of crude and adjusted odds ratios, its forest plot, and a sentence on how to read them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.analysis.amounts import parse_amount
from logreg_lab.analysis.contrasts import LogOddsRatio
from logreg_lab.analysis.effects import FeatureEffect
from logreg_lab.analysis.hypotheses import select_test_method
from logreg_lab.analysis.inference import SEVERAL_PEAKS_REASON, InferenceResult, compute_inference
from logreg_lab.analysis.odds_ratios import (
    Comparison,
    FeatureOddsRatios,
    apply_amounts,
    compute_odds_ratios,
    is_adjusted_crude,
)
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_number, quote_text, truncate_text
from logreg_lab.plots.effects import plot_odds_ratios
from logreg_lab.plots.panel import join_notes
from logreg_lab.report.blocks import Block, TableBlock, TextBlock
from logreg_lab.report.feature_importance import sort_by_importance
from logreg_lab.report.inputs import CRUDE_FITTING_MESSAGE, TESTING_MESSAGE, ReportInputs, TaskRunner
from logreg_lab.report.number_formats import format_p_statement, format_ratio_with_interval, format_short_p_value
from logreg_lab.training.problem import Problem
from logreg_lab.training.term_features import format_feature_group

TABLE_NAME = "Odds ratios"
_REFERENCE_TEXT = "Reference"
_MISSING_TEXT = "—"
_AMOUNT_DIGITS = 10
_MAX_LISTED_FEATURES = 6
_MAX_NAME_LENGTH = 24  # of a unit, or of a feature that is named in another's row


@dataclass(frozen=True, eq=False)
class OddsRatioAnalysis:
    """A model's odds ratios per the user's amounts, with the problem and the inference that they come from."""

    problem: Problem
    inference: InferenceResult
    features: list[FeatureOddsRatios]
    unused_amount_notes: list[str]

    @property
    def rows(self) -> list[tuple[FeatureOddsRatios, Comparison]]:
        """Each comparison with its feature, in the order of the table."""
        return [(ratios, comparison) for ratios in self.features for comparison in ratios.comparisons]

    @property
    def has_crude_column(self) -> bool:
        """Whether crude models were fitted, and are not the model itself."""
        is_fitted = any(comparison.crude or ratios.no_crude_reason for ratios, comparison in self.rows)
        return is_fitted and not is_adjusted_crude(self.problem)

    @property
    def adjusted_title(self) -> str:
        """What the model's own odds ratios are called."""
        if self.problem.model_config.is_penalized:
            return "Penalised odds ratio"
        return "Odds ratio" if is_adjusted_crude(self.problem) else "Adjusted odds ratio"


def run_odds_ratio_analysis(
    inputs: ReportInputs, run_task: TaskRunner, include_refits: bool = True
) -> OddsRatioAnalysis:
    """Return the odds ratios of the exact fit. Raise `InputError` if there is none."""
    problem = inputs.problem
    inference = run_task(compute_inference, problem, include_refits, slot="current", description=TESTING_MESSAGE)
    features = run_task(
        compute_odds_ratios, problem, inference, include_refits, slot="current", description=CRUDE_FITTING_MESSAGE
    )
    amounts, notes = {}, []
    scalable_columns = {ratios.feature.column for ratios in features if ratios.is_scalable}
    for column, text in dict(inputs.source.column_config.resolve_columns(inputs.table).per).items():
        try:
            amounts[column] = parse_amount(column, text)
        except InputError as error:  # a link or a parameters file can hold any text
            notes.append(f"{error} It is not used.")
        if column not in scalable_columns:
            notes.append(f"The amount for {quote_text(column)} is not used, as the table has no ratio per unit of it.")
    return OddsRatioAnalysis(problem, inference, apply_amounts(features, amounts), notes)


def build_odds_ratio_table(analysis: OddsRatioAnalysis) -> TableBlock:
    """Return the table, with a group of rows for each feature and a row for the test of each interaction."""
    rows = analysis.rows
    tests = {group: test for group, test in (analysis.inference.tests or {}).items() if len(group) > 1 and test.df}
    blanks = [""] * len(tests)
    columns = {
        "Variable": [*(ratios.feature.column for ratios, _ in rows), *map(format_feature_group, tests)],
        "Level or unit": [*(_describe_comparison(*row) for row in rows), *["interaction"] * len(tests)],
        "Events / n": [*("{:,} / {:,}".format(*row.counts) if row.counts else "" for _, row in rows), *blanks],
    }
    if analysis.has_crude_column:
        title = _add_interval_title("Crude odds ratio", [row.crude for _, row in rows])
        columns[title] = [*("" if row.partner_label else _format_cell(row, row.crude) for _, row in rows), *blanks]
    title = _add_interval_title(analysis.adjusted_title, [row.adjusted for _, row in rows])
    columns[title] = [*(_format_cell(row, row.adjusted) for _, row in rows), *blanks]
    p_values = [row.adjusted.p_value if row.adjusted else math.nan for _, row in rows]
    p_values += [test.p_value for test in tests.values()]
    if not np.isnan(p_values).all():
        columns["p-value"] = [format_short_p_value(p_value) for p_value in p_values]

    csv_columns: dict[str, list[Any]] = {name: columns[name] for name in ("Variable", "Level or unit")}
    csv_columns |= {name: [*values, *[None] * len(tests)] for name, values in _collect_numbers(analysis).items()}
    note = " ".join(_generate_notes(analysis))
    return TableBlock(TABLE_NAME, columns, note=note, is_grouped=True, csv_columns=csv_columns | {"p-value": p_values})


def _collect_numbers(analysis: OddsRatioAnalysis) -> dict[str, list[Any]]:
    """Return the counts, the ratios and their bounds at full precision, with None for an empty cell."""
    rows = [comparison for _, comparison in analysis.rows]
    columns: dict[str, list[Any]] = {
        "Events": [row.counts.events if row.counts else None for row in rows],
        "n": [row.counts.total if row.counts else None for row in rows],
    }
    estimates = {"Crude odds ratio": [row.crude for row in rows]} if analysis.has_crude_column else {}
    estimates[analysis.adjusted_title] = [row.adjusted for row in rows]
    for title, column in estimates.items():
        for index, suffix in enumerate(("", ", lower 95% limit", ", upper 95% limit")):
            columns[title + suffix] = [estimate.ratios[index] if estimate else None for estimate in column]
    return columns


def _add_interval_title(title: str, estimates: list[LogOddsRatio | None]) -> str:
    return f"{title} (95% CI)" if any(estimate and estimate.has_interval for estimate in estimates) else title


def _format_cell(comparison: Comparison, estimate: LogOddsRatio | None) -> str:
    if comparison.is_reference:
        return _REFERENCE_TEXT
    return format_ratio_with_interval(*estimate.ratios) if estimate else _MISSING_TEXT


def _format_amount(ratios: FeatureOddsRatios) -> str:
    """Return the amount of a "line" with the unit that its cells had, such as `10 kg`."""
    amount = format_number(ratios.display_factor * ratios.amount, _AMOUNT_DIGITS)
    if ratios.feature.percent:
        return f"{amount}%"
    return f"{amount} {truncate_text(ratios.feature.unit or '', _MAX_NAME_LENGTH)}".rstrip()


def _get_reference_label(ratios: FeatureOddsRatios) -> str:
    return next(comparison.label for comparison in ratios.comparisons if comparison.is_reference)


def _describe_comparison(ratios: FeatureOddsRatios, comparison: Comparison, names_reference: bool = False) -> str:
    """Return a phrase such as `per 10`, `west`, or `west vs east at sex = f`."""
    text = comparison.label
    if ratios.shape == "line":
        text = f"per {_format_amount(ratios)}"
    elif names_reference or comparison.partner_label:
        text += f" vs {_get_reference_label(ratios)}"
    if comparison.partner_label:
        text += f" at {truncate_text(ratios.partners[0], _MAX_NAME_LENGTH)} = {comparison.partner_label}"
    return text


def _list_names(features: list[FeatureOddsRatios]) -> str:
    return format_list([quote_text(ratios.feature.column) for ratios in features], max_items=_MAX_LISTED_FEATURES)


def _generate_notes(analysis: OddsRatioAnalysis) -> Iterator[str]:
    """Yield the sentences under the table: what its columns mean, and why any figure is missing."""
    problem = analysis.problem
    size = problem.train.describe_size("training" if problem.holdout else "")
    yield f"The table describes {size}. An event is {quote_text(problem.dataset.label.names[1])}."
    if problem.dataset.is_sampled:
        yield "The counts are unweighted."
    if analysis.has_crude_column:
        yield "A crude ratio comes from that feature alone."
    if problem.model_config.is_penalized:
        yield "A penalised ratio comes from the whole model, and is shrunk towards 1, so it has no interval."
    elif not is_adjusted_crude(problem):
        yield "An adjusted ratio holds the other features fixed."
    if analysis.inference.p_values is not None and analysis.has_crude_column:
        yield "The p-value belongs to the adjusted ratio."
    if any(estimate and estimate.has_interval for _, row in analysis.rows for estimate in (row.crude, row.adjusted)):
        yield "CI is confidence interval."
    if curves := [ratios for ratios in analysis.features if ratios.shape == "curve"]:
        yield f"With powers there is no single ratio for {_list_names(curves)}, so the rows compare typical values."
        yield from _describe_overall_tests(analysis, curves)
    yield from explain_missing_odds_ratios(analysis)


def _describe_overall_tests(analysis: OddsRatioAnalysis, features: list[FeatureOddsRatios]) -> Iterator[str]:
    """Yield a sentence with the test of all the terms of each of `features`, if the model has tests."""
    tests = analysis.inference.tests or {}
    results = [
        f"{format_p_statement(test.p_value)} for {quote_text(ratios.feature.column)}"
        for ratios in features
        if (test := tests.get((ratios.feature.column,))) and test.df and not math.isnan(test.p_value)
    ]
    if results:
        listed = format_list(results, max_items=len(results))
        yield f"The {select_test_method(analysis.problem)} test of all of a feature's terms gives {listed}."


def explain_missing_odds_ratios(analysis: OddsRatioAnalysis) -> Iterator[str]:
    """Yield the reason for each odds ratio or interval that is missing although the model has others."""
    features = analysis.features
    if interacting := [ratios for ratios in features if ratios.partners]:
        yield (
            f"There is no single adjusted ratio for {_list_names(interacting)}, because an interaction makes each "
            "effect depend on another feature."
        )
    yield from _explain_dropped_terms(analysis)
    for reason in dict.fromkeys(ratios.no_crude_reason for ratios in features if ratios.no_crude_reason):
        failed = [ratios for ratios in features if ratios.no_crude_reason == reason]
        yield f"There is no crude ratio for {_list_names(failed)}. {reason}"
    if analysis.problem.model_config.firth and analysis.inference.intervals is not None:
        estimates = [estimate for _, row in analysis.rows for estimate in (row.crude, row.adjusted) if estimate]
        if any(math.isnan(estimate.p_value) for estimate in estimates):
            yield "A ratio that combines several weights of Firth's fit has no profile interval."
        if any(math.isnan(estimate.low + estimate.high) and estimate.p_value >= 0 for estimate in estimates):
            yield f"An end of an interval is withheld. {SEVERAL_PEAKS_REASON}"


def _explain_dropped_terms(analysis: OddsRatioAnalysis) -> Iterator[str]:
    """Yield sentences that name the terms without an adjusted ratio, and the features that absorb their effects."""
    columns_by_term = {
        row.input_name or ratios.feature.column: ratios.feature.column
        for ratios, row in analysis.rows
        if not (ratios.partners or row.is_reference or row.adjusted)
    }
    if not columns_by_term:
        return
    terms = analysis.problem.terms
    kept_names = {terms.input_names[term[0]] for term in terms.factors if len(term) == 1}
    dropped = [quote_text(name) for name in columns_by_term if name not in kept_names]
    yield f"The model leaves out {format_list(dropped, _MAX_LISTED_FEATURES)}, which other terms determine."
    if undetermined := [quote_text(name) for name in columns_by_term if name in kept_names]:
        yield f"It then cannot compare {format_list(undetermined, _MAX_LISTED_FEATURES)} with the reference level."
    absorbing = [
        ratios
        for ratios in analysis.features
        if ratios.is_collinear and ratios.feature.column not in columns_by_term.values()
    ]
    if absorbing:
        yield f"The adjusted ratios of {_list_names(absorbing)} therefore include the effect of what is left out."


def build_forest_plot(analysis: OddsRatioAnalysis) -> list[Block]:
    """Return a plot of the model's odds ratios in the table's units, or no block if it has none."""
    names, estimates = [], []
    for ratios, comparison in analysis.rows:
        if comparison.adjusted:
            names.append((ratios.feature.column, _describe_comparison(ratios, comparison, names_reference=True)))
            estimates.append(comparison.adjusted)
    if not estimates:
        return []
    log_ratios = np.array([[estimate.log_ratio, estimate.low, estimate.high] for estimate in estimates])
    texts = [format_ratio_with_interval(*estimate.ratios) for estimate in estimates]
    has_intervals = any(estimate.has_interval for estimate in estimates)
    note = join_notes(
        "At 1, a feature makes no difference to the odds.",
        "Each line is a 95% interval: if it crosses 1, the data cannot say whether the odds rise or fall."
        if has_intervals
        else "",
    )
    return [plot_odds_ratios(f"{analysis.adjusted_title}s", names, log_ratios, texts, note)]


def build_reading_example(analysis: OddsRatioAnalysis, effects: list[FeatureEffect]) -> list[Block]:
    """Return a sentence that reads out an odds ratio of the most important feature that has one, or else no block."""
    ranks = {effect.feature.column: rank for rank, effect in enumerate(sort_by_importance(effects, analysis.inference))}
    for ratios, row in sorted(analysis.rows, key=lambda entry: ranks[entry[0].feature.column]):
        if row.adjusted is None or ratios.partners:
            continue
        name, outcome = quote_text(ratios.feature.column), quote_text(analysis.problem.dataset.label.names[1])
        ratio = format_ratio_with_interval(*row.adjusted.ratios).partition(" (")[0]
        if ratios.shape == "line":
            text = f"Each increase of {_format_amount(ratios)} in {name} multiplies the odds of {outcome} by {ratio}"
        else:
            level, reference = truncate_text(row.label), truncate_text(_get_reference_label(ratios))
            text = f"Where {name} is {level}, the odds of {outcome} are {ratio} times those where it is {reference}"
        condition = ", if the other features stay the same" if len(analysis.features) > 1 else ""
        return [TextBlock(f"{text}{condition}.")]
    return []
