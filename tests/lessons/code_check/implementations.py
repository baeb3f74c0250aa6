"""Correct programs in the styles that students write, and a way to introduce mistakes into them."""

import math

import numpy as np

SIGMOID = """
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
"""

COURSE_LOOPS = (
    SIGMOID
    + """
def cost(X, y, w, b, lambda_=1):
    m, n = X.shape
    total = 0
    for i in range(m):
        z_wb = 0
        for j in range(n):
            z_wb += w[j] * X[i][j]
        z_wb += b
        f_wb = sigmoid(z_wb)
        total += -y[i] * np.log(f_wb) - (1 - y[i]) * np.log(1 - f_wb)
    return total / m

def gradient(X, y, w, b, *argv):
    m, n = np.shape(X)
    dj_dw = np.zeros(w.shape)
    dj_db = 0.0
    for row in range(m):
        err = sigmoid(np.dot(X[row], w) + b) - y[row]
        dj_db += err
        for k in range(n):
            dj_dw[k] += err * X[row, k]
    return dj_db / m, dj_dw / m

def descent(X, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters, lambda_):
    J_history, w_history = [], []
    for i in range(num_iters):
        dj_db, dj_dw = gradient_function(X, y, w_in, b_in, lambda_)
        w_in = w_in - alpha * dj_dw
        b_in = b_in - alpha * dj_db
        J_history.append(cost_function(X, y, w_in, b_in, lambda_))
        if i % math.ceil(num_iters / 10) == 0:
            w_history.append(w_in)
            print(f"Iteration {i:4}: Cost {float(J_history[-1]):8.2f}")
    return w_in, b_in, J_history, w_history
"""
)

VECTORIZED = (
    SIGMOID
    + """
def cost(X, y, w, b, lam=0.0):
    m = len(y)
    f = sigmoid(X @ w + b)
    loss = -np.sum(y * np.log(f) + (1 - y) * np.log(1 - f)) / m
    return loss + lam / (2 * m) * np.sum(w**2)

def gradient(X, y, w, b, lam=0.0):
    m = X.shape[0]
    error = sigmoid(np.dot(X, w) + b) - y
    dw = X.T @ error / m + lam / m * w
    db = np.sum(error) / m
    return dw, db

def descent(X, y, w, b, lr, epochs, lam=0.0):
    w = w.copy()
    for epoch in range(epochs):
        dw, db = gradient(X, y, w, b, lam)
        w -= lr * dw
        b -= lr * db
    return w, b
"""
)

THETA = (
    SIGMOID
    + """
def cost(theta, X, y, reg):
    m = y.size
    h = sigmoid(X.dot(theta))
    return (1 / m) * (-y @ np.log(h) - (1 - y) @ np.log(1 - h)) + reg / (2 * m) * theta[1:] @ theta[1:]

def gradient(theta, X, y, reg):
    grad = X.T @ (sigmoid(X @ theta) - y) / len(y)
    grad[1:] += reg / len(y) * theta[1:]
    return grad

def descent(X, y, theta, alpha, num_iters, reg=0):
    history = np.zeros(num_iters)
    for i in range(num_iters):
        theta = theta - alpha * gradient(theta, X, y, reg)
        history[i] = cost(theta, X, y, reg)
        if i % (num_iters // 10) == 0:
            print(history[i])
    return theta, history
"""
)

COLUMNS = (
    SIGMOID
    + """
def cost(X, Y, theta):
    h = sigmoid(X @ theta)
    return (-(Y.T @ np.log(h + 1e-5) + (1 - Y).T @ np.log(1 - h + 1e-5)) / len(Y))[0, 0]

def gradient(X, Y, theta):
    theta = theta.reshape(-1, 1)
    return X.T @ (sigmoid(X @ theta) - Y) / len(Y)

def descent(X, Y, learning_rate, iterations):
    theta = np.zeros((X.shape[1], 1))
    for _ in range(iterations):
        theta -= learning_rate * gradient(X, Y, theta)
    return theta
"""
)

FROM_ZEROS = """
def descent(x, y, learning_rate=0.01, n_iterations=1000, lambda_=0, verbose=True):
    m, n = x.shape
    weights, bias = np.zeros(n), 0
    for _ in range(n_iterations):
        p = 1 / (1 + np.exp(-(x @ weights + bias)))
        dw = (x.T @ (p - y) + lambda_ * weights) / m
        db = np.mean(p - y)
        weights = weights - learning_rate * dw
        bias = bias - learning_rate * db
    return weights, bias
"""

PURE_PYTHON = """
def sigmoid(z):
    if z >= 0:
        return 1 / (1 + math.exp(-z))
    return math.exp(z) / (1 + math.exp(z))

def predict(row, weights, bias):
    return sigmoid(sum(x * w for x, w in zip(row, weights)) + bias)

def cost(features, labels, weights, bias):
    probabilities = [predict(row, weights, bias) for row in features]
    return -sum(math.log(p if label == 1 else 1 - p) for p, label in zip(probabilities, labels)) / len(labels)

def gradient(features, labels, weights, bias):
    errors = [predict(row, weights, bias) - label for row, label in zip(features, labels)]
    dw = [sum(e * row[j] for e, row in zip(errors, features)) / len(errors) for j in range(len(weights))]
    return dw, sum(errors) / len(errors)

def descent(features, labels, weights, bias, step_size, steps):
    step = 0
    while step < steps:
        dw, db = gradient(features, labels, weights, bias)
        weights = [w - step_size * d for w, d in zip(weights, dw)]
        bias -= step_size * db
        step += 1
    return weights, bias
"""

TRANSPOSED = (
    SIGMOID
    + """
def cost(w, b, X, Y):
    A = sigmoid(np.dot(w.T, X) + b)
    return np.squeeze(-np.sum(Y * np.log(A) + (1 - Y) * np.log(1 - A)) / X.shape[1])

def gradient(w, b, X, Y):
    A = sigmoid(np.dot(w.T, X) + b)
    return {"dw": np.dot(X, (A - Y).T) / X.shape[1], "db": np.sum(A - Y) / X.shape[1]}
"""
)

COST_WITH_GRADIENT = """
def cost(theta, X, y, Lambda=0):
    z = X @ theta
    penalized = np.r_[0, theta[1:]]
    J = np.mean(np.logaddexp(0, z) - y * z) + Lambda * np.sum(penalized**2) / (2 * len(y))
    return J, (X.T @ (0.5 * (1 + np.tanh(z / 2)) - y) + Lambda * penalized) / len(y)

gradient = cost
"""

CLASS = """
class Model:
    def sigmoid(self, z):
        return 1 / (1 + np.exp(-np.clip(z, -30, 30)))

    def cost(self, X, y, w, b):
        f = np.clip(self.sigmoid(X @ w + b), 1e-7, 1 - 1e-7).astype(np.float32)
        return round(float(-np.mean(y * np.log(f) + (1 - y) * np.log(1 - f))), 4)

model = Model()
sigmoid, cost = model.sigmoid, model.cost
"""


def load_functions(source, *edits):
    """Run `source` after applying each (old, new) pair of `edits`, and return the functions to check by keyword."""
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    namespace = {"np": np, "math": math}
    exec(compile(source, "<student>", "exec"), namespace)
    return {name: namespace[name] for name in ("sigmoid", "cost", "gradient", "descent") if name in namespace}
