"""Test data and wrappers that several of the core's test modules share."""

import numpy as np
from scipy.special import expit

from logreg_core import fit_firth, gradient
from logreg_core.solvers.profile import ProfileLikelihood
from tests.helpers import make_random_data


def make_tied_logits(seed):
    """Return 151 logits, rounded so that some are tied, and their labels."""
    rng = np.random.default_rng(seed)
    z = (2 * rng.normal(size=151)).round(seed % 3)
    return z, (rng.random(151) < expit(z)).astype(float)


def make_quasi_separated_data(seed, row_count=80):
    """Return X and y, where the last of three columns marks a few rows that are all positive."""
    X, y = make_random_data(seed, row_count, 3)
    X[:, -1] = 0
    X[np.flatnonzero(y)[: 3 + seed], -1] = 1
    return X, y


def compute_theta_gradient(X, y, theta, **options):
    """Return the model's gradient as one vector, in theta's order."""
    return np.append(*gradient(X, y, theta[:-1], theta[-1], **options))


def compute_profile_intervals(X, y, weights=None):
    """Return the profile intervals of Firth's fit, of shape (n + 1, 2)."""
    profile = ProfileLikelihood(X, y, fit_firth(X, y, weights=weights), weights=weights)
    return np.reshape(list(profile.generate_interval_bounds()), (-1, 2))
