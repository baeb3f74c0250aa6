"""A table document as a Word file, ruled as journals ask: above and below the header, and below the last row."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Emu, Pt
from docx.table import _Row

from logreg_lab.export.table_files.content import METHODS_HEADING, TEXT_COLUMN_COUNT, TableDocument

_FONT_NAME = "Times New Roman"
_PAGE_WIDTH, _PAGE_HEIGHT = Cm(21), Cm(29.7)  # A4
_MARGIN = Cm(2)
_RULE_WIDTH = "8"  # in eighths of a point
_CAPTION_STYLE, _CELL_STYLE, _NOTE_STYLE, _HEADING_STYLE = (
    "Table Caption",
    "Table Text",
    "Table Note",
    "Methods Heading",
)
# Each paragraph style's font size, space before and space after, in points.
_STYLE_SIZES = {
    "Normal": (11, 0, 6),
    _CAPTION_STYLE: (11, 0, 6),
    _CELL_STYLE: (9.5, 2, 2),
    _NOTE_STYLE: (9, 6, 0),
    _HEADING_STYLE: (12, 18, 6),
}


def write_document(content: TableDocument) -> bytes:
    """Return `content` as a .docx file. A table that is longer than a page repeats its header."""
    document = _create_document(content.caption)
    caption = document.add_paragraph(style=_CAPTION_STYLE)
    caption.add_run("Table 1. ").bold = True
    caption.add_run(content.caption)
    _add_table(document, content)
    document.add_paragraph(content.note, _NOTE_STYLE)
    heading = document.add_paragraph(style=_HEADING_STYLE)
    heading.add_run(METHODS_HEADING).bold = True
    heading.paragraph_format.keep_with_next = True
    document.add_paragraph(content.methods)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _create_document(title: str) -> Document:
    """Return an empty document with the page size and the styles, and without the template's author and dates."""
    document = docx.Document()
    properties = document.core_properties
    properties.title = title
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    section = document.sections[0]
    section.page_width, section.page_height = _PAGE_WIDTH, _PAGE_HEIGHT
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN
    for name, (font_size, space_before, space_after) in _STYLE_SIZES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size = _FONT_NAME, Pt(font_size)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(space_before), Pt(space_after)
        style.paragraph_format.line_spacing = 1
    return document


def _add_table(document: Document, content: TableDocument) -> None:
    table = document.add_table(0, len(content.header))
    table.autofit = False
    for column, share in zip(table.columns, content.compute_column_shares(), strict=True):
        column.width = Emu(round(share * (_PAGE_WIDTH - 2 * _MARGIN)))
    style_id = document.styles[_CELL_STYLE].style_id  # looking it up for each cell would take most of the time

    header = table.add_row()
    _fill_row(header, content.header, style_id, is_bold=True, keeps_next=True)
    _append_element(header._tr.get_or_add_trPr(), "w:tblHeader")
    _add_rules(header, "top", "bottom")
    for index, texts in enumerate(content.rows):
        is_continued = index + 1 < len(content.rows) and not content.rows[index + 1][0]
        _fill_row(table.add_row(), texts, style_id, is_bold=False, keeps_next=is_continued)
    _add_rules(table.rows[-1], "bottom")


def _fill_row(row: _Row, texts: Sequence[str], style_id: str, is_bold: bool, keeps_next: bool) -> None:
    """Write `texts` to the cells of `row`, which no page break divides. With `keeps_next`, none follows it either."""
    _append_element(row._tr.get_or_add_trPr(), "w:cantSplit")
    for index, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
        paragraph = cell.paragraphs[0]
        paragraph._p.style = style_id
        paragraph.paragraph_format.keep_with_next = keeps_next
        paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if index < TEXT_COLUMN_COUNT else WD_ALIGN_PARAGRAPH.RIGHT
        paragraph.add_run(text).bold = is_bold


def _add_rules(row: _Row, *sides: str) -> None:
    """Draw a line along each of the `sides` of `row`. python-docx has no public API for borders or header rows."""
    for cell in row.cells:
        borders = _append_element(cell._tc.get_or_add_tcPr(), "w:tcBorders")
        for side in sides:
            _append_element(borders, f"w:{side}", val="single", sz=_RULE_WIDTH, color="000000")


def _append_element(parent: BaseOxmlElement, tag: str, **attributes: str) -> BaseOxmlElement:
    element = OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
    parent.append(element)
    return element
