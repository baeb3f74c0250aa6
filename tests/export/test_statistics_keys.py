"""The keys that `--statistics` and `--folds` add to the parameters file. Other programs read them by name."""

import pytest

from tests.analysis.commands import run_fit
from tests.analysis.survey import SURVEY

TERMS = ["age", "sex=m", "age × sex=m"]
TEST_KEYS = ["chi2", "df", "p"]


@pytest.fixture(scope="module")
def parameters(tmp_path_factory):
    flags = "--feature age --feature sex --interaction age sex --statistics --folds 3"
    return run_fit(tmp_path_factory.mktemp("statistics"), SURVEY, flags).parameters


def test_top_level_keys_are_added_only_on_request(parameters, tmp_path):
    plain = run_fit(tmp_path, SURVEY).parameters
    assert parameters.keys() - plain.keys() == {"statistics", "intervals", "withheld", "cross_validation"}


def test_statistics_has_the_documented_keys(parameters):
    expected = ["deviance", "null_deviance", "aic", "bic", "mcfadden_r2", "nagelkerke_r2", "likelihood_ratio", "vif"]
    expected += ["odds_ratios", "linearity", "linearity_test", "cooks_distance", "influential_rows"]
    expected += ["without_influential_rows", "auc", "calibration", "events_per_parameter"]
    assert list(parameters["statistics"]) == expected


def test_likelihood_ratio_tests_are_keyed_by_feature_or_interaction(parameters):
    tests = parameters["statistics"]["likelihood_ratio"]
    assert {name: list(test) for name, test in tests.items()} == dict.fromkeys(["age", "sex", "age × sex"], TEST_KEYS)


def test_wald_tests_have_the_documented_keys(tmp_path):
    output = run_fit(tmp_path, SURVEY, "--label left --weight spend --statistics")
    assert list(output.parameters["statistics"]["wald"]["age"]) == TEST_KEYS


def test_vif_is_keyed_by_term(parameters):
    assert list(parameters["statistics"]["vif"]) == TERMS


def test_intervals_are_keyed_by_term(parameters):
    assert list(parameters["intervals"]) == TERMS


def test_cross_validation_has_the_documented_keys(parameters):
    expected = ["folds", "separated", "accuracy", "sensitivity", "specificity", "auc", "log_loss", "brier"]
    assert list(parameters["cross_validation"]) == expected


def test_cross_validated_metric_has_the_documented_keys(parameters):
    assert list(parameters["cross_validation"]["brier"]) == ["mean", "sd", "by_fold"]
