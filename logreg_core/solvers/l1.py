"""The Newton direction under an L1 penalty, which gives weights of exactly 0."""

import numpy as np

from logreg_core.arrays import Floats

_ACTIVATION_TOLERANCE = 1e-9  # the relative excess of a gradient over its penalty at which a weight leaves 0
# The limit on changes to the active set, which only guards against cycling caused by rounding.
_MAX_CHANGES_PER_PARAMETER = 10
_MAX_EXTRA_CHANGES = 50


def compute_l1_step(theta: Floats, gradient: Floats, hessian: Floats, l1_strengths: Floats) -> Floats:
    """Return theta minus the minimiser of the cost's quadratic model plus Σ l1_j |θ_j|.

    This is an active-set method. While the active weights keep their signs, the penalty is linear, so one linear solve
    gives the minimum. A weight that reaches 0 on the way becomes inactive, until its gradient exceeds its penalty.
    `hessian` must be positive definite.
    """
    is_unpenalised = l1_strengths == 0
    activation_limits = l1_strengths * (1 + _ACTIVATION_TOLERANCE)
    candidate = theta.copy()
    model_gradient = gradient  # of the quadratic model, at `candidate`
    is_active = (theta != 0) | is_unpenalised
    signs = np.sign(theta)
    signs[is_unpenalised] = 0
    for _ in range(_MAX_CHANGES_PER_PARAMETER * len(theta) + _MAX_EXTRA_CHANGES):
        (active,) = is_active.nonzero()
        penalised_gradient = model_gradient + l1_strengths * signs
        step = np.zeros(len(theta))
        step[active] = np.linalg.solve(hessian.take(active, 0).take(active, 1), penalised_gradient[active])

        (crossing,) = ((candidate - step) * signs < 0).nonzero()
        if len(crossing):  # stop where the first weight reaches 0
            fractions = candidate[crossing] / step[crossing]
            candidate -= fractions.min() * step
            deactivated = crossing[fractions == fractions.min()]
            candidate[deactivated] = 0
            signs[deactivated] = 0
            is_active[deactivated] = False
            model_gradient = gradient + hessian.dot(candidate - theta)
            continue

        candidate -= step
        model_gradient = gradient + hessian.dot(candidate - theta)
        (activated,) = ((np.abs(model_gradient) > activation_limits) & ~is_active).nonzero()
        if not len(activated):
            break
        signs[activated] = -np.sign(model_gradient[activated])
        is_active[activated] = True
    return theta - candidate
