"""The controls that select the entrants of the race: a preset, or a list that the user edits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from logreg_core.optimizers import OPTIMIZERS, MiniBatch
from logreg_core.scaling import SCALINGS
from logreg_lab.config.setting import Setting
from logreg_lab.formatting import quote_text
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.optimizer_info import OPTIMIZER_INFO
from logreg_lab.training.race import build_preset_entrants
from logreg_lab.training.race_config import MAX_ENTRANTS, PRESET_TITLES, Entrant, RaceConfig
from logreg_lab.ui.components.widgets import render_controlled_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session

_CUSTOM_OPTION = "own"  # follows the presets in the Race control once the user has edited the entrants
# The field of `Entrant` that each setting edits, and the width of its widget in pixels.
_FIELDS: dict[Setting[Any], tuple[str, int]] = {
    OptimizerConfig.solver: ("solver", 190),
    OptimizerConfig.learning_rate: ("learning_rate", 110),
    ModelConfig.scaling: ("scaling", 125),
    OptimizerConfig.batch_size: ("batch_size", 80),
}


def _set_custom_entrants(session: Session, entrants: tuple[Entrant, ...]) -> None:
    """Store `entrants` as the user's own race, and select that race."""
    session.page_state.displayed_entrants = entrants
    session.page_state.custom_entrants = entrants
    session.set_value(RaceConfig.entrants, entrants)


def _edit_entrant(session: Session, index: int, setting: Setting[Any], text: str) -> None:
    """Set `setting` of the entrant at `index` to `text`. Blank text restores the default."""
    try:
        value: Any = setting.value_type.parse_text(text) if text.strip() else None
    except ValueError as requirement:
        session.messages.append(f"{setting.label}: {quote_text(text)} is not used, as it must be {requirement}.")
        return
    entrants = list(session.page_state.displayed_entrants)
    if index < len(entrants):  # an entrant may have been removed in the same rerun
        field_name, _ = _FIELDS[setting]
        entrants[index] = replace(entrants[index], **{field_name: value})
        _set_custom_entrants(session, tuple(entrants))


def _remove_entrant(session: Session, index: int) -> None:
    """Remove the entrant at `index`, unless it is the only one."""
    entrants = session.page_state.displayed_entrants
    remaining = entrants[:index] + entrants[index + 1 :]
    _set_custom_entrants(session, remaining or entrants)


def _add_entrant(session: Session) -> None:
    """Add a run with the optimizer that the race uses least."""
    entrants = session.page_state.displayed_entrants
    solvers = [entrant.solver for entrant in entrants]
    new_entrant = Entrant(min(OPTIMIZERS, key=solvers.count))
    _set_custom_entrants(session, (*entrants, new_entrant)[:MAX_ENTRANTS])


def _format_optional_value(setting: Setting[Any], value: float | None) -> str:
    return setting.value_type.format_value(value) if value else ""


def _render_entrant_row(context: PageContext, index: int, entrant: Entrant, is_removable: bool) -> None:
    session, pipeline = context.session, context.pipeline

    def render_field(widget: Callable[..., Any], setting: Setting[Any], text: str, **widget_options: Any) -> None:
        label = f"{setting.label} of run {index + 1}"
        on_change = partial(_edit_entrant, session, index, setting)
        _, width = _FIELDS[setting]
        with st.container(width=width, gap=None):
            if index == 0:
                st.caption(setting.label)
            render_controlled_widget(
                widget, label, label, text, on_change, label_visibility="collapsed", **widget_options
            )

    uses_batches = entrant.solver == MiniBatch.name
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall"):
        render_field(
            st.selectbox,
            OptimizerConfig.solver,
            entrant.solver,
            options=OPTIMIZERS,
            format_func=lambda name: OPTIMIZER_INFO[name].title,
        )
        render_field(
            st.text_input,
            OptimizerConfig.learning_rate,
            _format_optional_value(OptimizerConfig.learning_rate, entrant.learning_rate),
            placeholder="automatic",
        )
        render_field(
            st.selectbox, ModelConfig.scaling, entrant.scaling or pipeline.model_config.scaling, options=SCALINGS
        )
        render_field(
            st.text_input,
            OptimizerConfig.batch_size,
            _format_optional_value(OptimizerConfig.batch_size, entrant.batch_size),
            placeholder=str(pipeline.optimizer_config.batch_size) if uses_batches else "",
            disabled=not uses_batches,
        )
        st.button(
            "Remove",
            key=f"remove {index}",
            on_click=_remove_entrant,
            args=(session, index),
            disabled=not is_removable,
            type="tertiary",
        )


def _render_race_selector(session: Session, selected_option: str) -> None:
    titles = dict(PRESET_TITLES)
    if session.page_state.custom_entrants is not None:
        titles[_CUSTOM_OPTION] = "My own race"

    def select_race(option: str) -> None:
        value = session.page_state.custom_entrants if option == _CUSTOM_OPTION else option
        session.set_value(RaceConfig.entrants, value)

    render_controlled_widget(
        st.pills,
        "Race",
        f"race of {len(titles)}",  # a new widget when the options change
        selected_option,
        select_race,
        options=titles,
        format_func=titles.get,
        required=True,
        label_visibility="collapsed",
    )


def get_selected_entrants(context: PageContext) -> tuple[Entrant, ...]:
    """Return the entrants of the selected preset, or those that the URL lists."""
    race = context.settings.get_value(RaceConfig.entrants)
    if not isinstance(race, str):
        return race
    pipeline = context.pipeline
    return context.tasks.get_or_compute(build_preset_entrants, race, pipeline.problem, pipeline.optimizer_config)


def render_entrant_controls(context: PageContext) -> tuple[Entrant, ...]:
    """Render the race selector and the entrant editor, and return the selected entrants."""
    session = context.session
    race = context.settings.get_value(RaceConfig.entrants)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if isinstance(race, str):
            _render_race_selector(session, race)
        else:
            session.page_state.custom_entrants = race
            _render_race_selector(session, _CUSTOM_OPTION)
        session.page_state.displayed_entrants = entrants = get_selected_entrants(context)
        with st.popover("Edit the runs", key="entrants"), st.container(gap="xxsmall"):
            for index, entrant in enumerate(entrants):
                _render_entrant_row(context, index, entrant, is_removable=len(entrants) > 1)
            st.button("Add a run", on_click=_add_entrant, args=(session,), disabled=len(entrants) >= MAX_ENTRANTS)
    return entrants
