"""Recording the run that the Train page shows, so that the next one can be plotted against it."""

from dataclasses import replace
from typing import Any
from weakref import ref

from logreg_lab.config.setting import Setting, SettingChanges, diff_configs
from logreg_lab.formatting import format_count, format_number
from logreg_lab.plots.cost import PreviousRun, select_plotted_iterations
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.optimizer_info import get_optimizer_title
from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.state.page_state import RunRecord
from logreg_lab.ui.state.session import Session

# The most changed settings that the legend entry of the previous run names.
_MAX_LEGEND_CHANGES = 2


def record_run(session: Session, training: TrainingResult) -> RunRecord:
    """Record `training` as the session's latest run, and return its record.

    If only settings have changed since the last record, that run becomes the new record's `previous_run`.
    """
    last_record = session.page_state.last_run
    if last_record is None or last_record.dataset() is not training.problem.dataset:
        record = _build_record(training, previous_run=None)
    elif previous_values := _diff_run_settings(last_record, training):
        record = _build_record(training, _build_previous_run(last_record, previous_values))
    elif last_record.plotted_iterations[-1] != training.run.iterations:  # the same run, which was still being computed
        record = replace(_build_record(training, last_record.previous_run), id=last_record.id)
    else:
        record = last_record
    session.page_state.last_run = record
    return record


def _build_record(training: TrainingResult, previous_run: PreviousRun | None) -> RunRecord:
    run = training.run
    plotted_iterations = select_plotted_iterations(run.costs)
    return RunRecord(
        dataset=ref(training.problem.dataset),
        model_config=training.problem.model_config,
        optimizer_config=training.optimizer_config,
        optimizer=run.optimizer,
        learning_rate=run.learning_rate,
        plotted_iterations=plotted_iterations,
        costs=run.costs[plotted_iterations],
        previous_run=previous_run,
    )


def _diff_run_settings(record: RunRecord, training: TrainingResult) -> SettingChanges:
    """Return the value in `record` of each setting that differs in `training`."""
    model_values = diff_configs(training.problem.model_config, record.model_config)
    return model_values | diff_configs(training.optimizer_config, record.optimizer_config)


def _build_previous_run(record: RunRecord, previous_values: SettingChanges) -> PreviousRun:
    """Return the cost curve of `record`, with a legend entry that describes `previous_values`."""
    descriptions = [_describe_previous_value(record, setting, value) for setting, value in previous_values.items()]
    distinct_descriptions = list(dict.fromkeys(descriptions))
    legend = f"before: {', '.join(distinct_descriptions[:_MAX_LEGEND_CHANGES])}"
    return PreviousRun(legend, record.plotted_iterations, record.costs)


def _describe_previous_value(record: RunRecord, setting: Setting[Any], value: Any) -> str:
    """Return a short phrase for the `value` that `setting` had in the run `record`."""
    if setting in (OptimizerConfig.initial_w, OptimizerConfig.initial_b):
        return "another start"
    if setting is OptimizerConfig.solver:
        return get_optimizer_title(record.optimizer)
    if setting is OptimizerConfig.batch_size:
        return f"{get_optimizer_title(record.optimizer)}, {format_count(value, 'row')} a step"
    if setting is OptimizerConfig.learning_rate:
        return f"α = {format_number(record.learning_rate)}"
    text = setting.placeholder if value is None else setting.value_type.format_value(value)
    if setting in (ModelConfig.l1, ModelConfig.l2):
        return f"{setting.label} = {text}"
    if setting is ModelConfig.holdout_fraction:
        text += "%"
    return f"{setting.label[0].lower()}{setting.label[1:]} {text}"
