"""Each feature's odds ratios on the training rows: crude, from that feature alone, and adjusted, from the model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from logreg_core import CollinearityError, SeparationError
from logreg_core.arrays import Bools, Floats
from logreg_core.polynomial import Term
from logreg_lab.analysis.amounts import select_default_amount
from logreg_lab.analysis.contrasts import ContrastModel, LogOddsRatio, fit_crude_model
from logreg_lab.analysis.effects import MAX_PARTNER_VALUES, FeatureEffect, compute_effects, find_term_dependencies
from logreg_lab.analysis.inference import InferenceResult
from logreg_lab.analysis.progress import collect_with_progress
from logreg_lab.analysis.validity import NUMERICAL_FAILURE_REASON
from logreg_lab.data.schema import ColumnSchema, get_input_indices
from logreg_lab.errors import InputError
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback
from logreg_lab.training.split import DataSplit
from logreg_lab.training.term_features import TermFeatures

# "groups" compares the levels of a category, or the values of a two-valued number. "line" gives a ratio per amount.
# "curve" is a number with powers, whose typical values are compared.
type Shape = Literal["groups", "line", "curve"]

_SEPARATED_REASON = "On its own it separates the classes, so its odds ratio would be 0 or infinite."
_COLLINEAR_REASON = "It has too few distinct values for its powers."


class CaseCounts(NamedTuple):
    """The number of positive cases, and of all cases. Sampling weights are ignored."""

    events: int
    total: int


@dataclass(frozen=True)
class Comparison:
    """One row of the table: a value of a feature against its reference, or an increase of the feature."""

    label: str  # of the value, or "" for an increase
    counts: CaseCounts | None = None
    is_reference: bool = False
    crude: LogOddsRatio | None = None
    adjusted: LogOddsRatio | None = None
    input_name: str = ""  # of the one input that differs from the reference, if there is a ratio per amount of it
    partner_label: str = ""  # the value of the interacting feature at which `adjusted` holds


@dataclass(frozen=True)
class FeatureOddsRatios:
    """The comparisons of one feature."""

    feature: ColumnSchema
    shape: Shape
    amount: float  # the increase in the input that a "line" or "groups" comparison is for
    comparisons: tuple[Comparison, ...]
    partners: tuple[str, ...]  # the features that it interacts with
    is_collinear: bool  # whether it is part of a linear dependency, from which the model dropped a term
    no_crude_reason: str  # why its crude fit failed, or ""

    @property
    def is_scalable(self) -> bool:
        """Whether the feature is a number without powers, so that it has a ratio for any amount."""
        return not self.feature.levels and self.shape != "curve"

    @property
    def display_factor(self) -> float:
        """The factor from the input's units to those of the feature's cells, in which users read and type amounts."""
        return 100 if self.feature.percent else 1

    def with_amount(self, amount: float) -> FeatureOddsRatios:
        """Return the odds ratios of a scalable feature as a "line", for an increase of `amount` in its input."""
        factor = amount / self.amount
        counts = [row.counts for row in self.comparisons if row.counts]
        total = CaseCounts(sum(count.events for count in counts), sum(count.total for count in counts))
        comparisons = tuple(
            replace(
                row,
                label="",
                counts=row.counts and total,
                crude=row.crude and row.crude.scale(factor),
                adjusted=row.adjusted and row.adjusted.scale(factor),
            )
            for row in self.comparisons
            if not row.is_reference
        )
        return replace(self, shape="line", amount=amount, comparisons=comparisons)


def compute_odds_ratios(
    problem: Problem, inference: InferenceResult, include_refits: bool = True, progress: ProgressCallback | None = None
) -> list[FeatureOddsRatios]:
    """Return the odds ratios of each feature that varies, per default amounts. The crude ones need `include_refits`."""
    model = ContrastModel.from_problem(problem, inference)
    effects = {effect.feature.column: effect for effect in compute_effects(problem)}
    term_features = TermFeatures.from_terms(problem.dataset.features, problem.terms.factors)
    input_indices = get_input_indices(problem.dataset.features)
    dependencies = find_term_dependencies(problem)

    def compare_feature(column: str) -> FeatureOddsRatios:
        effect = effects[column]
        design = _build_design(problem, effect, input_indices[column])
        involved = (other for group in term_features.groups if column in group for other in group)
        partners = tuple(dict.fromkeys(other for other in involved if other != column))
        crude_model, no_crude_reason = None, ""
        if is_adjusted_crude(problem):
            crude_model = model
        elif include_refits:
            crude_model, no_crude_reason = _try_crude_fit(problem, design)
        comparisons = _list_comparisons(problem, design, crude_model, None if partners else model, dependencies)
        if len(partners) == 1 and (partner := effects.get(partners[0])):
            comparisons += _list_conditional_comparisons(design, model, partner, input_indices[partners[0]])
        result = FeatureOddsRatios(
            effect.feature,
            design.shape,
            design.step,
            tuple(comparisons),
            partners,
            effect.is_collinear,
            no_crude_reason,
        )
        if design.shape != "line":
            return result
        return result.with_amount(select_default_amount(problem.train, design.inputs.start))

    return collect_with_progress(map(compare_feature, effects), len(effects), progress)


def apply_amounts(odds_ratios: list[FeatureOddsRatios], amounts: Mapping[str, float]) -> list[FeatureOddsRatios]:
    """Return `odds_ratios` per the `amounts`, by column, in the units of the cells. Only scalable features change."""
    return [
        ratios.with_amount(amounts[ratios.feature.column] / ratios.display_factor)
        if ratios.is_scalable and ratios.feature.column in amounts
        else ratios
        for ratios in odds_ratios
    ]


def is_adjusted_crude(problem: Problem) -> bool:
    """Return whether the model is its own crude model, because it has one feature and no L1 or L2 penalty."""
    return len(problem.dataset.features) == 1 and not problem.model_config.is_penalized


class _Design(NamedTuple):
    """The values of one feature to compare."""

    effect: FeatureEffect
    inputs: range
    shape: Shape
    labels: list[str]
    rows: Floats  # shape (values, all inputs), with the other features at their means
    counts: list[CaseCounts | None]
    reference_index: int
    crude_factors: tuple[Term, ...]

    @property
    def step(self) -> float:
        """The largest difference between the values in any input."""
        return float(np.ptp(self.rows[:, self.inputs], axis=0).max())

    def get_input_index(self, value_index: int) -> int:
        """Return the input that represents the value at `value_index`, which is not a category's first level."""
        return self.inputs.start + int(self.rows[value_index, self.inputs].argmax())


def _build_design(problem: Problem, effect: FeatureEffect, inputs: range) -> _Design:
    """Choose the shape of a feature with the given `inputs`, its values to compare, and the terms of its crude fit."""
    train, terms, first = problem.train, problem.terms, inputs.start
    values, labels = effect.typical_values.inputs, effect.typical_values.labels
    columns = train.inputs[:, first : inputs.stop]
    total = count_cases(train)
    counts: list[CaseCounts | None] = []
    if effect.feature.levels:
        # The first level has no input. Any other has one, which is 1 in its rows.
        masks = (columns[:, value.argmax()] == 1 if value.any() else ~columns.any(axis=1) for value in values)
        counts += [count_cases(train, mask) for mask in masks]
    elif effect.grid is None:
        counts += [count_cases(train, columns[:, 0] == value) for (value,) in values]

    shape: Shape
    reference_index = 0
    factors: tuple[Term, ...] = ((first,),)
    powers = tuple(term for term in terms.factors if len(term) > 1 and set(term) == {first})
    if effect.feature.levels:
        shape = "groups"
        level_terms = [(first + int(value.argmax()),) if value.any() else () for value in values]
        if level_terms[0]:  # the first level has no training rows, so the model dropped another level's term
            termless = (index for index, term in enumerate(level_terms) if term not in terms.factors)
            reference_index = max(termless, default=0)
        factors = tuple(term for index, term in enumerate(level_terms) if index != reference_index)
    elif sum(count.total for count in counts if count) == total.total:  # `effect.grid` was chosen from a sample
        shape = "groups"
    elif powers:
        shape, reference_index, factors = "curve", (len(values) - 1) // 2, (*factors, *powers)
        counts = [None] * len(values)
    else:
        # These two values differ by 1 after scaling, with no rounding error however far the data is from 0.
        values = terms.scaler.centre[first] + np.array([[0.0], [terms.scaler.scale[first]]])
        shape, labels, counts = "line", ["", ""], [None, total]
    rows = np.tile(problem.ranges.mean, (len(values), 1))
    rows[:, inputs] = values
    return _Design(effect, inputs, shape, labels, rows, counts, reference_index, factors)


def count_cases(train: DataSplit, is_selected: Bools | slice = slice(None)) -> CaseCounts:
    """Return the events and the cases in the selected rows of `train`, by default all of them."""
    y, counts = train.y[is_selected], train.frequency_weights
    if counts is None:
        return CaseCounts(int(np.count_nonzero(y)), len(y))
    return CaseCounts(round(counts[is_selected] @ y), round(counts[is_selected].sum()))


def _try_crude_fit(problem: Problem, design: _Design) -> tuple[ContrastModel | None, str]:
    """Return the crude model of `design`, or else the reason why it has none."""
    try:
        return fit_crude_model(problem, design.inputs, design.crude_factors), ""
    except SeparationError:
        return None, _SEPARATED_REASON
    except CollinearityError:
        return None, _COLLINEAR_REASON
    except InputError:
        return None, NUMERICAL_FAILURE_REASON


def _list_comparisons(
    problem: Problem,
    design: _Design,
    crude_model: ContrastModel | None,
    adjusted_model: ContrastModel | None,
    dependencies: Mapping[Term, set[Term]],
) -> list[Comparison]:
    """Compare each value with the reference under the models that are given.

    A dropped term has no adjusted ratio. Nor does a level that a dropped level of the same category depends on, because
    its weight compares it with the dropped level and not with the reference.
    """
    determined_terms = set(problem.terms.factors)
    if design.effect.feature.levels:
        determined_terms.difference_update(*(dependencies.get(term, ()) for term in design.crude_factors))
    reference_row = design.rows[design.reference_index]
    comparisons = []
    for index, (label, row, counts) in enumerate(zip(design.labels, design.rows, design.counts, strict=True)):
        if index == design.reference_index:
            if design.shape != "line":
                comparisons.append(Comparison(label, counts, is_reference=True))
            continue
        input_index = design.get_input_index(index)
        crude = crude_model.compare_rows(row, reference_row) if crude_model else None
        adjusted = None
        if adjusted_model and (input_index,) in determined_terms:
            adjusted = adjusted_model.compare_rows(row, reference_row)
        input_name = "" if design.shape == "curve" else problem.terms.input_names[input_index]
        comparisons.append(Comparison(label, counts, crude=crude, adjusted=adjusted, input_name=input_name))
    return comparisons


def _list_conditional_comparisons(
    design: _Design, model: ContrastModel, partner: FeatureEffect, partner_inputs: range
) -> list[Comparison]:
    """Compare the values at each typical value of the one feature that they interact with.

    There are no comparisons if `partner` has many levels, or if the training rows do not determine all of them.
    """
    values = partner.typical_values
    is_undetermined = any(effect.is_collinear or effect.unsupported for effect in (design.effect, partner))
    if is_undetermined or len(values.labels) > MAX_PARTNER_VALUES:
        return []
    comparisons = []
    for partner_label, partner_value in zip(values.labels, values.inputs, strict=True):
        rows = design.rows.copy()
        rows[:, partner_inputs] = partner_value
        comparisons += [
            Comparison(
                label, adjusted=model.compare_rows(row, rows[design.reference_index]), partner_label=partner_label
            )
            for index, (label, row) in enumerate(zip(design.labels, rows, strict=True))
            if index != design.reference_index
        ]
    return comparisons
