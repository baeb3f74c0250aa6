"""Tests of linear hypotheses. A hypothesis is the matrix L of L @ theta = 0, with a row per degree of freedom."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.solvers.exact import Fit


@dataclass(frozen=True)
class ChiSquaredTest:
    """A test statistic that has a χ² distribution with `df` degrees of freedom under the hypothesis."""

    chi2: float  # NaN where floating point cannot determine it
    df: int

    @property
    def p_value(self) -> float:
        """The upper tail probability, a finite series for an integer `df`. It is NaN if `chi2` is NaN or negative."""
        if not self.chi2 > 0:
            return 1.0 if self.chi2 == 0 else math.nan
        if self.chi2 == math.inf:
            return 0.0
        x = self.chi2 / 2
        is_odd = self.df % 2 == 1
        first_power = 0.5 if is_odd else 0.0
        powers = (first_power + k for k in range(self.df // 2))
        series = math.fsum(math.exp(power * math.log(x) - x - math.lgamma(power + 1)) for power in powers)
        normal_tail = math.erfc(math.sqrt(x)) if is_odd else 0.0
        return min(1.0, normal_tail + series)


class RestrictedOptimum(NamedTuple):
    """The minimum of a quadratic cost under a hypothesis."""

    theta: Floats
    covariance_factor: Floats  # its rows span the directions that keep the hypothesis true
    wald_statistic: float  # the squared distance from the unrestricted optimum, in standard errors


def restrict_optimum(theta: Floats, covariance_factor: Floats, hypothesis: Floats) -> RestrictedOptimum:
    """Minimise the quadratic model around the optimum theta, subject to `hypothesis` @ theta = 0."""
    df = len(hypothesis)
    Q, R = np.linalg.qr(covariance_factor @ hypothesis.T, mode="complete")
    distances = np.linalg.solve(R[:df].T, hypothesis @ theta)
    rotated = Q.T @ covariance_factor  # only its first `df` rows change hypothesis @ theta
    return RestrictedOptimum(theta - distances @ rotated[:df], rotated[df:], float(distances @ distances))


def compute_wald_statistic(fit: Fit, hypothesis: Floats) -> float:
    """Return Wald's χ² for `hypothesis`. It uses only the fit's covariance, which may be a robust one."""
    return restrict_optimum(fit.theta, fit.covariance_factor, hypothesis).wald_statistic


def adjust_p_values(p_values: Floats) -> Floats:
    """Return Holm's adjustment of `p_values`, which bounds the probability of any false rejection among them."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1)
