"""The data sets that a site shows, and the run with which the app opens each."""

from dataclasses import dataclass, replace
from functools import cached_property

from logreg_core.scaling import Scaling
from logreg_lab.config.setting import apply_changes, list_settings
from logreg_lab.data.config import TextPairs
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.data.samples import SAMPLES, Sample
from logreg_lab.data.source import File, Source
from logreg_lab.formatting import truncate_text
from logreg_lab.readers.reader import read_table
from logreg_lab.readers.text import normalize_text
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.training.result import TrainingResult
from logreg_lab.training.trainer import train_model


@dataclass(frozen=True, eq=False)
class SiteData:
    """A sample, or the user's own table."""

    source: Source
    dataset: Dataset
    is_sample: bool = False

    @property
    def title(self) -> str:
        """The name to display."""
        return truncate_text(self.source.title)

    @cached_property
    def published_source(self) -> Source:
        """`source` without the column choices that quote a cell of a dropped row or of a column that is left out."""
        schemas = (*self.dataset.features, *self.dataset.other_columns)
        used_names = {
            normalize_text(name)
            for schema in schemas
            if not schema.exclusion_reason
            for name in (schema.column, schema.original_name)
            if name
        }

        def filter_pairs(pairs: TextPairs) -> TextPairs:
            return tuple((name, value) for name, value in pairs if normalize_text(name) in used_names)

        config = self.source.column_config
        published_config = replace(
            config,
            drop=(),
            missing=filter_pairs(config.missing),
            zero=filter_pairs(config.zero),
            reference=filter_pairs(config.reference),
        )
        return replace(self.source, column_config=published_config)

    @property
    def sample(self) -> Sample | None:
        """The sample, or None for the user's own table."""
        return SAMPLES[self.source.file.name] if self.is_sample else None

    @property
    def credit(self) -> str:
        """The attribution that the data's license requires, or an empty string."""
        return self.sample.credit if self.sample else ""


def load_sample(name: str) -> SiteData:
    """Return the sample called `name`."""
    source = Source(File(name, SAMPLES[name].content()))
    dataset = build_dataset(read_table(source.file.content, source.options), source.column_config)
    return SiteData(source, dataset, is_sample=True)


def is_unchanged_sample(source: Source) -> bool:
    """Return whether `source` is a sample with its own rows and columns."""
    sample = SAMPLES.get(source.file.name)
    return sample is not None and source == Source(source.file) and source.file.content == sample.content()


def train_default_run(data: SiteData, scaling: Scaling = ModelConfig.scaling.default) -> TrainingResult:
    """Return the run that the app shows for `data` if no setting other than `scaling` is changed."""
    app_defaults = {setting: setting.app_default for setting in list_settings(OptimizerConfig) if setting.app_default}
    problem = build_problem(data.dataset, ModelConfig(scaling=scaling))
    return train_model(problem, apply_changes(OptimizerConfig(), app_defaults))
