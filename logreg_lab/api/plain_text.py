"""Format report blocks as plain text."""

from collections.abc import Iterable

from logreg_lab.formatting import truncate_text
from logreg_lab.report.blocks import Block, MetricsBlock, RowBlock, TableBlock, TextBlock

_MAX_TEXT_LENGTH = 1000


def format_blocks(blocks: Iterable[Block]) -> list[str]:
    """Return the lines for the text, metrics and tables in `blocks`. Charts are skipped."""
    lines = []
    for block in blocks:
        match block:
            case TextBlock():
                lines.append(truncate_text(block.text, _MAX_TEXT_LENGTH))
            case RowBlock():
                lines += format_blocks(block.blocks)
            case MetricsBlock():
                metrics = ", ".join(f"{metric.name} {metric.text}" for metric in block.metrics)
                lines += [f"{block.title}.", f"  {metrics}"]
            case TableBlock():
                lines += ["", *_format_table(block), ""]
    return lines


def _format_table(table: TableBlock) -> list[str]:
    """Return the header and the rows of `table` in aligned columns, with numbers aligned to the right."""
    rows = [[truncate_text(cell) for cell in row] for row in (table.columns, *table.format_rows())]
    format_specs = []
    for index, name in enumerate(table.columns):
        alignment = ">" if name in table.formatters else "<"
        width = max(len(row[index]) for row in rows)
        format_specs.append(f"{alignment}{width}")
    return ["  " + "  ".join(map(format, row, format_specs, strict=True)).rstrip() for row in rows]
