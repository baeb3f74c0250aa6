"""Detect a file's format from its first bytes."""

import re

from logreg_lab.errors import InputError

_SUPPORTED_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x00-\x1f]",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
}
_TEXT_START = rb"(?i)(?:\xef\xbb\xbf)?\s*+"
_SAVE_AS_CSV = "Save the table as CSV"
_USE_SOURCE = "Use the spreadsheet that it was made from, or type the table into one"
# (format name, signature, suggested action)
_UNSUPPORTED_SIGNATURES = (
    ("an ARFF file", _TEXT_START + rb"(?:%[^\r\n]*+\s*+)*+@relation\s", "Save it as CSV from Weka's ARFF viewer"),
    ("JSON", _TEXT_START + rb'(?:\{\s*"|\[\s*[\[{])', _SAVE_AS_CSV),
    (
        "a web page or XML",
        _TEXT_START + rb"<(?:\?xml|!doctype|html|table)\b",
        "Open it in a spreadsheet and save it as CSV",
    ),
    ("a PDF", rb"%PDF-", _USE_SOURCE),
    ("a picture", rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|\0.{3}ftyp(?:hei|avi)", _USE_SOURCE),
    ("an RTF document", rb"\{\\rtf", _USE_SOURCE),
    ("an R data file", rb"RD[AX][23]\n|X\n\0\0\0", "Save the table with write.csv"),
    ("a compressed or R data file", rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a", "Unpack it, or save it as CSV"),
    ("a SAS file", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", _SAVE_AS_CSV),
    ("an SQLite database", rb"SQLite format 3\0", _SAVE_AS_CSV),
    ("a Feather file", rb"ARROW1\0|FEA1\0", "Save it as Parquet or CSV"),
    ("a MATLAB, NumPy or HDF5 file", rb"MATLAB \d\.\d MAT|\x93NUMPY|\x89HDF", _SAVE_AS_CSV),
)
# (identifying member, format name, suggested action)
_UNSUPPORTED_ARCHIVES = (
    ("word/document.xml", "a Word document", "Copy the table into a spreadsheet"),
    ("xl/workbook.bin", "an .xlsb workbook", "Save it as .xlsx or CSV"),
    ("Index/Document.iwa", "a Numbers or Pages document", "Export the table as .xlsx or CSV"),
)


def detect_format(content: bytes) -> str:
    """Return "workbook", "Parquet", "SPSS", "Stata" or "text". Raise `InputError` naming an unsupported format."""
    for format_name, signature, action in _UNSUPPORTED_SIGNATURES:
        if re.match(signature, content):
            raise _make_unsupported_error(format_name, action)
    return next((name for name, signature in _SUPPORTED_SIGNATURES.items() if re.match(signature, content)), "text")


def make_archive_error(member_names: list[str]) -> InputError:
    """Return the error for a ZIP file that is not a supported workbook."""
    for member_name, format_name, action in _UNSUPPORTED_ARCHIVES:
        if member_name in member_names:
            return _make_unsupported_error(format_name, action)
    return _make_unsupported_error("a ZIP archive", "Unpack it, and use the file inside")


def _make_unsupported_error(format_name: str, action: str) -> InputError:
    """Return the error that names an unsupported format and what to do instead."""
    return InputError(f"This is {format_name}, not a table that can be read here. {action}.")
