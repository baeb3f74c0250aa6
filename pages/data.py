"""The Data page: upload a file, see how it was read, and choose its columns."""

import streamlit as st

from logreg_lab.data.overview import describe_columns
from logreg_lab.data.samples import SAMPLES
from logreg_lab.ui.components.model_editor import render_interaction_controls, render_power_controls
from logreg_lab.ui.components.read_options import render_read_options
from logreg_lab.ui.components.sidebar import render_data_uploader
from logreg_lab.ui.context import get_context
from logreg_lab.ui.views.data.column_settings import render_column_settings
from logreg_lab.ui.views.data.column_table import render_column_table
from logreg_lab.ui.views.data.label_controls import render_label_controls
from logreg_lab.ui.views.data.rows import render_rows
from logreg_lab.ui.views.data.summary import render_dropped_rows, render_heading, render_import_summary

context = get_context()
attempt = context.pipeline.load_attempt
source, table = attempt.source, attempt.table

render_data_uploader(context.session)
render_heading(context)
columns = []
if table:
    column_config = source.column_config.resolve_columns(table)
    columns = context.tasks.get_or_compute(describe_columns, table, column_config, attempt.dataset)
# An optional section has a container even when it is empty, so that the elements after it keep their positions.
with st.container():
    if table:
        render_label_controls(context, table, columns)
        render_column_table(context, table, columns)
settings_column, summary_column = st.columns(2)
with settings_column:
    if table:
        render_column_settings(context, table, columns)
    if attempt.dataset:
        with st.expander("Powers and interactions"):
            render_power_controls(context)
            render_interaction_controls(context)
    if source.rows is None and source.file.name not in SAMPLES:
        render_read_options(context, "data", source, context.session.apply_changes, attempt.error)
with summary_column:
    render_import_summary(context)
with st.container():
    render_dropped_rows(context)
if table is not None:  # an empty table is falsy, and needs the editor so that deleting its rows can be undone
    render_rows(context, table)
