"""Read a file of any supported format into a `Table`."""

from collections.abc import Callable
from dataclasses import replace

from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.readers.delimited.parser import read_delimited
from logreg_lab.readers.layout.extraction import extract_table
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.renaming import rename_columns, restore_original_names
from logreg_lab.readers.signatures import detect_format
from logreg_lab.readers.table import Table
lazy from logreg_lab.readers.parquet import read_parquet
lazy from logreg_lab.readers.stata_spss import read_stata_or_spss
lazy from logreg_lab.readers.workbook.loading import list_visible_sheets, read_workbook

type TableReader = Callable[[ReadOptions], Table]  # reads one file or DataFrame


def read_table(content: bytes, options: ReadOptions | None = None) -> Table:
    """Return the table in `content`, whose first bytes decide the format. Raise `InputError` if it has none."""
    options = options or ReadOptions()
    options = replace(options, expected_columns=restore_original_names(options.expected_columns, options.rename))
    limits.check_file_size(byte_count=len(content))
    match detect_format(content):
        case "text":
            table = extract_table(read_delimited(content, options), options)
        case "workbook":
            table = extract_table(read_workbook(content, options.sheet), options)
        case "Parquet":
            table = read_parquet(content)
        case format_name:
            table = read_stata_or_spss(content, format_name)
    return rename_columns(replace(table, decimal_mark=options.decimal), options.rename)


def list_sheet_names(content: bytes) -> tuple[str, ...]:
    """Return the names of a workbook's visible sheets, readable or not. Any other file has none."""
    try:
        return list_visible_sheets(content) if detect_format(content) == "workbook" else ()
    except InputError:
        return ()
