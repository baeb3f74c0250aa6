"""The ways in which correct code may prepare the features and start its descent, whatever the app's settings are."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from logreg_core import CollinearityError, Scaler, SeparationError, fit_exact, fit_scaler
from logreg_core.arrays import Floats
from logreg_core.objective import Objective, build_signed_blocks
from logreg_core.polynomial import Term, count_terms, expand_terms
from logreg_core.scaling import Scaling
from logreg_lab import limits
from logreg_lab.config.setting import Setting, SettingChanges
from logreg_lab.data.schema import get_numeric_input_indices
from logreg_lab.errors import InputError
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.terms import build_terms

type ScalingMethod = Scaling | Literal["sample", "min_max", "mean", "max"]

# Each description completes "Your code …". The most common methods come first.
_SCALING_DESCRIPTIONS: dict[ScalingMethod, str] = {
    "none": "leaves the features as they are",
    "standard": "standardises the features",
    "sample": "standardises the features with m − 1 in the standard deviation, as pandas' .std() does",
    "min_max": "scales the features to the range 0 to 1 (min-max scaling)",
    "mean": "subtracts each feature's mean and divides by its range",
    "max": "divides each feature by its maximum",
    "range": "scales the features to the range −1 to 1",
}
# The penalty of the usual course exercises. It is also scikit-learn's default.
_COMMON_L2 = 1.0
# Other degrees and penalties are tried only while they take a fraction of a second to fit.
_MAX_OTHER_MODEL_CELLS = 200_000
_MAX_OTHER_MODEL_TERMS = 100


@dataclass(frozen=True, eq=False)
class Convention:
    """One way of preparing the training rows of `problem` and of starting the descent.

    Attributes:
        problem: The app's problem, which supplies the labels and the row weights.
        X: The terms before `scaler` is applied, of shape (m, n).
        scaler: The conversion to the units that the descent works in.
        l2: The penalty λ on the scaled weights.
        start: The first theta, in scaled units.
        scaling_description: A predicate that completes "Your code …".
        differences: A predicate for each difference from the app's run. The app's own convention has none.
        matching_settings: The settings that give the app this convention. It is empty if none do.
    """

    problem: Problem
    X: Floats
    scaler: Scaler
    l2: float
    start: Floats
    scaling_description: str
    differences: tuple[str, ...] = ()
    matching_settings: SettingChanges = field(default_factory=dict)

    @cached_property
    def objective(self) -> Objective:
        """The cost as a function of theta in scaled units."""
        problem = self.problem
        if self.scaler is problem.scaler and self.l2 == problem.model_config.l2:
            return problem.objective
        return Objective(build_signed_blocks(self.X, problem.train.y, self.scaler), self.l2, problem.train.weights)

    @cached_property
    def max_curvature(self) -> float:
        """An upper bound on the gradient's rate of change with theta."""
        return float(self.objective.compute_max_curvatures()[-1])

    @cached_property
    def optimal_theta(self) -> Floats | None:
        """The optimum in scaled units, or None if no unique one exists."""
        problem = self.problem
        has_same_model = self.X is problem.train.X and self.l2 == problem.model_config.l2
        # Scaling moves the optimum only through a penalty.
        if has_same_model and (self.scaler is problem.scaler or not self.l2):
            return self.scaler.to_scaled(problem.optimum.theta) if problem.optimum else None
        try:
            fit = fit_exact(self.scaler.apply(self.X), problem.train.y, l2=self.l2, weights=problem.train.weights)
        except SeparationError, CollinearityError:
            return None
        return fit.theta


def _fit_method_scaler(X: Floats, method: ScalingMethod, weights: Floats | None) -> Scaler:
    """Return the scaler that applies `method` to the columns of `X`, including the methods that the app lacks."""
    if method in ("none", "standard", "range"):
        return fit_scaler(X, method, weights=weights)
    standard = fit_scaler(X, weights=weights)
    if method == "sample":
        m = len(X) if weights is None else weights.sum()
        return Scaler(standard.centre, standard.scale * np.sqrt(m / (m - 1)))
    minima = X.min(axis=0)
    maxima = X.max(axis=0)
    if method == "max":
        return Scaler(np.zeros(X.shape[1]), np.where(maxima > 0, maxima, 1.0))
    return Scaler(minima if method == "min_max" else standard.centre, np.where(minima < maxima, maxima - minima, 1.0))


def _find_scaling_settings(problem: Problem, degree: int, method: ScalingMethod) -> dict[Setting[Any], Any]:
    """Return the settings under which the app applies `method` to the raw terms of `degree`, if there are any."""
    if method not in ("none", "standard", "range"):
        return {}
    rows = problem.train
    terms = build_terms(rows.inputs, problem.dataset.features, degree, method, rows.weights)
    return {} if terms.has_scaled_inputs else {ModelConfig.scaling: method}


def _build_raw_convention(problem: Problem, X: Floats, degree: int, method: ScalingMethod) -> Convention:
    """Return the convention that applies `method` to the raw terms `X` of `degree`, and starts from zeros."""
    description = _SCALING_DESCRIPTIONS[method]
    return Convention(
        problem,
        X,
        _fit_method_scaler(X, method, problem.train.weights),
        problem.model_config.l2,
        start=np.zeros(X.shape[1] + 1),
        scaling_description=description,
        differences=(description,),
        matching_settings=_find_scaling_settings(problem, degree, method),
    )


def _expand_raw_inputs(problem: Problem, factors: tuple[Term, ...]) -> Floats | None:
    """Return the terms `factors` of the unscaled inputs, or None if their squares would overflow."""
    X = expand_terms(problem.train.inputs, factors)
    return X if np.isfinite(np.square(X).sum()) else None


def _generate_other_scalings(problem: Problem) -> Iterator[Convention]:
    """Yield each scaling that differs from the app's, with a start at zeros."""
    rows = problem.train
    config = problem.model_config
    has_raw_terms = not problem.terms.has_scaled_inputs
    raw_terms = rows.X if has_raw_terms else _expand_raw_inputs(problem, problem.terms.factors)
    for method, description in _SCALING_DESCRIPTIONS.items():
        if raw_terms is not None and not (has_raw_terms and method == config.scaling):
            yield _build_raw_convention(problem, raw_terms, config.degree, method)
        if problem.terms.degree > 1 and method != "none":
            scaled_inputs = _fit_method_scaler(rows.inputs, method, rows.weights).apply(rows.inputs)
            X = expand_terms(scaled_inputs, problem.terms.factors)
            description_with_order = f"{description}, and then takes their powers and products"
            yield Convention(
                problem,
                X,
                fit_scaler(X, "none"),
                config.l2,
                start=np.zeros(X.shape[1] + 1),
                scaling_description=description_with_order,
                differences=(description_with_order,),
            )


def _start_from_zeros(convention: Convention, has_settings: bool) -> Convention:
    """Return `convention` with a start at zeros as one more difference from the app's run."""
    settings: SettingChanges = {**convention.matching_settings, OptimizerConfig.start: "zeros"} if has_settings else {}
    return replace(
        convention,
        start=np.zeros_like(convention.start),
        differences=(*convention.differences, "starts from zeros"),
        matching_settings=settings,
    )


def generate_conventions(training: TrainingResult) -> Iterator[Convention]:
    """Yield the convention of the app's run `training`, and then the others for the same terms and penalty."""
    problem = training.problem
    config = training.optimizer_config
    start = training.run.path[0]
    description = _SCALING_DESCRIPTIONS[problem.model_config.scaling]
    own_convention = Convention(problem, problem.train.X, problem.scaler, problem.model_config.l2, start, description)
    yield own_convention
    if start.any():
        yield _start_from_zeros(own_convention, has_settings=True)
    for convention in _generate_other_scalings(problem):
        if not start.any():
            yield convention
            continue
        if config.start == "typed":
            yield replace(convention, start=convention.scaler.to_scaled(problem.scaler.to_original(start)))
        yield _start_from_zeros(convention, has_settings=bool(convention.matching_settings))


def map_weight_counts_to_degrees(problem: Problem) -> dict[int, int]:
    """Return the polynomial degree that gives each possible number of weights. The app's own model comes first."""
    input_count = problem.train.inputs.shape[1]
    numeric_count = len(get_numeric_input_indices(problem.dataset.features))
    degrees = {problem.objective.n: problem.model_config.degree}
    for degree in range(1, limits.MAX_DEGREE + 1):
        if degree != problem.model_config.degree:
            degrees.setdefault(count_terms(input_count, numeric_count, degree), degree)
    return degrees


def _generate_models_of_degree(problem: Problem, degree: int) -> Iterator[Convention]:
    """Yield the models of `degree` that differ from the app's, unscaled and standardized."""
    config = problem.model_config
    rows = problem.train
    terms = build_terms(rows.inputs, problem.dataset.features, degree, "none", rows.weights)
    X = _expand_raw_inputs(problem, terms.factors)
    if X is None:
        return
    for l2 in [config.l2] if config.l2 else [_COMMON_L2, 0.0]:
        differences = []
        if degree != config.degree:
            differences.append(f"has the polynomial terms of degree {degree}")
        if l2 != config.l2:
            differences.append(f"has the L2 penalty λ = {l2:g}")
        if not differences:
            continue
        for method in ("none", "standard"):
            convention = _build_raw_convention(problem, X, degree, method)
            settings: SettingChanges = {ModelConfig.degree: degree, ModelConfig.l2: l2, **convention.matching_settings}
            yield replace(convention, l2=l2, differences=tuple(differences), matching_settings=settings)


def generate_other_models(problem: Problem) -> Iterator[Convention]:
    """Yield the models with another degree, or with the usual penalty, which the student may not have entered."""
    for weight_count, degree in map_weight_counts_to_degrees(problem).items():
        if weight_count <= _MAX_OTHER_MODEL_TERMS and weight_count * len(problem.train.y) <= _MAX_OTHER_MODEL_CELLS:
            with suppress(InputError):  # the data has values that are too extreme for this degree
                yield from _generate_models_of_degree(problem, degree)
