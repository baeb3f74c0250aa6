import numpy as np
from pytest import approx

from logreg_core import fit_exact
from logreg_core.solvers.column_space import ColumnSpace
from logreg_core.solvers.warm_start import compute_likelihood_ratio_statistics
from tests.core.oracles import fit_statsmodels
from tests.helpers import make_random_data

X, Y = make_random_data(2, n=4)
NESTED_X = np.column_stack([X[:, 0] + 3 * X[:, 1] - 7, 1e4 * X[:, 2]])


def test_column_space_contains_linear_combinations_of_its_columns():
    assert ColumnSpace.from_columns(X, NESTED_X).contains_all


def test_column_space_does_not_contain_squares_of_its_columns():
    assert not ColumnSpace.from_columns(X, NESTED_X**2).contains_all


def test_hypothesis_reduces_the_model_to_the_nested_one():
    hypothesis = ColumnSpace.from_columns(X, NESTED_X).build_hypothesis(removed=np.arange(4), substitutes=np.arange(2))
    (statistic,) = compute_likelihood_ratio_statistics(X, Y, fit_exact(X, Y), [hypothesis])
    assert len(hypothesis) == 2
    assert statistic == approx(2 * (fit_statsmodels(X, Y).llf - fit_statsmodels(NESTED_X, Y).llf))
