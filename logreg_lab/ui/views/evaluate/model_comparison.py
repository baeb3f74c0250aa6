"""The view “Which model is better?”: pin a model, change it, and compare the two."""

import streamlit as st

from logreg_core.naming import format_list
from logreg_lab.analysis.config import PinnedModel
from logreg_lab.config.setting import list_settings
from logreg_lab.errors import InputError
from logreg_lab.report.model_comparison import build_comparison_section
from logreg_lab.report.model_description import list_model_components
from logreg_lab.training.config import FIRTH_SOLVER, ModelConfig, OptimizerConfig
from logreg_lab.ui.components.blocks import render_blocks
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.components.model_editor import render_model_editor
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session, get_app_default


def render_view(context: PageContext) -> None:
    """Render the pin controls and, once the current model differs from the pinned one, their comparison."""
    with st.container(horizontal=True, vertical_alignment="center"):
        _render_pin_controls(context)
    if context.pipeline.pinned_model:
        render_model_editor(context, expanded=True)
    else:
        st.caption(
            "Pinning keeps a copy of the model. After your change, you will see both side by side on the same rows."
        )

    inputs = context.pipeline.report_inputs
    if not inputs.has_distinct_pinned_model:
        return
    inputs.problem.require_optimum()  # outside the try block, so that the page shows its error as a warning
    try:
        render_blocks(build_comparison_section(inputs, context.tasks.get_or_compute_with_progress), "comparison")
    except InputError as error:
        render_error(error, context.session.apply_changes, st.info)


def _render_pin_controls(context: PageContext) -> None:
    session, pipeline = context.session, context.pipeline
    file_token = pipeline.source.file.token
    pinned = pipeline.pinned_model
    current = PinnedModel(pipeline.source.column_config, pipeline.model_config)
    if pinned is None or pinned == current:
        instruction = "Pinned. Now change it, below or in the sidebar" if pinned else "Pin this model, then change it"
        components = format_list(list_model_components(pipeline.problem))
        st.markdown(escape_markdown(f"{instruction}. It has {components}."), width="stretch")
    else:
        st.button("Go back to the pinned model", on_click=_restore_pinned_model, args=(session, pinned, current))
    if pinned != current:
        label = "Pin this one instead" if pinned else "Pin this model"
        st.button(label, on_click=_set_pinned_model, args=(session, file_token, current), icon=":material/keep:")
    if pinned:
        st.button("Unpin", on_click=_set_pinned_model, args=(session, file_token, None))


def _set_pinned_model(session: Session, file_token: object, pinned: PinnedModel | None) -> None:
    session.pinned = file_token, pinned


def _restore_pinned_model(session: Session, pinned: PinnedModel, current: PinnedModel) -> None:
    """Make `pinned` the current model. The held-out split and the odds ratios' units stay, as both share them."""
    session.request_column_config(pinned.column_config, per=current.column_config.per)
    for setting in list_settings(ModelConfig):
        if setting not in (ModelConfig.holdout_fraction, ModelConfig.split_seed):
            session.set_value(setting, setting.get_value(pinned.model_config))
    # The app selects Firth's fit through the solver setting.
    if pinned.model_config.firth != current.model_config.firth:
        solver = FIRTH_SOLVER if pinned.model_config.firth else get_app_default(OptimizerConfig.solver)
        session.set_value(OptimizerConfig.solver, solver)
