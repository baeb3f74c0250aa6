"""The parameters from which a run starts."""

import math

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.problem import Problem
from logreg_lab.training.split import DataSplit

# The poor guess, for standardized terms. Each weight is multiplied by the sign of its term's correlation with y, so
# the first points the wrong way and the second is too large. The boundary then has to rotate visibly.
_POOR_WEIGHTS = (-1.5, 2.5)
_POOR_BIAS = 0.8
_MAX_PENALIZED_PARAMETER = 1e60  # with larger parameters, which a tiny unit causes, the penalty can overflow


def compute_initial_theta(problem: Problem, optimizer_config: OptimizerConfig) -> Floats:
    """Return the starting parameters in scaled units. Each start mode gives the same model under every scaling."""
    term_count = problem.objective.n
    if optimizer_config.start == "typed":
        w = optimizer_config.initial_w or np.zeros(term_count)
        return problem.scaler.to_scaled(np.append(w, optimizer_config.initial_b))
    if optimizer_config.start == "random":
        standardized = np.random.default_rng(optimizer_config.seed).normal(size=term_count + 1) / math.sqrt(term_count)
    elif optimizer_config.start == "poor":
        standardized = _compute_poor_guess(problem.train)
    else:
        return np.zeros(term_count + 1)
    theta = problem.scaler.to_scaled(problem.standard_scaler.to_original(standardized))
    if problem.model_config.is_penalized and np.abs(theta).max() > _MAX_PENALIZED_PARAMETER:
        return np.zeros(term_count + 1)
    return theta


def _compute_poor_guess(train: DataSplit) -> Floats:
    """Return deliberately bad parameters for standardized terms. Only the first two weights are nonzero."""
    X = train.X[:, : len(_POOR_WEIGHTS)]
    centered_y = train.y - np.average(train.y, weights=train.weights)
    if train.weights is not None:
        centered_y *= train.weights
    correlation_signs = np.where(centered_y @ X < 0, -1, 1)
    theta = np.zeros(train.X.shape[1] + 1)
    theta[: X.shape[1]] = correlation_signs * _POOR_WEIGHTS[: X.shape[1]]
    theta[-1] = _POOR_BIAS
    return theta
