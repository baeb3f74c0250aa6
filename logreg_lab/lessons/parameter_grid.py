"""The values of w and b that a student can choose with two sliders, in the feature's own units."""

from dataclasses import dataclass

import numpy as np

from logreg_core import Scaler
from logreg_core.arrays import Floats
from logreg_lab.formatting import format_number
from logreg_lab.lessons.content import Slider
from logreg_lab.lessons.single_feature import SingleFeatureData
from logreg_lab.training.rounding import round_significant

# If the feature's mean is more standard deviations from 0 than this, no slider for b is fine enough to place the
# curve, so x is measured from an origin near the mean.
_MAX_MEAN_DISTANCE = 6
# The slider for b is sized as if the optimal |b| were at least this large.
_MIN_BIAS_MAGNITUDE = 2


def round_down_to_tick(value: float) -> float:
    """Return the largest number not above `value` that is 1, 2 or 5 times a power of ten."""
    # The small margins keep rounding error from pushing an exact tick down to the previous one.
    power = float(10 ** np.floor(np.log10(value) + 1e-9))
    digit = max(digit for digit in (1, 2, 5) if digit * power <= value * (1 + 1e-8))
    return round_significant(power * digit, round, 1)


@dataclass(frozen=True, eq=False)
class ParameterGrid:
    """The slider values of w and b in z = w (x − origin) + b."""

    origin: float
    scaler: Scaler  # standardizes x − origin, so `to_original` converts a standardized theta to this w and b
    optimum: Floats  # the exact fit's (w, b)
    w: Floats  # shape (w values, 1), so that it broadcasts against `b`
    b: Floats  # shape (b values,)

    @property
    def standardized_thetas(self) -> Floats:
        """Every pair of values as a theta for the standardized feature, with shape (w values, b values, 2)."""
        w, b = np.broadcast_arrays(self.w, self.b)
        return np.stack([w * self.scaler.scale, b + w * self.scaler.centre], axis=-1)

    def describe_origin(self) -> str:
        """Say where x is measured from, or return an empty string if that is 0."""
        return f"x is counted from {self.origin:,.15g}." if self.origin else ""

    def build_sliders(self, initial_w: float, initial_b: float) -> list[Slider]:
        """Return the sliders for w and b."""
        return [Slider("Weight w", self.w[:, 0], initial_w), Slider("Bias b", self.b, initial_b)]

    def format_feature_value(self, x_from_origin: float) -> str:
        """Format `origin + x_from_origin`, with enough digits to distinguish it from the origin."""
        extra_digits = int(np.log10(1 + abs(self.origin) / self.scaler.scale[0]))
        return format_number(x_from_origin + self.origin, 4 + extra_digits)


def _compute_slider_values(optimal_value: float, min_magnitude: float) -> Floats:
    """Return evenly spaced round values that extend well past both 0 and `optimal_value`."""
    magnitude = max(abs(optimal_value), min_magnitude)
    step = round_down_to_tick(magnitude / 20)
    first, last = np.round((optimal_value / 2 + np.array([-1.3, 1.3]) * magnitude) / step)
    return np.asarray(step * np.arange(first, last + 1))


def build_parameter_grid(data: SingleFeatureData) -> ParameterGrid:
    """Choose an origin for x, and slider values around the exact fit to `data`."""
    mean = data.scaler.centre[0]
    deviation = data.scaler.scale[0]
    origin = 0.0
    if abs(mean) > _MAX_MEAN_DISTANCE * deviation:
        unit = 10 ** np.floor(np.log10(deviation))
        origin = float(np.round(mean / unit) * unit)
    scaler = Scaler(np.array([mean - origin]), np.array([deviation]))
    optimum = scaler.to_original(data.optimum)
    w = _compute_slider_values(optimum[0], min_magnitude=1 / deviation)
    b = _compute_slider_values(optimum[1], _MIN_BIAS_MAGNITUDE)
    return ParameterGrid(origin, scaler, optimum, w[:, None], b)
