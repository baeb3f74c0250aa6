"""Build what the player shows while a slider is dragged: a payload whose frame k is the end of the run at stop k."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.run import select_log_spaced_indices
from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.frame_text import build_model_formula, build_readout
from logreg_lab.animation.menus import TrainingMenus
from logreg_lab.animation.panels import plot_training_contours, plot_training_surface
from logreg_lab.animation.payload import PlayerPanel, encode_payload
from logreg_lab.animation.sliders import format_stops
from logreg_lab.animation.timeline import build_timeline_from_path, compute_holdout_costs
from logreg_lab.animation.training_payload import plot_model_panels
from logreg_lab.config.setting import Setting
from logreg_lab.formatting import format_count, format_number
from logreg_lab.plots.cost import COST_SCALES, CostCurves, CostScale, plot_cost_sweep, select_plotted_iterations
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.result import TrainingResult

_MAX_PATH_POINTS = 80
_NEARLY_CONVERGED_EXCESS = 0.01  # the share of the initial cost's distance from the lowest cost that remains


def build_sweep_payload(
    setting: Setting[Any],
    trainings: Sequence[TrainingResult],
    points: PointSample,
    menus: TrainingMenus,
    threshold: float,
) -> str:
    """Return the JSON of a `Sweep` (see frontend/player/types.js) of `trainings`, which differ only in `setting`.

    `setting` is the learning rate or the iteration count. `points` and `menus` are those of the run on screen.
    """
    is_rate_sweep = setting is OptimizerConfig.learning_rate
    typical = _find_typical_run(trainings) if is_rate_sweep else trainings[-1]
    # The plots fit their axes to the last frame, so a run that is not an extreme is appended. It is never shown.
    frames = [*trainings, typical]
    runs = [training.run for training in frames]
    timeline = build_timeline_from_path(
        typical,
        threshold,
        np.array([run.iterations for run in runs]),
        np.array([run.path[-1] for run in runs]),
        np.array([run.costs[-1] for run in runs]),
    )
    model = typical.problem.build_model(typical.theta, threshold)
    cost_scale = COST_SCALES[menus.cost.selected_index] if is_rate_sweep else "log iterations"
    panels = plot_model_panels(typical, model, points, timeline.thetas, menus) | _plot_paths(frames, menus, cost_scale)
    script = {
        "stops": format_stops([setting.get_value(training.optimizer_config) for training in trainings]),
        "iterations": timeline.iterations,
        "readout": build_readout(typical, timeline) | {"Rate α": [format_number(run.learning_rate) for run in runs]},
        "model": build_model_formula(typical, timeline),
        "outcomes": [_describe_outcome(training, is_rate_sweep) for training in trainings],
    }
    return encode_payload([PlayerPanel(key, panel) for key, panel in panels.items()], script)


def _find_typical_run(trainings: Sequence[TrainingResult]) -> TrainingResult:
    """Return the first of `trainings` that ends nearly as low as the best one."""
    lowest_cost = min(training.run.costs[-1] for training in trainings)
    return next(training for training in trainings if _is_near_cost(training, lowest_cost))


def _is_near_cost(training: TrainingResult, lowest_cost: float) -> bool:
    initial_cost, final_cost = training.run.costs[[0, -1]]
    return bool(final_cost - lowest_cost <= _NEARLY_CONVERGED_EXCESS * abs(initial_cost - lowest_cost))


def _sample_runs(trainings: Sequence[TrainingResult], iterations: Ints) -> tuple[CostCurves, Floats]:
    """Return each run's costs and scaled thetas at `iterations`, where a run that ends sooner repeats its end.

    With equally many points in each frame, the player can interpolate from one run to the next.
    """
    runs = [training.run for training in trainings]
    samples = [(run, np.searchsorted(run.steps, iterations, "right") - 1) for run in runs]
    curves = CostCurves(
        iterations=np.array([run.steps[indices] for run, indices in samples]),
        costs=np.array([run.costs[run.steps[indices]] for run, indices in samples]),
    )
    return curves, np.concatenate([run.path[indices] for run, indices in samples])


@np.errstate(all="ignore")  # a diverged run can overflow
def _plot_paths(frames: Sequence[TrainingResult], menus: TrainingMenus, cost_scale: CostScale) -> dict[str, Panel]:
    """Return the panels that show a whole run in each frame, by key. The last of `frames` determines their axes."""
    typical, problem = frames[-1], frames[-1].problem
    longest = max((training.run for training in frames), key=lambda run: run.iterations)
    curves, _ = _sample_runs(frames, select_plotted_iterations(longest.costs))
    path_iterations = longest.steps[select_log_spaced_indices(longest.steps, _MAX_PATH_POINTS)]
    path_curves, paths = _sample_runs(frames, path_iterations)
    holdout_curves = None
    if problem.holdout:
        holdout_costs = compute_holdout_costs(problem.holdout, problem.scaler.to_original(paths))
        holdout_curves = replace(path_curves, costs=holdout_costs.reshape(len(frames), -1))

    surface = compute_cost_surface(typical, menus.contour_parameters)
    path_panels = {"contours": plot_training_contours(typical, surface, paths, original_units=True)}
    if menus.shows_surface:
        path_panels["surface"] = plot_training_surface(typical, surface, paths)
    return {
        "cost": plot_cost_sweep(curves, holdout_curves, problem.optimal_cost, cost_scale),
        **{key: _split_path(panel, len(path_iterations)) for key, panel in path_panels.items()},
    }


def _split_path(panel: Panel, path_length: int) -> Panel:
    """Turn `panel`, in which several joined paths grow by a point per frame, into one with a whole path per frame."""
    traces = []
    for trace in panel.traces:
        if isinstance(trace, AnimatedTrace):
            last_frames = np.arange(path_length - 1, len(trace.ends), path_length)
            starts = np.maximum(trace.starts[last_frames], last_frames + 1 - path_length)
            trace = replace(trace, starts=starts, ends=trace.ends[last_frames])
        elif trace.get("is_animated"):  # the 3-D surface's path
            trace = trace | {"points_per_frame": path_length}
        traces.append(trace)
    return replace(panel, traces=traces)


def _describe_outcome(training: TrainingResult, is_rate_sweep: bool) -> tuple[str, str, str]:
    """Return the convergence status of `training`, and a sentence about it as a heading and a remainder."""
    run, status, optimal_cost = training.run, training.status, training.problem.optimal_cost
    elapsed = f"after {format_count(run.iterations, 'iteration')}"
    if run.overflowed:
        return "unstable", "Diverges:", f"the cost overflows {elapsed}."
    if status == "unstable" and np.nanmax(run.costs[run.iterations // 2 + 1 :]) > run.costs[0]:
        return status, "Diverges:", "the steps are so long that the cost shoots above its starting value."
    if status == "unstable":
        return status, "Oscillates:", "the steps are so long that they jump past the lowest point."
    if status == "hovering":
        return status, "Hovers:", "it circles the lowest point without settling on it."
    if training.convergence_iteration is not None:
        count = format_count(training.convergence_iteration, "iteration")
        return status, "Converges:", f"it reaches this model's lowest cost in {count}."
    if training.problem.is_separable and not training.misclassified_count:
        return status, "Separates the classes:", f"{elapsed} every row is on the right side of the boundary."
    if optimal_cost is None:
        return status, "No lowest point:", f"{elapsed} the cost is {format_number(run.costs[-1])}."
    hint = "" if run.iterations == training.optimizer_config.iterations else " Release to run it further."
    if _is_near_cost(training, optimal_cost):
        return status, "Nearly there:", f"{elapsed} the cost is close to its lowest.{hint}"
    heading = "Too slow:" if is_rate_sweep else "Too few steps:"
    return status, heading, f"{elapsed} the cost is still above its lowest.{hint}"
