"""Controls that change the model's features, powers and interactions without leaving the page."""

import streamlit as st

from logreg_lab import limits
from logreg_lab.data.config import TextPairs
from logreg_lab.data.inference.roles import FEATURE, LEFT_OUT, assign_role
from logreg_lab.formatting import truncate_text
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.term_features import format_feature_group
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import apply_widget_changes, render_controlled_widget, render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session

_INTERACTION_MENU_LABELS = ("The effect of", "depends on")


def _set_interactions(session: Session, interactions: TextPairs) -> None:
    session.request_column_config(interaction=interactions)


def set_feature_power(session: Session, column: str, degree: int) -> None:
    """Give the numeric feature `column` its powers up to `degree`. A degree of 1 removes them."""
    pairs = [pair for pair in session.displayed_source.column_config.power if pair[0] != column]
    if degree > 1:
        pairs.append((column, str(degree)))
    session.request_column_config(power=tuple(pairs))


def _render_add_interaction_form(session: Session, feature_names: list[str], interactions: TextPairs) -> None:
    """Render two feature menus, and a button that adds their pair to `interactions`."""
    keys = [f"{label} {hash(tuple(feature_names))}" for label in _INTERACTION_MENU_LABELS]

    def add_interaction() -> None:
        apply_widget_changes(session)  # a menu may have changed in the same rerun as the click
        first, second = map(session.page_state.widget_values.get, keys)
        if first and second and first != second:
            session.page_state.widget_values |= dict.fromkeys(keys)
            _set_interactions(session, (*interactions, (first, second)))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        pair = [
            render_persistent_widget(
                st.selectbox, label, key, None, options=feature_names, index=None, placeholder="a feature", width=220
            )
            for label, key in zip(_INTERACTION_MENU_LABELS, keys, strict=True)
        ]
        st.button("Add the interaction", on_click=add_interaction, disabled=None in pair or pair[0] == pair[1])


def _render_remove_interaction_buttons(session: Session, interactions: TextPairs) -> None:
    with st.container(horizontal=True):
        for index, pair in enumerate(interactions):
            name = format_feature_group(tuple(map(truncate_text, pair)))
            remaining = interactions[:index] + interactions[index + 1 :]
            st.button(
                escape_markdown(f"Remove {name}"),
                key=f"remove {hash(pair)}",
                on_click=_set_interactions,
                args=(session, remaining),
                icon=":material/close:",
            )


def render_interaction_controls(context: PageContext) -> None:
    """Render the controls that add an interaction between two features, or remove one."""
    dataset = context.pipeline.dataset
    feature_names = [feature.column for feature in dataset.features]
    if len(feature_names) < 2 and not dataset.interactions:
        st.caption("An interaction needs two features.")
        return
    _render_add_interaction_form(context.session, feature_names, dataset.interactions)
    _render_remove_interaction_buttons(context.session, dataset.interactions)


def render_power_controls(context: PageContext) -> None:
    """Render a menu that adds the next power of one numeric feature, and a button that removes each one's powers."""
    session, dataset = context.session, context.pipeline.dataset
    model_degree = context.settings.get_value(ModelConfig.degree)
    next_degrees = {
        feature.column: max(model_degree, dataset.powers.get(feature.column, 1)) + 1
        for feature in dataset.features
        if feature.levels is None
    }
    options = [column for column, degree in next_degrees.items() if degree <= limits.MAX_DEGREE]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if options:
            render_controlled_widget(
                st.selectbox,
                "Add powers of one feature",
                "add power",
                None,
                lambda column: set_feature_power(session, column, next_degrees[column]),
                options=options,
                index=None,
                format_func=lambda column: f"{column}, to degree {next_degrees[column]}",
                placeholder="add a power of a feature",
                width=300,
            )
        for column in dataset.powers:
            st.button(
                escape_markdown(f"Remove the powers of {truncate_text(column)}"),
                key=f"remove powers {hash(column)}",
                on_click=set_feature_power,
                args=(session, column, 1),
                icon=":material/close:",
            )


def _render_feature_selector(context: PageContext) -> None:
    session, table, dataset = context.session, context.pipeline.table, context.pipeline.dataset
    label_name = dataset.label.column
    feature_names = [feature.column for feature in dataset.features]
    reserved_names = {label_name, *dataset.grouping.values()}
    options = [column.name for column in table.columns if column.name not in reserved_names]

    def set_features(selected_names: list[str]) -> None:
        column_config = session.displayed_source.column_config.resolve_columns(table)
        for name in options:
            is_selected = name in selected_names
            if is_selected != (name in feature_names):
                role = FEATURE if is_selected else LEFT_OUT
                column_config = assign_role(table, column_config, name, role, label_name)
        session.request_column_config(column_config)

    render_controlled_widget(
        st.multiselect, "Features", "features", feature_names, set_features, options=options, select_all=False
    )


def render_model_editor(context: PageContext, expanded: bool = False) -> None:
    """Render an expander with the controls for the features, their powers and their interactions."""
    with st.expander("Change the model: features, powers and interactions", expanded):
        if context.session.pending_change:
            st.caption("First finish the change that is waiting on the Data page.")
            return
        _render_feature_selector(context)
        render_power_controls(context)
        render_interaction_controls(context)
