"""The sidebar's controls for a simulated sample."""

import streamlit as st

from logreg_lab.data.samples import SAMPLES
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.ui.components.setting_controls import render_controls
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.sample_link import describe_omitted_edits


def render_sample_controls(context: PageContext) -> None:
    """Render the noise and the seed of a simulated sample, and any warning about the link's edits."""
    session = context.session
    sample = SAMPLES.get(session.source_name)
    with st.container(key="sample_controls"):
        if sample and sample.simulate:
            render_controls(context, SimulationConfig)
        if warning := describe_omitted_edits(session):
            st.warning(warning)
