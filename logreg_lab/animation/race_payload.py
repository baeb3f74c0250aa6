"""Build the player's payload for a race between several training runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logreg_core import Scaler
from logreg_core.arrays import Ints
from logreg_core.run import Run, select_log_spaced_indices
from logreg_lab.animation.cost_surface import CostSurface, compute_cost_surface
from logreg_lab.animation.panels import find_linear_terms, plot_training_contours
from logreg_lab.animation.payload import PlayerPanel, encode_narration, encode_payload
from logreg_lab.animation.race_narration import narrate_race
from logreg_lab.animation.replay import get_step_window, replay_missing_iterations
from logreg_lab.animation.timeline import MAX_FRAMES, TIME_DECIMALS, compute_duration
from logreg_lab.formatting import format_number
from logreg_lab.plots.contours import clip_path
from logreg_lab.plots.cost import select_plotted_iterations
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.race import RECENT_STEP_COUNT, RunSeries, add_race_paths, plot_race_costs
from logreg_lab.plots.style import SERIES_COLORS, PlotlySpec
from logreg_lab.training.race import SCALING_LABELS, build_run_names
from logreg_lab.training.race_results import describe_race_result, get_finish_iteration
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.terms import Terms

_MAX_PARAMETER_MAGNITUDE = 1e150  # a diverged path is clipped to this, so that its squares stay finite
_MAX_ZOOM_OUT = 1.6  # the contours stay near the start, so that one diverging run does not shrink the other paths
_OPTIMAL_COST_DECIMALS = 9  # optimal costs that agree to this many decimals share one line


@dataclass(frozen=True, eq=False)
class RaceAnimation:
    """The player's JSON, with the surface and the scaler that convert a click on the first contours to theta."""

    payload: str
    surface: CostSurface
    scaler: Scaler


@dataclass(frozen=True, eq=False)
class _RaceRun:
    """An entrant's result, its run with the iterations around the pause filled in, and its plotted costs."""

    training: TrainingResult
    run: Run
    costs: RunSeries


def get_last_race_iteration(trainings: Sequence[TrainingResult]) -> int:
    """Return the iteration at which the last of `trainings` finishes, and at least 1."""
    return max(1, *map(get_finish_iteration, trainings))


def _build_race_run(index: int, name: str, training: TrainingResult, frames: Ints, step_window: Ints) -> _RaceRun:
    """Return the entrant's run with `step_window` replayed, and its costs up to the iteration at which it finishes."""
    finish_iteration = get_finish_iteration(training)
    run = replay_missing_iterations(training, step_window[step_window <= finish_iteration])
    costs = run.costs[: finish_iteration + 1]
    shown_iterations = frames.clip(max=finish_iteration)
    if training.status == "unstable":
        shown_iterations = np.subtract.outer(shown_iterations, np.arange(RECENT_STEP_COUNT + 1)).clip(min=0)
    iterations = np.union1d(select_plotted_iterations(costs), shown_iterations)
    iterations = iterations[~np.isnan(costs[iterations])]
    return _RaceRun(training, run, RunSeries(index, name, iterations, costs[iterations], training.status, costs))


def _build_path_series(race_run: _RaceRun, scaler: Scaler) -> RunSeries:
    """Return theta, in the units of `scaler`, at the recorded iteration at or before each plotted cost."""
    run = race_run.run
    indices = np.unique(np.searchsorted(run.steps, race_run.costs.iterations, "right") - 1)
    with np.errstate(all="ignore"):
        path = scaler.to_scaled(race_run.training.problem.scaler.to_original(run.path[indices]))
    path = np.nan_to_num(path).clip(-_MAX_PARAMETER_MAGNITUDE, _MAX_PARAMETER_MAGNITUDE)
    return replace(race_run.costs, iterations=run.steps[indices], values=path)


def _choose_contour_parameters(terms: Terms, input_indices: Sequence[int]) -> tuple[int, int]:
    """Return two indices in theta: the weights of `input_indices`, then the bias, then the first weight."""
    bias_index = len(terms.factors)
    first, second, *_ = dict.fromkeys([*find_linear_terms(terms, input_indices), bias_index, 0])
    return first, second


def _plot_race_contours(
    race_runs: Sequence[_RaceRun], frames: Ints, input_indices: Sequence[int]
) -> tuple[Panel, CostSurface]:
    """Plot the paths of `race_runs`, which share a scaling, on the cost contours of the first."""
    training = race_runs[0].training
    paths = [_build_path_series(race_run, training.problem.scaler) for race_run in race_runs]
    parameter_indices = _choose_contour_parameters(training.problem.terms, input_indices)
    all_thetas = np.vstack([path.values for path in paths])
    surface = compute_cost_surface(training, parameter_indices, all_thetas, max_zoom_out=_MAX_ZOOM_OUT)
    axes = list(parameter_indices)
    points = [clip_path(path.values[:, axes], surface.center[axes], surface.half_widths) for path in paths]
    panel = plot_training_contours(training, surface, paths[0].values[:1])
    return add_race_paths(panel, paths, points, frames), surface


def _plot_contours_by_scaling(
    race_runs: Sequence[_RaceRun], frames: Ints, main_inputs: tuple[int, int]
) -> list[tuple[Panel, CostSurface]]:
    """Plot one panel of contours for each scaling that the race uses."""
    groups: dict[str, list[_RaceRun]] = {}
    for race_run in race_runs:
        groups.setdefault(race_run.training.problem.model_config.scaling, []).append(race_run)
    if len(groups) == 1:
        return [_plot_race_contours(race_runs, frames, main_inputs)]
    plots = []
    for scaling, group in groups.items():
        # One weight and the bias show the effect of scaling best, because an uncentered feature correlates the two.
        panel, surface = _plot_race_contours(group, frames, main_inputs[:1])
        plots.append((replace(panel, title=f"Contours, {SCALING_LABELS[scaling]}"), surface))
    return plots


def _list_distinct_optimal_costs(trainings: Sequence[TrainingResult]) -> list[float]:
    costs = [training.problem.optimal_cost for training in trainings]
    return sorted({round(cost, _OPTIMAL_COST_DECIMALS) for cost in costs if cost is not None})


def _build_race_text(race_runs: Sequence[_RaceRun], frames: Ints) -> PlotlySpec:
    """Return the part of the payload that is not a panel. The keys are those that the JavaScript reads."""
    trainings = [race_run.training for race_run in race_runs]
    cost_series = [race_run.costs for race_run in race_runs]
    last_iteration = get_last_race_iteration(trainings)
    times = compute_duration(last_iteration) * np.log1p(frames) / np.log1p(last_iteration)
    readout = {
        series.name: [format_number(cost) for cost in series.values[series.find_point_indices(frames)].tolist()]
        for series in cost_series
    }
    return {
        "iterations": frames,
        "times": times.round(TIME_DECIMALS),
        "readout": readout,
        "colors": {series.name: SERIES_COLORS[series.index] for series in cost_series},
        "goal": "The numbers beside the timeline are each run's cost J. A run stops when it has converged.",
        **encode_narration(narrate_race(trainings, [series.name for series in cost_series], frames)),
    }


def build_race_animation(
    trainings: Sequence[TrainingResult], main_inputs: tuple[int, int], race_id: str, paused_iteration: int | None = None
) -> RaceAnimation:
    """Animate `trainings` together, on one cost panel and on one panel of contours for each scaling.

    `main_inputs` are the indices of the two inputs whose weights the contours show. The player includes `race_id` in
    its events. `paused_iteration` and its neighbors each get a frame.
    """
    last_iteration = get_last_race_iteration(trainings)
    step_window = get_step_window(paused_iteration, last_iteration)
    frames = np.union1d(select_log_spaced_indices(np.arange(last_iteration + 1), MAX_FRAMES), step_window)
    race_runs = [
        _build_race_run(index, name, training, frames, step_window)
        for index, (name, training) in enumerate(zip(build_run_names(trainings), trainings, strict=True))
    ]
    cost_panel = plot_race_costs(
        [race_run.costs for race_run in race_runs], frames, _list_distinct_optimal_costs(trainings)
    )
    contour_panels, surfaces = zip(*_plot_contours_by_scaling(race_runs, frames, main_inputs), strict=True)
    panels = [PlayerPanel("costs", cost_panel)]
    panels += [PlayerPanel(f"map{index}", panel, is_clickable=index == 0) for index, panel in enumerate(contour_panels)]
    payload = encode_payload(panels, {"run": race_id} | _build_race_text(race_runs, frames))
    return RaceAnimation(payload, surfaces[0], trainings[0].problem.scaler)


def build_race_view(trainings: Sequence[TrainingResult], data_title: str) -> PlotlySpec:
    """Return the player's view of the whole race between `trainings`, with the verdict that it shows at the end."""
    result = describe_race_result(trainings, build_run_names(trainings))
    return {
        "title": f"{data_title} · race",
        "focus": "none",
        "third": "cost",
        "verdict": {"kind": "result", "message": result, "shows_early": False, "fix": None},
        "at": None,
        "is_from_url": True,
    }
