"""The Predict page: apply the current run, or a saved model, to new cases."""

import streamlit as st

from logreg_lab.ui.context import get_context
from logreg_lab.ui.views.predict import (
    render_case_form,
    render_file_predictions,
    render_model_code,
    render_model_selector,
)

context = get_context()
model = render_model_selector(context)
case_tab, file_tab, code_tab = st.tabs(["One case", "A whole file", "The model as code"])
with case_tab:
    render_case_form(context, model)
with file_tab:
    render_file_predictions(context, model)
with code_tab:
    render_model_code(model)
