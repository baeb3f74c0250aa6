"""Train the entrants of a race, and render them in the player."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st

from logreg_lab.animation.race_payload import build_race_animation, build_race_view, get_last_race_iteration
from logreg_lab.training.problem import rescale_problem
from logreg_lab.training.race import build_shared_config, is_same_run, train_entrant
from logreg_lab.training.race_config import Entrant, RaceConfig
from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.components.contour_click import set_start_from_click
from logreg_lab.ui.components.player import render_player
from logreg_lab.ui.components.player_position import PlayerPosition
from logreg_lab.ui.context import PageContext


def _get_or_train_entrant(context: PageContext, entrants: tuple[Entrant, ...], index: int) -> TrainingResult:
    """Return the run of the entrant at `index`. The Train page's run is reused if it has the same settings."""
    pipeline, entrant = context.pipeline, entrants[index]
    if is_same_run(entrant, pipeline.training):
        return pipeline.training
    problem = pipeline.problem
    if entrant.scaling and entrant.scaling != pipeline.model_config.scaling:
        problem = context.tasks.get_or_compute(rescale_problem, problem, entrant.scaling, slot=entrant.scaling)
    optimizer_config = build_shared_config(pipeline.optimizer_config, pipeline.problem, problem)
    description = f"Run {index + 1} of {len(entrants)}"
    return context.tasks.get_or_compute_iterative(
        train_entrant, entrant, problem, optimizer_config, slot=index, description=description
    )


def _create_race_id(_trainings: tuple[TrainingResult, ...]) -> str:
    """Return a new id. It is cached by `_trainings`, so it stays the same when only the paused iteration changes."""
    return uuid4().hex


def render_race_player(context: PageContext, entrants: tuple[Entrant, ...]) -> tuple[TrainingResult, ...]:
    """Train `entrants` from the same start, render the player, and return their runs."""
    session, pipeline = context.session, context.pipeline
    trainings = tuple(_get_or_train_entrant(context, entrants, index) for index in range(len(entrants)))
    race_id = context.tasks.get_or_compute(_create_race_id, trainings)
    position = PlayerPosition(session, RaceConfig.iteration)
    with st.container(key="stage_notices"):
        paused_iteration = position.resolve_iteration(context, get_last_race_iteration(trainings))
    animation = context.tasks.get_or_compute(
        build_race_animation, trainings, pipeline.main_inputs, race_id, paused_iteration, description="Drawing"
    )
    view = build_race_view(trainings, pipeline.source.title) | position.build_view(paused_iteration)
    handlers: dict[str, Callable[[Any], None]] = {
        "click": partial(set_start_from_click, session, animation.surface, animation.scaler),
        **position.build_handlers(race_id),
    }
    render_player(animation.payload, view, handlers)
    return trainings
