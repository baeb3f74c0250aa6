"""The menu and buttons that move between the lessons."""

from functools import partial
from typing import Any

import streamlit as st

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import render_controlled_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import LESSON_TITLES, AppConfig
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.state.url import get_run_key

_CODE_CHECK_INDEX = len(LESSON_TITLES) - 1


def get_lesson_index(context: PageContext) -> int:
    """Return the index in `LESSON_TITLES` of the selected lesson."""
    return LESSON_TITLES.index(context.settings.get_value(AppConfig.lesson))


def _open_lesson(session: Session, current_title: str, title: str) -> None:
    """Switch to the lesson `title`, with the slider values that it last had for the same data and settings."""
    saved_sliders = session.page_state.widget_values.setdefault("lesson sliders", {})
    run_key = get_run_key(session, PlayerConfig.iteration)
    saved_sliders[current_title] = run_key, session.get_text(AppConfig.lesson_sliders)
    saved_run_key, text = saved_sliders.get(title, (None, ""))
    session.set_text(AppConfig.lesson_sliders, text if saved_run_key == run_key else "")
    session.set_value(AppConfig.lesson, title)


def _render_lesson_button(context: PageContext, label: str, lesson_index: int, icon: str, **options: Any) -> None:
    """Render a button that opens the lesson at `lesson_index`. It is disabled if there is no such lesson."""
    title = LESSON_TITLES[lesson_index] if 0 <= lesson_index < len(LESSON_TITLES) else None
    st.button(
        label,
        icon=f":material/{icon}:",
        on_click=_open_lesson,
        args=(context.session, context.settings.get_value(AppConfig.lesson), title),
        disabled=title is None,
        **options,
    )


def render_navigation_bar(context: PageContext) -> None:
    """Render the lesson menu, the Previous and Next buttons, and a shortcut to "Check my code"."""
    index = get_lesson_index(context)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        setting, title = AppConfig.lesson, LESSON_TITLES[index]
        render_controlled_widget(
            st.selectbox,
            setting.label,
            setting.url_key,
            title,
            partial(_open_lesson, context.session, title),
            options=LESSON_TITLES,
            label_visibility="collapsed",
            width=270,
        )
        _render_lesson_button(context, "Previous", index - 1, "arrow_back")
        _render_lesson_button(context, "Next", index + 1, "arrow_forward", icon_position="right", type="primary")
        if index != _CODE_CHECK_INDEX:
            st.space("stretch")
            _render_lesson_button(context, LESSON_TITLES[_CODE_CHECK_INDEX], _CODE_CHECK_INDEX, "rule", type="tertiary")


def render_next_lesson_button(context: PageContext) -> None:
    """Render a button that names the next lesson, for the bottom of the page."""
    next_index = get_lesson_index(context) + 1
    if next_index < len(LESSON_TITLES):
        _number, _, name = LESSON_TITLES[next_index].rpartition(". ")
        label = escape_markdown(f"Continue to “{name}”")
        _render_lesson_button(context, label, next_index, "arrow_forward", icon_position="right", type="tertiary")
