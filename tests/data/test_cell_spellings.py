"""Columns as people type them give the model that the clean column gives."""

import numpy as np
import pandas as pd
import pytest

from logreg_lab.data.config import ColumnConfig
from tests.data.ambiguous_tables import fit_reference_theta
from tests.data.helpers import (
    catch_question,
    fit_category_model,
    fit_saved_model,
    get_scored_levels,
    make_table_with_column,
    summarize_source,
)
from tests.export.models import predict_probabilities
from tests.helpers import read_dataset
from tests.readers.files import write_workbook


def assert_fit_matches(typed, inputs, **config):
    """Assert that the saved model of `typed` matches statsmodels on "size" and `inputs`. NaN marks a dropped row."""
    clean = pd.DataFrame(np.column_stack([typed["size"], inputs])).assign(y=make_table_with_column([0])["diagnosis"])
    theta = fit_reference_theta(clean.dropna())
    model = fit_saved_model(typed, **config)
    np.testing.assert_allclose(model.theta, theta, rtol=1e-6)
    expected = 1 / (1 + np.exp(-clean.iloc[:, :-1].to_numpy() @ theta[:-1] - theta[-1]))
    np.testing.assert_allclose(predict_probabilities(model, typed), expected, rtol=1e-6)
    for row in range(4):  # alone, where no other cell can show what it means
        np.testing.assert_allclose(predict_probabilities(model, typed.iloc[[row]]), expected[[row]], rtol=1e-6)


def one_hot_encode(cells):
    """Return a 0/1 column for each level of `cells` but the first, with NaN in the rows that are missing."""
    return pd.get_dummies(cells, drop_first=True, dtype=float).mask(cells.isna())


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["NA", "EU", "APAC"]),
        ("x", ["NA", "Europe", "APAC"]),
        ("x", ["NA", "EMEA", "LATAM", None]),
        ("x", ["NA", "EU", "Other"]),
        ("x", ["na", "eu"]),
        ("Country", ["NA", "ZA", "DE", "NO"]),
    ],
    ids=str,
)
def test_na_region_code_is_not_missing(name, cells):
    frame = make_table_with_column(cells, name)
    assert_fit_matches(frame, one_hot_encode(frame[name]))
    assert "read “NA” as a code" in summarize_source(frame)


@pytest.mark.parametrize(
    "others",
    [
        *("east west", "M F", "YES NO", "SI NO", "LOW HIGH", "A B AB O", "AA AG GG", "II III IV", "EU non-EU"),
        *("Europe Asia Americas", "Europe Asia NorthAmerica", "Europe Asia USA", "AMER EMEA APAC", "Asian European"),
    ],
)
def test_na_among_words_is_missing(others):
    frame = make_table_with_column(["NA", *others.split()])
    assert read_dataset(frame).rows_dropped == (frame["x"] == "NA").sum()


def test_na_among_numbers_is_imputed_but_another_word_drops_its_row():
    dataset = read_dataset(make_table_with_column(["NA", "ND", *range(58)]), impute=True)
    assert (dataset.rows_dropped, dataset.filled.sum()) == (2, 2)


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("x", ["NY", "TX"]),
        ("region", ["Europe", "Asia"]),
        ("x", ["Western Europe", "Asia-Pacific", "Latin America", "Other"]),
    ],
    ids=str,
)
def test_na_among_other_codes_or_continents_is_asked_about(name, others):
    frame = make_table_with_column(["NA", *others], name)
    yes, no = (answer.changes for answer in catch_question(frame).fixes)
    assert_fit_matches(frame, one_hot_encode(frame[name].replace("NA", None)), missing=yes[ColumnConfig.missing])
    assert_fit_matches(frame, one_hot_encode(frame[name]), keep=no[ColumnConfig.keep])


def test_na_among_countries_is_asked_about_if_numbers_have_it_too():
    from_r = make_table_with_column(["NA", "ZA", "DE"], "country").assign(age=np.resize(["NA", *range(30, 59)], 120))
    assert "“country” has “NA” (40 rows) among codes like it" in str(catch_question(from_r))


TICKS = [["x", "X"], ["Yes"], ["✓", "✔️"], ["TRUE", "y"], ["1"], ["Selected"], ["yes", "yes", "x"]]


@pytest.mark.parametrize("ticks", TICKS, ids=str)
@pytest.mark.parametrize("empty", [["", " ", "", "-"] * 2, [""]], ids=["most", "some"])
def test_checkbox_column_is_boolean(ticks, empty):
    frame = make_table_with_column([*ticks, *empty])
    assert_fit_matches(frame, frame["x"].isin(ticks))
    assert "“x” was read as a tick box" in summarize_source(frame)


@pytest.mark.parametrize("ticks", TICKS, ids=str)
@pytest.mark.parametrize("common", [True, False])
def test_checkbox_column_can_be_the_label(ticks, common):
    frame = make_table_with_column([0])
    ticked = (frame["size"] < 5 if common else frame["size"] > 5).to_numpy()
    rows = [["size", "relapse"], *zip(frame["size"], np.where(ticked, np.resize(ticks, 120), None), strict=True)]
    for source in (write_workbook(rows), pd.DataFrame(rows[1:], columns=rows[0])):
        assert read_dataset(source).y.tolist() == ticked.tolist()


@pytest.mark.parametrize(
    "name", ["Diabetes", "has_diabetes", "Conditions - Diabetes", "Any of these? [Diabetes]", "Q3_1"]
)
@pytest.mark.parametrize("empty", [[""], [""] * 5], ids=["some", "most"])
def test_checkbox_may_hold_its_option_text(name, empty):
    frame = make_table_with_column(["Diabetes", *empty, "diabetes"], name)
    assert_fit_matches(frame, frame[name] != "")


def test_fully_checked_first_row_is_not_a_header():
    ticked = np.random.default_rng(0).random((80, 3)) < 0.6
    ticked[0] = True
    names = ["Cough", "Fever", "Admitted"]
    dataset = read_dataset(pd.DataFrame(np.where(ticked, names, ""), columns=names).rename_axis("id").to_csv())
    np.testing.assert_array_equal(np.column_stack([dataset.X, dataset.y]), ticked)


@pytest.mark.parametrize("name", ["sex (male/female)", "male or female"])
def test_column_whose_name_lists_alternatives_is_not_a_checkbox(name):
    assert name in read_dataset(make_table_with_column(["female", "female", ""], name)).left_out


@pytest.mark.parametrize("tick", ["x", "1"])
def test_sparse_checkbox_column_is_detected(tick):
    assert read_dataset(make_table_with_column([tick, *[""] * 19_999], m=60_000)).X[:, 1].sum() == 3


@pytest.mark.parametrize(("cell", "missing"), [("?", ()), ("NA", ()), ("unsure", (("x", "unsure"),))])
def test_missing_checkbox_cell_is_not_unchecked(cell, missing):
    frame = make_table_with_column(["x", "", cell, "", "x"])
    assert_fit_matches(frame, frame["x"].map({"x": 1, "": 0}), missing=missing)


@pytest.mark.parametrize("cells", [["Yes", "No", ""], ["✓", "x", ""], ["x", "y", ""], ["1", "0", ""]], ids=str)
def test_a_blank_beside_two_answers_is_missing(cells):
    assert read_dataset(make_table_with_column(cells)).rows_dropped == 40


@pytest.mark.parametrize("cells", [["x", *[""] * 119], ["", *["yes"] * 119], ["east", ""], ["yes", "NA"]])
def test_stray_cell_or_other_word_is_not_a_checkbox(cells):
    assert "x" in read_dataset(make_table_with_column(cells)).left_out


@pytest.mark.parametrize(
    ("female", "male", "others"),
    [
        (["F", "female"], ["M", "Male"], []),
        (["f"], ["m", "MALE"], []),
        (["Woman", "W", "F"], ["man", "M"], []),
        (["F", "Female"], ["M"], ["X", "prefer not to say"]),
    ],
    ids=str,
)
def test_spellings_of_each_sex_merge_into_one_level(female, male, others):
    frame = make_table_with_column([*female, *male, *others])
    clean = frame["x"].replace(female, "female").replace(male, "male").str.lower()
    assert_fit_matches(frame, one_hot_encode(clean))


@pytest.mark.parametrize(
    ("ones", "zeros"),
    [
        (["pos", "Positive"], ["NEG", "negative"]),
        (["+", "pos", "pos"], ["-", "neg", "neg"]),
        (["+ve"] * 3, ["-ve"]),
        (["M", "malignant"], ["B", "Benign"]),
        (["smoker"], ["non-smoker", "Non smoker", "nonsmoker", "non_smoker"]),
        (["sure"], ["don't know", "Don’t know", "dont know"]),
    ],
    ids=str,
)
def test_a_value_in_several_spellings_is_one_level_or_class(ones, zeros):
    frame = make_table_with_column([*ones, *zeros])
    assert_fit_matches(frame, frame["x"].isin(ones), label="diagnosis", reference=(("x", zeros[0]),))
    assert read_dataset(frame, label="x", negative=(zeros[0],)).y.tolist() == frame["x"].isin(ones).tolist()


def test_dash_without_a_plus_level_is_missing():
    frame = make_table_with_column(["pos", "-", "neg", "positive"])
    assert_fit_matches(frame, frame["x"].map({"pos": 1, "positive": 1, "neg": 0}), label="diagnosis")


@pytest.mark.parametrize(
    "cells",
    [
        ["M", "W", "F"],
        ["S", "M", "L", "medium"],
        ["man", "woman", "child", "boy"],
        ["neg", "+", "++", "pos"],
        ["benign", "A", "B"],
        ["1-", "2+", "2-", "3-"],
        [*"0123456789", "10+"],
        ["1-2", "12", "A-B", "AB"],
    ],
    ids=str,
)
def test_distinct_levels_are_not_merged(cells):
    assert sorted(read_dataset(make_table_with_column(cells)).features[1].levels) == sorted(cells)


def test_a_sex_is_scored_in_a_spelling_that_training_lacked():
    assert get_scored_levels(fit_category_model(make_table_with_column(["M", "F"])), ["male", "Female"]) == ["M", "F"]
    assert get_scored_levels(fit_category_model(make_table_with_column(["Male", "Female"])), ["m", "F"]) == [
        "Male",
        "Female",
    ]
    assert get_scored_levels(fit_category_model(make_table_with_column(["M", "B"])), ["male"]) == [None]


@pytest.mark.parametrize(
    ("cells_with_units", "unit"),
    [
        ({"6 months": 0.5}, "years"),
        ({"18mo": 1.5, "3 weeks": 21 / 365.25, "54 yrs": 54}, "yrs"),
        ({"1.75 m": 175}, "cm"),
        ({"154 lbs": 69.85322498}, "kg"),
        ({"95 mg/dL": 95}, "mg/dL"),
    ],
    ids=str,
)
@pytest.mark.parametrize("plain_count", [10, 115])
def test_a_few_units_among_plain_numbers_are_asked_about(cells_with_units, unit, plain_count):
    frame = make_table_with_column([*cells_with_units, None, *range(20, 20 + 3 * plain_count, 3)])
    question = catch_question(frame)
    assert f"“{next(iter(cells_with_units))}” (" in str(question)
    assert question.fixes[0].changes == {ColumnConfig.unit: (("x", unit),)}
    assert_fit_matches(
        frame,
        frame["x"].map(lambda cell: cells_with_units.get(cell, cell)).astype(float),
        unit=(("x", unit),),
        keep=("x",),
    )
    assert read_dataset(frame, as_is=True).rows_dropped == frame["x"].isin([*cells_with_units, None]).sum()


CELSIUS = np.arange(360, 400) / 10


def make_temperature_table(c, f):
    """Return a table of `CELSIUS` with the suffix `c`, but every fourth value in Fahrenheit with the suffix `f`."""
    return make_table_with_column([f"{t}{c}" if k % 4 else f"{1.8 * t + 32:.2f}{f}" for k, t in enumerate(CELSIUS)])


@pytest.mark.parametrize(
    ("c", "f"),
    [(" °C", " °F"), ("C", "F"), ("º C", "℉"), (" deg C", " degrees F"), (" Celsius", " Fahrenheit"), ("", "F")],
)
def test_temperatures_on_two_scales_are_converted(c, f):
    frame, clean = make_temperature_table(c, f), np.resize(CELSIUS, 120)
    in_celsius, in_fahrenheit = (answer.changes[ColumnConfig.unit] for answer in catch_question(frame).fixes[:2])
    assert_fit_matches(frame, clean, unit=in_celsius)
    if c:
        assert_fit_matches(frame, 1.8 * clean + 32, unit=in_fahrenheit)


@pytest.mark.parametrize("negative", ["–{}", "‐{}", "{}-"])
def test_other_minus_signs_are_parsed(negative):
    clean = np.resize(np.arange(-5, 55) / 2, 120)
    dataset = read_dataset(make_table_with_column([negative.format(f"{-x:g}") if x < 0 else x for x in clean]))
    np.testing.assert_array_equal(dataset.X[:, 1], clean)


def test_number_with_a_trailing_plus_is_a_limit():
    frame = make_table_with_column(["90+", *range(50, 89)])
    assert_fit_matches(
        frame,
        frame["x"].replace("90+", 90).astype(float),
        limit=catch_question(frame).fixes[0].changes[ColumnConfig.limit],
    )


@pytest.mark.parametrize("top", ["6+", ">5 years", "6 or more"])
def test_open_ended_top_level_is_not_a_unit(top):
    assert read_dataset(make_table_with_column([*range(6), top])).features[1].levels == (*"012345", top)


def test_unnamed_checkbox_column_is_excluded():
    frame = make_table_with_column(["x", "", "", ""], name="").rename(columns={"diagnosis": "relapse"})
    assert (read_dataset(frame).label.column, read_dataset(frame).names) == ("relapse", ["size"])


def test_fully_unchecked_row_is_not_silently_dropped():
    ticked = np.random.default_rng(0).random((80, 3)) < 0.4
    frame = pd.DataFrame(np.where(ticked, "x", ""), columns=["cough", "fever", "outcome"])
    assert f"{(~ticked.any(axis=1)).sum()} rows would be skipped" in str(catch_question(frame))
    numbered = read_dataset(frame.to_csv())
    np.testing.assert_array_equal(np.column_stack([numbered.X, numbered.y]), ticked)
