"""The training data as arrays, with the schema that produced it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from logreg_core.arrays import Bools, Floats, Ints, select_rows
from logreg_core.scaling import compute_weighted_median
from logreg_lab.data.config import ColumnConfig, TextPairs
from logreg_lab.data.schema import ColumnSchema, Label, get_input_indices, get_input_names
from logreg_lab.errors import InputError
from logreg_lab.formatting import quote_text


@dataclass(frozen=True, eq=False)
class Dataset:
    """X and y. A table row with both events and failures is two rows here, one of each class."""

    X: Floats  # one column for each of `names`, in the data's own units
    y: Floats
    label: Label
    features: tuple[ColumnSchema, ...]
    dropped: dict[str, Ints] = field(default_factory=dict)  # reason -> line numbers
    other_columns: tuple[ColumnSchema, ...] = ()  # the rest of the schema
    grouping: dict[str, str] = field(default_factory=dict)  # the kind of weights -> their column
    weights: Floats | None = None  # counts of cases, or sampling weights with a mean of 1
    groups: Ints | None = None  # for events and failures: the table row that each row came from
    filled: Bools | None = None  # under imputation: the cells of X that were missing
    interactions: TextPairs = ()  # as requested. One applies only while both of its columns are features
    powers: dict[str, int] = field(default_factory=dict)  # numeric feature -> its own degree, if above 1
    lines: Ints | None = None  # each row's line number in the file
    may_score_others: bool = True  # if so, even a column with no missing value needs its median
    notes: tuple[str, ...] = ()  # sentences for the import summary

    @property
    def names(self) -> list[str]:
        """The name of each column of X."""
        return get_input_names(self.features)

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column that is left out."""
        return {schema.column: schema.exclusion_reason for schema in self.other_columns if schema.exclusion_reason}

    @property
    def pairs(self) -> TextPairs:
        """The interactions that apply."""
        columns = {feature.column for feature in self.features}
        return tuple(pair for pair in self.interactions if columns.issuperset(pair))

    @property
    def rows_dropped(self) -> int:
        """The number of table rows that are not in the dataset."""
        return sum(len(lines) for lines in self.dropped.values())

    @property
    def is_sampled(self) -> bool:
        """Whether the rows have sampling weights."""
        return ColumnConfig.weight.json_key in self.grouping

    @property
    def is_counted(self) -> bool:
        """Whether a row stands for a count of cases."""
        return self.weights is not None and not self.is_sampled

    @property
    def case_counts(self) -> Floats:
        """How many cases each row stands for."""
        return self.weights if self.is_counted and self.weights is not None else np.ones(len(self.y))

    def count_cases(self, y_value: int | None = None) -> int:
        """Return the number of cases in the class `y_value`, or in both."""
        if not self.is_counted:
            return len(self.y) if y_value is None else int(np.count_nonzero(self.y == y_value))
        return int(self.case_counts.sum() if y_value is None else self.case_counts @ (self.y == y_value))

    def select_cases(self, case_counts: Floats) -> Dataset:
        """Return `case_counts[i]` cases of each row i. Rows that are not counts are kept if their entry is not 0."""
        rows = slice(None) if case_counts.all() else case_counts > 0
        weights = case_counts if self.is_counted else self.weights
        arrays = {"y": self.y, "weights": weights, "groups": self.groups, "filled": self.filled, "lines": self.lines}
        selected: dict[str, Any] = {name: array[rows] for name, array in arrays.items() if array is not None}
        dataset = replace(self, X=select_rows(self.X, rows), **selected)
        return dataset.impute_medians(dataset.case_counts if dataset.weights is None else dataset.weights)

    def impute_medians(self, weights: Floats) -> Dataset:
        """Return the dataset with each missing number replaced by its column's median under `weights`."""
        if self.filled is None:
            return self
        X, features, indices = self.X.copy("F"), list(self.features), get_input_indices(self.features)
        has_weight = weights > 0
        are_weights_equal = np.ptp(weights[has_weight]) == 0  # then no column needs sorting
        for k, feature in enumerate(features):
            if feature.levels is not None:
                continue
            j = indices[feature.column].start
            is_missing = self.filled[:, j]
            if not (self.may_score_others or is_missing.any()):
                continue
            known_rows = np.flatnonzero(has_weight & ~is_missing)
            if not len(known_rows):
                raise InputError(f"{quote_text(feature.column)} is blank in every training row. Leave it out.")
            values = X[:, j].take(known_rows)
            fill = (
                np.median(values, overwrite_input=True)
                if are_weights_equal
                else compute_weighted_median(values, weights[known_rows])
            )
            X[is_missing, j] = fill
            features[k] = replace(feature, fill=float(fill))
        return replace(self, X=X, features=tuple(features))
