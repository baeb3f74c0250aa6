"""A model's table of coefficients, as a DataFrame, as plain text and as HTML."""

from html import escape

import numpy as np
import pandas as pd

from logreg_core.arrays import Floats, compute_column_norms
from logreg_core.inference import WaldInference
from logreg_lab.analysis.inference import InferenceResult
from logreg_lab.api.messages import describe_status
from logreg_lab.api.plain_text import format_blocks
from logreg_lab.data.import_summary import describe_dropped_terms, describe_excluded_columns
from logreg_lab.export.parameters import SavedModel
from logreg_lab.formatting import format_count, quote_text
from logreg_lab.report.blocks import TableBlock
from logreg_lab.report.coefficients import INTERCEPT_LABEL
from logreg_lab.report.html_table import build_html_table
from logreg_lab.report.number_formats import Formatter, format_coefficient, format_odds_ratio, format_p_value
from logreg_lab.training.config import FIRTH_SOLVER
from logreg_lab.training.terms import PRIME_NOTE

_INDEX_NAME = "term"
_COLUMN_FORMATTERS: dict[str, Formatter] = {
    "coefficient": format_coefficient,
    "standard_error": format_coefficient,
    "p_value": format_p_value,
    "odds_ratio": format_odds_ratio,
    "odds_ratio_low": format_odds_ratio,
    "odds_ratio_high": format_odds_ratio,
}


def build_summary(saved_model: SavedModel, profile_inference: InferenceResult | None = None) -> pd.DataFrame:
    """Return a row for each parameter, with NaN for the statistics that are not valid for the model.

    Wald's tests and intervals do not apply to Firth's fit, which has them only from `profile_inference`.
    """
    theta = saved_model.model.theta
    standard_errors = _get_standard_errors(saved_model)
    inference = profile_inference or InferenceResult()
    if standard_errors is not None and saved_model.training_record.get("solver") != FIRTH_SOLVER:
        wald = WaldInference(theta, standard_errors)
        inference = InferenceResult(np.column_stack([wald.low, wald.high]), wald.p_values)
    with np.errstate(over="ignore"):
        low, high = (None, None) if inference.intervals is None else np.exp(inference.intervals.T)
        columns = (theta, standard_errors, inference.p_values, np.exp(theta), low, high)
    index = pd.Index([*saved_model.model.terms.names, INTERCEPT_LABEL], name=_INDEX_NAME)
    return pd.DataFrame(dict(zip(_COLUMN_FORMATTERS, columns, strict=True)), index=index, dtype=float)


def format_as_text(saved_model: SavedModel, summary: pd.DataFrame) -> str:
    """Return what the model predicts, the table `summary`, and how the model was fitted."""
    table_lines = format_blocks([_build_table_block(summary)])
    return "\n".join([_describe_prediction(saved_model), *table_lines, *_describe_training(saved_model, summary)])


def format_as_html(saved_model: SavedModel, summary: pd.DataFrame) -> str:
    """Return the content of `format_as_text` as HTML, which takes its style from the notebook."""
    heading = f"<p><b>{escape(_describe_prediction(saved_model))}</b></p>"
    footer = f"<p>{'<br>'.join(map(escape, _describe_training(saved_model, summary)))}</p>"
    table = build_html_table(_build_table_block(summary))
    # These classes keep MathJax from typesetting names that contain dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{table}{footer}</div>'


def _get_standard_errors(saved_model: SavedModel) -> Floats | None:
    """Return the saved standard errors. A converged run saves only the covariance, which gives them too."""
    covariance_factor = saved_model.model.covariance_factor
    if saved_model.standard_errors is None and covariance_factor is not None:
        return compute_column_norms(covariance_factor)
    return saved_model.standard_errors


def _build_table_block(summary: pd.DataFrame) -> TableBlock:
    """Return `summary` for display, without the columns that have no values."""
    columns = {name: summary[name].to_numpy() for name in _COLUMN_FORMATTERS if summary[name].notna().any()}
    formatters = {name: _COLUMN_FORMATTERS[name] for name in columns}
    return TableBlock("Coefficients", {_INDEX_NAME: summary.index.tolist(), **columns}, formatters)


def _describe_prediction(saved_model: SavedModel) -> str:
    label = saved_model.model.label
    negative, positive = map(quote_text, label.classes)
    return f"Logistic regression of {quote_text(label.column)}: {positive} (positive) against {negative}"


def _describe_training(saved_model: SavedModel, summary: pd.DataFrame) -> list[str]:
    """Return lines on the rows and columns that were used, the convergence, and any statistics that are withheld."""
    record, lines = saved_model.training_record, []
    if "rows_used" in record:
        lines.append(f"{format_count(record['rows_used'], 'row')} used, {record.get('rows_dropped', 0):,} dropped.")
    lines += describe_excluded_columns(saved_model.other_columns)
    lines += describe_dropped_terms(record.get("terms_left_out", ()))
    lines.append(describe_status(saved_model))
    if _get_standard_errors(saved_model) is None:
        lines.append(f"No standard errors. {saved_model.no_intervals_reason}")
    elif summary["p_value"].isna().all():
        lines.append("Firth's tests and intervals need the training rows. Fit with statistics=True to see them.")
    if saved_model.model.terms.has_scaled_inputs:
        lines.append(PRIME_NOTE)
    return lines
