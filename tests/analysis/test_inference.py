"""The statistics and intervals of `fit --statistics` and `predict --intervals`, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2

from tests.analysis.commands import predict_with_intervals, run_command, run_fit
from tests.analysis.survey import (
    ALL_TERMS,
    INTERACTION_TERMS,
    SURVEY,
    compute_deviance_difference,
    encode_inputs,
    fit_statsmodels,
    simulate_survey,
)

WEIGHTED_SURVEY = SURVEY.assign(w=np.random.default_rng(0).uniform(0.2, 5, len(SURVEY)))
CATEGORICAL_CASES = SURVEY[["plan", "sex", "left"]]
# The level "none" of "extra" repeats the level "basic" of "plan", and "plan" determines "has_plan".
REDUNDANT_SURVEY = SURVEY.assign(
    extra=np.where(SURVEY["plan"] == "basic", "none", np.where(SURVEY.index % 2, "a", "b")),
    has_plan=np.where(SURVEY["plan"] == "basic", "no", "yes"),
)
REDUNDANT_SURVEY_TERMS = f"{ALL_TERMS} + I(extra == 'a')"
each_model_without_statistics = pytest.mark.parametrize(
    ("flags", "reason"), [("--l2 1", "penalty"), ("--l1 1", "penalty"), ("--iterations 3", "not converged")]
)


def approx_chi_squared_entry(statistic, df):
    """Return the expected parameters-file entry of a χ² test with `statistic` on `df` degrees of freedom."""
    return {"chi2": approx(statistic, rel=1e-6), "df": df, "p": approx(chi2.sf(statistic, df), rel=1e-6)}


@pytest.fixture(scope="module")
def survey_output(tmp_path_factory):
    return run_fit(tmp_path_factory.mktemp("survey"), SURVEY, "--statistics")


@pytest.fixture(scope="module")
def reference_fit():
    return fit_statsmodels()


def test_measures_of_fit_match_statsmodels(survey_output, reference_fit):
    expected = {
        "deviance": reference_fit.deviance,
        "null_deviance": reference_fit.null_deviance,
        "aic": reference_fit.aic,
        "bic": reference_fit.bic_llf,
        "mcfadden_r2": reference_fit.pseudo_rsquared("mcf"),
    }
    assert {key: survey_output.parameters["statistics"][key] for key in expected} == approx(expected)


def test_feature_tests_match_statsmodels_refits(survey_output):
    degrees_of_freedom = {"age": 1, "spend": 1, "plan": 2, "sex": 1}
    assert survey_output.parameters["statistics"]["likelihood_ratio"] == {
        name: approx_chi_squared_entry(compute_deviance_difference(f"{ALL_TERMS} - {name}"), df)
        for name, df in degrees_of_freedom.items()
    }


def test_vif_is_the_diagonal_of_the_inverse_correlation_matrix(survey_output):
    expected = np.linalg.inv(encode_inputs(SURVEY).corr()).diagonal()
    assert list(survey_output.parameters["statistics"]["vif"].values()) == approx(expected)


def test_weight_interval_matches_statsmodels(survey_output, reference_fit):
    expected = list(reference_fit.conf_int().loc["plan[T.top]"])
    assert survey_output.parameters["intervals"]["plan=top"] == approx(expected)


def test_nothing_is_withheld_for_an_unpenalised_fit(survey_output):
    assert survey_output.parameters["withheld"] == []


def test_command_prints_the_measures_of_fit(survey_output, reference_fit):
    assert f"AIC {reference_fit.aic:.2f}" in survey_output.messages


@pytest.mark.parametrize(
    ("flag", "table"),
    [
        ("--count", CATEGORICAL_CASES.value_counts().rename("n").reset_index()),
        ("--trials", CATEGORICAL_CASES.groupby(["plan", "sex"])["left"].agg(left="sum", n="size").reset_index()),
    ],
    ids=["count", "trials"],
)
def test_grouped_rows_give_the_statistics_of_their_cases(tmp_path, flag, table):
    def compute_flat_statistics(table, flags):
        statistics = run_fit(tmp_path, table, f"--statistics {flags}").parameters["statistics"]
        del statistics["without_influential_rows"]  # those are five lines, which hold other cases once grouped
        return pd.json_normalize(statistics).select_dtypes("number").iloc[0].to_dict()

    expected = compute_flat_statistics(CATEGORICAL_CASES, "")
    assert compute_flat_statistics(table, f"--label left {flag} n") == approx(expected)


@pytest.fixture(scope="module")
def weighted_parameters(tmp_path_factory):
    flags = "--label left --weight w --statistics"
    return run_fit(tmp_path_factory.mktemp("weighted"), WEIGHTED_SURVEY, flags).parameters


def fit_statsmodels_robust():
    return fit_statsmodels(var_weights=WEIGHTED_SURVEY["w"]).model.fit(cov_type="HC0", tol=1e-13)


def test_sampling_weights_give_no_likelihood_measures(weighted_parameters):
    assert weighted_parameters["statistics"].keys().isdisjoint({"likelihood_ratio", "deviance", "aic", "mcfadden_r2"})
    assert "Sampling weights" in weighted_parameters["withheld"][0]


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_sampling_weights_give_robust_wald_tests(weighted_parameters):
    plan_hypothesis = np.eye(6)[1:3]
    expected = fit_statsmodels_robust().wald_test(plan_hypothesis, scalar=True).statistic
    assert weighted_parameters["statistics"]["wald"]["plan"] == approx_chi_squared_entry(expected, 2)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_sampling_weights_give_robust_intervals(weighted_parameters):
    assert weighted_parameters["intervals"]["age"] == approx(list(fit_statsmodels_robust().conf_int().loc["age"]))


@each_model_without_statistics
def test_penalised_or_unconverged_fit_withholds_statistics_with_the_reason(tmp_path, flags, reason):
    parameters, messages = run_fit(tmp_path, SURVEY, f"--statistics {flags}")
    assert set(parameters["statistics"] or ()) <= {"auc", "calibration", "events_per_parameter", "odds_ratios"}
    assert parameters["intervals"] is None
    assert reason in parameters["withheld"][0]
    assert reason in messages


@each_model_without_statistics
def test_penalised_or_unconverged_fit_refuses_prediction_intervals_with_the_reason(tmp_path, flags, reason):
    run_fit(tmp_path, SURVEY, flags)
    assert reason in run_command(tmp_path, ["predict", "model.json", "data.csv", "--intervals"], expected_exit_code=1)


@pytest.fixture(scope="module")
def redundant_survey_likelihood_ratios(tmp_path_factory):
    output = run_fit(tmp_path_factory.mktemp("redundant"), REDUNDANT_SURVEY, "--label left --statistics --as-is")
    return output.parameters["statistics"]["likelihood_ratio"]


@pytest.mark.parametrize(("feature", "other_terms"), [("plan", "age + spend + sex + extra"), ("extra", ALL_TERMS)])
def test_partly_redundant_feature_is_tested_for_what_the_others_cannot_replace(
    redundant_survey_likelihood_ratios, feature, other_terms
):
    expected = compute_deviance_difference(other_terms, REDUNDANT_SURVEY_TERMS, REDUNDANT_SURVEY)
    assert redundant_survey_likelihood_ratios[feature] == approx_chi_squared_entry(expected, 1)


def test_fully_redundant_feature_has_no_degrees_of_freedom(redundant_survey_likelihood_ratios):
    assert redundant_survey_likelihood_ratios["has_plan"] == {"chi2": 0, "df": 0, "p": 1}


@pytest.fixture(scope="module")
def interaction_likelihood_ratios(tmp_path_factory):
    output = run_fit(tmp_path_factory.mktemp("interaction"), SURVEY, "--interaction sex plan --statistics")
    return output.parameters["statistics"]["likelihood_ratio"]


def test_interaction_likelihood_ratio_matches_statsmodels(interaction_likelihood_ratios):
    assert interaction_likelihood_ratios["sex × plan"] == approx_chi_squared_entry(
        compute_deviance_difference(ALL_TERMS, INTERACTION_TERMS), 2
    )


def test_feature_likelihood_ratio_includes_its_interaction_terms(interaction_likelihood_ratios):
    expected = compute_deviance_difference("age + spend + plan", INTERACTION_TERMS)
    assert interaction_likelihood_ratios["sex"] == approx_chi_squared_entry(expected, 3)


@pytest.mark.parametrize(
    ("flags", "terms", "tolerance"),
    [
        ("--interaction sex plan", INTERACTION_TERMS, 1e-7),
        (
            "--interaction age spend --interaction PLAN age --interaction spend age",
            f"{ALL_TERMS} + age:spend + age:plan",
            1e-7,
        ),
        ("--exclude spend --degree 2 --interaction sex age", "plan + sex * (age + I(age ** 2))", 1e-7),
        ("--solver descent", ALL_TERMS, 1e-5),
    ],
    ids=["categories", "repeated-pairs", "powers", "descent"],
)
def test_prediction_intervals_match_statsmodels(tmp_path, flags, terms, tolerance):
    new_rows = simulate_survey(1, 12).drop(columns="left")
    is_age_blank = new_rows["age"] == new_rows["age"][0]
    run_fit(tmp_path, SURVEY, flags)
    scored = predict_with_intervals(tmp_path, new_rows.assign(age=new_rows["age"].mask(is_age_blank)))

    summary = fit_statsmodels(terms).get_prediction(new_rows).summary_frame()
    expected = summary[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy(copy=True)
    expected[is_age_blank] = np.nan
    actual = scored[["probability", "probability_low", "probability_high"]].to_numpy()
    assert actual == approx(expected, rel=tolerance, nan_ok=True)
