"""Profile-likelihood intervals and penalised likelihood-ratio tests for Firth's fit.

A parameter's profile is the minimum of F over all the other parameters. F is not convex, so where it may have several
local minima, each result is checked from many random starts.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import override

import numpy as np

from logreg_core.arrays import Floats, compute_column_norms
from logreg_core.hypotheses import restrict_optimum
from logreg_core.inference import Z_95
from logreg_core.linalg import solve_stacked
from logreg_core.scaling import Scaler
from logreg_core.solvers.exact import Fit
from logreg_core.solvers.firth_newton import (
    Stack,
    StackedNewton,
    StackedSteps,
    add_rounding_margin,
    minimise_firth_cost,
)
from logreg_core.solvers.firth_objective import FirthObjective
from logreg_core.solvers.multistart import count_starts, is_penalty_dominant, sample_starts

_BOUND_INCREASE = Z_95**2 / 2  # of F, from the fit to a bound of a 95% interval
_MAX_ROUNDS = 5  # of random starts, for one bound
_SEARCH_TOLERANCE = 1e-3  # the step, in standard errors, at which a random start has converged
_COST_TOLERANCE = 1e-3  # minima of F that differ by less are treated as equal
_QUADRATIC_TOLERANCE = 0.3  # F is far from quadratic if a bound's distance differs from Wald's by this fraction
_LARGE_START_FACTOR = 3  # on the fitted weights, for the second search of such a bound

# The search for a bound measures its distance from the profile by the decrease in F that remains.
_NEAR_PROFILE_DECREASE = 0.05  # below this, it also moves along the profile
_ON_PROFILE_DECREASE = 1e-9  # below this, and within the next tolerance, it has converged
_ROOT_TOLERANCE = 1e-5  # on the square root of the likelihood-ratio statistic
_TOTAL_ROUNDING_ERROR = 1e-14  # relative to F, it is added to both tolerances


class _BoundSearch(StackedNewton):
    """The direction towards the point at which the profile along a unit vector has risen by `_BOUND_INCREASE`."""

    def __init__(
        self, objective: FirthObjective, starts: Floats, directions: Floats, optimum: Floats, min_total: float
    ) -> None:
        super().__init__(objective, starts)
        self._directions = directions
        self._optimum = optimum
        self._min_total = min_total

    @override
    def compute_direction(self, point: Stack, iteration: int) -> StackedSteps:
        thetas, totals, gradients, hessians = point.points
        directions = self._directions[point.indices]
        solutions = solve_stacked(hessians, np.stack([gradients, directions], axis=2))
        newton_steps, tangents = solutions.transpose(2, 0, 1)
        # The profile's tangent, scaled to advance by 1 along the direction.
        tangents = tangents / np.vecdot(tangents, directions)[:, None]
        profile_derivatives = np.vecdot(gradients, tangents)
        # Newton's step onto the profile, with the profiled parameter fixed.
        corrections = tangents * np.vecdot(newton_steps, directions)[:, None] - newton_steps
        decreases = -np.vecdot(corrections, gradients) / 2

        # The root of the likelihood-ratio statistic is nearly linear in the distance, so solve root = Z_95.
        roots = np.sqrt(2 * np.maximum(totals - decreases - self._min_total, 0))
        distances = np.vecdot(thetas - self._optimum, directions)
        is_rising = (profile_derivatives > 0) & (roots > 0)
        advances = np.where(is_rising, (Z_95 - roots) * roots / profile_derivatives, distances)
        advances = advances.clip(-distances / 2, distances)  # at most halve or double the distance

        is_near = decreases < _NEAR_PROFILE_DECREASE
        vectors = corrections + np.where(is_near, advances, 0.0)[:, None] * tangents
        max_totals = np.where(is_near, np.maximum(totals, self._min_total + 2 * _BOUND_INCREASE), totals)
        rounding_error = _TOTAL_ROUNDING_ERROR * abs(self._min_total)
        is_on_profile = decreases < _ON_PROFILE_DECREASE + rounding_error
        is_at_bound = np.abs(roots - Z_95) < _ROOT_TOLERANCE + rounding_error
        return StackedSteps(vectors, add_rounding_margin(max_totals), is_on_profile & is_at_bound)


class ProfileLikelihood:
    """The profiles of F around Firth's `fit` of the given rows.

    It works in coordinates in which the fit's covariance is the identity, so distances are in standard errors.
    """

    def __init__(self, X: Floats, y: Floats, fit: Fit, *, weights: Floats | None = None) -> None:
        scaler = Scaler(X[0], np.ones(X.shape[1]))
        basis = scaler.to_scaled(fit.covariance_factor)
        self._fit = fit
        self._objective = FirthObjective(X, y, weights, scaler, basis)
        self._optimum = np.asarray(np.linalg.solve(basis.T, scaler.to_scaled(fit.theta)))
        self._min_total = float(self._objective.evaluate(self._optimum[None]).total[0])
        self._start_count = min(count_starts(fit, len(y)), self._objective.max_stack_size)
        self._is_penalty_dominant = is_penalty_dominant(fit, self._objective.unpenalised.m)
        self._starts_by_round: dict[int, Floats] = {}

    def generate_interval_bounds(self) -> Iterator[float]:
        """Yield the lower and then the upper bound of each parameter's 95% interval, or NaN for an unconfirmed one."""
        standard_errors = compute_column_norms(self._fit.covariance_factor)
        signs = np.tile([-1.0, 1.0], len(standard_errors))
        directions = (self._fit.covariance_factor / standard_errors).T.repeat(2, axis=0) * signs[:, None]
        stack_size = self._objective.max_stack_size
        for first in range(0, len(directions), stack_size):
            distances = self._estimate_bound_distances(directions[first : first + stack_size])
            for index, distance in enumerate(distances, first):
                if self._is_penalty_dominant:
                    distance = self._confirm_bound(directions[index], distance)
                parameter = index // 2
                yield self._fit.theta[parameter] + signs[index] * standard_errors[parameter] * distance

    def compute_likelihood_ratio_statistics(self, hypotheses: Sequence[Floats]) -> Iterator[float]:
        """Yield twice the increase in F from the fit to the optimum under each hypothesis.

        The penalty keeps all the terms, including those that a hypothesis sets to 0. A statistic is NaN if no start
        converges.
        """
        objective = self._objective
        for first in range(0, len(hypotheses), objective.max_stack_size):
            restricted = [
                restrict_optimum(self._optimum, objective.identity, hypothesis @ objective.basis.T)
                for hypothesis in hypotheses[first : first + objective.max_stack_size]
            ]
            starts = np.array([optimum.theta for optimum in restricted])
            projections = np.array([optimum.covariance_factor.T @ optimum.covariance_factor for optimum in restricted])
            _, totals = minimise_firth_cost(objective, starts, projections)
            for start, projection, total in zip(starts, projections, totals, strict=True):
                if self._is_penalty_dominant:
                    _, other_totals = self._minimise_from_random_starts(start, projection)
                    total = np.fmin.reduce(other_totals, initial=total)
                yield float(np.maximum(0, 2 * (total - self._min_total)))

    def _search_bound_distances(self, directions: Floats, starts: Floats) -> Floats:
        """Return the distance along each direction to the bound that is reached from its start, or NaN."""
        thetas, _ = _BoundSearch(self._objective, starts, directions, self._optimum, self._min_total).solve()
        return np.asarray(np.vecdot(thetas - self._optimum, directions))

    def _estimate_bound_distances(self, directions: Floats) -> Floats:
        """Return the distance along each direction to the bound, searched from Wald's bound, or NaN on failure."""
        distances = self._search_bound_distances(directions, self._optimum + Z_95 * directions)
        # Where F is far from quadratic, a second local minimum at larger weights may extend farther.
        is_irregular = ~(np.abs(distances / Z_95 - 1) < _QUADRATIC_TOLERANCE)  # also true for NaN
        if is_irregular.any():
            directions = directions[is_irregular]
            first_distances = distances[is_irregular]
            large_theta = _LARGE_START_FACTOR * self._optimum
            shifts = np.fmax(first_distances, Z_95) - np.vecdot(large_theta - self._optimum, directions)
            second_distances = self._search_bound_distances(directions, large_theta + shifts[:, None] * directions)
            distances[is_irregular] = np.fmax(first_distances, second_distances)
        return distances

    def _confirm_bound(self, direction: Floats, distance: float) -> float:
        """Return the confirmed distance along `direction` to the bound, given a first estimate, or NaN.

        A bound is confirmed by a round of random starts in which, with the parameter fixed at that bound, at least one
        start reproduces the value of F there and none finds a lower one. A lower one moves the bound outward.
        """
        minima, totals = self._local_minima
        if (totals < self._min_total - _COST_TOLERANCE).any():
            return math.nan  # the fit is not the global minimum, which defines the interval
        # A local minimum beyond the bound lies in a separate part of the confidence region. The interval spans all.
        is_inside = totals < self._min_total + _BOUND_INCREASE
        is_beyond = (minima - self._optimum) @ direction > distance
        distance = self._extend_bound(direction, distance, minima[is_inside & is_beyond])
        projection = self._objective.identity - np.outer(direction, direction)
        for round_index in range(_MAX_ROUNDS):
            if math.isnan(distance):
                break
            anchor = self._optimum + distance * direction
            minima, totals = self._minimise_from_random_starts(anchor, projection, round_index)
            excess = totals - self._min_total - _BOUND_INCREASE
            is_lower = excess < -_COST_TOLERANCE
            if is_lower.any():
                distance = self._extend_bound(direction, distance, minima[is_lower])
            elif (excess < _COST_TOLERANCE).any():
                return distance
        return math.nan

    def _extend_bound(self, direction: Floats, distance: float, inner_points: Floats) -> float:
        """Return the greatest of `distance` and the distances to the bounds that are reached from `inner_points`."""
        if not len(inner_points):
            return distance
        distances = self._search_bound_distances(np.broadcast_to(direction, inner_points.shape), inner_points)
        return float(np.fmax.reduce(distances, initial=distance))

    @cached_property
    def _local_minima(self) -> tuple[Floats, Floats]:
        """The unrestricted minimum theta and F from each random start."""
        return self._minimise_from_random_starts(self._optimum, self._objective.identity)

    def _minimise_from_random_starts(
        self, anchor: Floats, projection: Floats, round_index: int = 0
    ) -> tuple[Floats, Floats]:
        """Return theta and F from each random start, within the subspace of `projection` through `anchor`."""
        if round_index not in self._starts_by_round:
            sampled = sample_starts(self._objective, self._optimum, self._start_count, seed=round_index)
            self._starts_by_round[round_index] = sampled
        starts = anchor + (self._starts_by_round[round_index] - anchor) @ projection
        if not len(starts):
            return starts, np.empty(0)
        projections = np.broadcast_to(projection, (len(starts), *projection.shape))
        return minimise_firth_cost(self._objective, starts, projections, _SEARCH_TOLERANCE)
