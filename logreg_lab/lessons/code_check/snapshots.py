"""The values that code could print at one theta, and the amounts by which two correct programs may differ there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.model import compute_row_losses
from logreg_lab.lessons.code_check.conventions import Convention

# The constants that programs commonly use to avoid log(0).
_COMMON_EPSILONS = (1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5)
# The smallest gradient magnitude that a relative error is applied to.
_MIN_GRADIENT_SCALE = 1e-3
# The relative error of a cost that is summed in another order.
_COST_ROUNDING_ERROR = 1e-12


@dataclass(frozen=True, eq=False)
class Tolerances:
    """The absolute error that is allowed in each quantity. An array has one entry for each parameter."""

    scaled_theta: Floats | float
    original_theta: Floats | float
    gradient: Floats | float
    cost: float


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The state of a program that follows `convention` and has reached `theta`, which is in scaled units.

    Attributes:
        applied_gradient: The gradient as the next update uses it, which differs from `gradient` in a faulty loop.
    """

    convention: Convention
    theta: Floats
    applied_gradient: Floats
    tolerances: Tolerances

    @cached_property
    def gradient(self) -> Floats:
        """The correct gradient at `theta`."""
        _, gradient = self.convention.objective.compute_cost_and_gradient(self.theta)
        return gradient

    @cached_property
    def penalty(self) -> float:
        """The L2 penalty's part of the cost."""
        return self.compute_penalty(self.theta[:-1])

    @cached_property
    def loss(self) -> float:
        """The mean log loss, computed from z without overflow."""
        if np.isnan(self._z).any():
            return np.nan
        return float(self._compute_mean(compute_row_losses(self._z, self._labels)))

    @cached_property
    def naive_loss(self) -> float:
        """The mean log loss, computed from f as the textbook writes it. It is not finite if an f rounds to 0 or 1."""
        return float(self._compute_log_loss(self._f, 1 - self._f))

    @cached_property
    def clipped_losses(self) -> Floats:
        """The mean log loss with each common epsilon, both added to the probabilities and used to clip them."""
        epsilons = np.array(_COMMON_EPSILONS)[:, None]
        clipped = self._f.clip(epsilons, 1 - epsilons)
        with_sums = self._compute_log_loss(self._f + epsilons, 1 - self._f + epsilons)
        return np.concatenate([with_sums, self._compute_log_loss(clipped, 1 - clipped)])

    @cached_property
    def accuracies(self) -> Floats:
        """The fraction of the rows that are classified correctly, by the rule f ≥ 0.5 and by the rule f > 0.5."""
        predictions = np.array([self._z >= 0, self._z > 0])
        return self._compute_mean((predictions == self._labels).astype(float))

    def compute_penalty(self, parameters: Floats) -> float:
        """Return λ/(2m) times the sum of the squares of `parameters`."""
        if not self.convention.l2:
            return 0.0
        return self.convention.l2 * float(parameters @ parameters) / (2 * self.convention.objective.m)

    @property
    def _labels(self) -> Floats:
        return self.convention.problem.train.y

    @cached_property
    def _z(self) -> Floats:
        # The last row of a block is the sign that its rows were multiplied by.
        return np.concatenate([(self.theta @ block) * block[-1] for block in self.convention.objective.blocks])

    @cached_property
    def _f(self) -> Floats:
        return 1 / (1 + np.exp(-self._z))  # `sigmoid` rejects the NaN that a faulty loop can reach

    def _compute_mean(self, values: Floats) -> Floats:
        """Return the weighted mean along the last axis, which has one entry for each row."""
        weights = self.convention.problem.train.weights
        weighted_values = values if weights is None else weights * values
        return np.asarray(weighted_values.sum(axis=-1) / self.convention.objective.m)

    def _compute_log_loss(self, positive_probabilities: Floats, negative_probabilities: Floats) -> Floats:
        y = self._labels
        return self._compute_mean(-y * np.log(positive_probabilities) - (1 - y) * np.log(negative_probabilities))


def take_loop_snapshot(
    convention: Convention, theta: Floats, applied_gradient: Floats, relative_error: float
) -> Snapshot:
    """Return the snapshot of a loop whose `theta` has accumulated a rounding error of `relative_error`."""
    cost, gradient = convention.objective.compute_cost_and_gradient(theta)
    theta_magnitude = np.abs(theta).max()
    # Near the optimum the gradient is all rounding error, which comes from the error in theta.
    gradient_scale = max(convention.max_curvature * theta_magnitude, _MIN_GRADIENT_SCALE)
    magnitudes = [
        theta_magnitude,
        np.abs(convention.scaler.to_original(theta)).max(),
        np.abs(gradient).max() + gradient_scale,
        cost + theta_magnitude * np.abs(gradient).sum(),
    ]
    tolerances = [relative_error * float(magnitude) if np.isfinite(magnitude) else 0.0 for magnitude in magnitudes]
    return Snapshot(convention, theta, applied_gradient, Tolerances(*tolerances))


def take_optimum_snapshot(convention: Convention, excess_cost: float) -> Snapshot | None:
    """Return the snapshot of the optimum, or None if none exists or its curvature overflows or underflows.

    Its tolerances cover every theta whose cost is at most `excess_cost` above the minimum.
    """
    theta = convention.optimal_theta
    if theta is None:
        return None
    hessian = convention.objective.compute_hessian(theta)
    root_curvatures = np.sqrt(hessian.diagonal())
    # The Hessian is inverted with a unit diagonal, so that the features' units do not affect its conditioning.
    unit_hessian = hessian / np.outer(root_curvatures, root_curvatures)
    if not np.isfinite(unit_hessian).all():
        return None
    eigenvalues, eigenvectors = np.linalg.eigh(unit_hessian)
    radius = np.sqrt(2 * excess_cost)
    # Each row is a semi-axis of the ellipsoid in which the cost is low enough.
    axes = radius * (eigenvectors / np.sqrt(eigenvalues.clip(np.finfo(float).eps))).T / root_curvatures
    tolerances = Tolerances(
        scaled_theta=np.linalg.norm(axes, axis=0),
        original_theta=np.linalg.norm(convention.scaler.to_original(axes), axis=0),
        gradient=radius * root_curvatures,
        cost=max(excess_cost, _COST_ROUNDING_ERROR),
    )
    return Snapshot(convention, theta, np.zeros_like(theta), tolerances)
