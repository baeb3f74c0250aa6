"""Build the player's payload for a run that is shown with the correct run beside it."""

from dataclasses import replace

import numpy as np

from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.frame_text import build_frame_text
from logreg_lab.animation.menus import TrainingMenus
from logreg_lab.animation.narration import Caption
from logreg_lab.animation.payload import PlayerPanel, encode_narration, encode_payload
from logreg_lab.animation.timeline import Timeline, build_timeline
from logreg_lab.animation.training_payload import build_training_panels
from logreg_lab.formatting import format_number
from logreg_lab.plots.cost import PreviousRun
from logreg_lab.plots.panel import AnimatedTrace
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.style import HOLDOUT_COLOR, MODEL_COLOR, build_line_style, build_marker_style
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.result import TrainingResult

_OWN_LABEL = "your loop"
_CORRECT_LABEL = "correct descent"
_CORRECT_COLOR = HOLDOUT_COLOR  # a comparison has no held-out rows
_CORRECT_LINE_STYLE = build_line_style(_CORRECT_COLOR, 2.5, "dash") | {"name": _CORRECT_LABEL, "meta": _CORRECT_LABEL}
_CORRECT_TIP_STYLE = build_marker_style(_CORRECT_COLOR, 7, "diamond")

_SAME_PATH = "Same path:", "so far, each update of your loop is the one that gradient descent makes."


def build_comparison_payload(
    training: TrainingResult,
    correct_training: TrainingResult,
    model: FittedModel,
    points: PointSample,
    menus: TrainingMenus,
    run_id: str,
    mismatch_iteration: int | None,
) -> str:
    """Return the JSON that animates `training`, with the model of `correct_training` as a dashed line in each panel.

    The two runs must have the same problem and the same length. `mismatch_iteration` is the first iteration at which
    `training` made a wrong update, if it made any. `build_training_payload` describes the other arguments.
    """
    timeline = build_timeline(training, model.threshold)
    correct_timeline = build_timeline(correct_training, model.threshold)
    paths = np.vstack([timeline.path, correct_timeline.path])
    surface = compute_cost_surface(correct_training, menus.contour_parameters, paths)
    correct_costs = PreviousRun("", correct_timeline.iterations, correct_timeline.costs)  # extends the cost axis
    panels = build_training_panels(training, model, points, timeline, surface, menus, correct_costs)
    correct_panels = build_training_panels(correct_training, model, points, correct_timeline, surface, menus)

    frame_text = build_frame_text(training, timeline)
    frame_text["readout"]["Correct cost"] = [format_number(cost, 6) for cost in correct_timeline.costs.tolist()]
    frame_text["colors"] = {"Cost": MODEL_COLOR, "Correct cost": _CORRECT_COLOR}
    frame_text["goal"] = (
        "The solid green line is your loop. The dashed purple line is gradient descent from the same start."
    )
    if mismatch_iteration is not None:  # the usual captions would attribute the mistake to the learning rate
        frame_text |= encode_narration(_narrate_mismatch(timeline, mismatch_iteration))
    overlaid_panels = list(map(_overlay_panel, panels, correct_panels, strict=True))
    return encode_payload(overlaid_panels, frame_text | {"run": run_id})


def _narrate_mismatch(timeline: Timeline, mismatch_iteration: int) -> list[Caption]:
    """Return a caption for each frame. The last frame always reports the mismatch, which may have ended the run."""
    caption = "Different path:", f"your loop leaves the path of gradient descent at iteration {mismatch_iteration:,}."
    captions = [_SAME_PATH if iteration < mismatch_iteration else caption for iteration in timeline.iterations[:-1]]
    return [*captions, caption]


def _is_model_trace(trace: AnimatedTrace) -> bool:
    """Return whether `trace` is a line that shows the model, or the marker at the tip of one."""
    style = trace.trace.get("line") or trace.trace.get("marker") or {}
    return style.get("color") == MODEL_COLOR


def _overlay_panel(player_panel: PlayerPanel, correct_panel: PlayerPanel) -> PlayerPanel:
    """Return `player_panel` with its own model relabeled, and with the model of `correct_panel` drawn on top."""
    traces = [
        replace(trace, trace=trace.trace | {"meta": _OWN_LABEL})
        if isinstance(trace, AnimatedTrace) and _is_model_trace(trace) and "line" in trace.trace
        else trace
        for trace in player_panel.panel.traces
    ]
    for trace in correct_panel.panel.traces:
        if isinstance(trace, AnimatedTrace) and _is_model_trace(trace):
            style = _CORRECT_LINE_STYLE if "line" in trace.trace else _CORRECT_TIP_STYLE
            traces.append(replace(trace, trace=trace.trace | style))
    return replace(player_panel, panel=replace(player_panel.panel, traces=traces))
