"""Traces whose points the browser computes from the sliders for w and b.

A frame for every pair of slider values would be too large to send. Since z is linear in w and b, each coordinate can
be sent as a linear function of the two, with an optional lookup table for a nonlinear function such as the sigmoid.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats
from logreg_lab.plots.style import PlotlySpec

# A lookup table covers ±_TABLE_LIMIT. The browser extrapolates beyond that, where g is flat and a loss is linear.
_TABLE_LIMIT = 16
# Linear interpolation at this spacing is accurate to 1e-4.
_TABLE_STEP = 0.05


@dataclass(frozen=True, eq=False)
class ParametricCoordinate:
    """One coordinate of each point of a trace: `transform(constant + w * w_coefficient + b * b_coefficient)`."""

    constant: ArrayLike = 0.0
    w_coefficient: ArrayLike = 0.0
    b_coefficient: ArrayLike = 0.0
    transform: Callable[[Floats], Floats] | None = None

    @property
    def point_count(self) -> int:
        """The number of points that the arrays broadcast to."""
        return max(np.size(self.constant), np.size(self.w_coefficient), np.size(self.b_coefficient))


def build_z_coordinate(x: Floats, transform: Callable[[Floats], Floats] | None = None) -> ParametricCoordinate:
    """Return the coordinate `transform(w * x + b)`."""
    return ParametricCoordinate(w_coefficient=x, b_coefficient=1.0, transform=transform)


def _encode_coordinate(coordinate: ParametricCoordinate, point_count: int) -> PlotlySpec:
    slopes = [np.broadcast_to(slope, point_count) for slope in (coordinate.w_coefficient, coordinate.b_coefficient)]
    encoded: PlotlySpec = {
        "base": np.broadcast_to(coordinate.constant, point_count),
        "slopes": [slope if slope.any() else None for slope in slopes],
    }
    if coordinate.transform:
        arguments = np.arange(-_TABLE_LIMIT, _TABLE_LIMIT + _TABLE_STEP / 2, _TABLE_STEP)
        values = coordinate.transform(arguments).round(6)
        encoded["table"] = {"from": -_TABLE_LIMIT, "step": _TABLE_STEP, "values": values}
    return encoded


def build_parametric_trace(trace: PlotlySpec, x: ParametricCoordinate, y: ParametricCoordinate) -> PlotlySpec:
    """Return `trace` with its points replaced by the coordinates `x` and `y`, which the browser evaluates."""
    point_count = max(x.point_count, y.point_count)
    coordinates = {"x": _encode_coordinate(x, point_count), "y": _encode_coordinate(y, point_count)}
    return trace | {"x": [], "y": [], "cliponaxis": True, "linear_tracks": coordinates}
