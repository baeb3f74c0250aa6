"""Build the contents of a parameters file from an exact fit or a training run."""

from dataclasses import asdict
from typing import Any

from logreg_core.convergence import ConvergenceStatus
from logreg_core.optimizers import MiniBatch
from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.analysis.models import build_exact_model, build_trained_model
from logreg_lab.config.setting import list_settings
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.data.source import Source
from logreg_lab.export.analysis_config import DEFAULT_THRESHOLD, AnalysisConfig
from logreg_lab.export.parameters.choices import serialize_analysis_config
from logreg_lab.export.parameters.saved_model import SavedModel
from logreg_lab.export.parameters.writer import serialize_theta
from logreg_lab.formatting import format_number
from logreg_lab.training.config import EXACT_SOLVER, FIRTH_SOLVER, ModelConfig
from logreg_lab.training.problem import Problem

# An exact fit needs neither of these modules.
lazy from logreg_lab.training.explanation import describe_training
lazy from logreg_lab.training.result import TrainingResult


def build_from_optimum(
    problem: Problem,
    source: Source,
    threshold: float = DEFAULT_THRESHOLD,
    evaluation_config: EvaluationConfig | None = None,
) -> SavedModel:
    """Return the exact fit of `problem`, ready to save. Raise `InputError` if `problem` has no optimum."""
    fit = problem.require_optimum()
    fit_name = "Firth's fit" if problem.model_config.firth else "The exact optimum"
    explanation = f"{fit_name}, with cost {format_number(fit.cost)}."
    analysis_config = AnalysisConfig.from_configs(
        source, problem.model_config, None, evaluation_config or EvaluationConfig()
    )
    return SavedModel(
        model=build_exact_model(problem, threshold),
        standard_errors=fit.standard_errors,
        training_record=_build_training_record(problem, EXACT_SOLVER, fit.cost, "converged", explanation),
        source=_build_source_record(source),
        other_columns=problem.dataset.other_columns,
        saved_config=serialize_analysis_config(analysis_config),
    )


def build_from_run(
    training: TrainingResult,
    source: Source,
    threshold: float = DEFAULT_THRESHOLD,
    evaluation_config: EvaluationConfig | None = None,
) -> SavedModel:
    """Return the model at the last iteration of `training`, ready to save, whether or not the run converged."""
    problem = training.problem
    analysis_config = AnalysisConfig.from_configs(
        source, problem.model_config, training.optimizer_config, evaluation_config or EvaluationConfig()
    )
    return SavedModel(
        model=build_trained_model(training, threshold),
        standard_errors=None,
        training_record=_build_run_record(training),
        source=_build_source_record(source),
        other_columns=problem.dataset.other_columns,
        saved_config=serialize_analysis_config(analysis_config),
    )


def _build_source_record(source: Source) -> dict[str, Any]:
    record: dict[str, Any] = {"name": source.file.name, "sha256": source.file.sha256}
    if source.unedited is not None:
        record["edited"] = True
    if source.simulation != SimulationConfig():
        record["simulation"] = asdict(source.simulation)
    return record


def _build_training_record(
    problem: Problem, solver: str, cost: float, status: ConvergenceStatus, explanation: str
) -> dict[str, Any]:
    """Return the keys of the `training` object that exact fits and runs have in common."""
    record = {
        "solver": FIRTH_SOLVER if problem.model_config.firth else solver,
        "rows_used": problem.train.table_row_count,
        "rows_dropped": problem.dataset.rows_dropped,
        "rows_held_out": problem.holdout.table_row_count if problem.holdout else 0,
        "cases_used": problem.train.case_count,
        "cases_held_out": problem.holdout.case_count if problem.holdout else 0,
        "grouping": problem.dataset.grouping,
        "cost": cost,
        "verdict": status,
        "explanation": explanation,
        "terms_left_out": list(problem.dropped_term_notes),
    }
    for setting in list_settings(ModelConfig):
        record[setting.training_record_key] = setting.get_value(problem.model_config)
    return record


def _build_run_record(training: TrainingResult) -> dict[str, Any]:
    """Return the `training` object of a run, which adds the optimizer's settings to the common keys."""
    run = training.run
    record = _build_training_record(
        training.problem, run.optimizer.name, float(run.costs[-1]), training.status, describe_training(training)
    )
    record["learning_rate"] = run.learning_rate
    record["iterations"] = run.iterations
    record["start"] = serialize_theta(training.path[0])
    if isinstance(run.optimizer, MiniBatch):
        record["batch_size"] = run.optimizer.batch_size
        record["seed"] = run.optimizer.seed
    return record
