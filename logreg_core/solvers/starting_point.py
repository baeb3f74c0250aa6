"""The starting point of the exact fit. On large data it is so near the optimum that one exact Hessian is enough."""

import math
from typing import override

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective import Objective
from logreg_core.solvers.newton import (
    DAMPING_ITERATION,
    FullNewton,
    Point,
    Step,
    compute_max_logit_change,
    evaluate_point,
)
from logreg_core.solvers.newton_loop import run_newton
from logreg_core.solvers.quasi_newton import minimise_quasi_newton

# A subsample has about the largest of these three sizes.
_SAMPLE_ROWS_PER_PARAMETER = 100
_SAMPLE_DIVISOR = 32  # of the row count
_MIN_SAMPLE_ROWS = 600
_MIN_SAMPLE_STRIDE = 5  # a denser subsample would save no time
_SAMPLE_LOGIT_TOLERANCE = 0.1
_DECREMENT_TOLERANCE = 1e-13  # per case, for the quasi-Newton steps
# Data is wide if it exceeds both of these.
_WIDE_HESSIAN_OPERATIONS = 1_000_000
_WIDE_COLUMNS = 15


def is_wide_data(objective: Objective) -> bool:
    """Return whether a Hessian costs so many gradients that the first one should serve nearly to the optimum."""
    return objective.n > _WIDE_COLUMNS and objective.row_count * objective.n**2 > _WIDE_HESSIAN_OPERATIONS


def draw_subsample(objective: Objective) -> Objective | None:
    """Return the objective of evenly spaced rows, enough to approximate the optimum, or None if the data is small."""
    row_count = objective.row_count
    sample_size = max(_SAMPLE_ROWS_PER_PARAMETER * (objective.n + 1), row_count // _SAMPLE_DIVISOR, _MIN_SAMPLE_ROWS)
    stride = (row_count // sample_size) | 1  # odd, so that alternating labels both appear
    if stride < _MIN_SAMPLE_STRIDE:
        return None

    def subsample_blocks(blocks: list[Floats]) -> list[Floats]:
        groups = (blocks[start : start + stride] for start in range(0, len(blocks), stride))
        return [np.hstack([A[..., ::stride] for A in group]) for group in groups]

    weights = None
    fraction = 1 / stride
    if objective.weights is not None:
        weights = np.hstack(subsample_blocks(objective.split_by_block(objective.weights)))
        fraction = weights.sum() / row_count  # the objective's weights have a mean of 1
    l1 = 0.0 if objective.l1_strengths is None else objective.l1_strengths[:-1] * fraction
    return Objective(subsample_blocks(objective.blocks), objective.l2_strengths[:-1] * fraction, weights, l1)


class _SubsampleNewton(FullNewton):
    """Newton's method to a loose tolerance. It gives up early, since a subsample may have no optimum."""

    max_iterations = DAMPING_ITERATION + 1

    @override
    def has_converged(self, point: Point, step: Step, iteration: int) -> bool:
        return compute_max_logit_change(self.objective, step.vector) < _SAMPLE_LOGIT_TOLERANCE


def find_starting_point(
    objective: Objective, y: Floats, basis: Floats | None, sample: Objective | None, wide_moments: Floats | None
) -> Floats:
    """Return the best start that is cheap to find. The fallback is the optimum of the model that has only b.

    Args:
        objective: The objective to minimise.
        y: Its labels.
        basis: The change of basis that was applied to its rows, or None.
        sample: The result of `draw_subsample`.
        wide_moments: Σ a aᵀ before any change of basis if the data is wide, or else None.
    """
    odds = _compute_odds(y, objective.weights)
    null_theta = np.zeros(objective.n + 1)
    null_theta[-1] = math.log(odds) / (1.0 if basis is None else basis[-1, -1])

    start = None
    if sample:
        point, step, converged = run_newton(_SubsampleNewton(sample), evaluate_point(sample, null_theta))
        if converged:
            start = _approach_optimum(objective, point.theta - step.vector, point.hessian * (objective.m / sample.m))
    elif wide_moments is not None and basis is None:
        variance = odds / (1 + odds) ** 2
        start = _approach_optimum(objective, null_theta, wide_moments * variance + np.diag(objective.l2_strengths))
    return null_theta if start is None else start


def _compute_odds(y: Floats, weights: Floats | None) -> float:
    """Return the ratio of positive to negative cases."""
    if weights is None:
        positive_count = float(y.sum())
        return positive_count / (len(y) - positive_count)
    return float((weights * y).sum() / (weights * (1 - y)).sum())


def _approach_optimum(objective: Objective, theta: Floats, hessian_estimate: Floats) -> Floats | None:
    """Return the optimum by quasi-Newton steps from theta, or None if `hessian_estimate` is singular or unreliable."""
    estimate = hessian_estimate
    if objective.l1_strengths is None:
        try:
            estimate = np.asarray(np.linalg.inv(hessian_estimate))
        except np.linalg.LinAlgError:
            return None
    return minimise_quasi_newton(objective, theta, estimate, _DECREMENT_TOLERANCE * objective.m)
