"""The stages of a check of printed numbers. Each tries one way to explain them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, product

import numpy as np

from logreg_lab.lessons.code_check.causes import find_constant_factor
from logreg_lab.lessons.code_check.conventions import Convention, generate_conventions, generate_other_models
from logreg_lab.lessons.code_check.known_bugs import build_missing_mean_bug, list_loop_bugs
from logreg_lab.lessons.code_check.matching import (
    PLAIN_FORMATS,
    PRINT_FORMATS,
    Explanation,
    Finding,
    PrintFormat,
    QuantityGroup,
    Reading,
    find_explanations,
    find_other_iterations,
    select_simplest,
)
from logreg_lab.lessons.code_check.optimum_matching import match_optimum, match_other_models
from logreg_lab.lessons.code_check.printed_numbers import PrintedQuantities
from logreg_lab.lessons.code_check.result import (
    Diagnosis,
    OptimumVerdict,
    Verdict,
    build_diagnosis,
    build_plain_explanation,
)
from logreg_lab.lessons.code_check.simulation import Simulation, SimulationPlan
from logreg_lab.training.iteration_limits import compute_iteration_budget
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult

# With fewer significant digits, a mistake could give the same numbers by coincidence.
MIN_RELIABLE_DIGITS = 6
# The approximate relative rounding error of one float32 operation.
_FLOAT32_ERROR = 1e-7
# The work of one convention, in runs of the correct loop: for that loop's checks, and for all the faulty loops.
_CORRECT_RUN_COUNT = 8
_FAULTY_RUN_COUNT = 60
# The faulty loops are simulated only up to the iteration budget of one training run divided by this.
_BUDGET_DIVISOR = 10
_MIN_RUN_ITERATIONS = 30  # preparing a convention takes about as long as this many iterations
_MIN_CONVENTION_COUNT = 3  # the app's, the same from zeros, and the most common other scaling

_SINGLE_PRECISION = Finding(
    "Single precision", "Your numbers are ours to the six or so digits that float32 keeps. The app uses float64."
)


def compute_max_simulated_iteration(problem: Problem) -> int:
    """Return the last iteration for which the faulty loops are simulated."""
    return compute_iteration_budget(problem) // _BUDGET_DIVISOR


def _count_finite_numbers(explanation: Explanation) -> int:
    """Return how many of the printed numbers in `explanation` are finite."""
    return sum(int(np.isfinite(group.printed.values).sum()) for group in explanation.iterations)


def _is_evidence(explanation: Explanation, run: Simulation) -> bool:
    """Return whether `explanation` has a mistake, and whether `run` gives its numbers precisely enough to show that."""
    if not explanation.causes:
        return False
    if _count_finite_numbers(explanation) > 1:
        return True
    # In an unstable run, the tolerance of a single number can be wide enough to match by coincidence.
    for group, iteration in explanation.iterations.items():
        snapshot = run.take_snapshot(iteration)
        magnitudes = np.abs(group.compute_expected(snapshot, explanation.print_format))
        if (group.get_tolerance(snapshot, explanation.print_format) > magnitudes / 10**MIN_RELIABLE_DIGITS).any():
            return False
    return _count_finite_numbers(explanation) == 1


@dataclass(frozen=True, eq=False)
class CheckStages:
    """The stages of one check. Each `find_` method returns a diagnosis, or None if it does not explain the numbers."""

    printed: PrintedQuantities
    readings: list[Reading]
    training: TrainingResult
    plan: SimulationPlan

    @cached_property
    def _budget_runs(self) -> int:
        """The number of loops that can be run in a few seconds."""
        return compute_iteration_budget(self.training.problem) // max(self.plan.update_count, _MIN_RUN_ITERATIONS)

    @cached_property
    def _conventions(self) -> list[Convention]:
        affordable_count = compute_iteration_budget(self.training.problem) // (_CORRECT_RUN_COUNT * _MIN_RUN_ITERATIONS)
        return list(islice(generate_conventions(self.training), max(affordable_count, _MIN_CONVENTION_COUNT)))

    @cached_property
    def _other_models(self) -> list[Convention]:
        return list(generate_other_models(self.training.problem))

    @cached_property
    def _correct_runs(self) -> list[Simulation]:
        """The correct loop under each affordable convention, with the app's own first."""
        count = max(self._budget_runs // _CORRECT_RUN_COUNT, _MIN_CONVENTION_COUNT)
        return [Simulation(self.plan, convention) for convention in self._conventions[:count]]

    @cached_property
    def _runs_to_vary(self) -> list[Simulation]:
        """The correct runs for which the faulty loops are affordable too."""
        if max(self.plan.printed_iterations) > compute_max_simulated_iteration(self.training.problem):
            return []
        return self._correct_runs[: max(self._budget_runs // _FAULTY_RUN_COUNT, _MIN_CONVENTION_COUNT)]

    @property
    def _has_enough_digits(self) -> bool:
        groups = [group for group in self.readings[0] if group.kind != "accuracy"]
        return sum(group.printed.digit_count for group in groups) >= MIN_RELIABLE_DIGITS

    def _generate_mistakes(self, run: Simulation) -> Iterator[Explanation]:
        """Yield each faulty program that follows the convention of the correct `run` and gives the numbers."""
        find = partial(
            find_explanations,
            self.readings,
            print_formats=PLAIN_FORMATS[:1] if run.convention.scaler.is_identity else PLAIN_FORMATS,
            offsets=(0, 1, -1) if self._has_enough_digits else (0,),
            seeks_mistakes=True,
        )
        yield from (explanation for explanation in find(run.take_snapshot) if _is_evidence(explanation, run))
        if run not in self._runs_to_vary:
            return
        for bug in list_loop_bugs(run.convention.objective):
            faulty_run = Simulation(replace(self.plan, history_length=0), run.convention, bug.descent)
            for explanation in find(faulty_run.take_snapshot):
                faulty = explanation.prepend_finding(Finding.from_cause(bug.cause, bug.description))
                # One number cannot support both a faulty loop and a mistake in printing it.
                if _is_evidence(faulty, faulty_run) and len(faulty.causes) <= _count_finite_numbers(faulty):
                    yield faulty

    def _diagnose_correct_loop(self, run: Simulation, explanation: Explanation) -> Diagnosis:
        """Return a "match" or "convention" diagnosis for `explanation`, with mistakes that give the same numbers."""
        print_format = explanation.print_format
        has_differences = any(
            [
                explanation.findings,
                explanation.has_offset,
                explanation.convention.differences,
                print_format.is_scaled,
                print_format.swaps_classes,
            ]
        )
        diagnosis = build_diagnosis(
            "convention" if has_differences else "match", explanation, run.take_snapshot, explanation
        )
        # A mistake that needs an iteration offset is not worth mentioning if the correct program needs none.
        mistakes = [
            mistake for mistake in self._generate_mistakes(run) if explanation.has_offset or not mistake.has_offset
        ]
        return replace(diagnosis, possible_mistakes=select_simplest(mistakes))

    def _match_correct_loop(self, runs: Iterable[Simulation]) -> tuple[Simulation, Explanation] | None:
        """Return the first of `runs` that gives the printed numbers, with its simplest explanation, or None."""
        for run in runs:
            if explanations := select_simplest(find_explanations(self.readings, run.take_snapshot, PRINT_FORMATS)):
                return run, explanations[0]
        return None

    def find_own_run(self) -> Diagnosis | None:
        """Diagnose the numbers as those of the correct loop under the app's own scaling and start."""
        match = self._match_correct_loop(self._correct_runs[:1])
        return match and self._diagnose_correct_loop(*match)

    def find_other_convention(self) -> Diagnosis | None:
        """Compare with the correct loop under the other scalings and starts."""
        match = self._match_correct_loop(self._correct_runs[1:])
        return match and self._diagnose_correct_loop(*match)

    def _match_optima(self, verdict: OptimumVerdict, seeks_mistakes: bool) -> Diagnosis | None:
        """Return the diagnosis for the first convention whose optimum gives the printed numbers, or None."""
        matches = (
            match_optimum(verdict, convention, self.readings, seeks_mistakes) for convention in self._conventions
        )
        return next(filter(None, matches), None)

    def find_optimum(self) -> Diagnosis | None:
        """Compare with the optimum under each scaling.

        Steps that are m times too long can reach it too. That is noted if the student's learning rate would not.
        """
        diagnosis = self._match_optima("optimum", seeks_mistakes=False)
        if (
            diagnosis
            and self.training.optimizer_config.learning_rate
            and not self._match_correct_loop(self._correct_runs)
        ):
            return replace(diagnosis, possible_mistakes=self._mistakes[1] if self._mistakes else ())
        return diagnosis

    def find_near_optimum(self) -> Diagnosis | None:
        """Compare with the optimum under each scaling, within the tolerance of a library's solver."""
        return self._match_optima("near_optimum", seeks_mistakes=False)

    def find_mistake_at_optimum(self) -> Diagnosis | None:
        """Look for a mistake in the cost, if the parameters are those of the optimum."""
        has_parameters = any(group.kind == "parameters" for group in self.readings[0])
        return (
            self._match_optima("optimum", seeks_mistakes=True) if has_parameters and self._has_enough_digits else None
        )

    def find_other_iteration(self) -> Diagnosis | None:
        """Look for numbers that are precise enough to identify another iteration of a correct loop."""
        for run in self._correct_runs:
            if explanation := find_other_iterations(self.readings, run):
                return build_diagnosis("convention", explanation, run.take_snapshot, explanation)
        return None

    def find_coarse_iteration(self, max_digits: float = math.inf) -> Diagnosis | None:
        """Look for numbers that a correct loop passes through, although they are too coarse to prove that.

        Only a group with at most `max_digits` digits may be that coarse.
        """
        for run in self._correct_runs:
            if run.chaotic_iteration is not None:
                continue  # a chaotic run passes through almost any number
            if explanation := find_other_iterations(self.readings, run, max_digits):
                reference = build_plain_explanation(
                    run.convention, explanation.print_format, list(explanation.iterations)
                )
                return build_diagnosis("inconclusive", reference, run.take_snapshot, explanation)
        return None

    @cached_property
    def _mistakes(self) -> tuple[Simulation, list[Explanation]] | None:
        """The simplest mistakes under the first convention that has any, with that convention's correct run."""
        for run in self._correct_runs:
            if mistakes := select_simplest(self._generate_mistakes(run)):
                return run, mistakes
        return None

    def _diagnose_mistakes(self, verdict: Verdict) -> Diagnosis | None:
        """Return a diagnosis with `verdict` if known mistakes give the numbers. Only "mistake" blames them."""
        if not self._mistakes:
            return None
        run, mistakes = self._mistakes
        reference = replace(mistakes[0], findings=())
        if verdict == "mistake":
            return build_diagnosis(verdict, reference, run.take_snapshot, *mistakes)
        return replace(build_diagnosis(verdict, reference, run.take_snapshot), possible_mistakes=mistakes)

    def find_mistake(self) -> Diagnosis | None:
        """Look for known mistakes, if there are enough digits to rule out a coincidence."""
        return self._diagnose_mistakes("mistake") if self._has_enough_digits else None

    def find_possible_mistake(self) -> Diagnosis | None:
        """Look for known mistakes that give the few digits that there are."""
        return self._diagnose_mistakes("inconclusive")

    def find_single_precision(self) -> Diagnosis | None:
        """Compare with each correct loop, within the rounding error that float32 accumulates."""
        if not all(group.printed.is_float32_compatible for group in self.readings[0]):
            return None
        relative_error = _FLOAT32_ERROR * (10 + max(self.plan.printed_iterations) ** 0.5)
        for run in self._correct_runs:
            get_snapshot = partial(run.take_snapshot, min_relative_error=relative_error)
            if explanations := select_simplest(find_explanations(self.readings, get_snapshot, PLAIN_FORMATS)):
                explanation = explanations[0].prepend_finding(_SINGLE_PRECISION)
                return build_diagnosis("convention", explanation, get_snapshot, explanation)
        return None

    def find_other_model(self) -> Diagnosis | None:
        """Compare with the optimum under another degree or penalty."""
        return match_other_models("optimum", self.printed, self._other_models, self.plan.progress)

    def find_near_other_model(self) -> Diagnosis | None:
        """Compare with the optimum under another degree or penalty, within the tolerance of a library's solver."""
        return match_other_models("near_optimum", self.printed, self._other_models, self.plan.progress)

    def _match_chaotic_range(self, run: Simulation, factors: Sequence[float]) -> Explanation | None:
        """Return a reading whose numbers are of the size that the chaotic `run` has, or None."""
        if run.chaotic_iteration is None:
            return None
        for print_format, groups in product(PLAIN_FORMATS, self.readings):
            if all(group.is_within_range(run, print_format, factors) for group in groups):
                return build_plain_explanation(run.convention, print_format, groups)
        return None

    def _suspect_missing_mean(self) -> Diagnosis | None:
        """Return a "suspected" diagnosis if the numbers' size fits a chaotic run without 1/m, not the correct one."""
        for run in self._runs_to_vary:
            m = run.convention.objective.m
            bug = build_missing_mean_bug(m)
            faulty_run = Simulation(self.plan, run.convention, bug.descent)
            if not (reference := self._match_chaotic_range(faulty_run, factors=(1, m))):
                continue
            # Numbers of the correct run's size are no evidence of the mistake.
            if not all(group.is_within_range(run, reference.print_format, (1,)) for group in reference.iterations):
                suspect = reference.prepend_finding(Finding.from_cause(bug.cause, bug.description))
                diagnosis = build_diagnosis("suspected", reference, run.take_snapshot, suspect)
                return replace(diagnosis, chaotic_iteration=faulty_run.chaotic_iteration)
        return None

    def find_chaotic_run(self) -> Diagnosis | None:
        """Look for a chaotic run with numbers of this size. A correct one takes precedence over a missing 1/m."""
        if not self.training.optimizer_config.learning_rate:
            return None  # the automatic rate is stable, and need not be the student's
        suspicion = self._suspect_missing_mean()
        matches = ((run, self._match_chaotic_range(run, factors=(1,))) for run in self._correct_runs)
        own_run = self._correct_runs[0]
        run, reference = next((match for match in matches if match[1]), (own_run, None))
        if not reference and (suspicion or own_run.chaotic_iteration is None):
            return suspicion
        reference = reference or build_plain_explanation(run.convention, PrintFormat(), self.readings[0])
        return replace(
            build_diagnosis("chaotic", reference, run.take_snapshot),
            chaotic_iteration=run.chaotic_iteration,
            possible_mistakes=suspicion.explanations if suspicion else (),
        )

    def describe_closest_run(self) -> Diagnosis:
        """Return an "unknown" diagnosis that compares with the correct loop that gives the most printed digits."""

        def list_correct_groups(run: Simulation, print_format: PrintFormat, groups: Reading) -> list[QuantityGroup]:
            return [
                group for group in groups if group.match_values(run.take_snapshot(group.iteration), print_format).all()
            ]

        run, print_format, groups = max(
            product(self._correct_runs, PLAIN_FORMATS, self.readings),
            key=lambda candidate: sum(group.printed.digit_count for group in list_correct_groups(*candidate)),
        )
        correct_groups = list_correct_groups(run, print_format, groups)
        constant_factors = {}
        for group in groups:
            snapshot = run.take_snapshot(group.iteration)
            tolerance = group.printed.resolutions / 2 + group.get_tolerance(snapshot, print_format)
            factor = find_constant_factor(
                group.compute_expected(snapshot, print_format), group.printed.values, tolerance
            )
            is_reliable = len(group.indices) > 1 and group.printed.digit_count >= MIN_RELIABLE_DIGITS
            if factor and is_reliable and group not in correct_groups:
                constant_factors[group] = factor
        return replace(
            build_diagnosis(
                "unknown", build_plain_explanation(run.convention, print_format, groups), run.take_snapshot
            ),
            correct_names=[name for group in correct_groups for name in group.names],
            constant_factors=constant_factors,
        )
