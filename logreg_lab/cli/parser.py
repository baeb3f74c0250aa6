"""The command line's grammar and help. The flags of settings are generated from their declarations."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from logreg_lab.analysis.config import EvaluationConfig
from logreg_lab.config.setting import Setting, list_settings
from logreg_lab.config.value_types import NameListType
from logreg_lab.data.config import ColumnConfig
from logreg_lab.export.flags import build_argument_options
from logreg_lab.formatting import capitalize_first
from logreg_lab.readers.options import ReadOptions
from logreg_lab.training.config import ModelConfig, OptimizerConfig

_READING_TITLE = "how the file is read (detected unless given)"
_COLUMNS_TITLE = "columns (inferred unless given)"


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Parse `argv`, which means `serve` if it is empty. The flags unknown to `serve` become `streamlit_args`."""
    argv = argv or ["serve"]
    parser = build_parser()
    if argv[0] != "serve":
        return parser.parse_args(argv)
    args, streamlit_args = parser.parse_known_args(argv)
    args.streamlit_args = streamlit_args
    return args


def build_parser() -> ArgumentParser:
    """Return the parser of `logreg-lab` and its commands."""
    parser = ArgumentParser(
        prog="logreg-lab",
        description="Watch, understand and use logistic regression. Without a command, this starts the app.",
    )
    parser.add_argument("--version", action="version", version=version("logreg-lab"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_serve_arguments(
        commands.add_parser("serve", help="start the app; further flags go to Streamlit", allow_abbrev=False)
    )
    _add_fit_arguments(commands.add_parser("fit", help="fit a file and print the parameters as JSON"))
    _add_predict_arguments(commands.add_parser("predict", help="add probability and prediction to a file's rows"))
    _add_export_site_arguments(commands.add_parser("export-site", help="write the course as a static website"))
    return parser


def _add_serve_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="offer this directory's files beside the samples")
    parser.set_defaults(streamlit_args=[])


def _add_fit_arguments(parser: ArgumentParser) -> None:
    _add_file_arguments(parser)
    _add_setting_group(parser, _COLUMNS_TITLE, ColumnConfig)
    _add_setting_group(parser, "model and solver", OptimizerConfig, ModelConfig)
    group = parser.add_argument_group("analysis")
    group.add_argument("--statistics", action="store_true", help="Add tests, intervals and measures of fit.")
    _add_setting_flag(group.add_argument, EvaluationConfig.folds)
    group.add_argument("--report", type=Path, metavar="FILE.html", help="Write a report of the exact fit.")
    group.add_argument("--table", type=Path, metavar="FILE", help="Write the odds ratios as .docx, .tex or .md.")
    group.add_argument(
        "--like", type=Path, metavar="MODEL.json", help="Take every choice from this file. Other flags override it."
    )


def _add_predict_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.json", help="a parameters file")
    _add_file_arguments(parser)
    parser.add_argument("--intervals", action="store_true", help="add each probability's 95%% confidence interval")


def _add_export_site_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIRECTORY", help="where to write the site's files")
    parser.add_argument(
        "--data", type=Path, metavar="FILE", help="use this table, not the samples; its plotted rows become public"
    )
    _add_setting_group(parser, _READING_TITLE, ReadOptions)
    _add_setting_group(parser, _COLUMNS_TITLE, ColumnConfig)


def _add_file_arguments(parser: ArgumentParser) -> None:
    """Add the data file, the output file and the read options, which `fit` and `predict` share."""
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a text table, a workbook, or a Parquet, Stata or SPSS file"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here, not to standard output")
    _add_setting_group(parser, _READING_TITLE, ReadOptions)


def _add_setting_group(parser: ArgumentParser, title: str, *config_classes: type) -> None:
    """Add a help section called `title`, with each setting of `config_classes` that has a flag."""
    group = parser.add_argument_group(title)
    for setting in list_settings(*config_classes):
        if setting.flag:
            _add_setting_flag(group.add_argument, setting)


def _add_setting_flag(add_argument: Callable[..., object], setting: Setting[Any]) -> None:
    add_argument(setting.flag, help=_describe_setting(setting), **build_argument_options(setting))


def _describe_setting(setting: Setting[Any]) -> str:
    """Return the help text for the flag of `setting`."""
    sentences = [f"{capitalize_first(setting.label)}.", setting.help]
    if setting.placeholder:
        sentences.append(f"Default: {setting.placeholder}.")
    elif setting.default:
        sentences.append(f"Default: {setting.value_type.format_value(setting.default)}.")
    if isinstance(setting.value_type, NameListType):
        sentences.append("Repeatable.")
    return " ".join(sentences)
