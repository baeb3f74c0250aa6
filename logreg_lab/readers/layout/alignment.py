"""Match a header's names to the columns, and find the rows whose cells do not line up with them."""

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Ints
from logreg_lab.errors import InputError
from logreg_lab.formatting import format_count
from logreg_lab.readers.grid import Grid
from logreg_lab.readers.layout.masks import find_blank_cells, find_blank_rows
from logreg_lab.readers.layout.row_sample import parse_under_both_marks
from logreg_lab.readers.options import ReadOptions

_SAMPLE_ROW_COUNT = 200
_MIN_UNQUOTED_ROW_NAMES = 3
# A file omits trailing empty cells if it never writes one, and at least this many rows are short.
_MIN_SHORT_ROW_COUNT = 5
_MIN_SHORT_ROW_SHARE = 0.1


def find_modal_width(row_widths: Ints) -> int:
    """Return the most common of `row_widths`."""
    return int(row_widths[0] if (row_widths == row_widths[0]).all() else np.bincount(row_widths).argmax())


def align_names(names: list[str], grid: Grid, header_index: int, data: pa.Table, data_width: int) -> list[str]:
    """Return `names`, shifted to the columns of `data` that they belong to. Raise `InputError` if that is unknown."""
    separator, header_width = grid.separator, int(grid.row_widths[header_index])
    if separator == "spaces" and names[0] == "#" and data_width == header_width - 1:
        return [*names[1:], ""]
    has_extra_cells = (
        min(data_width, data.num_columns) > header_width and find_blank_cells(data[header_width]).mean() < 0.5
    )
    has_extra_names = separator == "spaces" and data_width < header_width
    if not has_extra_cells and not has_extra_names:
        return names
    if data_width == header_width + 1 and _has_row_names(grid, data[:_SAMPLE_ROW_COUNT]):
        return ["", *names[:-1]]  # R writes no name above its row names
    raise InputError(
        f"The header on line {grid.line_numbers[header_index]:,} has {format_count(header_width, 'name')} "
        f"but the rows have "
        f"{format_count(data_width, 'cell')}. Check the separator (read as: {separator}) and the header. "
        "A cell with that separator in it needs quotes.",
        ReadOptions.separator,
        ReadOptions.header,
    )


def _has_row_names(grid: Grid, rows: pa.Table) -> bool:
    """Return whether the first column of `rows` holds R's row names: distinct, and quoted, text or increasing."""
    cells = rows[0].combine_chunks()
    if len(cells.unique()) < len(cells):
        return False
    values = np.fmin(*parse_under_both_marks(cells))
    is_text = np.isnan(values).mean() >= 0.5
    if grid.separator == "comma":  # an unquoted decimal comma also adds one cell to each row
        return grid.is_first_cell_quoted and (not is_text or any(map(_has_decimal_point, rows.columns[1:])))
    if grid.is_first_cell_quoted:
        return True
    return len(cells) >= _MIN_UNQUOTED_ROW_NAMES and bool(is_text or (np.diff(values) >= 1).all())


def _has_decimal_point(cells: pa.ChunkedArray) -> bool:
    """Return whether some cell is a number only with a decimal point."""
    point_values, comma_values = parse_under_both_marks(cells.combine_chunks())
    return bool((np.isfinite(point_values) & np.isnan(comma_values)).any())


def find_misaligned_rows(data: pa.Table, row_widths: Ints, names: list[str], separator: str | None) -> Bools:
    """Return which rows of `data` have a filled cell beyond the named columns, or lack a cell at an unknown index."""
    modal_width = find_modal_width(row_widths)
    named_width = max((index + 1 for index, name in enumerate(names) if name.strip()), default=modal_width)
    is_misaligned = row_widths > max(modal_width, named_width)
    if is_misaligned.any():
        is_misaligned &= ~find_blank_rows(data.select(range(named_width, len(names))))
    is_misaligned |= _find_short_rows(data, row_widths, named_width)
    if separator == "spaces":  # an empty cell leaves no delimiter, so the following cells may have moved left
        is_misaligned |= row_widths < modal_width
    return is_misaligned


def _find_short_rows(data: pa.Table, row_widths: Ints, named_width: int) -> Bools:
    """Return which rows have fewer than `named_width` cells, unless the file omits trailing empty cells."""
    is_short = row_widths < named_width
    if not is_short.any():
        return is_short
    equally_short_counts = np.cumsum(np.bincount(row_widths))[row_widths]
    is_customary = equally_short_counts > len(row_widths) / 2
    writes_empty_last_cell = (find_blank_cells(data[min(named_width, data.num_columns) - 1]) & ~is_short).any()
    if not writes_empty_last_cell:
        is_customary |= equally_short_counts >= max(_MIN_SHORT_ROW_COUNT, _MIN_SHORT_ROW_SHARE * len(row_widths))
    return is_short & ~is_customary
