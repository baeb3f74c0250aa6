"""Build small files in memory, and read them back as plain Python values."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd

from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import read_table

ROW_COUNT = 24
_RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "size": _RNG.integers(5, 60, ROW_COUNT) / 10 + 0.05,
        "age": _RNG.integers(25, 85, ROW_COUNT),
        "diagnosis": _RNG.permutation(["benign", "malignant"] * (ROW_COUNT // 2)),
    }
).round(2)
CELLS = FRAME.astype(str).to_dict("list")
CSV_TEXT = FRAME.to_csv(index=False, lineterminator="\n")
CSV_HEADER, CSV_BODY = CSV_TEXT.split("\n", 1)
ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]


def read_content(content, **options):
    """Return the table in `content`, which is text or bytes."""
    return read_table(content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def get_cells(table):
    """Return each column's cells by its name."""
    return {column.name: column.cells.to_pylist() for column in table.columns}


def read_cells(content, **options):
    """Return each column's cells in `content` by its name."""
    return get_cells(read_content(content, **options))


def capture_bytes(write, **options):
    """Return what `write` writes to the file that is its first argument."""
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def write_csv(rows):
    """Return `rows` as a CSV file."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def write_workbook(*sheets):
    """Return an .xlsx file whose sheets S0, S1, ... have these rows."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for index, rows in enumerate(sheets):
        sheet = workbook.create_sheet(f"S{index}")
        for row in rows:
            sheet.append(row)
    return capture_bytes(workbook.save)


def edit_workbook(
    content, cells=(), sheet_index=0, number_format="General", merged_ranges=(), hidden_rows=(), hidden_columns=()
):
    """Return the .xlsx file `content` with the values `cells` at their addresses, and with merged or hidden cells."""
    workbook = openpyxl.load_workbook(io.BytesIO(content))
    sheet = workbook.worksheets[sheet_index]
    for address, value in dict(cells).items():
        sheet[address] = value
        sheet[address].number_format = number_format
    for cell_range in merged_ranges:
        sheet.merge_cells(cell_range)
    for row_number in hidden_rows:
        sheet.row_dimensions[row_number].hidden = True
    for letter in hidden_columns:
        sheet.column_dimensions[letter].hidden = True
    return capture_bytes(workbook.save)


def replace_in_archive(content, member_name, old, new):
    """Return the ZIP file `content` with `old` replaced by `new` in one member."""
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        assert old in source.read(member_name)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == member_name else source.read(name))
    return copy.getvalue()


def generate_file(seed):
    """Return a table saved in a random mix of ordinary ways, its data rows as written, and their X and y."""
    rng = np.random.default_rng(seed)

    def choose(*options):
        return options[rng.integers(len(options))]

    m, n = choose(8, 15, 60, 260), rng.integers(1, 5)
    X = (rng.normal(size=(m, n)) * 10.0 ** rng.integers(0, 5, n) + choose(0, 50)).round(choose(1, 2, 4))
    y = rng.permutation(np.arange(m) % 2)
    separator = choose(",", ";", "\t", "|", "   ", " ", ", ")
    marks = str.maketrans(".,", ",.") if "," not in separator and rng.random() < 0.4 else {}
    number_format = "," if separator in ";\t|" and rng.random() < 0.3 else ""
    labels = choose(("0", "1"), ("no", "yes"), ("B", "M"), ("FALSE", "TRUE"), ("-1", "1"), ("bénin", "oui"))
    data_rows = [
        [format(value, number_format).translate(marks) for value in x] + [labels[k]] for x, k in zip(X, y, strict=True)
    ]
    has_header, is_spaced = rng.random() < 0.7, not separator.strip(" ")
    rows, names = data_rows, [*(f"feature_{j}" for j in range(n)), "outcome"]
    if has_header and not is_spaced and rng.random() < 0.3:
        rows, names = [[f'"Case {k}, seen; ""twice"""', *row] for k, row in enumerate(rows)], ["remark", *names]
    line_suffix = separator.strip() if seed % 7 == 0 else ""
    lines = [separator.join(row) + line_suffix for row in ([names, *rows] if has_header else rows)]
    for _ in range(choose(0, 0, 3)):
        lines.insert(rng.integers(1, len(lines)), "")
    if has_header and not is_spaced:
        lines = [
            *choose([], ["Study results"], ["# exported 2024-05-01", ""]),
            *lines,
            *choose([], ["", "End of report"]),
        ]
    text = choose("\n", "\r\n", "\r").join(lines)
    return text.encode(choose("utf-8", "utf-8-sig", "utf-16", "cp1252")), data_rows, X, y


def corrupt_bytes(content, seed):
    """Return `content` with a few bytes overwritten, and in half of the cases truncated."""
    rng = np.random.default_rng(seed)
    corrupted = bytearray(content)
    for _ in range(rng.integers(1, 12)):
        corrupted[rng.integers(len(corrupted))] = rng.choice([*b'",;\n\0 ', rng.integers(256)])
    return bytes(corrupted[: rng.integers(len(corrupted) * 2)])


def corrupt_line(lines, seed):
    """Return a copy of `lines` with a random edit in one line below the header, and that line's index."""
    rng = np.random.default_rng(seed)
    index = rng.integers(1, len(lines))
    line = lines[index]
    offset = rng.integers(len(line))
    edited = line[:offset] + rng.choice([*',;"\t\0x ', "", "\n"]) + line[offset + rng.integers(3) :]
    return [*lines[:index], edited, *lines[index + 1 :]], index
