"""Restoring a saved analysis from its parameters file."""

from dataclasses import replace

from logreg_lab.config.setting import list_settings
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.samples import SAMPLES, apply_simulation, list_datasets
from logreg_lab.data.source import File, Source
from logreg_lab.errors import InputError
from logreg_lab.export.analysis_config import CONFIG_CLASSES, AnalysisConfig
from logreg_lab.export.parameters import SavedModel, parse_parameters
from logreg_lab.export.parameters.choices import restore_simulation
from logreg_lab.formatting import quote_text
from logreg_lab.readers.options import ReadOptions
from logreg_lab.ui.state.app_config import UPLOAD_SOURCE_NAME, AppConfig
from logreg_lab.ui.state.pipeline import PENDING_SLOT, load_table
from logreg_lab.ui.state.session import DataKey, LoadedModel, Session, get_app_default
from logreg_lab.ui.state.sources import get_or_read_source
from logreg_lab.ui.tasks.page_tasks import PageTasks


def load_parameters_file(session: Session, file: File) -> LoadedModel | None:
    """Return the model in `file`. If that is not a valid parameters file, tell the user why and return None."""
    try:
        saved_model = parse_parameters(file.content)
    except InputError as error:
        session.messages.append(f"{quote_text(file.name)}: {error}")
        return None
    return LoadedModel(file.name, saved_model, saved_model.model.threshold)


def request_restore(session: Session, file: File) -> None:
    """Make the analysis in the parameters file `file` the pending restore, if the file is valid."""
    if loaded_model := load_parameters_file(session, file):
        session.pending_restore = loaded_model


def try_pending_restore(session: Session, tasks: PageTasks) -> str | None:
    """Restore the pending analysis, if any, onto the sample that it names or else onto the user's upload.

    If that data is missing or lacks a column, the restore stays pending. Then return a prompt for the data.
    """
    loaded_model = session.pending_restore
    if loaded_model is None:
        return None
    saved_model = loaded_model.parameters
    quoted_file_name = quote_text(loaded_model.file_name)
    source_record = saved_model.source or {}
    data_name = source_record.get("name")
    source_name = UPLOAD_SOURCE_NAME
    data_description = "its data"
    if isinstance(data_name, str):
        data_description = quote_text(data_name)
        if data_name in list_datasets():
            source_name = data_name
    prompt = f"To restore {quoted_file_name}, upload {data_description}, or a newer file with the same columns."

    try:
        source = _find_source(session, source_name)
        if source is None:
            return prompt
        if source_name in SAMPLES:
            source = apply_simulation(source, restore_simulation(source_record.get("simulation", {})))
        analysis_config = _build_analysis_config(saved_model, source, tasks)
    except InputError as error:
        return f"{prompt} {error}"
    _apply_analysis_config(session, analysis_config, source, source_name)
    differences = saved_model.describe_differences(source.file)
    session.restore_message = " ".join([f"Restored {quoted_file_name}.", *differences])
    return None


def _find_source(session: Session, source_name: str) -> Source | None:
    """Return the latest source named `source_name`, even if it is pending. Return None for a missing upload."""
    if session.pending_change and session.pending_change.source_name == source_name:
        return session.pending_change.source
    if source_name == UPLOAD_SOURCE_NAME:
        return session.sources.get(source_name)
    return get_or_read_source(session, source_name)


def _build_analysis_config(saved_model: SavedModel, source: Source, tasks: PageTasks) -> AnalysisConfig:
    """Return the saved configuration for the table of `source`. Raise `InputError` if that lacks a column."""
    analysis_config = saved_model.build_analysis_config(source.file)
    table = load_table(tasks, replace(source, options=analysis_config.build_config(ReadOptions)), PENDING_SLOT)
    analysis_config.build_config(ColumnConfig).resolve_columns(table, strict=True)
    return analysis_config.bind_to_table(table)


def _apply_analysis_config(session: Session, analysis_config: AnalysisConfig, source: Source, source_name: str) -> None:
    """Request `source`, and replace every choice and setting with that in `analysis_config`."""
    options = analysis_config.build_config(ReadOptions)
    source = replace(source, options=options, column_config=analysis_config.build_config(ColumnConfig))
    session.request_source(source, source_name)
    for setting in list_settings(*CONFIG_CLASSES):
        if setting.url_key:
            session.set_value(setting, analysis_config.settings.get(setting, get_app_default(setting)))
    session.set_value(AppConfig.threshold, analysis_config.threshold)
    session.cases[DataKey.from_source(source)] = dict(analysis_config.case)
    session.pinned = source.file.token, analysis_config.pinned
    session.pending_restore = None
    session.loaded_model = None
    session.model_key = None  # so that the change of data reverts none of the restored settings
