"""The gradient descent loop, with an option for each common way of writing it wrongly."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from logreg_core.arrays import Floats
from logreg_core.objective import Objective

type UpdateOrder = Literal["simultaneous", "w_first", "b_first", "one_by_one"]


def _list_update_groups(update_order: UpdateOrder, weight_count: int) -> list[slice]:
    """Return the parts of theta that are updated together, in the order of their updates."""
    w = slice(weight_count)
    b = slice(weight_count, None)
    match update_order:
        case "simultaneous":
            return [slice(None)]
        case "w_first":
            return [w, b]
        case "b_first":
            return [b, w]
        case "one_by_one":
            return [slice(index, index + 1) for index in range(weight_count + 1)]


def _compute_linear_total_gradient(objective: Objective, theta: Floats) -> Floats:
    """Return m times the gradient with z in place of g(z), which is that of linear regression."""
    gradient = objective.l2_strengths * theta
    for block, weights in zip(objective.blocks, objective.block_weights, strict=True):
        # A block's last row is the sign s = 1 − 2y. For the signed logit u = s z, the signed error s (z − y) is u + y.
        signed_errors = theta @ block + (block[-1] < 0)
        gradient += block @ (signed_errors if weights is None else weights * signed_errors)
    return gradient


@dataclass(frozen=True)
class DescentVariant:
    """A way of writing the descent loop. The defaults are the lecture's loop."""

    step_factors: tuple[float, float] = (1, 1)  # multiples of the correct step, for w and for b
    update_order: UpdateOrder = "simultaneous"
    omits_sigmoid: bool = False
    penalizes_bias: bool = False

    def compute_total_gradient(self, objective: Objective, theta: Floats) -> Floats:
        """Return m times the gradient that this loop computes at `theta`."""
        if self.omits_sigmoid:
            return _compute_linear_total_gradient(objective, theta)
        _, gradient = objective.compute_totals(theta)
        if self.penalizes_bias:
            gradient[-1] += objective.l2_strengths[0] * theta[-1]
        return gradient

    def generate_steps(
        self, objective: Objective, start: Floats, learning_rate: float
    ) -> Iterator[tuple[Floats, Floats]]:
        """Yield each theta from `start` on, and m times the gradient that updates it, without end."""
        step_sizes = learning_rate / objective.m * np.repeat(self.step_factors, [objective.n, 1])
        group_pairs = list(pairwise(_list_update_groups(self.update_order, objective.n)))
        theta = start
        while True:
            gradient = self.compute_total_gradient(objective, theta)
            # In a non-simultaneous update, each group's derivatives are taken after the earlier groups have changed.
            partly_updated = theta.copy()
            for previous_group, group in group_pairs:
                partly_updated[previous_group] -= step_sizes[previous_group] * gradient[previous_group]
                gradient[group] = self.compute_total_gradient(objective, partly_updated)[group]
            yield theta, gradient
            theta = theta - step_sizes * gradient
