import numpy as np
import pytest

from logreg_core import CollinearityError, fit_exact
from tests.helpers import make_random_data


@pytest.mark.parametrize(
    ("build_column", "expected"),
    [
        (lambda X: np.full(len(X), 0.1), "d is constant."),
        (lambda X: np.where(X[:, 0] > 0, 0.3, 0.1 + 0.2), "d is constant."),
        (lambda X: X[:, 1], "d repeats b."),
        (lambda X: 1.8 * X[:, 2] + 1.7e9, "d repeats c."),
        (lambda X: X[:, 0] - 1e3 * X[:, 2], "d can be computed from a and c."),
    ],
)
def test_error_describes_the_redundant_column(build_column, expected):
    X, y = make_random_data(6)
    with pytest.raises(CollinearityError) as caught:
        fit_exact(np.column_stack([X, build_column(X)]), y)
    assert caught.value.describe_causes("abcd") == [expected]


def test_more_columns_than_rows_is_an_error():
    X, _ = make_random_data(0, 4, 6)
    with pytest.raises(CollinearityError, match="4 rows cannot determine 6 terms"):
        fit_exact(X, [0, 1, 0, 1])
