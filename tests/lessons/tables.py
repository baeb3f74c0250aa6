"""The single-feature table of the lesson tests, and the tolerance for curves that the browser interpolates."""

import numpy as np
import pytest

from tests.ui.oracle import TWO_FEATURES, build_labels

ONE_FEATURE = TWO_FEATURES[["size", "diagnosis"]]
X = ONE_FEATURE["size"].to_numpy()
Y = build_labels(ONE_FEATURE)
SEPARATED_CSV = "x,y\n1,0\n2,0\n3,1\n4,1\n"


def approx_interpolated(expected):
    """Match values that the browser reads from a lookup table."""
    return pytest.approx(np.asarray(expected), abs=2e-4)
