"""The sidebar, which holds the controls that all pages share."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting
from logreg_lab.data.samples import SAMPLES, list_datasets
from logreg_lab.data.source import File, Source
from logreg_lab.errors import InputError
from logreg_lab.formatting import truncate_text
from logreg_lab.training.config import AUTOMATIC_SOLVER, FIRTH_SOLVER, ModelConfig, OptimizerConfig
from logreg_lab.ui.components.sample_controls import render_sample_controls
from logreg_lab.ui.components.setting_controls import render_control, render_controls, render_slider_with_value
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.typed_slider import send_rate_scale
from logreg_lab.ui.components.widgets import render_controlled_widget, render_uploader
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.navigation import SidebarSpec
from logreg_lab.ui.state.app_config import UPLOAD_SOURCE_NAME, AppConfig
from logreg_lab.ui.state.restore import request_restore
from logreg_lab.ui.state.session import LoadedModel, Session
from logreg_lab.ui.state.sources import select_source

# A parameters file has its "format_version" key within this many bytes of its start.
_PARAMETERS_HEADER_BYTES = 200

# The settings that are always visible. The others are in sections, whose content is built only while they are open.
_MAIN_OPTIMIZER_SETTINGS: tuple[Setting[Any], ...] = (OptimizerConfig.learning_rate, OptimizerConfig.iterations)
_MAIN_MODEL_SETTINGS: tuple[Setting[Any], ...] = (ModelConfig.degree, ModelConfig.l2)


def render_sidebar(context: PageContext, spec: SidebarSpec) -> None:
    """Render the Data menu and the controls that `spec` selects."""
    session = context.session
    with st.sidebar:
        # A sample's lesson refers to the optimizer controls, so it is shown only with them.
        _render_data_menu(session, context.pipeline.source, shows_lesson=spec.shows_optimizer_controls)
        render_sample_controls(context)
        with st.container():
            if spec.shows_uploader and not session.pending_restore:  # a pending restore has the uploader on the page
                render_data_uploader(session)
        if spec.shows_loaded_model_threshold and session.loaded_model:
            _render_loaded_model_threshold(session.loaded_model)
            return
        with st.container():
            if spec.shows_optimizer_controls:
                for setting in _MAIN_OPTIMIZER_SETTINGS:
                    render_control(context, setting)
            elif spec.shows_firth_toggle:
                _render_firth_toggle(context)
        if not spec.shows_model_controls:
            return
        for setting in _MAIN_MODEL_SETTINGS:
            render_control(context, setting)
        with st.container():
            if spec.shows_optimizer_controls:
                _render_method_section(context)
        _render_model_section(context, spec)

    # This comes last because it can wait for the problem, which the controls should not. The page reports any error.
    with suppress(InputError):
        _ = context.pipeline.optimizer_config  # validates these settings even if they have no controls
        if spec.shows_optimizer_controls:
            with context.hidden_container:
                send_rate_scale(context)


def render_data_uploader(session: Session) -> None:
    """Render the uploader that takes a data file, or a parameters file whose analysis is to be restored."""

    def handle_upload(file: File) -> None:
        if _is_parameters_file(file):
            request_restore(session, file)
        else:
            session.request_source(Source(file), UPLOAD_SOURCE_NAME)

    render_uploader(
        "Upload a CSV or Excel file",
        "data upload",
        handle_upload,
        help="A table with a column to predict. Also .ods, Parquet, Stata and SPSS. The file stays in your session. "
        "A parameters file restores the analysis that it was saved from.",
    )


def _is_parameters_file(file: File) -> bool:
    header = file.content[:_PARAMETERS_HEADER_BYTES]
    return header.lstrip().startswith(b"{") and b'"format_version"' in header


def _render_data_menu(session: Session, source: Source, shows_lesson: bool) -> None:
    """Render the Data menu, and below it the file's title or a sample's lesson."""
    source_names = list(list_datasets())
    if UPLOAD_SOURCE_NAME in session.sources:
        source_names.append(UPLOAD_SOURCE_NAME)
    render_controlled_widget(
        st.selectbox,
        AppConfig.data.label,
        AppConfig.data.url_key,
        session.source_name,
        partial(select_source, session),
        options=source_names,
    )
    with st.container():
        if session.source_name not in SAMPLES:
            st.caption(escape_markdown(truncate_text(source.title)))
        elif shows_lesson:
            st.caption(SAMPLES[session.source_name].lesson)


def _render_loaded_model_threshold(loaded_model: LoadedModel) -> None:
    def set_threshold(threshold: float) -> None:
        loaded_model.threshold = threshold

    render_slider_with_value(AppConfig.threshold, "loaded model", loaded_model.threshold, set_threshold)
    st.caption("It applies to the loaded model only.")


def _render_firth_toggle(context: PageContext) -> None:
    def select_solver(is_firth: bool) -> None:
        context.session.set_value(OptimizerConfig.solver, FIRTH_SOLVER if is_firth else AUTOMATIC_SOLVER)

    render_controlled_widget(
        st.toggle,
        "Firth's fit",
        "firth",
        context.pipeline.model_config.firth,
        select_solver,
        help="Use it for a small or separated table. Its weights are less biased, and always finite.",
    )


def _render_method_section(context: PageContext) -> None:
    section = st.expander("Method, start and scaling", key="method_section", on_change="rerun")
    if section.open:
        with section:
            render_controls(context, OptimizerConfig, *_MAIN_OPTIMIZER_SETTINGS)
            render_control(context, ModelConfig.scaling)


def _render_model_section(context: PageContext, spec: SidebarSpec) -> None:
    """Render the model's settings that have no control elsewhere in the sidebar or on the page."""
    excluded = [*_MAIN_MODEL_SETTINGS, *spec.settings_on_page]
    if spec.shows_optimizer_controls:
        excluded.append(ModelConfig.scaling)
    section = st.expander("More model settings", key="model_section", on_change="rerun")
    if section.open:
        with section:
            render_controls(context, ModelConfig, *excluded)
            if AppConfig.threshold not in excluded:
                render_control(context, AppConfig.threshold)
