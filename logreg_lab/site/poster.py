"""The first frame of a page's plots as SVG, which is visible while the browser loads Plotly."""

import base64
from dataclasses import dataclass

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import PlotlySpec, build_trace
from logreg_lab.plots.svg import build_svg

_MAX_PANELS = 3
# The size of the row of panels on a laptop, in pixels.
_TOTAL_WIDTH = 1180
_HEIGHT = 340
_EDGE_TOLERANCE = 1e-6  # as a fraction of an axis; a point on the edge may be outside by rounding error


@dataclass(frozen=True)
class PosterPanel:
    """A panel's title and its picture."""

    title: str
    svg: str


@np.errstate(all="ignore")  # a log axis may have values of 0, and a segment may be parallel to an axis
def build_poster(payload: PlotlySpec) -> list[PosterPanel]:
    """Return the panels of a player's or a lesson's payload, at the frame with which it opens."""
    frame = 0
    for slider in payload.get("sliders", ()):
        frame = frame * len(slider["values"]) + slider["initial_index"]
    specs = payload["panels"][:_MAX_PANELS]
    width = _TOTAL_WIDTH // len(specs)
    return [PosterPanel(spec["title"], build_svg(_build_panel(spec, frame), width, _HEIGHT)) for spec in specs]


def _build_panel(spec: PlotlySpec, frame: int) -> Panel:
    """Return the static panel that `spec` shows in `frame`, within the subset of Plotly that `build_svg` supports."""
    traces = [_simplify_trace(trace) for trace in spec["data"]]
    for track in spec["tracks"]:
        indices = np.arange(track["starts"][frame], track["ends"][frame])
        x, y = (_unpack_values(track[axis]).take(indices, mode="wrap") for axis in "xy")
        traces[track["trace"]] |= {"x": x, "y": sigmoid(y) if track["has_logit_y"] else y}
    layout = {name: _simplify_axis(spec["layout"][name]) for name in ("xaxis", "yaxis")}
    return Panel(spec["title"], [_clip_trace(trace, layout) for trace in traces], layout)


def _clip_trace(trace: PlotlySpec, layout: PlotlySpec) -> PlotlySpec:
    """Return `trace` cut off at the axes. `build_svg` moves outside points to the edge, which would tilt a line."""
    points = np.array([trace["x"], trace["y"]], dtype=float)
    if not points.size:
        return trace
    limits = np.sort(
        [np.power(10.0, axis["range"]) if axis.get("type") == "log" else axis["range"] for axis in layout.values()]
    )
    if "marker" not in trace:
        points = _insert_crossings(points, limits)
    if not trace.get("fill"):
        tolerances = _EDGE_TOLERANCE * np.diff(limits)
        is_outside = (points < limits[:, :1] - tolerances) | (points > limits[:, 1:] + tolerances)
        points = np.where(is_outside.any(axis=0), np.nan, points)
    return trace | {"x": points[0], "y": points[1]}


def _insert_crossings(points: Floats, limits: Floats) -> Floats:
    """Return the polyline `points`, of shape (2, n), with a vertex wherever a coordinate passes one of its `limits`."""
    indices = np.arange(points.shape[1])
    fractions = (limits[:, :, None] - points[:, None, :-1]) / np.diff(points)[:, None, :]
    positions = np.union1d(indices, (indices[:-1] + fractions)[(fractions > 0) & (fractions < 1)])
    return np.array([np.interp(positions, indices, coordinates) for coordinates in points])


def _simplify_trace(trace: PlotlySpec) -> PlotlySpec:
    """Return `trace` with no legend entry and one marker size, or an empty trace if it is not a scatter trace."""
    if trace["type"] != "scatter":
        return build_trace()
    if "marker" in trace:
        trace = trace | {"marker": trace["marker"] | {"size": float(np.mean(trace["marker"]["size"]))}}
    return trace | {"name": ""}


def _simplify_axis(axis: PlotlySpec) -> PlotlySpec:
    """Return `axis` without ticks that only Plotly can label."""
    return axis if "ticktext" in axis else {key: value for key, value in axis.items() if key != "tickvals"}


def _unpack_values(packed: PlotlySpec) -> Floats:
    offsets = np.frombuffer(base64.urlsafe_b64decode(packed["bytes"]), f"<f{packed['size']}")
    return np.asarray(packed["origin"] + offsets.astype(float))
