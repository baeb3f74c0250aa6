"""The colors, axes, layout and trace styles that all charts share.

The colors are safe for color-blind readers, and legible on both light and dark backgrounds.
"""

import html
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number, truncate_text

PlotlySpec = dict[str, Any]  # a figure or a part of one, in Plotly's JSON schema
AxisRange = tuple[float, float]

CLASS_COLORS = ("#2B83C9", "#E68A00")
CLASS_SYMBOLS = ("circle", "triangle-up")
MODEL_COLOR = "#009E73"
OPTIMUM_COLOR = "#CC5FA0"
HOLDOUT_COLOR = "#8A63D2"
NEUTRAL_COLOR = "#888C94"
SERIES_COLORS = (CLASS_COLORS[0], CLASS_COLORS[1], MODEL_COLOR, HOLDOUT_COLOR, "#DC4A26", NEUTRAL_COLOR)
DASH_STYLES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
PROBABILITY_TICKS = (0, 0.25, 0.5, 0.75, 1)

# The ticks of a logarithmic axis depend on how many powers of ten (decades) it spans.
_MIN_DECADES_FOR_CUSTOM_TICKS = 0.9
_MAX_DECADES_FOR_MINOR_TICKS = 2.2
_MAX_DECADE_TICKS = 6

_POINT_OPACITY = 0.9
_OUTLINE_BRIGHTNESS = 0.55  # relative to the fill color
_MIN_SCALED_MARKER_SIZE = 3


def escape_label(text: str, max_length: int = 44) -> str:
    """Truncate and escape the user's `text`, which Plotly would otherwise interpret as HTML, a template or LaTeX."""
    return html.escape(truncate_text(text, max_length), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def with_opacity(color: str, opacity: float) -> str:
    """Return the CSS `rgba()` form of a `#RRGGBB` color."""
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def compute_padded_range(values: ArrayLike, padding: float = 0.06) -> AxisRange:
    """Return the range of `values`, widened at each end by the fraction `padding`. It never has zero width."""
    array = np.asarray(values, np.float64)
    low, high = float(array.min()), float(array.max())
    margin = padding * (high - low)
    if not margin:
        margin = 0.1 * abs(low) or 1.0
    return low - margin, high + margin


def build_axis(title: str, axis_range: AxisRange | None = None, **overrides: Any) -> PlotlySpec:
    """Return an axis that cannot be zoomed. `overrides` are further Plotly axis attributes."""
    axis: PlotlySpec = {
        "title": {"text": title, "standoff": 8},
        "fixedrange": True,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "power",
        "minexponent": 6,
    }
    if axis_range:
        axis["range"] = list(axis_range)
    return axis | overrides


def build_log_axis(title: str, values: ArrayLike, padding: float = 0.06) -> PlotlySpec:
    """Return a logarithmic axis that covers `values`.

    Its tick labels are written in full, because Plotly's own are bare digits between the powers of ten.
    """
    low, high = compute_padded_range(np.log10(np.maximum(values, 1e-300)), padding)
    decades = high - low
    if decades < _MIN_DECADES_FOR_CUSTOM_TICKS:
        return build_axis(title, (low, high), type="log")
    exponents = np.arange(np.floor(low), high, np.ceil(decades / _MAX_DECADE_TICKS))
    multiples = [1, 2, 5] if decades < _MAX_DECADES_FOR_MINOR_TICKS else [1]
    ticks = np.outer(10**exponents, multiples).ravel()
    return build_axis(title, (low, high), type="log", tickvals=ticks, ticktext=[format_number(tick) for tick in ticks])


def build_layout(x_axis: PlotlySpec, y_axis: PlotlySpec, **overrides: Any) -> PlotlySpec:
    """Return a compact layout with the legend above the plot. `overrides` are further Plotly layout attributes."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False}
    return {
        "xaxis": x_axis,
        "yaxis": y_axis,
        "margin": {"l": 52, "r": 10, "t": 24, "b": 34, "pad": 1},
        "legend": legend,
        "showlegend": True,
        "hovermode": "closest",
        "dragmode": False,
    } | overrides


def build_trace(x: ArrayLike = (), y: ArrayLike = (), name: str = "", hover: str = "", **overrides: Any) -> PlotlySpec:
    """Return a scatter trace. It has a legend entry only with a `name`, and a tooltip only with a `hover` template."""
    tooltip = {"hovertemplate": f"{hover}<extra></extra>"} if hover else {"hoverinfo": "skip"}
    return {"type": "scatter", "x": x, "y": y, "name": name, "showlegend": bool(name)} | tooltip | overrides


def build_highlight_trace(x: float, y: float, name: str) -> PlotlySpec:
    """Return a trace that marks one point prominently."""
    marker = {"color": OPTIMUM_COLOR, "size": 15, "symbol": "diamond", "line": {"color": "white", "width": 1.5}}
    return build_trace([x], [y], name, "%{x:.4g}, %{y:.4g}", mode="markers", marker=marker, cliponaxis=False)


def build_line_style(color: str, width: float = 2.5, dash: str = "solid") -> PlotlySpec:
    """Return the trace attributes of a line."""
    return {"mode": "lines", "line": {"color": color, "width": width, "dash": dash, "simplify": False}}


def build_model_line_style(width: float = 3) -> PlotlySpec:
    """Return the style of every line that shows the current model. The player merges them into one legend entry."""
    return build_line_style(MODEL_COLOR, width) | {"meta": "the model"}


def build_fill_style(color: str) -> PlotlySpec:
    """Return the trace attributes of a filled polygon without an outline."""
    return {"mode": "none", "fill": "toself", "fillcolor": color}


def build_marker_style(color: str, size: float = 11, symbol: str = "circle") -> PlotlySpec:
    """Return the trace attributes of plain markers."""
    return {"mode": "markers", "marker": {"color": color, "size": size, "symbol": symbol}}


def build_point_style(color: str, size: float, symbol: str, is_holdout: bool) -> PlotlySpec:
    """Return the style of data points. Held-out points are hollow.

    Training points have a darker outline, which keeps them visible on the shading of their own class.
    """
    fill_color = with_opacity(color, _POINT_OPACITY)
    if is_holdout:
        style = build_marker_style(fill_color, size + 1, f"{symbol}-open")
        style["marker"]["line"] = {"width": 1.5}
    else:
        style = build_marker_style(fill_color, size, symbol)
        outline = bytes(int(_OUTLINE_BRIGHTNESS * channel) for channel in bytes.fromhex(color[1:]))
        style["marker"]["line"] = {"width": 0.7, "color": f"#{outline.hex()}"}
    return style


def build_class_style(label: int, row_count: int, is_holdout: bool = False) -> PlotlySpec:
    """Return the style of the points of class `label` in a chart with `row_count` points."""
    size = _choose_point_size(row_count) + 1.5 * label  # a triangle looks smaller than a circle of the same size
    return build_point_style(CLASS_COLORS[label], size, CLASS_SYMBOLS[label], is_holdout)


def build_ring_style(row_count: int) -> PlotlySpec:
    """Return the style of rings that enclose data points in a chart with `row_count` points."""
    style = build_marker_style(OPTIMUM_COLOR, _choose_point_size(row_count) + 8, "circle-open")
    style["marker"]["line"] = {"width": 2}
    return style


def scale_markers(trace: PlotlySpec, weights: Floats, all_weights: Floats) -> PlotlySpec:
    """Return `trace` with marker areas proportional to `weights`, down to a minimum size that stays visible.

    `all_weights` are those of every trace in the chart, so that the traces share one scale.
    """
    max_size = 24 if len(all_weights) <= 60 else 14
    sizes = np.maximum(_MIN_SCALED_MARKER_SIZE, max_size * np.sqrt(weights / all_weights.max())).round(1)
    hover = trace["hovertemplate"].replace("<extra>", "<br>counts for %{customdata:,.6~r}<extra>")
    marker = trace["marker"] | {"size": sizes}
    return trace | {"marker": marker, "customdata": weights, "hovertemplate": hover, "cliponaxis": False}


def _choose_point_size(row_count: int) -> float:
    """Return a marker size in pixels. The more points a chart has, the smaller they are."""
    if row_count <= 30:
        return 12.0
    if row_count <= 300:
        return 7.0
    return 5.5
