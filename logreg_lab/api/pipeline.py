"""The pipeline behind `logreg-lab fit` and `fit_model`: read the rows, build the problem, fit it and analyse it."""

from dataclasses import dataclass, replace

from logreg_lab.api.request import FitRequest, ProgressDisplay
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.import_summary import describe_dropped_terms, summarize_import
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.data.source import File, Source
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.export import parameters
from logreg_lab.export.analysis_config import AnalysisConfig
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import TableReader, read_table
from logreg_lab.readers.table import Table
from logreg_lab.training.config import EXACT_SOLVER, FIRTH_SOLVER, OptimizerConfig
from logreg_lab.training.problem import Problem, build_problem

# An exact fit without statistics needs none of these modules.
lazy from logreg_lab.analysis.amounts import parse_amount
lazy from logreg_lab.analysis.inference import InferenceResult
lazy from logreg_lab.api.analysis import run_analysis
lazy from logreg_lab.training.fixes import find_fix
lazy from logreg_lab.training.result import TrainingResult
lazy from logreg_lab.training.trainer import train_model


@dataclass(frozen=True, eq=False)
class FitResult:
    """A fitted model, with the table and the problem that it came from."""

    saved_model: parameters.SavedModel
    table: Table
    problem: Problem
    fix: SuggestedFix | None  # what would help a run that did not converge
    analysis_lines: list[str]  # the statistics and the cross-validation as plain text
    inference: InferenceResult | None  # if statistics were requested


def run_fit_pipeline(file: File, request: FitRequest, read_rows: TableReader | None = None) -> FitResult:
    """Fit the rows of `file`, or those from `read_rows` under its name. Raise `InputError` if that is impossible."""
    for column, text in request.settings.get(ColumnConfig.per, ()):
        parse_amount(column, text)
    analysis_config = _build_analysis_config(file, request)
    source = Source(file, analysis_config.build_config(ReadOptions), analysis_config.build_config(ColumnConfig))
    table = read_rows(source.options) if read_rows else read_table(file.content, source.options)
    analysis_config = analysis_config.bind_to_table(table)

    dataset = build_dataset(table, source.column_config)
    request.add_notes(*summarize_import(table, source.column_config, dataset))
    problem = build_problem(dataset, analysis_config.model_config)
    request.add_notes(*describe_dropped_terms(problem.dropped_term_notes))
    saved_model, fix = _fit_problem(problem, source, analysis_config, request.show_progress)

    analysis_lines: list[str] = []
    inference = None
    if request.has_statistics or request.report_path or request.table_path or analysis_config.evaluation_config.folds:
        is_converged = not saved_model.convergence_warning
        statistics, analysis_lines, inference = run_analysis(
            request, source, table, problem, analysis_config, is_converged
        )
        saved_model = replace(saved_model, statistics=statistics)
    return FitResult(saved_model, table, problem, fix, analysis_lines, inference)


def _build_analysis_config(file: File, request: FitRequest) -> AnalysisConfig:
    """Return the settings of `request.like`, if there is one, overridden by `request.settings`."""
    analysis_config = AnalysisConfig({})
    if request.like:
        analysis_config = request.like.build_analysis_config(file)
        request.add_notes(*request.like.describe_differences(file))
    return analysis_config.apply_overrides(request.settings)


def _fit_problem(
    problem: Problem, source: Source, analysis_config: AnalysisConfig, show_progress: ProgressDisplay
) -> tuple[parameters.SavedModel, SuggestedFix | None]:
    """Return the exact fit or the result of a run, as the settings require, and a fix if the run did not converge."""
    optimizer_config = analysis_config.build_config(OptimizerConfig)
    threshold = analysis_config.threshold
    evaluation_config = analysis_config.evaluation_config
    if _is_exact_fit(optimizer_config):
        return parameters.build_from_optimum(problem, source, threshold, evaluation_config), None
    training = _train_with_progress(problem, optimizer_config, show_progress)
    return parameters.build_from_run(training, source, threshold, evaluation_config), find_fix(training)


def _is_exact_fit(optimizer_config: OptimizerConfig) -> bool:
    if optimizer_config.learning_rate or optimizer_config.iterations:
        return False
    return optimizer_config.solver in (None, EXACT_SOLVER, FIRTH_SOLVER)


def _train_with_progress(
    problem: Problem, optimizer_config: OptimizerConfig, show_progress: ProgressDisplay
) -> TrainingResult:
    if optimizer_config.initial_w and len(optimizer_config.initial_w) != len(problem.terms.factors):
        message = "The saved start has weights for other terms. Name a solver, to start from zeros."
        raise InputError(message, OptimizerConfig.solver)
    with show_progress(unit=" iterations") as report_progress:
        return train_model(problem, optimizer_config, report_progress)
