"""The log odds ratio between two rows of inputs, under the full model or under a crude model of one feature."""

import math
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from logreg_core import Fit
from logreg_core.arrays import Floats
from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.inference import WaldInference
from logreg_core.polynomial import Term, expand_terms
from logreg_core.scaling import Scaler
from logreg_core.solvers.profile import ProfileLikelihood
from logreg_lab.analysis.inference import InferenceResult
from logreg_lab.training.optimum import fit_optimum
from logreg_lab.training.problem import Problem
from logreg_lab.training.terms import Terms


@dataclass(frozen=True)
class LogOddsRatio:
    """A log odds ratio with its 95% bounds and its p-value, each of which is NaN if it is not available."""

    log_ratio: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan

    def scale(self, factor: float) -> LogOddsRatio:
        """Return the estimate for a difference that is `factor` times as large."""
        low, high = (self.low, self.high) if factor > 0 else (self.high, self.low)
        return LogOddsRatio(factor * self.log_ratio, factor * low, factor * high, self.p_value)

    @property
    def has_interval(self) -> bool:
        """Whether at least one bound is available."""
        return not (math.isnan(self.low) and math.isnan(self.high))

    @property
    def ratios(self) -> tuple[float, float, float]:
        """The odds ratio, followed by its lower and upper bound. One that overflows is infinite."""
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp([self.log_ratio, self.low, self.high]).tolist()
        return ratio, low, high


@dataclass(frozen=True, eq=False)
class ContrastModel:
    """A fit, with what is needed to estimate a contrast: a weighted sum of its weights."""

    terms: Terms
    fit: Fit
    has_wald_intervals: bool
    profile: InferenceResult | None = None  # of Firth's fit

    @classmethod
    def from_problem(cls, problem: Problem, inference: InferenceResult) -> ContrastModel:
        """Return the full model of `problem`, with whichever intervals `inference` has."""
        if problem.model_config.firth:
            return cls(problem.terms, problem.require_optimum(), has_wald_intervals=False, profile=inference)
        return cls(problem.terms, problem.require_optimum(), has_wald_intervals=inference.intervals is not None)

    def compare_rows(self, row: Floats, reference_row: Floats) -> LogOddsRatio:
        """Return the log odds ratio of the inputs `row` to the inputs `reference_row`.

        Firth's fit has profile intervals only for single weights, so a contrast of several has no interval there.
        """
        terms, reference_terms = self.terms.build_matrix(np.array([row, reference_row]))
        contrast = terms - reference_terms
        log_ratio = float(contrast @ self.fit.w)
        indices = np.flatnonzero(contrast)
        if self.has_wald_intervals and len(indices):
            standard_error = math.hypot(*self.fit.covariance_factor[:, indices] @ contrast[indices])
            wald = WaldInference(np.array([log_ratio]), np.array([standard_error]))
            return LogOddsRatio(log_ratio, wald.low.item(), wald.high.item(), wald.p_values.item())
        profile = self.profile
        if profile is None or profile.intervals is None or profile.p_values is None or len(indices) != 1:
            return LogOddsRatio(log_ratio)
        (index,) = indices
        low, high = profile.intervals[index].tolist()
        return LogOddsRatio(float(self.fit.w[index]), low, high, float(profile.p_values[index])).scale(contrast[index])


def fit_crude_model(problem: Problem, inputs: range, factors: tuple[Term, ...]) -> ContrastModel:
    """Fit only the terms `factors`, of the adjacent `inputs`, to the training rows, with no L1 or L2 penalty.

    Raise `SeparationError` or `CollinearityError` if that has no unique optimum, or `InputError` if Firth's fit fails.
    """
    config = replace(problem.model_config, l1=0.0, l2=0.0)
    columns = slice(inputs.start, inputs.stop)
    scaler = Scaler(problem.terms.scaler.centre[columns], problem.terms.scaler.scale[columns])
    local_factors = tuple(tuple(index - inputs.start for index in term) for term in factors)
    train = replace(problem.train, X=expand_terms(scaler.apply(problem.train.inputs[:, columns]), local_factors))
    fit = fit_optimum(train, None, config)
    terms = replace(problem.terms, factors=factors, dropped=())
    has_intervals = fit.standard_errors is not None
    if not config.firth or not has_intervals:
        return ContrastModel(terms, fit, has_intervals)

    profile = ProfileLikelihood(train.X, train.y, fit, weights=train.weights)
    weight_count = len(factors)
    bounds = np.fromiter(islice(profile.generate_interval_bounds(), 2 * weight_count), float)  # not the bias's
    statistics = profile.compute_likelihood_ratio_statistics([*np.eye(weight_count + 1)[:-1, None]])
    p_values = np.array([ChiSquaredTest(chi2, 1).p_value for chi2 in statistics])
    return ContrastModel(terms, fit, has_wald_intervals=False, profile=InferenceResult(bounds.reshape(-1, 2), p_values))
