"""Compute the exact optimum of the objective that a model config defines."""

from dataclasses import replace

import numpy as np

from logreg_core import Fit, Scaler, cost, fit_exact, fit_firth
from logreg_core.inference import apply_robust_covariance
from logreg_core.solvers.firth import build_augmented_data
from logreg_lab.errors import InputError
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.split import DataSplit


def fit_optimum(train: DataSplit, scaler: Scaler | None, model_config: ModelConfig) -> Fit:
    """Return the exact fit in original units. Raise SeparationError or CollinearityError if it is not unique.

    `scaler` gives the units in which an L1 or L2 penalty applies. It may be None if there is no such penalty.
    """
    if model_config.firth:
        return _fit_firth_optimum(train)
    if model_config.is_penalized:
        assert scaler
        return _fit_penalized_optimum(train, scaler, model_config)
    fit = fit_exact(train.X, train.y, weights=train.weights)
    if train.has_sampling_weights:
        return apply_robust_covariance(fit, train.X, train.y, weights=train.weights)
    return fit


def _fit_firth_optimum(train: DataSplit) -> Fit:
    """Return Firth's fit, with the cost on the augmented data that the iterative optimizers minimize."""
    try:
        fit = fit_firth(train.X, train.y, weights=train.weights)
    except FloatingPointError, np.linalg.LinAlgError:
        raise InputError("Firth's fit cannot be computed accurately for this model. Use fewer terms.") from None
    X, y, weights = build_augmented_data(train.X, train.y, fit, weights=train.weights)
    standard_errors = None if train.has_sampling_weights else fit.standard_errors
    return replace(fit, cost=cost(X, y, fit.w, fit.b, weights=weights), standard_errors=standard_errors)


def _fit_penalized_optimum(train: DataSplit, scaler: Scaler, model_config: ModelConfig) -> Fit:
    """Fit in scaled units, where the penalty applies, and convert the result to original units."""
    fit = fit_exact(scaler.apply(train.X), train.y, l2=model_config.l2, l1=model_config.l1, weights=train.weights)
    theta = scaler.to_original(fit.theta)
    return replace(fit, theta=theta, covariance_factor=scaler.to_original(fit.covariance_factor))
