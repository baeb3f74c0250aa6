"""Descriptions of what a model consists of and how it was fitted."""

import numpy as np

from logreg_core.naming import format_list
from logreg_lab.data.schema import ColumnSchema, get_input_indices
from logreg_lab.formatting import format_count, format_number, format_percent, quote_text, truncate_text
from logreg_lab.readers.text import is_number_text
from logreg_lab.report.blocks import Block, TableBlock, TextBlock
from logreg_lab.training.fitted_model import InputRanges
from logreg_lab.training.problem import Problem
from logreg_lab.training.term_features import FeatureGroup

_MAX_LISTED_COMPONENTS = 20
_MAX_LISTED_LEVELS = 8
_SHARE_DECIMALS = 12  # rounding to these decimals gives a level with no rows a share of exactly 0


def describe_fit_method(problem: Problem) -> str:
    """Return a noun phrase for the estimator, such as "Firth's fit"."""
    if problem.model_config.firth:
        return "Firth's fit"
    return f"the exact, {'penalised' if problem.model_config.is_penalized else 'unpenalised'} optimum"


def quote_feature_group(group: FeatureGroup) -> str:
    """Return the name of a feature or an interaction for a sentence, such as “sex” × “plan”."""
    return " × ".join(map(quote_text, group))


def list_model_components(problem: Problem) -> list[str]:
    """Return a phrase for each feature, followed by those of `list_model_options`."""
    components = []
    for feature in problem.dataset.features:
        name = quote_text(feature.column)
        is_numeric_category = feature.levels is not None and is_number_text(feature.levels[0])
        components.append(f"{name} as a category" if is_numeric_category else name)
    return components + list_model_options(problem)


def list_model_options(problem: Problem) -> list[str]:
    """Return a phrase for each interaction and feature with powers, and for any degree, penalty and imputation."""
    config = problem.model_config
    options = [quote_feature_group(pair) for pair in problem.dataset.pairs]
    options += [f"{quote_text(column)} to degree {degree}" for column, degree in problem.dataset.powers.items()]
    if config.degree > 1:
        options.append(f"degree {config.degree}")
    scaling = "no" if config.scaling == "none" else config.scaling  # scaling changes the model only under a penalty
    if config.l2:
        options.append(f"an L2 penalty of {config.l2:g} ({scaling} scaling)")
    if config.l1:
        options.append(f"an L1 penalty of {config.l1:g} ({scaling} scaling)")
    if config.firth:
        options.append("Firth's penalty")
    if problem.dataset.filled is not None:
        options.append("blanks filled in")
    return options


def build_model_section(problem: Problem) -> list[Block]:
    """Return the report's description of the model, and a table of its features."""
    config = problem.model_config
    feature_count = len(problem.dataset.features)
    features = f"the {feature_count} features below" if feature_count > 1 else "the feature below"
    components = format_list([features, *list_model_options(problem)], max_items=_MAX_LISTED_COMPONENTS)
    sentences = [
        f"It predicts {quote_text(problem.dataset.label.names[1])} with {components}.",
        f"It has {format_count(len(problem.terms.factors), 'term')} and an intercept, and is "
        f"{describe_fit_method(problem)} on {problem.train.describe_size()}.",
    ]
    if problem.holdout:
        sentences.append(
            f"Another {problem.holdout.describe_size()} were held out, with seed {config.split_seed}, to judge it on."
        )
    if config.firth:
        sentences.append(
            "Firth's penalty corrects the bias of small samples, and keeps the weights finite under separation."
        )
    return [TextBlock(" ".join(sentences)), _build_feature_table(problem)]


def _build_feature_table(problem: Problem) -> TableBlock:
    """Return a table of each feature's kind and its distribution in the training rows."""
    features = problem.dataset.features
    input_indices = get_input_indices(features)
    columns = {
        "Feature": [feature.column for feature in features],
        "Kind": ["category" if feature.levels else "number" for feature in features],
        "In the training rows": [
            _describe_distribution(feature, input_indices[feature.column], problem.ranges) for feature in features
        ],
    }
    has_category = any(feature.levels for feature in features)
    return TableBlock("Features", columns, note="A category's first level is its reference." if has_category else "")


def _describe_distribution(feature: ColumnSchema, indices: range, ranges: InputRanges) -> str:
    """Describe a category's level shares, or a number's range and mean. The feature's inputs are at `indices`."""
    if feature.levels:
        means = ranges.mean[indices]
        shares = np.append(max(0, 1 - means.sum()), means).round(_SHARE_DECIMALS)
        levels = [
            f"{truncate_text(level)} ({format_percent(share)})"
            for level, share in zip(feature.levels, shares, strict=True)
        ]
        return format_list(levels, max_items=_MAX_LISTED_LEVELS)
    index = indices.start
    unit = f" {feature.unit}" if feature.unit else ""
    value_range = f"{format_number(ranges.minimum[index])} to {format_number(ranges.maximum[index])}{unit}"
    return f"{value_range}, mean {format_number(ranges.mean[index])}"
