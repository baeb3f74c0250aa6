"""The chain of cached results from a source to a trained model: table, dataset, problem, training and model."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from logreg_lab.analysis.config import EvaluationConfig, PinnedModel
from logreg_lab.analysis.models import build_trained_model
from logreg_lab.animation.editable_points import select_fixed_ranges
from logreg_lab.animation.panels import sample_points
from logreg_lab.data.canvas import MISSING_CLASS_MESSAGE, has_both_classes, read_canvas_table
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.editing import replace_rows
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.data.source import Source
from logreg_lab.errors import InputError
from logreg_lab.export.pinned import resolve_pinned
from logreg_lab.plots.points import MAX_POINTS, PointSample
from logreg_lab.plots.style import AxisRange
from logreg_lab.readers.reader import read_table
from logreg_lab.readers.table import Table
from logreg_lab.report.inputs import ReportInputs
from logreg_lab.training.config import AUTOMATIC_SOLVER, ModelConfig, OptimizerConfig
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.problem import Problem, build_problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import train_model
from logreg_lab.ui.state.app_config import AppConfig
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.state.settings_reader import SettingsReader
from logreg_lab.ui.tasks.page_tasks import PageTasks

# The cache slot of data that is not in use yet. Data in use has its source's name as its slot.
PENDING_SLOT = object()
_UNEDITED_SLOT = object()  # of the data in use as it was before its edits

_READING_DESCRIPTION = "Reading the data"


@dataclass(frozen=True, eq=False)
class LoadedData:
    """A source that loads without an error, with its table and its dataset."""

    source: Source
    table: Table
    dataset: Dataset | None  # None for a blank canvas that lacks a class


@dataclass(frozen=True, eq=False)
class LoadAttempt:
    """The outcome of loading a source: a dataset or an error, and the table if the file could be read."""

    source: Source
    table: Table | None = None
    dataset: Dataset | None = None
    error: InputError | None = None


def _load_file_table(tasks: PageTasks, source: Source, slot: Hashable) -> Table:
    reader = read_canvas_table if source.is_canvas else read_table
    content = source.file.content
    return tasks.get_or_compute(reader, content, source.options, slot=slot, description=_READING_DESCRIPTION)


def load_table(tasks: PageTasks, source: Source, slot: Hashable) -> Table:
    """Return the table of `source`, with the user's edits. Raise `InputError` if the file cannot be read."""
    table = _load_file_table(tasks, source, slot)
    if source.rows is None:
        return table
    return tasks.get_or_compute(replace_rows, table, source.rows, slot=slot)


def load_data(tasks: PageTasks, source: Source, slot: Hashable) -> LoadedData:
    """Return the table and the dataset of `source`. Raise `InputError` if either cannot be built."""
    table = load_table(tasks, source, slot)
    if source.is_canvas and not has_both_classes(table):
        return LoadedData(source, table, None)
    column_config = source.column_config.resolve_columns(table)
    dataset = tasks.get_or_compute(build_dataset, table, column_config, slot=slot, description=_READING_DESCRIPTION)
    return LoadedData(source, table, dataset)


def try_load_pending(tasks: PageTasks, source: Source) -> LoadAttempt:
    """Load `source` as far as possible, without evicting the data in use from the cache."""
    table = None
    try:
        table = load_table(tasks, source, PENDING_SLOT)
        return LoadAttempt(source, table, load_data(tasks, source, PENDING_SLOT).dataset)
    except InputError as error:
        return LoadAttempt(source, table, error=error)


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The data in use, and the results that follow from it and from the settings.

    A result is computed when it is first read, so reading a property can wait for a task and raise `InputError`.
    """

    session: Session
    settings: SettingsReader
    tasks: PageTasks
    source: Source
    table: Table
    loaded_dataset: Dataset | None
    model_config: ModelConfig
    threshold: float
    is_firth_omitted: bool  # Firth's fit is selected, but the page does not support it
    partial_training: TrainingResult | None = None  # a snapshot that takes the place of the finished run

    @property
    def dataset(self) -> Dataset:
        """The dataset. Reading it raises `InputError` while the blank canvas lacks a class."""
        if self.loaded_dataset is None:
            raise InputError(MISSING_CLASS_MESSAGE)
        return self.loaded_dataset

    @property
    def file_table(self) -> Table:
        """The table without the user's edits."""
        return _load_file_table(self.tasks, self.source, self.session.source_name)

    @cached_property
    def load_attempt(self) -> LoadAttempt:
        """The data that the Data page shows: the pending change if there is one, or else the data in use."""
        if pending_change := self.session.pending_change:
            return try_load_pending(self.tasks, pending_change.source)
        if self.loaded_dataset is None:
            return LoadAttempt(self.source, self.table, error=InputError(MISSING_CLASS_MESSAGE))
        return LoadAttempt(self.source, self.table, self.loaded_dataset)

    @cached_property
    def problem(self) -> Problem:
        """The rows, terms and objective that `model_config` defines, with the exact optimum."""
        return self.tasks.get_or_compute(
            build_problem, self.dataset, self.model_config, description="Finding the exact optimum"
        )

    @cached_property
    def optimizer_config(self) -> OptimizerConfig:
        """The settings of gradient descent. Only typed starting weights make this wait for `problem`."""
        term_count = None
        initial_w = OptimizerConfig.initial_w
        if self.session.get_text(initial_w) and self.settings.is_applicable(initial_w):
            term_count = len(self.problem.terms.factors)
        config = self.settings.get_config(OptimizerConfig, term_count)
        return replace(config, solver=AUTOMATIC_SOLVER) if self.is_firth_omitted else config

    @cached_property
    def training(self) -> TrainingResult:
        """The run of the optimizer on `problem`."""
        if self.partial_training is not None:
            return self.partial_training
        return self.tasks.get_or_compute_iterative(
            train_model, self.problem, self.optimizer_config, description="Training"
        )

    @cached_property
    def model(self) -> FittedModel:
        """The model at the end of `training`."""
        return self.tasks.get_or_compute(build_trained_model, self.training, self.threshold)

    @property
    def pinned_model(self) -> PinnedModel | None:
        """The model pinned for this file, with its column choices as the user made them."""
        file_token, pinned_model = self.session.pinned
        return pinned_model if file_token is self.source.file.token else None

    @cached_property
    def evaluation_config(self) -> EvaluationConfig:
        """The settings of the Evaluate page, with the case typed on Predict and the pinned model."""
        pinned_model = None
        if self.pinned_model is not None:
            pinned_model = self.tasks.get_or_compute(
                resolve_pinned, self.table, self.pinned_model, self.source.column_config
            )
        typed_values = self.session.case
        columns = [feature.column for feature in self.dataset.features]
        case = tuple((column, typed_values[column]) for column in columns if column in typed_values)
        return replace(self.settings.get_config(EvaluationConfig), case=case, pinned=pinned_model)

    @cached_property
    def report_inputs(self) -> ReportInputs:
        """Everything that the report and the saved analysis are built from."""
        return ReportInputs(self.source, self.table, self.problem, self.evaluation_config, self.threshold)

    @cached_property
    def points(self) -> PointSample:
        """The training rows that the plots show: a sample, or all those of an edited table, which is small."""
        max_points = MAX_POINTS if self.source.rows is None else max(MAX_POINTS, len(self.dataset.y))
        return self.tasks.get_or_compute(_sample_training_points, self.problem, max_points, self._find_fixed_ranges())

    @cached_property
    def main_inputs(self) -> tuple[int, int]:
        """The indices of the two inputs that the plots use as their default axes."""
        return self.problem.ranges.select_plot_inputs(self.points.inputs, self.points.y, self.points.weights)

    def _find_fixed_ranges(self) -> dict[int, AxisRange]:
        """Return the axis ranges that edited data keeps from before its edits, by input index."""
        if self.source.unedited is None:
            self.session.task_cache.clear_slot(_UNEDITED_SLOT)
            return {}
        try:
            unedited = load_data(self.tasks, self.source.unedited, _UNEDITED_SLOT)
        except InputError:  # an edit on the Data page may have repaired the file
            return {}
        return select_fixed_ranges(self.dataset, unedited.dataset)


def _sample_training_points(problem: Problem, max_points: int, axis_ranges: dict[int, AxisRange]) -> PointSample:
    """Sample the training rows. With `problem` as the argument, the cache evicts the sample together with it."""
    return replace(sample_points(problem.train, max_points), axis_ranges=axis_ranges)


def build_pipeline(
    session: Session, settings: SettingsReader, tasks: PageTasks, data: LoadedData, supports_firth: bool
) -> Pipeline:
    """Return the pipeline for `data`. Unless `supports_firth`, the automatic solver replaces Firth's fit."""
    model_config = settings.get_config(ModelConfig).with_solver(settings.get_value(OptimizerConfig.solver))
    is_firth_omitted = model_config.firth and not supports_firth
    if is_firth_omitted:
        model_config = model_config.with_solver(AUTOMATIC_SOLVER)
    threshold = settings.get_config(AppConfig).threshold
    return Pipeline(
        session, settings, tasks, data.source, data.table, data.dataset, model_config, threshold, is_firth_omitted
    )
