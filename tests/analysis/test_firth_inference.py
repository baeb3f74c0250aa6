"""Firth's fit of a separated table on the command line, against the firthmodels package."""

import pytest
from pytest import approx

from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import SEPARATED_SURVEY, fit_firthmodels


@pytest.fixture(scope="module")
def firth_parameters(tmp_path_factory):
    return run_fit(tmp_path_factory.mktemp("firth"), SEPARATED_SURVEY, "--solver firth --statistics").parameters


def test_firth_is_the_first_suggested_fix_for_separation(tmp_path):
    message = run_failing_fit(tmp_path, SEPARATED_SURVEY)
    assert message.index("--solver firth") < message.index("--l2")


def test_weights_match_firthmodels(firth_parameters):
    reference_fit, _ = fit_firthmodels()
    assert firth_parameters["w"] == approx(reference_fit.coef_, abs=1e-6)


def test_profile_intervals_match_firthmodels(firth_parameters):
    _, intervals = fit_firthmodels()
    assert list(firth_parameters["intervals"].values()) == approx(intervals[:-1], abs=1e-5)


def test_feature_p_value_matches_firthmodels(firth_parameters):
    reference_fit, _ = fit_firthmodels()
    expected = reference_fit.lrt_pvalues_[-2]  # "sex" is the last term before the bias
    assert firth_parameters["statistics"]["likelihood_ratio"]["sex"]["p"] == approx(expected, rel=1e-5)


def test_parameters_file_records_the_solver(firth_parameters):
    assert firth_parameters["training"]["solver"] == "firth"


def test_aic_is_withheld_for_a_firth_fit(firth_parameters):
    assert "aic" not in firth_parameters["statistics"]


def test_iterative_firth_run_reaches_the_firthmodels_weights(tmp_path):
    reference_fit, _ = fit_firthmodels()
    output = run_fit(tmp_path, SEPARATED_SURVEY, "--solver firth --iterations 20")
    assert output.parameters["w"] == approx(reference_fit.coef_, abs=1e-6)


def test_firth_with_an_l2_penalty_is_refused(tmp_path):
    assert "cannot be combined" in run_failing_fit(tmp_path, SEPARATED_SURVEY, "--solver firth --l2 1")
