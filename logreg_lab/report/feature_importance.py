"""Blocks that rank the features: by their tests if there are any, and otherwise by their effect on the probability."""

import math
from collections.abc import Sequence

import numpy as np

from logreg_core.hypotheses import ChiSquaredTest
from logreg_core.naming import format_list
from logreg_lab.analysis.effects import FeatureEffect
from logreg_lab.analysis.hypotheses import SIGNIFICANCE_LEVEL, TestMethod, select_test_method
from logreg_lab.analysis.inference import InferenceResult
from logreg_lab.analysis.validity import NUMERICAL_FAILURE_REASON
from logreg_lab.formatting import format_count, format_percent, quote_text
from logreg_lab.report.blocks import Block, TableBlock, TextBlock
from logreg_lab.report.model_description import quote_feature_group
from logreg_lab.report.number_formats import build_fixed_formatter, format_p_statement, format_p_value
from logreg_lab.training.problem import Problem
from logreg_lab.training.term_features import FeatureGroup, format_feature_group

type FeatureTests = dict[FeatureGroup, ChiSquaredTest]

_MAX_NAMED_BY_EFFECT = 3  # features that the summary names
_MAX_NAMED_BY_TEST = 4
_TEST_METHOD_NOTES: dict[TestMethod, str] = {
    "likelihood ratio": "Likelihood-ratio tests. χ² is how much worse the model fits (its rise in deviance) without "
    "the feature, and df counts the weights that it loses.",
    "penalised likelihood ratio": "Penalised likelihood-ratio tests, which suit Firth's fit.",
    "robust Wald": "Wald tests with robust errors, since sampling weights give no likelihood ratio.",
}


def sort_by_importance(effects: list[FeatureEffect], inference: InferenceResult) -> list[FeatureEffect]:
    """Return `effects` by descending χ², or by descending change in probability if there are no tests."""
    tests = inference.tests
    if tests:
        return sorted(effects, key=lambda effect: -tests[(effect.feature.column,)].chi2)
    return sorted(effects, key=lambda effect: -effect.probability_range)


def _sort_tests(tests: FeatureTests) -> FeatureTests:
    """Return `tests` by descending χ², counting NaN as 0."""
    return dict(sorted(tests.items(), key=lambda entry: -np.nan_to_num(entry[1].chi2)))


def _quote_feature_groups(groups: Sequence[FeatureGroup]) -> str:
    return format_list([quote_feature_group(group) for group in groups])


def build_importance_summary(effects: list[FeatureEffect], inference: InferenceResult) -> list[Block]:
    """Return a paragraph that says which features matter, or no block if there is nothing to say."""
    if inference.tests:
        text = _summarize_tests(_sort_tests(inference.tests))
    else:
        text = _summarize_effects(sort_by_importance(effects, inference))
    return [TextBlock(text)] if text else []


def _summarize_effects(sorted_effects: list[FeatureEffect]) -> str:
    """Return a sentence that names the features that change the probability most, or "" if there are none."""
    if not sorted_effects:
        return ""
    first, *others = (quote_text(effect.feature.column) for effect in sorted_effects[:_MAX_NAMED_BY_EFFECT])
    text = f"{first} moves the predicted probability most"
    if others:
        text += f", followed by {format_list(others)}"
    return f"{text}."


def _summarize_tests(sorted_tests: FeatureTests) -> str:
    """Name the significant features, then the others, then give the result for each interaction."""
    significant, insignificant, interaction_sentences = [], [], []
    for group, test in sorted_tests.items():
        if not test.df or math.isnan(test.p_value):
            continue
        if len(group) > 1:
            interaction_sentences.append(_describe_interaction_test(group, test))
        elif test.p_value < SIGNIFICANCE_LEVEL:
            significant.append(group)
        else:
            insignificant.append(group)

    sentences = []
    if significant:
        sentences.append(_describe_significant_features(significant, sorted_tests))
    if insignificant:
        verb = "adds" if len(insignificant) == 1 else "add"
        if len(insignificant) <= _MAX_NAMED_BY_TEST:
            subject = _quote_feature_groups(insignificant)
        else:
            subject = f"the {'remaining ' if significant else ''}{len(insignificant)} features"
        condition = ", once the others are known" if len(sorted_tests) > 1 else ""
        sentences.append(f"There is no clear evidence that {subject} {verb} anything{condition}.")
    return " ".join(sentences + interaction_sentences)


def _describe_significant_features(groups: list[FeatureGroup], tests: FeatureTests) -> str:
    """Return a sentence that names the first few of `groups`, which are sorted by χ²."""
    first, *others = groups[:_MAX_NAMED_BY_TEST]
    verb = "matters most" if len(tests) > 1 else "matters"
    text = f"{quote_feature_group(first)} {verb}"
    if others:
        text += f", followed by {_quote_feature_groups(others)}"
    if len(groups) > _MAX_NAMED_BY_TEST:
        text += f". There is also evidence for {format_count(len(groups) - _MAX_NAMED_BY_TEST, 'other feature')}"
    return f"{text}."


def _describe_interaction_test(pair: FeatureGroup, test: ChiSquaredTest) -> str:
    """Return a sentence on whether `test` shows that the two features of `pair` interact."""
    opening = "The" if test.p_value < SIGNIFICANCE_LEVEL else "There is no clear evidence that the"
    first, second = map(quote_text, pair)
    return f"{opening} effect of {first} depends on {second} ({format_p_statement(test.p_value)})."


def build_ranking_table(problem: Problem, effects: list[FeatureEffect], inference: InferenceResult) -> TableBlock:
    """Return a table of the features in order of importance."""
    if inference.tests:
        return _build_test_ranking(problem, _sort_tests(inference.tests))
    return _build_effect_ranking(sort_by_importance(effects, inference))


def _build_effect_ranking(sorted_effects: list[FeatureEffect]) -> TableBlock:
    """Return a table of each feature's change in the predicted probability."""
    names = [effect.feature.column for effect in sorted_effects]
    changes = np.array([effect.probability_range for effect in sorted_effects])
    change_column = "Moves the probability by"
    return TableBlock(
        "Importance",
        {"Feature": names, change_column: changes},
        {change_column: format_percent},
        "This compares a number's 10th and 90th percentiles, or a category's lowest and highest levels.",
    )


def _build_test_ranking(problem: Problem, sorted_tests: FeatureTests) -> TableBlock:
    """Return a table of the features' χ² tests."""
    names = [format_feature_group(group) for group in sorted_tests]
    tests = sorted_tests.values()
    statistics = np.array([test.chi2 if test.df else math.nan for test in tests])
    return TableBlock(
        "Feature tests",
        {
            "Feature": names,
            "χ²": statistics,
            "df": np.array([test.df for test in tests]),
            "p-value": np.array([test.p_value if test.df else math.nan for test in tests]),
        },
        {"χ²": build_fixed_formatter(2), "df": build_fixed_formatter(0), "p-value": format_p_value},
        _describe_test_table(problem, sorted_tests),
    )


def _describe_test_table(problem: Problem, tests: FeatureTests) -> str:
    """Return the note under the table of tests: the method, and the reason for any blank cell."""
    sentences = [_TEST_METHOD_NOTES[select_test_method(problem)]]
    if any(math.isnan(test.chi2) for test in tests.values()):
        sentences.append(f"One is blank. {NUMERICAL_FAILURE_REASON}")
    if problem.dataset.pairs:
        sentences.append("A feature's test includes its interactions.")
    if untestable := [group for group, test in tests.items() if not test.df]:
        sentences.append(
            f"The other features determine {_quote_feature_groups(untestable)}, which leaves nothing to test."
        )
    return " ".join(sentences)
