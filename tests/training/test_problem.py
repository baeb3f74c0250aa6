"""The split, the terms and the exact optimum of a problem."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from logreg_lab.errors import InputError
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.core.oracles import fit_statsmodels
from tests.helpers import make_dataset, make_patients, make_random_data, read_dataset


@pytest.fixture(scope="module")
def patients():
    return read_dataset(make_patients())


@pytest.fixture(scope="module")
def redundant_column_problem():
    frame = make_patients()
    return build_problem(read_dataset(frame.assign(months=frame["age"] * 12)), ModelConfig())


def test_holdout_fraction_sets_the_split_sizes(patients):
    problem = build_problem(patients, ModelConfig(holdout_fraction=0.25))
    assert (len(problem.train.y), len(problem.holdout.y)) == (90, 30)


def test_scaler_is_fitted_on_the_training_rows_only(patients):
    problem = build_problem(patients, ModelConfig(holdout_fraction=0.25))
    np.testing.assert_allclose(problem.scaler.centre, patients.X[problem.holdout_counts == 0].mean(axis=0))


def test_explicit_holdout_rows_replace_the_random_split(patients):
    is_held_out = np.arange(120) % 5 == 2
    problem = build_problem(patients, ModelConfig(holdout_fraction=0.5), is_held_out)
    expected = fit_statsmodels(patients.X[~is_held_out], patients.y[~is_held_out])
    np.testing.assert_allclose(problem.optimum.theta, expected.params)
    np.testing.assert_array_equal(problem.holdout.X, patients.X[is_held_out])


def test_missing_value_takes_the_median_of_the_training_rows_only():
    frame = make_patients()
    ages = (frame["age"] + frame["size"]).round(2).mask(frame.index % 5 == 0)
    dataset = read_dataset(frame.assign(age=ages), impute=True)
    problem = build_problem(dataset, ModelConfig(holdout_fraction=0.5, split_seed=1))
    is_held_out = problem.holdout_counts == 1
    training_median = ages[~is_held_out].median()
    assert training_median != ages.median()
    assert problem.build_model(problem.optimum.theta).features[1].fill == training_median
    np.testing.assert_array_equal(problem.train.inputs[:, 1], ages[~is_held_out].fillna(training_median))
    np.testing.assert_array_equal(problem.holdout.inputs[:, 1], ages[is_held_out].fillna(training_median))


def test_redundant_term_is_named_in_a_note(redundant_column_problem):
    assert redundant_column_problem.dropped_term_notes == ("“months” repeats “age”.",)


def test_redundant_term_is_dropped_from_the_fit(redundant_column_problem, patients):
    expected = build_problem(patients, ModelConfig()).optimum.theta
    np.testing.assert_allclose(redundant_column_problem.optimum.theta, expected)


@pytest.mark.parametrize("degree", [1, 3, 6])
def test_penalized_polynomial_matches_scikit_learn(tumors, degree):
    dataset = tumors.dataset
    problem = build_problem(dataset, ModelConfig(degree=degree, l2=0.5))
    pipeline = make_pipeline(
        StandardScaler(),
        PolynomialFeatures(degree, include_bias=False),
        StandardScaler(),
        LogisticRegression(alpha=0.5, solver="newton-cholesky", tol=1e-12),
    )
    expected = pipeline.fit(dataset.X, dataset.y).decision_function(dataset.X)
    np.testing.assert_allclose(problem.build_model(problem.optimum.theta).compute_z(dataset.X), expected, atol=1e-7)


@pytest.mark.parametrize("scaling", ["standard", "range", "none"])
def test_degree_six_is_accurate_on_columns_far_from_zero(scaling):
    X, y = make_random_data(0, 1500, 2)
    expected_cost = build_problem(make_dataset(X, y), ModelConfig(degree=6)).optimum.cost
    years_and_salaries = X * [3, 2e4] + [2010, 9e4]
    problem = build_problem(make_dataset(years_and_salaries, y), ModelConfig(scaling, degree=6))
    assert not problem.dropped_term_notes
    assert problem.optimum.cost == pytest.approx(expected_cost, rel=1e-9)


def test_degree_with_too_many_terms_is_rejected():
    with pytest.raises(InputError, match="923 terms, is over the limit of 500"):
        build_problem(make_dataset(*make_random_data(0, 50, 6)), ModelConfig(degree=6))
