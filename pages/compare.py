"""The Compare page: a race between runs, the regularization path, and the current run beside the exact optimum."""

import streamlit as st

from logreg_lab.report.race import build_race_table
from logreg_lab.ui.components.tables import render_table_block
from logreg_lab.ui.context import get_context
from logreg_lab.ui.views.compare.entrants import get_selected_entrants, render_entrant_controls
from logreg_lab.ui.views.compare.optimum import render_optimum_comparison
from logreg_lab.ui.views.compare.race import render_race_player
from logreg_lab.ui.views.compare.regularization import render_regularization_path

context = get_context()
if st.context.is_embedded:
    render_race_player(context, get_selected_entrants(context))
else:
    with st.container(key="race"):
        trainings = render_race_player(context, render_entrant_controls(context))
        render_table_block(build_race_table(trainings))
    render_regularization_path(context)
    render_optimum_comparison(context.pipeline.training)
