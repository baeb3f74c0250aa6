"""Reading a file for scoring, where a row's cells must not depend on the other rows."""

import numpy as np
import pytest

from tests.readers.files import get_cells, read_cells, read_content

NAMES = ("rating", "size", "age")


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("has_id", [False, True])
def test_rows_are_read_alike_in_any_subset(separator, has_id):
    rows = [
        *(["Average", "20", "50"], ["Good", "10", "40"], ["Poor", "30", "60"], ["Total", "7,5", "1,234"]),
        *(["Good", "", ""], ["Mean", "", "50"], ["Max", "large", "old"], ["", "85 900", ""], ["NA", "NA", "NA"]),
    ]
    for seed in range(25):
        rng = np.random.default_rng(seed)
        subset = [rows[index] for index in rng.permutation(len(rows))[: rng.integers(1, 5)]]
        lines = [separator.join(["id", *row] if has_id else row) for row in [NAMES, *subset]]
        cells = read_cells("\n".join(lines), expected_columns=NAMES)
        assert [list(row) for row in zip(*map(cells.get, NAMES), strict=True)] == subset, seed


def test_total_row_that_equals_the_column_sums_is_skipped():
    table = read_content("rating,size,age\nGood,10,40\nPoor,30,60\nTotal,40,100\n", expected_columns=NAMES)
    assert table.skipped_lines == (4,)


def test_total_of_one_row_is_data():
    assert len(read_content("rating,size,age\nGood,10,40\nTotal,10,40\n", expected_columns=NAMES)) == 2


def test_complete_row_that_equals_the_mean_is_data():
    assert len(read_content("rating,size,age\nGood,10,40\nPoor,30,60\nAverage,20,50\n", expected_columns=NAMES)) == 3


def test_blank_in_an_unused_column_is_no_evidence_of_a_summary():
    text = "name,size,y\nAnn,10,0\nBo,35,1\nTotal,20,\n"
    assert len(read_content(text, expected_columns=("size",))) == 3


def test_title_and_footnote_are_skipped():
    table = read_content("New cases\nrating,size,age\nGood,10,40\nSource: clinic\n", expected_columns=NAMES)
    assert table.skipped_lines == (1, 4)


def test_first_row_of_text_is_not_merged_into_the_header():
    cells = read_cells(",rating,site\nAnn,Good,east\n", expected_columns=("rating", "site"))
    assert cells == {"column_1": ["Ann"], "rating": ["Good"], "site": ["east"]}


def test_row_that_equals_the_header_is_data():
    assert read_cells("fracture\nfracture\nno fracture\n", expected_columns=("fracture",)) == {
        "fracture": ["fracture", "no fracture"]
    }


@pytest.mark.parametrize("cells", [["85 900", "41 250"], ["3,5", "4,25"], ["1,234"], ["a;b", "c|d"], ["7", "1 234,5"]])
@pytest.mark.parametrize("header", ["net pay", '"Net Pay"', "Title\nnet pay"])
def test_single_column_is_not_split(header, cells):
    table = read_content("\n".join([header, *cells]), expected_columns=("net pay",))
    assert table.get_column("net pay").cells.to_pylist() == cells
    assert table.separator is None


@pytest.mark.parametrize("title", ["Salary", "Salary, 2024"])
def test_title_with_the_expected_name_is_not_the_header(title):
    cells = read_cells(f"{title}\nid;salary\n1;900\n2;250\n", expected_columns=("salary",))
    assert cells == {"id": ["1", "2"], "salary": ["900", "250"]}


def test_row_names_are_not_part_of_a_single_column():
    assert read_cells('"salary"\n"1" 900\n"2" 250\n', expected_columns=("salary",))["salary"] == ["900", "250"]


def test_headerless_row_of_words_is_data():
    cells = read_cells("Good,east\n", expected_columns=("column_1", "column_2"))
    assert cells == {"column_1": ["Good"], "column_2": ["east"]}


def test_empty_column_does_not_shift_generated_names():
    cells = read_cells(",,50\n,,60\n", expected_columns=("column_2", "column_3"))
    assert cells == {"column_2": ["", ""], "column_3": ["50", "60"]}


def test_named_columns_are_not_matched_by_position():
    assert list(read_cells("age,size\n50,1.5\n", expected_columns=("column_1", "column_2"))) == ["age", "size"]


@pytest.mark.parametrize("expected_name", ["salary", "pay"])
def test_expected_name_may_be_the_original_or_the_new_one(expected_name):
    table = read_content("salary\n85 900\n", expected_columns=(expected_name,), rename=(("salary", "pay"),))
    assert get_cells(table) == {"pay": ["85 900"]}
