"""Independent formulas for the intervals of the AUC and the calibration slope."""

import numpy as np
import statsmodels.api as sm
from scipy.stats import norm


def compute_delong_interval(z, y, weights=None):
    """Return the AUC and its bounds from the table of all pairs of a positive and a negative row."""
    weights = np.ones(len(y)) if weights is None else weights
    differences = z[y == 1][:, None] - z[y == 0]
    wins = (np.sign(differences.round(9)) + 1) / 2
    positive, negative = (weights[y == label] / weights[y == label].sum() for label in (1, 0))
    auc = positive @ wins @ negative
    terms = (positive * (wins @ negative - auc), negative * (positive @ wins - auc))
    half_width = norm.ppf(0.975) * np.sqrt(sum(len(term) * term.var(ddof=1) for term in terms))
    return [auc, auc - half_width, auc + half_width]


def compute_slope_interval(z, y):
    """Return the weight of z in a logistic regression of y, and its Wald bounds."""
    fit = sm.Logit(y, sm.add_constant(z)).fit(disp=0, tol=1e-12)
    return [fit.params[1], *fit.conf_int()[1]]
