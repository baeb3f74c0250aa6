"""Construction of a `FittedModel`, with the covariance for prediction intervals wherever that is valid."""

from dataclasses import replace

from logreg_lab.analysis.validity import explain_missing_standard_errors
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult


def build_exact_model(problem: Problem, threshold: float = 0.5) -> FittedModel:
    """Return the model at the optimum of `problem`. Raise InputError if there is no optimum."""
    model = problem.build_model(problem.require_optimum().theta, threshold)
    return _attach_covariance(model, problem)


def build_trained_model(training: TrainingResult, threshold: float) -> FittedModel:
    """Return the model at the end of a training run.

    A converged run is within a small fraction of a standard error of the optimum, so it shares its covariance.
    """
    model = training.problem.build_model(training.theta, threshold)
    if training.status != "converged":
        return model
    return _attach_covariance(model, training.problem)


def _attach_covariance(model: FittedModel, problem: Problem) -> FittedModel:
    """Return `model` with the optimum's covariance, or unchanged if standard errors are not valid."""
    if explain_missing_standard_errors(problem):
        return model
    return replace(model, covariance_factor=problem.require_optimum().covariance_factor)
