"""Plots and sentences that show how the predicted probability depends on each feature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logreg_lab.analysis.effects import MAX_PARTNER_VALUES, FeatureEffect
from logreg_lab.analysis.hypotheses import SIGNIFICANCE_LEVEL
from logreg_lab.analysis.inference import InferenceResult
from logreg_lab.analysis.models import build_exact_model
from logreg_lab.formatting import capitalize_first, quote_text, truncate_text
from logreg_lab.plots.effects import plot_categorical_effect, plot_numeric_effect
from logreg_lab.plots.panel import Panel
from logreg_lab.readers.text import is_number_text
from logreg_lab.report.blocks import Block, RowBlock, TextBlock
from logreg_lab.report.feature_importance import sort_by_importance
from logreg_lab.report.number_formats import format_precise_probability
from logreg_lab.training.problem import Problem
from logreg_lab.training.support import Combination, describe_unsupported

MAX_EFFECT_PLOTS = 60
_MAX_PLOTS_PER_ROW = 3
_MAX_OBSERVED_POINTS = 600  # more training rows than this are not drawn
# Text lengths, in characters.
_MAX_LEGEND_LENGTH = 22
_MAX_LEGEND_PARTNER_LENGTH = 12
_MAX_LEVEL_PREFIX_LENGTH = 24


def build_effect_blocks(
    problem: Problem, effects: list[FeatureEffect], inference: InferenceResult, max_plots: int = MAX_EFFECT_PLOTS
) -> list[Block]:
    """Return a heading, a note and a captioned plot for each of the `max_plots` most important of `effects`."""
    if not effects:
        return []
    plotted_effects = sort_by_importance(effects, inference)[:max_plots]
    panels = []
    for effect in plotted_effects:
        panel = _plot_effect(problem, effect)
        panels.append(replace(panel, note=f"{describe_effect(effect, inference)} {panel.note}".strip()))
    column_count = 2 if len(panels) == 4 else min(len(panels), _MAX_PLOTS_PER_ROW)  # 2 + 2 looks better than 3 + 1
    return [
        TextBlock("What each feature does" if len(effects) > 1 else "What the feature does", "heading"),
        TextBlock(_describe_plots(problem, plotted_effects, len(effects)), "note"),
        RowBlock(panels, column_count),
    ]


def _describe_plots(problem: Problem, plotted_effects: list[FeatureEffect], effect_count: int) -> str:
    """Return the note that applies to all of the plots."""
    model = build_exact_model(problem)
    condition = ", while the other features stay at their averages" if len(model.features) > 1 else ""
    sentences = [f"Each plot shows the predicted probability of {quote_text(model.label.names[1])}{condition}."]
    if model.covariance_factor is not None:
        sentences.append("Bands and bars are 95% intervals.")
    sentences.append("A feature can predict the outcome without causing it.")
    if effect_count > len(plotted_effects):
        sentences.append(f"These are the leading {len(plotted_effects)} of {effect_count} features.")
    captioned = {combination for effect in plotted_effects for combination in effect.unsupported}
    if uncaptioned := [combination for combination in model.unsupported if combination not in captioned]:
        sentences.append(_describe_omitted_combinations(uncaptioned))
    return " ".join(sentences)


def _plot_effect(problem: Problem, effect: FeatureEffect) -> Panel:
    """Plot `effect` as a curve if the feature is continuous, and otherwise as one point for each level or value."""
    name = truncate_text(effect.feature.column)
    positive_name = problem.dataset.label.names[1]
    legend = _build_legend_labels(effect)
    if effect.grid is None or effect.on_grid is None:
        predicted = effect.at_typical_values
        return plot_categorical_effect(
            name, effect.typical_values.labels, predicted.probabilities, predicted.intervals, legend, positive_name
        )
    train = problem.train
    observed = None
    # With a single input nothing is held at its mean, so the curve can be compared with the rows directly.
    if len(problem.terms.input_names) == 1 and train.weights is None and len(train.y) <= _MAX_OBSERVED_POINTS:
        observed = (train.inputs[:, 0], train.y)
    predicted = effect.on_grid
    return plot_numeric_effect(
        name, effect.grid, predicted.probabilities, predicted.intervals, legend, positive_name, observed
    )


def _build_legend_labels(effect: FeatureEffect) -> list[str]:
    """Return a label such as `sex = f` for each value of the partner, or the bare values if those are too long."""
    partner = truncate_text(effect.partner, _MAX_LEGEND_PARTNER_LENGTH)
    labels = [f"{partner} = {value}" for value in effect.partner_labels]
    if effect.partner and max(map(len, labels)) <= _MAX_LEGEND_LENGTH:
        return labels
    return effect.partner_labels


def describe_effect(effect: FeatureEffect, inference: InferenceResult) -> str:
    """Return sentences that describe `effect` in the data's own units, with any caveats."""
    sentences = [_describe_probability_change(effect)]
    if effect.unsupported:
        sentences.append(_describe_omitted_combinations(effect.unsupported))
    test = (inference.tests or {}).get((effect.feature.column,))
    if test and test.df and test.p_value >= SIGNIFICANCE_LEVEL:
        sentences.append("A difference of this size could be due to chance.")
    if effect.is_collinear:
        sentences.append("Other features partly determine it, so it cannot vary on its own.")
    if len(effect.partner_labels) > MAX_PARTNER_VALUES:
        partner = truncate_text(effect.partner)
        sentences.append(
            f"The first {MAX_PARTNER_VALUES} of {len(effect.partner_labels)} levels of {partner} are shown."
        )
    return " ".join(sentences)


def _describe_probability_change(effect: FeatureEffect) -> str:
    """Return a sentence on how the probability changes across the feature's typical values.

    It covers the first and the last of the partner's values that have at least two probabilities to compare.
    """
    column, partner = truncate_text(effect.feature.column), truncate_text(effect.partner)
    line_indices = np.flatnonzero(np.isfinite(effect.at_typical_values.probabilities).sum(axis=1) > 1).tolist()
    if not line_indices:
        return f"The effect of {column} cannot be told apart from that of {partner}."
    if len(effect.typical_values.labels) == 2 and effect.grid is None:
        text = "The probability is"
        describe_line = _describe_two_groups
    elif effect.feature.levels:
        text = f"Depending on {column}, the probability ranges"
        describe_line = _describe_categorical_line
    else:
        labels = effect.typical_values.labels
        text = f"As {column} goes from {labels[0]} to {labels[-1]}, the probability goes"
        describe_line = _describe_numeric_line
    first, last = line_indices[0], line_indices[-1]
    text += f" {describe_line(effect, first)}"
    if effect.partner:
        text += f", when {partner} is {truncate_text(effect.partner_labels[first])}"
    if last != first:
        text += f"; and {describe_line(effect, last)}, when {partner} is {truncate_text(effect.partner_labels[last])}"
    return f"{text}."


def _describe_two_groups(effect: FeatureEffect, line_index: int) -> str:
    """Return a phrase such as `17% in the group with male = 1, against 11% in the group with male = 0`."""
    column = truncate_text(effect.feature.column, _MAX_LEVEL_PREFIX_LENGTH)
    groups = zip(effect.at_typical_values.probabilities[line_index], effect.typical_values.labels, strict=True)
    first, second = (
        f"{format_precise_probability(probability)} in the group with {column} = {truncate_text(label)}"
        for probability, label in groups
    )
    return f"{second}, against {first}"


def _describe_categorical_line(effect: FeatureEffect, line_index: int) -> str:
    """Return a phrase such as `from 20% (basic) to 45% (top)`."""
    probabilities = effect.at_typical_values.probabilities[line_index]

    def describe_level(index: int) -> str:
        level = effect.typical_values.labels[index]
        if is_number_text(level):  # a bare number would be unclear beside a percentage
            label = f"{truncate_text(effect.feature.column, _MAX_LEVEL_PREFIX_LENGTH)} {level}"
        else:
            label = truncate_text(level)
        return f"{format_precise_probability(probabilities[index])} ({label})"

    lowest, highest = int(np.nanargmin(probabilities)), int(np.nanargmax(probabilities))
    return f"from {describe_level(lowest)} to {describe_level(highest)}"


def _describe_numeric_line(effect: FeatureEffect, line_index: int) -> str:
    """Return a phrase such as `from 20% to 45%`, with the middle probability too if the curve changes direction."""
    first, *middle, last = effect.at_typical_values.probabilities[line_index]
    text = f"from {format_precise_probability(first)}"
    if middle and (middle[0] - first) * (last - middle[0]) < 0:
        text += f", by way of {format_precise_probability(middle[0])},"
    return f"{text} to {format_precise_probability(last)}"


def _describe_omitted_combinations(combinations: Sequence[Combination]) -> str:
    """Return a sentence saying that `combinations` have no training rows, and so are not plotted."""
    return f"{capitalize_first(describe_unsupported(*combinations))}, so that is left out."
