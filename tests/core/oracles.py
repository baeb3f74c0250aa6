"""Reference implementations that share no code with `logreg_core`."""

from decimal import Decimal, localcontext

import numpy as np
import statsmodels.api as sm
from scipy.optimize import linprog, minimize

_to_decimals = np.vectorize(lambda value: Decimal(float(value)), otypes=[object])


def append_ones(X):
    """Return the design matrix, with the intercept last."""
    return np.column_stack([X, np.ones(len(X))])


def fit_statsmodels(X, y, tol=1e-12):
    """Return statsmodels' unpenalised fit, whose `params` are in theta's order."""
    return sm.Logit(y, append_ones(X)).fit(disp=0, tol=tol)


def is_separable(X, y):
    """Return whether a linear program finds a direction that lowers no margin and raises one."""
    A = append_ones((X - X.mean(axis=0)) / X.std(axis=0)) * (2 * y - 1)[:, None]
    return -linprog(-A.sum(axis=0), A_ub=-A, b_ub=np.zeros(len(y)), bounds=(-1, 1)).fun > 1e-6


def compute_penalised_deviance(X, y, theta):
    """Return twice Firth's cost, from its definition."""
    A = append_ones(X)
    z = A @ theta
    information = A.T / (2 + 2 * np.cosh(z.clip(-600, 600))) @ A
    return 2 * np.logaddexp(0, (1 - 2 * y) * z).sum() - np.linalg.slogdet(information)[1]


def minimise_penalised_deviance(X, y, start, fixed_values):
    """Return the deviance at scipy's local minimum from `start`. `fixed_values` maps indices of theta to constants."""
    free_indices = [j for j in range(len(start)) if j not in fixed_values]

    def compute_deviance(free_values):
        theta = start.copy()
        theta[free_indices] = free_values
        theta[list(fixed_values)] = list(fixed_values.values())
        return compute_penalised_deviance(X, y, theta)

    return minimize(compute_deviance, start[free_indices]).fun


def _invert_decimal_matrix(matrix):
    tableau = np.hstack([matrix, _to_decimals(np.eye(len(matrix)))])
    for j in range(len(tableau)):
        pivot_row = tableau[j] / tableau[j, j]
        tableau = tableau - np.outer(tableau[:, j], pivot_row)
        tableau[j] = pivot_row
    return tableau[:, len(tableau) :]


def _compute_residual_and_variance(u):
    """Return g(u) and g(u) g(−u). Forty digits are enough for these, since only their sums cancel."""
    with localcontext(prec=40):
        odds = (-min(abs(u), Decimal(5000))).exp()
        return (odds if u < 0 else 1) / (1 + odds), odds / (1 + odds) ** 2


def fit_high_precision(X, y, l2=0.0):
    """Return theta and its standard errors, by Newton's method from zero in 500-digit decimal arithmetic."""
    with localcontext(prec=500):
        A = _to_decimals(append_ones(X) * (1 - 2 * np.asarray(y))[:, None])
        l2_strengths = _to_decimals(np.append(np.full(A.shape[1] - 1, l2), 0))
        theta = 0 * l2_strengths

        def compute_gradient_and_variances(theta):
            residuals, variances = np.array([_compute_residual_and_variance(u) for u in A @ theta]).T
            return residuals @ A + l2_strengths * theta, variances

        for _ in range(3000):
            gradient, variances = compute_gradient_and_variances(theta)
            covariance = _invert_decimal_matrix((A.T * variances) @ A + np.diag(l2_strengths))
            step = covariance @ gradient
            relative_changes = -A @ step / (1 + abs(A @ theta))
            if abs(relative_changes).max() < 1e-12:
                return theta.astype(float), np.array([float(variance.sqrt()) for variance in covariance.diagonal()])
            # Stop before a saturated row crosses the boundary, but lengthen the step while the cost still falls.
            max_size = Decimal("0.9") / max(relative_changes.max(), Decimal("1e-3"))
            size = min(max_size, 1)
            while 4 * size < max_size and compute_gradient_and_variances(theta - 4 * size * step)[0] @ step > 0:
                size *= 4
            theta = theta - size * step
    raise AssertionError("The high-precision fit did not converge.")
