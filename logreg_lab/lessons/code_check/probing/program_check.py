"""Checks a student's functions together, so that each mistake is reported once, in the function that contains it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.probing.conventions import Convention, ResultForm, StudentFunction, select_convention
from logreg_lab.lessons.code_check.probing.dependencies import (
    build_replacement,
    compute_sigmoid,
    find_references,
    replace_callees,
)
from logreg_lab.lessons.code_check.probing.descent_check import ITERATION_COUNTS, check_descent, prepare_probe
from logreg_lab.lessons.code_check.probing.execution import AnyFunction, CallError, LineLimitExceeded
from logreg_lab.lessons.code_check.probing.mistakes import Mistake
from logreg_lab.lessons.code_check.probing.objective_check import PENALTY_STRENGTHS, check_objective
from logreg_lab.lessons.code_check.probing.penalty import has_penalty
from logreg_lab.lessons.code_check.probing.probes import FEATURE_COUNT, FunctionName, Probe, build_probe
from logreg_lab.lessons.code_check.probing.sigmoid_check import check_sigmoid, takes_only_numbers
from logreg_lab.lessons.code_check.probing.signatures import Role, Signature, is_meant_to_penalize, recognize_signature

type Functions = Mapping[FunctionName, AnyFunction]

_FUNCTION_ORDER: tuple[FunctionName, ...] = ("sigmoid", "cost", "gradient", "descent")  # callees come first
_CALLEE_NAME_PATTERNS: dict[FunctionName, str] = {"sigmoid": r"sigm|^logistic$|^g$", "gradient": r"grad(?!.*desc)"}
_UNUSABLE_RESULT_CAUSES = {Cause.EXCEPTION, Cause.WRONG_SHAPE, Cause.BROADCASTING}
_OPPOSITE_FORMS: dict[ResultForm, ResultForm] = {"w_then_b": "b_then_w", "b_then_w": "w_then_b"}


@dataclass(frozen=True)
class _Expectations:
    """What the program as a whole shows about each of its functions.

    Attributes:
        uses_columns: A function works only with column vectors, so the others may assume them too.
        uses_l2: The cost or the gradient has a penalty, so any that takes λ should have one.
        requires_array_sigmoid: The sigmoid must accept arrays.
    """

    uses_columns: bool = False
    uses_l2: bool = False
    requires_array_sigmoid: bool = False


@dataclass(eq=False)
class _Outcome:
    """The `mistakes` in one function, how it is called if that is known, and whether it should or does use λ."""

    mistakes: list[Mistake] = field(default_factory=list)
    student: StudentFunction | None = None
    uses_l2: bool = False
    has_penalty: bool = False

    @property
    def causes(self) -> set[Cause | None]:
        """The causes of the mistakes."""
        return {mistake.cause for mistake in self.mistakes}

    def collect(self, mistakes: Iterator[Mistake]) -> None:
        """Add `mistakes`, and the failure that ends their iteration early, if any."""
        try:
            self.mistakes.extend(mistakes)
        except CallError as error:
            self.mistakes.append(error.mistake)
        except LineLimitExceeded:
            self.mistakes.append(Mistake(Cause.INFINITE_LOOP, "It does not finish on a small input."))
        if self.student and self.student.mutated_names:
            names = format_list(sorted(self.student.mutated_names))
            self.mistakes.append(Mistake(Cause.MUTATED_ARGUMENT, f"It changes the caller's {names}."))


def _build_first_probe(student: StudentFunction, iterations: int, row_count: int | None = None) -> Probe:
    """Return the default probe for `student`, with `row_count` rows if given, and `iterations` if it is a descent."""
    probe = build_probe(row_count) if row_count else build_probe()
    return prepare_probe(student, probe, iterations) if student.name == "descent" else probe


def _confuses_axes(student: StudentFunction, iterations: int) -> bool:
    """Return whether `student`, which fails on a rectangular X, is correct on a square one."""
    probe = _build_first_probe(student, iterations, row_count=FEATURE_COUNT + student.convention.has_ones)
    square = replace(student, mutated_names=set())
    with suppress(CallError):
        list(select_convention(square, probe, accepts_columns=True))
        return square.convention.layout == "flat" and square.is_correct_on(probe)
    return False


def _find_convention(student: StudentFunction, accepts_columns: bool) -> tuple[int, list[Mistake]]:
    """Set the convention of `student`. Return the fewest iterations that it can run, and any broadcasting mistake.

    Raises:
        CallError: The function gives no usable result.
    """
    errors = []
    for iterations in ITERATION_COUNTS if student.name == "descent" else ITERATION_COUNTS[:1]:
        try:
            return iterations, list(
                select_convention(student, _build_first_probe(student, iterations), accepts_columns)
            )
        except CallError as error:
            errors.append(error)
            if error.cause != Cause.EXCEPTION:
                raise
    if _confuses_axes(student, ITERATION_COUNTS[0]):
        raise CallError(Cause.WRONG_ROW_COUNT, f"It works only if X has as many rows as columns. {errors[-1]}")
    raise errors[-1]


def _depends_on_l2(student: StudentFunction, iterations: int) -> bool:
    probe = _build_first_probe(student, iterations)
    return has_penalty(student.evaluate(replace(probe, l2=PENALTY_STRENGTHS[0])) - student.evaluate(probe))


@dataclass(eq=False)
class _ProgramCheck:
    """One pass over `functions`, in which each faulty function is replaced by a correct one for its callers."""

    functions: Functions
    expectations: _Expectations
    outcomes: dict[FunctionName, _Outcome] = field(default_factory=dict)
    replacements: dict[FunctionName, AnyFunction] = field(default_factory=dict)

    def run(self) -> dict[FunctionName, _Outcome]:
        """Return the outcome for each function."""
        for name in (name for name in _FUNCTION_ORDER if name in self.functions):
            outcome = self._check_descent() if name == "descent" else self._check_function(name, self.replacements)
            self.outcomes[name] = outcome
            if outcome.mistakes and (replacement := self._build_replacement(name)):
                self.replacements[name] = replacement
        return self.outcomes

    def _check_function(self, name: FunctionName, replacements: Functions) -> _Outcome:
        """Return the outcome for the function `name`, while it calls `replacements` in place of the student's own."""
        outcome = _Outcome()
        pairs = [(self.functions[callee], replacements[callee]) for callee in replacements if callee in self.functions]
        with replace_callees(self.functions.values(), pairs):
            outcome.collect(self._find_mistakes(name, {**self.functions, **replacements}, outcome))
        return outcome

    def _find_mistakes(self, name: FunctionName, callees: Functions, outcome: _Outcome) -> Iterator[Mistake]:
        """Yield the mistakes in the function `name`, and record its convention and its use of λ in `outcome`."""
        function = self.functions[name]
        signature = recognize_signature(name, function)
        if name == "sigmoid":
            yield from check_sigmoid(function, self.expectations.requires_array_sigmoid)
            return
        callbacks: dict[Role, AnyFunction] = {}
        if name == "descent":
            callbacks = {"cost": callees["cost"], "gradient": callees["gradient"]}
        student = outcome.student = StudentFunction(name, function, signature, callbacks)
        outcome.uses_l2 = "l2" in signature.parameters and self._expects_penalty(student)
        accepts_columns = self.expectations.uses_columns or not signature.has_start
        iterations, mistakes = _find_convention(student, accepts_columns or self._gradient_returns_columns())
        yield from mistakes
        outcome.has_penalty = "l2" in signature.parameters and _depends_on_l2(student, iterations)
        outcome.uses_l2 |= outcome.has_penalty
        if name == "descent":
            yield from check_descent(student, iterations, outcome.uses_l2, self._get_default_l2())
        else:
            yield from check_objective(student, outcome.uses_l2)

    def _expects_penalty(self, student: StudentFunction) -> bool:
        """Return whether the λ of `student` should affect its result. Descent follows the checked gradient."""
        if student.name == "descent" and "gradient" in self.outcomes:
            return self.outcomes["gradient"].uses_l2
        return self.expectations.uses_l2 or is_meant_to_penalize(student.function, student.signature)

    def _get_default_l2(self) -> float:
        """Return the λ that the checked gradient applies when none is passed."""
        outcome = self.outcomes.get("gradient")
        if outcome is None or outcome.student is None or not outcome.uses_l2:
            return 0.0
        default = outcome.student.signature.parameters["l2"].default
        return float(default) if isinstance(default, int | float) else 0.0

    def _gradient_returns_columns(self) -> bool:
        """Return whether the checked gradient is a column even for a 1-D w, so that descent must keep w in a column."""
        outcome = self.outcomes.get("gradient")
        if outcome is None or outcome.student is None or outcome.mistakes:
            return False
        with suppress(CallError):
            result = outcome.student.call(build_probe())
            return any(
                isinstance(item, np.ndarray) and item.ndim == 2
                for item in (result if isinstance(result, tuple) else [result])
            )
        return False

    def _get_gradient_form(self, signature: Signature) -> tuple[ResultForm, bool]:
        """Return the form of the gradient's result, and whether it is known rather than the course's default."""
        student = self.outcomes["gradient"].student if "gradient" in self.outcomes else None
        if student and student.convention.result_form != Convention().result_form:
            return student.convention.result_form, True
        return "theta" if "theta" in signature.parameters else "b_then_w", False

    def _build_sigmoid_replacement(self, outcome: _Outcome) -> AnyFunction | None:
        """Return a correct sigmoid. It refuses arrays if the checked one does, so that callers that need them fail."""
        if Cause.UNKNOWN_SIGNATURE in outcome.causes:
            return None
        if outcome.causes & {Cause.SCALAR_ONLY, Cause.INFINITE_LOOP} or not takes_only_numbers(
            self.functions["sigmoid"]
        ):
            return compute_sigmoid
        return lambda z: compute_sigmoid(float(z))

    def _build_replacement(self, name: FunctionName, form: ResultForm | None = None) -> AnyFunction | None:
        """Return a correct function with the conventions of the checked function `name`, if those are known."""
        outcome = self.outcomes[name]
        if name == "sigmoid":
            return self._build_sigmoid_replacement(outcome)
        if name == "descent" or outcome.student is None:
            return None
        signature = outcome.student.signature
        return build_replacement(name, signature, form or self._get_gradient_form(signature)[0], outcome.uses_l2)

    def _check_descent(self) -> _Outcome:
        """Check descent with the gradient's pair in its own order and, if that is unusable, in the opposite order."""
        try:
            takes_theta = "theta" in recognize_signature("descent", self.functions["descent"]).parameters
        except CallError as error:
            return _Outcome([error.mistake])
        signature = recognize_signature("gradient", _declare_theta_callback if takes_theta else _declare_callback)
        form, is_form_known = self._get_gradient_form(signature)
        callees = dict(self.replacements)
        for name in ("cost", "gradient"):
            if name not in self.functions:
                callees[name] = build_replacement(name, signature, form, uses_l2=True)
        outcome = self._check_function("descent", callees)
        if not outcome.causes & _UNUSABLE_RESULT_CAUSES or form not in _OPPOSITE_FORMS:
            return outcome

        opposite_form = _OPPOSITE_FORMS[form]
        own_gradient = self._build_replacement("gradient", opposite_form) if "gradient" in self.outcomes else None
        callees["gradient"] = own_gradient or build_replacement("gradient", signature, opposite_form, uses_l2=True)
        opposite_outcome = self._check_function("descent", callees)
        if opposite_outcome.causes & _UNUSABLE_RESULT_CAUSES:
            return outcome
        if is_form_known:
            evidence = "It unpacks ∂J/∂w and ∂J/∂b in the opposite order to the one in which they are returned."
            opposite_outcome.mistakes.insert(0, Mistake(Cause.SWAPPED_GRADIENTS, evidence))
        return opposite_outcome


def _declare_callback(X: object, y: object, w: object, b: object, lambda_: float = 0.0) -> None:
    """Declare the signature of the cost and gradient that are passed to a descent function that takes w and b."""


def _declare_theta_callback(X: object, y: object, theta: object, lambda_: float = 0.0) -> None:
    """Declare the signature of the cost and gradient that are passed to a descent function that takes theta."""


def _needs_array_sigmoid(functions: Functions, outcomes: Mapping[FunctionName, _Outcome]) -> bool:
    """Return whether a sigmoid that takes only numbers has no caller, or a caller that fails."""
    if "sigmoid" not in functions or Cause.INFINITE_LOOP in outcomes["sigmoid"].causes:
        return False
    callers = [
        name
        for name, function in functions.items()
        if name != "sigmoid" and any(item.function == functions["sigmoid"] for item in find_references(function))
    ]
    has_failing_caller = any(Cause.EXCEPTION in outcomes[name].causes for name in callers)
    return (has_failing_caller or not callers) and takes_only_numbers(functions["sigmoid"])


def _check_functions(functions: Functions) -> dict[FunctionName, list[Mistake]]:
    """Check each function, and check again if one function changes what is expected of another."""
    outcomes = _ProgramCheck(functions, _Expectations()).run()
    causes = {cause for outcome in outcomes.values() for cause in outcome.causes}
    students = [(outcome.student, outcome) for outcome in outcomes.values() if outcome.student]
    needs_columns = any(
        student.convention.layout == "columns" and Cause.BROADCASTING not in outcome.causes
        for student, outcome in students
    )
    objectives = [(student, outcome) for student, outcome in students if student.name != "descent"]
    ignores_l2 = any("l2" in student.signature.parameters and not outcome.uses_l2 for student, outcome in objectives)
    expectations = _Expectations(
        uses_columns=needs_columns and Cause.BROADCASTING in causes,
        uses_l2=ignores_l2 and any(outcome.has_penalty for _, outcome in objectives),
        requires_array_sigmoid=_needs_array_sigmoid(functions, outcomes),
    )
    if expectations != _Expectations():
        outcomes = _ProgramCheck(functions, expectations).run()
    return {name: outcome.mistakes for name, outcome in outcomes.items()}


def _find_callee(caller: AnyFunction, name: FunctionName) -> tuple[str, AnyFunction] | None:
    """Return the variable name and the function that `caller` appears to use as its sigmoid or gradient."""
    for reference in find_references(caller):
        if reference.function != caller and re.search(_CALLEE_NAME_PATTERNS[name], reference.name.lower()):
            with suppress(CallError):
                recognize_signature(name, reference.function)
                return reference.name, reference.function
    return None


@np.errstate(all="ignore")  # faulty functions return infinities and NaN
def check_program(functions: Functions) -> dict[FunctionName, list[Mistake]]:
    """Return the mistakes in each of `functions`.

    If a failing function calls a sigmoid or gradient that is not in `functions`, that is checked too, and its mistakes
    are listed under the first such caller.
    """
    mistakes = _check_functions(functions)
    callees: dict[FunctionName, AnyFunction] = {}
    callers: dict[FunctionName, tuple[FunctionName, str]] = {}
    for name in (name for name in _CALLEE_NAME_PATTERNS if name not in functions):
        for caller in _FUNCTION_ORDER[_FUNCTION_ORDER.index(name) + 1 :]:
            if mistakes.get(caller) and (callee := _find_callee(functions[caller], name)):
                variable_name, callees[name] = callee
                callers[name] = caller, variable_name
                break
    if not callees:
        return mistakes
    mistakes = _check_functions({**functions, **callees})
    for name, (caller, variable_name) in callers.items():
        prefix = f"It calls {variable_name}, which has this mistake."
        mistakes[caller] += [Mistake(mistake.cause, f"{prefix} {mistake.evidence}") for mistake in mistakes.pop(name)]
    return mistakes
