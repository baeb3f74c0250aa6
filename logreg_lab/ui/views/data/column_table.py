"""The Data page's table of columns, in which the user changes their roles and types."""

from copy import deepcopy
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from logreg_lab.data.inference.roles import ROLES
from logreg_lab.data.overview import ColumnOverview
from logreg_lab.readers.table import Table
from logreg_lab.ui.components.shell import is_narrow_viewport
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import WidgetBinding
from logreg_lab.ui.streamlit_compat import hide_stale_widget
from logreg_lab.ui.views.data.column_changes import set_column_role, set_column_type

_BINDING_NAME = "columns"
_NAME_HEADING = "Column"
_ROLE_HEADING = "Role"
_TYPE_HEADING = "Type"
_EDITABLE_HEADINGS = (_ROLE_HEADING, _TYPE_HEADING)
_MAX_ROWS_WITHOUT_SCROLLING = 10
_SCROLLING_HEIGHT = 380  # pixels


def _build_overview_frame(columns: list[ColumnOverview]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            _NAME_HEADING: [column.name for column in columns],
            _ROLE_HEADING: [column.role for column in columns],
            _TYPE_HEADING: [column.type for column in columns],
            "Missing": [column.missing_count for column in columns],
            "Histogram": [column.histogram for column in columns],
            "Values": [column.values for column in columns],
            "Format": [column.notation for column in columns],
        }
    )


def _build_grid_config(columns: list[ColumnOverview]) -> dict[str, Any]:
    """Return Streamlit's configuration for each heading. Widths are in pixels, at about 7 per character."""
    longest_name_width = 7 * max(len(column.name) for column in columns)
    name_width = 130 if is_narrow_viewport() else min(max(150, longest_name_width), 340)
    return {
        _NAME_HEADING: st.column_config.TextColumn(width=name_width),
        _ROLE_HEADING: st.column_config.SelectboxColumn(options=ROLES, required=True, width=125),
        _TYPE_HEADING: st.column_config.SelectboxColumn(options=("number", "category"), required=True, width=90),
        "Missing": st.column_config.NumberColumn(format="localized", width=70),
        "Histogram": st.column_config.BarChartColumn(y_min=0, width=110, color="#2B83C9"),
        "Values": st.column_config.TextColumn(width=170),
        "Format": st.column_config.TextColumn(width=170),
    }


def _find_unapplied_edits(overview: pd.DataFrame, edits: dict[str, Any]) -> list[tuple[int, str, str]]:
    """Return the row index, the heading and the new value of each of the widget's `edits` that `overview` lacks."""
    return [
        (index, heading, value)
        for index, row in edits["edited_rows"].items()
        for heading, value in row.items()
        if index < len(overview) and overview[heading][index] != value
    ]


def render_column_table(context: PageContext, table: Table, columns: list[ColumnOverview]) -> None:
    """Render one row for each of `columns`, with an editable role and type."""
    session = context.session
    overview = _build_overview_frame(columns)

    def apply_edits(edits: dict[str, Any]) -> None:
        for index, heading, value in _find_unapplied_edits(overview, edits):
            if heading == _TYPE_HEADING:
                set_column_type(session, table, columns[index], value)
            else:
                set_column_role(session, table, columns, columns[index].name, value)

    # The widget draws its edits over the data. Its key, and so its scroll position, is kept while the two agree.
    binding = session.widget_bindings.get(_BINDING_NAME)
    if binding and not _find_unapplied_edits(overview, binding.value):
        key = binding.key
    else:
        key = uuid4().hex
        if binding:
            hide_stale_widget(binding.key)
    headings = list(overview.columns)
    height: Any = "content" if len(columns) <= _MAX_ROWS_WITHOUT_SCROLLING else _SCROLLING_HEIGHT
    st.data_editor(
        overview,
        key=key,
        hide_index=True,
        column_config=_build_grid_config(columns),
        column_order=[_NAME_HEADING, *_EDITABLE_HEADINGS] if is_narrow_viewport() else headings,
        disabled=[heading for heading in headings if heading not in _EDITABLE_HEADINGS],
        height=height,
    )
    session.widget_bindings[_BINDING_NAME] = WidgetBinding(key, deepcopy(dict(st.session_state[key])), apply_edits)
    st.caption(
        "Double-click a role or a type to change it. If each row sums up several cases, "
        "give the column that counts them the role “count”, “trials” or “failures”."
    )
