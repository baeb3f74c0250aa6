"""The values that `predict` returns: a Series of two items, for the negative and the positive class."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from logreg_core.arrays import Bools
from logreg_lab.data.dataset import Dataset
from logreg_lab.data.schema import Label
from logreg_lab.export.parameters import SavedModel

type ClassValues = pd.Series[Any]

LABEL_TYPE_KEY = "label_type"  # in the parameters file's `source` object
_MAX_SAMPLED_ROWS = 2_000  # of each class, to find its commonest spelling
_BOOLEANS = {"false": False, "true": True}
_NUMPY_KINDS_WITHOUT_NAN = "biu"


def find_class_values(label_column: pd.Series[Any], dataset: Dataset) -> ClassValues:
    """Return the values of `label_column`, with its dtype, that stand for the classes of `dataset`.

    A class that has a new name or several values, or that counts events, has no such value. Both are then text.
    """
    label = dataset.label
    if _has_own_values(label) and dataset.groups is None:
        assert dataset.lines is not None
        class_rows = [np.flatnonzero(dataset.y == y)[:_MAX_SAMPLED_ROWS] for y in (0, 1)]
        samples = [label_column.iloc[dataset.lines[rows] - 1] for rows in class_rows]
        commonest = [sample.value_counts().index[:1].tolist() for sample in samples]
        if all(commonest):  # the unchecked cells of a checkbox have no value
            dtype = label_column.dtype
            dense_dtype = dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype
            return pd.Series([value for (value,) in commonest], dtype=dense_dtype)
    return pd.Series(label.classes)


def serialize_class_values(class_values: ClassValues) -> dict[str, Any]:
    """Return the entry to merge into the `source` object. It is empty if JSON cannot hold the values, as for dates."""
    dtype = class_values.dtype
    entry: dict[str, Any] = {"dtype": str(dtype), "values": class_values.tolist()}
    if isinstance(dtype, pd.CategoricalDtype):
        entry |= {"categories": dtype.categories.tolist(), "ordered": bool(dtype.ordered)}
    values = [*entry["values"], *entry.get("categories", ())]
    with suppress(ValueError):
        if all(isinstance(value, int | float | str) for value in values):
            json.dumps(values, ensure_ascii=False, allow_nan=False).encode()
            return {LABEL_TYPE_KEY: entry}
    return {}


def restore_class_values(saved_model: SavedModel) -> ClassValues:
    """Return the values that were saved from a DataFrame, or else the classes with the type that their text shows."""
    if entry := (saved_model.source or {}).get(LABEL_TYPE_KEY):
        with suppress(OverflowError, TypeError, ValueError):  # the dtype may belong to a package that is absent
            if "categories" in entry:
                dtype = pd.CategoricalDtype(entry["categories"], entry.get("ordered", False))
                return pd.Series(entry["values"], dtype=dtype)
            return pd.Series(entry["values"], dtype=entry["dtype"])
    return _parse_classes(saved_model.model.label)


def select_class_values(class_values: ClassValues, is_positive: Bools, is_scored: Bools) -> pd.Series[Any]:
    """Return each row's class. If a row is not scored, integers and booleans take their nullable dtype."""
    dtype = class_values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in _NUMPY_KINDS_WITHOUT_NAN and not is_scored.all():
        class_values = class_values.convert_dtypes()
    values = class_values.array.take(np.where(is_scored, is_positive, -1), allow_fill=True)
    return pd.Series(values, dtype=class_values.dtype)


def _has_own_values(label: Label) -> bool:
    return len(label.positive) == len(label.negative) == 1 and not label.renamed_classes


def _parse_classes(label: Label) -> ClassValues:
    """Return the classes as booleans or numbers if that is how both are written, and otherwise as text."""
    texts = label.classes
    if _has_own_values(label):
        if {*map(str.casefold, texts)} == _BOOLEANS.keys():
            return pd.Series([_BOOLEANS[text.casefold()] for text in texts])
        with suppress(ValueError):
            numbers = [json.loads(text) for text in texts]  # JSON's grammar leaves a code such as 01 as text
            if all(type(number) in (int, float) for number in numbers):
                return pd.Series(numbers)
    return pd.Series(texts)
