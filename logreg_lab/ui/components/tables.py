"""Render tables of data rows and of results."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import streamlit as st

from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.html_table import build_html_table
from logreg_lab.ui.components.text import escape_markdown

_MAX_PREVIEW_ROWS = 100
# Sizes of Streamlit's data grid, in pixels.
_MAX_PREVIEW_HEIGHT = 300
_ROW_HEIGHT = 35
_HEADER_HEIGHT = 38


def build_indexed_column_config(names: Sequence[str]) -> dict[str, Any]:
    """Return a Streamlit column configuration that labels the columns "0", "1", ... with `names`.

    Columns are keyed by index, so that a name from a file cannot collide with one that Streamlit reserves.
    """
    return {str(index): st.column_config.Column(name or " ") for index, name in enumerate(names)}


def render_table_preview(rows: pa.Table) -> None:
    """Render the first rows of `rows` in a read-only grid."""
    grid_config = build_indexed_column_config(rows.column_names)
    head = rows[:_MAX_PREVIEW_ROWS].rename_columns(list(grid_config))
    height = min(_MAX_PREVIEW_HEIGHT, _HEADER_HEIGHT + _ROW_HEIGHT * len(head))
    st.dataframe(head, hide_index=True, height=height, placeholder="", column_config=grid_config)
    if len(rows) > _MAX_PREVIEW_ROWS:
        st.caption(f"The first {_MAX_PREVIEW_ROWS} of {len(rows):,} rows.")


def render_table_block(block: TableBlock) -> None:
    """Render `block` as an HTML table with its note. The shell's JavaScript sorts it when a heading is clicked."""
    with st.container(gap="xxsmall"):
        st.html(build_html_table(block, "{}" if block.is_grouped else "<button>{}</button>"))
        if block.note:
            st.caption(escape_markdown(block.note))
