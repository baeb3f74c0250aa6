"""Renders each lesson: passes it the page's data, shows its content, and adds any widgets of its own."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from logreg_core.run import FULL_PATH_ITERATIONS
from logreg_lab.formatting import format_count
from logreg_lab.lessons import one_step
from logreg_lab.lessons.course import (
    LESSONS,
    ONE_STEP_LESSON,
    OVERFITTING_LESSON,
    THRESHOLD_LESSON,
    VECTORIZATION_LESSON,
    Lesson,
)
from logreg_lab.ui.components.case import render_case
from logreg_lab.ui.components.downloads import render_copyable_code
from logreg_lab.ui.components.lesson_board import prefetch_lesson, render_lesson_board, render_sample_button
from logreg_lab.ui.components.messages import render_convergence_warning
from logreg_lab.ui.components.setting_controls import render_integer_input
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.views.learn.code_check import render_code_check
from logreg_lab.ui.views.learn.navigation import get_lesson_index
from logreg_lab.ui.views.learn.plain_descent import render_optimizer_notice, train_plain_descent
from logreg_lab.ui.views.learn.worked_step import render_worked_step


def _render_threshold_lesson(context: PageContext) -> None:
    pipeline = context.pipeline
    model = pipeline.model
    rows = pipeline.problem.train
    render_convergence_warning(context)
    render_lesson_board(context, THRESHOLD_LESSON)
    if render_persistent_widget(st.toggle, "Follow one row to its prediction", "follow a row", False):
        with st.container(horizontal=True, vertical_alignment="center"):
            row_index = render_integer_input("Follow training row", 1, len(rows.y)) - 1
            class_name = model.label.names[int(rows.y[row_index])]
            st.markdown(f"This row really is **{escape_markdown(class_name)}**.")
        render_case(model, pipeline.points, rows.inputs[row_index])


def _render_one_step_lesson(context: PageContext) -> None:
    pipeline = context.pipeline
    iteration_count = min(pipeline.optimizer_config.iterations or FULL_PATH_ITERATIONS, FULL_PATH_ITERATIONS)
    iteration = render_integer_input("From iteration", 0, iteration_count - 1)
    training = train_plain_descent(context, iterations=iteration + 1)
    run = training.run
    if run.overflowed:
        st.info(f"This run overflows after {format_count(run.iterations, 'iteration')}. Lower the learning rate.")
        return
    with st.container(gap="xsmall"):
        render_optimizer_notice(context)
        arguments = training, iteration, pipeline.points, pipeline.main_inputs, pipeline.threshold
        content = render_lesson_board(context, replace(ONE_STEP_LESSON, build=one_step.build_lesson), arguments)
    if content:
        render_worked_step(content.sections)


def _render_vectorization_lesson(context: PageContext) -> None:
    if content := render_lesson_board(context, VECTORIZATION_LESSON):
        tabs = st.tabs([section.heading for section in content.sections])
        for tab, section in zip(tabs, content.sections, strict=True):
            with tab:
                render_copyable_code(section.heading, section.code)


def _render_overfitting_lesson(context: PageContext) -> None:
    content = render_lesson_board(context, OVERFITTING_LESSON)
    if content and not content.data_limitation:  # otherwise the lesson's own notice has already offered the sample
        render_sample_button(context, OVERFITTING_LESSON.sample)


# The lessons that have more than a board and an explanation.
_RENDERERS: dict[Lesson, Callable[[PageContext], None]] = {
    THRESHOLD_LESSON: _render_threshold_lesson,
    ONE_STEP_LESSON: _render_one_step_lesson,
    VECTORIZATION_LESSON: _render_vectorization_lesson,
    OVERFITTING_LESSON: _render_overfitting_lesson,
}


def render_selected_lesson(context: PageContext) -> None:
    """Render the lesson that the menu or the URL selects."""
    index = get_lesson_index(context)
    if index == len(LESSONS):
        render_code_check(context)
    elif LESSONS[index] in _RENDERERS and not st.context.is_embedded:
        _RENDERERS[LESSONS[index]](context)
    else:
        render_lesson_board(context, LESSONS[index])


def prefetch_next_lesson(context: PageContext) -> None:
    """Start to build the lesson after the selected one, while the user reads."""
    next_index = get_lesson_index(context) + 1
    if next_index < len(LESSONS):
        prefetch_lesson(context, LESSONS[next_index])
