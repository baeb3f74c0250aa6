"""The settings that define the model, and those that control the optimizer."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

from logreg_core.optimizers import BATCH_DESCENT, NEWTON, OPTIMIZERS, MiniBatch, Optimizer, get_optimizer
from logreg_core.scaling import SCALINGS, Scaling
from logreg_lab import limits
from logreg_lab.config.setting import Condition, Setting
from logreg_lab.config.value_types import ChoiceType, NumberListType, NumberType
from logreg_lab.training.optimizer_info import OPTIMIZER_INFO
from logreg_lab.training.rounding import list_log_stops

AUTOMATIC_SOLVER = "automatic"
EXACT_SOLVER = NEWTON.name  # without a learning rate or iterations, the CLI returns the exact fit directly
FIRTH_SOLVER = "firth"  # selects Firth's penalized likelihood, which Newton's method then minimizes
StartMode = Literal["poor", "zeros", "random", "typed"]

_MAX_LEARNING_RATE = 100

LEARNING_RATE_TYPE = NumberType(
    1e-300,
    _MAX_LEARNING_RATE,
    slider_values=list_log_stops(-3, 2),  # `compute_rate_scale` replaces these with stops that suit the data
    range_description=f"above 0, up to {_MAX_LEARNING_RATE}",
)
ITERATION_STOPS = tuple(int(stop) for stop in list_log_stops(0, 4) if stop.is_integer())
_ITERATIONS_TYPE = NumberType(1, limits.MAX_ITERATIONS, is_integer=True, slider_values=ITERATION_STOPS)
_SEED_TYPE = NumberType(0, 2**31, is_integer=True)
_PENALTY_TYPE = NumberType(0, 1e9, slider_values=(0, 0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000))
# The product of such a parameter and any accepted feature value is far from overflow.
_PARAMETER_TYPE = NumberType(-1e30, 1e30, range_description="from −1e30 to 1e30")


@dataclass(frozen=True)
class ModelConfig:
    """The settings that determine the terms, the objective and the training rows, and so the optimum."""

    scaling: Setting[Scaling] = Setting(
        "standard",
        ChoiceType.from_names(*SCALINGS),
        "Scaling",
        json_key="scaling",
        url_key="scaling",
        flag="--scaling",
        training_record_key="scaling",
        help="“standard” gives each feature mean 0 and standard deviation 1, “range” fits it between −1 and 1, "
        "and “none” leaves it as it is.",
    )
    degree: Setting[int] = Setting(
        1,
        NumberType(1, limits.MAX_DEGREE, is_integer=True, slider_values=tuple(range(1, limits.MAX_DEGREE + 1))),
        "Polynomial degree",
        json_key="degree",
        url_key="degree",
        flag="--degree",
        training_record_key="degree",
        help="Adds powers and products of the numeric features, so that the boundary can curve.",
    )
    l2: Setting[float] = Setting(
        0.0,
        _PENALTY_TYPE,
        "L2 penalty λ",
        json_key="l2",
        url_key="l2",
        flag="--l2",
        training_record_key="l2",
        help="Adds λ/(2m) Σ w² to the cost, on the scaled weights.",
    )
    l1: Setting[float] = Setting(
        0.0,
        _PENALTY_TYPE,
        "L1 penalty λ",
        json_key="l1",
        url_key="l1",
        flag="--l1",
        training_record_key="l1",
        help="Adds (λ/m) Σ |w| to the cost, on the scaled weights. Weak terms get a weight of exactly 0.",
    )
    holdout_fraction: Setting[float] = Setting(
        0.0,
        NumberType(0, 50, is_integer=True, is_percent=True, slider_values=tuple(k / 100 for k in range(0, 55, 5))),
        "Held-out rows",
        json_key="held_out",
        url_key="held_out",
        training_record_key="held_out_share",
        help="This share of each class is kept out of training, to test the model on rows that it has not seen.",
    )
    split_seed: Setting[int] = Setting(
        0,
        _SEED_TYPE,
        "Split seed",
        json_key="split_seed",
        url_key="split_seed",
        training_record_key="split_seed",
        condition=Condition((holdout_fraction,), lambda fraction: fraction > 0),
    )

    firth: bool = False  # users select this through `OptimizerConfig.solver`; see `with_solver`

    def with_solver(self, solver: str | None) -> ModelConfig:
        """Return a copy that uses Firth's penalty if and only if `solver` selects it."""
        return replace(self, firth=solver == FIRTH_SOLVER)

    @property
    def is_penalized(self) -> bool:
        """Whether the objective has an L1 or L2 penalty."""
        return bool(self.l2 or self.l1)

    @property
    def penalty_description(self) -> str:
        """A phrase such as `L2 penalty λ = 1`, or an empty string if there is no penalty."""
        strengths = {"L1": self.l1, "L2": self.l2}
        return " and ".join(f"{name} penalty λ = {strength:g}" for name, strength in strengths.items() if strength)


@dataclass(frozen=True)
class OptimizerConfig:
    """The settings of the iterative optimizer. A `learning_rate` or `iterations` of None is chosen automatically."""

    learning_rate: Setting[float | None] = Setting(
        None,
        LEARNING_RATE_TYPE,
        "Learning rate α",
        json_key="rate",
        url_key="rate",
        flag="--learning-rate",
        placeholder="automatic",
        help="This sets the size of each step. The automatic rate is small enough to be stable on this data.",
    )
    iterations: Setting[int | None] = Setting(
        None,
        _ITERATIONS_TYPE,
        "Iterations",
        json_key="iterations",
        url_key="iterations",
        flag="--iterations",
        placeholder="automatic",
        help="How many steps to take. An automatic run continues after it has converged, to refine the last digits.",
    )
    _: KW_ONLY
    solver: Setting[str | None] = Setting(
        None,
        ChoiceType(
            {name: name for name in (AUTOMATIC_SOLVER, *OPTIMIZERS, FIRTH_SOLVER)},
            titles={name: info.title for name, info in OPTIMIZER_INFO.items()} | {FIRTH_SOLVER: "Firth's fit"},
        ),
        "Method",
        json_key="solver",
        url_key="solver",
        flag="--solver",
        app_default=AUTOMATIC_SOLVER,
        placeholder="newton, or descent if a rate or iterations are given",
        help="Automatic is plain gradient descent, or Newton's method where that would not converge. "
        "Firth's fit is for small or separated tables: its weights are less biased, and always finite.",
    )
    batch_size: Setting[int] = Setting(
        MiniBatch.batch_size,
        NumberType(1, limits.ROWS.maximum, is_integer=True, slider_values=tuple(2**power for power in range(13))),
        "Batch size",
        json_key="batch_size",
        url_key="batch_size",
        flag="--batch-size",
        condition=Condition((solver,), lambda solver: solver == MiniBatch.name),
        help="How many rows each step uses. A size of 1 gives stochastic gradient descent.",
    )
    start: Setting[StartMode] = Setting(
        "zeros",
        ChoiceType({"poor guess": "poor", "zeros": "zeros", "random": "random", "typed": "typed"}),
        "Start",
        json_key="start",
        url_key="start",
        app_default="poor",
    )
    seed: Setting[int] = Setting(
        0,
        _SEED_TYPE,
        "Seed",
        json_key="seed",
        url_key="seed",
        flag="--seed",
        condition=Condition((start, solver), lambda start, solver: start == "random" or solver == MiniBatch.name),
        help="The same seed repeats the same random choices, such as the mini-batches.",
    )
    initial_w: Setting[tuple[float, ...]] = Setting(
        (),
        NumberListType(_PARAMETER_TYPE, limits.TERMS.maximum),
        "Starting w",
        json_key="w",
        url_key="w",
        condition=Condition((start,), lambda start: start == "typed"),
        placeholder="zeros",
        help="One number for each term, in the data's own units.",
    )
    initial_b: Setting[float] = Setting(
        0.0,
        _PARAMETER_TYPE,
        "Starting b",
        json_key="b",
        url_key="b",
        condition=Condition((start,), lambda start: start == "typed"),
    )

    @property
    def optimizer(self) -> Optimizer:
        """The optimizer that `solver` selects. An automatic run may fall back from it to Newton's method."""
        if self.solver == FIRTH_SOLVER:
            return NEWTON
        if self.solver in OPTIMIZERS:
            return get_optimizer(self.solver, self.batch_size, self.seed)
        return BATCH_DESCENT

    @property
    def is_automatic(self) -> bool:
        """Whether the solver, the learning rate and the iteration count are all left to the program."""
        return self.solver in (None, AUTOMATIC_SOLVER) and not (self.learning_rate or self.iterations)
