"""Blocks for one typed case: its probability, its interval and each feature's contribution."""

from collections.abc import Mapping

import numpy as np

from logreg_core import sigmoid
from logreg_core.arrays import Floats
from logreg_core.naming import format_list
from logreg_lab.analysis.single_case import build_case_inputs, compute_contributions, fill_case_defaults
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_number, quote_text, truncate_text
from logreg_lab.plots.effects import plot_feature_bars
from logreg_lab.report.blocks import Block, RowBlock, TableBlock, TextBlock
from logreg_lab.report.number_formats import (
    build_fixed_formatter,
    build_significant_formatter,
    format_precise_probability,
)
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.term_features import format_feature_group

OVERFLOW_MESSAGE = "These values are too large to compute with."
_CONTRIBUTIONS_TITLE = "What each feature adds"
_MAX_LISTED_VALUES = 5


def build_case_section(model: FittedModel, typed: Mapping[str, str]) -> list[Block]:
    """Return the report's section on the case with the `typed` values. Raise InputError if it cannot be scored."""
    texts = fill_case_defaults(model, typed)
    case = build_case_inputs(model, texts)
    if not np.isfinite(model.compute_z(case[None])[0]):
        raise InputError(OVERFLOW_MESSAGE)
    values = [f"{quote_text(column)} is {truncate_text(text) or 'blank'}" for column, text in texts.items()]
    introduction = f"Take a case where {format_list(values, max_items=_MAX_LISTED_VALUES)}."
    return [
        TextBlock(f"{introduction} {describe_case_probability(model, case)}"),
        *build_extrapolation_warning(model, case),
        *build_contribution_blocks(model, case, texts),
    ]


def describe_case_probability(model: FittedModel, case: Floats) -> str:
    """Give the probability for `case`, one row of inputs, with its 95% interval if the model has one."""
    probability = float(sigmoid(model.compute_z(case[None])[0]))
    text = f"The probability of {quote_text(model.label.names[1])} is {format_precise_probability(probability)}"
    interval = model.compute_probability_interval(case[None])
    if interval is None or np.isnan(interval).any():
        return f"{text}."
    low, high = interval[:, 0].tolist()
    text += f", with a 95% interval from {format_precise_probability(low)} to {format_precise_probability(high)}."
    if low < model.threshold < high:
        text += " The threshold lies inside it, so the prediction could go either way."
    return text


def build_extrapolation_warning(model: FittedModel, case: Floats) -> list[Block]:
    """Return a warning that names the inputs of `case` outside the training range, or no block if there are none."""
    ranges = model.ranges
    exceeded_ranges = [
        f"{quote_text(model.terms.input_names[index])} "
        f"({format_number(ranges.minimum[index])} to {format_number(ranges.maximum[index])})"
        for index in np.flatnonzero(ranges.is_out_of_range(case))
    ]
    if not exceeded_ranges:
        return []
    text = f"Outside the training range of {format_list(exceeded_ranges)}: this is extrapolation"
    if model.covariance_factor is not None:
        text += ", and the interval is valid only if the model's shape still holds there"
    return [TextBlock(f"{text}.", "warning")]


def build_contribution_blocks(model: FittedModel, case: Floats, texts: Mapping[str, str]) -> list[Block]:
    """Return a table and a chart of what each feature adds to z, or no block if a contribution overflows.

    `texts` has the typed value of each feature, from which `case` was parsed.
    """
    baseline_z, contributions = compute_contributions(model, case)
    groups = sorted(contributions, key=lambda group: -abs(contributions[group]))
    amounts = np.array([contributions[group] for group in groups])
    if not np.isfinite(amounts).all():
        return []
    names = [format_feature_group(group) for group in groups]
    with np.errstate(over="ignore"):
        odds_factors = np.exp(amounts)
    baseline_probability = format_precise_probability(float(sigmoid(baseline_z)))
    table = TableBlock(
        _CONTRIBUTIONS_TITLE,
        {
            "Feature": names,
            "In this case": [", ".join(texts[column] for column in group) for group in groups],
            "Adds to z": amounts,
            "Multiplies the odds by": odds_factors,
        },
        {"Adds to z": build_fixed_formatter(3), "Multiplies the odds by": build_significant_formatter(3)},
        f"With every feature at its mean, z is {format_number(baseline_z)} and the probability is "
        f"{baseline_probability}. This case's values bring z to {format_number(baseline_z + amounts.sum())}.",
    )
    if len(groups) == 1:
        return [table]
    chart_note = f"A bar to the right makes {quote_text(model.label.names[1])} more likely."
    chart = plot_feature_bars(_CONTRIBUTIONS_TITLE, names, amounts, "added to z", chart_note, is_signed=True)
    return [RowBlock([chart, table])]
