"""Blocks for the coefficient table, variance inflation and the measures of fit."""

import math
from typing import Any

import numpy as np

from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.inference import LikelihoodSummary
from logreg_core.naming import format_list
from logreg_core.polynomial import Term
from logreg_lab.analysis.inference import InferenceResult, describe_withheld_ends
from logreg_lab.analysis.validity import explain_missing_likelihood, explain_missing_standard_errors
from logreg_lab.data.schema import get_input_indices
from logreg_lab.formatting import format_number, quote_text
from logreg_lab.report.blocks import Block, Metric, MetricsBlock, TableBlock, TextBlock
from logreg_lab.report.model_description import describe_fit_method
from logreg_lab.report.number_formats import (
    Formatter,
    build_fixed_formatter,
    format_chi_squared,
    format_coefficient,
    format_p_value,
)
from logreg_lab.training.problem import Problem
from logreg_lab.training.terms import PRIME_NOTE

INTERCEPT_LABEL = "intercept (b)"
NULL_DEVIANCE_LABEL = "Null deviance"
_HIGH_VARIANCE_INFLATION = 5  # the usual rule of thumb
_MIN_REFERENCE_SHARE = 1e-9  # a level with a smaller share of the training rows has none
_MAX_LISTED_INFLATED_TERMS = 4
_MAX_LISTED_DROPPED_TERMS = 2
_LOWER_LIMIT_TITLE, _UPPER_LIMIT_TITLE = "Lower 95% limit", "Upper 95% limit"
_COLUMN_FORMATTERS: dict[str, Formatter] = {
    "Coefficient": format_coefficient,
    "Standard error": format_coefficient,
    _LOWER_LIMIT_TITLE: format_coefficient,
    _UPPER_LIMIT_TITLE: format_coefficient,
    "p-value": format_p_value,
    "VIF": build_fixed_formatter(2),
}


def build_coefficient_blocks(problem: Problem, inference: InferenceResult) -> list[Block]:
    """Return the coefficient table, a note on any dropped terms, and the measures of fit."""
    return [
        TextBlock("Coefficients", "heading"),
        build_coefficient_table(problem, inference),
        *_build_dropped_term_note(problem),
        *build_goodness_of_fit_blocks(problem, inference),
    ]


def build_withheld_notice(problem: Problem) -> list[Block]:
    """Return a notice of why standard errors are withheld, or no block if they are valid."""
    reason = explain_missing_standard_errors(problem)
    if not reason:
        return []
    text = f"The model's standard errors, p-values and intervals are withheld. {reason}"
    if problem.model_config.is_penalized:
        text += " Set λ to 0 to see them."
    return [TextBlock(text, "info")]


def build_coefficient_table(problem: Problem, inference: InferenceResult) -> TableBlock:
    """Return a table with a row for each parameter, and only the columns that are valid for the model."""
    fit, intervals = problem.require_optimum(), inference.intervals
    columns: dict[str, Any] = {"Term": [*problem.terms.names, INTERCEPT_LABEL]}
    references = _list_reference_levels(problem)
    if any(references):
        columns["Compared with"] = [*references, ""]
    columns["Coefficient"] = fit.theta
    if not explain_missing_standard_errors(problem):
        columns["Standard error"] = fit.standard_errors
    if intervals is not None:
        columns[_LOWER_LIMIT_TITLE], columns[_UPPER_LIMIT_TITLE] = intervals.T
    if inference.p_values is not None:
        columns["p-value"] = inference.p_values
    if inference.variance_inflation is not None and len(fit.w) > 1:
        columns["VIF"] = np.append(inference.variance_inflation, math.nan)
    formatters = {name: formatter for name, formatter in _COLUMN_FORMATTERS.items() if name in columns}
    note = _describe_coefficient_table(problem, inference, has_vif_column="VIF" in columns)
    return TableBlock("Coefficients", columns, formatters, note)


def _list_reference_levels(problem: Problem) -> list[str]:
    """Return, for each term, the levels that it is compared with, or "" unless it is one level of a category.

    They are the category's levels that have training rows but no term.
    """
    factors, features = problem.terms.factors, problem.dataset.features
    input_indices = get_input_indices(features)
    reference_by_term: dict[Term, str] = {}
    for feature in features:
        if not feature.levels:
            continue
        level_terms = [(index,) for index in input_indices[feature.column]]
        means = problem.ranges.mean[input_indices[feature.column]]
        shares = [1 - means.sum(), *means]
        references = [
            level
            for level, share, term in zip(feature.levels, shares, [None, *level_terms], strict=True)
            if share > _MIN_REFERENCE_SHARE and term not in factors
        ]
        reference_by_term |= dict.fromkeys(level_terms, " or ".join(references))
    return [reference_by_term.get(term, "") for term in factors]


def _describe_coefficient_table(problem: Problem, inference: InferenceResult, has_vif_column: bool) -> str:
    """Return the note under the coefficient table: the fit method, and how to read the columns that are present."""
    sentences = [
        f"From {describe_fit_method(problem)} on {problem.train.describe_size('training')}.",
        "A coefficient is a weight w: the change in the log-odds when its term rises by 1.",
    ]
    if inference.intervals is not None and problem.model_config.firth:
        sentences.append("The 95% limits and the p-values come from the profile of the penalised likelihood.")
    if withheld_ends := describe_withheld_ends(problem, inference):
        sentences.append(withheld_ends)
    if problem.dataset.is_sampled and not explain_missing_standard_errors(problem):
        sentences.append("The standard errors are robust ones, for sampling weights.")
    if has_vif_column:
        sentences.append("VIF is 1 for a term that is unrelated to the others, and grows as they overlap with it.")
    if problem.dataset.pairs:
        sentences.append("An interacting feature's own term is its effect where the other is 0 or at its reference.")
    if problem.terms.has_scaled_inputs:
        sentences.append(PRIME_NOTE)
    return " ".join(sentences)


def _build_dropped_term_note(problem: Problem) -> list[Block]:
    """Return a note on the terms that were dropped as redundant, or no block if there are none."""
    notes = problem.dropped_term_notes
    if not notes:
        return []
    text = f"Left out, as they add nothing: {' '.join(notes[:_MAX_LISTED_DROPPED_TERMS])}"
    if len(notes) > _MAX_LISTED_DROPPED_TERMS:
        text += f" And {len(notes) - _MAX_LISTED_DROPPED_TERMS} more like those."
    return [TextBlock(text, "note")]


def build_collinearity_warning(problem: Problem, inference: InferenceResult) -> list[Block]:
    """Return a warning that names the terms with a high variance inflation factor, or no block if there are none."""
    vif, terms = inference.variance_inflation, problem.terms
    if vif is None or vif.max() < _HIGH_VARIANCE_INFLATION:
        return []
    worst, *others = (index for index in np.argsort(-vif) if vif[index] >= _HIGH_VARIANCE_INFLATION)
    sentences = [
        f"{quote_text(terms.names[worst])} carries much the same information as other terms: its variance inflation "
        f"(VIF) is {format_number(vif[worst], 3)}, which makes its standard error "
        f"{format_number(math.sqrt(vif[worst]), 2)} times as large."
    ]
    if others:
        names = format_list([quote_text(terms.names[index]) for index in others], max_items=_MAX_LISTED_INFLATED_TERMS)
        sentences.append(f"The VIF is over {_HIGH_VARIANCE_INFLATION} for {names} too.")
    worst_input = terms.factors[worst][0]
    if any(len(term) > 1 and worst_input in term for term in terms.factors):
        sentences.append(
            "That is normal for powers and interactions, so rely on the odds ratios and plots rather than the weights."
        )
    else:
        sentences.append("Predictions are not harmed, but the data cannot say which of these features is responsible.")
    return [TextBlock(" ".join(sentences), "warning")]


def build_likelihood_metrics(likelihood: LikelihoodSummary) -> list[Metric]:
    """Return the deviance, the information criteria and the pseudo-R² values as metrics."""
    two_decimals, three_decimals = build_fixed_formatter(2), build_fixed_formatter(3)
    return [
        Metric("Deviance", likelihood.deviance, two_decimals, "misfit; lower is better"),
        Metric(NULL_DEVIANCE_LABEL, likelihood.null_deviance, two_decimals, "misfit with no features"),
        Metric("AIC", likelihood.aic, two_decimals, "penalises extra terms"),
        Metric("BIC", likelihood.bic, two_decimals, "penalises them more"),
        Metric("McFadden's R²", likelihood.mcfadden_r2, three_decimals, "share of misfit removed"),
        Metric("Nagelkerke's R²", likelihood.nagelkerke_r2, three_decimals, "0 is none, 1 is perfect"),
    ]


def build_goodness_of_fit_blocks(problem: Problem, inference: InferenceResult) -> list[Block]:
    """Return the test against the intercept-only model with the measures of fit, or the reason why there are none."""
    likelihood = inference.likelihood
    if likelihood is None:
        return [TextBlock(f"Deviance, AIC, BIC and R² are left out. {explain_missing_likelihood(problem)}", "info")]
    test = ChiSquaredTest(max(0.0, likelihood.null_deviance - likelihood.deviance), likelihood.parameter_count - 1)
    title = f"The whole model, against one with no features: {format_chi_squared(test)}"
    return [MetricsBlock("Measures of fit", title, build_likelihood_metrics(likelihood))]
