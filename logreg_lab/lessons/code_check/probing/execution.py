"""Calls a student's function so that its output, warnings, exceptions and infinite loops do not disturb the check."""

import inspect
import io
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType, FrameType
from typing import Any

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.probing.mistakes import Mistake

type AnyFunction = Callable[..., Any]

# About ten times what the largest probe needs in code that loops over every row and feature.
MAX_EXECUTED_LINES = 3_000_000


class CallError(Exception):
    """A call gave no usable result, for the reason in `mistake`."""

    def __init__(self, cause: Cause, evidence: str) -> None:
        super().__init__(evidence)
        self.cause = cause
        self.mistake = Mistake(cause, evidence)


class LineLimitExceeded(BaseException):
    """A call ran more than `MAX_EXECUTED_LINES` lines. `except Exception` in the called code does not catch it."""


def get_code(function: AnyFunction) -> CodeType | None:
    """Return the code of `function` beneath any decorators and `functools.partial`, or None if it is not in Python."""
    return getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)


@contextmanager
def _limit_executed_lines(filename: str | None) -> Iterator[None]:
    """Raise `LineLimitExceeded` in the code of `filename` once it has run too many lines."""
    line_count = 0

    def trace_line(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal line_count
        line_count += 1
        if line_count > MAX_EXECUTED_LINES:
            raise LineLimitExceeded
        return trace_line

    previous_trace = sys.gettrace()
    sys.settrace(lambda frame, event, argument: trace_line if frame.f_code.co_filename == filename else None)
    try:
        yield
    finally:
        sys.settrace(previous_trace)


def _describe_exception(error: BaseException, filename: str | None) -> str:
    """Return a sentence that names `error`, and quotes the last line of `filename` in its traceback, if any."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == filename]
    description = traceback.format_exception_only(error)[0].strip().removesuffix(".")
    if not frames:
        return f"It raises {description}."
    source = f", `{frames[-1].line}`," if frames[-1].line else ""
    return f"Line {frames[-1].lineno}{source} raises {description}."


def _classify_exception(error: BaseException) -> Cause:
    if isinstance(error, OverflowError):
        return Cause.OVERFLOW
    if isinstance(error, TypeError) and "to dtype('int" in str(error):  # numpy refuses `integers += floats`
        return Cause.INTEGER_TRUNCATION
    return Cause.EXCEPTION


def call_isolated(function: AnyFunction, /, *args: object, **kwargs: object) -> Any:
    """Return the result of `function`, and discard its prints and warnings.

    Raises:
        CallError: The function raised an exception.
        LineLimitExceeded: The function appears to loop forever.
    """
    code = get_code(function)
    filename = code.co_filename if code else None
    try:
        with (
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            _limit_executed_lines(filename),
        ):
            return function(*args, **kwargs)
    except (Exception, SystemExit) as error:
        raise CallError(_classify_exception(error), _describe_exception(error, filename)) from error


def convert_to_floats(value: object) -> Floats | None:
    """Return `value` as an array of floats, or None if it is not a number or a rectangular array of numbers."""
    if value is None or isinstance(value, str):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return np.array(value, dtype=np.float64)
    except TypeError, ValueError:
        return None
