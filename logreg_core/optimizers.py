"""The optimizers of `gradient_descent`, with the stability limits and cost estimates that diagnostics need.

Batch and mini-batch descent use the plain update, which is in descent.py. The others each define a pure update with
explicit state. Under an L1 penalty, every update also moves the weights towards 0.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, override

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.objective import Objective
from logreg_core.solvers.newton import Point, compute_newton_step, evaluate_point, search_along_step
from logreg_core.solvers.newton_loop import is_descent

_SAFETY_FACTOR = 0.9  # the stable rate is an open bound, so an automatic rate is at most this fraction of it
_MAX_NOISE_COST = 0.05  # the excess over the optimum's cost that mini-batch noise may cause at a stable rate
_MOMENTUM = 0.9  # the decay of the velocity, and of Adam's mean gradient
# At any rate, momentum's oscillation decays by no more than √0.9 per iteration, so by a factor of e in this many.
_MOMENTUM_TIME_CONSTANT = 20
_ADAM_SQUARE_DECAY = 0.999
_ADAM_EPSILON = 1e-8
_ADAM_STABLE_STEP = 0.07  # over the root of the largest curvature, it moves a typical row's z by about 0.1
_NEWTON_MAX_COST = 10  # above this cost, the probabilities are saturated and the Hessian gives no direction


@dataclass(frozen=True, eq=False)
class CurvatureBounds:
    """The properties of the cost at its optimum that determine how fast an optimizer converges."""

    min_curvature: float  # the Hessian's smallest eigenvalue
    max_curvature: float  # its largest eigenvalue
    log_error_reduction: float  # a generous estimate of log(initial error / tolerated error)


@dataclass(frozen=True)
class Optimizer:
    """Batch gradient descent, θ := θ − α ∇J, and the base class of the other optimizers.

    Along each eigenvector of the Hessian, an update removes the fraction α × curvature of the remaining error.
    """

    name: ClassVar[str] = "descent"  # the value of `--solver`, also written to the parameters file
    is_monotonic: ClassVar[bool] = True  # whether an increase in the cost proves that the rate is too high
    is_noisy: ClassVar[bool] = False  # whether it may fluctuate around the optimum indefinitely
    check_interval: ClassVar[int] = 10  # iterations between convergence checks

    def count_rows_processed(self, row_count: int, iterations: int) -> int:
        """Return the number of rows that `iterations` updates read, counting repeats."""
        return row_count * iterations

    def estimate_iteration_nanoseconds(self, row_count: int, term_count: int) -> float:
        """Return the approximate time of one iteration. It is a fixed formula, so it is the same on any machine."""
        return 4_000 + row_count * (2 + 0.2 * term_count)

    def compute_stable_rate(self, curvatures: Floats) -> float:
        """Return the rate below which any start is stable, from `Objective.compute_max_curvatures`."""
        return 2 / float(curvatures[-1])

    def compute_max_safe_rate(self, curvatures: Floats) -> float:
        """Return the largest rate to choose automatically: the stable rate, less a margin."""
        return _SAFETY_FACTOR * self.compute_stable_rate(curvatures)

    def compute_divergence_rate(self, bounds: CurvatureBounds) -> float:
        """Return the rate above which each update overshoots the optimum by more than the previous one."""
        return 2 / bounds.max_curvature

    def compute_rate_for_time_constant(self, bounds: CurvatureBounds, iterations: float) -> float:
        """Return the rate at which the error shrinks by a factor of e in `iterations` updates."""
        return 1 / (iterations * bounds.min_curvature)

    def estimate_iterations(self, bounds: CurvatureBounds, learning_rate: float) -> float:
        """Return the approximate number of iterations needed to converge at `learning_rate`."""
        return bounds.log_error_reduction / bounds.min_curvature / learning_rate


@dataclass(frozen=True)
class MiniBatch(Optimizer):
    """The plain update, with ∇J estimated from `batch_size` rows. The rows are shuffled for each epoch."""

    batch_size: int = 32
    seed: int = 0

    name = "minibatch"
    is_monotonic = False
    is_noisy = True

    def generate_batches(self, row_count: int) -> Iterator[Ints]:
        """Yield the row indices of each batch, without end."""
        rng = np.random.default_rng(self.seed)
        while True:
            order = rng.permutation(row_count)
            for start in range(0, row_count, self.batch_size):
                yield order[start : start + self.batch_size]

    @override
    def count_rows_processed(self, row_count: int, iterations: int) -> int:
        batches_per_epoch = math.ceil(row_count / self.batch_size)
        epoch_count, extra_batches = divmod(iterations, batches_per_epoch)
        return epoch_count * row_count + extra_batches * self.batch_size

    @override
    def estimate_iteration_nanoseconds(self, row_count: int, term_count: int) -> float:
        return 20_000 + min(row_count, self.batch_size) * (20 + term_count)

    @override
    def compute_stable_rate(self, curvatures: Floats) -> float:
        # The noise keeps the cost about α × Σ curvatures / (4 × batch_size) above the optimum's.
        noise_limit = 4 * _MAX_NOISE_COST * self.batch_size / float(curvatures.sum())
        return min(super().compute_stable_rate(curvatures), noise_limit)


class StatefulOptimizer[State](Optimizer):
    """An optimizer that replaces the plain update with its own, and carries a state between updates."""

    is_monotonic = False

    def create_state(self, objective: Objective) -> State:
        """Return the state before the first update."""
        raise NotImplementedError

    def update_parameters(
        self, objective: Objective, theta: Floats, gradient: Floats, learning_rate: float, state: State
    ) -> tuple[Floats, State]:
        """Return the next theta and the next state, given ∇J at theta. No argument is modified."""
        raise NotImplementedError


class Momentum(StatefulOptimizer[Floats]):
    """Heavy-ball momentum: v := 0.9 v + ∇J, then θ := θ − α v. The state is the previous step, α v.

    Where the gradient is steady, the step grows to ten times that of plain descent.
    """

    name = "momentum"

    @override
    def create_state(self, objective: Objective) -> Floats:
        return np.zeros(objective.n + 1)

    @override
    def update_parameters(
        self, objective: Objective, theta: Floats, gradient: Floats, learning_rate: float, state: Floats
    ) -> tuple[Floats, Floats]:
        step = _MOMENTUM * state + learning_rate * gradient
        next_theta = objective.apply_soft_threshold(theta - step, learning_rate)
        return next_theta, theta - next_theta

    @override
    def compute_divergence_rate(self, bounds: CurvatureBounds) -> float:
        return (1 + _MOMENTUM) * super().compute_divergence_rate(bounds)

    @override
    def estimate_iterations(self, bounds: CurvatureBounds, learning_rate: float) -> float:
        accelerated = (1 - _MOMENTUM) * super().estimate_iterations(bounds, learning_rate)
        return max(accelerated, _MOMENTUM_TIME_CONSTANT * bounds.log_error_reduction)


class AdamState(NamedTuple):
    """Adam's exponential moving averages of the gradient and of its square."""

    mean: Floats
    mean_square: Floats
    update_count: int


class Adam(StatefulOptimizer[AdamState]):
    """Adam: each parameter moves by α × its mean gradient, divided by its root mean square gradient."""

    name = "adam"
    is_noisy = True

    @override
    def create_state(self, objective: Objective) -> AdamState:
        return AdamState(np.zeros(objective.n + 1), np.zeros(objective.n + 1), update_count=0)

    @override
    def update_parameters(
        self, objective: Objective, theta: Floats, gradient: Floats, learning_rate: float, state: AdamState
    ) -> tuple[Floats, AdamState]:
        t = state.update_count + 1
        mean = _MOMENTUM * state.mean + (1 - _MOMENTUM) * gradient
        mean_square = _ADAM_SQUARE_DECAY * state.mean_square + (1 - _ADAM_SQUARE_DECAY) * gradient * gradient
        # Dividing by 1 − decay^t corrects each average for its start at 0.
        rates = learning_rate / (np.sqrt(mean_square / (1 - _ADAM_SQUARE_DECAY**t)) + _ADAM_EPSILON)
        step = rates * mean / (1 - _MOMENTUM**t)
        return objective.apply_soft_threshold(theta - step, rates), AdamState(mean, mean_square, t)

    @override
    def estimate_iteration_nanoseconds(self, row_count: int, term_count: int) -> float:
        return 8_000 + super().estimate_iteration_nanoseconds(row_count, term_count)

    @override
    def compute_stable_rate(self, curvatures: Floats) -> float:
        return _ADAM_STABLE_STEP / math.sqrt(curvatures[-1])  # a step is about α long, whatever the gradient

    @override
    def compute_divergence_rate(self, bounds: CurvatureBounds) -> float:
        return math.inf  # it shortens its own steps until they no longer grow

    @override
    def compute_rate_for_time_constant(self, bounds: CurvatureBounds, iterations: float) -> float:
        return math.inf  # its step length does not depend on the curvature, so no rate gives a time constant

    @override
    def estimate_iterations(self, bounds: CurvatureBounds, learning_rate: float) -> float:
        return _MOMENTUM_TIME_CONSTANT * bounds.log_error_reduction  # a lower bound, set by its momentum


class Newton(StatefulOptimizer[Point | None]):
    """Newton's method: θ := θ − α (∇²J)⁻¹ ∇J, where a step that increases the cost is halved.

    At α = 1 the step goes to the minimum of the local quadratic model. The state caches the derivatives at the current
    theta, if the previous step-size search computed them.
    """

    name = "newton"
    is_monotonic = True
    check_interval = 1

    @override
    def create_state(self, objective: Objective) -> Point | None:
        return None

    @override
    def update_parameters(
        self, objective: Objective, theta: Floats, gradient: Floats, learning_rate: float, state: Point | None
    ) -> tuple[Floats, Point | None]:
        point = evaluate_point(objective, theta) if state is None else state
        if point.total > _NEWTON_MAX_COST * objective.m:
            return theta / 2, None  # the cost is convex and lower at 0, so this decreases it
        step = learning_rate * compute_newton_step(objective, theta, point.gradient, point.hessian, is_damped=True)
        next_point = search_along_step(objective, point, step)
        if not is_descent(next_point.total, point.total):
            return theta, point
        return next_point.theta, next_point

    @override
    def estimate_iteration_nanoseconds(self, row_count: int, term_count: int) -> float:
        gradient_time = super().estimate_iteration_nanoseconds(row_count, term_count)
        return 40_000 + 3 * gradient_time + (0.015 * row_count + term_count) * term_count**2

    @override
    def compute_stable_rate(self, curvatures: Floats) -> float:
        return 1 / _SAFETY_FACTOR  # so that the automatic rate is the full step, α = 1

    @override
    def compute_divergence_rate(self, bounds: CurvatureBounds) -> float:
        return math.inf

    @override
    def compute_rate_for_time_constant(self, bounds: CurvatureBounds, iterations: float) -> float:
        return 1.0

    @override
    def estimate_iterations(self, bounds: CurvatureBounds, learning_rate: float) -> float:
        return bounds.log_error_reduction / min(learning_rate, 1.0)


BATCH_DESCENT = Optimizer()
NEWTON = Newton()
OPTIMIZERS = {optimizer.name: optimizer for optimizer in (BATCH_DESCENT, MiniBatch(), Momentum(), Adam(), NEWTON)}


def get_optimizer(solver: str, batch_size: int = MiniBatch.batch_size, seed: int = MiniBatch.seed) -> Optimizer:
    """Return the optimizer named `solver`. Only "minibatch" uses `batch_size` and `seed`."""
    if solver not in OPTIMIZERS:
        raise ValueError(f"solver must be one of {', '.join(OPTIMIZERS)}, not {solver!r}.")
    return MiniBatch(batch_size, seed) if solver == MiniBatch.name else OPTIMIZERS[solver]
