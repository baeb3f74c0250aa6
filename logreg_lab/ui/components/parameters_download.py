"""The "Download parameters" button, which saves the model that a page shows together with all of the user's choices."""

from typing import Any

from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.data.source import Source
from logreg_lab.export.parameters import build_from_run, serialize_parameters
from logreg_lab.export.report_files import build_parameters_file
from logreg_lab.report.html_page import PARAMETERS_FILE
from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.components.downloads import render_download_request_button, send_download_if_requested
from logreg_lab.ui.context import PageContext

_LABEL = "Download parameters"


def render_parameters_button(**button_options: Any) -> bool:
    """Render the button, and return whether this rerun is to send the file."""
    return render_download_request_button(_LABEL, **button_options)


def send_run_parameters(context: PageContext) -> None:
    """Send the requested parameters file for the last iteration of the current run."""
    pipeline = context.pipeline
    args = pipeline.training, pipeline.source, pipeline.threshold, pipeline.evaluation_config
    send_download_if_requested(_LABEL, PARAMETERS_FILE, _build_run_parameters_file, *args)


def send_exact_parameters(context: PageContext) -> None:
    """Send the requested parameters file for the exact fit, which must exist."""
    send_download_if_requested(_LABEL, PARAMETERS_FILE, build_parameters_file, context.pipeline.report_inputs)


def _build_run_parameters_file(
    training: TrainingResult, source: Source, threshold: float, evaluation_config: EvaluationConfig
) -> bytes:
    return serialize_parameters(build_from_run(training, source, threshold, evaluation_config))
