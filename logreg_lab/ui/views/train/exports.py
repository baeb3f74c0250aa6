"""The Train page's download button and its Export menu.

The player captures a PNG or the frames of a GIF in the browser. It saves a PNG itself. It sends the frames back in an
event, and the next rerun encodes and downloads them.
"""

import json
from typing import Any
from uuid import uuid4

import streamlit as st

from logreg_lab.animation.gif import encode_gif_from_data_urls
from logreg_lab.errors import InputError
from logreg_lab.export import sklearn_script
from logreg_lab.export.csv_files import build_history_csv, build_training_rows_csv
from logreg_lab.frontend.standalone_page import build_standalone_page
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.report.html_page import PARAMETERS_FILE
from logreg_lab.training.problem import Problem
from logreg_lab.ui.components.downloads import render_copyable_code, render_download_button, send_download_if_requested
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.components.parameters_download import render_parameters_button, send_run_parameters
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.page_state import GifFrames
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.views.train.site_export import SITE_OPTION, render_site_export

# The options of the Export menu. Each is also the name under which its download is requested.
_HTML_OPTION = "Web page that plays offline (HTML)"
_GIF_OPTION = "Animation for slides (GIF)"
_PNG_OPTION = "This frame (PNG)"
_HISTORY_OPTION = "History of the run (CSV)"

_ENCODED_GIF_DOWNLOAD = "encoded GIF"  # requested once the player has sent the frames
_CAPTURE_KINDS = {_GIF_OPTION: "gif", _PNG_OPTION: "png"}  # as the player's JavaScript names them
_MENU_KEY = "export"

_PYTHON_EXAMPLE = f"""import logreg_lab
model = logreg_lab.load_model("{PARAMETERS_FILE}")
probabilities = model.predict_proba(frame)[:, 1]"""


def render_export_buttons(context: PageContext) -> None:
    """Render the download button, the Python code and the Export menu, and send a requested file."""
    if render_parameters_button(type="primary", size="medium"):
        send_run_parameters(context)
    python_popover = st.popover("Python", size="medium", key="python_popover", on_change="rerun")
    if python_popover.open:
        with python_popover:
            _render_python_code(context.pipeline.problem)
    options = [_HTML_OPTION, _GIF_OPTION, _PNG_OPTION, _HISTORY_OPTION, SITE_OPTION]
    st.menu_button("Export", options, key=_MENU_KEY, size="medium", on_click=_request_export, args=(context.session,))
    send_download_if_requested(_HISTORY_OPTION, "history.csv", build_history_csv, context.pipeline.training)
    render_site_export(context)


def _render_python_code(problem: Problem) -> None:
    st.caption("This loads the downloaded parameters. `frame` is a pandas DataFrame with the model's feature columns.")
    render_copyable_code("load_model", _PYTHON_EXAMPLE)
    if problem.optimum is None:
        return
    st.caption("To check the exact optimum in scikit-learn, save the training rows beside this script and run it.")
    render_download_button("Training rows", sklearn_script.TRAINING_ROWS_FILE, build_training_rows_csv, problem)
    render_copyable_code("scikit", sklearn_script.generate_sklearn_script(problem))
    st.caption("A plain `LogisticRegression()` differs because it adds an L2 penalty (`alpha=1`) on unscaled features.")


def _request_export(session: Session) -> None:
    option = st.session_state[_MENU_KEY]
    requests = get_capture_requests(session)
    if option in _CAPTURE_KINDS:
        requests = [*requests, {"kind": _CAPTURE_KINDS[option], "id": uuid4().hex}]
    session.page_state.capture_requests = requests
    session.request_download(option)


def get_capture_requests(session: Session) -> list[PlotlySpec]:
    """Return the PNG and GIF requests made since the last complete rerun. The player executes each id once.

    They go to the player with the payload, so that the captures show the current settings.
    """
    return session.page_state.capture_requests if session.requested_download else []


def store_gif_frames(session: Session, event: dict[str, Any]) -> None:
    """Store the frames in the player's `event` until `send_animation_exports` encodes them."""
    session.page_state.gif_frames = GifFrames(tuple(event["data_urls"]), event["frame_duration_ms"])


def _send_gif(session: Session, frames: GifFrames) -> None:
    """Encode and send `frames`. Any other pending download stays pending, even if a rerun interrupts this."""
    pending_download = session.requested_download
    session.request_download(_ENCODED_GIF_DOWNLOAD)
    try:
        send_download_if_requested(
            _ENCODED_GIF_DOWNLOAD,
            "gradient-descent.gif",
            encode_gif_from_data_urls,
            frames.images,
            frames.frame_duration_ms,
        )
    finally:
        session.request_download(pending_download)


def send_animation_exports(context: PageContext, payload: str, view: PlotlySpec) -> None:
    """Send the offline web page if it was requested, and the GIF if the player has captured its frames."""
    session = context.session
    send_download_if_requested(
        _HTML_OPTION, "gradient-descent.html", build_standalone_page, view["title"], payload, json.dumps(view)
    )
    if frames := session.page_state.gif_frames:
        try:
            _send_gif(session, frames)
        except InputError as error:
            render_error(error, session.apply_changes)
        session.page_state.gif_frames = None
