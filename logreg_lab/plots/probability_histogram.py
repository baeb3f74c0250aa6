"""Plot the predicted probabilities of each class as back-to-back histograms."""

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.points import PointSample
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.style import (
    CLASS_COLORS,
    MODEL_COLOR,
    PROBABILITY_TICKS,
    PlotlySpec,
    build_axis,
    build_layout,
    build_line_style,
    build_trace,
    escape_label,
    with_opacity,
)

_BIN_COUNT = 20
_HEADROOM = 1.25  # the y axis extends to this multiple of the tallest bar
_TICK_STEPS = (0.5, 0.25, 0.2, 0.1, 0.05, 0.02)


def plot_probability_histogram(scene: Scene, thetas: Floats) -> Panel:
    """Plot the histograms for each row of `thetas`: the positive class upwards, and the negative class downwards."""
    assert scene.points
    probabilities = sigmoid(scene.compute_z(scene.points.inputs, thetas))
    class_shares = [_compute_bin_shares(probabilities, scene.points, label) for label in (0, 1)]
    # The axis fits the last frame and a typical one. The first frames, with all rows in one bin, may be cut off.
    y_limit = _HEADROOM * max(max(shares[-1].max(), float(np.median(shares.max(axis=1)))) for shares in class_shares)
    threshold_style = build_line_style(MODEL_COLOR, 2, "dot")
    traces: list[PlotlySpec | AnimatedTrace] = [
        _build_histogram_trace(class_shares[0], CLASS_COLORS[0], direction=-1),
        _build_histogram_trace(class_shares[1], CLASS_COLORS[1], direction=1),
        build_trace([scene.threshold] * 2, [-y_limit, y_limit], "threshold", **threshold_style),
    ]
    note = scene.append_sample_size(scene.threshold_note or "A good model pushes the two classes to opposite ends.")
    return Panel("Predicted probabilities", traces, _build_histogram_layout(scene.class_names, y_limit), note)


def _compute_bin_shares(probabilities: Floats, sample: PointSample, label: int) -> Floats:
    """Return the share of class `label` in each bin, with the shape (frames, bins)."""
    bin_indices = np.minimum(probabilities * _BIN_COUNT, _BIN_COUNT - 1).astype(int)
    weights = np.where(sample.y == label, 1.0 if sample.weights is None else sample.weights, 0.0)
    counts = np.array([np.bincount(frame, weights, _BIN_COUNT) for frame in bin_indices])
    return np.asarray(counts / (weights.sum() or 1))


def _build_histogram_trace(shares: Floats, color: str, direction: int) -> AnimatedTrace:
    """Return the filled outline of the bars, which point up if `direction` is 1 and down if it is −1."""
    x = np.repeat(np.linspace(0, 1, _BIN_COUNT + 1), 2)
    y = direction * np.pad(np.repeat(shares, 2, axis=1), ((0, 0), (1, 1)))
    trace = build_trace(fill="toself", fillcolor=with_opacity(color, 0.5), **build_line_style(color, 1.5))
    return AnimatedTrace.from_frames(trace, x, y)


def _build_histogram_layout(class_names: tuple[str, str], y_limit: float) -> PlotlySpec:
    negative, positive = (escape_label(name, 18) for name in class_names)
    ticks = next(step for step in _TICK_STEPS if 2 * step <= y_limit) * np.arange(-2, 3)
    tick_labels = [f"{abs(tick):.0%}" for tick in ticks]
    x_axis = build_axis(f"predicted P({positive})", (-0.02, 1.02), tickvals=PROBABILITY_TICKS)
    y_axis = build_axis("share of the class", (-y_limit, y_limit), tickvals=ticks, ticktext=tick_labels)
    annotations = [
        {"text": f"truly {negative}", "showarrow": False, "yref": "paper", "y": 0, "x": 1, "xanchor": "right"},
        {"text": f"truly {positive}", "showarrow": False, "yref": "paper", "y": 1, "x": 0, "xanchor": "left"},
    ]
    return build_layout(x_axis, y_axis, annotations=annotations)
