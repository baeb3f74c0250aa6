"""The designed inputs on which a student's functions are called, and the correct results for them."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from logreg_core import model
from logreg_core.arrays import Floats

type FunctionName = Literal["sigmoid", "cost", "gradient", "descent"]

# With these counts, each wrong divisor for the mean gives a different factor, and no two axes have the same length.
ROW_COUNT = 11
FEATURE_COUNT = 3
_PROBE_COUNT = 30
_LARGE_FEATURE_SCALE = 20

# The errors allowed, relative to 1 + |expected|. They cover float32 and, for the cost, an ε in the logarithm.
_TOLERANCES: dict[FunctionName, float] = {"sigmoid": 1e-5, "cost": 2e-3, "gradient": 1e-4, "descent": 1e-5}


@dataclass(frozen=True, eq=False)
class Probe:
    """One input for a cost, gradient or descent function.

    Attributes:
        X: Features, of shape (m, n), without a column of ones.
        y: Labels, of shape (m,).
        theta: The n weights followed by the bias.
        l2: The penalty strength λ.
        learning_rate: The learning rate α, for descent.
        iterations: The number of updates, for descent.
    """

    X: Floats
    y: Floats
    theta: Floats
    l2: float = 0.0
    learning_rate: float = 0.0
    iterations: int = 0


def compute_gradient(probe: Probe, theta: Floats) -> Floats:
    """Return the correct ∂J/∂w followed by ∂J/∂b, at `theta` on the data of `probe`."""
    return np.append(*model.gradient(probe.X, probe.y, theta[:-1], theta[-1], l2=probe.l2))


def compute_expected(name: FunctionName, probe: Probe) -> Floats:
    """Return the correct result of function `name` as a flat array, with the bias last."""
    theta = probe.theta
    if name == "cost":
        return np.array([model.cost(probe.X, probe.y, theta[:-1], theta[-1], l2=probe.l2)])
    if name == "gradient":
        return compute_gradient(probe, theta)
    for _ in range(probe.iterations):
        theta = theta - probe.learning_rate * compute_gradient(probe, theta)
    return theta


def is_within_tolerance(name: FunctionName, expected: Floats, actual: Floats) -> bool:
    """Return whether `actual` is close enough to `expected` to count as a correct result of function `name`."""
    return np.allclose(actual, expected, rtol=_TOLERANCES[name], atol=_TOLERANCES[name])


def _draw_labels(generator: np.random.Generator, row_count: int) -> Floats:
    """Return `row_count` random labels of 0 and 1, with at least one of each."""
    positive_count = generator.integers(1, row_count)
    return (generator.permutation(row_count) < positive_count).astype(np.float64)


def build_probe(row_count: int = ROW_COUNT, feature_count: int = FEATURE_COUNT, seed: int = 0) -> Probe:
    """Return a probe with values of both signs. No parameter is near 0, and no probability is near 0 or 1."""
    generator = np.random.default_rng(seed)
    X = generator.uniform(-1.5, 1.5, (row_count, feature_count))
    theta = generator.uniform(0.3, 0.9, feature_count + 1) * generator.choice([-1, 1], feature_count + 1)
    return Probe(X.round(2), _draw_labels(generator, row_count), theta.round(2))


def _build_unit_interval_probe(seed: int) -> Probe:
    """Return a probe whose logits are between 0 and 1, so that a cost without the sigmoid is still finite."""
    generator = np.random.default_rng(seed)
    X = generator.uniform(0.1, 1, (ROW_COUNT, FEATURE_COUNT))
    theta = generator.uniform(0.05, 0.24, FEATURE_COUNT + 1)
    return Probe(X.round(2), _draw_labels(generator, ROW_COUNT), theta.round(2))


def _build_large_feature_probe(seed: int) -> Probe:
    """Return a probe whose gradient is large enough to survive truncation to integers."""
    probe = build_probe(seed=seed)
    theta = np.append(probe.theta[:-1] / _LARGE_FEATURE_SCALE, probe.theta[-1])
    return Probe(probe.X * _LARGE_FEATURE_SCALE, probe.y, theta)


@cache
def list_standard_probes() -> tuple[Probe, ...]:
    """Return the probes from whose results a formula is recovered. All have the same shape."""
    builders = [
        lambda seed: build_probe(seed=seed),
        _build_unit_interval_probe,
        lambda seed: build_probe(seed=seed),
        _build_unit_interval_probe,
        _build_large_feature_probe,
    ]
    return tuple(builders[seed % len(builders)](seed) for seed in range(_PROBE_COUNT))


def list_other_shape_probes() -> list[Probe]:
    """Return probes that expose a hard-coded number of rows or features."""
    return [build_probe(6, 2), build_probe(23, 5)]


def list_small_probes() -> list[Probe]:
    """Return probes that can be worked out by hand, smallest first."""
    examples = [
        ([[2]], [1], [0.5, -0.25]),
        ([[2]], [0], [0.5, -0.25]),
        ([[2], [-1]], [1, 0], [0.5, -0.25]),
        ([[2, -1]], [1], [0.5, 1.5, -0.25]),
        ([[2, -1], [1, 0.5]], [1, 0], [0.5, 1.5, -0.25]),
        ([[2, -1], [1, 0.5], [-3, 1]], [1, 0, 1], [0.5, 1.5, -0.25]),
    ]
    return [Probe(np.array(X, float), np.array(y, float), np.array(theta)) for X, y, theta in examples]
