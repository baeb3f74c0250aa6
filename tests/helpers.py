"""Small inputs that many tests share."""

import numpy as np
import pandas as pd

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.table_profile import profile_table
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.data.samples import SAMPLES
from logreg_lab.data.source import File, Source
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table

SOURCE = Source(File("rows.csv", b""))
SIX_X = [[0.5, 1.5], [1, 1], [1.5, 0.5], [3, 0.5], [2, 2], [1, 2.5]]
SIX_Y = [0, 0, 0, 1, 1, 1]
MARKUP_NAMES = ["=cmd|' /C calc'!A0", "<b>**$x_1$**</b> %{y}", 'a"); import os #\\', "[z](http://127.0.0.1/) :red[z]"]


def make_random_data(seed, m=200, n=3):
    """Return X of shape (m, n) with correlated columns, and y with overlapping classes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n)) + 0.5 * rng.normal(size=(m, 1))
    z = X @ rng.normal(size=n) / np.sqrt(n) + 0.5 * rng.normal()
    return X, (rng.random(m) < 1 / (1 + np.exp(-z))).astype(float)


def run_textbook_descent(X, y, learning_rate, iterations, w=None, b=0.0):
    """Return w and b from an independent descent loop, written directly from the formulas."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    w = np.zeros(X.shape[1]) if w is None else np.asarray(w, float)
    for _ in range(iterations):
        error = 1 / (1 + np.exp(-(X @ w + b))) - y
        w, b = w - learning_rate * X.T @ error / len(y), b - learning_rate * error.mean()
    return w, b


def make_patients(seed=0, m=120):
    """Return `m` simulated rows with two numeric columns, a category and a text label."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": rng.uniform(0.5, 6, m).round(2),
            "age": rng.integers(25, 85, m),
            "clinic": rng.choice(["east", "north", "west"], m),
        }
    )
    z = 0.7 * (frame["size"] - 3.5) + 0.04 * (frame["age"] - 55) + 0.8 * (frame["clinic"] == "west")
    return frame.assign(diagnosis=np.where(rng.random(m) < 1 / (1 + np.exp(-z)), "malignant", "benign"))


def make_patients_with_markup():
    """Return `make_patients()` with formulas, HTML, code and Markdown as its names and levels."""
    frame = make_patients()
    frame["clinic"] = frame["clinic"].map(dict(zip(["east", "north", "west"], MARKUP_NAMES, strict=False)))
    frame["diagnosis"] = frame["diagnosis"].map({"benign": f"no {MARKUP_NAMES[1]}", "malignant": MARKUP_NAMES[0]})
    return frame.set_axis(MARKUP_NAMES, axis=1)


def to_bytes(source):
    """Return a DataFrame, a string or bytes as file content."""
    if isinstance(source, pd.DataFrame):
        source = source.to_csv(index=False)
    return source.encode() if isinstance(source, str) else source


def read_dataset(source, options=None, **config):
    """Import `source` with the `ColumnConfig` fields in `config`."""
    return build_dataset(read_table(to_bytes(source), options or ReadOptions()), ColumnConfig(**config))


def read_column_profile(source, name, **config):
    """Return the profile of column `name` of `source`."""
    table = read_table(to_bytes(source))
    return profile_table(table, ColumnConfig(**config)).get_column(name)


def make_dataset(X, y):
    """Return a `Dataset` of exactly these arrays, with no quality checks."""
    names = [f"x{j}" for j in range(X.shape[1])]
    return read_dataset(pd.DataFrame(X, columns=names).assign(y=y), label="y", features=tuple(names), as_is=True)


def load_sample(name):
    """Return the built-in sample `name` as a `Dataset`."""
    return read_dataset(SAMPLES[name].content())
