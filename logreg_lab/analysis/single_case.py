"""Analysis of one typed case: parsing its values, and attributing its z to the features."""

import math
from collections.abc import Mapping

import numpy as np

from logreg_core.arrays import Floats
from logreg_lab.data.encoding import build_input_matrix
from logreg_lab.data.schema import ColumnSchema, get_input_indices
from logreg_lab.data.scoring.features import format_typed_cell, read_typed_cell
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.support import check_supported
from logreg_lab.training.term_features import FeatureGroup, TermFeatures


def fill_case_defaults(model: FittedModel, typed: Mapping[str, str]) -> dict[str, str]:
    """Return a text for each feature: its entry in `typed`, or else its reference level or its rounded mean."""
    input_indices = get_input_indices(model.features)
    texts = {}
    for feature in model.features:
        text = typed.get(feature.column)
        if feature.levels:
            texts[feature.column] = text if text in feature.levels else feature.levels[0]
        elif text is None:
            texts[feature.column] = _format_rounded_mean(model, feature, input_indices[feature.column].start)
        else:
            texts[feature.column] = text
    return texts


def _format_rounded_mean(model: FittedModel, feature: ColumnSchema, input_index: int) -> str:
    """Format the mean of a numeric feature, rounded to a power of ten that is at most a tenth of its range."""
    ranges = model.ranges
    minimum, maximum = ranges.minimum[input_index], ranges.maximum[input_index]
    max_step = (maximum - minimum) / 10
    step = 1.0 if ranges.is_indicator[input_index] or not max_step else 10.0 ** math.floor(math.log10(max_step))
    rounded = round(ranges.mean[input_index] / step) * step
    return format_typed_cell(float(np.clip(rounded, minimum, maximum)), feature)


def build_case_inputs(model: FittedModel, texts: Mapping[str, str]) -> Floats:
    """Parse `texts`, which has an entry for each feature, into one row of inputs.

    Raise InputError if a number cannot be read, or if the case's levels have no training rows.
    """
    input_indices = get_input_indices(model.features)
    values = []
    errors = []
    for feature in model.features:
        text = texts[feature.column]
        if feature.levels:
            values.append(float(feature.levels.index(text)))
            continue
        cell = read_typed_cell(text, feature)
        values.append(float(cell.values[0]))
        if reasons := [reason for reason, mask in cell.reasons.items() if mask[0]]:
            example = _format_rounded_mean(model, feature, input_indices[feature.column].start)
            errors.append(f"{quote_text(text)} cannot be used, because {reasons[0]}. Type a value such as {example}.")
    if errors:
        raise InputError(" ".join(errors))
    case = np.asarray(build_input_matrix(model.features, [np.array([value]) for value in values])[0])
    check_supported(model.features, model.unsupported, case)
    return case


def compute_contributions(model: FittedModel, case: Floats) -> tuple[float, dict[FeatureGroup, float]]:
    """Return the baseline z, with every input at its mean, and what each feature and interaction of `case` adds.

    An interaction's contribution is what its features add together, minus what they add separately. So no
    contribution depends on the reference levels, and the baseline plus all contributions is the case's z.
    """
    input_indices = get_input_indices(model.features)
    term_groups = TermFeatures.from_terms(model.features, model.terms.factors).groups
    interactions = dict.fromkeys(group for group in term_groups if len(group) > 1)
    groups = [*((column,) for column in input_indices), *sorted(interactions, key=len)]

    # Row k has the features of groups[k] at the case's values. The extra last row is the baseline.
    X = np.tile(model.ranges.mean, (len(groups) + 1, 1))
    for row, group in zip(X[:-1], groups, strict=True):
        indices = [index for column in group for index in input_indices[column]]
        row[indices] = case[indices]
    *group_zs, baseline_z = model.compute_z(X).tolist()

    contributions: dict[FeatureGroup, float] = {}
    for group, z in zip(groups, group_zs, strict=True):
        subgroup_total = sum(amount for subgroup, amount in contributions.items() if set(subgroup) < set(group))
        contributions[group] = z - baseline_z - subgroup_total
    return baseline_z, contributions
