"""Exact fits to small subsets of the user's data, for the lessons that do not depend on a training run."""

from dataclasses import dataclass, replace

from logreg_core.sampling import sample_rows
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.problem import Problem, build_problem

# The L2 penalty that gives separated rows a finite optimum.
_SEPARATION_L2 = 0.1


@dataclass(frozen=True, eq=False)
class ExactFit:
    """A problem, and the model at its optimum."""

    problem: Problem
    model: FittedModel
    is_separated: bool = False  # whether the rows are separated, so that a small penalty had to be added

    @property
    def training_cost(self) -> float:
        """The cost on the training rows, without any penalty."""
        return self.problem.train.compute_cost(self.model.theta)


def fit_optimum(dataset: Dataset, model_config: ModelConfig) -> ExactFit:
    """Fit `dataset` exactly. If separation leaves no optimum, fit it with a small L2 penalty instead."""
    problem = build_problem(dataset, model_config)
    if problem.optimum is None:
        penalized_fit = fit_optimum(dataset, replace(model_config, l2=_SEPARATION_L2))
        return replace(penalized_fit, is_separated=True)
    return ExactFit(problem, problem.build_model(problem.optimum.theta))


def select_subset(dataset: Dataset, input_indices: tuple[int, ...], max_rows: int | None = None) -> Dataset:
    """Return the inputs at `input_indices` as numeric features, on a sample of at most `max_rows` rows."""
    rows = sample_rows(dataset.y, max_rows or len(dataset.y))
    return Dataset(
        dataset.X[:, list(input_indices)][rows],
        dataset.y[rows],
        dataset.label,
        tuple(ColumnSchema(dataset.names[index]) for index in input_indices),
        grouping=dataset.grouping,
        weights=None if dataset.weights is None else dataset.weights[rows],
        groups=None if dataset.groups is None else dataset.groups[rows],
    )
