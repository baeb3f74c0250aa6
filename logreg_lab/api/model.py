"""The model of the Python API, and `load_model`."""

import warnings
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from logreg_core.arrays import Floats
from logreg_core.model import is_positive
from logreg_lab.api.class_values import ClassValues, restore_class_values, select_class_values
from logreg_lab.api.data_input import Data, FilePath, check_data, to_path
from logreg_lab.api.files import write_file
from logreg_lab.api.keywords import describe_errors_with_keywords, parse_keywords
from logreg_lab.config.setting import apply_changes
from logreg_lab.data.source import File
from logreg_lab.export import parameters
from logreg_lab.export.prediction.output import PREDICTION_COLUMN, build_prediction_columns, summarize_scores
from logreg_lab.export.prediction.reader import read_feature_columns, read_scoring_table
from logreg_lab.export.prediction.scores import RowScores, score_rows
from logreg_lab.readers.data_frame import read_data_frame
from logreg_lab.readers.options import ReadOptions
from logreg_lab.readers.table import Table

# Fitting and scoring need neither of these modules.
lazy from logreg_lab.analysis.inference import InferenceResult
lazy from logreg_lab.api.summary import build_summary, format_as_html, format_as_text


class Model:
    """A fitted logistic regression, from `fit_model` or `load_model`.

    The methods that score rows take a DataFrame or the path of a file, and find the features by name. Their keywords
    are the reading options of `logreg-lab predict`, such as `sheet`, `decimal` and `rename`.

    Attributes:
        notes: What `logreg-lab fit` prints: how the data was read, which rows and columns were left out, and how
            the fit ended. For a loaded model, only a warning that its run did not converge.
    """

    def __init__(
        self,
        saved_model: parameters.SavedModel,
        notes: Sequence[str],
        class_values: ClassValues | None = None,
        profile_inference: InferenceResult | None = None,
    ) -> None:
        self.notes = list(notes)
        self._saved_model = saved_model
        self._fitted_model = saved_model.model
        self._class_values = restore_class_values(saved_model) if class_values is None else class_values
        self._profile_inference = profile_inference  # of Firth's fit, which the parameters file does not hold

    @property
    def features(self) -> list[str]:
        """The names of the columns that the model predicts from."""
        return [feature.column for feature in self._fitted_model.features]

    @property
    def classes(self) -> list[Any]:
        """The negative and the positive class, in the order of the columns of `predict_proba`."""
        return self._class_values.tolist()

    @property
    def statistics(self) -> dict[str, Any]:
        """The entries of the parameters file that `statistics=True` and `folds` add. It is empty without them."""
        return self._saved_model.statistics

    def predict_proba(self, data: Data, **read_options: Any) -> Floats:
        """Return each row's probabilities, of shape (m, 2): the negative class, then the positive class.

        Both are NaN for a row that cannot be scored. `predict_table` gives the reason.
        """
        _, scores = self._score_data("predict_proba", data, read_options)
        probabilities = scores.compute_probabilities()
        return np.column_stack([1 - probabilities, probabilities])

    def predict(self, data: Data, **read_options: Any) -> pd.Series[Any]:
        """Return each row's class at the model's threshold, as the label's own values, with the index of `data`.

        A row that cannot be scored is missing. If there is one, integers and booleans take their nullable dtype.
        """
        _, scores = self._score_data("predict", data, read_options)
        return _apply_index(self._classify_rows(scores), data)

    def predict_table(self, data: Data, *, intervals: bool = False, **read_options: Any) -> pd.DataFrame:
        """Return the columns that `logreg-lab predict` adds, with the index of `data`.

        They are `probability`, `prediction` and `not_scored_because`. With `intervals`, the ends of each probability's
        95% interval are in `probability_low` and `probability_high`. The result's `attrs["notes"]` has the summary
        that the command prints.
        """
        if intervals:
            self._saved_model.check_has_intervals()
        table, scores = self._score_data("predict_table", data, read_options, ["intervals"])
        columns = build_prediction_columns(self._fitted_model, scores, intervals)
        result = pd.DataFrame({name: cells.to_pandas() for name, cells in columns.items()})
        result[PREDICTION_COLUMN] = self._classify_rows(scores)
        result.attrs["notes"] = summarize_scores(self._fitted_model, table, scores)
        return _apply_index(result, data)

    def summary(self) -> pd.DataFrame:
        """Return a row for each term and a last one for the intercept, indexed by name, in the data's own units.

        The columns are `coefficient`, `standard_error`, `p_value`, `odds_ratio`, and the ends of the odds ratio's 95%
        interval, `odds_ratio_low` and `odds_ratio_high`. A statistic that is not valid for the model is NaN.
        """
        return self._summary.copy()

    def save(self, path: FilePath) -> None:
        """Write the parameters file, which `load_model`, the app and the CLI all read."""
        write_file(parameters.serialize_parameters(self._saved_model), to_path(path))

    def __repr__(self) -> str:
        return format_as_text(self._saved_model, self._summary)

    def _repr_html_(self) -> str:
        return format_as_html(self._saved_model, self._summary)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return build_summary(self._saved_model, self._profile_inference)

    def _score_data(
        self, method_name: str, data: Data, read_options: dict[str, Any], other_names: Sequence[str] = ()
    ) -> tuple[Table, RowScores]:
        settings = parse_keywords(method_name, read_options, [ReadOptions], other_names)
        check_data(data, settings)
        options, features = apply_changes(ReadOptions(), settings), self._fitted_model.features
        with describe_errors_with_keywords(settings):
            if isinstance(data, pd.DataFrame):
                table = read_feature_columns(features, partial(read_data_frame, data), options)
            else:
                table = read_scoring_table(features, File.read(to_path(data)).content, options)
            return table, score_rows(self._fitted_model, table)

    def _classify_rows(self, scores: RowScores) -> pd.Series[Any]:
        is_predicted_positive = is_positive(scores.compute_probabilities(), self._fitted_model.threshold)
        predictions = select_class_values(self._class_values, is_predicted_positive, scores.is_scored)
        return predictions.rename(self._fitted_model.label.column)


def load_model(path: FilePath) -> Model:
    """Return the model in the parameters file at `path`, which may have any released format.

    Raises:
        InputError: The file is not a parameters file, or it is damaged.

    Warns:
        RuntimeWarning: The parameters come from a run that did not converge.
    """
    saved_model = read_saved_model(path)
    if warning := saved_model.convergence_warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return Model(saved_model, [warning] if warning else [])


def read_saved_model(source: Model | FilePath) -> parameters.SavedModel:
    """Return the contents of the parameters file of a model, or of the one at a path."""
    if isinstance(source, Model):
        return parameters.parse_parameters(parameters.serialize_parameters(source._saved_model))
    return parameters.parse_parameters(File.read(to_path(source)).content)


def _apply_index[Result: (pd.Series[Any], pd.DataFrame)](result: Result, data: Data) -> Result:
    """Give `result` the index of `data`, if that is a DataFrame."""
    if isinstance(data, pd.DataFrame):
        result.index = data.index
    return result
