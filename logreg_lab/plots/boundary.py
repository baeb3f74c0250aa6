"""Plot the decision boundary and the probability bands on each side of it."""

from itertools import pairwise
from typing import Any

import numpy as np
from contourpy import contour_generator

from logreg_core import logit
from logreg_core.arrays import Floats
from logreg_lab.plots.panel import AnimatedTrace, Panel
from logreg_lab.plots.scene import Scene
from logreg_lab.plots.style import (
    CLASS_COLORS,
    PlotlySpec,
    build_axis,
    build_fill_style,
    build_highlight_trace,
    build_layout,
    build_model_line_style,
    build_trace,
    escape_label,
    with_opacity,
)

# Probabilities between 0.4 and 0.6 stay unshaded.
_BAND_EDGES = [*logit([0.6, 0.75, 0.9]), np.inf]
_BAND_OPACITIES = (0.07, 0.14, 0.22)
_SHADING_NOTE = "Deeper shading: 60%, 75%, 90% sure."

# The points along each side of the grid on which a curved boundary is traced. Few frames can afford a finer one.
_FINE_GRID_SIZE = 84
_COARSE_GRID_SIZE = 48
_MAX_FRAMES_FOR_FINE_GRID = 60

# With a single input, the y axis shows the class, and the points are jittered so that they do not hide each other.
_CLASS_AXIS_RANGE = (-0.6, 1.6)
_CLASS_JITTER = 0.25


def plot_decision_boundary(scene: Scene, thetas: Floats, input_indices: tuple[int, int]) -> Panel:
    """Plot the boundary for each row of `thetas`, over the two inputs at `input_indices`."""
    x_index, y_index = input_indices
    has_one_input = len(scene.input_names) == 1
    x_range = scene.compute_axis_range(x_index)
    if has_one_input:
        y_range = _CLASS_AXIS_RANGE
        class_labels = [escape_label(name, 16) for name in scene.class_names]
        y_axis = build_axis("", y_range, tickvals=[0, 1], ticktext=class_labels)
    else:
        y_range = scene.compute_axis_range(y_index)
        y_axis = build_axis(scene.format_input_name(y_index), y_range)

    grid_size = _choose_grid_size(scene, frame_count=len(thetas))
    x, y = np.meshgrid(np.linspace(*x_range, grid_size), np.linspace(*y_range, grid_size))
    varying_inputs = {x_index: x.ravel()} if has_one_input else {x_index: x.ravel(), y_index: y.ravel()}
    z = scene.compute_z_slice(varying_inputs, thetas).reshape(-1, grid_size, grid_size)
    shapes = _CurvedShapes(x, y, z) if scene.is_nonlinear else _LinearShapes(x, y, z)

    boundary_trace = build_trace(name="cut point" if has_one_input else "boundary", **build_model_line_style())
    traces = [
        *(shapes.build_band(trace, low, high) for trace, low, high in _list_bands()),
        *_build_point_traces(scene, x_index, y_index),
        shapes.build_line(boundary_trace, float(logit(scene.threshold))),
    ]
    if scene.case is not None:
        case_y = 0.5 if has_one_input else scene.case[y_index]
        traces.append(build_highlight_trace(scene.case[x_index], case_y, "this case"))

    slice_note = f"A slice: {scene.fixed_inputs_note}." if len(scene.input_names) > 2 else ""
    note = scene.build_note(slice_note, scene.threshold_note, scene.describe_off_chart_rows(x_index, y_index))
    layout = build_layout(build_axis(scene.format_input_name(x_index), x_range), y_axis)
    return Panel("Decision boundary", traces, layout, note or _SHADING_NOTE)


def jitter_classes(y: Floats) -> Floats:
    """Return the height at which the plot of a single input draws each row with the class `y`."""
    return y + np.random.default_rng(0).uniform(-_CLASS_JITTER, _CLASS_JITTER, len(y))


def _choose_grid_size(scene: Scene, frame_count: int) -> int:
    """Return the number of points along each side of the grid on which z is evaluated."""
    if not scene.is_nonlinear:
        return 2  # the corners determine a plane
    return _FINE_GRID_SIZE if frame_count <= _MAX_FRAMES_FOR_FINE_GRID else _COARSE_GRID_SIZE


def _list_bands() -> list[tuple[PlotlySpec, float, float]]:
    """Return each band's trace, lowest z and highest z."""
    bands = []
    for color, sign in zip(CLASS_COLORS, (-1, 1), strict=True):
        for edges, opacity in zip(pairwise(_BAND_EDGES), _BAND_OPACITIES, strict=True):
            low, high = sorted(sign * edge for edge in edges)
            bands.append((build_trace(**build_fill_style(with_opacity(color, opacity))), low, high))
    return bands


def _build_point_traces(scene: Scene, x_index: int, y_index: int) -> list[PlotlySpec | AnimatedTrace]:
    """Return the traces of the rows and of the rings around each mini-batch."""
    traces: list[PlotlySpec | AnimatedTrace] = []
    for sample in scene.samples:
        x = sample.inputs[:, x_index]
        hover = f"{scene.format_input_name(x_index)}: %{{x:.4g}}"
        if len(scene.input_names) == 1:
            y = jitter_classes(sample.y)
        else:
            y = sample.inputs[:, y_index]
            hover += f"<br>{scene.format_input_name(y_index)}: %{{y:.4g}}"
        traces += scene.build_class_traces(x, y, hover, sample)
        traces += scene.build_batch_rings(x, y, sample)
    return traces


class _LinearShapes:
    """Builds the shapes of a linear model from z, of shape (frames, 2, 2), at the corners of the chart.

    Each shape is a strip that extends past the axes. Its corners correspond from frame to frame, so the player can
    interpolate them. Positions are complex numbers, on a chart that is 1 wide, 1 high and centered on 0.
    """

    def __init__(self, x: Floats, y: Floats, z: Floats) -> None:
        self._x = x
        self._y = y
        self._center_z = z.mean(axis=(1, 2))[:, None]
        self._gradient = (z[:, 0, 1] - z[:, 0, 0] + 1j * (z[:, 1, 0] - z[:, 0, 0]))[:, None]

    def build_band(self, trace: PlotlySpec, low: float, high: float) -> AnimatedTrace:
        """Return the region where z is between `low` and `high`."""
        return self._build_shape(trace, [low, low, high, high, low], [-1, 1, 1, -1, -1])

    def build_line(self, trace: PlotlySpec, level: float) -> AnimatedTrace:
        """Return the line where z equals `level`."""
        return self._build_shape(trace, [level, level], [-1, 1])

    def _build_shape(self, trace: PlotlySpec, levels: list[float], sides: list[int]) -> AnimatedTrace:
        """Return a shape whose vertex k is at z = `levels[k]`, displaced by `sides[k]` across the gradient."""
        with np.errstate(all="ignore"):
            distances = np.nan_to_num((np.array(levels) - self._center_z) / np.abs(self._gradient), nan=1).clip(-1, 1)
        direction = np.exp(1j * np.angle(self._gradient))
        vertices = direction * (distances + 1j * np.array(sides))
        x = self._x.mean() + vertices.real * np.ptp(self._x)
        y = self._y.mean() + vertices.imag * np.ptp(self._y)
        return AnimatedTrace.from_frames(trace, x, y)


class _CurvedShapes:
    """Builds the shapes of a nonlinear model by tracing the contours of z, of shape (frames, rows, columns)."""

    def __init__(self, x: Floats, y: Floats, z: Floats) -> None:
        self._generators = [
            contour_generator(x, y, frame, fill_type="ChunkCombinedOffset", line_type="ChunkCombinedOffset")
            for frame in z
        ]

    def build_band(self, trace: PlotlySpec, low: float, high: float) -> AnimatedTrace:
        """Return the region where z is between `low` and `high`. It is too faint to be worth interpolating."""
        frames = [generator.filled(low, high) for generator in self._generators]
        return _join_contours(trace, frames, skips_interpolation=True)

    def build_line(self, trace: PlotlySpec, level: float) -> AnimatedTrace:
        """Return the curves where z equals `level`."""
        frames = [generator.lines(level) for generator in self._generators]
        return _join_contours(trace, frames, skips_interpolation=False)


def _join_contours(trace: PlotlySpec, frames: list[Any], skips_interpolation: bool) -> AnimatedTrace:
    """Concatenate contourpy's result for each frame. A NaN after each curve separates it from the next."""
    vertex_arrays = [np.empty((0, 2))]
    curve_ends: list[int] = []  # indices of vertices, before the separators are inserted
    frame_bounds = [0]  # indices of points, after the separators are inserted
    vertex_count = 0
    for (vertices,), (offsets,) in frames:
        if vertices is not None:
            vertex_arrays.append(vertices)
            curve_ends += [vertex_count + offset for offset in offsets[1:].tolist()]
            vertex_count += len(vertices)
        frame_bounds.append(vertex_count + len(curve_ends))
    x, y = np.insert(np.concatenate(vertex_arrays), np.array(curve_ends, dtype=int), np.nan, axis=0).T
    starts, ends = np.array(frame_bounds[:-1]), np.array(frame_bounds[1:])
    return AnimatedTrace(trace, x, y, starts, ends, has_unpaired_points=True, skips_interpolation=skips_interpolation)
