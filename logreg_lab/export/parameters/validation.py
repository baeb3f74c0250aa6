"""Check a value of a parameters file against its type, and report a mismatch with the key's path."""

import re
import sys
from typing import Any

import msgspec

from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text, truncate_text

_MAX_PROBLEM_LENGTH = 120  # msgspec quotes an invalid value in full
# The suffix of a msgspec message, such as " - at `$.inputs[0].scale`". It is absent for the root value.
_LOCATION_PATTERN = re.compile(r"(?: - at `\$(?P<path>[^`]*)`)?\Z")
# `FiniteFloat` excludes NaN and infinity through bounds, which would mean nothing to a user.
_FINITE_BOUND_MESSAGES = (f"Expected `float` >= {-sys.float_info.max!r}", f"Expected `float` <= {sys.float_info.max!r}")


class DamagedFileError(InputError):
    """The parameters file has an invalid value at `key_path`, such as `inputs[0].scale`, or at its top level."""

    def __init__(self, key_path: str, problem: str) -> None:
        location = f" at {quote_text(key_path)}" if key_path else ""
        super().__init__(f"The parameters file is damaged{location}: {problem}.")


def convert_value(value: object, expected_type: Any, key_path: str = "") -> Any:
    """Return the JSON `value`, found at `key_path`, as `expected_type`. Raise `DamagedFileError` if it is not one."""
    try:
        return msgspec.convert(value, expected_type)
    except msgspec.ValidationError as error:
        problem, inner_path, _ = _LOCATION_PATTERN.split(str(error), maxsplit=1)
        full_path = (key_path + (inner_path or "")).removeprefix(".")
        raise DamagedFileError(full_path, _reword_problem(problem)) from None


def _reword_problem(problem: str) -> str:
    """Return msgspec's description of a mismatch as a clause of our own message."""
    if problem in _FINITE_BOUND_MESSAGES:
        return "expected a finite number"
    return truncate_text(problem[0].lower() + problem[1:], _MAX_PROBLEM_LENGTH)
