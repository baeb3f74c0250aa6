"""A table document as Markdown, with a pipe table that GitHub, Pandoc and Quarto read."""

import re
from collections.abc import Iterable

from logreg_lab.export.table_files.content import METHODS_HEADING, TEXT_COLUMN_COUNT, TableDocument

# Markup in any of those dialects, including citations, emoji codes and automatic links.
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]{}<>$~^|&#@]|:(?=\S)|(?<=www)\.|-(?=-)")


def write_document(document: TableDocument) -> bytes:
    """Return `document` as UTF-8 Markdown."""
    alignments = [":--" if index < TEXT_COLUMN_COUNT else "--:" for index in range(len(document.header))]
    table_lines = [
        _format_row(map(_escape_text, document.header)),
        _format_row(alignments),
        *(_format_row(map(_escape_text, row)) for row in document.rows),
    ]
    paragraphs = [
        f"**Table.** {_escape_text(document.caption)}",
        "\n".join(table_lines),
        _escape_text(document.note),
        f"## {METHODS_HEADING}",
        _escape_text(document.methods),
    ]
    return ("\n\n".join(paragraphs) + "\n").encode()


def _escape_text(text: str) -> str:
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", text)


def _format_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
