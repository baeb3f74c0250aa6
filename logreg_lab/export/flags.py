"""Convert between settings and command-line flags. The app uses this syntax too, in links and in the report."""

import argparse
import shlex
from functools import partial
from typing import Any, NoReturn

from logreg_lab.config.setting import Setting, SettingChanges, apply_changes, diff_configs, list_settings
from logreg_lab.config.value_types import BooleanType, ChoiceType, NameListType, NameType, PairListType, ValueType
from logreg_lab.data.config import ColumnConfig
from logreg_lab.errors import InputError
from logreg_lab.formatting import truncate_text
from logreg_lab.readers.options import ReadOptions

_MAX_ERROR_LENGTH = 120  # argparse quotes the invalid arguments in full


class _RaisingParser(argparse.ArgumentParser):
    """A parser that raises `ValueError` for invalid arguments, instead of printing its usage and exiting."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def build_argument_options(setting: Setting[Any]) -> dict[str, Any]:
    """Return the keyword arguments of `add_argument` for the flag of `setting`. An absent flag parses as None."""
    value_type = setting.value_type
    parse = partial(_parse_argument, value_type)
    options: dict[str, Any]
    match value_type:
        case BooleanType():
            options = {"action": "store_true", "default": None}
        case ChoiceType() if True in value_type.options.values():
            options = {"action": argparse.BooleanOptionalAction}
        case ChoiceType():
            options = {"type": parse, "metavar": "|".join(value_type.options)}
        case PairListType():
            options = {"action": "append", "nargs": 2, "metavar": (value_type.metavar, value_type.value_metavar)}
        case NameListType():
            options = {"action": "append", "metavar": value_type.metavar}
        case NameType():
            options = {"metavar": value_type.metavar}
        case _:
            options = {"type": parse, "metavar": "N"}
    return options | {"dest": setting.json_key}


def get_given_settings(args: argparse.Namespace, *config_classes: type) -> SettingChanges:
    """Return the settings of `config_classes` whose flags were given in `args`."""
    settings = {}
    for setting in list_settings(*config_classes):
        value = getattr(args, setting.json_key, None)
        if value is None:
            continue
        if isinstance(setting.value_type, PairListType):
            value = [tuple(pair) for pair in value]
        settings[setting] = value
    return settings


def build_config_from_args[Config](config_class: type[Config], args: argparse.Namespace) -> Config:
    """Return an instance of `config_class` with the flags in `args` applied."""
    return apply_changes(config_class(), get_given_settings(args, config_class))


def format_flags(changes: SettingChanges) -> str:
    """Return `changes` as flags quoted for a POSIX shell. Settings that have no flag are omitted."""
    return " ".join(flag for setting, value in changes.items() if setting.flag for flag in _format_flag(setting, value))


def format_data_flags(options: ReadOptions, column_config: ColumnConfig) -> str:
    """Return the flags for the read options and column settings that differ from their defaults."""
    return format_flags(diff_configs(ReadOptions(), options) | diff_configs(ColumnConfig(), column_config))


def parse_data_flags(text: str) -> tuple[ReadOptions, ColumnConfig]:
    """Parse the result of `format_data_flags`. Raise `InputError` if `text` is not a list of such flags."""
    if not text:
        return ReadOptions(), ColumnConfig()
    parser = _RaisingParser(add_help=False)
    for setting in list_settings(ReadOptions, ColumnConfig):
        parser.add_argument(setting.flag, **build_argument_options(setting))
    try:
        args = parser.parse_args(shlex.split(text))
    except ValueError as error:
        raise InputError(f"Its choice of columns is damaged: {truncate_text(str(error), _MAX_ERROR_LENGTH)}.") from None
    return build_config_from_args(ReadOptions, args), build_config_from_args(ColumnConfig, args)


def _parse_argument(value_type: ValueType, text: str) -> Any:
    """Parse `text` as `value_type`. Raise `ArgumentTypeError` with the requirement if it is invalid."""
    try:
        return value_type.parse_text(text)
    except ValueError as requirement:
        raise argparse.ArgumentTypeError(f"must be {requirement}, not {text}") from None


def _format_flag(setting: Setting[Any], value: Any) -> list[str]:
    """Return each use of the flag that gives `setting` this `value`. For None, return advice to omit the flag."""
    if value is None:
        return [f"no {setting.flag}"]
    if isinstance(value, bool):
        return [setting.flag if value else setting.flag.replace("--", "--no-")]
    if isinstance(setting.value_type, PairListType):
        return [shlex.join([setting.flag, *pair]) for pair in value]
    if isinstance(setting.value_type, NameListType):
        return [_join_flag_and_argument(setting.flag, name) for name in value]
    return [_join_flag_and_argument(setting.flag, setting.value_type.format_value(value))]


def _join_flag_and_argument(flag: str, argument: str) -> str:
    separator = "=" if argument.startswith("-") else " "  # or argparse would take the argument for another flag
    return f"{flag}{separator}{shlex.quote(argument)}"
