from collections import Counter

import numpy as np
import pytest

from logreg_core import SeparationError, fit_exact, gradient, sigmoid
from tests.core.oracles import is_separable
from tests.helpers import SIX_X, SIX_Y, make_random_data


def make_borderline_data(seed):
    """Return a small table that is separated, or nearly so."""
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 6)
    m = rng.integers(n + 6, 70)
    if seed % 4 < 2:  # rows tied on a plane give quasi-complete separation, which a little noise may remove
        X = rng.integers(-3, 4, (m, n)).astype(float)
        z = X @ rng.integers(-2, 3, n)
        y = np.where(z == 0, rng.random(m) < 0.5, z > 0)
        if seed % 4 == 1:
            X += 10.0 ** -rng.integers(2, 5) * rng.normal(size=X.shape)
        return X, y.astype(float)
    X = np.where(rng.random(n) < 0.4, rng.random((m, n)) < 0.2, rng.normal(size=(m, n)))
    if seed % 3 == 0:
        X[:, 0] = np.exp(2.5 * X[:, 0])
    return X, (rng.random(m) < sigmoid(X @ rng.normal(size=n) * rng.choice([1, 5]))).astype(float)


@pytest.mark.slow
def test_separation_agrees_with_a_linear_program():
    outcome_counts = Counter()
    for seed in range(600):
        X, y = make_borderline_data(seed)
        if np.linalg.matrix_rank(X - X[0]) < X.shape[1] or y.min() == y.max():
            continue
        scales = 10.0 ** np.random.default_rng(seed).integers(-6, 7, X.shape[1])
        try:
            fit = fit_exact(X * scales, y)
        except SeparationError as error:
            outcome = "complete" if error.complete else "quasi-complete"
        else:
            np.testing.assert_allclose(np.append(*gradient(X, y, fit.w * scales, fit.b)), 0, atol=1e-8)
            outcome = "optimum"
        assert (outcome != "optimum") == is_separable(X, y), seed
        outcome_counts[outcome] += 1
    assert min(outcome_counts[outcome] for outcome in ("optimum", "complete", "quasi-complete")) > 50


@pytest.mark.parametrize("overlap", [1e-3, 1e-6, 1e-9])
def test_tiny_overlap_of_the_classes_gives_a_finite_optimum(overlap):
    fit = fit_exact([[0], [1], [2 + overlap], [2], [3], [4]], [0, 0, 0, 1, 1, 1])
    assert fit.w[0] == pytest.approx(np.log(4 / overlap), rel=0.01)


@pytest.mark.parametrize("row_count", [60, 40_000])
def test_quasi_complete_separation_names_the_column(row_count):
    X, y = make_random_data(5, row_count)
    indicator = np.zeros(row_count)
    indicator[np.flatnonzero(y)[:3]] = 1
    with pytest.raises(SeparationError, match=r"3 rows are perfectly predicted by X\[:, 1\] \(quasi"):
        fit_exact(np.column_stack([X[:, 0], indicator, X[:, 1]]), y)


@pytest.mark.parametrize("row_count", [60, 40_000])
def test_complete_separation_names_the_column(row_count):
    X, y = make_random_data(5, row_count)
    with pytest.raises(SeparationError, match=r"completely separated by X\[:, 3\], so"):
        fit_exact(np.column_stack([X, y + 0.01 * X[:, 0]]), y)


def test_joint_separation_names_every_column():
    with pytest.raises(SeparationError, match=r"X\[:, 0\] and X\[:, 1\]"):
        fit_exact(SIX_X, SIX_Y)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1, 46], [0, 1], [0, 48], [0, 32], [0, 99999], [0, 4]], [0, 0, 0, 1, 1, 0]),
        (
            [[0, 5, 2.7], [0, 1.4, 0], [0, 0.1, 1817.1], [0, 384.6, 43.2], [1, 0, 117.6], [0, 0.8, 0.4]],
            [0, 0, 0, 1, 1, 1],
        ),
    ],
)
def test_outlier_does_not_hide_separation(X, y):
    assert is_separable(np.array(X), np.array(y))
    with pytest.raises(SeparationError, match=r"X\[:, 0\]"):
        fit_exact(X, y)


def test_single_class_has_no_optimum_even_with_a_penalty():
    with pytest.raises(SeparationError, match="same class"):
        fit_exact(SIX_X, [1] * 6, l2=1)
