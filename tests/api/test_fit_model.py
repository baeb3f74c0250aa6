"""`fit_model`: its agreement with the CLI, its questions, and what it reports."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from logreg_lab import AmbiguousInputError, InputError, fit_model
from logreg_lab.cli import main
from logreg_lab.data.cells import numbers
from tests.helpers import make_patients

PATIENTS = make_patients()
ROW_INDICES = np.arange(len(PATIENTS))
WITH_BLANKS = PATIENTS.assign(
    size=PATIENTS["size"].mask(ROW_INDICES % 40 == 3), clinic=PATIENTS["clinic"].mask(ROW_INDICES == 7)
)
WITH_CODES = PATIENTS.assign(age=PATIENTS["age"].mask(ROW_INDICES % 15 == 0, 999))
GROUPED = pd.DataFrame({"dose": [1.0, 2, 3, 4, 5], "dead": [2, 5, 9, 14, 18], "tested": 20})


def fit_with_cli(frame, flags, directory):
    """Return the parameters that the CLI writes for `frame` as a CSV file."""
    frame.to_csv(directory / "rows.csv", index=False)
    assert main(["fit", str(directory / "rows.csv"), "-o", str(directory / "cli.json"), *flags.split()]) == 0
    return json.loads((directory / "cli.json").read_bytes())


@pytest.mark.parametrize(
    ("frame", "keywords", "flags"),
    [
        (PATIENTS, {}, ""),
        (PATIENTS.astype({"clinic": "category", "diagnosis": "category"}), {}, ""),
        (PATIENTS.astype({"clinic": object, "age": object}), {}, ""),
        (WITH_BLANKS, {}, ""),
        (WITH_BLANKS.convert_dtypes(), {}, ""),
        (WITH_BLANKS.convert_dtypes(dtype_backend="pyarrow"), {"impute": True, "l2": 1}, "--impute --l2 1"),
        (PATIENTS.assign(smoker=ROW_INDICES % 3 == 0), {}, ""),
        (PATIENTS.assign(smoker=np.where(ROW_INDICES % 3, np.nan, 1)), {}, ""),
        (PATIENTS.assign(size=PATIENTS["size"].mask(ROW_INDICES == 2, np.inf)), {}, ""),
        (PATIENTS.assign(id=ROW_INDICES, seen=pd.date_range("2020-01-01", periods=120)), {}, ""),
        (PATIENTS.assign(site=ROW_INDICES % 3), {"categorical": "site"}, "--categorical site"),
        (PATIENTS.assign(site=ROW_INDICES % 3), {"drop": {"site": 2}}, "--drop site 2"),
        (PATIENTS.assign(size=PATIENTS["size"].astype(str) + " cm"), {}, ""),
        (WITH_CODES, {"missing": {"age": 999}}, "--missing age 999"),
        (WITH_CODES, {"missing": {"age": "900.."}, "impute": True}, "--missing age 900.. --impute"),
        (PATIENTS, {"l2": 1, "degree": 2}, "--l2 1 --degree 2"),
        (PATIENTS, {"solver": "firth", "rename": {"size": "mm"}}, "--solver firth --rename size mm"),
        (PATIENTS, {"solver": "descent"}, "--solver descent"),
        (PATIENTS, {"statistics": True, "folds": 3}, "--statistics --folds 3"),
        (PATIENTS, {"interaction": ("age", "clinic")}, "--interaction age clinic"),
        (GROUPED, {"label": "dead", "trials": "tested"}, "--label dead --trials tested"),
    ],
)
def test_data_frame_gives_the_parameters_of_the_cli(frame, keywords, flags, tmp_path):
    expected = fit_with_cli(frame, flags, tmp_path)
    fit_model(frame, output=tmp_path / "api.json", **keywords)
    actual = json.loads((tmp_path / "api.json").read_bytes())
    for parameters in (actual, expected):
        for row in parameters.get("statistics", {}).get("influential_rows", ()):
            del row["line"]  # a file's lines include its header
    keys = expected.keys() - {"source", "features", "other_columns"}  # those describe the file and its notation
    assert {key: actual[key] for key in keys} == {key: expected[key] for key in keys}


def test_path_gives_the_file_of_the_cli(tmp_path):
    fit_with_cli(WITH_BLANKS, "--l1 0.5", tmp_path)
    fit_model(str(tmp_path / "rows.csv"), l1=0.5).save(tmp_path / "api.json")
    assert (tmp_path / "api.json").read_bytes() == (tmp_path / "cli.json").read_bytes()


def test_numeric_columns_are_never_parsed(monkeypatch):
    for parser_name in ("_cast_plain_numbers", "parse_notation"):
        monkeypatch.delattr(numbers, parser_name)
    frame = WITH_CODES[["size", "age"]].assign(y=(PATIENTS["diagnosis"] == "malignant").astype(int))
    model = fit_model(frame, missing={"age": 999})
    assert np.isnan(model.predict_proba(frame)[:, 1]).tolist() == (frame["age"] == 999).tolist()


def test_data_frame_is_not_modified():
    frame = WITH_BLANKS.copy()
    fit_model(frame, impute=True, l2=1).predict(frame)
    pd.testing.assert_frame_equal(frame, WITH_BLANKS)


def test_question_names_the_keyword_of_each_answer():
    with pytest.raises(AmbiguousInputError) as question:
        fit_model(WITH_CODES)
    assert re.findall(r": (\w+=.*)", str(question.value)) == ["missing={'age': '999'}", "keep='age'"]


def test_answer_includes_the_values_already_given_for_its_keyword():
    with pytest.raises(AmbiguousInputError, match=re.escape("missing={'size': '-1', 'age': '999'}")):
        fit_model(WITH_CODES, missing={"size": -1})


def test_separation_error_names_keywords():
    frame = pd.DataFrame({"x": [1, 2, 3, 7, 8, 9], "y": [0, 0, 0, 1, 1, 1]})
    with pytest.raises(InputError, match="solver='firth'\n  Or use `l2`"):
        fit_model(frame)


def test_empty_data_frame_is_an_input_error():
    with pytest.raises(InputError, match="No rows"):
        fit_model(PATIENTS[:0])


def test_dropped_rows_are_logged(caplog):
    fit_model(WITH_BLANKS.drop(columns="clinic"))
    assert caplog.messages == ["3 rows dropped because “size” is missing: lines 4, 44 and 84."]


def test_only_columns_that_the_caller_did_not_exclude_are_logged(caplog):
    fit_model(PATIENTS.assign(site="a"), exclude="age")
    assert caplog.messages == ["Left out (constant): “site”."]


def test_notes_have_the_import_summary():
    assert "116 rows used, 4 dropped." in fit_model(WITH_BLANKS).notes


def test_unconverged_run_warns_with_a_fix():
    with pytest.warns(RuntimeWarning, match=r"What would help: .*iterations="):
        fit_model(PATIENTS, learning_rate=0.1, iterations=3)


def test_like_repeats_the_choices_of_a_model():
    keywords = {"features": ["age", "clinic"], "reference": {"clinic": "west"}, "l2": 3}
    new_rows = make_patients(seed=1)
    model = fit_model(new_rows, like=fit_model(PATIENTS, **keywords))
    assert model.predict_proba(new_rows) == approx(fit_model(new_rows, **keywords).predict_proba(new_rows))


def test_output_cannot_overwrite_the_data_file(tmp_path):
    PATIENTS.to_csv(tmp_path / "rows.csv", index=False)
    with pytest.raises(InputError, match="overwrite an input"):
        fit_model(tmp_path / "rows.csv", output=tmp_path / "rows.csv")


@pytest.mark.slow
def test_report_is_written_for_a_path(tmp_path):
    PATIENTS.to_csv(tmp_path / "rows.csv", index=False)
    fit_model(tmp_path / "rows.csv", report=tmp_path / "report.html")
    assert "logreg-lab fit rows.csv" in (tmp_path / "report.html").read_text("utf-8")


def test_report_is_refused_for_a_data_frame(tmp_path):
    with pytest.raises(InputError, match="report needs a path"):
        fit_model(PATIENTS, report=tmp_path / "report.html")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "package"), [("import logreg_lab", "numpy"), ("from logreg_lab import fit_model", "streamlit")]
)
def test_import_does_not_load(statement, package):
    program = f"import sys; {statement}; print({package!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


@pytest.mark.parametrize("levels", [["1.1", "1.10", "2"], ["a", "A", "b"]], ids=str)
def test_declared_levels_that_would_merge_raise_a_question(levels):
    frame = make_patients().assign(clinic=pd.Categorical(levels * 40))
    with pytest.raises(AmbiguousInputError, match="Yes, merge them: keep='clinic'"):
        fit_model(frame)


def test_declared_levels_merge_when_confirmed():
    frame = make_patients().assign(clinic=pd.Categorical(["East", "east", "west"] * 40))
    assert fit_model(frame, keep="clinic").summary().index[2:-1].tolist() == ["clinic=west"]
