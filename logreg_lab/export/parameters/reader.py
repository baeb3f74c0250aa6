"""Read a parameters file of any released format. Whatever is wrong with it is reported as an `InputError`."""

import json
from typing import Any

import numpy as np
from msgspec import UNSET

from logreg_core import Scaler
from logreg_core.arrays import Floats
from logreg_lab import limits
from logreg_lab.data.schema import ColumnSchema, Label, get_input_names
from logreg_lab.errors import InputError
from logreg_lab.export.parameters.document import BaseDocument, ColumnEntry, Document, InputEntry, LabelEntry
from logreg_lab.export.parameters.migrations import FORMAT_VERSION, migrate_document
from logreg_lab.export.parameters.saved_model import SavedModel
from logreg_lab.export.parameters.validation import DamagedFileError, convert_value
from logreg_lab.training.fitted_model import FittedModel, InputRanges
from logreg_lab.training.support import parse_unsupported
from logreg_lab.training.terms import Terms

_FILE_SIZE_LIMIT = limits.Limit(10, "MB")
_STATISTICS_KEYS = ("statistics", "intervals", "withheld", "cross_validation")


def parse_parameters(content: bytes) -> SavedModel:
    """Return the model in the parameters file `content`. Raise `InputError`, naming the key, if a value is invalid."""
    _FILE_SIZE_LIMIT.check_amount(len(content) / limits.MEGABYTE, "The parameters file", "Is it the right file?")
    raw_document = _decode_json(content)
    if _get_format_version(raw_document) < FORMAT_VERSION:
        convert_value(raw_document, BaseDocument)
        raw_document = migrate_document(raw_document)
    document: Document = convert_value(raw_document, Document)

    model = _build_model(document, raw_document)
    standard_errors = None
    if entry := document.standard_errors:
        standard_errors = _build_theta(entry.w, entry.b, model.terms, "standard_errors.w")
    return SavedModel(
        model=model,
        standard_errors=standard_errors,
        training_record=raw_document["training"],
        source=raw_document.get("source"),
        other_columns=tuple(map(_build_column_schema, document.other_columns)),
        saved_config=document.choices,
        statistics={key: raw_document[key] for key in _STATISTICS_KEYS if key in raw_document},
    )


def _decode_json(content: bytes) -> Any:
    """Decode `content` with `json`, which unlike msgspec accepts UTF-16 and a byte-order mark, as PowerShell writes."""
    try:
        value = json.loads(content)
        json.dumps(value, ensure_ascii=False).encode()  # raises for a lone surrogate, which no output could hold
    except ValueError, RecursionError:
        raise InputError("This is not a parameters file, or it is damaged: it is not valid JSON.") from None
    return value


def _get_format_version(raw_document: Any) -> int:
    """Return the document's format version. Raise `InputError` unless this program can read that version."""
    version = raw_document.get("format_version") if isinstance(raw_document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError("This is not a Logistic Regression Lab parameters file: it has no format version.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"This file has format version {version}, and this program reads up to {FORMAT_VERSION}. "
            "Upgrade Logistic Regression Lab to open it."
        )
    return version


def _build_model(document: Document, raw_document: dict[str, Any]) -> FittedModel:
    features = _build_features(document.features)
    terms = _build_terms(document, features)
    ranges = _build_input_ranges(document.inputs)
    theta = _build_theta(document.w, document.b, terms, "w")
    covariance_factor = None
    if document.covariance_root is not UNSET:
        covariance_factor = _build_covariance_factor(document.covariance_root, len(theta))
    unsupported = parse_unsupported(raw_document, features, ranges.mean)
    label = _build_label(document.label)
    return FittedModel(label, features, terms, ranges, theta, document.threshold, covariance_factor, unsupported)


def _build_label(entry: LabelEntry) -> Label:
    return Label(entry.column, entry.positive, entry.negative, tuple(entry.names.items()))


def _build_column_schema(entry: ColumnEntry) -> ColumnSchema:
    return ColumnSchema(
        column=entry.column,
        levels=entry.levels,
        role=entry.role,
        exclusion_reason=entry.exclusion_reason,
        is_text=entry.type == "category" and entry.levels is None,
        original_name=entry.original_name,
        decimal_mark=entry.decimal_mark,
        separator=entry.separator,
        has_thousands_separator=entry.has_thousands_separator,
        has_trailing_minus=entry.has_trailing_minus,
        unit=entry.unit,
        percent=entry.percent,
        magnitudes=entry.magnitudes,
        missing=entry.missing,
        zeros=entry.zeros,
        limits=entry.limits,
        fill=entry.fill,
        codes=tuple(entry.codes.items()),
    )


def _build_features(entries: list[ColumnEntry]) -> tuple[ColumnSchema, ...]:
    """Return the schemas of `entries`. Raise `DamagedFileError` for a repeated column or a category of one level."""
    features = tuple(map(_build_column_schema, entries))
    if len({feature.column for feature in features}) < len(features):
        raise DamagedFileError("features", "expected each column only once")
    for index, feature in enumerate(features):
        if not feature.input_names:
            raise DamagedFileError(f"features[{index}].levels", "expected at least two levels")
    return features


def _build_terms(document: Document, features: tuple[ColumnSchema, ...]) -> Terms:
    """Return the terms that `inputs` and `factors` define, after checking them against `features` and `terms`."""
    input_names = get_input_names(features)
    if input_names != [entry.name for entry in document.inputs]:
        raise DamagedFileError("inputs", "expected one entry for each numeric feature and each non-reference level")
    for index, factors in enumerate(document.factors):
        if max(factors) >= len(input_names):
            raise DamagedFileError(f"factors[{index}]", f"expected input indices below {len(input_names)}")
        if max(map(factors.count, factors)) > limits.MAX_DEGREE:
            raise DamagedFileError(f"factors[{index}]", f"expected no input more than {limits.MAX_DEGREE} times")
    term_count = max(len(document.factors), len(input_names))
    limits.TERMS.check_amount(term_count, "The model", "It was not saved by this program.")

    centre = np.array([entry.centre for entry in document.inputs])
    scale = np.array([entry.scale for entry in document.inputs])
    terms = Terms(tuple(input_names), Scaler(centre, scale), document.factors)
    if terms.names != document.terms:
        raise DamagedFileError("terms", "expected the names that “inputs” and “factors” give")
    return terms


def _build_input_ranges(entries: list[InputEntry]) -> InputRanges:
    for index, entry in enumerate(entries):
        if entry.minimum > entry.maximum:
            raise DamagedFileError(f"inputs[{index}]", "expected “minimum” to be at most “maximum”")
    return InputRanges(
        minimum=np.array([entry.minimum for entry in entries]),
        mean=np.array([entry.mean for entry in entries]),
        maximum=np.array([entry.maximum for entry in entries]),
    )


def _build_theta(w: list[float], b: float, terms: Terms, key_path: str) -> Floats:
    """Return `w` followed by `b`, after checking that `w`, found at `key_path`, has one number for each term."""
    if len(w) != len(terms.factors):
        raise DamagedFileError(key_path, f"expected {len(terms.factors)} numbers, one for each term, got {len(w)}")
    return np.array([*w, b])


def _build_covariance_factor(rows: list[list[float]], size: int) -> Floats:
    """Return the upper triangular matrix of shape (`size`, `size`) whose `rows` are given from the diagonal on."""
    if [len(row) for row in rows] != list(range(size, 0, -1)):
        raise DamagedFileError("covariance_root", f"expected {size} rows, with lengths from {size} down to 1")
    matrix = np.zeros((size, size))
    matrix[np.triu_indices(size)] = np.concatenate(rows)
    return matrix
