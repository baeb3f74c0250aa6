"""Reading a DataFrame, whose dtypes are the declared types."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.readers.data_frame import read_data_frame
from logreg_lab.readers.options import ReadOptions
from tests.helpers import make_patients


def read_column(values):
    """Return the column that is read from a DataFrame of only `values`."""
    return read_data_frame(pd.DataFrame({"x": values}), ReadOptions()).columns[0]


def import_with_site(site):
    """Return the dataset of the simulated patients with the additional column `site`."""
    return build_dataset(read_data_frame(make_patients().assign(site=site), ReadOptions()), ColumnConfig())


@pytest.mark.parametrize(
    "values",
    [
        [1.0, np.nan],
        np.array([1, np.nan], np.float16),
        pd.array([1, None], "Int64"),
        pd.array([1, None], "float64[pyarrow]"),
        pd.Series([1, None], dtype=object),
        [Decimal(1), None],
        pd.arrays.SparseArray([1, np.nan]),
        pd.to_timedelta(["60min", None]),
    ],
)
def test_numeric_dtypes_are_read_as_float64(values):
    np.testing.assert_array_equal(read_column(values).cells.to_numpy(), np.array([1, np.nan]), strict=True)


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (["a", None], ["a", ""]),
        (pd.array([True, None], "boolean"), ["True", ""]),
        (pd.Categorical([3, None]), ["3", ""]),
        (pd.cut([1, 5], [0, 2]), ["(0, 2]", ""]),
        (pd.PeriodIndex(["2020-01", None], freq="M"), ["2020-01", ""]),
        (pd.Series([1, "a", None]), ["1", "a", ""]),
        (pd.Series(["\ud800", None], dtype=object), ["?", ""]),
        ([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]),
        ([None, None], ["", ""]),
    ],
)
def test_non_numeric_values_and_huge_integers_are_read_as_text(values, cells):
    assert read_column(values).cells.to_pylist() == cells


def test_column_labels_become_unique_text():
    table = read_data_frame(pd.DataFrame([[1, 2, 3]], columns=[0, "a", "a"]), ReadOptions())
    assert [column.name for column in table.columns] == ["0", "a", "a_2"]


def test_only_expected_columns_are_read():
    table = read_data_frame(make_patients(), ReadOptions(expected_columns=("Age",)))
    assert [column.name for column in table.columns] == ["age"]


def test_categorical_of_two_numbers_is_a_category():
    assert import_with_site(pd.Categorical(1 + np.arange(120) % 2)).names[-1] == "site=2"


def test_categorical_of_many_numbers_is_not_a_quantity():
    assert import_with_site(pd.Categorical(np.arange(120) % 40)).left_out == {"site": "more than 30 different values"}
