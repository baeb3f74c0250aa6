"""Check that reading a category merges none of the levels that its source declares to be distinct."""

from logreg_core.naming import format_list
from logreg_lab.data.inference.profile import ColumnProfile
from logreg_lab.data.inference.table_profile import TableProfile
from logreg_lab.data.quality_checks.messages import suggest_exclude, suggest_keep
from logreg_lab.errors import AmbiguousInputError
from logreg_lab.formatting import quote_text


def check_declared_levels(table: TableProfile, column: ColumnProfile) -> None:
    """Ask before merging levels of a pandas Categorical, such as the codes 1.1 and 1.10."""
    if not column.metadata.is_always_category:
        return
    for spellings in column.levels.spellings:
        declared_levels = [quote_text(text) for text in spellings if text]
        if len(declared_levels) > 1:
            raise AmbiguousInputError(
                f"{quote_text(column.name)} declares the levels {format_list(declared_levels)}, "
                "which read as one value. Are they the same? If not, give them more distinct names in the data.",
                suggest_keep(column.name, "Yes, merge them"),
                suggest_exclude(column.name),
            )
