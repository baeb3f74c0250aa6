"""Detect separation, under which no optimum exists.

A row's margin is −u, which is positive when the row is classified correctly. If a direction lowers no margin and raises
at least one, the cost decreases without end along it. Such a separating direction proves that there is no optimum.
"""

from collections.abc import Sequence
from typing import override

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.linalg import compute_r_factor, compute_total_gram
from logreg_core.naming import build_default_names, format_list
from logreg_core.objective import Objective
from logreg_core.solvers.newton import FullNewton, Point, Step, evaluate_point
from logreg_core.solvers.newton_loop import run_newton

_FIRST_CHECK_ITERATION = 7  # most fits converge sooner, and so avoid the cost of the check
_MIN_POSITIVE_MARGIN = 1e-6
_DIVERGING_MARGIN = 5.0  # a row with a larger margin may be diverging
_SETTLED_MARGIN_CHANGE = 0.01  # the other rows have settled once no step changes their margins by more
_PROJECTION_ERROR_FACTOR = 100  # on the rounding error of a row, after its projection onto a null space
_MAX_REDUCED_ROUNDING_ERROR = 1e-8
_FULL_RANK_RATIO = 1e-10  # of the smallest eigenvalue of a Gram matrix to the largest. A higher one proves full rank
# Relative to the largest, a smaller margin gain or weight in a separating direction is rounding error.
_GAIN_TOLERANCE = 1e-9
_WEIGHT_TOLERANCE = 1e-6
_MAX_LISTED_TERMS = 4


class SeparationError(ValueError):
    """No optimum exists, because the features predict some rows perfectly.

    Attributes:
        columns: The indices of the columns involved. It is empty if all the rows are in one class.
        complete: Whether every row is predicted perfectly. Otherwise the separation is quasi-complete.
        row_count: The number of rows that are predicted perfectly, each counted by its weight.
    """

    def __init__(self, columns: tuple[int, ...], complete: bool, row_count: int) -> None:
        super().__init__(columns, complete, row_count)
        self.columns = columns
        self.complete = complete
        self.row_count = row_count

    def describe_cause(self, names: Sequence[str]) -> str:
        """Return a clause, without a full stop, that says which of the columns `names` separate the rows."""
        terms = format_list([names[j] for j in self.columns], max_items=_MAX_LISTED_TERMS)
        if self.complete:
            return f"The classes are completely separated by {terms}"
        subject = f"{self.row_count:,} rows are" if self.row_count > 1 else "One row is"
        return f"{subject} perfectly predicted by {terms} (quasi-complete separation)"

    def describe(self, names: Sequence[str]) -> str:
        """Return the error message, using the given column `names`."""
        if not self.columns:
            return "Every row is in the same class, so no optimum exists: b would grow for ever."
        return f"{self.describe_cause(names)}, so no optimum exists: w grows for ever."

    def __str__(self) -> str:
        return self.describe(build_default_names(max(self.columns, default=0) + 1))


class _SeparationCheckingNewton(FullNewton):
    """Newton's method whose convergence test also stops the run when it finds a separating direction."""

    def __init__(self, objective: Objective, rounding_error: float) -> None:
        super().__init__(objective)
        self._rounding_error = rounding_error
        self.separating_direction: Floats | None = None

    @override
    def has_converged(self, point: Point, step: Step, iteration: int) -> bool:
        if iteration >= _FIRST_CHECK_ITERATION and not self.objective.is_penalised:
            self.separating_direction = find_separating_direction(
                self.objective.blocks, point.theta, step.vector, self._rounding_error
            )
        return self.separating_direction is not None or super().has_converged(point, step, iteration)


def minimise_until_separated(
    objective: Objective, theta: Floats, rounding_error: float
) -> tuple[Point, Floats, Floats | None]:
    """Run Newton's method from theta. Return the last point, the step from it, and any separating direction found.

    `rounding_error` is the relative size below which a margin is treated as 0.
    """
    method = _SeparationCheckingNewton(objective, rounding_error)
    point, step, _ = run_newton(method, evaluate_point(objective, theta))
    return point, step.vector, method.separating_direction


def find_separating_direction(
    blocks: list[Floats], theta: Floats, step: Floats, rounding_error: float
) -> Floats | None:
    """Return a separating direction if Newton's iterate theta and its `step` reveal one, or else None.

    On separated data, Newton's method divides the rows into those whose margins settle and those whose margins
    diverge. A separating direction must lie in the null space of the settled rows. Whether one there separates the
    diverging rows is the same problem in fewer dimensions. It is solved from zero, where their variances do not vanish.
    """
    margins = [-theta.dot(A) for A in blocks]
    if all(margin.min() > _MIN_POSITIVE_MARGIN for margin in margins):
        return theta
    masked_blocks = [(A, margin < _DIVERGING_MARGIN) for A, margin in zip(blocks, margins, strict=True)]
    if any((np.abs(step.dot(A)[is_bounded]) > _SETTLED_MARGIN_CHANGE).any() for A, is_bounded in masked_blocks):
        return None
    null_space = _compute_null_space([A[:, is_bounded] for A, is_bounded in masked_blocks], rounding_error)
    if not len(null_space):
        return None

    diverging_rows = np.hstack([A[:, ~is_bounded] for A, is_bounded in masked_blocks])
    projected = null_space @ diverging_rows
    norms = np.linalg.norm(projected, axis=0)
    errors = _PROJECTION_ERROR_FACTOR * rounding_error * np.linalg.norm(diverging_rows, axis=0)
    is_nonzero = norms > errors
    if not is_nonzero.any():
        return None
    reduced = Objective([projected[:, is_nonzero] / norms[is_nonzero]])
    reduced_error = min(_MAX_REDUCED_ROUNDING_ERROR, float((errors[is_nonzero] / norms[is_nonzero]).max()))
    _, _, direction = minimise_until_separated(reduced, np.zeros(len(null_space)), reduced_error)
    return None if direction is None else direction @ null_space


def _compute_null_space(blocks: list[Floats], rounding_error: float) -> Floats:
    """Return orthonormal directions, as rows, that change the margin of no row in `blocks`."""
    # The Gram matrix keeps only half the digits of a QR factorisation, but is much faster and usually decisive.
    eigenvalues = np.linalg.eigvalsh(compute_total_gram(blocks))
    if eigenvalues[0] > (_FULL_RANK_RATIO + rounding_error**2) * eigenvalues[-1]:
        return np.empty((0, len(eigenvalues)))
    _, singular_values, directions = np.linalg.svd(compute_r_factor(blocks, len(eigenvalues)))
    return np.asarray(directions[singular_values <= rounding_error * singular_values[0]])


def build_separation_error(X: Floats, y: Floats, w: Floats, margin_gains: Floats, counts: Floats) -> SeparationError:
    """Return the error that names the columns behind a separating direction.

    Args:
        X: Features, of shape (m, n).
        y: Labels, of shape (m,).
        w: The direction's feature weights in scaled units, of shape (n,).
        margin_gains: The increase in each row's margin along the direction, of shape (m,).
        counts: The number of cases in each row, of shape (m,).
    """
    is_separated = margin_gains > _GAIN_TOLERANCE * margin_gains.max()
    is_complete = bool(is_separated.all())
    if is_complete:
        positives, negatives = X[y == 1], X[y == 0]
        is_higher = positives.min(axis=0) > negatives.max(axis=0)
        is_lower = positives.max(axis=0) < negatives.min(axis=0)
        separates_alone = is_higher | is_lower
        columns = np.flatnonzero(separates_alone) if separates_alone.any() else np.arange(X.shape[1])
    else:
        columns = np.flatnonzero(np.abs(w) > _WEIGHT_TOLERANCE * np.abs(w).max())
    return SeparationError(tuple(columns.tolist()), is_complete, round(counts[is_separated].sum()))
