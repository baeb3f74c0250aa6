"""Locating the header and the data rows."""

import numpy as np
import pytest

from logreg_lab.errors import InputError
from tests.readers.files import (
    CELLS,
    CSV_BODY,
    CSV_HEADER,
    CSV_TEXT,
    FRAME,
    ROW_COUNT,
    ROWS,
    get_cells,
    read_cells,
    read_content,
    write_csv,
    write_workbook,
)

DECORATED_FILES = {
    "title": f"Clinic export, 2024, by ward, draft\n\n{CSV_TEXT}",
    "padded title": f"Clinic export,,\n,,\n{CSV_TEXT}",
    "metadata": f"Rows:,24\nSource:,clinic\n{CSV_TEXT}",
    "long comment block": "# a line of prose about the study\n" * 60 + CSV_TEXT,
    "units": f"{CSV_HEADER}\nmm,years,class\n{CSV_BODY}",
    "types below the header": f"{CSV_HEADER}\nfloat,int,text\n{CSV_BODY}",
    "summary rows": f"{CSV_TEXT}Mean,50,\nMin,1,benign\nMax,80,malignant\n",
    "header as a comment": f"# {CSV_TEXT}",
    "aligned, header as a comment": f"# {CSV_TEXT.replace(',', ' ')}",
    "merged header cells": f"Patient,,diagnosis\nsize,age,\n{CSV_BODY}",
    "one row of many separators": CSV_TEXT.replace("benign\n", "benign" + "," * 3000 + "\n", 1),
    "notes": f"{CSV_TEXT}\nSource: clinic\nChecked, twice, by two\n",
    "totals": f"{CSV_TEXT}Total,1300,24\n",
    "repeated header": CSV_TEXT.replace("benign\n", f"benign\n{CSV_HEADER}\n", 1),
    "blank rows": CSV_TEXT.replace("\n", "\n,,\n \n"),
    "trailing separators on rows": f"{CSV_HEADER}\n" + CSV_BODY.replace("\n", ",\n"),
    "trailing separator on the header": f"{CSV_HEADER},\n{CSV_BODY}",
    "workbook": write_workbook(ROWS),
    "workbook with a margin": write_workbook([["Read me"]], [[], [None, "Title"], *([None, *row] for row in ROWS)]),
}
GROUPS = "rating,n,deaths\nGood,180,20\nPoor,150,61\nExcellent,170,9\n"


@pytest.mark.parametrize("form", DECORATED_FILES)
def test_text_around_the_table_is_not_data(form):
    table = read_content(DECORATED_FILES[form])
    assert get_cells(table) == CELLS
    assert not table.is_misaligned.any()


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.set_axis(np.random.default_rng(0).permutation(99)[:ROW_COUNT]).to_csv(),
        FRAME.to_csv(sep=" ", index_label=False),
        FRAME.rename(index=str).to_csv(index_label=False, quoting=2),
        FRAME.rename(index="case {}".format).to_csv(index_label=False, quoting=2),
    ],
    ids=["pandas index", "shuffled index", "R with spaces", "R with commas", "R with commas and text row names"],
)
def test_row_names_are_an_unnamed_first_column(text):
    table = read_content(text)
    assert not table.columns[0].has_header
    assert list(get_cells(table).items())[1:] == list(CELLS.items())


@pytest.mark.parametrize(
    "text",
    [
        CSV_TEXT.replace(".", ","),
        "size,age,y\n1,5,40,0\n2,5,50,1\n3,2,45,0\n",
        '"name","size","y"\n"Ann",1,5,0\n"Bo",2,5,1\n"Cy",3,2,0\n',
    ],
)
def test_unquoted_decimal_commas_are_not_read_as_row_names(text):
    with pytest.raises(InputError, match="3 names but the rows have 4 cells"):
        read_content(text)


def test_headerless_file_keeps_its_first_row():
    assert read_cells(CSV_BODY) == dict(zip(["column_1", "column_2", "column_3"], CELLS.values(), strict=True))


@pytest.mark.parametrize("first_row", ["about 3,50,benign", "unknown,unknown,benign"])
def test_invalid_first_row_is_not_a_header(first_row):
    assert read_cells(f"{first_row}\n{CSV_BODY}")["column_3"] == ["benign", *CELLS["diagnosis"]]


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        ("dose,y\n" + "Level 1,0\nLevel 2,1\n" * 3, ["dose", "y"], 6),
        ("name,size,y\nAnn,unknown,pending\nBob,1,no\nCy,2,yes\nDi,3,no\n", ["name", "size", "y"], 3),
        ("400,402,404,class\n" + "1.5,2,1,a\n3,1,7,b\n" * 3, ["400", "402", "404", "class"], 6),
        ('x,y,address\n1,0,"Ann\nFlat 2, 10 High St, Leeds\nUK"\n2,1,here\n', ["x", "y", "address"], 2),
        (
            "My study\n\nTumor size   Age   Class\n" + "1.5   40   a\n2.5   50   b\n" * 2,
            ["Tumor size", "Age", "Class"],
            4,
        ),
        ("a,a,,a_2,y\n1,2,3,4,0\n5,6,7,8,1\n", ["a", "a_3", "column_3", "a_2", "y"], 2),
    ],
)
def test_header_is_found(text, names, row_count):
    table = read_content(text)
    assert list(get_cells(table)) == names
    assert len(table) == row_count


@pytest.mark.parametrize(
    "text",
    [
        CSV_TEXT.replace("diagnosis", "malignant"),
        "size,malignant\nND,malignant\n" + FRAME[["size", "diagnosis"]].to_csv(index=False, header=False),
        "sex,malignant\n" + "f,benign\nm,malignant\nm,benign\nf,malignant\n" * 3,
        "size,Diabetes\n" + "".join(f"{k}.5,{'Diabetes' if k % 3 else ''}\n" for k in range(12)),
    ],
    ids=["numeric columns", "invalid first row", "text columns", "checkbox"],
)
def test_header_may_name_a_column_after_one_of_its_levels(text):
    assert list(read_cells(text)) == text.partition("\n")[0].split(",")


def test_header_option_takes_the_first_row_as_names():
    assert len(read_content(CSV_BODY, header=True)) == ROW_COUNT - 1


def test_header_option_turns_detection_off():
    assert list(read_cells("x,y\na,b\nc,d\nc,b\na,d\n", header=False)) == ["column_1", "column_2"]


@pytest.mark.parametrize("write", [write_csv, write_workbook])
def test_generated_names_count_empty_columns(write):
    assert list(read_cells(write([[k / 7, None, k % 2] for k in range(9)]))) == ["column_1", "column_3"]


def test_people_called_max_or_min_are_data():
    assert len(read_content("name,age,y\nMin,20,0\nAnn,41,1\nBo,20,0\nCy,52,1\nMax,52,1\n")) == 5


@pytest.mark.parametrize(
    "summary",
    [
        "Total,500,90",
        "Average,166.7,30",
        "Median,170,20",
        "Average,,43",
        "Total,-,99",
        "Mean,167,30\nSD,15.3,27.4",
        "Min,150,9\nMax,180,61\nCount,3,3",
    ],
)
def test_summary_row_with_matching_statistics_or_blanks_is_skipped(summary):
    assert read_cells(GROUPS + summary)["rating"] == ["Good", "Poor", "Excellent"]


def test_total_is_verified_with_decimal_commas():
    assert len(read_content("site;dose;n\na;1,25;1.200\nb;2,5;950\nc;3;40\nTotal;6,75;2.190\n")) == 3


def test_total_below_the_header_is_skipped():
    assert read_content(GROUPS.replace("Good", "Total,500,90\nGood")).skipped_lines == (2,)


def test_total_is_verified_against_rows_outside_the_sample():
    rows = "".join(f"site {k},{k},{k % 2}\n" for k in range(1000))
    assert read_content(f"site,n,y\n{rows}Total,499500,500\n").skipped_lines == (1002,)


@pytest.mark.parametrize("row", ["Average,200,43", "Total,200,43", "Median,170,43"])
def test_level_named_like_a_statistic_is_data(row):
    assert len(read_content(GROUPS + row)) == 4


def test_constant_column_is_no_evidence_of_a_mean():
    assert len(read_content("rating,n,deaths\nGood,100,20\nPoor,100,61\nAverage,100,33\n")) == 3


def test_total_includes_a_level_called_average():
    assert read_content(f"{GROUPS}Average,200,43\nTotal,700,133\n").skipped_lines == (6,)


@pytest.mark.parametrize(
    ("rows", "misaligned_indices"),
    [
        (["1,40,a"] * 9 + ["40,a"], [9]),
        (["1,40,a"] * 9 + ["1,40,"] + ["1,40"] * 5, [10, 11, 12, 13, 14]),
        (["1,40,a"] * 9 + ["1,40"] * 5, []),
        (["1,40"] * 9 + ["1,40,a", "40"], [10]),
    ],
)
def test_short_row_is_misaligned_unless_the_file_omits_empty_cells(rows, misaligned_indices):
    table = read_content("\n".join(["x,age,note", *rows]))
    assert np.flatnonzero(table.is_misaligned).tolist() == misaligned_indices


def test_line_numbers_are_those_of_the_file():
    table = read_content('Title\nx,note,y\n1,"two\nlines",0\n?,,1\n\n3,,0\n4,a,b,1\n5,,1\n6,,0\n')
    assert table.line_numbers.tolist() == [3, 5, 7, 8, 9, 10]
    assert table.line_numbers[table.is_misaligned].tolist() == [8]
    assert table.skipped_lines == (1,)


def test_source_rows_keep_notes_and_empty_rows():
    table = read_content("Title\nx,x\n1,0\n,\n\n2,1\n3,1\nSource: clinic\n")
    assert table.source_rows.column_names == ["x", "x"]
    assert table.source_rows[0].to_pylist() == ["1", "", "2", "3", "Source: clinic"]
    assert table.is_data_row.tolist() == [True, False, True, True, False]


def test_description_names_what_was_detected():
    assert (
        read_content("Title\nx;y\n1,5;0\n2,5;1\n").description == "ASCII text, separator: semicolon, header on line 2"
    )


@pytest.mark.parametrize(("text", "message"), [("", "empty"), (" \n,,\n", "empty"), (CSV_HEADER, "no rows")])
def test_file_without_data_is_rejected(text, message):
    with pytest.raises(InputError, match=message):
        read_content(text)
