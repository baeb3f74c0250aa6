"""The table of a race's results."""

from collections.abc import Sequence

import numpy as np

from logreg_core.optimizers import MiniBatch
from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.number_formats import build_fixed_formatter, build_significant_formatter
from logreg_lab.training.race import RATE_DIGITS, build_run_names
from logreg_lab.training.race_results import NEAR_OPTIMUM_FRACTION, count_rows_processed, find_near_optimum_iteration
from logreg_lab.training.result import TrainingResult

_CONVERGENCE_HEADING = "Iterations to converge"
_NEAR_OPTIMUM_HEADING = f"Rows read for {NEAR_OPTIMUM_FRACTION:.0%} of the drop"
_COST_DIGITS = 6
_ROW_COUNT_NOTE = (
    "Each iteration reads every row, except with mini-batches. The last column counts the rows read until the cost "
    f"has dropped {NEAR_OPTIMUM_FRACTION:.0%} of the way to its minimum. Newton's method does more work for each row."
)


def _have_different_batches(trainings: Sequence[TrainingResult]) -> bool:
    """Return whether the runs differ in the rows per iteration, so that iterations do not measure their work."""
    optimizers = [training.run.optimizer for training in trainings]
    return len({optimizer.batch_size if isinstance(optimizer, MiniBatch) else None for optimizer in optimizers}) > 1


def build_race_table(trainings: Sequence[TrainingResult]) -> TableBlock:
    """Return a table with a row for each of `trainings`."""
    columns = {
        "Run": build_run_names(trainings),
        "Result": [training.status for training in trainings],
        "Learning rate α": [training.run.learning_rate for training in trainings],
        _CONVERGENCE_HEADING: np.array([training.convergence_iteration for training in trainings], dtype=float),
        "Final cost": [training.run.costs[-1] for training in trainings],
    }
    formatters = {
        "Learning rate α": build_significant_formatter(RATE_DIGITS),
        _CONVERGENCE_HEADING: build_fixed_formatter(0),
        "Final cost": build_significant_formatter(_COST_DIGITS),
    }
    if not _have_different_batches(trainings):
        return TableBlock("Race", columns, formatters)
    columns[_NEAR_OPTIMUM_HEADING] = [
        count_rows_processed(training, find_near_optimum_iteration(training)) for training in trainings
    ]
    formatters[_NEAR_OPTIMUM_HEADING] = build_fixed_formatter(0)
    return TableBlock("Race", columns, formatters, _ROW_COUNT_NOTE)
