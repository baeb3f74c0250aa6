"""Checks a sigmoid function, and explains wrong values by fitting a + c·exp(k z) to them or to their reciprocals."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.model import sigmoid
from logreg_lab.formatting import format_number
from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.probing.decomposition import TIGHT_TOLERANCE, fit_coefficients, is_near
from logreg_lab.lessons.code_check.probing.execution import AnyFunction, CallError, call_isolated, convert_to_floats
from logreg_lab.lessons.code_check.probing.mistakes import Mistake, format_value
from logreg_lab.lessons.code_check.probing.probes import is_within_tolerance

_LOGITS = np.array([1.0, -1.0, 0.0, *(sign * 0.23 * step for step in range(1, 16) for sign in (1, -1))])
_INTEGER_LOGITS = np.array([-2, 0, 1, 3])
_EXTREME_LOGITS = (20.0, -20.0, 100.0, -100.0, 1000.0, -1000.0)
_EXTREME_TOLERANCE = 1e-2  # allows z or g(z) to be clipped
_EXPONENT_BASES = {"e": 1.0, "2": math.log(2), "10": math.log(10)}


@dataclass(eq=False)
class _Sigmoid:
    """A student's sigmoid function, which is called once per number unless it `takes_arrays`."""

    function: AnyFunction
    takes_arrays: bool = True
    has_mutated_argument: bool = False

    def call(self, z: Any) -> Floats:
        """Return the result for the number or array `z`, which must have the same shape."""
        argument = z.copy() if isinstance(z, np.ndarray) else z
        result = call_isolated(self.function, argument)
        self.has_mutated_argument |= not np.array_equal(argument, z)
        if result is None:
            raise CallError(Cause.MISSING_RETURN, "It returns None.")
        values = convert_to_floats(result)
        if values is None or values.size != np.size(z):
            returned = f"a {type(result).__name__}" if values is None else f"shape {values.shape}"
            raise CallError(Cause.WRONG_SHAPE, f"For z of shape {np.shape(z)}, it returns {returned}.")
        if np.ndim(z) == 1 and values.ndim > 1:
            raise CallError(Cause.BROADCASTING, f"For z of shape {z.shape}, it returns shape {values.shape}.")
        return values.reshape(np.shape(z))

    def evaluate(self, z: Any) -> Floats:
        """Return the result for each element of the 1-D array `z`."""
        return self.call(z) if self.takes_arrays else np.array([self.call(value) for value in z.tolist()])


def _describe_failure(z: Any, actual: Any) -> str:
    return f"For z = {format_value(z)}, expected {format_value(sigmoid(z))} but got {format_value(actual)}."


def _explain_exponential(z: Floats, actual: Floats, rate: float) -> list[tuple[Cause, str]] | None:
    """Return the causes and descriptions that explain `actual` as a formula in exp(rate × z), or None."""
    basis = np.column_stack([np.ones_like(z), np.exp(rate * z)])
    exponent_sign = [(Cause.FLIPPED_SIGN, "has exp(z) in place of exp(−z)")] if rate > 0 else []
    if coefficients := fit_coefficients(basis, 1 / actual, TIGHT_TOLERANCE):
        constant, scale = coefficients
        if not constant and is_near(abs(scale), 1):
            return [(Cause.MISSING_TERM, "lacks the 1 in 1 + exp(−z)")]
        if not constant:
            return [(Cause.MISPLACED_PARENTHESES, "has the 1 of 1 + exp(−z) inside the exponential")]
        if is_near(constant, -scale):
            return [*exponent_sign, (Cause.FLIPPED_SIGN, "subtracts the exponential from 1, and should add it")]
        if is_near(constant, scale):
            factor = (Cause.CONSTANT_FACTOR, f"is {format_number(1 / scale)} times what it should be")
            sign = (Cause.FLIPPED_SIGN, "has the opposite sign")
            return exponent_sign + ([] if is_near(scale, 1) else [sign if is_near(scale, -1) else factor])
    coefficients = fit_coefficients(basis, actual, TIGHT_TOLERANCE)
    if coefficients and all(is_near(abs(coefficient), 1) for coefficient in coefficients):
        description = "computes 1/1 + exp(−z), without parentheses around the denominator"
        return [*exponent_sign, (Cause.MISPLACED_PARENTHESES, description)]
    return None


def _explain_values(z: Floats, actual: Floats) -> list[tuple[Cause, str]]:
    """Return the causes and descriptions of the wrong values `actual` at the nonzero logits `z`, if any are known."""
    if np.array_equal(actual, z > 0):
        return [(Cause.THRESHOLDED_PROBABILITY, "returns 0 or 1")]
    if np.array_equal(actual, np.trunc(actual)):
        return [(Cause.INTEGER_TRUNCATION, "returns only whole numbers")]
    for base, rate in _EXPONENT_BASES.items():
        wrong_base = [] if base == "e" else [(Cause.WRONG_FORMULA, f"raises {base}, not e, to a power")]
        for sign in (-1, 1):
            if (explanation := _explain_exponential(z, actual, sign * rate)) is not None:
                return wrong_base + explanation
    other_forms = [
        (Cause.MISPLACED_PARENTHESES, "raises all of 1 + e to the power", (1 + math.e) ** z),
        (Cause.MISPLACED_PARENTHESES, "raises all of 1 + e to the power", (1 + math.e) ** -z),
        (Cause.WRONG_FORMULA, "multiplies e by −z, and should raise it to that power", 1 / (1 - math.e * z)),
        (Cause.WRONG_FORMULA, "is tanh(z)", np.tanh(z)),
        (Cause.FLIPPED_SIGN, "has opposite signs in its two exponents", np.exp(z) * sigmoid(z)),
        (Cause.FLIPPED_SIGN, "has opposite signs in its two exponents", np.exp(-z) * sigmoid(-z)),
    ]
    return [(cause, text) for cause, text, values in other_forms if is_within_tolerance("sigmoid", values, actual)]


def _check_values(student: _Sigmoid) -> Iterator[Mistake]:
    """Yield the mistakes at moderate logits. One that affects a single sign of z is explained on that side alone."""
    actual = student.evaluate(_LOGITS)
    is_wrong = np.array(
        [not is_within_tolerance("sigmoid", *pair) for pair in zip(sigmoid(_LOGITS), actual, strict=True)]
    )
    if not is_wrong.any():
        return
    is_positive, is_negative = _LOGITS > 0, _LOGITS < 0
    subject, is_selected = "It", is_positive | is_negative
    if not is_wrong[is_positive].any():
        subject, is_selected = "For negative z, it", is_negative
    elif not is_wrong[is_negative].any():
        subject, is_selected = "For positive z, it", is_positive
    explanation = _explain_values(_LOGITS[is_selected], actual[is_selected])
    yield from (Mistake(cause, f"{subject} {description}.") for cause, description in explanation)
    if not explanation:
        index = is_wrong.argmax()
        yield Mistake(None, _describe_failure(_LOGITS[index], actual[index]))


def _check_other_arguments(student: _Sigmoid) -> Iterator[Mistake]:
    """Yield the mistakes that only integers, a single number or a matrix expose. Refusing these is no mistake."""
    cases: list[tuple[Cause | None, Any]] = [(Cause.INTEGER_TRUNCATION, _INTEGER_LOGITS), (None, 1.5), (None, -1.5)]
    for cause, z in [*cases, (None, _LOGITS[:6].reshape(2, 3))]:
        with suppress(CallError):
            if not is_within_tolerance("sigmoid", sigmoid(z), actual := student.call(z)):
                yield Mistake(cause, _describe_failure(z, actual))
                return


def _check_extreme_logits(student: _Sigmoid, is_otherwise_correct: bool) -> Iterator[Mistake]:
    """Yield a mistake if a large |z| gives an exception or NaN, or a wrong value where `is_otherwise_correct`."""
    for z in _EXTREME_LOGITS:
        try:
            actual = student.evaluate(np.array([z]))[0]
        except CallError as error:
            yield Mistake(error.cause, f"{error} It was called with z = {z}.")
            return
        if np.isnan(actual) or (is_otherwise_correct and abs(actual - sigmoid(z)) > _EXTREME_TOLERANCE):
            yield Mistake(None if np.isfinite(actual) else Cause.OVERFLOW, _describe_failure(z, actual))
            return


def takes_only_numbers(function: AnyFunction) -> bool:
    """Return whether `function` raises an exception for an array, but not for a number."""
    try:
        call_isolated(function, 1.0)
    except CallError:
        return False
    try:
        call_isolated(function, _LOGITS.copy())
    except CallError:
        return True
    return False


def check_sigmoid(function: AnyFunction, requires_arrays: bool) -> Iterator[Mistake]:
    """Yield the mistakes in `function`. Taking only single numbers is one if `requires_arrays` is true.

    Raises:
        CallError: The function gives no usable result.
    """
    student = _Sigmoid(function, takes_arrays=not takes_only_numbers(function))
    if requires_arrays and not student.takes_arrays:
        try:
            student.call(_LOGITS)
        except CallError as error:
            yield Mistake(Cause.SCALAR_ONLY, f"It works for a number but not for an array. {error}")
    value_mistakes = list(_check_values(student))
    yield from value_mistakes or _check_other_arguments(student)
    yield from _check_extreme_logits(student, is_otherwise_correct=not value_mistakes)
    if student.has_mutated_argument:
        yield Mistake(Cause.MUTATED_ARGUMENT, "It changes the array that is passed to it.")
