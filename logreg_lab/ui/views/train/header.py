"""The Train page's header: the data and the model, an introduction, and links to the course and to Help."""

import streamlit as st

from logreg_lab.animation.headline import describe_omissions
from logreg_lab.animation.orientation import build_help_html, build_orientation_html
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.samples import SAMPLES
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.navigation import DATA_PAGE, LEARN_PAGE
from logreg_lab.ui.state.app_config import AppConfig
from logreg_lab.ui.streamlit_compat import Container


def render_header(context: PageContext, data_title: str, model_description: str, dataset: Dataset) -> Container:
    """Render the header, and return its empty container for the export buttons. shell/style.css lays it out."""
    with st.container(key="train_header"):
        st.markdown(f"**{escape_markdown(data_title)}** · {escape_markdown(model_description)}")
        export_container = st.container(horizontal=True, gap="xsmall", width="content", key="exports")
        st.html(build_orientation_html(dataset, _get_sample_description(context)))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="guides"):
            has_started = bool(context.session.get_text(AppConfig.lesson))
            st.page_link(LEARN_PAGE, label="Continue the course" if has_started else "Start the course")
            st.html(build_help_html(), width="content")
    with st.container(key="omissions"):
        if omissions := describe_omissions(dataset):
            st.page_link(DATA_PAGE, label=escape_markdown(omissions), icon=":material/table:")
    return export_container


def _get_sample_description(context: PageContext) -> str:
    """Return the description of the sample in use. It is empty for a file, or if the choice of columns was changed."""
    sample = SAMPLES.get(context.session.source_name)
    if sample is None or context.session.get_text(AppConfig.columns):
        return ""
    return sample.description
