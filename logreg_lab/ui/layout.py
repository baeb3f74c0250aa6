"""The sequence of every rerun: apply the user's changes, render what all pages share, then run the selected page."""

import streamlit as st

from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.animation.config import PlayerConfig
from logreg_lab.config.setting import SettingChanges
from logreg_lab.errors import AmbiguousInputError, InputError, SuggestedFix
from logreg_lab.training.race_config import RaceConfig
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.components.shell import measure_viewport_width, render_shell
from logreg_lab.ui.components.sidebar import render_data_uploader, render_sidebar
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.components.widgets import apply_widget_changes
from logreg_lab.ui.context import PageContext, activate_context
from logreg_lab.ui.navigation import DATA_PAGE, PageSpec, render_navigation
from logreg_lab.ui.resources import get_disconnected_sessions, get_task_executor
from logreg_lab.ui.state.app_config import QuestionConfig
from logreg_lab.ui.state.memory import track_connection
from logreg_lab.ui.state.notices import NoticeList
from logreg_lab.ui.state.pipeline import build_pipeline
from logreg_lab.ui.state.restore import try_pending_restore
from logreg_lab.ui.state.session import Session, get_session
from logreg_lab.ui.state.settings_reader import SettingsReader
from logreg_lab.ui.state.sources import resolve_data_source
from logreg_lab.ui.state.url import read_url, write_url
from logreg_lab.ui.tasks.page_tasks import PageTasks


def render_app() -> None:
    """Run the app once, from the widgets' new values to the end of the selected page."""
    session = get_session()
    page, page_spec = render_navigation()
    track_connection(session, get_disconnected_sessions())
    apply_widget_changes(session)
    read_url(session)
    render_shell(session)

    hidden_container = st.container(key="unseen")
    notices = NoticeList(session)
    settings = SettingsReader(session, notices)
    tasks = PageTasks(session, get_task_executor(), progress_placeholder=st.container(key="progress").empty())

    restore_prompt = try_pending_restore(session, tasks)
    resolution = resolve_data_source(session, settings, tasks, notices)
    if resolution.has_change_failed and not page_spec.manages_data:
        st.switch_page(DATA_PAGE, query_params=session.setting_texts)
    write_url(session)
    pipeline = build_pipeline(session, settings, tasks, resolution.data, page_spec.supports_firth)
    context = PageContext(session, settings, tasks, pipeline, hidden_container)

    _render_shared_elements(context, page_spec, notices, restore_prompt)
    _run_page(context, page)
    if page_spec.needs_viewport_width:
        measure_viewport_width()
    # An interrupted rerun never gets here, so the next one still has the request and the message.
    session.requested_download = ""
    session.restore_message = ""


def _render_shared_elements(
    context: PageContext, page_spec: PageSpec, notices: NoticeList, restore_prompt: str | None
) -> None:
    """Render the sidebar, and the notices and status messages above the page."""
    session = context.session
    # Reading a setting validates it. These have no controls in the sidebar, which reads the others.
    for config_class in (PlayerConfig, RaceConfig, EvaluationConfig, QuestionConfig):
        context.settings.get_config(config_class)

    notice_container = st.container(key="notices")
    with st.container(key="status"):
        if context.pipeline.is_firth_omitted:
            st.caption("The lessons work with the plain cost, so they leave Firth's penalty out.")
        render_sidebar(context, page_spec.get_sidebar_spec(context))
        if restore_prompt:
            _render_restore_prompt(session, restore_prompt, shows_uploader=not page_spec.manages_data)
        if session.restore_message:
            st.success(escape_markdown(session.restore_message), icon=":material/history:")
        if session.pending_change and not page_spec.manages_data:
            label = "A change to the data is not in use yet. Finish it on the Data page."
            st.page_link(DATA_PAGE, label=label, icon=":material/warning:")
    with notice_container:
        for notice in notices:
            render_error(notice, session.apply_changes, st.warning)


def _render_restore_prompt(session: Session, prompt: str, shows_uploader: bool) -> None:
    """Ask for the data that a saved analysis needs, with a button that cancels the restore."""

    def cancel_restore(_changes: SettingChanges) -> None:
        session.pending_restore = None

    render_error(AmbiguousInputError(prompt, SuggestedFix("Cancel", {})), cancel_restore)
    if shows_uploader:
        render_data_uploader(session)


def _run_page(context: PageContext, page: st.Page) -> None:
    """Run the page's script. If it raises `InputError`, render the message and the suggested fixes."""
    try:
        with activate_context(context):
            page.run()
    except InputError as error:
        render_error(error, context.session.apply_changes)
