"""The exact fit over a range of penalty strengths λ, with the validation cost of each fit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logreg_core import cost, fit_exact, logit
from logreg_core.arrays import Floats
from logreg_lab.analysis.cross_validation import (
    DEFAULT_FOLD_COUNT,
    MIN_FOLD_COUNT,
    count_held_out_cases,
    find_minority_class,
    split_folds,
)
from logreg_lab.analysis.progress import collect_with_progress
from logreg_lab.config.setting import Setting, apply_changes
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem, build_problem
from logreg_lab.training.result import ProgressCallback

_STRENGTH_COUNT = 19
# Each strength is a mantissa times a power of ten. An L1 path changes over fewer decades, so its steps are finer.
_L1_MANTISSAS = (1.0, 1.5, 2.0, 3.0, 5.0, 7.0)
_L2_MANTISSAS = (1.0, 2.0, 5.0)
_EXPONENTS = range(-12, 9)
_L2_DOMINANCE_RATIO = 10  # an L2 strength this many times the data's largest curvature leaves weights near 0
_L1_TIE_BREAK_RATIO = 1e-7  # this share of an L1 penalty is added as L2, so duplicate terms share a weight evenly
_BENEFICIAL_COST_RATIO = 0.999  # a penalty helps if it lowers the validation cost to under this share


@dataclass(frozen=True, eq=False)
class RegularizationPath:
    """The weights and the costs at each penalty strength. The costs exclude the penalty."""

    term_names: list[str]
    strengths: Floats  # λ, ascending
    weights: Floats  # shape (strengths, terms), in scaled units
    training_costs: Floats
    validation_costs: Floats | None  # None if no rows are held out and a class is too small to cross-validate
    fold_count: int  # 0 unless the validation costs are cross-validated

    @property
    def best_strength(self) -> float | None:
        """The strength with the lowest validation cost. The strongest one wins a tie."""
        if self.validation_costs is None:
            return None
        return float(self.strengths[::-1][self.validation_costs[::-1].argmin()])

    @property
    def is_penalty_beneficial(self) -> bool:
        """Whether the best strength has a noticeably lower validation cost than the weakest one."""
        if self.validation_costs is None:
            return False
        return bool(self.validation_costs.min() < _BENEFICIAL_COST_RATIO * self.validation_costs[0])


class _PathPoint(NamedTuple):
    """The fit at one strength."""

    w: Floats
    training_cost: float
    holdout_cost: float | None


def compute_regularization_path(
    problem: Problem, penalty: Setting[float], progress: ProgressCallback | None = None
) -> RegularizationPath:
    """Fit `problem` at each strength of `penalty`, which is `ModelConfig.l1` or `ModelConfig.l2`.

    The other penalty keeps its value. The validation cost comes from the held-out rows if there are any, and
    otherwise from cross-validation, in which each fold learns its own scaling.
    """
    config = replace(problem.model_config, firth=False)
    # Under an L2 penalty an optimum always exists, and `build_problem` drops no term as redundant.
    all_terms_config = replace(config, l2=1.0, l1=0.0)
    full_problem = build_problem(problem.dataset, all_terms_config, problem.holdout_counts)
    dataset = full_problem.dataset
    strengths = _select_strengths(full_problem, penalty)
    configs = [apply_changes(config, {penalty: strength}) for strength in strengths.tolist()]
    fold_count = _select_fold_count(full_problem)

    def generate_points() -> Iterator[_PathPoint]:
        """Yield the fit at each strength for all the training rows, and then for each fold."""
        yield from _fit_path(full_problem, configs)
        if fold_count:
            for fold in split_folds(dataset, fold_count, config.split_seed):
                fold_problem = build_problem(dataset, all_terms_config, count_held_out_cases(dataset, fold))
                yield from _fit_path(fold_problem, configs)

    points = collect_with_progress(generate_points(), len(configs) * (fold_count + 1), progress)
    full_points = points[: len(configs)]
    holdout_costs = [point.holdout_cost for point in points if point.holdout_cost is not None]
    return RegularizationPath(
        term_names=full_problem.terms.names,
        strengths=strengths,
        weights=np.array([point.w for point in full_points]),
        training_costs=np.array([point.training_cost for point in full_points]),
        validation_costs=np.reshape(holdout_costs, (-1, len(configs))).mean(axis=0) if holdout_costs else None,
        fold_count=fold_count,
    )


def _select_fold_count(problem: Problem) -> int:
    """Return the number of folds, or 0 if rows are held out or a class is too small to cross-validate."""
    max_folds = find_minority_class(problem).case_count
    if problem.holdout or max_folds < MIN_FOLD_COUNT:
        return 0
    return min(DEFAULT_FOLD_COUNT, max_folds)


def _select_strengths(problem: Problem, penalty: Setting[float]) -> Floats:
    """Return ascending round strengths, ending with one that shrinks every weight to about 0."""
    objective, train = problem.objective, problem.train
    mantissas: tuple[float, ...]
    if penalty is ModelConfig.l1:
        # Every weight is 0 once λ exceeds the largest gradient of the total loss at the intercept-only model.
        null_theta = np.append(np.zeros(objective.n), logit(np.average(train.y, weights=train.weights)))
        _, gradient = objective.compute_cost_and_gradient(null_theta)
        max_strength = objective.m * np.abs(gradient).max()
        mantissas = _L1_MANTISSAS
    else:
        max_strength = _L2_DOMINANCE_RATIO * objective.m * problem.max_curvatures[-1]
        mantissas = _L2_MANTISSAS
    # Parsing gives the float nearest to each decimal, which multiplying by a power of ten would not.
    candidates = np.array([float(f"{mantissa}e{exponent}") for exponent in _EXPONENTS for mantissa in mantissas])
    last_index = np.clip(candidates.searchsorted(max_strength), _STRENGTH_COUNT, len(candidates) - 1)
    return candidates[last_index + 1 - _STRENGTH_COUNT : last_index + 1]


def _fit_path(problem: Problem, configs: list[ModelConfig]) -> Iterator[_PathPoint]:
    """Yield the exact fit of the scaled training rows under the penalties of each of `configs`."""
    train, holdout = problem.train, problem.holdout
    train_X = problem.scaler.apply(train.X)
    holdout_X = problem.scaler.apply(holdout.X) if holdout else None
    for config in configs:
        l2 = config.l2 or _L1_TIE_BREAK_RATIO * config.l1
        fit = fit_exact(train_X, train.y, l2=l2, l1=config.l1, weights=train.weights)
        holdout_cost = None
        if holdout and holdout_X is not None:
            holdout_cost = cost(holdout_X, holdout.y, fit.w, fit.b, weights=holdout.weights)
        yield _PathPoint(fit.w, cost(train_X, train.y, fit.w, fit.b, weights=train.weights), holdout_cost)
