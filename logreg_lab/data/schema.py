"""The schema: how each column is read. It is inferred once from the training table, saved, and applied in scoring."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal

from logreg_lab.data.cells.levels import LevelMatcher
from logreg_lab.formatting import truncate_text
from logreg_lab.number_grammar import DecimalMark
from logreg_lab.readers.text import is_number_text, normalize_text

type Role = Literal["feature", "left out", "label", "count", "trials", "failures", "sampling weight"]
type ColumnType = Literal["number", "category"]
type LimitRule = Literal["limit", "half", "drop"]


@dataclass(frozen=True)
class ColumnSchema:
    """One column's role, type and notation.

    A numeric feature is one input of the model. A categorical feature has a 0/1 input for each level but the first.
    """

    column: str
    levels: tuple[str, ...] | None = None  # of a categorical feature or label; the reference level is first
    role: Role = "feature"
    exclusion_reason: str | None = None
    is_text: bool = False  # for a column that is left out, whose levels are not listed
    original_name: str | None = None  # the name in the training file, if the column was renamed
    decimal_mark: DecimalMark | None = None  # None if the training file did not show it
    separator: str | None = None  # of the training file; a file with another one may use another decimal mark
    has_thousands_separator: bool = False
    has_trailing_minus: bool = False
    unit: str | None = None  # other units are converted to it, and a plain number is in it
    percent: bool | None = False  # whether the cells were written as 45%, which is 0.45; None if unknown
    magnitudes: tuple[float, float] | None = None  # the smallest nonzero and the largest absolute training value
    missing: tuple[str, ...] = ()  # values and LOW..HIGH ranges that mean "not recorded"
    zeros: tuple[str, ...] = ()  # texts that mean 0
    limits: LimitRule | None = None  # what a cell such as <3 counts as
    fill: float | None = None  # what a missing number counts as
    codes: tuple[tuple[str, str], ...] = ()  # each code that Stata or SPSS stored, with its value label

    @property
    def type(self) -> ColumnType:
        """Whether the column is read as numbers or as a category."""
        return "category" if self.levels is not None or self.is_text else "number"

    @property
    def input_names(self) -> list[str]:
        """The names of the model inputs: the column itself, or one per level except the reference."""
        return [self.column] if self.levels is None else [f"{self.column}={level}" for level in self.levels[1:]]

    @cached_property
    def level_matcher(self) -> LevelMatcher:
        """The matcher that maps a cell to one of `levels`."""
        return LevelMatcher(self.levels or (), self.codes)


@dataclass(frozen=True)
class Label:
    """The column to predict, and which of its values count as 1 and as 0."""

    column: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    renamed_classes: tuple[tuple[str, str], ...] = ()  # value -> the name to show for it

    @property
    def classes(self) -> tuple[str, str]:
        """The texts for a prediction of 0 and of 1."""
        new_names = dict(self.renamed_classes)
        negative, positive = (
            " or ".join(dict.fromkeys(new_names.get(value, value) for value in values))
            for values in (self.negative, self.positive)
        )
        return negative, positive

    @property
    def names(self) -> tuple[str, str]:
        """The classes for a legend or a sentence, prefixed with the column where `1` or `yes` would say too little."""
        key = normalize_text(dict(self.renamed_classes).get(self.positive[0], self.positive[0]))
        needs_prefix = is_number_text(key) or len(key) < 3 or key in ("yes", "true", "false")
        prefix = f"{truncate_text(self.column, 20)} = " if needs_prefix and self.positive != (self.column,) else ""
        negative, positive = (prefix + truncate_text(name, 24) for name in self.classes)
        return negative, positive


def get_input_names(features: tuple[ColumnSchema, ...]) -> list[str]:
    """Return the names of the columns of X."""
    return [name for feature in features for name in feature.input_names]


def get_input_indices(features: tuple[ColumnSchema, ...]) -> dict[str, range]:
    """Return the indices of each feature's columns in X."""
    counts = [len(feature.input_names) for feature in features]
    return {
        feature.column: range(end - count, end)
        for feature, count, end in zip(features, counts, accumulate(counts), strict=True)
    }


def get_numeric_input_indices(features: tuple[ColumnSchema, ...]) -> list[int]:
    """Return the indices of the columns of X that are numeric features."""
    indices = get_input_indices(features)
    return [indices[feature.column].start for feature in features if feature.levels is None]
