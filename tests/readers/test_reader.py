"""Format detection and size limits."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from logreg_lab import limits
from logreg_lab.errors import InputError
from tests.readers.files import CSV_TEXT, FRAME, ROWS, capture_bytes, read_cells, read_content, write_workbook


def write_archive(member_name, data=CSV_TEXT):
    """Return a ZIP file of one member."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member_name, data)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"% size, age, class\n\n@RELATION tumors\n@attribute size real\n@data\n1,0\n", "ARFF.* as CSV"),
        *((FRAME.to_json(orient=orient, indent=1).encode(), "JSON.* as CSV") for orient in ("records", "split")),
        (FRAME.to_json(orient="records", lines=True).encode("utf-8-sig"), "JSON"),
        (FRAME.to_html().encode(), "web page"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF.* spreadsheet"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "picture"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture"),
        (capture_bytes(FRAME.to_feather), "Feather.* Parquet"),
        (gzip.compress(CSV_TEXT.encode()), "compressed.* Unpack"),
        (write_archive("data.csv"), "ZIP archive.* Unpack"),
        (write_archive("word/document.xml"), "Word"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as .xlsx"),
        (write_workbook(ROWS)[:-200], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_format_is_named(content, message):
    with pytest.raises(InputError, match=message):
        read_content(content)


@pytest.mark.parametrize("name", ["PAR1", "[mm]", "% fat", "{size}", "<5 years", "BZh1"])
def test_column_name_that_resembles_a_file_signature_is_read_as_text(name):
    assert next(iter(read_cells(CSV_TEXT.replace("size", name)))) == name


def test_file_size_is_limited():
    with pytest.raises(InputError, match="200 MB"):
        read_content(bytes(200_000_001))


def test_column_count_is_limited():
    with pytest.raises(InputError, match="2,000 columns"):
        read_content("," * 2000 + "1\n")


def test_row_count_is_limited():
    with pytest.raises(InputError, match="5,000,000 rows"):
        read_content("1,0\n" * 5_001_000)


def test_unpacked_workbook_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_SIZE", limits.Limit(1, "MB unpacked"))
    with pytest.raises(InputError, match="1 MB unpacked"):
        read_content(write_archive("xl/sharedStrings.xml", bytes(2 * limits.MEGABYTE)))


@pytest.mark.slow
def test_csv_does_not_import_other_formats_libraries():
    code = "import sys, logreg_lab.readers.reader as r; r.read_table(b'x,y\\n1,0\\n'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pyarrow.csv", "pyreadstat", "pyarrow.parquet", "clevercsv"} & set(modules) == {"pyarrow.csv"}
