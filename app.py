"""Logistic Regression Lab. Start it with `streamlit run app.py`."""

import streamlit as st

from logreg_lab.ui import layout, server

if __name__ == "__main__":  # Streamlit executes this file as a script for every rerun,
    layout.render_app()
else:  # and imports it once, when the server starts.
    app = st.App(__file__, middleware=server.build_middleware(), lifespan=server.lifespan)
