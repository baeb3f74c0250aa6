"""Checks a student's own sigmoid, cost, gradient and descent functions, by calling them in the student's process."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.probing.mistakes import Mistake
from logreg_lab.lessons.code_check.probing.probes import FunctionName
from logreg_lab.lessons.code_check.probing.program_check import check_program

_UNKNOWN_CAUSE_HEADING = "A wrong result"
_PASSED_TEXT = "No mistake found"
_LINE_WIDTH = 100
# Advice for one function, where the general advice of the cause would be about another.
_SPECIFIC_ADVICE: dict[tuple[FunctionName, Cause], str] = {
    ("sigmoid", Cause.FLIPPED_SIGN): "g(z) is 1 / (1 + exp(−z)).",
    ("cost", Cause.FLIPPED_SIGN): "Each row's loss is −y log f − (1 − y) log(1 − f).",
    ("gradient", Cause.FLIPPED_SIGN): "The error is f − y.",
    ("descent", Cause.FLIPPED_SIGN): "The update subtracts α times the gradient, whose error is f − y.",
    ("descent", Cause.WRONG_SHAPE): "Return the parameters first, and any histories after them.",
}


@dataclass(frozen=True)
class Finding:
    """One mistake in one function.

    Attributes:
        function: The keyword under which the function was passed: "sigmoid", "cost", "gradient" or "descent".
        cause: A short identifier such as "missing_mean", or None if the cause is unknown.
        message: What is wrong and how to correct it. For an unknown cause, it gives the smallest failing input, with
            the expected and actual values.
    """

    function: FunctionName
    cause: str | None
    message: str


@dataclass(frozen=True, repr=False)
class CheckResult:
    """The result of `check_implementation`. It prints as a report, and shows as a table in a notebook.

    Attributes:
        checked_functions: The keywords of the functions that were passed.
        findings: The mistakes, in the order sigmoid, cost, gradient, descent.
    """

    checked_functions: list[FunctionName]
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        """Whether there are no findings."""
        return not self.findings

    def __bool__(self) -> bool:
        return self.passed

    def _list_rows(self) -> Iterator[tuple[str, str, str, str]]:
        """Yield a mark, function name, heading and message for each finding, and for each function without any."""
        for name in self.checked_functions:
            findings = [finding for finding in self.findings if finding.function == name]
            if not findings:
                yield "✓", name, _PASSED_TEXT, ""
            for finding in findings:
                heading = Cause(finding.cause).heading if finding.cause else _UNKNOWN_CAUSE_HEADING
                yield "✗", name, heading, finding.message

    def __repr__(self) -> str:
        lines = []
        for mark, name, heading, message in self._list_rows():
            lines.append(f"{mark} {name}: {heading}")
            lines += textwrap.wrap(message, _LINE_WIDTH, initial_indent="    ", subsequent_indent="    ")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        cell = '<td style="text-align: left; vertical-align: top">'
        rows = [
            f"<tr>{cell}{mark}&nbsp;<code>{name}</code></td>"
            f"{cell}<strong>{escape(heading)}.</strong> {escape(message)}</td></tr>"
            for mark, name, heading, message in self._list_rows()
        ]
        return f"<table>{''.join(rows)}</table>"


def _build_findings(name: FunctionName, mistakes: Sequence[Mistake]) -> Iterator[Finding]:
    """Yield one finding for each cause among `mistakes`."""
    for cause in dict.fromkeys(mistake.cause for mistake in mistakes):
        evidence = " ".join(dict.fromkeys(mistake.evidence for mistake in mistakes if mistake.cause == cause))
        if cause is None:
            yield Finding(name, None, evidence)
        else:
            yield Finding(name, cause.value, f"{evidence} {_SPECIFIC_ADVICE.get((name, cause), cause.advice)}")


def check_implementation(
    *,
    sigmoid: Callable[..., Any] | None = None,
    cost: Callable[..., Any] | None = None,
    gradient: Callable[..., Any] | None = None,
    descent: Callable[..., Any] | None = None,
) -> CheckResult:
    """Call your own logistic regression functions on small inputs, and explain any mistakes in them.

    Pass any of the four. Parameters are recognised by their usual names, in any order. A function that takes `theta`
    receives X with a leading column of ones. Cost, gradient and descent may also take a penalty strength `lambda_`.
    What the functions print is discarded, and an exception in one of them is a finding.

    While a function is checked, a faulty function that it calls is temporarily replaced by a correct one, so that each
    mistake is reported only where it is.

    Args:
        sigmoid: A function of `(z)`.
        cost: A function of `(X, y, w, b)` or `(theta, X, y)` that returns the mean log loss.
        gradient: A function with the same parameters as `cost`. It returns `dj_dw` and `dj_db` in either order, or one
            array in the shape of `theta`.
        descent: A function of `(X, y, w, b, alpha, num_iters)` or `(X, y, theta, alpha, num_iters)`, or of
            `(X, y, alpha, num_iters)` if it starts from zeros. It may also take `cost_function` and
            `gradient_function`. It returns `w, b` or `theta`, optionally followed by histories.

    Returns:
        A result with `passed` and `findings`, which prints as a report.

    Raises:
        TypeError: No function is passed, or an argument is not callable.
    """
    arguments: dict[FunctionName, Any] = {"sigmoid": sigmoid, "cost": cost, "gradient": gradient, "descent": descent}
    functions = {name: function for name, function in arguments.items() if function is not None}
    if not functions:
        raise TypeError("Pass at least one function, as sigmoid=, cost=, gradient= or descent=.")
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(
                f"{name} must be a function, not {type(function).__name__}. Pass its name without calling it."
            )
    mistakes = check_program(functions)
    findings = [finding for name in functions for finding in _build_findings(name, mistakes[name])]
    return CheckResult(list(functions), findings)
