"""Viewing adjacent columns as one matrix."""

import numpy as np
import pandas as pd
import pytest

from logreg_lab.data.matrix_view import view_adjacent_columns
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.readers.data_frame import read_data_frame
from logreg_lab.readers.options import ReadOptions
from tests.helpers import make_random_data

BLOCK = np.arange(12.0).reshape(4, 3)  # each row is one column's values


def test_view_of_adjacent_columns_has_their_values():
    assert view_adjacent_columns(list(BLOCK[1:])).tolist() == BLOCK[1:].T.tolist()


def test_view_is_read_only():
    assert not view_adjacent_columns(list(BLOCK)).flags.writeable


@pytest.mark.parametrize("columns", [BLOCK[::2], BLOCK[::-1], BLOCK[:, 1:], BLOCK.T, [BLOCK[0], BLOCK[1, :2]]])
def test_non_adjacent_or_unequal_columns_have_no_view(columns):
    assert view_adjacent_columns(list(columns)) is None


def test_numeric_data_frame_is_not_copied():
    X, y = make_random_data(0, m=1_500)
    frame = pd.DataFrame(X).assign(y=y)
    assert np.shares_memory(build_dataset(read_data_frame(frame, ReadOptions())).X, frame[0].to_numpy())
