"""The outlines of an .xlsx workbook's sheets.

The XML is scanned here to bound memory, since calamine allocates a sheet's bounding rectangle, and to prevent wrong
results, since it reports neither hidden rows and columns nor formulas without a saved value.
"""

import io
import re
from functools import partial
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from logreg_lab import limits
from logreg_lab.readers.grid import MergedRange
from logreg_lab.readers.workbook.outline import CellAddress, SheetOutline

_LETTER_COUNT = 26
_FILLED_CELL_PATTERN = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>(?!</)')
_FORMULA_END = rb"f>(?<=[/:]f>)\s*"
_VALUE = rb"<(?:\w+:)?v\s*(?:/>|>%s</(?:\w+:)?v>)\s*"


class XlsxWorkbook:
    """An .xlsx workbook, whose sheets calamine loads on request."""

    def __init__(self, content: bytes, archive: ZipFile) -> None:
        """Open `content`, and locate its sheets in `archive`."""
        self.calamine_workbook, self._archive = CalamineWorkbook.from_filelike(io.BytesIO(content)), archive
        workbook_xml = archive.read("xl/workbook.xml")
        relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {relationship.get("Id"): relationship.get("Target", "") for relationship in relationships}
        self._sheet_paths = {
            sheet.get("name"): "xl/" + targets[value].removeprefix("/").removeprefix("xl/")
            for sheet in ElementTree.fromstring(workbook_xml).iterfind("{*}sheets/{*}sheet")
            for attribute, value in sheet.items()
            if attribute.endswith("}id")
        }
        self._is_calculated = _is_calculated(workbook_xml, archive)

    def read_outline(self, sheet_name: str) -> SheetOutline:
        """Return the outline of one sheet."""
        xml = self._archive.read(self._sheet_paths[sheet_name])
        filled_count = xml.count(b"c>")  # an empty cell has no closing tag
        merges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', xml[xml.rfind(b"sheetData") :])
        return SheetOutline(
            partial(self.calamine_workbook.get_sheet_by_name, sheet_name, load_merged_cells=False),
            _list_addresses(xml, filled_count),
            filled_count,
            filled_count - xml.count(b' t="s"') - xml.count(b' t="inlineStr"'),
            [MergedRange(int(first), int(last), _parse_column_number(letters)) for letters, first, last in merges],
            _find_uncalculated_cell(xml, self._is_calculated),
            _find_hidden_ranges(xml, b"row", b"r", b"r"),
            _find_hidden_ranges(xml, b"col", b"min", b"max"),
        )


def _is_calculated(workbook_xml: bytes, archive: ZipFile) -> bool:
    """Return whether a program that evaluates formulas saved the workbook: Excel leaves a calculation chain."""
    if re.search(rb'fullCalcOnLoad="(?:1|true)"', workbook_xml):
        return False
    return "xl/calcChain.xml" in archive.namelist() or b'appName="Calc"' in workbook_xml


def _find_hidden_ranges(xml: bytes, tag_name: bytes, first_attribute: bytes, last_attribute: bytes) -> list[range]:
    """Return the row or column numbers of each hidden `tag_name` element, from its two bounding attributes."""
    ranges = []
    for match in re.finditer(rb'hidden="(?:1|true)"', xml):
        tag = xml[xml.rfind(b"<", 0, match.start()) : xml.find(b">", match.end())]
        numbers = dict(re.findall(rb'(\w+)="(\d+)"', tag))
        if re.match(rb"<(?:\w+:)?%s\s" % tag_name, tag) and {first_attribute, last_attribute} <= numbers.keys():
            ranges.append(range(int(numbers[first_attribute]), int(numbers[last_attribute]) + 1))
    return ranges


def _parse_column_number(letters: bytes) -> int:
    """Return the number, from 1, of the column called `letters`."""
    return sum((letter - ord("A") + 1) * _LETTER_COUNT**power for power, letter in enumerate(reversed(letters)))


def _list_addresses(xml: bytes, filled_count: int) -> list[CellAddress]:
    """Return the addresses of the filled cells. That is slow, so for a dense sheet return only an enclosing corner."""
    last_reference = re.match(rb' r="[A-Z]*(\d+)', xml[xml.rfind(b' r="') :])
    height = int(last_reference[1]) if last_reference else 1
    width = max(map(_parse_column_number, set(re.findall(rb' r="([A-Z]{2,})', xml))), default=_LETTER_COUNT)
    if height * width <= limits.EMPTY_CELLS_PER_FILLED_CELL * filled_count and width <= limits.COLUMNS.maximum:
        return [(height, width)]
    return [(int(row), _parse_column_number(letters)) for letters, row in _FILLED_CELL_PATTERN.findall(xml)]


def _find_uncalculated_cell(xml: bytes, is_calculated: bool) -> CellAddress | None:
    """Return the address of the first formula cell with no saved value, or None.

    Unless `is_calculated`, saved values that are all 0 are placeholders, and count as absent.
    """
    has_placeholders = not is_calculated and not re.search(_FORMULA_END + rb"<(?:\w+:)?v>(?!0?<)", xml)
    value_pattern = _VALUE % (b"0?" if has_placeholders else b"")
    for match in re.finditer(_FORMULA_END + rb"(%s)?</(?:\w+:)?c>" % value_pattern, xml):
        cell = _FILLED_CELL_PATTERN.match(xml, xml.rfind(b"<", 0, xml.rfind(b' r="', 0, match.start())))
        if cell and not (match[1] and b't="str"' in cell[0]):  # empty text is a saved value
            return int(cell[2]), _parse_column_number(cell[1])
    return None
