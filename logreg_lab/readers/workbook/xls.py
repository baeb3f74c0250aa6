"""The outlines of an .xls workbook's sheets.

The BIFF records are scanned here only for hidden rows and columns, which calamine does not report.
"""

import io
import struct
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook

from logreg_lab.readers.grid import MergedRange
from logreg_lab.readers.workbook.compound_file import read_stream
from logreg_lab.readers.workbook.outline import SheetOutline

_MIN_CELL_BYTES = 6
_RECORD_HEADER = struct.Struct("<HH")  # type and length
_EOF, _BOUNDSHEET, _ROW, _COLINFO = 0x000A, 0x0085, 0x0208, 0x007D
_ROW_HIDDEN_FLAG, _COLUMN_HIDDEN_FLAG = 0x20, 0x01


class XlsWorkbook:
    """calamine loads every sheet on opening the file, but the format limits each to 65,536 rows of 256 cells."""

    def __init__(self, content: bytes) -> None:
        """Open the workbook in `content`."""
        self.calamine_workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self._max_cell_count = len(content) // _MIN_CELL_BYTES
        self._stream = read_stream(content, ("workbook", "book"))
        offsets = (int.from_bytes(data[:4], "little") for _, data in self._iterate_records(0, {_BOUNDSHEET}))
        self._sheet_offsets = dict(zip(self.calamine_workbook.sheet_names, offsets, strict=False))

    def read_outline(self, sheet_name: str) -> SheetOutline:
        """Return the outline of one sheet."""
        sheet = self.calamine_workbook.get_sheet_by_name(sheet_name, load_merged_cells=True)
        merged_ranges = [
            MergedRange(top + 1, bottom + 1, left + 1) for (top, left), (bottom, _) in sheet.merged_cell_ranges
        ]
        (_, first_column), (last_row, last_column) = sheet.start or (0, 0), sheet.end or (0, 0)
        addresses, filled_count, number_count = [(last_row + 1, last_column + 1)], sheet.height * sheet.width, 0
        if filled_count > self._max_cell_count:  # the sheet must be sparse
            rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
            values = {
                (row_number, column_number): value
                for row_number, row in enumerate(rows, 1)
                if row.count("") < len(row)
                for column_number, value in enumerate(row, first_column + 1)
                if value != ""
            }
            addresses, filled_count = list(values), len(values)
            number_count = sum(not isinstance(value, str) for value in values.values())
        hidden_rows, hidden_columns = self._find_hidden_ranges(sheet_name)
        return SheetOutline(
            lambda: sheet, addresses, filled_count, number_count, merged_ranges, None, hidden_rows, hidden_columns
        )

    def _find_hidden_ranges(self, sheet_name: str) -> tuple[list[range], list[range]]:
        """Return the numbers of a sheet's hidden rows and of its hidden columns."""
        hidden_rows, hidden_columns = [], []
        offset = self._sheet_offsets.get(sheet_name, len(self._stream))
        for record_type, data in self._iterate_records(offset, {_ROW, _COLINFO}):
            if record_type == _ROW:
                row_index, flags = struct.unpack_from("<H10xB", data)
                if flags & _ROW_HIDDEN_FLAG:
                    hidden_rows.append(range(row_index + 1, row_index + 2))
            else:
                first_index, last_index, flags = struct.unpack_from("<HH4xB", data)
                if flags & _COLUMN_HIDDEN_FLAG:
                    hidden_columns.append(range(first_index + 1, last_index + 2))
        return hidden_rows, hidden_columns

    def _iterate_records(self, offset: int, record_types: set[int]) -> Iterator[tuple[int, bytes]]:
        """Yield the type and data of the records of `record_types`, from `offset` to the next end-of-file record."""
        while offset + _RECORD_HEADER.size <= len(self._stream):
            record_type, length = _RECORD_HEADER.unpack_from(self._stream, offset)
            offset += _RECORD_HEADER.size + length
            if record_type == _EOF:
                return
            if record_type in record_types:
                yield record_type, self._stream[offset - length : offset]
