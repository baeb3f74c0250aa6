"""Parse delimited text into a `Grid`.

Arrow parses every row of the most common width. It can only skip other rows, so the `csv` module parses those. Lines
are counted here, to enforce the limits before parsing, and the text is chunked here, because Arrow's own threads do not
report the positions of skipped rows.
"""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from logreg_core.arrays import Ints
from logreg_core.parallel import map_parallel
from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.readers.delimited.decoding import decode_to_utf8
from logreg_lab.readers.delimited.dialect import (
    HEAD_RECORD_COUNT,
    detect_separator,
    is_single_column,
    read_head_records,
    split_record,
)
from logreg_lab.readers.delimited.quoting import check_multiline_cells, check_quotes_closed, normalize_dialect
from logreg_lab.readers.grid import Grid
from logreg_lab.readers.options import SEPARATORS, ReadOptions

CHUNK_BYTES = 2**20
_COLUMNS_PER_CHUNK_STEP = 50  # a chunk grows by `CHUNK_BYTES` for this many columns, each of which has a fixed cost
_UNUSED_DELIMITER = "\x1f"  # parses a file of one column


class _ParsedRows(NamedTuple):
    """The result of Arrow's parser."""

    regular_rows: pa.Table  # those of the most common width
    ragged_records: dict[int, str]  # row index -> unparsed text, for the others


def read_delimited(content: bytes, options: ReadOptions) -> Grid:
    """Return every row of a text file, with its line number and its width as written."""
    decoded, encoding = decode_to_utf8(content, options.encoding)
    line_ends = _find_line_ends(decoded)
    head_records = read_head_records(decoded)
    if not head_records:
        raise InputError("The file is empty.")
    separator = None
    if not is_single_column(head_records, options.expected_columns):
        separator = options.separator or detect_separator(head_records, options.expected_columns)
    data, delimiter = normalize_dialect(
        decoded, head_records, SEPARATORS[separator] if separator else _UNUSED_DELIMITER
    )
    if data is not decoded:
        line_ends, head_records = _find_line_ends(data), read_head_records(data)
    del decoded
    width = Counter(len(split_record(record, delimiter)) for record in head_records or [""]).most_common(1)[0][0]
    line_count = len(line_ends)
    action = "Keep only the rows and columns that you need."
    limits.check_table_size(line_count, width, line_count * width, "The file", action)
    cells, row_widths = _insert_ragged_rows(data, delimiter, _parse_chunks(data, line_ends, delimiter, width))
    is_empty_line = np.diff(line_ends, prepend=0) == 1
    line_numbers = np.arange(1, line_count + 1)
    if len(cells) != line_count:
        line_numbers = _number_multiline_rows(data, cells, delimiter, width)
        is_empty_line = is_empty_line[line_numbers - 1]
    row_widths[is_empty_line] = 0  # Arrow pads an empty line to the full width
    description = f"{encoding} text, separator: {separator or 'none'}"
    is_first_cell_quoted = all(record.startswith('"') for record in head_records)
    return Grid(cells, line_numbers, row_widths, description, separator, is_first_cell_quoted)


def _find_line_ends(data: bytes) -> Ints:
    """Return the offset after each line feed. Raise `InputError` if there are too many lines."""
    byte_values, line_counts = np.frombuffer(data, np.uint8), list[int]()

    def scan_chunk(start: int) -> Ints | None:
        """Return the line ends in one chunk, or None once storing them would only use up memory."""
        (offsets,) = (byte_values[start : start + CHUNK_BYTES] == ord("\n")).nonzero()
        line_counts.append(len(offsets))
        return None if sum(line_counts) > 2 * limits.ROWS.maximum else offsets + (start + 1)

    chunk_line_ends = map_parallel(scan_chunk, range(0, len(data), CHUNK_BYTES))
    limits.check_file_size(row_count=sum(line_counts) - HEAD_RECORD_COUNT)
    return np.hstack([line_ends for line_ends in chunk_line_ends if line_ends is not None])


def _parse_rows(data: memoryview, delimiter: str, width: int) -> _ParsedRows:
    """Parse the rows of `width` cells with Arrow, and collect the others."""
    ragged_records: dict[int, str] = {}

    def collect_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        """Store `row` and tell Arrow to skip it."""
        ragged_records[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    regular_rows = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=collect_ragged_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return _ParsedRows(regular_rows, ragged_records)


def _parse_chunks(data: bytes, line_ends: Ints, delimiter: str, width: int) -> _ParsedRows:
    """Parse `data` on all cores, or on one if a cell has a line break, since a chunk might end inside that cell."""

    def parse_chunk(line_range: tuple[int, int]) -> _ParsedRows | None:
        """Parse the lines in `line_range`. Return None if they are not one row each."""
        start, stop = line_range
        extended_stop = min(stop + 1, len(line_ends))  # an open quote would merge this extra line into its row
        chunk = memoryview(data)[line_ends[start - 1] if start else 0 : line_ends[extended_stop - 1]]
        regular_rows, ragged_records = _parse_rows(chunk, delimiter, width)
        if len(regular_rows) + len(ragged_records) != extended_stop - start:
            return None
        ragged_records = {start + index: record for index, record in ragged_records.items() if start + index < stop}
        return _ParsedRows(regular_rows[: stop - start - len(ragged_records)], ragged_records)

    chunk_starts = np.arange(0, len(data), CHUNK_BYTES * (1 + width // _COLUMNS_PER_CHUNK_STEP))
    line_ranges = list(pairwise(sorted({*np.searchsorted(line_ends, chunk_starts).tolist(), len(line_ends)})))
    chunks = [chunk for chunk in map_parallel(parse_chunk, line_ranges) if chunk] if len(line_ranges) > 1 else []
    if len(chunks) < len(line_ranges):
        chunks.clear()
        return _parse_rows(memoryview(data), delimiter, width)
    rows = pa.concat_tables(chunk.regular_rows for chunk in chunks)
    return _ParsedRows(
        pa.table(map_parallel(pa.ChunkedArray.combine_chunks, rows.columns), rows.column_names),
        {index: record for chunk in chunks for index, record in chunk.ragged_records.items()},
    )


def _insert_ragged_rows(data: bytes, delimiter: str, parsed: _ParsedRows) -> tuple[pa.Table, Ints]:
    """Return all rows in file order, padded to one width, and each row's width as written."""
    regular_rows, width = parsed.regular_rows, parsed.regular_rows.num_columns
    ragged_rows = {index: split_record(record, delimiter) for index, record in parsed.ragged_records.items()}
    row_widths = np.full(len(regular_rows) + len(ragged_rows), width)
    if not ragged_rows:
        return regular_rows, row_widths
    row_widths[list(ragged_rows)] = [len(row) for row in ragged_rows.values()]
    filled_widths = {index: _measure_filled_width(row) for index, row in ragged_rows.items()}
    widest_index = max(filled_widths, key=filled_widths.__getitem__)
    max_width = max(width, filled_widths[widest_index])
    line_number = data.count(b"\n", 0, data.find(parsed.ragged_records[widest_index].encode())) + 1
    subject = f"The file, whose line {line_number:,} has {max_width:,} cells,"
    limits.check_table_size(
        len(row_widths), max_width, len(row_widths) * width, subject, "Shorten or delete that line."
    )
    file_order = np.argsort(np.argsort(row_widths != width, kind="stable"))
    columns = {}
    for index in range(max_width):
        regular_cells = regular_rows[index].chunks if index < width else [pa.repeat("", len(regular_rows))]
        ragged_cells = pa.array([row[index] if index < len(row) else "" for row in ragged_rows.values()], pa.string())
        columns[str(index)] = pa.chunked_array([*regular_cells, ragged_cells]).take(file_order)
    return pa.table(columns), row_widths


def _measure_filled_width(row: list[str]) -> int:
    """Return the number of cells in `row` without its trailing empty ones."""
    return next((index + 1 for index in reversed(range(len(row))) if row[index]), 0)


def _number_multiline_rows(data: bytes, cells: pa.Table, delimiter: str, width: int) -> Ints:
    """Return each row's first line number in a file whose cells have line breaks. Reject unclosed quotes."""
    check_quotes_closed(data.decode(), delimiter)
    line_break_counts = [pc.count_substring(column, "\n").to_numpy() for column in cells.columns]
    line_numbers = np.arange(1, len(cells) + 1)
    line_numbers[1:] += np.cumsum(sum(line_break_counts, np.zeros(len(cells), int)))[:-1]
    check_multiline_cells(cells, line_break_counts, line_numbers, delimiter, width)
    return line_numbers
