"""Restoring an analysis from the `choices` object."""

import pytest

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.source import File
from logreg_lab.errors import InputError
from tests.export.parameters.files import parse_document, read_document

OTHER_FILE = File("other.csv", b"")


def restore_choices(choices):
    return parse_document(read_document(3) | {"choices": choices}).build_analysis_config(OTHER_FILE)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ([], "“choices”: expected `object`, got `array`"),
        ({"colour": 1}, "“choices.colour”: no setting has this name"),
        ({"degree": 7}, "“choices.degree”: expected a whole number from 1 to 6"),
        ({"l2": "1"}, "“choices.l2”: expected `float`, got `str`"),
        ({"scaling": "log"}, '“choices.scaling”: expected one of "'),
        ({"impute": "yes"}, "“choices.impute”: expected `bool`, got `str`"),
        ({"exclude": ["a", 1]}, "“choices.exclude[1]”: expected `str`, got `int`"),
        ({"missing": [["a"]]}, "“choices.missing[0]”: expected `array` of length 2"),
        ({"w": [1e99]}, "“choices.w”: expected 1 number from"),
        ({"case": []}, "“choices.case”: expected `object`, got `array`"),
        ({"pinned": {"pinned": {}}}, "“choices.pinned.pinned”: no setting has this name"),
    ],
)
def test_invalid_choice_is_reported_with_its_key(choices, message):
    with pytest.raises(InputError) as error:
        restore_choices(choices)
    assert f"damaged at {message}" in str(error.value)


def test_invalid_choices_do_not_prevent_loading_the_model():
    document = read_document(3) | {"choices": {"colour": 1}}
    assert parse_document(document).model.terms.names == document["terms"]


def test_inferred_features_become_explicit_for_another_file():
    assert restore_choices({}).build_config(ColumnConfig).features == ("size", "income", "share", "clinic")
