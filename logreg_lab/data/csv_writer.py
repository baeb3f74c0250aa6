"""Write an Arrow table as CSV that is safe to open in a spreadsheet."""

from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from logreg_core.arrays import split_row_blocks
from logreg_core.parallel import map_parallel

_IS_ALPHANUMERIC = np.array([bytes([first]).isalnum() for first in range(256)])
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_SIGNED_NUMBER = r"^\s*[+\-]+([$€£¥]?[\d.,' \x{a0}\x{202f}]+([eE][+\-]?\d+)?[ %€]*)?\s*$"


def _may_be_formulas(cells: pa.Array) -> bool:
    """Return whether `cells` may hold a formula: False if all start with a letter or digit, or all are numbers."""
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)
    text = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
    if _IS_ALPHANUMERIC[text[offsets[:-1][offsets[:-1] < offsets[1:]]]].all():
        return False
    with suppress(pa.ArrowInvalid):
        pc.cast(cells[:20], pa.float64())  # failing on a whole column of words is slow
        return not pc.all(pc.is_finite(pc.cast(cells, pa.float64()))).as_py()
    return True


def _escape_formulas(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Prefix formula-like `cells` with an apostrophe, so that a spreadsheet shows them instead of evaluating them."""
    if cells.type != pa.string() or not any(len(chunk) and _may_be_formulas(chunk) for chunk in cells.chunks):
        return cells
    is_formula = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _SIGNED_NUMBER))
    return (
        pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
        if pc.any(is_formula).as_py()
        else cells
    )


def to_csv(table: pa.Table) -> bytes:
    """Return `table` as comma-separated UTF-8. Text is quoted only if some cell needs it."""
    header = pa.table({str(j): [name] for j, name in enumerate(table.column_names)})
    parts = [table[rows] for rows in split_row_blocks(len(table), table.num_columns, 1_000_000)]
    return b"".join([*_write_parts([header]), *_write_parts(parts)])


def add_byte_order_mark(csv: bytes) -> bytes:
    """Prefix `csv` with a UTF-8 byte order mark unless it is ASCII. Excel would otherwise use a local code page."""
    return csv if csv.isascii() else b"\xef\xbb\xbf" + csv


def _write_parts(parts: list[pa.Table]) -> list[pa.Buffer]:
    """Return each table in `parts` as headerless CSV with formulas escaped. Text is quoted if any cell needs it."""
    escaped = map_parallel(
        lambda part: pa.Table.from_arrays([*map(_escape_formulas, part.columns)], part.column_names), parts
    )

    def write_part(quoting: str, part: pa.Table) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(part, sink, pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting))
        return sink.getvalue()

    with suppress(pa.ArrowInvalid):
        unquoted = map_parallel(partial(write_part, "none"), escaped)
        # A spreadsheet set to split at these would otherwise start a new cell, perhaps a formula, after them.
        if not any(b";" in text or b"\t" in text for text in map(bytes, unquoted)):
            return unquoted
    return map_parallel(partial(write_part, "needed"), escaped)
