"""Build the predictions table: the file's own rows, each with a probability and a class or the reason for none."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.model import is_positive
from logreg_lab.data.import_summary import summarize_reading
from logreg_lab.export.prediction.scores import RowScores, score_rows
from logreg_lab.formatting import format_count
from logreg_lab.readers.table import Table, make_unique_names
from logreg_lab.training.fitted_model import FittedModel

PREDICTION_COLUMN = "prediction"
REASON_COLUMN = "not_scored_because"
_NOT_DATA_REASON = "it is empty, or not a row of data"


@dataclass(frozen=True, eq=False)
class Predictions:
    """The rows of a file with the prediction columns appended, and sentences that summarize the scoring."""

    rows: pa.Table
    summary: list[str]


def predict_table(model: FittedModel, table: Table, with_intervals: bool = False) -> Predictions:
    """Score each row of `table`. If `with_intervals` and `model` has a covariance, add each 95% interval."""
    scores = score_rows(model, table)
    columns = build_prediction_columns(model, scores, with_intervals)
    if not table.is_data_row.all():  # notes and empty rows get blank cells, to align with the file
        data_row_indices = pa.array(np.cumsum(table.is_data_row) - 1, mask=~table.is_data_row)
        columns = {name: cells.take(data_row_indices) for name, cells in columns.items()}
        columns[REASON_COLUMN] = pc.if_else(table.is_data_row, columns[REASON_COLUMN], _NOT_DATA_REASON)
    elif scores.is_scored.all():
        del columns[REASON_COLUMN]
    return Predictions(_append_columns(table.source_rows, columns), summarize_scores(model, table, scores))


def build_prediction_columns(model: FittedModel, scores: RowScores, with_intervals: bool) -> dict[str, pa.Array]:
    """Return the columns of the result by name, with a cell for each data row. A cell that does not apply is null."""
    probabilities, is_blank = scores.compute_probabilities(), ~scores.is_scored
    class_indices = pa.array(is_positive(probabilities, model.threshold).astype(int), mask=is_blank)
    columns = {
        "probability": pa.array(probabilities, mask=is_blank),
        PREDICTION_COLUMN: pa.array(model.label.classes).take(class_indices),
    }
    interval = model.compute_probability_interval(scores.X) if with_intervals else None
    if interval is not None:
        for name, bounds in zip(("probability_low", "probability_high"), interval, strict=True):
            columns[name] = pa.array(bounds, mask=is_blank | np.isnan(bounds))
    reason_indices = np.zeros(len(is_blank), dtype=int)
    for index, is_rejected in enumerate(scores.rejected.values()):
        reason_indices[is_rejected] = index
    reasons = pa.array(list(scores.rejected), pa.string())
    return columns | {REASON_COLUMN: reasons.take(pa.array(reason_indices, mask=scores.is_scored))}


def _append_columns(rows: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """Append `columns` to `rows`, adding a suffix to any name that `rows` already uses."""
    names = make_unique_names([*rows.column_names, *columns])[-len(columns) :]
    for name, cells in zip(names, columns.values(), strict=True):
        rows = rows.append_column(name, cells)
    return rows


def summarize_scores(model: FittedModel, table: Table, scores: RowScores) -> list[str]:
    """Return sentences on how `table` was read, and on the rows that are not scored or are extrapolated."""
    summary = [*summarize_reading(table), *scores.notes]
    summary.append(f"{format_count(int(scores.is_scored.sum()), 'row')} scored.")
    for reason, is_rejected in scores.rejected.items():
        summary.append(f"{format_count(int(is_rejected.sum()), 'row')} left blank because {reason}.")
    is_extrapolated = scores.is_scored & model.ranges.is_out_of_range(scores.X).any(axis=1)
    if extrapolated_count := int(is_extrapolated.sum()):
        summary.append(f"Outside the range of the training data: {format_count(extrapolated_count, 'scored row')}.")
    return summary
