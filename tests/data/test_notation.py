"""Yes/no spellings, units, currencies, detection limits and missing-value codes within one column."""

import numpy as np
import pyarrow as pa
import pytest

from logreg_lab.data.inference.profile import CellOptions, ColumnProfile
from logreg_lab.export import parameters
from logreg_lab.readers.table import Column
from tests.data.helpers import fit_category_model, get_scored_levels, make_table_with_column, summarize_source
from tests.export.models import predict_probabilities
from tests.export.parameters.files import VERSION_1
from tests.helpers import make_patients, read_dataset

nan = np.nan


def make_profile(cells, mark="point", **options):
    """Return the profile of `cells` under decimal mark `mark` and the `CellOptions` fields in `options`."""
    return ColumnProfile(Column("x", pa.array(cells)), CellOptions(mark)).with_options(CellOptions(mark, **options))


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        (["Y", "Yes", "TRUE", "1"], ["N", "No", "FALSE", "0"]),
        (["1"] * 9 + ["yes"], ["0"] * 9 + ["n"]),
        (["T", "1.0", "y", "1"], ["F", "N"]),
    ],
)
def test_boolean_spellings_merge_into_two_values(yes, no):
    clean = make_patients().assign(smoker=np.arange(120) % 3 == 0)
    typed = clean.assign(
        smoker=np.where(clean["smoker"], np.resize(yes, 120), np.resize(no, 120)),
        diagnosis=np.where(clean["diagnosis"] == "malignant", np.resize(yes, 120), np.resize(no, 120)),
    )
    actual, expected = (read_dataset(frame, label="diagnosis") for frame in (typed, clean))
    np.testing.assert_array_equal(np.column_stack([actual.X, actual.y]), np.column_stack([expected.X, expected.y]))
    assert read_dataset(typed, label="diagnosis", positive=(no[-1],)).y.tolist() == (1 - expected.y).tolist()
    assert "In “smoker”, read" in summarize_source(typed)
    assert "In “diagnosis”, read" in summarize_source(typed)


def test_one_yes_among_digits_drops_no_row():
    dataset = read_dataset(make_table_with_column(["yes", *["0", "1"] * 25_000], m=50_000), label="diagnosis")
    assert (dataset.rows_dropped, dataset.X[:3, 1].tolist()) == (0, [1, 0, 1])


@pytest.mark.parametrize("cells", [["y", "a", "1", "b"], ["T", "F", "M", "true"], ["T", "N", "F"], ["0", "2", "no"]])
def test_boolean_spellings_beside_other_letters_or_numbers_are_not_merged(cells):
    assert sorted(make_profile(cells).levels.names) == sorted(cells)


def test_any_boolean_spelling_scores_as_the_saved_level():
    cells = ["Y", "true", "1", "n", "0,0", "2"]
    assert get_scored_levels(fit_category_model(make_table_with_column(["Yes", "No"])), cells) == [
        *["Yes"] * 3,
        "No",
        "No",
        None,
    ]
    assert get_scored_levels(fit_category_model(make_table_with_column(["T", "N"])), cells) == [
        None,
        None,
        None,
        "N",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["54 yrs", "1 yr", "30 Years", "2 yrs"], [54, 1, 30, 2], "yrs"),
        (["22.5mm", "-3mm", "NA", ".5mm"], [22.5, -3, nan, 0.5], "mm"),
        (["2.5g", "3g"], [2.5, 3], "g"),
        (["120 mg/dL", "95 mg/dl"], [120, 95], "mg/dL"),
        (["22.5 kg/m²", "31 kg/m2"], [22.5, 31], "kg/m2"),
        (["3 rooms", "1 room", "4 rooms"], [3, 1, 4], "rooms"),
        (["1 234,50 zł", "12 PLN", "7", "3 zł"], [1234.5, 12, 7, 3], "zł"),
        (["kr. 1.200,50", "kr 99,-", "-kr 5", "kr.7"], [1200.5, 99, -5, 7], "kr."),
        (["EUR 12.50", "EUR1,300", "€4", "5 EUR"], [12.5, 1300, 4, 5], "EUR"),
    ],
)
def test_single_unit_is_parsed(cells, values, unit):
    frame = make_table_with_column(cells)
    np.testing.assert_array_equal(read_dataset(frame, as_is=True).X[:2, 1], values[:2])
    np.testing.assert_array_equal(make_profile(cells).values, values)
    assert f"“x” was read as numbers in “{unit}”." in summarize_source(frame, as_is=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["3A", "3B", "4A"],
        ["1A", "2A", "3A"],
        ["3g", "4g", "5g"],
        ["12C", "14F", "21C"],
        ["1st", "2nd", "3rd"],
        ["4th", "5th", "6th"],
        ["9 am", "10 am"],
        ["1 low", "2 medium", "3 high"],
        ["PC 12", "PC 13"],
        ["<18", "18-30", ">30"],
        ["<=50", ">50"],
        ["<=50K", ">50K"],
        ["0", "1", "2", ">2"],
    ],
    ids=str,
)
def test_codes_and_bands_are_categories(cells):
    assert sorted(read_dataset(make_table_with_column(cells), label="diagnosis").features[1].levels) == sorted(cells)


def test_mixed_units_convert_to_the_chosen_one():
    column = make_profile(["2.5 cm", "30 mm", "12mm", "7", "1 kg", "<1 cm"], unit="mm", limits="half")
    np.testing.assert_array_equal(column.values, [25, 30, 12, 7, nan, 5])


def test_other_currencies_do_not_convert():
    np.testing.assert_array_equal(make_profile(["$5", "6 €", "7 EUR"], unit="€").values, [nan, 6, 7])


@pytest.mark.parametrize("sign", ["£", "€"])
@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "mac-roman"])
def test_a_currency_sign_that_was_decoded_wrongly_is_still_read(sign, encoding):
    cells = [f"{sign}{amount}".encode("cp1252").decode(encoding) for amount in (40.35, 7, 12.5)]
    column = make_profile(cells)
    assert (column.values.tolist(), column.number_schema.unit) == ([40.35, 7, 12.5], sign)


@pytest.mark.parametrize("mask", ["xx", "XXX", "**"])
def test_masked_digits_are_not_a_unit(mask):
    assert not make_profile([f"{n}{mask}" for n in range(400, 440)]).is_numeric


@pytest.mark.parametrize("error", ["#SPILL!", "#WERT!", "#¡VALOR!", "Err:502"])
def test_any_spreadsheet_error_is_missing(error):
    assert make_profile(["1", error]).is_blank.tolist() == [False, True]


@pytest.mark.parametrize(
    ("cell", "unit", "value"),
    [("2 in", "cm", 5.08), ("3 lbs", "kg", 1.36077711), ("2L", "ml", 2000), ("18 months", "yrs", 1.5)],
)
def test_column_in_one_unit_converts_to_the_chosen_unit(cell, unit, value):
    assert make_profile([cell], unit=unit).values == pytest.approx([value], rel=1e-14)


@pytest.mark.parametrize(
    ("answer", "values"), [(None, [nan] * 3), ("drop", [nan] * 3), ("limit", [3, 0.5, 200]), ("half", [1.5, 0.25, 200])]
)
def test_detection_limits_follow_the_chosen_rule(answer, values):
    column = make_profile(["<3", "≤ 0,5", ">200", "4,5", "17"] * 9, "comma", limits=answer)
    assert column.is_numeric
    np.testing.assert_array_equal(column.values[:5], [*values, 4.5, 17])


def test_format_1_model_accepts_currency_signs_but_not_units():
    model = parameters.parse_parameters(VERSION_1).model
    plain = predict_probabilities(model, "size,age,clinic\n2,50,east\n3,60,east\n")
    assert predict_probabilities(model, "size,age,clinic\n$2,50,east\n3 €,60,east\n") == plain
    assert np.isnan(predict_probabilities(model, "size,age,clinic\n2 cm,50,east\n3 cm,60,east\n")).all()


@pytest.mark.parametrize(
    ("cells", "missing", "expected_cells"),
    [
        (["999", "999.0", " 999", "99", "−9"], ("999.0", "-9"), ["99"]),
        (["999 mm", "12 mm"], ("999",), ["12 mm"]),
        (["Refused", "refused ", "east", "9"], ("REFUSED", "9"), ["east"]),
        (["AA", "Aa", "aa"], ("aa",), ["AA", "Aa"]),
        (["007", "7", "012", "013"], ("7",), ["007", "012", "013"]),
        (["<3", "3", "4.5"], ("3",), ["<3", "4.5"]),
        (["1", "2"], ("9",), ["1", "2"]),
        (["-5", "0", "40", "500", "750.5"], ("..-1", "500.."), ["0", "40"]),
    ],
)
def test_missing_option_replaces_only_the_matching_cells(cells, missing, expected_cells):
    assert [cell for cell in make_profile(cells, missing=missing).cells.to_pylist() if cell != "?"] == expected_cells
