"""Draws a lesson: the board, whose sliders and charts run in the browser, and the explanation below it."""

from contextlib import suppress
from typing import Any

import streamlit as st

from logreg_lab.errors import InputError
from logreg_lab.frontend.assets import build_stylesheet
from logreg_lab.lessons.content import LessonContent, align_formulas
from logreg_lab.lessons.course import Lesson, build_encoded_lesson
from logreg_lab.ui.components.browser_component import register_component
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import AppConfig
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.state.sources import select_source

_WIDGET_KEY = "board"
# On more data, a lesson takes too long to build for a user who may not open it.
_MAX_PREFETCH_CELLS = 100_000


def render_lesson_board(context: PageContext, lesson: Lesson, arguments: tuple[Any, ...] = ()) -> LessonContent | None:
    """Draw `lesson` and return its content. Any `arguments` replace those that the lesson selects from the pipeline.

    If the data cannot demonstrate the lesson, a banner gives the reason and offers a sample. The result is None if
    the lesson cannot be built at all.
    """
    arguments = arguments or lesson.select_arguments(context.pipeline)
    try:
        content, payload = context.tasks.get_or_compute(
            build_encoded_lesson, lesson.build, *arguments, slot=lesson.title, description="Preparing the lesson"
        )
    except InputError as error:
        _render_limitation_banner(context, str(error), lesson.sample)
        return None
    with st.container(key="lacks"):
        if content.data_limitation:
            _render_limitation_banner(context, content.data_limitation, lesson.sample)
    _mount_board(context.session, payload, lesson.title)
    if not st.context.is_embedded:
        _render_explanation(content)
    return content


def prefetch_lesson(context: PageContext, lesson: Lesson) -> None:
    """Start to build `lesson` in the background. One that needs a training run is skipped, as that can take long."""
    if lesson.uses_training_settings or context.pipeline.dataset.X.size > _MAX_PREFETCH_CELLS:
        return
    with suppress(InputError):  # The lesson reports it when it is opened.
        arguments = lesson.select_arguments(context.pipeline)
        context.tasks.prefetch(build_encoded_lesson, lesson.build, *arguments, slot=lesson.title)


def render_sample_button(context: PageContext, sample: str) -> None:
    """Draw a button that switches to the sample data set named `sample`, unless it is already in use."""
    if context.session.source_name != sample:
        st.button(f"See it on the {sample.lower()}", on_click=select_source, args=(context.session, sample))


def _mount_board(session: Session, payload: str, lesson_title: str) -> None:
    """Mount the browser component. `ComponentData` in frontend/lessons/component.js declares its data.

    The board reads its sliders' values from the URL, and reports a change of them. The rerun that this causes omits
    the payload, which the board already has.
    """
    lesson_text = session.get_text(AppConfig.lesson)
    payload_id = str(hash(payload))

    def get_report() -> dict[str, str] | None:
        """Return the report that caused this rerun, if it came from a board with `payload`."""
        report = st.session_state.get(_WIDGET_KEY, {}).get("sliders")
        return report if report and report["payload_id"] == payload_id else None

    def store_sliders() -> None:
        report = get_report()
        if report and session.get_text(AppConfig.lesson) == lesson_text:  # the user may have opened another lesson
            session.set_text(AppConfig.lesson_sliders, report["text"])

    component = register_component("logreg_board", build_stylesheet("player", "lessons"))
    data = {"payload": None if get_report() else payload, "payload_id": payload_id, "step": lesson_title}
    component(key=_WIDGET_KEY, data=data, on_sliders_change=store_sliders)


def _render_limitation_banner(context: PageContext, reason: str, sample: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="banner_lacks"):
        st.info(escape_markdown(reason), icon=":material/info:")
        render_sample_button(context, sample)


def _render_explanation(content: LessonContent) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_words"):
        with st.container(gap="xxsmall"):
            st.markdown(escape_markdown(content.explanation))
            st.caption(escape_markdown(content.data_description))
        if content.formulas:
            st.latex(align_formulas(content.formulas), width="content")
