"""The contents of a parameters file, in memory."""

from dataclasses import dataclass, field
from typing import Any

from logreg_core.arrays import Floats
from logreg_lab.analysis.validity import PENALISED_REASON, UNCONVERGED_REASON
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.data.source import File
from logreg_lab.errors import InputError
from logreg_lab.export.analysis_config import AnalysisConfig
from logreg_lab.export.parameters.choices import restore_analysis_config
from logreg_lab.formatting import quote_text
from logreg_lab.training.fitted_model import FittedModel


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A fitted model, with the record of how it was trained and from which data file."""

    model: FittedModel
    standard_errors: Floats | None  # in the order of theta
    training_record: dict[str, Any]  # the file's `training` object
    source: dict[str, Any] | None  # the file's `source` object; None if the data file was not recorded
    other_columns: tuple[ColumnSchema, ...]  # the columns that are not features
    saved_config: Any  # the file's `choices` object. Prediction does not need it, so it is validated only when used
    statistics: dict[str, Any] = field(default_factory=dict)  # the keys that `--statistics` and `--folds` add

    @property
    def convergence_warning(self) -> str:
        """A warning that the run did not converge, or an empty string if it did."""
        status = self.training_record["verdict"]
        return "" if status == "converged" else f"These parameters come from a run that was {status}."

    @property
    def no_intervals_reason(self) -> str:
        """The reason why predictions have no confidence intervals, or an empty string if they have them."""
        if self.model.covariance_factor is not None:
            return ""
        if self.training_record.get("l2") or self.training_record.get("l1"):
            return PENALISED_REASON
        if self.convergence_warning:
            return UNCONVERGED_REASON
        return "The parameters file has no covariance. Fit the model again to add it."

    def check_has_intervals(self) -> None:
        """Raise `InputError`, with the reason, if predictions have no confidence intervals."""
        if self.no_intervals_reason:
            raise InputError(f"This model has no intervals. {self.no_intervals_reason}")

    def is_fitted_to(self, file: File) -> bool:
        """Return whether `file` has the same content as the data file that the model was fitted to."""
        return self.source is not None and self.source.get("sha256") == file.sha256

    def describe_differences(self, file: File) -> list[str]:
        """Return the reasons why repeating the analysis on `file` may give a different model."""
        if not self.source:
            return []
        differences = []
        if not self.is_fitted_to(file):
            differences.append(
                f"It is fitted anew to {quote_text(file.name)}, which is not the file that it came from."
            )
        if self.source.get("edited"):
            differences.append("Rows that were edited in the app are not part of a saved analysis.")
        return differences

    def build_analysis_config(self, file: File) -> AnalysisConfig:
        """Return the configuration that repeats the analysis on `file`. Raise `InputError` if `choices` is invalid."""
        grouping = self.training_record.get("grouping", {})
        return restore_analysis_config(self.saved_config, self.model, grouping, is_same_file=self.is_fitted_to(file))
