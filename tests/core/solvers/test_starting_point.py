"""The fast starts for tall and for wide data must not change the result, even when a rare category misleads them."""

import numpy as np
import pytest

from logreg_core import SeparationError, fit_exact
from tests.core.oracles import fit_statsmodels
from tests.helpers import make_random_data

SHAPES = [(30_000, 4), (2_000, 30)]


def make_rare_category_data(seed):
    """Return X and y, where column 0 marks a few positive rows and one negative row, and column 1 is skewed."""
    rng = np.random.default_rng(seed)
    X, y = make_random_data(seed, *SHAPES[seed % 2])
    X[:, 1] = np.exp(X[:, 1] * rng.uniform(0.5, 2))
    positive_rows = rng.choice(np.flatnonzero(y), rng.choice([1, 3, 200]))
    X[:, 0] = 0
    X[[*positive_rows, np.argmin(y)], 0] = 1
    return X, y


@pytest.mark.parametrize("seed", range(12))
def test_fast_start_fit_with_a_rare_category_matches_statsmodels(seed):
    X, y = make_rare_category_data(seed)
    fit = fit_exact(X, y)
    expected = fit_statsmodels(X, y)
    np.testing.assert_allclose(fit.theta, expected.params, rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(fit.standard_errors, expected.bse, rtol=1e-6)


@pytest.mark.parametrize("seed", range(24))
def test_fast_start_does_not_hide_separation(seed):
    X, y = make_rare_category_data(seed)
    X[y == 0, 0] = 0
    with pytest.raises(SeparationError) as caught:
        fit_exact(X, y)
    assert caught.value.columns == (0,)
    assert caught.value.row_count == X[:, 0].sum()
