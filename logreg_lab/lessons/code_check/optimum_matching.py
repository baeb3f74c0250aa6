"""Compares a student's printed numbers with the exact optimum of one or more models."""

from collections.abc import Sequence

from logreg_lab.lessons.code_check.conventions import Convention
from logreg_lab.lessons.code_check.matching import (
    PLAIN_FORMATS,
    PRINT_FORMATS,
    Reading,
    find_explanations,
    list_readings,
    select_simplest,
)
from logreg_lab.lessons.code_check.printed_numbers import PrintedQuantities
from logreg_lab.lessons.code_check.result import (
    NEAR_OPTIMUM_EXCESS_COST,
    OPTIMUM_EXCESS_COST,
    Diagnosis,
    OptimumVerdict,
    build_diagnosis,
)
from logreg_lab.lessons.code_check.snapshots import take_optimum_snapshot
from logreg_lab.training.result import ProgressCallback

# With fewer, the optimum of some other degree or penalty is likely to have the same cost.
_MIN_OTHER_MODEL_DIGITS = 3


def match_optimum(
    verdict: OptimumVerdict, convention: Convention, readings: list[Reading], seeks_mistakes: bool = False
) -> Diagnosis | None:
    """Compare `readings` with the optimum of `convention`. With `seeks_mistakes`, the verdict may be "mistake"."""
    excess_cost = OPTIMUM_EXCESS_COST if verdict == "optimum" else NEAR_OPTIMUM_EXCESS_COST
    if not readings or not (optimum := take_optimum_snapshot(convention, excess_cost)):
        return None
    print_formats = PLAIN_FORMATS if seeks_mistakes else PRINT_FORMATS
    found = find_explanations(readings, lambda _: optimum, print_formats, offsets=[0], seeks_mistakes=seeks_mistakes)
    if not (explanations := select_simplest(found)):
        return None
    explanation = explanations[0]
    return build_diagnosis("mistake" if explanation.causes else verdict, explanation, lambda _: optimum, explanation)


def match_other_models(
    verdict: OptimumVerdict, printed: PrintedQuantities, models: Sequence[Convention], progress: ProgressCallback
) -> Diagnosis | None:
    """Compare `printed` with the optimum of each of `models`, whose numbers of weights differ."""
    # An accuracy, a bias or a gradient of zero does not identify a model.
    if (
        sum(printed[quantity].digit_count for quantity in printed if quantity in ("cost", "w"))
        < _MIN_OTHER_MODEL_DIGITS
    ):
        return None
    for index, model in enumerate(models):
        progress(index, len(models))
        if diagnosis := match_optimum(verdict, model, list_readings(printed, model.X.shape[1], default_iteration=0)):
            return diagnosis
    return None
