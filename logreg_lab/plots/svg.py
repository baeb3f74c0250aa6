"""Convert a panel to static SVG, for a page that must display and print without scripts.

This supports the subset of Plotly that the report uses: lines, filled polygons, markers and annotations, on axes with
explicit ranges. Text inherits its color from the page. Lengths are in SVG user units.
"""

import html
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import PlotlySpec

_CHARACTER_WIDTH = 6.7  # an estimate, because the font is not known
_MAX_Y_TICKS = 6
_MIN_X_TICK_SPACING = 45
_MARKER_RADIUS_PER_SIZE = 0.42
_DASH_ARRAYS = {"dash": "7 5", "dot": "2 4", "dashdot": "8 4 2 4", "longdash": "14 5"}
# The vertices of each marker symbol, for a radius of 1. Any other symbol is drawn as a circle.
_SYMBOL_VERTICES = {
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "diamond": [(0, -1.2), (1.2, 0), (0, 1.2), (-1.2, 0)],
    "triangle-up": [(0, -1.1), (1.1, 0.8), (-1.1, 0.8)],
    "triangle-down": [(0, 1.1), (1.1, -0.8), (-1.1, -0.8)],
}

_LEGEND_LEFT = 4
_LEGEND_ROW_HEIGHT = 16
_LEGEND_TEXT_OFFSET = 26  # from the start of an entry's sample line to its name
_LEGEND_GAP = 10  # between entries


@dataclass(frozen=True)
class _Axis:
    """A Plotly axis whose range is drawn from the SVG coordinate `start` to `end`."""

    spec: PlotlySpec
    start: float
    end: float

    def project_values(self, values: ArrayLike) -> Floats:
        """Return the SVG coordinates of data `values`, clipped to the axis."""
        array = np.asarray(values, dtype=float)
        if self.spec.get("type") == "log":
            array = np.log10(array)
        low, high = self.spec["range"]
        fractions = (array - low) / (high - low)
        return np.asarray(self.start + fractions.clip(0, 1) * (self.end - self.start))

    def project_value(self, value: float) -> float:
        """Return the SVG coordinate of one data `value`."""
        return float(self.project_values(value))


def build_svg(panel: Panel, width: int, height: int) -> str:
    """Return the last frame of `panel` as an `<svg>` element. A height in the panel's layout overrides `height`."""
    figure = panel.build_static_figure()
    traces, layout = figure["data"], figure["layout"]
    height = layout.get("height", height)
    elements, legend_bottom = _build_legend(traces, width)

    bottom_margin = 40 if _get_axis_title(layout["xaxis"]) else 24
    x_axis = _Axis(layout["xaxis"], _compute_left_margin(layout["yaxis"]), width - _compute_right_margin(layout))
    y_axis = _Axis(layout["yaxis"], height - bottom_margin, legend_bottom)
    x_ticks = choose_ticks(x_axis.spec, max(3, int(x_axis.end - x_axis.start) // _MIN_X_TICK_SPACING))
    y_ticks = choose_ticks(y_axis.spec, _MAX_Y_TICKS)

    elements += _build_x_tick_labels(x_ticks, x_axis, y_axis.start + 12, width)
    elements += _build_y_tick_labels(y_ticks, y_axis, x_axis.start)
    for value, label in _list_right_ticks(layout):
        elements.append(_build_text_element(x_axis.end + 8, y_axis.project_value(value), label, anchor="start"))
    elements.append(_build_grid(x_ticks, y_ticks, x_axis, y_axis))
    elements += _build_axis_titles(x_axis, y_axis, width, height)
    for trace in traces:
        elements += _build_trace_elements(trace, x_axis.project_values(trace["x"]), y_axis.project_values(trace["y"]))
    for annotation in layout.get("annotations", ()):
        elements += _build_annotation(annotation, x_axis, y_axis)
    attributes = f'viewBox="0 0 {width} {height}" role="img" aria-label="{html.escape(panel.title)}"'
    return f'<svg {attributes} font-size="11.5" fill="currentColor">{"".join(elements)}</svg>'


def _build_legend(traces: list[PlotlySpec], width: int) -> tuple[list[str], float]:
    """Return the legend's elements, wrapped to `width`, and the y coordinate at which the plot area can start."""
    elements: list[str] = []
    x, y = float(_LEGEND_LEFT), 9.0
    for trace in traces:
        if not trace["name"]:
            continue
        name = _strip_markup(trace["name"])
        entry_width = _LEGEND_TEXT_OFFSET + _estimate_text_width(name)
        if x > _LEGEND_LEFT and x + entry_width > width:
            x = _LEGEND_LEFT
            y += _LEGEND_ROW_HEIGHT
        # The sample is a short line with a marker only at its middle point.
        elements += _build_trace_elements(trace, x + np.array([0.0, 11, 22]), np.full(3, y), marked_points=slice(1, 2))
        elements.append(_build_text_element(x + _LEGEND_TEXT_OFFSET, y, name, anchor="start"))
        x += entry_width + _LEGEND_GAP
    return elements, (y + 13 if elements else 8)


def _compute_left_margin(y_axis_spec: PlotlySpec) -> float:
    """Return the width that the title and the tick labels of the y axis need."""
    title_width = 28 if _get_axis_title(y_axis_spec) else 10
    if y_axis_spec.get("tickangle"):
        return title_width + 14
    return title_width + max(_estimate_text_width(label) for _, label in choose_ticks(y_axis_spec, _MAX_Y_TICKS))


def _list_right_ticks(layout: PlotlySpec) -> list[tuple[float, str]]:
    """Return the ticks of `yaxis2`, which has the range of the y axis and is labeled on the right, if there is one."""
    return choose_ticks(layout["yaxis2"], _MAX_Y_TICKS) if "yaxis2" in layout else []


def _compute_right_margin(layout: PlotlySpec) -> float:
    """Return the width that the tick labels on the right need."""
    return 14 + max((_estimate_text_width(label) for _, label in _list_right_ticks(layout)), default=0)


def choose_ticks(axis_spec: PlotlySpec, max_intervals: int) -> list[tuple[float, str]]:
    """Return the value and the label of each tick: the axis's explicit ticks, or else evenly spaced round values."""
    low, high = sorted(10.0**end if axis_spec.get("type") == "log" else end for end in axis_spec["range"])
    if "tickvals" in axis_spec:
        ticks = zip(axis_spec["tickvals"], axis_spec["ticktext"], strict=True)
        return [(value, _strip_markup(label)) for value, label in ticks if low <= value <= high]
    magnitude = 10.0 ** math.floor(math.log10((high - low) / max_intervals))
    candidate_steps = [magnitude * multiple for multiple in (1, 2, 5, 10)]
    step = next(step for step in candidate_steps if (high - low) / step <= max_intervals)
    values = (np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step).tolist()
    digits = 2 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / step)))  # enough to tell the ticks apart
    if axis_spec.get("tickformat", "").endswith("%"):
        return [(value, f"{format_number(100 * value, digits + 2)}%") for value in values]
    return [(value, format_number(value, max(4, digits))) for value in values]


def _build_x_tick_labels(ticks: list[tuple[float, str]], x_axis: _Axis, y: float, width: int) -> Iterator[str]:
    """Yield the labels from left to right, omitting any that would overlap the previous one."""
    occupied_until = -math.inf
    for value, label in ticks:
        x = x_axis.project_value(value)
        half_width = _estimate_text_width(label) / 2
        if x - half_width > occupied_until:
            yield _build_text_element(min(x, width - half_width), y, label)
            occupied_until = x + half_width + 3


def _build_y_tick_labels(ticks: list[tuple[float, str]], y_axis: _Axis, plot_left: float) -> Iterator[str]:
    """Yield a text element for each tick, left of `plot_left`. They are vertical if the axis has a `tickangle`."""
    for value, label in ticks:
        y = y_axis.project_value(value)
        if y_axis.spec.get("tickangle"):
            yield _build_vertical_text(plot_left - 10, y, label, (y_axis.start - y_axis.end) / len(ticks))
        else:
            yield _build_text_element(plot_left - 6, y, label, anchor="end")


def _build_grid(
    x_ticks: list[tuple[float, str]], y_ticks: list[tuple[float, str]], x_axis: _Axis, y_axis: _Axis
) -> str:
    """Return one path with a grid line at each tick, except on an axis whose `showgrid` is false."""
    commands = []
    if x_axis.spec.get("showgrid", True):
        commands += [f"M{x_axis.project_value(value):.1f} {y_axis.start}V{y_axis.end}" for value, _ in x_ticks]
    if y_axis.spec.get("showgrid", True):
        commands += [f"M{x_axis.start:.1f} {y_axis.project_value(value):.1f}H{x_axis.end}" for value, _ in y_ticks]
    return f'<path d="{"".join(commands)}" stroke="currentColor" stroke-opacity=".14"/>'


def _build_axis_titles(x_axis: _Axis, y_axis: _Axis, width: int, height: int) -> list[str]:
    x_title, y_title = _get_axis_title(x_axis.spec), _get_axis_title(y_axis.spec)
    x_center = min((x_axis.start + x_axis.end) / 2, width - _estimate_text_width(x_title) / 2)
    y_center = (y_axis.start + y_axis.end) / 2
    return [
        _build_text_element(x_center, height - 9, x_title),
        _build_vertical_text(8, y_center, y_title, max_length=y_axis.start - y_axis.end + 24),
    ]


def _build_trace_elements(trace: PlotlySpec, x: Floats, y: Floats, marked_points: slice = slice(None)) -> Iterator[str]:
    """Yield the fill, the line and the markers of `trace`, at the SVG coordinates `x` and `y`."""
    if not len(x):
        return
    if trace.get("fill"):
        yield f'<path d="{_format_path(x, y)}Z" fill="{trace["fillcolor"]}"/>'
    if "lines" in trace["mode"]:
        line = trace["line"]
        stroke = f'stroke="{line["color"]}" stroke-width="{line["width"]}"'
        dash_array = _DASH_ARRAYS.get(line["dash"], "none")
        yield f'<path d="{_format_path(x, y)}" fill="none" {stroke} stroke-dasharray="{dash_array}"/>'
    if "markers" in trace["mode"]:
        for point_x, point_y in zip(x[marked_points].tolist(), y[marked_points].tolist(), strict=True):
            if not math.isnan(point_x + point_y):
                yield _build_marker(trace["marker"], point_x, point_y)


def _build_marker(marker: PlotlySpec, x: float, y: float) -> str:
    radius = _MARKER_RADIUS_PER_SIZE * marker["size"]
    if marker["symbol"] not in _SYMBOL_VERTICES:
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{marker["color"]}"/>'
    x_offsets, y_offsets = radius * np.array(_SYMBOL_VERTICES[marker["symbol"]]).T
    return f'<path d="{_format_path(x + x_offsets, y + y_offsets)}Z" fill="{marker["color"]}"/>'


def _build_annotation(annotation: PlotlySpec, x_axis: _Axis, y_axis: _Axis) -> Iterator[str]:
    """Yield one text element for each line. A line with bold markup is also enlarged."""
    x, y = x_axis.project_value(annotation["x"]), y_axis.project_value(annotation["y"])
    for index, line in enumerate(annotation["text"].split("<br>")):
        attributes = ' font-size="18" font-weight="600"' if "<b>" in line else ""
        yield _build_text_element(x, y - 9 + 19 * index, _strip_markup(line), attributes=attributes)


def _build_text_element(x: float, y: float, text: str, anchor: str = "middle", attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" dy=".35em" text-anchor="{anchor}"{attributes}>{html.escape(text)}</text>'


def _build_vertical_text(x: float, y: float, text: str, max_length: float) -> str:
    """Return text that reads upwards, in a smaller font if it would exceed `max_length`."""
    font_percent = 100 * min(1, max_length / (_estimate_text_width(text) + 1))
    attributes = f' transform="rotate(-90 {x:.1f} {y:.1f})" font-size="{font_percent:.0f}%"'
    return _build_text_element(x, y, text, attributes=attributes)


def _format_path(x: Floats, y: Floats) -> str:
    """Return the path data of a polyline. A NaN starts a new subpath."""
    is_drawn = ~np.isnan(x + y)
    commands = np.where(np.append(False, is_drawn[:-1]), "L", "M")
    points = zip(commands[is_drawn], x[is_drawn], y[is_drawn], strict=True)
    return "".join(f"{command}{point_x:.1f} {point_y:.1f}" for command, point_x, point_y in points)


def _get_axis_title(axis_spec: PlotlySpec) -> str:
    return _strip_markup(axis_spec["title"]["text"])


def _strip_markup(markup: str) -> str:
    """Return the plain text of a Plotly label."""
    return html.unescape(re.sub("<.*?>", "", markup))


def _estimate_text_width(text: str) -> float:
    return _CHARACTER_WIDTH * len(text)
