"""Repeating a saved analysis with `fit --like`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from logreg_lab.data.source import File
from logreg_lab.errors import InputError
from logreg_lab.export.parameters import parse_parameters
from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import INTERACTION_TERMS, MANY_FLAGS, SURVEY, fit_statsmodels, simulate_survey

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"
# Fresh inference would choose "outcome" as the label, and "annual" as the reference level of "plan".
NEWER_SURVEY = simulate_survey(5).assign(
    outcome=lambda table: table.index % 2, plan=lambda table: table["plan"].mask(table.index < 40, "annual")
)
INVALID_VALUES = (None, "x", [], [[1]], [["a", "b", "c"]], {"a": 1}, -1, 10**400, "\ud800")


def refit_like_saved(directory, table, flags=""):
    return run_fit(directory, table, f"--like model.json {flags}", output="refitted.json")


@pytest.mark.parametrize(
    "flags",
    [MANY_FLAGS, "--solver minibatch --batch-size 8 --seed 4 --iterations 30 --l2 2 --impute"],
    ids=["exact", "minibatch"],
)
def test_same_data_gives_the_same_parameters_file(tmp_path, flags):
    original = run_fit(tmp_path, SURVEY, flags)
    repeated = refit_like_saved(tmp_path, SURVEY)
    assert repeated.parameters == original.parameters
    assert "anew" not in repeated.messages


@pytest.fixture(scope="module")
def newer_output(tmp_path_factory):
    """The output of refitting NEWER_SURVEY like a saved analysis of SURVEY."""
    directory = tmp_path_factory.mktemp("newer")
    run_fit(directory, SURVEY, "--interaction sex plan")
    return refit_like_saved(directory, NEWER_SURVEY)


def test_newer_data_keeps_the_label(newer_output):
    assert newer_output.parameters["label"]["column"] == "left"


def test_newer_data_keeps_the_reference_level(newer_output):
    assert newer_output.parameters["features"][2]["levels"][0] == "basic"


def test_newer_data_is_refitted(newer_output):
    deviance = 2 * len(NEWER_SURVEY) * newer_output.parameters["training"]["cost"]
    assert deviance == approx(fit_statsmodels(INTERACTION_TERMS, NEWER_SURVEY).deviance)
    assert "anew" in newer_output.messages


def test_newer_data_without_a_saved_feature_is_refused(tmp_path):
    run_fit(tmp_path, SURVEY, "--interaction sex plan")
    assert "no column “age”" in run_failing_fit(tmp_path, NEWER_SURVEY.drop(columns="age"), "--like model.json")


def test_flags_override_the_saved_choices(tmp_path):
    run_fit(tmp_path, SURVEY, "--exclude spend --positive 0 --negative 1 --l2 5 --iterations 4")
    output = refit_like_saved(tmp_path, SURVEY, "--exclude sex --positive 1 --l2 0 --solver newton")
    expected = fit_statsmodels("age + plan").params[["age", "plan[T.plus]", "plan[T.top]"]].to_numpy()
    assert output.parameters["w"] == approx(expected)


@pytest.mark.parametrize("flags", ["--like model.json -o model.json", "--report data.csv", "--report x -o x"])
def test_output_that_would_overwrite_another_file_of_the_command_is_refused(tmp_path, flags):
    run_fit(tmp_path, SURVEY)
    assert "overwrite" in run_failing_fit(tmp_path, SURVEY, flags)


def simulate_table_for(document, row_count=300):
    """Return random rows with the columns that the parameters file `document` uses, and one that it does not."""
    rng = np.random.default_rng(0)
    label = document["label"]
    columns = {
        feature["column"]: rng.choice(feature["levels"] or np.arange(1, 60), row_count)
        for feature in document["features"]
    }
    columns[label["column"]] = rng.choice(label["positive"] + label["negative"], row_count)
    for column in document["training"].get("grouping", {}).values():
        columns[column] = rng.integers(1, 4, row_count)
    return pd.DataFrame(columns).replace("(blank)", "").assign(other=rng.random(row_count))


@pytest.mark.parametrize("file_name", ["parameters-v1.json", "parameters-v2.json"])
def test_file_without_choices_gives_the_same_model_specification(tmp_path, file_name):
    saved_path = shutil.copy(FIXTURE_DIRECTORY / file_name, tmp_path / "model.json")
    saved = json.loads(saved_path.read_text("utf-8"))
    refitted = refit_like_saved(tmp_path, simulate_table_for(saved)).parameters
    for key in ("terms", "label", "threshold"):
        assert refitted[key] == saved[key]
    for key in ("l2", "scaling", "held_out_share"):
        assert refitted["training"][key] == saved["training"][key]


def replace_entry(document, key, value):
    """Return `document` with `value` under `key`: at the top level if the key is there, or else in "choices"."""
    if key in document:
        return document | {key: value}
    return document | {"choices": document["choices"] | {key: value}}


def test_invalid_saved_entries_raise_only_input_errors(tmp_path):
    document = run_fit(tmp_path, SURVEY, f"{MANY_FLAGS} --iterations 300 --solver newton --l2 0").parameters
    document["choices"] |= {"case": {"age": "3"}, "pinned": {"l2": 1}, "w": [1.0], "header": True, "sensitivity": 0.9}
    refused_count = 0
    for key in [*document["choices"], "unknown", "choices", "covariance_root", "source"]:
        for value in INVALID_VALUES:
            content = json.dumps(replace_entry(document, key, value)).encode()
            try:
                degree = parse_parameters(content).build_analysis_config(File("data.csv", b"")).model_config.degree
            except InputError:
                refused_count += 1
                continue
            if key != "choices":  # an accepted value must not disturb the other choices
                assert degree == 2
    assert refused_count > 140
