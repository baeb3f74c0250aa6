"""The text that the player shows beside a training run's panels: the readout, the narration and the formulas."""

import numpy as np

from logreg_lab.animation.glossary import GLOSSARY
from logreg_lab.animation.narration import describe_training_goal, narrate_training
from logreg_lab.animation.payload import encode_narration
from logreg_lab.animation.timeline import TIME_DECIMALS, Timeline
from logreg_lab.formatting import format_count, format_number, format_percent, format_signed_term, truncate_text
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.training.optimizer_info import OPTIMIZER_INFO
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.terms import PRIME_NOTE

_MAX_FORMULA_TERMS = 3  # the terms that fit on one line; "+ n more terms" takes the space of one
_SCALING_DESCRIPTIONS = {"standard": "mean 0 and standard deviation 1", "range": "−1 to 1"}


def build_model_formula(training: TrainingResult, timeline: Timeline) -> PlotlySpec:
    """Return the model's weights and bias in each frame. Above `_MAX_FORMULA_TERMS`, only the largest effects."""
    problem, thetas = training.problem, timeline.thetas
    names = problem.terms.names
    shown_count = len(names) if len(names) <= _MAX_FORMULA_TERMS else _MAX_FORMULA_TERMS - 1
    hidden_count = len(names) - shown_count
    effects = np.abs(thetas[-1, :-1]) * problem.standard_scaler.scale
    shown_indices = np.sort(np.argsort(-effects, kind="stable")[:shown_count])
    terms = [
        {"name": truncate_text(names[index], 26), "w": [format_signed_term(w, 4) for w in thetas[:, index]]}
        for index in shown_indices
    ]
    return {
        "positive_class": truncate_text(problem.dataset.label.names[1], 20),
        "terms": terms,
        "omitted_terms": f"+ {format_count(hidden_count, 'more term')}" if hidden_count else "",
        "b": [format_signed_term(b, 5) for b in thetas[:, -1]],
        "prime_note": PRIME_NOTE if problem.terms.has_scaled_inputs else "",
    }


def _describe_scaling(scaling: str) -> str:
    if scaling == "none":
        return "Nothing is scaled: the steps work on the features as they are in the data."
    return (
        f"The steps work in scaled units, with each feature at {_SCALING_DESCRIPTIONS[scaling]}. "
        "The w and b on screen are converted back to the data's own units."
    )


def _build_update_formulas(training: TrainingResult) -> PlotlySpec:
    """Return the optimizer's update rule, the penalties that the cost includes, and the values of their symbols."""
    model_config = training.problem.model_config
    values = [
        f"m\u00a0=\u00a0{training.problem.train.describe_size()}",
        f"α\u00a0=\u00a0{format_number(training.run.learning_rate)}",
    ]
    if model_config.is_penalized:
        values.append(model_config.penalty_description)
    return {
        "l2": bool(model_config.l2),
        "l1": bool(model_config.l1),
        "rule": OPTIMIZER_INFO[training.run.optimizer.name].formulas,
        "values": ", ".join(values),
        "units": _describe_scaling(model_config.scaling),
    }


def build_readout(training: TrainingResult, timeline: Timeline) -> dict[str, list[str]]:
    """Return the formatted value in each frame for each heading of the readout."""
    readout = {"Cost": [format_number(cost, 6) for cost in timeline.costs.tolist()]}
    accuracies = [format_percent(accuracy) for accuracy in timeline.accuracies.tolist()]
    if timeline.holdout_costs is None:
        readout["Accuracy"] = accuracies
    else:
        readout["Held-out cost"] = [format_number(cost) for cost in timeline.holdout_costs.tolist()]
        readout["Training accuracy"] = accuracies
    readout["Baseline"] = [format_percent(training.problem.train.baseline_accuracy)] * len(timeline.iterations)
    readout["Rate α"] = [format_number(training.run.learning_rate)] * len(timeline.iterations)
    return readout


def build_frame_text(training: TrainingResult, timeline: Timeline, is_partial: bool = False) -> PlotlySpec:
    """Return the part of the player's payload that is not a panel. The keys are those that the JavaScript reads.

    `is_partial` is true if `training` is a snapshot of a run that is still being computed.
    """
    return {
        "iterations": timeline.iterations,
        "times": timeline.times.round(TIME_DECIMALS),
        "readout": build_readout(training, timeline),
        "glossary": GLOSSARY,
        "goal": describe_training_goal(training),
        **encode_narration(narrate_training(training, timeline, is_partial)),
        "model": build_model_formula(training, timeline),
        "formulas": _build_update_formulas(training),
    }
