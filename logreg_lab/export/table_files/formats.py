"""The file formats of a table document, by extension."""

from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text

# Checking a file name needs none of these modules, and only Word needs python-docx.
lazy from logreg_lab.export.table_files import latex, markdown, word
lazy from logreg_lab.export.table_files.content import TableDocument


class TableFormat(NamedTuple):
    """A file format's name, and the function that writes it."""

    name: str
    write: Callable[[TableDocument], bytes]


TABLE_FORMATS = {
    ".docx": TableFormat("Word", lambda document: word.write_document(document)),
    ".tex": TableFormat("LaTeX", lambda document: latex.write_document(document)),
    ".md": TableFormat("Markdown", lambda document: markdown.write_document(document)),
}


def get_table_format(path: PurePath) -> TableFormat:
    """Return the format that the extension of `path` selects. Raise `InputError` if it selects none."""
    extension = path.suffix.lower()
    if extension not in TABLE_FORMATS:
        *others, last = TABLE_FORMATS
        raise InputError(
            f"The table's file name must end in {', '.join(others)} or {last}, unlike {quote_text(path.name)}."
        )
    return TABLE_FORMATS[extension]
