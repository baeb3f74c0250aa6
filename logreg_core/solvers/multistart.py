"""Random starting points for finding the local minima of Firth's cost F.

By the Cauchy–Binet formula, det I is a sum over the subsets of p rows, p being the parameter count. Were one subset
alone in that sum, F would be convex: the plain cost with half a case of each class added to those rows. Local minima
arise where different subsets dominate, so each start is the optimum for a random subset of rows near the boundary.
"""

from typing import override

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.cancellation import check_cancellation
from logreg_core.linalg import solve_stacked
from logreg_core.model import sigmoid
from logreg_core.solvers.exact import Fit
from logreg_core.solvers.firth_objective import FirthObjective
from logreg_core.solvers.newton_loop import NewtonMethod, run_newton

_MIN_LOSS_PER_PARAMETER = 5.0  # with a smaller total loss, the penalty is dominant
_MIN_STARTS = 8
_MAX_STARTS = 128
_SEARCH_NANOSECONDS = 3e9  # estimated work, not elapsed time, so that results are the same on any machine
_NEWTON_STEPS = 14
_BACKGROUND_LEVERAGE = 1e-3  # shared among all the rows, it keeps the optimum finite if a subset is singular
_MAX_SCALE = 8.0  # of a start. Under separation, the bounds of an interval lie at several times the fitted weights


def is_penalty_dominant(fit: Fit, case_count: float) -> bool:
    """Return whether the total loss is so small that the penalty shapes F as much as the rows, as under separation."""
    return fit.cost * case_count < _MIN_LOSS_PER_PARAMETER * len(fit.theta)


def estimate_minimisation_nanoseconds(row_count: int, term_count: int) -> float:
    """Return the approximate work of minimising F from one start."""
    return row_count * (200 + 30 * term_count + term_count**2)


def count_starts(fit: Fit, row_count: int) -> int:
    """Return the number of random starts that the work budget allows for each interval bound or test of `fit`."""
    point_count = 3 * len(fit.theta)  # two bounds and one test for each parameter
    affordable = _SEARCH_NANOSECONDS / point_count / estimate_minimisation_nanoseconds(row_count, len(fit.w))
    return int(min(max(affordable, _MIN_STARTS), _MAX_STARTS))


class _FixedLeverageNewton(NewtonMethod[Floats, Floats]):
    """A fixed number of full Newton steps for a stack of thetas, each with its own constant leverages."""

    max_iterations = _NEWTON_STEPS

    def __init__(self, A: Floats, counts: Floats | float, leverages: Floats) -> None:
        self._block = A
        self._counts = counts
        self._leverages = leverages

    @override
    def compute_direction(self, point: Floats, iteration: int) -> Floats:
        check_cancellation()
        A = self._block
        residuals = sigmoid(np.nan_to_num(point @ A))
        gradients = (self._counts * residuals + self._leverages * (residuals - 0.5)) @ A.T
        variances = (self._counts + self._leverages) * residuals * (1 - residuals)
        hessians = np.array([(A * row_variances) @ A.T for row_variances in variances])
        return solve_stacked(hessians, gradients[..., None])[..., 0]

    @override
    def has_converged(self, point: Floats, step: Floats, iteration: int) -> bool:
        return False  # a start need not be accurate

    @override
    def search_step_size(self, point: Floats, step: Floats, iteration: int) -> Floats:
        return point - step


@np.errstate(all="ignore")
def sample_starts(objective: FirthObjective, optimum: Floats, start_count: int, seed: int) -> Floats:
    """Return up to `start_count` thetas, as rows, in the coordinates of `objective`.

    `optimum` is Firth's fit in those coordinates, in which its covariance must be the identity.
    """
    rng = np.random.default_rng(seed)
    A = np.hstack(objective.unpenalised.blocks)
    parameter_count, row_count = A.shape
    # Gumbel top-k sampling without replacement, in proportion to leverage, with √(f(1 − f)) in place of f(1 − f).
    log_probabilities = np.log(np.square(A).sum(axis=0)) - np.abs(optimum @ A) / 2
    keys = rng.gumbel(size=(start_count, row_count)) + log_probabilities
    is_selected = keys >= np.partition(keys, -parameter_count)[:, -parameter_count, None]
    leverages = is_selected + _BACKGROUND_LEVERAGE / row_count

    weights = objective.unpenalised.weights
    method = _FixedLeverageNewton(A, 1.0 if weights is None else weights, leverages)
    thetas, last_steps, _ = run_newton(method, np.zeros((start_count, parameter_count)))
    starts = (thetas - last_steps) * _MAX_SCALE ** rng.random((start_count, 1))
    return np.asarray(starts[np.isfinite(objective.evaluate(starts).total)])
