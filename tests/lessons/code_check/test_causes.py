"""Naming the structure of a difference between expected and actual numbers."""

import math

import numpy as np
import pytest

from logreg_lab.lessons.code_check.causes import explain_factor, find_constant_factor, find_wrong_components

EXPECTED = np.array([0.31, -1.7, 0.0])


@pytest.mark.parametrize(
    ("factor", "causes"),
    [
        (1, []),
        (-1, ["flipped_sign"]),
        (7, ["missing_mean"]),
        (1 / 7, ["repeated_mean"]),
        (7 / 3, ["wrong_row_count"]),
        (0.5, ["factor_of_two"]),
        (math.log10(math.e), ["log_base"]),
        (-7 * math.log2(math.e), ["flipped_sign", "missing_mean", "log_base"]),
    ],
)
def test_factor_is_split_into_its_causes(factor, causes):
    differences = explain_factor(EXPECTED, factor * EXPECTED, 1e-9, row_count=7, column_count=3)
    assert [difference.cause for difference in differences] == causes


def test_unnamed_factor_is_not_explained():
    assert explain_factor(EXPECTED, 1.234 * EXPECTED, 1e-9, row_count=7, column_count=3) is None


def test_constant_factor_is_found_in_rounded_numbers():
    assert find_constant_factor(EXPECTED, [0.38, -2.10, 0], 0.005) == pytest.approx(1.234, abs=0.005)


@pytest.mark.parametrize("actual", [[0.62, -1.7, 0], [0.62, -3.4, 1], [np.nan, -3.4, 0]])
def test_disproportionate_numbers_have_no_constant_factor(actual):
    assert find_constant_factor(EXPECTED, actual, 0.005) is None


def test_each_component_has_its_own_tolerance():
    assert find_wrong_components(EXPECTED, [0.3, -1.71, np.nan], [0.05, 0.005, 1]) == [1, 2]


def test_half_is_a_factor_of_two_when_x_has_two_columns():
    [difference] = explain_factor(EXPECTED, EXPECTED / 2, 1e-9, row_count=7, column_count=2)
    assert difference.cause == "factor_of_two"
