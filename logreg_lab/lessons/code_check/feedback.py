"""The sentences that "Check my code" shows to the student. All of them are plain text."""

from collections.abc import Iterable, Sequence

from logreg_core.naming import format_list
from logreg_lab.formatting import format_count, format_number, quote_text
from logreg_lab.lessons.code_check.conventions import Convention
from logreg_lab.lessons.code_check.matching import Explanation, Finding
from logreg_lab.lessons.code_check.result import OPTIMUM_VERDICTS, Diagnosis, Verdict
from logreg_lab.lessons.code_check.stages import compute_max_simulated_iteration
from logreg_lab.lessons.content import join_sentences
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.result import TrainingResult

VERDICT_HEADLINES: dict[Verdict, str] = {
    "match": "It matches.",
    "optimum": "It matches.",
    "near_optimum": "It matches.",
    "convention": "It matches, with a different convention.",
    "mistake": "It does not match.",
    "inconclusive": "More digits are needed.",
    "suspected": "It does not match.",
    "chaotic": "This cannot be checked.",
    "not_finite": "Your run has overflowed.",
    "other_degree": "Your model has other terms.",
    "unknown": "It does not match.",
}
FUNCTION_CHECK_INTRODUCTION = (
    "This page never runs your code, and printed numbers identify only some mistakes. In your own notebook or script, "
    "these lines call your functions on small inputs, and say which one is wrong and why. You can leave out "
    "any of the four."
)
FUNCTION_CHECK_EXAMPLE = """import logreg_lab

result = logreg_lab.check_implementation(
    sigmoid=sigmoid,
    cost=compute_cost,
    gradient=compute_gradient,
    descent=gradient_descent,
)
print(result)"""
_START_DESCRIPTIONS = {"poor": "a poor guess", "zeros": "zeros", "random": "a random start", "typed": "the typed start"}


def describe_run(training: TrainingResult) -> str:
    """Summarize the settings and the data of the run that the student's numbers are compared with."""
    problem = training.problem
    config = problem.model_config
    updates = format_count(training.run.iterations, "update")
    start = _START_DESCRIPTIONS[training.optimizer_config.start]
    options = "no scaling" if config.scaling == "none" else f"{config.scaling} scaling"
    if config.l2:
        options += f" and λ = {config.l2:g}"
    convergence_iteration = training.convergence_iteration
    term_names = format_list([quote_text(name) for name in problem.terms.names], max_items=4)
    return join_sentences(
        f"Your numbers are compared with {updates} at α = {format_number(training.run.learning_rate, 6)} "
        f"from {start}, with {options}, on {problem.train.describe_size()}.",
        f"That run has converged after {convergence_iteration:,} of them." if convergence_iteration else "",
        "Other ways of scaling, and the exact optimum, are checked too.",
        f"w is for {term_names}, and the positive class is {quote_text(problem.dataset.label.names[1])}.",
        "This rate is too high for this data: the run is unstable." if training.status == "unstable" else "",
    )


def _format_subject(names: Sequence[str]) -> str:
    """Return the start of a sentence about the student's quantities, such as "Your w and b are"."""
    return f"Your {format_list(list(names))} {'is' if len(names) == 1 else 'are'}"


def _lowercase_first(text: str) -> str:
    return text[0].lower() + text[1:]


def _join_predicates(predicates: Sequence[str]) -> str:
    """Join `predicates` with "and", with a comma before it if any of them contains one."""
    has_comma = any("," in predicate for predicate in predicates)
    return (", and " if has_comma else " and ").join(predicates)


def _describe_offsets(explanation: Explanation) -> Finding:
    """Say which iterations the student's numbers are from, for those that are not from the stated one."""
    names_by_iterations: dict[tuple[int, int], list[str]] = {}
    for group, iteration in explanation.iterations.items():
        if iteration != group.iteration:
            names_by_iterations.setdefault((iteration, group.iteration), []).extend(group.names)
    sentences = []
    for (actual, stated), names in sorted(names_by_iterations.items()):
        sentences.append(f"{_format_subject(names)} from after {format_count(actual, 'update')}, not {stated:,}.")
        if actual == 0 and stated > 1:
            sentences.append("If you printed that after training, your updates are not reaching it.")
    is_off_by_one = all(abs(actual - stated) == 1 for actual, stated in names_by_iterations)
    return Finding(
        "Counting from 1" if is_off_by_one else "Another iteration",
        join_sentences(*sentences, "Here iteration 0 is the start, and everything is taken after the update."),
    )


def list_findings(explanation: Explanation, is_optimum: bool = False) -> list[Finding]:
    """Return every difference between `explanation` and the app's run, with the mistakes first.

    With `is_optimum`, the scaling and the start are left out, because the verdict describes the model.
    """
    convention = explanation.convention
    print_format = explanation.print_format
    findings = list(explanation.findings)
    if explanation.has_offset:
        findings.append(_describe_offsets(explanation))
    if print_format.swaps_classes:
        negative, positive = map(quote_text, convention.problem.dataset.label.names)
        findings.append(Finding("Swapped classes", f"Your positive class is {negative}. Here it is {positive}."))
    if is_optimum:
        return findings
    if convention.differences:
        message = f"Your code {_join_predicates(convention.differences)}, unlike the run here. That is not a mistake."
        findings.append(Finding("Other settings", message))
    elif print_format.is_scaled:
        message = "You print w and b for the scaled features. The app converts them back to the data's own units."
        findings.append(Finding("Weights for scaled features", message))
    return findings


def _merge_findings(findings: Sequence[Finding]) -> Finding:
    """Return one finding that joins the headings and the messages of `findings`."""
    first, *others = (finding.heading for finding in findings)
    heading = ", and ".join([first, *map(_lowercase_first, others)])
    return Finding(heading, join_sentences(*(finding.message for finding in findings)))


def list_bullet_points(diagnosis: Diagnosis) -> list[Finding]:
    """Return the findings to list under the verdict. Alternative explanations get one bullet point each."""
    if diagnosis.verdict == "inconclusive":
        return []
    is_optimum = diagnosis.verdict in OPTIMUM_VERDICTS
    alternatives = [list_findings(explanation, is_optimum) for explanation in diagnosis.explanations]
    if len(alternatives) > 1:
        return [_merge_findings(findings) for findings in alternatives]
    findings = [finding for findings in alternatives for finding in findings]
    if is_optimum and diagnosis.possible_mistakes:
        mistake = diagnosis.possible_mistakes[0].findings[0]
        condition = "A correct loop with your α and iterations does not get there yet, but this one does."
        findings.append(
            Finding(f"If they come from your own loop: {mistake.heading}", f"{condition} {mistake.message}")
        )
    return findings


def _describe_optimum(diagnosis: Diagnosis) -> str:
    """Return the verdict's text for numbers at or near the optimum, naming the model where that matters."""
    (explanation,) = diagnosis.explanations
    convention = explanation.convention
    is_other_model = ModelConfig.degree in convention.matching_settings
    predicates = list(convention.differences) if is_other_model else []
    # Scaling changes the optimum only through a penalty, or through the units of w.
    if convention.l2 or explanation.print_format.is_scaled:
        predicates.append(convention.scaling_description)
    model = f" for code that {format_list(predicates)}" if predicates else ""
    if diagnosis.verdict == "near_optimum":
        return f"Your numbers are close to the optimum{model}. A solver that stops early differs this much."
    return f"Your numbers equal the optimum{model}, in every digit that you gave."


def _describe_condition(convention: Convention) -> str:
    """Return the clause that states a convention other than the app's, such as ", if your code …"."""
    return f", if your code {_join_predicates(convention.differences)}" if convention.differences else ""


def _describe_too_few_digits(diagnosis: Diagnosis) -> str:
    """Return the text of the "inconclusive" verdict, with the iteration at which a correct run has the numbers."""
    advice = "Paste all the digits that Python prints."
    if not diagnosis.explanations:
        return (
            f"Your numbers differ from ours. A known mistake gives these few digits, perhaps by coincidence. {advice}"
        )
    (explanation,) = diagnosis.explanations
    iteration = next(actual for group, actual in explanation.iterations.items() if actual != group.iteration)
    return (
        f"A correct run passes through your numbers after about {format_count(iteration, 'update')}"
        f"{_describe_condition(explanation.convention)}. If that is when you printed, fill in Printed after iteration. "
        f"{advice}"
    )


def _describe_unexplained_numbers(diagnosis: Diagnosis, reference: Explanation, training: TrainingResult) -> str:
    """Return the text of the "unknown" verdict: which numbers are right or off by a factor, and what to try next."""
    iteration = max(group.iteration for group in reference.iterations)
    max_iteration = compute_max_simulated_iteration(training.problem)
    if not training.optimizer_config.learning_rate:
        sentences = [
            "Your numbers are not the optimum. If they come from a loop, enter its learning rate and iterations."
        ]
    elif iteration > max_iteration:
        sentences = [f"The usual mistakes are only tried up to iteration {max_iteration:,}."]
    else:
        sentences = ["None of the usual mistakes gives your numbers."]
    if diagnosis.correct_names:
        sentences.append(
            f"{_format_subject(diagnosis.correct_names)} right{_describe_condition(reference.convention)}."
        )
    for group, factor in diagnosis.constant_factors.items():
        sentences.append(f"{_format_subject(group.names)} {format_number(factor)} times ours.")
    if iteration > 1 and training.optimizer_config.learning_rate:
        sentences.append("Print everything after iteration 1, where mistakes are easiest to tell apart.")
    return join_sentences(*sentences, "To locate a mistake, check your functions as shown below.")


def _describe_other_degree(diagnosis: Diagnosis) -> str:
    """Return the text for a weight count that does not fit the model, with the degree that it fits, if any."""
    if degree := diagnosis.suggested_settings.get(ModelConfig.degree):
        return f"You have as many weights as polynomial degree {degree} has. Set that degree here, and your penalty λ."
    return "Your w and your ∂J/∂w have different lengths."


def describe_verdict(diagnosis: Diagnosis, training: TrainingResult) -> str:
    """Return the text that follows the verdict's headline. It never contains the user's own text."""
    reference = diagnosis.reference
    if reference is None:
        return _describe_other_degree(diagnosis)
    learning_rate = format_number(training.run.learning_rate)
    match diagnosis.verdict:
        case "match":
            *earlier, last = sorted(set(reference.iterations.values()))
            updates = format_list([*(f"{iteration:,}" for iteration in earlier), format_count(last, "update")])
            condition = ", if they are cut off and not rounded" if reference.print_format.is_truncated else ""
            return f"Your numbers equal ours after {updates}, in every digit that you gave{condition}."
        case "optimum" | "near_optimum":
            return _describe_optimum(diagnosis)
        case "convention":
            return "Nothing here shows a mistake."
        case "mistake":
            if len(diagnosis.explanations) > 1:
                return "Each of these gives your numbers. Enter another result, or more digits, to tell them apart."
            if len(diagnosis.explanations[0].causes) > 1:
                return "Together, these mistakes give your numbers."
            return "This mistake gives your numbers."
        case "inconclusive":
            return _describe_too_few_digits(diagnosis)
        case "suspected":
            return (
                f"If your α is {learning_rate}, a missing 1/m is the likely cause: it gives numbers of this size. Its "
                f"steps are so long that the digits cannot be repeated from about iteration "
                f"{diagnosis.chaotic_iteration:,}. To be sure, compare iteration 1, or check your functions below."
            )
        case "chaotic":
            return (
                f"At α = {learning_rate} the run magnifies rounding errors{_describe_condition(reference.convention)}. "
                f"From about iteration {diagnosis.chaotic_iteration:,} even two correct programs drift apart. Compare "
                "an earlier iteration, lower the rate in both, or check your functions as shown below."
            )
        case "not_finite":
            return (
                "A cost is nan or inf once an f rounds to 0 or 1. The usual reasons are a learning rate that is too "
                "high for unscaled features, a missing 1/m and a flipped sign. To tell which, paste w and b too, "
                "compare iteration 1, or check your functions as shown below."
            )
        case "unknown" | "other_degree":
            return _describe_unexplained_numbers(diagnosis, reference, training)


def _format_causes(explanations: Iterable[Explanation]) -> str:
    """Return the headings of the distinct causes in `explanations`, as a list within a sentence."""
    names = dict.fromkeys(_lowercase_first(cause.heading) for mistake in explanations for cause in mistake.causes)
    return format_list(list(names), max_items=len(names))


def describe_caveats(diagnosis: Diagnosis) -> list[str]:
    """Return a sentence for each reason why the verdict is uncertain."""
    if not diagnosis.possible_mistakes or diagnosis.verdict in OPTIMUM_VERDICTS:
        return []
    causes = _format_causes(diagnosis.possible_mistakes)
    if diagnosis.verdict == "chaotic":
        return [f"An earlier iteration would rule out this mistake, which gives numbers of the same size: {causes}."]
    return [f"More results or digits would rule out these mistakes: {causes}."]


def describe_units(reference: Explanation) -> str:
    """Return sentences on the units of the correct values of `reference`, or "" if scaling does not affect them."""
    if reference.convention.scaler.is_identity:
        return ""
    kinds = {group.kind for group in reference.iterations}
    parameter_units = "for the scaled features" if reference.print_format.is_scaled else "in the data's own units"
    return join_sentences(
        f"Our w and b are {parameter_units}." if "parameters" in kinds else "",
        "Our gradient is for the scaled features." if "gradient" in kinds else "",
    )
