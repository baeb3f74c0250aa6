"""Read what a Plotly figure draws."""

import base64
import re
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tests.ui.parsing import parse_numbers


def unpack_array(packed):
    """Decode an array of the player's payload, which is stored as binary offsets from an origin."""
    offsets = np.frombuffer(base64.urlsafe_b64decode(packed["bytes"]), f"<f{packed['size']}")
    return packed["origin"] + offsets.astype(float)


def _get_points(trace):
    """Return the points of `trace`, including the NaN rows that separate its segments."""
    return np.array([trace["x"], trace["y"]], dtype=float).T


def _get_drawn_points(trace):
    points = _get_points(trace)
    return points[~np.isnan(points).any(axis=1)]


def _is_inside(trace, x, y):
    """Return whether (x, y) is inside the outline `trace`, by the even-odd rule."""
    points = _get_points(trace)
    edges = np.hstack([points[:-1], points[1:]])
    x0, y0, x1, y1 = edges[~np.isnan(edges).any(axis=1) & ((edges[:, 1] > y) != (edges[:, 3] > y))].T
    crossing_count = np.count_nonzero(x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return crossing_count % 2 == 1


def _parse_rgba(color):
    *rgb, opacity = parse_numbers(color.replace(",", " "))
    return tuple(rgb), opacity


@dataclass(frozen=True)
class Chart:
    """A figure and its caption. Points are returned as arrays with one (x, y) row per point."""

    traces: list
    layout: dict
    note: str

    @classmethod
    def from_player_panel(cls, panel, frame):
        """Build the chart that the player draws for a panel of its payload at the index `frame`."""
        traces = list(panel["data"])
        for track in panel["tracks"]:
            visible = slice(track["starts"][frame], track["ends"][frame])
            points = {axis: np.resize(unpack_array(track[axis]), max(track["ends"]))[visible] for axis in "xy"}
            if track["has_logit_y"]:
                points["y"] = expit(points["y"])
            traces[track["trace"]] = traces[track["trace"]] | points
        return cls(traces, panel["layout"], panel["note"])

    def get_trace(self, name):
        """Return the only trace with the legend entry `name`."""
        matches = [trace for trace in self.traces if trace.get("name") == name]
        assert len(matches) == 1, f"Expected exactly one “{name}” in {self.legend}"
        return matches[0]

    def get_unnamed_traces(self, mode):
        """Return the traces of the Plotly `mode` that have no legend entry."""
        return [trace for trace in self.traces if trace.get("mode") == mode and not trace.get("name")]

    def __getitem__(self, name):
        """Return the points of the trace with the legend entry `name`."""
        return _get_drawn_points(self.get_trace(name))

    @property
    def legend(self):
        """The legend's entries."""
        return [trace["name"] for trace in self.traces if trace.get("name")]

    @property
    def lines(self):
        """The points of each line that has no legend entry."""
        return [_get_drawn_points(trace) for trace in self.get_unnamed_traces("lines")]

    @property
    def curve(self):
        """The points of the thickest line that has no legend entry."""
        return _get_drawn_points(max(self.get_unnamed_traces("lines"), key=lambda trace: trace["line"]["width"]))

    @property
    def markers(self):
        """The points of all the markers that have no legend entry."""
        return np.vstack([_get_drawn_points(trace) for trace in self.get_unnamed_traces("markers")])

    @property
    def band(self):
        """The y values of the lower and the upper edge of the only filled outline."""
        (outline,) = (_get_points(trace)[:, 1] for trace in self.traces if trace.get("fill"))
        lower, upper = np.split(outline, 2)
        return np.array([lower, upper[::-1]])

    @property
    def cells(self):
        """The text of each annotation, keyed by the tick labels of its x and y."""
        cells = {}
        for annotation in self.layout["annotations"]:
            key = self.get_tick_label("x", annotation["x"]), self.get_tick_label("y", annotation["y"])
            cells[key] = " ".join(re.sub("<.*?>", " ", annotation["text"]).split())
        return cells

    def get_hover_values(self, name=None):
        """Return the extra number that each point shows on hover. The default trace is the first unnamed line."""
        trace = self.get_trace(name) if name else self.get_unnamed_traces("lines")[0]
        return np.array(trace["customdata"], dtype=float)[~np.isnan(_get_points(trace)).any(axis=1)]

    def get_costs_by_iteration(self, name):
        """Return the iterations and costs of a cost curve. A logarithmic axis draws iteration 0 at 0.5."""
        x, costs = self[name].T
        return np.floor(x + 1e-3).astype(int), costs

    def get_color(self, name):
        """Return the line color of the trace `name`."""
        return self.get_trace(name)["line"]["color"]

    def get_symbol(self, name):
        """Return the marker symbol of the trace `name`."""
        return self.get_trace(name)["marker"]["symbol"]

    def get_axis_title(self, axis):
        """Return the title of the axis "x" or "y"."""
        return self.layout[f"{axis}axis"]["title"]["text"]

    @property
    def axis_titles(self):
        """The titles of the x axis and the y axis."""
        return self.get_axis_title("x"), self.get_axis_title("y")

    def get_axis_range(self, axis):
        """Return the lower and the upper limit of the axis "x" or "y"."""
        return self.layout[f"{axis}axis"]["range"]

    def get_tick_label(self, axis, position):
        """Return the label of the tick at `position` on the axis "x" or "y"."""
        spec = self.layout[f"{axis}axis"]
        return spec["ticktext"][list(spec["tickvals"]).index(position)]

    def get_shading(self, x, y):
        """Return the legend entry whose color shades (x, y), and the opacity. An unshaded point gives (None, 0)."""
        outlines = [trace for trace in self.traces if trace.get("fill") and _is_inside(trace, x, y)]
        if not outlines:
            return None, 0
        (outline,) = outlines
        rgb, opacity = _parse_rgba(outline["fillcolor"])
        named_markers = [trace for trace in self.traces if trace.get("name") and "marker" in trace]
        colors = {trace["name"]: trace["marker"]["color"] for trace in named_markers}
        (name,) = (name for name, color in colors.items() if color.startswith("rgba") and _parse_rgba(color)[0] == rgb)
        return name, opacity
