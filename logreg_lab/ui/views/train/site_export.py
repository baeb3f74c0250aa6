"""The Export menu's entry for the static site: a dialog that says what the site publishes, and then the ZIP file."""

import streamlit as st

from logreg_lab.data.dataset import Dataset
from logreg_lab.data.source import Source
from logreg_lab.errors import InputError
from logreg_lab.ui.components.downloads import send_download_if_requested
from logreg_lab.ui.components.text import escape_markdown
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session
lazy from logreg_lab.site.builder import build_site, check_table_size, describe_publication
lazy from logreg_lab.site.data import SiteData, is_unchanged_sample
lazy from logreg_lab.site.workers import ProgressReporter
lazy from logreg_lab.site.writer import build_site_archive

SITE_OPTION = "The course as a website (ZIP)"
_FILE_NAME = "logreg-lab-site.zip"
_TASK_SLOT = "site"
_DIALOG_KEY = "is_site_dialog_open"  # other reruns, such as the player's, must not close the dialog


def render_site_export(context: PageContext) -> None:
    """Show the dialog after `SITE_OPTION` is chosen, and send the ZIP file after the user confirms."""
    session, source = context.session, context.pipeline.source
    if session.requested_download == SITE_OPTION:
        st.session_state[_DIALOG_KEY] = True
    # The request names the file, so that a confirmation never applies to data that is chosen afterwards.
    request = f"{SITE_OPTION} {id(source.file.token)}"
    if st.session_state.get(_DIALOG_KEY):
        _open_dialog(session, _select_own_data(source, context.pipeline.dataset), request)
    if session.requested_download == request:
        archive = context.tasks.get_or_compute_with_progress(
            _build_archive, source, context.pipeline.dataset, slot=_TASK_SLOT, description="Making the website"
        )
        send_download_if_requested(request, _FILE_NAME, bytes, archive)
        session.task_cache.clear_slot(_TASK_SLOT)


def _select_own_data(source: Source, dataset: Dataset) -> SiteData | None:
    return None if is_unchanged_sample(source) else SiteData(source, dataset)


def _build_archive(source: Source, dataset: Dataset, report_progress: ProgressReporter) -> bytes:
    return build_site_archive(build_site(_select_own_data(source, dataset), report_progress, is_background=True))


def _open_dialog(session: Session, own_data: SiteData | None, request: str) -> None:
    # Streamlit keeps a dialog's arguments after its session disconnects, so they must not reference the rows.
    warning = refusal = ""
    if own_data:
        try:
            check_table_size(own_data)
            warning = describe_publication(own_data)
        except InputError as error:
            refusal = str(error)
    dialog = st.dialog("The course as a website", on_dismiss=_close_dialog)
    dialog(_render_dialog)(session, warning, refusal, request)


def _render_dialog(session: Session, warning: str, refusal: str, request: str) -> None:
    if refusal:
        st.error(escape_markdown(refusal), icon=":material/error:")
        return
    subject = "this table" if warning else "the samples"
    st.markdown(
        f"The ZIP file has the Train page, the lessons and the races for {subject}, with the default model settings. "
        "Unpack it on any web server or course site. Students need only a browser."
    )
    if warning:
        st.warning(escape_markdown(warning), icon=":material/public:")
    st.caption("Making it takes up to a minute. Stay on the Train page until it downloads.")
    if st.button("Make the ZIP file", type="primary", icon=":material/download:"):
        _close_dialog()
        session.request_download(request)
        st.rerun()


def _close_dialog() -> None:
    st.session_state[_DIALOG_KEY] = False
