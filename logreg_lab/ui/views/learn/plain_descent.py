"""The plain gradient descent run that lesson 7 and "Check my code" use, whichever optimizer the sidebar selects."""

import streamlit as st

from logreg_core.optimizers import BATCH_DESCENT
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.lessons.worked_step import build_plain_descent_config
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import train_model
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.context import PageContext


def train_plain_descent(context: PageContext, iterations: int | None = None) -> TrainingResult:
    """Train with plain gradient descent under the page's other settings, for `iterations` if that is given.

    Raise `InputError` if an L1 penalty is set.
    """
    pipeline = context.pipeline
    config = build_plain_descent_config(pipeline.model_config, pipeline.optimizer_config, iterations)
    return context.tasks.get_or_compute_iterative(
        train_model, pipeline.problem, config, slot="plain", description="Training"
    )


def render_optimizer_notice(context: PageContext) -> None:
    """Tell the user if the sidebar selects an optimizer other than plain gradient descent."""
    if context.pipeline.optimizer_config.optimizer is not BATCH_DESCENT:
        notice = InputError(
            "This page shows plain gradient descent, not the method that is chosen in the sidebar.",
            SuggestedFix("Choose plain descent", {OptimizerConfig.solver: BATCH_DESCENT.name}),
        )
        render_error(notice, context.session.apply_changes, st.info)
