"""The scikit-learn classifier, compared with scikit-learn's own and with other independent fits."""

import importlib
import sys

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthLogisticRegression
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from logreg_lab.sklearn import LogisticRegression

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 3)) * [1, 5, 0.3] + [0, 10, 1]
y = (X @ [1.5, -0.2, 0] + 2 + rng.logistic(size=120) > 0).astype(int)
SAMPLE_WEIGHT = rng.uniform(0, 3, size=120)
FRAME = pd.DataFrame(X, columns=["dose", "age", "size"])
SEPARATED_Y = (X[:, 0] > 0).astype(int)


def build_reference(l2=1.0):
    return linear_model.LogisticRegression(alpha=l2, solver="newton-cholesky", tol=1e-12)


def get_theta(estimator):
    return np.append(estimator.coef_, estimator.intercept_)


@parametrize_with_checks([LogisticRegression()])
def test_estimator_check(estimator, check):
    check(estimator)


def test_defaults_give_the_default_model_of_scikit_learn():
    assert_allclose(get_theta(LogisticRegression().fit(X, y)), get_theta(build_reference().fit(X, y)), rtol=1e-7)


@pytest.mark.parametrize("l2", [0, 10])
def test_weighted_fit_matches_scikit_learn(l2):
    actual = LogisticRegression(l2=l2).fit(X, y, SAMPLE_WEIGHT)
    assert_allclose(get_theta(actual), get_theta(build_reference(l2).fit(X, y, SAMPLE_WEIGHT)), rtol=1e-7)


def test_l1_fit_matches_scikit_learn():
    scaled = StandardScaler().fit_transform(X)
    expected = linear_model.LogisticRegression(alpha=5, l1_ratio=1, solver="saga", tol=1e-10, random_state=0)
    actual = LogisticRegression(l2=0, l1=5).fit(scaled, y)
    assert_allclose(get_theta(actual), get_theta(expected.fit(scaled, y)), rtol=1e-6)


def test_standard_scaling_equals_a_standard_scaler():
    expected = make_pipeline(StandardScaler(), build_reference(10)).fit(X, y).predict_proba(X)
    assert_allclose(LogisticRegression(l2=10, scaling="standard").fit(X, y).predict_proba(X), expected, rtol=1e-7)


def test_firth_fit_matches_firthmodels():
    actual = LogisticRegression(l2=0, solver="firth").fit(X[:40], y[:40])
    assert_allclose(get_theta(actual), get_theta(FirthLogisticRegression().fit(X[:40], y[:40])), rtol=1e-3)


def test_grid_search_over_a_pipeline_scores_as_with_scikit_learn():
    def compute_scores(estimator, grid):
        pipeline = Pipeline([("scaler", StandardScaler()), ("model", estimator)])
        search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3).fit(FRAME, np.array(["no", "yes"])[y])
        return search.cv_results_["mean_test_score"]

    expected = compute_scores(build_reference(), {"model__alpha": [0.1, 10]})
    assert_allclose(compute_scores(LogisticRegression(), {"model__l2": [0.1, 10]}), expected, rtol=1e-7)


def test_sparse_output_of_an_encoder_is_accepted():
    levels = X[:, :1].round()
    actual = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(levels, y)
    expected = make_pipeline(OneHotEncoder(), build_reference()).fit(levels, y)
    assert_allclose(actual.predict_proba(levels), expected.predict_proba(levels), rtol=1e-7)


def test_sparse_matrix_too_wide_for_a_dense_fit_is_rejected():
    with pytest.raises(ValueError, match="over the limit"):
        LogisticRegression().fit(sparse.eye_array(2, 50_000), [0, 1])


def test_column_names_are_kept():
    assert list(LogisticRegression().fit(FRAME, y).feature_names_in_) == ["dose", "age", "size"]


def test_reordered_columns_are_rejected():
    with pytest.raises(ValueError, match="same order"):
        LogisticRegression().fit(FRAME, y).predict(FRAME[["age", "dose", "size"]])


def test_log_probability_of_an_extreme_row_is_its_negated_logit():
    model = LogisticRegression().fit(X, y)
    row = [[1e4, 0, 0]]
    assert_allclose(model.predict_log_proba(row), [[-model.decision_function(row)[0], 0]])


def test_separated_classes_are_classified_with_a_warning():
    with pytest.warns(ConvergenceWarning, match="completely separated by dose"):
        model = LogisticRegression(l2=0).fit(FRAME, SEPARATED_Y)
    assert model.score(FRAME, SEPARATED_Y) == 1


def test_quasi_separation_keeps_the_fit_of_the_other_rows():
    is_separated = (y == 1) & (np.arange(len(y)) < 20)
    with pytest.warns(ConvergenceWarning, match="quasi-complete"):
        model = LogisticRegression(l2=0).fit(np.column_stack([X, is_separated]), y)
    expected = build_reference(0).fit(X[~is_separated], y[~is_separated])
    assert_allclose(model.coef_[:, :3], expected.coef_, rtol=1e-4)


def test_more_columns_than_rows_gives_every_column_a_weight():
    with pytest.warns(ConvergenceWarning, match="separated"):
        model = LogisticRegression(l2=0).fit(X.reshape(12, 30), [0, 1] * 6)
    assert model.coef_.all()


def test_redundant_column_gets_a_weight_of_zero_with_a_warning():
    frame = FRAME.copy()
    frame.insert(1, "double_dose", 2 * frame["dose"])
    with pytest.warns(UserWarning, match="double_dose repeats dose"):
        model = LogisticRegression(l2=0).fit(frame, y)
    assert_allclose(get_theta(model), np.insert(get_theta(build_reference(0).fit(X, y)), 1, 0), rtol=1e-7)


def test_constant_columns_leave_the_log_odds_as_the_bias():
    with pytest.warns(UserWarning, match="is constant"):
        model = LogisticRegression(l2=0).fit(np.ones((4, 2)), [0, 1, 1, 1])
    assert_allclose(get_theta(model), [0, 0, np.log(3)])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"l2": -1}, "l2 must be a finite number"),
        ({"l1": "1"}, "l1 must be a number"),
        ({"scaling": "robust"}, "scaling must be one of"),
        ({"solver": "lbfgs"}, "solver must be 'newton' or 'firth'"),
        ({"solver": "firth"}, "requires l2=0"),
    ],
)
def test_invalid_parameter_is_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegression(**parameters).fit(X, y)


def test_import_without_scikit_learn_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "logreg_lab.sklearn")
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[sklearn\]"'):
        importlib.import_module("logreg_lab.sklearn")
