"""Check the conditioning of the exact fit: reject redundant columns, and orthogonalise nearly redundant ones."""

import math
import sys
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.linalg import compute_r_factor, compute_total_gram, is_well_conditioned
from logreg_core.objective import Objective
from logreg_core.scaling import Scaler
from logreg_core.solvers.collinearity import CollinearityError, find_redundant_columns
from logreg_core.solvers.extreme_values import equilibrate_blocks
from logreg_core.solvers.newton import Point

MAX_NEGLIGIBLE_ROUNDING = 1e-5  # a column whose variation has more relative rounding error gets the exact check

_VALUE_ROUNDING = 4 * sys.float_info.epsilon  # the relative error of a stored value
_MIN_MARGIN_ROUNDING = 1e-12
_MIN_FLOAT32_COLUMNS = 100
# Ratios of the smallest eigenvalue to the trace, above which:
_FLOAT32_RATIO = 1e-5  # single precision is enough for the moments
_INDEPENDENCE_RATIO = 1e-6  # the columns are clearly independent. It is divided by √(n + 1)
_L1_INDEPENDENCE_RATIO = 1e-12  # the columns that an L1 fit uses are independent
_L1_TIE_TOLERANCE = 1e-6  # a zero weight whose gradient is this close to its penalty, relatively, could become nonzero


class Conditioning(NamedTuple):
    """The coordinates in which Newton's method works."""

    basis: Floats | None  # theta in scaled units = basis @ theta in these coordinates. None is the identity
    rounding_error: float  # the relative size below which a margin is treated as 0


def compute_moments(objective: Objective, is_wide: bool) -> Floats:
    """Return Σ a aᵀ over the signed rows.

    It only guides the steps and shows that the columns are independent, so wide data may use single precision.
    """
    if is_wide and objective.n > _MIN_FLOAT32_COLUMNS:
        moments = compute_total_gram(objective.blocks, lambda A: A.astype(np.float32)).astype(np.float64)
        if is_well_conditioned(moments, _FLOAT32_RATIO):
            return moments
    return compute_total_gram(objective.blocks)


def condition_columns(
    objective: Objective, sample: Objective | None, moments: Floats, scaler: Scaler, case_count: int
) -> Conditioning:
    """If the columns are nearly redundant, orthogonalise those of `objective` and `sample` in place.

    Args:
        objective: An unpenalised objective.
        sample: A subsample of its rows, or None.
        moments: Σ a aᵀ over `sample`, or over all the rows if there is none.
        scaler: The scaling that was applied to the rows.
        case_count: The number of cases, for the error message.

    Returns:
        The coordinates that the rows are now in.

    Raises:
        CollinearityError: Some columns are redundant.
    """
    n = objective.n
    rounding_errors = np.abs(scaler.centre) / scaler.scale * _VALUE_ROUNDING
    max_rounding = max(rounding_errors.tolist(), default=0.0)
    # Columns that are clearly independent in a sample of the rows are independent in all of them.
    if is_well_conditioned(moments, _INDEPENDENCE_RATIO / math.sqrt(n + 1)) and max_rounding < MAX_NEGLIGIBLE_ROUNDING:
        return Conditioning(None, _MIN_MARGIN_ROUNDING + max_rounding)

    R = compute_r_factor(objective.blocks, n + 1) / math.sqrt(objective.row_count)
    norms = np.linalg.norm(R, axis=0)[:n]
    if redundant := find_redundant_columns(R, rounding_errors / np.where(norms > 0, norms, math.inf)):
        raise CollinearityError(redundant, max(objective.row_count, case_count), n)
    # Orthogonalise in reverse order, so that the last coordinate stays a pure intercept.
    basis = np.linalg.inv(compute_r_factor([R.T[::-1]], n + 1))[::-1, ::-1].astype(np.float64)
    for A in objective.blocks + (sample.blocks if sample else []):
        A[:] = basis.T @ A
    amplified_rounding = (_VALUE_ROUNDING + max_rounding) * float(np.linalg.norm(basis))
    return Conditioning(basis, _MIN_MARGIN_ROUNDING + amplified_rounding)


def compute_l1_hessian(objective: Objective, point: Point, optimum: Floats) -> Floats:
    """Return the Hessian of `point`, without the cross terms of the weights that L1 holds at 0 in `optimum`.

    Raises:
        CollinearityError: Dependent columns could exchange weight at no cost, so the optimum is not unique.
    """
    assert objective.l1_strengths is not None
    is_active = (optimum != 0) | (objective.l1_strengths == 0)
    is_tied = np.abs(point.gradient) > (1 - _L1_TIE_TOLERANCE) * objective.l1_strengths
    (used,) = (is_active | is_tied).nonzero()
    used_hessian = point.hessian.take(used, 0).take(used, 1)
    if not objective.has_l2 and not is_well_conditioned(used_hessian, _L1_INDEPENDENCE_RATIO):
        R = compute_r_factor(equilibrate_blocks([A[used] for A in objective.blocks]), len(used))
        if found := find_redundant_columns(R, np.zeros(len(used) - 1)):
            redundant = {int(used[j]): tuple(used[list(sources)].tolist()) for j, sources in found.items()}
            raise CollinearityError(redundant, objective.row_count, objective.n)
    hessian: Floats = point.hessian * is_active * is_active[:, None]
    np.fill_diagonal(hessian, point.hessian.diagonal())
    return hessian
