"""Run an optimizer on a problem, with automatic choices for the settings that the user leaves unset."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from logreg_core import Run
from logreg_core.arrays import Floats
from logreg_core.convergence import PARAMETER_TOLERANCE
from logreg_core.descent import run_descent
from logreg_core.optimizers import BATCH_DESCENT, NEWTON, MiniBatch
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.initialization import compute_initial_theta
from logreg_lab.training.iteration_limits import compute_iteration_limit, reduce_iteration_limit
from logreg_lab.training.learning_rate import choose_learning_rate
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback, TrainingResult
from logreg_lab.training.stopping import StoppingCriterion

_SHORT_HORIZON = 2_000  # iterations within which most transient instability ends
# Newton's method gives the same result much sooner, so a user who chose no method waits for less than the whole limit.
_AUTOMATIC_LIMIT_DIVISOR = 3
_PREDICTION_MARGIN = 2  # descent is tried if it is predicted to end within this multiple of the parameter tolerance


def train_model(
    problem: Problem, optimizer_config: OptimizerConfig, progress: ProgressCallback | None = None
) -> TrainingResult:
    """Train on `problem`. An automatic run uses gradient descent if that converges, and otherwise Newton's method."""
    if not optimizer_config.is_automatic:
        return run_optimizer(problem, optimizer_config, progress)
    if _is_descent_worth_trying(problem, optimizer_config):
        training = run_optimizer(problem, optimizer_config, progress)
        if not _needs_newton_fallback(training):
            return training
    training = run_optimizer(problem, replace(optimizer_config, solver=NEWTON.name), progress)
    return replace(training, optimizer_config=optimizer_config)


def run_optimizer(
    problem: Problem,
    optimizer_config: OptimizerConfig,
    progress: ProgressCallback | None = None,
    iteration_limit: int | None = None,
) -> TrainingResult:
    """Run `optimizer_config.optimizer`, without falling back to another.

    `iteration_limit` replaces the default bound on a run until convergence.
    """
    return mark_transient_instability(record_training(problem, optimizer_config, progress, iteration_limit), progress)


def mark_transient_instability(training: TrainingResult, progress: ProgressCallback | None = None) -> TrainingResult:
    """Return `training`, with `stabilizes_later` set if it looks unstable while its continuation does not."""
    if _is_instability_transient(training, progress):
        return replace(training, stabilizes_later=True)
    return training


def record_training(
    problem: Problem,
    optimizer_config: OptimizerConfig,
    progress: ProgressCallback | None = None,
    iteration_limit: int | None = None,
) -> TrainingResult:
    """Return the run of `run_optimizer`, without the extra iterations that tell whether an instability is transient."""
    optimizer = optimizer_config.optimizer
    initial_theta = compute_initial_theta(problem, optimizer_config)
    if optimizer is NEWTON and problem.reference and problem.reference.is_ill_conditioned:
        original_theta = problem.scaler.to_original(initial_theta)
        problem = problem.median_centered
        initial_theta = problem.scaler.to_scaled(original_theta)
    learning_rate = optimizer_config.learning_rate or choose_learning_rate(problem, optimizer)

    if optimizer_config.iterations:
        max_iterations = optimizer_config.iterations
        stopping_criterion = None
    else:
        iteration_limit = iteration_limit or compute_iteration_limit(problem, optimizer_config)
        max_iterations = reduce_iteration_limit(problem, optimizer, learning_rate, iteration_limit)
        stopping_criterion = StoppingCriterion(problem, optimizer, initial_theta)

    def handle_checkpoint(iteration: int, theta: Floats, get_partial_run: Callable[[], Run]) -> bool:
        """Report progress, and return whether to stop."""

        def get_partial_result() -> TrainingResult:
            return TrainingResult(problem, optimizer_config, get_partial_run())

        if progress:
            # A mini-batch run has no partial result, because its costs are measured only after it ends.
            progress(iteration, max_iterations, None if isinstance(optimizer, MiniBatch) else get_partial_result)
        return stopping_criterion is not None and stopping_criterion.should_stop(iteration, theta)

    run = run_descent(problem.objective, initial_theta, learning_rate, max_iterations, handle_checkpoint, optimizer)
    return TrainingResult(problem, optimizer_config, run)


def _is_descent_worth_trying(problem: Problem, optimizer_config: OptimizerConfig) -> bool:
    """Return whether gradient descent may converge in the share of its iteration limit that is worth waiting for.

    Its first steps are hard to predict, so a borderline case counts as True.
    """
    reference = problem.reference
    if reference is None:
        return True
    learning_rate = choose_learning_rate(problem, BATCH_DESCENT)
    limit = compute_iteration_limit(problem, optimizer_config) // _AUTOMATIC_LIMIT_DIVISOR
    if BATCH_DESCENT.estimate_iterations(reference, learning_rate) <= limit:
        return True
    if reference.is_ill_conditioned:
        return False
    with np.errstate(all="ignore"):
        initial_theta = compute_initial_theta(problem, optimizer_config)
        final_theta = reference.predict_descent_end(initial_theta, learning_rate, limit)
    return bool(reference.compute_parameter_errors(final_theta).max() < _PREDICTION_MARGIN * PARAMETER_TOLERANCE)


def _needs_newton_fallback(training: TrainingResult) -> bool:
    """Return whether the run missed an optimum that exists, or failed to separate classes that are separable."""
    if training.problem.optimum:
        return training.status != "converged"
    return training.problem.is_separable and training.misclassified_count > 0


def _is_instability_transient(training: TrainingResult, progress: ProgressCallback | None) -> bool:
    """Return whether a run of fixed length looks unstable, while the same run until convergence does not.

    A rising cost does not prove instability: momentum overshoots at any rate, and a step that is too long at the start
    can suit the flatter region around the optimum. Only continuing the run tells a transient from a limit cycle.
    """
    problem, run = training.problem, training.run
    if not training.optimizer_config.iterations or run.overflowed or training.status != "unstable":
        return False
    continued_config = replace(training.optimizer_config, learning_rate=run.learning_rate, iterations=None)
    limit = compute_iteration_limit(problem, continued_config)
    limit = reduce_iteration_limit(problem, run.optimizer, run.learning_rate, limit)

    def report_finished_run(*_: object) -> None:
        """Report the requested run as complete, so that the caller can cancel without seeing the extra iterations."""
        if progress:
            progress(run.iterations, run.iterations)

    horizons = sorted({min(_SHORT_HORIZON, limit), limit})  # the cheap one first
    return any(
        run_optimizer(problem, continued_config, report_finished_run, horizon).status != "unstable"
        for horizon in horizons
        if horizon > run.iterations
    )
