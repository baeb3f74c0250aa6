"""Renders the arithmetic of one gradient descent step."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from logreg_lab.lessons.content import LessonSection, align_formulas
from logreg_lab.lessons.worked_step import SHOWN_DIGITS
from logreg_lab.ui.components.tables import render_table_block
from logreg_lab.ui.components.text import escape_markdown


def _render_heading(section: LessonSection) -> None:
    st.markdown(f"**{escape_markdown(section.heading)}**")


def _render_section(section: LessonSection) -> None:
    _render_heading(section)
    if section.table:
        render_table_block(section.table)
    if section.formulas:
        st.latex(align_formulas(section.formulas))
    if section.note:
        st.markdown(escape_markdown(section.note))


def _render_scrolling_table(section: LessonSection) -> None:
    assert section.table is not None
    columns = section.table.columns
    column_config = dict.fromkeys(columns, st.column_config.NumberColumn(format=f"%.{SHOWN_DIGITS}g"))
    _render_heading(section)
    st.dataframe(pd.DataFrame(columns), hide_index=True, height=290, column_config=column_config)
    st.caption(escape_markdown(section.note))


def render_worked_step(sections: Sequence[LessonSection]) -> None:
    """Render the sections of `build_step_sections` in two columns, and any further ones below them."""
    rows, gradient, update, *others = sections
    left, right = st.columns(2)
    with left:
        _render_scrolling_table(rows)
    with right:
        _render_section(gradient)
        _render_section(update)
    for section in others:
        _render_section(section)
