"""The `rename` option."""

import pytest

from logreg_lab.errors import InputError
from tests.readers.files import CELLS, CSV_BODY, CSV_TEXT, read_cells, read_content


def test_renamed_column_keeps_its_original_name():
    column = read_content(CSV_BODY, rename=(("column_3", "outcome"),)).columns[2]
    assert (column.name, column.original_name, column.has_header) == ("outcome", "column_3", False)


def test_source_rows_keep_the_names_as_written():
    assert read_content(CSV_TEXT, rename=(("size", "diameter"),)).source_rows.column_names == list(CELLS)


def test_names_can_be_swapped():
    assert read_cells(CSV_TEXT, rename=(("size", "age"), ("age", "size")))["age"] == CELLS["size"]


@pytest.mark.parametrize(
    ("renames", "message"),
    [
        ((("size", " "),), "new name of “size” is empty"),
        ((("size", "age"),), "another column has that name"),
        ((("size", "x"), ("age", "x")), "another column has that name"),
        ((("weight", "x"),), "no column “weight”. It has “size”, “age” and “diagnosis”"),
    ],
)
def test_invalid_rename_is_rejected(renames, message):
    with pytest.raises(InputError, match=message):
        read_content(CSV_TEXT, rename=renames)
