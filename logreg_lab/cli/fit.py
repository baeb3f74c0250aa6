"""The `fit` command, which runs the fitting pipeline on a data file and writes the parameters file."""

from argparse import Namespace

from logreg_lab.api.files import check_fit_paths
from logreg_lab.api.pipeline import run_fit_pipeline
from logreg_lab.api.request import FitRequest
from logreg_lab.cli.messages import describe_fit
from logreg_lab.cli.streams import print_message, show_progress_bar, write_output
from logreg_lab.data.source import File
from logreg_lab.export import parameters
from logreg_lab.export.analysis_config import CONFIG_CLASSES
from logreg_lab.export.flags import get_given_settings


def run_fit(args: Namespace) -> None:
    """Fit `args.file`, write the parameters file and any documents, and print a summary to standard error."""
    check_fit_paths([args.file, args.like], args.output, args.report, args.table)
    file = File.read(args.file)
    request = FitRequest(
        settings=get_given_settings(args, *CONFIG_CLASSES),
        like=parameters.parse_parameters(File.read(args.like).content) if args.like else None,
        has_statistics=args.statistics,
        report_path=args.report,
        table_path=args.table,
        add_notes=print_message,
        show_progress=show_progress_bar,
    )
    result = run_fit_pipeline(file, request)
    write_output(parameters.serialize_parameters(result.saved_model), args.output)
    print_message(*describe_fit(result.saved_model, result.fix), *result.analysis_lines)
