"""Write a parameters file. Every key is a literal here, so that renaming a Python field cannot change the format."""

import json
from typing import Any

from logreg_core.arrays import Floats
from logreg_core.linalg import compute_r_factor
from logreg_lab.data.schema import ColumnSchema, Label
from logreg_lab.export.parameters.migrations import FORMAT_VERSION
from logreg_lab.export.parameters.saved_model import SavedModel
from logreg_lab.training.fitted_model import FittedModel
from logreg_lab.training.support import serialize_unsupported
from logreg_lab.training.terms import PRIME_NOTE, Terms


def serialize_parameters(saved_model: SavedModel) -> bytes:
    """Return the parameters file for `saved_model`, as strict JSON in UTF-8."""
    model = saved_model.model
    standard_errors = saved_model.standard_errors
    document = {
        "format_version": FORMAT_VERSION,
        "source": saved_model.source,
        "label": _serialize_label(model.label),
        "terms": model.terms.names,
        **serialize_theta(model.theta),
        "threshold": model.threshold,
        "standard_errors": None if standard_errors is None else serialize_theta(standard_errors),
        **saved_model.statistics,
        "training": saved_model.training_record,
        "rule": _describe_prediction_rule(model.terms),
        "features": [_serialize_column(schema) for schema in model.features],
        "other_columns": [_serialize_column(schema) for schema in saved_model.other_columns],
        "inputs": _serialize_inputs(model),
        "factors": model.terms.factors,
        **serialize_unsupported(model.unsupported),
        "choices": saved_model.saved_config,
    }
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    if model.covariance_factor is not None:
        text = _append_covariance_root(text, model.covariance_factor)
    return f"{text}\n".encode()


def serialize_theta(theta: Floats) -> dict[str, Any]:
    """Return a vector in the order of theta as the keys `w` and `b`."""
    return {"w": theta[:-1].tolist(), "b": float(theta[-1])}


def _serialize_label(label: Label) -> dict[str, Any]:
    entry: dict[str, Any] = {"column": label.column, "positive": label.positive, "negative": label.negative}
    if label.renamed_classes:
        entry["names"] = dict(label.renamed_classes)
    return entry


def _serialize_column(schema: ColumnSchema) -> dict[str, Any]:
    """Return the entry for `schema`: the four required keys, then each optional key that is not at its default."""
    required = {"column": schema.column, "role": schema.role, "type": schema.type, "levels": schema.levels}
    defaults = _serialize_optional_keys(ColumnSchema(schema.column))
    optional = _serialize_optional_keys(schema)
    return required | {key: value for key, value in optional.items() if value != defaults[key]}


def _serialize_optional_keys(schema: ColumnSchema) -> dict[str, Any]:
    return {
        "exclusion_reason": schema.exclusion_reason,
        "original_name": schema.original_name,
        "decimal_mark": schema.decimal_mark,
        "separator": schema.separator,
        "has_thousands_separator": schema.has_thousands_separator,
        "has_trailing_minus": schema.has_trailing_minus,
        "unit": schema.unit,
        "percent": schema.percent,
        "magnitudes": schema.magnitudes,
        "missing": schema.missing,
        "zeros": schema.zeros,
        "limits": schema.limits,
        "fill": schema.fill,
        "codes": dict(schema.codes),
    }


def _serialize_inputs(model: FittedModel) -> list[dict[str, Any]]:
    scaler, ranges = model.terms.scaler, model.ranges
    return [
        {
            "name": name,
            "centre": scaler.centre[index],
            "scale": scaler.scale[index],
            "minimum": ranges.minimum[index],
            "mean": ranges.mean[index],
            "maximum": ranges.maximum[index],
        }
        for index, name in enumerate(model.terms.input_names)
    ]


def _describe_prediction_rule(terms: Terms) -> str:
    rule = "P(positive) = 1 / (1 + exp(-(w · terms + b)))."
    if terms.degree > 1 or terms.has_scaled_inputs:
        rule += f" Term k is the product of (input j - centre) / scale over the j in factors[k]. {PRIME_NOTE}"
    return rule


def _append_covariance_root(document_text: str, covariance_factor: Floats) -> str:
    """Add `covariance_root` as the last key of the JSON object `document_text`, with one line per matrix row.

    `json.dumps` would put each number on a line of its own, and those lines would be most of the file.
    """
    upper_triangle = compute_r_factor([covariance_factor.T], len(covariance_factor))
    rows = [json.dumps(row[index:].tolist(), allow_nan=False) for index, row in enumerate(upper_triangle)]
    entry = '  "covariance_root": [\n    ' + ",\n    ".join(rows) + "\n  ]"
    return document_text.removesuffix("\n}") + f",\n{entry}\n}}"
