"""The default learning rate of `gradient_descent`, and its warning about a rate that diverges."""

import warnings

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.convergence import find_cost_increases, has_net_cost_increase
from logreg_core.linalg import compute_gram
from logreg_core.objective import Objective
from logreg_core.optimizers import Optimizer
from logreg_core.run import Run

MAX_DEFAULT_LEARNING_RATE = 0.1
_MIN_WINDOW = 10  # iterations. Momentum's transient oscillation in the cost decays to about a third in this many


class DivergenceWarning(RuntimeWarning):
    """The cost grew or kept oscillating, because `learning_rate` is too high for the data."""


def choose_default_learning_rate(objective: Objective, optimizer: Optimizer) -> float:
    """Return `MAX_DEFAULT_LEARNING_RATE` or the largest safe rate, whichever is smaller.

    Raise ValueError if the curvature overflows, so that no rate is safe.
    """
    safe_rate = _compute_safe_rate(objective, optimizer)
    if not safe_rate:
        raise ValueError("X is too large for any learning_rate to be safe. Scale it with fit_scaler.")
    return min(MAX_DEFAULT_LEARNING_RATE, safe_rate)


def warn_if_diverged(run: Run, objective: Objective) -> None:
    """Issue a `DivergenceWarning`, attributed to the caller of `gradient_descent`, if `run` diverged."""
    symptom = _describe_divergence(run)
    if symptom is None:
        return
    safe_rate = _compute_safe_rate(objective, run.optimizer)
    if run.learning_rate > safe_rate:  # at a safe rate, a rising cost is mini-batch noise or momentum's transient
        fix = f"Use a rate of at most {safe_rate:.3g}, or scale X" if safe_rate else "Scale X"
        message = f"learning_rate={run.learning_rate:g} is too high: {symptom}. {fix} with fit_scaler."
        warnings.warn(message, DivergenceWarning, stacklevel=3)


def _describe_divergence(run: Run) -> str | None:
    """Return the symptom of divergence that `run` shows, or None."""
    if run.overflowed:
        return f"the cost overflowed after {run.iterations} iterations"
    if has_net_cost_increase(run):
        return f"the cost rose from {run.costs[0]:.3g} to {run.costs[-1]:.3g}"
    if not run.optimizer.is_noisy and _has_sustained_oscillation(run.costs):
        return f"the cost is still oscillating after {run.iterations} iterations"
    return None


def _has_sustained_oscillation(costs: Floats) -> bool:
    """Return whether the cost rises in the last quarter of the run, by at least half as much as in the third."""
    window = len(costs) // 4
    if window < _MIN_WINDOW or not len(find_cost_increases(costs[-window:])):
        return False
    earlier_rise, later_rise = np.diff(costs[-2 * window :].reshape(2, window)).max(axis=1)
    return bool(later_rise >= earlier_rise / 2)


@np.errstate(all="ignore")
def _compute_safe_rate(objective: Objective, optimizer: Optimizer) -> float:
    """Return the largest safe rate, or 0 if the curvature overflows."""
    if objective.row_count > objective.n:
        matrix = objective.compute_hessian(np.zeros(objective.n + 1))
    else:  # AᵀA is smaller than the Hessian's A Aᵀ, and has the same nonzero eigenvalues
        A = np.hstack(objective.blocks)
        if objective.weights is not None:
            A *= np.sqrt(objective.weights)
        penalty_bound = objective.l2_strengths.max() * np.eye(objective.row_count)
        matrix = (compute_gram(A.T) / 4 + penalty_bound) / objective.m
    if not np.isfinite(matrix).all():
        return 0.0
    return optimizer.compute_max_safe_rate(np.linalg.eigvalsh(matrix))
