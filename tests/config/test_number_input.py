"""Parsing the numbers that users type."""

import math

import pytest

from logreg_lab.config.number_input import parse_number_input, parse_number_list


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3,5", 3.5),
        ("−1.25", -1.25),
        ("–2", -2),
        (" 1e-3 ", 0.001),
        ("0,125", 0.125),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1,234,567", 1234567),
        ("１２", 12),
    ],
)
def test_common_number_notation_is_parsed(text, expected):
    assert parse_number_input(text) == expected


@pytest.mark.parametrize("text", ["1,234", "-12,500", "3 5", "1,2,3", "", "12 mm", "--1"])
def test_invalid_or_ambiguous_number_is_nan(text):
    assert math.isnan(parse_number_input(text))


@pytest.mark.parametrize(("text", "expected"), [("2,000", 2000), ("2.000", 2000), ("2 000", 2000), ("2.5", 2.5)])
def test_mark_before_three_digits_of_an_integer_is_a_thousands_separator(text, expected):
    assert parse_number_input(text, is_integer=True) == expected


@pytest.mark.parametrize(
    ("text", "count", "expected"),
    [
        ("[1, −2e-1]", 2, [1, -0.2]),
        ("[ 1.5 -2. ]", 2, [1.5, -2]),
        ("1,5", 2, [1, 5]),
        ("1,5", 1, [1.5]),
        ("0,5; 1,5", 2, [0.5, 1.5]),
        ("3, 6, 4", 3, [3, 6, 4]),
        ("3,6,4", 3, [3, 6, 4]),
        ("0.1,3", 2, [0.1, 3]),
        ("0,1 0,3", 2, [0.1, 0.3]),
        ("0,1", 1, [0.1]),
    ],
)
def test_number_list_is_split_into_the_expected_count(text, count, expected):
    assert parse_number_list(text, count) == expected
