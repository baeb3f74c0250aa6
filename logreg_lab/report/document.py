"""Assembly of the full report on the exact fit: a summary, followed by a section for each question."""

from collections.abc import Callable
from dataclasses import dataclass

from logreg_lab.analysis.cross_validation import cross_validate
from logreg_lab.analysis.effects import FeatureEffect, compute_effects
from logreg_lab.analysis.models import build_exact_model
from logreg_lab.data.import_summary import summarize_import
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text, truncate_text
from logreg_lab.report import feature_importance, odds_ratios, performance
from logreg_lab.report.blocks import Block, RowBlock, TextBlock
from logreg_lab.report.coefficients import build_coefficient_blocks, build_collinearity_warning, build_withheld_notice
from logreg_lab.report.diagnostics import build_diagnostic_warnings, build_diagnostics_section, run_diagnostics
from logreg_lab.report.feature_effects import build_effect_blocks, describe_effect
from logreg_lab.report.inputs import CROSS_VALIDATING_MESSAGE, ReportInputs, TaskRunner
from logreg_lab.report.methods import describe_methods
from logreg_lab.report.model_comparison import build_comparison_section
from logreg_lab.report.model_description import build_model_section
from logreg_lab.report.single_case import build_case_section
from logreg_lab.report.thresholds import recommend_thresholds

_SUMMARY_FEATURE_COUNT = 3
_MAX_SOURCE_TITLE_LENGTH = 80


@dataclass(frozen=True, eq=False)
class Report:
    """The content of a report, independent of its file format."""

    title: str
    subtitle: str
    sections: dict[str, list[Block]]  # by heading, in reading order


def build_report(inputs: ReportInputs, run_task: TaskRunner) -> Report:
    """Run every analysis that `inputs` asks for, and return the results. Raise InputError if there is no optimum."""
    problem, config = inputs.problem, inputs.evaluation_config
    analysis = odds_ratios.run_odds_ratio_analysis(inputs, run_task)
    inference = analysis.inference
    effects = compute_effects(problem)
    diagnostics = run_diagnostics(problem, config.folds, run_task)
    performance_summary, performance_section = _build_performance_section(inputs, run_task)

    comparison_section: list[Block] = []
    if inputs.has_distinct_pinned_model:
        comparison_section = _build_optional_section(build_comparison_section, inputs, run_task)
    case_section: list[Block] = []
    if config.case:
        model = build_exact_model(problem, inputs.threshold)
        case_section = _build_optional_section(build_case_section, model, dict(config.case))

    import_summary = summarize_import(inputs.table, inputs.source.column_config, problem.dataset)
    sections: dict[str, list[Block]] = {
        "In short": [
            *_summarize_features(analysis, effects),
            *performance_summary,
            *_select_conclusions(comparison_section + case_section),
            *build_diagnostic_warnings(problem, diagnostics),
        ],
        "The data": [TextBlock(line, "item") for line in import_summary],
        "The model": build_model_section(problem),
        "What matters?": [
            *build_withheld_notice(problem),
            odds_ratios.build_odds_ratio_table(analysis),
            TextBlock(describe_methods(analysis), "note"),
            *build_collinearity_warning(problem, inference),
            *odds_ratios.build_forest_plot(analysis),
            *build_effect_blocks(problem, effects, inference),
            feature_importance.build_ranking_table(problem, effects, inference),
            *build_coefficient_blocks(problem, inference),
        ],
        "How well does it predict?": performance_section,
        "Can the model be trusted?": build_diagnostics_section(problem, diagnostics),
        "Which model is better?": comparison_section,
        "One case": case_section,
    }
    source_title = truncate_text(inputs.source.title, _MAX_SOURCE_TITLE_LENGTH)
    return Report(
        title=f"What predicts {quote_text(problem.dataset.label.names[1])}?",
        subtitle=f"A logistic regression on {problem.train.describe_size()} of {source_title}",
        sections={heading: blocks for heading, blocks in sections.items() if blocks},
    )


def _build_optional_section[*Ts](build_section: Callable[[*Ts], list[Block]], *arguments: *Ts) -> list[Block]:
    """Return `build_section(*arguments)`, or a notice with the message of any InputError that it raises."""
    try:
        return build_section(*arguments)
    except InputError as error:
        return [TextBlock(f"This is left out. {error}", "info")]


def _select_conclusions(blocks: list[Block]) -> list[Block]:
    """Return the text blocks that the summary repeats: all but the notices about omitted results."""
    return [block for block in blocks if isinstance(block, TextBlock) and block.style != "info"]


def _summarize_features(analysis: odds_ratios.OddsRatioAnalysis, effects: list[FeatureEffect]) -> list[Block]:
    """Return the paragraph on which features matter, and a list item for each of the most important ones."""
    inference = analysis.inference
    blocks = feature_importance.build_importance_summary(effects, inference)
    blocks += odds_ratios.build_reading_example(analysis, effects)
    for effect in feature_importance.sort_by_importance(effects, inference)[:_SUMMARY_FEATURE_COUNT]:
        blocks.append(TextBlock(describe_effect(effect, inference), "item"))
    if len(effects) > 1:
        blocks.append(TextBlock("These probabilities have the other features at their averages.", "note"))
    return blocks


def _build_performance_section(inputs: ReportInputs, run_task: TaskRunner) -> tuple[list[Block], list[Block]]:
    """Return the summary and the section. The summary has every out-of-sample estimate, or else the training one."""
    problem, threshold, config = inputs.problem, inputs.threshold, inputs.evaluation_config
    label = problem.dataset.label
    rows, rows_name = performance.select_evaluation_rows(problem)
    predictions = performance.score_rows(build_exact_model(problem), rows)
    recommendations = recommend_thresholds(label, predictions, threshold, config, rows_name)
    overview = TextBlock(performance.describe_performance(problem, predictions, threshold, rows_name))
    section: list[Block] = [
        overview,
        performance.build_metrics_block(problem, predictions, threshold, rows_name),
        RowBlock(performance.plot_main_charts(label, predictions, threshold, rows_name)),
        *performance.build_further_blocks(predictions, threshold, rows_name),
        *(TextBlock(recommendation.explanation) for recommendation in recommendations),
    ]
    if not config.folds:
        return [overview], section
    try:
        validation = run_task(
            cross_validate, problem, config.folds, slot="current", description=CROSS_VALIDATING_MESSAGE
        )
    except InputError as error:
        return [overview], [*section, TextBlock(f"Cross-validation is left out. {error}", "info")]
    summary: list[Block] = [TextBlock(performance.describe_cross_validation(problem, validation, threshold))]
    if problem.holdout:
        summary.append(overview)
    return summary, [*performance.build_cross_validation_blocks(problem, validation, threshold), *section]
