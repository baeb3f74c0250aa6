"""The HTML report as a file, with the parameters file and the command that reproduce it."""

import shlex
from dataclasses import replace

from logreg_lab.export.analysis_config import DEFAULT_THRESHOLD, AnalysisConfig
from logreg_lab.export.flags import format_flags
from logreg_lab.export.parameters import build_from_optimum, serialize_parameters
from logreg_lab.report.document import Report
from logreg_lab.report.html_page import PARAMETERS_FILE, REPORT_FILE, build_html_page
from logreg_lab.report.inputs import ReportInputs


def build_parameters_file(inputs: ReportInputs) -> bytes:
    """Return the parameters file of the exact fit that a report describes."""
    saved_model = build_from_optimum(inputs.problem, inputs.source, inputs.threshold, inputs.evaluation_config)
    return serialize_parameters(saved_model)


def build_report_file(inputs: ReportInputs, report: Report) -> bytes:
    """Return `report` as one HTML page, which includes its parameters file and the command that reproduces it."""
    analysis_config = AnalysisConfig.from_configs(
        inputs.source, inputs.problem.model_config, None, inputs.evaluation_config
    )
    command = format_report_command(inputs.source.file.name, replace(analysis_config, threshold=inputs.threshold))
    return build_html_page(report, inputs.source, command, build_parameters_file(inputs))


def format_report_command(file_name: str, analysis_config: AnalysisConfig) -> str:
    """Return the command that writes the report of `analysis_config` on the data file `file_name`.

    The command lists the settings as flags if it can, and otherwise takes them from the parameters file.
    """
    path = f"./{file_name}" if file_name.startswith("-") else file_name
    parts = ["logreg-lab fit", shlex.quote(path)]
    if not _is_expressible_as_flags(analysis_config):
        parts.append(f"--like {PARAMETERS_FILE}")
    elif flags := format_flags(analysis_config.settings):
        parts.append(flags)
    parts.append(f"--report {REPORT_FILE}")
    return " ".join(parts)


def _is_expressible_as_flags(analysis_config: AnalysisConfig) -> bool:
    if analysis_config.case or analysis_config.pinned or analysis_config.threshold != DEFAULT_THRESHOLD:
        return False
    return all(setting.flag for setting in analysis_config.settings)
