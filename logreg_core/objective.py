"""The cost J and its derivatives, as defined in model.py but arranged for speed. Every solver uses this module.

Give each row the sign s = 1 − 2y, and call a = s·(x, 1) the signed row and u = theta·a its signed logit. Then

    loss = log(1 + e^u)        (f − y)(x, 1) = g(u) a        f(1 − f) = g(u) g(−u)

so the labels drop out, and one exponential per row gives the cost, the gradient and the Hessian.

A "total" is a sum over the cases rather than a mean: m·J, m·∇J or m·∇²J.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Bools, Floats, Ints, split_row_blocks
from logreg_core.linalg import compute_gram, compute_total_gram, partition_blocks
from logreg_core.model import sigmoid, softplus
from logreg_core.parallel import map_parallel
from logreg_core.scaling import Scaler
from logreg_core.validation import validate_penalty, validate_weighted_data

type _WeightedBlock = tuple[Floats, Floats | None]  # signed rows, and their weights if they have any

_MAX_BLOCK_CELLS = 420_000  # on larger blocks BLAS starts its own threads, which are very slow on a busy machine
# Wide data up to this size stays in one block. A pass over it is so quick that handing half to a thread costs more.
_MIN_WIDE_COLUMNS = 100
_MAX_UNSPLIT_WIDE_CELLS = 2_000_000
_MIN_ACCURATE_LOSS = 0.001  # below this mean loss, 1 + e^u has rounded away digits of the loss
_LOG_GROUP_ROWS = 16  # rows that share one logarithm
_MIN_ROWS_TO_GROUP = 1024  # with fewer rows, the extra numpy calls cost more than the logarithms
# On small data, numpy's overhead per call dominates a descent step. These constants reduce it.
_ONE = np.array(1.0)  # a Python float would be converted on every call
_ONES = np.ones(_MIN_ROWS_TO_GROUP)  # a dot product with ones is faster than `sum`


def build_signed_blocks(
    X: Floats, y: Floats, scaler: Scaler | None = None, max_block_cells: int = _MAX_BLOCK_CELLS
) -> list[Floats]:
    """Return the signed rows a = s·(x, 1), after any `scaler`, as cache-sized blocks of shape (n + 1, rows)."""
    m, n = X.shape
    # The operating system serves one large allocation in huge pages, which cause far fewer page faults.
    buffer = np.empty((n + 1) * m)

    def build_block(rows: slice) -> Floats:
        A = buffer[(n + 1) * rows.start : (n + 1) * rows.stop].reshape(n + 1, -1)
        signs = np.subtract(1, 2 * y[rows], out=A[n])
        for part in split_row_blocks(len(signs), n):  # a transpose is fast only within the smaller cache
            features = A[:n, part]
            features[:] = X[rows][part].T
            if scaler:
                features -= scaler.centre[:, None]
                features /= scaler.scale[:, None]
            features *= signs[part]
        return A

    return map_parallel(build_block, split_row_blocks(m, n, max_block_cells))


def compute_root_variance(u: Floats) -> Floats:
    """Return √(f(1 − f)) for f = g(u). It stays in range where its square would underflow."""
    root_odds = np.exp(-0.5 * np.abs(u))
    root_variance: Floats = root_odds / (1 + root_odds * root_odds)
    return root_variance


def _sum_logarithms(values: Floats) -> float:
    """Return Σ log(values) as the sum of the logarithms of a few products, which may overflow to infinity."""
    remainder = len(values) % _LOG_GROUP_ROWS
    products = np.multiply.reduce(values[remainder:].reshape(_LOG_GROUP_ROWS, -1))
    if remainder:
        products[:remainder] *= values[:remainder]
    return float(np.log(products).sum())


def _compute_block_totals(block: _WeightedBlock, theta: Floats, hessian: Floats | None) -> tuple[float, Floats]:
    """Return one block's total loss and its gradient, and add its Hessian to `hessian` if that is given."""
    A, weights = block
    u = theta.dot(A)
    exp_u = np.exp(u)
    denominators = exp_u + _ONE
    row_count = len(u)
    case_count = row_count if weights is None else weights.sum()
    if weights is not None:
        total = float(np.add.reduce(np.log(denominators) * weights))
    elif row_count < _MIN_ROWS_TO_GROUP:
        total = float(np.log(denominators).dot(_ONES[:row_count]))
    else:
        total = _sum_logarithms(denominators)

    if _MIN_ACCURATE_LOSS * case_count < total < math.inf:
        residuals = np.divide(exp_u, denominators, exp_u)  # in place
    else:  # overflow or rounding has spoiled the total, so use the slower, stable formulas
        u = np.nan_to_num(u, nan=math.inf, posinf=math.inf)
        total = float(np.sum(softplus(u) * (1.0 if weights is None else weights)))
        residuals = sigmoid(u)
    if weights is not None:
        residuals *= weights
    if hessian is not None:
        hessian += compute_gram(A * np.sqrt(residuals / denominators))
    return total, A.dot(residuals)


def _compute_block_gradient(theta: Floats, block: _WeightedBlock) -> Floats:
    """Return the gradient of one block's total loss. It is NaN if e^u overflows."""
    A, weights = block
    exp_u = np.exp(theta.dot(A))
    residuals = np.divide(exp_u, exp_u + _ONE, exp_u)  # in place
    gradient: Floats = A.dot(residuals if weights is None else residuals * weights)
    return gradient


def _compute_partition_totals(
    theta: Floats, with_hessian: bool, blocks: Sequence[_WeightedBlock]
) -> tuple[float, Floats, Floats | None]:
    """Return the total loss of `blocks`, its gradient, and its Hessian if `with_hessian` is true or else None."""
    hessian = np.zeros((len(theta), len(theta))) if with_hessian else None
    totals, gradients = zip(*(_compute_block_totals(block, theta, hessian) for block in blocks), strict=True)
    return sum(totals), np.add.reduce(gradients), hessian


class Objective:
    """The cost J(theta) = mean loss + Σ l2_j w_j² / (2m) + Σ l1_j |w_j| / m, on one set of rows.

    The L1 term has no derivative at 0, so it is in neither the gradient nor the Hessian. A solver applies it with
    `apply_soft_threshold`. The methods that return totals expect and handle overflow, so call them under
    `np.errstate(all="ignore")`.

    Attributes:
        blocks: The signed rows, from `build_signed_blocks`.
        weights: The positive number of cases that each row represents, or None for one each.
        block_weights: The same weights, split like `blocks`.
        m: The number of cases, which is `row_count` if there are no weights.
        n: The number of features.
        l2_strengths: The L2 strength of each parameter, of shape (n + 1,). That of b is 0.
        l1_strengths: The same for L1, or None if there is no L1 penalty.
    """

    def __init__(
        self, blocks: list[Floats], l2: float | Floats = 0.0, weights: Floats | None = None, l1: float | Floats = 0.0
    ) -> None:
        self.blocks = blocks
        self.weights = weights
        self.block_weights = [None] * len(blocks) if weights is None else self.split_by_block(weights)
        self.row_count = sum(A.shape[1] for A in blocks)
        self.m = self.row_count if weights is None else float(weights.sum())
        self.n = len(blocks[0]) - 1

        self.l2_strengths = self._expand_strengths(l2)
        l1_strengths = self._expand_strengths(l1)
        self.l1_strengths = l1_strengths if np.count_nonzero(l1_strengths) else None
        self.has_l2 = bool(np.count_nonzero(self.l2_strengths))
        self.is_penalised = self.has_l2 or self.l1_strengths is not None

        self._weighted_blocks = list(zip(blocks, self.block_weights, strict=True))
        self._single_block = self._weighted_blocks[0] if len(blocks) == 1 else None

    @classmethod
    def from_data(
        cls, X: ArrayLike, y: ArrayLike, l2: float = 0.0, weights: ArrayLike | None = None, l1: float = 0.0
    ) -> Objective:
        """Validate the arguments, and return the objective of the rows as given, without scaling."""
        X, y, weights = validate_weighted_data(X, y, weights)
        is_unsplit = X.shape[1] >= _MIN_WIDE_COLUMNS and X.size <= _MAX_UNSPLIT_WIDE_CELLS
        blocks = build_signed_blocks(X, y, max_block_cells=2 * X.size if is_unsplit else _MAX_BLOCK_CELLS)
        return cls(blocks, validate_penalty(l2, "l2"), weights, validate_penalty(l1, "l1"))

    def _expand_strengths(self, strength: float | Floats) -> Floats:
        """Return a penalty strength for each parameter, with 0 for b."""
        strengths = np.zeros(self.n + 1)
        strengths[:-1] = strength
        return strengths

    def split_by_block(self, values: Floats) -> list[Floats]:
        """Split `values`, which has one entry per row, at the boundaries of the blocks."""
        return np.split(values, np.cumsum([A.shape[1] for A in self.blocks[:-1]], dtype=np.intp))

    def select_rows(self, masks: list[Bools]) -> Objective:
        """Return the objective of the rows that `masks` mark in each block. It keeps only the L2 penalty."""
        blocks = [A[:, mask] for A, mask in zip(self.blocks, masks, strict=True)]
        weights = None if self.weights is None else self.weights[np.hstack(masks)]
        return Objective(blocks, self.l2_strengths[:-1], weights)

    def compute_totals(self, theta: Floats, hessian: Floats | None = None) -> tuple[float, Floats]:
        """Return m·J and m·∇J at theta. If `hessian` is given, add m·∇²J to it in place."""
        if self._single_block:
            total, gradient = _compute_block_totals(self._single_block, theta, hessian)
        else:
            total, gradient = self._compute_totals_in_parallel(theta, hessian)
        if self.is_penalised:
            return self.add_penalties(theta, total, gradient, hessian)
        return total, gradient

    def _compute_totals_in_parallel(self, theta: Floats, hessian: Floats | None) -> tuple[float, Floats]:
        """Return the unpenalised total loss and its gradient over all blocks, and add its Hessian to any `hessian`."""
        compute_partition = partial(_compute_partition_totals, theta, hessian is not None)
        results = map_parallel(compute_partition, partition_blocks(self._weighted_blocks))
        totals, gradients, hessians = zip(*results, strict=True)
        if hessian is not None:
            hessian += sum(hessians)
        return sum(totals), np.add.reduce(gradients)

    def compute_totals_with_hessian(self, theta: Floats) -> tuple[float, Floats, Floats]:
        """Return m·J, m·∇J and m·∇²J at theta."""
        hessian = np.zeros((len(theta), len(theta)))
        total, gradient = self.compute_totals(theta, hessian)
        return total, gradient, hessian

    def compute_total_gradient(self, theta: Floats) -> Floats:
        """Return m·∇J alone, which needs no logarithm. It is NaN if e^u overflows on a misclassified row."""
        if self._single_block:
            gradient = _compute_block_gradient(theta, self._single_block)
        else:
            gradient = np.add.reduce(map_parallel(partial(_compute_block_gradient, theta), self._weighted_blocks))
        return gradient + self.l2_strengths * theta if self.has_l2 else gradient

    def add_penalties(
        self, theta: Floats, total: float, gradient: Floats, hessian: Floats | None = None
    ) -> tuple[float, Floats]:
        """Return the total loss and its gradient with the penalties added. Any `hessian` is updated in place."""
        if self.l1_strengths is not None:
            total += float(self.l1_strengths.dot(np.abs(theta)))
        if not self.has_l2:
            return total, gradient
        if hessian is not None:
            hessian += np.diag(self.l2_strengths)
        l2_gradient = self.l2_strengths * theta
        return total + 0.5 * float(l2_gradient.dot(theta)), gradient + l2_gradient

    @cached_property
    def _l1_strengths_per_case(self) -> Floats:
        assert self.l1_strengths is not None
        return self.l1_strengths / self.m

    def apply_soft_threshold(self, theta: Floats, learning_rate: float | Floats) -> Floats:
        """Apply the L1 penalty's part of a descent step: move each weight α·l1/m towards 0, but not past it."""
        if self.l1_strengths is None:
            return theta
        thresholds = learning_rate * self._l1_strengths_per_case
        result: Floats = theta - np.minimum(np.maximum(theta, -thresholds), thresholds)
        return result

    def compute_cost_and_gradient(self, theta: Floats) -> tuple[float, Floats]:
        """Return J and ∇J at theta."""
        with np.errstate(all="ignore"):
            total, gradient = self.compute_totals(theta)
        return total / self.m, gradient / self.m

    def compute_hessian(self, theta: Floats) -> Floats:
        """Return ∇²J at theta."""
        return self.compute_hessian_from_logits(map_parallel(theta.dot, self.blocks))

    def compute_hessian_from_logits(self, block_logits: list[Floats]) -> Floats:
        """Return ∇²J at the point where each block's rows have the given signed logits."""

        def weight_block(index: int) -> Floats:
            factors = compute_root_variance(block_logits[index])
            weights = self.block_weights[index]
            if weights is not None:
                factors *= np.sqrt(weights)
            return self.blocks[index] * factors

        gram = compute_total_gram(range(len(block_logits)), weight_block)
        return np.asarray((gram + np.diag(self.l2_strengths)) / self.m)

    def compute_max_curvatures(self) -> Floats:
        """Return the ascending eigenvalues of ∇²J at theta = 0, where the cost is most curved."""
        return np.asarray(np.linalg.eigvalsh(self.compute_hessian(np.zeros(self.n + 1))))


class MiniBatchEstimator:
    """Estimates an objective's totals from one batch of rows at a time."""

    def __init__(self, objective: Objective, batches: Iterator[Ints]) -> None:
        self._objective = objective
        self._batches = batches
        # A row-major copy, from which a batch is faster to gather than from the blocks.
        self._signed_rows = np.empty((objective.row_count, objective.n + 1))
        np.concatenate([A.T for A in objective.blocks], out=self._signed_rows)

    def compute_totals(self, theta: Floats) -> tuple[float, Floats]:
        """Consume the next batch, and return its estimates of m·J and m·∇J over all the rows."""
        objective = self._objective
        rows = next(self._batches)
        weights = None if objective.weights is None else objective.weights[rows]
        total, gradient = _compute_block_totals((self._signed_rows.take(rows, 0).T, weights), theta, None)
        scale = objective.row_count / len(rows)
        return objective.add_penalties(theta, scale * total, scale * gradient)
