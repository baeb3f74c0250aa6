"""The checks on a model that `--statistics` writes and prints, against statsmodels and plain loops."""

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthLogisticRegression
from pytest import approx
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint

from logreg_core.sampling import assign_folds
from tests.analysis.commands import run_fit
from tests.analysis.oracles import compute_delong_interval, compute_slope_interval
from tests.analysis.survey import ALL_TERMS, SURVEY, compute_deviance_difference, encode_inputs, fit_statsmodels

pytestmark = pytest.mark.filterwarnings("ignore:cov_type not fully supported")

Y = SURVEY["left"].to_numpy()
AGE_POWERS = "I((age / 50) ** 2) + I((age / 50) ** 3)"
SAMPLING_WEIGHTS = np.random.default_rng(1).uniform(0.5, 3, len(SURVEY)).round(2)
FIRST_DATA_LINE = 2


def compute_statistics(directory, table, flags=""):
    return run_fit(directory, table, f"--label left --statistics {flags}").parameters["statistics"]


def simulate_table(row_count, compute_z, feature_count=1, seed=0):
    """Return standard normal features, and a label whose log-odds are `compute_z` of the first feature."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(row_count, feature_count)).round(3)).add_prefix("x")
    return table.assign(left=(rng.random(row_count) < expit(compute_z(table["x0"]))).astype(int))


@pytest.fixture(scope="module")
def statistics(tmp_path_factory):
    return compute_statistics(tmp_path_factory.mktemp("survey"), SURVEY)


@pytest.fixture(scope="module")
def weighted_output(tmp_path_factory):
    return run_fit(
        tmp_path_factory.mktemp("weighted"), SURVEY.assign(w=SAMPLING_WEIGHTS), "--label left --statistics --weight w"
    )


def test_linearity_test_matches_statsmodels(statistics):
    expected = compute_deviance_difference(ALL_TERMS, f"{ALL_TERMS} + {AGE_POWERS}")
    assert statistics["linearity"]["age"] == approx({"chi2": expected, "df": 2, "p": np.exp(-expected / 2)})


def test_degrees_of_freedom_count_only_the_powers_that_can_be_added(tmp_path):
    table = SURVEY.assign(two=SURVEY.index % 2, three=SURVEY.index % 3 * 1.5)
    tests = compute_statistics(tmp_path, table, "--power age 2 --power spend 3 --as-is")["linearity"]
    assert {column: test["df"] for column, test in tests.items()} == {"age": 1, "spend": 0, "three": 1}


def test_cooks_distances_match_statsmodels(statistics):
    distances, _ = fit_statsmodels().get_influence().cooks_distance
    assert statistics["cooks_distance"] == approx(sorted(distances, reverse=True)[:5])


@pytest.mark.parametrize("removed_count", [1, 5])
def test_weights_without_influential_rows_match_a_refit(statistics, removed_count):
    rows = statistics["influential_rows"]
    refit = rows[0]["without"] if removed_count == 1 else statistics["without_influential_rows"]
    expected = fit_statsmodels(
        table=SURVEY.drop([row["line"] - FIRST_DATA_LINE for row in rows[:removed_count]])
    ).params
    assert [*refit["w"][:2], refit["b"]] == approx(list(expected[["age", "spend", "Intercept"]]))


def test_table_of_five_rows_has_no_refit_without_all_of_them(tmp_path):
    table = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5, 5.5], "left": [0, 1, 0, 1, 1]})
    assert compute_statistics(tmp_path, table)["without_influential_rows"] is None


def test_row_that_prevents_separation_is_named(tmp_path):
    table = pd.DataFrame({"x": np.arange(20) / 2, "left": [0] * 7 + [1] + [0] * 3 + [1] * 9})
    assert "The fit depends on line 9: without it" in run_fit(tmp_path, table, "--statistics").messages


def test_weight_that_only_the_removed_rows_determine_is_withheld(tmp_path):
    table = SURVEY.assign(rare=SURVEY.index.isin([Y.argmin(), Y.argmax()]).astype(int))
    assert compute_statistics(tmp_path, table, "--as-is")["without_influential_rows"] is None


@pytest.mark.parametrize("key", ["cooks_distance", "auc", "events_per_parameter"])
def test_counts_give_the_figures_of_their_cases(tmp_path, key):
    cases = SURVEY[["plan", "sex", "left"]]
    counts = cases.value_counts().rename("n").reset_index()
    assert compute_statistics(tmp_path, counts, "--count n")[key] == approx(compute_statistics(tmp_path, cases)[key])


def test_auc_interval_matches_delongs_formula_with_ties(tmp_path):
    expected = compute_delong_interval(fit_statsmodels("plan + sex").predict(), Y)
    assert compute_statistics(tmp_path, SURVEY[["plan", "sex", "left"]])["auc"] == approx(expected)


def test_calibration_slope_is_cross_validated(statistics):
    fold_indices, z = assign_folds(Y.astype(float), 5, 0), np.empty(len(Y))
    for is_held_out in (fold_indices == fold for fold in range(5)):
        z[is_held_out] = logit(fit_statsmodels(table=SURVEY[~is_held_out]).predict(SURVEY[is_held_out]))
    assert statistics["calibration"]["slope"] == approx(compute_slope_interval(z, Y))


def test_calibration_groups_have_wilson_intervals(statistics):
    observed, low, high = np.transpose(statistics["calibration"]["observed"])
    counts = np.array(statistics["calibration"]["cases"])
    assert np.array([low, high]) == approx(np.array(proportion_confint(observed * counts, counts, method="wilson")))


def test_events_per_parameter_counts_the_rarer_class_and_not_the_bias(statistics):
    assert statistics["events_per_parameter"] == approx(min(Y.sum(), len(Y) - Y.sum()) / 5)


def test_sampling_weights_give_a_robust_linearity_test(weighted_output):
    model = fit_statsmodels(f"{ALL_TERMS} + {AGE_POWERS}", var_weights=SAMPLING_WEIGHTS).model
    expected = model.fit(cov_type="HC0", tol=1e-13).wald_test(np.eye(8)[-2:], scalar=True).statistic
    assert weighted_output.parameters["statistics"]["linearity"]["age"]["chi2"] == approx(expected)


def test_sampling_weights_scale_the_terms_of_the_auc_variance(weighted_output):
    expected = compute_delong_interval(fit_statsmodels(var_weights=SAMPLING_WEIGHTS).predict(), Y, SAMPLING_WEIGHTS)
    assert weighted_output.parameters["statistics"]["auc"] == approx(expected)


def test_sampling_weights_withhold_cooks_distance_with_the_reason(weighted_output):
    assert "No Cook's distances. Cook's distance needs counts" in " ".join(weighted_output.parameters["withheld"])


@pytest.mark.slow
def test_firths_fit_gets_the_penalised_likelihood_ratio_test(tmp_path):
    table = SURVEY[["age", "sex", "left"]]
    inputs = encode_inputs(table).assign(age=lambda rows: rows["age"] / 50 - 1)
    inputs = inputs.assign(square=inputs["age"] ** 2, cube=inputs["age"] ** 3)
    expected = FirthLogisticRegression(max_iter=200, gtol=1e-8, xtol=1e-8).fit(inputs, Y).lrt().lrt_pvalues_[3]
    test = compute_statistics(tmp_path, table, "--solver firth --power age 2")["linearity"]["age"]
    assert test["p"] == approx(expected, rel=1e-5)


def test_curved_effect_is_named(tmp_path):
    messages = run_fit(tmp_path, simulate_table(400, lambda x: x**2 - 1, feature_count=3), "--statistics").messages
    assert "The effect of “x0” curves more than the model allows" in messages


def test_smallest_of_many_p_values_is_not_reported_as_a_curve(tmp_path):
    parameters, messages = run_fit(tmp_path, simulate_table(600, lambda x: x, feature_count=30, seed=1), "--statistics")
    assert min(test["p"] for test in parameters["statistics"]["linearity"].values()) < 0.05
    assert "no clear evidence that the model misses a curve" in messages


def test_significant_but_small_curve_is_called_slight(tmp_path):
    counts = [{"x": x, "left": round(1e6 * expit(0.5 * x + 0.01 * x**2)), "n": 10**6} for x in range(-3, 4)]
    assert (
        "a slight curve for “x”"
        in run_fit(tmp_path, pd.DataFrame(counts), "--label left --trials n --statistics").messages
    )


def test_overfitted_model_is_called_too_extreme(tmp_path):
    messages = run_fit(tmp_path, simulate_table(150, lambda x: x, feature_count=25), "--statistics").messages
    assert "the probabilities are too extreme" in messages


def test_auc_of_a_model_of_noise_is_not_called_better_than_guessing(tmp_path):
    messages = run_fit(tmp_path, simulate_table(150, lambda x: 0 * x, feature_count=25), "--statistics").messages
    assert "not clearly better than guessing" in messages
