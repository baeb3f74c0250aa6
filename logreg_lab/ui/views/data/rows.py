"""The Data page's rows: a preview of a large table, or an editor for a small one."""

from copy import deepcopy
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from logreg_lab.data.editing import (
    MAX_EDITABLE_ROWS,
    apply_edits,
    get_editable_rows,
    is_editable,
    make_inferences_explicit,
)
from logreg_lab.data.source import Source
from logreg_lab.readers.table import Table
from logreg_lab.ui.components.tables import build_indexed_column_config, render_table_preview
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.page_state import RowEditorState
from logreg_lab.ui.state.session import Session, WidgetBinding
from logreg_lab.ui.streamlit_compat import hide_stale_widget

_EDITOR_HEIGHT = 300  # pixels


def _get_source_key(source: Source) -> tuple[object, ...]:
    """Return a key that changes whenever the cells of `source` may have changed."""
    return source.file.token, source.options, source.simulation, source.rows


def _get_or_create_editor_state(session: Session, source: Source, table: Table) -> RowEditorState:
    """Return the open editor if it still shows `source`, or else open a new one with the rows of `table`."""
    editor = session.page_state.row_editor
    source_key = _get_source_key(source)
    if editor and editor.source_key == source_key and editor.key in st.session_state:
        return editor
    if editor:
        hide_stale_widget(editor.key)
    editor = RowEditorState(uuid4().hex, get_editable_rows(table), source_key)
    session.page_state.row_editor = editor
    return editor


def _render_row_editor(context: PageContext, table: Table) -> None:
    session = context.session
    source, dataset = context.pipeline.load_attempt.source, context.pipeline.load_attempt.dataset
    editor = _get_or_create_editor_state(session, source, table)
    column_config = make_inferences_explicit(source.column_config, dataset) if dataset else source.column_config
    column_count = len(table.columns)

    def store_edits(edits: dict[str, Any]) -> None:
        rows = apply_edits(editor.initial_rows, column_count, edits)
        edited_source = source.edit_rows(rows, column_config)
        editor.source_key = _get_source_key(edited_source)
        session.request_source(edited_source)

    grid_config = build_indexed_column_config([column.name for column in table.columns])
    # Every column is text, because the grid's number editor would turn 3,5 into 35.
    cells = pd.DataFrame([row.cells for row in editor.initial_rows], columns=list(grid_config), dtype=str)
    st.data_editor(
        cells, key=editor.key, num_rows="dynamic", hide_index=True, height=_EDITOR_HEIGHT, column_config=grid_config
    )
    edits = deepcopy(dict(st.session_state[editor.key]))
    session.widget_bindings["editor"] = WidgetBinding(editor.key, edits, store_edits)


def render_rows(context: PageContext, table: Table) -> None:
    """Render the rows of `table`: in an editor if it is small or has been edited, and otherwise as a preview."""
    attempt = context.pipeline.load_attempt
    st.subheader("Rows", anchor=False)
    if attempt.source.rows is None and not is_editable(table):
        render_table_preview(table.source_rows)
        st.caption(f"Data of up to {MAX_EDITABLE_ROWS:,} rows can be edited here.")
        return
    _render_row_editor(context, table)
    st.caption("Double-click a cell to edit it. Add a row at the bottom; select rows on the left to delete them.")
    if attempt.source.unedited:
        st.button(
            "Undo all edits",
            on_click=context.session.request_source,
            args=(attempt.source.reset_rows(),),
            icon=":material/undo:",
            help="Restore the rows and the column choices that you had before the first edit.",
        )
