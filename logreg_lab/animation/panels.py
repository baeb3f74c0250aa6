"""Plot fitted models and training runs, by converting them to the arrays that `logreg_lab.plots` takes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.animation.cost_surface import CostSurface, compute_surface_heights
from logreg_lab.animation.timeline import Timeline
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.plots.contours import clip_path, plot_cost_contours
from logreg_lab.plots.cost import CostScale, PreviousRun, plot_cost_history
from logreg_lab.plots.panel import Panel, join_notes
from logreg_lab.plots.points import MAX_POINTS, PointSample
from logreg_lab.plots.probability_histogram import plot_probability_histogram
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.surface import plot_cost_surface
from logreg_lab.training.fitted_model import FittedModel, InputRanges
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.split import DataSplit
from logreg_lab.training.terms import Terms

MAX_HISTOGRAM_ROWS = 4_000  # above MAX_POINTS, because the browser draws only the bars
_MAX_BOUNDARY_INPUTS = 4  # with more inputs, the two on the axes say little about a row's prediction


def sample_points(rows: DataSplit, max_points: int = MAX_POINTS) -> PointSample:
    """Return at most `max_points` of `rows` for plotting."""
    return PointSample.from_rows(rows.inputs, rows.y, rows.weights, rows.groups, max_points)


def build_scene(model: FittedModel, points: PointSample | None, case: Floats | None = None) -> Scene:
    """Return what the plots need to draw `model` over `points`. `case` is one row of inputs to highlight."""
    return Scene(
        input_names=model.terms.input_names,
        ranges=np.array([model.ranges.minimum, model.ranges.mean, model.ranges.maximum]),
        expand_terms=model.terms.build_matrix,
        is_nonlinear=model.terms.degree > 1,
        class_names=model.label.names,
        threshold=model.threshold,
        points=points,
        case=case,
    )


def is_boundary_misleading(ranges: InputRanges) -> bool:
    """Return whether a decision boundary drawn over two of the inputs would misrepresent the model.

    It does if there are many inputs, or too few numeric ones: no row lies between two levels of a category, or has
    both.
    """
    input_count = len(ranges.is_indicator)
    numeric_count = int((~ranges.is_indicator).sum())
    return input_count > _MAX_BOUNDARY_INPUTS or numeric_count == 0 or (input_count > 2 and numeric_count < 2)


def plot_model_boundary(
    model: FittedModel, points: PointSample | None, pair: tuple[int, int], case: Floats | None = None
) -> Panel:
    """Plot the decision boundary of `model` over the two inputs whose indices are `pair`."""
    scene = replace(build_scene(model, points, case), hides_outliers=True)
    return plot_decision_boundary(scene, model.theta[None], pair)


def plot_class_separation(model: FittedModel, rows: DataSplit, pair: tuple[int, int]) -> Panel:
    """Plot the decision boundary over `rows`, or where that would mislead, each class's predicted probabilities."""
    if is_boundary_misleading(model.ranges):
        scene = build_scene(model, sample_points(rows, MAX_HISTOGRAM_ROWS))
        return plot_probability_histogram(scene, model.theta[None])
    return plot_model_boundary(model, sample_points(rows), pair)


def plot_training_cost(
    training: TrainingResult, timeline: Timeline, scale: CostScale, previous_run: PreviousRun | None
) -> Panel:
    """Plot the cost against the iteration, animated over `timeline`, with `previous_run` for comparison."""
    problem = training.problem
    costs = training.run.costs.copy()
    costs[timeline.iterations] = timeline.costs  # a mini-batch run does not record the cost of every iteration
    if not problem.model_config.is_penalized:
        note = ""
    elif timeline.holdout_costs is None:
        note = "Includes the penalty."
    else:
        note = "The training cost includes the penalty."
    return plot_cost_history(
        costs, problem.optimal_cost, timeline.iterations, scale, timeline.holdout_costs, note, previous_run
    )


def _describe_surface_axes(
    problem: Problem, surface: CostSurface, original_units: bool
) -> tuple[list[str], Floats, str]:
    """Return the titles of the two axes of `surface`, the divisors of its coordinates, and a note on its units.

    With `original_units`, the weights are converted to the data's units, as in the readout, which only relabels the
    axes. The bias stays in scaled units, because converting it would shear the contours.
    """
    indices = list(surface.parameter_indices)
    names = list(problem.terms.parameter_names)
    if problem.model_config.scaling == "none":
        units_note = ""
    elif original_units:
        names[-1] = "b, in scaled units"
        units_note = "w is in the data's own units."
    else:
        units_note = "Scaled units."
    scale = np.append(problem.scaler.scale, 1)[indices] if original_units else np.ones(2)
    return [names[index] for index in indices], scale, units_note


def plot_training_contours(
    training: TrainingResult, surface: CostSurface, path: Floats, original_units: bool = False
) -> Panel:
    """Plot the contours of `surface` with `path`, which has one row of theta per frame, in scaled units.

    With `original_units`, the axes show the weights in the data's units.
    """
    indices = list(surface.parameter_indices)
    names, scale, units_note = _describe_surface_axes(training.problem, surface, original_units)
    panel = plot_cost_contours(
        [(cost, contour / scale) for cost, contour in surface.contours],
        path[:, indices] / scale,
        surface.center[indices] / scale,
        surface.half_widths / scale,
        names,
        bool(training.problem.optimum),
    )
    slice_note = f"With {surface.fixed_parameters}." if surface.fixed_parameters else ""
    return replace(panel, note=join_notes(units_note, slice_note, surface.sampling_note))


def plot_training_surface(training: TrainingResult, surface: CostSurface, path: Floats) -> Panel:
    """Plot `surface` in 3-D with `path`, which has one row of theta per frame, in scaled units.

    The path lies on the surface. With more than two parameters its height is therefore the cost with the others held
    fixed, which differs from the run's own cost.
    """
    problem = training.problem
    indices = list(surface.parameter_indices)
    names, scale, _ = _describe_surface_axes(problem, surface, original_units=True)
    center = surface.center[indices]
    points = np.vstack([center, np.column_stack(clip_path(path[:, indices], center, surface.half_widths))])
    points_3d = np.column_stack([points / scale, compute_surface_heights(problem.objective, surface, points)])
    panel = plot_cost_surface(
        surface.mesh / np.append(scale, 1),
        [(cost, contour / scale) for cost, contour in surface.contours],
        points_3d[1:],
        points_3d[0] if problem.optimum else None,
        names,
    )
    height_note = "Height is the cost."
    if surface.fixed_parameters:
        height_note = f"Height is the cost with {surface.fixed_parameters}, not the run's own cost."
    leaves_plot = (np.abs(points - center) > surface.half_widths).any()
    path_note = "The path leaves the plot." if leaves_plot else ""
    return replace(panel, note=join_notes("Drag to rotate.", height_note, surface.sampling_note, path_note))


def find_linear_terms(terms: Terms, input_indices: Sequence[int]) -> list[int]:
    """Return the index of the term that is each of `input_indices` on its own. A dropped term is skipped."""
    factors = terms.factors
    return [factors.index((index,)) for index in input_indices if (index,) in factors]
