"""The statistics, cross-validation and report of a fit. A fit without them does not import this module."""

from collections.abc import Callable
from typing import Any, NamedTuple

from logreg_lab.analysis.cross_validation import cross_validate
from logreg_lab.analysis.effects import compute_effects
from logreg_lab.analysis.inference import InferenceResult, describe_withheld_ends
from logreg_lab.analysis.validity import UNCONVERGED_REASON
from logreg_lab.api.files import write_file
from logreg_lab.api.plain_text import format_blocks
from logreg_lab.api.request import FitRequest, ProgressDisplay
from logreg_lab.data.source import Source
from logreg_lab.export.analysis_config import AnalysisConfig
from logreg_lab.export.report_files import build_report_file
from logreg_lab.export.statistics import serialize_cross_validation, serialize_statistics, serialize_withheld_statistics
from logreg_lab.export.table_files.content import TableDocument
from logreg_lab.export.table_files.formats import get_table_format
from logreg_lab.readers.table import Table
from logreg_lab.report import coefficients, feature_importance, performance
from logreg_lab.report.blocks import Block, TextBlock
from logreg_lab.report.diagnostics import build_finding_blocks, run_diagnostics
from logreg_lab.report.document import build_report
from logreg_lab.report.inputs import CROSS_VALIDATING_MESSAGE, ReportInputs
from logreg_lab.report.odds_ratios import OddsRatioAnalysis, build_odds_ratio_table, run_odds_ratio_analysis
from logreg_lab.training.problem import Problem


class AnalysisResult(NamedTuple):
    """The results of `run_analysis`."""

    statistics: dict[str, Any]  # the keys to add to the parameters file
    lines: list[str]  # the same as plain text
    inference: InferenceResult | None


class _CachingTaskRunner:
    """A `TaskRunner` that shows progress, and caches results that the parameters file and the report share."""

    def __init__(self, show_progress: ProgressDisplay) -> None:
        self._show_progress = show_progress
        self._results: dict[object, Any] = {}

    def __call__[T](self, compute: Callable[..., T], *arguments: Any, slot: str = "", description: str) -> T:
        """Return `compute(*arguments, report_progress)`. `slot` matters only to the app's cache."""
        key = (compute, *arguments)
        if key not in self._results:
            with self._show_progress(desc=description) as report_progress:
                self._results[key] = compute(*arguments, report_progress)
        result: T = self._results[key]
        return result


def run_analysis(
    request: FitRequest,
    source: Source,
    table: Table,
    problem: Problem,
    analysis_config: AnalysisConfig,
    is_converged: bool,
) -> AnalysisResult:
    """Compute the statistics and the cross-validation that are requested, and write any report and table."""
    evaluation_config = analysis_config.evaluation_config
    threshold = analysis_config.threshold
    run_task = _CachingTaskRunner(request.show_progress)
    statistics: dict[str, Any] = {}
    blocks: list[Block] = []
    inference = None
    inputs = ReportInputs(source, table, problem, evaluation_config, threshold)

    has_valid_statistics = request.has_statistics and is_converged
    if has_valid_statistics or request.table_path or request.report_path:
        analysis = run_odds_ratio_analysis(inputs, run_task)
        request.add_notes(*analysis.unused_amount_notes)
    if has_valid_statistics:
        inference = analysis.inference
        diagnostics = run_diagnostics(problem, evaluation_config.folds, run_task)
        statistics |= serialize_statistics(analysis, diagnostics)
        blocks += _build_statistics_blocks(analysis)
        blocks += build_finding_blocks(problem, diagnostics)
    elif request.has_statistics:
        reason = problem.no_optimum_reason or UNCONVERGED_REASON
        statistics |= serialize_withheld_statistics(reason)
        blocks.append(TextBlock(f"The statistics are withheld. {reason}"))

    if evaluation_config.folds:
        validation = run_task(cross_validate, problem, evaluation_config.folds, description=CROSS_VALIDATING_MESSAGE)
        statistics |= serialize_cross_validation(validation, threshold)
        blocks += performance.build_cross_validation_blocks(problem, validation, threshold)

    if request.report_path:
        write_file(build_report_file(inputs, build_report(inputs, run_task)), request.report_path)
        if not is_converged:
            request.add_notes("The report is of the exact fit, and not of this run.")
    if request.table_path:
        write_file(
            get_table_format(request.table_path).write(TableDocument.from_analysis(analysis)), request.table_path
        )
        if not is_converged:
            request.add_notes("The table is of the exact fit, and not of this run.")
    return AnalysisResult(statistics, format_blocks(blocks), inference)


def _build_statistics_blocks(analysis: OddsRatioAnalysis) -> list[Block]:
    """Return the parts of the report that `--statistics` prints."""
    problem, inference = analysis.problem, analysis.inference
    effects = compute_effects(problem)
    blocks: list[Block] = [
        *feature_importance.build_importance_summary(effects, inference),
        *coefficients.build_withheld_notice(problem),
    ]
    if withheld_ends_note := describe_withheld_ends(problem, inference):
        blocks.append(TextBlock(withheld_ends_note))
    odds_ratio_table = build_odds_ratio_table(analysis)
    blocks += [odds_ratio_table, TextBlock(odds_ratio_table.note)]
    blocks.append(feature_importance.build_ranking_table(problem, effects, inference))
    blocks += coefficients.build_collinearity_warning(problem, inference)
    blocks += coefficients.build_goodness_of_fit_blocks(problem, inference)
    return blocks
