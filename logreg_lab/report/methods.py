"""The methods paragraph that accompanies the table of odds ratios in a manuscript."""

from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

from logreg_core.naming import format_list
from logreg_lab.analysis.hypotheses import TestMethod, select_test_method
from logreg_lab.analysis.odds_ratios import count_cases, is_adjusted_crude
from logreg_lab.analysis.validity import explain_missing_standard_errors
from logreg_lab.data.cells.words import BLANK_LEVEL
from logreg_lab.data.schema import get_input_indices
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.report.model_description import quote_feature_group
from logreg_lab.report.odds_ratios import OddsRatioAnalysis
from logreg_lab.training.problem import Problem

_MAX_LISTED_NAMES = 12
_INTERVAL_SENTENCES: dict[TestMethod, str] = {
    "likelihood ratio": "Confidence intervals and two-sided p-values are from Wald's method.",
    "penalised likelihood ratio": "Confidence intervals and p-values are from the profile penalised likelihood.",
    "robust Wald": "Confidence intervals and two-sided p-values are from Wald's method, with robust (HC0) standard "
    "errors that take no account of strata or clusters.",
}


def describe_methods(analysis: OddsRatioAnalysis) -> str:
    """Return a paragraph on the outcome, the rows, the estimators and the intervals of `analysis`."""
    problem = analysis.problem
    sentences = [
        *_describe_rows(problem),
        *_describe_models(analysis),
        *_describe_intervals(analysis),
        f"The analysis used {get_program_name()}.",
    ]
    return " ".join(sentences)


def get_program_name() -> str:
    """Return the program's name, with its version if the package is installed."""
    try:
        return f"Logistic Regression Lab {version('logreg-lab')}"
    except PackageNotFoundError:  # running from a checkout that is not installed
        return "Logistic Regression Lab"


def _describe_rows(problem: Problem) -> Iterator[str]:
    """Yield sentences on the outcome, and on the observations that were used, excluded, held out or filled in."""
    dataset, train = problem.dataset, problem.train
    outcome = quote_text(dataset.label.column)
    if dataset.groups is None:
        negative, positive = map(quote_text, dataset.label.classes)
        outcome += f" ({positive} versus {negative})"
    yield (
        f"We modelled {outcome} by logistic regression, in {format_count(train.case_count, 'observation')} "
        f"with {format_count(count_cases(train).events, 'event')}."
    )
    if train.has_frequency_weights:
        yield f"They were grouped in {format_count(train.table_row_count, 'row')} and treated as independent."
    elif train.has_sampling_weights:
        yield f"The observations had the sampling weights in {quote_text(*dataset.grouping.values())}."
    if dataset.rows_dropped:
        yield f"We excluded {format_count(dataset.rows_dropped, 'row')} with a missing, unusable or excluded value."
    if problem.holdout:
        holdout_size = format_count(problem.holdout.case_count, "observation")
        yield f"We held out another {holdout_size}, at random within each class."
    if dataset.filled is not None:
        indices, has_blanks = get_input_indices(dataset.features), dataset.filled.any(axis=0)
        numeric_columns = (feature.column for feature in dataset.features if not feature.levels)
        if names := [quote_text(column) for column in numeric_columns if has_blanks[indices[column].start]]:
            yield (
                f"Missing values of {format_list(names, max_items=_MAX_LISTED_NAMES)} were replaced by the median, "
                "and the analysis treats them as observed."
            )
        if any(BLANK_LEVEL in (feature.levels or ()) for feature in dataset.features):
            yield "A missing category was treated as a level of its own."


def _describe_models(analysis: OddsRatioAnalysis) -> Iterator[str]:
    """Yield sentences on the terms of the crude and the adjusted models, and on how they were fitted."""
    problem = analysis.problem
    config = problem.model_config
    if not is_adjusted_crude(problem):
        kind = "penalised" if config.is_penalized else "adjusted"
        yield (
            f"Crude odds ratios are from a separate model of each feature, and {kind} odds ratios from one model of "
            "all the features in the table, on the same observations."
        )
    if config.degree > 1:
        yield f"The model had the powers and products of the numeric features up to degree {config.degree}."
    input_indices = get_input_indices(problem.dataset.features)
    for column in problem.dataset.powers:
        # A feature with few distinct values has a lower degree than was requested.
        degree = max(term.count(input_indices[column].start) for term in problem.terms.factors)
        if degree > config.degree:
            yield f"{quote_text(column)} entered as a polynomial of degree {degree}."
    if pairs := [quote_feature_group(pair) for pair in problem.dataset.pairs]:
        noun = "interactions" if len(pairs) > 1 else "interaction"
        yield f"The model included the {noun} {format_list(pairs, max_items=_MAX_LISTED_NAMES)}."
    if problem.terms.dropped:
        yield f"We omitted {format_count(len(problem.terms.dropped), 'term')} because of exact collinearity."
    if config.is_penalized:
        penalties = [
            f"an {name} penalty of λ = {value:g} ({formula})"
            for name, value, formula in (("L1", config.l1, "λ Σ |w|"), ("L2", config.l2, "λ/2 Σ w²"))
            if value
        ]
        scaling = "no" if config.scaling == "none" else config.scaling
        yield (
            f"The full model minimised the negative log-likelihood plus {format_list(penalties)}, "
            f"with {scaling} scaling. The crude models had no penalty."
        )
    else:
        estimator = "Firth's penalised likelihood" if config.firth else "maximum likelihood"
        yield f"Estimation was by {estimator}{', with those weights' if problem.dataset.is_sampled else ''}."


def _describe_intervals(analysis: OddsRatioAnalysis) -> Iterator[str]:
    """Yield sentences on how the intervals and p-values were computed, or why there are none."""
    problem = analysis.problem
    method = select_test_method(problem)
    if problem.model_config.is_penalized:
        errors = ", with robust (HC0) standard errors" if problem.dataset.is_sampled else ""
        yield f"Only the crude ratios have confidence intervals, from Wald's method{errors}."
    elif reason := explain_missing_standard_errors(problem):
        yield f"The model has no confidence intervals or p-values. {reason}"
    else:
        yield _INTERVAL_SENTENCES[method]
        if problem.dataset.pairs:
            yield f"The p-value of an interaction is from a {method} test of all its terms."
