"""The `Setting` descriptor, and operations on the frozen dataclasses (configs) whose fields it declares."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self, overload

from logreg_lab.config.value_types import NameListType, ValueType


@dataclass(frozen=True)
class Condition:
    """A predicate on the values of other settings. It receives one argument for each of `settings`."""

    settings: tuple[Setting[Any], ...]
    predicate: Callable[..., bool]


@dataclass(eq=False)
class Setting[T]:
    """The declaration of one field of a config class.

    Access on the class gives the declaration (`ModelConfig.degree`), and on an instance the value
    (`model_config.degree`). The keys and the flag are released names that must not change. An empty one means that
    the setting is absent from that interface.
    """

    default: T
    value_type: ValueType
    label: str
    _: KW_ONLY
    url_key: str = ""  # the URL query parameter
    flag: str = ""  # the CLI option
    json_key: str = ""  # the key under `choices` in the parameters file
    training_record_key: str = ""  # the key in the parameters file's training record
    help: str = ""
    placeholder: str = ""  # describes the effect of leaving the setting unset
    condition: Condition | None = None  # the setting has an effect only while this holds
    app_default: T | None = None  # the web app's default, if it differs from `default`

    def __set_name__(self, config_class: type, name: str) -> None:
        self.config_class = config_class
        self.name = name

    @overload
    def __get__(self, config: None, config_class: type) -> Self: ...
    @overload
    def __get__(self, config: object, config_class: type) -> T: ...
    def __get__(self, config: object, config_class: type) -> Self | T:
        return self if config is None else self.get_value(config)

    def __set__(self, config: object, value: T) -> None:
        # For an omitted argument, the dataclass's __init__ passes the declaration itself.
        vars(config)[self.name] = self.default if isinstance(value, Setting) else value

    def get_value(self, config: object) -> T:
        """Return the value of this setting in `config`."""
        value: T = vars(config)[self.name]
        return value

    def is_applicable(self, get_value: Callable[[Setting[Any]], Any]) -> bool:
        """Return whether this setting has an effect. `get_value` returns the current value of any other setting."""
        if self.condition is None:
            return True
        return self.condition.predicate(*map(get_value, self.condition.settings))


SettingChanges = Mapping[Setting[Any], Any]


def list_settings(*config_classes: type) -> list[Setting[Any]]:
    """Return the settings that `config_classes` declare, in declaration order."""
    attributes = (attribute for config_class in config_classes for attribute in vars(config_class).values())
    return [attribute for attribute in attributes if isinstance(attribute, Setting)]


def apply_changes[Config](config: Config, changes: SettingChanges) -> Config:
    """Return a copy of `config` with those of `changes` that belong to its class.

    A list of names is extended rather than replaced, as if its flag had been repeated.
    """
    new_values = {}
    for setting, value in changes.items():
        if setting.config_class is not type(config):
            continue
        if isinstance(setting.value_type, NameListType):
            value = (*(setting.get_value(config) or ()), *value)
        new_values[setting.name] = value
    return replace(config, **new_values)  # type: ignore[type-var]


def diff_configs[Config](before: Config, after: Config) -> dict[Setting[Any], Any]:
    """Return the settings that differ between two configs of one class, with their values in `after`."""
    return {
        setting: setting.get_value(after)
        for setting in list_settings(type(before))
        if setting.get_value(after) != setting.get_value(before)
    }
