"""Choose, train and name the entrants of a race."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from logreg_core.optimizers import OPTIMIZERS, MiniBatch, Optimizer
from logreg_lab.formatting import capitalize_first, format_number
from logreg_lab.training.config import LEARNING_RATE_TYPE, OptimizerConfig
from logreg_lab.training.learning_rate import choose_learning_rate, compute_max_safe_rate
from logreg_lab.training.optimizer_info import get_optimizer_title
from logreg_lab.training.problem import Problem, rescale_problem
from logreg_lab.training.race_config import Entrant
from logreg_lab.training.result import ProgressCallback, TrainingResult
from logreg_lab.training.rounding import round_significant
from logreg_lab.training.trainer import train_model

SCALING_LABELS = {"standard": "standardised", "range": "scaled to ±1", "none": "unscaled"}

_MIN_BATCHES_PER_EPOCH = 50  # with fewer, a mini-batch run would only follow the path of gradient descent
_LOW_RATE_DIVISOR = 3  # of the automatic rate
_DIVERGENT_RATE_FACTOR = 2.5  # times the rate at which divergence starts
_SEPARATED_DIVERGENCE_FACTOR = 4  # without an optimum, this multiple of the stable rate stands in for that rate
_NON_DIVERGENT_RATE_FACTOR = 100  # times the automatic rate, for an optimizer that never diverges
RATE_DIGITS = 10  # enough to tell typed learning rates apart


def build_preset_entrants(name: str, problem: Problem, optimizer_config: OptimizerConfig) -> tuple[Entrant, ...]:
    """Return the entrants of the preset `name`. What the preset does not vary comes from `optimizer_config`."""
    if name == "methods":
        return _build_method_entrants(problem, optimizer_config)
    if name == "scaling":
        return _build_scaling_entrants(problem, optimizer_config)
    return _build_rate_entrants(problem, optimizer_config)


def _build_method_entrants(problem: Problem, optimizer_config: OptimizerConfig) -> tuple[Entrant, ...]:
    """Return one entrant for each optimizer."""
    batch_size = None
    if not isinstance(optimizer_config.optimizer, MiniBatch):  # otherwise the user's batch size applies
        batch_size = min(MiniBatch.batch_size, max(1, len(problem.train.y) // _MIN_BATCHES_PER_EPOCH))
    return tuple(
        Entrant(solver, optimizer_config.learning_rate, batch_size=batch_size if solver == MiniBatch.name else None)
        for solver in OPTIMIZERS
    )


def _build_scaling_entrants(problem: Problem, optimizer_config: OptimizerConfig) -> tuple[Entrant, ...]:
    """Return one entrant with scaling and one without."""
    scaling = "standard" if problem.model_config.scaling == "none" else problem.model_config.scaling
    entrant = Entrant(optimizer_config.optimizer.name, optimizer_config.learning_rate)
    return replace(entrant, scaling=scaling), replace(entrant, scaling="none")


def _build_rate_entrants(problem: Problem, optimizer_config: OptimizerConfig) -> tuple[Entrant, ...]:
    """Return entrants with a low, the current, a higher, the highest safe and an excessive learning rate."""
    optimizer = optimizer_config.optimizer
    automatic_rate = choose_learning_rate(problem, optimizer)
    max_safe_rate = compute_max_safe_rate(problem, optimizer)
    rates = {
        _round_preset_rate(automatic_rate / _LOW_RATE_DIVISOR),
        optimizer_config.learning_rate or automatic_rate,
        _round_preset_rate(math.sqrt(automatic_rate) * math.sqrt(max_safe_rate)),
        round_significant(max_safe_rate),
        _round_preset_rate(_compute_excessive_rate(problem, optimizer, automatic_rate)),
    }
    entrants = []
    for rate in sorted(rates):
        stays_automatic = rate == automatic_rate and not optimizer_config.learning_rate
        entrants.append(Entrant(optimizer.name, None if stays_automatic else rate))
    return tuple(entrants)


def _compute_excessive_rate(problem: Problem, optimizer: Optimizer, automatic_rate: float) -> float:
    """Return a learning rate that is clearly too high."""
    if problem.reference:
        divergence_rate = optimizer.compute_divergence_rate(problem.reference)
    else:
        divergence_rate = _SEPARATED_DIVERGENCE_FACTOR * optimizer.compute_stable_rate(problem.max_curvatures)
    if math.isfinite(divergence_rate):
        return _DIVERGENT_RATE_FACTOR * divergence_rate
    return _NON_DIVERGENT_RATE_FACTOR * automatic_rate


def _round_preset_rate(learning_rate: float) -> float:
    """Clip `learning_rate` to the accepted range, and round it down to one significant digit."""
    clipped = min(max(learning_rate, LEARNING_RATE_TYPE.minimum), LEARNING_RATE_TYPE.maximum)
    return round_significant(clipped, digits=1)


def _apply_entrant(entrant: Entrant, optimizer_config: OptimizerConfig) -> OptimizerConfig:
    """Return `optimizer_config` with the solver, the learning rate and any batch size of `entrant`."""
    batch_size = entrant.batch_size or optimizer_config.batch_size
    return replace(optimizer_config, solver=entrant.solver, learning_rate=entrant.learning_rate, batch_size=batch_size)


def is_same_run(entrant: Entrant, training: TrainingResult) -> bool:
    """Return whether training `entrant` would reproduce `training`, which can then be reused."""
    optimizer_config = training.optimizer_config
    entrant_optimizer = _apply_entrant(entrant, optimizer_config).optimizer
    return (
        entrant.learning_rate == optimizer_config.learning_rate
        and entrant.scaling in (None, training.problem.model_config.scaling)
        and entrant_optimizer == optimizer_config.optimizer == training.run.optimizer
    )


def train_entrant(
    entrant: Entrant, problem: Problem, optimizer_config: OptimizerConfig, progress: ProgressCallback | None = None
) -> TrainingResult:
    """Train `entrant` on `problem`, which must already have the entrant's scaling.

    The run is exactly the one that the Train page shows for these settings, so both pages report the same status.
    """
    return train_model(problem, _apply_entrant(entrant, optimizer_config), progress)


def build_shared_config(
    optimizer_config: OptimizerConfig, problem: Problem, entrant_problem: Problem
) -> OptimizerConfig:
    """Return the settings for `problem` that an entrant on `entrant_problem` inherits.

    The entrant replaces the solver and the learning rate. They are cleared, so that they are not part of a cache key.
    """
    optimizer_config = replace(optimizer_config, learning_rate=None, solver=None)
    if optimizer_config.start == "typed" and entrant_problem.terms.names != problem.terms.names:
        return replace(optimizer_config, start="zeros")  # the typed weights belong to other terms
    return optimizer_config


def train_preset_race(name: str, training: TrainingResult) -> tuple[TrainingResult, ...]:
    """Train the entrants of the preset `name`, with the problem and the other settings of `training`."""
    trainings = []
    for entrant in build_preset_entrants(name, training.problem, training.optimizer_config):
        problem = training.problem
        if entrant.scaling and entrant.scaling != problem.model_config.scaling:
            problem = rescale_problem(problem, entrant.scaling)
        optimizer_config = build_shared_config(training.optimizer_config, training.problem, problem)
        trainings.append(train_entrant(entrant, problem, optimizer_config))
    return tuple(trainings)


def build_run_names(runs: Sequence[TrainingResult]) -> list[str]:
    """Return a unique name for each run, made of the settings in which the runs differ."""
    methods = [_format_method(training.run.optimizer) for training in runs]
    scalings = [SCALING_LABELS[training.problem.model_config.scaling] for training in runs]
    if len(runs) == 1:
        return [capitalize_first(methods[0])]
    varying_labels = [labels for labels in (methods, scalings) if len(set(labels)) > 1]
    base_names = [capitalize_first(", ".join(labels[index] for labels in varying_labels)) for index in range(len(runs))]
    names = []
    for name, training in zip(base_names, runs, strict=True):
        if base_names.count(name) > 1:
            rate_label = f"α = {format_number(training.run.learning_rate, RATE_DIGITS)}"
            name = f"{name}, {rate_label}" if name else rate_label
        names.append(name)
    return _number_duplicates(names)


def _format_method(optimizer: Optimizer) -> str:
    """Return the optimizer's label in a run's name, which for mini-batches includes the batch size."""
    if isinstance(optimizer, MiniBatch) and optimizer.batch_size > 1:
        return f"mini-batches of {optimizer.batch_size:,}"
    return get_optimizer_title(optimizer)


def _number_duplicates(names: Sequence[str]) -> list[str]:
    """Append ` (2)`, ` (3)` and so on to the repeats of a name."""
    occurrences: Counter[str] = Counter()
    unique_names = []
    for name in names:
        occurrences[name] += 1
        unique_names.append(name if occurrences[name] == 1 else f"{name} ({occurrences[name]})")
    return unique_names
