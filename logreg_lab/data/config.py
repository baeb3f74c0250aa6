"""The user's choices about a table's columns. Whatever is None or empty is inferred."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from logreg_lab.config.setting import Setting, list_settings
from logreg_lab.config.value_types import BooleanType, NameListType, NameType, PairListType
from logreg_lab.readers.table import Table

type Texts = tuple[str, ...]
type TextPairs = tuple[tuple[str, str], ...]

LIMIT_RULES = {"limit": "Use the limit", "half": "Use half of a lower limit", "drop": "Drop those rows"}
_COLUMN = "COL"


@dataclass(frozen=True)
class ColumnConfig:
    """The user's choices about columns: their roles, and answers to import questions. The rest is inferred."""

    label: Setting[str | None] = Setting(
        None, NameType(_COLUMN), "Label", json_key="label", flag="--label", help="The column to predict."
    )
    positive: Setting[Texts | None] = Setting(
        None, NameListType("V"), "Positive values (y = 1)", json_key="positive", flag="--positive"
    )
    negative: Setting[Texts | None] = Setting(
        None,
        NameListType("V"),
        "Negative values (y = 0)",
        json_key="negative",
        flag="--negative",
        help="If no positive values are given, all other values are positive.",
    )
    rename_class: Setting[TextPairs] = Setting(
        (),
        PairListType("VALUE", "NAME"),
        "Name for a value of the label",
        json_key="rename_class",
        flag="--rename-class",
    )
    features: Setting[Texts | None] = Setting(
        None, NameListType(_COLUMN), "A feature: a column to predict from", json_key="features", flag="--feature"
    )
    categorical: Setting[Texts] = Setting(
        (),
        NameListType(_COLUMN),
        "Treat this column's numbers as categories",
        json_key="categorical",
        flag="--categorical",
    )
    numeric: Setting[Texts] = Setting(
        (),
        NameListType(_COLUMN),
        "Treat this column's codes as numbers",
        json_key="numeric",
        flag="--numeric",
        help="This overrides a type that the file declares.",
    )
    exclude: Setting[Texts] = Setting(
        (), NameListType(_COLUMN), "Leave this column out", json_key="exclude", flag="--exclude"
    )
    reference: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, "LEVEL"),
        "Reference level",
        json_key="reference",
        flag="--reference",
        help="The column's other levels are compared with this one.",
    )
    interaction: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, _COLUMN),
        "Interaction",
        json_key="interaction",
        flag="--interaction",
        help="Lets the effect of each of two features depend on the other.",
    )
    power: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, "DEGREE"),
        "Powers of one feature",
        json_key="power",
        flag="--power",
        help="Adds the powers of this numeric feature up to DEGREE, so that its effect can curve.",
    )
    count: Setting[str | None] = Setting(
        None,
        NameType(_COLUMN),
        "count",
        json_key="count",
        flag="--count",
        help="This column says how many cases each row stands for.",
    )
    trials: Setting[str | None] = Setting(
        None,
        NameType(_COLUMN),
        "trials",
        json_key="trials",
        flag="--trials",
        help="This column counts each row's trials, and the label counts the events among them.",
    )
    failures: Setting[str | None] = Setting(
        None,
        NameType(_COLUMN),
        "failures",
        json_key="failures",
        flag="--failures",
        help="This column counts each row's failures, and the label counts its events.",
    )
    weight: Setting[str | None] = Setting(
        None,
        NameType(_COLUMN),
        "sampling weight",
        json_key="weight",
        flag="--weight",
        help="This column holds survey weights. The standard errors are then robust ones.",
    )
    missing: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, "VALUE"),
        "Values that mean “not recorded”",
        json_key="missing",
        flag="--missing",
        help="VALUE may be a range: LOW..HIGH, LOW.. or ..HIGH.",
    )
    zero: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, "VALUE"),
        "Values that mean zero or none",
        json_key="zero",
        flag="--zero",
        help="A dash, for example, is then read as 0 among numbers, and as a level of its own in a category.",
    )
    drop: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, "VALUE"),
        "Drop the rows with these values",
        json_key="drop",
        flag="--drop",
        help="Use it for rows of subtotals, for example.",
    )
    limit: Setting[TextPairs] = Setting(
        (),
        PairListType(_COLUMN, "|".join(LIMIT_RULES)),
        "How to read a limit such as <3",
        json_key="limit",
        flag="--limit",
    )
    unit: Setting[TextPairs] = Setting(
        (), PairListType(_COLUMN, "UNIT"), "Convert to this unit", json_key="unit", flag="--unit"
    )
    impute: Setting[bool] = Setting(
        False,
        BooleanType(),
        "Fill in blanks",
        json_key="impute",
        flag="--impute",
        help="A blank number becomes the median of the training rows, and a blank category becomes a level of its own. "
        "Without this, a row with a blank is dropped.",
    )
    keep: Setting[Texts] = Setting(
        (),
        NameListType(_COLUMN),
        "Skip the checks of this column",
        json_key="keep",
        flag="--keep",
        help="The column is used as it is written, with no questions about unusual values.",
    )
    as_is: Setting[bool] = Setting(
        False,
        BooleanType(),
        "Skip the checks of all columns",
        json_key="as_is",
        flag="--as-is",
        help="The table is used as it is written, with no questions about unusual values or columns.",
    )

    # This changes how a model is reported and not the model, so it is no part of equality or of any cache key.
    per: Setting[TextPairs] = field(
        default=Setting(
            (),
            PairListType(_COLUMN, "AMOUNT"),
            "Report this feature's odds ratio for an increase of AMOUNT",
            json_key="per",
            flag="--per",
            placeholder="a power of ten that suits its spread",
        ),
        compare=False,
    )

    @property
    def grouping(self) -> dict[Setting[Any], str]:
        """The column, if any, that says how many cases a row stands for, under its setting."""
        return {setting: name for setting in GROUPING_SETTINGS if (name := setting.get_value(self))}

    @property
    def counts_events(self) -> bool:
        """Whether the label counts events, out of trials or beside failures."""
        return bool(self.trials or self.failures)

    def holds_case_counts(self, column_name: str) -> bool:
        """Return whether the column `column_name` counts cases, trials, failures or events."""
        return column_name in (self.count, self.trials, self.failures, self.label if self.counts_events else None)

    def is_confirmed(self, column_name: str) -> bool:
        """Return whether the user has turned off the questions about `column_name`."""
        return self.as_is or column_name in self.keep

    def get_values(self, setting: Setting[TextPairs], column_name: str) -> Texts:
        """Return the values that `setting` pairs with `column_name`."""
        return tuple(value for name, value in setting.get_value(self) if name == column_name)

    def map_columns(self, get_name: Callable[[str], str | None]) -> ColumnConfig:
        """Return the choices with each column name replaced by `get_name(name)`, and without those where it is None."""
        values: dict[str, Any] = {}
        for setting in list_settings(ColumnConfig):
            kind, value = setting.value_type, setting.get_value(self)
            if not value or not isinstance(kind, NameType) or kind.metavar != _COLUMN:
                continue
            if isinstance(kind, PairListType):
                pairs = (
                    (get_name(name), get_name(other) if kind.value_metavar == _COLUMN else other)
                    for name, other in value
                )
                values[setting.name] = tuple(pair for pair in pairs if None not in pair)
            elif isinstance(kind, NameListType):
                values[setting.name] = tuple(filter(None, map(get_name, value)))
            else:
                values[setting.name] = get_name(value)
        mapped = replace(self, **values)
        if self.label and not mapped.label:
            return replace(mapped, positive=None, negative=None, rename_class=(), features=None)
        return mapped if len(mapped.features or ()) == len(self.features or ()) else replace(mapped, features=None)

    def resolve_columns(self, table: Table, strict: bool = False) -> ColumnConfig:
        """Return the choices with each column under its name in `table`.

        A column that `table` lacks raises `InputError` if `strict`. Otherwise its choices are ignored, as is needed
        when the user switches to another sheet.
        """

        def get_name(name: str) -> str | None:
            column = table.get_column(name) if strict else table.find_column(name)
            return column.name if column else None

        return self.map_columns(get_name)


GROUPING_SETTINGS = (ColumnConfig.count, ColumnConfig.trials, ColumnConfig.failures, ColumnConfig.weight)
