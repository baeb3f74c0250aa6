"""Wherever Firth's intervals are shown, an end that is withheld comes with the reason."""

import math

import pandas as pd
import pytest

from logreg_core.solvers.profile import ProfileLikelihood
from logreg_lab.analysis.inference import compute_inference
from logreg_lab.report.coefficients import build_coefficient_table
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.analysis.commands import run_fit
from tests.helpers import read_dataset

TABLE = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]})
REASON = "Withheld from the 95% intervals: the upper end for “dose”. The penalised likelihood can have several peaks"


@pytest.fixture(autouse=True)
def withhold_one_end(monkeypatch):
    """Make the upper bound of the interval for "dose" NaN, as if the search could not confirm it."""
    monkeypatch.setattr(ProfileLikelihood, "generate_interval_bounds", lambda _: iter([0.1, math.nan, -9.0, 0.0]))


@pytest.fixture
def fit_output(tmp_path):
    return run_fit(tmp_path, TABLE, "--solver firth --statistics")


@pytest.fixture
def problem():
    return build_problem(read_dataset(TABLE), ModelConfig(firth=True))


def test_parameters_file_has_null_for_a_withheld_bound(fit_output):
    assert fit_output.parameters["intervals"]["dose"] == [0.1, None]


def test_parameters_file_explains_a_withheld_bound(fit_output):
    assert REASON in " ".join(fit_output.parameters["withheld"])


def test_fit_command_explains_a_withheld_bound(fit_output):
    assert REASON in fit_output.messages


def test_coefficient_table_explains_a_withheld_bound(problem):
    assert REASON in build_coefficient_table(problem, compute_inference(problem)).note


def test_odds_ratio_table_marks_a_withheld_bound(fit_output):
    assert "(1.11 to withheld)" in fit_output.messages


def test_odds_ratio_table_explains_a_withheld_bound(fit_output):
    assert "An end of an interval is withheld. The penalised likelihood can have" in fit_output.messages
