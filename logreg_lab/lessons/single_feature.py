"""The data of the lessons that use one feature. With only w and b, the whole cost surface can be computed and drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from contourpy import contour_generator

from logreg_core import Scaler, sigmoid
from logreg_core.arrays import Floats, split_row_blocks
from logreg_core.model import compute_logits, compute_row_losses
from logreg_core.objective import Objective
from logreg_core.scaling import compute_max_distances
from logreg_lab.animation.panels import build_scene, sample_points
from logreg_lab.data.dataset import Dataset
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.lessons.content import join_sentences
from logreg_lab.lessons.exact_fit import ExactFit, fit_optimum, select_subset
from logreg_lab.lessons.shared_plots import Contours
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.scene import Scene
from logreg_lab.training.config import ModelConfig

# Maps z and y to each row's loss.
type LossFunction = Callable[[Floats, Floats], Floats]

# A class with more distinct feature values than this is pooled into bins.
_MAX_VALUES_PER_CLASS = 500
_MAX_PLOTTED_ROWS = 300
# A value this many robust spreads from the median would squeeze all the other rows into one point of a chart.
_MAX_OUTLIER_DISTANCE = 1e3
# A fitted curve looks flat if its probability changes by less than this over the feature's range.
_MIN_PROBABILITY_RANGE = 0.2
# The lower bound on a Hessian eigenvalue when the grid for contours is laid out. It keeps the grid finite.
_MIN_GRID_CURVATURE = 1e-6


@dataclass(frozen=True, eq=False)
class SingleFeatureData:
    """One feature, the labels and their exact fit.

    The methods take `thetas` for the standardized feature, as an array of any shape whose last axis is (w, b).
    """

    fit: ExactFit
    X: Floats  # shape (values, 1): the distinct standardized values of each class, or their bins
    y: Floats
    counts: Floats  # the total weight of the rows behind each value
    is_pooled: bool  # whether any values were merged into bins

    @property
    def name(self) -> str:
        """The feature's name."""
        return self.fit.problem.dataset.names[0]

    @property
    def scaler(self) -> Scaler:
        """The scaler that standardizes the feature."""
        return self.fit.problem.standard_scaler

    @property
    def optimum(self) -> Floats:
        """The exact fit's (w, b) for the standardized feature."""
        return self.scaler.to_scaled(self.fit.model.theta)

    @cached_property
    def hessian(self) -> Floats:
        """The Hessian of the cost at `optimum`."""
        return Objective.from_data(self.X, self.y, weights=self.counts).compute_hessian(self.optimum)

    @cached_property
    def points(self) -> PointSample:
        """The rows that charts show."""
        return sample_points(self.fit.problem.train, _MAX_PLOTTED_ROWS)

    @cached_property
    def scene(self) -> Scene:
        """The chart context for `points` and the exact fit."""
        return build_scene(self.fit.model, self.points)

    def compute_class_losses(self, thetas: Floats, loss: LossFunction = compute_row_losses) -> Floats:
        """Return the summed losses of the rows with y = 0 and of those with y = 1, along the last axis."""
        theta_rows = thetas.reshape(-1, 2)
        class_counts = np.where(self.y == np.array([[0], [1]]), self.counts, 0.0)
        sums = [
            class_counts @ loss(compute_logits(self.X, theta_rows[block]), self.y[:, None])
            for block in split_row_blocks(len(theta_rows), len(self.y))
        ]
        return np.hstack(sums).T.reshape(thetas.shape)

    def compute_costs(self, thetas: Floats, loss: LossFunction = compute_row_losses) -> Floats:
        """Return the mean loss at each of `thetas`."""
        return np.asarray(self.compute_class_losses(thetas, loss).sum(axis=-1) / self.counts.sum())

    def compute_contours(self, levels: Floats) -> Contours:
        """Return the contours of the cost at `levels`, omitting any level that is not reached.

        The cost is evaluated on ellipses around the optimum that follow the Hessian. On a rectangular grid, the
        contours of a narrow valley would be jagged.
        """
        angles = np.linspace(0, 2 * np.pi, 145)
        radii = np.geomspace(0.02, 300, 70)
        curvatures, directions = np.linalg.eigh(self.hessian)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        ellipse = circle / np.sqrt(curvatures.clip(_MIN_GRID_CURVATURE)) @ directions.T
        grid = self.optimum + radii[:, None, None] * ellipse
        costs = self.compute_costs(grid)
        generator = contour_generator(grid[..., 0], grid[..., 1], costs, line_type="ChunkCombinedNan")
        lines: list[Any] = generator.multi_lines(levels)
        return [(level, line) for level, ((line,),) in zip(levels.tolist(), lines, strict=True) if line is not None]

    def describe_rows(self, mention_pooling: bool = True) -> str:
        """Say which rows and feature are used. Pooling only affects costs, so a lesson without costs omits it."""
        rows = self.fit.problem.train.describe_size()
        return join_sentences(
            f"This lesson uses {rows}, with {quote_text(self.name)} as the only feature x.",
            "The classes do not overlap, so a small penalty keeps the weight finite." if self.fit.is_separated else "",
            "Rows with nearly the same value are grouped together." if self.is_pooled and mention_pooling else "",
        )

    def describe_flat_fit(self) -> str:
        """Say that the best curve is nearly flat, or return an empty string if it is not."""
        if np.ptp(sigmoid(compute_logits(self.X, self.optimum))) < _MIN_PROBABILITY_RANGE:
            return f"{quote_text(self.name)} alone says little about the class, so its best curve is nearly flat."
        return ""

    def describe_separation(self) -> str:
        """Say that the feature separates the classes, or return an empty string if it does not."""
        if not self.fit.is_separated:
            return ""
        name = quote_text(self.name)
        return f"{name} separates the classes, so a steeper curve always costs less and none is the best."

    def require_optimum(self) -> None:
        """Raise `InputError` if the unpenalized cost has no optimum."""
        if self.fit.is_separated:
            raise InputError(self.describe_separation())


def _pool_values(x: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Return the distinct values of `x` and the sum of `counts` for each.

    If there are too many, merge them into narrow bins. The smallest and the largest value are never merged.
    """
    values, bin_indices = np.unique(x, return_inverse=True)
    if len(values) > _MAX_VALUES_PER_CLASS:
        # Half of the edges are quantiles and half are evenly spaced, so that no bin is either crowded or wide.
        fractions = np.linspace(0, 1, _MAX_VALUES_PER_CLASS // 2)
        edges = np.union1d(np.quantile(values, fractions), values[0] + fractions * np.ptp(values))
        bin_indices = np.searchsorted(edges[edges < values[-1]], x)
        bin_indices[x == values[-1]] += 1
    bin_counts = np.bincount(bin_indices, counts).astype(float)
    is_used = bin_counts > 0
    return np.bincount(bin_indices, counts * x)[is_used] / bin_counts[is_used], bin_counts[is_used]


def build_single_feature_data(dataset: Dataset, input_index: int) -> SingleFeatureData:
    """Fit the input at `input_index` alone. Raise `InputError` if an extreme value makes it impossible to chart."""
    subset = select_subset(dataset, (input_index,))
    if compute_max_distances(subset.X)[0] > _MAX_OUTLIER_DISTANCE and len(np.unique(subset.X)) > 2:
        raise InputError(f"{quote_text(subset.names[0])} has one value so extreme that a chart would hide the rest.")
    fit = fit_optimum(subset, ModelConfig())
    rows = fit.problem.train
    x = fit.problem.standard_scaler.apply(rows.X)[:, 0]
    row_counts = np.ones(len(x)) if rows.weights is None else rows.weights

    class_masks = [rows.y == label for label in (0, 1)]
    pooled_classes = [_pool_values(x[mask], row_counts[mask]) for mask in class_masks]
    values, counts = np.hstack(pooled_classes)
    y = np.repeat([0.0, 1.0], [len(class_values) for class_values, _ in pooled_classes])
    is_pooled = any(len(np.unique(x[mask])) > _MAX_VALUES_PER_CLASS for mask in class_masks)
    return SingleFeatureData(fit, values[:, None], y, counts, is_pooled)
