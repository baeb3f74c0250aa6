"""Read the rows that are to be scored."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.scoring.features import get_feature_columns
from logreg_lab.errors import InputError
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.reader import TableReader, read_table
from logreg_lab.readers.table import Table


def read_scoring_table(features: tuple[ColumnSchema, ...], content: bytes, options: ReadOptions) -> Table:
    """Read the file `content` for scoring with `features`."""
    return read_feature_columns(features, partial(read_table, content), options)


def read_feature_columns(features: tuple[ColumnSchema, ...], read_rows: TableReader, options: ReadOptions) -> Table:
    """Read rows to score. Their columns may have the names in the model, or those from before they were renamed."""
    old_names = {new_name: old_name for old_name, new_name in options.rename}
    names = tuple(old_names.get(feature.column, feature.column) for feature in features)
    original_names = tuple(feature.original_name or name for feature, name in zip(features, names, strict=True))
    if original_names != names:
        with suppress(InputError):
            table = read_rows(replace(options, expected_columns=original_names))
            get_feature_columns(table, features)  # raises if the rows have other names
            return table
    return read_rows(replace(options, expected_columns=names))
