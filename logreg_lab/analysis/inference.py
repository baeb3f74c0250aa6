"""Confidence intervals, p-values, feature tests and measures of fit for the exact optimum."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.inference import LikelihoodSummary, WaldInference, compute_variance_inflation
from logreg_core.naming import format_list
from logreg_core.solvers.multistart import count_starts, estimate_minimisation_nanoseconds, is_penalty_dominant
from logreg_core.solvers.profile import ProfileLikelihood
from logreg_lab.analysis.hypotheses import build_feature_hypotheses, run_hypothesis_tests
from logreg_lab.analysis.progress import collect_with_progress
from logreg_lab.analysis.validity import explain_missing_likelihood, explain_missing_standard_errors
from logreg_lab.formatting import quote_text
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback
from logreg_lab.training.term_features import FeatureGroup

MAX_FAST_NANOSECONDS = 1.5e9  # the app runs slower tests only on request
# The estimated time of one warm-started refit is linear in the rows and cells, plus a cubic term for the solve.
_REFIT_NANOSECONDS_PER_ROW = 60
_REFIT_NANOSECONDS_PER_CELL = 6
_PROFILE_SEARCHES_PER_TERM = 3  # two interval bounds and one test
SEVERAL_PEAKS_REASON = (
    "The penalised likelihood can have several peaks, and searches from different starting points did not agree."
)


@dataclass(frozen=True, eq=False)
class InferenceResult:
    """The statistics of a model. A field is None if it is not valid for the model, or was not requested."""

    intervals: Floats | None = None  # shape (parameters, 2): the 95% bounds, with NaN for one that is withheld
    p_values: Floats | None = None  # one per parameter
    tests: dict[FeatureGroup, ChiSquaredTest] | None = None  # one per feature, then one per interaction
    likelihood: LikelihoodSummary | None = None
    variance_inflation: Floats | None = None  # one per term


def compute_inference(
    problem: Problem, include_tests: bool = True, progress: ProgressCallback | None = None
) -> InferenceResult:
    """Compute every statistic that is valid for the optimum of `problem`. Raise InputError if there is no optimum.

    With `include_tests` false, skip what needs refitting: the feature tests, and Firth's intervals and p-values.
    """
    fit, train = problem.require_optimum(), problem.train
    result = InferenceResult(likelihood=compute_likelihood_measures(problem))
    if explain_missing_standard_errors(problem) or fit.standard_errors is None:
        return result
    result = replace(result, variance_inflation=compute_variance_inflation(train.X, weights=train.weights))
    if problem.model_config.firth:
        return _add_profile_inference(result, problem, progress) if include_tests else result

    wald = WaldInference(fit.theta, fit.standard_errors)
    result = replace(result, intervals=np.column_stack([wald.low, wald.high]), p_values=wald.p_values)
    if not include_tests:
        return result
    hypotheses = build_feature_hypotheses(problem)
    tests = run_hypothesis_tests(problem, list(hypotheses.values()), progress)
    return replace(result, tests=dict(zip(hypotheses, tests, strict=True)))


def _add_profile_inference(
    result: InferenceResult, problem: Problem, progress: ProgressCallback | None
) -> InferenceResult:
    """Return `result` with intervals, p-values and feature tests from the profile of Firth's penalised likelihood."""
    fit, train = problem.require_optimum(), problem.train
    parameter_count = len(fit.theta)
    profile = ProfileLikelihood(train.X, train.y, fit, weights=train.weights)
    hypotheses = build_feature_hypotheses(problem)
    # A feature with a single parameter reuses that parameter's statistic, which saves a refit.
    joint_hypotheses = {group: matrix for group, matrix in hypotheses.items() if np.count_nonzero(matrix) > 1}
    parameter_hypotheses = np.eye(parameter_count)[:, None]
    statistics = profile.compute_likelihood_ratio_statistics([*parameter_hypotheses, *joint_hypotheses.values()])

    bound_count = 2 * parameter_count
    total = bound_count + parameter_count + len(joint_hypotheses)
    values = collect_with_progress(chain(profile.generate_interval_bounds(), statistics), total, progress)
    bounds, parameter_statistics, joint_statistics = np.split(
        np.array(values), [bound_count, bound_count + parameter_count]
    )
    statistic_by_group = dict(zip(joint_hypotheses, joint_statistics, strict=True))

    tests = {}
    for group, matrix in hypotheses.items():
        chi2 = statistic_by_group.get(group, parameter_statistics[matrix.any(axis=0)].sum())
        tests[group] = ChiSquaredTest(float(chi2), len(matrix))
    p_values = np.array([ChiSquaredTest(chi2, 1).p_value for chi2 in parameter_statistics])
    return replace(result, intervals=bounds.reshape(-1, 2), p_values=p_values, tests=tests)


def compute_likelihood_measures(problem: Problem) -> LikelihoodSummary | None:
    """Return the deviance, AIC, BIC and R² of the optimum, or None if they are not valid for `problem`."""
    if explain_missing_likelihood(problem):
        return None
    return LikelihoodSummary.from_fit(problem.require_optimum(), problem.train.y, weights=problem.train.weights)


def is_inference_fast(problem: Problem) -> bool:
    """Return whether the refits of `compute_inference` are estimated to take under `MAX_FAST_NANOSECONDS`."""
    return _estimate_refit_nanoseconds(problem) < MAX_FAST_NANOSECONDS


def _estimate_refit_nanoseconds(problem: Problem) -> float:
    """Return the approximate time of the refits in `compute_inference`, or 0 if it needs none."""
    dataset = problem.dataset
    if explain_missing_standard_errors(problem) or dataset.is_sampled:
        return 0  # there are no tests, or Wald tests, which need no refit
    row_count, term_count = len(problem.train.y), len(problem.terms.factors)
    test_count = len(dataset.features) + len(dataset.pairs)
    if problem.model_config.firth:
        fit = problem.require_optimum()
        start_count = count_starts(fit, row_count) if is_penalty_dominant(fit, problem.train.case_count) else 1
        search_count = _PROFILE_SEARCHES_PER_TERM * term_count + test_count
        return search_count * start_count * estimate_minimisation_nanoseconds(row_count, term_count)
    row_nanoseconds = _REFIT_NANOSECONDS_PER_ROW + _REFIT_NANOSECONDS_PER_CELL * term_count
    return test_count * (row_count * row_nanoseconds + term_count**3)


def describe_withheld_ends(problem: Problem, inference: InferenceResult) -> str:
    """Return a sentence that names the interval ends that are withheld and gives the reason, or "" if none is."""
    if inference.intervals is None:
        return ""
    names = [*map(quote_text, problem.terms.names), "b"]
    withheld_ends = [
        f"the {('lower', 'upper')[side]} end for {names[index]}"
        for index, side in np.argwhere(np.isnan(inference.intervals))
    ]
    if not withheld_ends:
        return ""
    return f"Withheld from the 95% intervals: {format_list(withheld_ends)}. {SEVERAL_PEAKS_REASON}"
