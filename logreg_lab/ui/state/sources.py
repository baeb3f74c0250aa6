"""Deciding which data is in use. A change of data is loaded first, and takes effect only if that succeeds."""

from dataclasses import dataclass, replace
from typing import Any

from logreg_lab.config.setting import Setting
from logreg_lab.data.canvas import CANVAS_NAME
from logreg_lab.data.samples import SAMPLES, list_datasets
from logreg_lab.data.simulation import SimulationConfig
from logreg_lab.data.source import File, Source
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.export.flags import format_data_flags, parse_data_flags
from logreg_lab.formatting import quote_text
from logreg_lab.ui.state.app_config import UPLOAD_SOURCE_NAME, AppConfig
from logreg_lab.ui.state.data_scope import update_data_scope
from logreg_lab.ui.state.notices import NoticeList
from logreg_lab.ui.state.pipeline import PENDING_SLOT, LoadedData, load_data, try_load_pending
from logreg_lab.ui.state.sample_link import EditConfig, apply_sample_link, format_sample_link
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.state.settings_reader import SettingsReader
from logreg_lab.ui.tasks.page_tasks import PageTasks

_MISSING_UPLOAD_MESSAGE = (
    "The uploaded file is not here, because files are not stored in links or on disk. Upload it again."
)
# The settings that, with the source's name, define the data that a URL requests.
_SOURCE_SETTINGS: tuple[Setting[Any], ...] = (
    AppConfig.columns,
    EditConfig.edits,
    SimulationConfig.noise,
    SimulationConfig.seed,
)


@dataclass(frozen=True)
class SourceResolution:
    """The data in use, and whether this rerun tried a change of data that raised an error or a question."""

    data: LoadedData
    has_change_failed: bool


def select_source(session: Session, source_name: str) -> None:
    """Put `source_name` in the URL, with its column choices unless it is an upload, and with a sample's edits."""
    source = session.sources.get(source_name)
    column_flags = edits = ""
    if source is not None and source_name in SAMPLES:
        column_flags, edits = format_sample_link(source)
    elif source is not None and source_name != UPLOAD_SOURCE_NAME:
        column_flags = format_data_flags(source.options, source.column_config)
    simulation = source.simulation if source else SimulationConfig()
    session.discard_pending_change()
    session.set_value(AppConfig.data, source_name)
    session.set_text(AppConfig.columns, column_flags)
    session.set_text(EditConfig.edits, edits)
    session.set_values({SimulationConfig.noise: simulation.noise, SimulationConfig.seed: simulation.seed})
    if source is not None:
        session.last_url_request = _get_url_request(session, source_name)


def cancel_pending_change(session: Session) -> None:
    """Return to the data in use. The user asked for that, so the pending question needs no notice."""
    session.pending_change = None
    select_source(session, session.source_name)


def get_or_read_source(session: Session, source_name: str) -> Source:
    """Return the session's source `source_name`, or else read the sample or shared file with that name."""
    if source_name in session.sources:
        return session.sources[source_name]
    try:
        return Source(File(source_name, list_datasets()[source_name].content()), is_canvas=source_name == CANVAS_NAME)
    except OSError, KeyError:
        raise InputError("The file cannot be read.") from None


def resolve_data_source(
    session: Session, settings: SettingsReader, tasks: PageTasks, notices: NoticeList
) -> SourceResolution:
    """Try the change of data that the user or the URL requests, if any, and load the data that is then in use."""
    is_user_request = session.has_untested_change
    simulation = settings.get_config(SimulationConfig)
    if not is_user_request:
        _request_url_source(session, settings.get_value(AppConfig.data), simulation, notices)
    if session.pending_change and session.pending_change.source_name == UPLOAD_SOURCE_NAME:
        notices.discard(UPLOAD_SOURCE_NAME)  # the missing file has been uploaded again, and only awaits an answer

    has_change_failed = False
    if session.has_untested_change:
        _try_commit_pending_change(session, tasks, updates_url=is_user_request)
        has_change_failed = session.pending_change is not None
        session.has_untested_change = False
    notices.add_session_messages()

    data = _load_selected_source(session, settings, tasks)
    if not session.pending_change:
        session.task_cache.clear_slot(PENDING_SLOT)
    if session.source_name != UPLOAD_SOURCE_NAME:
        _warn_about_unknown_url_columns(data, notices)
    update_data_scope(session, settings, notices, data)
    return SourceResolution(data, has_change_failed)


def _get_url_request(session: Session, source_name: str) -> tuple[str, ...]:
    """Return `source_name` and the URL's texts that define its data."""
    return source_name, *map(session.get_text, _SOURCE_SETTINGS)


def _request_url_source(session: Session, source_name: str, simulation: SimulationConfig, notices: NoticeList) -> None:
    """Request the source `source_name` as the URL defines it, unless that request has already been handled."""
    is_loaded_or_pending = source_name in session.sources or session.pending_change is not None
    if source_name == UPLOAD_SOURCE_NAME:
        if source_name not in session.sources:
            fix = SuggestedFix("Use the sample", {AppConfig.data: AppConfig.data.default})
            notices.add(UPLOAD_SOURCE_NAME, _MISSING_UPLOAD_MESSAGE, fix)
    elif session.last_url_request != _get_url_request(session, source_name) or not is_loaded_or_pending:
        try:
            _request_sample(session, source_name, simulation)
        except InputError as error:
            defaults = {setting: setting.default for setting in (AppConfig.data, *_SOURCE_SETTINGS)}
            message = f"The link to {quote_text(source_name)} cannot be followed. {error}"
            notices.add(AppConfig.columns, message, SuggestedFix("Use the sample", defaults))
            return
    session.last_url_request = _get_url_request(session, source_name)


def _request_sample(session: Session, source_name: str, simulation: SimulationConfig) -> None:
    """Request a sample or a shared file as the URL defines it, unless the session already has it in that form."""
    current = get_or_read_source(session, source_name)
    if source_name in SAMPLES:
        source = apply_sample_link(session, current, simulation)
    else:
        options, column_config = parse_data_flags(session.get_text(AppConfig.columns))
        source = replace(current, options=options, column_config=column_config)
    # A pending upload stays pending, because no URL could bring it back.
    if session.pending_change and session.pending_change.source_name != UPLOAD_SOURCE_NAME:
        session.discard_pending_change()
    # The flags also cover the choices that equality ignores.
    flags, current_flags = (format_data_flags(each.options, each.column_config) for each in (source, current))
    if source_name not in session.sources or source != current or flags != current_flags:
        session.request_source(source, source_name)


def _try_commit_pending_change(session: Session, tasks: PageTasks, updates_url: bool) -> None:
    """Store the pending source if it loads. Otherwise drop it if it is optional, or record any question it raised."""
    change = session.pending_change
    error = try_load_pending(tasks, change.source).error if change else None
    if change and error and change.is_optional:
        session.messages.append(f"The edit was not applied. {error}")
        session.pending_change = None
        return
    session.pending_question = str(error) if isinstance(error, AmbiguousInputError) else ""
    if change is None or error is not None:
        return
    session.sources[change.source_name] = change.source
    session.pending_change = None
    if updates_url:
        select_source(session, change.source_name)


def _load_selected_source(session: Session, settings: SettingsReader, tasks: PageTasks) -> LoadedData:
    """Load the source that the URL names if the session has it, or else the previous one, or else the default."""
    candidates = (settings.get_value(AppConfig.data), session.source_name)
    session.source_name = next((name for name in candidates if name in session.sources), AppConfig.data.default)
    source = get_or_read_source(session, session.source_name)
    session.sources[session.source_name] = source
    return load_data(tasks, source, slot=session.source_name)


def _warn_about_unknown_url_columns(data: LoadedData, notices: NoticeList) -> None:
    """Add a notice if the column flags from the URL name a column that the table lacks."""
    try:
        data.source.column_config.resolve_columns(data.table, strict=True)
    except InputError as error:
        fix = SuggestedFix("Reset the column choices", {AppConfig.columns: ""})
        notices.add(AppConfig.columns, f"Part of the link is not used. {error}", fix)
