"""Decides whether a student's numbers are correct, and which mistakes or conventions would explain them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from logreg_lab.lessons.code_check.conventions import generate_other_models, map_weight_counts_to_degrees
from logreg_lab.lessons.code_check.matching import list_readings
from logreg_lab.lessons.code_check.optimum_matching import match_other_models
from logreg_lab.lessons.code_check.printed_numbers import PrintedQuantities
from logreg_lab.lessons.code_check.result import OPTIMUM_VERDICTS, Diagnosis
from logreg_lab.lessons.code_check.simulation import SimulationPlan
from logreg_lab.lessons.code_check.stages import MIN_RELIABLE_DIGITS, CheckStages
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback, TrainingResult

type _Stage = Callable[[], Diagnosis | None]


def _diagnose_other_degree(printed: PrintedQuantities, problem: Problem, progress: ProgressCallback) -> Diagnosis:
    """Diagnose vectors whose length does not fit the terms of `problem`."""
    models = list(generate_other_models(problem))
    for verdict in OPTIMUM_VERDICTS:
        if diagnosis := match_other_models(verdict, printed, models, progress):
            return diagnosis
    for weight_count, degree in map_weight_counts_to_degrees(problem).items():
        if list_readings(printed, weight_count, default_iteration=0):
            return Diagnosis("other_degree", suggested_settings={ModelConfig.degree: degree})
    return Diagnosis("other_degree")  # w and the gradient have different lengths


@np.errstate(all="ignore")  # the printed numbers and the faulty loops' values can be infinite or NaN
def diagnose_numbers(
    printed: PrintedQuantities,
    training: TrainingResult,
    iteration: int | None = None,
    progress: ProgressCallback | None = None,
) -> Diagnosis:
    """Compare `printed` with correct and faulty programs that have the data and the learning rate of `training`.

    Numbers that were pasted without their iteration belong to `iteration`, which defaults to the last of `training`.
    A correct program that gives the same numbers takes precedence over a mistake.
    """
    progress = progress or (lambda *_: None)
    problem = training.problem
    config = training.optimizer_config
    last_iteration = config.iterations or training.run.iterations
    readings = list_readings(printed, problem.objective.n, last_iteration if iteration is None else iteration)
    if not readings:
        return _diagnose_other_degree(printed, problem, progress)

    printed_iterations = frozenset(group.iteration for group in readings[0])
    plan = SimulationPlan(training.run.learning_rate, printed_iterations, last_iteration, progress)
    stages = CheckStages(printed, readings, training, plan)
    if not any(np.isfinite(numbers.values).any() for numbers in printed.values()):
        return stages.find_own_run() or replace(stages.describe_closest_run(), verdict="not_finite")
    first_stages: list[_Stage]
    # Without the student's learning rate, a loop's numbers are less likely to be meant than the optimum.
    if config.learning_rate:
        first_stages = [stages.find_own_run, stages.find_optimum, stages.find_other_convention]
    else:
        first_stages = [
            stages.find_optimum,
            stages.find_own_run,
            stages.find_other_model,
            stages.find_near_optimum,
            stages.find_near_other_model,
            stages.find_other_convention,
        ]
    later_stages: list[_Stage] = [
        stages.find_other_iteration,
        partial(stages.find_coarse_iteration, MIN_RELIABLE_DIGITS - 1),
        stages.find_other_model,
        stages.find_mistake,
        stages.find_single_precision,
        stages.find_near_optimum,
        stages.find_near_other_model,
        stages.find_mistake_at_optimum,
        stages.find_coarse_iteration,
        stages.find_chaotic_run,
        stages.find_possible_mistake,
    ]
    for stage in dict.fromkeys(first_stages + later_stages):
        if diagnosis := stage():
            return diagnosis
    return stages.describe_closest_run()
