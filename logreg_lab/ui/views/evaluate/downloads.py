"""The Evaluate page's buttons that download the report and the parameters file."""

from pathlib import PurePath

from logreg_lab.errors import InputError
from logreg_lab.export.report_files import build_report_file
from logreg_lab.report.document import build_report
from logreg_lab.ui.components.downloads import render_download_request_button, send_download_if_requested
from logreg_lab.ui.components.parameters_download import (
    render_parameters_button,
    send_exact_parameters,
    send_run_parameters,
)
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import QuestionConfig

_REPORT_LABEL = "Download the report"
_REPORT_HELP = "One page to send or print, with every question answered for the exact fit."
_EXACT_FIT_HELP = "The exact fit, its standard errors and all your choices. Upload it with the data to carry on."
_RUN_HELP = f"{_EXACT_FIT_HELP} If the run shown here has not converged, you get its weights instead."


def render_download_buttons(context: PageContext) -> None:
    """Render both buttons. One that needs a missing optimum is disabled. Without a model, both are absent."""
    try:
        inputs = context.pipeline.report_inputs
    except InputError:  # the selected view shows the error, below the controls that can correct it
        return
    is_disabled = inputs.problem.optimum is None
    shows_run = context.settings.get_value(QuestionConfig.question) == QuestionConfig.question.default
    help_text = _RUN_HELP if shows_run else _EXACT_FIT_HELP
    if render_parameters_button(help=help_text, disabled=is_disabled and not shows_run):
        if shows_run and context.pipeline.training.status != "converged":
            send_run_parameters(context)
        else:
            send_exact_parameters(context)
    if render_download_request_button(_REPORT_LABEL, type="primary", disabled=is_disabled, help=_REPORT_HELP):
        report = build_report(inputs, context.tasks.get_or_compute_with_progress)
        file_name = f"{PurePath(inputs.source.file.name).stem}-report.html"
        send_download_if_requested(_REPORT_LABEL, file_name, build_report_file, inputs, report)
