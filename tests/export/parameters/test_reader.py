"""A valid parameters file opens, and an invalid one gets a message that names the key and the expected value."""

import math

import numpy as np
import pytest
from scipy.special import expit

from logreg_lab.errors import InputError
from logreg_lab.export.parameters import parse_parameters
from tests.export.models import predict_probabilities
from tests.export.parameters.files import parse_document, read_document, read_fixture, replace_value

INVALID_VALUES = (None, "x", [], {}, -1, True, 10**400)


def list_paths(node, prefix=()):
    """Return the path of every value nested in the JSON value `node`."""
    if not isinstance(node, dict | list):
        return []
    paths = []
    for key in node if isinstance(node, dict) else range(len(node)):
        paths += [(*prefix, key), *list_paths(node[key], (*prefix, key))]
    return paths


def get_error_message(document):
    with pytest.raises(InputError) as error:
        parse_document(document)
    return str(error.value)


def test_format_3_file_scores_with_its_schema():
    document = read_document(3)
    text = "size\tincome\tshare\tclinic\n42 mm\t4.500\t35%\twest\n"
    expected = expit(np.dot(document["w"], [4.2, 4500, 0.35, 0, 1]) + document["b"])
    assert predict_probabilities(parse_document(document).model, text) == pytest.approx([expected])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_by_powershell_opens(encoding):
    content = read_fixture(3).decode().encode(encoding)
    assert parse_parameters(content).model.theta[-1] == read_document(3)["b"]


def test_unknown_key_is_ignored():
    document = read_document(3) | {"comment": "fitted in May"}
    assert parse_document(document).model.theta[-1] == document["b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(read_fixture(1)[:200], "not valid JSON", id="truncated"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deeply nested"),
        pytest.param(read_fixture(3).replace(b"cancer", rb"\ud800"), "not valid JSON", id="lone surrogate"),
        pytest.param(b'{"weights": [1]}', "not a Logistic Regression Lab", id="no version"),
        pytest.param(b'{"format_version": 4}', "version 4.*Upgrade", id="newer version"),
    ],
)
def test_unreadable_file_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        parse_parameters(content)


@pytest.mark.parametrize("version", [1, 3])
@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["b"], math.nan, "“b”: expected a finite number"),
        (["b"], math.inf, "“b”: expected a finite number"),
        (["w", 1], -math.inf, "“w[1]”: expected a finite number"),
        (["w", 1], "0.5", "“w[1]”: expected `float`, got `str`"),
        (["threshold"], 1, "“threshold”: expected `float` < 1.0"),
        (["label", "positive"], [], "“label.positive”: expected `array` of length >= 1"),
        (["training", "verdict"], "done", "“training.verdict”: invalid enum value 'done'"),
        (["inputs", 0, "scale"], 0, "“inputs[0].scale”: expected `float` > 0.0"),
        (["inputs", 0, "minimum"], 99, "“inputs[0]”: expected “minimum” to be at most “maximum”"),
        (["inputs", 0, "name"], "other", "“inputs”: expected one entry for each numeric feature"),
        (["features", 1, "column"], "size", "“features”: expected each column only once"),
        (["features", 0, "levels"], ["only"], "“features[0].levels”: expected at least two levels"),
        (["factors", 0], [9], "“factors[0]”: expected input indices below"),
        (["factors", 0], [0] * 7, "“factors[0]”: expected no input more than 6 times"),
        (["terms", 0], "other", "“terms”: expected the names"),
    ],
)
def test_invalid_value_is_reported_with_its_key(version, path, value, message):
    assert f"damaged at {message}" in get_error_message(replace_value(read_document(version), path, value))


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (["w"], "“w”: expected 5 numbers, one for each term, got 6"),
        (["standard_errors", "w"], "“standard_errors.w”: expected 5 numbers, one for each term, got 6"),
        (["covariance_root", 1], "“covariance_root”: expected 6 rows, with lengths from 6 down to 1"),
    ],
)
def test_wrong_length_is_reported_with_its_key(path, message):
    assert message in get_error_message(replace_value(read_document(3), path, [1.0] * 6))


@pytest.mark.parametrize("version", [1, 3])
def test_missing_key_is_named(version):
    document = read_document(version)
    del document["inputs"]
    assert get_error_message(document) == "The parameters file is damaged: object missing required field `inputs`."


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2, 3])
def test_any_invalid_value_is_refused_or_harmless(version):
    document = read_document(version)
    X = np.ones((1, len(document["inputs"])))
    refused_count = 0
    for path in list_paths(document):
        for value in INVALID_VALUES:
            try:
                model = parse_document(replace_value(document, path, value)).model
            except InputError:
                refused_count += 1
            else:
                assert np.isfinite(model.compute_z(X)).all(), (path, value)
    assert refused_count > 400
