"""The result of checking a student's printed numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from logreg_lab.config.setting import SettingChanges
from logreg_lab.lessons.code_check.conventions import Convention
from logreg_lab.lessons.code_check.matching import Explanation, PrintFormat, QuantityGroup, Reading
from logreg_lab.lessons.code_check.snapshots import Snapshot, take_optimum_snapshot

type Verdict = Literal[
    "match",  # the numbers are those of the app's run
    "optimum",  # they are those of the exact optimum, under some convention
    "near_optimum",  # they are as close to it as a library's solver gets
    "convention",  # they are those of a correct loop that follows another convention
    "mistake",  # they are those of a program with known mistakes
    "inconclusive",  # they have too few digits to tell a mistake from a coincidence
    "suspected",  # they are of the size that a missing 1/m gives, in a run that is too chaotic to confirm it
    "chaotic",  # the correct run amplifies rounding errors, so it cannot be checked
    "not_finite",  # they are all NaN or infinite, which many programs print
    "other_degree",  # there are as many weights as another polynomial degree has
    "unknown",  # nothing explains them
]

type OptimumVerdict = Literal["optimum", "near_optimum"]

OPTIMUM_VERDICTS: tuple[OptimumVerdict, ...] = ("optimum", "near_optimum")

# The costs above the minimum that count as the optimum itself, and as where a solver with default tolerances stops.
OPTIMUM_EXCESS_COST = 1e-18
NEAR_OPTIMUM_EXCESS_COST = 1e-5


@dataclass(frozen=True)
class ValueComparison:
    """One printed number beside the correct value, and the value at the optimum if there is one."""

    name: str
    printed_text: str
    expected: float
    optimal: float | None
    is_match: bool


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The result of checking a student's numbers.

    Attributes:
        verdict: The overall result.
        comparisons: Each printed number beside its correct value.
        reference: The correct program that `comparisons` come from, or None if no program has that many weights.
        explanations: The simplest explanations that support the verdict.
        possible_mistakes: The mistakes that would give the same numbers, although the verdict blames none.
        suggested_settings: The settings that would make the app's run the student's.
        chaotic_iteration: For "chaotic" and "suspected", the iteration from which rounding errors dominate.
        correct_names: For "unknown", which of "cost", "w", "b", "gradient" and "accuracy" are correct anyway.
        constant_factors: For "unknown", each group of numbers that is a multiple of the correct ones, and the factor.
    """

    verdict: Verdict
    comparisons: Sequence[ValueComparison] = ()
    reference: Explanation | None = None
    explanations: Sequence[Explanation] = ()
    possible_mistakes: Sequence[Explanation] = ()
    suggested_settings: SettingChanges = field(default_factory=dict)
    chaotic_iteration: int | None = None
    correct_names: Sequence[str] = ()
    constant_factors: dict[QuantityGroup, float] = field(default_factory=dict)


def _format_value_name(group: QuantityGroup, index: int, weight_count: int) -> str:
    """Return the displayed name of the number of `group` at `index` of theta, such as "w2" or "∂J/∂b"."""
    parameter = "b" if index == weight_count else f"w{index + 1}"
    return {"cost": "cost J", "accuracy": "accuracy", "parameters": parameter, "gradient": f"∂J/∂{parameter}"}[
        group.kind
    ]


def _compare_values(reference: Explanation, get_snapshot: Callable[[int], Snapshot]) -> list[ValueComparison]:
    """Compare each printed number with the snapshot of the iteration that `reference` assigns it to."""
    print_format = reference.print_format
    optimum = take_optimum_snapshot(reference.convention, OPTIMUM_EXCESS_COST)
    comparisons: list[ValueComparison] = []
    for group, iteration in reference.iterations.items():
        snapshot = get_snapshot(iteration)
        expected = group.compute_expected(snapshot, print_format)
        optimal = group.compute_expected(optimum, print_format).tolist() if optimum else [None] * len(expected)
        names = [_format_value_name(group, index, len(snapshot.theta) - 1) for index in group.indices]
        matches = group.match_values(snapshot, print_format).tolist()
        comparisons += map(
            ValueComparison, names, group.printed.texts, expected.tolist(), optimal, matches, strict=True
        )
    return comparisons


def build_plain_explanation(convention: Convention, print_format: PrintFormat, groups: Reading) -> Explanation:
    """Return the correct program under `convention`, with every number at its stated iteration."""
    return Explanation(convention, print_format, {group: group.iteration for group in groups})


def build_diagnosis(
    verdict: Verdict, reference: Explanation, get_snapshot: Callable[[int], Snapshot], *explanations: Explanation
) -> Diagnosis:
    """Return a diagnosis that compares the printed numbers with `reference`, supported by `explanations`."""
    comparisons = _compare_values(reference, get_snapshot)
    suggested_settings = reference.convention.matching_settings if explanations else {}
    return Diagnosis(verdict, comparisons, reference, explanations, suggested_settings=suggested_settings)
