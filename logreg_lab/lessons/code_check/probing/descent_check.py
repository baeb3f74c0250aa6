"""Checks a gradient descent function, by measuring each of its parts separately.

With α = 0, nothing should move. With a tiny α, the distance moved is α × the number of updates × the gradient, which
gives both the number of updates and the gradient that the loop uses. With a moderate α, what remains is the order of
the updates.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.lessons.code_check.causes import Cause, Difference
from logreg_lab.lessons.code_check.probing import formulas
from logreg_lab.lessons.code_check.probing.conventions import StudentFunction
from logreg_lab.lessons.code_check.probing.decomposition import is_near
from logreg_lab.lessons.code_check.probing.execution import CallError
from logreg_lab.lessons.code_check.probing.mistakes import ComponentNames, Mistake, describe_differences
from logreg_lab.lessons.code_check.probing.objective_check import (
    ALWAYS_ZERO,
    PENALTY_STRENGTHS,
    analyze_formula,
    describe_smallest_failure,
)
from logreg_lab.lessons.code_check.probing.probes import (
    FEATURE_COUNT,
    ROW_COUNT,
    Probe,
    build_probe,
    compute_gradient,
    is_within_tolerance,
    list_other_shape_probes,
    list_small_probes,
    list_standard_probes,
)

type GradientFunction = Callable[[Probe, Floats], Floats]

# Tried in turn, because correct code may report its progress with `i % (num_iters // 10)`.
ITERATION_COUNTS = (5, 10, 100, 1000)
_MAX_ANALYZED_ITERATIONS = 100
_TOTAL_STEP = 1.5  # α × iterations, which is far too little to converge
_TINY_TOTAL_STEP = 1e-7
_SIMULATION_TOLERANCE = 1e-5
_MIN_MEASURABLE_FACTOR = 1e-5
_MAX_SHRUNK_FRACTION = 0.01  # a parameter that is multiplied by a gradient in each iteration ends below this
_NAMES = ComponentNames("the update", "the update of w", "the update of b")
_WEIGHT_INDICES = list(range(FEATURE_COUNT))
_BIAS_INDEX = FEATURE_COUNT

# The groups of parameters that are updated together, each from a new gradient.
_UPDATE_ORDERS = {
    "": [[*_WEIGHT_INDICES, _BIAS_INDEX]],
    "∂J/∂b is taken after w has changed.": [_WEIGHT_INDICES, [_BIAS_INDEX]],
    "∂J/∂w is taken after b has changed.": [[_BIAS_INDEX], _WEIGHT_INDICES],
}
_ONE_BY_ONE_EVIDENCE = "Some parameters change before the derivatives of the others are taken."


@dataclass(frozen=True)
class _UpdateCount:
    """How many updates a loop makes for a requested number of iterations, and the `difference` that this shows."""

    count_updates: Callable[[int], float]
    difference: Difference | None = None


_UPDATE_COUNTS = [
    _UpdateCount(lambda count: count),
    _UpdateCount(lambda count: count - 1, Difference(Cause.ITERATION_COUNT, "is made one time too few")),
    _UpdateCount(lambda count: count + 1, Difference(Cause.ITERATION_COUNT, "is made one time too many")),
    _UpdateCount(
        lambda count: 1,
        Difference(
            Cause.ITERATION_COUNT,
            "goes equally far for any number of iterations, as when it is outside the loop, the loop returns early, "
            "the count is hard-coded, or each iteration discards the previous one's result",
        ),
    ),
    _UpdateCount(
        lambda count: count * (count + 1) / 2,
        Difference(Cause.MISPLACED_STATEMENT, "adds up the gradients of all iterations so far"),
    ),
]


def prepare_probe(student: StudentFunction, probe: Probe, iterations: int) -> Probe:
    """Return `probe` with a moderate learning rate for `iterations`, and starting from zeros if `student` does."""
    theta = probe.theta if student.signature.has_start else np.zeros_like(probe.theta)
    return replace(probe, theta=theta, learning_rate=_TOTAL_STEP / iterations, iterations=iterations)


def _measure_total_gradient(student: StudentFunction, probe: Probe) -> Floats:
    """Return the sum of the gradients that `student` subtracts in a run that barely leaves `probe.theta`."""
    learning_rate = _TINY_TOTAL_STEP / probe.iterations / max(1.0, np.abs(probe.X).max())
    return (probe.theta - student.evaluate(replace(probe, learning_rate=learning_rate))) / learning_rate


def _explain_movement_without_step(student: StudentFunction, probe: Probe) -> list[list[Difference]]:
    """Return the differences of each parameter that moves although α is 0."""
    unmoved = student.evaluate(replace(probe, learning_rate=0.0))
    short_probe = replace(probe, learning_rate=_TINY_TOTAL_STEP)
    short_run = student.evaluate(short_probe)
    long_run = student.evaluate(replace(short_probe, iterations=2 * probe.iterations))
    differences: list[list[Difference]] = []
    for index, start in enumerate(probe.theta):
        if np.isclose(unmoved[index], start):
            differences.append([])
        elif unmoved[index] == 0 and is_near(long_run[index], 2 * short_run[index]):
            differences.append([Difference(Cause.IGNORED_START, "starts from 0, not from the value passed in")])
        elif unmoved[index] == 0:
            description = "discards the old value, as = or =- does in place of -="
            differences.append([Difference(Cause.OVERWRITTEN_PARAMETER, description)])
        elif abs(long_run[index]) < abs(short_run[index]) < abs(start) * _MAX_SHRUNK_FRACTION:
            description = "multiplies the old value, as in (w − α) × gradient or (w − α × sum) / m"
            differences.append([Difference(Cause.MISPLACED_PARENTHESES, description)])
        else:
            differences.append([Difference(Cause.MISSING_LEARNING_RATE, "takes a step even when α is 0")])
    return differences


def _identify_update_counts(student: StudentFunction, probe: Probe) -> list[_UpdateCount]:
    """Return how often each parameter is updated, from how much further it moves in twice the iterations."""
    count = probe.iterations
    ratios = _measure_total_gradient(student, replace(probe, iterations=2 * count))
    ratios /= _measure_total_gradient(student, probe)

    def measure_mismatch(candidate: _UpdateCount, ratio: float) -> float:
        """Return how far `ratio` is from the factor by which doubling the iterations multiplies the updates."""
        return abs(candidate.count_updates(2 * count) / candidate.count_updates(count) - ratio)

    closest = [min(_UPDATE_COUNTS, key=partial(measure_mismatch, ratio=ratio)) for ratio in ratios]
    return [
        candidate if is_near(ratio + measure_mismatch(candidate, ratio), ratio) else _UPDATE_COUNTS[0]
        for candidate, ratio in zip(closest, ratios, strict=True)
    ]


def _simulate_descent(probe: Probe, gradient: GradientFunction, groups: Sequence[list[int]]) -> Floats:
    """Return theta after the iterations of `probe`. Each updates `groups` of indices in turn, from a new gradient."""
    theta = probe.theta.copy()
    for _ in range(probe.iterations):
        for indices in groups:
            theta[indices] -= probe.learning_rate * gradient(probe, theta)[indices]
    return theta


def _is_step_nonlinear(student: StudentFunction, probe: Probe) -> bool:
    """Return whether one iteration's step is not proportional to α, which holds for any non-simultaneous order."""
    with suppress(CallError):
        full_step = student.evaluate(replace(probe, learning_rate=1.0, iterations=1)) - probe.theta
        half_step = student.evaluate(replace(probe, learning_rate=0.5, iterations=1)) - probe.theta
        return not is_within_tolerance("descent", 2 * half_step, full_step)
    return False


def _explain_loop(probe: Probe, actual: Floats, gradient: GradientFunction) -> list[Mistake] | None:
    """Return the mistakes of a loop that reaches `actual` by following `gradient`, or None if no known loop does."""

    def is_reached(theta: Floats) -> bool:
        return np.allclose(actual, theta, rtol=_SIMULATION_TOLERANCE, atol=_SIMULATION_TOLERANCE)

    one_by_one = [[index] for index in _WEIGHT_INDICES]
    other_orders = [[*one_by_one, [_BIAS_INDEX]], [[_BIAS_INDEX], *one_by_one]]
    for evidence, groups in [*_UPDATE_ORDERS.items(), *((_ONE_BY_ONE_EVIDENCE, groups) for groups in other_orders)]:
        if is_reached(_simulate_descent(probe, gradient, groups)):
            return [Mistake(Cause.NON_SIMULTANEOUS_UPDATE, evidence)] if evidence else []

    stale_parts = {"w and b": slice(None), "w": slice(-1), "b": slice(-1, None)}
    for name, stale_part in stale_parts.items():

        def compute_stale_gradient(probe: Probe, theta: Floats, stale_part: slice = stale_part) -> Floats:
            stale_theta = theta.copy()
            stale_theta[stale_part] = probe.theta[stale_part]
            return gradient(probe, stale_theta)

        if is_reached(_simulate_descent(probe, compute_stale_gradient, _UPDATE_ORDERS[""])):
            return [Mistake(Cause.STALE_GRADIENT, f"Every gradient is taken at the initial {name}.")]
    return None


def _list_gradient_models(factors: Floats, column_count: int) -> Iterator[tuple[list[Mistake], GradientFunction]]:
    """Yield the gradients that are `factors` times the correct one at θ = 0, each with its further mistakes.

    They stand in for the gradient of a loop that always starts from zeros, which cannot be measured anywhere else.
    """

    def compute_modelled_gradient(
        formula: formulas.Formula, penalty_factors: Floats, probe: Probe, theta: Floats
    ) -> Floats:
        """Return the gradient of `formula` at `theta` times `factors`, plus λ/m × `theta` times `penalty_factors`."""
        batch = formulas.ProbeBatch.stack([replace(probe, theta=theta)], column_count)
        data_terms = np.array([formula.compute_terms(batch, index).sum() for index in [*_WEIGHT_INDICES, None]])
        return factors * data_terms + penalty_factors * probe.l2 / ROW_COUNT * theta

    correct_penalty = np.append(np.ones(FEATURE_COUNT), 0)
    penalty_models = [
        ([], correct_penalty),
        ([], factors * correct_penalty),
        ([Mistake(Cause.PENALIZED_BIAS, "The update has a penalty on b.")], np.ones(FEATURE_COUNT + 1)),
        ([Mistake(Cause.MISSING_PENALTY, "The update has no penalty, whatever λ is.")], 0 * correct_penalty),
        ([Mistake(Cause.FLIPPED_SIGN, "The penalty has the opposite sign.")], -correct_penalty),
        ([Mistake(Cause.WRONG_PENALTY, "The penalty is not divided by m.")], ROW_COUNT * correct_penalty),
        ([Mistake(Cause.WRONG_PENALTY, "The penalty is half of what it should be.")], correct_penalty / 2),
    ]
    for mistakes, penalty_factors in penalty_models:
        yield mistakes, partial(compute_modelled_gradient, formulas.GRADIENT_FORMULA, penalty_factors)
    for variant in formulas.LOGIT_VARIANTS:
        formula = formulas.apply_variants(formulas.GRADIENT_FORMULA, [variant])
        mistake = Mistake(variant.difference.cause, f"The update {variant.difference.description}.")
        yield [mistake], partial(compute_modelled_gradient, formula, correct_penalty)


def _check_update_order(student: StudentFunction, probe: Probe, update_count: int) -> list[Mistake]:
    """Return the mistakes in the order of the updates, such as a non-simultaneous update or a stale gradient.

    The loop is simulated with its own gradient, and with `update_count` updates for `probe`.
    """

    def measure_gradient(simulated_probe: Probe, theta: Floats) -> Floats:
        return _measure_total_gradient(student, replace(probe, theta=theta)) / update_count

    # A gradient that is m times too large must not make the run unstable.
    factors = measure_gradient(probe, probe.theta) / compute_gradient(probe, probe.theta)
    probe = replace(probe, learning_rate=probe.learning_rate / max(1.0, float(np.median(np.abs(factors)))))
    actual = student.evaluate(probe)
    models: Iterator[tuple[list[Mistake], GradientFunction]] = iter([([], measure_gradient)])
    if not student.signature.has_start:
        models = _list_gradient_models(factors, student.count_columns(probe))
    explanations = [
        mistakes + loop_mistakes
        for mistakes, gradient in models
        if (loop_mistakes := _explain_loop(replace(probe, iterations=update_count), actual, gradient)) is not None
    ]
    if explanations:  # from zeros, a stale b equals a missing b, which is listed later and is more common
        return min(reversed(explanations), key=len)
    if update_count == probe.iterations and _is_step_nonlinear(student, probe):
        return [Mistake(Cause.NON_SIMULTANEOUS_UPDATE, _ONE_BY_ONE_EVIDENCE)]
    return []


def _explain_descent(student: StudentFunction, probe: Probe) -> Iterator[Mistake]:
    """Yield the known mistakes in `student`, whose result for `probe` is wrong."""
    long_steps = student.evaluate(replace(probe, learning_rate=50.0))
    if long_steps[:-1].any() and np.array_equal(long_steps[:-1], long_steps[:-1].round()):
        yield Mistake(Cause.INTEGER_TRUNCATION, "The weights are always whole numbers.")
        return
    unpenalized = replace(probe, l2=0.0)
    if any(differences := _explain_movement_without_step(student, unpenalized)):
        yield from describe_differences(differences, _NAMES)
        return

    update_counts = _identify_update_counts(student, unpenalized)
    yield from describe_differences([[count.difference] if count.difference else [] for count in update_counts], _NAMES)
    factors = _measure_total_gradient(student, unpenalized) / compute_gradient(unpenalized, probe.theta)
    is_count_fixed = all(count.count_updates(1) == count.count_updates(2) for count in update_counts)
    if is_count_fixed and factors.min() > ROW_COUNT + 1:  # a hard-coded count cannot be told from a factor
        return
    is_frozen = long_steps == probe.theta
    if (np.abs(factors[~is_frozen]) < _MIN_MEASURABLE_FACTOR).any():  # the step is not proportional to α
        return
    counts = np.array([count.count_updates(probe.iterations) for count in update_counts])
    analysis = analyze_formula(
        "gradient",
        lambda probe: _measure_total_gradient(student, probe) / counts,
        [prepare_probe(student, standard_probe, probe.iterations) for standard_probe in list_standard_probes()],
        student.count_columns(probe),
        uses_l2=bool(probe.l2) and student.signature.has_start,
    )
    frozen = [Difference(Cause.MISSING_UPDATE, "never changes the value that is returned")]
    differences = [
        frozen if is_entry_frozen else [difference for difference in entry if difference != ALWAYS_ZERO]
        for entry, is_entry_frozen in zip(analysis.differences, is_frozen, strict=True)
    ]
    yield from describe_differences(differences, _NAMES)
    moving_counts = counts[~is_frozen]
    if moving_counts.size and np.ptp(moving_counts) == 0 and abs(moving_counts[0] - probe.iterations) <= 1:
        yield from _check_update_order(student, probe, int(moving_counts[0]))


def check_descent(student: StudentFunction, iterations: int, uses_l2: bool, default_l2: float) -> Iterator[Mistake]:
    """Yield the mistakes in a descent function that can run for `iterations`.

    It should include the penalty if `uses_l2` is true. If it takes no λ, it may leave its gradient function at
    `default_l2`.

    Raises:
        CallError: The function gives no usable result for some probe.
    """
    l2 = PENALTY_STRENGTHS[0] if uses_l2 else 0.0
    probe = prepare_probe(student, replace(build_probe(), l2=l2), iterations)
    other_probes = [prepare_probe(student, other, 2 * iterations) for other in list_other_shape_probes()]
    if all(map(student.is_correct_on, [probe, *other_probes])):
        return
    if "l2" not in student.signature.parameters and default_l2 and student.is_correct_on(replace(probe, l2=default_l2)):
        return
    mistakes: list[Mistake] = []
    if iterations <= _MAX_ANALYZED_ITERATIONS:
        with suppress(CallError):  # the function may reject the unusual learning rates
            mistakes.extend(_explain_descent(student, probe))
    small_probes = [
        replace(prepare_probe(student, small_probe, count), l2=l2, learning_rate=0.5)
        for count in (1, 2, iterations)
        for small_probe in list_small_probes()
    ]
    yield from mistakes or [describe_smallest_failure(student, [*small_probes, probe, *other_probes])]
