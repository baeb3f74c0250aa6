"""The training rows with the largest Cook's distances, and the weights without them."""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Floats, Ints
from logreg_core.influence import compute_case_influence
from logreg_core.solvers.warm_start import fit_without_cases
from logreg_lab.analysis.progress import collect_with_progress
from logreg_lab.analysis.validity import explain_missing_influence
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback

INFLUENTIAL_ROW_COUNT = 5


@dataclass(frozen=True, eq=False)
class InfluentialRows:
    """The most influential rows, by descending Cook's distance. One case stands for a row that counts several."""

    row_indices: Ints  # into the training rows
    line_numbers: Ints
    cooks_distances: Floats
    leverages: Floats
    thetas_without_each: Floats  # shape (rows, parameters). A row is NaN if no unique optimum remains
    theta_without_all: Floats  # likewise


def find_influential_rows(problem: Problem, progress: ProgressCallback | None = None) -> InfluentialRows | None:
    """Return the most influential rows with an exact refit without each, or None if Cook's distance is not valid."""
    if explain_missing_influence(problem):
        return None
    train, fit = problem.train, problem.require_optimum()
    leverages, distances = compute_case_influence(train.X, train.y, fit)
    row_count = min(INFLUENTIAL_ROW_COUNT, len(distances))
    candidates = np.flatnonzero(distances >= np.partition(distances, -row_count)[-row_count])
    rows = candidates[np.argsort(-distances[candidates], kind="stable")[:row_count]]

    row_sets = [*rows[:, None], rows]
    refits = fit_without_cases(train.X, train.y, fit, row_sets, weights=train.weights)
    no_optimum = np.full(len(fit.theta), np.nan)
    thetas = np.array(
        [no_optimum if theta is None else theta for theta in collect_with_progress(refits, len(row_sets), progress)]
    )
    dataset = problem.dataset
    dataset_rows = np.flatnonzero(dataset.case_counts > problem.holdout_counts)[rows]
    line_numbers = dataset_rows + 1 if dataset.lines is None else dataset.lines[dataset_rows]
    return InfluentialRows(rows, line_numbers, distances[rows], leverages[rows], thetas[:-1], thetas[-1])
