"""The sections of the Predict page: the model selector, one typed case, a whole file, and the model as code."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import setitem
from pathlib import PurePath

import numpy as np
import streamlit as st

from logreg_core.arrays import Floats
from logreg_core.naming import format_list
from logreg_lab.analysis.single_case import build_case_inputs, fill_case_defaults
from logreg_lab.analysis.validity import UNCONVERGED_REASON, explain_missing_standard_errors
from logreg_lab.config.setting import SettingChanges
from logreg_lab.data.csv_writer import to_csv
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.source import File, Source
from logreg_lab.errors import InputError
from logreg_lab.export.formula import MAX_FORMULA_LENGTH, generate_formula, get_feature_cells
from logreg_lab.export.prediction import Predictions, predict_table, read_scoring_table
from logreg_lab.export.python_code import generate_python_function
from logreg_lab.formatting import quote_text, truncate_text
from logreg_lab.report.blocks import Block, TextBlock
from logreg_lab.report.single_case import build_contribution_blocks, describe_case_probability
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.ui.components.case import render_case
from logreg_lab.ui.components.downloads import render_copyable_code, render_download_button
from logreg_lab.ui.components.messages import describe_current_model, render_convergence_warning, render_error
from logreg_lab.ui.components.read_options import render_read_options
from logreg_lab.ui.components.tables import render_table_preview
from logreg_lab.ui.components.text import escape_markdown, render_bullet_list
from logreg_lab.ui.components.widgets import render_controlled_widget, render_persistent_widget, render_uploader
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.restore import load_parameters_file
from logreg_lab.ui.state.session import Session

_FEATURE_INPUT_WIDTH = 170  # pixels
_MAX_COLUMN_NAME_LENGTH = 24  # in the label of a feature's input
_MAX_UNIT_LENGTH = 10


def render_model_selector(context: PageContext) -> FittedModel:
    """Draw the controls that choose between the current run and a parameters file, and return the chosen model."""
    session = context.session
    loaded = session.loaded_model
    with st.container(horizontal=True, vertical_alignment="center"):
        description_placeholder = st.empty()
        if loaded:
            description = escape_markdown(f"This is the model from the saved file {quote_text(loaded.file_name)}.")
            description_placeholder.markdown(description, width="stretch")
            st.button("Use the model from Train", on_click=_unload_model, args=(session,))
            st.button("Restore its settings", on_click=_request_restore, args=(session,))
        with st.popover("Load a parameters file", icon=":material/upload:"):
            render_uploader(
                "A parameters file saved earlier (JSON)", "parameters upload", partial(_load_model, session)
            )
    with st.container():
        if not loaded:
            # This comes after the uploader, which must stay available if the current model cannot be built.
            description_placeholder.markdown(describe_current_model(context), width="stretch")
            render_convergence_warning(context)
            return context.pipeline.model
        if loaded.parameters.convergence_warning:
            st.warning(loaded.parameters.convergence_warning, icon=":material/warning:")
        # The copy is cached because results are cached by the model's identity.
        return context.tasks.get_or_compute(_replace_threshold, loaded.parameters.model, loaded.threshold)


def render_case_form(context: PageContext, model: FittedModel) -> None:
    """Draw an input for each feature, and the prediction of `model` for the values in them."""
    loaded = context.session.loaded_model
    typed_texts = loaded.case if loaded else context.session.case
    texts = fill_case_defaults(model, typed_texts)
    with st.container(horizontal=True):
        for feature in model.features:
            _render_feature_input(feature, texts[feature.column], partial(setitem, typed_texts, feature.column))
    try:
        case = build_case_inputs(model, texts)
    except InputError as error:
        st.warning(escape_markdown(str(error)), icon=":material/warning:")
        return
    points = None if loaded else context.pipeline.points
    render_case(model, points, case, _build_case_details(context, model, case, texts))
    if context.pipeline.evaluation_config.case and not loaded:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The report, on the Evaluate page, includes this case.", width="content")
            st.button("Clear the case", on_click=typed_texts.clear, type="tertiary")


def render_file_predictions(context: PageContext, model: FittedModel) -> None:
    """Draw an uploader for a file of rows and, once there is a file, its predictions and its read options."""
    session = context.session
    source = session.prediction_source
    render_uploader("Upload rows to predict", "rows upload", partial(_set_prediction_file, session))
    column_names = format_list([truncate_text(feature.column) for feature in model.features])
    st.caption(escape_markdown(f"Columns are matched by name: {column_names}."))
    if source is None:
        return

    no_intervals_reason = _explain_missing_intervals(context, model)
    with_intervals = render_persistent_widget(
        st.toggle,
        "Add 95% intervals",
        "intervals",
        False,
        disabled=bool(no_intervals_reason),
        help=escape_markdown(no_intervals_reason),
    )
    change_read_options = partial(_change_read_options, session)
    input_error = None
    try:
        table = context.tasks.get_or_compute(
            read_scoring_table, model.features, source.file.content, source.options, description="Reading the rows"
        )
        predictions = context.tasks.get_or_compute(
            predict_table, model, table, with_intervals, description="Predicting"
        )
    except InputError as error:
        input_error = error
        render_error(error, change_read_options, prefix=f"{quote_text(source.file.name)}: ")
    else:
        _render_predictions(predictions, source.file.name, table.source_rows.num_columns)
    render_read_options(context, "predict", source, change_read_options, input_error)


def render_model_code(model: FittedModel) -> None:
    """Draw `model` as a Python function and, if it is short enough, as a spreadsheet formula."""
    st.markdown("**Python**, with no libraries. `case` is a dictionary of the features, or a row from pandas.")
    render_copyable_code("python", generate_python_function(model))
    formula = generate_formula(model)
    if len(formula) > MAX_FORMULA_LENGTH:
        st.info("This model is too long for one spreadsheet formula. Predict a whole file instead.")
        return
    cells = ", ".join(f"{truncate_text(column)} in {cell}" for column, cell in get_feature_cells(model).items())
    st.markdown(f"**Spreadsheet formula**, for {escape_markdown(cells)}.")
    render_copyable_code("formula", formula, language=None, wrap_lines=True)
    st.caption("The formula needs English regional settings: a decimal point, and commas between arguments.")


def _render_feature_input(feature: ColumnSchema, text: str, on_change: Callable[[str], None]) -> None:
    label = truncate_text(feature.column, _MAX_COLUMN_NAME_LENGTH)
    if feature.unit:
        label += f" ({truncate_text(feature.unit, _MAX_UNIT_LENGTH)})"
    label = escape_markdown(label)
    widget_name = f"case {feature.column} {feature.levels}"
    if feature.levels:
        render_controlled_widget(
            st.selectbox, label, widget_name, text, on_change, options=feature.levels, width=_FEATURE_INPUT_WIDTH
        )
    else:
        render_controlled_widget(st.text_input, label, widget_name, text, on_change, width=_FEATURE_INPUT_WIDTH)


def _render_predictions(predictions: Predictions, file_name: str, source_column_count: int) -> None:
    """Draw the download button, a preview and the summary. The file's own columns are the first of the table."""
    download_name = f"{PurePath(file_name).stem}-predictions.csv"
    render_download_button("Download predictions", download_name, to_csv, predictions.rows, type="primary")
    # The preview starts with the added columns, or a wide file would push them out of sight.
    added_indices = range(source_column_count, predictions.rows.num_columns)
    render_table_preview(predictions.rows.select([*added_indices, *range(source_column_count)]))
    render_bullet_list(predictions.summary)


def _build_case_details(context: PageContext, model: FittedModel, case: Floats, texts: dict[str, str]) -> list[Block]:
    """Return the interval and each feature's contribution for `case`, or no blocks if its z overflows."""
    if not np.isfinite(model.compute_z(case[None])[0]):
        return []
    if reason := _explain_missing_intervals(context, model):
        interval_block = TextBlock(f"There is no interval. {reason}", "note")
    else:
        interval_block = TextBlock(describe_case_probability(model, case))
    return [
        interval_block,
        *build_contribution_blocks(model, case, texts),
        TextBlock("How the probability is computed", "heading"),
    ]


def _explain_missing_intervals(context: PageContext, model: FittedModel) -> str:
    """Return why the predictions of `model` have no confidence intervals, or an empty string if they have them."""
    if model.covariance_factor is not None:
        return ""
    if context.session.loaded_model:
        return context.session.loaded_model.parameters.no_intervals_reason
    return explain_missing_standard_errors(context.pipeline.problem) or UNCONVERGED_REASON


def _replace_threshold(model: FittedModel, threshold: float) -> FittedModel:
    return replace(model, threshold=threshold)


def _load_model(session: Session, file: File) -> None:
    """Predict with the parameters file `file`. If it is invalid, the model in use stays.

    A model that was fitted to the open data starts with the case that was typed for that data.
    """
    loaded = load_parameters_file(session, file)
    if loaded is None:
        return
    source = session.sources.get(session.source_name)
    if source and loaded.parameters.is_fitted_to(source.file):
        loaded.case = dict(session.case)
    session.loaded_model = loaded


def _unload_model(session: Session) -> None:
    session.loaded_model = None


def _request_restore(session: Session) -> None:
    """Ask the next rerun to restore the data and the settings of the loaded model."""
    session.pending_restore = session.loaded_model


def _set_prediction_file(session: Session, file: File) -> None:
    session.prediction_source = Source(file)


def _change_read_options(session: Session, changes: SettingChanges) -> None:
    if session.prediction_source is not None:
        session.prediction_source = session.prediction_source.apply_changes(changes)
