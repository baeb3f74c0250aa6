"""Write a one-sentence caption for each frame of a training run."""

import numpy as np

from logreg_core.arrays import Bools, Floats
from logreg_core.convergence import find_cost_increases
from logreg_lab.animation.timeline import Timeline
from logreg_lab.formatting import capitalize_first, format_number, format_percent, quote_text
from logreg_lab.training.optimizer_info import OPTIMIZER_INFO, get_optimizer_title
from logreg_lab.training.result import TrainingResult

Caption = tuple[str, str]  # the emphasized lead, and the rest of the sentence

_FALLING = "Falling fast:", "each step moves w and b downhill, so the predictions fit the data better."
_CREEPING = "Creeping:", "the steps are so short that the cost falls only slowly."
_LEVELLING = "Levelling out:", "near its lowest point the cost is flatter, so the steps get shorter."
_FINE_TUNING = "Fine-tuning:", "the cost is nearly as low as it can go, and only the last digits still change."
_OVERSHOOTING = "Overshooting:", "the steps are so long that they jump past the lowest point, and the cost goes up."
_HOVERING = "Hovering:", "the run is near the lowest cost, but its steps are too noisy to settle there."
_PARTIAL = "More to come:", "this is as far as the run has been computed."
_SEPARATED = "No lowest point:", "on this data, larger weights always cost a little less, so they keep growing."
_OVERFITTING = "Overfitting:", "the cost has fallen on the training rows, but has risen on the held-out rows."

_OPENING_SECONDS = 1.0  # how long the first caption is shown
_OVERFITTING_FACTOR = 1.05  # times the lowest held-out cost so far
# Each phase lasts while the relative excess cost (see `_compute_relative_excess`) is above its threshold.
_CREEPING_EXCESS = 0.5
_FALLING_EXCESS = 0.2
_LEVELLING_EXCESS = 0.01
_CREEPING_ITERATION = 200  # a run is creeping only if it is still above `_CREEPING_EXCESS` at this iteration


def describe_training_goal(training: TrainingResult) -> str:
    """Return a sentence that tells a newcomer what the animation shows."""
    negative, positive = map(quote_text, training.problem.dataset.label.names)
    title = capitalize_first(get_optimizer_title(training.run.optimizer))
    return f"{title} is learning to tell {positive} from {negative}, by adjusting the weights w and the bias b."


def narrate_training(training: TrainingResult, timeline: Timeline, is_partial: bool = False) -> list[Caption]:
    """Return a caption for each frame of `timeline`. `is_partial` means that the run is still being computed."""
    phases = _find_phases(training, timeline)
    captions = [
        next(caption for caption, applies in phases if applies[frame]) for frame in range(len(timeline.iterations) - 1)
    ]
    return [*captions, _PARTIAL if is_partial else _build_closing_caption(training, timeline)]


def _find_phases(training: TrainingResult, timeline: Timeline) -> list[tuple[Caption, Bools]]:
    """Return each candidate caption with a mask of the frames it applies to, by priority. The last applies to all."""
    iterations = timeline.iterations
    excess = _compute_relative_excess(training, timeline)
    phases = [(_build_opening_caption(timeline), timeline.times < _OPENING_SECONDS)]

    if training.status == "hovering":
        noise_level = excess[iterations >= iterations[-1] // 2].max()
        phases.append((_HOVERING, np.maximum.accumulate(excess <= noise_level)))

    increases = find_cost_increases(training.run.costs)
    if len(increases):
        # One phase spans the first increase to the last. Otherwise an oscillating cost makes the caption flicker.
        is_oscillating = (iterations >= increases[0]) & (iterations <= increases[-1] + 1)
        phases.append((_get_cost_increase_caption(training), is_oscillating))

    if (holdout_costs := timeline.holdout_costs) is not None:
        phases.append((_OVERFITTING, holdout_costs > _OVERFITTING_FACTOR * np.minimum.accumulate(holdout_costs)))

    creeping_frame = np.searchsorted(iterations, min(_CREEPING_ITERATION, iterations[-1]))
    if excess[creeping_frame] > _CREEPING_EXCESS:
        phases.append((_CREEPING, excess > _CREEPING_EXCESS))

    final_caption = _SEPARATED if training.problem.optimum is None else _FINE_TUNING
    return [
        *phases,
        (_FALLING, excess > _FALLING_EXCESS),
        (_LEVELLING, excess > _LEVELLING_EXCESS),
        (final_caption, np.ones(len(iterations), dtype=bool)),
    ]


def _compute_relative_excess(training: TrainingResult, timeline: Timeline) -> Floats:
    """Return each frame's cost on a scale from 0 (the optimum, or else the run's lowest) to 1 (the run's highest)."""
    costs, optimal_cost = training.run.costs, training.problem.optimal_cost
    lowest_cost = np.nanmin(costs) if optimal_cost is None else optimal_cost
    return np.asarray((timeline.costs - lowest_cost) / max(np.nanmax(costs) - lowest_cost, 1e-300))


def _get_cost_increase_caption(training: TrainingResult) -> Caption:
    if training.status == "unstable":
        return _OVERSHOOTING
    return OPTIMIZER_INFO[training.run.optimizer.name].cost_rise_explanation or _OVERSHOOTING


def _build_opening_caption(timeline: Timeline) -> Caption:
    if not timeline.thetas[0].any():
        return "Starting from zeros:", "the model knows nothing yet, and gives every row a 50% probability."
    accuracy = format_percent(timeline.accuracies[0])
    return "First guess:", f"before any training, the model gets {accuracy} of the rows right."


def _build_closing_caption(training: TrainingResult, timeline: Timeline) -> Caption:
    initial_cost, final_cost = training.run.costs[[0, -1]]
    if format_number(initial_cost) == format_number(final_cost):
        cost_change = "the cost hardly moved"
    else:
        verb = "rose" if final_cost > initial_cost else "fell"
        cost_change = f"the cost {verb} from {format_number(initial_cost)} to {format_number(final_cost)}"
    initial_accuracy, final_accuracy = map(format_percent, timeline.accuracies[[0, -1]])
    lead = "Finished:" if training.status == "converged" else "Stopped:"
    return lead, f"{cost_change}, and accuracy went from {initial_accuracy} to {final_accuracy}."
