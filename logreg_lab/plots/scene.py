"""The model and the data that the sigmoid, boundary and histogram plots have in common."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.model import compute_logits
from logreg_lab.plots.panel import AnimatedTrace, join_notes
from logreg_lab.plots.points import PointSample, describe_off_chart_rows, describe_sample_size, drop_outliers
from logreg_lab.plots.style import (
    CLASS_COLORS,
    AxisRange,
    PlotlySpec,
    build_class_style,
    build_point_style,
    build_ring_style,
    build_trace,
    compute_padded_range,
    escape_label,
    scale_markers,
)

_MAX_Z = 1e200  # keeps the arithmetic on the logits of a diverged run finite


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything that a plot of a model needs, apart from theta. Inputs and thetas are in original units."""

    input_names: tuple[str, ...]
    ranges: Floats  # shape (3, inputs): each input's minimum, mean and maximum
    expand_terms: Callable[[Floats], Floats]  # maps rows of inputs to rows of terms
    is_nonlinear: bool  # whether any term is a product of inputs
    class_names: tuple[str, str]
    threshold: float
    points: PointSample | None = None  # the training rows
    case: Floats | None = None  # one row of inputs to highlight; slices pass through it instead of the means
    holdout_points: PointSample | None = None
    hides_outliers: bool = False  # whether an axis range may exclude outliers
    batch_indices: Ints | None = None  # shape (frames, batch size): each frame's mini-batch, as indices of `points`

    @property
    def samples(self) -> list[PointSample]:
        """The training points and the held-out points, if the scene has them."""
        return [sample for sample in (self.points, self.holdout_points) if sample]

    @property
    def fixed_inputs_note(self) -> str:
        """A phrase that gives the values of the inputs that are not on an axis."""
        return "other features at their means" if self.case is None else "other features as in this case"

    @property
    def threshold_note(self) -> str:
        """A sentence that gives the threshold, or an empty string if it is the default."""
        return "" if self.threshold == 0.5 else f"Threshold {self.threshold:g}."

    def format_input_name(self, index: int) -> str:
        """Return the name of the input at `index`, escaped for an axis title or a tooltip."""
        return escape_label(self.input_names[index], 30)

    def compute_axis_range(self, index: int) -> AxisRange:
        """Return the axis range for the input at `index`. It always includes `case`."""
        if self.points and self.case is None and index in self.points.axis_ranges:
            return self.points.axis_ranges[index]
        if self.points is None:
            values = self.ranges[:, index]
        elif self.hides_outliers:
            values = drop_outliers(self._collect_values(index))
        else:
            values = self._collect_values(index)
        if self.case is not None:
            values = np.append(values, self.case[index])
        return compute_padded_range(values)

    @np.errstate(all="ignore")
    def compute_z(self, inputs: Floats, thetas: Floats) -> Floats:
        """Return finite logits of shape (frames, rows) for the rows of `inputs`, given one theta for each frame."""
        return np.nan_to_num(compute_logits(self.expand_terms(inputs), thetas).T).clip(-_MAX_Z, _MAX_Z)

    def compute_z_slice(self, varying_inputs: dict[int, Floats], thetas: Floats) -> Floats:
        """Return logits of shape (frames, points). `varying_inputs` maps indices to values; other inputs are fixed."""
        _, means, _ = self.ranges
        point_count = len(next(iter(varying_inputs.values())))
        inputs = np.tile(means if self.case is None else self.case, (point_count, 1))
        for index, values in varying_inputs.items():
            inputs[:, index] = values
        return self.compute_z(inputs, thetas)

    def build_class_traces(
        self, x: Floats, y: Floats, hover: str, sample: PointSample | None = None
    ) -> list[PlotlySpec]:
        """Return one trace for each class, with the rows of `sample` (by default `points`) at `x` and `y`."""
        assert self.points
        sample = sample or self.points
        traces = []
        for label, class_name in enumerate(self.class_names):
            name = self._format_trace_name(escape_label(class_name), sample)
            style = build_class_style(label, len(self.points.y), is_holdout=sample is self.holdout_points)
            is_in_class = sample.y == label
            trace = build_trace(x[is_in_class], y[is_in_class], name, f"{name}<br>{hover}", **style)
            if sample.weights is not None:
                trace = scale_markers(trace, sample.weights[is_in_class], self._collect_weights())
            traces.append(trace)
        return traces

    def build_outcome_traces(self, x: Floats, hover: str, sample: PointSample) -> list[PlotlySpec]:
        """Return traces of the observed outcome at each `x`: the class, or a group's proportion of events."""
        if sample.weights is None or sample.groups is None:
            return self.build_class_traces(x, sample.y, hover, sample)
        trial_counts = np.bincount(sample.groups, sample.weights).astype(float)
        event_counts = np.bincount(sample.groups, sample.weights * sample.y)
        _, first_rows = np.unique(sample.groups, return_index=True)
        name = self._format_trace_name("observed share", sample)
        style = build_point_style(CLASS_COLORS[1], 11, "diamond", is_holdout=sample is self.holdout_points)
        trace = build_trace(x[first_rows], event_counts / trial_counts, name, f"{hover}<br>%{{y:.1%}}", **style)
        return [scale_markers(trace, trial_counts, trial_counts)]

    def build_batch_rings(self, x: Floats, y: Floats, sample: PointSample) -> list[AnimatedTrace]:
        """Return a trace of rings around each frame's mini-batch, or no trace if `sample` has no mini-batches.

        `x` and `y` are the rows' positions, with the shape (rows,) or (frames, rows).
        """
        if self.batch_indices is None or sample is not self.points:
            return []
        shape = len(self.batch_indices), len(sample.y)
        batch_x = np.take_along_axis(np.broadcast_to(x, shape), self.batch_indices, axis=1)
        batch_y = np.take_along_axis(np.broadcast_to(y, shape), self.batch_indices, axis=1)
        trace = build_trace(name="this step's rows", **build_ring_style(len(sample.y)))
        return [AnimatedTrace.from_frames(trace, batch_x, batch_y, skips_interpolation=True)]

    def describe_off_chart_rows(self, *indices: int) -> str:
        """Return a note on the rows outside the axis ranges of the inputs at `indices`, or an empty string."""
        if self.points is None:
            return ""
        return describe_off_chart_rows([(self._collect_values(j), self.compute_axis_range(j)) for j in indices])

    def build_note(self, *notes: str) -> str:
        """Return `notes` followed by any notes on the sample size and the marker sizes."""
        is_weighted = any(sample.weights is not None for sample in self.samples)
        marker_note = "Larger marks count for more." if is_weighted else ""
        return join_notes(*notes, describe_sample_size(*self.samples), marker_note)

    def append_sample_size(self, note: str) -> str:
        """Return `note` followed by any note on the number of training rows. This suits a chart without markers."""
        return join_notes(note, describe_sample_size(self.points)) if self.points else note

    def _format_trace_name(self, name: str, sample: PointSample) -> str:
        """Return `name`, followed by ", held out" if `sample` is the held-out one."""
        return f"{name}, held out" if sample is self.holdout_points else name

    def _collect_values(self, index: int) -> Floats:
        """Return the values of the input at `index` in all samples."""
        return np.concatenate([sample.inputs[:, index] for sample in self.samples])

    def _collect_weights(self) -> Floats:
        """Return the weights of all samples."""
        return np.concatenate([sample.weights for sample in self.samples if sample.weights is not None])
