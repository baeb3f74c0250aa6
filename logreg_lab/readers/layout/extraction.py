"""Extract the `Table` from a `Grid`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Bools, Ints
from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.readers.grid import Grid
from logreg_lab.readers.layout.alignment import align_names, find_misaligned_rows, find_modal_width
from logreg_lab.readers.layout.header import find_header, find_headerless_start
from logreg_lab.readers.layout.masks import filter_rows, find_blank_cells, find_blank_rows, find_equal_rows, to_indexer
from logreg_lab.readers.layout.names import locate_columns, make_column_names
from logreg_lab.readers.layout.notes import exclude_notes
from logreg_lab.readers.layout.row_sample import RowSample
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.table import Column, ColumnMetadata, Table
from logreg_lab.readers.workbook.cells import declare_column_type

_HEAD_ROW_COUNT = 200
_TAIL_ROW_COUNT = 30


def extract_table(grid: Grid, options: ReadOptions) -> Table:
    """Return the header and data rows of `grid`, without its titles, notes, summaries and blank rows."""
    is_filled_row = ~find_blank_rows(grid.cells)
    if not is_filled_row.any():
        raise InputError("The file is empty.")
    sample, grid_indices = _sample_rows(grid, is_filled_row)
    header = find_header(sample, options)
    body_start = header.body_start if header else find_headerless_start(sample, options.expected_columns)
    preamble_end = int(grid_indices[body_start - 1]) + 1 if body_start else 0
    is_body_row = is_filled_row.copy()
    is_body_row[:preamble_end] = False

    names, header_index, header_description = [""] * grid.cells.num_columns, None, "no header"
    if header:
        header_index = int(grid_indices[header.row_index])
        header_description = f"header on line {grid.line_numbers[header_index]:,}"
        names = header.names
        if not options.expected_columns:  # concatenated files repeat their header
            is_body_row &= ~find_equal_rows(grid.cells, sample.rows[header.row_index])
    expected_indices = locate_columns(names, options.expected_columns)
    is_data_row = exclude_notes(grid.cells, is_body_row, sample, grid_indices, expected_indices)
    if not is_data_row.any():
        raise InputError("The file has column names but no rows of data.")
    limits.check_file_size(row_count=int(np.count_nonzero(is_data_row)))

    grid = _fill_merged_cells(grid, is_data_row)
    data, data_indexer = filter_rows(grid.cells, is_data_row), to_indexer(is_data_row)
    line_numbers, row_widths = grid.line_numbers[data_indexer], grid.row_widths[data_indexer]
    data_width = find_modal_width(row_widths)
    if header_index is not None:
        names = align_names(names, grid, header_index, data, data_width)
    columns = _build_columns(grid, data, is_data_row, names, locate_columns(names, options.expected_columns))

    # An empty line is not a row, unless rows have only one cell.
    is_source_row = is_filled_row | (grid.row_widths > 1) | (data_width == 1)
    is_source_row[: preamble_end if header_index is None else header_index + 1] = False
    source_names = [names[index] if header else column.name for index, column in columns.items()]
    skipped_indices = np.flatnonzero(is_filled_row & ~is_data_row)
    return Table(
        columns=tuple(columns.values()),
        line_numbers=line_numbers,
        is_misaligned=find_misaligned_rows(data, row_widths, names, grid.separator),
        source_rows=filter_rows(grid.cells, is_source_row).select(list(columns)).rename_columns(source_names),
        is_data_row=is_data_row[to_indexer(is_source_row)],
        skipped_lines=tuple(int(grid.line_numbers[index]) for index in skipped_indices if index != header_index),
        description=f"{grid.description}, {header_description}",
        separator=grid.separator if len(columns) > 1 else None,
        hidden_lines=_list_hidden_lines(grid, line_numbers),
    )


def _sample_rows(grid: Grid, is_filled_row: Bools) -> tuple[RowSample, Ints]:
    """Return the first and last non-blank rows, and their indices in `grid`."""
    indices = np.flatnonzero(is_filled_row)
    indices = np.union1d(indices[:_HEAD_ROW_COUNT], indices[-_TAIL_ROW_COUNT:])
    columns = (column.to_pylist() for column in grid.cells.take(indices).columns)
    return RowSample([list(row) for row in zip(*columns, strict=True)]), indices


def _fill_merged_cells(grid: Grid, is_data_row: Bools) -> Grid:
    """Copy the value of a cell that is merged across data rows to each of them. Titles and headers are unchanged."""
    source_indices: dict[str, Ints] = defaultdict(lambda: np.arange(len(is_data_row)))
    for first_line, last_line, column_number in grid.merged_ranges:
        first, last = first_line - grid.line_numbers[0], last_line - grid.line_numbers[0]
        if 0 <= first < len(is_data_row) and is_data_row[first]:
            source_indices[str(column_number)][first + np.flatnonzero(is_data_row[first : last + 1])] = first
    if not source_indices:
        return grid

    def fill_columns(table: pa.Table) -> pa.Table:
        """Apply `source_indices` to the columns of `table`."""
        return pa.table(
            {
                name: table[name].take(source_indices[name]) if name in source_indices else table[name]
                for name in table.column_names
            }
        )

    return replace(grid, cells=fill_columns(grid.cells), cell_types=fill_columns(grid.cell_types))


def _build_columns(
    grid: Grid, data: pa.Table, is_data_row: Bools, names: list[str], expected_indices: list[int]
) -> dict[int, Column]:
    """Return the columns of `data` that have a name or a filled cell, or are expected, by their index in `grid`."""
    columns = {}
    for index, name in enumerate(make_column_names(names)):
        if not names[index].strip() and index not in expected_indices and find_blank_cells(data[index]).all():
            continue
        chunks = data[index]
        cells = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()  # which copies even one chunk
        metadata = ColumnMetadata()
        if grid.cell_types is not None:
            cells, metadata = declare_column_type(cells, grid.cell_types[index].to_numpy()[is_data_row])
            metadata = replace(metadata, is_hidden=grid.cells.column_names[index] in grid.hidden_columns)
        columns[index] = Column(name, cells, bool(names[index].strip()), metadata)
    return columns


def _list_hidden_lines(grid: Grid, line_numbers: Ints) -> tuple[int, ...]:
    """Return those of the ascending `line_numbers` that are hidden."""
    if not grid.hidden_rows:
        return ()
    is_hidden = np.zeros(len(line_numbers), dtype=bool)
    for start, stop in line_numbers.searchsorted([(rows.start, rows.stop) for rows in grid.hidden_rows]):
        is_hidden[start:stop] = True
    return tuple(line_numbers[is_hidden].tolist())
