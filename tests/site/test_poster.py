"""The still picture that a page shows until Plotly has loaded."""

import json
import re

import numpy as np
import pytest

from logreg_lab.animation.payload import PlayerPanel, encode_payload
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.style import build_axis, build_layout, build_line_style, build_trace
from logreg_lab.plots.svg import build_svg
from logreg_lab.site.poster import build_poster

LAYOUT = build_layout(build_axis("x", (0, 1)), build_axis("y", (0, 1)))


def read_line(svg):
    """Return the coordinates in the path of the red line."""
    (path_data,) = re.findall(r'd="([^"]*)" fill="none" stroke="red"', svg)
    return [float(number) for number in re.findall(r"[\d.]+", path_data)]


def test_line_of_the_initial_frame_is_cut_off_at_the_axes():
    style = build_line_style("red")
    line = AnimatedTrace.from_frames(build_trace(**style), np.array([-1.0, 3.0]), np.array([[9.0, 9.0], [0.0, 1.0]]))
    sliders = [{"values": [0, 1], "initial_index": 1}]
    payload = encode_payload([PlayerPanel("line", Panel("Line", [line], LAYOUT))], {"sliders": sliders})
    (poster_panel,) = build_poster(json.loads(payload))
    size = map(int, re.search(r'viewBox="0 0 (\d+) (\d+)"', poster_panel.svg).groups())
    expected = build_svg(Panel("Line", [build_trace([0, 1], [0.25, 0.5], **style)], LAYOUT), *size)
    assert read_line(poster_panel.svg) == pytest.approx(read_line(expected), abs=0.11)
