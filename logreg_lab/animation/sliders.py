"""Describe the sliders of settings to the browser. frontend/player/setting_store.js declares the keys."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from logreg_lab.config.number_input import format_number_input
from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import NumberType
from logreg_lab.training.sweep import RateScale


def describe_slider(setting: Setting[Any], text: str, stops: Sequence[float] = ()) -> dict[str, Any]:
    """Return the state of the slider of `setting`, whose text is `text`. `stops` replaces the setting's own."""
    number_type = setting.value_type
    assert isinstance(number_type, NumberType)
    value = None
    with suppress(ValueError):
        value = float(number_type.format_value(number_type.parse_text(text)))  # in the units of the text
    return {
        "label": setting.label,
        "help": setting.help,
        "placeholder": setting.placeholder,
        "default_text": "" if setting.default is None else number_type.format_value(setting.default),
        "stops": [number_type.format_value(stop) for stop in stops or number_type.slider_values],
        "suffix": "%" if number_type.is_percent else "",
        "is_integer": number_type.is_integer,
        "text": text,
        "value": value,
    }


def describe_rate_scale(scale: RateScale) -> dict[str, Any]:
    """Return the part of the rate slider's state that depends on the data."""
    return {
        "scale": {
            "stops": format_stops(scale.stops),
            "automatic_text": format_number_input(scale.automatic_rate),
            "unstable_from": scale.unstable_rate,
        }
    }


def format_stops(stops: Sequence[float]) -> list[str]:
    """Return the text that each of `stops` has in an input field and in the URL."""
    return [format_number_input(stop) for stop in stops]
