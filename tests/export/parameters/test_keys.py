"""Every key of the parameters file, as a literal. A failure here means that the released format has changed."""

from dataclasses import fields, replace

import pytest

from logreg_lab.analysis.config import EvaluationConfig, PinnedModel
from logreg_lab.config.setting import list_settings
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.schema import ColumnSchema
from logreg_lab.export.parameters import build_from_optimum, build_from_run
from logreg_lab.readers.options import ReadOptions
from logreg_lab.training.config import ModelConfig, OptimizerConfig
from logreg_lab.training.trainer import train_model
from tests.export.models import fit_model
from tests.export.parameters.files import parse_document, read_document, to_document
from tests.helpers import SOURCE, make_patients

# fmt: off
DOCUMENT_KEYS = [
    "format_version", "source", "label", "terms", "w", "b", "threshold", "standard_errors", "training", "rule",
    "features", "other_columns", "inputs", "factors", "choices", "covariance_root",
]
TRAINING_KEYS = [
    "solver", "rows_used", "rows_dropped", "rows_held_out", "cases_used", "cases_held_out", "grouping", "cost",
    "verdict", "explanation", "terms_left_out", "scaling", "degree", "l2", "l1", "held_out_share", "split_seed",
]
CHOICE_KEYS = {
    ReadOptions: ["separator", "decimal", "header", "sheet", "encoding", "rename"],
    ColumnConfig: [
        "label", "positive", "negative", "rename_class", "features", "categorical", "numeric", "exclude", "reference",
        "interaction", "power", "count", "trials", "failures", "weight", "missing", "zero", "drop", "limit", "unit",
        "impute", "keep", "as_is", "per",
    ],
    ModelConfig: ["scaling", "degree", "l2", "l1", "held_out", "split_seed"],
    OptimizerConfig: ["rate", "iterations", "solver", "batch_size", "start", "seed", "w", "b"],
    EvaluationConfig: ["folds", "miss_cost", "alarm_cost", "sensitivity"],
}
# fmt: on
FULL_COLUMN_ENTRY = {
    "column": "dose",
    "role": "left out",
    "type": "category",
    "levels": ["low", "high"],
    "exclusion_reason": "excluded",
    "original_name": "Dose",
    "decimal_mark": "comma",
    "separator": "tab",
    "has_thousands_separator": True,
    "has_trailing_minus": True,
    "unit": "mg",
    "percent": True,
    "magnitudes": [0.5, 9.0],
    "missing": ["99"],
    "zeros": ["-"],
    "limits": "half",
    "fill": 2.5,
    "codes": {"1": "low"},
}


@pytest.fixture(scope="module")
def problem():
    table = make_patients().assign(n=2)
    return fit_model(table, ModelConfig(), count="n", rename_class=(("malignant", "cancer"),))[0]


@pytest.fixture(scope="module")
def document(problem):
    edited_source = replace(SOURCE, unedited=SOURCE)
    evaluation_config = EvaluationConfig(case=(("age", "50"),), pinned=PinnedModel(ColumnConfig(), ModelConfig(l2=1.0)))
    return to_document(build_from_optimum(problem, edited_source, evaluation_config=evaluation_config))


@pytest.fixture(scope="module")
def saved_model_with_full_column():
    return parse_document(read_document(3) | {"other_columns": [FULL_COLUMN_ENTRY]})


def test_top_level_keys_are_unchanged(document):
    assert list(document) == DOCUMENT_KEYS


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("source", ["name", "sha256", "edited"]),
        ("label", ["column", "positive", "negative", "names"]),
        ("standard_errors", ["w", "b"]),
        ("training", TRAINING_KEYS),
    ],
)
def test_nested_keys_are_unchanged(document, key, expected):
    assert list(document[key]) == expected


def test_input_keys_are_unchanged(document):
    assert list(document["inputs"][0]) == ["name", "centre", "scale", "minimum", "mean", "maximum"]


def test_grouping_is_saved_under_the_key_of_its_setting(document):
    assert document["training"]["grouping"] == {"count": "n"}


def test_choice_keys_without_a_setting_are_unchanged(document):
    assert document["choices"] == {"case": {"age": "50"}, "pinned": {"l2": 1.0}}


def test_training_keys_of_a_run_are_unchanged(problem):
    training = train_model(problem, OptimizerConfig(learning_rate=0.1, iterations=2, solver="minibatch"))
    record = to_document(build_from_run(training, SOURCE))["training"]
    assert list(record) == [*TRAINING_KEYS, "learning_rate", "iterations", "start", "batch_size", "seed"]


@pytest.mark.parametrize("config_class", CHOICE_KEYS)
def test_choice_keys_are_unchanged(config_class):
    assert sorted(setting.json_key for setting in list_settings(config_class)) == sorted(CHOICE_KEYS[config_class])


def test_schema_keys_are_unchanged(saved_model_with_full_column):
    assert to_document(saved_model_with_full_column)["other_columns"] == [FULL_COLUMN_ENTRY]


def test_every_schema_field_has_a_key(saved_model_with_full_column):
    (schema,) = saved_model_with_full_column.other_columns
    fields_at_default = [field.name for field in fields(ColumnSchema) if getattr(schema, field.name) == field.default]
    assert fields_at_default == ["is_text"]  # `type` and `levels` determine it
