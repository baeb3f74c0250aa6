"""The Evaluate page: how well the model predicts, what matters, whether it can be trusted, and which is better."""

import streamlit as st

from logreg_lab.errors import InputError
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.components.setting_controls import render_menu
from logreg_lab.ui.context import get_context
from logreg_lab.ui.state.app_config import QuestionConfig
from logreg_lab.ui.views.evaluate import diagnostics, downloads, feature_importance, model_comparison, performance

# By the value of `question` in the URL.
VIEW_RENDERERS = {
    "predicts": performance.render_view,
    "matters": feature_importance.render_view,
    "trusted": diagnostics.render_view,
    "better": model_comparison.render_view,
}

context = get_context()
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", gap="xsmall"):
    render_menu(context, QuestionConfig.question, st.pills, required=True, label_visibility="collapsed", wrap=True)
    with st.container(horizontal=True, gap="xsmall", width="content"):
        downloads.render_download_buttons(context)
question = context.settings.get_value(QuestionConfig.question)
with st.container(key=f"question_{question}"):
    try:
        VIEW_RENDERERS[question](context)
    except InputError as error:
        render_error(error, context.session.apply_changes, st.warning)
