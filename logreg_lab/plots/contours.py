"""Plot the contours of the cost over two parameters, with the optimizer's path."""

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number
from logreg_lab.plots.panel import AnimatedTrace, Panel, build_trail
from logreg_lab.plots.style import (
    MODEL_COLOR,
    NEUTRAL_COLOR,
    OPTIMUM_COLOR,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_marker_style,
    build_model_line_style,
    build_trace,
    escape_label,
    with_opacity,
)

CONTOUR_STYLE = build_line_style(with_opacity(NEUTRAL_COLOR, 0.6), 1)
START_STYLE = build_marker_style(MODEL_COLOR, 10, "circle-open")
OPTIMUM_STYLE = build_marker_style(OPTIMUM_COLOR, 13, "star")
MAX_TITLE_LENGTH = 28  # of an axis

_MAX_DISTANCE = 100  # from the center, in half-widths of the chart
# The size of a label's character with its spacing, in half-widths and half-heights of the smallest chart.
_CHARACTER_WIDTH = 0.065
_CHARACTER_HEIGHT = 0.14
_MARKER_CLEARANCE = 0.05  # between a label and a point of the path, in the same units
_MAX_LABEL_CANDIDATES = 40  # vertices of each contour
_SENT_COST_DIGITS = 8  # every vertex carries its contour's cost, for the tooltip
_LABEL_DIGITS = range(3, 17)  # significant digits


def plot_cost_contours(
    contours: list[tuple[float, Floats]],
    path: Floats,
    center: Floats,
    half_widths: Floats,
    names: list[str],
    is_center_optimal: bool,
) -> Panel:
    """Plot `contours`, given as (cost, vertices), and `path`, which has one point for each frame.

    The chart extends `half_widths` to each side of `center`. `names` are the titles of the two axes.
    """
    x, y = clip_path(path, center, half_widths)
    line = build_trace(name="path", **build_model_line_style(2))
    tip = build_trace(**build_marker_style(MODEL_COLOR))
    traces: list[PlotlySpec | AnimatedTrace] = [
        _build_contour_trace(contours),
        _build_label_trace(contours, np.vstack([center, np.column_stack([x, y])]), center, half_widths),
        build_trace(x[:1], y[:1], "start", "start: %{x:.4g}, %{y:.4g}", **START_STYLE),
        *build_trail(line, tip, x, y, np.arange(len(path))),
    ]
    if is_center_optimal:
        traces.append(build_trace(center[:1], center[1:], "optimum", "optimum: %{x:.4g}, %{y:.4g}", **OPTIMUM_STYLE))
    x_axis, y_axis = (
        build_axis(escape_label(name, MAX_TITLE_LENGTH), (middle - half_width, middle + half_width), showgrid=False)
        for name, middle, half_width in zip(names, center, half_widths, strict=True)
    )
    return Panel("Cost contours", traces, build_layout(x_axis, y_axis))


def clip_path(path: Floats, center: Floats, half_widths: Floats) -> tuple[Floats, Floats]:
    """Return the x and y of `path`, with each point that is far off the chart moved straight towards `center`.

    Browsers cannot draw a line to a coordinate such as 1e70.
    """
    offsets = path - center
    shrink_factors = np.maximum(1, np.abs(offsets / half_widths).max(axis=1) / _MAX_DISTANCE)
    x, y = (center + offsets / shrink_factors[:, None]).T
    return x, y


def join_contours(contours: list[tuple[float, Floats]]) -> Floats:
    """Return the (x, y, cost) rows of all `contours`. A row of NaN separates each from the next."""
    rows = [np.empty((0, 3))]
    for cost, vertices in contours:
        rows += [np.column_stack([vertices, np.full(len(vertices), cost)]), np.full((1, 3), np.nan)]
    return np.vstack(rows)


def _build_contour_trace(contours: list[tuple[float, Floats]]) -> PlotlySpec:
    rounded = [(float(f"{cost:.{_SENT_COST_DIGITS}g}"), vertices) for cost, vertices in contours]
    x, y, costs = join_contours(rounded).T
    return build_trace(x, y, hover="cost %{customdata:.4g}", customdata=costs, **CONTOUR_STYLE)


def _format_costs(costs: list[float]) -> list[str]:
    """Return `costs` with the fewest of `_LABEL_DIGITS` that tell them apart."""
    for digits in _LABEL_DIGITS:
        labels = [format_number(cost, digits) for cost in costs]
        if len(set(labels)) == len(labels):
            break
    return labels


def _build_label_trace(
    contours: list[tuple[float, Floats]], obstacles: Floats, center: Floats, half_widths: Floats
) -> PlotlySpec:
    """Return a trace that writes its cost on each contour where that overlaps no other label and none of `obstacles`.

    Each label takes the free vertex farthest from `center`, which is where the contours are farthest apart.
    """
    box_centers = (obstacles - center) / half_widths
    box_half_sizes = np.full_like(box_centers, _MARKER_CLEARANCE)
    texts = []
    for text, (_, vertices) in zip(_format_costs([cost for cost, _ in contours]), contours, strict=True):
        half_size = np.array([_CHARACTER_WIDTH * (len(text) + 1), _CHARACTER_HEIGHT]) / 2
        candidates = (vertices - center) / half_widths
        candidates = candidates[(np.abs(candidates) + half_size < 1).all(axis=1)]  # false for NaN
        candidates = candidates[:: 1 + len(candidates) // _MAX_LABEL_CANDIDATES]
        overlaps_x, overlaps_y = (np.abs(candidates[:, None] - box_centers) < half_size + box_half_sizes).T
        candidates = candidates[~(overlaps_x & overlaps_y).any(axis=0)]
        if len(candidates):
            box_centers = np.vstack([box_centers, candidates[np.hypot(*candidates.T).argmax()]])
            box_half_sizes = np.vstack([box_half_sizes, half_size])
            texts.append(text)
    x, y = (center + box_centers[len(obstacles) :] * half_widths).T
    return build_trace(x, y, mode="text", text=texts)
