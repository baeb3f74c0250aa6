"""Controlled widgets: each shows a value that is stored elsewhere, and passes the user's changes to a handler."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from logreg_lab.data.source import File
from logreg_lab.ui import streamlit_compat
from logreg_lab.ui.state.session import Session, WidgetBinding, get_session

# The bound value of an uploader whose file has been handled. It equals no other value, so the uploader gets a new key.
_CONSUMED = object()


def apply_widget_changes(session: Session) -> None:
    """Call the handler of each widget that the user has changed. Every rerun starts with this.

    A Streamlit callback is lost if a second click interrupts its rerun, whereas the next rerun repeats this comparison.
    """
    for binding in list(session.widget_bindings.values()):
        if binding.value is _CONSUMED:
            continue
        value = st.session_state.get(binding.key, binding.value)
        if value != binding.value:
            session.messages.clear()
            binding.value = value
            binding.on_change(value)


def render_controlled_widget(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Any,
    on_change: Callable[[Any], None],
    **widget_options: Any,
) -> None:
    """Render the Streamlit function `widget` with `value`. `name` identifies the widget across reruns.

    The value is passed as the widget's default, which every rerun sends. A value in `st.session_state` is sent only
    once: a widget that was still loading would miss it, and then report its first option as the user's choice.
    """
    if widget == st.selectbox:
        options = list(widget_options["options"])
        widget_options["index"] = options.index(value) if value in options else None
    elif widget in (st.multiselect, st.pills):
        widget_options["default"] = value
    else:
        widget_options["value"] = value
    widget(label, key=_bind_widget(get_session(), name, value, on_change), **widget_options)


def render_persistent_widget(
    widget: Callable[..., Any], label: str, name: str, default: Any, **widget_options: Any
) -> Any:
    """Render a widget whose value is not part of the URL but lasts while other pages are visited. Return the value."""
    widget_values = get_session().page_state.widget_values

    def store_value(new_value: Any) -> None:
        widget_values[name] = new_value

    value = widget_values.get(name, default)
    render_controlled_widget(widget, label, name, value, store_value, **widget_options)
    return value


def render_uploader(label: str, name: str, on_upload: Callable[[File], None], **widget_options: Any) -> None:
    """Render an uploader that passes its file to `on_upload` and then empties, so that only one copy is held."""
    session = get_session()

    def consume_upload(upload: object) -> None:
        session.widget_bindings[name].value = _CONSUMED
        if isinstance(upload, UploadedFile):
            on_upload(File(upload.name, upload.getvalue()))
            streamlit_compat.release_upload(upload)

    st.file_uploader(label, key=_bind_widget(session, name, None, consume_upload), **widget_options)


def _bind_widget(session: Session, name: str, value: Any, on_change: Callable[[Any], None]) -> str:
    """Record the value and the handler of the widget `name`, and return its key.

    The key is new whenever the app, and not the user, has changed the value.
    """
    previous = session.widget_bindings.get(name)
    key = previous.key if previous and previous.value == value else streamlit_compat.generate_widget_key()
    # The binding is stored before anything is rendered, because rendering can end the rerun.
    session.widget_bindings[name] = WidgetBinding(key, value, on_change)
    if previous and previous.key != key:
        streamlit_compat.hide_stale_widget(previous.key)
    return key
