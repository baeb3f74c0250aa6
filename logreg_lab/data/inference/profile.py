"""A training column's statistics, computed on demand: its numbers, units, levels and type."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.arrays import Bools, Floats, Ints
from logreg_lab.data.cells.missing import find_blank_cells, find_named_texts
from logreg_lab.data.cells.numbers import ParsedNumbers, parse_numbers
from logreg_lab.data.cells.units import PERCENT
from logreg_lab.data.encoding import attach_unit, convert_numbers, find_missing_numbers
from logreg_lab.data.inference.column_type import has_zero_padded_codes, holds_numbers
from logreg_lab.data.inference.levels import Levels, infer_levels
from logreg_lab.data.inference.number_format import UnitUsage, find_units
from logreg_lab.data.schema import ColumnSchema, LimitRule
from logreg_lab.number_grammar import DecimalMark
from logreg_lab.readers.cells import MISSING_CELL, format_cells, format_dictionary, has_numeric_cells
from logreg_lab.readers.table import Column, to_bool_array
from logreg_lab.readers.text import MISSING_MARKERS

SAMPLE_ROW_COUNT = 2_000
MAX_ENCODED_VALUES = 50  # a column with at most this many distinct cells is parsed once per distinct cell
MAX_SPELLINGS_PER_LEVEL = 5


@lru_cache(maxsize=1)
def get_sample_rows(row_count: int) -> Ints:
    """Return the sorted indices of up to `SAMPLE_ROW_COUNT` seeded random rows."""
    return np.sort(np.random.default_rng(0).choice(row_count, min(row_count, SAMPLE_ROW_COUNT), replace=False))


@lru_cache(maxsize=2)  # for a table and its sample
def _get_empty_mask(row_count: int) -> Bools:
    """Return a read-only mask of no rows, which all complete columns share to save memory."""
    mask = np.zeros(row_count, dtype=bool)
    mask.flags.writeable = False
    return mask


def sample_cells(cells: pa.Array) -> pa.Array:
    """Return a fixed sample of at most `SAMPLE_ROW_COUNT` cells."""
    return cells if len(cells) <= SAMPLE_ROW_COUNT else cells.take(get_sample_rows(len(cells)))


@dataclass(frozen=True)
class CellOptions:
    """Everything besides its cells that decides how a column is parsed."""

    decimal_mark: DecimalMark | None = None  # None if the file does not settle it
    is_mark_chosen: bool = False
    unit: str | None = None
    limits: LimitRule | None = None
    missing: tuple[str, ...] = ()
    zeros: tuple[str, ...] = ()


class ColumnProfile:
    """One column under one `CellOptions`."""

    def __init__(self, column: Column, options: CellOptions) -> None:
        self._column = replace(column, cache={})  # the original caches this profile, so holding it would be a cycle
        self.name, self.cells, self.metadata, self.options = column.name, column.cells, column.metadata, options
        self.has_header, self.original_name = column.has_header, column.original_name
        self.unmatched_missing: tuple[str, ...] = ()  # those of `options.missing` that match no cell

    def with_options(self, options: CellOptions) -> ColumnProfile:
        """Return the profile under `options`, with `?` in each missing cell, since an empty cell may mean "no"."""
        profile = ColumnProfile(self._column, replace(options, missing=(), zeros=()))
        profile.parsed = self.parsed
        cells, unmatched = self.cells, []
        missing_cell, zero_cell = (None, 0.0) if has_numeric_cells(cells) else (MISSING_CELL, "0")
        for value in options.missing:
            if (rows := profile.find_rows(value)).any():
                cells = pc.if_else(rows, missing_cell, cells)
            else:
                unmatched.append(value)
        if options.zeros and profile.is_numeric:
            cells = pc.if_else(find_named_texts(cells, profile.lacks_number, options.zeros), zero_cell, cells)
        if options.unit:
            cells = attach_unit(cells, self.metadata.unit)
        profile = ColumnProfile(replace(self._column, cells=cells), options)
        profile.unmatched_missing = tuple(unmatched)
        if cells is self.cells:
            profile.parsed = self.parsed
        return profile

    def find_rows(self, value: str) -> Bools:
        """Return the rows that hold `value`, which may be a range. Numbers match by value, and other cells by level."""
        if has_numeric_cells(self.cells):
            rows = np.zeros(len(self.cells), dtype=bool)
        else:
            rows = to_bool_array(pc.equal(pc.utf8_trim_whitespace(self.cells), value))
        if not self.sample.has_padded_codes:
            rows |= ~self.lacks_number & find_missing_numbers(self.cells, self.parsed, self.values, (value,))
        is_text = self.lacks_number | self.sample.has_padded_codes
        levels = ColumnProfile(replace(self._column, cells=self.cells.filter(is_text)), self.options).levels
        if (index := levels.find_index(value)) is not None:
            rows[is_text] |= levels.indices == index
        else:
            rows |= find_named_texts(self.cells, self.is_blank, [value])
        return rows

    def get_cell(self, row: int) -> str:
        """Return the text of the cell at index `row`."""
        return str(format_cells(self.cells.take([row]))[0].as_py())

    @property
    def name_words(self) -> str:
        """The name in the file as lowercase words, such as `customer id` for `customerID`. Empty if it has none."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.original_name or self.name).casefold()
        return re.sub(r"[^\w#]+|_", " ", spaced).strip() if self.has_header else ""

    @property
    def sample(self) -> ColumnProfile:
        """The profile of seeded random rows, which is enough to infer the type at any row count."""
        return self if len(self.cells) <= SAMPLE_ROW_COUNT else self._sample

    @cached_property
    def _sample(self) -> ColumnProfile:
        return ColumnProfile(replace(self._column, cells=sample_cells(self.cells)), self.options)

    @cached_property
    def _encoded_cells(self) -> pa.DictionaryArray:
        return self.cells.dictionary_encode(null_encoding="encode")

    @property
    def _distinct_count(self) -> int:
        return len(self._encoded_cells.dictionary)

    @cached_property
    def parsed(self) -> ParsedNumbers:
        """Each cell parsed as a number, before unit conversion."""
        cells = self.cells
        if not has_numeric_cells(cells) and self.sample._distinct_count <= MAX_ENCODED_VALUES:
            cells = self._encoded_cells
        return parse_numbers(cells, self.options.decimal_mark or "point")

    @cached_property
    def units(self) -> UnitUsage:
        """The units that the cells are written in."""
        return find_units(self.cells, self.parsed, self.options.unit)

    @cached_property
    def number_schema(self) -> ColumnSchema:
        """The schema of this column as a numeric feature, without the fields that depend on the table."""
        options, notation = self.options, self.parsed.notation
        unit = options.unit or self.metadata.unit or next(iter(self.units.accepted), None)
        return ColumnSchema(
            self.name,
            original_name=self.original_name,
            decimal_mark=options.decimal_mark,
            has_thousands_separator=bool(
                notation and notation.has_thousands_separator.sum() > notation.uses_other_mark.sum()
            ),
            has_trailing_minus=bool(notation and (notation.has_trailing_minus & notation.has_mark).any()),
            unit=None if unit == PERCENT and not options.unit else unit,
            percent=unit == PERCENT,
            missing=options.missing,
            zeros=options.zeros,
            limits=options.limits,
        )

    @cached_property
    def values(self) -> Floats:
        """Each row's number in the column's unit, or NaN."""
        schema = self.number_schema
        return convert_numbers(self.parsed, schema, not (self.options.is_mark_chosen or schema.has_thousands_separator))

    @cached_property
    def written_values(self) -> Floats:
        """Each row's number before any conversion, limits included. NaN where the cell is not a quantity."""
        is_rejected = self.units.is_rejected
        return self.parsed.values if is_rejected is None else np.where(is_rejected, np.nan, self.parsed.values)

    @cached_property
    def lacks_number(self) -> Bools:
        """Whether each cell holds no number."""
        return _get_empty_mask(len(self.cells)) if self.parsed.is_complete else np.isnan(self.written_values)

    @cached_property
    def lacks_value(self) -> Bools:
        """Whether each cell has no usable value after units and limits are applied."""
        return self.lacks_number if self.values is self.written_values else np.isnan(self.values)

    @cached_property
    def is_blank(self) -> Bools:
        """The rows that are empty or hold a marker such as NA."""
        return find_blank_cells(self.cells, self.lacks_number)

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The minimum and maximum of `values`, or NaN if there are none."""
        return float(np.fmin.reduce(self.values, initial=np.nan)), float(np.fmax.reduce(self.values, initial=np.nan))

    @cached_property
    def has_padded_codes(self) -> bool:
        """Whether the cells are zero-padded codes, such as 007, and not quantities."""
        return self.metadata.declared_type != "number" and has_zero_padded_codes(self.cells, self.name_words)

    @cached_property
    def levels(self) -> Levels:
        """The column's levels, if it is read as a category."""
        mark, zeros = self.options.decimal_mark or "point", self.options.zeros
        return infer_levels(
            format_dictionary(self._encoded_cells), self.name, mark, self.sample.has_padded_codes, zeros
        )

    def has_at_most(self, level_count: int) -> bool:
        """Return whether there are at most `level_count` levels, without normalizing every cell of a long column."""
        max_spellings = MAX_SPELLINGS_PER_LEVEL * level_count + len(MISSING_MARKERS)
        return all(
            profile._distinct_count <= max_spellings and len(profile.levels.names) <= level_count
            for profile in (self.sample, self)
        )

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the cells are numbers. The file or the user may still declare them to be categories."""
        return holds_numbers(self)

    def precompute(self) -> None:
        """Compute the slow properties now, so that columns can be processed in parallel."""
        self.has_at_most(MAX_ENCODED_VALUES)
        if self.is_numeric:
            _ = self.lacks_value, self.value_range
