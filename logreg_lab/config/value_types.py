"""The value types of settings. Each converts text to a value and back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from logreg_core.naming import format_list
from logreg_lab.config.number_input import (
    find_ambiguous_values,
    format_number_input,
    parse_number_input,
    parse_number_list,
)
from logreg_lab.formatting import format_count

_MAX_LISTED_OPTIONS = 9


class ValueType(ABC):
    """The conversion between a setting's value and its text in a URL, a flag or an input field."""

    @abstractmethod
    def parse_text(self, text: str) -> Any:
        """Return the value of `text`, or raise ValueError with a phrase that completes "It must be ..."."""

    def format_value(self, value: Any) -> str:
        """Return text that `parse_text` converts back to `value`."""
        return str(value)


@dataclass(frozen=True)
class NumberType(ValueType):
    """A number from `minimum` to `maximum` inclusive."""

    minimum: float
    maximum: float
    is_integer: bool = False
    is_percent: bool = False  # the text and the bounds are percentages, and the value is a fraction
    slider_values: tuple[float, ...] = ()  # the values that a slider offers
    range_description: str = ""  # replaces the bounds in error messages, e.g. where one approximates an open bound

    def parse_text(self, text: str) -> float:
        if self.is_percent:
            text = text.removesuffix("%")
        value = parse_number_input(text, self.is_integer)
        if not self.is_integer and (ambiguous_values := find_ambiguous_values(text)):
            alternatives = " or ".join(map(format_number_input, ambiguous_values))
            raise ValueError(f"a number without an ambiguous comma ({alternatives})")
        if not self.is_in_range(value) or (self.is_integer and not value.is_integer()):
            noun = "whole number" if self.is_integer else "number"
            bounds = self.range_description or f"from {self.minimum:,.10g} to {self.maximum:,.10g}"
            raise ValueError(f"a {noun} {bounds}")
        if self.is_percent:
            return value / 100
        return int(value) if self.is_integer else value

    def format_value(self, value: float) -> str:
        return format_number_input(100 * value if self.is_percent else value)

    def is_in_range(self, value: float) -> bool:
        """Return whether `value` is within the bounds. NaN is not."""
        return self.minimum <= value <= self.maximum


@dataclass(frozen=True)
class NumberListType(ValueType):
    """A tuple of exactly `length` numbers."""

    item_type: NumberType
    length: int

    def parse_text(self, text: str) -> tuple[float, ...]:
        values = parse_number_list(text, self.length)
        expected = format_count(self.length, "number")
        if len(values) != self.length:
            raise ValueError(f"{expected}, with commas between" if self.length > 1 else expected)
        if not all(map(self.item_type.is_in_range, values)):
            raise ValueError(f"{expected} {self.item_type.range_description}")
        return tuple(values)

    def format_value(self, value: tuple[float, ...]) -> str:
        return ", ".join(map(format_number_input, value))


@dataclass(frozen=True)
class ChoiceType(ValueType):
    """One of a fixed set of options, whose names are matched case-insensitively."""

    options: Mapping[str, Any]  # name -> value
    aliases: Mapping[str, str] = field(default_factory=dict)  # alternative name -> name
    titles: Mapping[str, str] = field(default_factory=dict)  # name -> menu text, where the two differ

    @classmethod
    def from_names(cls, *names: str) -> ChoiceType:
        """Return a choice in which each option's value is its name."""
        return cls({name: name for name in names})

    def parse_text(self, text: str) -> Any:
        normalized = self.aliases.get(text, text).strip().casefold()
        for name, value in self.options.items():
            if normalized in (name.casefold(), value):
                return value
        names = format_list([*self.options], max_items=_MAX_LISTED_OPTIONS)
        raise ValueError(f"one of {names.replace(' and ', ' or ')}")

    def format_value(self, value: Any) -> str:
        return next(name for name, option in self.options.items() if option == value)


@dataclass(frozen=True)
class NameType(ValueType):
    """The name of something in the user's file, such as a column. `metavar` represents it in the CLI's help."""

    metavar: str

    def parse_text(self, text: str) -> str:
        return text


class NameListType(NameType):
    """Any number of names. The flag is repeatable, and a suggested fix appends to the list."""


@dataclass(frozen=True)
class PairListType(NameListType):
    """Any number of (name, value) pairs. `value_metavar` represents the value in the CLI's help."""

    value_metavar: str


class BooleanType(ValueType):
    """A switch that any non-empty text turns on."""

    def parse_text(self, text: str) -> bool:
        return bool(text)
