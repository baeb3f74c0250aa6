"""The outlines of an .ods workbook's sheets.

The XML is scanned here to bound memory, since calamine expands every sheet on opening the file, and to prevent wrong
results, since it reports neither merged cells, hidden rows and columns, nor formulas without a saved value.
"""

import html
import io
import re
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from logreg_lab.readers.grid import MergedRange
from logreg_lab.readers.workbook.outline import CellAddress, SheetOutline

_SHEET_PATTERN = re.compile(
    rb'(?P<start><table:table [^>]*?table:name="(?P<name>[^"]*)"[^>]*(?<!/)>).*?(?P<end></table:table>)', re.DOTALL
)


class OdsWorkbook:
    """An .ods workbook whose sheets are loaded one at a time."""

    def __init__(self, archive: ZipFile) -> None:
        """Locate the sheets in `archive`."""
        self._archive, self._xml = archive, archive.read("content.xml")
        self._sheets = {html.unescape(match["name"].decode()): match for match in _SHEET_PATTERN.finditer(self._xml)}
        self.calamine_workbook = self._open_single_sheet(None)

    def read_outline(self, sheet_name: str) -> SheetOutline:
        """Return the outline of one sheet."""
        scanner, parser = _SheetScanner(), expat.ParserCreate()
        parser.StartElementHandler = scanner.handle_element
        if sheet_name in self._sheets:
            parser.Parse(self._sheets[sheet_name][0], True)
        return SheetOutline(
            lambda: self._open_single_sheet(sheet_name).get_sheet_by_name(sheet_name, load_merged_cells=False),
            scanner.addresses,
            len(scanner.addresses),
            scanner.number_count,
            scanner.merged_ranges,
            next(iter(scanner.uncalculated_cells), None),
            scanner.hidden_rows,
            scanner.hidden_columns,
        )

    def _open_single_sheet(self, sheet_name: str | None) -> CalamineWorkbook:
        """Open a copy of the workbook in which every sheet but `sheet_name` is empty."""
        parts, offset = [], 0
        for name, match in self._sheets.items():
            if name != sheet_name:
                parts.append(self._xml[offset : match.end("start")])
                offset = match.start("end")
        with ZipFile(copy := io.BytesIO(), "w") as archive:
            for member in ("mimetype", "META-INF/manifest.xml"):
                archive.writestr(member, self._archive.read(member))
            archive.writestr("content.xml", b"".join([*parts, self._xml[offset:]]))
        return CalamineWorkbook.from_filelike(io.BytesIO(copy.getvalue()))


class _SheetScanner:
    """Tracks cell addresses, which are implicit: each element follows the last, and may stand for a run of copies."""

    def __init__(self) -> None:
        """Start before the first row."""
        self._row_number = self._column_number = self._declared_column_count = self.number_count = 0
        self.addresses: list[CellAddress] = []
        self.merged_ranges: list[MergedRange] = []
        self.uncalculated_cells: dict[CellAddress, None] = {}
        self.hidden_rows: list[range] = []
        self.hidden_columns: list[range] = []

    def handle_element(self, tag: str, attributes: dict[str, str]) -> None:
        """Record one XML start tag."""
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._handle_cell(attributes)
        elif tag == "text:p":  # even empty text is a saved value
            self.uncalculated_cells.pop((self._row_number, self._column_number), None)
        elif tag == "table:table-row":
            numbers = _get_run(self._row_number, attributes.get("table:number-rows-repeated"))
            self._row_number, self._column_number = numbers.stop - 1, 0
            if _is_hidden(attributes):
                self.hidden_rows.append(numbers)
        elif tag == "table:table-column":
            numbers = _get_run(self._declared_column_count, attributes.get("table:number-columns-repeated"))
            self._declared_column_count = numbers.stop - 1
            if _is_hidden(attributes):
                self.hidden_columns.append(numbers)

    def _handle_cell(self, attributes: dict[str, str]) -> None:
        """Record a cell, or the last of a run of equal cells."""
        self._column_number += int(attributes.get("table:number-columns-repeated", 1))
        address = self._row_number, self._column_number
        if "office:value" in attributes:
            self.number_count += 1
        has_value, has_formula = "office:value-type" in attributes, "table:formula" in attributes
        if has_value or has_formula:
            self.addresses.append(address)
        # A calculated result also has its displayed text, so a 0 without it is a placeholder.
        if has_formula and (not has_value or attributes.get("office:value") == "0"):
            self.uncalculated_cells[address] = None
        if row_span := attributes.get("table:number-rows-spanned"):
            last_line = self._row_number + int(row_span) - 1
            self.merged_ranges.append(MergedRange(self._row_number, last_line, self._column_number))


def _get_run(previous_number: int, repeat_count: str | None) -> range:
    """Return the numbers of the rows or columns that one element stands for."""
    return range(previous_number + 1, previous_number + 1 + int(repeat_count or 1))


def _is_hidden(attributes: dict[str, str]) -> bool:
    """Return whether a row or column is collapsed or filtered out."""
    return attributes.get("table:visibility", "visible") != "visible"
