"""Rewrite the dialects that Arrow cannot parse, and detect unclosed quotation marks.

All of this prevents wrong results. Arrow has one quote character and no aligned columns, and neither it nor CleverCSV
distinguishes an apostrophe from a quote. Both accept an unclosed quote, which silently merges the following rows.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Ints
from logreg_lab.errors import InputError
from logreg_lab.readers.text import is_number_text

QUOTED_PATTERN = r'"(?:[^"]++|"")*+"'
_CURLY_QUOTES = "“”„"
_WIDE_GAP_PATTERN = r"[ \t]{2,}"
_MIN_ALIGNED_SHARE = 0.6  # of the records, which must have a wide gap for single spaces to be part of a cell
_SAMPLE_RECORD_COUNT = 20
_SAMPLE_CELL_COUNT = 50


def normalize_dialect(data: bytes, head_records: list[str], delimiter: str) -> tuple[bytes, str]:
    """Rewrite other quote characters, aligned columns and spaces before a quote. Return the data and its delimiter."""
    delimiters = " \t" if delimiter == " " else delimiter
    data = _convert_single_quotes(data, head_records, delimiters)
    data = _convert_curly_quotes(data, head_records, delimiters)
    if delimiter == " ":
        text = "\n".join(line.strip() for line in data.decode().split("\n"))
        return _replace_outside_quotes(text, _choose_gap_pattern(head_records), "\t"), "\t"
    escaped = re.escape(delimiter)
    if any(re.search(rf'{escaped} +["{_CURLY_QUOTES}][^"]', record) for record in head_records[:_SAMPLE_RECORD_COUNT]):
        data = _replace_outside_quotes(data.decode(), rf"(?<={escaped}) +\Z", "")
    return data, delimiter


def _choose_gap_pattern(records: list[str]) -> str:
    """Return the pattern between cells: wide gaps only, if they alone give every record the same number of cells."""
    aligned = [record for record in records if re.search(rf"\S{_WIDE_GAP_PATTERN}\S", record)]
    widths_by_wide_gap = {len(re.split(_WIDE_GAP_PATTERN, record.strip())) for record in aligned}
    widths_by_any_gap = {len(record.split()) for record in aligned}
    if len(aligned) > _MIN_ALIGNED_SHARE * len(records) and len(widths_by_wide_gap) == 1 < len(widths_by_any_gap):
        return _WIDE_GAP_PATTERN
    return r"[ \t]+"


def _convert_single_quotes(data: bytes, head_records: list[str], delimiters: str) -> bytes:
    """Replace single quotes by double ones, if most of the apostrophes that open a cell also close it."""
    content = rf"(?:(?![{delimiters}] *')[^\n])*?"
    single_quoted = rf" ?'(?:(?P<content>{content})'(?= *(?![^{delimiters}\n]))|(?P<unclosed>))"
    cell_pattern = re.compile(rf"(?<![^{delimiters}\n])(?:{QUOTED_PATTERN}|{single_quoted})")
    matches = [match for record in head_records if "'" in record for match in cell_pattern.finditer(record)]
    closed_count = sum(match["content"] is not None for match in matches)
    if closed_count <= sum(match["unclosed"] is not None for match in matches):
        return data

    def convert_cell(match: re.Match[str]) -> str:
        """Return the matched cell in double quotes."""
        if match["content"] is None:
            return match[0]
        return '"' + re.sub(r"[\\']'", "'", match["content"]).replace('"', '""') + '"'

    return cell_pattern.sub(convert_cell, data.decode()).encode()


def _convert_curly_quotes(data: bytes, head_records: list[str], delimiters: str) -> bytes:
    """Straighten the quotes that enclose a cell, if a word processor has curled any of them in `head_records`."""
    cell_start, cell_end, quote = rf"(?<![^{delimiters}\n])", rf"(?![^{delimiters}\n])", f'["{_CURLY_QUOTES}]'
    curly_quoted = rf'(?P<padding> ?){quote}(?P<content>[^"{_CURLY_QUOTES}\n]*+){quote}'
    cell_pattern = re.compile(rf"{cell_start}(?: ?{QUOTED_PATTERN}|{curly_quoted}){cell_end}")
    if all(match["content"] is None for record in head_records for match in cell_pattern.finditer(record)):
        return data

    def convert_cell(match: re.Match[str]) -> str:
        """Return the matched cell in straight quotes."""
        return match[0] if match["content"] is None else match.expand(r'\g<padding>"\g<content>"')

    return cell_pattern.sub(convert_cell, data.decode()).encode()


def _replace_outside_quotes(text: str, pattern: str, replacement: str) -> bytes:
    """Replace `pattern` in the unquoted parts of `text`, and return the result as UTF-8."""
    parts, compiled = text.split('"'), re.compile(pattern)
    parts[::2] = [compiled.sub(replacement, part) for part in parts[::2]]
    return '"'.join(parts).encode()


def check_quotes_closed(text: str, delimiter: str) -> None:
    """Raise `InputError` if a quote that opens a cell has no matching quote at the end of a cell."""
    in_cell = rf"[^{delimiter}\n]"
    valid_prefix = re.match(rf'(?:[^"]++|(?<={in_cell})"|{QUOTED_PATTERN} *(?!{in_cell})|"(?:[^"\n]++|"")*+")*+', text)
    if valid_prefix and valid_prefix.end() < len(text):
        raise _make_unclosed_quote_error(text.count("\n", 0, valid_prefix.end()) + 1)


def check_multiline_cells(
    cells: pa.Table, line_break_counts: Sequence[Ints], line_numbers: Ints, delimiter: str, width: int
) -> None:
    """Raise `InputError` if two unrelated quotes have enclosed whole rows of `width` cells in one cell."""
    samples = [column[-_SAMPLE_CELL_COUNT:].to_pylist() for column in cells.columns]
    numeric_columns = {
        index for index, sample in enumerate(samples) if sum(map(is_number_text, sample)) >= len(sample) / 2
    }
    for column_index, (column, counts) in enumerate(zip(cells.columns, line_break_counts, strict=True)):
        row_indices = np.flatnonzero(counts)
        row_indices = row_indices[pc.count_substring(column.take(row_indices), delimiter).to_numpy() >= width - 1]
        for row_index, cell in zip(row_indices, column.take(row_indices).to_pylist(), strict=True):
            lines = cell.split("\n", _SAMPLE_RECORD_COUNT)[:_SAMPLE_RECORD_COUNT]
            if _are_enclosed_rows([line.split(delimiter) for line in lines], column_index, width, numeric_columns):
                raise _make_unclosed_quote_error(line_numbers[row_index])


def _are_enclosed_rows(lines: list[list[str]], column_index: int, width: int, numeric_columns: set[int]) -> bool:
    """Return whether a cell's `lines` are the remainder of one row, followed by rows like the file's others."""
    first_line, *other_lines = lines
    inner_lines = other_lines[:-1]
    full_row_count = sum(len(line) == width for line in inner_lines)
    ends_in_same_column = len(other_lines[-1]) == column_index + 1
    if len(first_line) != width - column_index or not (full_row_count > len(inner_lines) / 2 or ends_in_same_column):
        return False
    if not numeric_columns:
        return full_row_count > 2
    indexed_cells = [*enumerate(first_line, column_index), *(pair for line in other_lines for pair in enumerate(line))]
    is_number = [is_number_text(cell) for index, cell in indexed_cells if index in numeric_columns]
    return sum(is_number) > len(is_number) / 2


def _make_unclosed_quote_error(line_number: int) -> InputError:
    """Return the error for an unclosed quote on `line_number`."""
    return InputError(f"Line {line_number:,} opens a quotation mark that it does not close.")
