"""Find a model's features in a new table or a typed case, and read them."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from logreg_lab.config.number_input import format_number_input
from logreg_lab.data.cells.missing import find_named_texts
from logreg_lab.data.cells.numbers import is_within_magnitude_limit
from logreg_lab.data.cells.units import PERCENT
from logreg_lab.data.encoding import attach_unit
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.scoring.decimal_context import DecimalContext, get_decimal_context
from logreg_lab.data.scoring.levels import read_levels
from logreg_lab.data.scoring.numbers import read_numbers
from logreg_lab.data.scoring.result import FeatureValues
from logreg_lab.formatting import quote_text
from logreg_lab.number_grammar import AMBIGUOUS_PATTERN, DECIMAL_MARKS, OTHER_MARK
from logreg_lab.readers.cells import encode_cells, has_numeric_cells
from logreg_lab.readers.table import Column, Table
from logreg_lab.readers.text import normalize_text


def get_feature_columns(table: Table, features: tuple[ColumnSchema, ...]) -> list[Column]:
    """Return the column of `table` for each of `features`, or raise `InputError` if one is missing.

    The names in the training file take precedence if `table` has them all, since a new name may reuse an old one.
    """
    by_original_name = [table.find_column(feature.original_name or feature.column) for feature in features]
    if all(by_original_name) and not any(column.original_name for column in table.columns):
        return [*filter(None, by_original_name)]
    return [
        table.find_column(feature.column) or column or table.get_column(feature.column)
        for feature, column in zip(features, by_original_name, strict=True)
    ]


def read_feature(table: Table, column: Column, feature: ColumnSchema) -> FeatureValues:
    """Read `column`, which belongs to `table`, as `feature`."""
    if _needs_no_conversion(column, feature):
        values = column.cells.to_numpy()
        if is_within_magnitude_limit(values):
            return FeatureValues(values)
    declared_mark = "point" if column.metadata.declared_type else table.decimal_mark
    if declared_mark:
        context = DecimalContext(declared_mark, is_declared=True)
    else:
        context = get_decimal_context(feature, table.separator)
    if column.metadata.has_label_cells:
        feature = replace(feature, codes=())
    cells = column.cells if feature.levels else attach_unit(column.cells, column.metadata.unit)
    return _read_cells(cells, feature, context)


def read_typed_cell(text: str, feature: ColumnSchema) -> FeatureValues:
    """Read one `text` that a user has typed, as if it stood in the training file."""
    context = get_decimal_context(feature, feature.separator)
    if DECIMAL_MARKS[OTHER_MARK[context.mark or "point"]] in text and not feature.has_thousands_separator:
        context = DecimalContext(has_conflict=True)  # the user may type another decimal mark than the file did
    return _read_cells(pa.array([text]), replace(feature, codes=()), context)


def format_typed_cell(value: float, feature: ColumnSchema) -> str:
    """Return a text that `read_typed_cell` reads as `value`."""
    text = format_number_input(100 * value if feature.percent else value)
    if feature.decimal_mark is None and re.fullmatch(AMBIGUOUS_PATTERN, text):
        text += "0"
    return text.replace(".", DECIMAL_MARKS[feature.decimal_mark or "point"]) + (PERCENT if feature.percent else "")


def _needs_no_conversion(column: Column, feature: ColumnSchema) -> bool:
    """Return whether each finite number in `column` is a value of `feature` as it is stored."""
    if not has_numeric_cells(column.cells) or column.metadata.unit not in (None, feature.unit):
        return False
    return not (feature.levels or feature.percent or feature.missing or feature.codes)


def _read_cells(cells: pa.Array, feature: ColumnSchema, context: DecimalContext) -> FeatureValues:
    """Read `cells` as `feature`, accepting stored codes for its value labels. A cell that could be either gets NaN."""
    read = read_numbers if feature.levels is None else read_levels
    result = read(cells, feature, context)
    if not feature.codes:
        return result
    labels = dict(feature.codes)
    encoded = encode_cells(cells)
    texts = encoded.dictionary.to_pylist()
    decoded = pa.array([labels.get(normalize_text(text), text) for text in texts], pa.string()).take(encoded.indices)
    from_codes = read(decoded, feature, context)
    # A cell such as 1 may be both a stored code and another code's label.
    is_label = find_named_texts(cells, np.ones(len(cells), dtype=bool), labels.values())
    is_ambiguous = is_label & (np.abs(result.values - from_codes.values) > 0)
    reason = f"{quote_text(feature.column)} has a number that is both a stored code and a value label"
    if feature.levels is None:  # the level matcher knows the codes, but the number parser does not
        result = from_codes
    return FeatureValues(np.where(is_ambiguous, np.nan, result.values), {reason: is_ambiguous} | result.reasons)
