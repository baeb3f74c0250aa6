"""Change how the displayed source's columns are used. Each function requests a source, which the next rerun loads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from logreg_lab.config.setting import Setting, SettingChanges
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.inference.roles import LABEL, assign_role
from logreg_lab.data.inference.table_profile import profile_table
from logreg_lab.data.overview import ColumnOverview
from logreg_lab.data.source import Source
from logreg_lab.formatting import quote_text
from logreg_lab.readers.table import Table
from logreg_lab.readers.text import clean_text
from logreg_lab.ui.state.session import Session


def find_label_name(columns: Sequence[ColumnOverview]) -> str | None:
    """Return the name of the label among `columns`, or None if there is no label yet."""
    return next((column.name for column in columns if column.role == LABEL), None)


def _get_column_config(session: Session, table: Table) -> ColumnConfig:
    """Return the latest configuration, which includes the changes that were made earlier in this rerun."""
    return session.displayed_source.column_config.resolve_columns(table)


def change_column_config(session: Session, changes: SettingChanges) -> None:
    """Apply `changes`, whose keys are settings of `ColumnConfig`."""
    session.request_column_config(**{setting.name: value for setting, value in changes.items()})


def set_column_role(session: Session, table: Table, columns: Sequence[ColumnOverview], name: str, role: str) -> None:
    """Give `role` to the column `name`. `columns` are the columns of `table`, with their current roles."""
    column_config = _get_column_config(session, table)
    session.request_column_config(assign_role(table, column_config, name, role, find_label_name(columns)))


def set_column_type(session: Session, table: Table, column: ColumnOverview, new_type: str) -> None:
    """Read `column` as `new_type`, "number" or "category". If that is impossible, add a message that says why."""
    column_config = _get_column_config(session, table)
    profile = profile_table(table, column_config).get_column(column.name)
    refusal = f"{quote_text(column.name)} stays a {column.type}"
    if column.role == LABEL:
        session.messages.append(f"{refusal}: the label holds classes, unless another column has the role “trials”.")
        return
    if new_type == "number" and not profile.is_numeric:
        session.messages.append(f"{refusal}: its cells are words or codes.")
        return
    categorical = [name for name in column_config.categorical if name != column.name]
    numeric = [name for name in column_config.numeric if name != column.name]
    if new_type == "category":
        categorical.append(column.name)
    elif profile.metadata.declared_type == "category":
        numeric.append(column.name)
    reference = tuple((name, level) for name, level in column_config.reference if name != column.name)
    session.request_column_config(
        column_config, categorical=tuple(categorical), numeric=tuple(numeric), reference=reference
    )


def set_column_values(session: Session, table: Table, name: str, setting: Setting[Any], values: Sequence[str]) -> None:
    """Replace the (column, value) pairs that `setting` holds for the column `name`. Empty `values` are skipped."""
    pairs = [pair for pair in setting.get_value(_get_column_config(session, table)) if pair[0] != name]
    pairs += [(name, value) for value in values if value]
    change_column_config(session, {setting: tuple(pairs)})


def rename_class(session: Session, value: str, new_name: str) -> None:
    """Show the label's `value` as `new_name`. A blank name removes the renaming."""
    pairs = [pair for pair in session.displayed_source.column_config.rename_class if pair[0] != value]
    if new_name.strip():
        pairs.append((value, clean_text(new_name)))
    change_column_config(session, {ColumnConfig.rename_class: tuple(pairs)})


def rename_column(session: Session, table: Table, name: str, new_name: str) -> None:
    """Rename the column `name` of `table`, and carry its settings over to `new_name`."""
    if new_name != name and any(column.name == new_name for column in table.columns):
        session.messages.append(
            f"{quote_text(name)} cannot be renamed to {quote_text(new_name)}: another column has that name."
        )
        return

    def get_new_name(current_name: str) -> str:
        return new_name if current_name == name else current_name

    new_names = {column.original_name or column.name: get_new_name(column.name) for column in table.columns}
    renames = tuple((original, renamed) for original, renamed in new_names.items() if original != renamed)

    def rename_in_source(source: Source) -> Source:
        return replace(
            source,
            options=replace(source.options, rename=renames),
            column_config=source.column_config.resolve_columns(table).map_columns(get_new_name),
            unedited=rename_in_source(source.unedited) if source.unedited else None,
        )

    session.request_source(rename_in_source(session.displayed_source))
