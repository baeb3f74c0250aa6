"""Registers the Streamlit components whose code is in `frontend/`."""

import hashlib
from functools import cache

import streamlit as st

from logreg_lab.frontend.assets import build_script
from logreg_lab.ui import streamlit_compat


def build_component_script() -> bytes:
    """Return the script that has every component. `StaticAssetMiddleware` serves it."""
    return build_script("shell/components.js").encode()


@cache
def get_component_script_name() -> str:
    """Return the part of that script's URL that follows `/static/`. It changes whenever the script does."""
    return f"js/logreg-lab.{hashlib.sha256(build_component_script()).hexdigest()[:12]}.js"


def register_component(name: str, stylesheet: str | None = None) -> streamlit_compat.ComponentRenderer:
    """Return the function that mounts the component `name`, which is a key in frontend/shell/components.js.

    Streamlit sends a component's script again on every rerun, so that script only imports the real one, and
    Streamlit's copy of Plotly.js, with which the components draw.
    """
    script = (
        "const importAsset = (name) => import(new URL(`./static/${name}`, location.href));\n"
        f'importAsset("{streamlit_compat.find_plotly_asset()}");\n'
        f'export default async (args) => (await importAsset("{get_component_script_name()}")).default(args);'
    )
    return st.components.v2.component(name, css=stylesheet, js=script, isolate_styles=False)
