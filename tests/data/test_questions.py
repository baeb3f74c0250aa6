"""When the import raises a question, and which answers it offers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import datasets

from logreg_lab.data.config import ColumnConfig
from logreg_lab.errors import AmbiguousInputError, InputError
from tests.data.ambiguous_tables import COUNTS, DOSES, IS_SELECTED, PLAIN, QUESTIONS
from tests.data.helpers import catch_question
from tests.helpers import make_patients, read_dataset


@pytest.mark.parametrize("name", [name for name in QUESTIONS if name not in ("grades", "label", "trials", "failures")])
def test_as_is_raises_no_question(name):
    table = QUESTIONS[name][0]
    assert len(read_dataset(table, as_is=True).features) == table.shape[1] - 1


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (PLAIN["age"].mask(IS_SELECTED, -9), ["-9"]),
        (PLAIN["age"].mask(IS_SELECTED, -1), ["-1"]),
        (PLAIN["age"].mask(IS_SELECTED, 9999.0), ["9999"]),
        ((PLAIN["size"] - 3).mask(IS_SELECTED, -999), ["-999"]),
        (PLAIN["age"].mask(IS_SELECTED, 999).mask(np.roll(IS_SELECTED, 3), 998), ["998", "999"]),
        ((PLAIN["age"] % 5 + 1).mask(IS_SELECTED, 9), ["9"]),
        ((PLAIN["age"] % 11).mask(IS_SELECTED, 77).mask(np.roll(IS_SELECTED, 3), 88), ["77", "88"]),
        ((PLAIN["age"] % 2 + 1).mask(IS_SELECTED, 9).mask(np.roll(IS_SELECTED, 3), 7), ["7", "9"]),
        (PLAIN["age"].mask(IS_SELECTED, 99), ["99"]),
        ((2025 - PLAIN["age"]).mask(IS_SELECTED, 0), ["0"]),
        (PLAIN["size"].mask(IS_SELECTED, 99.9), ["99.9"]),
        (PLAIN["age"].mask(PLAIN.index == 5, 999), ["999"]),
    ],
)
def test_common_missing_value_codes_raise_a_question(values, codes):
    assert catch_question(PLAIN.assign(age=values)).fixes[0].changes == {
        ColumnConfig.missing: tuple(("age", c) for c in codes)
    }


@pytest.mark.slow
def test_ordinary_zeros_and_skewed_values_rarely_raise_a_question():
    questions = []
    for seed in range(75):
        rng, m = np.random.default_rng(seed), int(np.random.default_rng(seed).choice([30, 120, 2500]))
        columns = {
            "visits": rng.poisson(rng.uniform(0.3, 4), m),
            "income": rng.lognormal(rng.uniform(2, 9), 1.2, m).round(),
            "claims": np.where(rng.random(m) < 0.8, 0, rng.exponential(300, m).round()),
            "age": rng.integers(18, 100, m),
            "change": rng.integers(-9, 10, m),
            "weight": rng.normal(70, 12, m).round(),
            "count": rng.poisson(6, m),
            "cell count": rng.poisson(200, m),
            "n": rng.integers(1, 40, m),
            "smoker": rng.integers(0, 2, m),
        }
        table = pd.DataFrame(columns).assign(y=rng.permutation(np.arange(m) % 2))
        try:
            assert len(read_dataset(table).y) == m, seed
        except AmbiguousInputError as question:
            questions.append(str(question))
    assert len(questions) <= 0.08 * 75
    assert all("more than a standard error" in question for question in questions)


IS_MALIGNANT = PLAIN["diagnosis"] == "malignant"


def test_separating_measurement_is_not_label_leakage():
    assert read_dataset(PLAIN.assign(marker=PLAIN["size"] + 10 * IS_MALIGNANT)).names[-1] == "marker"


def test_amount_that_is_zero_for_one_class_is_label_leakage():
    assert "“fee” gives away" in str(catch_question(PLAIN.assign(fee=PLAIN["size"] * 100 * IS_MALIGNANT)))


def test_near_copy_of_the_label_is_label_leakage():
    assert "in 119 of the 120" in str(
        catch_question(PLAIN.assign(treated=IS_MALIGNANT ^ (PLAIN.index == 7)), label="diagnosis")
    )


@pytest.mark.parametrize("name", ["n", "Freq", "number of cases", "responses", "wt"])
def test_count_column_is_detected_under_any_name(name):
    table = COUNTS.rename(columns={"freq": name})
    for config in ({}, {"features": ("dose",)}):
        assert catch_question(table, **config).fixes[0].changes == {ColumnConfig.count: name}


def test_grouped_counts_take_priority_over_a_binary_column():
    table = pd.concat([DOSES.assign(sex="f"), DOSES.assign(sex="m")])[["sex", "dose", "killed", "n"]]
    assert catch_question(table).fixes[0].changes == {ColumnConfig.label: "killed", ColumnConfig.trials: "n"}


def test_adjacent_event_and_trial_columns_are_detected_without_known_names():
    table = pd.concat([DOSES.assign(arm="a"), DOSES.assign(arm="b")]).rename(columns={"n": "shown", "killed": "sold"})
    for config in ({}, {"label": "sold"}):
        question = catch_question(table[["arm", "dose", "shown", "sold"]], **config)
        assert question.fixes[0].changes == {ColumnConfig.label: "sold", ColumnConfig.trials: "shown"}


@pytest.mark.parametrize(
    "share", [(DOSES["killed"] / DOSES["n"]).round(2), (100 * DOSES["killed"] / DOSES["n"]).round(1)]
)
def test_proportion_is_converted_to_event_counts(share):
    table = DOSES.assign(killed=share).rename(columns={"killed": "part"})
    assert [answer.description for answer in catch_question(table).fixes] == [
        "“part” out of “n”",
        "No, each row is one case",
    ]
    dataset = read_dataset(table, label="part", trials="n")
    assert list(dataset.weights[dataset.y == 1]) == list(DOSES["killed"][1:])


def test_columns_derived_from_event_counts_are_excluded():
    table = DOSES.assign(alive=DOSES["n"] - DOSES["killed"], pct=(100 * DOSES["killed"] / DOSES["n"]).round())
    table = table.assign(survival=(table["alive"] / table["n"]).round(2))
    assert read_dataset(table, label="killed", trials="n").names == ["dose"]
    assert read_dataset(table, label="killed", failures="alive").names == ["dose"]


def test_columns_derived_from_the_count_column_are_excluded():
    table = COUNTS.assign(percent=(100 * COUNTS["freq"] / 224).round(2), running=COUNTS["freq"].cumsum())
    assert catch_question(table).fixes[0].changes == {ColumnConfig.count: "freq"}
    assert read_dataset(table, count="freq").names == ["dose"]


def test_second_weight_column_is_excluded():
    weighted = PLAIN.assign(dweight=1 + IS_SELECTED, wt_wave2=0.5 + np.arange(120) / 120)
    assert read_dataset(weighted, weight="dweight").names == ["size", "age"]


def test_pivot_table_totals_are_not_counted():
    text = "Row Labels,No,Yes,Grand Total\neast,30,12,42\nnorth,25,20,45\nwest,40,28,68\nGrand Total,95,60,155\n"
    dataset = read_dataset(text, label="Yes", failures="No")
    assert (dataset.count_cases(), dataset.names) == (155, ["Row Labels=north", "Row Labels=west"])


def test_grouped_data_keeps_a_category_with_one_level_per_row():
    table = DOSES.assign(dose=list("abcdef"))
    assert len(read_dataset(table, label="killed", trials="n").names) == 5


@pytest.mark.parametrize(
    ("table", "config", "message"),
    [
        (DOSES.assign(n=20), {"label": "killed", "trials": "n"}, "Line 6 has “39” in “killed”, which is more than"),
        (DOSES, {"trials": "n"}, "the column that counts the events"),
        (DOSES.assign(killed=0), {"label": "killed", "trials": "n"}, "Two classes"),
        (COUNTS.assign(freq=-COUNTS["freq"]), {"count": "freq"}, "Line 2 has “-40” in “freq”, which cannot be below 0"),
        (COUNTS.assign(freq=COUNTS["freq"] / 3), {"count": "freq"}, "a count is a whole number"),
        (COUNTS.assign(freq=1e15), {"count": "freq"}, "past the limit"),
        (COUNTS, {"count": "freq", "weight": "dose"}, "Only one column"),
        (COUNTS, {"count": "freq", "features": ("freq",)}, "both a feature and the count"),
        (COUNTS, {"count": "y", "label": "y"}, "both the label and count"),
        (make_patients(), {"reference": (("clinic", "south"),)}, "no level “south”"),
        (make_patients(), {"missing": (("height", "9"),)}, "no column “height”"),
        (make_patients(), {"limit": (("size", "zero"),)}, "“limit”, “half” or “drop”"),
    ],
)
def test_invalid_grouping_or_level_config_is_explained(table, config, message):
    with pytest.raises(InputError, match=message):
        read_dataset(table, **config)


def generate_library_datasets():
    """Yield the name, features and first outcome of each dataset that ships with scikit-learn or statsmodels."""
    for name in ("iris", "wine", "breast_cancer", "diabetes", "digits", "linnerud"):
        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        yield name, bunch.data, pd.DataFrame(bunch.target).iloc[:, 0]
    for name, module in vars(sm.datasets).items():
        if hasattr(module, "load_pandas"):
            loaded = module.load_pandas()
            numbers = loaded.data.select_dtypes("number")
            outcome = pd.DataFrame(getattr(loaded, "endog", numbers)).select_dtypes("number").iloc[:, 0]
            if len(feature_names := loaded.data.drop(columns=outcome.name, errors="ignore").columns):
                yield name, loaded.data[feature_names], outcome


@pytest.mark.slow
def test_the_datasets_that_libraries_ship_rarely_raise_a_question():
    questions, fitted_count = {}, 0
    for name, features, outcome in generate_library_datasets():
        is_high = outcome > outcome.median() if (outcome > outcome.median()).any() else outcome == outcome.max()
        try:
            fitted_count += bool(read_dataset(features.assign(high=is_high.to_numpy(int)), label="high").features)
        except AmbiguousInputError as question:
            questions[name] = str(question)
        except InputError:  # only dates or names beside the outcome
            pass
    assert fitted_count >= 25
    assert len(questions) <= 0.08 * (fitted_count + len(questions)), questions
