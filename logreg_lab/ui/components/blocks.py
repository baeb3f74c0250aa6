"""Rendering of report blocks as Streamlit elements."""

from collections.abc import Iterable

import streamlit as st

from logreg_lab.plots.panel import Panel
from logreg_lab.report.blocks import Block, MetricsBlock, RowBlock, TableBlock, TextBlock
from logreg_lab.ui.components.charts import render_chart
from logreg_lab.ui.components.downloads import render_download_button
from logreg_lab.ui.components.tables import render_table_block
from logreg_lab.ui.components.text import escape_markdown

# Sizes in pixels. The narrow metric width fits a group of up to _MAX_NARROW_METRICS on one line.
_CHART_HEIGHT = 250
_METRIC_WIDTH = 152
_NARROW_METRIC_WIDTH = 138
_MAX_NARROW_METRICS = 6


def render_blocks(blocks: Iterable[Block], key: str) -> None:
    """Render `blocks` in order. `key` prefixes the keys of their elements, and must be unique on the page."""
    for index, block in enumerate(blocks):
        match block:
            case TextBlock():
                _render_text(block)
            case TableBlock():
                with st.container(gap="xxsmall"):
                    render_table_block(block)
                    render_csv_button(block)
            case MetricsBlock():
                _render_metrics(block)
            case RowBlock():
                _render_row(block, f"{key}_{index}")
            case Panel():
                render_chart(block, f"{key}_{index}", _CHART_HEIGHT)


def _render_text(block: TextBlock) -> None:
    text = escape_markdown(block.text)
    match block.style:
        case "heading":
            st.subheader(text, anchor=False)
        case "warning":
            st.warning(text, icon=":material/warning:")
        case "info":
            st.info(text)
        case "note":
            st.caption(text)
        case "plain" | "item":
            st.markdown(text)


def render_csv_button(table: TableBlock, label: str = "") -> None:
    """Render a button that downloads `table`. Its default label has the table's name."""
    render_download_button(label or f"{table.name} (CSV)", table.file_name, TableBlock.to_csv, table, type="tertiary")


def _render_metrics(block: MetricsBlock) -> None:
    width = _NARROW_METRIC_WIDTH if len(block.metrics) <= _MAX_NARROW_METRICS else _METRIC_WIDTH
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape_markdown(block.title)}**", width="stretch")
            render_csv_button(block.table)
        with st.container(horizontal=True):
            for metric in block.metrics:
                with st.container(gap=None, width=width):
                    st.metric(metric.name, metric.text)
                    st.caption(escape_markdown(metric.description))


def _render_row(row: RowBlock, key: str) -> None:
    """Render the blocks of `row` in a grid with `row.column_count` columns."""
    for start in range(0, len(row.blocks), row.column_count):
        columns = st.columns(row.column_count)
        for offset, block in enumerate(row.blocks[start : start + row.column_count]):
            with columns[offset]:
                render_blocks([block], f"{key}_{start + offset}")
