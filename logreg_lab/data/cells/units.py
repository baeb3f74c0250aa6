"""Units and currencies: their spellings, and the conversions between them."""

import math
import re
from collections.abc import Iterable

from logreg_lab.readers.options import ENCODINGS

PERCENT = "%"

# For each dimension: a unit's size -> its spellings in the singular. The first spelling is the unit's key.
_UNIT_SIZES = {
    "length": {
        1e-6: "μm um micron",
        1e-3: "mm millimetre millimeter",
        1e-2: "cm centimetre centimeter",
        1: "m metre meter",
        1e3: "km kilometre kilometer",
        0.0254: "in inch inches",
        0.3048: "ft foot feet",
        1609.344: "mi mile",
    },
    "mass": {
        1e-6: "μg ug mcg microgram",
        1e-3: "mg milligram",
        1: "g gram",
        1e3: "kg kilo kilogram",
        28.349523125: "oz ounce",
        453.59237: "lb pound",
    },
    "volume": {1e-6: "μl ul", 1e-3: "ml cc millilitre milliliter", 1e-2: "cl", 0.1: "dl", 1: "l litre liter"},
    "time": {
        1e-3: "ms msec millisecond",
        1: "s sec second",
        60: "min minute",
        3600: "h hr hour",
        86_400: "d day",
        604_800: "wk week",
        2_629_800: "mo mth month",  # a twelfth of a year of 365.25 days
        31_557_600: "y yr year yo",
    },
    "temperature": {1: "°c celsius centigrade", 5 / 9: "°f fahrenheit"},
}
_ZERO_POINTS = {"°f": 32}  # what a scale reads where the base unit of its dimension reads 0
# The units that people most often leave unwritten, most likely first.
_COMMON_UNITS = {
    "length": ("cm", "m", "mm"),
    "mass": ("kg", "g", "lb"),
    "volume": ("ml", "l"),
    "time": ("years", "months", "days"),
    "temperature": ("°C", "°F"),
}
_CURRENCIES = (
    "$ usd us$ dollar, € eur euro, £ gbp, ¥ jpy yen, zł zl pln, kč czk, ₹ inr rs, ₽ rub руб, ₺ try tl, ₩ krw, r$ brl, "
    "lei ron, kr, sek, nok, dkk, isk, chf, huf, cad, aud, nzd, cny rmb, hkd, sgd, mxn, zar"
)
_DIMENSIONS = {names.split()[0]: dimension for dimension, units in _UNIT_SIZES.items() for names in units.values()}
_SIZES = {names.split()[0]: size for units in _UNIT_SIZES.values() for size, names in units.items()}
_CURRENCY_KEYS = {names.split()[0] for names in _CURRENCIES.split(",")}
_KEYS = {
    name: names.split()[0]
    for names in [*_CURRENCIES.split(","), *(names for units in _UNIT_SIZES.values() for names in units.values())]
    for name in names.split()
}
# As in age_years, Body weight (kg) or Stay in days. A time in the singular may belong to a rate, as in exercise_week.
_UNIT_IN_NAME = re.compile(
    r"(?:^[^\W_]+[ _]|[ _]in[ _]|[(\[])(?!(?:d|day|wk|week|mo|month|yr|year)\b)([\w°/]+)[)\]]?$", re.IGNORECASE
)
# Ordinals, times of day, months, and one repeated letter that masks digits, as in 441xx.
_NOT_A_UNIT = re.compile(r"st|nd|rd|th|er|[eè]me|[ap]\.?m|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|(.)\1*")


def repair_currency_sign(symbol: str) -> str:
    """Return the currency sign that `symbol` is if its bytes were decoded with the wrong encoding, else `symbol`."""
    if symbol.isascii() or symbol in _KEYS:
        return symbol
    for sign in "£€¥":
        for encoding in ENCODINGS:
            if symbol in (sign.encode(source).decode(encoding, "ignore") for source in ("cp1252", "utf-8")):
                return sign
    return symbol


def normalize_unit(unit: str, other_units: Iterable[str] = ()) -> str:
    """Return the key of `unit`, which is equal for `yr`, `Yrs.` and `years`.

    A single capital other than L is kept, since 3G and 5M are not measurements. C and F are degrees only if one of
    `other_units` is a temperature, since 12C may be a seat.
    """
    if unit in ("C", "F") and any(_DIMENSIONS.get(normalize_unit(other)) == "temperature" for other in other_units):
        return f"°{unit.lower()}"
    word = unit.removesuffix(".")
    word = word.lower() if len(word) > 1 or word == "L" else word
    singular = word.removesuffix("s") if len(word) > 2 else word
    return _KEYS.get(word) or _KEYS.get(singular, singular)


def is_currency(key: str) -> bool:
    """Return whether the normalized unit `key` is a currency."""
    return key in _CURRENCY_KEYS


def is_measurement_unit(key: str) -> bool:
    """Return whether `key` is a known unit, or has a form that only units have, such as mg/dL or m2."""
    return key in _SIZES or key == PERCENT or bool(re.search(r"\w/\w|°|m[23]$", key))


def may_be_unit(key: str) -> bool:
    """Return whether an unknown word after a number could be its unit, as in `3 rooms`."""
    return not _NOT_A_UNIT.fullmatch(key)


def find_unit_in_name(column_name: str) -> str | None:
    """Return the unit that `column_name` ends with, if any."""
    match = _UNIT_IN_NAME.search(column_name)
    return match[1] if match and is_measurement_unit(normalize_unit(match[1])) else None


def list_likely_units(units: Iterable[str]) -> list[str]:
    """Return the units that plain numbers may be in beside cells in `units`: the common ones, then `units`."""
    written = {normalize_unit(unit): unit for unit in units}
    common = {normalize_unit(unit): unit for key in written for unit in _COMMON_UNITS.get(_DIMENSIONS.get(key, ""), ())}
    return list((common | written).values())


def get_conversion(key: str, target_key: str) -> tuple[float, float]:
    """Return the factor and then the offset that convert from `key` to `target_key`. Both are NaN if none is known."""
    if key == target_key:
        return 1.0, 0.0
    if key not in _DIMENSIONS or _DIMENSIONS[key] != _DIMENSIONS.get(target_key):
        return math.nan, math.nan
    factor = float(f"{_SIZES[key] / _SIZES[target_key]:.15g}")
    return factor, _ZERO_POINTS.get(target_key, 0) - _ZERO_POINTS.get(key, 0) * factor


def is_convertible(unit: str, target_unit: str) -> bool:
    """Return whether values in `unit` can be converted to `target_unit`."""
    return not math.isnan(get_conversion(normalize_unit(unit), normalize_unit(target_unit))[0])


def list_conversions(target_unit: str) -> dict[str, tuple[float, float]]:
    """Return the factor and offset for each lowercase spelling that converts to `target_unit`."""
    target_key = normalize_unit(target_unit)
    keys = {target_key.lower(): target_key, "c": "°c", "f": "°f", **_KEYS}
    conversions = {name: get_conversion(key, target_key) for name, key in keys.items()}
    return {name: conversion for name, conversion in conversions.items() if not math.isnan(conversion[0])}
