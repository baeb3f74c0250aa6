"""The text in which a link carries the edits to a sample."""

import pytest

from logreg_lab.data.edit_text import format_edits, parse_edits
from logreg_lab.data.editing import EditableRow
from logreg_lab.errors import InputError

FILE_ROWS = (EditableRow(2, ("1", "no")), EditableRow(3, ("2", "yes")), EditableRow(4, ("3", "no")))


def test_text_has_only_the_lines_that_differ():
    rows = (FILE_ROWS[0], EditableRow(4, ("-3.5", "no")), EditableRow(5, ("7", "yes")))
    assert format_edits(FILE_ROWS, rows) == "3~4_-3.5_no~5_7_yes"


@pytest.mark.parametrize("cell", ["", "a_b", "~", "5%", "%5F", "ü & ="])
def test_any_cell_survives_a_round_trip(cell):
    rows = (EditableRow(2, (cell, cell)), *FILE_ROWS[1:])
    assert parse_edits(FILE_ROWS, 2, format_edits(FILE_ROWS, rows)) == rows


def test_truncated_line_number_does_not_remove_another_row():
    with pytest.raises(InputError, match="damaged at “2”"):
        parse_edits(FILE_ROWS, 2, "20_7_yes~21_8_no"[:10])


@pytest.mark.parametrize("text", ["x", "~", "9", "3~3", "5_1", "5_1_no_2", "-1_1_no", f"{10**30}_1_no"])
def test_malformed_text_is_rejected(text):
    with pytest.raises(InputError, match="edits are damaged"):
        parse_edits(FILE_ROWS, 2, text)
