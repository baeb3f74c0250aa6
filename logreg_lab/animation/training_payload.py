"""Build the player's payload for one training run."""

from dataclasses import replace

from logreg_core.arrays import Floats, Ints
from logreg_lab.animation.cost_surface import CostSurface
from logreg_lab.animation.frame_text import build_frame_text
from logreg_lab.animation.menus import ALL_FEATURES_OPTION, Z_OPTION, Menu, TrainingMenus
from logreg_lab.animation.panels import (
    MAX_HISTOGRAM_ROWS,
    build_scene,
    plot_training_contours,
    plot_training_cost,
    plot_training_surface,
    sample_points,
)
from logreg_lab.animation.payload import PanelMenu, PlayerPanel, encode_payload
from logreg_lab.animation.timeline import Timeline, compute_batch_indices
from logreg_lab.plots.boundary import plot_decision_boundary
from logreg_lab.plots.cost import COST_SCALES, PreviousRun
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.points import MAX_HOLDOUT_POINTS, PointSample
from logreg_lab.plots.probability_histogram import plot_probability_histogram
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.sigmoid import plot_sigmoid_by_feature, plot_sigmoid_by_z
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.split import DataSplit


def _prepend_note(panel: Panel, text: str) -> Panel:
    return replace(panel, note=f"{text} {panel.note}".strip())


def _plot_sigmoid_panel(scene: Scene, thetas: Floats, menu: Menu) -> Panel:
    if menu.selected_id == Z_OPTION:
        panel = plot_sigmoid_by_z(scene, thetas)
        return _prepend_note(panel, "Rows slide to their score z. The curve turns z into a probability.")
    panel = plot_sigmoid_by_feature(scene, thetas, menu.selected_index)
    return _prepend_note(panel, "The curve is the predicted probability; marks are the true outcomes.")


def _plot_boundary_panel(scene: Scene, thetas: Floats, menus: tuple[Menu, ...], rows: DataSplit) -> Panel:
    if not menus:
        input_pair = 0, len(scene.input_names) - 1
    elif menus[0].selected_id == ALL_FEATURES_OPTION:
        return plot_probability_histogram(replace(scene, points=sample_points(rows, MAX_HISTOGRAM_ROWS)), thetas)
    else:
        input_pair = menus[0].selected_index, menus[-1].selected_index
    return _prepend_note(plot_decision_boundary(scene, thetas, input_pair), "The prediction flips at the line.")


def plot_model_panels(
    training: TrainingResult,
    model: FittedModel,
    points: PointSample,
    thetas: Floats,
    menus: TrainingMenus,
    batch_indices: Ints | None = None,
) -> dict[str, Panel]:
    """Return the sigmoid and the boundary panel by key, with a frame for each of `thetas` and `batch_indices`."""
    problem = training.problem
    scene = replace(
        build_scene(model, points),
        holdout_points=sample_points(problem.holdout, MAX_HOLDOUT_POINTS) if problem.holdout else None,
        hides_outliers=True,
        batch_indices=batch_indices,
    )
    return {
        "sigmoid": _plot_sigmoid_panel(scene, thetas, menus.sigmoid),
        "boundary": _plot_boundary_panel(scene, thetas, menus.boundary, problem.train),
    }


def _convert_menus(*menus: Menu) -> list[PanelMenu]:
    return [PanelMenu(menu.title, menu.option_titles, menu.selected_index) for menu in menus]


def build_training_payload(
    training: TrainingResult,
    model: FittedModel,
    points: PointSample,
    timeline: Timeline,
    surface: CostSurface,
    menus: TrainingMenus,
    run_id: str,
    previous_run: PreviousRun | None = None,
    is_partial: bool = False,
) -> str:
    """Return the JSON that the player animates for `training`.

    `model` is the trained model and `points` a sample of its training rows. `surface` must be over
    `menus.contour_parameters`. The player includes `run_id` in its events. `previous_run` is drawn on the cost panel.
    `is_partial` is true if `training` is a snapshot of a run that is still being computed.
    """
    panels = build_training_panels(training, model, points, timeline, surface, menus, previous_run)
    frame_text = build_frame_text(training, timeline, is_partial)
    return encode_payload(panels, frame_text | {"run": run_id, "is_partial": is_partial})


def build_training_panels(
    training: TrainingResult,
    model: FittedModel,
    points: PointSample,
    timeline: Timeline,
    surface: CostSurface,
    menus: TrainingMenus,
    previous_run: PreviousRun | None = None,
) -> list[PlayerPanel]:
    """Return the panels of `build_training_payload`, which describes the arguments."""
    draws_all_rows = len(points.y) == points.total_count
    batch_indices = compute_batch_indices(training, timeline) if draws_all_rows else None
    sigmoid, boundary = plot_model_panels(training, model, points, timeline.thetas, menus, batch_indices).values()
    cost = plot_training_cost(training, timeline, COST_SCALES[menus.cost.selected_index], previous_run)
    cost = _prepend_note(cost, "How wrong the predictions are. Lower is better.")
    contours = plot_training_contours(training, surface, timeline.path, original_units=True)
    contours = _prepend_note(contours, "A map of the cost.")
    panels = [
        PlayerPanel("sigmoid", sigmoid, _convert_menus(menus.sigmoid)),
        PlayerPanel("boundary", boundary, _convert_menus(*menus.boundary)),
        PlayerPanel("cost", cost, _convert_menus(menus.cost)),
        PlayerPanel("contours", contours, _convert_menus(*menus.contours), is_clickable=True),
    ]
    if menus.shows_surface:
        surface_panel = plot_training_surface(training, surface, timeline.path)
        panels.append(PlayerPanel("surface", surface_panel, _convert_menus(*menus.contours)))
    return panels
