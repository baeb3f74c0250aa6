"""The `predict` command, which scores a data file with a saved model."""

from argparse import Namespace

from logreg_lab.api.files import check_inputs_preserved
from logreg_lab.cli.streams import print_message, write_output
from logreg_lab.data.csv_writer import to_csv
from logreg_lab.data.source import File
from logreg_lab.export.flags import build_config_from_args
from logreg_lab.export.parameters import parse_parameters
from logreg_lab.export.prediction import predict_table, read_scoring_table
from logreg_lab.readers.options import ReadOptions


def run_predict(args: Namespace) -> None:
    """Write the rows of `args.file` with their predictions as CSV, and print a summary to standard error."""
    check_inputs_preserved([args.file, args.model], [args.output])
    saved_model = parse_parameters(File.read(args.model).content)
    if args.intervals:
        saved_model.check_has_intervals()

    options = build_config_from_args(ReadOptions, args)
    table = read_scoring_table(saved_model.model.features, File.read(args.file).content, options)
    predictions = predict_table(saved_model.model, table, args.intervals)
    write_output(to_csv(predictions.rows), args.output)
    print_message(*predictions.summary)
    if saved_model.convergence_warning:
        print_message(saved_model.convergence_warning)
