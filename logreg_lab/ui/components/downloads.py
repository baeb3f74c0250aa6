"""Download buttons, and code blocks with a copy button.

A download takes one rerun: the click requests the file, and the rerun builds it from the current settings and sends it.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from logreg_lab.data.csv_writer import add_byte_order_mark
from logreg_lab.ui import streamlit_compat
from logreg_lab.ui.components.browser_component import register_component
from logreg_lab.ui.context import get_context
from logreg_lab.ui.state.session import get_session

_DOWNLOAD_SLOT = object()


def render_download_button[*Args](
    label: str, file_name: str, build_content: Callable[[*Args], bytes], *args: *Args, **button_options: Any
) -> None:
    """Render a button that downloads `build_content(*args)` as `file_name`. The file is built only after a click."""
    render_download_request_button(label, **button_options)
    send_download_if_requested(label, file_name, build_content, *args)


def render_download_request_button(label: str, **button_options: Any) -> bool:
    """Render a button that requests the download `label`, and return whether this rerun is to send it."""
    session = get_session()
    st.button(
        label,
        key=f"download {label}",
        on_click=session.request_download,
        args=(label,),
        icon=":material/download:",
        **button_options,
    )
    return session.requested_download == label


def send_download_if_requested[*Args](
    label: str, file_name: str, build_content: Callable[[*Args], bytes], *args: *Args
) -> None:
    """If the download `label` was requested, send `build_content(*args)` to the browser as `file_name`."""
    context = get_context()
    session = context.session
    if session.requested_download != label:
        return
    content = context.tasks.get_or_compute(build_content, *args, slot=_DOWNLOAD_SLOT, description="Making the file")
    if file_name.endswith(".csv"):
        content = add_byte_order_mark(content)
    streamlit_compat.trigger_download(context.hidden_container, file_name, content)
    session.requested_download = ""
    session.task_cache.clear_slot(_DOWNLOAD_SLOT)


def render_copyable_code(name: str, code: str, **code_options: Any) -> None:
    """Render `code` with a copy button. `name` must be unique on the page.

    The app sets `client.disableDataExport`, because Streamlit's export of tables does not neutralize spreadsheet
    formulas. That option also removes Streamlit's own copy button.
    """
    with st.container(gap=None, key=f"code_{name}"):
        copy_button = register_component("logreg_copy")
        copy_button(key=f"copy {name}", data={"code": code})
        st.code(code, **code_options)
