"""Banners for errors, questions and convergence warnings, with a button for each suggested fix."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from logreg_lab.animation.headline import describe_model
from logreg_lab.animation.verdict import explain_training
from logreg_lab.config.setting import SettingChanges
from logreg_lab.data.samples import SAMPLES
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.fixes import find_fix
from logreg_lab.training.problem import FIRTH_FIX
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.navigation import TRAIN_PAGE

type AlertFunction = Callable[..., Any]  # `st.info`, `st.warning` or `st.error`
type ChangeHandler = Callable[[SettingChanges], None]

# The alert and the icon for each status of a run that has not converged.
_STATUS_STYLES: dict[str, tuple[AlertFunction, str]] = {
    "unfinished": (st.warning, ":material/hourglass_top:"),
    "hovering": (st.warning, ":material/cyclone:"),
    "unstable": (st.error, ":material/error:"),
    "separated": (st.warning, ":material/call_split:"),
}


def render_error(error: InputError, on_fix: ChangeHandler, alert: AlertFunction = st.error, prefix: str = "") -> None:
    """Render `error` with `alert`, or with `st.info` if it is a question. A fix's button calls `on_fix(changes)`."""
    icon = ":material/error:"
    if isinstance(error, AmbiguousInputError):
        alert = st.info
        icon = ":material/help:"
    _render_banner("error", alert, icon, escape_markdown(f"{prefix}{error}"), error.fixes, on_fix)


def list_convergence_fixes(context: PageContext) -> list[SuggestedFix]:
    """Return the changes of settings with which the current run would converge, best first."""
    pipeline = context.pipeline
    fixes = []
    # A sample without an optimum is there to teach the penalty. For other data Firth's fit is better: it has intervals.
    if pipeline.problem.optimum is None and context.session.source_name not in SAMPLES:
        automatic_settings: SettingChanges = {OptimizerConfig.learning_rate: None, OptimizerConfig.iterations: None}
        fixes.append(replace(FIRTH_FIX, changes={**FIRTH_FIX.changes, **automatic_settings}))
    if fix := context.tasks.get_or_compute(find_fix, pipeline.training):
        fixes.append(fix)
    return fixes


def describe_current_model(context: PageContext) -> str:
    """Return Markdown that names the model of the current run, for a page without the optimizer's controls."""
    pipeline = context.pipeline
    model_description = describe_model(pipeline.problem, pipeline.threshold)
    return escape_markdown(f"This is the model from the Train page: {model_description}.")


def render_convergence_warning(context: PageContext) -> None:
    """Unless the current run has converged, render a banner with the reason and the fixes, and a link to Train."""
    with st.container():
        status = context.pipeline.training.status
        if status == "converged":
            return
        alert, icon = _STATUS_STYLES[status]
        explanation = context.tasks.get_or_compute(explain_training, context.pipeline.training)
        fixes = list_convergence_fixes(context)
        markdown = f"**{status.capitalize()}.** {escape_markdown(explanation)}"
        _render_banner("verdict", alert, icon, markdown, fixes, context.session.apply_changes)
        st.page_link(TRAIN_PAGE, label="Watch and adjust this run on the Train page", icon=":material/play_circle:")


def _render_banner(
    kind: str, alert: AlertFunction, icon: str, markdown: str, fixes: Sequence[SuggestedFix], on_fix: ChangeHandler
) -> None:
    """Render `markdown` in `alert`, beside a button for each of `fixes`. `kind` is part of the container's key."""
    # The keys depend on the text, so that a click on a button that has since been replaced is ignored.
    banner_id = f"{hash(markdown):x}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"banner_{kind}_{banner_id}"):
        alert(markdown, icon=icon)
        for index, fix in enumerate(fixes):
            label = escape_markdown(fix.description)
            st.button(label, key=f"{banner_id}_{index}", on_click=on_fix, args=(fix.changes,), wrap=True)
