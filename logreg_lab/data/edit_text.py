"""Write the differences between edited rows and a file's own rows as text for a URL, and read that text back.

The text has one entry for each line that differs. `5~202_31.5_60_benign` removes line 5, and gives line 202 three
cells. Removals come first. The two separators are among the few characters that a URL does not escape.
"""

import re
from urllib.parse import unquote

from logreg_lab.data.editing import EditableRow, EditableRows
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text

_ENTRY_SEPARATOR = "~"
_CELL_SEPARATOR = "_"
_RESERVED_CHARACTER = re.compile(f"[%{_ENTRY_SEPARATOR}{_CELL_SEPARATOR}]")
_LINE_NUMBER = re.compile(r"[0-9]{1,9}")


def format_edits(file_rows: EditableRows, rows: EditableRows) -> str:
    """Return the text that turns `file_rows` into `rows`. It is empty if they are equal."""
    file_cells = {row.line_number: row.cells for row in file_rows}
    removed_lines = file_cells.keys() - {row.line_number for row in rows}
    changed_rows = (row for row in rows if row.cells != file_cells.get(row.line_number))
    return _ENTRY_SEPARATOR.join([*map(str, sorted(removed_lines)), *map(_format_row, changed_rows)])


def parse_edits(file_rows: EditableRows, column_count: int, text: str) -> EditableRows:
    """Return `file_rows` with the edits in `text`. Raise `InputError` if an entry of `text` is malformed."""
    rows = {row.line_number: row for row in file_rows}
    has_changed_row = False
    for entry in text.split(_ENTRY_SEPARATOR):
        line_text, *cells = entry.split(_CELL_SEPARATOR)
        line_number = int(line_text) if _LINE_NUMBER.fullmatch(line_text) else None
        if line_number is not None and len(cells) == column_count:
            rows[line_number] = EditableRow(line_number, tuple(map(unquote, cells)))
            has_changed_row = True
        # After a changed row, an entry without cells is truncated, and its digits may name another line.
        elif line_number in rows and not cells and not has_changed_row:
            del rows[line_number]
        else:
            raise InputError(f"Its edits are damaged at {quote_text(entry)}.")
    return tuple(rows[line_number] for line_number in sorted(rows))


def _format_row(row: EditableRow) -> str:
    cells = (_RESERVED_CHARACTER.sub(lambda match: f"%{ord(match[0]):X}", cell) for cell in row.cells)
    return _CELL_SEPARATOR.join([str(row.line_number), *cells])
