"""Workarounds for Streamlit's limitations, and every use of its undocumented API.

Check this module first when upgrading Streamlit. requirements.txt bounds the version, and each workaround has a test.
"""

from functools import cache
from pathlib import Path
from uuid import uuid4

import streamlit as st
from streamlit import cli_util, config, file_util, net_util
from streamlit.components.v2 import types as component_types
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.pages_manager import PagesManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web.server import server_util

from logreg_lab.frontend.assets import read_frontend_file

# Types that `streamlit.typing` does not export.
type Container = DeltaGenerator  # of `st.container()` and `st.empty()`
type ComponentRenderer = component_types.ComponentRenderer  # of `st.components.v2.component()`

_SECONDS_PER_DAY = 86_400


def disable_address_lookups() -> None:
    """Stop Streamlit from asking an external host for this machine's address when it checks a foreign Origin."""
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


def disable_pages_directory() -> None:
    """Stop a deep link to a newly started server from running a script in `pages/` without `app.py`."""
    PagesManager.uses_pages_directory = False


def set_allowed_hosts(host_names: list[str]) -> None:
    """Set `server.allowedHosts`, which `st.set_option` refuses to change."""
    config.set_option("server.allowedHosts", host_names)


def open_browser() -> None:
    """Open the app in the default browser, which Streamlit does not do for an `st.App`."""
    cli_util.open_browser(server_util.get_url(st.get_option("browser.serverAddress")))


def list_static_assets() -> dict[str, Path]:
    """Return the files of Streamlit's frontend, each under the part of its URL that follows `/static/`."""
    directory = Path(file_util.get_static_dir(), "static")
    return {path.relative_to(directory).as_posix(): path for path in directory.glob("*/*")}


@cache
def find_plotly_asset() -> str:
    """Return the key in `list_static_assets` of Streamlit's copy of Plotly.js, a module that sets `window.Plotly`."""
    return next(name for name in list_static_assets() if name.startswith("js/PlotlyChart."))


def is_history_navigation() -> bool:
    """Return whether the browser's Back or Forward button caused this rerun."""
    run_context = get_script_run_ctx()
    return run_context is not None and run_context.is_history_navigation


def release_upload(file: UploadedFile) -> None:
    """Free Streamlit's copy of `file`, which it would keep until the session ends."""
    if run_context := get_script_run_ctx():
        run_context.uploaded_file_mgr.remove_file(run_context.session_id, file.file_id)  # type: ignore[attr-defined]


@st.fragment(run_every=_SECONDS_PER_DAY)
def rerun_on_reconnect() -> None:
    """Render an empty fragment with a timer. Only a page that has a timer reruns when its connection returns."""


def generate_widget_key() -> str:
    """Return a random key, for a widget that is new or whose value the app has changed.

    Under a fixed key, a browser that has not received the new value yet would send the old one back, as if the user
    had chosen it (tests/browser/test_widget_keys.py). `persist_state` and `bind="query-params"` both need a fixed key,
    and with `bind` the app cannot write the whole query in one call, which makes one action one step of Back.
    """
    return uuid4().hex


def hide_stale_widget(key: str) -> None:
    """Hide the stale widget `key` until the rerun finishes. It would otherwise stay beside its replacement."""
    st.html(f"<style>.st-key-{key} {{ display: none }}</style>")


def trigger_download(hidden_container: Container, file_name: str, content: bytes) -> None:
    """Make the browser download `content`, through a hidden download button that a script clicks.

    A visible `st.download_button` serves the data or the callable of the previous rerun, so its file would miss text
    that was typed without Enter and a training that is still running.
    """
    key = f"file_{uuid4().hex}"
    # All sessions share one media store, which identifies a large file by only its MIME type and a sample of its bytes.
    unique_mime_type = f"application/octet-stream; id={key}"
    hidden_container.download_button(file_name, content, file_name, unique_mime_type, key, on_click="ignore")
    click_function = read_frontend_file("shell/press.js")
    hidden_container.html(f"<script>({click_function})('{key}')</script>", unsafe_allow_javascript=True)
