"""The regularization path: the weights and the validation cost as functions of the penalty strength λ."""

import numpy as np
import streamlit as st

from logreg_lab.analysis.regularization_path import RegularizationPath, compute_regularization_path
from logreg_lab.formatting import format_count, format_number
from logreg_lab.plots.regularization import plot_penalty_costs, plot_weight_paths
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem
from logreg_lab.ui.components.charts import render_chart_row
from logreg_lab.ui.components.widgets import render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session

_PENALTY_SETTINGS = {"L1": ModelConfig.l1, "L2": ModelConfig.l2}
_PENALTY_NOTES = {
    "L1": "As λ grows, L1 sets the weights to exactly 0, one by one.",
    "L2": "As λ grows, L2 shrinks all the weights, but none to exactly 0.",
}
# The work of a path is estimated as cells × (1 + terms / _TERMS_PER_WORK_UNIT), because each fit builds Hessians.
_TERMS_PER_WORK_UNIT = 30
_MAX_AUTOMATIC_WORK = 300_000  # about a second; a larger path waits for a click


def _is_path_slow(problem: Problem) -> bool:
    """Return whether the regularization path of `problem` is too slow to compute without a click."""
    row_count, term_count = problem.train.X.shape
    return bool(row_count * term_count * (1 + term_count / _TERMS_PER_WORK_UNIT) > _MAX_AUTOMATIC_WORK)


def _request_path(session: Session, model_key: object) -> None:
    """Record that the user asked for the slow regularization path of the model `model_key`."""
    session.page_state.penalty_path_model_key = model_key


def _describe_best_strength(path: RegularizationPath, best_strength: float, penalty_name: str) -> str:
    if not path.is_penalty_beneficial:
        return f"An {penalty_name} penalty does not noticeably improve the predictions for unseen rows here."
    costs = path.validation_costs
    assert costs is not None
    (best_index,) = np.flatnonzero(path.strengths == best_strength)
    sparsity = ""
    if penalty_name == "L1":
        nonzero_count = np.count_nonzero(path.weights[best_index])
        sparsity = f", with {nonzero_count} of {format_count(len(path.term_names), 'term')} left"
    return (
        f"λ = {format_number(best_strength)} predicts unseen rows best{sparsity}. "
        f"Their cost is {format_number(costs[best_index])}, "
        f"compared with {format_number(costs[0])} at λ = {format_number(path.strengths[0])}."
    )


def render_regularization_path(context: PageContext) -> None:
    """Render the path of the selected penalty, and a button that applies its best strength."""
    session = context.session
    problem, model_config = context.pipeline.problem, context.pipeline.model_config
    st.subheader("How strong should the penalty be?", anchor=False)
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        penalty_name = render_persistent_widget(
            st.pills, "Penalty", "penalty", "L1", options=_PENALTY_SETTINGS, required=True, label_visibility="collapsed"
        )
    if _is_path_slow(problem) and session.page_state.penalty_path_model_key != session.model_key:
        toolbar.button("Try a range of λ", on_click=_request_path, args=(session, session.model_key))
        return

    setting = _PENALTY_SETTINGS[penalty_name]
    path = context.tasks.get_or_compute_with_progress(
        compute_regularization_path, problem, setting, slot=penalty_name, description="Trying a range of λ"
    )
    current_strength = setting.get_value(model_config)
    note = _PENALTY_NOTES[penalty_name]
    if model_config.scaling != "none":
        note += " They are for the scaled features."
    panels = [plot_weight_paths(path.strengths, path.weights, path.term_names, current_strength, note)]

    best_strength = path.best_strength
    if path.validation_costs is None or best_strength is None:
        toolbar.markdown("One class has only one row, so no row can be held out to compare penalties.", width="stretch")
    else:
        validation_name = (
            f"unseen rows ({path.fold_count}-fold cross-validation)" if path.fold_count else "held-out rows"
        )
        cost_panel = plot_penalty_costs(
            path.strengths, path.training_costs, path.validation_costs, validation_name, best_strength, current_strength
        )
        panels.append(cost_panel)
        toolbar.markdown(_describe_best_strength(path, best_strength, penalty_name), width="stretch")
        if path.is_penalty_beneficial and best_strength != current_strength and not model_config.firth:
            label = f"Use λ = {format_number(best_strength)}"
            toolbar.button(label, on_click=session.apply_changes, args=({setting: best_strength},))
    render_chart_row(panels, "penalties")
