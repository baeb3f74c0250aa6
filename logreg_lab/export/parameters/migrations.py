"""Upgrade the document of an older parameters file to the current format. No other module knows the older formats."""

from typing import Any

from logreg_lab.data.cells.words import BLANK_LEVEL
from logreg_lab.readers.text import is_number_text

type JsonObject = dict[str, Any]

FORMAT_VERSION = 3
# Key in the `training` record -> key in `choices`, for the files that have no `choices`.
_CHOICE_KEYS_BY_RECORD_KEY = {
    "scaling": "scaling",
    "degree": "degree",
    "l2": "l2",
    "l1": "l1",
    "held_out_share": "held_out",
    "split_seed": "split_seed",
    "learning_rate": "rate",
    "iterations": "iterations",
}


def migrate_document(document: JsonObject) -> JsonObject:
    """Return `document`, which must be a valid `BaseDocument`, in `FORMAT_VERSION`."""
    if document["format_version"] < 2:
        document = _upgrade_to_format_2(document)
    if document["format_version"] < 3:
        document = _upgrade_to_format_3(document)
    return document


def _upgrade_to_format_2(document: JsonObject) -> JsonObject:
    """Mark as unknown what format 1 did not record: the data file, and whether a column was written in percentages."""
    features = [feature if feature["levels"] else feature | {"percent": None} for feature in document["features"]]
    return document | {"format_version": 2, "source": None, "features": features}


def _upgrade_to_format_3(document: JsonObject) -> JsonObject:
    """Add `other_columns`, complete `choices`, and give each numeric feature its `magnitudes`."""
    inputs_by_name = {entry["name"]: entry for entry in document["inputs"]}
    features = [_add_magnitudes(feature, inputs_by_name.get(feature["column"])) for feature in document["features"]]
    choices = document["choices"] if "choices" in document else _recover_choices(document)
    if _has_same_label(choices, document["label"]):
        choices = _add_classes(choices, document["label"])
        if _has_same_label(choices.get("pinned"), document["label"]):
            choices = choices | {"pinned": _add_classes(choices["pinned"], document["label"])}
    return document | {"format_version": 3, "features": features, "other_columns": [], "choices": choices}


def _add_magnitudes(feature: JsonObject, input_entry: JsonObject | None) -> JsonObject:
    """Derive `magnitudes` from the input's range. Format 2 has no decimal marks, so they resolve ambiguous cells."""
    if feature["levels"] is not None or input_entry is None:
        return feature
    minimum, maximum = input_entry["minimum"], input_entry["maximum"]
    return feature | {"magnitudes": [max(minimum, -maximum, 0), max(maximum, -minimum)]}


def _recover_choices(document: JsonObject) -> JsonObject:
    """Rebuild `choices` from the schema and the training record of a file that has none."""
    features, record = document["features"], document["training"]
    column_choices = {
        "label": document["label"]["column"],
        "features": [feature["column"] for feature in features],
        "missing": [[feature["column"], value] for feature in features for value in feature.get("missing", ())],
        "limit": [[feature["column"], feature["limits"]] for feature in features if "limits" in feature],
        "unit": [[feature["column"], feature["unit"]] for feature in features if "unit" in feature],
        "reference": [[feature["column"], feature["levels"][0]] for feature in features if feature["levels"]],
        "impute": any("fill" in feature or BLANK_LEVEL in (feature["levels"] or ()) for feature in features),
    }
    choices = {key: value for key, value in column_choices.items() if value}
    choices |= record.get("grouping", {})
    for record_key, choice_key in _CHOICE_KEYS_BY_RECORD_KEY.items():
        if record_key in record:
            choices[choice_key] = record[record_key]
    return choices


def _has_same_label(choices: object, label: JsonObject) -> bool:
    """Return whether `choices`, which is not validated yet, is an object that applies to the column of `label`."""
    return isinstance(choices, dict) and choices.get("label", label["column"]) == label["column"]


def _add_classes(choices: JsonObject, label: JsonObject) -> JsonObject:
    """Name the classes in `choices`, since older versions took the rarer word as positive without recording that."""
    has_explicit_classes = bool(choices.keys() & {"positive", "negative", "trials", "failures"})
    is_numeric_pair = len(label["positive"] + label["negative"]) == 2 and is_number_text(label["positive"][0])
    if has_explicit_classes or is_numeric_pair:
        return choices
    return choices | {"positive": label["positive"], "negative": label["negative"]}
