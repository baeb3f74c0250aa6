"""Finds the array shapes that a student's function takes and the form of its result, and calls it accordingly."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.naming import format_list
from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.probing.execution import (
    AnyFunction,
    CallError,
    call_isolated,
    convert_to_floats,
    get_code,
)
from logreg_lab.lessons.code_check.probing.mistakes import Mistake, format_value
from logreg_lab.lessons.code_check.probing.probes import (
    ROW_COUNT,
    FunctionName,
    Probe,
    compute_expected,
    is_within_tolerance,
)
from logreg_lab.lessons.code_check.probing.signatures import Role, Signature

type ResultForm = Literal["scalar", "w_then_b", "b_then_w", "theta", "theta_with_bias_last", "cost_then_theta"]
type Layout = Literal["flat", "columns", "y_column", "w_column", "transposed"]

_COMMON_LAYOUTS: tuple[Layout, ...] = ("flat", "columns")
_LAYOUTS: tuple[Layout, ...] = (*_COMMON_LAYOUTS, "y_column", "w_column", "transposed")
_COLUMN_DOCSTRING_PATTERN = re.compile(r"\(\s*\w+\s*,\s*1\s*\)|\bm\s*[x×]\s*1\b|column vector", re.IGNORECASE)
# In a numpy error, a second axis as long as y shows that an (m, m) array was created earlier.
_BROADCAST_SHAPE_PATTERN = re.compile(rf"broadcast.*\(\d+,{ROW_COUNT}\)")
_MIN_INITIAL_COST = 0.5  # at θ = 0, the cost is ln 2
_EXPECTED_RESULTS: dict[FunctionName, str] = {
    "cost": "one number",
    "gradient": "an entry of ∂J/∂w for each feature, and one number for ∂J/∂b",
    "descent": "an entry of w for each feature, and one number for b",
}


@dataclass(frozen=True)
class Convention:
    """How to call a function and read its result.

    Attributes:
        layout: Which of y and w are column vectors. "transposed" has a column of X and of y for each example.
        has_ones: Whether X has a leading column of ones.
        result_form: How the numbers in the result are arranged.
    """

    layout: Layout = "flat"
    has_ones: bool = False
    result_form: ResultForm = "scalar"


def _split_result(result: object) -> list[Floats | None]:
    """Return the items of a result such as (w, b, history). A list of numbers is one item."""
    if isinstance(result, Mapping):
        result = tuple(result.values())
    if isinstance(result, tuple) or (isinstance(result, list) and convert_to_floats(result) is None):
        return [convert_to_floats(item) for item in result]
    return [convert_to_floats(result)]


def _read_result(result: object, form: ResultForm, feature_count: int) -> Floats | None:
    """Return the numbers of `result` as a flat array with the bias last, or None if it does not have that `form`."""
    sizes = {
        "scalar": [1],
        "w_then_b": [feature_count, 1],
        "b_then_w": [1, feature_count],
        "theta": [feature_count + 1],
        "theta_with_bias_last": [feature_count + 1],
        "cost_then_theta": [1, feature_count + 1],
    }[form]
    items = [item for item in _split_result(result)[: len(sizes)] if item is not None]
    if [item.size for item in items] != sizes or any(item.squeeze().ndim > 1 for item in items):
        return None
    values = np.concatenate([item.ravel() for item in items])
    if form == "cost_then_theta":
        return np.roll(values[1:], -1)
    return np.roll(values, -1) if form in ("theta", "b_then_w") else values


@dataclass(eq=False)
class StudentFunction:
    """A student's cost, gradient or descent function, which can be called on a probe.

    Attributes:
        name: The keyword under which it was passed.
        function: The function itself.
        signature: The roles of its parameters.
        callbacks: The cost and gradient functions to pass, if it takes them.
        convention: How it is called.
        mutated_names: The parameters whose arrays it has changed in any call so far.
    """

    name: FunctionName
    function: AnyFunction
    signature: Signature
    callbacks: Mapping[Role, AnyFunction] = field(default_factory=dict)
    convention: Convention = Convention()
    mutated_names: set[str] = field(default_factory=set)

    def _build_arguments(self, probe: Probe) -> dict[Role, Any]:
        """Return new arrays and values from `probe` for each role in the signature, shaped as `convention` says."""
        layout = self.convention.layout
        X = np.insert(probe.X, 0, 1, axis=1) if self.convention.has_ones else probe.X
        y = probe.y if layout in ("flat", "w_column") else probe.y[:, None]
        if layout == "transposed":
            X, y = X.T, y.T
        vector_shape = (-1,) if layout in ("flat", "y_column") else (-1, 1)
        arguments: dict[Role, Any] = {
            "X": X.copy(),
            "y": y.copy(),
            "w": probe.theta[:-1].reshape(vector_shape).copy(),
            "b": probe.theta[-1],
            "theta": np.roll(probe.theta, 1).reshape(vector_shape),
            "m": len(probe.y),
            "l2": probe.l2,
            "learning_rate": probe.learning_rate,
            "iterations": probe.iterations,
            **self.callbacks,
        }
        return {role: arguments[role] for role in self.signature.parameters}

    def call(self, probe: Probe) -> object:
        """Return the function's own result for a copy of `probe`, and record which arguments it changes."""
        arguments = self._build_arguments(probe)
        arrays = {role: value.copy() for role, value in arguments.items() if isinstance(value, np.ndarray)}
        bound = self.signature.bind(arguments)
        try:
            result = call_isolated(self.function, *bound.args, **bound.kwargs)
        except CallError as error:
            cause = Cause.BROADCASTING if _BROADCAST_SHAPE_PATTERN.search(str(error)) else error.cause
            raise CallError(cause, f"{error} It was called with {self._describe_shapes(probe)}.") from error
        for role, original in arrays.items():
            if not np.array_equal(arguments[role], original, equal_nan=True):
                self.mutated_names.add(self.signature.parameters[role].name)
        return result

    def evaluate(self, probe: Probe) -> Floats:
        """Return the result for `probe` as a flat array with the bias last.

        Raises:
            CallError: The function raised an exception, or its result has the wrong shape.
        """
        result = self.call(probe)
        values = _read_result(result, self.convention.result_form, probe.X.shape[1])
        if values is None:
            raise self.explain_unreadable_result(result, probe)
        return values

    def is_correct_on(self, probe: Probe) -> bool:
        """Return whether the result for `probe` is the expected one."""
        return is_within_tolerance(self.name, compute_expected(self.name, probe), self.evaluate(probe))

    def count_columns(self, probe: Probe) -> int:
        """Return the number of columns of X that the function receives for `probe`."""
        return int(probe.X.shape[1]) + self.convention.has_ones

    def describe_failure(self, probe: Probe) -> str:
        """Return a sentence with the arguments for `probe`, and the expected and actual results."""
        arguments = ", ".join(
            f"{self.signature.parameters[role].name} = {format_value(value)}"
            for role, value in self._build_arguments(probe).items()
            if not callable(value)
        )
        expected = self._format_result(compute_expected(self.name, probe))
        return f"For {arguments}, expected {expected} but got {self._format_result(self.evaluate(probe))}."

    def _format_result(self, values: Floats) -> str:
        """Return `values`, which have the bias last, as text: one number, theta with the bias first, or w and b."""
        if self.convention.result_form == "scalar":
            return format_value(values[0])
        if self.convention.result_form in ("theta", "cost_then_theta"):
            return format_value(np.roll(values, 1))
        prefix = "∂J/∂" if self.name == "gradient" else ""
        return f"{prefix}w = {format_value(values[:-1])}, {prefix}b = {format_value(values[-1])}"

    def _describe_shapes(self, probe: Probe) -> str:
        """Return a phrase that gives the name and shape of each array argument for `probe`."""
        return format_list(
            [
                f"{self.signature.parameters[role].name} of shape {value.shape}"
                for role, value in self._build_arguments(probe).items()
                if isinstance(value, np.ndarray)
            ]
        )

    def explain_unreadable_result(self, result: object, probe: Probe) -> CallError:
        """Return the error that says how `result` differs from any accepted form."""
        if result is None:
            return CallError(Cause.MISSING_RETURN, "It returns None.")
        items = _split_result(result)[:2]
        descriptions = [
            "something that is not a number" if item is None else f"shape {item.shape}" if item.ndim else "one number"
            for item in items
        ]
        has_extra_axis = any(
            item is not None and item.squeeze().ndim > 1 and (len(probe.y) in item.shape or len(set(item.shape)) == 1)
            for item in items
        )
        is_unsummed = any(
            item is not None and item.shape == (len(probe.y), self.count_columns(probe)) for item in items
        )
        return CallError(
            Cause.BROADCASTING if has_extra_axis and not is_unsummed else Cause.WRONG_SHAPE,
            f"With {self._describe_shapes(probe)}, it returns {' and '.join(descriptions) or 'an empty result'}. "
            f"It should return {_EXPECTED_RESULTS[self.name]}.",
        )


@dataclass(frozen=True)
class _Trial:
    """A convention under which a function's result can be read, and how plausible that result is."""

    convention: Convention
    is_correct: bool
    pairs_labels_with_rows: bool


def _list_result_forms(student: StudentFunction) -> list[ResultForm]:
    """Return the forms that the result of `student` may have, given its kind and its signature."""
    if student.name == "cost":
        return ["scalar"]
    forms: list[ResultForm] = ["w_then_b", "b_then_w", "theta", "cost_then_theta"]
    return forms if "theta" in student.signature.parameters else [*forms, "theta_with_bias_last"]


def _list_ones_options(student: StudentFunction, probe: Probe) -> list[bool]:
    """Return the values of `Convention.has_ones` to try. A function that takes theta may add the column itself."""
    if "b" in student.signature.parameters:
        return [False]
    if student.signature.has_start:
        return [True, False]
    # A descent from zeros may return (w, b) or (theta, cost). Without a step, b is 0 and the cost is not.
    for layout in _COMMON_LAYOUTS:
        with suppress(CallError):
            unmoved = replace(student, convention=Convention(layout), mutated_names=set())
            for item in _split_result(unmoved.call(replace(probe, learning_rate=0.0)))[1:2]:
                if item is not None and item.size == 1 and item.item() == 0:
                    return [False]
                if item is not None and item.size == 1 and item.item() > _MIN_INITIAL_COST:
                    return [True, False]
    return [False, True]


def _try_convention(student: StudentFunction, probe: Probe) -> _Trial | None:
    """Call `student` on `probe`, and return the trial of its convention, or None if the result has no known form.

    The trial has the result form that reads as closest to a multiple of the expected result.

    Raises:
        CallError: The function raised an exception.
    """
    result = student.call(probe)
    expected = compute_expected(student.name, probe)
    readings = {
        form: values
        for form in _list_result_forms(student)
        if (values := _read_result(result, form, probe.X.shape[1])) is not None
    }
    if not readings:
        return None
    form = max(readings, key=lambda form: abs(np.nan_to_num(readings[form] @ expected)))
    # Broadcasting pairs every label with every row, so that the order of the labels makes no difference.
    reordered = _read_result(student.call(replace(probe, y=np.roll(probe.y, 1))), form, probe.X.shape[1])
    return _Trial(
        replace(student.convention, result_form=form),
        is_correct=is_within_tolerance(student.name, expected, readings[form]),
        pairs_labels_with_rows=reordered is not None and not np.allclose(reordered, readings[form], equal_nan=True),
    )


def _declares_columns(function: AnyFunction) -> bool:
    """Return whether `function` documents column vectors, or uses `np.matrix`, which has no 1-D form."""
    code = get_code(function)
    uses_matrices = code is not None and not {"matrix", "asmatrix"}.isdisjoint(code.co_names)
    return uses_matrices or bool(_COLUMN_DOCSTRING_PATTERN.search(function.__doc__ or ""))


def select_convention(student: StudentFunction, probe: Probe, accepts_columns: bool) -> Iterator[Mistake]:
    """Set `student.convention` to the one that fits its result for `probe` best.

    A function that needs column vectors is accepted if it raises an exception for 1-D arrays, if it
    declares columns, or if `accepts_columns` is true. If it instead returns a wrong result for 1-D arrays, a
    broadcasting mistake is yielded, and the remaining checks use columns.

    Raises:
        CallError: The function gives no readable result under any convention.
    """
    ones_options = _list_ones_options(student, probe)
    trials: list[_Trial] = []
    returning_conventions: list[Convention] = []
    mishandles_flat_arrays = False
    for convention in (Convention(layout, has_ones) for layout in _LAYOUTS for has_ones in ones_options):
        try:
            trial = _try_convention(replace(student, convention=convention, mutated_names=set()), probe)
        except CallError as error:
            mishandles_flat_arrays |= convention.layout == "flat" and error.cause == Cause.BROADCASTING
            continue
        mishandles_flat_arrays |= convention.layout == "flat"
        # Faulty code can run by accident under the rare layouts, so only a correct result is evidence for those.
        is_common_layout = convention.layout in _COMMON_LAYOUTS
        if is_common_layout:
            returning_conventions.append(convention)
        if trial and (is_common_layout or trial.is_correct):
            trials.append(trial)
        if trial and trial.is_correct:
            break

    if not trials:
        fallback = returning_conventions[0] if returning_conventions else Convention(has_ones=ones_options[0])
        student.convention = fallback
        raise student.explain_unreadable_result(student.call(probe), probe)
    student.convention = max(trials, key=lambda trial: (trial.is_correct, trial.pairs_labels_with_rows)).convention
    accepts_columns = accepts_columns or _declares_columns(student.function)
    if student.convention.layout != "flat" and mishandles_flat_arrays and not accepts_columns:
        yield Mistake(
            Cause.BROADCASTING,
            "It needs column vectors, and does not reshape 1-D arguments. "
            "(If that is intended, write (m, 1) in its docstring.) "
            "With 1-D arguments, it combines a column with a 1-D array.",
        )
