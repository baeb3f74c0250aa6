"""Gradient descent. The first function is the lecture's loop, with the update θ := θ − α ∇J."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Floats
from logreg_core.learning_rate import choose_default_learning_rate, warn_if_diverged
from logreg_core.objective import MiniBatchEstimator, Objective
from logreg_core.optimizers import BATCH_DESCENT, MiniBatch, Optimizer, StatefulOptimizer, get_optimizer
from logreg_core.run import Iterate, ProgressCallback, Run, record_run
from logreg_core.validation import validate_integer, validate_parameters


def _generate_plain_iterates(
    objective: Objective, evaluator: Objective | MiniBatchEstimator, theta: Floats, learning_rate: Floats
) -> Iterator[Iterate]:
    """Yield theta and the total cost m·J without end, with the update of batch or mini-batch descent.

    `evaluator` returns sums over the m cases, so dividing by m gives the gradient of the mean cost J.
    """
    m = np.array(objective.m, dtype=float)
    while True:
        total_cost, total_gradient = evaluator.compute_totals(theta)
        yield theta, total_cost
        gradient = total_gradient / m
        theta = theta - learning_rate * gradient
        if objective.l1_strengths is not None:
            theta = objective.apply_soft_threshold(theta, learning_rate)


def _generate_stateful_iterates[State](
    objective: Objective, optimizer: StatefulOptimizer[State], theta: Floats, learning_rate: float
) -> Iterator[Iterate]:
    """Yield theta and the total cost m·J without end, with the update of momentum, Adam or Newton's method."""
    m = np.array(objective.m, dtype=float)
    state = optimizer.create_state(objective)
    while True:
        total_cost, total_gradient = objective.compute_totals(theta)
        yield theta, total_cost
        gradient = total_gradient / m
        theta, state = optimizer.update_parameters(objective, theta, gradient, learning_rate, state)


def generate_descent_iterates(
    objective: Objective, theta: Floats, learning_rate: float, optimizer: Optimizer
) -> Iterator[Iterate]:
    """Yield theta and the total cost m·J at the start, and then after each update, without end."""
    if isinstance(optimizer, StatefulOptimizer):
        return _generate_stateful_iterates(objective, optimizer, theta, learning_rate)
    evaluator: Objective | MiniBatchEstimator = objective
    if isinstance(optimizer, MiniBatch):
        evaluator = MiniBatchEstimator(objective, optimizer.generate_batches(objective.row_count))
    # Scalars enter the loop as arrays, because numpy would convert a Python number again at every iteration.
    return _generate_plain_iterates(objective, evaluator, theta, np.array(learning_rate, dtype=float))


def run_descent(
    objective: Objective,
    theta: Floats,
    learning_rate: float,
    iterations: int,
    callback: ProgressCallback | None = None,
    optimizer: Optimizer = BATCH_DESCENT,
) -> Run:
    """Run `iterations` updates from theta, or fewer if the cost overflows or `callback` stops the run."""
    if not 0 < learning_rate < math.inf:
        raise ValueError(f"learning_rate must be a finite number above 0, not {learning_rate}.")
    iterations = validate_integer(iterations, "iterations")
    iterates = generate_descent_iterates(objective, theta, learning_rate, optimizer)
    return record_run(objective, optimizer, learning_rate, iterates, iterations, callback)


def gradient_descent(
    X: ArrayLike,
    y: ArrayLike,
    learning_rate: float | None = None,
    iterations: int = 1000,
    w: ArrayLike | None = None,
    b: float = 0.0,
    *,
    l2: float = 0.0,
    l1: float = 0.0,
    weights: ArrayLike | None = None,
    solver: str = BATCH_DESCENT.name,
    batch_size: int = MiniBatch.batch_size,
    seed: int = MiniBatch.seed,
) -> Run:
    """Minimise the cost J by repeating w := w − α ∂J/∂w and b := b − α ∂J/∂b, simultaneously.

    Args:
        X: Features, of shape (m, n). They are used as given: see `fit_scaler`.
        y: Labels, 0 or 1, of shape (m,).
        learning_rate: α. The default is 0.1 or the largest safe rate for these data, whichever is smaller.
        iterations: The number of updates.
        w: The initial feature weights, of shape (n,). The default is zeros.
        b: The initial bias.
        l2: The strength of the penalty (l2/2m) Σ w².
        l1: The strength of the penalty (l1/m) Σ |w|.
        weights: The number of cases that each row represents, of shape (m,).
        solver: The update rule: "descent", "minibatch", "momentum", "adam" or "newton".
        batch_size: The number of rows per update, for "minibatch".
        seed: The seed of the row order, for "minibatch".

    Returns:
        The final w and b, with the history of the cost and the parameters.

    Raises:
        ValueError: An argument has the wrong shape or an invalid value.

    Warns:
        DivergenceWarning: The run diverged at a `learning_rate` that the caller gave.
    """
    objective = Objective.from_data(X, y, l2, weights, l1)
    batch_size = validate_integer(batch_size, "batch_size", minimum=1)
    optimizer = get_optimizer(solver, batch_size, validate_integer(seed, "seed"))
    theta = np.append(*validate_parameters(w, b, objective.n))
    if learning_rate is None:
        default_rate = choose_default_learning_rate(objective, optimizer)
        return run_descent(objective, theta, default_rate, iterations, optimizer=optimizer)
    run = run_descent(objective, theta, learning_rate, iterations, optimizer=optimizer)
    warn_if_diverged(run, objective)
    return run
