"""The keywords of the Python API, which mirror the flags of `fit`."""

import numpy as np
import pandas as pd
import pytest

from logreg_lab import fit_model
from logreg_lab.api.keywords import parse_keywords
from logreg_lab.cli.parser import build_parser
from logreg_lab.export.analysis_config import CONFIG_CLASSES
from tests.helpers import make_patients


@pytest.mark.parametrize(
    ("keyword", "value", "expected"),
    [
        ("features", "a", ("a",)),
        ("feature", ["a", 2], ("a", "2")),
        ("exclude", pd.Index(["a", "b"]), ("a", "b")),
        ("positive", True, ("True",)),
        ("label", 0, "0"),
        ("missing", {"a": [98, 99], "b": "?"}, (("a", "98"), ("a", "99"), ("b", "?"))),
        ("interaction", ("a", "b"), (("a", "b"),)),
        ("interaction", [("a", "b"), ("a", "c")], (("a", "b"), ("a", "c"))),
        ("l2", 1 / 3, 1 / 3),
        ("iterations", np.int64(1000), 1000),
        ("header", False, False),
        ("separator", ";", "semicolon"),
    ],
)
def test_python_value_is_converted(keyword, value, expected):
    assert list(parse_keywords("fit_model", {keyword: value}, CONFIG_CLASSES).values()) == [expected]


def test_every_flag_of_fit_is_a_keyword():
    fit_parser = build_parser()._subparsers._group_actions[0].choices["fit"]
    flags = {flag for flag in fit_parser._option_string_actions if flag.startswith("--")} - {"--help", "--no-header"}
    keywords = {flag.removeprefix("--").replace("-", "_"): None for flag in flags}
    assert fit_model(make_patients(), **keywords).features == ["size", "age", "clinic"]


@pytest.mark.parametrize(
    ("keywords", "error_type", "message"),
    [
        ({"lable": "y"}, TypeError, "unexpected keyword argument 'lable'. Did you mean 'label'"),
        ({"statistic": True}, TypeError, "Did you mean 'statistics'"),
        ({"feature": "age", "features": "size"}, TypeError, "multiple values for 'features'"),
        ({"label": ["a", "b"]}, TypeError, "label needs a single name"),
        ({"missing": 999}, TypeError, "missing must be a dict"),
        ({"impute": "no"}, TypeError, "impute must be True or False"),
        ({"l2": "1"}, TypeError, "l2 must be a number"),
        ({"sheet": "first"}, TypeError, "sheet applies only to a file"),
        ({"l2": -1}, ValueError, "l2 must be a number from 0"),
        ({"l2": float("nan")}, ValueError, "l2 must be a number from 0"),
        ({"degree": 1.234}, ValueError, "degree must be a whole number"),
        ({"solver": "lbfgs"}, ValueError, "solver must be one of"),
        ({"label": "outcome"}, ValueError, "The DataFrame has no column “outcome”"),
    ],
)
def test_invalid_keyword_is_explained(keywords, error_type, message):
    with pytest.raises(error_type, match=message):
        fit_model(make_patients(), **keywords)


def test_array_is_refused_with_advice():
    with pytest.raises(TypeError, match="DataFrame or a path, not ndarray"):
        fit_model(np.ones((5, 2)))
