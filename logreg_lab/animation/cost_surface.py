"""Compute the cost and its contours over two parameters, with the others held fixed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from contourpy import contour_generator

from logreg_core.arrays import Floats
from logreg_core.model import softplus
from logreg_core.objective import Objective
from logreg_core.parallel import map_parallel
from logreg_lab.training.result import TrainingResult

_MAX_ROWS = 2_000  # the cost of a larger data set is estimated from a sample of this size
_MAX_BLOCK_CELLS = 50_000  # grid points times rows that are evaluated at once

_PATH_MARGIN = 1.2  # the plot extends to this multiple of the path's distance from the center
_MIN_HALF_WIDTH = 2.5  # in grid units
_MIN_PENALTY_SCALE = 1e-3  # bounds a grid unit where the L2 penalty, rather than the data, shapes the cost
_HESSIAN_RIDGE = 1e-12  # prevents a division by zero where the cost is flat

_GRID_SIZE = 35
# Grid points are spaced by sinh(k t) for evenly spaced t. A larger k concentrates them more strongly at the middle.
_X_CONCENTRATION = 1.5
_Y_CONCENTRATION = 3
_MAX_VALLEY_OFFSET = 0.98  # of the half-height, so that there are grid points on both sides of the valley
_CONTOUR_LEVELS = np.linspace(0.06, 0.95, 11)  # as fractions of the greatest height


@dataclass(frozen=True, eq=False)
class CostSurface:
    """A two-dimensional slice of the cost, in scaled units."""

    center: Floats  # the full theta that the slice passes through
    parameter_indices: tuple[int, int]  # the elements of theta on the x axis and the y axis
    half_widths: Floats  # the extent on each side of `center`, along each axis
    contours: list[tuple[float, Floats]]  # each cost level with its (x, y) vertices; NaN separates its lines
    mesh: Floats  # (rows, columns, 3): the x, the y and the cost of each grid point
    fixed_parameters: str  # such as "b held at the optimum"; empty if the model has only two parameters
    sampling_note: str  # empty if every row is used


def compute_cost_surface(
    training: TrainingResult, parameter_indices: tuple[int, int], paths: Floats | None = None, max_zoom_out: float = 15
) -> CostSurface:
    """Return the slice of the cost through the optimum, or through an end of the run if no optimum exists.

    The slice covers `paths`, which defaults to the run's own path. It is at most `max_zoom_out` times as wide as the
    starting point requires, so that a diverging run does not shrink the region of interest to a dot.
    """
    objective = training.problem.objective
    center, center_name = _choose_center(training)
    indices = list(parameter_indices)
    cost_slice = _CostSlice(objective, center, indices)

    distances = np.abs((training.run.path if paths is None else paths)[:, indices] - center[indices])
    min_half_widths = np.maximum(_PATH_MARGIN * distances[0], _MIN_HALF_WIDTH * cost_slice.units)
    half_widths = np.clip(_PATH_MARGIN * distances.max(axis=0), min_half_widths, max_zoom_out * min_half_widths)

    dx, dy = _build_grid(cost_slice.compute_hessian(), half_widths / cost_slice.units)
    costs = cost_slice.compute_costs(np.column_stack([dx.ravel(), dy.ravel()])).reshape(dx.shape)
    x = center[indices[0]] + dx * cost_slice.units[0]
    y = center[indices[1]] + dy * cost_slice.units[1]
    return CostSurface(
        center,
        parameter_indices,
        half_widths,
        contours=_compute_contours(x, y, costs),
        mesh=np.dstack([x, y, costs]),
        fixed_parameters=_describe_fixed_parameters(objective, parameter_indices, center_name),
        sampling_note=f"Estimated from {_MAX_ROWS:,} rows." if objective.row_count > _MAX_ROWS else "",
    )


def compute_surface_heights(objective: Objective, surface: CostSurface, points: Floats) -> Floats:
    """Return the cost on `surface`, a slice of `objective`, at each (x, y) row of `points`."""
    indices = list(surface.parameter_indices)
    cost_slice = _CostSlice(objective, surface.center, indices)
    return cost_slice.compute_costs((points - surface.center[indices]) / cost_slice.units)


class _CostSlice:
    """The cost as a function of the offsets of two parameters from `center`.

    Offsets are measured in `units`: for each parameter, the change that moves a typical row's logit by 1. This keeps
    their squares within the range of floating point, whatever the scale of the data.
    """

    _ORIGIN = np.array([0.0, 0.0, 1.0])

    def __init__(self, objective: Objective, center: Floats, indices: list[int]) -> None:
        self._objective = objective
        self._center = center
        self._indices = indices
        signed_rows, weights = _sample_signed_rows(objective)
        row_count = signed_rows.shape[1]
        self._row_shares = np.full(row_count, 1 / row_count) if weights is None else weights / weights.sum()

        root_l2 = np.sqrt(objective.l2_strengths[indices] / objective.m)
        root_mean_squares = np.hypot.reduce(signed_rows[indices] * np.sqrt(self._row_shares), axis=1)
        scales = np.maximum(root_mean_squares, _MIN_PENALTY_SCALE * root_l2)
        self.units = 1 / np.where(scales > 1e-300, scales, 1 / np.sqrt(objective.m))
        self._l2_curvatures = (root_l2 * self.units) ** 2

        # A row's signed logit is linear in the two offsets, so three numbers per row define the whole slice. The
        # reduced objective has no penalty, and its theta is (dx, dy, 1).
        self._coefficients = np.vstack([signed_rows[indices] * self.units[:, None], center @ signed_rows])
        self._reduced = Objective([self._coefficients], weights=weights)

    def compute_hessian(self) -> Floats:
        """Return the 2 × 2 Hessian at the center."""
        loss_hessian = self._reduced.compute_hessian(self._ORIGIN)[:2, :2]
        return np.asarray(loss_hessian + np.diag(self._l2_curvatures + _HESSIAN_RIDGE))

    def compute_costs(self, offsets: Floats) -> Floats:
        """Return the cost, including the penalties, at each (dx, dy) row of `offsets`."""
        objective, indices = self._objective, self._indices
        reduced_thetas = np.column_stack([offsets, np.ones(len(offsets))])
        blocks = np.array_split(reduced_thetas, 1 + len(offsets) * len(self._row_shares) // _MAX_BLOCK_CELLS)
        with np.errstate(all="ignore"):
            costs = np.hstack(
                map_parallel(lambda block: softplus(block @ self._coefficients) @ self._row_shares, blocks)
            )

        # Match the full objective's value and gradient at the center, so that sampling does not move the minimum.
        full_cost, full_gradient = objective.compute_cost_and_gradient(self._center)
        reduced_cost, reduced_gradient = self._reduced.compute_cost_and_gradient(self._ORIGIN)
        costs += full_cost - reduced_cost + offsets @ (full_gradient[indices] * self.units - reduced_gradient[:2])
        costs += offsets**2 @ self._l2_curvatures / 2
        if objective.l1_strengths is not None:
            center = self._center[indices]
            l1_changes = np.abs(center + offsets * self.units) - np.abs(center)
            costs += l1_changes @ objective.l1_strengths[indices] / objective.m
        return costs


def _choose_center(training: TrainingResult) -> tuple[Floats, str]:
    """Return the theta that the slice passes through, and its name for the note: "optimum", "start" or "end"."""
    if training.problem.reference:
        return training.problem.reference.theta, "optimum"
    if training.run.overflowed:
        return training.run.path[0], "start"
    return training.run.path[-1], "end"


def _sample_signed_rows(objective: Objective) -> tuple[Floats, Floats | None]:
    """Return at most `_MAX_ROWS` data rows of `objective` as one signed (parameters, rows) block, and their weights."""
    if objective.row_count <= _MAX_ROWS:
        return np.hstack(objective.blocks), objective.weights
    probabilities = None if objective.weights is None else objective.weights / objective.m
    draws = np.random.default_rng(0).choice(objective.row_count, _MAX_ROWS, p=probabilities)
    rows, draw_counts = np.unique(draws, return_counts=True)
    block_starts = np.cumsum([0, *(block.shape[1] for block in objective.blocks[:-1])])
    rows_by_block = np.split(rows, rows.searchsorted(block_starts[1:]))
    samples = [
        block[:, block_rows - start]
        for block, block_rows, start in zip(objective.blocks, rows_by_block, block_starts, strict=True)
    ]
    return np.hstack(samples), draw_counts.astype(float)


def _build_grid(hessian: Floats, half_widths: Floats) -> tuple[Floats, Floats]:
    """Return the x and y offsets of a grid that is densest along the valley of the cost.

    A uniform grid would miss a narrow valley.
    """
    half_width, half_height = half_widths
    ticks = np.linspace(-1, 1, _GRID_SIZE)
    dx = np.tile(half_width * np.sinh(_X_CONCENTRATION * ticks) / np.sinh(_X_CONCENTRATION), (_GRID_SIZE, 1))
    max_valley_dy = _MAX_VALLEY_OFFSET * half_height
    valley_dy = np.clip(-hessian[0, 1] / hessian[1, 1] * dx, -max_valley_dy, max_valley_dy)
    # -1 is the bottom edge, 0 the valley and 1 the top edge.
    fractions = (np.sinh(_Y_CONCENTRATION * ticks) / np.sinh(_Y_CONCENTRATION))[:, None]
    return dx, valley_dy + fractions * (half_height - np.sign(fractions) * valley_dy)


def _compute_contours(x: Floats, y: Floats, costs: Floats) -> list[tuple[float, Floats]]:
    """Return each contour's cost and vertices, given the cost at each grid point."""
    # The square root of a quadratic is a cone, whose contours are evenly spaced and interpolate accurately.
    min_cost = costs.min()
    heights = np.sqrt(costs - min_cost)
    level_costs = _round_levels(min_cost + (heights.max() * _CONTOUR_LEVELS) ** 2, min_cost)
    levels = np.sqrt(level_costs - min_cost)
    lines: list[Any] = contour_generator(x, y, heights, line_type="ChunkCombinedNan").multi_lines(levels)
    return [(cost, vertices) for cost, ((vertices,),) in zip(level_costs, lines, strict=True) if vertices is not None]


def _round_levels(costs: Floats, min_cost: float) -> Floats:
    """Round the ascending `costs`, so that their labels are short. None moves by over a quarter of the gap below."""
    gaps = np.diff(costs, prepend=min_cost)
    if not (gaps > 0).all():  # the cost is flat
        return costs
    units = 10 ** np.floor(np.log10(gaps / 2))
    return np.asarray(np.round(costs / units) * units)


def _describe_fixed_parameters(objective: Objective, parameter_indices: tuple[int, int], center_name: str) -> str:
    """Return a phrase that says which parameters are held fixed and where, or "" if the slice has all of them."""
    if objective.n <= 1:
        return ""
    is_only_bias_fixed = objective.n == 2 and objective.n not in parameter_indices
    return f"{'b' if is_only_bias_fixed else 'the others'} held at the {center_name}"
