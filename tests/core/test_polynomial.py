import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from logreg_core.polynomial import build_polynomial_terms, count_terms, expand_terms


def test_polynomial_expansion_matches_scikit_learn():
    X = np.random.default_rng(0).normal(size=(9, 3))
    expanded = expand_terms(X, build_polynomial_terms(3, [0, 1, 2], degree=5))
    np.testing.assert_allclose(expanded, PolynomialFeatures(5, include_bias=False).fit_transform(X))


def test_term_count_includes_products_of_numeric_columns_only():
    assert len(build_polynomial_terms(5, numeric_columns=[1, 3], degree=4)) == 17
    assert count_terms(5, numeric_count=2, degree=4) == 17
