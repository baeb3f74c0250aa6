"""Which statistics are valid for a model, and the reason shown to the user for each one that is not."""

from logreg_lab.training.problem import Problem

PENALISED_REASON = "A penalty shrinks the weights on purpose, so their usual errors would be wrong."
SAMPLED_FIRTH_REASON = "Firth's intervals and tests need counts of cases, and sampling weights are not counts."
UNDETERMINED_REASON = "The classes are so nearly separated that some weight is not determined by the data."
UNCONVERGED_REASON = "The run has not converged, and the errors of the optimum do not hold where it stopped."
NUMERICAL_FAILURE_REASON = "Rounding error prevents computing it for this data."


def explain_missing_standard_errors(problem: Problem) -> str:
    """Return why `problem` has no standard errors, intervals or tests, or "" if it has them."""
    if problem.optimum is None:
        return problem.no_optimum_reason
    if problem.model_config.is_penalized:
        return PENALISED_REASON
    if problem.model_config.firth and problem.dataset.is_sampled:
        return SAMPLED_FIRTH_REASON
    if problem.optimum.standard_errors is None:
        return UNDETERMINED_REASON
    return ""


def explain_missing_likelihood(problem: Problem) -> str:
    """Return why `problem` has no deviance, AIC, BIC or R², or "" if it has them."""
    if problem.optimum is None:
        return "No optimum exists."
    if problem.model_config.is_penalized or problem.model_config.firth:
        method = "Firth's fit" if problem.model_config.firth else "a penalised fit"
        return f"They are measures of the fit with the highest likelihood, which {method} is not."
    if problem.dataset.is_sampled:
        return "Sampling weights give no likelihood."
    return ""


def explain_missing_influence(problem: Problem) -> str:
    """Return why `problem` has no Cook's distances, or "" if it has them."""
    if reason := explain_missing_standard_errors(problem):
        return reason
    if problem.model_config.firth:
        return "Cook's distance is defined for the fit with the highest likelihood, which Firth's fit is not."
    if problem.dataset.is_sampled:
        return "Cook's distance needs counts of cases, and sampling weights are not counts."
    return ""
