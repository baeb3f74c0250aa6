"""The menus that control how a file is read: its sheet, separator, encoding and so on."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting, list_settings
from logreg_lab.config.value_types import ChoiceType
from logreg_lab.data.source import Source
from logreg_lab.errors import AmbiguousInputError, InputError
from logreg_lab.readers.options import ENCODINGS, ReadOptions
from logreg_lab.readers.reader import list_sheet_names
from logreg_lab.ui.components.messages import ChangeHandler
from logreg_lab.ui.components.widgets import render_controlled_widget
from logreg_lab.ui.context import PageContext

_AUTOMATIC = "automatic"


def _build_menu_options(sheet_names: Sequence[str]) -> dict[Setting[Any], dict[str, Any]]:
    """Return the options of each menu, as values by title. `sheet_names` is empty unless the file is a workbook."""
    menus = {
        setting: dict(setting.value_type.options)
        for setting in list_settings(ReadOptions)
        if isinstance(setting.value_type, ChoiceType)
    }
    menus[ReadOptions.encoding] = {title: encoding for encoding, title in ENCODINGS.items()}
    if not sheet_names:
        return menus
    del menus[ReadOptions.separator], menus[ReadOptions.encoding]
    return {ReadOptions.sheet: {f"sheet: {name}": name for name in sheet_names}, **menus}


def _may_resolve_error(error: InputError | None, sheet_count: int) -> bool:
    """Return whether another read option may resolve `error`. An `AmbiguousInputError` has its own buttons."""
    if error is None or isinstance(error, AmbiguousInputError):
        return False
    return sheet_count > 1 or all(setting.config_class is ReadOptions for setting in error.settings)


def render_read_options(
    context: PageContext, name: str, source: Source, apply: ChangeHandler, error: InputError | None
) -> None:
    """Render the read options of `source` in an expander, which is open if one is set or may resolve `error`.

    `name` distinguishes this form's widgets from those of another file. `apply` receives each change.
    """
    sheet_names = context.tasks.get_or_compute(list_sheet_names, source.file.content, slot=name)
    menus = _build_menu_options(sheet_names)

    def render_menu(setting: Setting[Any], options: dict[str, Any]) -> None:
        current_value = setting.get_value(source.options)
        render_controlled_widget(
            st.selectbox,
            setting.label,
            f"{name} {setting.name}",
            next((title for title, value in options.items() if value == current_value), _AUTOMATIC),
            lambda title: apply({setting: options.get(title)}),
            options=[_AUTOMATIC, *options],
            width=200,
        )

    is_any_set = any(setting.get_value(source.options) is not None for setting in menus)
    is_expanded = is_any_set or _may_resolve_error(error, len(sheet_names))
    with st.expander("How the file is read", expanded=is_expanded), st.container(horizontal=True):
        for setting, options in menus.items():
            render_menu(setting, options)
