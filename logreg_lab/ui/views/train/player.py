"""Render the current training run in the player, and handle the player's events."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.timeline import Timeline, add_step_frames, build_timeline
from logreg_lab.animation.training_payload import build_training_payload
from logreg_lab.errors import SuggestedFix
from logreg_lab.ui.components.contour_click import set_start_from_click
from logreg_lab.ui.components.player import render_player
from logreg_lab.ui.components.player_position import PlayerPosition
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.run_history import record_run
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.views.train.exports import get_capture_requests, send_animation_exports, store_gif_frames
from logreg_lab.ui.views.train.menus import resolve_menus, select_menu_option
from logreg_lab.ui.views.train.point_editor import build_point_editor
from logreg_lab.ui.views.train.preview import get_partial_training, wait_and_refresh_preview
from logreg_lab.ui.views.train.sliders import build_slider_views
from logreg_lab.ui.views.train.verdict import get_verdict

_COMPUTING_VERDICT = {
    "kind": "computing",
    "message": "The verdict and the downloads come when the run has ended.",
    "shows_early": False,
    "fix": None,
}


def _get_timeline(context: PageContext, paused_iteration: int | None) -> Timeline:
    """Return the run's frames. The first stage is cached separately, so that a pause computes only the added frames."""
    training, threshold = context.pipeline.training, context.pipeline.threshold
    timeline = context.tasks.get_or_compute(build_timeline, training, threshold)
    return context.tasks.get_or_compute(add_step_frames, timeline, training, threshold, paused_iteration)


def _store_panel_layout(session: Session, event: dict[str, Any]) -> None:
    """Store which panel is enlarged, and which is shown third, from the player's `event`."""
    session.set_value(PlayerConfig.enlarged_panel, event["focus"])
    session.set_value(PlayerConfig.third_panel, event["third"])


def _apply_fix(session: Session, fix: SuggestedFix | None, run_id: str, clicked_run_id: str) -> None:
    """Apply `fix`, unless the click was on the banner of an earlier run than `run_id`."""
    if fix and clicked_run_id == run_id:
        session.apply_changes(fix.changes)


def render_training_player(context: PageContext, title: str) -> None:
    """Render the player. For a slow run, show the part that is computed, then wait for more and rerun the page."""
    partial_training = get_partial_training(context)
    is_partial = partial_training is not None
    if partial_training is not None:
        context = context.with_partial_training(partial_training)
    session, pipeline = context.session, context.pipeline
    training = pipeline.training

    position = PlayerPosition(session, PlayerConfig.iteration)
    with st.container(key="stage_notices"):
        menus = resolve_menus(context)
        paused_iteration = position.resolve_iteration(context, training.run.iterations)
    record = record_run(session, training)
    timeline = _get_timeline(context, paused_iteration)
    verdict, fix = (_COMPUTING_VERDICT, None) if is_partial else get_verdict(context, float(timeline.accuracies[-1]))

    surface = context.tasks.get_or_compute(compute_cost_surface, training, menus.contour_parameters)
    payload = context.tasks.get_or_compute(
        build_training_payload,
        training,
        pipeline.model,
        pipeline.points,
        timeline,
        surface,
        menus,
        record.id,
        record.previous_run,
        is_partial,
    )
    view = {
        "title": title,
        "focus": context.settings.get_value(PlayerConfig.enlarged_panel),
        "third": context.settings.get_value(PlayerConfig.third_panel),
        "verdict": verdict,
        **position.build_view(paused_iteration),
    }
    point_editor = build_point_editor(context, pipeline.dataset, menus)
    # Streamlit keeps the handlers of a disconnected session, so none of them may reference the data's rows.
    handlers: dict[str, Callable[[Any], None]] = {
        "menu": partial(select_menu_option, session, menus),
        "click": partial(set_start_from_click, session, surface, training.problem.scaler),
        "arrange": partial(_store_panel_layout, session),
        "fix": partial(_apply_fix, session, fix, record.id),
        "gif": partial(store_gif_frames, session),
        **position.build_handlers(record.id),
        **point_editor.handlers,
    }
    live_view = {
        "requests": get_capture_requests(session),
        "point_editor": point_editor.view,
        "sliders": build_slider_views(context, menus, is_partial),
    }
    render_player(payload, view | live_view, handlers)
    if is_partial:
        wait_and_refresh_preview(context)
    send_animation_exports(context, payload, view)
