"""A `TableBlock` as HTML, for both the app and the report.

Unlike a data grid, an HTML table wraps long names, so that they never push a number out of view.
"""

import re
from html import escape
from pathlib import Path

from logreg_lab.report.blocks import TableBlock

TABLE_CSS = Path(__file__).with_name("table.css").read_text("utf-8")
# At most 20 characters after which a line may break. It ends at `=` or at whitespace if it can.
_UNBROKEN_SEGMENT = re.compile(r".{0,19}?=|.{1,20}(?:\s|$)|.{20}", re.DOTALL)


def build_html_table(table: TableBlock, header_template: str = "{}") -> str:
    """Return `table` as escaped HTML. `header_template` is the markup around each column's name."""
    headers = []
    for name in table.columns:
        css_class = "number" if name in table.formatters else ""
        headers.append(f'<th scope="col" class="{css_class}">{header_template.format(escape(name))}</th>')
    rows = []
    for row_index, texts in enumerate(table.format_rows()):
        cells = [_build_cell(table, name, row_index, text) for name, text in zip(table.columns, texts, strict=True)]
        rows.append(f"<tr>{''.join(cells)}</tr>")
    head = f"<thead><tr>{''.join(headers)}</tr></thead>"
    css_classes = "table grouped" if table.is_grouped else "table"
    return f'<div class="{css_classes}"><table>{head}<tbody>{"".join(rows)}</tbody></table></div>'


def _build_cell(table: TableBlock, column_name: str, row_index: int, text: str) -> str:
    """Return a cell. `data-name` labels it in the narrow layout, and `data-value` is the app's sort key."""
    attributes = f'data-name="{escape(column_name)}"'
    if column_name in table.formatters:
        attributes += f' class="number" data-value="{float(table.columns[column_name][row_index])}"'
    content = "<wbr>".join(map(escape, _UNBROKEN_SEGMENT.findall(text)))
    return f"<td {attributes}>{content}</td>"
