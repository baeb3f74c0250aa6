"""The Train page: watch gradient descent, and download the result."""

import streamlit as st

from logreg_lab.animation.headline import describe_model
from logreg_lab.formatting import truncate_text
from logreg_lab.ui.context import get_context
from logreg_lab.ui.views.train.canvas import find_unfitted_points, render_unfitted_canvas
from logreg_lab.ui.views.train.exports import render_export_buttons
from logreg_lab.ui.views.train.header import render_header
from logreg_lab.ui.views.train.player import render_training_player

context = get_context()
pipeline = context.pipeline
data_title = truncate_text(pipeline.source.title)
unfitted_points = find_unfitted_points(context)
model_description = "no model yet" if unfitted_points else describe_model(pipeline.problem, pipeline.threshold)
export_container = None
with st.container(key="train"):
    if not st.context.is_embedded:
        export_container = render_header(context, data_title, model_description, unfitted_points or pipeline.dataset)
    with st.container():
        if unfitted_points:
            render_unfitted_canvas(context, unfitted_points)
        else:
            render_training_player(context, f"{data_title} · {model_description}")
if export_container is not None:
    with export_container:  # last, because the exports need the finished run, and the player can show a partial one
        if unfitted_points:
            st.space()  # Streamlit omits an empty container, and the header's layout depends on each child's index
        else:
            render_export_buttons(context)
