"""The checks that work from evidence. Each answer must give the model that statsmodels fits to the clean table."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from logreg_core import fit_exact
from logreg_lab.config.setting import apply_changes
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.errors import AmbiguousInputError
from logreg_lab.readers.reader import read_table
from tests.data.ambiguous_tables import fit_reference_theta
from tests.data.helpers import make_table_with_column, summarize_source
from tests.helpers import make_patients, read_dataset, to_bytes


def simulate_table(row_count=400):
    """Return a table of two numeric features with meaningless names, and a label y from a logistic model."""
    rng = np.random.default_rng(0)
    wug, dax = rng.normal(170, 9, row_count).round(1), rng.uniform(5, 50, row_count).round(1)
    y = rng.random(row_count) < expit((wug - 170) / 6 + (dax - 25) / 15)
    return pd.DataFrame({"wug": wug, "dax": dax, "y": y.astype(int)})


CLEAN = simulate_table()


def answer_first(source, message, **config):
    """Return the dataset after the first answer to the question that matches `message`."""
    table, config = read_table(to_bytes(source)), ColumnConfig(**config)
    with pytest.raises(AmbiguousInputError, match=message) as caught:
        build_dataset(table, config)
    return build_dataset(table, apply_changes(config, caught.value.fixes[0].changes))


def assert_fits_like(dataset, clean):
    """Assert that the exact fit of `dataset` equals statsmodels' fit of the table `clean`."""
    np.testing.assert_allclose(
        fit_exact(dataset.X, dataset.y, weights=dataset.weights).theta, fit_reference_theta(clean), 1e-6
    )


@pytest.mark.parametrize(
    ("step", "corrupt"),
    [
        (20, lambda values: 12345),
        (20, lambda values: -42),
        (400, lambda values: 10 * values),
        (10, lambda values: 10 * values),
        (10, lambda values: values / 100),
        (3, lambda values: values / 100),
    ],
    ids=["code", "negative code", "typo", "smaller unit", "larger unit", "two scales"],
)
def test_detached_values_that_move_a_weight_are_asked_about(step, corrupt):
    is_corrupt = CLEAN.index % step == CLEAN["y"].idxmin() % step
    table = CLEAN.assign(wug=CLEAN["wug"].mask(is_corrupt, corrupt(CLEAN["wug"])))
    assert_fits_like(answer_first(table, "“wug” has .* far from its other values"), CLEAN[~is_corrupt])


def test_a_tenfold_error_behind_a_narrow_gap_is_asked_about():
    is_corrupt = (CLEAN.index % 8 == 0) & (CLEAN["dax"] > 7)
    table = CLEAN.assign(dax=CLEAN["dax"].mask(is_corrupt, 10 * CLEAN["dax"]))
    assert_fits_like(answer_first(table, "“dax” has .* far from its other values"), CLEAN[~is_corrupt])


def test_a_detached_value_is_found_outside_the_sample_of_a_long_table():
    table = simulate_table(30_000)
    table.loc[table["y"][7_000:].idxmin(), "wug"] = 170_500
    assert answer_first(table, "“170500.0” \\(1 row\\)").rows_dropped == 1


def test_a_detached_value_that_moves_no_weight_is_used():
    table = CLEAN.copy()
    table.loc[table["y"].idxmax(), "wug"] = 1700  # a positive row stays positive
    assert read_dataset(table).X[:, 0].max() == 1700


def test_a_question_that_was_turned_off_appears_in_the_summary():
    table = make_patients().assign(age=lambda frame: frame["age"].mask(frame.index % 10 == 0, 999))
    assert "You chose to skip this question: “age” has “999” (12 rows)" in summarize_source(table, as_is=True)


def test_a_missing_code_that_matches_nothing_is_reported():
    assert "No cell in “age” matches “999”" in summarize_source(make_patients(), missing=(("age", "999"),))


GROUPS = pd.DataFrame(
    {"site": [*"AABBCC"], "arm": ["p", "q"] * 3, "n": [126, 106, 86, 89, 82, 86], "k": [32, 40, 24, 24, 27, 25]}
)
EVENTS = {"label": "k", "trials": "n"}


def add_totals(table, *keys):
    """Append the totals within `keys`, with a meaningless word in the other categorical columns."""
    groups = table.assign(all=0).groupby(["all", *keys], as_index=False)[table.select_dtypes("number").columns].sum()
    return pd.concat([table, groups.drop(columns="all")]).fillna("yhteensä")


@pytest.mark.parametrize("keys", [(), ("site",), ("arm",)], ids=str)
def test_total_rows_are_found_under_an_unknown_heading(keys):
    dataset = answer_first(add_totals(GROUPS, *keys), "“yhteensä”.* the sum of other rows", **EVENTS)
    assert dataset.count_cases() == GROUPS["n"].sum()


def test_total_rows_are_found_in_a_table_of_counts():
    counts = pd.concat([GROUPS.assign(y="yes", n=GROUPS["k"]), GROUPS.assign(y="no", n=GROUPS["n"] - GROUPS["k"])])
    table = add_totals(counts.drop(columns="k"), "site", "y")
    assert answer_first(table, "the sum of other rows", label="y", count="n").count_cases() == GROUPS["n"].sum()


def test_running_subtotals_are_found_under_their_own_names():
    text = "city,n,k\nAa,50,9\nAb,70,12\nNorr,120,21\nBa,40,15\nBb,30,8\nBc,25,6\nSyd,95,29\n"
    assert answer_first(text, "“Norr”.*“Syd”", **EVENTS).count_cases() == 215


def test_one_dash_among_event_counts_may_be_zero():
    table = GROUPS.assign(k=GROUPS["k"].astype(object).mask(GROUPS.index == 2, "-"))
    assert answer_first(table, "Does it mean zero", **EVENTS).count_cases() == GROUPS["n"].sum()


def test_event_count_written_as_a_limit_is_asked_about():
    table = GROUPS.assign(k=GROUPS["k"].astype(object).mask(GROUPS.index == 2, "<5"))
    assert answer_first(table, "has limits", **EVENTS).count_cases(1) == GROUPS["k"].sum() - 24 + 5


def test_treating_a_detached_limit_as_missing_drops_its_rows():
    table = CLEAN.assign(wug=CLEAN["wug"].astype(object).mask(CLEAN.index % 20 == 0, "<40"))
    assert answer_first(table, "far from its other values", limit=(("wug", "half"),)).rows_dropped == 20


def test_the_question_about_mixed_units_names_the_plain_numbers():
    with pytest.raises(AmbiguousInputError, match="Its 40 plain numbers will be read in that unit"):
        read_dataset(make_table_with_column(["70 kg", "150 lb", "80"]))


def test_level_called_average_is_not_dropped_as_a_summary():
    text = "rating,n,k\nGood,180,20\nPoor,150,61\nExcellent,170,9\nAverage,200,43\n"
    assert read_dataset(text, **EVENTS).count_cases() == 700


def test_groups_with_equal_counts_are_not_totals():
    assert read_dataset(GROUPS.assign(n=50, k=[9, 9, 12, 12, 30, 30]), **EVENTS).count_cases() == 300


@pytest.mark.parametrize("total", [False, True])
def test_a_two_by_two_table_is_offered_as_counts(total):
    table = pd.DataFrame({"": ["exposed", "spared"], "ill": [30, 10], "well": [70, 90]})
    dataset = answer_first(table.assign(both=100) if total else table, "group of cases")
    assert fit_exact(dataset.X, dataset.y, weights=dataset.weights).w == pytest.approx([np.log(10 / 90 * 70 / 30)])


def test_counts_beside_their_ratio_are_offered_as_events():
    table = pd.DataFrame({"load": [4, 8, 12, 16, 20], "wug": [31, 60, 46, 32, 30], "dax": [3, 8, 16, 9, 17]})
    dataset = answer_first(table.assign(fep=(table["dax"] / table["wug"]).round(3)), "group of cases")
    assert (dataset.names, dataset.count_cases(1), dataset.count_cases()) == (["load"], 53, 199)


SCORES = CLEAN[["wug", "dax"]] @ fit_reference_theta(CLEAN)[:2] + fit_reference_theta(CLEAN)[2]


@pytest.mark.parametrize(
    "columns",
    [
        {"fep": expit(SCORES).round(5)},
        {"fep": (100 * expit(SCORES)).round(1)},
        {"fep": SCORES.round(4)},
        {"fep": expit(SCORES), "zav": np.where(SCORES > 0, "up", "down")},
        {"fep": 2500 + np.where(CLEAN["y"], -1, 1) * np.linspace(1, 900, 400).round()},
    ],
    ids=["probability", "percentage", "score", "probability and prediction", "source of the label"],
)
def test_the_first_answer_about_a_computed_column_excludes_it(columns):
    assert_fits_like(answer_first(CLEAN.assign(**columns), "“fep”.*computed from", label="y"), CLEAN)


@pytest.mark.parametrize("column", [(CLEAN["wug"] / 2.54).round(2), (CLEAN["dax"] / CLEAN["wug"]).round(3)])
def test_a_conversion_or_a_ratio_is_an_ordinary_feature(column):
    assert read_dataset(CLEAN.assign(fep=column), label="y").names == ["wug", "dax", "fep"]


@pytest.mark.parametrize("dash", ["-", " -   ", "$ -", "–"])
@pytest.mark.parametrize("step", [3, 4 / 3])
def test_a_dash_among_amounts_may_be_zero(dash, step):
    is_zero = CLEAN.index % step < 1 if step > 2 else CLEAN.index % 4 > 0
    table = CLEAN.assign(dax=CLEAN["dax"].astype(object).mask(is_zero, dash))
    assert_fits_like(answer_first(table, "Does it mean zero"), CLEAN.assign(dax=CLEAN["dax"].mask(is_zero, 0)))


def test_a_few_dashes_far_from_zero_are_missing():
    assert read_dataset(CLEAN.assign(wug=CLEAN["wug"].astype(object).mask(CLEAN.index < 9, "-"))).rows_dropped == 9


def test_a_dash_among_plus_grades_is_the_lowest_grade():
    assert read_dataset(make_table_with_column(["-", "1+", "2+", "3+"])).features[1].levels == ("-", "1+", "2+", "3+")


def test_many_dashes_among_words_may_be_a_level():
    dataset = answer_first(make_table_with_column(["-", "lievä", "vaikea"]), "Does it mean “none”")
    assert (dataset.features[1].levels, dataset.rows_dropped) == (("-", "lievä", "vaikea"), 0)


@pytest.mark.parametrize("code", ["999", "-1", "42"])
def test_a_number_among_words_is_asked_about(code):
    dataset = answer_first(
        make_table_with_column([*["etelä", "itä", "länsi"] * 3, code]), f"“{code}” \\(12 rows\\) among words"
    )
    assert dataset.features[1].levels == ("etelä", "itä", "länsi")


def test_plain_numbers_among_a_majority_of_units_are_asked_about():
    table = make_table_with_column(["6 months", "9 months", "3", "18 months", "2"], "age_years")
    assert answer_first(table, "Which unit are the plain numbers in").X[:5, 1] == pytest.approx([0.5, 0.75, 3, 1.5, 2])


def test_plain_numbers_among_percentages_are_asked_about():
    table = make_table_with_column(["35%", "60%", "45", "0"])
    assert answer_first(table, "Which unit are the plain numbers in").X[:4, 1].tolist() == [0.35, 0.6, 0.45, 0]
