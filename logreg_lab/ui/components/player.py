"""Mounts the player, which animates a run in the browser, as a Streamlit component."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from logreg_lab.frontend.assets import build_stylesheet
from logreg_lab.frontend.standalone_page import build_standalone_page as build_standalone_page
from logreg_lab.ui.components.browser_component import register_component

_WIDGET_KEY = "player"


def render_player(payload: str, view: Mapping[str, Any], handlers: Mapping[str, Callable[[Any], None]]) -> None:
    """Draw the player.

    `payload` comes from `encode_payload`, and `view` holds what can change without a new payload. `handlers` maps
    the name of each event to a function that receives its value. frontend/player/types.js declares all three.
    """

    def dispatch_event(event: str) -> None:
        value = st.session_state[_WIDGET_KEY][event]
        if value is not None:
            handlers[event](value)

    callbacks: dict[str, Any] = {f"on_{event}_change": partial(dispatch_event, event) for event in handlers}
    component = register_component("logreg_player", build_stylesheet("player"))
    component(key=_WIDGET_KEY, data={"payload": payload, "view": view, "events": list(handlers)}, **callbacks)
