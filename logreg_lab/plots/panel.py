"""A chart whose traces may be animated. The player shows every frame, and other outputs show the last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats, Ints
from logreg_lab.plots.style import PlotlySpec


@dataclass(frozen=True, eq=False)
class AnimatedTrace:
    """A trace whose points change. In frame k they are `x[starts[k]:ends[k]]` and `y[starts[k]:ends[k]]`."""

    trace: PlotlySpec  # everything except the points
    x: Floats
    y: Floats
    starts: Ints
    ends: Ints
    has_unpaired_points: bool = False  # point i of one frame does not correspond to point i of the next
    skips_interpolation: bool = False  # the player holds each frame until the next one
    has_logit_y: bool = False  # the sigmoid of `y` is drawn, so a sigmoid curve stays one between frames

    @classmethod
    def from_frames(cls, trace: PlotlySpec, x: Floats, y: Floats, skips_interpolation: bool = False) -> AnimatedTrace:
        """Return the trace for `x` and `y` that broadcast to the shape (frames, points)."""
        x, y = np.broadcast_arrays(x, y)
        frame_count, point_count = x.shape
        starts = np.arange(frame_count) * point_count
        return cls(trace, x.ravel(), y.ravel(), starts, starts + point_count, skips_interpolation=skips_interpolation)

    def get_last_frame(self) -> PlotlySpec:
        """Return a static trace with the points of the last frame."""
        points = slice(self.starts[-1], self.ends[-1])
        y = self.y[points]
        return self.trace | {"x": self.x[points], "y": sigmoid(y) if self.has_logit_y else y}


def build_trail(line: PlotlySpec, tip: PlotlySpec, x: Floats, y: Floats, tip_indices: Ints) -> list[AnimatedTrace]:
    """Return a growing line and a marker at its tip. In frame k the tip is at the point `tip_indices[k]`."""
    ends = tip_indices + 1
    return [AnimatedTrace(line, x, y, np.zeros_like(tip_indices), ends), AnimatedTrace(tip, x, y, tip_indices, ends)]


@dataclass(frozen=True, eq=False)
class Panel:
    """A chart, with the title above it and the note below it."""

    title: str
    traces: Sequence[PlotlySpec | AnimatedTrace]
    layout: PlotlySpec
    note: str = ""

    def build_static_figure(self) -> PlotlySpec:
        """Return the Plotly figure of the last frame."""
        data = [trace.get_last_frame() if isinstance(trace, AnimatedTrace) else trace for trace in self.traces]
        return {"data": data, "layout": self.layout}


def join_notes(*notes: str) -> str:
    """Join the non-empty `notes` into one."""
    return " ".join(note for note in notes if note)
