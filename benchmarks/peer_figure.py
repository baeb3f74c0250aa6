"""The four panels as a plain Streamlit page would build them, for the two peer pages."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

FRAME_COUNT = 120
GRID = np.linspace(-3, 3, 60)


def run_descent(row_count, learning_rate):
    """Return simulated X and y, and one row (w1, w2, b, cost) per iteration."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, 2))
    y = (X.sum(axis=1) + rng.normal(size=row_count) > 0).astype(int)
    w, b, history = np.array([-1.5, 2.5]), 0.0, []
    for _ in range(FRAME_COUNT):
        f = 1 / (1 + np.exp(-(X @ w + b)))
        history.append([*w, b, -np.mean(y * np.log(f) + (1 - y) * np.log(1 - f))])
        w, b = w - learning_rate * X.T @ (f - y) / row_count, b - learning_rate * np.mean(f - y)
    return X, y, np.array(history)


def build_frame_traces(path, frame_index):
    """Return the four animated traces at `frame_index`."""
    w1, w2, b, _ = path[frame_index]
    return [
        go.Scatter(x=GRID, y=1 / (1 + np.exp(-(w1 * GRID + b)))),
        go.Scatter(x=np.arange(frame_index + 1), y=path[: frame_index + 1, 3]),
        go.Scatter(x=[-3, 3], y=[(3 * w1 - b) / w2, (-3 * w1 - b) / w2]),
        go.Scatter(x=path[: frame_index + 1, 0], y=path[: frame_index + 1, 1]),
    ]


def build_figure(X, y, path, frame_index):
    """Return the four-panel figure at `frame_index`."""
    figure, axis = make_subplots(2, 2), GRID[::2]
    figure.add_traces(build_frame_traces(path, frame_index), [1, 1, 2, 2], [1, 2, 1, 2])
    figure.add_scatter(x=X[:, 0], y=y, mode="markers", marker={"color": y}, row=1, col=1)
    figure.add_scatter(x=X[:, 0], y=X[:, 1], mode="markers", marker={"color": y}, row=2, col=1)
    figure.add_contour(x=axis, y=axis, z=np.add.outer(axis**2, axis**2), showscale=False, row=2, col=2)
    return figure
