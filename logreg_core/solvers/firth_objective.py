"""Firth's cost F = Σ losses − ½ log det I, where I = Σ f(1 − f) x xᵀ is the Fisher information.

The gradient of F equals that of the unpenalised cost on augmented data, in which each row has h/2 more cases of each
class, h being its leverage. The augmented data's Hessian is an upper bound on F's, so Newton's steps with it do not
overshoot near the optimum.

F is evaluated for a stack of k thetas at once, because on small data numpy's overhead per call outweighs the
arithmetic. The number of parameters is p = n + 1.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Floats, Ints, split_row_blocks
from logreg_core.cancellation import check_cancellation
from logreg_core.linalg import solve_stacked
from logreg_core.objective import Objective, build_signed_blocks
from logreg_core.parallel import map_parallel
from logreg_core.scaling import Scaler

_MAX_BLOCK_CELLS = 70_000
_MAX_STACK_CELLS = 4_000_000  # rows × thetas in memory at once
_MAX_OUTER_PRODUCT_CELLS = 16_000_000
_MAX_LOGIT = 600  # e^u stays in range
_INFORMATION_DAMPING = 1e-14  # relative to the diagonal, so that rounding leaves no information matrix singular
_NEGLIGIBLE_LEVERAGE = 0.02  # a row with less adds so little to the Hessian that it may be skipped
_MIN_SKIP_SPEEDUP = 3  # rows are skipped only if that divides their number by more than this


class FirthPoints(NamedTuple):
    """A stack of thetas, with F, its gradient and the upper bound on its Hessian at each."""

    theta: Floats  # (k, p)
    total: Floats  # (k,)
    gradient: Floats  # (k, p)
    hessian: Floats  # (k, p, p)


class _BlockLikelihood(NamedTuple):
    """One block's unpenalised terms, for a stack of thetas."""

    loss: Floats  # (k,)
    information: Floats  # (k, p, p)
    residuals: Floats  # |f − y|, (k, rows)
    variances: Floats  # f(1 − f), (k, rows)


class FirthObjective:
    """Firth's cost on signed rows (see objective.py), in coordinates that keep the information well conditioned.

    Attributes:
        basis: The unit vectors of these coordinates, as rows in original units. So theta @ basis is in those units.
        unpenalised: The ordinary objective of the same rows, in the same coordinates.
        max_stack_size: The most thetas to evaluate at once.
        identity: The identity matrix of shape (p, p).
    """

    def __init__(self, X: Floats, y: Floats, weights: Floats | None, scaler: Scaler, scaled_basis: Floats) -> None:
        """The rows of `scaled_basis` are the unit vectors of the coordinates, in the units of `scaler`."""
        p = len(scaled_basis)
        blocks = [
            scaled_basis.dot(A[:, rows])
            for A in build_signed_blocks(X, y, scaler)
            for rows in split_row_blocks(A.shape[1], p, _MAX_BLOCK_CELLS)
        ]
        self.basis = scaler.to_original(scaled_basis)
        self.unpenalised = Objective(blocks, weights=weights)
        self.max_stack_size = max(1, _MAX_STACK_CELLS // (len(y) + 4 * p * p))
        self.identity = np.eye(p)
        self._damping_factors = 1 + _INFORMATION_DAMPING * self.identity

    def damp_information(self, information: Floats) -> Floats:
        """Return one information matrix, or a stack of them, with a slightly larger diagonal."""
        return information * self._damping_factors

    def evaluate(self, thetas: Floats) -> FirthPoints:
        """Return F and its derivatives at `thetas`, of shape (k, p). F is infinite where I is singular."""
        check_cancellation()
        block_indices = range(len(self.unpenalised.blocks))
        likelihoods = map_parallel(partial(self._compute_block_likelihood, thetas), block_indices)
        losses, informations, _, _ = zip(*likelihoods, strict=True)
        information = self.damp_information(sum(informations[1:], informations[0]))
        covariance = solve_stacked(information, self.identity)
        derivatives = map_parallel(partial(self._compute_block_derivatives, likelihoods, covariance), block_indices)
        gradients, hessian_increments = zip(*derivatives, strict=True)
        sign, log_determinant = np.linalg.slogdet(information)
        total = np.where(sign > 0, sum(losses, log_determinant / -2), np.inf)
        return FirthPoints(thetas, total, sum(gradients[1:], gradients[0]), sum(hessian_increments, information))

    def _compute_block_likelihood(self, thetas: Floats, index: int) -> _BlockLikelihood:
        """Return the unpenalised loss, information, residuals and variances of block `index`, at each of `thetas`."""
        A = self.unpenalised.blocks[index]
        weights = self.unpenalised.block_weights[index]
        # The arrays are large, so each `out` reuses one that is no longer needed.
        u = thetas.dot(A)
        exp_u = np.exp(np.minimum(np.maximum(u, -_MAX_LOGIT), _MAX_LOGIT))
        losses = np.maximum(np.log1p(exp_u), u, out=u)
        denominators = exp_u + 1
        residuals = np.divide(exp_u, denominators, out=exp_u)
        variances = np.divide(residuals, denominators, out=denominators)
        information = _OuterProducts(A, len(thetas)).compute_weighted_sums(_apply_weights(variances, weights))
        loss = np.add.reduce(_apply_weights(losses, weights), axis=1)
        return _BlockLikelihood(loss, information, residuals, variances)

    def _compute_block_derivatives(
        self, likelihoods: list[_BlockLikelihood], covariance: Floats, index: int
    ) -> tuple[Floats, Floats]:
        """Return one block's part of F's gradient, and what its augmented cases add to the information.

        The residuals in `likelihoods[index]` are overwritten.
        """
        A = self.unpenalised.blocks[index]
        weights = self.unpenalised.block_weights[index]
        _, _, residuals, variances = likelihoods[index]
        products = _OuterProducts(A, len(covariance))
        leverages = products.compute_quadratic_forms(covariance)
        leverages *= variances
        residuals += leverages * (residuals - 0.5)
        gradient = _apply_weights(residuals, weights).dot(A.T)

        (influential,) = (np.maximum.reduce(leverages) > _NEGLIGIBLE_LEVERAGE).nonzero()
        added_variances = np.multiply(leverages, _apply_weights(variances, weights), out=leverages)
        if _MIN_SKIP_SPEEDUP * len(influential) < A.shape[1]:
            products = _OuterProducts(A.take(influential, axis=1), len(covariance))
            added_variances = added_variances.take(influential, axis=1)
        return gradient, products.compute_weighted_sums(added_variances)


def _apply_weights(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights


class _TriangleIndices(NamedTuple):
    """The packed storage of a symmetric matrix, which holds the entries on or above the diagonal."""

    rows: Ints  # of each packed entry
    columns: Ints
    packed: Ints  # for each entry of the matrix, its index in the packed storage


@cache
def _build_triangle_indices(p: int) -> _TriangleIndices:
    rows, columns = np.triu_indices(p)
    packed = np.empty((p, p), dtype=np.intp)
    packed[rows, columns] = packed[columns, rows] = np.arange(len(rows))
    return _TriangleIndices(rows, columns, packed)


class _OuterProducts:
    """The matrices a aᵀ of a block's rows. For a large stack they are stored, so that one product serves all thetas."""

    def __init__(self, A: Floats, stack_size: int) -> None:
        self._block = A
        self._packed: Floats | None = None
        p = len(A)
        if stack_size > max(2, p // 4) and A.size * p < _MAX_OUTER_PRODUCT_CELLS:
            self._packed = np.empty((p * (p + 1) // 2, A.shape[1]))
            for j, start in enumerate(_build_triangle_indices(p).packed.diagonal().tolist()):
                np.multiply(A[j:], A[j], out=self._packed[start : start + p - j])

    def compute_weighted_sums(self, weights: Floats) -> Floats:
        """Return Σ weight × a aᵀ, of shape (k, p, p), for `weights` of shape (k, rows)."""
        A = self._block
        p = len(A)
        if self._packed is None:
            weighted = (A * weights[:, None]).reshape(len(weights) * p, -1)
            return np.asarray(weighted.dot(A.T).reshape(-1, p, p))
        return np.asarray(weights.dot(self._packed.T).take(_build_triangle_indices(p).packed, axis=1))

    def compute_quadratic_forms(self, matrices: Floats) -> Floats:
        """Return aᵀ M a, of shape (k, rows), for symmetric `matrices` M of shape (k, p, p)."""
        A = self._block
        p = len(A)
        if self._packed is None:
            transformed = matrices.reshape(-1, p).dot(A).reshape(-1, *A.shape)
            return np.asarray(np.einsum("kpm,pm->km", transformed, A))
        rows, columns, _ = _build_triangle_indices(p)
        multiplicities = np.where(rows == columns, 1.0, 2.0)
        return np.asarray((matrices[:, rows, columns] * multiplicities).dot(self._packed))
