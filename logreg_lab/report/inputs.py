"""What the sections of a report are built from: the analysis, and a runner for slow computations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from logreg_lab.analysis.config import EvaluationConfig, PinnedModel
from logreg_lab.data.source import Source
from logreg_lab.readers.table import Table
from logreg_lab.training.problem import Problem

# Progress descriptions for a TaskRunner.
TESTING_MESSAGE = "Testing the features"
CRUDE_FITTING_MESSAGE = "Fitting each feature alone"
CROSS_VALIDATING_MESSAGE = "Cross-validating"


class TaskRunner(Protocol):
    """A caching runner for slow computations. The app and the CLI each provide one."""

    def __call__[T](self, function: Callable[..., T], /, *args: Any, slot: str, description: str) -> T:
        """Return `function(*args, progress)`, showing its progress under `description`.

        The app caches one result for each function and `slot`, so results that must coexist need different slots.
        """


@dataclass(frozen=True)
class ReportInputs:
    """The data, the fitted problem and the evaluation settings of one analysis."""

    source: Source
    table: Table
    problem: Problem
    evaluation_config: EvaluationConfig
    threshold: float

    @property
    def has_distinct_pinned_model(self) -> bool:
        """Whether a model is pinned and differs from the current model."""
        current = PinnedModel(self.source.column_config, self.problem.model_config)
        return self.evaluation_config.pinned not in (None, current)
