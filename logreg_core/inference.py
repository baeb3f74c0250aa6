"""Inference at the unpenalised optimum: intervals, measures of fit, variance inflation and robust errors."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats, compute_column_norms, split_row_blocks
from logreg_core.linalg import compute_r_factor
from logreg_core.model import compute_logits, sigmoid
from logreg_core.solvers.column_space import compute_moment_factor
from logreg_core.solvers.exact import Fit
from logreg_core.validation import validate_weighted_data

Z_95 = NormalDist().inv_cdf(0.975)  # the half-width of a 95% interval, in standard errors
_MIN_SINGULAR_VALUE = 1e-16  # keeps a variance inflation factor finite


class Estimate(NamedTuple):
    """A value with the bounds of its 95% interval. A bound that is not known is NaN."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class WaldInference:
    """Estimates with Wald's p-values and 95% intervals. The exponential of a weight or a bound is an odds ratio."""

    estimates: Floats
    standard_errors: Floats

    @property
    def p_values(self) -> Floats:
        """The two-sided p-value of the hypothesis that each parameter is 0."""
        return np.array([math.erfc(abs(z) / math.sqrt(2)) for z in self.estimates / self.standard_errors])

    @property
    def low(self) -> Floats:
        """The lower bound of each interval."""
        return self.estimates - Z_95 * self.standard_errors

    @property
    def high(self) -> Floats:
        """The upper bound of each interval."""
        return self.estimates + Z_95 * self.standard_errors


@dataclass(frozen=True)
class LikelihoodSummary:
    """Measures of fit. A deviance is −2 × the log-likelihood of the single cases, however the rows group them."""

    deviance: float
    null_deviance: float  # of the model that has only b
    parameter_count: int  # including b
    case_count: float

    @classmethod
    def from_fit(cls, fit: Fit, y: Floats, *, weights: Floats | None = None) -> LikelihoodSummary:
        """Return the summary of an unpenalised `fit` to the labels y."""
        class_counts = np.bincount(y.astype(np.intp), weights)
        case_count = float(class_counts.sum())
        return cls(
            deviance=2 * case_count * fit.cost,
            null_deviance=-2 * float(class_counts @ np.log(class_counts / case_count)),
            parameter_count=len(fit.theta),
            case_count=case_count,
        )

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self.deviance + 2 * self.parameter_count

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return self.deviance + math.log(self.case_count) * self.parameter_count

    @property
    def mcfadden_r2(self) -> float:
        """McFadden's pseudo-R²: the fraction of the null deviance that the model removes."""
        return max(0.0, 1 - self.deviance / self.null_deviance)

    @property
    def nagelkerke_r2(self) -> float:
        """Nagelkerke's pseudo-R²: Cox and Snell's, divided by its maximum."""
        reduction = max(0.0, self.null_deviance - self.deviance)
        return math.expm1(-reduction / self.case_count) / math.expm1(-self.null_deviance / self.case_count)


def compute_wilson_intervals(fractions: Floats, case_counts: Floats) -> tuple[Floats, Floats]:
    """Return the lower and the upper bounds of Wilson's 95% interval for each of the observed `fractions`."""
    prior_counts = Z_95**2 / case_counts
    centres = (fractions + prior_counts / 2) / (1 + prior_counts)
    half_widths = np.sqrt(prior_counts * (fractions * (1 - fractions) + prior_counts / 4)) / (1 + prior_counts)
    return np.maximum(centres - half_widths, 0), np.minimum(centres + half_widths, 1)


def compute_z_standard_errors(X: Floats, covariance_factor: Floats) -> Floats:
    """Return the standard error of each row's z, given `Fit.covariance_factor`."""
    return np.asarray(np.linalg.norm(compute_logits(X, covariance_factor), axis=1))


def compute_variance_inflation(X: Floats, *, weights: Floats | None = None) -> Floats:
    """Return 1 / (1 − R²) for the regression of each column on the others. The columns must be independent."""
    R, _ = compute_moment_factor(X, weights)
    _, singular_values, directions = np.linalg.svd(R[1:, 1:])
    return np.asarray(np.maximum(singular_values, _MIN_SINGULAR_VALUE) ** -2 @ directions**2)


def apply_robust_covariance(fit: Fit, X: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None) -> Fit:
    """Return `fit` with the sandwich (HC0) covariance H⁻¹ (Σ s sᵀ) H⁻¹, where s is a row's weighted score.

    It suits sampling weights, whose sum is not a number of cases: it is unchanged if they are all rescaled.
    A fit that has no standard errors is returned as it is.
    """
    if fit.standard_errors is None:
        return fit
    X, y, weights = validate_weighted_data(X, y, weights)
    residuals = sigmoid((1 - 2 * y) * compute_logits(X, fit.theta))  # |f − y|: the sign cancels in s sᵀ
    if weights is not None:
        residuals *= weights
    score_blocks = (
        compute_logits(X[rows], fit.covariance_factor).T * residuals[rows] for rows in split_row_blocks(*X.shape)
    )
    factor = compute_r_factor(score_blocks, len(fit.theta)) @ fit.covariance_factor
    return replace(fit, standard_errors=compute_column_norms(factor), covariance_factor=factor)
