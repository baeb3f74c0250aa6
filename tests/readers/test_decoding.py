"""Detected and explicit text encodings."""

import pytest

from logreg_lab.errors import InputError
from logreg_lab.readers.options import ENCODINGS, ReadOptions
from tests.readers.files import CELLS, CSV_TEXT, read_cells, read_content


@pytest.mark.parametrize(
    ("encoding", "name", "negative", "positive"),
    [
        ("cp1252", "Größe", "benign", "malignant"),
        ("cp1251", "размер", "доброкачественная", "злокачественная"),
        ("mac-roman", "épaisseur", "bénigne", "très agressive"),
        ("cp932", "大きさ", "良性", "悪性"),
        ("utf-16-le", "size", "benign", "malignant"),
        ("utf-16-be", "Größe", "benign", "malignant"),
    ],
)
def test_encoding_is_detected(encoding, name, negative, positive):
    text = CSV_TEXT.replace("size", name).replace("benign", negative).replace("malignant", positive)
    cells = read_cells(text.encode(encoding))
    assert next(iter(cells)) == name
    assert set(cells["diagnosis"]) == {negative, positive}


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [("cp1250", ["Łódź", "Gdańsk"]), ("cp1251", ["Москва", "Казань"]), ("utf-8", ["Łódź", "Zürich"])],
)
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_accents_late_in_the_file_decide_the_encoding(encoding, cities, line_end):
    lines = ["x,city", *["1.5,Bern"] * 40_000, *(f"2.5,{city}" for city in cities * 30)]
    assert set(read_cells(line_end.join(lines).encode(encoding))["city"]) == {"Bern", *cities}


@pytest.mark.parametrize(
    ("encoding", "invalid_bytes"),
    [("utf-8", b"\xe9"), ("utf-16-le", b"\0\xd8"), ("utf-16-be", b"\xd8\0"), ("utf-32-le", b"")],
)
def test_byte_order_mark_decides_despite_invalid_bytes(encoding, invalid_bytes):
    content = "\ufeffGröße,y\n1,é\n2,é\n3,".encode(encoding) + invalid_bytes + "a\n".encode(encoding)
    assert read_cells(content) == {"Größe": ["1", "2", "3"], "y": ["é", "é", "\ufffda" if invalid_bytes else "a"]}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_listed_encoding_can_be_chosen(encoding):
    assert read_cells(CSV_TEXT.encode(encoding), encoding=encoding) == CELLS


def test_explicit_encoding_overrides_detection():
    assert read_cells("price,y\n£4,0\n£5,1\n".encode("cp1252"), encoding="latin-1")["price"] == ["£4", "£5"]


def test_explicit_utf8_drops_the_byte_order_mark():
    assert read_content(CSV_TEXT.encode("utf-8-sig"), encoding="utf-8").source_rows.column_names == list(CELLS)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "“klingon” is unknown"),
        ("base64", "“base64” is unknown"),
        ("utf-8", "not valid text in the encoding “utf-8”"),
        ("utf-16", "not valid text in the encoding “utf-16”"),
    ],
)
def test_unusable_encoding_is_named(encoding, message):
    with pytest.raises(InputError, match=message) as caught:
        read_content("Größe,y\n1,0\n".encode("cp1252"), encoding=encoding)
    assert caught.value.settings == [ReadOptions.encoding]


def test_binary_data_is_rejected():
    with pytest.raises(InputError, match="not a table"):
        read_content(bytes(range(256)) * 4)
