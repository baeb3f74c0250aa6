"""A run's history and a problem's training rows, as CSV."""

import numpy as np
import pyarrow as pa

from logreg_lab.data.csv_writer import to_csv
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult

# Above this many parameter cells, the mostly blank rows of a long run of a wide model would make a huge file.
_MAX_HISTORY_CELLS = 50_000_000


def build_history_csv(training: TrainingResult) -> bytes:
    """Return the cost at each iteration, with the parameters, in the data's units, wherever the run recorded them.

    A history above `_MAX_HISTORY_CELLS` has only the iterations with recorded parameters.
    """
    run = training.run
    is_too_large = len(run.costs) * run.path.shape[1] > _MAX_HISTORY_CELLS
    iterations = run.steps if is_too_large else np.arange(len(run.costs))
    is_recorded = np.isin(iterations, run.steps)
    path_indices = pa.array(np.searchsorted(run.steps, iterations), mask=~is_recorded)
    columns = [
        pa.array(iterations),
        pa.array(run.costs[iterations], from_pandas=True),  # NaN becomes a blank cell
        *(pa.array(values).take(path_indices) for values in training.path.T),
    ]
    names = ["iteration", "cost", *training.problem.terms.parameter_names]
    return to_csv(pa.Table.from_arrays(columns, names))


def build_training_rows_csv(problem: Problem) -> bytes:
    """Return the training rows: the inputs as numbers, then any row weights, then the label as 0 or 1."""
    rows = problem.train
    names = list(problem.terms.input_names)
    columns = list(rows.inputs.T)
    if rows.weights is not None:
        names.append("weight")
        columns.append(rows.weights)
    names.append(problem.dataset.label.column)
    columns.append(rows.y)
    return to_csv(pa.Table.from_arrays([pa.array(column) for column in columns], names))
