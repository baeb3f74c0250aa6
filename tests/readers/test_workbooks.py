"""Workbooks as openpyxl and LibreOffice save them."""

import datetime

import numpy as np
import pytest

from logreg_lab.errors import InputError
from logreg_lab.readers.reader import list_sheet_names
from logreg_lab.readers.table import ColumnMetadata
from tests.office import convert_files
from tests.readers.files import (
    CELLS,
    FRAME,
    ROW_COUNT,
    ROWS,
    edit_workbook,
    get_cells,
    read_cells,
    read_content,
    replace_in_archive,
    write_workbook,
)

EXTENSIONS = ["xlsx", "ods", "xls"]
ARMS = ["drug"] * 3 + ["control"] * 3
COVER_SHEETS = {
    "details": [["Study export"], [], ["Version", 2], ["Rows", 24], *([f"Remark {k}", None, None, "x"] for k in "abc")],
    "prose": [[f"Paragraph {k} says how the study was run.", "It is the same on every line."] for k in range(400)],
    "summary": [["measure", *range(2010, 2022)], *([f"item{k}", *np.sin(k + np.arange(12) / 7)] for k in range(40))],
    "codebook": [[k, f"item{k}", f"What item {k} asks of the patient", ["text", "number"][k % 2]] for k in range(60)],
}
CURRENCY_FORMATS = {
    "de": "#,##0.00\\ [$€-407]",
    "us": "[$$-409]#,##0.00",
    "fr": "#,##0.00\\ [$€-40C]",
    "gb": "[$£-809]#,##0.00",
}


def write_report(currency_format="General"):
    """Return a workbook with a merged title, two header rows and a column of formulas."""
    header_rows = [["Clinic report"], ["Patient", None, "cost", "diagnosis"], ["size", "age"]]
    content = write_workbook(header_rows + [[size, age, None, diagnosis] for size, age, diagnosis in ROWS[1:]])
    formulas = {f"C{number}": f"=B{number}*100.25" for number in range(4, 4 + ROW_COUNT)}
    return edit_workbook(content, formulas, 0, currency_format, ["A1:D1", "A2:B2", "C2:C3", "D2:D3"])


def write_merged_groups():
    """Return a workbook whose first column is merged down through groups of three rows."""
    rows = [[None, "arm", *ROWS[0]], *([None, ARMS[index % 6], *row] for index, row in enumerate(ROWS[1:]))]
    merged_ranges = ["B1:E2", *(f"B{number}:B{number + 2}" for number in range(4, 28, 3))]
    return edit_workbook(write_workbook([[None, "Trial"], [], *rows]), merged_ranges=merged_ranges)


def write_typed_columns():
    """Return a workbook with a column for each case of `TYPED_COLUMNS`, with a hidden column and hidden rows."""
    rows = zip(*([name, *values] for name, (values, *_) in TYPED_COLUMNS.items()), strict=True)
    content = write_workbook([["Title"], [], *rows])
    content = edit_workbook(content, {"B4": 0.25, "B5": 1.25, "B6": 2.5}, number_format="h:mm")
    return edit_workbook(content, hidden_rows=[1, 5, 6], hidden_columns=["B"])


HOUR, DAY = datetime.timedelta(hours=1), datetime.date(2024, 5, 1)
# Column name -> (stored values, expected cells, expected metadata)
TYPED_COLUMNS = {
    "number": ([1.234, None, 950], ["1.234", "", "950"], ColumnMetadata("number")),
    "clock_duration": ([None] * 3, ["6", "30", "60"], ColumnMetadata("number", "h", is_hidden=True)),
    "duration": ([6 * HOUR, 30 * HOUR, -HOUR / 2], ["6", "30", "-0.5"], ColumnMetadata("number", "h")),
    "duration_and_text": ([6 * HOUR, 30 * HOUR, "NA"], ["6 h", "30 h", "NA"], ColumnMetadata()),
    "date": ([DAY, DAY, None], ["2024-05-01", "2024-05-01", ""], ColumnMetadata("date")),
    "clock_time": ([datetime.time(9, 30)] * 3, ["09:30:00"] * 3, ColumnMetadata("date")),
    "mixed": ([1.234, "2,500", 1.234e-7], ["1.2340", "2,500", "1.2340e-07"], ColumnMetadata()),
    "unambiguous": ([0.234, "1.234", 1234.567], ["0.234", "1.234", "1234.567"], ColumnMetadata()),
    "tick": (["x", "=NA()", "=1/0"], ["x", "#N/A", "#DIV/0!"], ColumnMetadata()),
    "empty_text": (['=IF(1>0,"","x")', None, None], ["", "", ""], ColumnMetadata()),
}
WORKBOOKS = {
    **{region: write_report(currency_format) for region, currency_format in CURRENCY_FORMATS.items()},
    "merged": write_merged_groups(),
    "typed": write_typed_columns(),
    "stray": edit_workbook(write_workbook(COVER_SHEETS["details"], ROWS), {"CQ30000": "x"}, 1),
    "stray_on_cover": edit_workbook(write_workbook(COVER_SHEETS["prose"], ROWS), {"CQ30000": "x"}),
    "zero_results": write_workbook([["x", "flag"], *([k / 7, "=1-1"] for k in range(5))]),
    "hidden_second_sheet": edit_workbook(write_workbook([["Read me"]], ROWS * 20), sheet_index=1, hidden_rows=[470]),
}


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """Each of `WORKBOOKS` as LibreOffice saves it, by file name."""
    directory = tmp_path_factory.mktemp("workbooks")
    for name, content in WORKBOOKS.items():
        (directory / f"{name}.xlsx").write_bytes(content)
    formatted_csv = "csv:Text - txt - csv (StarCalc):59,34,76,1,,0,false,true,true"
    names_by_format = dict.fromkeys(EXTENSIONS, WORKBOOKS) | {formatted_csv: CURRENCY_FORMATS}
    return {
        path.name: path.read_bytes()
        for output_format, names in names_by_format.items()
        for path in convert_files(output_format, *(directory / f"{name}.xlsx" for name in names))
    }


def append_ods_row(content, row_xml):
    """Return the .ods file `content` with one more row element."""
    return replace_in_archive(content, "content.xml", b"</table:table>", row_xml + b"</table:table>")


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("region", CURRENCY_FORMATS)
@pytest.mark.slow
def test_currency_formulas_are_read_as_their_stored_numbers(converted, region, extension):
    costs = [f"{age * 100.25:.10g}" for age in FRAME["age"]]
    assert read_cells(converted[f"{region}.{extension}"]) == CELLS | {"cost": costs}


@pytest.mark.parametrize("region", CURRENCY_FORMATS)
@pytest.mark.slow
def test_report_saved_as_csv_has_the_same_layout(converted, region):
    cells = read_cells(converted[f"{region}.csv"])
    assert list(cells) == ["size", "age", "cost", "diagnosis"]
    assert cells["diagnosis"] == CELLS["diagnosis"]


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("name", TYPED_COLUMNS)
@pytest.mark.slow
def test_column_has_its_stored_type(converted, name, extension):
    _, cells, metadata = TYPED_COLUMNS[name]
    column = read_content(converted[f"typed.{extension}"]).get_column(name)
    assert column.cells.to_pylist() == cells
    assert column.metadata == metadata


def test_notes_do_not_affect_the_declared_type():
    table = read_content(write_workbook([ROWS[0], ["mm", "years"], *ROWS[1:], ["Total", 1300]]))
    assert table.get_column("size").metadata.declared_type == "number"


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(("name", "hidden_lines"), [("typed", (5, 6)), ("hidden_second_sheet", (470,)), ("us", ())])
@pytest.mark.slow
def test_hidden_data_rows_are_reported(converted, name, hidden_lines, extension):
    assert read_content(converted[f"{name}.{extension}"]).hidden_lines == hidden_lines


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.slow
def test_merged_cell_fills_its_rows(converted, extension):
    table = read_content(converted[f"merged.{extension}"])
    assert get_cells(table)["arm"] == ARMS * 4
    assert table.source_rows["arm"].to_pylist() == ARMS * 4
    assert table.skipped_lines == (1,)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.slow
def test_sheet_with_a_distant_cell_is_rejected_with_its_address(converted, extension):
    with pytest.raises(InputError, match="“S1”, which reaches cell CQ30000"):
        read_content(converted[f"stray.{extension}"])


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.slow
def test_stray_cell_does_not_affect_other_sheets(converted, extension):
    assert read_cells(converted[f"stray_on_cover.{extension}"]) == CELLS


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.slow
def test_unreadable_sheet_is_listed(converted, extension):
    assert list_sheet_names(converted[f"stray.{extension}"]) == ("S0", "S1")


@pytest.mark.parametrize("address", ["XFD1", "A1048576", "BXA5000", "BXA1000000"])
def test_stray_cell_is_found_in_any_direction(address):
    with pytest.raises(InputError, match=f"cell {address},"):
        read_content(edit_workbook(write_workbook(ROWS), {address: 1}))


def test_distant_formatting_and_notes_are_accepted():
    content = edit_workbook(write_workbook(ROWS), {"XFD1048576": None, "BXA90": "checked"}, number_format="0.00")
    assert read_cells(content) == CELLS


@pytest.mark.slow
def test_repeated_ods_cells_count_towards_the_size_limit(converted):
    row = b'<table:table-row table:number-rows-repeated="90000"><table:table-cell office:value-type="float" '
    row += b'office:value="1" table:number-columns-repeated="1000"/></table:table-row>'
    with pytest.raises(InputError, match="reaches cell ALL"):
        read_content(append_ods_row(converted["us.ods"], row))


@pytest.mark.parametrize("saved_value", [b"<v />", b"<v>0</v>"])
@pytest.mark.parametrize("recalculation_flag", [b'fullCalcOnLoad="1"', b""])
def test_uncalculated_xlsx_formula_is_rejected(saved_value, recalculation_flag):
    content = replace_in_archive(write_report(), "xl/worksheets/sheet1.xml", b"<v></v>", saved_value)
    content = replace_in_archive(content, "xl/workbook.xml", b'fullCalcOnLoad="1"', recalculation_flag)
    with pytest.raises(InputError, match=r"Cell C4 .* formula with no saved value.* save it again"):
        read_content(content)


@pytest.mark.parametrize("saved_value", [b"", b'office:value-type="float" office:value="0"'])
@pytest.mark.slow
def test_uncalculated_ods_formula_is_rejected(converted, saved_value):
    row = b'<table:table-row><table:table-cell table:formula="of:=1+1" %s/></table:table-row>' % saved_value
    with pytest.raises(InputError, match=r"Cell A\d+ .* formula with no saved value"):
        read_content(append_ods_row(converted["us.ods"], row))


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.slow
def test_calculated_zeros_are_read(converted, extension):
    assert read_cells(converted[f"zero_results.{extension}"])["flag"] == ["0"] * 5


def test_uncalculated_formula_on_another_sheet_is_ignored():
    assert read_cells(write_workbook(ROWS, [["Rows", "=COUNT(S0!A:A)"]])) == CELLS


@pytest.mark.parametrize("cover", COVER_SHEETS)
@pytest.mark.parametrize("is_cover_first", [False, True])
@pytest.mark.parametrize(
    "rows", [ROWS, [["smokes", "ill"], *(["yes" if k % 3 else "no", "yes" if k % 2 else "no"] for k in range(40))]]
)
def test_cover_sheet_is_not_selected(rows, is_cover_first, cover):
    sheets = [COVER_SHEETS[cover], rows] if is_cover_first else [rows, COVER_SHEETS[cover]]
    assert list(read_cells(write_workbook(*sheets))) == rows[0]


@pytest.mark.parametrize(
    ("rows", "later_rows"),
    [
        ([["dose", "n", "killed"], *([k / 2, 40 + k, 5 * k] for k in range(8))], COVER_SHEETS["codebook"]),
        ([["x", "y"], *([k / 7, k // 250] for k in range(500))], ROWS),
        ([["x", "y"], *([k / 7, k % 2] for k in range(4))], ROWS[:6]),
    ],
    ids=["grouped", "sorted by class", "few rows"],
)
def test_first_data_sheet_is_preferred(rows, later_rows):
    assert list(read_cells(write_workbook(rows, later_rows))) == rows[0]


def test_sheet_option_selects_the_sheet():
    assert list(read_cells(write_workbook(ROWS, [["a", "y"], [1, 0], [5, 1]]), sheet="S1")) == ["a", "y"]


def test_unknown_sheet_is_rejected_with_the_names():
    with pytest.raises(InputError, match="There are “S0” and “S1”"):
        read_content(write_workbook(ROWS, ROWS), sheet="Data")


@pytest.mark.parametrize("value", [1e10, -1e300])
def test_duration_out_of_range_is_rejected_with_its_row(value):
    content = edit_workbook(write_workbook([[], *ROWS], ROWS[:9]), {"B7": value}, number_format="[h]:mm:ss")
    with pytest.raises(InputError, match="Row 7 of the sheet “S0” has a date or duration"):
        read_content(content)


def test_number_beyond_the_last_date_stays_a_number():
    content = edit_workbook(write_workbook(ROWS), {"B2": 20240101}, number_format="yyyy-mm-dd")
    assert read_cells(content)["age"][0] == "20240101"


@pytest.mark.parametrize("date", [b"0000-01-01", b"20240-01-01"])
@pytest.mark.slow
def test_ods_date_out_of_range_is_read(converted, date):
    attributes = b'office:value-type="date" office:date-value="%s"' % date
    content = replace_in_archive(converted["merged.ods"], "content.xml", b'office:value-type="string"', attributes)
    assert len(read_content(content)) >= ROW_COUNT


@pytest.mark.parametrize("content", [b"x,y\n1,0\n", write_workbook(ROWS)[:-200]], ids=["text", "corrupt"])
def test_only_a_valid_workbook_has_sheets(content):
    assert list_sheet_names(content) == ()
