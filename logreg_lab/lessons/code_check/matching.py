"""Compares a student's numbers with snapshots, and names the differences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.arrays import Bools, Floats, Ints
from logreg_lab.lessons.code_check.causes import Cause, Difference, explain_factor, find_constant_factor
from logreg_lab.lessons.code_check.conventions import Convention
from logreg_lab.lessons.code_check.printed_numbers import (
    PrintedNumbers,
    PrintedQuantities,
    Quantity,
    concatenate_printed_numbers,
)
from logreg_lab.lessons.code_check.simulation import Simulation
from logreg_lab.lessons.code_check.snapshots import Snapshot

type GroupKind = Literal["cost", "parameters", "gradient", "accuracy"]

_GROUP_QUANTITIES: dict[GroupKind, tuple[Quantity, ...]] = {
    "cost": ("cost",),
    "parameters": ("w", "b"),
    "gradient": ("dw", "db"),
    "accuracy": ("accuracy",),
}
# A number identifies an iteration only if its resolution is below this fraction of one update's change to it.
_MAX_RELATIVE_RESOLUTION = 0.01
# Iteration 0 has no preceding update, so it is identified by having at least this many digits instead.
_MIN_START_DIGITS = 3
# Another implementation of a chaotic loop may exceed the simulated range by this fraction of each bound, and by twice
# this fraction of the range's width.
_RANGE_MARGIN = 0.25
# The number of iterations that are inspected for a cost that is not finite.
_OVERFLOW_SAMPLE_COUNT = 20


@dataclass(frozen=True)
class Finding:
    """One difference between the student's program and the app's. `cause` is None for a harmless convention."""

    heading: str
    message: str
    cause: Cause | None = None

    @classmethod
    def from_cause(cls, cause: Cause, description: str) -> Finding:
        """Return the mistake `cause`, with the sentence `description` and then the cause's advice as its message."""
        return cls(cause.heading, f"{description} {cause.advice}", cause)


_LOGARITHM_OF_ZERO = Finding(
    "The logarithm of 0",
    "Your formula is right, but an f has rounded to 0 or 1. np.logaddexp(0, z) − y z is the same loss, safely.",
)
_CLIPPED_LOGARITHM = Finding(
    "An ε in the logarithm", "Your cost keeps f away from 0 and 1, which caps the largest losses."
)
_REARRANGED_UPDATE = Finding(
    "A rearranged update", "Your gradient leaves its 1/m or its sign to the update, which is right."
)


@dataclass(frozen=True)
class PrintFormat:
    """How a correct program may present its numbers."""

    is_scaled: bool = False  # whether w and b are printed for the scaled features
    is_truncated: bool = False  # whether the last digit is cut off instead of rounded
    swaps_classes: bool = False  # whether the other class is positive, which negates theta and the gradient


PRINT_FORMATS = [
    PrintFormat(is_scaled, is_truncated, swaps_classes)
    for swaps_classes, is_truncated, is_scaled in product((False, True), repeat=3)
]
# Mistakes are tried only in these formats, because every further candidate makes a coincidental match more likely.
PLAIN_FORMATS = [PrintFormat(), PrintFormat(is_scaled=True)]


@dataclass(frozen=True, eq=False)
class QuantityGroup:
    """Numbers that a loop prints from one place, and that therefore belong to the same iteration."""

    kind: GroupKind
    names: tuple[str, ...]  # what messages call them: the kind, or for parameters either or both of "w" and "b"
    printed: PrintedNumbers
    indices: Ints  # the index in theta of each printed number, or 0 for the cost and the accuracy
    iteration: int  # as the student stated it

    def compute_expected(self, snapshot: Snapshot, print_format: PrintFormat) -> Floats:
        """Return the correct value of each printed number."""
        match self.kind:
            case "cost":
                values = np.array([snapshot.loss + snapshot.penalty])
            case "accuracy":
                values = snapshot.accuracies[:1] * (100 if self.printed.values[0] > 1 else 1)
            case "gradient":
                values = snapshot.gradient
            case "parameters":
                values = snapshot.theta
        return self._format_values(values, snapshot.convention, print_format)

    def _format_values(self, values: Floats, convention: Convention, print_format: PrintFormat) -> Floats:
        """Convert `values`, which are in scaled units and may be a stack, to the numbers that would be printed."""
        if self.kind == "parameters" and not print_format.is_scaled:
            values = convention.scaler.to_original(values)
        if self.kind in ("parameters", "gradient") and print_format.swaps_classes:
            values = -values
        return values[..., self.indices]

    def get_tolerance(self, snapshot: Snapshot, print_format: PrintFormat) -> Floats:
        """Return the error that is allowed in each printed number, besides the rounding of its last digit."""
        tolerances = snapshot.tolerances
        tolerance: Floats | float
        match self.kind:
            case "cost":
                # log(1 − f) loses digits where f is near 1, and each program loses different ones.
                cancellation_error = abs(snapshot.naive_loss - snapshot.loss)
                tolerance = tolerances.cost + (cancellation_error if np.isfinite(cancellation_error) else 0)
            case "accuracy":
                tolerance = 100 * float(np.finfo(np.float32).eps)
            case "gradient":
                tolerance = tolerances.gradient
            case "parameters":
                tolerance = tolerances.scaled_theta if print_format.is_scaled else tolerances.original_theta
        return np.broadcast_to(tolerance, snapshot.theta.shape)[self.indices]

    def match_values(self, snapshot: Snapshot, print_format: PrintFormat, values: ArrayLike | None = None) -> Bools:
        """Return whether each printed number is its entry of `values`, which defaults to the correct values."""
        candidates = self.compute_expected(snapshot, print_format) if values is None else np.asarray(values)
        tolerance = self.get_tolerance(snapshot, print_format)
        return self.printed.match_values(candidates, tolerance, print_format.is_truncated)

    def explain_values(
        self, snapshot: Snapshot, print_format: PrintFormat, seeks_mistakes: bool
    ) -> list[Finding] | None:
        """Return the findings that turn the values of `snapshot` into the printed numbers, or None if none do."""
        if self.match_values(snapshot, print_format).all():
            return []
        match self.kind:
            case "cost":
                return self._explain_cost(snapshot, print_format, seeks_mistakes)
            case "gradient":
                return self._explain_gradient(snapshot, print_format, seeks_mistakes)
            case "accuracy":
                candidates = np.outer(snapshot.accuracies, [1, 100]).reshape(-1, 1)
                return [] if self.match_values(snapshot, print_format, candidates).any() else None
            case "parameters":
                return None

    def _explain_factor(
        self, expected: Floats, actual: Floats, snapshot: Snapshot, part: Bools | slice = slice(None)
    ) -> list[Difference] | None:
        """Name the factor between `expected` and `actual`, in the printed numbers that `part` selects."""
        objective = snapshot.convention.objective
        # A factor multiplies the rounding error too.
        factor = np.abs(actual[part]).max() / max(np.abs(expected[part]).max(), np.finfo(float).tiny)
        rounding_error = min(factor, objective.m) * self.get_tolerance(snapshot, PrintFormat())
        tolerance = self.printed.resolutions / 2 + rounding_error
        if find_constant_factor(expected[part], actual[part], tolerance[part]) is None:
            return None  # this is much faster than trying each named factor
        return explain_factor(
            expected[part], actual[part], tolerance[part], row_count=round(objective.m), column_count=objective.n
        )

    def _explain_cost(
        self, snapshot: Snapshot, print_format: PrintFormat, seeks_mistakes: bool
    ) -> list[Finding] | None:
        """Return the findings that explain a cost that differs from the correct one, or None if none do.

        A log of 0 and an ε in the log are always tried. A wrong penalty or factor is tried only with `seeks_mistakes`.
        """

        def is_match(losses: ArrayLike) -> bool:
            return bool(self.match_values(snapshot, print_format, np.add(losses, snapshot.penalty)).any())

        if not np.isfinite(snapshot.naive_loss) and is_match(snapshot.naive_loss):
            return [_LOGARITHM_OF_ZERO]
        if is_match(snapshot.clipped_losses):
            return [_CLIPPED_LOGARITHM]
        if not seeks_mistakes:
            return None
        if is_match(snapshot.loss - snapshot.penalty):
            return [Finding.from_cause(Cause.MISSING_PENALTY, "The printed cost lacks the penalty.")]
        if is_match(snapshot.loss + snapshot.compute_penalty(snapshot.theta[-1:])):
            return [Finding.from_cause(Cause.PENALIZED_BIAS, "The penalty in the cost includes b.")]
        for penalty_in_factor in dict.fromkeys([snapshot.penalty, 0.0]):
            expected = np.array([snapshot.loss + penalty_in_factor])
            actual = self.printed.values - (snapshot.penalty - penalty_in_factor)
            if differences := self._explain_factor(expected, actual, snapshot):
                return _build_findings("The cost", differences)
        return None

    def _explain_gradient(
        self, snapshot: Snapshot, print_format: PrintFormat, seeks_mistakes: bool
    ) -> list[Finding] | None:
        """Return the findings that turn the applied gradient into the printed one: [] if they match, None if none do.

        With `seeks_mistakes`, a factor is a mistake. Otherwise only a factor that the update cancels is accepted.
        """
        expected = self._format_values(snapshot.applied_gradient, snapshot.convention, print_format)
        matches = self.match_values(snapshot, print_format, expected)
        if matches.all():
            return []
        if not seeks_mistakes:
            # After an update, a correct theta shows that the update makes up for the factor.
            m = snapshot.convention.objective.m
            is_rearranged = self.match_values(snapshot, print_format, np.outer([m, -1, -m], expected)).all(axis=1).any()
            has_updated = not np.array_equal(snapshot.theta, snapshot.convention.start)
            return [_REARRANGED_UPDATE] if is_rearranged and has_updated else None
        is_bias = self.indices == len(snapshot.theta) - 1
        for subject, part in {"The gradient": is_bias | ~is_bias, "∂J/∂w": ~is_bias, "∂J/∂b": is_bias}.items():
            is_only_difference = part.any() and matches[~part].all()
            if is_only_difference and (
                differences := self._explain_factor(expected, self.printed.values, snapshot, part)
            ):
                return _build_findings(subject, differences)
        return None

    def _get_history(self, simulation: Simulation, print_format: PrintFormat) -> Floats:
        """Return what would be printed after 0, 1, 2… updates, with one row for each. The accuracy has no history."""
        match self.kind:
            case "cost":
                values = simulation.costs[:, None]
            case "gradient":
                values = simulation.gradients
            case "parameters":
                values = simulation.thetas
            case "accuracy":
                values = np.empty((0, 1))
        return self._format_values(values, simulation.convention, print_format)

    def find_iteration(self, simulation: Simulation, print_format: PrintFormat, needs_precision: bool) -> int | None:
        """Return the first iteration of `simulation` that has these numbers, or None.

        A run passes through almost any coarse number. With `needs_precision`, the numbers must be precise enough to
        identify the iteration.
        """
        history = self._get_history(simulation, print_format)
        tolerance = simulation.estimate_relative_error(len(history) - 1) * np.abs(history)
        matches = self.printed.match_values(history, tolerance, print_format.is_truncated).all(axis=1)
        if needs_precision:
            changes = np.abs(np.diff(history, axis=0))
            matches[1:] &= (self.printed.resolutions < _MAX_RELATIVE_RESOLUTION * changes).any(axis=1)
            matches[:1] &= self.printed.digit_count >= _MIN_START_DIGITS
        return int(matches.argmax()) if matches.any() else None

    def is_within_range(self, simulation: Simulation, print_format: PrintFormat, factors: Sequence[float]) -> bool:
        """Return whether the numbers are of the size that `simulation` has around the stated iteration.

        A cost or a gradient may be multiplied by any of `factors`.
        """
        history = self._get_history(simulation, print_format)
        last_iteration = min(self.iteration + 1, len(history) - 1)
        recent = history[last_iteration // 2 : last_iteration + 1]
        if not len(recent):
            return True
        if not np.isfinite(self.printed.values).all():
            iterations = range(last_iteration, -1, -1)[:_OVERFLOW_SAMPLE_COUNT]
            losses = (simulation.take_snapshot(iteration).naive_loss for iteration in iterations)
            return not all(map(np.isfinite, losses))
        lower = recent.min(axis=0)
        upper = recent.max(axis=0)
        # A cost's range spans orders of magnitude, so a margin from its width would cover every low cost.
        width = 0 if self.kind == "cost" else upper - lower
        lower = lower - _RANGE_MARGIN * (np.abs(lower) + 2 * width)
        upper = upper + _RANGE_MARGIN * (np.abs(upper) + 2 * width)
        values = self.printed.values / np.array([1] if self.kind == "parameters" else factors)[:, None]
        return bool(((lower <= values) & (values <= upper)).all(axis=1).any())


def _build_findings(subject: str, differences: Iterable[Difference]) -> list[Finding]:
    return [Finding.from_cause(difference.cause, f"{subject} {difference.description}.") for difference in differences]


type Reading = list[QuantityGroup]  # all the printed numbers, with one assignment of them to the parameters


def _list_indices(quantity: Quantity, number_count: int, weight_count: int, is_bias_first: bool) -> list[int] | None:
    """Return the index in theta of each printed number of `quantity`, or None if their count does not fit."""
    if quantity in ("cost", "accuracy"):
        return [0]
    if quantity in ("b", "db"):
        return [weight_count]
    if number_count == weight_count + 1 and is_bias_first:
        return [weight_count, *range(weight_count)]
    return list(range(number_count)) if number_count in (weight_count, weight_count + 1) else None


def list_readings(printed: PrintedQuantities, weight_count: int, default_iteration: int) -> list[Reading]:
    """Sort the printed quantities into groups for a model with `weight_count` weights.

    A vector that includes the bias gives two readings, with the bias first and with it last. A vector whose length
    does not fit gives none. Numbers that were pasted without their iteration belong to `default_iteration`.
    """
    has_bias_in_vector = any(len(numbers.values) > weight_count for numbers in printed.values())
    readings = []
    for is_bias_first in (True, False) if has_bias_in_vector else (False,):
        groups = []
        for kind, group_quantities in _GROUP_QUANTITIES.items():
            parts = {quantity: printed[quantity] for quantity in group_quantities if quantity in printed}
            if not parts:
                continue
            indices: list[int] = []
            for quantity, numbers in parts.items():
                part_indices = _list_indices(quantity, len(numbers.values), weight_count, is_bias_first)
                if part_indices is None:
                    return []
                indices += part_indices
            numbers = concatenate_printed_numbers(list(parts.values()))
            parameter_names = tuple(dict.fromkeys("b" if index == weight_count else "w" for index in sorted(indices)))
            names = parameter_names if kind == "parameters" else (kind,)
            iteration = default_iteration if numbers.iteration is None else numbers.iteration
            groups.append(QuantityGroup(kind, names, numbers, np.array(indices), iteration))
        readings.append(groups)
    return readings


@dataclass(frozen=True, eq=False)
class Explanation:
    """A program that gives the student's numbers.

    Attributes:
        convention: How it prepares the features.
        print_format: How it presents its numbers.
        iterations: The iteration that each group of numbers is really from.
        findings: Its mistakes, and its harmless differences in computing the cost or the gradient.
    """

    convention: Convention
    print_format: PrintFormat
    iterations: dict[QuantityGroup, int]
    findings: tuple[Finding, ...] = ()

    @property
    def has_offset(self) -> bool:
        """Whether any number is from an iteration other than the stated one."""
        return any(iteration != group.iteration for group, iteration in self.iterations.items())

    @property
    def causes(self) -> tuple[Cause, ...]:
        """The causes of its mistakes, each once."""
        return tuple(dict.fromkeys(finding.cause for finding in self.findings if finding.cause))

    def prepend_finding(self, finding: Finding) -> Explanation:
        """Return a copy that starts with `finding`, in place of any other finding with the same cause."""
        others = [other for other in self.findings if not other.cause or other.cause != finding.cause]
        return replace(self, findings=(finding, *others))


def find_explanations(
    readings: Iterable[Reading],
    get_snapshot: Callable[[int], Snapshot],
    print_formats: Iterable[PrintFormat],
    *,
    offsets: Sequence[int] = (0, 1, -1),
    seeks_mistakes: bool = False,
) -> Iterator[Explanation]:
    """Yield each way in which a program would print one of `readings`. `get_snapshot` takes an iteration of it.

    Some groups may be from the stated iteration plus one of `offsets`, which is the same for all of them. With
    `seeks_mistakes`, the cost and the gradient may also differ from the snapshots by a named mistake.
    """
    for offset, print_format, groups in product(offsets, print_formats, readings):
        iterations = dict.fromkeys(groups, 0)
        findings: list[Finding] = []
        # The parameters come first, because they reject a wrong program fastest.
        for group in sorted(groups, key=lambda group: group.kind != "parameters"):
            explained = {
                iteration: group_findings
                for iteration in dict.fromkeys([group.iteration, max(group.iteration + offset, 0)])
                if (group_findings := group.explain_values(get_snapshot(iteration), print_format, seeks_mistakes))
                is not None
            }
            if not explained:
                break
            iterations[group], simplest_findings = min(explained.items(), key=lambda item: len(item[1]))
            findings += simplest_findings
        else:
            convention = get_snapshot(groups[0].iteration).convention
            yield Explanation(convention, print_format, iterations, tuple(findings))


def find_other_iterations(
    readings: Iterable[Reading], simulation: Simulation, max_coarse_digits: float = 0
) -> Explanation | None:
    """Explain a reading as correct numbers from any iterations of `simulation`, or return None if that fails.

    A group with at most `max_coarse_digits` digits need not be precise enough to identify its iteration.
    """
    for print_format, groups in product(PLAIN_FORMATS, readings):
        iterations: dict[QuantityGroup, int] = {}
        for group in groups:
            if nearby := next(find_explanations([[group]], simulation.take_snapshot, [print_format]), None):
                iterations |= nearby.iterations
                continue
            iteration = group.find_iteration(simulation, print_format, group.printed.digit_count > max_coarse_digits)
            if iteration is None:
                break
            iterations[group] = iteration
        else:
            return Explanation(simulation.convention, print_format, iterations)
    return None


def select_simplest(explanations: Iterable[Explanation]) -> list[Explanation]:
    """Keep the explanations that assume least, and of those only the first for each set of causes.

    Fewer causes are simpler. After that, no iteration offset is simpler, and then fewer findings are.
    """

    def get_complexity(explanation: Explanation) -> tuple[int, bool, int]:
        return len(explanation.causes), explanation.has_offset, len(explanation.findings)

    candidates = list(explanations)
    min_complexity = min(map(get_complexity, candidates), default=None)
    by_causes: dict[tuple[Cause, ...], Explanation] = {}
    for explanation in candidates:
        if get_complexity(explanation) == min_complexity:
            by_causes.setdefault(explanation.causes, explanation)
    return list(by_causes.values())
