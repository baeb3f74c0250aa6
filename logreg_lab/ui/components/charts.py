"""Render panels as static Plotly charts, which the user can enlarge and save."""

import re
import textwrap

import streamlit as st

from logreg_lab.animation.payload import encode_json
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import escape_label
from logreg_lab.ui.components.browser_component import register_component

_DEFAULT_HEIGHT = 320  # pixels
# The lengths of the lines that fit a saved image, and of its file name, in characters.
_TITLE_LINE_LENGTH = 60
_NOTE_LINE_LENGTH = 100
_MAX_FILE_STEM_LENGTH = 60


def _wrap_label(text: str, line_length: int) -> list[str]:
    return [escape_label(line, line_length) for line in textwrap.wrap(text, line_length)]


def _encode_chart(panel: Panel, default_height: int) -> str:
    """Return the last frame of `panel` as the `ChartSpec` that frontend/shell/chart_tools.js declares."""
    words = re.findall(r"\w+", panel.title.lower().replace("'", ""))
    description = {
        "title": panel.title,
        "note": panel.note,
        "title_lines": _wrap_label(panel.title, _TITLE_LINE_LENGTH),
        "note_lines": _wrap_label(panel.note, _NOTE_LINE_LENGTH),
        "file_stem": "-".join(words)[:_MAX_FILE_STEM_LENGTH] or "chart",
        "height": panel.layout.get("height", default_height),
        "min_height": panel.layout.get("height", 0),
    }
    return encode_json(panel.build_static_figure() | description)


def render_chart(panel: Panel, key: str, height: int = _DEFAULT_HEIGHT) -> None:
    """Render the last frame of `panel` under its title and note. A height in the panel's layout overrides `height`."""
    with st.container(border=True, height="stretch"):
        register_component("logreg_chart")(key=key, data={"chart": _encode_chart(panel, height)}, height="stretch")


def render_chart_row(panels: list[Panel], key: str, height: int = _DEFAULT_HEIGHT) -> None:
    """Render `panels` side by side, in columns of equal width."""
    for index, (column, panel) in enumerate(zip(st.columns(len(panels)), panels, strict=True)):
        with column:
            render_chart(panel, f"{key}_{index}", height)
