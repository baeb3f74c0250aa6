"""Generate the simulated samples as CSV files."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from logreg_core import sigmoid
from logreg_core.arrays import Bools, Floats
from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import NumberType
from logreg_lab.data.csv_writer import to_csv

MAX_SEED = 9_999
_MAX_NOISE_PERCENT = 300
_SEED_STOP_COUNT = 11


@dataclass(frozen=True)
class SimulationConfig:
    """The settings of a simulated sample."""

    noise: Setting[float] = Setting(
        1.0,
        NumberType(
            0,
            _MAX_NOISE_PERCENT,
            is_percent=True,
            slider_values=tuple(percent / 100 for percent in range(0, _MAX_NOISE_PERCENT + 1, 25)),
        ),
        "Noise",
        url_key="noise",
        help="More noise makes the classes overlap more. At 0% they do not overlap at all.",
    )
    seed: Setting[int] = Setting(
        0,
        NumberType(0, MAX_SEED, is_integer=True, slider_values=tuple(range(_SEED_STOP_COUNT))),
        "Data seed",
        url_key="data_seed",
        help="Each seed gives another random sample of the same kind.",
    )


def simulate_tumors(config: SimulationConfig) -> bytes:
    """Return 200 tumors whose diagnoses follow a logistic model. Its logits are divided by `config.noise`."""
    rng = np.random.default_rng(7 + config.seed)
    age = np.clip(rng.normal(53, 14, 200), 21, 88).round()
    size = np.clip(rng.gamma(5, 4.6, 200) + 0.08 * (age - 53), 3, None).round(1)
    z = 0.29 * (size - 24) + 0.14 * (age - 54)
    malignant = rng.random(200) < sigmoid(z / config.noise) if config.noise else z > 0
    diagnosis = np.where(malignant, "malignant", "benign")
    return to_csv(pa.table({"Tumor size (mm)": size, "Age (years)": age, "Diagnosis": diagnosis}))


def simulate_ring(config: SimulationConfig) -> bytes:
    """Return 200 points in a disc and on a circle around it, with Gaussian noise."""
    rng = np.random.default_rng(1 + config.seed)
    inside = np.arange(200) % 2 == 1
    radius, angle = np.where(inside, np.sqrt(rng.random(200)), 1.6), rng.uniform(0, 2 * np.pi, 200)
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return _write_points(points + rng.normal(0, 0.27 * config.noise, (200, 2)), inside)


def simulate_moons(config: SimulationConfig) -> bytes:
    """Return 300 points on two interlocking arcs, with Gaussian noise."""
    rng = np.random.default_rng(2 + config.seed)
    lower, angle = np.arange(300) % 2 == 1, rng.uniform(0, np.pi, 300)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    points = np.where(lower[:, None], [1, 0.5] - arc, arc)
    return _write_points(points + rng.normal(0, 0.3 * config.noise, (300, 2)), lower)


def _write_points(points: Floats, positive: Bools) -> bytes:
    """Return a CSV file with the two coordinates of `points` as x1 and x2, and `positive` as y."""
    return to_csv(pa.table({"x1": points[:, 0].round(3), "x2": points[:, 1].round(3), "y": positive.astype(int)}))
