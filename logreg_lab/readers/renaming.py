"""Apply the user's column names to a `Table`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.table import Column, Table
from logreg_lab.readers.text import clean_text


def rename_columns(table: Table, renames: Sequence[tuple[str, str]]) -> Table:
    """Apply the (name in the file, new name) pairs all at once. The last pair for a column wins."""
    if not renames:
        return table
    new_names: dict[Column, str] = {}
    for old_name, new_name in renames:
        try:
            new_names[table.get_column(old_name)] = clean_text(new_name)
        except InputError as error:
            raise InputError(str(error), ReadOptions.rename) from None
    name_counts = Counter(new_names.get(column, column.name) for column in table.columns)
    for column, new_name in new_names.items():
        if not new_name:
            raise InputError(f"The new name of {quote_text(column.name)} is empty.", ReadOptions.rename)
        if name_counts[new_name] > 1:
            message = (
                f"{quote_text(column.name)} cannot be renamed to {quote_text(new_name)}: another column has that name."
            )
            raise InputError(message, ReadOptions.rename)
    columns = tuple(
        replace(column, name=new_names[column], original_name=column.name, cache={}) if column in new_names else column
        for column in table.columns
    )
    return replace(table, columns=columns)


def restore_original_names(names: Sequence[str], renames: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    """Return `names` as the file has them, before `renames` apply."""
    original_names = {clean_text(new_name): old_name for old_name, new_name in renames}
    return tuple(dict.fromkeys(original_names.get(name, name) for name in names))
