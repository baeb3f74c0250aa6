"""Express one model's columns in terms of another's, to test whether the models are nested and how they differ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats, Ints, compute_column_norms, split_row_blocks
from logreg_core.linalg import compute_r_factor
from logreg_core.scaling import Scaler, fit_robust_scaler, fit_scaler

_RANK_TOLERANCE = 1e-6  # a smaller component of a standardised column is rounding error
_MIN_CHOLESKY_EIGENVALUE = 1e-6  # below this, the moments have lost too many digits, and QR is used instead
_MAX_ROW_DISTANCE = 100  # in robust scales. A row with a more distant value is scaled down to this
_MAX_ROW_SHRINKAGE = 1e150  # so that its inverse square does not underflow


def compute_moment_factor(X: Floats, weights: Floats | None = None) -> tuple[Floats, Scaler]:
    """Return a triangular factor of X's second moments, and the scaler that standardises X.

    The factor R has shape (n + 1, n + 1). Rᵀ R holds the mean products of a column of ones, which comes first, and the
    standardised columns.
    """
    m, n = X.shape
    root_weights = np.sqrt(np.full(m, 1 / m) if weights is None else weights / weights.sum())

    def generate_blocks(scaler: Scaler) -> Iterator[Floats]:
        for rows in split_row_blocks(m, n):
            A = np.empty((n + 1, rows.stop - rows.start))
            A[0] = root_weights[rows]
            A[1:] = X[rows].T
            A[1:] -= scaler.centre[:, None]
            A[1:] /= scaler.scale[:, None]
            A[1:] *= A[0]
            yield A

    robust = fit_robust_scaler(X)
    with np.errstate(all="ignore"):
        moments = sum((A.dot(A.T) for A in generate_blocks(robust)), np.zeros((n + 1, n + 1)))
        norms = np.sqrt(moments.diagonal())
        moments /= norms * norms[:, None]
    if not (np.isfinite(moments).all() and np.linalg.eigvalsh(moments)[0] > _MIN_CHOLESKY_EIGENVALUE):
        scaler = fit_scaler(X, weights=weights)
        return compute_r_factor(generate_blocks(scaler), n + 1), scaler
    # The factor of the robustly scaled columns gives their means and deviations, and so standardises itself.
    R = np.linalg.cholesky(moments).T * norms
    means = R[0, 1:].copy()
    deviations = compute_column_norms(R[1:, 1:])
    R[0, 1:] = 0
    R[1:, 1:] /= deviations
    return R, Scaler(robust.centre + means * robust.scale, deviations * robust.scale)


def _compute_orthogonal_complement(vectors: Floats) -> Floats:
    """Return orthonormal rows orthogonal to the rows of `vectors`, whose norms are about 1 or else rounding error."""
    if not len(vectors):
        return np.eye(vectors.shape[1])
    _, singular_values, directions = np.linalg.svd(vectors)
    rank = np.count_nonzero(singular_values > _RANK_TOLERANCE)
    return np.asarray(directions[rank:])


@dataclass(frozen=True, eq=False)
class ColumnSpace:
    """The least-squares expression of some other columns in terms of X's columns, all standardised."""

    coefficients: Floats  # a row for each of the other columns
    scale: Floats  # the standard deviations of X's columns
    contains_all: bool  # whether X and the intercept reproduce all the other columns exactly

    @classmethod
    def from_columns(cls, X: Floats, others: Floats) -> ColumnSpace:
        """Regress the columns of `others` on those of X, which must be linearly independent."""
        n = X.shape[1]
        if not others.shape[1]:
            return cls(np.empty((0, n)), np.ones(n), contains_all=True)
        combined = np.hstack([X, others])
        # Scaling a row down changes no relation between columns, and stops an extreme value from dominating the rest.
        row_distances = np.abs(fit_robust_scaler(combined).apply(combined)).max(axis=1)
        shrinkage = np.maximum(row_distances / _MAX_ROW_DISTANCE, 1).clip(max=_MAX_ROW_SHRINKAGE)
        R, scaler = compute_moment_factor(combined, shrinkage**-2)
        solution = np.linalg.lstsq(R[: n + 1, : n + 1], R[: n + 1, n + 1 :])[0]
        contains_all = bool(np.abs(R[n + 1 :]).max() < _RANK_TOLERANCE)
        return cls(np.asarray(solution[1:].T), scaler.scale[:n], contains_all)

    def build_hypothesis(self, removed: Ints, substitutes: Ints) -> Floats:
        """Return the hypothesis that X's columns `removed` can be replaced by the other columns `substitutes`.

        It is the matrix L of L @ theta = 0, with a row per degree of freedom, and none if nothing would be lost.
        """
        lost_directions = _compute_orthogonal_complement(self.coefficients[np.ix_(substitutes, removed)])
        hypothesis = np.zeros((len(lost_directions), len(self.scale) + 1))
        hypothesis[:, removed] = lost_directions * self.scale[removed]
        return hypothesis
