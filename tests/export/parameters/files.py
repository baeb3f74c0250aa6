"""The parameters files in tests/fixtures, one for each released format, and conversions to and from JSON documents."""

import json
from pathlib import Path

from logreg_lab.export.parameters import parse_parameters, serialize_parameters

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures"


def read_fixture(version):
    """Return the bytes of the released file in format `version`."""
    return (FIXTURE_DIRECTORY / f"parameters-v{version}.json").read_bytes()


def read_document(version):
    """Return a fresh copy of the JSON document of the released file in format `version`."""
    return json.loads(read_fixture(version))


def parse_document(document):
    """Return the saved model in the JSON `document`."""
    return parse_parameters(json.dumps(document).encode())


def to_document(saved_model):
    """Return the JSON document that is written for `saved_model`."""
    return json.loads(serialize_parameters(saved_model))


def replace_value(document, path, value):
    """Return a copy of `document` with `value` at `path`, a sequence of keys and indices."""
    if not path:
        return value
    key, *inner_path = path
    copy = document.copy()
    copy[key] = replace_value(document[key], inner_path, value) if inner_path else value
    return copy


VERSION_1 = read_fixture(1)
