"""Find the smallest change of settings that makes a run converge."""

from collections.abc import Iterator
from dataclasses import replace

from logreg_core.optimizers import BATCH_DESCENT, NEWTON, MiniBatch
from logreg_lab.config.setting import diff_configs
from logreg_lab.errors import SuggestedFix
from logreg_lab.formatting import capitalize_first, format_number
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.initialization import compute_initial_theta
from logreg_lab.training.iteration_limits import compute_iteration_budget, compute_iteration_limit
from logreg_lab.training.learning_rate import choose_learning_rate, estimate_required_iterations
from logreg_lab.training.optimizer_info import get_optimizer_title
from logreg_lab.training.problem import Problem, rescale_problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import run_optimizer

SEPARATION_L2 = 1.0  # the penalty that is suggested where no optimum exists
_MAX_INITIAL_COST = 10.0  # from a higher cost, descent is very slow at any safe learning rate
_MAX_SLOWDOWN = 10  # the user's learning rate is kept if it needs at most this many times the automatic one's steps
_MIN_ITERATIONS_TO_STANDARDIZE = 10_000  # standardizing is suggested only if descent needs more iterations than this,
_MIN_STANDARDIZING_SPEEDUP = 2  # and only if it reduces them by more than this factor
_TRIAL_BUDGET_DIVISOR = 20  # a trial run takes a fraction of a second


def find_fix(training: TrainingResult) -> SuggestedFix | None:
    """Return the smallest change of settings with which the run converges, or None if it needs or has none."""
    if training.status == "converged":
        return None
    problem = training.problem
    if problem.optimum is None:  # no optimizer setting can help
        problem = problem.rebuild(replace(problem.model_config, l2=SEPARATION_L2))
    optimizer_config = replace(training.optimizer_config, iterations=None)
    initial_cost, _ = problem.objective.compute_cost_and_gradient(compute_initial_theta(problem, optimizer_config))
    if not initial_cost < _MAX_INITIAL_COST:  # also true for NaN
        optimizer_config = replace(optimizer_config, start="zeros")

    current_settings = training.problem.model_config, training.optimizer_config
    for fixed_problem, fixed_config in _generate_candidate_settings(training, problem, optimizer_config):
        is_changed = (fixed_problem.model_config, fixed_config) != current_settings
        if is_changed and _will_converge(fixed_problem, fixed_config):
            return _build_fix(training, fixed_problem, fixed_config)
    return None


def _generate_candidate_settings(
    training: TrainingResult, problem: Problem, optimizer_config: OptimizerConfig
) -> Iterator[tuple[Problem, OptimizerConfig]]:
    """Yield the settings to try, from the smallest change to the last resort, which is Newton's method."""
    if problem is training.problem and _is_learning_rate_suitable(problem, optimizer_config):
        yield problem, optimizer_config

    automatic_rate_config = replace(optimizer_config, learning_rate=None)
    configs = [automatic_rate_config]
    if optimizer_config.optimizer is not BATCH_DESCENT:
        configs.append(replace(automatic_rate_config, solver=BATCH_DESCENT.name))
    # A penalty applies to the scaled weights, so another scaling would change a model that the user has penalized.
    standardized = None if training.problem.model_config.is_penalized else _standardize_if_faster(problem)
    for config in configs:
        if standardized:
            yield standardized, config
        yield problem, config
    yield problem, replace(automatic_rate_config, solver=NEWTON.name)


def _is_learning_rate_suitable(problem: Problem, optimizer_config: OptimizerConfig) -> bool:
    """Return whether the user has set a learning rate that is stable and not much slower than the automatic one."""
    optimizer, learning_rate = optimizer_config.optimizer, optimizer_config.learning_rate
    if not learning_rate or learning_rate > optimizer.compute_stable_rate(problem.max_curvatures):
        return False
    automatic_iterations = estimate_required_iterations(problem, optimizer)
    return estimate_required_iterations(problem, optimizer, learning_rate) <= _MAX_SLOWDOWN * automatic_iterations


def _standardize_if_faster(problem: Problem) -> Problem | None:
    """Return `problem` with standardized terms if that speeds up a slow gradient descent, and otherwise None."""
    if problem.model_config.scaling == "standard":
        return None
    iterations = estimate_required_iterations(problem, BATCH_DESCENT)
    if iterations <= _MIN_ITERATIONS_TO_STANDARDIZE:
        return None
    standardized = rescale_problem(problem, "standard")
    is_faster = estimate_required_iterations(standardized, BATCH_DESCENT) < iterations / _MIN_STANDARDIZING_SPEEDUP
    return standardized if is_faster else None


def _will_converge(problem: Problem, optimizer_config: OptimizerConfig) -> bool:
    """Predict convergence from the curvature where that is reliable, and otherwise from a short trial run."""
    optimizer = optimizer_config.optimizer
    if problem.reference is None or isinstance(optimizer, MiniBatch):
        return False
    # Under an L1 penalty, the curvature at the optimum does not tell how long a weight takes to reach 0.
    is_predictable = optimizer is NEWTON or (optimizer is BATCH_DESCENT and not problem.model_config.l1)
    if is_predictable:
        limit = compute_iteration_limit(problem, optimizer_config)
    else:
        limit = compute_iteration_budget(problem, optimizer) // _TRIAL_BUDGET_DIVISOR
    if estimate_required_iterations(problem, optimizer, optimizer_config.learning_rate) > limit:
        return False
    if is_predictable and not problem.reference.is_ill_conditioned:
        return True
    trial = run_optimizer(problem, optimizer_config, iteration_limit=limit)
    return trial.status == "converged" and trial.run.iterations < limit


def _build_fix(training: TrainingResult, fixed_problem: Problem, fixed_config: OptimizerConfig) -> SuggestedFix:
    """Return the fix that changes the settings of `training` to those of `fixed_problem` and `fixed_config`."""
    model_config, fixed_model_config = training.problem.model_config, fixed_problem.model_config
    phrases = []
    if fixed_model_config.l2 != model_config.l2:
        phrases.append(f"add a penalty (λ = {format_number(fixed_model_config.l2)})")
    if fixed_model_config.scaling != model_config.scaling:
        phrases.append("standardise the features")
    if fixed_config.start != training.optimizer_config.start:
        phrases.append("start from zeros")
    phrases += _describe_optimizer_changes(training.optimizer_config, fixed_config, fixed_problem)
    description = capitalize_first(", ".join(phrases)) or "Use the automatic rate"
    changes = diff_configs(model_config, fixed_model_config) | diff_configs(training.optimizer_config, fixed_config)
    return SuggestedFix(description, changes)


def _describe_optimizer_changes(before: OptimizerConfig, after: OptimizerConfig, problem: Problem) -> list[str]:
    """Return a phrase for a new optimizer, or else for each change to the learning rate and the iteration count."""
    if after.optimizer != before.optimizer:
        if isinstance(before.optimizer, MiniBatch) and after.optimizer is BATCH_DESCENT:
            return ["use all the rows at each step"]
        return [f"use {get_optimizer_title(after.optimizer)}"]
    phrases = []
    automatic_rate = choose_learning_rate(problem, after.optimizer)
    if before.learning_rate not in (after.learning_rate, automatic_rate):
        phrases.append(f"use rate {format_number(automatic_rate)}")
    if before.iterations:
        phrases.append("automatic iterations" if phrases else "use automatic iterations")
    return phrases
