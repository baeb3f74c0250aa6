import numpy as np
import pytest

from logreg_core import CollinearityError, SeparationError, cost, fit_exact
from tests.core.oracles import fit_high_precision, fit_statsmodels
from tests.helpers import make_random_data

EXTREME_VALUES = [1e10, 99999999999999.0, 1e40, 1e100]


def assert_fit_equals(fit, theta, standard_errors):
    np.testing.assert_allclose(fit.theta, theta, rtol=1e-6)
    np.testing.assert_allclose(fit.standard_errors, standard_errors, rtol=1e-5)


@pytest.fixture(params=EXTREME_VALUES)
def data_with_extreme_value(request):
    X, y = make_random_data(3, 40, 2)
    X[0, 0] = request.param
    return X, y


@pytest.mark.parametrize("value", EXTREME_VALUES)
def test_extreme_sixth_row_does_not_change_the_fit_of_the_first_five(value):
    X = np.array([[1], [2], [3], [4], [5], [value]])
    y = np.array([0, 1, 0, 1, 1, 1])
    expected = fit_statsmodels(X[:5], y[:5])
    assert_fit_equals(fit_exact(X, y), expected.params, expected.bse)


@pytest.mark.parametrize(
    ("row_count", "value"), [*((60, value) for value in EXTREME_VALUES), (30_000, 1e10), (30_000, 1e100)]
)
@pytest.mark.parametrize("cells", [[(0, 0)], [(7, 1)], [(0, 0), (1, 0), (7, 1)], [(7, 0), (7, 1), (7, 2)]])
def test_correctly_classified_extreme_rows_do_not_change_the_fit(cells, row_count, value):
    X, y = make_random_data(1, row_count)
    extreme_rows = [i for i, _ in cells]
    expected = fit_statsmodels(np.delete(X, extreme_rows, axis=0), np.delete(y, extreme_rows))
    for i, j in cells:
        X[i, j] = value * np.sign(expected.params[j]) * (2 * y[i] - 1)
    assert_fit_equals(fit_exact(X, y), expected.params, expected.bse)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_random_extreme_values_match_the_high_precision_fit(seed):
    rng = np.random.default_rng(seed)
    X, y = make_random_data(seed, 25, 2)
    for _ in range(1 + seed // 4):
        X[rng.integers(3), rng.integers(2)] = rng.uniform(-1, 1) * EXTREME_VALUES[seed % 4]
    l2 = 1.0 if seed % 3 == 0 else 0.0
    fit = fit_exact(X, y, l2=l2)
    theta, standard_errors = fit_high_precision(X, y, l2)
    np.testing.assert_allclose(fit.theta, theta, rtol=1e-6)
    np.testing.assert_allclose(np.hypot.reduce(fit.covariance_factor), standard_errors, rtol=1e-5)
    assert cost(X, y, fit.w, fit.b, l2=l2) == pytest.approx(fit.cost)


@pytest.mark.parametrize("value", [1e10, 1e100])
def test_misclassified_extreme_rows_in_large_data_match_the_high_precision_fit(value):
    X, y = make_random_data(2, 25, 2)
    extreme_row = [-value * np.sign(fit_statsmodels(X, y).params[0]), 0.5]
    copy_count = 1200
    large_X = np.vstack([np.tile(X, (copy_count, 1)), [extreme_row] * copy_count])
    large_y = np.append(np.tile(y, copy_count), np.ones(copy_count))
    theta, standard_errors = fit_high_precision(np.vstack([X, extreme_row]), np.append(y, 1))
    assert_fit_equals(fit_exact(large_X, large_y), theta, standard_errors / np.sqrt(copy_count))


def test_extreme_value_does_not_hide_collinearity(data_with_extreme_value):
    X, y = data_with_extreme_value
    with pytest.raises(CollinearityError) as caught:
        fit_exact(np.column_stack([X, 3 * X[:, 0]]), y)
    assert caught.value.redundant == {2: (0,)}


@pytest.mark.parametrize("separated_row", [0, 5])
def test_extreme_value_does_not_hide_quasi_complete_separation(data_with_extreme_value, separated_row):
    X, y = data_with_extreme_value
    with pytest.raises(SeparationError, match=r"One row is perfectly predicted by X\[:, 2\]"):
        fit_exact(np.column_stack([X, np.arange(len(y)) == separated_row]), y)


def test_extreme_value_does_not_hide_complete_separation(data_with_extreme_value):
    X, _ = data_with_extreme_value
    with pytest.raises(SeparationError, match="completely"):
        fit_exact(X, X[:, 0] > 0)


@pytest.mark.parametrize("is_correctly_classified", [True, False])
def test_huge_value_in_a_column_of_tiny_values_is_fitted(is_correctly_classified):
    X, y = make_random_data(1, 60)
    expected = fit_statsmodels(X[1:], y[1:]).params
    X[:, 0] *= 1e-200
    X[0, 0] = 1e99 * np.sign(expected[0]) * (2 * y[0] - 1)
    if not is_correctly_classified:  # the row then holds the column's weight at 0
        X[0, 0] *= -1
        expected = np.append(0, fit_statsmodels(X[1:, 1:], y[1:]).params)
    np.testing.assert_allclose(fit_exact(X, y).theta * [1e-200, 1, 1, 1], expected, atol=1e-8)
