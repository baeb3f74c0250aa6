"""The Data page's form for the settings of one column.

It has a control for everything that a question about the data can set, so that every answer can be seen and changed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from logreg_lab import limits
from logreg_lab.config.setting import Setting
from logreg_lab.data.config import LIMIT_RULES, ColumnConfig
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.roles import LABEL
from logreg_lab.data.inference.table_profile import profile_table
from logreg_lab.data.overview import ColumnOverview
from logreg_lab.data.schema import Label
from logreg_lab.formatting import quote_text, truncate_text
from logreg_lab.readers.table import Table
from logreg_lab.readers.text import clean_text
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import render_controlled_widget, render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.views.data.column_changes import change_column_config, rename_class, rename_column, set_column_values

_CONTROL_WIDTH = 200  # pixels
_VALUE_LIST_PLACEHOLDERS = {
    ColumnConfig.missing: "such as 999; unknown; 500..",
    ColumnConfig.zero: "such as -",
    ColumnConfig.drop: "such as Total",
}


@dataclass(frozen=True, eq=False)
class _ColumnForm:
    """Renders the controls of the column `name`. They are keyed by `original_name`, which a rename does not change."""

    session: Session
    table: Table
    column_config: ColumnConfig
    name: str
    original_name: str

    def _set_values(self, setting: Setting[Any], values: Sequence[str]) -> None:
        set_column_values(self.session, self.table, self.name, setting, values)

    def render_name_input(self) -> None:
        """Render the text input that renames the column. Clearing it restores the original name."""

        def rename(text: str) -> None:
            rename_column(self.session, self.table, self.name, clean_text(text) or self.original_name)

        render_controlled_widget(
            st.text_input,
            "Name",
            f"name of {self.original_name}",
            self.name,
            rename,
            placeholder=self.original_name,
            width=_CONTROL_WIDTH,
        )

    def render_value_lists(self) -> None:
        """Render the text input for missing-value codes, and those for the other lists of values that are in use."""
        for setting, placeholder in _VALUE_LIST_PLACEHOLDERS.items():
            values = self.column_config.get_values(setting, self.name)
            if values or setting is ColumnConfig.missing:
                render_controlled_widget(
                    st.text_input,
                    setting.label,
                    f"{setting.name} {self.original_name}",
                    "; ".join(values),
                    partial(self._set_value_list, setting),
                    placeholder=placeholder,
                    help=setting.help,
                    width=_CONTROL_WIDTH,
                )

    def _set_value_list(self, setting: Setting[Any], text: str) -> None:
        """Set the column's values of `setting` from `text`, a list separated by semicolons or commas."""
        # A comma separates values only before a space, because it may be a decimal mark.
        self._set_values(setting, [value.strip() for value in text.replace(", ", ";").split(";")])

    def _render_menu(self, setting: Setting[Any], options: Sequence[str], titles: Mapping[str, str]) -> None:
        """Render a menu of `options`, preceded by "" for no selection. An option without a title is shown as it is."""
        values = [value for value in self.column_config.get_values(setting, self.name) if value in options]
        render_controlled_widget(
            st.selectbox,
            setting.label,
            f"{setting.name} {self.original_name}",
            values[-1] if values else "",
            lambda value: self._set_values(setting, [value]),
            options=["", *options],
            format_func=lambda value: titles.get(value, value),
            width=_CONTROL_WIDTH,
        )

    def render_reference_menu(self, profile: ColumnProfile) -> None:
        """Render the menu for a category's reference level, unless it has too many levels to be a feature."""
        if profile.has_at_most(limits.TERMS.maximum):
            self._render_menu(ColumnConfig.reference, profile.levels.names, {"": "The first level"})

    def render_number_menus(self, profile: ColumnProfile) -> None:
        """Render the menus for cells such as "<5" and for the unit, if the column needs them."""
        notation = profile.parsed.notation
        if notation and notation.limit_signs.any():
            self._render_menu(ColumnConfig.limit, list(LIMIT_RULES), {"": "Not chosen"} | LIMIT_RULES)
        selected_units = self.column_config.get_values(ColumnConfig.unit, self.name)
        units = list(dict.fromkeys([*profile.units.accepted, *selected_units]))
        if len(units) > 1 or profile.options.unit:
            self._render_menu(ColumnConfig.unit, units, {"": "Not chosen"})

    def render_keep_toggle(self) -> None:
        """Render the toggle that adds the column to `ColumnConfig.keep`."""
        setting = ColumnConfig.keep
        other_names = tuple(name for name in self.column_config.keep if name != self.name)

        def set_kept(is_kept: bool) -> None:
            change_column_config(self.session, {setting: (*other_names, self.name) if is_kept else other_names})

        is_kept = self.name in self.column_config.keep
        with st.container():
            render_controlled_widget(st.toggle, setting.label, setting.name, is_kept, set_kept, help=setting.help)


def _render_class_name_inputs(session: Session, label: Label) -> None:
    names = dict(label.renamed_classes)
    for value in (*label.positive, *label.negative):
        render_controlled_widget(
            st.text_input,
            escape_markdown(f"Name for the class {quote_text(truncate_text(value, 16))}"),
            f"class name {value}",
            names.get(value, ""),
            partial(rename_class, session, value),
            placeholder=value,
            width=_CONTROL_WIDTH,
        )


def render_column_settings(context: PageContext, table: Table, columns: list[ColumnOverview]) -> None:
    """Render an expander with a menu of the columns, and the settings of the selected one."""
    attempt = context.pipeline.load_attempt
    column_config = attempt.source.column_config.resolve_columns(table)
    # The menu lists the original names, so that a rename keeps the selection.
    original_names = tuple(column.original_name or column.name for column in table.columns)
    with (
        st.expander("Change a column's name, missing-value codes, reference level or unit"),
        st.container(horizontal=True),
    ):
        original_name = render_persistent_widget(
            st.selectbox,
            "Column",
            f"column of {hash(original_names)}",
            original_names[0],
            options=original_names,
            width=_CONTROL_WIDTH,
        )
        column = columns[original_names.index(original_name)]
        profile = profile_table(table, column_config).get_column(column.name)
        form = _ColumnForm(context.session, table, column_config, column.name, original_name)
        form.render_name_input()
        if column.role == LABEL and attempt.dataset:
            _render_class_name_inputs(context.session, attempt.dataset.label)
        form.render_value_lists()
        if column.type != "category":
            form.render_number_menus(profile)
        elif column.role != LABEL:
            form.render_reference_menu(profile)
        form.render_keep_toggle()
