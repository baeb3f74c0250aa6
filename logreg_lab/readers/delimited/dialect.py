"""Detect a text file's separator.

CleverCSV chooses between competing punctuation marks. Two rules are written here because it gives wrong results for
them: space-aligned columns, for which it has no dialect, and a list or a decimal comma inside every row's cell.
"""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

lazy import clevercsv  # slow to import, and most files have one candidate separator

from logreg_lab.number_grammar import parse_number
from logreg_lab.readers.delimited.quoting import QUOTED_PATTERN
from logreg_lab.readers.layout.names import has_all_names
from logreg_lab.readers.options import SEPARATORS
from logreg_lab.readers.text import is_number_text

HEAD_RECORD_COUNT = 200
_MAX_HEADER_INDEX = 50
_MAX_FIELD_LENGTH = 2**31 - 1
_SAMPLE_LINE_COUNT = 30
_MAX_SAMPLE_LINE_LENGTH = 600
_MIN_CONSISTENT_SHARE = 0.9  # of the lines, which must have the same number of cells
_SEPARATOR_NAMES = {character: name for name, character in SEPARATORS.items() if name != "spaces"}
_QUOTED_CELL_PATTERN = rf"(?<![^,;\t| \n]){QUOTED_PATTERN}(?![^,;\t| \n])"


def read_head_records(data: bytes) -> list[str]:
    """Return the first non-blank records. A quoted cell with line breaks stays within its record."""
    matches = re.finditer(rf'(?:[^"\n]++|{_QUOTED_CELL_PATTERN}|")++'.encode(), data)
    return list(islice(filter(str.strip, (match[0].decode() for match in matches)), HEAD_RECORD_COUNT))


def split_record(record: str, delimiter: str) -> list[str]:
    """Return the cells of one record."""
    csv.field_size_limit(_MAX_FIELD_LENGTH)
    return next(csv.reader(io.StringIO(record), delimiter=delimiter), [])


def is_single_column(head_records: list[str], expected_columns: Collection[str]) -> bool:
    """Return whether the header is just the one expected name, so that a space or a comma is part of a cell."""
    if len(expected_columns) != 1 or _find_header_separators(head_records, expected_columns):
        return False
    if any(re.match(rf"{QUOTED_PATTERN}\s*[^\s]", record) for record in head_records):
        return False  # R writes quoted row names without a name above them
    return any(
        has_all_names([record.strip().strip('"')], expected_columns) for record in head_records[:_MAX_HEADER_INDEX]
    )


def _find_header_separators(head_records: list[str], expected_columns: Collection[str]) -> set[str]:
    """Return the punctuation separators that split some record into cells with all `expected_columns`."""
    if not expected_columns:
        return set()
    return {
        name
        for delimiter, name in _SEPARATOR_NAMES.items()
        for record in head_records[:_MAX_HEADER_INDEX]
        if len(cells := split_record(record, delimiter)) > 1 and has_all_names(cells, expected_columns)
    }


def detect_separator(head_records: list[str], expected_columns: Collection[str]) -> str:
    """Return a key of `SEPARATORS`: the one that yields `expected_columns`, else the one that the data rows use."""
    header_separators = _find_header_separators(head_records, expected_columns)
    if len(header_separators) == 1:
        return header_separators.pop()
    records = [record for record in head_records if not record.startswith("#")] or head_records
    lines = [re.sub(_QUOTED_CELL_PATTERN, '"text"', record) for record in records]
    sample_start = max(0, (len(lines) - _SAMPLE_LINE_COUNT) // 2)  # the middle lines are not titles or notes
    sample = [
        re.sub("[ \0]+", " ", line[:_MAX_SAMPLE_LINE_LENGTH]).strip(" ")
        for line in lines[sample_start : sample_start + _SAMPLE_LINE_COUNT]
    ]
    if _is_space_separated(lines, sample):
        return "spaces"
    delimiter = _choose_delimiter(sample)
    outer_names = (name for name, outer in SEPARATORS.items() if _is_outer_delimiter(outer, delimiter, lines))
    return next(outer_names, _SEPARATOR_NAMES[delimiter])


def _is_space_separated(lines: list[str], sample: list[str]) -> bool:
    """Return whether most of `sample` has spaces and no other delimiter. A free-standing number's comma is not one."""
    if any(re.fullmatch(r"\D+,[^\d ]\D*", line[:_MAX_SAMPLE_LINE_LENGTH]) for line in lines[:3]):
        return False  # a header with commas between its names
    remainders = [" ".join(word for word in line.split(" ") if not _is_comma_number(word)) for line in sample]
    spaced_count = sum(
        " " in line and not re.search(r"[,;\t|]", remainder) for line, remainder in zip(sample, remainders, strict=True)
    )
    return spaced_count > len(sample) / 2


def _is_comma_number(word: str) -> bool:
    """Return whether `word` is one number with a decimal comma between its digits."""
    return word[-1:].isdigit() and "," in word[1:] and "\t" not in word and not math.isnan(parse_number(word, "comma"))


def _choose_delimiter(sample: list[str]) -> str:
    """Return the punctuation mark that separates the cells of `sample`."""
    line_counts = {delimiter: sum(delimiter in line for line in sample) for delimiter in _SEPARATOR_NAMES}
    most_frequent = max(line_counts, key=line_counts.__getitem__)
    if line_counts[most_frequent] == sum(line_counts.values()):
        return most_frequent
    dialect = clevercsv.Sniffer().sniff("\n".join(sample), delimiters=list(_SEPARATOR_NAMES))
    return str(dialect.delimiter) if dialect and dialect.delimiter in _SEPARATOR_NAMES else most_frequent


def _is_outer_delimiter(outer: str, inner: str, lines: list[str]) -> bool:
    """Return whether `inner` occurs only within cells: `outer` alone splits the header too, or alone yields numbers."""
    if outer == inner:
        return False
    splitter = re.compile(rf"(?<![ {inner}]) +(?![ {inner}])" if outer == " " else re.escape(outer))
    rows = [splitter.split(line.strip(" ")) for line in lines]
    width, row_count = Counter(map(len, rows)).most_common(1)[0]
    first_index = next(index for index, row in enumerate(rows) if len(row) == width)
    body = rows[first_index:]
    if width == 1 or row_count < _MIN_CONSISTENT_SHARE * len(body) or any(len(row) != width for row in body[:3]):
        return False
    if any(inner in line for line in lines[: first_index + 1]):
        if first_index > 0 or outer == " ":
            return False
        middle_row = rows[len(rows) // 2]
        return _count_numbers(middle_row) > 1 and not _count_numbers(outer.join(middle_row).split(inner))
    # A title can have that width by coincidence, but then the next line is the header, which has no number.
    return not _count_numbers(body[0]) and (any(map(_count_numbers, body[1:2])) or not any(map(_count_numbers, rows)))


def _count_numbers(cells: list[str]) -> int:
    """Return how many of `cells` are numbers with a single reading."""
    return sum(map(is_number_text, cells))
