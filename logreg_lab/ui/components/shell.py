"""What surrounds every page: the style sheet, the logo, and scripts for the history, the session and the viewport."""

from uuid import uuid4

import streamlit as st

from logreg_lab.frontend.assets import build_stylesheet, read_frontend_file
from logreg_lab.report.html_table import TABLE_CSS
from logreg_lab.ui import streamlit_compat
from logreg_lab.ui.components.browser_component import register_component
from logreg_lab.ui.state.session import Session

_SESSION_REPLACED_MESSAGE = (
    "The server was restarted, or this page was offline for too long. Your settings are kept, but not files."
)
# An embedded page's sidebar is rendered and hidden, because the player's sliders send their values through it.
_EMBEDDED_CSS = ".stApp :is(.stSidebar, .stAppHeader) {display: none} .stApp .stMainBlockContainer {padding: 0.5rem}"


def render_shell(session: Session) -> None:
    """Render the style sheet, the logo and the hidden component with the page-wide scripts.

    The component triggers a warning when the session ID changes, after a server restart or a session timeout.
    """
    embedded_css = _EMBEDDED_CSS if st.context.is_embedded else ""
    slider_css = read_frontend_file("player/setting_slider.css") + read_frontend_file("player/glossary.css")
    st.html(f"<style>{TABLE_CSS}{build_stylesheet('shell')}{slider_css}{embedded_css}</style>")
    if not st.context.is_embedded:
        st.logo(read_frontend_file("shell/logo.svg"), icon_image=read_frontend_file("shell/icon.svg"))
    with st.container(key="unseen_shell"):
        component = register_component("logreg_shell")
        # The script is called only when its data changes, so each rerun has a new id.
        data = {"session": session.id, "run": uuid4().hex}
        component(key="shell", data=data, on_replaced_change=lambda: session.messages.append(_SESSION_REPLACED_MESSAGE))
        streamlit_compat.rerun_on_reconnect()


def measure_viewport_width() -> None:
    """Render the hidden component behind `is_narrow_viewport`. Call this last, since a new width starts a rerun."""
    with st.container(key="unseen_width"):
        component = register_component("logreg_width")
        component(key="width", data={"narrow": is_narrow_viewport()}, on_narrow_change=lambda: None)


def is_narrow_viewport() -> bool:
    """Return whether the browser window was as narrow as a phone's when it was last measured."""
    return bool(st.session_state.get("width", {}).get("narrow"))
