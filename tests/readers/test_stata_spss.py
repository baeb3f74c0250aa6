"""What Stata and SPSS files declare. Each read starts a process, so the tests share a few files."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from logreg_lab.errors import InputError
from logreg_lab.readers import stata_spss, stata_spss_worker
from logreg_lab.readers.table import ColumnMetadata
from tests.readers.files import CELLS, FRAME, capture_bytes, read_cells, read_content

DATE, HOURS = ColumnMetadata("date"), ColumnMetadata("number", "h")
STATA_DAY = 23_507  # 2024-05-11
SPSS_SECOND = (np.datetime64("2024-05-11T10:30:00") - np.datetime64("1582-10-14")).astype(float)
# Display format -> (stored value, expected cell, expected metadata)
DISPLAY_FORMATS = {
    "dta": {
        **dict.fromkeys(["%td", "%d", "%tdnn/dd/CCYY", "%-tdMon_dd", "%dCY-N-D"], (STATA_DAY, "2024-05-11", DATE)),
        **dict.fromkeys(
            ["%tc", "%tC", "%tcDDmonCCYY_HH:MM", "%tcHH:MM"], (STATA_DAY * 864e5, "2024-05-11 00:00:00", DATE)
        ),
        **dict.fromkeys(["%tcHH:MM:SS", "%tchh:MM_am", "%tcMM:SS.sss"], (30 * 36e5, "30", HOURS)),
        "%tcMonth": (0, "1960-01-01 00:00:00", DATE),
        "%tw": (53, "1961-01-08", DATE),
        "%tm": (-1, "1959-12-01", DATE),
        "%tq": (5, "1961-04-01", DATE),
        "%th": (3, "1961-07-01", DATE),
        "%ty": (2024, "2024", DATE),
        "%tg": (7, "7", ColumnMetadata("number")),
        "%9.2f": (1.234, "1.234", ColumnMetadata("number")),
    },
    "sav": {
        **dict.fromkeys(
            ["DATE11", "ADATE10", "EDATE8", "JDATE7", "SDATE10", "MOYR8", "QYR8", "WKYR10"],
            (SPSS_SECOND, "2024-05-11", DATE),
        ),
        **dict.fromkeys(["DATETIME20", "YMDHMS19"], (SPSS_SECOND, "2024-05-11 10:30:00", DATE)),
        **dict.fromkeys(["TIME8", "TIME11.2", "DTIME11", "MTIME8"], (30 * 3600, "30", HOURS)),
        "WKDAY3": (2, "2", ColumnMetadata("category")),
        "DOLLAR8.2": (1.234, "1.234", ColumnMetadata("number")),
    },
}


@pytest.fixture(scope="module")
def write_file(tmp_path_factory):
    """A function that returns a DataFrame as the bytes of a "dta" or "sav" file, with pyreadstat's options."""
    path = tmp_path_factory.mktemp("labelled") / "table"

    def write(frame, extension, **options):
        getattr(pyreadstat, f"write_{extension}")(frame, path, **options)
        return path.read_bytes()

    return write


@pytest.fixture(scope="module")
def formatted_tables(write_file):
    """For each extension, the table read from a file with one column for each of its `DISPLAY_FORMATS`."""
    tables = {}
    for extension, formats in DISPLAY_FORMATS.items():
        frame = pd.DataFrame({f"x{index}": [value, np.nan] for index, (value, *_) in enumerate(formats.values())})
        variable_formats = dict(zip(frame, formats, strict=True))
        with patch.object(stata_spss, "run_worker", stata_spss_worker.read_columns):  # so that warnings fail the test
            tables[extension] = read_content(write_file(frame, extension, variable_format=variable_formats))
    return tables


@pytest.fixture(scope="module", params=["dta", "sav"])
def labelled_table(request, write_file):
    """The table read from a Stata or SPSS file with full and partial value labels, and declared missing values."""
    scale = [1, 2, 3, 4, 5]
    frame = pd.DataFrame({"site": [1, 2, 3, 7, 1], "pain": scale, "mood": scale, "dose": [1, 2, 1, 2, 1]})
    labels = {
        "site": {1: "east", 2: "north", 3: "west"},
        "pain": {1: "none", 5: "worst"},
        "mood": {1: "low", 3: "even", 5: "high"},
        "dose": {1: "10", 2: "50"},
    }
    if request.param == "sav":
        frame = frame.assign(age=[40, 999, -8, 50, 60], smokes=[1, 2, 9, 1, 1])
        labels |= {"age": {999: "refused"}, "smokes": {1: "yes", 2: "no", 9: "refused", -3: "skipped"}}
        missing = {
            "missing_ranges": {name: [{"lo": -9, "hi": -1}, code] for name, code in [("age", 999), ("smokes", 9)]}
        }
    else:
        frame = frame.assign(age=[40, "a", "b", 50, 60], smokes=[1, 2, "a", 1, 1])
        labels |= {"smokes": {1: "yes", 2: "no", "a": "refused", "b": "skipped"}}
        missing = {"missing_user_values": {"age": ["a", "b"], "smokes": ["a", "b"]}}
    return read_content(write_file(frame, request.param, variable_value_labels=labels, **missing))


@pytest.mark.parametrize(("extension", "options"), [("dta", {}), ("sav", {}), ("sav", {"compress": True})])
@pytest.mark.slow
def test_file_gives_the_cells_of_the_csv(write_file, extension, options):
    assert read_cells(write_file(FRAME, extension, **options)) == CELLS


@pytest.mark.parametrize("version", [114, 118])
@pytest.mark.usefixtures("in_process_stata_reader")
def test_compact_stata_types_give_the_cells_of_the_csv(version):
    frame = FRAME.astype({"size": "float32", "diagnosis": "category"})
    assert read_cells(capture_bytes(frame.to_stata, write_index=False, version=version)) == CELLS


@pytest.mark.parametrize(
    ("extension", "display_format"),
    [(extension, name) for extension, formats in DISPLAY_FORMATS.items() for name in formats],
)
def test_display_format_declares_the_type(formatted_tables, extension, display_format):
    _, cell, metadata = DISPLAY_FORMATS[extension][display_format]
    column = formatted_tables[extension].columns[list(DISPLAY_FORMATS[extension]).index(display_format)]
    assert column.cells.to_pylist() == [cell, ""]
    assert column.metadata == metadata


@pytest.mark.slow
def test_labels_replace_codes(labelled_table):
    assert labelled_table.get_column("site").cells.to_pylist() == ["east", "north", "west", "7", "east"]


@pytest.mark.parametrize("name", ["pain", "mood"])
@pytest.mark.usefixtures("in_process_stata_reader")
def test_partly_labelled_scale_stays_numeric(labelled_table, name):
    column = labelled_table.get_column(name)
    assert column.cells.to_pylist() == ["1", "2", "3", "4", "5"]
    assert column.metadata.declared_type == "number"
    assert "5" in column.metadata.value_labels


@pytest.mark.usefixtures("in_process_stata_reader")
def test_numeric_labels_are_not_declared_numbers(labelled_table):
    expected = ColumnMetadata(value_labels={"1": "10", "2": "50"}, has_label_cells=True)
    assert labelled_table.get_column("dose").metadata == expected


@pytest.mark.parametrize(
    ("name", "cells"), [("age", ["40", "", "", "50", "60"]), ("smokes", ["yes", "no", "", "yes", "yes"])]
)
@pytest.mark.usefixtures("in_process_stata_reader")
def test_declared_missing_values_are_empty(labelled_table, name, cells):
    assert labelled_table.get_column(name).cells.to_pylist() == cells


@pytest.mark.usefixtures("in_process_stata_reader")
def test_labels_of_missing_values_are_omitted(labelled_table):
    assert labelled_table.get_column("smokes").metadata.value_labels == {"1": "yes", "2": "no"}


@pytest.mark.usefixtures("in_process_stata_reader")
def test_nominal_numeric_variable_is_a_category(write_file):
    table = read_content(
        write_file(FRAME, "sav", variable_measure={"size": "scale", "age": "nominal", "diagnosis": "nominal"})
    )
    assert [column.metadata.declared_type for column in table.columns] == ["number", "category", None]


@pytest.mark.parametrize(("record_number", "weight_names"), [(0, []), (1, ["x"]), (5, ["adjustment"])])
@pytest.mark.usefixtures("in_process_stata_reader")
def test_weight_variable_is_marked(write_file, record_number, weight_names):
    frame = pd.DataFrame({"x": [1.5], "note": ["three records of text"], "adjustment": [2.5], "y": [1]})
    content = write_file(frame, "sav", column_labels={"x": "Label"}, missing_ranges={"x": [{"lo": -9, "hi": -1}]})
    table = read_content(content[:76] + record_number.to_bytes(4, "little") + content[80:])
    assert [column.name for column in table.columns if column.metadata.is_weight] == weight_names


@pytest.mark.parametrize("extension", ["dta", "sav"])
@pytest.mark.usefixtures("in_process_stata_reader")
def test_column_count_is_limited(write_file, extension):
    with pytest.raises(InputError, match="2,000 columns"):
        read_content(write_file(pd.DataFrame(np.zeros((1, 2001))).add_prefix("x"), extension))


@pytest.mark.slow
def test_row_count_in_the_spss_header_is_limited(write_file):
    content = write_file(FRAME, "sav")
    with pytest.raises(InputError, match="5,000,000 rows"):
        read_content(content[:80] + (5_000_001).to_bytes(4, "little") + content[84:])


@pytest.mark.parametrize("extension", ["dta", "sav"])
@pytest.mark.slow
def test_truncated_file_is_rejected(write_file, extension):
    content = write_file(FRAME, extension)
    with pytest.raises(InputError, match="damaged"):
        read_content(content[: len(content) // 2])


@pytest.mark.slow
def test_corrupt_variable_type_does_not_crash_the_caller(write_file):
    content = write_file(FRAME, "sav")
    with pytest.raises(InputError, match="damaged"):
        read_content(content[:180] + b"o" + content[181:])
