"""Load one sheet of a workbook into a `Grid`. calamine reads all cell values."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, PasswordError, SheetTypeEnum, SheetVisibleEnum

from logreg_core.naming import format_list
from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_cell_reference, quote_text
from logreg_lab.readers.grid import CellType, Grid
from logreg_lab.readers.signatures import make_archive_error
from logreg_lab.readers.workbook.cells import convert_cell
from logreg_lab.readers.workbook.ods import OdsWorkbook
from logreg_lab.readers.workbook.outline import SheetOutline, Workbook, is_rust_panic, read_rows
from logreg_lab.readers.workbook.sheet_selection import select_data_sheet
from logreg_lab.readers.workbook.xls import XlsWorkbook
from logreg_lab.readers.workbook.xlsx import XlsxWorkbook

_CORRUPT_FILE_ERRORS = (
    *(CalamineError, BadZipFile, zlib.error, struct.error, ParseError, ExpatError),
    *(RuntimeError, EOFError, OSError, ValueError, LookupError, OverflowError),
)


def list_visible_sheets(content: bytes) -> tuple[str, ...]:
    """Return the names of the visible worksheets in `content`."""
    with _open_workbook(content) as workbook:
        return _list_sheet_names(workbook)


def read_workbook(content: bytes, sheet_name: str | None) -> Grid:
    """Return the cells of the sheet `sheet_name`, or of the sheet that holds the data if it is None."""
    with _open_workbook(content) as workbook:
        names = _list_sheet_names(workbook)
        if sheet_name is not None and sheet_name not in names:
            raise InputError(
                f"No sheet is called {quote_text(sheet_name)}. There are {format_list([*map(quote_text, names)])}."
            )
        outlines = {name: workbook.read_outline(name) for name in ([sheet_name] if sheet_name else names)}

        @lru_cache(maxsize=1)
        def load_sheet(name: str) -> CalamineSheet:
            """Load the sheet `name` if it is within the limits."""
            outlines[name].check_size(name)
            return outlines[name].load_sheet()

        sheet_name = select_data_sheet(outlines, load_sheet)
        if address := outlines[sheet_name].uncalculated_cell:
            raise InputError(
                f"Cell {format_cell_reference(*address)} of the sheet {quote_text(sheet_name)} "
                f"has a formula with no saved value. "
                "Open the file in a spreadsheet program, recalculate, and save it again, or save the sheet as CSV."
            )
        sheet = load_sheet(sheet_name)
        if not sheet.start:
            raise InputError("The sheet is empty.")
        rows = read_rows(sheet)
    description = f"a workbook, sheet {quote_text(sheet_name)}"
    if len(names) > 1:
        description += f" (one of {len(names)})"
    return _build_grid(rows, sheet.start, outlines[sheet_name], description)


def _build_grid(rows: list[Sequence[object]], start: tuple[int, int], outline: SheetOutline, description: str) -> Grid:
    """Return the grid of `rows`, whose first cell has the zero-based row and column `start`."""
    cells, cell_types, hidden_columns = {}, {}, set()
    empty_cells, empty_types = pa.repeat("", len(rows)), np.full(len(rows), CellType.EMPTY, np.int8)
    for number, values in enumerate(zip(*rows, strict=True), start[1] + 1):
        name = str(number)
        cells[name], cell_types[name] = empty_cells, empty_types
        if any(value != "" for value in values):
            texts, types = zip(*map(convert_cell, values), strict=True)
            cells[name], cell_types[name] = pa.array(texts, pa.string()), np.array(types, np.int8)
        if any(number in numbers for numbers in outline.hidden_columns):
            hidden_columns.add(name)
    return Grid(
        cells=pa.table(cells),
        line_numbers=np.arange(len(rows)) + start[0] + 1,
        row_widths=np.full(len(rows), len(cells)),
        description=description,
        cell_types=pa.table(cell_types),
        merged_ranges=outline.merged_ranges,
        hidden_rows=outline.hidden_rows,
        hidden_columns=hidden_columns,
    )


@contextmanager
def _open_workbook(content: bytes) -> Iterator[Workbook]:
    """Open `content`, and turn the errors that a corrupt or protected file causes into `InputError`."""
    try:
        yield _open_archive(content) if content.startswith(b"PK") else XlsWorkbook(content)
    except InputError:
        raise
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except BaseException as error:
        if not (isinstance(error, _CORRUPT_FILE_ERRORS) or is_rust_panic(error)):
            raise
        raise InputError("The file is damaged, protected or not a workbook. Save it as .xlsx or CSV.") from None


def _open_archive(content: bytes) -> Workbook:
    """Open a ZIP file as .ods or .xlsx, if its unpacked size is within the limit."""
    archive = ZipFile(io.BytesIO(content))
    unpacked_size = sum(member.file_size for member in archive.infolist()) / limits.MEGABYTE
    limits.UNPACKED_SIZE.check_amount(unpacked_size, "The workbook", "Save the sheet as CSV.")
    if "content.xml" in archive.namelist():
        return OdsWorkbook(archive)
    if "xl/workbook.xml" in archive.namelist():
        return XlsxWorkbook(content, archive)
    raise make_archive_error(archive.namelist())


def _list_sheet_names(workbook: Workbook) -> tuple[str, ...]:
    """Return the names of the visible sheets that hold cells."""
    return tuple(
        sheet.name
        for sheet in workbook.calamine_workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    )
