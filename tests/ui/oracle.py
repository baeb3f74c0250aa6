"""Small simulated tables, and their expected results, computed without the project's code."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

CLASSES = ("benign", "malignant")
TERMS = ["size", "age", "clinic=north", "clinic=west"]
START = [-0.5, 0.03, 0.4]  # a starting theta for TWO_FEATURES
START_QUERY = {"start": "typed", "w": "-0.5, 0.03", "b": 0.4}  # START as URL parameters
_SHADING_LEVELS = [0.6, 0.75, 0.9]  # the class probabilities at which a boundary plot's shading gets darker


def simulate_patients(seed, m=90):
    """Simulate `m` rows. Classes are unequal, units differ and effects have both signs, so that a swap shows."""
    rng = np.random.default_rng(seed)
    size = rng.choice(np.arange(50, 600), m, replace=False) / 100  # unique, so that a size identifies its row
    age = rng.integers(25, 85, m)
    clinic = rng.choice(["east", "north", "west"], m)
    probabilities = expit(0.8 * (size - 4.2) - 0.04 * (age - 55) + 0.9 * (clinic == "west"))
    diagnosis = np.where(rng.random(m) < probabilities, "malignant", "benign")
    return pd.DataFrame({"size": size, "age": age, "clinic": clinic, "diagnosis": diagnosis})


# An OTHER_ table has the same shape and column names, and different values.
PATIENTS = simulate_patients(3)
OTHER_PATIENTS = simulate_patients(4)
TWO_FEATURES = PATIENTS.drop(columns="clinic")
OTHER_TWO_FEATURES = OTHER_PATIENTS.drop(columns="clinic")


def build_inputs(table):
    """Return the matrix X of a table of patients, with a column for each of TERMS that the table has."""
    columns = [table[name] for name in ("size", "age") if name in table]
    if "clinic" in table:
        columns += [table["clinic"] == level for level in ("north", "west")]
    return np.column_stack(columns).astype(float)


def build_labels(table):
    """Return the vector y of a table of patients."""
    return (table["diagnosis"] == "malignant").to_numpy(float)


def split_rows(table, training_sizes):
    """Return the training rows and the held-out rows, given the "size" values of the training rows."""
    is_training = table["size"].isin(np.round(training_sizes, 2))
    assert is_training.sum() == len(training_sizes)
    return table[is_training], table[~is_training]


def fit_statsmodels(table):
    """Return statsmodels' maximum-likelihood fit, with the bias as the last parameter."""
    return sm.Logit(build_labels(table), sm.add_constant(build_inputs(table), prepend=False)).fit(disp=0, tol=1e-12)


def fit_sklearn_l2(X, y, l2):
    """Return theta of scikit-learn's L2 fit to the standardized columns, converted to the units of `X`."""
    fit = LogisticRegression(alpha=l2, solver="newton-cholesky", tol=1e-11).fit((X - X.mean(0)) / X.std(0), y)
    w = fit.coef_[0] / X.std(0)
    return np.append(w, fit.intercept_[0] - w @ X.mean(0))


def compute_probabilities(X, theta):
    """Return the probability of the positive class for each row of `X`."""
    return expit(X @ theta[:-1] + theta[-1])


def compute_cost(table, theta):
    """Return scikit-learn's mean log loss of `theta` on a table of patients."""
    return log_loss(build_labels(table), compute_probabilities(build_inputs(table), theta), labels=[0, 1])


def _compute_center_and_scale(X, scaling):
    minimum, maximum = X.min(0), X.max(0)
    return {
        "standard": (X.mean(0), X.std(0)),
        "range": ((maximum + minimum) / 2, (maximum - minimum) / 2),
        "none": (np.zeros(X.shape[1]), np.ones(X.shape[1])),
    }[scaling]


class ReferenceDescent:
    """Textbook gradient descent on a table of patients.

    `thetas`, `scaled_thetas` and `costs` have one row per iteration, from 0. `start` and `thetas` are in the table's
    units. `X` and `scaled_thetas` are in scaled units.
    """

    def __init__(self, table, learning_rate, iterations, start=None, scaling="standard", l2=0):
        inputs, y = build_inputs(table), build_labels(table)
        m, n = inputs.shape
        center, scale = _compute_center_and_scale(inputs, scaling)
        start = np.zeros(n + 1) if start is None else np.array(start)
        X = (inputs - center) / scale
        w = start[:-1] * scale
        b = start[-1] + start[:-1] @ center
        scaled_thetas, costs = [], []
        for _ in range(iterations + 1):
            z = X @ w + b
            scaled_thetas.append([*w, b])
            costs.append(np.mean(np.logaddexp(0, z) - y * z) + l2 * w @ w / (2 * m))
            error = expit(z) - y
            w = w - learning_rate * (X.T @ error + l2 * w) / m
            b = b - learning_rate * error.mean()
        self.X = X
        self.costs = np.array(costs)
        self.scaled_thetas = np.array(scaled_thetas)
        weights = self.scaled_thetas[:, :-1] / scale
        self.thetas = np.column_stack([weights, self.scaled_thetas[:, -1] - weights @ center])

    def find_convergence_iteration(self, table):
        """Return the iteration from which the run stays at the optimum.

        That means every probability within 0.001, and every parameter within 1% of its standard error.
        """
        X, fit = build_inputs(table), fit_statsmodels(table)
        optimal_probabilities = fit.predict()
        probabilities = np.array([compute_probabilities(X, theta) for theta in self.thetas])
        probability_errors = np.abs(probabilities - optimal_probabilities).max(axis=1)
        parameter_errors = (np.abs(self.thetas - fit.params) / fit.bse).max(axis=1)
        return 1 + np.flatnonzero((probability_errors > 0.001) | (parameter_errors > 0.01)).max()


def approx_digits(expected, count):
    """Match `expected` rounded to `count` significant digits."""
    return pytest.approx(expected, rel=5.1 * 10.0**-count)


def approx_percent(expected):
    """Match the fraction `expected` displayed as a percentage with one decimal."""
    return pytest.approx(expected, abs=0.00051)


def approx_plotted(expected):
    """Match `expected` in a chart, which may hold single precision, or in a run that stopped near the optimum."""
    return pytest.approx(np.asarray(expected), rel=1e-4, abs=2e-5)


def assert_rows_drawn(chart, table, x, y):
    """Assert that each row of `table` is drawn at its `x` and `y`, under the legend entry of its class."""
    for name in CLASSES:
        assert chart[name] == approx_plotted(np.column_stack([x, y])[table["diagnosis"] == name])


def assert_boundary(chart, predict, threshold=0.5):
    """Assert that the boundary is where `predict(points)` equals `threshold`, with the right shading on each side."""
    assert len(chart["boundary"]) >= 2
    assert predict(chart["boundary"]) == pytest.approx(threshold, abs=1e-4)
    x_values, y_values = (np.linspace(*chart.get_axis_range(axis), 11)[1:-1] for axis in "xy")
    points = np.array([(x, y) for x in x_values for y in y_values])
    opacities = {}
    for point, probability in zip(points, predict(points), strict=True):
        band = np.searchsorted(_SHADING_LEVELS, max(probability, 1 - probability))
        name, opacity = chart.get_shading(*point)
        assert name == (CLASSES[int(probability > 0.5)] if band else None), (point, probability)
        assert opacities.setdefault(band, opacity) == opacity
    assert len(opacities) > 1
    assert (np.diff([opacities[band] for band in sorted(opacities)]) > 0).all()
