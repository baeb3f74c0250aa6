"""The Data page's heading, import summary and list of dropped rows."""

from functools import partial

import streamlit as st

from logreg_lab.data.csv_writer import to_csv
from logreg_lab.data.import_summary import summarize_import, summarize_reading
from logreg_lab.data.overview import list_dropped_rows
from logreg_lab.data.samples import SAMPLES
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_count, quote_text, truncate_text
from logreg_lab.ui import navigation
from logreg_lab.ui.components.downloads import render_download_button
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.components.tables import render_table_preview
from logreg_lab.ui.components.text import escape_markdown, render_bullet_list
from logreg_lab.ui.components.widgets import render_uploader
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.restore import request_restore
from logreg_lab.ui.state.sources import cancel_pending_change

_MAX_LISTED_TERMS = 3


def _render_cancel_button(context: PageContext) -> None:
    """Render the button that discards the pending change of data."""
    active_source = context.pipeline.source
    if context.pipeline.load_attempt.source.file is active_source.file:
        label = "Undo this change"
    else:
        label = f"Keep using {quote_text(active_source.title)}"
    st.button(escape_markdown(label), on_click=cancel_pending_change, args=(context.session,))


def render_heading(context: PageContext) -> None:
    """Render the data's title and its buttons, above the error or question about it, or a sample's credit."""
    session, attempt = context.session, context.pipeline.load_attempt
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(escape_markdown(truncate_text(attempt.source.title, 60)), anchor=False)
        if session.pending_change:
            _render_cancel_button(context)
        else:
            with st.popover("Restore an analysis", icon=":material/history:", type="tertiary"):
                render_uploader("A parameters file saved earlier (JSON)", "restore", partial(request_restore, session))
            st.page_link(navigation.TRAIN_PAGE, label="Train on this data", icon=":material/play_circle:")
    with st.container():
        if attempt.error:
            render_error(attempt.error, session.apply_changes)
        elif session.source_name in SAMPLES:
            credit = SAMPLES[session.source_name].credit
            st.caption(f"{credit} The samples are for learning, not for medical decisions.")


def _describe_dropped_terms(context: PageContext) -> list[str]:
    try:
        notes = context.pipeline.problem.dropped_term_notes
    except InputError:  # it concerns the model's settings, and the other pages report it
        return []
    lines = [f"Term left out: {note}" for note in notes[:_MAX_LISTED_TERMS]]
    if len(notes) > _MAX_LISTED_TERMS:
        lines.append(f"And {len(notes) - _MAX_LISTED_TERMS} more, which the parameters file lists.")
    return lines


def render_import_summary(context: PageContext) -> None:
    """Render how the data was read and used. If loading failed after reading, render only how it was read."""
    pipeline = context.pipeline
    attempt = pipeline.load_attempt
    if attempt.error:
        if attempt.table:
            render_bullet_list(summarize_reading(attempt.table))
        return
    lines = context.tasks.get_or_compute(
        summarize_import, pipeline.table, pipeline.source.column_config, pipeline.dataset
    )
    term_lines = _describe_dropped_terms(context)
    with st.container(border=True):
        render_bullet_list([*lines, *term_lines])


def render_dropped_rows(context: PageContext) -> None:
    """Render an expander with the rows that were dropped, if there are any, and a button to download them."""
    pipeline = context.pipeline
    if pipeline.load_attempt.error or not pipeline.dataset.dropped:
        return
    with st.expander(f"The {format_count(pipeline.dataset.rows_dropped, 'row')} dropped, and why"):
        rows = context.tasks.get_or_compute(list_dropped_rows, pipeline.table, pipeline.dataset)
        render_table_preview(rows)
        render_download_button("Download the dropped rows", "dropped-rows.csv", to_csv, rows)
