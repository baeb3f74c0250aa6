"""The mapping from a model's terms to the features that each term is computed from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logreg_core.arrays import Ints
from logreg_core.polynomial import Term
from logreg_lab.data.schema import ColumnSchema

type FeatureGroup = tuple[str, ...]  # the column name of one feature, or the names of interacting features


@dataclass(frozen=True)
class TermFeatures:
    """The features that each term in a list multiplies."""

    groups: tuple[FeatureGroup, ...]  # one per term

    @classmethod
    def from_terms(cls, features: tuple[ColumnSchema, ...], terms: tuple[Term, ...]) -> Self:
        """Map `terms`, whose factors are indices into the inputs of `features`, to column names."""
        column_by_input = [feature.column for feature in features for _ in feature.input_names]
        return cls(tuple(tuple(dict.fromkeys(column_by_input[index] for index in term)) for term in terms))

    def find_terms_with(self, group: FeatureGroup) -> Ints:
        """Return the indices of the terms that removing the feature or interaction `group` would remove."""
        return np.flatnonzero([set(term_group).issuperset(group) for term_group in self.groups])

    def find_terms_without(self, group: FeatureGroup) -> Ints:
        """Return the indices of the terms that removing the feature or interaction `group` would keep."""
        return np.flatnonzero([not set(term_group).issuperset(group) for term_group in self.groups])


def format_feature_group(group: FeatureGroup) -> str:
    """Return the display name of a feature or an interaction, such as `sex × plan`."""
    return " × ".join(group)
