import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from logreg_core import fit_scaler
from logreg_core.model import compute_logits
from tests.helpers import make_random_data

X = make_random_data(0)[0] * [1e-6, 1, 1e6] + [0, 2000, 5]
THETA = np.array([1, -2, 3, 0.5])


@pytest.mark.parametrize(("scaling", "oracle"), [("standard", StandardScaler()), ("range", MinMaxScaler((-1, 1)))])
def test_scaling_matches_scikit_learn(scaling, oracle):
    np.testing.assert_allclose(fit_scaler(X, scaling).apply(X), oracle.fit_transform(X), atol=1e-10)


@pytest.mark.parametrize("scaling", ["standard", "range"])
def test_to_original_preserves_the_logits(scaling):
    scaler = fit_scaler(X, scaling)
    expected = scaler.apply(X) @ THETA[:-1] + THETA[-1]
    np.testing.assert_allclose(compute_logits(X, scaler.to_original(THETA)), expected, atol=1e-9)


@pytest.mark.parametrize("scaling", ["standard", "range"])
def test_to_scaled_inverts_to_original(scaling):
    scaler = fit_scaler(X, scaling)
    np.testing.assert_allclose(scaler.to_scaled(scaler.to_original(THETA)), THETA)


@pytest.mark.parametrize(("scaling", "expected"), [("standard", 0), ("range", 0), ("none", 0.1)])
def test_constant_column_is_scaled_without_dividing_by_zero(scaling, expected):
    column = np.full((7, 1), 0.1)
    assert (fit_scaler(column, scaling).apply(column) == expected).all()
