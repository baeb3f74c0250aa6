"""`fit_model`, which runs the pipeline of `logreg-lab fit` on a DataFrame or a file."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from logreg_lab.api.class_values import ClassValues, find_class_values, serialize_class_values
from logreg_lab.api.data_input import Data, FilePath, check_data, to_path
from logreg_lab.api.files import check_fit_paths
from logreg_lab.api.keywords import build_keyword_syntax, describe_errors_with_keywords, parse_keywords
from logreg_lab.api.model import Model, read_saved_model
from logreg_lab.api.pipeline import FitResult, run_fit_pipeline
from logreg_lab.api.request import FitRequest
from logreg_lab.data.import_summary import describe_dropped_rows, describe_dropped_terms, describe_excluded_columns
from logreg_lab.data.inference.roles import BY_CHOICE
from logreg_lab.data.source import File
from logreg_lab.errors import InputError
from logreg_lab.export.analysis_config import CONFIG_CLASSES
from logreg_lab.readers.data_frame import DATA_FRAME_NAME, read_data_frame
from logreg_lab.training.problem import Problem

# Only Firth's fit needs this module.
lazy from logreg_lab.analysis.inference import InferenceResult, compute_inference, is_inference_fast

_LOGGER = logging.getLogger(__name__)
_OWN_KEYWORDS = ("like", "statistics", "report", "table", "output")


def fit_model(
    data: Data,
    *,
    like: Model | FilePath | None = None,
    statistics: bool = False,
    report: FilePath | None = None,
    table: FilePath | None = None,
    output: FilePath | None = None,
    **options: Any,
) -> Model:
    """Fit a logistic regression, as `logreg-lab fit` does.

    Rows that are dropped and columns that are left out are logged as warnings. `Model.notes` has the whole summary.

    Args:
        data: A DataFrame, whose dtypes are its columns' types, or the path of any file that the app reads.
        like: A model or a parameters file to take every choice from. `options` override it.
        statistics: Whether to add tests, intervals and measures of fit to `Model.statistics` and the saved file.
        report: Where to write the HTML report. `data` must then be a path.
        table: Where to write the crude and adjusted odds ratios with a methods paragraph, as .docx, .tex or .md.
        output: Where to save the parameters file.
        **options: The other flags of `logreg-lab fit`, with underscores for hyphens. A repeatable flag takes one
            value or a list, and a flag with two arguments takes a dict or a list of pairs. For example:
            `label="diagnosis"`, `positive="malignant"`, `features=["size", "age"]`, `missing={"age": [998, 999]}`,
            `reference={"clinic": "west"}`, `per={"age": 10}`, `impute=True`, `l2=1.0`, `solver="firth"`, `folds=5`.

    Raises:
        AmbiguousInputError: `data` has several readings. The message gives the keywords that select each one.
        InputError: `data` cannot be fitted, for example because its classes are separated.
        TypeError: A keyword is unknown, or its value has the wrong type.
        ValueError: A keyword's value is out of range.

    Warns:
        RuntimeWarning: A run of an iterative solver did not converge.
    """
    settings = parse_keywords("fit_model", options, CONFIG_CLASSES, _OWN_KEYWORDS)
    check_data(data, settings)
    data_path, like_path, output_path, report_path, table_path = (
        None if value is None or isinstance(value, pd.DataFrame | Model) else to_path(value)
        for value in (data, like, output, report, table)
    )
    check_fit_paths([data_path, like_path], output_path, report_path, table_path)
    notes: list[str] = []
    request = FitRequest(
        settings=settings,
        like=None if like is None else read_saved_model(like),
        has_statistics=statistics,
        report_path=report_path,
        table_path=table_path,
        add_notes=lambda *sentences: notes.extend(sentences),
        show_progress=_ignore_progress,
    )
    with describe_errors_with_keywords(settings):
        if isinstance(data, pd.DataFrame):
            result, class_values = _fit_data_frame(data, request)
        else:
            result, class_values = run_fit_pipeline(File.read(to_path(data)), request), None

    saved_model, problem = result.saved_model, result.problem
    convergence_lines = build_keyword_syntax(settings).describe_convergence(saved_model, result.fix)
    _log_omissions(problem)
    if saved_model.convergence_warning:
        warnings.warn(" ".join(convergence_lines), RuntimeWarning, stacklevel=2)
    notes += [*convergence_lines, *result.analysis_lines]
    model = Model(saved_model, notes, class_values, _get_profile_inference(result))
    if output_path:
        model.save(output_path)
    return model


def _fit_data_frame(frame: pd.DataFrame, request: FitRequest) -> tuple[FitResult, ClassValues]:
    """Fit `frame`. Its record in the parameters file has the label's type, and no digest, since it is not a file."""
    if request.report_path:
        raise InputError(
            "A report names its data file, so report needs a path as data. Save the DataFrame with to_parquet first."
        )
    result = run_fit_pipeline(File(DATA_FRAME_NAME, b""), request, partial(read_data_frame, frame))
    dataset, table = result.problem.dataset, result.table
    label_index = table.columns.index(table.get_column(dataset.label.column))
    class_values = find_class_values(frame.iloc[:, label_index], dataset)
    source = {"name": DATA_FRAME_NAME, **serialize_class_values(class_values)}
    return replace(result, saved_model=replace(result.saved_model, source=source)), class_values


def _get_profile_inference(result: FitResult) -> InferenceResult | None:
    """Return the intervals and tests of Firth's fit, if they were requested or are quick to compute."""
    problem = result.problem
    if not problem.model_config.firth or result.saved_model.convergence_warning:
        return None
    return result.inference or (compute_inference(problem) if is_inference_fast(problem) else None)


def _log_omissions(problem: Problem) -> None:
    """Log the rows, columns and terms that are left out although the caller did not name them, and suspect values."""
    dataset = problem.dataset
    excluded_columns = [schema for schema in dataset.other_columns if schema.exclusion_reason != BY_CHOICE]
    sentences = [
        *describe_dropped_rows(dataset),
        *dataset.notes,
        *describe_excluded_columns(excluded_columns),
        *describe_dropped_terms(problem.dropped_term_notes),
    ]
    for sentence in sentences:
        _LOGGER.warning(sentence)


@contextmanager
def _ignore_progress(**_tqdm_options: Any) -> Iterator[Callable[..., None]]:
    yield lambda *_progress: None
