"""The influence of single cases on the unpenalised optimum, by Cook's distance."""

from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Floats, split_row_blocks
from logreg_core.model import sigmoid
from logreg_core.objective import build_signed_blocks, compute_root_variance
from logreg_core.parallel import map_parallel
from logreg_core.scaling import fit_robust_scaler
from logreg_core.solvers.exact import Fit


class CaseInfluence(NamedTuple):
    """One entry per row. For a row that counts several cases, it describes one of them."""

    leverages: Floats
    cooks_distances: Floats


@np.errstate(all="ignore")
def compute_case_influence(X: Floats, y: Floats, fit: Fit) -> CaseInfluence:
    """Return each row's leverage h and Cook's distance r² h / (k (1 − h)²), for the unpenalised `fit`.

    r is the Pearson residual, and k the number of parameters.
    """
    scaler = fit_robust_scaler(X)
    theta = scaler.to_scaled(fit.theta)
    whitening = scaler.to_scaled(fit.covariance_factor)

    def measure_block(rows: slice) -> Floats:
        A = np.hstack(build_signed_blocks(X[rows], y[rows], scaler))
        u = theta @ A
        whitened = whitening @ A
        # The variance of z overflows for an extreme row, whose residual and f(1 − f) are then 0.
        z_variances = np.nan_to_num(np.einsum("ij,ij->j", whitened, whitened))
        leverages = compute_root_variance(u) ** 2 * z_variances
        # r² h = (f − y)² × the variance of z, which needs no division by f(1 − f).
        return np.array([leverages, sigmoid(u) ** 2 * z_variances / (len(theta) * (1 - leverages) ** 2)])

    return CaseInfluence(*np.hstack(map_parallel(measure_block, split_row_blocks(*X.shape))))
