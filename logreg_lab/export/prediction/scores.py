"""Encode a table's rows with a model's schema, and compute z for those that the model can score."""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Bools, Floats
from logreg_core.model import sigmoid
from logreg_lab import limits
from logreg_lab.data.encoding import MISALIGNED_REASON, build_input_matrix, filter_rows, map_columns
from logreg_lab.data.scoring.features import get_feature_columns, read_feature
from logreg_lab.readers.table import Table
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.support import explain_unsupported_rows

_OVERFLOW_REASON = "its values are too large"


@dataclass(frozen=True, eq=False)
class RowScores:
    """The result of scoring. Each array has one entry for each data row of the table."""

    X: Floats  # the model's inputs
    z: Floats  # meaningful only where `is_scored`
    is_scored: Bools
    rejected: dict[str, Bools]  # reason -> the rows that are not scored for that reason
    notes: list[str]  # how the cells were interpreted

    def compute_probabilities(self) -> Floats:
        """Return each row's probability of the positive class, or NaN if it is not scored."""
        probabilities = np.full(len(self.z), np.nan)
        probabilities[self.is_scored] = sigmoid(self.z[self.is_scored])
        return probabilities


def score_rows(model: FittedModel, table: Table) -> RowScores:
    """Score the data rows of `table`. Raise `InputError` if it lacks a feature or is too large."""
    cell_count = len(table) * len(model.terms.input_names)
    limits.CELLS.check_amount(
        cell_count, f"The {table.source_noun}'s size (rows × inputs)", "Split it into smaller files."
    )
    columns_and_schemas = list(zip(get_feature_columns(table, model.features), model.features, strict=True))
    features = map_columns(lambda pair: read_feature(table, *pair), columns_and_schemas, len(table))
    X = build_input_matrix(model.features, [feature.values for feature in features])
    z = model.compute_z(X)

    # A row is reported under the first reason that applies to it.
    reasons = {MISALIGNED_REASON: table.is_misaligned}
    for feature in features:
        reasons |= feature.reasons
    reasons |= explain_unsupported_rows(model.features, model.unsupported, X)
    reasons[_OVERFLOW_REASON] = np.isnan(z)
    row_filter = filter_rows(reasons, len(table))
    notes = [note for feature in features for note in feature.notes]
    return RowScores(X, z, row_filter.is_usable, row_filter.rejected, notes)
