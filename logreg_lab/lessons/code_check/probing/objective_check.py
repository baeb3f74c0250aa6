"""Checks a cost or gradient function."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.lessons.code_check.causes import Cause, Difference
from logreg_lab.lessons.code_check.probing import penalty
from logreg_lab.lessons.code_check.probing.conventions import StudentFunction
from logreg_lab.lessons.code_check.probing.decomposition import Decomposition, decompose_entry, remove_implied
from logreg_lab.lessons.code_check.probing.execution import CallError
from logreg_lab.lessons.code_check.probing.formulas import ProbeBatch
from logreg_lab.lessons.code_check.probing.mistakes import ComponentNames, Mistake, describe_differences
from logreg_lab.lessons.code_check.probing.probes import (
    FunctionName,
    Probe,
    build_probe,
    compute_expected,
    is_within_tolerance,
    list_other_shape_probes,
    list_small_probes,
    list_standard_probes,
)

PENALTY_STRENGTHS = (3.0, 0.7, 5.0, 1.9)
_MANY_ROWS = 1500  # the product of this many probabilities underflows to 0
_COST_NAMES = ComponentNames("the cost", "the cost", "the cost")
_GRADIENT_NAMES = ComponentNames("the gradient", "∂J/∂w", "∂J/∂b")
ALWAYS_ZERO = Difference(Cause.SKIPPED_FEATURES, "is always 0")
_WHOLE_NUMBERS = Difference(Cause.INTEGER_TRUNCATION, "is made of whole numbers, as if fractions were dropped")


@dataclass(frozen=True)
class FormulaAnalysis:
    """The `differences` of each entry of a cost or gradient, and whether they account for every wrong entry."""

    differences: list[list[Difference]]
    is_complete: bool


def _explain_entry(batch: ProbeBatch, actual: Floats, index: int | None) -> Decomposition | None:
    """Explain the wrong results `actual` of gradient entry `index`, or of the cost if it is None. None if unknown."""
    if not actual.any():
        return Decomposition([ALWAYS_ZERO])
    sums = actual * batch.y.shape[1]
    is_whole = np.isfinite(sums).all() and np.allclose(sums, sums.round(), rtol=0, atol=1e-9)
    if is_whole and np.ptp(sums):  # a thresholded probability also gives whole numbers
        return decompose_entry(batch, actual, index, max_variants=1) or Decomposition([_WHOLE_NUMBERS])
    return decompose_entry(batch, actual, index, max_variants=2)


def analyze_formula(
    name: FunctionName, evaluate: Callable[[Probe], Floats], probes: Sequence[Probe], column_count: int, uses_l2: bool
) -> FormulaAnalysis:
    """Compare `evaluate` with the correct cost or gradient on `probes`: first at λ = 0, then its dependence on λ."""
    batch = ProbeBatch.stack(probes, column_count)
    actual = np.array([evaluate(probe) for probe in probes])
    expected = np.array([compute_expected(name, probe) for probe in probes])
    penalties = None
    if uses_l2:
        strengths = np.resize(PENALTY_STRENGTHS, len(probes))
        penalized = [evaluate(replace(probe, l2=l2)) for probe, l2 in zip(probes, strengths.tolist(), strict=True)]
        penalties = (penalized - actual) * batch.y.shape[1] / strengths[:, None]

    differences = []
    is_complete = True
    for index in range(actual.shape[1]):
        decomposition: Decomposition | None = Decomposition([])
        if not is_within_tolerance(name, expected[:, index], actual[:, index]):
            decomposition = _explain_entry(batch, actual[:, index], None if name == "cost" else index)
        is_complete &= decomposition is not None
        decomposition = decomposition or Decomposition([])
        entry = list(decomposition.differences)
        # The penalty cannot be separated from a result that is truncated, never computed or not finite.
        is_separable = not {ALWAYS_ZERO, _WHOLE_NUMBERS} & set(entry)
        if penalties is not None and is_separable and np.isfinite(penalties[:, index]).all():
            if name != "cost":
                entry += penalty.explain_gradient_penalty(batch, penalties[:, index], decomposition.factor, index)
            elif penalty.has_penalty(penalties):
                entry += penalty.explain_cost_penalty(batch, penalties[:, index], decomposition.factor)
            else:
                entry.append(penalty.MISSING_PENALTY)
        differences.append(entry)
    return FormulaAnalysis(remove_implied(differences), is_complete)


def describe_smallest_failure(student: StudentFunction, probes: Iterable[Probe]) -> Mistake:
    """Return a mistake of unknown cause that shows the first of `probes` for which the result is wrong."""
    for probe in probes:
        with suppress(CallError):  # code that squeezes its arrays may reject one row or one feature
            if not student.is_correct_on(probe):
                return Mistake(None, student.describe_failure(probe))
    return Mistake(None, "It gives different results when it is called again with the same arguments.")


def _reclassify_zero_entries(differences: list[list[Difference]]) -> list[list[Difference]]:
    """Replace `ALWAYS_ZERO` by a missing term, except for an entry of ∂J/∂w beside others that are computed."""
    weight_entries = differences[:-1]
    has_skipped_features = any(ALWAYS_ZERO not in entry for entry in weight_entries)
    never_assigned = Difference(Cause.MISSING_TERM, "is always 0, so its terms are never added, or are rounded away")
    return [
        [never_assigned]
        if ALWAYS_ZERO in entry and not (has_skipped_features and index < len(weight_entries))
        else entry
        for index, entry in enumerate(differences)
    ]


def _check_integer_arguments(student: StudentFunction) -> Iterator[Mistake]:
    """Yield a mistake if integer arrays silently give another result than the same values as floats."""
    floats = Probe(np.array([[2.0, -1], [1, 1], [-1, 3], [0, 1]]), np.array([1.0, 0, 1, 1]), np.array([1.0, -1, 1]))
    integers = Probe(floats.X.astype(int), floats.y.astype(int), floats.theta.astype(int))
    with suppress(CallError):
        from_floats = student.evaluate(floats)
        if np.isfinite(from_floats).all() and not is_within_tolerance(
            student.name, from_floats, student.evaluate(integers)
        ):
            evidence = f"Integer arrays change its result. {student.describe_failure(integers)}"
            yield Mistake(Cause.INTEGER_TRUNCATION, evidence)


def _check_overflow(student: StudentFunction) -> Iterator[Mistake]:
    """Yield a mistake if the result is not finite where the textbook's formula gives a finite one."""
    if student.name == "cost":  # the textbook's cost is itself infinite at extreme logits
        if not np.isfinite(student.evaluate(build_probe(_MANY_ROWS, 2))).all():
            yield Mistake(Cause.OVERFLOW, f"The cost of {_MANY_ROWS:,} rows is not finite. Add the rows' logarithms.")
        return
    probe = Probe(np.array([[800.0, 1], [-800, 2], [1, 1]]), np.array([1.0, 0, 1]), np.array([1, 0.5, 0.25]))
    if not np.isfinite(student.evaluate(probe)).all():
        yield Mistake(Cause.OVERFLOW, student.describe_failure(probe))


def check_objective(student: StudentFunction, uses_l2: bool) -> Iterator[Mistake]:
    """Yield the mistakes in a cost or gradient function, which should include the penalty if `uses_l2` is true.

    Raises:
        CallError: The function gives no usable result for some probe.
    """
    probes = list_standard_probes()
    analysis = analyze_formula(student.name, student.evaluate, probes, student.count_columns(probes[0]), uses_l2)
    names = _COST_NAMES if student.name == "cost" else _GRADIENT_NAMES
    yield from describe_differences(_reclassify_zero_entries(analysis.differences), names)
    if not analysis.is_complete:
        yield describe_smallest_failure(student, [*list_small_probes(), *probes])
        return
    if not any(analysis.differences):
        other_probes = [
            replace(probe, l2=PENALTY_STRENGTHS[0] if uses_l2 else 0.0) for probe in list_other_shape_probes()
        ]
        if not all(map(student.is_correct_on, other_probes)):
            yield describe_smallest_failure(student, [*list_small_probes(), *other_probes])
            return
        yield from _check_overflow(student)
    if not any(_WHOLE_NUMBERS in entry for entry in analysis.differences):
        yield from _check_integer_arguments(student)
