"""Simulated data for the benchmarks."""

import numpy as np
import pyarrow as pa

from logreg_core import sigmoid
from logreg_lab.data.csv_writer import to_csv


def simulate_data(m, n, seed=0, kind="correlated"):
    """Return X of shape (m, n) and y, with a different unit and mean in each column.

    The columns are correlated unless `kind` is "independent". "categorical" makes them the indicators of categories
    with six unequal levels, and "rare" makes 1% of the rows positive.
    """
    rng = np.random.default_rng(seed)
    shared_scale = 0.0 if kind == "independent" else 0.7
    latent = shared_scale * rng.normal(size=(m, 1)) + 0.7 * rng.normal(size=(m, n))
    X = (latent + rng.uniform(1, 5, n)) * 10 ** rng.uniform(-1, 3, n)
    if kind == "categorical":
        levels = np.digitize(latent[:, ::5], [-0.8, 0, 0.5, 1, 1.6])
        X = latent = (levels[:, :, None] == np.arange(1, 6)).reshape(m, n).astype(float)
    z = latent @ rng.normal(size=n) * 1.5 / np.sqrt(n) - (5.5 if kind == "rare" else 0.4)
    return X, (rng.random(m) < sigmoid(z)).astype(float)


def simulate_csv(m, n, seed=0):
    """Return simulated data as CSV. Cells have four digits, so 1,000,000 × 30 stays under the file size limit."""
    X, y = simulate_data(m, n, seed)
    columns = {f"x{j + 1}": (10 * X[:, j] / X[:, j].std()).round(2) for j in range(n)}
    return to_csv(pa.table(columns | {"outcome": np.where(y, "yes", "no")}))
