"""Training on data with values that are many orders of magnitude from the rest."""

import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures

from logreg_lab.errors import InputError
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.explanation import describe_training
from logreg_lab.training.fixes import find_fix
from logreg_lab.training.problem import build_problem
from logreg_lab.training.trainer import train_model
from tests.core.oracles import fit_high_precision
from tests.helpers import make_dataset, make_random_data
from tests.training.helpers import make_extreme_value_dataset, train_with_fix

SCALINGS = ["standard", "range", "none"]


def make_rescaled_dataset(factor, rows):
    """Return a dataset in which `rows` of the first column are multiplied by `factor`."""
    X, y = make_random_data(2, 40, 2)
    X[rows, 0] *= factor
    return make_dataset(X, y)


@pytest.fixture(scope="module", params=[1e10, 1e14, 1e99])
def stalled_descent(request):
    """A run of gradient descent that one extreme value keeps from converging."""
    problem = build_problem(make_extreme_value_dataset(request.param, 1), ModelConfig())
    return train_model(problem, OptimizerConfig(solver="descent"))


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(("degree", "l2"), [(1, 1), (2, 0), (2, 1)])
@pytest.mark.parametrize(("magnitude", "side"), [(1e12, 1), (1e12, -1), (1e40, 1)])
def test_optimum_is_accurate_despite_an_extreme_value(magnitude, side, degree, l2, scaling):
    problem = build_problem(make_extreme_value_dataset(magnitude, side), ModelConfig(scaling, degree, l2))
    assert not problem.dropped_term_notes
    X, y = problem.dataset.X, problem.dataset.y
    terms = problem.train.X if l2 else PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    theta, _ = fit_high_precision(terms, y, l2 * problem.scaler.scale**2)
    z = problem.build_model(problem.optimum.theta).compute_z(X)
    np.testing.assert_allclose(z[1:], terms[1:] @ theta[:-1] + theta[-1], atol=1e-7)


def test_descent_stalled_by_an_extreme_value_is_unfinished(stalled_descent):
    assert stalled_descent.status == "unfinished"


def test_stalled_descent_names_the_column_with_the_extreme_value(stalled_descent):
    assert "far from all the others in “x0”" in describe_training(stalled_descent)


def test_fix_for_stalled_descent_reaches_the_optimum(stalled_descent):
    train = stalled_descent.problem.train
    expected, _ = fit_high_precision(train.X, train.y, 0)
    np.testing.assert_allclose(train_with_fix(stalled_descent).theta, expected, rtol=1e-4)


def test_automatic_run_reaches_the_optimum_despite_an_extreme_value(stalled_descent):
    problem = stalled_descent.problem
    expected, _ = fit_high_precision(problem.train.X, problem.train.y, 0)
    np.testing.assert_allclose(train_model(problem, OptimizerConfig()).theta, expected, rtol=1e-4)


def test_newton_fallback_names_the_column_with_the_extreme_value(stalled_descent):
    explanation = describe_training(train_model(stalled_descent.problem, OptimizerConfig()))
    assert "because “x0” has a value far from all the others (check it)." in explanation


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("rows", [slice(1), slice(None)], ids=["one row", "all rows"])
@pytest.mark.parametrize("factor", [1e99, 1e-200])
def test_extreme_magnitudes_cause_no_numerical_warning(factor, rows, scaling):
    dataset = make_rescaled_dataset(factor, rows)
    model_configs = [ModelConfig(scaling, degree, l2) for degree in (1, 2) for l2 in (0, 1)]
    has_huge_outlier = factor > 1 and rows == slice(1)
    if not has_huge_outlier:  # its fourth power is rejected, which the next test covers
        model_configs.append(ModelConfig(scaling, degree=4, l2=1))
    for model_config in model_configs:
        problem = build_problem(dataset, model_config)
        assert problem.optimum
        assert not problem.dropped_term_notes
        initial_w = (1.0,) * len(problem.optimum.w)
        for start, learning_rate in {"zeros": None, "poor": None, "random": 100.0, "typed": 0.1}.items():
            optimizer_config = OptimizerConfig(learning_rate, 20, start=start, initial_w=initial_w, initial_b=1.0)
            training = train_model(problem, optimizer_config)
            assert "undefined" not in describe_training(training)
            find_fix(training)  # must not warn either


@pytest.mark.parametrize("scaling", SCALINGS)
def test_training_value_whose_power_would_overflow_is_rejected(scaling):
    with pytest.raises(InputError, match="“x0” has a value too far from the rest"):
        build_problem(make_rescaled_dataset(1e99, slice(1)), ModelConfig(scaling, degree=4, l2=1))


def test_held_out_value_whose_power_overflows_is_rejected():
    with pytest.raises(InputError, match="“x0” has a value too far from the rest for degree 4"):
        build_problem(make_extreme_value_dataset(1e99, 1), ModelConfig(degree=4), holdout_counts=np.arange(25) < 5)
