"""Correct and faulty programs as students write them. None uses the project's code.

Each `train_*` function takes X, y, a learning rate and a number of updates. It returns what the program would print,
as a dictionary with the keys "cost", "w", "b", "dw" and "db".
"""

from functools import partial

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def compute_log_loss(X, y, w, b, log=np.log):
    f = sigmoid(X @ w + b)
    return -np.mean(y * log(f) + (1 - y) * log(1 - f))


def compute_gradient(X, y, w, b):
    errors = sigmoid(X @ w + b) - y
    return np.array([np.mean(errors * column) for column in X.T]), np.mean(errors)


def build_output(X, y, w, b, cost=compute_log_loss, gradient=compute_gradient):
    dw, db = gradient(X, y, w, b)
    return {"cost": cost(X, y, w, b), "w": w, "b": b, "dw": dw, "db": db}


def train_correctly(X, y, alpha, iterations, cost=compute_log_loss, gradient=compute_gradient):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(iterations):
        dw, db = gradient(X, y, w, b)
        w, b = w - alpha * dw, b - alpha * db
    return build_output(X, y, w, b, cost, gradient)


def train_correctly_with_loops(X, y, alpha, iterations):
    """Sums in another order, so its last digits differ."""
    m = len(y)
    w, b = [0.0] * X.shape[1], 0.0
    for _ in range(iterations):
        z_values = [sum(w_j * x_j for w_j, x_j in zip(w, x, strict=True)) + b for x in X]
        errors = [sigmoid(z) - label for z, label in zip(z_values, y, strict=True)]
        for j, column in enumerate(X.T):
            w[j] -= sum(alpha * error * x / m for error, x in zip(errors, column, strict=True))
        b -= alpha / m * sum(reversed(errors))
    return build_output(X, y, np.array(w), b)


def train_in_float32(X, y, alpha, iterations):
    X, y = X.astype(np.float32), y.astype(np.float32)
    w, b = np.zeros(X.shape[1], np.float32), np.float32(0)
    for _ in range(iterations):
        dw, db = compute_gradient(X, y, w, b)
        w, b = w - alpha * dw, b - alpha * db
    return build_output(X, y, w, b)


def train_with_summed_gradient(X, y, alpha, iterations):
    def gradient(X, y, w, b):
        errors = sigmoid(X @ w + b) - y
        return X.T @ errors, errors.sum()

    return train_correctly(X, y, alpha, iterations, gradient=gradient)


def train_with_summed_cost(X, y, alpha, iterations):
    return train_correctly(X, y, alpha, iterations, cost=lambda *args: len(y) * compute_log_loss(*args))


def train_adding_gradient(X, y, alpha, iterations):
    return train_correctly(X, y, -alpha, iterations)


def train_with_negated_error(X, y, alpha, iterations):
    def gradient(X, y, w, b):
        errors = y - sigmoid(X @ w + b)
        return X.T @ errors / len(y), errors.mean()

    return train_correctly(X, y, alpha, iterations, gradient=gradient)


def train_with_negated_cost(X, y, alpha, iterations):
    return train_correctly(X, y, alpha, iterations, cost=lambda *args: -compute_log_loss(*args))


def train_updating_w_first(X, y, alpha, iterations):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(iterations):
        w = w - alpha * compute_gradient(X, y, w, b)[0]
        b = b - alpha * compute_gradient(X, y, w, b)[1]
    return build_output(X, y, w, b)


def train_updating_b_first(X, y, alpha, iterations):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(iterations):
        b = b - alpha * compute_gradient(X, y, w, b)[1]
        w = w - alpha * compute_gradient(X, y, w, b)[0]
    return build_output(X, y, w, b)


def train_updating_in_place(X, y, alpha, iterations):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(iterations):
        for j in range(len(w)):
            w[j] -= alpha * compute_gradient(X, y, w, b)[0][j]
        b -= alpha * compute_gradient(X, y, w, b)[1]
    return build_output(X, y, w, b)


def train_without_updating_b(X, y, alpha, iterations):
    w = np.zeros(X.shape[1])
    for _ in range(iterations):
        w = w - alpha * compute_gradient(X, y, w, 0.0)[0]
    return build_output(X, y, w, 0.0)


def train_with_log10_cost(X, y, alpha, iterations):
    return train_correctly(X, y, alpha, iterations, cost=partial(compute_log_loss, log=np.log10))


def train_with_halved_cost(X, y, alpha, iterations):
    return train_correctly(X, y, alpha, iterations, cost=lambda *args: compute_log_loss(*args) / 2)


def train_linear_regression(X, y, alpha, iterations):
    def gradient(X, y, w, b):
        errors = X @ w + b - y
        return X.T @ errors / len(y), errors.mean()

    return train_correctly(X, y, alpha, iterations, gradient=gradient)


def train_with_swapped_classes(X, y, alpha, iterations):
    return train_correctly(X, 1 - y, alpha, iterations)


def train_printing_inside_loop(X, y, alpha, iterations):
    """Computes the gradient, updates, and then prints, in the pass where the loop's index equals `iterations`."""
    before = train_correctly(X, y, alpha, iterations)
    after = train_correctly(X, y, alpha, iterations + 1)
    return after | {"dw": before["dw"], "db": before["db"]}


def train_counting_from_one(X, y, alpha, iterations):
    return train_correctly(X, y, alpha, iterations - 1)


def train_standardized(X, y, alpha, iterations, ddof=0, converts_back=False):
    mean = X.mean(axis=0)
    deviation = X.std(axis=0, ddof=ddof)
    output = train_correctly((X - mean) / deviation, y, alpha, iterations)
    if converts_back:
        return output | {"w": output["w"] / deviation, "b": output["b"] - output["w"] @ (mean / deviation)}
    return output


def train_with_l2(X, y, alpha, iterations, l2, penalizes_bias):
    """Treats b as the weight of a column of ones, and does not print the gradient."""
    m, n = X.shape
    design = np.column_stack([X, np.ones(m)])
    penalty_mask = np.append(np.ones(n), penalizes_bias)
    theta = np.zeros(n + 1)
    for _ in range(iterations):
        theta = theta - alpha * (design.T @ (sigmoid(design @ theta) - y) + l2 * penalty_mask * theta) / m
    cost = compute_log_loss(design, y, theta, 0) + l2 * penalty_mask @ theta**2 / (2 * m)
    return {"cost": cost, "w": theta[:-1], "b": theta[-1]}
