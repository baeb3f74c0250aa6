"""Mounts a setting's slider, which has a text input beside it and is drawn by the browser, as a Streamlit component."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from logreg_lab.animation.sliders import describe_rate_scale, describe_slider
from logreg_lab.config.setting import Setting
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.sweep import compute_rate_scale
from logreg_lab.ui import streamlit_compat
from logreg_lab.ui.components.browser_component import register_component
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session, WidgetBinding


def render_typed_slider(context: PageContext, setting: Setting[Any]) -> None:
    """Render the slider of `setting`. Its input shows the text as it was typed, even if that is invalid.

    The component's state is the user's latest edit. Unlike a trigger, a state survives an interrupted rerun. It has an
    id, so that the same text counts as a new edit, and so that the browser can ignore a reply to an earlier one.
    """
    session = context.session
    context.settings.get_value(setting)  # reports an invalid text

    def store_text(state: Mapping[str, Any]) -> None:
        session.set_text(setting, state["edit"]["text"])

    binding = _get_binding(session, setting)
    binding.on_change = store_text
    component = register_component("logreg_slider")  # the shell has its style sheet, once for all the sliders
    state = describe_slider(setting, session.get_text(setting)) | {"edit_id": get_edit_id(session, setting)}
    data = {"name": setting.url_key, "state": state}
    component(key=binding.key, data=data, default=dict(binding.value), on_edit_change=lambda: None)


def send_rate_scale(context: PageContext) -> None:
    """Send the rate slider the stops that suit the data. Unlike the slider, this waits for the problem."""
    pipeline = context.pipeline
    scale = context.tasks.get_or_compute(compute_rate_scale, pipeline.problem, pipeline.optimizer_config.optimizer)
    with st.container(key="unseen_rate_scale"):
        component = register_component("logreg_scale")
        data = {"name": OptimizerConfig.learning_rate.url_key, "state": describe_rate_scale(scale)}
        component(key="rate scale", data=data)


def get_edit_id(session: Session, setting: Setting[Any]) -> int:
    """Return the id of the last edit that the slider of `setting` has sent, or 0 if there is none."""
    return int(_get_binding(session, setting).value["edit"]["id"])


def _get_binding(session: Session, setting: Setting[Any]) -> WidgetBinding:
    """Return the binding of the slider of `setting`. Its key is new in each session, so no old edit is replayed."""
    new_binding = WidgetBinding(streamlit_compat.generate_widget_key(), {"edit": {"id": 0}}, lambda _state: None)
    return session.widget_bindings.setdefault(f"{setting.url_key} typed slider", new_binding)
