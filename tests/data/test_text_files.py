"""Text files as people save them give the same dataset as a clean file."""

import re

import numpy as np
import pandas as pd
import pytest

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.import_summary import summarize_import
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.errors import InputError
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table
from tests.helpers import make_patients, read_dataset, to_bytes
from tests.readers.files import corrupt_bytes, corrupt_line, generate_file, write_workbook

FRAME = make_patients(m=24).drop(columns="clinic")
CSV_TEXT = FRAME.to_csv(index=False)
HEADER, BODY = CSV_TEXT.split("\n", 1)


ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]
EQUIVALENT_FILES = {
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "three decimals after a comma": FRAME.to_csv(index=False, sep=";", decimal=",", float_format="%.3f"),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs in UTF-16": CSV_TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "pipes with a BOM": CSV_TEXT.replace(",", " | ").encode("utf-8-sig"),
    "aligned spaces": FRAME.to_string(index=False),
    "old Mac line ends": CSV_TEXT.replace("\n", "\r"),
    "space before quotes": re.sub(r"([a-z]+)\n", r' "\1"\n', CSV_TEXT),
    "title": f"Clinic export, 2024, by ward, draft\n\n{CSV_TEXT}",
    "padded title": f"Clinic export,,\n,,\n{CSV_TEXT}",
    "metadata": f"Rows:,24\nSource:,clinic\n{CSV_TEXT}",
    "long comment block": "# a line of prose about the study\n" * 60 + CSV_TEXT,
    "units": f"{HEADER}\nmm,years,class\n{BODY}",
    "types below the header": f"{HEADER}\nfloat,int,text\n{BODY}",
    "summary rows": f"{CSV_TEXT}Mean,50,\nMin,1,benign\nMax,80,malignant\n",
    "header as a comment": f"# {CSV_TEXT}",
    "aligned, header as a comment": f"# {CSV_TEXT.replace(',', ' ')}",
    "merged header cells": f"Patient,,diagnosis\nsize,age,\n{BODY}",
    "one row of many separators": CSV_TEXT.replace("benign\n", "benign" + "," * 3000 + "\n", 1),
    "shuffled index": FRAME.set_axis(np.random.default_rng(0).permutation(99)[:24]).to_csv(),
    "notes": f"{CSV_TEXT}\nSource: clinic\nChecked, twice, by two\n",
    "totals": f"{CSV_TEXT}Total,1300,24\n",
    "repeated header": CSV_TEXT.replace("benign\n", f"benign\n{HEADER}\n", 1),
    "blank rows": CSV_TEXT.replace("\n", "\n,,\n \n"),
    "trailing separators on rows": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header": f"{HEADER},\n{BODY}",
    "row numbers": FRAME.to_csv(),
    "row names without a heading": FRAME.to_csv(sep=" ", index_label=False),
    "letter case and padding": CSV_TEXT.replace("benign", " Benign", 2).replace("malignant", "MALIGNANT. ", 1),
    "workbook": write_workbook(ROWS),
    "workbook with a cover and a margin": write_workbook(
        [["Read me"]], [[], [None, "Title"], *([None, *r] for r in ROWS)]
    ),
}


@pytest.mark.parametrize("name", EQUIVALENT_FILES)
def test_equivalent_files_give_the_same_dataset(name):
    dataset = read_dataset(EQUIVALENT_FILES[name])
    assert (dataset.names, dataset.label.positive, dataset.rows_dropped) == (["size", "age"], ("malignant",), 0)
    np.testing.assert_array_equal(dataset.X, FRAME[["size", "age"]])
    np.testing.assert_array_equal(dataset.y, FRAME["diagnosis"] == "malignant")


def read_numbers(cells, separator="\t", **options):
    """Return the values that are imported from a text file whose feature column has `cells`."""
    text = f"x{separator}y\n" + "".join(f'"{cell}"{separator}{k % 2}\n' for k, cell in enumerate(cells))
    return read_dataset(text, ReadOptions(**options), features=("x",)).X[:, 0].tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000", "17"], [1234.5, 2000, 17]),
        (["1.234,5", "2.000", "17"], [1234.5, 2000, 17]),
        (["1\u00a0234,5", "1'000", "−2"], [1234.5, 1000, -2]),
        (["$1,200.50", "-$3", "4 $"], [1200.5, -3, 4]),
        (["(45)", "7"], [-45, 7]),
        (["12%", "50 %"], [0.12, 0.5]),
        (["1.5", "2,5", "1e3"], [1.5, 2.5, 1000]),
        (["1.234", "2.500"], [1.234, 2.5]),
    ],
)
def test_formatted_numbers_are_parsed(cells, values):
    assert read_numbers(cells) == values


def test_an_ambiguous_number_is_not_guessed():
    with pytest.raises(InputError, match=r"Line 2 has “1,234” in “x”, which could be 1\.234 or 1234"):
        read_numbers(["1,234", "2,500"])
    with pytest.raises(InputError, match="decimal mark"):
        read_numbers(["1.234", "2.500"], ";")


def test_decimal_option_resolves_an_ambiguous_number():
    assert read_numbers(["1,234", "2,500"], decimal="point") == [1234, 2500]
    assert read_numbers(["1,234", "2,500"], decimal="comma") == [1.234, 2.5]


def test_the_import_summary_gives_true_line_numbers():
    rows = ['1,"two\nlines",0', "?,,1", "", "about 3,,0", "4,a,b,1", *(f"{k}.5,,{k % 2}" for k in range(9))]
    table = read_table("\n".join(["Title", "x,note,y", *rows]).encode())
    text = " ".join(summarize_import(table, ColumnConfig(), build_dataset(table)))
    for part in [
        "10 rows used, 3 dropped",
        "is missing: line 5",
        "not a number: line 7",
        "columns: line 8",
        "notes: line 1",
    ]:
        assert part in text
    assert "Left out (mostly empty): “note”" in text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x\ty\n950\t0\n12.500\t1\n48.300\t0\n", "decimal mark"),
        ("x;y\n$12,500;0\n$48,321;1\n", "decimal mark"),
        ("x\n1\n2\n", "one column"),
    ],
)
def test_ambiguous_or_single_column_file_is_rejected_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_dataset(content)


def test_a_category_with_too_many_levels_is_refused():
    with pytest.raises(InputError, match="500 terms"):
        read_dataset(pd.DataFrame({"code": np.arange(900), "y": np.arange(900) % 2}), categorical=("code",))


# tests/readers/test_delimited.py runs the first 200 seeds through the reader alone.
SEEDS = range(200, 400)


@pytest.mark.slow
def test_random_text_files_parse_to_their_x_and_y():
    for seed in SEEDS:
        content, _, X, y = generate_file(seed)
        dataset = read_dataset(content, as_is=True)
        np.testing.assert_array_equal(dataset.X, X, err_msg=str(seed))
        np.testing.assert_array_equal(dataset.y, y, err_msg=str(seed))


@pytest.mark.slow
def test_corrupt_row_does_not_change_other_values():
    rejected_count = 0
    for seed in SEEDS:
        lines, index = corrupt_line(CSV_TEXT.splitlines(), seed)
        try:
            dataset = read_dataset("\n".join(lines), label="diagnosis", positive=("malignant",), negative=("benign",))
        except InputError:
            rejected_count += 1
            continue
        actual = {(*x, label) for x, label in zip(dataset.X.tolist(), dataset.y, strict=True)}
        intact = {(size, age, word == "malignant") for k, (size, age, word) in enumerate(ROWS[1:], 1) if k != index}
        assert intact <= actual, seed
        assert len(actual - intact) <= 1, seed
    assert 0 < rejected_count < len(SEEDS)


@pytest.mark.slow
def test_corrupt_bytes_give_a_valid_dataset_or_an_input_error():
    rejected_count = 0
    for seed in SEEDS:
        content = to_bytes(EQUIVALENT_FILES["workbook"]) if seed % 5 == 0 else generate_file(seed)[0]
        try:
            dataset = read_dataset(corrupt_bytes(content, seed))
        except InputError:
            rejected_count += 1
            continue
        assert np.isfinite(dataset.X).all(), seed
        assert set(dataset.y) == {0, 1}, seed
    assert 0 < rejected_count < len(SEEDS)
