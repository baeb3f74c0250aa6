"""Convert between settings and Python keyword arguments. Each setting that has a flag has a keyword."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np

from logreg_lab.api.messages import OptionSyntax
from logreg_lab.config.setting import Setting, SettingChanges, list_settings
from logreg_lab.config.value_types import (
    BooleanType,
    ChoiceType,
    NameListType,
    NameType,
    NumberType,
    PairListType,
    ValueType,
)
from logreg_lab.errors import InputError


@cache
def find_keywords(*config_classes: type) -> dict[str, Setting[Any]]:
    """Return the settings of `config_classes` by keyword: the field's name, and the flag's, if that differs."""
    settings = [setting for setting in list_settings(*config_classes) if setting.flag]
    by_flag = {setting.flag.removeprefix("--").replace("-", "_"): setting for setting in settings}
    return {setting.name: setting for setting in settings} | by_flag


def parse_keywords(
    function_name: str, keywords: Mapping[str, Any], config_classes: Sequence[type], other_names: Sequence[str] = ()
) -> SettingChanges:
    """Return the settings that `keywords` give. A value of None is the same as an omitted keyword.

    Raise `TypeError` for an unknown keyword or a value of the wrong type, and `ValueError` for one out of range.
    `other_names` are the function's own parameters, which may be what a misspelt keyword meant.
    """
    known_settings = find_keywords(*config_classes)
    settings: dict[Setting[Any], Any] = {}
    for keyword, value in keywords.items():
        if keyword not in known_settings:
            matches = _find_similar_names(keyword.casefold(), [*known_settings, *other_names])
            hint = f" Did you mean {matches[0]!r}?" if matches else ""
            raise TypeError(f"{function_name}() got an unexpected keyword argument {keyword!r}.{hint}")
        setting = known_settings[keyword]
        if value is None:
            continue
        if setting in settings:
            raise TypeError(f"{function_name}() got multiple values for {setting.name!r}.")
        settings[setting] = _convert_value(keyword, value, setting.value_type)
    return settings


def _find_similar_names(keyword: str, names: list[str]) -> list[str]:
    """Return the `names` that resemble `keyword`, best first. One with the same letters in another order is best."""
    return sorted(get_close_matches(keyword, names), key=lambda name: sorted(name) != sorted(keyword))


def build_keyword_syntax(given_settings: SettingChanges) -> OptionSyntax:
    """Return the syntax for suggesting changes to a call that has `given_settings`."""
    return OptionSyntax(lambda setting: f"`{setting.name}`", partial(_format_keywords, given_settings))


@contextmanager
def describe_errors_with_keywords(given_settings: SettingChanges) -> Iterator[None]:
    """Add the keywords for each suggested fix to the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        error.args = (build_keyword_syntax(given_settings).describe_error(error),)
        raise


def _convert_value(keyword: str, value: Any, value_type: ValueType) -> Any:
    match value_type:
        case PairListType():
            return _convert_pairs(keyword, value, value_type)
        case NameListType():
            return tuple(_convert_name(keyword, name) for name in _list_items(value))
        case NameType():
            return _convert_name(keyword, value)
        case BooleanType():
            return _convert_boolean(keyword, value)
        case ChoiceType() if True in value_type.options.values():
            return _convert_boolean(keyword, value)
        case NumberType():
            if isinstance(value, bool) or not isinstance(value, Real):
                raise TypeError(f"{keyword} must be a number, not {type(value).__name__}.")
            # Seventeen digits preserve a float, and leave no doubt that the point is a decimal point.
            return _parse_text(keyword, value, f"{float(value):.16e}", value_type)
        case _:
            return _parse_text(keyword, value, str(value), value_type)


def _parse_text(keyword: str, value: object, text: str, value_type: ValueType) -> Any:
    try:
        return value_type.parse_text(text)
    except ValueError as requirement:
        raise ValueError(f"{keyword} must be {requirement}, not {value!r}.") from None


def _convert_boolean(keyword: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{keyword} must be True or False, not {value!r}.")
    return bool(value)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _list_items(value: Any) -> list[Any]:
    """Return the items of a collection, or a single `value` as a list of one. A set is sorted, to be reproducible."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if _is_collection(value) else [value]


def _convert_name(keyword: str, value: object) -> str:
    """Return the text of a column's name or a cell's value, which may be a number or a boolean."""
    if _is_collection(value) or value is None:
        raise TypeError(f"{keyword} needs a single name or value here, not {type(value).__name__}.")
    return str(value)


def _convert_pairs(keyword: str, value: Any, value_type: PairListType) -> tuple[tuple[str, str], ...]:
    """Accept a mapping to one value or to several, a list of pairs, or a single pair."""
    if isinstance(value, Mapping):
        pairs = [[name, item] for name, items in value.items() for item in _list_items(items)]
    else:
        items = _list_items(value)
        pairs = [*map(_list_items, items)] if all(map(_is_collection, items)) else [items]
    if any(len(pair) != 2 for pair in pairs):
        example = f"{{{value_type.metavar}: {value_type.value_metavar}}}"
        raise TypeError(f"{keyword} must be a dict such as {example}, or a list of pairs, not {value!r}.")
    return tuple((_convert_name(keyword, name), _convert_name(keyword, item)) for name, item in pairs)


def _format_keywords(given_settings: SettingChanges, changes: SettingChanges) -> str:
    """Return `changes` as keyword arguments. A keyword cannot be repeated, so a list includes the given items."""
    arguments = []
    for setting, value in changes.items():
        if not setting.flag:
            continue
        if isinstance(setting.value_type, NameListType) and value is not None:
            items = list(dict.fromkeys([*given_settings.get(setting, ()), *value]))
            value = _group_pairs(items) if isinstance(setting.value_type, PairListType) else _unwrap_single(items)
        arguments.append(f"{setting.name}={value.item() if isinstance(value, np.generic) else value!r}")
    return ", ".join(arguments)


def _group_pairs(pairs: list[tuple[str, str]]) -> dict[str, str | list[str]]:
    return {name: _unwrap_single([value for other, value in pairs if other == name]) for name, _ in pairs}


def _unwrap_single(items: list[str]) -> str | list[str]:
    return items[0] if len(items) == 1 else items
