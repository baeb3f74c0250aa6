"""The controls of settings. A setting's declaration decides its widget, its label and its help text."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting, list_settings
from logreg_lab.config.value_types import ChoiceType, NumberType
from logreg_lab.formatting import quote_text
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.typed_slider import render_typed_slider
from logreg_lab.ui.components.widgets import render_controlled_widget, render_persistent_widget
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import get_session

# The label and the direction of each button that steps a value.
_STEP_BUTTONS = {"−": -1, "+": 1}


def render_control(context: PageContext, setting: Setting[Any]) -> None:
    """Render the control that suits `setting`: a menu, a slider with a text input, or only a text input."""
    if isinstance(setting.value_type, ChoiceType):
        render_menu(context, setting)
    elif isinstance(setting.value_type, NumberType) and setting.value_type.slider_values:
        render_typed_slider(context, setting)
    else:
        render_text_input(context, setting)


def render_controls(context: PageContext, config_class: type, *excluded: Setting[Any]) -> None:
    """Render a control for each applicable setting of `config_class`, except those in `excluded`."""
    for setting in list_settings(config_class):
        if setting not in excluded and context.settings.is_applicable(setting):
            render_control(context, setting)


def render_menu(
    context: PageContext, setting: Setting[Any], widget: Callable[..., Any] = st.selectbox, **widget_options: Any
) -> None:
    """Render the choices of `setting` with `widget`, which is `st.selectbox` or `st.pills`."""
    session = context.session
    choice_type = setting.value_type
    assert isinstance(choice_type, ChoiceType)
    render_controlled_widget(
        widget,
        setting.label,
        setting.url_key,
        choice_type.format_value(context.settings.get_value(setting)),
        lambda text: session.set_value(setting, choice_type.parse_text(text)),
        options=choice_type.options,
        format_func=lambda text: choice_type.titles.get(text, text),
        help=setting.help,
        **widget_options,
    )


def render_slider(context: PageContext, setting: Setting[Any], key_suffix: str) -> None:
    """Render a full-size slider of `setting` for a page. `key_suffix` distinguishes it from any other such slider."""
    value = context.settings.get_value(setting)
    render_slider_with_value(setting, key_suffix, value, partial(context.session.set_value, setting))


def render_slider_with_value(
    setting: Setting[Any], key_suffix: str, value: float, on_change: Callable[[float], None]
) -> None:
    """Render the slider of `setting` at `value`, which is added to the slider's values if it lies between them."""
    number_type = setting.value_type
    assert isinstance(number_type, NumberType)
    render_controlled_widget(
        st.select_slider,
        setting.label,
        f"{setting.url_key} slider {key_suffix}",
        value,
        on_change,
        options=sorted({*number_type.slider_values, value}),
        format_func=lambda option: f"{option:.0%}" if number_type.is_percent else f"{option:,.10g}",
        help=setting.help,
    )


def render_text_input(context: PageContext, setting: Setting[Any]) -> None:
    """Render a text input that shows the text of `setting` as it was typed, even if it is invalid."""
    render_controlled_widget(
        st.text_input,
        setting.label,
        setting.url_key,
        context.session.get_text(setting),
        partial(context.session.set_text, setting),
        placeholder=setting.placeholder or setting.value_type.format_value(setting.default),
        help=setting.help,
    )


def render_integer_input(label: str, minimum: int, maximum: int) -> int:
    """Render a text input with step buttons for an integer that is not part of the URL, and return that integer."""
    widget_values = get_session().page_state.widget_values
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xxsmall", width="content", key="integer_input"
    ):
        st.markdown(label, width="content")
        text = render_persistent_widget(
            st.text_input, label, name=label, default=str(minimum), width=100, label_visibility="collapsed"
        )
        try:
            value = int(NumberType(minimum, maximum, is_integer=True).parse_text(text))
        except ValueError as requirement:
            value = minimum
            st.warning(escape_markdown(f"Showing {minimum}: {quote_text(text)} is not {requirement}."), width=330)
        for button_label, direction in _STEP_BUTTONS.items():
            next_value = value + direction
            st.button(
                escape_markdown(button_label),
                on_click=widget_values.update,
                args=({label: str(next_value)},),
                disabled=not minimum <= next_value <= maximum,
            )
    return value
