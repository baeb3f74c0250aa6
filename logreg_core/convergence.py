"""Measure how far a descent is from the exact optimum, and classify its outcome."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints, compute_column_norms
from logreg_core.model import compute_logits, sigmoid
from logreg_core.objective import Objective
from logreg_core.optimizers import CurvatureBounds
from logreg_core.parallel import map_parallel
from logreg_core.run import Run
from logreg_core.scaling import Scaler
from logreg_core.solvers.exact import Fit

# A run has converged when it is within both of these tolerances of the optimum.
PROBABILITY_TOLERANCE = 0.001  # for every row's probability
PARAMETER_TOLERANCE = 0.01  # for every parameter, in its standard errors
COST_TOLERANCE = 1e-10  # a smaller relative increase in the cost is rounding error

# Floors that keep the curvature bounds positive.
_MIN_CURVATURE = 1e-200
_MIN_CURVATURE_RATIO = 1e-17
_ILL_CONDITIONED_RATIO = 1e-12  # of the smallest curvature to the largest
# Safety factors on the initial error, in the estimate of how much it must shrink.
_PROBABILITY_ERROR_MARGIN = 100
_PARAMETER_ERROR_MARGIN = 10
_MAX_NOISE_EXCESS = 0.1  # a noisy run with less cost above the optimum's is never classified as unstable
_MIN_OSCILLATION_POINTS = 8
_STALLED_EXCESS_RATIO = 0.4  # a run has stalled if its excess cost shrinks to no less than this in half a window

ConvergenceStatus = Literal["converged", "unfinished", "hovering", "unstable", "separated"]


@dataclass(frozen=True, eq=False)
class ReferenceOptimum(CurvatureBounds):
    """The exact optimum against which a descent is measured. Its methods take theta in the descent's scaled units."""

    objective: Objective
    scaler: Scaler
    original_theta: Floats  # in the data's original units, as are the standard errors
    standard_errors: Floats  # under a penalty, the equivalent from the penalised Hessian
    absolute_residuals: list[Floats]  # |f − y| of each block's rows
    cost: float
    is_free: Bools  # marks the parameters that no L1 penalty holds at 0
    hessian: Floats  # of the free parameters

    @classmethod
    def from_fit(cls, fit: Fit, X: Floats, objective: Objective, scaler: Scaler) -> ReferenceOptimum:
        """Return the reference for a descent on `objective`, which holds the rows of X after `scaler`.

        Scaling can round away the digits that determine the optimum, so its logits are computed from X itself.
        """
        original_blocks = objective.split_by_block(X)

        def compute_signed_logits(index: int) -> Floats:
            signs: Floats = objective.blocks[index][-1]
            return signs * compute_logits(original_blocks[index], fit.theta)

        block_logits = map_parallel(compute_signed_logits, range(len(original_blocks)))
        is_free = np.append(fit.w != 0, True) | (objective.l1_strengths is None)
        hessian = objective.compute_hessian_from_logits(block_logits)[is_free][:, is_free]
        curvatures = np.linalg.eigvalsh(hessian)
        max_curvature = max(float(curvatures[-1]), _MIN_CURVATURE)
        standard_errors = compute_column_norms(fit.covariance_factor)
        error_at_zero = float(np.abs(fit.theta / standard_errors).max())
        error_reduction = max(
            _PROBABILITY_ERROR_MARGIN / PROBABILITY_TOLERANCE,
            _PARAMETER_ERROR_MARGIN * error_at_zero / PARAMETER_TOLERANCE,
        )
        return cls(
            min_curvature=max(float(curvatures[0]), _MIN_CURVATURE_RATIO * max_curvature),
            max_curvature=max_curvature,
            log_error_reduction=math.log(error_reduction),
            objective=objective,
            scaler=scaler,
            original_theta=fit.theta,
            standard_errors=standard_errors,
            absolute_residuals=map_parallel(sigmoid, block_logits),
            cost=fit.cost,
            is_free=is_free,
            hessian=hessian,
        )

    @property
    def theta(self) -> Floats:
        """The optimum in scaled units."""
        return self.scaler.to_scaled(self.original_theta)

    @property
    def is_ill_conditioned(self) -> bool:
        """Whether the curvatures differ so much that rounding error may stop a descent short of the optimum."""
        return self.min_curvature < _ILL_CONDITIONED_RATIO * self.max_curvature

    @np.errstate(all="ignore")
    def compute_signed_errors(self, theta: Floats) -> Floats:
        """Return theta minus the optimum, in standard errors, for one theta or a stack of them."""
        return (self.scaler.to_original(theta) - self.original_theta) / self.standard_errors

    def compute_parameter_errors(self, theta: Floats) -> Floats:
        """Return each parameter's distance from the optimum, in standard errors, for one theta or a stack of them.

        A distance that overflows to NaN is returned as infinity.
        """
        errors = np.abs(self.compute_signed_errors(theta))
        return np.where(np.isnan(errors), math.inf, errors)

    def compute_probability_error(self, theta: Floats) -> float:
        """Return the largest difference between a row's probability at theta and at the optimum."""

        def compute_block_error(index: int) -> float:
            residuals = sigmoid(theta.dot(self.objective.blocks[index]))
            return float(np.abs(residuals - self.absolute_residuals[index]).max())

        return max(map_parallel(compute_block_error, range(len(self.objective.blocks))))

    def is_reached(self, theta: Floats, tolerance_factor: float = 1.0) -> bool:
        """Return whether theta is within both convergence tolerances, each multiplied by `tolerance_factor`."""
        if self.compute_parameter_errors(theta).max() > tolerance_factor * PARAMETER_TOLERANCE:
            return False
        return self.compute_probability_error(theta) <= tolerance_factor * PROBABILITY_TOLERANCE

    def predict_descent_end(self, start: Floats, learning_rate: float, iterations: int) -> Floats:
        """Return where batch descent from `start` would end, if the cost equalled its quadratic model here."""
        theta = self.theta
        curvatures, eigenvectors = np.linalg.eigh(self.hessian)
        remaining_fractions = np.abs(1 - learning_rate * curvatures).clip(max=1) ** iterations
        initial_errors = (start - theta)[self.is_free] @ eigenvectors
        theta[self.is_free] += eigenvectors @ (remaining_fractions * initial_errors)
        return theta

    def compute_flattest_direction_shares(self) -> Floats:
        """Return each parameter's squared component of the direction of least curvature. They sum to 1."""
        shares = np.zeros(len(self.is_free))
        shares[self.is_free] = np.linalg.eigh(self.hessian).eigenvectors[:, 0] ** 2
        return shares


def find_cost_increases(costs: Floats) -> Ints:
    """Return the indices at which `costs` exceeds its previous entry by more than rounding error."""
    return 1 + np.flatnonzero(costs[1:] > costs[:-1] * (1 + COST_TOLERANCE))


def find_first_cost_increase(run: Run, after: int = 0) -> int | None:
    """Return the first iteration later than `after` that increased the cost, or None."""
    increases = find_cost_increases(run.costs[after:])
    return after + int(increases[0]) if len(increases) else None


def has_net_cost_increase(run: Run) -> bool:
    """Return whether the final cost exceeds the initial cost by more than rounding error."""
    return bool(run.costs[-1] > run.costs[0] * (1 + COST_TOLERANCE))


def classify_convergence(run: Run, reference: ReferenceOptimum | None) -> ConvergenceStatus:
    """Classify `run` from its record alone, in which a transient can look unstable.

    `reference` is None where no optimum exists.
    """
    if reference is None:
        return "separated"
    if run.overflowed:
        return "unstable"
    if reference.is_reached(run.path[-1]):
        return "converged"
    if run.learning_rate > run.optimizer.compute_divergence_rate(reference):
        return "unstable"

    midpoint = run.iterations // 2
    is_late = run.steps >= midpoint
    excess_costs = run.costs[run.steps[is_late]] - reference.cost
    if run.optimizer.is_monotonic:
        is_oscillating = find_first_cost_increase(run, midpoint) is not None
    else:
        is_oscillating = _oscillates_around_optimum(run.path[is_late], excess_costs, reference)
    if not run.optimizer.is_noisy:
        return "unstable" if is_oscillating or has_net_cost_increase(run) else "unfinished"

    # Noise is instability, not hovering, if it cancels all that the features gain over a probability of 0.5.
    mean_excess = excess_costs.mean()
    if mean_excess > max(_MAX_NOISE_EXCESS, math.log(2) - reference.cost):
        is_worse_than_start = mean_excess > run.costs[0] - reference.cost
        return "unstable" if is_oscillating or is_worse_than_start else "unfinished"
    return "hovering" if is_oscillating else "unfinished"


def _oscillates_around_optimum(path: Floats, excess_costs: Floats, reference: ReferenceOptimum) -> bool:
    """Return whether `path` has stopped approaching the optimum, and passes on both sides of it in every parameter."""
    if len(path) < _MIN_OSCILLATION_POINTS:
        return False
    earlier, later = np.array_split(excess_costs, 2)
    has_stalled = later.mean() > _STALLED_EXCESS_RATIO * earlier.mean()
    errors = reference.compute_signed_errors(path)
    lowest, highest = errors.min(axis=0), errors.max(axis=0)
    slack = PARAMETER_TOLERANCE + (highest - lowest) / 4
    return bool(has_stalled and (lowest < slack).all() and (highest > -slack).all())


def find_convergence_iteration(run: Run, reference: ReferenceOptimum) -> int:
    """Return the iteration from which a converged `run` stayed within both tolerances."""
    outside = np.flatnonzero(reference.compute_parameter_errors(run.path).max(axis=1) > PARAMETER_TOLERANCE)
    first_inside = int(outside[-1]) + 1 if len(outside) else 0

    def has_converged_probabilities(index: int) -> bool:
        return reference.compute_probability_error(run.path[index]) <= PROBABILITY_TOLERANCE

    # Each check of the probabilities takes a pass over the rows, so they are searched by bisection.
    index = bisect_left(range(len(run.steps)), True, first_inside, key=has_converged_probabilities)
    return int(run.steps[index])
