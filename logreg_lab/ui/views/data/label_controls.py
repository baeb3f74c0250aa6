"""The Data page's controls for the label, its classes, and the settings that apply to the whole table."""

from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.label import MAX_CLASSES
from logreg_lab.data.inference.roles import LABEL
from logreg_lab.data.inference.table_profile import profile_table
from logreg_lab.data.overview import ColumnOverview
from logreg_lab.readers.table import Table
from logreg_lab.ui.components.widgets import render_controlled_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.views.data.column_changes import change_column_config, find_label_name, set_column_role

# Widths in pixels.
_MENU_WIDTH = 200
_MULTISELECT_WIDTH = 300


def _render_positive_class_menu(session: Session, levels: tuple[str, ...], positive: list[str]) -> None:
    """Render the menu for a label with two levels, where the other level is the negative class."""

    def set_positive_class(level: str) -> None:
        change_column_config(session, {ColumnConfig.positive: (level,), ColumnConfig.negative: None})

    selected_level = positive[0] if positive else None
    render_controlled_widget(
        st.selectbox,
        "Positive class (y = 1)",
        "positive class",
        selected_level,
        set_positive_class,
        options=levels,
        width=_MENU_WIDTH,
    )


def _render_class_multiselects(
    session: Session, levels: tuple[str, ...], positive: list[str], negative: list[str]
) -> None:
    """Render a list of levels for each class. Adding a level to one class removes it from the other."""
    classes: dict[Setting[Any], list[str]] = {ColumnConfig.positive: positive, ColumnConfig.negative: negative}

    def render_class(setting: Setting[Any], other_setting: Setting[Any]) -> None:
        def set_levels(selected_levels: list[str]) -> None:
            remaining = tuple(level for level in classes[other_setting] if level not in selected_levels)
            change_column_config(session, {setting: tuple(selected_levels), other_setting: remaining})

        render_controlled_widget(
            st.multiselect,
            setting.label,
            setting.name,
            classes[setting],
            set_levels,
            options=levels,
            select_all=False,
            width=_MULTISELECT_WIDTH,
        )

    render_class(ColumnConfig.positive, ColumnConfig.negative)
    render_class(ColumnConfig.negative, ColumnConfig.positive)


def _render_class_controls(context: PageContext, table: Table, label_name: str) -> None:
    """Render the controls that assign the label's levels to the classes, unless it is a count or has too many."""
    attempt = context.pipeline.load_attempt
    column_config = attempt.source.column_config
    profile = profile_table(table, column_config.resolve_columns(table)).get_column(label_name)
    if column_config.counts_events or not profile.has_at_most(MAX_CLASSES):
        return
    levels = profile.levels.names
    classes = attempt.dataset.label if attempt.dataset else column_config
    positive = [level for level in classes.positive or () if level in levels]
    negative = [level for level in classes.negative or () if level in levels]
    if len(levels) == 2:
        _render_positive_class_menu(context.session, levels, positive)
    else:
        _render_class_multiselects(context.session, levels, positive, negative)


def _render_toggle(session: Session, setting: Setting[bool], is_on: bool) -> None:
    def set_toggle(value: bool) -> None:
        change_column_config(session, {setting: value})

    render_controlled_widget(st.toggle, setting.label, setting.name, is_on, set_toggle, help=setting.help)


def render_label_controls(context: PageContext, table: Table, columns: list[ColumnOverview]) -> None:
    """Render the label menu, the controls for its classes, and the toggles that apply to the whole table."""
    session = context.session
    column_config = context.pipeline.load_attempt.source.column_config
    label_name = find_label_name(columns)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_controlled_widget(
            st.selectbox,
            "Label: the column to predict",
            "label",
            label_name,
            lambda name: set_column_role(session, table, columns, name, LABEL),
            options=[column.name for column in columns],
            width=_MENU_WIDTH,
        )
        if label_name:
            _render_class_controls(context, table, label_name)
        for setting in (ColumnConfig.impute, ColumnConfig.as_is):
            _render_toggle(session, setting, setting.get_value(column_config))
