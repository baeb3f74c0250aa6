"""Crude and adjusted odds ratios, against statsmodels and firthmodels."""

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthLogisticRegression
from pytest import approx

from logreg_lab.analysis.amounts import select_default_amount
from logreg_lab.analysis.inference import compute_inference
from logreg_lab.analysis.odds_ratios import compute_odds_ratios
from logreg_lab.report.number_formats import format_ratio_with_interval
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.split import DataSplit
from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import ALL_TERMS, SEPARATED_SURVEY, SURVEY, encode_inputs, fit_statsmodels
from tests.helpers import read_dataset


def compute_expected_ratios(fit, contrast):
    """Return statsmodels' odds ratio and its bounds for `contrast`, which maps parameter names to multiples."""
    test = fit.t_test(pd.Series(contrast).reindex(fit.params.index, fill_value=0).to_numpy())
    return approx(np.exp([*test.effect, *test.conf_int()[0]]), rel=1e-6)


def fit_odds_ratios(directory, flags="", table=SURVEY):
    return run_fit(directory, table, f"--statistics {flags}").parameters["statistics"]["odds_ratios"]


def compare_features(table=SURVEY, model_config=None, **choices):
    """Return each feature's comparisons, by column."""
    problem = build_problem(read_dataset(table, **choices), model_config or ModelConfig())
    return {
        ratios.feature.column: ratios.comparisons for ratios in compute_odds_ratios(problem, compute_inference(problem))
    }


@pytest.fixture(scope="module")
def odds_ratios(tmp_path_factory):
    return fit_odds_ratios(tmp_path_factory.mktemp("fit"), "--per spend 2.5")


each_term = pytest.mark.parametrize(
    ("term", "feature", "contrast"),
    [("age", "age", {"age": 10}), ("spend", "spend", {"spend": 2.5}), ("plan=top", "plan", {"plan[T.top]": 1})],
)


@each_term
def test_adjusted_ratio_matches_statsmodels(odds_ratios, term, feature, contrast):
    assert odds_ratios[term]["adjusted"] == compute_expected_ratios(fit_statsmodels(), contrast)


@each_term
def test_crude_ratio_matches_statsmodels(odds_ratios, term, feature, contrast):
    assert odds_ratios[term]["crude"] == compute_expected_ratios(fit_statsmodels(feature), contrast)


def test_each_term_states_its_amount(odds_ratios):
    amounts = {term: entry["per"] for term, entry in odds_ratios.items()}
    assert amounts == {"age": 10, "spend": 2.5, "plan=plus": 1, "plan=top": 1, "sex=m": 1}


@pytest.mark.parametrize(
    ("values", "expected"),
    [(np.arange(30, 70), 10), (np.arange(15, 30), 1), (np.arange(100) / 1e4, 0.001), ([0] * 90 + [300, 500, 900], 100)],
)
def test_default_amount_suits_the_spread(values, expected):
    inputs = np.array(values, float)[:, None]
    rows = DataSplit(inputs, inputs, np.zeros(len(inputs)), weights=None, groups=None, has_frequency_weights=False)
    assert select_default_amount(rows, 0) == approx(expected)


@pytest.mark.parametrize("amount", ["0", "-1", "ten", "nan", "inf"])
def test_invalid_amount_is_refused(tmp_path, amount):
    assert "“age” must be a number above 0" in run_failing_fit(tmp_path, SURVEY, f"--per age {amount}")


def test_amount_for_a_category_gets_a_note(tmp_path):
    assert "The amount for “plan” is not used" in run_fit(tmp_path, SURVEY, "--statistics --per plan 2").messages


@pytest.mark.parametrize("amount", ["5", "5%"])
def test_amount_of_a_percentage_is_in_points(tmp_path, amount):
    table = SURVEY.assign(age=SURVEY["age"].astype(str) + "%")
    ratios = fit_odds_ratios(tmp_path, f"--per age {amount}", table)["age"]["adjusted"]
    assert ratios == compute_expected_ratios(fit_statsmodels(), {"age": 5})


def test_amount_applies_to_a_two_valued_number(tmp_path):
    table = SURVEY.assign(sex=SURVEY["sex"].map({"f": 20, "m": 70}))
    result = run_fit(tmp_path, table, "--statistics --label left --per sex 10")
    ratios = result.parameters["statistics"]["odds_ratios"]["sex"]["adjusted"]
    assert ratios == compute_expected_ratios(fit_statsmodels(), {"sex[T.m]": 10 / 50})
    assert f"sex per 10 {SURVEY['left'].sum()} / 400" in " ".join(result.messages.split())


def test_saved_analysis_keeps_the_amounts(tmp_path):
    run_fit(tmp_path, SURVEY, "--per age 5", output="saved.json")
    assert fit_odds_ratios(tmp_path, "--like saved.json")["age"]["per"] == 5


def test_overflowing_ratio_is_null(tmp_path):
    assert fit_odds_ratios(tmp_path, "--per age 1e9")["age"]["adjusted"] == [None, None, None]


def test_each_level_has_its_events_and_cases():
    expected = SURVEY.groupby("plan")["left"].agg(["sum", "count"])
    assert [list(row.counts) for row in compare_features()["plan"]] == expected.to_numpy().tolist()


def test_two_valued_number_compares_its_two_groups():
    table = SURVEY.assign(sex=SURVEY["sex"].map({"f": 20, "m": 70}))
    _, men = compare_features(table, label="left")["sex"]
    assert men.adjusted.ratios == compute_expected_ratios(fit_statsmodels(), {"sex[T.m]": 1})


def test_crude_fit_uses_only_the_complete_rows():
    table = SURVEY.assign(spend=SURVEY["spend"].mask(SURVEY.index % 9 == 0))
    (age,) = compare_features(table)["age"]
    assert age.crude.ratios == compute_expected_ratios(fit_statsmodels("age", table.dropna()), {"age": 10})


def test_crude_fit_uses_only_the_training_rows():
    config = ModelConfig(holdout_fraction=0.3)
    training_rows = SURVEY[build_problem(read_dataset(SURVEY), config).holdout_counts == 0]
    (age,) = compare_features(model_config=config)["age"]
    assert age.crude.ratios == compute_expected_ratios(fit_statsmodels("age", training_rows), {"age": 10})


def test_grouped_rows_count_their_cases():
    grouped = SURVEY.groupby(["plan", "sex", "left"]).size().reset_index(name="n")
    _, men = compare_features(grouped, label="left", count="n")["sex"]
    assert men.counts == (SURVEY.query("sex == 'm'")["left"].sum(), sum(SURVEY["sex"] == "m"))
    assert men.crude.ratios == compute_expected_ratios(fit_statsmodels("sex"), {"sex[T.m]": 1})


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_sampling_weights_give_robust_crude_intervals():
    weights = 1 + SURVEY.index % 4 / 2
    expected = fit_statsmodels("age", var_weights=weights).model.fit(cov_type="HC0", tol=1e-13)
    (age,) = compare_features(SURVEY.assign(w=weights), label="left", weight="w")["age"]
    assert age.crude.ratios == compute_expected_ratios(expected, {"age": 10})


@pytest.mark.slow
def test_firths_crude_ratio_has_the_profile_interval():
    inputs = encode_inputs(SEPARATED_SURVEY[["plan", "left"]])
    fit = FirthLogisticRegression(max_iter=200, gtol=1e-7, xtol=1e-7).fit(inputs, SEPARATED_SURVEY["left"])
    expected = np.exp([fit.coef_[2], *fit.conf_int(method="pl", max_iter=200, tol=1e-8)[2]])
    *_, trial = compare_features(SEPARATED_SURVEY, ModelConfig(firth=True))["plan"]
    assert trial.crude.ratios == approx(expected, rel=1e-5)


class TestPenalisedModelOfSeparatedRows:
    @pytest.fixture(scope="class")
    @classmethod
    def parameters(cls, tmp_path_factory):
        return run_fit(tmp_path_factory.mktemp("fit"), SEPARATED_SURVEY, "--statistics --l2 1").parameters

    def test_adjusted_ratio_has_no_interval(self, parameters):
        expected = [approx(np.exp(10 * parameters["w"][0])), None, None]
        assert parameters["statistics"]["odds_ratios"]["age"]["adjusted"] == expected

    def test_crude_ratio_has_no_penalty(self, parameters):
        expected = compute_expected_ratios(fit_statsmodels("age", SEPARATED_SURVEY), {"age": 10})
        assert parameters["statistics"]["odds_ratios"]["age"]["crude"] == expected

    def test_separated_crude_ratio_is_withheld_with_the_reason(self, parameters):
        assert parameters["statistics"]["odds_ratios"]["plan=trial"]["crude"] is None
        assert "no crude ratio for “plan”. On its own it separates" in " ".join(parameters["withheld"])


def test_interacting_feature_has_no_single_adjusted_ratio(tmp_path):
    parameters = run_fit(tmp_path, SURVEY, "--statistics --interaction age sex").parameters
    assert parameters["statistics"]["odds_ratios"]["age"]["adjusted"] is None
    assert "no single adjusted ratio for “age” and “sex”" in " ".join(parameters["withheld"])


def test_interacting_feature_has_a_ratio_at_each_level_of_the_other():
    fit = fit_statsmodels(f"{ALL_TERMS} + age:sex")
    _, women, men = compare_features(interaction=(("age", "sex"),))["age"]
    assert women.adjusted.ratios == compute_expected_ratios(fit, {"age": 10})
    assert men.adjusted.ratios == compute_expected_ratios(fit, {"age": 10, "age:sex[T.m]": 10})


def test_interaction_with_an_empty_combination_has_no_conditional_ratios():
    table = SURVEY.query("plan != 'basic' or sex != 'm'")
    assert not any(row.adjusted for row in compare_features(table, interaction=(("plan", "sex"),))["plan"])


@pytest.mark.parametrize(("kind", "terms"), [("crude", "age"), ("adjusted", ALL_TERMS)])
def test_feature_with_powers_compares_typical_values(kind, terms):
    _, median, high = compare_features(power=(("age", "2"),))["age"]
    start, end = float(median.label), float(high.label)
    contrast = {"age": end - start, "I(age ** 2)": end**2 - start**2}
    assert getattr(high, kind).ratios == compute_expected_ratios(fit_statsmodels(f"{terms} + I(age**2)"), contrast)


def test_dropped_term_has_only_a_crude_ratio():
    (months,) = compare_features(SURVEY.assign(months=12 * SURVEY["age"]), label="left", as_is=True)["months"]
    assert months.adjusted is None
    assert months.crude.ratios == compute_expected_ratios(fit_statsmodels("age"), {"age": 100 / 12})


def test_note_names_the_feature_that_absorbs_a_dropped_term(tmp_path):
    output = run_fit(tmp_path, SURVEY.assign(months=12 * SURVEY["age"]), "--statistics --label left --as-is")
    assert "leaves out “months”, which other terms determine. The adjusted ratios of “age” " in output.messages


class TestCategoryThatDeterminesAnotherFeature:
    """Exactly the customers on the plan "basic" have no contract, so one term of “plan” is dropped."""

    TABLE = SURVEY.assign(contract=np.where(SURVEY["plan"] == "basic", "no", "yes"))[["contract", *SURVEY]]

    def test_level_is_not_compared_with_a_dropped_level(self, tmp_path):
        parameters = run_fit(tmp_path, self.TABLE, "--statistics --label left --as-is").parameters
        assert parameters["statistics"]["odds_ratios"]["plan=plus"]["adjusted"] is None
        assert "It then cannot compare “plan=plus” with the reference level." in parameters["withheld"]

    def test_level_keeps_a_ratio_that_the_data_determines(self, tmp_path):
        ratios = fit_odds_ratios(tmp_path, "--label left --as-is --reference plan plus", self.TABLE)["plan=top"]
        assert ratios["adjusted"] == compute_expected_ratios(fit_statsmodels(), {"plan[T.top]": 1, "plan[T.plus]": -1})


def test_level_without_training_rows_is_not_the_reference():
    table = SURVEY.assign(plan=SURVEY["plan"].mask(SURVEY.index < 2, "annual"))
    problem = build_problem(read_dataset(table), ModelConfig(), (SURVEY.index < 2).astype(float))
    basic, _, top = compute_odds_ratios(problem, compute_inference(problem))[2].comparisons
    assert top.is_reference
    assert basic.adjusted.ratios == compute_expected_ratios(fit_statsmodels(table=SURVEY[2:]), {"plan[T.top]": -1})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((1.931, 1.562, 2.388), "1.93 (1.56 to 2.39)"),
        ((1.0021, 1.0008, 1.0034), "1.002 (1.001 to 1.003)"),
        ((14.26, 0.0312, 6517), "14.3 (0.031 to 6,520)"),
        ((1.0004, np.nan, np.nan), "1.0004"),
        ((np.inf, 0, np.inf), "over 1e308 (under 1e−308 to over 1e308)"),
    ],
)
def test_ratio_is_written_with_enough_digits(values, expected):
    assert format_ratio_with_interval(*values) == expected


def test_ambiguous_amount_is_refused_with_both_values(tmp_path):
    assert "ambiguous comma (1000 or 1)" in run_failing_fit(tmp_path, SURVEY, "--per age 1,000")
