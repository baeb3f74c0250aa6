"""The model as a lecture defines it: z = w·x + b, f = g(z), the cost J and its gradient.

The solvers use a faster arrangement of the same formulas, in objective.py. Tests check that the two agree.
"""

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Bools, Floats
from logreg_core.validation import (
    validate_case_counts,
    validate_data,
    validate_logits,
    validate_parameters,
    validate_penalty,
)


@np.errstate(over="ignore", under="ignore")  # e^−z may be ∞ or 0, and g is then exactly 0 or 1
def sigmoid(z: ArrayLike) -> Floats:
    """Return g(z) = 1 / (1 + e^−z), to full relative precision in both tails.

    Args:
        z: Logits, of any shape. They may be infinite.

    Returns:
        Probabilities, in the shape of z.

    Raises:
        ValueError: z contains NaN.
    """
    return 1.0 / (1.0 + np.exp(-validate_logits(z)))


def cost(
    X: ArrayLike,
    y: ArrayLike,
    w: ArrayLike,
    b: float,
    *,
    l2: float = 0.0,
    l1: float = 0.0,
    weights: ArrayLike | None = None,
) -> float:
    """Return the cost J: the mean log loss, plus any penalties.

        J = (1/m) Σ [−y log f − (1 − y) log(1 − f)] + (l2/2m) Σ w² + (l1/m) Σ |w|,    where f = g(w·x + b)

    Args:
        X: Features, of shape (m, n).
        y: Labels, 0 or 1, of shape (m,).
        w: Feature weights, of shape (n,).
        b: The bias, which is not penalised.
        l2: The strength of the L2 penalty.
        l1: The strength of the L1 penalty.
        weights: The number of cases that each row represents, of shape (m,). The formula's m is then their sum.

    Raises:
        ValueError: An argument has the wrong shape or an invalid value.
    """
    X, y = validate_data(X, y)
    w, b = validate_parameters(w, b, X.shape[1])
    counts, m = validate_case_counts(weights, len(y))
    losses = counts * compute_row_losses(X @ w + b, y)
    l2_penalty = validate_penalty(l2, "l2") * w @ w / 2
    l1_penalty = validate_penalty(l1, "l1") * np.abs(w).sum()
    return float(losses.sum() + l2_penalty + l1_penalty) / m


def gradient(
    X: ArrayLike, y: ArrayLike, w: ArrayLike, b: float, *, l2: float = 0.0, weights: ArrayLike | None = None
) -> tuple[Floats, float]:
    """Return the gradient of the cost J.

        ∂J/∂w = (1/m) Σ (f − y) x + (l2/m) w
        ∂J/∂b = (1/m) Σ (f − y),    where f = g(w·x + b)

    Args:
        X: Features, of shape (m, n).
        y: Labels, 0 or 1, of shape (m,).
        w: Feature weights, of shape (n,).
        b: The bias.
        l2: The strength of the L2 penalty.
        weights: The number of cases that each row represents, of shape (m,). The formulas' m is then their sum.

    Returns:
        `dj_dw`, of shape (n,), and the scalar `dj_db`.

    Raises:
        ValueError: An argument has the wrong shape or an invalid value.
    """
    X, y = validate_data(X, y)
    w, b = validate_parameters(w, b, X.shape[1])
    counts, m = validate_case_counts(weights, len(y))
    residuals = counts * (sigmoid(X.dot(w) + b) - y)
    dj_dw = (residuals.dot(X) + validate_penalty(l2, "l2") * w) / m
    dj_db = float(residuals.sum()) / m
    return dj_dw, dj_db


def logit(p: ArrayLike) -> Floats:
    """Return log(p / (1 − p)), the inverse of `sigmoid`.

    Args:
        p: Probabilities between 0 and 1, of any shape.

    Returns:
        Logits, in the shape of p.
    """
    p = np.asarray(p, dtype=np.float64)
    z: Floats = np.log(p / (1 - p))
    return z


def is_positive(probabilities: Floats | float, threshold: float) -> Bools:
    """Return the predicted class: positive where the probability is at least `threshold`."""
    return np.asarray(np.greater_equal(probabilities, threshold))


def compute_logits(X: Floats, theta: Floats) -> Floats:
    """Return z = w·x + b for every row: shape (m,) for one theta, or (m, k) for a stack of k."""
    w, b = theta[..., :-1], theta[..., -1]
    # A matrix product may round equal rows differently, and so break the ties that an ROC curve counts.
    products = np.einsum("ij,j->i", X, w) if w.ndim == 1 else X @ w.T
    z: Floats = products + b
    return z


def softplus(u: Floats) -> Floats:
    """Return log(1 + e^u), without overflow."""
    result: Floats = np.maximum(u, 0) + np.log1p(np.exp(-np.abs(u)))
    return result


def compute_row_losses(z: Floats, y: Floats) -> Floats:
    """Return −y log f − (1 − y) log(1 − f) per row, which is log(1 + e^z) for y = 0 and log(1 + e^−z) for y = 1."""
    return softplus((1 - 2 * y) * z)
