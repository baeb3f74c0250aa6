"""A pinned model keeps its features when its analysis is restored onto a newer file."""

import json

import numpy as np
import pytest
from pytest import approx

from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import (
    ALL_TERMS,
    FEATURES,
    INTERACTION_TERMS,
    SURVEY,
    compute_deviance_difference,
    simulate_survey,
)
from tests.ui.app import App

NEWER_SURVEY = simulate_survey(7).assign(visits=np.random.default_rng(0).integers(0, 9, 400))


def save_analysis_with_pinned_model(directory, flags, pinned, table=SURVEY):
    """Write saved.json with a pinned model whose features are left to be inferred, as released versions save it."""
    document = run_fit(directory, table, flags).parameters
    document["choices"]["pinned"] = pinned
    (directory / "saved.json").write_text(json.dumps(document))


def restore_pinned_choices(directory, table=NEWER_SURVEY, flags=""):
    """Refit `table` like saved.json, and return the pinned model's choices from the new parameters file."""
    return run_fit(directory, table, f"--like saved.json {flags}").parameters["choices"]["pinned"]


def add_row_number(table):
    return table.assign(row=table.index + 1)


@pytest.mark.parametrize(
    ("flags", "pinned", "expected"),
    [
        ("--interaction sex plan", {}, FEATURES),
        ("--exclude spend", {}, FEATURES),
        ("--degree 2", {}, FEATURES),
        ("", {"exclude": ["spend"]}, ["age", "plan", "sex"]),
        ("", {"features": ["age"]}, ["age"]),
    ],
    ids=str,
)
def test_extra_column_is_not_added_to_the_pinned_model(tmp_path, flags, pinned, expected):
    save_analysis_with_pinned_model(tmp_path, flags, pinned)
    assert restore_pinned_choices(tmp_path)["features"] == expected


def test_feature_selected_after_pinning_is_not_added_to_the_pinned_model(tmp_path):
    flags = " ".join(f"--feature {name}" for name in (*FEATURES, "row"))
    save_analysis_with_pinned_model(tmp_path, flags, {}, add_row_number(SURVEY))
    assert restore_pinned_choices(tmp_path, add_row_number(NEWER_SURVEY))["features"] == FEATURES


def test_pinned_model_keeps_a_feature_that_would_no_longer_be_inferred(tmp_path):
    save_analysis_with_pinned_model(tmp_path, "--interaction sex plan", {})
    index = NEWER_SURVEY.index
    many_plans = NEWER_SURVEY.assign(plan=NEWER_SURVEY["plan"].mask(index < 120, "p" + (index % 30).astype(str)))
    assert "plan" in restore_pinned_choices(tmp_path, many_plans, "--l2 1")["features"]


def test_pinned_model_keeps_its_reference_level(tmp_path):
    save_analysis_with_pinned_model(tmp_path, "--exclude spend", {})
    table = NEWER_SURVEY.assign(plan=NEWER_SURVEY["plan"].mask(NEWER_SURVEY.index < 40, "annual"))
    assert ["plan", "basic"] in restore_pinned_choices(tmp_path, table)["reference"]


def test_missing_feature_of_the_pinned_model_is_an_error(tmp_path):
    save_analysis_with_pinned_model(tmp_path, "--feature age", {"features": ["age", "spend"]})
    assert "no column “spend”" in run_failing_fit(tmp_path, NEWER_SURVEY.drop(columns="spend"), "--like saved.json")


def test_restored_report_tests_the_pinned_model_against_the_current_one(tmp_path):
    save_analysis_with_pinned_model(tmp_path, "--interaction sex plan", {})
    run_fit(tmp_path, NEWER_SURVEY, "--like saved.json --report report.html")
    expected = compute_deviance_difference(ALL_TERMS, INTERACTION_TERMS, NEWER_SURVEY)
    assert f"χ² = {expected:.2f} on 2" in (tmp_path / "report.html").read_text("utf-8")


def pin_survey_model():
    """Return an app session on the Evaluate page that has uploaded SURVEY and pinned its model."""
    return App("Evaluate", question="better", solver="newton").upload_file(SURVEY).click("Pin this model")


def restore_onto_newer_survey(app):
    """Save the analysis of `app`, and return a new session that has restored it onto NEWER_SURVEY."""
    saved = app.download_file("Download parameters")
    return App("Evaluate", question="better").upload_file(NEWER_SURVEY).upload_file(saved, name="parameters.json")


@pytest.mark.slow
def test_restored_app_tests_the_pinned_model_against_the_current_one():
    app = restore_onto_newer_survey(pin_survey_model().set_value("Features", ["age", "plan", "sex"]))
    expected = compute_deviance_difference(f"{ALL_TERMS} - spend", table=NEWER_SURVEY)
    assert app.get_numbers_after("χ² =")[:2] == approx([expected, 1], abs=0.005)


@pytest.mark.slow
def test_pinned_model_equal_to_the_current_one_stays_equal_after_restoring():
    assert "Pinned. Now change it" in restore_onto_newer_survey(pin_survey_model()).text
