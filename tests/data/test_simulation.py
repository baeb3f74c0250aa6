"""The seed and the noise of the simulated samples."""

import hashlib
import io

import numpy as np
import pandas as pd
import pytest

from logreg_lab.data.samples import SAMPLES
from logreg_lab.data.simulation import SimulationConfig, simulate_ring, simulate_tumors

# Shared links and saved analyses refer to these files.
DEFAULT_DIGESTS = {
    "Simulated tumors": "89bdbe0aab279933",
    "Simulated ring": "b78019d84a3c93b3",
    "Simulated moons": "d05af1fa4436faf8",
}


def read_csv(content):
    return pd.read_csv(io.BytesIO(content))


@pytest.mark.parametrize("name", DEFAULT_DIGESTS)
def test_default_data_is_unchanged(name):
    assert hashlib.sha256(SAMPLES[name].content()).hexdigest().startswith(DEFAULT_DIGESTS[name])


@pytest.mark.parametrize("name", DEFAULT_DIGESTS)
def test_seed_changes_the_rows(name):
    assert SAMPLES[name].simulate(SimulationConfig(seed=1)) != SAMPLES[name].content()


def test_tumors_without_noise_are_split_by_the_true_boundary():
    size, age, diagnosis = read_csv(simulate_tumors(SimulationConfig(noise=0))).to_numpy().T
    assert np.array_equal(diagnosis == "malignant", 0.29 * (size - 24) + 0.14 * (age - 54) > 0)


@pytest.mark.parametrize("noise", [0, 0.5, 2])
def test_noise_scales_the_width_of_the_ring(noise):
    ring = read_csv(simulate_ring(SimulationConfig(noise=noise))).query("y == 0")
    assert np.hypot(ring.x1, ring.x2).std() == pytest.approx(0.27 * noise, rel=0.2, abs=0.001)
