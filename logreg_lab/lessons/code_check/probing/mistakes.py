"""Puts the differences between actual and expected results into sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.formatting import capitalize_first
from logreg_lab.lessons.code_check.causes import Cause, Difference

_PRINTED_DIGITS = 6


@dataclass(frozen=True)
class Mistake:
    """Something wrong with a function: its `cause`, or None if that is unknown, and the evidence in full sentences."""

    cause: Cause | None
    evidence: str


@dataclass(frozen=True)
class ComponentNames:
    """What to call a result that has an entry for each parameter: as a `whole`, its part for `w`, and that for `b`."""

    whole: str
    w: str
    b: str

    def describe(self, indices: Sequence[int], size: int) -> str:
        """Return a singular name for the entries at `indices` of a result of length `size`, whose last is for b."""
        if len(indices) == size:
            return self.whole
        weight_names = [f"w{index + 1}" for index in indices if index < size - 1]
        if not weight_names:
            return self.b
        name = self.w if len(weight_names) == size - 1 else f"{self.w}, for {format_list(weight_names)},"
        return f"{name} like {self.b}," if size - 1 in indices else name


def describe_differences(differences: Sequence[Sequence[Difference]], names: ComponentNames) -> Iterator[Mistake]:
    """Yield one mistake for each distinct difference. `differences` holds a list for each entry of the result."""
    for difference in dict.fromkeys(difference for entry in differences for difference in entry):
        indices = [index for index, entry in enumerate(differences) if difference in entry]
        subject = capitalize_first(names.describe(indices, len(differences)))
        yield Mistake(difference.cause, f"{subject} {difference.description}.")


def format_value(value: object) -> str:
    """Return a number or an array as Python source, on one line and with at most six significant digits."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    if isinstance(value, float):
        return repr(float(f"{value:.{_PRINTED_DIGITS}g}"))
    return repr(value)
