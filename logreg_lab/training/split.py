"""Split a dataset into training rows and held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core import cost
from logreg_core.arrays import Floats, Ints, select_rows
from logreg_core.sampling import sample_held_out_counts, sample_held_out_rows
from logreg_lab.data.dataset import Dataset
from logreg_lab.formatting import format_count
from logreg_lab.training.config import ModelConfig

_MAX_QUANTILE_ROWS = 20_000  # a sample of this size estimates quantiles well enough


@dataclass(frozen=True, eq=False)
class DataSplit:
    """The training rows or the held-out rows of a dataset."""

    inputs: Floats  # the dataset's columns
    X: Floats  # the terms that are computed from `inputs`, before scaling
    y: Floats
    weights: Floats | None  # counts of cases, or sampling weights with a mean of 1
    groups: Ints | None  # for events and failures: the table row that each row came from
    has_frequency_weights: bool  # whether `weights` are counts of cases

    @property
    def has_sampling_weights(self) -> bool:
        """Whether the rows have weights that are not counts of cases."""
        return self.weights is not None and not self.has_frequency_weights

    @property
    def frequency_weights(self) -> Floats | None:
        """The number of cases in each row, or None if the rows are not counts."""
        return self.weights if self.has_frequency_weights else None

    @property
    def table_row_count(self) -> int:
        """The number of rows in the user's table that these rows came from."""
        return len(self.y if self.groups is None else np.unique(self.groups))

    @property
    def case_count(self) -> int:
        """The number of cases that these rows represent."""
        counts = self.frequency_weights
        return len(self.y) if counts is None else int(counts.sum())

    @cached_property
    def baseline_accuracy(self) -> float:
        """The accuracy of always predicting the more common class."""
        positive_rate = float(np.average(self.y, weights=self.weights))
        return max(positive_rate, 1 - positive_rate)

    def compute_cost(self, theta: Floats) -> float:
        """Return the cost, without any penalty, at `theta` in original units."""
        return cost(self.X, self.y, theta[:-1], theta[-1], weights=self.weights)

    def sample_input(self, input_index: int) -> tuple[Floats, Floats | None]:
        """Return the values of one input and their weights, in enough evenly spaced rows to estimate quantiles."""
        rows = slice(None, None, 1 + len(self.y) // _MAX_QUANTILE_ROWS)
        return self.inputs[rows, input_index], None if self.weights is None else self.weights[rows]

    def describe_size(self, adjective: str = "") -> str:
        """Return a phrase such as `50 held-out rows`. Rows with frequency weights are counted as cases."""
        noun = "case" if self.has_frequency_weights else "row"
        return format_count(self.case_count, f"{adjective} {noun}".strip())


def sample_holdout_counts(dataset: Dataset, model_config: ModelConfig) -> Floats:
    """Return how many cases of each row to hold out. Without frequency weights, each count is 0 or 1."""
    fraction, seed = model_config.holdout_fraction, model_config.split_seed
    if not fraction:
        return np.zeros(len(dataset.y))
    if dataset.is_counted:
        return sample_held_out_counts(dataset.y, dataset.case_counts, fraction, seed)
    return sample_held_out_rows(dataset.y, fraction, seed).astype(float)


def select_split(dataset: Dataset, case_counts: Floats) -> DataSplit:
    """Return the split with `case_counts` cases of each row. Its `X` equals its `inputs` until terms are built."""
    rows = slice(None) if case_counts.all() else case_counts > 0  # a slice avoids copying
    inputs = select_rows(dataset.X, rows)
    if dataset.weights is None:
        weights = None
    elif dataset.is_counted:
        weights = case_counts[rows]
    else:
        weights = dataset.weights[rows] / dataset.weights[rows].mean()
    groups = None if dataset.groups is None else dataset.groups[rows]
    return DataSplit(inputs, inputs, dataset.y[rows], weights, groups, dataset.is_counted)
