"""The Learn page: ten lessons on the current data, and the check of a student's own code."""

import streamlit as st

from logreg_lab.ui.context import get_context
from logreg_lab.ui.views.learn.lessons import prefetch_next_lesson, render_selected_lesson
from logreg_lab.ui.views.learn.navigation import render_navigation_bar, render_next_lesson_button

context = get_context()
if st.context.is_embedded:
    render_selected_lesson(context)
else:
    with st.container(gap="xsmall"):
        render_navigation_bar(context)
        render_selected_lesson(context)
        render_next_lesson_button(context)
    prefetch_next_lesson(context)
