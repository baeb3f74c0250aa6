"""The table of odds ratios, with the controls that choose its units and export it."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from logreg_lab.analysis.amounts import parse_amount
from logreg_lab.analysis.odds_ratios import FeatureOddsRatios
from logreg_lab.config.number_input import format_number_input
from logreg_lab.errors import InputError
from logreg_lab.export.table_files.content import TableDocument
from logreg_lab.export.table_files.formats import TABLE_FORMATS
from logreg_lab.formatting import truncate_text
from logreg_lab.report.odds_ratios import OddsRatioAnalysis, build_odds_ratio_table, run_odds_ratio_analysis
from logreg_lab.ui.components.blocks import render_csv_button
from logreg_lab.ui.components.downloads import render_download_request_button, send_download_if_requested
from logreg_lab.ui.components.tables import render_table_block
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import render_controlled_widget, render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session

_AMOUNT_INPUT_WIDTH = 136  # pixels
_EXPORT_HELP = "The table with a methods paragraph, for a paper."


def render_odds_ratio_table(context: PageContext, analysis: OddsRatioAnalysis) -> None:
    """Render the table under its download buttons, with a toggle that shows the inputs for its units."""
    table = build_odds_ratio_table(analysis)
    scalable_features = [ratios for ratios in analysis.features if ratios.shape == "line"]
    shows_units = False
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            with st.container(horizontal=True, vertical_alignment="center", width="content"):
                st.markdown(f"**{table.name}**", width="content")
                if scalable_features and not context.session.pending_change:
                    shows_units = render_persistent_widget(st.toggle, "Change the units", "odds ratio units", False)
            with st.container(horizontal=True, width="content"):
                _render_export_buttons(context)
                render_csv_button(table, "CSV")
        if shows_units:
            _render_amount_inputs(context, scalable_features)
        render_table_block(table)


def _render_amount_inputs(context: PageContext, features: list[FeatureOddsRatios]) -> None:
    """Render a text input for the amount of each of `features`. An empty one shows the default amount."""
    chosen = dict(context.pipeline.source.column_config.resolve_columns(context.pipeline.table).per)
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        for ratios in features:
            column = ratios.feature.column
            render_controlled_widget(
                st.text_input,
                escape_markdown(f"{truncate_text(column)}, per"),
                f"per {column}",
                chosen.get(column, ""),
                partial(_set_amount, context.session, column),
                placeholder=None if column in chosen else format_number_input(ratios.display_factor * ratios.amount),
                width=_AMOUNT_INPUT_WIDTH,
            )


def _set_amount(session: Session, column: str, text: str) -> None:
    """Store the amount in `text` for `column`, or remove it if `text` is blank. An invalid one gives a message."""
    pairs = [pair for pair in session.displayed_source.column_config.per if pair[0] != column]
    if text.strip():
        try:
            parse_amount(column, text)
        except InputError as error:
            session.messages.append(str(error))
            return
        pairs.append((column, text))
    session.request_column_config(per=tuple(pairs))


def _render_export_buttons(context: PageContext) -> None:
    """Render a button for each document format. A document has every figure, even those that run only on request."""
    inputs = context.pipeline.report_inputs
    for extension, table_format in TABLE_FORMATS.items():
        if render_download_request_button(table_format.name, type="tertiary", help=_EXPORT_HELP):
            analysis = run_odds_ratio_analysis(inputs, context.tasks.get_or_compute_with_progress)
            file_name = f"{PurePath(inputs.source.file.name).stem}-odds-ratios{extension}"
            document = TableDocument.from_analysis(analysis)
            send_download_if_requested(table_format.name, file_name, table_format.write, document)
