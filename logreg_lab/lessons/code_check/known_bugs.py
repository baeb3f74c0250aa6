"""The mistakes in a descent loop that its printed numbers can identify.

A mistake that only changes a printed cost or gradient needs no entry, because `matching` names it from the difference.
"""

from dataclasses import dataclass

from logreg_core.objective import Objective
from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.descent_variants import DescentVariant

# Updating one weight at a time needs a gradient for each weight, so it is only simulated up to this many.
_MAX_ONE_BY_ONE_WEIGHTS = 12


@dataclass(frozen=True)
class LoopBug:
    """A faulty loop, its cause, and a sentence that says what it does."""

    cause: Cause
    description: str
    descent: DescentVariant


def build_missing_mean_bug(m: float) -> LoopBug:
    """Return the loop that does not divide its gradient by `m`."""
    return LoopBug(Cause.MISSING_MEAN, "The gradient is a sum over the rows, not their mean.", DescentVariant((m, m)))


def list_loop_bugs(objective: Objective) -> list[LoopBug]:
    """Return the faulty loops that apply to `objective`, in the order of reporting."""
    m = objective.m
    late_update = Cause.NON_SIMULTANEOUS_UPDATE
    bugs = [
        build_missing_mean_bug(m),
        LoopBug(Cause.MISSING_MEAN, "∂J/∂w is a sum over the rows, not their mean.", DescentVariant((m, 1))),
        LoopBug(Cause.MISSING_MEAN, "∂J/∂b is a sum over the rows, not their mean.", DescentVariant((1, m))),
        LoopBug(Cause.FLIPPED_SIGN, "The update goes uphill.", DescentVariant((-1, -1))),
        LoopBug(Cause.MISSING_UPDATE, "b keeps its starting value.", DescentVariant((1, 0))),
        LoopBug(Cause.MISSING_SIGMOID, "The loop is linear regression's.", DescentVariant(omits_sigmoid=True)),
        LoopBug(late_update, "∂J/∂b is taken after w has changed.", DescentVariant(update_order="w_first")),
        LoopBug(late_update, "∂J/∂w is taken after b has changed.", DescentVariant(update_order="b_first")),
    ]
    if 1 < objective.n <= _MAX_ONE_BY_ONE_WEIGHTS:
        description = "Each weight changes before the next derivative is taken."
        bugs.append(LoopBug(late_update, description, DescentVariant(update_order="one_by_one")))
    if objective.has_l2:
        bugs.append(LoopBug(Cause.PENALIZED_BIAS, "The penalty also pulls on b.", DescentVariant(penalizes_bias=True)))
    return bugs
