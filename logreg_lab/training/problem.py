"""Combine a dataset and a model config into an optimization problem, with its exact optimum."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logreg_core import CollinearityError, Fit, Scaler, SeparationError, fit_scaler
from logreg_core.arrays import Floats
from logreg_core.convergence import ReferenceOptimum
from logreg_core.objective import Objective, build_signed_blocks
from logreg_core.scaling import Scaling, fit_robust_scaler
from logreg_core.solvers.firth import build_augmented_data
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.encoding import map_columns
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import quote_text
from logreg_lab.training.config import AUTOMATIC_SOLVER, FIRTH_SOLVER, ModelConfig, OptimizerConfig
from logreg_lab.training.fitted_model import FittedModel, InputRanges
from logreg_lab.training.optimum import fit_optimum
from logreg_lab.training.separation import describe_separation
from logreg_lab.training.split import DataSplit, sample_holdout_counts, select_split
from logreg_lab.training.support import find_unsupported
from logreg_lab.training.terms import Terms, build_terms

FIRTH_FIX = SuggestedFix("Use Firth's fit", {OptimizerConfig.solver: FIRTH_SOLVER})


class _LazyScaler:
    """The descriptor of `Problem.scaler`. Given None, it fits the scaler on first use. An exact fit needs none."""

    def __get__(self, problem: Problem | None, owner: type) -> Scaler:
        if problem is None:
            raise AttributeError("scaler")  # tells `dataclass` that the field has no default
        scaler: Scaler = vars(problem)["scaler"] or _fit_term_scaler(problem.train, problem.model_config)
        self.__set__(problem, scaler)
        return scaler

    def __set__(self, problem: Problem, scaler: Scaler | None) -> None:
        vars(problem)["scaler"] = scaler


@dataclass(frozen=True, eq=False)
class Problem:
    """The data and the objective that the exact solver and the iterative optimizers share. See `build_problem`."""

    dataset: Dataset
    model_config: ModelConfig
    terms: Terms
    holdout_counts: Floats  # the held-out cases of each dataset row; 0 or 1 without frequency weights
    train: DataSplit
    holdout: DataSplit | None
    optimum: Fit | None  # in original units; None if the classes are separated
    no_optimum_reason: str  # a user-facing explanation if `optimum` is None
    dropped_term_notes: tuple[str, ...]  # user-facing sentences on the collinear terms that were dropped
    is_separable: bool  # whether no optimum exists because some boundary classifies every training row correctly
    scaler: _LazyScaler = _LazyScaler()  # converts the terms to the units that the optimizer works in

    @cached_property
    def objective_data(self) -> tuple[Floats, Floats, Floats | None]:
        """The X, y and weights that the cost is computed on. Firth's penalty is represented as additional cases."""
        train = self.train
        if self.model_config.firth:
            return build_augmented_data(train.X, train.y, self.require_optimum(), weights=train.weights)
        return train.X, train.y, train.weights

    @cached_property
    def objective(self) -> Objective:
        """The cost, including any penalty, as a function of theta in scaled units."""
        X, y, weights = self.objective_data
        return Objective(build_signed_blocks(X, y, self.scaler), self.model_config.l2, weights, self.model_config.l1)

    @cached_property
    def reference(self) -> ReferenceOptimum | None:
        """The optimum in the form that convergence is measured against, or None if no optimum exists."""
        if self.optimum is None:
            return None
        X, _, _ = self.objective_data
        return ReferenceOptimum.from_fit(self.optimum, X, self.objective, self.scaler)

    @cached_property
    def max_curvatures(self) -> Floats:
        """The ascending eigenvalues of the Hessian at theta = 0, where the curvature is greatest."""
        return self.objective.compute_max_curvatures()

    @cached_property
    def median_centered(self) -> Problem:
        """The same problem with each term centered on its median.

        An extreme value shifts the mean so far that subtracting it rounds away the differences between the other rows.
        """
        return replace(self, scaler=Scaler(fit_robust_scaler(self.train.X).centre, self.scaler.scale))

    @cached_property
    def standard_scaler(self) -> Scaler:
        """The scaler that standardizes the terms, whichever scaling is configured."""
        if self.model_config.scaling == "standard":
            return self.scaler
        return fit_scaler(self.train.X, weights=self.train.weights)

    @cached_property
    def ranges(self) -> InputRanges:
        """The minimum, mean and maximum of each input over the training rows."""
        inputs, weights = self.train.inputs, self.train.weights

        def measure_input(index: int) -> tuple[float, float, float]:
            values = inputs[:, index]
            return values.min(), np.average(values, weights=weights), values.max()

        return InputRanges(*np.transpose(map_columns(measure_input, range(inputs.shape[1]), len(inputs))))

    @property
    def optimal_cost(self) -> float | None:
        """The cost at the optimum, or None if no optimum exists."""
        return self.optimum.cost if self.optimum else None

    def require_optimum(self) -> Fit:
        """Return the optimum. Raise InputError, with suggested fixes, if none exists."""
        if self.optimum is None:
            advice = "Use Firth's fit, add a penalty, or leave out a term."
            raise InputError(f"{self.no_optimum_reason} {advice}", FIRTH_FIX, ModelConfig.l2)
        return self.optimum

    def build_model(self, theta: Floats, threshold: float = 0.5) -> FittedModel:
        """Return the model that predicts with `theta`, which is in original units."""
        label, features = self.dataset.label, self.dataset.features
        unsupported = find_unsupported(features, self.terms, self.ranges.mean, self.train.inputs, self.dataset.X)
        return FittedModel(label, features, self.terms, self.ranges, theta, threshold, unsupported=unsupported)

    def rebuild(self, model_config: ModelConfig) -> Problem:
        """Return the problem for `model_config` on the same training and held-out rows."""
        return build_problem(self.dataset, model_config, self.holdout_counts)


def build_problem(dataset: Dataset, model_config: ModelConfig, holdout_counts: Floats | None = None) -> Problem:
    """Split `dataset`, build and scale the terms, drop collinear ones, and compute the exact optimum.

    `holdout_counts` gives the cases of each row to hold out. It replaces the random split of `model_config`.
    """
    _check_penalties(model_config)
    if holdout_counts is None:
        holdout_counts = sample_holdout_counts(dataset, model_config)
    train_counts = dataset.case_counts - holdout_counts
    if holdout_counts.any():
        # Missing values take the medians of the training rows only, so that the held-out rows stay unseen.
        median_weights = train_counts
        if dataset.is_sampled and dataset.weights is not None:
            median_weights = train_counts * dataset.weights
        dataset = dataset.impute_medians(median_weights)

    train = select_split(dataset, train_counts)
    terms = build_terms(
        train.inputs,
        dataset.features,
        model_config.degree,
        model_config.scaling,
        train.weights,
        dataset.pairs,
        dataset.powers,
    )
    problem = _solve_problem(dataset, model_config, terms, holdout_counts, train)
    if not holdout_counts.any():
        return problem
    holdout = select_split(dataset, holdout_counts)
    return replace(problem, holdout=replace(holdout, X=problem.terms.build_finite_matrix(holdout.inputs)))


def rescale_problem(problem: Problem, scaling: Scaling) -> Problem:
    """Return `problem` with another `scaling`, on the same training and held-out rows."""
    return problem.rebuild(replace(problem.model_config, scaling=scaling))


def _check_penalties(model_config: ModelConfig) -> None:
    """Raise InputError if Firth's penalty is combined with an L1 or L2 penalty."""
    if model_config.firth and model_config.is_penalized:
        raise InputError(
            "Firth's fit has a penalty of its own, so it cannot be combined with an L1 or L2 penalty.",
            SuggestedFix("Remove the other penalty", {ModelConfig.l2: 0.0, ModelConfig.l1: 0.0}),
            SuggestedFix("Turn off Firth's fit", {OptimizerConfig.solver: AUTOMATIC_SOLVER}),
        )


def _fit_term_scaler(train: DataSplit, model_config: ModelConfig) -> Scaler:
    return fit_scaler(train.X, model_config.scaling, weights=train.weights)


def _solve_problem(
    dataset: Dataset, model_config: ModelConfig, terms: Terms, holdout_counts: Floats, train: DataSplit
) -> Problem:
    """Fit the optimum on `train`, dropping collinear terms until none remain. The result has no `holdout` yet."""
    dropped_term_notes: list[str] = []
    optimum = None
    no_optimum_reason = ""
    is_separable = False
    while True:
        train = replace(train, X=terms.build_matrix(train.inputs))
        # Only a penalty makes the optimum depend on the scaling.
        scaler = _fit_term_scaler(train, model_config) if model_config.is_penalized else None
        term_names = [quote_text(name) for name in terms.names]
        try:
            optimum = fit_optimum(train, scaler, model_config)
        except SeparationError as error:
            no_optimum_reason = describe_separation(error, dataset, train, term_names)
            is_separable = error.complete
        except CollinearityError as error:
            causes = error.describe_causes(term_names)
            if len(error.redundant) == len(terms.factors):
                raise InputError(" ".join([*causes, "Choose a feature that varies."])) from None
            # Dropping these terms changes no probability, and makes the remaining weights unique.
            dropped_term_notes += causes
            terms = terms.drop_terms(error.redundant)
            continue
        return Problem(
            dataset=dataset,
            model_config=model_config,
            terms=terms,
            holdout_counts=holdout_counts,
            train=train,
            holdout=None,
            scaler=scaler,
            optimum=optimum,
            no_optimum_reason=no_optimum_reason,
            dropped_term_notes=tuple(dropped_term_notes),
            is_separable=is_separable,
        )
