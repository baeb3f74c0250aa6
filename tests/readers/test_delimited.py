"""Separators, quotes and ragged rows in text files."""

import csv
import io
import re
from contextlib import suppress

import numpy as np
import pytest

from logreg_lab.errors import InputError
from logreg_lab.readers.delimited import parser
from logreg_lab.readers.options import ReadOptions
from tests.readers.files import (
    CELLS,
    CSV_TEXT,
    FRAME,
    ROW_COUNT,
    ROWS,
    corrupt_bytes,
    corrupt_line,
    generate_file,
    get_cells,
    read_cells,
    read_content,
    write_workbook,
)

DIALECTS = {
    "tabs in UTF-16": CSV_TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "semicolons with a BOM": CSV_TEXT.replace(",", ";").encode("utf-8-sig"),
    "aligned spaces": FRAME.to_string(index=False),
    "carriage returns": CSV_TEXT.replace("\n", "\r"),
    "space before quotes": re.sub(r"([a-z]+)\n", r' "\1"\n', CSV_TEXT),
    "curly quotes": re.sub(r"([a-z]+)", r"“\1”", CSV_TEXT),
    "space before curly quotes": re.sub(r"([a-z]+)\n", r" “\1”\n", CSV_TEXT),
    "mixed quotes in the header": CSV_TEXT.replace(",", " ").replace("size age diagnosis", '“size” ”age" "diagnosis"'),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialect_gives_the_same_cells(dialect):
    assert read_cells(DIALECTS[dialect]) == CELLS


def test_padding_is_removed_from_names_only():
    cells = read_cells(CSV_TEXT.replace(",", " | "))
    assert list(cells) == list(CELLS)
    assert cells["age"] == [f" {age} " for age in CELLS["age"]]


def test_comma_and_space_after_an_integer_is_a_separator():
    assert list(read_cells("visit.1, visit.2, y\n19, 18, 0\n20, 16, 1\n4, 3, 0\n")) == ["visit.1", "visit.2", "y"]


def test_separator_option_overrides_detection():
    table = read_content(CSV_TEXT, separator="semicolon")
    assert len(table.columns) == 1
    assert table.separator is None


def test_table_records_its_separator():
    assert read_content(CSV_TEXT.replace(",", "|")).separator == "pipe"


@pytest.mark.parametrize("title", ["", "Study, draft\n", "Study, draft\nWard, east\n"])
@pytest.mark.parametrize("name", ["size", "size, mm"])
@pytest.mark.parametrize("float_format", ["%.2f", "%.3f"])
def test_decimal_comma_is_not_the_separator(title, name, float_format):
    frame = FRAME.rename(columns={"size": name})
    text = title + frame.to_csv(index=False, sep=";", decimal=",", float_format=float_format)
    assert list(read_cells(text)) == [name, "age", "diagnosis"]


def test_quoted_decimal_comma_stays_in_its_cell():
    sizes = read_cells(FRAME.to_csv(index=False, decimal=","))["size"]
    assert sizes == [size.replace(".", ",") for size in CELLS["size"]]


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
def test_single_quotes_enclose_cells(separator):
    rows = [["'tumor size'", "'name'"], ["1'000", "'O'Brien'"], ["2", "'Lee, Ann'"], ["'3'", "'D''Arcy \"D\"'"]]
    assert read_cells("\n".join(map(separator.join, rows))) == {
        "tumor size": ["1'000", "2", "3"],
        "name": ["O'Brien", "Lee, Ann", 'D\'Arcy "D"'],
    }


def test_apostrophes_are_not_quotes():
    names, heights = ["O'Brien", "'t Hart", "'s Gravesande", "'90s"], ["5'", "6'", "5'11", "4"]
    text = "x,name,height\n" + "".join(f"1'00{k},{name},{heights[k]}\n" for k, name in enumerate(names))
    assert read_cells(text) == {"x": ["1'000", "1'001", "1'002", "1'003"], "name": names, "height": heights}


def test_curly_quotes_within_a_cell_are_kept():
    text = '“x”,note\n1,said “no” twice\n2,"a,“b”,c"\n'
    assert read_cells(text) == {"x": ["1", "2"], "note": ["said “no” twice", "a,“b”,c"]}


@pytest.mark.parametrize("items", ["pqrstu", "123456"])
@pytest.mark.parametrize("min_length", [2, 6])
@pytest.mark.parametrize(
    ("separator", "inner"), [(outer, inner) for outer in ",;|\t " for inner in ",;|" if outer != inner]
)
def test_list_in_a_cell_is_not_split(separator, inner, min_length, items):
    rng = np.random.default_rng(0)
    lists = [inner.join(rng.permutation(list(items))[:length]) for length in rng.integers(min_length, 7, ROW_COUNT)]
    frame = FRAME.assign(ranking=lists)[["size", "ranking", "diagnosis"]]
    assert read_cells("Study\n" + frame.to_csv(index=False, sep=separator))["ranking"] == lists


@pytest.mark.parametrize("column_index", [0, 1, 3])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "note",
    [
        "Seen twice\nNo pain\nNo fever\n\nEats well",
        "a, b, c, d\n" * 5 + "a, b",
        'Said "no"\n12',
        "Ann\n2, Elm St, 10, UK",
    ],
)
def test_quoted_cell_may_have_line_breaks(note, separator, column_index):
    frame = FRAME.copy()
    frame.insert(column_index, "note", [note, "none"] * (ROW_COUNT // 2))
    assert read_cells(frame.to_csv(index=False, sep=separator)) == frame.astype(str).to_dict("list")


@pytest.mark.parametrize(
    "notes",
    [{3: '"big'}, {22: '"big'}, {3: '"big', 9: '5"'}, {3: '"', 4: '"'}, {3: '"a', 6: '"b"'}, {3: '"big', 4: '"small'}],
)
def test_unclosed_quote_is_rejected_with_its_line(notes):
    text = "x,note,y\n" + "".join(f"{line}.5,{notes.get(line, 'ok')},{line % 2}\n" for line in range(2, 25))
    with pytest.raises(InputError, match=f"Line {min(notes)} opens a quotation mark"):
        read_content(text)


@pytest.mark.parametrize("width", [1_900, 50_000])
def test_very_wide_row_is_rejected_with_its_line(width):
    with pytest.raises(InputError, match=f"line 20,002 has {width:,} cells"):
        read_content("x,y\n" + "1.5,0\n" * 20_000 + ",".join("a" * width) + "\n2.5,1\n")


@pytest.mark.parametrize("seed", range(40))
def test_chunked_parsing_matches_the_csv_module(seed, monkeypatch):
    rng, text = np.random.default_rng(seed), io.StringIO()
    values = ["1.5", "22", "", "é", "a,b", 'say "x"', "5'11\""]
    rows = [rng.choice(values, rng.choice([3] * 12 + [0, 2, 5])).tolist() for _ in range(60)]
    if seed % 2:
        rows[rng.integers(60)] = rng.permutation(["7", "8", "two\nlines"]).tolist()
    csv.writer(text, lineterminator=rng.choice(["\n", "\r\n"])).writerows(rows)
    monkeypatch.setattr(parser, "CHUNK_BYTES", int(rng.choice([1, 40, 300])))
    grid = parser.read_delimited(text.getvalue().encode("utf-8-sig"), ReadOptions(separator="comma"))
    width = grid.cells.num_columns
    line_counts = [2 if "two\nlines" in row else 1 for row in rows]
    assert [list(row.values()) for row in grid.cells.to_pylist()] == [(row + [""] * width)[:width] for row in rows]
    assert grid.row_widths.tolist() == [len(row) for row in rows]
    assert grid.line_numbers.tolist() == np.cumsum([1, *line_counts[:-1]]).tolist()


# tests/data/test_text_files.py runs the next 200 seeds through the whole import.
SEEDS = range(200)


@pytest.mark.slow
def test_random_text_files_are_read_back_as_written():
    for seed in SEEDS:
        content, expected_rows, _, _ = generate_file(seed)
        columns = [cells for name, cells in read_cells(content).items() if name != "remark"]
        assert [[cell.strip() for cell in row] for row in zip(*columns, strict=True)] == expected_rows, seed


@pytest.mark.slow
def test_corrupt_row_does_not_change_other_rows():
    accepted_count = 0
    for seed in SEEDS:
        lines, index = corrupt_line(CSV_TEXT.splitlines(), seed)
        with suppress(InputError):
            cells = get_cells(read_content("\n".join(lines)))
            rows = set(map(",".join, zip(*map(cells.get, CELLS), strict=True)))
            assert {*lines[1:index], *lines[index + 1 :]} <= rows, seed
            accepted_count += 1
    assert accepted_count > 2 / 3 * len(SEEDS)


@pytest.mark.slow
def test_corrupt_bytes_raise_only_input_error():
    workbook = write_workbook(ROWS)
    rejected_count = 0
    for seed in SEEDS:
        content = corrupt_bytes(workbook if seed % 5 == 0 else generate_file(seed)[0], seed)
        try:
            read_content(content, expected_columns=("outcome",)[: seed % 2])
        except InputError:
            rejected_count += 1
    assert 0 < rejected_count < len(SEEDS)
