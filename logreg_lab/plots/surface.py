"""Plot the cost over two parameters as a 3-D surface, with the optimizer's path on it.

The player draws this panel without Plotly, and frontend/player/surface.js declares its layout. Every coordinate is a
fraction of its axis's range.
"""

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats
from logreg_lab.formatting import truncate_text
from logreg_lab.plots.contours import CONTOUR_STYLE, MAX_TITLE_LENGTH, OPTIMUM_STYLE, START_STYLE, join_contours
from logreg_lab.plots.panel import Panel
from logreg_lab.plots.style import PlotlySpec, build_model_line_style
from logreg_lab.plots.svg import choose_ticks

_DECIMALS = 4  # of a fraction of an axis, which resolves a pixel on any screen
_MAX_TICK_INTERVALS = 6
_MAX_TICK_LENGTH = 6  # characters that fit beside an axis


def plot_cost_surface(
    mesh: Floats, contours: list[tuple[float, Floats]], path: Floats, optimum: Floats | None, names: list[str]
) -> Panel:
    """Plot `mesh`, which has the shape (rows, columns, 3), with `path`, which has one point for each frame.

    A point is (x, y, cost). `contours` are given as (cost, vertices), and `names` are the titles of the x and y axes.
    """
    lows, highs = mesh.min(axis=(0, 1)), mesh.max(axis=(0, 1))
    lows[2] = min(lows[2], 0)

    def normalize_points(points: ArrayLike) -> Floats:
        return np.asarray(np.round((points - lows) / (highs - lows), _DECIMALS))

    traces = [
        {"points": normalize_points(join_contours(contours))} | CONTOUR_STYLE,
        {"points": normalize_points(path[:1]), "name": "start"} | START_STYLE,
        {"points": normalize_points(path), "name": "path", "is_animated": True} | build_model_line_style(2),
    ]
    if optimum is not None:
        traces.append({"points": normalize_points([optimum]), "name": "optimum"} | OPTIMUM_STYLE)
    axes = list(map(_build_axis, [*names, "cost"], lows.tolist(), highs.tolist(), strict=True))
    return Panel("Cost surface", traces, {"axes": axes, "mesh": normalize_points(mesh)})


def _format_scientific(value: float) -> str:
    text = np.format_float_scientific(value, precision=8, trim="-", exp_digits=1)
    return text.replace("+", "").replace("-", "−").removesuffix("e0")


def _build_axis(title: str, low: float, high: float) -> PlotlySpec:
    ticks = choose_ticks({"range": (low, high)}, _MAX_TICK_INTERVALS)
    if any(len(label) > _MAX_TICK_LENGTH for _, label in ticks):
        ticks = [(value, _format_scientific(value)) for value, _ in ticks]
    return {
        "title": truncate_text(title, MAX_TITLE_LENGTH),
        "ticks": [{"fraction": (value - low) / (high - low), "label": label} for value, label in ticks],
    }
