"""Explain to the user how a run ended, and why."""

from logreg_core.convergence import (
    PARAMETER_TOLERANCE,
    PROBABILITY_TOLERANCE,
    ReferenceOptimum,
    find_first_cost_increase,
)
from logreg_core.naming import format_list
from logreg_core.optimizers import BATCH_DESCENT, NEWTON, MiniBatch
from logreg_core.scaling import EXTREME_DISTANCE, compute_max_distances
from logreg_lab.formatting import format_count, format_number, quote_text
from logreg_lab.training.iteration_limits import compute_iteration_budget
from logreg_lab.training.learning_rate import estimate_required_iterations
from logreg_lab.training.optimizer_info import get_optimizer_title
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult

_MIN_COST_DIGITS = 4
_MAX_COST_DIGITS = 9
_NEAR_COLLINEAR_CURVATURE_RATIO = 1e-3  # smallest to largest curvature, below which terms are nearly collinear
_MIN_RELATIVE_SHARE = 0.1  # of the largest share of the flattest direction, above which a term is named
_MAX_NAMED_TERMS = 3
_LARGE_DATA_ITERATION_BUDGET = 5_000  # with fewer, even a well-conditioned descent may be too slow


def describe_training(training: TrainingResult, is_brief: bool = False, is_banner: bool = False) -> str:
    """Return a paragraph on how the run ended and, after an automatic fallback, why it used another optimizer.

    `is_banner` leaves out what the player's banner has no room for: a converged run's cost, and an unfinished run's
    worst parameter. Unless `is_brief`, the text says why a converged run continued.
    """
    outcome = _describe_outcome(training, is_banner)
    if not is_brief and training.convergence_iteration not in (None, training.run.iterations):
        outcome += " Later steps refine the last digits."
    if training.run.optimizer == training.optimizer_config.optimizer:
        return outcome
    title = get_optimizer_title(training.run.optimizer)
    cause = _describe_slow_descent_cause(training.problem)
    return f"{outcome} It used {title}: plain gradient descent would take too long, because {cause}."


def _describe_outcome(training: TrainingResult, is_banner: bool) -> str:
    """Return the sentences for the run's convergence status."""
    reference = training.problem.reference
    if reference is None:
        return _describe_separated_run(training)
    match training.status:
        case "converged":
            return _describe_converged_run(training, is_banner)
        case "unfinished":
            return _describe_unfinished_run(training, reference, is_banner)
        case "hovering":
            return _describe_hovering_run(training, reference)
        case _:
            return _describe_unstable_run(training, reference)


def _describe_separated_run(training: TrainingResult) -> str:
    """Return why no optimum exists, followed by a sentence on where the run stopped."""
    problem = training.problem
    if training.run.overflowed:
        ending = _describe_overflow(training)
    elif problem.is_separable and training.misclassified_count:
        rows = format_count(training.misclassified_count, "row")
        ending = f"The run has not found that boundary yet: it stopped with {rows} on the wrong side."
    else:
        ending = "Training just stopped here."
    return f"{problem.no_optimum_reason} {ending}"


def _describe_converged_run(training: TrainingResult, is_banner: bool) -> str:
    """Return when the run converged. A run continues past that iteration, so that the saved digits are final."""
    iteration = training.convergence_iteration
    assert iteration is not None
    cost_suffix = "" if is_banner else f", {format_number(training.run.costs[-1])}"
    return f"After {format_count(iteration, 'iteration')} it reached this model's lowest cost{cost_suffix}."


def _describe_unfinished_run(training: TrainingResult, reference: ReferenceOptimum, is_banner: bool) -> str:
    """Return sentences on how far the run is from the optimum, and on any known reason for that."""
    problem = training.problem
    lead = "After" if training.optimizer_config.iterations else "It was stopped for being too slow. After"
    sentences = [f"{lead} {_describe_costs(training, reference)}."]
    sentences.append(_describe_unmet_tolerances(training, reference, is_banner))
    is_descent_too_slow = estimate_required_iterations(problem, BATCH_DESCENT) > compute_iteration_budget(problem)
    if is_descent_too_slow and (names := _format_extreme_inputs(problem)):
        sentences.append(f"A value far from all the others in {names} slows gradient descent down: check it.")
    if training.run.optimizer is NEWTON and reference.is_ill_conditioned:
        sentences.append("Rounding error may keep any run from converging: use the exact fit.")
    if training.stabilizes_later:
        sentences.append("The overshooting dies down if the run continues.")
    return " ".join(sentences)


def _describe_hovering_run(training: TrainingResult, reference: ReferenceOptimum) -> str:
    """Return sentences on why a mini-batch or Adam run fluctuates around the optimum, with its final cost."""
    optimizer = training.run.optimizer
    if isinstance(optimizer, MiniBatch):
        cause = f"each step follows only {format_count(optimizer.batch_size, 'row')}"
    else:
        cause = "Adam's steps stay long even where the slope is gentle"
    return f"The cost does not settle, because {cause}. After {_describe_costs(training, reference)}."


def _describe_unstable_run(training: TrainingResult, reference: ReferenceOptimum) -> str:
    """Return sentences saying that the run overflowed or that its rate overshoots, with the optimum's cost."""
    run = training.run
    if run.overflowed:
        _, optimal_cost = _format_distinct_costs(run.costs[-1], reference.cost)
        return f"{_describe_overflow(training)} The lowest possible cost is {optimal_cost}."
    has_cost_increase = find_first_cost_increase(run) is not None
    symptom = "the cost goes up at times" if has_cost_increase else "the steps are too long to settle"
    learning_rate = format_number(run.learning_rate)
    return f"Rate {learning_rate} overshoots: {symptom}. After {_describe_costs(training, reference)}."


def _describe_overflow(training: TrainingResult) -> str:
    learning_rate = format_number(training.run.learning_rate)
    iterations = _format_iteration_count(training)
    return f"At rate {learning_rate} the numbers grew too large to store after {iterations}, and the run was stopped."


def _describe_costs(training: TrainingResult, reference: ReferenceOptimum) -> str:
    """Return the words that follow "After", which give the iteration count, the final cost and the optimum's cost."""
    cost, optimal_cost = _format_distinct_costs(training.run.costs[-1], reference.cost)
    return f"{_format_iteration_count(training)} the cost is {cost} and the lowest possible is {optimal_cost}"


def _describe_unmet_tolerances(training: TrainingResult, reference: ReferenceOptimum, is_banner: bool) -> str:
    """Return a sentence on whether the probabilities, the parameters or both are outside their tolerance."""
    theta = training.run.path[-1]
    probability_error = reference.compute_probability_error(theta)
    parameter_errors = reference.compute_parameter_errors(theta)
    parameter_names = [*(f"the weight of {quote_text(name)}" for name in training.problem.terms.names), "b"]
    parameter_clause = (
        f"{parameter_names[parameter_errors.argmax()]} is {format_number(parameter_errors.max(), 2)} standard errors "
        f"from its optimum (converged means within {PARAMETER_TOLERANCE})"
    )
    if probability_error <= PROBABILITY_TOLERANCE:
        return f"Every probability is within {PROBABILITY_TOLERANCE} of the optimum's, but {parameter_clause}."
    probability_clause = f"Probabilities are still off by up to {format_number(probability_error, 2)}"
    if parameter_errors.max() > PARAMETER_TOLERANCE and not is_banner:
        return f"{probability_clause}, and {parameter_clause}."
    return f"{probability_clause}."


def _describe_slow_descent_cause(problem: Problem) -> str:
    """Return a clause with the most likely reason why gradient descent is too slow on `problem`."""
    if problem.reference is None:
        return "the gap between the classes is narrow"
    if names := _format_extreme_inputs(problem):
        return f"{names} has a value far from all the others (check it)"
    if problem.model_config.scaling == "none":
        return "the features are not scaled"
    if names := _format_near_collinear_terms(problem, problem.reference):
        return f"{names} carry nearly the same information"
    if compute_iteration_budget(problem) < _LARGE_DATA_ITERATION_BUDGET:
        return f"each of its steps reads all {len(problem.train.y):,} rows"
    return "the cost is nearly flat in one direction"


def _format_iteration_count(training: TrainingResult) -> str:
    return format_count(training.run.iterations, "iteration")


def _format_distinct_costs(cost: float, optimal_cost: float) -> tuple[str, str]:
    """Format both costs with the fewest digits that tell them apart, or with the minimum if none do."""
    for digits in range(_MIN_COST_DIGITS, _MAX_COST_DIGITS + 1):
        texts = format_number(cost, digits), format_number(optimal_cost, digits)
        if texts[0] != texts[1]:
            return texts
    return format_number(cost, _MIN_COST_DIGITS), format_number(optimal_cost, _MIN_COST_DIGITS)


def _format_extreme_inputs(problem: Problem) -> str:
    """Return the quoted names of the inputs that have an extreme value, or an empty string."""
    distances = zip(problem.terms.input_names, compute_max_distances(problem.train.inputs), strict=True)
    return format_list([quote_text(name) for name, distance in distances if distance > EXTREME_DISTANCE])


def _format_near_collinear_terms(problem: Problem, reference: ReferenceOptimum) -> str:
    """Return the quoted names of nearly collinear terms, or an empty string.

    They are the terms whose weights trade off against each other along the flattest direction of the cost.
    """
    shares = reference.compute_flattest_direction_shares()[:-1]
    min_share = _MIN_RELATIVE_SHARE * shares.max()
    names = [quote_text(name) for name, share in zip(problem.terms.names, shares, strict=True) if share > min_share]
    is_near_collinear = problem.max_curvatures[0] < _NEAR_COLLINEAR_CURVATURE_RATIO * problem.max_curvatures[-1]
    return format_list(names, max_items=_MAX_NAMED_TERMS) if is_near_collinear and len(names) > 1 else ""
