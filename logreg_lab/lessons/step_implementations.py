"""One step of gradient descent, implemented three ways. The `vectorization` lesson shows this code and times it.

Each function returns the updated w and b. Students read the source on screen, so it uses the lecture's names, and each
signature must stay on one line with one-word annotations.
"""

from collections.abc import Callable

import numpy as np

from logreg_core.arrays import Floats

type Parameters = tuple[Floats, float]
type StepFunction = Callable[[Floats, Floats, Floats, float, float], Parameters]


def step_with_loops(X: Floats, y: Floats, w: Floats, b: float, alpha: float) -> Parameters:
    """Take one step, with a loop over the rows and the features."""
    m, n = X.shape
    dj_dw, dj_db = np.zeros(n), 0.0
    for i in range(m):
        z = b
        for j in range(n):
            z += w[j] * X[i, j]
        error = 1 / (1 + np.exp(-z)) - y[i]
        for j in range(n):
            dj_dw[j] += error * X[i, j]
        dj_db += error
    return w - alpha * dj_dw / m, b - alpha * dj_db / m


def step_with_vectors(X: Floats, y: Floats, w: Floats, b: float, alpha: float) -> Parameters:
    """Take one step, with matrix products in place of the loops."""
    m = len(y)
    error = 1 / (1 + np.exp(-(X @ w + b))) - y
    return w - alpha * X.T @ error / m, b - alpha * error.sum() / m


def step_with_scikit_learn(X: Floats, y: Floats, w: Floats, b: float, alpha: float) -> Parameters:
    """Take one step with scikit-learn."""
    from sklearn.neural_network import MLPClassifier

    # LogisticRegression cannot take a single step. A network without a hidden layer is the same model, and it can.
    model = MLPClassifier((), solver="sgd", learning_rate_init=alpha, batch_size=len(y), momentum=0, alpha=0)
    model.partial_fit(X, y, classes=[0, 1])  # creates the model's weight arrays
    model.coefs_[0][:, 0], model.intercepts_[0][0] = w, b
    model.partial_fit(X, y)
    return model.coefs_[0][:, 0], model.intercepts_[0][0]
