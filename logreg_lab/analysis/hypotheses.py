"""Linear hypotheses about a model's features, and their χ² tests.

A hypothesis is a matrix L with one row per degree of freedom. It states that `L @ theta = 0`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from logreg_core.arrays import Floats
from logreg_core.hypotheses import ChiSquaredTest, compute_wald_statistic
from logreg_core.solvers.column_space import ColumnSpace
from logreg_core.solvers.profile import ProfileLikelihood
from logreg_core.solvers.warm_start import compute_likelihood_ratio_statistics
from logreg_lab.analysis.progress import collect_with_progress
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback
from logreg_lab.training.term_features import FeatureGroup, TermFeatures

type TestMethod = Literal["likelihood ratio", "penalised likelihood ratio", "robust Wald"]

SIGNIFICANCE_LEVEL = 0.05


def select_test_method(problem: Problem) -> TestMethod:
    """Return the test that is valid for the way in which `problem` is fitted."""
    if problem.model_config.firth:
        return "penalised likelihood ratio"
    if problem.dataset.is_sampled:
        return "robust Wald"
    return "likelihood ratio"


def compute_redundant_term_span(problem: Problem) -> ColumnSpace:
    """Express each term that was dropped as redundant as a linear combination of the model's terms."""
    terms, train = problem.terms, problem.train
    if not terms.dropped:
        return ColumnSpace.from_columns(train.X, train.X[:, :0])
    dropped_terms = replace(terms, factors=terms.dropped)
    return ColumnSpace.from_columns(train.X, dropped_terms.build_matrix(train.inputs))


def build_feature_hypotheses(problem: Problem) -> dict[FeatureGroup, Floats]:
    """Return the null hypothesis of no effect for each feature, and then for each interaction.

    Another feature's term that was dropped as redundant can replace a removed term. The hypothesis then has fewer
    rows than the feature has terms, and possibly none.
    """
    dataset = problem.dataset
    span = compute_redundant_term_span(problem)
    kept = TermFeatures.from_terms(dataset.features, problem.terms.factors)
    dropped = TermFeatures.from_terms(dataset.features, problem.terms.dropped)
    groups = [*((feature.column,) for feature in dataset.features), *dataset.pairs]
    return {
        group: span.build_hypothesis(removed=kept.find_terms_with(group), substitutes=dropped.find_terms_without(group))
        for group in groups
    }


def run_hypothesis_tests(
    problem: Problem, hypotheses: Sequence[Floats], progress: ProgressCallback | None = None
) -> list[ChiSquaredTest]:
    """Return a test of each of `hypotheses`. One with no rows gets χ² = 0 on 0 degrees of freedom."""
    testable = [hypothesis for hypothesis in hypotheses if len(hypothesis)]
    statistics = iter(collect_with_progress(_generate_statistics(problem, testable), len(testable), progress))
    return [ChiSquaredTest(next(statistics) if len(hypothesis) else 0.0, len(hypothesis)) for hypothesis in hypotheses]


def _generate_statistics(problem: Problem, hypotheses: Sequence[Floats]) -> Iterable[float]:
    """Return a lazy iterable of the χ² statistic of each of `hypotheses`."""
    train, fit = problem.train, problem.require_optimum()
    match select_test_method(problem):
        case "penalised likelihood ratio":
            profile = ProfileLikelihood(train.X, train.y, fit, weights=train.weights)
            return profile.compute_likelihood_ratio_statistics(hypotheses)
        case "robust Wald":
            return (compute_wald_statistic(fit, hypothesis) for hypothesis in hypotheses)
        case "likelihood ratio":
            return compute_likelihood_ratio_statistics(train.X, train.y, fit, hypotheses, weights=train.weights)
