"""Files in the older formats open with all their values, and score as they did."""

import math

import numpy as np
import pytest
from scipy.special import expit

from tests.export.models import predict_probabilities, predict_rows
from tests.export.parameters.files import parse_document, read_document, to_document


@pytest.mark.parametrize("version", [1, 2])
def test_older_file_keeps_its_top_level_values(version):
    document = read_document(version)
    saved_again = to_document(parse_document(document))
    for key in document.keys() - {"format_version", "features"}:
        assert saved_again[key] == document[key], key


@pytest.mark.parametrize("version", [1, 2])
def test_older_file_keeps_its_schema(version):
    document = read_document(version)
    saved_again = to_document(parse_document(document))
    for old_entry, new_entry in zip(document["features"], saved_again["features"], strict=True):
        old_entry.pop("by_value", None)  # this key was retired
        assert old_entry.items() <= new_entry.items()


def test_older_file_keeps_its_choices():
    choices = {"exclude": ["id"], "impute": True}
    saved_model = parse_document(read_document(2) | {"choices": choices})
    assert choices.items() <= saved_model.saved_config.items()


def test_older_file_keeps_its_inferred_positive_class():
    document = read_document(1)
    document["label"] |= {"positive": ["cat"], "negative": ["dog"]}
    assert parse_document(document).saved_config["positive"] == ["cat"]


def test_pinned_model_of_an_older_file_keeps_the_inferred_positive_class():
    document = read_document(2) | {"choices": {"pinned": {"l2": 1.0}}}
    assert parse_document(document).saved_config["pinned"]["positive"] == document["label"]["positive"]


def test_format_1_file_scores_by_the_documented_formula():
    document = read_document(1)
    raw_inputs = [4.2, 61, 0, 1]
    inputs = [(x - entry["centre"]) / entry["scale"] for x, entry in zip(raw_inputs, document["inputs"], strict=True)]
    terms = [math.prod(inputs[index] for index in factors) for factors in document["factors"]]
    probabilities = predict_probabilities(parse_document(document).model, "clinic,age,size\nwest,61,4.2\n")
    assert probabilities == pytest.approx([expit(np.dot(document["w"], terms) + document["b"])], rel=1e-12)


def test_format_2_file_scores_with_its_schema():
    document = read_document(2)
    text = "size,age,clinic\n42 mm,61,west\n<1 cm,999,\n3 cm,,EAST\n"
    filled_age = document["features"][1]["fill"]
    assert document["terms"] == ["size", "age", "clinic=east", "clinic=north", "clinic=(blank)"]
    inputs = np.array([[4.2, 61, 0, 0, 0], [0.5, filled_age, 0, 0, 1], [3, filled_age, 1, 0, 0]])
    expected = expit(inputs @ document["w"] + document["b"])
    assert predict_probabilities(parse_document(document).model, text) == pytest.approx(expected, rel=1e-12)


def test_edge_rows_with_units_or_limits_are_not_skipped_as_notes():
    text = "size,age,clinic\n<1 cm,,east\n3,50,west\n4,60,north\n5,70,west\n42 mm,,\n"
    header, *rows = predict_rows(parse_document(read_document(2)).model, text)
    assert header[3:] == ["probability", "prediction"]
    assert len(rows) == 5
