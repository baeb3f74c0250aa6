"""The usual way to animate in Streamlit: a Python loop that redraws the chart."""

import streamlit as st

from benchmarks.peer_figure import FRAME_COUNT, build_figure, run_descent

data, slot = run_descent(300, 0.1), st.empty()
slot.plotly_chart(build_figure(*data, 0), key="start", height=600)
if st.button("Run"):
    for k in range(FRAME_COUNT):
        slot.plotly_chart(build_figure(*data, k), key=f"frame {k}", height=600)
