"""The course: its lessons in order, and the data that each is built from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Protocol

from logreg_lab.analysis.models import build_trained_model
from logreg_lab.animation.panels import sample_points
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.samples import SAMPLES
from logreg_lab.errors import InputError
from logreg_lab.lessons import (
    cost,
    feature_scaling,
    odds,
    one_step,
    overfitting,
    sigmoid_curve,
    squared_error,
    straight_line,
    threshold,
    vectorization,
)
from logreg_lab.lessons.content import LessonContent, encode_lesson, ignore_float_errors
from logreg_lab.lessons.single_feature import SingleFeatureData, build_single_feature_data
from logreg_lab.lessons.worked_step import build_plain_descent_config
from logreg_lab.plots.points import PointSample
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import train_model


class LessonInputs(Protocol):
    """What lessons are built from. A lesson reads only what it needs, so the properties may be computed lazily."""

    @property
    def dataset(self) -> Dataset: ...
    @property
    def problem(self) -> Problem: ...
    @property
    def optimizer_config(self) -> OptimizerConfig: ...
    @property
    def model(self) -> FittedModel: ...
    @property
    def threshold(self) -> float: ...
    @property
    def points(self) -> PointSample: ...
    @property
    def main_inputs(self) -> tuple[int, int]: ...


@dataclass(frozen=True, eq=False)
class TrainingInputs:
    """The `LessonInputs` of a finished run, for a caller that has no pipeline of cached results."""

    training: TrainingResult
    threshold: float = 0.5

    @property
    def dataset(self) -> Dataset:
        """All the rows."""
        return self.problem.dataset

    @property
    def problem(self) -> Problem:
        """The problem that the run solves."""
        return self.training.problem

    @property
    def optimizer_config(self) -> OptimizerConfig:
        """The settings of the run."""
        return self.training.optimizer_config

    @cached_property
    def model(self) -> FittedModel:
        """The model at the end of the run."""
        return build_trained_model(self.training, self.threshold)

    @cached_property
    def points(self) -> PointSample:
        """The sample of the training rows that the plots show."""
        return sample_points(self.problem.train)

    @cached_property
    def main_inputs(self) -> tuple[int, int]:
        """The indices of the two inputs that the plots use as their axes."""
        return self.problem.ranges.select_plot_inputs(self.points.inputs, self.points.y, self.points.weights)


@dataclass(frozen=True, eq=False)
class Lesson:
    """One lesson. Its content is `build(*select_arguments(inputs))`, so those arguments can be a cache key."""

    title: str
    build: Callable[..., LessonContent]
    select_arguments: Callable[[LessonInputs], tuple[Any, ...]]
    sample: str = next(iter(SAMPLES))  # the sample to offer if the data cannot demonstrate the lesson
    uses_training_settings: bool = False


def _build_for_input(
    build: Callable[[SingleFeatureData], LessonContent], dataset: Dataset, index: int
) -> LessonContent:
    return build(build_single_feature_data(dataset, index))


def _define_single_feature_lesson(title: str, build: Callable[[SingleFeatureData], LessonContent]) -> Lesson:
    return Lesson(title, partial(_build_for_input, build), lambda inputs: (inputs.dataset, inputs.main_inputs[0]))


def _build_first_step(problem: Problem, optimizer_config: OptimizerConfig, *arguments: Any) -> LessonContent:
    config = build_plain_descent_config(problem.model_config, optimizer_config, iterations=1)
    return one_step.build_lesson(train_model(problem, config), 0, *arguments)


THRESHOLD_LESSON = Lesson(
    "4. The boundary",
    threshold.build_lesson,
    lambda inputs: (inputs.model, inputs.problem.train, inputs.points, inputs.main_inputs),
    uses_training_settings=True,
)
ONE_STEP_LESSON = Lesson(
    "7. One step, worked",
    _build_first_step,
    lambda inputs: (inputs.problem, inputs.optimizer_config, inputs.points, inputs.main_inputs, inputs.threshold),
    uses_training_settings=True,
)
VECTORIZATION_LESSON = Lesson("9. From loops to vectors", vectorization.build_lesson, lambda inputs: (inputs.dataset,))
OVERFITTING_LESSON = Lesson(
    "10. Overfitting",
    overfitting.build_lesson,
    lambda inputs: (inputs.dataset, inputs.main_inputs),
    sample=overfitting.RECOMMENDED_SAMPLE,
)
LESSONS = (
    _define_single_feature_lesson("1. Why not a line?", straight_line.build_lesson),
    _define_single_feature_lesson("2. The sigmoid", sigmoid_curve.build_lesson),
    _define_single_feature_lesson("3. Reading the output", odds.build_lesson),
    THRESHOLD_LESSON,
    _define_single_feature_lesson("5. The cost", cost.build_lesson),
    _define_single_feature_lesson("6. Why not squared error?", squared_error.build_lesson),
    ONE_STEP_LESSON,
    _define_single_feature_lesson("8. Feature scaling", feature_scaling.build_lesson),
    VECTORIZATION_LESSON,
    OVERFITTING_LESSON,
)


@ignore_float_errors
def build_encoded_lesson(build: Callable[..., LessonContent], *arguments: Any) -> tuple[LessonContent, str]:
    """Return the content `build(*arguments)`, without the arrays that the board shows, and the board's payload.

    Raise `InputError` if the lesson cannot use the data.
    """
    try:
        content = build(*arguments)
    except InputError as error:
        raise InputError(f"This lesson cannot use the current data. {error}") from error
    return replace(content, panels=(), readouts={}, commentary=""), encode_lesson(content)
