"""Runs one descent loop under one convention, and measures how far rounding errors can move it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.run import FULL_PATH_ITERATIONS
from logreg_lab.lessons.code_check.conventions import Convention
from logreg_lab.lessons.code_check.snapshots import Snapshot, take_loop_snapshot
from logreg_lab.lessons.descent_variants import DescentVariant
from logreg_lab.training.result import ProgressCallback

# A relative change of the learning rate that far exceeds the rounding differences between two correct programs.
_RATE_PERTURBATION = 1e-13
# The run is chaotic once that perturbation changes the parameters by more than this relative amount.
_MAX_DIVERGENCE = 1e-7
# Correct programs may differ by this multiple of the perturbation's effect.
_DIVERGENCE_MARGIN = 100
# They may also differ by this relative rounding error per iteration, counted over some extra iterations as a floor.
_ROUNDING_ERROR_PER_ITERATION = 1e-15
_EXTRA_ROUNDING_ITERATIONS = 1000
# Steps below this multiple of 1 / max_curvature shrink every difference, so they cannot amplify rounding errors.
_STABLE_STEP_LIMIT = 2
_PROGRESS_INTERVAL = 16


@dataclass(frozen=True, eq=False)
class SimulationPlan:
    """What every simulated loop of one check has in common.

    Attributes:
        learning_rate: The student's α.
        printed_iterations: The iterations at which the student printed. They and their neighbors are recorded.
        history_length: Every iteration up to this one is recorded too, within `FULL_PATH_ITERATIONS`.
        progress: Called periodically. It cancels the check by raising an exception.
    """

    learning_rate: float
    printed_iterations: frozenset[int]
    history_length: int
    progress: ProgressCallback

    @property
    def update_count(self) -> int:
        """The number of updates that a loop makes."""
        return max(max(self.printed_iterations) + 1, min(self.history_length, FULL_PATH_ITERATIONS))


@dataclass(frozen=True, eq=False)
class Simulation:
    """The run of the loop `descent` under `convention`. It is computed when it is first used."""

    plan: SimulationPlan
    convention: Convention
    descent: DescentVariant = field(default_factory=DescentVariant)
    _snapshots: dict[tuple[int, float], Snapshot] = field(default_factory=dict)

    def _record_steps(self, learning_rate: float) -> dict[int, tuple[Floats, Floats]]:
        """Return theta and the total gradient at each recorded iteration."""
        plan = self.plan
        update_count = plan.update_count
        neighbors = {iteration + offset for iteration in plan.printed_iterations for offset in (-1, 0, 1)}
        steps = self.descent.generate_steps(self.convention.objective, self.convention.start, learning_rate)
        recorded = {}
        for iteration, step in enumerate(islice(steps, update_count + 1)):
            if iteration % _PROGRESS_INTERVAL == 0:
                plan.progress(iteration, update_count)
            if iteration <= FULL_PATH_ITERATIONS or iteration in neighbors:
                recorded[iteration] = step
        return recorded

    @cached_property
    def _steps(self) -> dict[int, tuple[Floats, Floats]]:
        return self._record_steps(self.plan.learning_rate)

    @cached_property
    def _path(self) -> Floats:
        return np.array([theta for theta, _ in self._steps.values()])

    @property
    def thetas(self) -> Floats:
        """The scaled parameters after 0, 1, 2… updates, for as long as every iteration is recorded."""
        return self._path[: FULL_PATH_ITERATIONS + 1]

    @cached_property
    def gradients(self) -> Floats:
        """The loop's gradient at each of `thetas`."""
        total_gradients = np.array([gradient for _, gradient in self._steps.values()])
        return total_gradients[: len(self.thetas)] / self.convention.objective.m

    @cached_property
    def costs(self) -> Floats:
        """The correct cost at each of `thetas`."""
        objective = self.convention.objective
        costs = np.empty(len(self.thetas))
        for iteration, theta in enumerate(self.thetas):
            if iteration % _PROGRESS_INTERVAL == 0:
                self.plan.progress(iteration, len(costs))
            costs[iteration], _ = objective.compute_totals(theta)
        return costs / objective.m

    @cached_property
    def _divergences(self) -> Floats:
        """For each recorded iteration, the largest relative change so far that a perturbed learning rate causes."""
        largest_step = self.plan.learning_rate * max(self.descent.step_factors)
        if largest_step * self.convention.max_curvature < _STABLE_STEP_LIMIT:
            return np.zeros(len(self._steps))
        perturbed_steps = self._record_steps(self.plan.learning_rate * (1 + _RATE_PERTURBATION))
        perturbed_path = np.array([theta for theta, _ in perturbed_steps.values()])
        magnitudes = np.maximum.accumulate(np.abs(self._path).max(axis=1)).clip(np.finfo(float).tiny)
        divergences = np.abs(self._path - perturbed_path).max(axis=1) / magnitudes
        return np.maximum.accumulate(np.nan_to_num(divergences))

    @cached_property
    def chaotic_iteration(self) -> int | None:
        """The iteration from which rounding errors dominate the run, or None if the student printed before that."""
        last_printed = max(self.plan.printed_iterations)
        for iteration, divergence in zip(self._steps, self._divergences, strict=True):
            if iteration <= last_printed and divergence > _MAX_DIVERGENCE:
                return iteration
        return None

    def estimate_relative_error(self, iteration: int) -> float:
        """Return the relative amount by which two implementations of this loop may differ at `iteration`."""
        accumulated_error = _ROUNDING_ERROR_PER_ITERATION * (iteration + _EXTRA_ROUNDING_ITERATIONS)
        divergence = self._divergences[iteration if iteration <= FULL_PATH_ITERATIONS else -1]
        return max(accumulated_error, _DIVERGENCE_MARGIN * min(float(divergence), _MAX_DIVERGENCE))

    def take_snapshot(self, iteration: int, min_relative_error: float = 0) -> Snapshot:
        """Return the snapshot after `iteration` updates, which must be a recorded iteration."""
        key = iteration, min_relative_error
        if key not in self._snapshots:
            theta, total_gradient = self._steps[iteration]
            relative_error = max(self.estimate_relative_error(iteration), min_relative_error)
            gradient = total_gradient / self.convention.objective.m
            self._snapshots[key] = take_loop_snapshot(self.convention, theta, gradient, relative_error)
        return self._snapshots[key]
